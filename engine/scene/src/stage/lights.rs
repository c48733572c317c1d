//! Light components in the renderer's terms.

use glam::{DAffine3, DVec3, Vec3};
use longshot_ecs::Entity;

use crate::components::{DirectionalLight, PointLight, SpotLight};
use crate::frame::{Light, LightKind};
use crate::scene::Source;

/// A light with no range of its own ends where it gives this many lux: about what a starry sky does.
const LEAST_LUX: f32 = 1e-3;
/// A dimmer one reaches as far as one of this many candela, since a crowd of them is seen where none alone would be.
const LEAST_CANDELA: f32 = 1.0;

/// A shadow map is fitted to the range, so a light that casts keeps its own.
fn natural_range(candela: f32, shadows: bool) -> f32 {
    (if shadows { candela } else { candela.max(LEAST_CANDELA) }).sqrt() / LEAST_LUX.sqrt()
}

/// An entity has one light: its spot, else its point, else its directional light.
pub(super) fn of(source: &Source, entity: Entity, transform: &DAffine3) -> Option<Light> {
    let light = |kind, intensity: Vec3, range: f32, shadows| {
        let intensity = intensity.min(Vec3::splat(f32::MAX));
        let range = if range > 0.0 { range } else { natural_range(intensity.max_element(), shadows) };
        let direction = transform.transform_vector3(DVec3::NEG_Z).normalize_or(DVec3::NEG_Z).as_vec3();
        Light { kind, position: transform.translation, direction, intensity, range: range.max(1e-6), shadows }
    };
    if let Some(spot) = source.get::<SpotLight>(entity) {
        let kind = LightKind::Spot { inner_angle: spot.beam_angle(), outer_angle: spot.outer_angle };
        Some(light(kind, spot.color * spot.candela(), spot.range, spot.shadows))
    } else if let Some(point) = source.get::<PointLight>(entity) {
        Some(light(LightKind::Point, point.color * point.candela(), point.range, point.shadows))
    } else {
        let distant = source.get::<DirectionalLight>(entity)?;
        Some(light(LightKind::Directional, distant.color * distant.lux, f32::INFINITY, distant.shadows))
    }
}
