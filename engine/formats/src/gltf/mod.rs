//! glTF 2.0, as `.gltf` and `.glb`.

mod container;
mod properties;
mod read;
mod write;

pub(crate) use read::read;
pub use write::save_model;
pub(crate) use write::{Zoom, save_with_zooms};
