//! glTF 2.0, as `.gltf` and `.glb`.

mod container;
mod properties;
mod read;

pub(crate) use read::read;
