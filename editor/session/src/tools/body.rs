//! Dragging an object by its body: it slides at its altitude, and rises while Shift is down.

use glam::{DQuat, DVec3};
use longshot_scene::Projection;

use super::change::Change;
use super::transform::Transforming;
use crate::input::Key;
use crate::overlay::{Color, Overlay};
use crate::{Drag, Pointer, Session};

/// Points on the sliding plane further from the camera than this are ignored.
const REACH: f64 = 500.0;
/// The reach grows in step with things of a larger radius than this.
const LARGE_RADIUS: f64 = 5.0;
/// With Shift, metres a pixel for each metre from the camera.
const RISE_RATE: f64 = 0.0025;

pub(super) struct BodyDrag {
    edit: Transforming,
    grabbed: DVec3,
    /// Before snapping.
    offset: DVec3,
    last_row: f64,
    /// The pointer's row and the offset when Shift went down.
    rising_from: Option<(f64, DVec3)>,
}

impl BodyDrag {
    pub(super) fn new(session: &mut Session, grabbed: DVec3, pressed: &Pointer) -> Self {
        let edit = Transforming::begin(session, Some((grabbed, pressed)));
        Self { edit, grabbed, offset: DVec3::ZERO, last_row: pressed.pixel.y, rising_from: None }
    }

    fn risen(&self, pointer: &Pointer, (row, offset): (f64, DVec3)) -> DVec3 {
        let rate = match pointer.view.projection {
            Projection::Perspective { .. } => {
                RISE_RATE * (self.grabbed + offset).distance(pointer.view.position)
            }
            Projection::Orthographic { height, .. } => height / pointer.size.y,
        };
        offset + DVec3::Y * (row - pointer.pixel.y) * rate
    }

    fn slid(&self, pointer: &Pointer) -> Option<DVec3> {
        let (mut ray, held) = (pointer.ray(), DVec3::Y * self.offset.y);
        ray.origin -= self.grabbed;
        let level = ray.meets_plane(held, DVec3::Y);
        let distance = match pointer.view.projection {
            Projection::Perspective { .. } => {
                let radius = self.edit.bounds.non_empty().map_or(0.0, |bounds| bounds.radius());
                level.filter(|distance| *distance <= REACH * (radius / LARGE_RADIUS).max(1.0))
            }
            // From the side the plane is a line, which it slides along.
            Projection::Orthographic { .. } if ray.direction.y.abs() < 1e-6 => {
                ray.meets_plane(held, ray.direction)
            }
            Projection::Orthographic { .. } => level,
        };
        Some(ray.at(distance?).with_y(held.y))
    }
}

impl Drag for BodyDrag {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, _: f64) {
        let rising = pointer.modifiers.shift;
        self.rising_from = rising.then(|| self.rising_from.unwrap_or((self.last_row, self.offset)));
        self.last_row = pointer.pixel.y;
        let resting = self.edit.onto_surface(session, pointer).filter(|_| !rising);
        self.offset = match self.rising_from {
            Some(from) => self.risen(pointer, from),
            None => resting.or_else(|| self.slid(pointer)).unwrap_or(self.offset),
        };
        let offset = super::options::snap(session, pointer).map_or(self.offset, |snap| {
            // Only the axes that were dragged along snap, and resting on a surface beats the grid.
            let dragged = self.offset.cmpne(DVec3::ZERO) & glam::BVec3::new(true, resting.is_none(), true);
            DVec3::select(dragged, snap.offset(self.edit.pivot, self.offset), self.offset)
        });
        let allowed = |pull: DVec3| if rising { pull * DVec3::Y } else { pull };
        let pulled =
            self.edit.magnet.as_mut().and_then(|magnet| magnet.pull(session, pointer, offset, allowed));
        let offset = pulled.map_or(offset, |pulled| if rising { offset.with_y(pulled.y) } else { pulled });
        let change =
            self.edit.typing.over(Change::Move(offset), DVec3::ONE, DQuat::IDENTITY, session.units());
        self.edit.apply(session, change, pointer);
    }

    fn key(&mut self, _: &mut Session, key: Key) {
        self.edit.typing.take(key);
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        self.edit.finish(session);
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        session.active_mut().cancel();
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        if let Change::Move(offset) = self.edit.change {
            let below = self.grabbed + offset.with_y(0.0);
            overlay.line(self.grabbed, below, Color::WHITE.faded(0.6));
            overlay.line(below, self.grabbed + offset, Color::AXES[1]);
            overlay.dot(self.grabbed, 2.0, Color::WHITE);
            overlay.dot(self.grabbed + offset, 3.0, Color::HOT);
        }
        self.edit.draw_readout(session, overlay);
    }
}
