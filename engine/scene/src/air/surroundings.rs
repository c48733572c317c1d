//! The light that reaches one place in the air, or outside it.

use std::f32::consts::PI;

use glam::{DVec3, FloatExt, Mat3, Vec3};

use super::Air;
use crate::frame::DistantLight;
use crate::sky::harmonics;

/// In scale heights: an eye at or under sea level sees what one this high does.
const LEAST_HEIGHT: f64 = 1e-4;
/// The sine of how far under the horizon the sun is when it casts its last shadow, on the highest peak.
const LAST_SHADOW: f32 = 0.05;

/// A place as the air has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// Level toward the sun, up, and level to the side.
    pub axes: Mat3,
    /// In scale heights.
    pub height: f32,
}

impl Place {
    pub fn up(&self) -> Vec3 {
        self.axes.y_axis
    }
}

impl Air {
    pub fn place(&self, position: DVec3) -> Place {
        let (up, distance) = (position - self.centre).normalize_and_length();
        let up = up.as_vec3();
        let side = self.lights[0].direction.cross(up);
        let side = if side.length_squared() > 1e-8 { side.normalize() } else { up.any_orthonormal_vector() };
        let height = ((distance - self.radius) / self.scale_height).clamp(LEAST_HEIGHT, 1e12) as f32;
        Place { axes: Mat3::from_cols(up.cross(side), up, side), height }
    }

    /// Whether a light reaches any ground that is in sight of a place.
    pub fn is_up(&self, place: &Place, light: &DistantLight) -> bool {
        light.direction.dot(place.up()) + self.tables.medium.dip(place.height) > -LAST_SHADOW
    }

    /// The lights that matter round a place, as they are outside the air: the sun, and after sunset the moon.
    pub fn lights_round(&self, place: &Place) -> impl Iterator<Item = DistantLight> + use<> {
        let [sun, moon] = self.lights;
        let is_night = sun.direction.dot(place.up()) < -LAST_SHADOW && moon.lux != Vec3::ZERO;
        [sun, moon]
            .map(|light| DistantLight { shadows: light.shadows && self.is_up(place, &light), ..light })
            .into_iter()
            .take(1 + usize::from(is_night))
    }

    /// What is left of a light's lux at a place, on average under the clouds.
    pub fn lux_at(&self, place: &Place, light: &DistantLight) -> Vec3 {
        let clear = self.tables.direct(place.height, light.direction.dot(place.up()));
        light.lux * clear * (1.0 - self.cover_round(place)[0])
    }

    /// About how bright the sky or the planet is round a place: well within a factor of a thousand.
    pub fn usual_nits(&self, place: &Place) -> f32 {
        let lux = |light: &DistantLight| {
            // From high up, the day side may be in view.
            let rise = light.direction.dot(place.up()) + self.tables.medium.dip(place.height);
            (light.lux * self.tables.illuminance(0.0, rise.min(1.0))).max_element()
        };
        (self.lights.iter().map(lux).sum::<f32>() / PI).max(1e-20)
    }

    /// The stops by which a view has less light than at noon, as a photographer would follow them: with an eye on
    /// the sky ahead, only in part while that is the subject, and never so far that night looks like day.
    pub fn stops_from_noon(&self, place: &Place, forward: Vec3) -> f32 {
        const END_OF_TWILIGHT: f32 = -10.0;
        let ([sun, _], up) = (self.lights, place.up());
        let ahead = (forward.reject_from_normalized(up) + up * 0.15).normalize();
        let (glow, _) = self.tables.glow(
            (up * (self.tables.medium.radius + place.height), ahead),
            false,
            sun.direction,
            true,
        );
        let nits = self.usual_nits(place) + 0.6 * (glow * sun.lux).max_element();
        let noon = sun.lux.max_element() * 0.85 / PI;
        let stops = (nits * (1.0 - 0.6 * self.cover_round(place)[0].powi(2)) / noon).log2().min(0.0);
        0.72 * stops.max(END_OF_TWILIGHT) + (stops - END_OF_TWILIGHT).clamp(-11.0, 0.0)
    }

    /// The parts of the sky above a place, and of the ground below it, that are cloud.
    fn cover_round(&self, place: &Place) -> [f32; 2] {
        let Some(clouds) = self.clouds else { return [0.0; 2] };
        let through = (place.height * self.scale_height as f32 - clouds.altitude) / clouds.thickness;
        [1.0 - through, through].map(|part| clouds.cover * part.clamp(0.0, 1.0))
    }

    /// The light from all round a place, less that straight from the sun and the moon, in the form of
    /// [`Sky::irradiance`](crate::sky::Sky::irradiance). Clouds count as an even veil.
    pub fn irradiance(&self, place: &Place) -> [Vec3; 9] {
        let (tables, medium, [above, below]) = (&*self.tables, &self.tables.medium, self.cover_round(place));
        let origin = place.up() * (medium.radius + place.height);
        let cloud_height = self.clouds.map_or(0.0, |clouds| clouds.altitude / self.scale_height as f32);
        let radiance = |light: &DistantLight, direction: Vec3, is_ground: bool| {
            let (glow, end) = tables.glow((origin, direction), is_ground, light.direction, true);
            let white = |height: f32, up: Vec3| tables.illuminance(height, up.dot(light.direction)) / PI;
            light.lux
                * match end.ground {
                    Some(up) => {
                        let ground = medium.ground_color * white(0.0, up) * end.transmittance;
                        (glow + ground).lerp(white(cloud_height, up) * 0.65, below) * (1.0 - 0.65 * above)
                    }
                    None => glow.lerp(white(cloud_height, place.up()) * 0.45.lerp(0.3, above), above),
                }
        };
        harmonics(medium.directions(place.height, 8).map(|(way, solid_angle, is_ground)| {
            let direction = place.axes * way;
            let sum: Vec3 =
                self.lights_round(place).map(|light| radiance(&light, direction, is_ground)).sum();
            (direction, sum * solid_angle)
        }))
    }
}
