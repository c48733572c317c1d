//! Floating-point textures. What their numbers mean, and so how they fit in eight bits, depends on their use.

use glam::Vec3;
use longshot_scene::asset::{Handle, Image, Material, TextureSlot};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::mesh::linear_to_srgb;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Color,
    Data,
    Light,
}

/// An image, and what its values were divided by.
type Scaled = (Handle<Image>, f32);

/// Remembers what it made of each image, so that materials still share it.
#[derive(Default)]
pub(crate) struct Narrower(Mutex<FxHashMap<(Handle<Image>, Use), Scaled>>);

impl Narrower {
    /// `image` as numbers that are not a colour, and so have no gamma.
    pub(crate) fn data(&self, image: &Handle<Image>) -> Handle<Image> {
        self.narrowed(image, Use::Data).0
    }

    /// Fits each texture to its slot. An emission map's brightest value moves into the material's factor.
    pub(crate) fn fit(&self, mut material: Material) -> Material {
        for (slot, texture) in &mut material.textures {
            let used_as = match slot {
                TextureSlot::Emissive => Use::Light,
                _ if slot.is_srgb() => Use::Color,
                _ => Use::Data,
            };
            let scale;
            (texture.image, scale) = self.narrowed(&texture.image, used_as);
            material.emissive = (material.emissive * scale).min(Vec3::MAX);
        }
        material
    }

    fn narrowed(&self, image: &Handle<Image>, used_as: Use) -> Scaled {
        if image.linear.is_empty() {
            return (image.clone(), 1.0);
        }
        self.0.lock().entry((image.clone(), used_as)).or_insert_with(|| narrow(image, used_as)).clone()
    }
}

fn narrow(image: &Image, used_as: Use) -> Scaled {
    let (name, width, height) = (image.name.clone(), image.width, image.height);
    let (mut narrowed, mut scale) = (Image { name, width, height, ..Image::default() }, 1.0);
    match used_as {
        Use::Color => narrowed.rgba.clone_from(&image.rgba),
        Use::Data => narrowed.rgba = image.linear.as_flattened().iter().copied().map(byte).collect(),
        Use::Light => {
            scale = image.linear.iter().flat_map(|texel| &texel[..3]).fold(1.0, |a: f32, &b| a.max(b));
            let scaled = image.linear.iter().map(|&[r, g, b, _]| [r / scale, g / scale, b / scale, 1.0]);
            narrowed.linear = scaled.collect();
            narrowed.rgba = as_color(&narrowed.linear);
        }
    }
    (Handle::new(narrowed), scale)
}

/// Linear colours that have their alpha multiplied in, as sRGB that has not.
pub(super) fn as_color(linear: &[[f32; 4]]) -> Vec<u8> {
    let texel = |&[r, g, b, alpha]: &[f32; 4]| {
        let cover = if alpha > 0.0 { alpha.min(1.0) } else { 1.0 };
        let [r, g, b] = [r, g, b].map(|value| linear_to_srgb(value / cover));
        [r, g, b, alpha].map(byte)
    };
    linear.iter().flat_map(texel).collect()
}

fn byte(unit: f32) -> u8 {
    (unit * 255.0).round() as u8
}
