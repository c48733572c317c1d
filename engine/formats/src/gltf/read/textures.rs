//! Images, read on all cores, and the textures that refer to them.

use glam::Vec2;
use longshot_scene::asset::{Filter, Handle, Image, Sampler, Texture, UvTransform, Wrap};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::buffers::{Views, is_data, read_uri};
use super::schema::{self, Int, Root, TextureInfo};
use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;

pub(super) struct Textures<'a> {
    root: &'a Root<'a>,
    source: &'a Source<'a>,
    /// For each image that a texture uses; `None` if it could not be read.
    images: FxHashMap<Int, Option<Handle<Image>>>,
}

impl<'a> Textures<'a> {
    pub(super) fn load(root: &'a Root, views: &Views, source: &'a Source) -> Parsed<Self> {
        let mut textures = Self { root, source, images: FxHashMap::default() };
        // A fallback is read only if the image before it fails.
        for _ in 0..4 {
            let untried = |texture| candidates(texture).find(|image| !textures.images.contains_key(image));
            let lacking = root.textures.iter().filter(|texture| textures.image(texture).is_none());
            let mut wanted: Vec<Int> = lacking.filter_map(untried).collect();
            wanted.sort_unstable();
            wanted.dedup();
            let images = source.progress.map(0.3..0.6, wanted, |index| {
                Ok((index, read_image(index.of(&root.images, "image")?, index, views, source)?))
            })?;
            textures.images.extend(images);
        }
        Ok(textures)
    }

    fn image(&self, texture: &schema::Texture) -> Option<Handle<Image>> {
        candidates(texture).find_map(|image| self.images.get(&image)?.clone())
    }

    /// The texture that a material's reference means. If its image is missing, `stand_in` is used.
    pub(super) fn get(
        &self,
        info: &serde_json::Value,
        stand_in: Option<Handle<Image>>,
    ) -> Parsed<Option<Texture>> {
        let info = TextureInfo::deserialize(info).map_err(Cause::invalid)?;
        let texture = info.index.of(&self.root.textures, "texture")?;
        let sampler =
            texture.sampler.map(|sampler| sampler.of(&self.root.samplers, "sampler")).transpose()?;
        let json = info.extensions.transform;
        let scale = json.scale.map_or(Vec2::ONE, Vec2::from);
        let transform = UvTransform { offset: json.offset.into(), rotation: json.rotation, scale };
        ensure!(transform.to_affine().is_finite(), "its transform is not finite");
        let set = json.tex_coord.unwrap_or(info.tex_coord).0;
        let uv_set = u8::try_from(set).unwrap_or_else(|_| {
            self.source
                .warn(format!("only 256 UV sets are read; a texture that uses set {set} gets the first"));
            0
        });
        Ok(self.image(texture).or(stand_in).map(|image| Texture {
            image,
            sampler: sampler.map(read_sampler).unwrap_or_default(),
            uv_set,
            transform,
        }))
    }
}

/// A texture's images, best first.
fn candidates(texture: &schema::Texture) -> impl Iterator<Item = Int> {
    let schema::TextureExtensions { basis, webp, avif } = &texture.extensions;
    [basis.source, webp.source, avif.source, texture.source].into_iter().flatten()
}

fn read_image(
    image: &schema::Image,
    index: Int,
    views: &Views,
    source: &Source,
) -> Parsed<Option<Handle<Image>>> {
    let file = image.uri.clone().filter(|uri| !is_data(uri));
    let name = file.or(image.name.clone()).unwrap_or_else(|| format!("image {}", index.0));
    let bytes = match (&image.uri, image.buffer_view) {
        (_, Some(view)) => Ok(views.get(view)?.bytes.to_vec()),
        (Some(uri), None) => read_uri(uri, source),
        (None, None) => Err(Cause::Invalid(format!("{name} has no data"))),
    };
    source.image(&name, bytes)
}

fn read_sampler(json: &schema::Sampler) -> Sampler {
    let wrap = |code: Int| match code.0 {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let filter = |code: Int, nearest: &[usize]| {
        if nearest.contains(&code.0) { Filter::Nearest } else { Filter::Linear }
    };
    Sampler {
        wrap: [wrap(json.wrap_s), wrap(json.wrap_t)],
        magnify: filter(json.mag_filter, &[9728]),
        minify: filter(json.min_filter, &[9728, 9984, 9986]),
        between_mips: filter(json.min_filter, &[9984, 9985]),
        without_mips: matches!(json.min_filter.0, 9728 | 9729),
    }
}
