//! What a layer looks like, whether that comes from a material, a pattern, a picture or a colour alone.

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::Layer;
use crate::asset::{Handle, Image, Material, Shuffle};
use crate::library::{Detail, Pattern};

/// A layer's look, ready to be drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Cover {
    /// These multiply the pictures.
    pub color: Vec3,
    pub roughness: f32,
    pub metallic: f32,
    pub normal_scale: f32,
    /// Colour, normals, and roughness with metal, as glTF has them.
    pub pictures: [Option<Handle<Image>>; 3],
    /// From metres to repeats of the pictures, and then to where they are read.
    pub tile: f32,
    pub placing: Affine2,
    /// Whether steep ground has it projected from the side. If not, it is a plain layer, with a mottle or a picture.
    pub is_wrapped: bool,
    pub shuffle: Option<Shuffle>,
    pub echo: Option<Echo>,
}

/// A second, far larger reading of a pattern, which gives distant ground the detail that its samples are too few for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Echo {
    /// How much of its colour and of its relief shows.
    pub strength: Vec2,
    /// The part of a repeat that it is blurred over, so that no blade or pebble shows as a giant.
    pub blur: f32,
    /// The pattern's mean colour.
    pub mean: Vec3,
    /// Larger mountains have larger crags.
    is_crags: bool,
}

impl Echo {
    fn of(pattern: Pattern) -> Option<Self> {
        let (strength, blur) = match pattern {
            Pattern::Rock => ([0.6, 0.9], 0.0),
            Pattern::Grass => ([0.7, 0.6], 0.006),
            Pattern::Earth => ([1.0, 0.8], 0.004),
            Pattern::Sand => ([0.8, 0.25], 0.004),
            Pattern::Snow => ([0.5, 0.6], 0.002),
            _ => return None,
        };
        Some(Self {
            strength: strength.into(),
            blur,
            mean: pattern.mean_color(),
            is_crags: pattern == Pattern::Rock,
        })
    }

    /// The metres that it repeats in, on a terrain `extent` metres across.
    pub fn side(&self, extent: f32) -> f32 {
        if self.is_crags { (extent.sqrt() * 5.0).max(40.0) } else { 42.0 }
    }
}

impl Cover {
    /// Of a layer that wears no material. `picture` is its `texture`.
    pub(super) fn of_layer(layer: &Layer, picture: Option<Handle<Image>>) -> Self {
        let plain = Self {
            color: layer.color,
            roughness: layer.roughness,
            metallic: 0.0,
            normal_scale: 1.0,
            pictures: [picture, None, None],
            tile: layer.repeat,
            placing: Affine2::IDENTITY,
            is_wrapped: false,
            shuffle: None,
            echo: None,
        };
        let pattern = if layer.texture.is_empty() { layer.pattern } else { Pattern::None };
        let Some(([color, normal, _], tile)) = pattern.images(Detail::Full).zip(pattern.side()) else {
            return plain;
        };
        Self {
            color: layer.color / pattern.mean_color(),
            pictures: [Some(color), Some(normal), None],
            tile,
            is_wrapped: true,
            shuffle: pattern.shuffle(),
            echo: Echo::of(pattern),
            ..plain
        }
    }

    /// Of a material whose coordinates are metres.
    pub(super) fn of_material(material: &Material) -> Self {
        let textures = Pattern::SLOTS.map(|slot| material.textures.get(&slot));
        let pictures = textures.map(|texture| texture.map(|texture| texture.image.clone()));
        Self {
            color: material.base_color.truncate(),
            roughness: material.roughness,
            metallic: material.metallic,
            normal_scale: material.normal_scale,
            tile: 1.0,
            placing: textures
                .into_iter()
                .flatten()
                .next()
                .map_or(Affine2::IDENTITY, |it| it.transform.to_affine()),
            is_wrapped: true,
            shuffle: material.shuffle,
            echo: material.shuffle.and(pictures[0].as_ref()).map(Pattern::shown_by).and_then(Echo::of),
            pictures,
        }
    }

    /// About its colour from afar. A picture that is no pattern's is read for it.
    pub(super) fn albedo(&self) -> Vec3 {
        let mean = |picture: &Handle<Image>| match Pattern::shown_by(picture) {
            Pattern::None => mean_color(picture),
            pattern => pattern.mean_color(),
        };
        self.color * self.pictures[0].as_ref().map_or(Vec3::ONE, mean)
    }
}

/// About the mean of an sRGB picture, in linear light.
fn mean_color(image: &Image) -> Vec3 {
    let texels = image.rgba().unwrap_or(vec![[255; 4]]);
    let some = texels.iter().step_by(texels.len() / 4093 + 1);
    let count = some.len().max(1) as f32;
    some.map(|texel| (Vec4::from(texel.map(f32::from)).truncate() / 255.0).powf(2.2)).sum::<Vec3>() / count
}
