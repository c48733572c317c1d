//! glTF's metallic-roughness material with its ratified extensions.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{Shuffle, Texture};

/// What the base colour's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    #[default]
    Opaque,
    Mask {
        cutoff: f32,
    },
    Blend,
}

/// What a texture multiplies. Channels are as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TextureSlot {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
    Specular,
    SpecularColor,
    Transmission,
    Thickness,
    Anisotropy,
    Iridescence,
    IridescenceThickness,
}

impl TextureSlot {
    pub const ALL: [Self; 17] = [
        Self::BaseColor,
        Self::MetallicRoughness,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
        Self::Clearcoat,
        Self::ClearcoatRoughness,
        Self::ClearcoatNormal,
        Self::SheenColor,
        Self::SheenRoughness,
        Self::Specular,
        Self::SpecularColor,
        Self::Transmission,
        Self::Thickness,
        Self::Anisotropy,
        Self::Iridescence,
        Self::IridescenceThickness,
    ];

    pub fn is_srgb(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive | Self::SheenColor | Self::SpecularColor)
    }
}

/// Which of the renderer's surface shaders paints a material, and what it is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Painter {
    pub kind: u32,
    /// Sixteen bytes for each of its parameters.
    pub parameters: Arc<[u8]>,
}

/// A surface. Meanings and defaults are glTF's; colours are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub base_color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    /// Nits, with the emissive strength multiplied in.
    pub emissive: Vec3,
    /// The factor and strength that a file gave. Read them through [`Material::emission_parts`].
    pub stated_emission: (Vec3, f32),
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha_mode: AlphaMode,
    pub double_sided: bool,
    pub unlit: bool,
    /// Whether its thickness and its coordinates are metres of the world, however the mesh is scaled. The coordinates
    /// then come from the geometry's [spans](super::GeometryData::SPAN_SETS).
    pub in_metres: bool,
    pub ior: f32,
    pub specular: f32,
    pub specular_color: Vec3,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub transmission: f32,
    pub thickness: f32,
    pub attenuation_distance: f32,
    pub attenuation_color: Vec3,
    pub dispersion: f32,
    pub anisotropy: f32,
    /// Radians.
    pub anisotropy_rotation: f32,
    pub iridescence: f32,
    pub iridescence_ior: f32,
    /// The film's least and greatest thickness, in nanometres.
    pub iridescence_thickness: [f32; 2],
    pub textures: BTreeMap<TextureSlot, Texture>,
    /// Hides the repeat of an opaque material's textures, which must share their coordinates.
    pub shuffle: Option<Shuffle>,
    pub painter: Option<Painter>,
    /// glTF's custom properties, kept for export.
    pub extras: Option<Arc<serde_json::Value>>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            stated_emission: (Vec3::ZERO, 1.0),
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            in_metres: false,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_distance: f32::INFINITY,
            attenuation_color: Vec3::ONE,
            dispersion: 0.0,
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            textures: BTreeMap::new(),
            shuffle: None,
            painter: None,
            extras: None,
        }
    }
}

impl Material {
    /// So high that a dielectric's reflectance is its specular colour. glTF writes this limit as 0.
    pub const UNBOUNDED_IOR: f32 = 1000.0;

    /// Light grey clay, for things that have no material of their own.
    pub fn clay() -> Self {
        Self { base_color: Vec4::new(0.6, 0.6, 0.6, 1.0), metallic: 0.0, roughness: 0.7, ..Self::default() }
    }

    /// Whether it needs a geometry that has [spans](super::GeometryData::SPAN_SETS).
    pub fn reads_spans(&self) -> bool {
        self.in_metres && !self.textures.is_empty()
    }

    /// Sets the emission from glTF's two parts of it, each of which can be keyed.
    pub fn set_emission_parts(&mut self, factor: Vec3, strength: f32) {
        self.stated_emission = (factor, strength);
        self.emissive = (factor * strength).clamp(Vec3::ZERO, Vec3::MAX);
    }

    /// The emissive factor and strength: those that were set, unless the emission has changed since.
    pub fn emission_parts(&self) -> (Vec3, f32) {
        let (factor, strength) = self.stated_emission;
        if factor * strength == self.emissive {
            return (factor, strength);
        }
        let strength = self.emissive.max_element().max(1.0);
        (self.emissive / strength, strength)
    }
}
