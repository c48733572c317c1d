//! The numbers of a material, by the glTF pointers that animate them.

use std::slice::from_mut;

use crate::asset::{AlphaMode, Material, TextureSlot};

pub(super) const EMISSIVE_STRENGTH: &str = "extensions/KHR_materials_emissive_strength/emissiveStrength";
pub(super) const EMISSIVE_FACTOR: &str = "emissiveFactor";

impl Material {
    /// The numbers at a glTF pointer below the material; none if it names nothing that can be animated.
    pub fn keyable_numbers(&self, pointer: &str) -> Vec<f64> {
        let mut copy = Self { stated_emission: self.emission_parts(), ..self.clone() };
        numbers(&mut copy, pointer).into_iter().flatten().map(|number| f64::from(*number)).collect()
    }
}

/// `rest` with each pointer set to its values.
pub(super) fn posed<'a>(rest: &Material, values: impl Iterator<Item = (&'a str, &'a [f64])>) -> Material {
    let mut material = Material { stated_emission: rest.emission_parts(), ..rest.clone() };
    for (pointer, values) in values {
        let place = numbers(&mut material, pointer);
        place.into_iter().flatten().zip(values).for_each(|(number, value)| *number = *value as f32);
    }
    let (factor, strength) = material.stated_emission;
    material.set_emission_parts(factor, strength);
    material
}

fn numbers<'m>(material: &'m mut Material, pointer: &str) -> Option<&'m mut [f32]> {
    let (owner, name) = pointer.rsplit_once('/').unwrap_or(("", pointer));
    if let Some(texture) = owner.strip_suffix("/extensions/KHR_texture_transform") {
        let transform = &mut material.textures.get_mut(&slot(texture.rsplit('/').next()?)?)?.transform;
        return match name {
            "offset" => Some(transform.offset.as_mut()),
            "scale" => Some(transform.scale.as_mut()),
            "rotation" => Some(from_mut(&mut transform.rotation)),
            _ => None,
        };
    }
    Some(from_mut(match name {
        "baseColorFactor" => return Some(material.base_color.as_mut()),
        EMISSIVE_FACTOR => return Some(material.stated_emission.0.as_mut()),
        "emissiveStrength" => &mut material.stated_emission.1,
        "specularColorFactor" => return Some(material.specular_color.as_mut()),
        "sheenColorFactor" => return Some(material.sheen_color.as_mut()),
        "attenuationColor" => return Some(material.attenuation_color.as_mut()),
        "alphaCutoff" => match &mut material.alpha_mode {
            AlphaMode::Mask { cutoff } => cutoff,
            _ => return None,
        },
        "scale" if owner == "normalTexture" => &mut material.normal_scale,
        "scale" if owner.ends_with("clearcoatNormalTexture") => &mut material.clearcoat_normal_scale,
        "strength" => &mut material.occlusion_strength,
        "metallicFactor" => &mut material.metallic,
        "roughnessFactor" => &mut material.roughness,
        "ior" => &mut material.ior,
        "specularFactor" => &mut material.specular,
        "clearcoatFactor" => &mut material.clearcoat,
        "clearcoatRoughnessFactor" => &mut material.clearcoat_roughness,
        "sheenRoughnessFactor" => &mut material.sheen_roughness,
        "transmissionFactor" => &mut material.transmission,
        "thicknessFactor" => &mut material.thickness,
        "attenuationDistance" => &mut material.attenuation_distance,
        "dispersion" => &mut material.dispersion,
        "anisotropyStrength" => &mut material.anisotropy,
        "anisotropyRotation" => &mut material.anisotropy_rotation,
        "iridescenceFactor" => &mut material.iridescence,
        "iridescenceIor" => &mut material.iridescence_ior,
        "iridescenceThicknessMinimum" => &mut material.iridescence_thickness[0],
        "iridescenceThicknessMaximum" => &mut material.iridescence_thickness[1],
        _ => return None,
    }))
}

fn slot(texture: &str) -> Option<TextureSlot> {
    Some(match texture.strip_suffix("Texture")? {
        "baseColor" => TextureSlot::BaseColor,
        "metallicRoughness" => TextureSlot::MetallicRoughness,
        "normal" => TextureSlot::Normal,
        "occlusion" => TextureSlot::Occlusion,
        "emissive" => TextureSlot::Emissive,
        "clearcoat" => TextureSlot::Clearcoat,
        "clearcoatRoughness" => TextureSlot::ClearcoatRoughness,
        "clearcoatNormal" => TextureSlot::ClearcoatNormal,
        "sheenColor" => TextureSlot::SheenColor,
        "sheenRoughness" => TextureSlot::SheenRoughness,
        "specular" => TextureSlot::Specular,
        "specularColor" => TextureSlot::SpecularColor,
        "transmission" => TextureSlot::Transmission,
        "thickness" => TextureSlot::Thickness,
        "anisotropy" => TextureSlot::Anisotropy,
        "iridescence" => TextureSlot::Iridescence,
        "iridescenceThickness" => TextureSlot::IridescenceThickness,
        _ => return None,
    })
}
