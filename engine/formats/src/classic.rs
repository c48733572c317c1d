//! Materials of the formats that are older than glTF: one texture for each quantity, and Phong shininess.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use longshot_scene::asset::{AlphaMode, Handle, Image, Material, Texture, TextureSlot};

use crate::picture::{Warn, merge_textures, placeholder};
use crate::source::Source;

/// What a texture of a classic material gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Map {
    Color,
    Opacity,
    Roughness,
    Glossiness,
    Metallic,
    Normal,
    /// Heights, or a normal map in the slot meant for heights.
    Bump,
    Occlusion,
    Emission,
    Specular,
    Sheen,
}

/// Both sides are drawn, as the programs that write these formats show them.
pub(crate) fn plain(name: &str) -> Material {
    Material { name: name.to_owned(), double_sided: true, ..Material::clay() }
}

/// For geometry with no material of its own; white if it has vertex colours to show.
pub(crate) fn default_material(has_colors: bool) -> Handle<Material> {
    let clay = plain("");
    Handle::new(if has_colors { Material { base_color: Vec4::ONE, ..clay } } else { clay })
}

/// The GGX roughness whose highlight is as wide as that of a Phong exponent.
pub(crate) fn roughness_of_exponent(exponent: f32) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25)
}

/// The strength of the highlight of a specular colour. Modellers write 0.5 for the usual reflectance of 4%.
pub(crate) fn specular_of_color(color: Vec3) -> f32 {
    (color.max_element() * 2.0).min(1.0)
}

/// Puts `maps` into glTF's slots; `None` is one that is missing. A map of roughness or metal replaces its
/// number, and the others multiply theirs.
pub(crate) fn finish(
    mut material: Material,
    maps: &BTreeMap<Map, Option<Texture>>,
    source: &Source,
) -> Handle<Material> {
    let name = material.name.clone();
    let warn = |warning: String| source.warn(format!("material {name}: {warning}"));
    let map = |map| maps.get(&map).and_then(Option::as_ref);
    let data =
        |which| map(which).map(|own| Texture { image: source.narrower.data(&own.image), ..own.clone() });
    let is_clear = material.base_color.w < 1.0;
    material.alpha_mode = if is_clear { AlphaMode::Blend } else { AlphaMode::Opaque };

    let mut color =
        maps.get(&Map::Color).map(|color| color.clone().unwrap_or_else(|| Texture::new(placeholder())));
    if let Some(mask) = data(Map::Opacity) {
        if map(Map::Opacity) != map(Map::Color) {
            color = with_opacity(color.as_ref(), &mask, &warn);
        }
        if let Some(masked) = color.as_ref().filter(|_| !is_clear) {
            material.alpha_mode = alpha_mode(&masked.image);
        }
    }

    let (rough, metal) = (data(Map::Roughness).or_else(|| data(Map::Glossiness)), data(Map::Metallic));
    let invert = if map(Map::Roughness).is_none() && rough.is_some() { 255 } else { 0 };
    let pack = |[rough, metal]: [[u8; 4]; 2]| [255, rough[1] ^ invert, metal[2], 255];
    let packed = merge_textures(format!("{name} roughness"), [rough.as_ref(), metal.as_ref()], pack, &warn);
    material.roughness = if rough.is_some() { 1.0 } else { material.roughness };
    material.metallic = if metal.is_some() { 1.0 } else { material.metallic };
    if map(Map::Normal).zip(map(Map::Bump)).is_some_and(|(normal, bump)| normal.image != bump.image) {
        warn("it has a normal map, so its bump map is not used".into());
    }

    let slots = [
        (TextureSlot::BaseColor, color),
        (TextureSlot::MetallicRoughness, packed),
        (TextureSlot::Normal, data(Map::Normal).or_else(|| data(Map::Bump).as_ref().map(normal_map))),
        (TextureSlot::Occlusion, data(Map::Occlusion)),
        (TextureSlot::Emissive, map(Map::Emission).cloned()),
        (TextureSlot::SpecularColor, map(Map::Specular).cloned()),
        (TextureSlot::SheenColor, map(Map::Sheen).cloned()),
    ];
    material.textures.extend(slots.into_iter().filter_map(|(slot, texture)| Some((slot, texture?))));
    Handle::new(source.narrower.fit(material))
}

fn texels(image: &Image) -> std::slice::Iter<'_, [u8; 4]> {
    image.rgba.as_chunks().0.iter()
}

/// A mask's alpha is its opacity; without one, its brightness is.
fn with_opacity(color: Option<&Texture>, mask: &Texture, warn: Warn) -> Option<Texture> {
    let channel = if texels(&mask.image).any(|texel| texel[3] < 255) { 3 } else { 1 };
    let combine = |[[r, g, b, _], mask]: [[u8; 4]; 2]| [r, g, b, mask[channel]];
    let name = format!("{} with opacity", color.unwrap_or(mask).image.name);
    merge_textures(name, [color, Some(mask)], combine, warn)
}

/// Leaves and fences are soft only at their edges, and look better cut out than sorted.
fn alpha_mode(image: &Image) -> AlphaMode {
    let clear = texels(image).filter(|texel| texel[3] < 16).count();
    let partial = texels(image).filter(|texel| (16..240).contains(&texel[3])).count();
    match (clear, partial) {
        (0, 0) => AlphaMode::Opaque,
        _ if partial * 4 < clear => AlphaMode::Mask { cutoff: 0.5 },
        _ => AlphaMode::Blend,
    }
}

/// A grey bump map holds heights, and is differentiated. Any other is a normal map already.
fn normal_map(bump: &Texture) -> Texture {
    /// The rise from black to white, in texels.
    const DEPTH: f32 = 4.0;
    if texels(&bump.image).any(|texel| texel[0].abs_diff(texel[2]) > 32) {
        return bump.clone();
    }
    let Image { width, height, ref name, ref rgba, .. } = *bump.image;
    let level = |x: u32, y: u32| f32::from(rgba[(y % height * width + x % width) as usize * 4 + 1]) / 255.0;
    let normal = |texel: u32| {
        let (x, y) = (texel % width + width, texel / width + height);
        let slope =
            Vec3::new(level(x - 1, y) - level(x + 1, y), level(x, y + 1) - level(x, y - 1), 2.0 / DEPTH);
        (slope.normalize() * 127.5 + 128.0).extend(255.0).to_array().map(|value| value as u8)
    };
    let rgba = (0..width * height).flat_map(normal).collect();
    let image = Image { name: format!("{name} normals"), width, height, rgba, ..Image::default() };
    Texture { image: Handle::new(image), ..bump.clone() }
}
