//! glTF 2.0, as `.gltf` and `.glb`.

mod container;
mod properties;
mod read;
mod write;

pub(crate) use read::read;
pub use write::save_model;
pub(crate) use write::save_sparing;

/// Width over height, for an orthographic camera that does not say.
pub(crate) const DEFAULT_ASPECT: f64 = 16.0 / 9.0;
