//! Rays in binary64, and where they meet boxes, planes and triangles.

use glam::{DAffine3, DVec2, DVec3};

use crate::Bounds;

/// A half line. Distances along it are in lengths of `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    /// Normalises `direction`, so that distances are metres.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction: direction.normalize_or(DVec3::NEG_Z) }
    }

    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// This ray in the frame that `world_from_local` places. Distances keep their meaning.
    pub fn to_local(&self, world_from_local: &DAffine3) -> Self {
        // Subtracting first keeps the digits that an inverted affine would lose far from the origin.
        let inverse = world_from_local.matrix3.inverse();
        Self {
            origin: inverse * (self.origin - world_from_local.translation),
            direction: inverse * self.direction,
        }
    }

    /// Where the ray enters `bounds`: zero if it starts inside.
    pub fn enters(&self, bounds: &Bounds) -> Option<f64> {
        if bounds.is_empty() {
            return None;
        }
        let (mut near, mut far) = (0.0_f64, f64::INFINITY);
        for axis in 0..3 {
            let (low, high) = (bounds.min[axis] - self.origin[axis], bounds.max[axis] - self.origin[axis]);
            let step = self.direction[axis];
            if step == 0.0 {
                if low > 0.0 || high < 0.0 {
                    return None;
                }
            } else {
                let (first, last) = if step > 0.0 { (low, high) } else { (high, low) };
                near = near.max(first / step);
                far = far.min(last / step);
            }
        }
        // The slack keeps rounding from losing a flat box.
        (near <= far * (1.0 + 1e-12)).then_some(near)
    }

    /// Where the ray meets the plane through `point`, if it does.
    pub fn meets_plane(&self, point: DVec3, normal: DVec3) -> Option<f64> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance.is_finite() && distance >= 0.0).then_some(distance)
    }

    /// The distance to a triangle from either side, and the weights of its second and third corner there.
    pub fn meets_triangle(&self, [a, b, c]: [DVec3; 3]) -> Option<(f64, DVec2)> {
        // Lets a ray through a shared edge hit at least one of its triangles.
        const SLACK: f64 = 1e-10;
        let (first, second, offset) = (b - a, c - a, self.origin - a);
        let (across, along) = (self.direction.cross(second), offset.cross(first));
        let scale = first.dot(across).recip();
        let weights = DVec2::new(offset.dot(across), self.direction.dot(along)) * scale;
        let distance = second.dot(along) * scale;
        let inside = weights.x >= -SLACK && weights.y >= -SLACK && weights.element_sum() <= 1.0 + SLACK;
        (inside && distance >= 0.0 && distance.is_finite()).then_some((distance, weights))
    }
}
