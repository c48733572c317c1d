//! Floating-point textures. What their numbers mean depends on their use.

use glam::Vec3;
use longshot_scene::asset::{Handle, Image, Material, TexelKind, TextureSlot};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::derive::recolor;

/// An image, and what its values were divided by.
type Scaled = (Handle<Image>, f32);

/// Remembers what it made of each image, as a colour and as light, so that materials still share it.
#[derive(Default)]
pub(crate) struct Fitter(Mutex<FxHashMap<(Handle<Image>, bool), Scaled>>);

impl Fitter {
    /// `image` as the colour of a surface.
    pub(crate) fn color(&self, image: &Handle<Image>) -> Handle<Image> {
        self.fitted(image, false).0
    }

    /// Fits each texture to its slot. An emission map's brightest value moves into the material's factor.
    pub(crate) fn fit(&self, mut material: Material) -> Material {
        for (&slot, texture) in material.textures.iter_mut().filter(|(slot, _)| slot.is_srgb()) {
            let scale;
            (texture.image, scale) = self.fitted(&texture.image, slot == TextureSlot::Emissive);
            material.emissive = (material.emissive * scale).min(Vec3::MAX);
        }
        material
    }

    fn fitted(&self, image: &Handle<Image>, is_light: bool) -> Scaled {
        if image.kind() != TexelKind::Data {
            return (image.clone(), 1.0);
        }
        let fit = || if is_light { as_light(image) } else { (Handle::new(as_color(image)), 1.0) };
        self.0.lock().entry((image.clone(), is_light)).or_insert_with(fit).clone()
    }
}

/// A file's colours have their alpha multiplied in, and a material's have not.
pub(super) fn as_color(image: &Handle<Image>) -> Image {
    recolor(image, TexelKind::Colors, "colour", |[r, g, b, alpha]| {
        let cover = if alpha > 0.0 { alpha.min(1.0) } else { 1.0 };
        [r / cover, g / cover, b / cover, alpha].map(|value| value.min(1.0))
    })
}

fn as_light(image: &Handle<Image>) -> Scaled {
    let brightest = |most: f32, [r, g, b, _]: [f32; 4]| most.max(r).max(g).max(b);
    let scale = image.decode().map_or(1.0, |texels| texels.values().fold(1.0, brightest));
    let scaled = move |[r, g, b, _]: [f32; 4]| [r / scale, g / scale, b / scale, 1.0];
    (Handle::new(recolor(image, TexelKind::Colors, "light", scaled)), scale)
}
