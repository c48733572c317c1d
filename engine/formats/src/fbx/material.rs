//! FBX materials, from Phong to the modellers' own physically based ones, and their textures.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3};
use longshot_scene::asset::{Handle, Image, Material, Sampler, Texture, UvTransform, Wrap};
use ufbx::{MaterialMap, ShaderType};

use crate::classic::{self, Map};
use crate::error::Parsed;
use crate::source::Source;
use crate::text;

/// Decoded images by their index among the scene's texture files.
type Images = BTreeMap<u32, Option<Handle<Image>>>;

/// In the order of the scene's materials.
pub(super) fn read_all(scene: &ufbx::Scene, source: &Source) -> Parsed<Vec<Handle<Material>>> {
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
        let maps = textures(material).map(|(map, texture)| (map, read_texture(texture, &images, scene)));
        classic::finish(read_factors(material), &maps.collect())
    };
    Ok(scene.materials.iter().map(|material| read(material)).collect())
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
        (Map::Emission, &pbr.emission_color),
    ];
    maps.into_iter().filter(|(_, map)| map.texture_enabled).filter_map(|(which, map)| {
        let file = map.texture.as_ref()?.file_textures.iter().find(|file| file.has_file)?;
        Some((which, &**file))
    })
}

fn read_texture(texture: &ufbx::Texture, images: &Images, scene: &ufbx::Scene) -> Option<Texture> {
    let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
    let mut second_sets = scene.meshes.iter().filter_map(|mesh| mesh.uv_sets.get(1));
    let is_second = !texture.uv_set.is_empty() && second_sets.any(|set| *set.name == *texture.uv_set);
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
        uv_set: is_second.into(),
        transform: if texture.has_uv_transform && transform.to_affine().is_finite() {
            transform
        } else {
            UvTransform::default()
        },
    })
}

fn read_factors(material: &ufbx::Material) -> Material {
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
    let transparency = (color(&fbx.transparency_color, 0.0).element_sum() / 3.0
        * unit(&fbx.transparency_factor, 0.0))
    .min(1.0);
    let opacity = unit(&pbr.opacity, if is_classic { 1.0 - transparency } else { 1.0 });
    result.base_color =
        (color(&pbr.base_color, 0.8) * unit(&pbr.base_factor, 1.0)).min(Vec3::ONE).extend(opacity);
    result.emissive = (color(&pbr.emission_color, 0.0) * color(&pbr.emission_factor, 1.0).x).min(Vec3::MAX);
    if is_classic {
        result.roughness = classic::roughness_of_exponent(color(&fbx.specular_exponent, 0.0).x);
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
