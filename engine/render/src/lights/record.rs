//! A light as shaders read it.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use longshot_scene::frame::{Light, LightKind};

use crate::resident::Profiles;

/// In place of a shadow map or a profile.
const NONE: u32 = u32::MAX;
const DISTANT: u32 = 0;
const SPHERE: u32 = 1;
const RECTANGLE: u32 = 2;

/// Mirrors `Light` in `shaders/include/lights.glsl`, which explains each field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LightRecord {
    position: Vec3,
    inverse_range_squared: f32,
    intensity: Vec3,
    cone_scale: f32,
    direction: Vec3,
    cone_offset: f32,
    axis_x: Vec3,
    pub shadow: u32,
    axis_y: Vec3,
    profile: u32,
    kind: u32,
    radius: f32,
    casts_shadows: u32,
    padding: u32,
}

impl LightRecord {
    /// With its position taken from `origin`, and its intensity times `exposure`.
    pub(crate) fn new(light: &Light, origin: DVec3, exposure: f32, profiles: &Profiles) -> Self {
        let (kind, cone_scale, cone_offset) = match light.kind {
            LightKind::Directional => (DISTANT, 0.0, 1.0),
            LightKind::Point => (SPHERE, 0.0, 1.0),
            LightKind::Rectangle => (RECTANGLE, 0.0, 1.0),
            LightKind::Spot { inner_angle, outer_angle } => {
                let outer = outer_angle.to_radians().cos();
                let scale = (inner_angle.min(outer_angle).to_radians().cos() - outer).max(1e-5).recip();
                (SPHERE, scale, -outer * scale)
            }
        };
        Self {
            position: (light.position - origin).as_vec3(),
            inverse_range_squared: if kind == DISTANT {
                0.0
            } else {
                light.range.powi(-2).clamp(1e-36, 1e36)
            },
            intensity: light.intensity * exposure,
            cone_scale,
            direction: light.direction,
            cone_offset,
            axis_x: light.axes[0],
            shadow: NONE,
            axis_y: light.axes[1],
            profile: light.profile.as_ref().and_then(|profile| profiles.place_of(profile)).unwrap_or(NONE),
            kind,
            radius: light.radius,
            casts_shadows: light.shadows.into(),
            padding: 0,
        }
    }
}
