//! Writes a model as one layer that OpenUSD's validators accept, in metres with +Y up.

mod binary;
mod fixtures;
mod keys;
mod materials;
mod meshes;
mod nodes;
mod rigs;
mod text;
mod tree;

use std::io::{Cursor, Write};

use longshot_scene::asset::Model;
use zip::write::SimpleFileOptions;

use crate::error::{Cause, Parsed};
use crate::source::extension;
use crate::{Destination, picture};

/// A package's files start at multiples of this, so that they can be used where they lie.
const ALIGNMENT: u16 = 64;

/// A `.usdz` is one file. The others have their images beside them, under names that start with their own.
pub(super) fn write(model: &Model, to: &Destination) -> Parsed<Vec<u8>> {
    let kind = extension(to.path);
    let start = match kind.as_str() {
        "usdz" => "textures/".into(),
        _ => format!("{}.", to.path.file_name().unwrap_or_default().to_string_lossy()),
    };
    let worn = model.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let images: indexmap::IndexSet<_> = worn.flat_map(|own| materials::images(&own.material)).collect();
    let files = to.progress.map(0.1..0.5, images.iter().enumerate().collect(), |(number, image)| {
        let bytes = picture::file_of(image)?;
        Ok((format!("{start}{number}.{}", if bytes.starts_with(b"\x89PNG") { "png" } else { "jpg" }), bytes))
    })?;
    let names = images.iter().zip(&files).map(|(image, (name, _))| (image.key(), format!("./{name}").into()));
    let document = nodes::document(model, names.collect(), to)?;
    to.progress.reach(0.7)?;
    let layer = if kind == "usda" { text::write(&document).into_bytes() } else { binary::write(&document) };
    if kind != "usdz" {
        files.into_iter().for_each(|(name, bytes)| to.put_beside(name, bytes));
        return Ok(layer);
    }
    if layer.len() + files.iter().map(|(_, bytes)| bytes.len() + 256).sum::<usize>() >= u32::MAX as usize {
        return Err(Cause::TooLarge("a .usdz cannot exceed 4 GiB; export a .usdc".into()));
    }
    let options = SimpleFileOptions::DEFAULT
        .compression_method(zip::CompressionMethod::Stored)
        .with_alignment(ALIGNMENT);
    let mut package = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("scene.usdc".to_owned(), layer)].into_iter().chain(files) {
        package.start_file(name, options).map_err(Cause::invalid)?;
        package.write_all(&bytes)?;
    }
    Ok(package.finish().map_err(Cause::invalid)?.into_inner())
}
