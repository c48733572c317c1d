//! Keeping what a command writes off the files that it reads.

use std::path::Path;

use anyhow::Context as _;
use longshot_files::{Inputs, Output};
use longshot_scene::Scene;

use super::Context;
use crate::diagnostics::trace;

impl Context {
    /// Refuses a `--trace` or `--capture` that would replace one of `inputs`.
    pub(crate) fn spare(&self, inputs: impl FnOnce() -> Inputs) -> anyhow::Result<()> {
        if !trace::is_on() && self.capture.is_none() {
            return Ok(());
        }
        let inputs = inputs();
        trace::check(&inputs)?;
        self.capture.iter().try_for_each(|(_, file)| checked(&inputs, file).map(drop))
    }
}

/// All that a command reads for `file`, which it opened as `scene`.
pub(super) fn inputs_of(file: &Path, scene: &Scene) -> Inputs {
    let mut inputs = scene.inputs();
    inputs.add(file, "this command");
    inputs
}

/// `path` as a place to write, or now the error that writing it would give.
pub(crate) fn checked<'a>(inputs: &'a Inputs, path: &'a Path) -> anyhow::Result<Output<'a>> {
    let output = inputs.guard(path);
    output.check().map(|()| output).with_context(|| path.display().to_string())
}
