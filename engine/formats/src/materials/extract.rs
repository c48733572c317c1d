//! Makes a model's material one that can be edited, with its pictures as files.

use std::path::{Path, PathBuf};

use longshot_ecs::AssetRef;
use longshot_scene::asset::{Handle, Image, Material, Texture, TextureSlot};
use longshot_scene::materials::Surface;
use rustc_hash::FxHashMap;

use super::{NewFolders, plain_name};
use crate::error::{Cause, Error, Parsed};
use crate::picture::encode_png;

/// A surface that looks as `material` does, and a warning if it cannot quite. Its pictures are written into a new
/// folder in `home`.
pub fn extract(material: &Material, home: &Path) -> Result<(Surface, Option<String>), Error> {
    let (mut surface, mut made) = (Surface::like(material), NewFolders::default());
    let Some(first) = material.textures.values().next() else { return Ok((surface, None)) };
    let folder = made.make(home, &material.name).map_err(|cause| cause.in_file(home))?;
    let mut written = FxHashMap::<(Handle<Image>, bool), PathBuf>::default();
    for (&slot, Texture { image, .. }) in &material.textures {
        // glTF keeps these in alpha, and a surface in a grey picture.
        let key = (image.clone(), matches!(slot, TextureSlot::Specular | TextureSlot::SheenRoughness));
        if !written.contains_key(&key) {
            let file = folder.join(format!("{}_{slot:?}", plain_name(&material.name)));
            written.insert(key.clone(), write(image, key.1, &file).map_err(|cause| cause.in_file(&file))?);
        }
        *surface.file_of(slot) = AssetRef::new(&written[&key]);
    }
    made.keep();

    let place = |texture: &Texture| (texture.uv_set, texture.transform);
    let is_apart = |(&slot, own): (&TextureSlot, &Texture)| {
        place(own) != place(first) && (slot != TextureSlot::Occlusion || own.transform != Default::default())
    };
    let is_lost = material.textures.iter().any(is_apart) || first.sampler.wrap[0] != first.sampler.wrap[1];
    let warning = || {
        format!(
            "{}: its pictures were laid in different ways, and are now all laid as the first",
            material.name
        )
    };
    Ok((surface, is_lost.then(warning)))
}

/// Adds the ending to `file`.
fn write(image: &Image, as_alpha: bool, file: &Path) -> Parsed<PathBuf> {
    let bytes = match image.file().filter(|_| !as_alpha) {
        Some(bytes) => bytes.map_err(Cause::Invalid)?,
        None => {
            let mut texels = image.rgba().map_err(Cause::Invalid)?;
            if as_alpha {
                texels.iter_mut().for_each(|texel| *texel = [texel[3], texel[3], texel[3], u8::MAX]);
            }
            encode_png(image.width, image.height, texels.as_flattened())?
        }
    };
    let file = file.with_added_extension(if bytes.starts_with(b"\x89PNG") { "png" } else { "jpg" });
    longshot_files::write(file.as_path(), &bytes)?;
    Ok(file)
}
