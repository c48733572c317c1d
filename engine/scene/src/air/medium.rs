//! What the air is made of, and rays through it; `shaders/air/medium.glsl` mirrors it.
//!
//! Lengths are in scale heights, and positions count from the planet's centre.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::Atmosphere;

/// Above this height there is no air.
pub const TOP: f32 = 12.5;
/// Optical depths overhead on Earth, for sRGB's red, green and blue.
const GAS: Vec3 = Vec3::new(0.056, 0.099, 0.23);
const OZONE: Vec3 = Vec3::new(0.04, 0.028, 0.002);
/// Of haze, as a part of that for green.
const HAZE: Vec3 = Vec3::new(0.88, 1.0, 1.2);
const HAZE_HEIGHT: f32 = 0.15;
/// Ozone is densest at the first height, and gone the second above and below it.
const OZONE_LAYER: [f32; 2] = [3.125, 1.875];

/// What each part of the air takes from light over a unit of length, where it is densest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Medium {
    pub radius: f32,
    pub gas: Vec3,
    pub haze: Vec3,
    pub haze_color: Vec3,
    pub ozone: Vec3,
    pub ground_color: Vec3,
}

/// One piece of a ray.
pub(super) struct Step {
    pub height: f32,
    pub up: Vec3,
    /// Of what the gas and the haze scatter there, the parts that reach the ray's start.
    pub gas: Vec3,
    pub haze: Vec3,
}

/// How a ray ends.
pub(super) struct End {
    pub transmittance: Vec3,
    /// The way up, where it meets the planet.
    pub ground: Option<Vec3>,
}

impl Medium {
    pub(super) fn of(atmosphere: &Atmosphere) -> Self {
        Self {
            radius: (atmosphere.radius / atmosphere.scale_height()) as f32,
            gas: GAS * atmosphere.density,
            haze: HAZE * atmosphere.haze / HAZE_HEIGHT,
            haze_color: atmosphere.haze_color.min(Vec3::ONE),
            ozone: OZONE * atmosphere.ozone / OZONE_LAYER[1],
            ground_color: atmosphere.ground_color.min(Vec3::ONE),
        }
    }

    /// The sine of the angle by which the horizon lies under the level.
    pub(super) fn dip(&self, height: f32) -> f32 {
        (height * (2.0 * self.radius + height)).sqrt() / (self.radius + height)
    }

    /// The angles from straight down at which the planet ends, and at which its air does.
    pub fn edges(&self, height: f32) -> [f32; 2] {
        let distance = self.radius + height;
        let top = if height < TOP { PI } else { ((self.radius + TOP) / distance).asin() };
        [(self.radius / distance).atan2(self.dip(height)), top]
    }

    /// Follows a ray out of the air, in about `count` steps; or to the ground, if it `can_land`.
    pub(super) fn follow(
        &self,
        (origin, direction): (Vec3, Vec3),
        can_land: bool,
        count: usize,
        mut visit: impl FnMut(Step),
    ) -> End {
        // Distances count from where it passes nearest to the centre.
        let nearest = direction.cross(origin.cross(direction));
        let (gap, start) = (nearest.length(), origin.dot(direction));
        let half_chord = |radius: f32| ((radius - gap).max(0.0) * (radius + gap)).sqrt();
        let lands = can_land && start < 0.0 && gap < self.radius;
        let from = start.max(-half_chord(self.radius + TOP));
        let to = if lands { -half_chord(self.radius) } else { half_chord(self.radius + TOP) }.max(from);

        // Steps grow as squares from its lowest point, where most of the air is.
        let lowest = 0.0_f32.clamp(from, to);
        let (before, after) = ((lowest - from).sqrt(), (to - lowest).sqrt());
        let at = |step: usize| {
            let root = (before + after) * step as f32 / count as f32 - before;
            lowest + root * root.abs()
        };
        let mut transmittance = Vec3::ONE;
        for (near, far) in (0..count).map(|step| (at(step), at(step + 1))) {
            let position = nearest + direction * (0.5 * (near + far));
            let distance = position.length();
            let height = (distance - self.radius).max(0.0);
            let (gas, haze) = (self.gas * (-height).exp(), self.haze * (-height / HAZE_HEIGHT).exp());
            let ozone = self.ozone * (1.0 - (height - OZONE_LAYER[0]).abs() / OZONE_LAYER[1]).max(0.0);
            let depth = (gas + haze + ozone) * (far - near);
            let left = (-depth).exp();
            let mean = Vec3::select(depth.cmplt(Vec3::splat(1e-2)), 1.0 - depth * 0.5, (1.0 - left) / depth);
            let weight = transmittance * mean * (far - near);
            visit(Step {
                height,
                up: position / distance,
                gas: gas * weight,
                haze: haze * self.haze_color * weight,
            });
            transmittance *= left;
        }
        End { transmittance, ground: lands.then(|| (nearest + direction * to).normalize_or(Vec3::Y)) }
    }

    /// Directions from `height` over +Y that stand for all with air or ground in them, each with its solid angle and
    /// whether it meets the ground. They crowd at the horizon, and lie alike on both sides of the plane z = 0.
    pub(super) fn directions(&self, height: f32, around: usize) -> impl Iterator<Item = (Vec3, f32, bool)> {
        let [horizon, top] = self.edges(height);
        let rings = move |count: usize, span: f32| {
            let edge = move |ring: f32| horizon + span * (ring / count as f32).powi(2);
            (0..count).map(move |ring| (edge(ring as f32), edge(ring as f32 + 1.0), span < 0.0))
        };
        rings(4, -horizon).chain(rings(7, top - horizon)).flat_map(move |(from, to, is_ground)| {
            let (sine, cosine) = (0.5 * (from + to)).sin_cos();
            let solid_angle = 2.0 * sine * (0.5 * (to - from).abs()).sin() * TAU / around as f32;
            (0..around).map(move |nth| {
                let (side, ahead) = ((nth as f32 + 0.5) / around as f32 * TAU).sin_cos();
                (Vec3::new(ahead * sine, -cosine, side * sine), solid_angle, is_ground)
            })
        })
    }
}

pub(super) fn gas_phase(cosine: f32) -> f32 {
    3.0 / (16.0 * PI) * (1.0 + cosine * cosine)
}

/// A broad lobe, and the glow round the sun. A sum over few directions would alias that, and so `is_blurred`.
pub(super) fn haze_phase(cosine: f32, is_blurred: bool) -> f32 {
    let lobe = |forward: f32| {
        (1.0 - forward * forward) / (4.0 * PI * (1.0 + forward * forward - 2.0 * forward * cosine).powf(1.5))
    };
    if is_blurred { lobe(0.64) } else { 0.85 * lobe(0.6) + 0.15 * lobe(0.88) }
}
