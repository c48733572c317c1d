//! One material on the GPU: its values, its textures, and the features that its pipeline must have.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use longshot_gpu::{Frame, Result};
use longshot_scene::asset::{AlphaMode, GeometryData, Material, TextureSlot, UvTransform};

use super::texture_sets::{Bound, TextureSets};
use super::textures::{Reading, Textures, slant};
use crate::features::Surface;
use crate::layout::Texel;

pub(crate) const SLOT_COUNT: usize = TextureSlot::IridescenceThickness as usize + 1;

/// From this roughness up, a dielectric's reflection shows no shape.
const MATTE_ROUGHNESS: f32 = 0.6;
/// A blended texel more transparent than this is not there at all.
const LEAST_ALPHA: f32 = 0.5 / 255.0;

/// Mirrors `shaders/surface/material_values.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Values {
    base_color: [f32; 4],
    emissive: Vec3,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    dielectric_f0: Vec3,
    specular: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    ior: f32,
    sheen_color: Vec3,
    sheen_roughness: f32,
    absorption: Vec3,
    thickness: f32,
    anisotropy_direction: Vec2,
    anisotropy: f32,
    transmission: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: [f32; 2],
    dispersion: f32,
    mask_has_mips: f32,
    first_texture: f32,
    painter: f32,
    uv_rows: [[[f32; 4]; 2]; SLOT_COUNT],
    shuffle: [f32; 4],
    variation: f32,
    /// And padding.
    slant: [f32; 3],
}

/// The length of a material's record.
pub(super) fn texels_of(material: &Material) -> usize {
    (size_of::<Values>() + parameters(material).len()) / size_of::<Texel>()
}

fn parameters(material: &Material) -> &[u8] {
    material.painter.as_ref().map_or(&[], |painter| &painter.parameters)
}

/// The set of a geometry's coordinates that goes into each of the vertex shader's inputs.
pub(crate) type ReadSets = [u8; Material::MOST_UV_SETS];

pub(crate) struct GpuMaterial {
    pub bound: Bound,
    pub features: Surface,
    /// A bit for each slot that is filled.
    pub textures: u32,
    pub uv_sets: ReadSets,
    /// Of its record.
    pub length: u32,
    slant: f32,
}

impl GpuMaterial {
    pub(super) fn new(
        frame: &mut Frame,
        textures: &mut Textures,
        sets: &mut TextureSets,
        material: &Material,
    ) -> Result<Self> {
        let (gpu, mut own) = (frame.gpu().clone(), Vec::new());
        for (&slot, texture) in &material.textures {
            let image = textures.request(frame, &texture.image, Reading::of(material, slot, texture))?;
            own.push((image, textures.sampler(&gpu, texture.sampler)?));
        }
        let bound =
            sets.bind(&gpu, if material.name.is_empty() { "Material" } else { &material.name }, own)?;
        let mut features = features(material);
        features.set(Surface::SHARES_TEXTURES, bound.first_shared().is_some());
        Ok(Self {
            bound,
            features,
            uv_sets: read_sets(material),
            length: texels_of(material) as u32,
            slant: slant(&gpu),
            textures: material.textures.keys().map(|&slot| 1 << slot as u32).sum(),
        })
    }

    /// Its record in the table of materials.
    pub(super) fn texels(&self, material: &Material) -> Vec<Texel> {
        let first_texture = self.bound.first_shared().unwrap_or(0) as f32;
        let values = Values { first_texture, slant: [self.slant; 3], ..values(material) };
        bytemuck::pod_collect_to_vec(&[bytemuck::bytes_of(&values), parameters(material)].concat())
    }
}

fn read_sets(material: &Material) -> ReadSets {
    let mut used =
        if material.reads_spans() { GeometryData::SPAN_SETS.into() } else { material.uv_sets() }.into_iter();
    std::array::from_fn(|_| used.next().unwrap_or(0))
}

fn features(material: &Material) -> Surface {
    let sets = material.uv_sets().len();
    let transformed = sets > 1 || material.textures.values().any(|t| t.transform != UvTransform::default());
    let is_opaque = material.alpha_mode == AlphaMode::Opaque;
    let transmits = material.transmission > 0.0;
    let volume = transmits && material.thickness > 0.0;
    let always = [
        (Surface::MASKED, matches!(material.alpha_mode, AlphaMode::Mask { .. })),
        (Surface::BLENDED, material.alpha_mode == AlphaMode::Blend),
        (Surface::DOUBLE_SIDED, material.double_sided),
        (Surface::UNLIT, material.unlit),
        (Surface::UV_TRANSFORMS, transformed),
        (Surface::SECOND_UVS, sets > 1),
        (Surface::MORE_UVS, sets > 2),
        (Surface::IN_METRES, material.reads_spans() || material.in_metres && volume),
        (Surface::SHUFFLED, material.shuffle.is_some() && is_opaque && !material.textures.is_empty()),
    ];
    let lit = [
        (Surface::CLEARCOAT, material.clearcoat > 0.0),
        (Surface::SHEEN, material.sheen_color.max_element() > 0.0),
        (Surface::TRANSMISSION, transmits),
        (Surface::VOLUME, volume),
        (Surface::DISPERSION, volume && material.dispersion > 0.0),
        (Surface::ANISOTROPY, material.anisotropy > 0.0),
        (Surface::IRIDESCENCE, material.iridescence > 0.0),
        (Surface::PAINTED, material.painter.is_some()),
    ];
    let all = always.into_iter().chain(lit.into_iter().filter(|_| !material.unlit));
    let mut features: Surface = all.filter_map(|(feature, used)| used.then_some(feature)).collect();
    let simple = Surface::MASKED | Surface::DOUBLE_SIDED | Surface::UV_TRANSFORMS | Surface::IN_METRES;
    let plain = (features - simple).is_empty()
        && material.textures.keys().all(|&slot| slot == TextureSlot::BaseColor)
        && material.emissive == Vec3::ZERO;
    features.set(Surface::MATTE, plain && material.metallic == 0.0 && material.roughness >= MATTE_ROUGHNESS);
    features
}

fn values(material: &Material) -> Values {
    let mut uv_rows = [[[0.0; 4]; 2]; SLOT_COUNT];
    let sets = read_sets(material);
    for (&slot, texture) in &material.textures {
        let input = sets.iter().position(|&set| set == texture.uv_set || material.reads_spans()).unwrap_or(0);
        let [x, y, offset] = texture.transform.to_affine().to_cols_array_2d();
        uv_rows[slot as usize] = [[x[0], y[0], offset[0], input as f32], [x[1], y[1], offset[1], 0.0]];
    }
    let unit = |value: f32| value.clamp(0.0, 1.0);
    Values {
        base_color: material.base_color.into(),
        emissive: material.emissive,
        alpha_cutoff: if let AlphaMode::Mask { cutoff } = material.alpha_mode { cutoff } else { LEAST_ALPHA },
        metallic: unit(material.metallic),
        roughness: unit(material.roughness),
        normal_scale: material.normal_scale,
        occlusion_strength: unit(material.occlusion_strength),
        dielectric_f0: material.specular_color * ((material.ior - 1.0) / (material.ior + 1.0)).powi(2),
        specular: unit(material.specular),
        clearcoat: unit(material.clearcoat),
        clearcoat_roughness: unit(material.clearcoat_roughness),
        clearcoat_normal_scale: material.clearcoat_normal_scale,
        ior: material.ior.max(1.0),
        sheen_color: material.sheen_color,
        sheen_roughness: unit(material.sheen_roughness),
        absorption: material
            .attenuation_color
            .map(|left| -left.max(1e-6).ln() / material.attenuation_distance.max(1e-9)),
        thickness: material.thickness,
        anisotropy_direction: Vec2::from_angle(material.anisotropy_rotation),
        anisotropy: unit(material.anisotropy),
        transmission: unit(material.transmission),
        iridescence: unit(material.iridescence),
        iridescence_ior: material.iridescence_ior.max(1.0),
        iridescence_thickness: material.iridescence_thickness,
        dispersion: material.dispersion,
        mask_has_mips: material
            .textures
            .get(&TextureSlot::BaseColor)
            .is_some_and(|it| !it.sampler.without_mips)
            .into(),
        first_texture: 0.0,
        painter: material.painter.as_ref().map_or(0.0, |painter| painter.kind as f32),
        uv_rows,
        shuffle: material.shuffle.map(|it| it.numbers()).unwrap_or_default(),
        variation: material.shuffle.map_or(0.0, |it| it.variation),
        slant: [1.0; 3],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_material_has_only_the_features_that_it_uses() {
        assert_eq!(features(&Material::default()), Surface::empty());
        assert_eq!(features(&Material::clay()), Surface::MATTE);
        assert_eq!(
            features(&Material { thickness: 1.0, clearcoat: 0.5, ..Material::default() }),
            Surface::CLEARCOAT
        );
        assert_eq!(features(&Material { unlit: true, clearcoat: 0.5, ..Material::clay() }), Surface::UNLIT);
    }
}
