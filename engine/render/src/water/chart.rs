//! A flat chart of a level surface, which may be a whole sphere.
//!
//! It is the stereographic projection from the far side: one chart covers the globe, and waves keep their shape on it.
//! Turning the sphere is a Möbius map of the chart, so points near any anchor are found from small numbers alone.
//! With no bend, all of it comes to a plane. `shaders/water/water.glsl` does the same.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles, Vec4};

/// A level surface, with its pole at the origin and +Y up there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Chart {
    /// One over the sphere's diameter.
    pub bend: f64,
}

impl Chart {
    /// The chart's metres for each metre of the surface.
    pub(super) fn stretch(self, point: DVec2) -> f64 {
        1.0 + (point * self.bend).length_squared()
    }

    pub(super) fn position(self, point: DVec2) -> DVec3 {
        DVec3::new(point.x, -self.bend * point.length_squared(), point.y) / self.stretch(point)
    }

    /// At a position on the surface, or straight above one.
    pub(super) fn up(self, position: DVec3) -> DVec3 {
        (DVec3::Y + 2.0 * self.bend * position).normalize_or(DVec3::Y)
    }

    /// The point that lies under a position, and how far.
    pub(super) fn under(self, position: DVec3) -> (DVec2, f64) {
        // In radii from the centre. The height is written so that it keeps its digits near the surface.
        let radii = (DVec3::Y + 2.0 * self.bend * position).length();
        let height = 2.0 * (position.y + self.bend * position.length_squared()) / (radii + 1.0);
        let toward_pole = (radii + 1.0 + 2.0 * self.bend * position.y).max(radii * 1e-3 + 1e-9);
        (position.xz() * 2.0 / toward_pole, height)
    }

    /// The frame whose origin is the surface at `anchor`, with +Y up there.
    pub(super) fn frame_at(self, anchor: DVec2) -> DAffine3 {
        let position = self.position(anchor);
        DAffine3::from_rotation_translation(DQuat::from_rotation_arc(DVec3::Y, self.up(position)), position)
    }

    /// In that frame, the surface at `anchor + offset`.
    pub(super) fn seen_from(self, anchor: DVec2, offset: DVec2) -> DVec3 {
        let turn = DVec2::new(anchor.dot(offset), anchor.perp_dot(offset)) * self.bend * self.bend;
        let divisor = DVec2::X * self.stretch(anchor) + turn;
        self.position(DVec2::new(offset.dot(divisor), divisor.perp_dot(offset)) / divisor.length_squared())
    }

    pub(super) fn numbers(self, anchor: DVec2) -> Vec4 {
        (anchor * self.bend).extend(self.bend).extend(self.stretch(anchor)).as_vec4()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_anchor_sees_the_same_sphere() {
        let (radius, chart) = (6.371e6, Chart { bend: 0.5 / 6.371e6 });
        for anchor in [DVec2::ZERO, DVec2::new(3e6, -9e6), DVec2::new(-4e7, 1e7)] {
            for offset in [DVec2::new(0.5, 2.0), DVec2::new(-3e5, 7e5)] {
                let position = chart.frame_at(anchor).transform_point3(chart.seen_from(anchor, offset));
                assert!(position.distance(chart.position(anchor + offset)) < 1e-5, "{anchor} {offset}");
                assert!(((position + DVec3::Y * radius).length() - radius).abs() < 1e-5);
                let (point, height) = chart.under(position + chart.up(position) * 2.0);
                assert!(point.distance(anchor + offset) < 1e-4 && (height - 2.0).abs() < 1e-5);
            }
        }
    }
}
