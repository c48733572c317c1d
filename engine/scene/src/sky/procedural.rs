//! The smooth part of the built-in skies. Clouds, stars and the sun's disc are drawn over it.

use glam::{FloatExt, Vec3};

use super::Sky;
use super::equirect::{luminance, paint, texels};

const WIDTH: u32 = 256;
/// The optical depth of air straight up, for red, green and blue.
const AIR: Vec3 = Vec3::new(0.045, 0.1, 0.24);
/// The optical depth of haze straight up.
const HAZE: f32 = 0.012;

impl Sky {
    /// Up to this much cloud, the sky between the clouds is the same.
    pub(crate) const BLUE_UP_TO: f32 = 0.4;

    /// Blue overhead, pale at the horizon and grey below. Its upper half has a mean of one nit.
    pub(crate) fn gradient() -> Self {
        Self::normalised(|direction| {
            let horizon = Vec3::new(0.86, 0.9, 0.96);
            if direction.y >= 0.0 {
                horizon.lerp(Vec3::new(0.5, 0.64, 0.92), direction.y.powf(0.6))
            } else {
                horizon.lerp(Vec3::new(0.3, 0.29, 0.28), 1.0 - (direction.y * 7.0).exp())
            }
        })
    }

    /// Sunlight scattered once in air and haze, greyed by cloud. Its upper half has a mean of one nit.
    pub fn daylight(toward_sun: Vec3, cloud_cover: f32) -> Self {
        let overcast = ((cloud_cover - Self::BLUE_UP_TO) / (1.0 - Self::BLUE_UP_TO)).clamp(0.0, 1.0).powi(2);
        let overhead = luminance(clear_sky(Vec3::Y, toward_sun));
        Self::normalised(|direction| {
            let above = direction.with_y(direction.y.max(0.0)).normalize_or(Vec3::X);
            let grey = Vec3::new(0.96, 0.99, 1.06) * (2.0 + above.y) * overhead;
            let sky = clear_sky(above, toward_sun).lerp(grey, overcast);
            // Below the horizon, haze gives way to dull land.
            let land = Vec3::new(0.75, 0.72, 0.66) * overhead;
            land.lerp(sky, (direction.y.min(0.0) * 9.0).exp())
        })
    }

    fn normalised(radiance: impl Fn(Vec3) -> Vec3) -> Self {
        let mut image = paint(WIDTH, radiance);
        let upper = texels(&image).filter(|texel| texel.direction.y > 0.0);
        let mean = upper.map(|t| luminance(t.radiance) * t.solid_angle).sum::<f32>() / std::f32::consts::TAU;
        image.rgb.as_flattened_mut().iter_mut().for_each(|value| *value /= mean);
        Self::of_light(image)
    }
}

/// How many times more air lies along a ray that rises by `up` than lies overhead.
fn air_mass(up: f32) -> f32 {
    // The atmosphere as an even shell, this many times thinner than the planet's radius.
    const RADIUS: f32 = 250.0;
    let up = up.max(0.0) * RADIUS;
    (up * up + 2.0 * RADIUS + 1.0).sqrt() - up
}

fn clear_sky(direction: Vec3, toward_sun: Vec3) -> Vec3 {
    const FORWARD: f32 = 0.7;
    let cosine = direction.dot(toward_sun);
    let air = AIR * 0.75 * (1.0 + cosine * cosine);
    let haze =
        HAZE * (1.0 - FORWARD * FORWARD) / (1.0 + FORWARD * FORWARD - 2.0 * FORWARD * cosine).powf(1.5);
    let extinction = AIR + HAZE;
    let scattered = (air + haze) / extinction * (1.0 - (-extinction * air_mass(direction.y) * 0.6).exp());
    // Sunlight that is scattered high up, or away from the sun, has been reddened less.
    let reddening = 0.12.lerp(0.35.lerp(1.0, cosine * 0.5 + 0.5), (1.0 - direction.y).powi(5));
    let sunlight = (-extinction * (air_mass(toward_sun.y) - 1.0) * reddening).exp();
    // Light scattered more than once keeps the horizon from turning green.
    scattered * sunlight * Vec3::new(0.9, 0.94, 1.12) + Vec3::new(0.006, 0.008, 0.018)
}
