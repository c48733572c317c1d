//! Completes the geometry that a reader found: normals and tangents.

mod draft;
mod normals;
mod polygon;
mod tangents;
mod vertices;

use glam::{Vec3, Vec4};
use longshot_scene::asset::{Geometry, GeometryData, Handle, Material, TextureSlot, Topology};

use crate::error::{Cause, Parsed};
use crate::source::Source;
pub use draft::GeometryDraft;
pub(crate) use draft::{Object, model_of, origin, origin_of};
pub use normals::Smoothing;
pub(crate) use polygon::{triangulate, triangulate_with_holes};
pub(crate) use vertices::part_of;

/// Checks `data` and adds what it lacks. Tangents are made for the UV set `tangent_set`, if there is one.
pub(crate) fn finish(
    mut data: GeometryData,
    tangent_set: Option<u8>,
    source: &Source,
) -> Parsed<Handle<Geometry>> {
    let _span = tracing::info_span!("finish geometry").entered();
    vertices::check(&data)?;
    if vertices::zero_non_finite(&mut data) {
        source.warn("some texture coordinates, colours or weights are not finite numbers and were set to 0");
    }
    if data.topology == Topology::Triangles {
        if data.normals.is_empty() {
            data.tangents.clear();
            normals::make_flat(&mut data);
        } else {
            normals::repair(&mut data);
        }
        if !data.tangents.iter().all(|tangent| tangent.is_finite() && tangent.truncate() != Vec3::ZERO) {
            data.tangents.clear();
        }
        if let Some(set) = tangent_set.filter(|_| data.tangents.is_empty()) {
            let set = data.uvs.standing_for(set);
            tangents::generate(&mut data, set);
        }
    } else {
        data.tangents.clear();
        data.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    }
    vertices::normalize_weights(&mut data);
    Ok(Handle::new(Geometry::new(data).map_err(Cause::invalid)?))
}

/// The UV set that `material` needs tangents for, if it needs any.
pub(crate) fn tangent_set(material: &Material) -> Option<u8> {
    let slots = [TextureSlot::Normal, TextureSlot::ClearcoatNormal, TextureSlot::Anisotropy];
    let textured = slots.iter().find_map(|slot| material.textures.get(slot)).map(|texture| texture.uv_set);
    textured.or((material.anisotropy != 0.0).then_some(0))
}

/// A vertex colour as scanners and modellers write it, in sRGB from 0 to 1.
pub(crate) fn linear_color(srgba: Vec4) -> Vec4 {
    let srgba = srgba.clamp(Vec4::ZERO, Vec4::ONE);
    srgba.truncate().map(srgb_to_linear).extend(srgba.w)
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
