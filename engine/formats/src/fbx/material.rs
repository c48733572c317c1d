//! FBX materials, from Phong to the modellers' own physically based ones, and their textures.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec2, Vec3};
use longshot_scene::asset::{Handle, Image, Material, Sampler, Texture, UvTransform, Wrap};
use ufbx::{MaterialMap, ShaderType};

use crate::classic::{self, Map};
use crate::error::Parsed;
use crate::source::Source;
use crate::text;

/// Decoded images by their index among the scene's texture files.
type Images = BTreeMap<u32, Option<Handle<Image>>>;

/// The UV sets that textures ask for by name, but for those that are always a mesh's first. Meshes list
/// theirs in any order, so these are numbered here, from 1.
pub(super) fn uv_names(scene: &ufbx::Scene) -> Vec<String> {
    let later = scene.meshes.iter().flat_map(|mesh| mesh.uv_sets.iter().skip(1));
    let later: BTreeSet<&str> = later.map(|set| &*set.name).filter(|name| !name.is_empty()).collect();
    let asked: BTreeSet<&str> = scene.textures.iter().map(|texture| &*texture.uv_set).collect();
    later.intersection(&asked).take(u8::MAX.into()).map(|&name| name.to_owned()).collect()
}

/// In the order of the scene's materials.
pub(super) fn read_all(
    scene: &ufbx::Scene,
    uv_names: &[String],
    source: &Source,
) -> Parsed<Vec<Handle<Material>>> {
    let mut files = BTreeMap::new();
    for (_, texture) in scene.materials.iter().flat_map(|material| textures(material)) {
        let stated = [&texture.raw_relative_filename, &texture.raw_absolute_filename, &texture.raw_filename];
        let names = stated.map(|name| text::decode(name).into_owned());
        let found = names.iter().find(|name| source.locate(name).is_ok());
        let name = found.or(names.iter().find(|name| !name.is_empty())).cloned().unwrap_or_default();
        let embedded = scene
            .texture_files
            .get(texture.file_index as usize)
            .map_or(&*texture.content, |file| &file.content);
        files.insert(texture.file_index, (name, embedded));
    }
    let images =
        source.progress.map(0.4..0.6, files.into_iter().collect(), |(index, (name, embedded))| {
            let image = if embedded.is_empty() {
                source.image_file(&name)
            } else {
                source.image(&name, Ok(embedded.to_vec()))
            };
            Ok((index, image?))
        })?;
    let images: Images = images.into_iter().collect();
    let read = |material: &ufbx::Material| {
        warn_of_unread(material, source);
        let maps = textures(material).map(|(map, texture)| (map, read_texture(texture, &images, uv_names)));
        let maps = maps.collect();
        classic::finish(read_factors(material, &maps), &maps, source)
    };
    Ok(scene.materials.iter().map(|material| read(material)).collect())
}

fn warn_of_unread(material: &ufbx::Material, source: &Source) {
    let used: BTreeMap<_, _> = textures(material).map(|(map, texture)| (map, texture.file_index)).collect();
    let is_used =
        |file: &ufbx::Texture| file.has_file && used.values().any(|&index| index == file.file_index);
    for ufbx::MaterialTexture { material_prop, texture, .. } in &material.textures {
        let mut files = (&texture.file_textures).into_iter();
        let fault = match (files.any(is_used), texture.layers.len()) {
            (true, ..2) => continue,
            (true, _) => "is read only in its first layer",
            (false, _) => "is not read",
        };
        source.warn(format!("material {}: the texture on {material_prop} {fault}", material.element.name));
    }
}

/// The file behind each map; of a layered texture, the first.
fn textures(material: &ufbx::Material) -> impl Iterator<Item = (Map, &ufbx::Texture)> {
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    // A Phong material's shininess map is a glossiness, though it is offered as a roughness.
    let is_phong = material.shader_type == ShaderType::FbxPhong;
    let maps = [
        (Map::Color, &pbr.base_color),
        (Map::Opacity, &fbx.transparency_factor),
        (Map::Opacity, &fbx.transparency_color),
        (Map::Opacity, &pbr.opacity),
        (if is_phong { Map::Glossiness } else { Map::Roughness }, &pbr.roughness),
        (Map::Glossiness, &pbr.glossiness),
        (Map::Metallic, &pbr.metalness),
        (Map::Bump, &fbx.bump),
        (Map::Bump, &pbr.normal_map),
        (Map::Occlusion, &pbr.ambient_occlusion),
        (Map::Emission, &pbr.emission_factor),
        (Map::Emission, &pbr.emission_color),
        (Map::Specular, &pbr.specular_factor),
        (Map::Specular, &pbr.specular_color),
    ];
    maps.into_iter().filter(|(_, map)| map.texture_enabled).filter_map(|(which, map)| {
        let file = map.texture.as_ref()?.file_textures.iter().find(|file| file.has_file)?;
        Some((which, &**file))
    })
}

fn read_texture(texture: &ufbx::Texture, images: &Images, uv_names: &[String]) -> Option<Texture> {
    let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
    let named = uv_names.iter().position(|name| **name == *texture.uv_set);
    // FBX counts v upwards, so the top left corner is at (0, 1).
    let corner = super::affine(&texture.texture_to_uv).transform_point3(DVec3::Y).as_vec3();
    let transform = UvTransform {
        offset: Vec2::new(corner.x, 1.0 - corner.y),
        rotation: super::rotation(texture.uv_transform.rotation).to_scaled_axis().z as f32,
        scale: super::vector(texture.uv_transform.scale).as_vec3().truncate(),
    };
    Some(Texture {
        image: images.get(&texture.file_index)?.clone()?,
        sampler: Sampler { wrap: [wrap(texture.wrap_u), wrap(texture.wrap_v)], ..Sampler::default() },
        uv_set: named.map_or(0, |index| index as u8 + 1),
        transform: if texture.has_uv_transform && transform.to_affine().is_finite() {
            transform
        } else {
            UvTransform::default()
        },
    })
}

fn read_factors(material: &ufbx::Material, maps: &BTreeMap<Map, Option<Texture>>) -> Material {
    let color = |map: &MaterialMap, default: f32| {
        let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
        let color = if map.value_components == 1 { DVec3::splat(x) } else { DVec3::new(x, y, z) }.as_vec3();
        if map.has_value && color.is_finite() { color.max(Vec3::ZERO) } else { Vec3::splat(default) }
    };
    let unit = |map: &MaterialMap, default| color(map, default).x.min(1.0);
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    let is_classic =
        matches!(material.shader_type, ShaderType::FbxLambert | ShaderType::FbxPhong | ShaderType::Unknown);

    let mut result = classic::plain(&material.element.name);
    let has = |map| maps.get(&map).is_some_and(Option::is_some);
    let opacity = unit(&pbr.opacity, if is_classic { classic_opacity(material) } else { 1.0 });
    // A texture replaces its colour, which may be left at anything, and is still scaled by its factor.
    let opacity = if opacity == 0.0 && maps.contains_key(&Map::Opacity) { 1.0 } else { opacity };
    let base = if maps.contains_key(&Map::Color) { Vec3::ONE } else { color(&pbr.base_color, 0.8) };
    result.base_color = (base * unit(&pbr.base_factor, 1.0)).min(Vec3::ONE).extend(opacity);
    let glow = color(&pbr.emission_color, 0.0);
    let glow = if has(Map::Emission) && glow == Vec3::ZERO { Vec3::ONE } else { glow };
    result.emissive = (glow * color(&pbr.emission_factor, 1.0).x).min(Vec3::MAX);
    result.normal_scale = Some(color(&fbx.bump_factor, 1.0).x).filter(|&scale| scale > 0.0).unwrap_or(1.0);
    if is_classic {
        result.roughness = classic::roughness_of_exponent(color(&fbx.specular_exponent, 0.0).x);
        if !has(Map::Specular) {
            let highlight = color(&fbx.specular_color, 1.0) * color(&fbx.specular_factor, 1.0).x;
            result.specular = classic::specular_of_color(highlight);
        }
    } else {
        result.roughness = unit(&pbr.roughness, result.roughness);
        result.metallic = unit(&pbr.metalness, 0.0);
        result.clearcoat = unit(&pbr.coat_factor, 0.0);
        result.clearcoat_roughness = unit(&pbr.coat_roughness, 0.0);
        result.transmission =
            if material.features.transmission.enabled { unit(&pbr.transmission_factor, 0.0) } else { 0.0 };
        result.ior = color(&pbr.specular_ior, result.ior).x.max(1.0);
    }
    result
}

/// Exporters say it in three ways: outright, as a factor of a colour, or as a factor alone.
fn classic_opacity(material: &ufbx::Material) -> f32 {
    // A file's template gives every material a default, which says nothing.
    let stated = material.element.props.props.iter().find(|property| property.name == "Opacity");
    let (factor, color) = (&material.fbx.transparency_factor, &material.fbx.transparency_color);
    let factor = if factor.has_value { factor.value_vec4.x } else { 0.0 };
    let ufbx::Vec4 { x, y, z, .. } = color.value_vec4;
    // A factor of 1 with black is how Maya writes opaque.
    let share = if x + y + z > 0.0 { (x + y + z) / 3.0 } else { f64::from(factor < 1.0) };
    let computed = 1.0 - factor * share;
    // With nothing to confirm it, a 0 is more likely an exporter's mistake than an invisible surface.
    let opacity = match stated.map(|stated| stated.value_vec4.x) {
        Some(stated) if stated > 0.0 || computed <= 0.0 => stated,
        _ if computed > 0.0 => computed,
        _ => 1.0,
    };
    if opacity.is_finite() { opacity.clamp(0.0, 1.0) as f32 } else { 1.0 }
}
