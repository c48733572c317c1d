//! Getting a scene out: as a model file, or as one folder that holds all that it uses.

mod bundle;
mod clips;
mod collect;
mod flatten;
mod left_out;
mod meshes;
mod motion;
mod notes;
mod posed;

use std::path::Path;

use longshot_scene::Scene;

use crate::{Cause, Error, Formats, Progress};
pub use collect::collect;
pub(crate) use posed::{Posed, each_posed};

/// Width over height, for an orthographic camera that does not say.
pub(crate) const DEFAULT_ASPECT: f64 = 16.0 / 9.0;

/// Writes what `scene` shows with its exporter for `path`, and returns warnings about what that could not hold.
/// The first animation is the timeline. The scene should be up to date and without a pose.
/// No file that the scene reads is replaced.
pub fn export(scene: &Scene, path: &Path, progress: &Progress) -> Result<Vec<String>, Error> {
    let _span = tracing::info_span!("export").entered();
    let (formats, inputs) = (Formats::of(scene.world().registry()), scene.inputs());
    let exporter = formats.require_exporter(path)?;
    inputs.guard(path).check().map_err(|cause| Cause::Io(cause).in_file(path))?;
    let model = flatten::flatten(scene, exporter).map_err(|cause| cause.in_file(path))?;
    let warnings = exporter.save(path, &inputs, &model, progress)?;
    Ok(model.warnings.into_iter().chain(warnings).collect())
}
