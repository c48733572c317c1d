//! Getting a scene out: as glTF, or as one folder that holds all that it uses.

mod bundle;
mod clips;
mod collect;
mod flatten;
mod meshes;
mod motion;
mod notes;

use std::path::Path;

use longshot_scene::Scene;

use crate::{Cause, Error, Progress, gltf};
pub use collect::collect;

/// Writes what `scene` shows as `.glb` or `.gltf`, and returns warnings about what that could not hold.
/// The first animation is the timeline. The scene should be up to date and without a pose.
/// No file that the scene reads is replaced.
pub fn export(scene: &Scene, path: &Path, progress: &Progress) -> Result<Vec<String>, Error> {
    let _span = tracing::info_span!("export").entered();
    let inputs = scene.inputs();
    inputs.guard(path).check().map_err(|cause| Cause::Io(cause).in_file(path))?;
    let model = flatten::flatten(scene).map_err(|cause| cause.in_file(path))?;
    gltf::save_sparing(path, &inputs, &model, progress)?;
    Ok(model.warnings)
}
