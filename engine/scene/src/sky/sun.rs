//! Finds the sun in a photographed sky.

use glam::Vec3;

use super::equirect::{luminance, texels};
use crate::asset::HdrImage;
use crate::frame::DistantLight;

/// A sun, with its glare, lies within this many radians of its brightest texel.
const REACH: f32 = 0.08;
/// What is this many times brighter than the rest of the sky belongs to the sun.
const CONTRAST: f32 = 40.0;
/// A sun that gives a smaller part of all the light stays in the picture.
const LEAST_SHARE: f32 = 0.03;
/// The real sun's.
const LEAST_ANGULAR_RADIUS: f32 = 0.0046;

/// Dims the sun's texels and returns what was taken from them, if the picture has a sun.
pub(super) fn take_out(image: &mut HdrImage) -> Option<DistantLight> {
    let peak =
        texels(image).max_by(|a, b| luminance(a.radiance).total_cmp(&luminance(b.radiance)))?.direction;
    let (mut near_peak, mut elsewhere) = (Vec::new(), 0.0);
    for (index, texel) in texels(image).enumerate() {
        if texel.direction.dot(peak) > REACH.cos() {
            near_peak.push((index, texel));
        } else {
            elsewhere += f64::from(luminance(texel.radiance) * texel.solid_angle);
        }
    }
    let ceiling = CONTRAST * elsewhere as f32 / (4.0 * std::f32::consts::PI);
    near_peak.retain(|(_, texel)| luminance(texel.radiance) > ceiling);
    let kept = |radiance: Vec3| radiance * (ceiling / luminance(radiance));
    let taken =
        || near_peak.iter().map(|(_, t)| (t.direction, (t.radiance - kept(t.radiance)) * t.solid_angle));

    let lux: Vec3 = taken().map(|(_, lux)| lux).sum();
    if luminance(lux) <= LEAST_SHARE * elsewhere as f32 {
        return None;
    }
    let share = |part: Vec3| luminance(part) / luminance(lux);
    let direction = taken().map(|(direction, part)| direction * share(part)).sum::<Vec3>().normalize_or(peak);
    // The points of an even disc lie, in the mean square, its radius over √2 from its centre.
    let spread: f32 = taken().map(|(at, part)| at.distance_squared(direction) * share(part)).sum();
    for (index, texel) in &near_peak {
        image.rgb[*index] = kept(texel.radiance).to_array();
    }
    let angular_radius = (2.0 * spread).sqrt().max(LEAST_ANGULAR_RADIUS);
    Some(DistantLight { direction, lux, angular_radius, disc: false, shadows: true })
}
