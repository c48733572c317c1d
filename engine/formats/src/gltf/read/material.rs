//! Materials, with their extensions.

use longshot_scene::asset::{AlphaMode, Handle, Material, Texture, TextureSlot};
use serde_json::Value;

use super::schema::Root;
use super::textures::Textures;
use crate::error::{Parsed, ensure};
use crate::gltf::properties::{EMISSIVE_STRENGTH, Factor, TEXTURES, factors};
use crate::picture::{adjust_image, placeholder};
use crate::source::Source;

pub(super) fn read_all(root: &Root, textures: &Textures, source: &Source) -> Parsed<Vec<Handle<Material>>> {
    source.progress.map(0.6..0.6, root.materials.iter().enumerate().collect(), |(index, json)| {
        read(json, textures)
            .map(|material| Handle::new(source.fitter.fit(material)))
            .map_err(|cause| cause.within(format_args!("material {index}")))
    })
}

fn read(json: &Value, textures: &Textures) -> Parsed<Material> {
    let mut material = Material {
        name: json["name"].as_str().unwrap_or_default().to_owned(),
        double_sided: json["doubleSided"] == true,
        unlit: json["extensions"].get("KHR_materials_unlit").is_some(),
        alpha_mode: match json["alphaMode"].as_str() {
            Some("MASK") => AlphaMode::Mask { cutoff: number(json, "/alphaCutoff", 0.5)? },
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        extras: json.get("extras").filter(|extras| !extras.is_null()).cloned().map(Into::into),
        ..Material::default()
    };
    for factor in factors(&mut material) {
        read_factor(json, factor)?;
    }
    material.set_emission_parts(material.emissive, number(json, EMISSIVE_STRENGTH, 1.0)?);
    material.ior = if material.ior == 0.0 { Material::UNBOUNDED_IOR } else { material.ior.max(1.0) };
    for (slot, pointer) in TEXTURES {
        read_texture(json, pointer, slot, textures, &mut material)?;
    }
    if let Some(json) = json["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
        read_specular_glossiness(json, textures, &mut material)?;
    }
    Ok(material)
}

/// Specular-glossiness is a dielectric whose reflectance is given directly, so nothing has to be fitted.
fn read_specular_glossiness(json: &Value, textures: &Textures, material: &mut Material) -> Parsed<()> {
    let glossiness = number(json, "/glossinessFactor", 1.0)?.min(1.0);
    material.base_color = glam::Vec4::ONE;
    material.metallic = 0.0;
    material.roughness = 1.0 - glossiness;
    material.ior = Material::UNBOUNDED_IOR;
    material
        .textures
        .retain(|slot, _| !matches!(slot, TextureSlot::BaseColor | TextureSlot::MetallicRoughness));
    let range = (0.0, 1.0);
    read_factor(json, Factor { pointer: "/diffuseFactor", values: material.base_color.as_mut(), range })?;
    read_factor(
        json,
        Factor { pointer: "/specularFactor", values: material.specular_color.as_mut(), range },
    )?;
    read_texture(json, "/diffuseTexture", TextureSlot::BaseColor, textures, material)?;
    read_texture(json, "/specularGlossinessTexture", TextureSlot::SpecularColor, textures, material)?;

    if let Some(specular) = material.textures.get(&TextureSlot::SpecularColor).cloned() {
        let roughness = move |[.., gloss]: [f32; 4]| [1.0, 1.0 - gloss * glossiness, 0.0, 1.0];
        let (name, recipe) = (format!("{} roughness", specular.image.name), ("gloss", glossiness.to_bits()));
        let image = adjust_image(name, &specular.image, recipe, roughness);
        material.textures.insert(TextureSlot::MetallicRoughness, Texture { image, ..specular });
        material.roughness = 1.0;
    }
    Ok(())
}

fn read_texture(
    json: &Value,
    pointer: &str,
    slot: TextureSlot,
    textures: &Textures,
    material: &mut Material,
) -> Parsed<()> {
    if let Some(info) = json.pointer(pointer).filter(|info| !info.is_null()) {
        let stand_in = (slot == TextureSlot::BaseColor).then(placeholder);
        let texture = textures.get(info, stand_in).map_err(|cause| cause.within(&pointer[1..]))?;
        material.textures.extend(texture.map(|texture| (slot, texture)));
    }
    Ok(())
}

fn number(json: &Value, pointer: &'static str, default: f32) -> Parsed<f32> {
    let mut values = [default];
    read_factor(json, Factor { pointer, values: &mut values, range: (0.0, f32::MAX) })?;
    Ok(values[0])
}

/// Leaves the values as they are if the file does not state them.
fn read_factor(json: &Value, Factor { pointer, values, range: (least, greatest) }: Factor) -> Parsed<()> {
    let Some(stated) = json.pointer(pointer).filter(|stated| !stated.is_null()) else { return Ok(()) };
    let stated = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice);
    ensure!(stated.iter().all(Value::is_number), "{} is not made of numbers", &pointer[1..]);
    for (value, stated) in values.iter_mut().zip(stated.iter().filter_map(Value::as_f64)) {
        *value = (stated as f32).clamp(least, greatest);
    }
    Ok(())
}
