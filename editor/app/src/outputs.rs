//! Keeping what a command writes off the files that it reads.

use std::path::Path;

use anyhow::Context as _;
use longshot_files::{Inputs, Output};
use longshot_scene::Scene;

/// All that a command reads for `file`, which it opened as `scene`.
pub(crate) fn inputs_of(file: &Path, scene: &Scene) -> Inputs {
    let mut inputs = scene.inputs();
    inputs.add(file, "this command");
    inputs
}

/// `path` as a place to write, or now the error that writing it would give.
pub(crate) fn checked<'a>(inputs: &'a Inputs, path: &'a Path) -> anyhow::Result<Output<'a>> {
    let output = inputs.guard(path);
    output.check().map(|()| output).with_context(|| path.display().to_string())
}
