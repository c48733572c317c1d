//! A held handle: turns the pointer's position into a move, a turn or a scaling.

use glam::{DQuat, DVec2, DVec3};
use longshot_scene::Projection;

use super::{Gizmo, Handle, LENGTH, RING_RADIUS, Tool};
use crate::tools::change::{Change, Snap};

/// A ray that passes the horizon stops at this many times the gizmo's distance.
const HORIZON: f64 = 100.0;
/// A ring seen more nearly edge-on than this sine is dragged along its tangent instead of round.
const RING_EDGE_ON: f64 = 0.3;
/// Uniform scale doubles over this many pixels.
const PIXELS_TO_DOUBLE: f64 = 120.0;
const LEAST_FACTOR: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub(in crate::tools) struct Grab {
    pub(super) gizmo: Gizmo,
    pub handle: Handle,
    /// Of the plane through the gizmo that the pointer is followed in.
    pub(super) normal: DVec3,
    /// Where it was grabbed, from the gizmo's origin.
    pub(super) start: DVec3,
    start_pixel: DVec2,
    /// Counts whole turns, which one position cannot tell.
    angle: f64,
}

impl Grab {
    pub(in crate::tools) fn new(gizmo: Gizmo, handle: Handle, pixel: DVec2) -> Self {
        let normal = match handle {
            Handle::Centre | Handle::ViewRing => -gizmo.view.forward(),
            Handle::Plane(axis) | Handle::Ring(axis) => gizmo.axis(axis),
            Handle::Axis(axis) => {
                gizmo.toward_eye().reject_from_normalized(gizmo.axis(axis)).normalize_or_zero()
            }
        };
        let mut grab = Self { gizmo, handle, normal, start: DVec3::ZERO, start_pixel: pixel, angle: 0.0 };
        grab.start = if grab.is_edge_on_ring() {
            let miss = |point: &DVec3| gizmo.pixel(*point).distance(pixel);
            gizmo.points(handle).into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or_default()
        } else {
            grab.point_under(pixel)
        };
        grab
    }

    /// The change from the start of the drag to the pointer at `pixel`.
    pub(in crate::tools) fn change(&mut self, pixel: DVec2, snap: Option<&Snap>) -> Change {
        let (point, orientation) = (self.point_under(pixel), self.gizmo.orientation);
        match self.gizmo.tool {
            Tool::Select | Tool::Move => {
                let free = self.free_axes();
                let local = orientation.inverse() * (point - self.start) * free;
                // Along the world's axes the pivot lands on the grid; along others it moves by whole steps.
                let base = if orientation == DQuat::IDENTITY { self.gizmo.origin } else { DVec3::ZERO };
                Change::Move(orientation * snap.map_or(local, |snap| snap.offset(base, local) * free))
            }
            Tool::Rotate => {
                self.angle = if self.is_edge_on_ring() {
                    let tangent = self.normal.cross(self.gizmo.toward_eye()).normalize_or_zero();
                    let along =
                        (self.gizmo.pixel(tangent) - self.gizmo.pixel(DVec3::ZERO)).normalize_or_zero();
                    (pixel - self.start_pixel).dot(along) / (LENGTH * RING_RADIUS)
                } else {
                    let last = DQuat::from_axis_angle(self.normal, self.angle) * self.start;
                    self.angle + last.cross(point).dot(self.normal).atan2(last.dot(point))
                };
                Change::Turn {
                    axis: self.normal,
                    angle: snap.map_or(self.angle, |snap| snap.angle(self.angle)),
                }
            }
            Tool::Scale => {
                let factor = match self.handle {
                    Handle::Centre => {
                        ((pixel - self.start_pixel).dot(DVec2::new(1.0, -1.0)) / PIXELS_TO_DOUBLE).exp2()
                    }
                    _ => point.dot(self.start) / self.start.length_squared(),
                };
                let factor =
                    snap.map_or(factor, |snap| snap.factor(factor)).clamp(LEAST_FACTOR, LEAST_FACTOR.recip());
                let factors =
                    DVec3::select(self.free_axes().cmpgt(DVec3::ZERO), DVec3::splat(factor), DVec3::ONE);
                Change::Scale { orientation, factors }
            }
        }
    }

    /// The axes that the handle acts along, and the gizmo's frame that they are in.
    pub(in crate::tools) fn freedom(&self) -> (DVec3, DQuat) {
        (self.free_axes(), self.gizmo.orientation)
    }

    /// 1 for each of the gizmo's axes that the handle acts along.
    fn free_axes(&self) -> DVec3 {
        match self.handle {
            Handle::Axis(axis) => DVec3::AXES[axis],
            Handle::Plane(normal) => DVec3::ONE - DVec3::AXES[normal],
            _ => DVec3::ONE,
        }
    }

    fn is_edge_on_ring(&self) -> bool {
        matches!(self.handle, Handle::Ring(_))
            && self.normal.dot(self.gizmo.toward_eye()).abs() < RING_EDGE_ON
    }

    /// The point of the handle's plane or axis under `pixel`, from the gizmo's origin.
    fn point_under(&self, pixel: DVec2) -> DVec3 {
        let Gizmo { view, size, .. } = self.gizmo;
        let ray = view.ray(pixel, size);
        let distance = ray.meets_plane(DVec3::ZERO, self.normal);
        let distance = match view.projection {
            Projection::Perspective { .. } => {
                distance.unwrap_or(f64::INFINITY).min(view.position.length() * HORIZON)
            }
            Projection::Orthographic { near, .. } => distance.unwrap_or(-near),
        };
        let point = ray.at(distance).reject_from_normalized(self.normal);
        match self.handle {
            Handle::Axis(axis) => point.project_onto_normalized(self.gizmo.axis(axis)),
            _ => point,
        }
    }
}
