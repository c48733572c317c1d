//! What the air does to a light of one lux, by height and by the light's elevation, after Hillaire, "A Scalable and
//! Production Ready Sky and Atmosphere Rendering Technique" (2020). `shaders/air/medium.glsl` reads the same tables.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::medium::{End, Medium, TOP, gas_phase, haze_phase};

/// The sky of a moonless night, as light that arrives from all round for each lux of sun.
const NIGHT_GLOW: f32 = 2e-8;

/// Logarithms, since twilight fades tenfold in two degrees. The corner texels lie on the corners of its square.
#[derive(Debug, Default)]
pub struct Table {
    pub size: [u32; 2],
    pub texels: Vec<[f32; 4]>,
}

impl Table {
    /// `value` is given how far across a texel is, and its height.
    fn new(size @ [width, rows]: [u32; 2], value: impl Fn(f32, f32) -> Vec3 + Sync) -> Self {
        let texel = |index: u32| {
            let height = TOP * ((index / width) as f32 / (rows - 1) as f32).powi(2);
            let value = value((index % width) as f32 / (width - 1) as f32, height);
            value.max(Vec3::splat(1e-20)).map(f32::ln).extend(0.0).to_array()
        };
        Self { size, texels: (0..width * rows).into_par_iter().map(texel).collect() }
    }

    /// `value` is given a height, and the way to a light in the plane z = 0.
    fn by_elevation(value: impl Fn(f32, Vec3) -> Vec3 + Sync) -> Self {
        Self::new([40, 12], |across, height| {
            let rise = (2.0 * across - 1.0) * (2.0 * across - 1.0).abs();
            value(height, Vec3::new((1.0 - rise * rise).sqrt(), rise, 0.0))
        })
    }

    fn read(&self, across: f32, height: f32) -> Vec3 {
        let last = glam::UVec2::from(self.size).as_vec2() - 1.0;
        let at = (Vec2::new(across, (height / TOP).sqrt()) * last).clamp(Vec2::ZERO, last - 1e-3);
        let (width, part) = (self.size[0] as usize, at.fract());
        let row = |first: usize| {
            Vec3::from_slice(&self.texels[first]).lerp(Vec3::from_slice(&self.texels[first + 1]), part.x)
        };
        let corner = at.y as usize * width + at.x as usize;
        row(corner).lerp(row(corner + width), part.y).exp()
    }

    fn at_elevation(&self, height: f32, rise: f32) -> Vec3 {
        self.read(0.5 + 0.5 * rise.abs().sqrt().copysign(rise), height)
    }
}

/// A medium, with all that is worked out for it once. A `rise` is the sine of a light's elevation.
#[derive(Debug)]
pub struct Tables {
    pub medium: Medium,
    /// The part that gets through, from the horizon up.
    pub transmittance: Table,
    /// The mean radiance that has been scattered or reflected before.
    pub scattered: Table,
    /// What the sky alone gives a level surface.
    pub skylight: Table,
}

impl Tables {
    pub(super) fn new(medium: Medium) -> Self {
        let transmittance = Table::new([128, 48], |across, height| {
            let dip = medium.dip(height);
            let rise = (across * across * (1.0 + dip) - dip).min(1.0);
            let ray = (Vec3::Y * (medium.radius + height), Vec3::new((1.0 - rise * rise).sqrt(), rise, 0.0));
            medium.follow(ray, false, 32, drop).transmittance
        });
        let mut tables =
            Self { medium, transmittance, scattered: Table::default(), skylight: Table::default() };
        tables.scattered = Table::by_elevation(|height, light| tables.scattered_at(height, light));
        tables.skylight = Table::by_elevation(|height, light| {
            let origin = Vec3::Y * (medium.radius + height);
            let upward = medium.directions(height, 6).filter(|(way, ..)| way.y > 0.0 && way.z > 0.0);
            upward
                .map(|(way, angle, _)| {
                    tables.glow((origin, way), false, light, true).0 * (2.0 * angle * way.y)
                })
                .sum()
        });
        tables
    }

    /// Each further bounce is taken to spread evenly, so that they sum as a geometric series.
    fn scattered_at(&self, height: f32, light: Vec3) -> Vec3 {
        let (medium, mut once, mut kept) = (&self.medium, Vec3::ZERO, Vec3::ZERO);
        for (way, solid_angle, is_ground) in medium.directions(height, 6).filter(|(way, ..)| way.z > 0.0) {
            let (share, cosine) = (solid_angle / (2.0 * PI), way.dot(light));
            let phases = (gas_phase(cosine), haze_phase(cosine, true));
            let end = medium.follow((Vec3::Y * (medium.radius + height), way), is_ground, 12, |step| {
                let direct = self.direct(step.height, step.up.dot(light));
                once += (step.gas * phases.0 + step.haze * phases.1) * direct * share;
                kept += (step.gas + step.haze) * share;
            });
            if let Some(rise) = end.ground.map(|up| up.dot(light)) {
                let reflected = end.transmittance * medium.ground_color * share;
                once += reflected * self.direct(0.0, rise) * rise.max(0.0) / PI;
            }
        }
        once / (1.0 - kept.min(Vec3::splat(0.95))) + NIGHT_GLOW
    }

    /// The part of a light as wide as the sun that reaches a height.
    pub(super) fn direct(&self, height: f32, rise: f32) -> Vec3 {
        const RADIUS: f32 = 0.0047;
        let medium = &self.medium;
        let (distance, top, dip) = (medium.radius + height, medium.radius + TOP, medium.dip(height));
        let risen = (0.5 + (rise + dip) * distance / (2.0 * RADIUS * medium.radius)).clamp(0.0, 1.0);
        // From outside, it is what gets through from where the way to it enters the air.
        let entering = -(1.0 - (1.0 - rise * rise) * (distance / top).powi(2)).max(0.0).sqrt();
        let (height, rise) = if height > TOP { (TOP, entering.max(rise)) } else { (height, rise) };
        let dip = medium.dip(height);
        self.transmittance.read(((rise + dip).max(0.0) / (1.0 + dip)).sqrt(), height) * risen
    }

    /// On a level surface, from the light and the sky.
    pub(super) fn illuminance(&self, height: f32, rise: f32) -> Vec3 {
        self.direct(height, rise) * rise.max(0.0) + self.skylight.at_elevation(height, rise)
    }

    /// The radiance of the air along a ray.
    pub(super) fn glow(
        &self,
        ray: (Vec3, Vec3),
        can_land: bool,
        light: Vec3,
        is_blurred: bool,
    ) -> (Vec3, End) {
        let cosine = ray.1.dot(light);
        let (phases, mut radiance) = ((gas_phase(cosine), haze_phase(cosine, is_blurred)), Vec3::ZERO);
        let end = self.medium.follow(ray, can_land, if is_blurred { 12 } else { 48 }, |step| {
            let rise = step.up.dot(light);
            radiance += (step.gas * phases.0 + step.haze * phases.1) * self.direct(step.height, rise)
                + (step.gas + step.haze) * self.scattered.at_elevation(step.height, rise);
        });
        (radiance, end)
    }
}
