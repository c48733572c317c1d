//! The part of space behind a rectangle of a picture.

use glam::{DAffine3, DVec2, DVec3, DVec4};
use smallvec::SmallVec;

use crate::{Bounds, View};

/// Six planes that face inward: four sides, the near plane, and the section.
#[derive(Clone, Copy)]
pub(crate) struct Frustum {
    /// The planes are relative to this point.
    origin: DVec3,
    planes: [DVec4; 6],
}

impl Frustum {
    pub(crate) fn behind(view: &View, size: DVec2, corners: [DVec2; 2]) -> Self {
        let [low, high] =
            [corners[0].min(corners[1]), corners[0].max(corners[1])].map(|p| p * 2.0 / size - 1.0);
        let clip = view.clip_from_relative(size.x / size.y);
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
        Self {
            origin: view.position,
            planes: [x - w * low.x, w * high.x - x, y - w * low.y, w * high.y - y, w - z, view.kept_side()],
        }
    }

    /// The same space, in the frame that `world_from_local` places.
    pub(crate) fn to_local(self, world_from_local: &DAffine3) -> Self {
        let offset = (world_from_local.translation - self.origin).extend(1.0);
        let linear = world_from_local.matrix3.transpose();
        let planes = self.planes.map(|plane| (linear * plane.truncate()).extend(plane.dot(offset)));
        Self { origin: DVec3::ZERO, planes }
    }

    /// For each plane, how far inside it the box's centre is, and how far the box reaches from its centre.
    fn margins(&self, bounds: &Bounds) -> [(f64, f64); 6] {
        let (centre, half) = ((bounds.centre() - self.origin).extend(1.0), bounds.size() * 0.5);
        self.planes.map(|plane| (plane.dot(centre), plane.truncate().abs().dot(half)))
    }

    pub(crate) fn may_touch(&self, bounds: &Bounds) -> bool {
        self.margins(bounds).iter().all(|(inside, reach)| inside + reach >= 0.0)
    }

    pub(crate) fn contains(&self, bounds: &Bounds) -> bool {
        self.margins(bounds).iter().all(|(inside, reach)| inside - reach >= 0.0)
    }

    /// The corners of what is inside, of a point, line or triangle.
    pub(crate) fn clip(&self, corners: impl Iterator<Item = DVec3>) -> SmallVec<[DVec3; 8]> {
        clip(&self.planes, self.origin, corners)
    }
}

/// The same, for any planes that face inward and are relative to `origin`.
pub(crate) fn clip(
    planes: &[DVec4],
    origin: DVec3,
    corners: impl Iterator<Item = DVec3>,
) -> SmallVec<[DVec3; 8]> {
    planes.iter().fold(corners.collect(), |polygon, plane| {
        let mut kept = SmallVec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [a, b] = [from, to].map(|point| plane.dot((point - origin).extend(1.0)));
            if a >= 0.0 {
                kept.push(from);
            }
            if (a >= 0.0) != (b >= 0.0) {
                kept.push(from.lerp(to, a / (a - b)));
            }
        }
        kept
    })
}
