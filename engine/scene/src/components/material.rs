//! Changes that one entity makes to the materials that it draws with.

use glam::Vec3;
use longshot_ecs::Component;

use crate::asset::{AlphaMode, Material};

/// Replaces parts of the materials of this entity and of those below it. What is unset stays as it was.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct MaterialOverride {
    /// Changes only the material of this name; if empty, all of them.
    pub material: String,
    /// The surface's colour, which multiplies its texture.
    #[reflect(color)]
    pub base_color: Option<Vec3>,
    /// 1 for bare metal, 0 for anything else.
    #[reflect(min = 0.0, max = 1.0)]
    pub metallic: Option<f32>,
    /// 0 is a mirror finish and 1 is matt.
    #[reflect(min = 0.0, max = 1.0)]
    pub roughness: Option<f32>,
    /// The colour that it glows with.
    #[reflect(color)]
    pub emission_color: Option<Vec3>,
    /// How brightly it glows.
    #[reflect(unit = "nit", min = 0.0, max = 1e12)]
    pub emission: Option<f32>,
    /// Below 1, what is behind it shows through.
    #[reflect(min = 0.0, max = 1.0)]
    pub opacity: Option<f32>,
    /// How much light passes through it, as through glass.
    #[reflect(min = 0.0, max = 1.0)]
    pub transmission: Option<f32>,
    /// How much of a varnish it has.
    #[reflect(min = 0.0, max = 1.0)]
    pub clearcoat: Option<f32>,
    /// Shows the base colour as it is, whatever the light and exposure.
    pub unlit: Option<bool>,
}

/// Chooses one of a model's sets of materials, for this entity and those below it.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct MaterialVariant {
    /// The variant's name in the model.
    pub name: String,
}

impl MaterialOverride {
    /// Every value that it can set.
    pub(crate) fn numbers(&self) -> [Option<f32>; 13] {
        let [red, green, blue] = [0, 1, 2].map(|channel| self.base_color.map(|color| color[channel]));
        let [r, g, b] = [0, 1, 2].map(|channel| self.emission_color.map(|color| color[channel]));
        let Self { metallic, roughness, emission, opacity, transmission, clearcoat, .. } = *self;
        let unlit = self.unlit.map(f32::from);
        [red, green, blue, r, g, b, metallic, roughness, emission, opacity, transmission, clearcoat, unlit]
    }

    /// Whether applying this after `earlier` leaves no trace of that.
    pub(crate) fn overrules(&self, earlier: &Self) -> bool {
        (self.material.is_empty() || self.material == earlier.material)
            && self
                .numbers()
                .iter()
                .zip(earlier.numbers())
                .all(|(own, other)| own.is_some() || other.is_none())
    }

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
