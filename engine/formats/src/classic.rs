//! Materials of the formats that are older than glTF: one texture for each quantity, and Phong shininess.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use longshot_scene::asset::{AlphaMode, Handle, Image, Material, Texels, Texture, TextureSlot};

use crate::picture::{Warn, map_image, merge_textures, placeholder};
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
    let is_clear = material.base_color.w < 1.0;
    material.alpha_mode = if is_clear { AlphaMode::Blend } else { AlphaMode::Opaque };

    let fitted = |own: &Texture| Texture { image: source.fitter.color(&own.image), ..own.clone() };
    let color = maps.get(&Map::Color).map(Option::as_ref);
    let mut color = color.map(|color| color.map_or_else(|| Texture::new(placeholder()), fitted));
    if let Some(mask) = map(Map::Opacity) {
        if Some(mask) != map(Map::Color) {
            color = with_opacity(color.as_ref(), mask, &warn);
        }
        if let Some(masked) = color.as_ref().filter(|_| !is_clear) {
            material.alpha_mode = alpha_mode(&masked.image);
        }
    }

    let (rough, metal) = (map(Map::Roughness).or(map(Map::Glossiness)), map(Map::Metallic));
    let invert = map(Map::Roughness).is_none() && rough.is_some();
    let pack = move |[[_, rough, ..], [_, _, metal, _]]: [[f32; 4]; 2]| {
        [1.0, if invert { 1.0 - rough } else { rough }, metal, 1.0]
    };
    let packed = merge_textures(format!("{name} roughness"), [rough, metal], ("packed", invert), pack, &warn);
    material.roughness = if rough.is_some() { 1.0 } else { material.roughness };
    material.metallic = if metal.is_some() { 1.0 } else { material.metallic };
    if map(Map::Normal).zip(map(Map::Bump)).is_some_and(|(normal, bump)| normal.image != bump.image) {
        warn("it has a normal map, so its bump map is not used".into());
    }

    let slots = [
        (TextureSlot::BaseColor, color),
        (TextureSlot::MetallicRoughness, packed),
        (TextureSlot::Normal, map(Map::Normal).cloned().or_else(|| map(Map::Bump).map(normal_map))),
        (TextureSlot::Occlusion, map(Map::Occlusion).cloned()),
        (TextureSlot::Emissive, map(Map::Emission).cloned()),
        (TextureSlot::SpecularColor, map(Map::Specular).cloned()),
        (TextureSlot::SheenColor, map(Map::Sheen).cloned()),
    ];
    material.textures.extend(slots.into_iter().filter_map(|(slot, texture)| Some((slot, texture?))));
    Handle::new(source.fitter.fit(material))
}

/// A mask's alpha is its opacity; without one, its brightness is.
fn with_opacity(color: Option<&Texture>, mask: &Texture, warn: Warn) -> Option<Texture> {
    let kind = mask.image.kind();
    let image = map_image(mask.image.name.clone(), &mask.image, "opacity", move |texels| {
        let channel = if texels.values().any(|texel| texel[3] < 1.0) { 3 } else { 1 };
        Texels::of_kind(kind, texels.values().map(|texel| [texel[channel]; 4]))
    });
    let combine = |[[r, g, b, _], [opacity, ..]]: [[f32; 4]; 2]| [r, g, b, opacity];
    let name = format!("{} with opacity", color.unwrap_or(mask).image.name);
    merge_textures(name, [color, Some(&Texture { image, ..mask.clone() })], "with opacity", combine, warn)
}

/// Leaves and fences are soft only at their edges, and look better cut out than sorted.
fn alpha_mode(image: &Image) -> AlphaMode {
    let texels = image.rgba().unwrap_or_default();
    let clear = texels.iter().filter(|texel| texel[3] < 16).count();
    let partial = texels.iter().filter(|texel| (16..240).contains(&texel[3])).count();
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
    let ([width, height], kind) = (bump.image.size(), bump.image.kind());
    let image = map_image(format!("{} normals", bump.image.name), &bump.image, "normals", move |texels| {
        if texels.values().any(|[red, _, blue, _]| (red - blue).abs() > 0.127) {
            return texels;
        }
        let level = |x: u32, y: u32| texels.get((y % height * width + x % width) as usize)[1];
        let normal = |texel: u32| {
            let (x, y) = (texel % width + width, texel / width + height);
            let slope =
                Vec3::new(level(x - 1, y) - level(x + 1, y), level(x, y + 1) - level(x, y - 1), 2.0 / DEPTH);
            (slope.normalize() * 0.5 + 0.5).extend(1.0).to_array()
        };
        Texels::of_kind(kind, (0..width * height).map(normal))
    });
    Texture { image, ..bump.clone() }
}
