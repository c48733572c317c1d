//! Where each part of a material, camera or light lies in glTF's JSON: one table for reading and writing.

use std::slice::from_mut;

use longshot_scene::asset::{CameraProperty, LightProperty, Material, TextureSlot};

/// A JSON pointer below a material, into its `KHR_materials_*` extension.
macro_rules! khr {
    ($extension:literal, $property:literal) => {
        concat!("/extensions/KHR_materials_", $extension, "/", $property)
    };
}

pub(super) const EMISSIVE_STRENGTH: &str = khr!("emissive_strength", "emissiveStrength");

/// Below a node.
pub(super) const VISIBLE: &str = "extensions/KHR_node_visibility/visible";
pub(super) const LIGHTS: &str = "/extensions/KHR_lights_punctual/lights/";

/// Below a camera's `perspective` or `orthographic`.
pub(super) const CAMERA: [(CameraProperty, &str); 6] = [
    (CameraProperty::Fov, "yfov"),
    (CameraProperty::Near, "znear"),
    (CameraProperty::Far, "zfar"),
    (CameraProperty::Aspect, "aspectRatio"),
    (CameraProperty::HalfWidth, "xmag"),
    (CameraProperty::HalfHeight, "ymag"),
];

pub(super) const LIGHT: [(LightProperty, &str); 5] = [
    (LightProperty::Color, "color"),
    (LightProperty::Intensity, "intensity"),
    (LightProperty::Range, "range"),
    (LightProperty::InnerAngle, "spot/innerConeAngle"),
    (LightProperty::OuterAngle, "spot/outerConeAngle"),
];

pub(super) const TEXTURES: [(TextureSlot, &str); 17] = [
    (TextureSlot::BaseColor, "/pbrMetallicRoughness/baseColorTexture"),
    (TextureSlot::MetallicRoughness, "/pbrMetallicRoughness/metallicRoughnessTexture"),
    (TextureSlot::Normal, "/normalTexture"),
    (TextureSlot::Occlusion, "/occlusionTexture"),
    (TextureSlot::Emissive, "/emissiveTexture"),
    (TextureSlot::Clearcoat, khr!("clearcoat", "clearcoatTexture")),
    (TextureSlot::ClearcoatRoughness, khr!("clearcoat", "clearcoatRoughnessTexture")),
    (TextureSlot::ClearcoatNormal, khr!("clearcoat", "clearcoatNormalTexture")),
    (TextureSlot::SheenColor, khr!("sheen", "sheenColorTexture")),
    (TextureSlot::SheenRoughness, khr!("sheen", "sheenRoughnessTexture")),
    (TextureSlot::Specular, khr!("specular", "specularTexture")),
    (TextureSlot::SpecularColor, khr!("specular", "specularColorTexture")),
    (TextureSlot::Transmission, khr!("transmission", "transmissionTexture")),
    (TextureSlot::Thickness, khr!("volume", "thicknessTexture")),
    (TextureSlot::Anisotropy, khr!("anisotropy", "anisotropyTexture")),
    (TextureSlot::Iridescence, khr!("iridescence", "iridescenceTexture")),
    (TextureSlot::IridescenceThickness, khr!("iridescence", "iridescenceThicknessTexture")),
];

/// A number or a vector of a material.
pub(super) struct Factor<'a> {
    pub(super) pointer: &'static str,
    pub(super) values: &'a mut [f32],
    /// The least and greatest that glTF allows.
    pub(super) range: (f32, f32),
}

/// Every factor of `material`. Its emission is the one without a strength.
pub(super) fn factors(material: &mut Material) -> impl Iterator<Item = Factor<'_>> {
    const UNIT: (f32, f32) = (0.0, 1.0);
    const POSITIVE: (f32, f32) = (0.0, f32::MAX);
    const ANY: (f32, f32) = (f32::MIN, f32::MAX);
    let m = material;
    let [thinnest, thickest] = &mut m.iridescence_thickness;
    let table: [(&str, &mut [f32], _); 25] = [
        ("/pbrMetallicRoughness/baseColorFactor", m.base_color.as_mut(), UNIT),
        ("/pbrMetallicRoughness/metallicFactor", from_mut(&mut m.metallic), UNIT),
        ("/pbrMetallicRoughness/roughnessFactor", from_mut(&mut m.roughness), UNIT),
        ("/emissiveFactor", m.emissive.as_mut(), POSITIVE),
        ("/normalTexture/scale", from_mut(&mut m.normal_scale), ANY),
        ("/occlusionTexture/strength", from_mut(&mut m.occlusion_strength), UNIT),
        (khr!("ior", "ior"), from_mut(&mut m.ior), POSITIVE),
        (khr!("specular", "specularFactor"), from_mut(&mut m.specular), UNIT),
        (khr!("specular", "specularColorFactor"), m.specular_color.as_mut(), POSITIVE),
        (khr!("clearcoat", "clearcoatFactor"), from_mut(&mut m.clearcoat), UNIT),
        (khr!("clearcoat", "clearcoatRoughnessFactor"), from_mut(&mut m.clearcoat_roughness), UNIT),
        (khr!("clearcoat", "clearcoatNormalTexture/scale"), from_mut(&mut m.clearcoat_normal_scale), ANY),
        (khr!("sheen", "sheenColorFactor"), m.sheen_color.as_mut(), UNIT),
        (khr!("sheen", "sheenRoughnessFactor"), from_mut(&mut m.sheen_roughness), UNIT),
        (khr!("transmission", "transmissionFactor"), from_mut(&mut m.transmission), UNIT),
        (khr!("volume", "thicknessFactor"), from_mut(&mut m.thickness), POSITIVE),
        (khr!("volume", "attenuationDistance"), from_mut(&mut m.attenuation_distance), (1e-20, f32::MAX)),
        (khr!("volume", "attenuationColor"), m.attenuation_color.as_mut(), UNIT),
        (khr!("dispersion", "dispersion"), from_mut(&mut m.dispersion), POSITIVE),
        (khr!("anisotropy", "anisotropyStrength"), from_mut(&mut m.anisotropy), UNIT),
        (khr!("anisotropy", "anisotropyRotation"), from_mut(&mut m.anisotropy_rotation), ANY),
        (khr!("iridescence", "iridescenceFactor"), from_mut(&mut m.iridescence), UNIT),
        (khr!("iridescence", "iridescenceIor"), from_mut(&mut m.iridescence_ior), (1.0, f32::MAX)),
        (khr!("iridescence", "iridescenceThicknessMinimum"), from_mut(thinnest), POSITIVE),
        (khr!("iridescence", "iridescenceThicknessMaximum"), from_mut(thickest), POSITIVE),
    ];
    table.into_iter().map(|(pointer, values, range)| Factor { pointer, values, range })
}
