//! Light components in the renderer's terms.

use glam::{DAffine3, DVec3, Vec3};
use longshot_ecs::Entity;

use super::Stage;
use crate::asset::Profile;
use crate::components::{AreaLight, DirectionalLight, LightProfile, PointLight, SpotLight};
use crate::frame::{Light, LightKind};
use crate::kelvin;
use crate::scene::Source;

/// A rectangle that is scaled flat keeps half sides of this many metres.
const LEAST_HALF_SIDE: f64 = 1e-6;
/// A light with no range of its own ends where it gives this many lux: about what a starry sky does.
const LEAST_LUX: f32 = 1e-3;
/// A dimmer one reaches as far as one of this many candela, since a crowd of them is seen where none alone would be.
const LEAST_CANDELA: f32 = 1.0;

/// A shadow map is fitted to the range, so a light that casts keeps its own.
fn natural_range(candela: f32, shadows: bool) -> f32 {
    (if shadows { candela } else { candela.max(LEAST_CANDELA) }).sqrt() / LEAST_LUX.sqrt()
}

/// An entity has one light: its spot, else its point, else its directional light, else its area light.
pub(super) fn of(stage: &Stage, source: &Source, entity: Entity, transform: &DAffine3) -> Option<Light> {
    let light = |kind, intensity: Vec3, range: f32, shadows| {
        let intensity = intensity.min(Vec3::splat(f32::MAX));
        let range = if range > 0.0 { range } else { natural_range(intensity.max_element(), shadows) };
        let [x, y, direction] = unit_axes(transform).map(|axis| axis.as_vec3());
        Light {
            kind,
            direction,
            axes: [x, y],
            shadows,
            ..Light::point(transform.translation, intensity, range.max(1e-6))
        }
    };
    let profile = || stage.reading_of::<LightProfile>(entity)?.as_ref().ok();
    // `solid_angle` is given the profile, and returns the lumens for each of the greatest candela.
    let candela = |lumens: f32, solid_angle: &dyn Fn(Option<&Profile>) -> f32| match profile() {
        Some(profile) if source.get::<LightProfile>(entity).is_some_and(|own| own.measured) => profile.peak(),
        profile => lumens / solid_angle(profile.map(|profile| &**profile)).max(1e-8),
    };
    if let Some(spot) = source.get::<SpotLight>(entity) {
        let kind = LightKind::Spot { inner_angle: spot.beam_angle(), outer_angle: spot.outer_angle };
        let within_cone =
            |profile: Option<&Profile>| profile.map_or(spot.solid_angle(), |it| spot.solid_angle_with(it));
        let candela = (candela(spot.lumens, &within_cone) * spot.multiplier).min(f32::MAX);
        let light = light(kind, spot.color * kelvin::color(spot.kelvin) * candela, spot.range, spot.shadows);
        Some(Light { radius: spot.radius, profile: profile().cloned(), ..light })
    } else if let Some(point) = source.get::<PointLight>(entity) {
        let all_round =
            |profile: Option<&Profile>| profile.map_or(PointLight::SOLID_ANGLE, Profile::solid_angle);
        let candela = (candela(point.lumens, &all_round) * point.multiplier).min(f32::MAX);
        let intensity = point.color * kelvin::color(point.kelvin) * candela;
        let light = light(LightKind::Point, intensity, point.range, point.shadows);
        Some(Light { radius: point.radius, profile: profile().cloned(), ..light })
    } else if let Some(sun) = source.get::<DirectionalLight>(entity) {
        let lux = sun.color * kelvin::color(sun.kelvin) * sun.lux;
        Some(light(LightKind::Directional, lux, f32::INFINITY, sun.shadows))
    } else {
        let area = source.get::<AreaLight>(entity)?;
        let candela = area.lumens * area.multiplier / AreaLight::SOLID_ANGLE;
        let intensity = area.color * kelvin::color(area.kelvin) * candela;
        Some(sized(light(LightKind::Rectangle, intensity, area.range, area.shadows), &area, transform))
    }
}

/// X, Y and −Z at right angles, each as near to where `transform` takes it as can be.
fn unit_axes(transform: &DAffine3) -> [DVec3; 3] {
    let forward = (-transform.z_axis).normalize_or(DVec3::NEG_Z);
    let x = transform.x_axis.reject_from_normalized(forward).try_normalize();
    let x = x.unwrap_or_else(|| forward.any_orthonormal_vector());
    let y = x.cross(forward);
    [x, if y.dot(transform.y_axis) < 0.0 { -y } else { y }, forward]
}

/// Gives a rectangle its sides, which follow the entity's scale and shear.
fn sized(light: Light, area: &AreaLight, transform: &DAffine3) -> Light {
    let half = area.size.as_dvec2() / 2.0;
    let [x, y] = [(transform.x_axis * half.x, light.axes[0]), (transform.y_axis * half.y, light.axes[1])]
        .map(|(side, unit)| match side.length() > LEAST_HALF_SIDE {
            true => side.clamp_length_max(1e9),
            false => unit.as_dvec3() * LEAST_HALF_SIDE,
        });
    let normal = x.cross(y).try_normalize().map_or(light.direction, |normal| normal.as_vec3());
    let to_corner = (x + y).length().max((x - y).length()) as f32;
    Light {
        direction: normal * normal.dot(light.direction).signum(),
        axes: [x.as_vec3(), y.as_vec3()],
        range: light.range + to_corner,
        ..light
    }
}
