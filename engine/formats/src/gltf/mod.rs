//! glTF 2.0, as `.gltf` and `.glb`, and the avatars that are made of it, `.vrm`.

mod container;
mod properties;
mod read;
mod write;

use crate::{Exporter, Formats, Importer};

pub(crate) fn register(formats: &mut Formats) {
    formats.add_importer(Importer::new("glTF", &["glb", "gltf", "vrm"], read::read));
    formats.add_exporter(Exporter::new("glTF", &["glb", "gltf"], write::write));
}
