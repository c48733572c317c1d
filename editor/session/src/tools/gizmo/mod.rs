//! The move, rotate and scale handles: where they are on screen, and which one is under the pointer.
//!
//! Handles are laid out relative to the gizmo's origin and projected from there, so their shape does not
//! depend on how far from the world's origin they are.

mod draw;
mod grab;
#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3};
use longshot_scene::{Projection, View};

use super::options::Tool;
pub(super) use grab::Grab;

/// An axis's length on screen, in logical pixels. The parts below are in this unit.
const LENGTH: f64 = 96.0;
const AXIS_START: f64 = 0.2;
const PLANE_SPAN: [f64; 2] = [0.3, 0.55];
const RING_RADIUS: f64 = 0.9;
const VIEW_RING_RADIUS: f64 = 1.1;
const RING_SEGMENTS: usize = 72;
/// In pixels.
const CENTRE_RADIUS: f64 = 8.0;
/// How many pixels a click may miss by.
const REACH: f64 = 7.0;
/// Handles seen more nearly edge-on than this sine cannot be dragged well, and are left out.
const EDGE_ON: f64 = 0.15;

/// A part of a gizmo. Numbers are axes; a plane goes by its normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handle {
    Centre,
    Plane(usize),
    Axis(usize),
    Ring(usize),
    ViewRing,
}

/// A gizmo in one view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gizmo {
    tool: Tool,
    origin: DVec3,
    orientation: DQuat,
    /// The view, moved so that the gizmo is at zero.
    view: View,
    size: DVec2,
    /// The metres that an axis is long.
    length: f64,
}

impl Gizmo {
    /// `None` for the Select tool, or behind the camera.
    pub(super) fn new(
        tool: Tool,
        origin: DVec3,
        orientation: DQuat,
        view: &View,
        size: DVec2,
    ) -> Option<Self> {
        let view = View { position: view.position - origin, ..*view };
        let length = LENGTH * crate::overlay::pixel_size(&view, size, DVec3::ZERO);
        let in_front = view.project(DVec3::ZERO, size).is_some();
        (tool != Tool::Select && in_front).then_some(Self { tool, origin, orientation, view, size, length })
    }

    pub(super) fn handle_at(&self, pixel: DVec2) -> Option<Handle> {
        let misses = self.handles().map(|handle| (handle, self.miss(handle, pixel)));
        misses.filter(|(_, miss)| *miss <= REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    fn handles(&self) -> impl Iterator<Item = Handle> {
        let facing = |axis| self.axis(axis).dot(self.toward_eye()).abs();
        let planes = (0..3).filter(move |axis| facing(*axis) > EDGE_ON).map(Handle::Plane);
        let axes = (0..3).filter(move |axis| 1.0 - facing(*axis).powi(2) > EDGE_ON.powi(2)).map(Handle::Axis);
        let rotates = self.tool == Tool::Rotate;
        let straight = std::iter::once(Handle::Centre).chain(planes).chain(axes).filter(move |_| !rotates);
        straight.chain((0..3).map(Handle::Ring).chain([Handle::ViewRing]).filter(move |_| rotates))
    }

    /// The pixels by which `pixel` misses a handle.
    fn miss(&self, handle: Handle, pixel: DVec2) -> f64 {
        let outline = self.outline(handle);
        let edges = || outline.iter().zip(outline.iter().skip(1));
        let sides = || edges().map(|(from, to)| (to - from).perp_dot(pixel - from));
        match handle {
            Handle::Centre => (pixel.distance(outline[0]) - CENTRE_RADIUS).max(0.0),
            Handle::Plane(_) if sides().all(|side| side >= 0.0) || sides().all(|side| side <= 0.0) => 0.0,
            _ => {
                edges().map(|(from, to)| distance_to_segment(pixel, *from, *to)).fold(f64::INFINITY, f64::min)
            }
        }
    }

    /// A handle's line on screen; a plane's is closed.
    pub(crate) fn outline(&self, handle: Handle) -> Vec<DVec2> {
        self.points(handle).into_iter().map(|point| self.pixel(point)).collect()
    }

    /// In axis lengths from the origin.
    fn points(&self, handle: Handle) -> Vec<DVec3> {
        match handle {
            Handle::Centre => vec![DVec3::ZERO],
            Handle::Axis(axis) => vec![self.axis(axis) * AXIS_START, self.axis(axis)],
            Handle::Plane(normal) => {
                // In the quadrant nearest the eye, where it is not foreshortened behind the axes.
                let [u, v] = [1, 2].map(|step| self.axis((normal + step) % 3));
                let [u, v] =
                    [u, v].map(|axis| if axis.dot(self.toward_eye()) < -1e-6 { -axis } else { axis });
                let [near, far] = PLANE_SPAN;
                [(near, near), (far, near), (far, far), (near, far), (near, near)]
                    .map(|(a, b)| u * a + v * b)
                    .into()
            }
            Handle::Ring(axis) => {
                // Only the half toward the eye, unless the ring faces it.
                let normal = self.axis(axis);
                let near = self.toward_eye().reject_from_normalized(normal);
                let whole = near.length() < 0.3;
                let middle = near.normalize_or(normal.any_orthonormal_vector());
                arc(
                    normal,
                    middle * RING_RADIUS,
                    if whole { -TAU / 2.0..TAU / 2.0 } else { -TAU / 4.0..TAU / 4.0 },
                )
            }
            Handle::ViewRing => arc(self.view.forward(), self.view.right() * VIEW_RING_RADIUS, 0.0..TAU),
        }
    }

    fn pixel(&self, point: DVec3) -> DVec2 {
        let mut in_view = self.view.to_view(point * self.length);
        if matches!(self.view.projection, Projection::Perspective { .. }) {
            // In a very small viewport a handle is long enough to reach behind the eye.
            in_view.z = in_view.z.min(-self.view.near() * 0.01);
        }
        self.view.pixel_of(in_view, self.size)
    }

    fn axis(&self, axis: usize) -> DVec3 {
        self.orientation * DVec3::AXES[axis]
    }

    fn toward_eye(&self) -> DVec3 {
        match self.view.projection {
            Projection::Perspective { .. } => self.view.position.normalize_or(DVec3::Z),
            Projection::Orthographic { .. } => -self.view.forward(),
        }
    }
}

/// `start`, turned about `normal` through a range of radians.
fn arc(normal: DVec3, start: DVec3, angles: std::ops::Range<f64>) -> Vec<DVec3> {
    let sweep = angles.end - angles.start;
    let steps = (sweep.abs() / TAU * RING_SEGMENTS as f64).ceil().max(1.0);
    let turn = |step| DQuat::from_axis_angle(normal, angles.start + sweep * step as f64 / steps);
    (0..=steps as usize).map(|step| turn(step) * start).collect()
}

fn distance_to_segment(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let along = (point - from).dot(to - from) / (to - from).length_squared().max(1e-12);
    point.distance(from + (to - from) * along.clamp(0.0, 1.0))
}
