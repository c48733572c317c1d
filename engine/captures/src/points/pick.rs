//! The point that a ray meets.

use glam::DVec3;

use super::{GRID_BITS, PointTree};
use crate::Crops;

/// A point is met within this part of the way to its neighbours, so that a surface has no holes.
const RADIUS: f64 = 0.75;
/// Or within this angle, which is about two pixels, up to so many times its spacing.
const LEAST_ANGLE: f64 = 0.002;
const MOST_SPACINGS: f64 = 8.0;

impl PointTree {
    /// How many `direction`s from `origin` the first point is, and its place. It reads the nodes along the ray, and
    /// passes over any that are damaged.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3, crops: &Crops) -> Option<(f64, DVec3)> {
        let (grid, length) = (&self.facts.grid, direction.length());
        let (unit, mut nearest) = (direction / length, None::<(f64, DVec3)>);
        let entry = |node: u32| {
            let own = self.nodes.get(node as usize)?;
            // The points of a leaf can be further apart than its cells.
            let margin = f64::from(own.bits - GRID_BITS + 2).exp2() * grid.step;
            Some((crops.clip(self.extent_of(own)).grown(margin).entry(origin, unit)?, node))
        };
        let mut waiting = Vec::from_iter(entry(0));
        while let Some((start, node)) = waiting.pop() {
            if nearest.is_some_and(|(distance, _)| distance < start) {
                continue;
            }
            for point in self.intact_points_of(node).unwrap_or_default() {
                let place = grid.place_of(point.position);
                let along = (place - origin).dot(unit);
                if along <= 0.0 || nearest.is_some_and(|(distance, _)| distance <= along) {
                    continue;
                }
                let spacing = point.spacing_in_steps() * grid.step;
                let radius = (along * LEAST_ANGLE).clamp(spacing * RADIUS, spacing * MOST_SPACINGS);
                if (place - origin).cross(unit).length_squared() <= radius * radius && crops.leave(place) {
                    nearest = Some((along, place));
                }
            }
            waiting.extend(self.nodes[node as usize].children().filter_map(entry));
            waiting.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
        nearest.map(|(distance, place)| (distance / length, place))
    }
}
