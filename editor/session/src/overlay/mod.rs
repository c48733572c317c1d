//! What is drawn over a viewport's picture and is no part of the scene: gizmos, icons, paths, labels.
//!
//! Shapes are given in the world, clipped and projected in binary64, and handed to the panel as pixels, so
//! they are as steady at 10⁹ m as at the origin.

mod shape;

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3};
use longshot_scene::{Bounds, View};

use crate::{Viewport, ViewportId};
pub use shape::{Color, Shape, Stroke};

const CIRCLE_SEGMENTS: usize = 64;
/// Lines are cut this part of the view outside it, so that their ends are never seen.
const CLIP_MARGIN: f64 = 1.1;

/// The shapes over one viewport, back to front.
#[derive(Clone, Debug)]
pub struct Overlay {
    viewport: ViewportId,
    view: View,
    size: DVec2,
    shapes: Vec<Shape>,
}

impl Overlay {
    pub fn new(viewport: &Viewport) -> Self {
        Self { viewport: viewport.id, view: viewport.view(), size: viewport.rect.size, shapes: Vec::new() }
    }

    pub fn viewport(&self) -> ViewportId {
        self.viewport
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Of the viewport, in logical pixels.
    pub fn size(&self) -> DVec2 {
        self.size
    }

    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// Adds a shape that is in pixels already.
    pub fn add(&mut self, shape: Shape) {
        self.shapes.push(shape);
    }

    /// The pixel of a point, if that is in or near the view.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let pixel = self.view.project(point, self.size)?;
        (pixel - self.size * 0.5).abs().cmple(self.size * 0.5 * CLIP_MARGIN).all().then_some(pixel)
    }

    /// The metres that one pixel covers at a point, for shapes of constant size on screen.
    pub fn pixel_size_at(&self, point: DVec3) -> f64 {
        pixel_size(&self.view, self.size, point)
    }

    pub fn line(&mut self, from: DVec3, to: DVec3, stroke: impl Into<Stroke>) {
        self.polyline([from, to], stroke);
    }

    pub fn polyline(&mut self, points: impl IntoIterator<Item = DVec3>, stroke: impl Into<Stroke>) {
        let (stroke, view) = (stroke.into(), self.view);
        let mut points = points.into_iter().map(|point| view.to_view(point));
        let Some(mut from) = points.next() else { return };
        let mut joined = false;
        for to in points {
            match (self.clip(from, to), self.shapes.last_mut()) {
                (Some([start, end]), Some(Shape::Polyline { points, .. }))
                    if joined && points.last() == Some(&start) =>
                {
                    points.push(end);
                }
                (Some(ends), _) => {
                    self.add(Shape::Polyline { points: ends.into(), stroke });
                    joined = true;
                }
                (None, _) => {}
            }
            from = to;
        }
    }

    pub fn circle(&mut self, centre: DVec3, normal: DVec3, radius: f64, stroke: impl Into<Stroke>) {
        let (first, second) = normal.normalize_or(DVec3::Y).any_orthonormal_pair();
        let angles = (0..=CIRCLE_SEGMENTS).map(|step| TAU * step as f64 / CIRCLE_SEGMENTS as f64);
        self.polyline(
            angles.map(|angle| centre + (first * angle.cos() + second * angle.sin()) * radius),
            stroke,
        );
    }

    /// A line with a head of constant size at `to`.
    pub fn arrow(&mut self, from: DVec3, to: DVec3, stroke: impl Into<Stroke>) {
        let stroke = stroke.into();
        self.line(from, to, stroke);
        let behind = to + (from - to).normalize_or_zero() * self.pixel_size_at(to) * 10.0;
        let (Some(tip), Some(tail)) = (self.project(to), self.project(behind)) else { return };
        if let Some(along) = (tip - tail).try_normalize() {
            let (base, half_width) = (tip - along * 9.0, along.perp() * 4.5);
            let points = vec![tip + along * 3.0, base + half_width, base - half_width];
            self.add(Shape::Polygon { points, color: stroke.color });
        }
    }

    /// The twelve edges of a box.
    pub fn wire_box(&mut self, bounds: &Bounds, transform: &DAffine3, stroke: impl Into<Stroke>) {
        let (corners, stroke) =
            (bounds.corners().map(|corner| transform.transform_point3(corner)), stroke.into());
        for (corner, bit) in (0..8).flat_map(|corner| [1, 2, 4].map(|bit| (corner, bit))) {
            if corner & bit == 0 {
                self.line(corners[corner], corners[corner | bit], stroke);
            }
        }
    }

    /// A flat and convex face.
    pub fn polygon(&mut self, corners: &[DVec3], color: Color) {
        let mut corners: Vec<_> = corners.iter().map(|corner| self.view.to_view(*corner)).collect();
        for plane in 0..5 {
            let mut kept = Vec::with_capacity(corners.len() + 1);
            for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                let [a, b] = [from, to].map(|corner| self.inside_by(corner)[plane]);
                kept.extend((a >= 0.0).then_some(from));
                kept.extend(((a >= 0.0) != (b >= 0.0)).then(|| from + (to - from) * (a / (a - b))));
            }
            corners = kept;
        }
        let points: Vec<_> =
            corners.into_iter().map(|corner| self.view.pixel_of(corner, self.size)).collect();
        if points.len() > 2 && points.iter().all(|point| point.is_finite()) {
            self.add(Shape::Polygon { points, color });
        }
    }

    /// A disc of `radius` pixels.
    pub fn dot(&mut self, at: DVec3, radius: f64, color: Color) {
        if let Some(centre) = self.project(at) {
            self.add(Shape::Disc { centre, radius: radius + 1.0, color: Color::SHADOW });
            self.add(Shape::Disc { centre, radius, color });
        }
    }

    /// Text just above a point.
    pub fn label(&mut self, at: DVec3, text: impl Into<String>, color: Color) {
        if let Some(pixel) = self.project(at) {
            let (at, anchor) = (pixel - DVec2::Y * 18.0, DVec2::new(0.5, 1.0));
            self.add(Shape::Text { at, anchor, text: text.into(), color });
        }
    }

    /// How far a point in the view's own frame is inside its near plane and each of its sides.
    fn inside_by(&self, point: DVec3) -> [f64; 5] {
        let half = self.view.half_height_at(-point.z) * CLIP_MARGIN * self.size / self.size.y;
        [-point.z - self.view.near(), half.x - point.x, half.x + point.x, half.y - point.y, half.y + point.y]
    }

    /// The pixels of the part of a segment, in the view's own frame, that is in sight.
    fn clip(&self, mut from: DVec3, mut to: DVec3) -> Option<[DVec2; 2]> {
        for plane in 0..5 {
            let (a, b) = (self.inside_by(from)[plane], self.inside_by(to)[plane]);
            match (a >= 0.0, b >= 0.0) {
                (true, true) => {}
                (true, false) => to = from + (to - from) * (a / (a - b)),
                (false, true) => from = to + (from - to) * (b / (b - a)),
                (false, false) => return None,
            }
        }
        Some([from, to].map(|end| self.view.pixel_of(end, self.size)))
            .filter(|ends| ends.iter().all(|end| end.is_finite()))
    }
}

/// The metres that one pixel of a viewport covers at a point.
pub(crate) fn pixel_size(view: &View, size: DVec2, point: DVec3) -> f64 {
    2.0 * view.half_height_at((-view.to_view(point).z).max(view.near())) / size.y
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Viewports;

    #[test]
    fn a_line_through_the_eye_plane_ends_just_outside_the_view() {
        let mut viewports = Viewports::default();
        let eye = DVec3::splat(1e9);
        viewports.main_mut().camera.look_at(eye, eye - DVec3::Z);
        let mut overlay = Overlay::new(viewports.main());
        overlay.line(eye + DVec3::new(0.0, -1.0, 1e6), eye + DVec3::new(0.0, -1.0, -1e6), Color::WHITE);
        overlay.line(eye + DVec3::Z, eye + DVec3::ONE, Color::WHITE);
        let [Shape::Polyline { points, .. }] = overlay.shapes() else { panic!("{:?}", overlay.shapes()) };
        assert!(points[0].distance(DVec2::new(640.0, 756.0)) < 0.01, "{points:?}");
        assert!(points[1].distance(DVec2::new(640.0, 360.0)) < 0.01, "{points:?}");
    }
}
