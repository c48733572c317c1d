//! One capture as one picture sees it.

use glam::{DAffine3, DVec2, DVec3, DVec4};

use crate::Extent;

/// What lies this many pixels outside a picture may still show in it.
const MARGIN: f64 = 3.0;

/// A pinhole camera, or a parallel one, and a capture before it.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    /// From the capture's frame to metres right, down and ahead of the eye.
    pub from_capture: DAffine3,
    /// Pixels to a metre, one metre ahead.
    pub focal: f64,
    /// The pixel that is straight ahead.
    pub principal: DVec2,
    /// In pixels.
    pub size: DVec2,
    pub near: f64,
    pub is_perspective: bool,
    /// Nothing of the capture outside this is drawn.
    pub within: Extent,
}

impl Sight {
    /// The most that a length grows from the capture's frame to the world.
    pub fn scale(&self) -> f64 {
        (0..3).map(|axis| self.from_capture.matrix3.col(axis).length()).fold(0.0, f64::max)
    }

    pub(crate) fn frustum(&self) -> Frustum {
        let side = |toward: DVec2, pixels: f64| {
            let (across, reach) = (toward * self.focal, pixels + MARGIN);
            if self.is_perspective {
                across.extend(reach).extend(0.0)
            } else {
                across.extend(0.0).extend(reach)
            }
        };
        let rest = self.size - self.principal;
        let planes = [
            DVec3::Z.extend(-self.near),
            side(DVec2::X, self.principal.x),
            side(DVec2::NEG_X, rest.x),
            side(DVec2::Y, self.principal.y),
            side(DVec2::NEG_Y, rest.y),
        ];
        let DAffine3 { matrix3, translation } = self.from_capture;
        let local = |plane: DVec4| {
            (matrix3.transpose() * plane.truncate()).extend(plane.dot(translation.extend(1.0)))
        };
        Frustum { planes: planes.map(local), within: self.within }
    }
}

/// Planes that face inward, in the capture's frame. The first gives the metres beyond the near plane.
pub(crate) struct Frustum {
    planes: [DVec4; 5],
    within: Extent,
}

impl Frustum {
    /// How far beyond the near plane a box begins, if some of it may be seen.
    pub(crate) fn nearest(&self, extent: &Extent) -> Option<f64> {
        let (centre, half) = (extent.centre().extend(1.0), extent.size() / 2.0);
        let spans = self.planes.map(|plane| (plane.dot(centre), plane.truncate().abs().dot(half)));
        let is_seen = spans.iter().all(|(inside, reach)| inside + reach >= 0.0);
        (is_seen && !extent.intersection(self.within).is_empty()).then(|| (spans[0].0 - spans[0].1).max(0.0))
    }
}
