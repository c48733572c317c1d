//! Changes that one entity makes to the materials that it draws with.

use glam::Vec3;

use crate::asset::{AlphaMode, Material};

/// Replaces parts of the materials of this entity and of those below it. What is unset stays as it was.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialOverride {
    /// Changes only the material of this name; if empty, all of them.
    pub material: String,
    /// The surface's colour, which multiplies its texture.
    pub base_color: Option<Vec3>,
    /// 1 for bare metal, 0 for anything else.
    pub metallic: Option<f32>,
    /// 0 is a mirror finish and 1 is matt.
    pub roughness: Option<f32>,
    /// The colour that it glows with.
    pub emission_color: Option<Vec3>,
    /// How brightly it glows.
    pub emission: Option<f32>,
    /// Below 1, what is behind it shows through.
    pub opacity: Option<f32>,
    /// How much light passes through it, as through glass.
    pub transmission: Option<f32>,
    /// How much of a varnish it has.
    pub clearcoat: Option<f32>,
    /// Shows the base colour as it is, whatever the light and exposure.
    pub unlit: Option<bool>,
}

/// Chooses one of a model's sets of materials, for this entity and those below it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialVariant {
    /// The variant's name in the model.
    pub name: String,
}

impl MaterialOverride {
    /// Makes its changes to `material`, if that is one that it is meant for.
    pub fn apply(&self, material: &mut Material) {
        if !self.material.is_empty() && self.material != material.name {
            return;
        }
        let color = self.base_color.unwrap_or(material.base_color.truncate());
        material.base_color = color.extend(self.opacity.unwrap_or(material.base_color.w));
        if self.opacity.is_some_and(|opacity| opacity < 1.0) {
            material.alpha_mode = AlphaMode::Blend;
        }
        if self.emission.is_some() || self.emission_color.is_some() {
            let nits = material.emissive.max_element();
            let (own_color, own_nits) =
                if nits > 0.0 { (material.emissive / nits, nits) } else { (Vec3::ONE, 1.0) };
            material.emissive = self.emission_color.unwrap_or(own_color) * self.emission.unwrap_or(own_nits);
        }
        material.metallic = self.metallic.unwrap_or(material.metallic);
        material.roughness = self.roughness.unwrap_or(material.roughness);
        material.transmission = self.transmission.unwrap_or(material.transmission);
        material.clearcoat = self.clearcoat.unwrap_or(material.clearcoat);
        material.unlit = self.unlit.unwrap_or(material.unlit);
    }
}
