//! Boxes that cut parts of a capture away.

use glam::{DAffine3, DVec3};

use crate::Extent;

/// One box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crop {
    /// From the capture's frame to one in which the box goes from −1 to 1.
    pub from_capture: DAffine3,
    /// Otherwise it removes what is inside.
    pub keeps: bool,
}

/// What is left is inside some box that keeps, if there are any, and inside none that removes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crops(pub Vec<Crop>);

impl Crops {
    pub fn any_keeps(&self) -> bool {
        self.0.iter().any(|crop| crop.keeps)
    }

    pub fn leave(&self, point: DVec3) -> bool {
        let mut is_kept = !self.any_keeps();
        for crop in &self.0 {
            if crop.from_capture.transform_point3(point).abs().max_element() <= 1.0 {
                if !crop.keeps {
                    return false;
                }
                is_kept = true;
            }
        }
        is_kept
    }

    /// What is worth framing of a capture's `body`; or of its whole `extent`, if the boxes leave none of that.
    pub fn subject(&self, body: Extent, extent: Extent) -> Extent {
        Some(self.clip(body)).filter(|left| !left.is_empty()).unwrap_or_else(|| self.clip(extent))
    }

    /// Holds what is left of all that is in `extent`.
    pub fn clip(&self, extent: Extent) -> Extent {
        let unit = Extent { min: DVec3::NEG_ONE, max: DVec3::ONE };
        let kept = self.0.iter().filter(|crop| crop.keeps);
        let parts = kept.map(|crop| unit.transformed(&crop.from_capture.inverse()).intersection(extent));
        let left = parts.filter(|part| !part.is_empty()).fold(Extent::EMPTY, Extent::union);
        if self.any_keeps() { left } else { extent }
    }
}
