//! Where a ray has been half stopped by splats.

use glam::DVec3;

use super::{REACH, SplatSet};
use crate::Crops;

/// A splat counts as at least this wide, in radians, as it is drawn at least a pixel wide.
const LEAST_ANGLE: f64 = 5e-4;

impl SplatSet {
    /// In lengths of `direction` from `origin`, with each splat's opacity scaled by `opacity`.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3, crops: &Crops, opacity: f32) -> Option<f64> {
        let (length, mut met) = (direction.length(), Vec::new());
        let unit = direction / length;
        let near = self.blocks.iter().enumerate().filter(|(_, block)| block.entry(origin, unit).is_some());
        for splat in near.flat_map(|(block, _)| self.block(block)) {
            let offset = splat.position.as_dvec3() - origin;
            let (along, scale) = (offset.dot(unit), splat.scale().as_dvec3());
            // An orthographic view's rays start from very far off.
            let blur = (along * LEAST_ANGLE).min(scale.max_element());
            let reach = (scale.max_element() + blur) * f64::from(REACH);
            if along <= 0.0 || offset.cross(unit).length_squared() > reach * reach {
                continue;
            }
            // In the frame where the splat is a unit ball, the ray is densest where it passes nearest.
            let (back, widths) =
                (splat.rotation().as_dquat().inverse(), (scale * scale + blur * blur).sqrt());
            let (centre, step) = (back * offset / widths, back * unit / widths);
            let nearest = centre.dot(step) / step.length_squared();
            let density = (-0.5 * centre.distance_squared(step * nearest)).exp();
            if nearest > 0.0 && crops.leave(splat.position.as_dvec3()) {
                met.push((nearest, density * f64::from(splat.opacity() * opacity)));
            }
        }
        met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut passing = 1.0;
        let stops = |(_, alpha): &(f64, f64)| {
            passing *= 1.0 - alpha;
            passing <= 0.5
        };
        met.into_iter().find(stops).map(|(distance, _)| distance / length)
    }
}
