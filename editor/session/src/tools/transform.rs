//! Dragging the selection: one undo step, each frame computed from where everything started.

use glam::{DVec2, DVec3};
use longshot_scene::Bounds;

use super::change::Change;
use super::gizmo::{Gizmo, Grab, Handle};
use super::options::{ABOUT_CENTRE, SNAP_TO_SURFACE, Tool, snap};
use super::targets::{Summary, Target, targets};
use crate::overlay::{Color, Overlay, Shape};
use crate::picking::{surface_along, visible_ray};
use crate::selected::step_name;
use crate::timeline::playhead::Playhead;
use crate::{Drag, Pointer, Session};

/// The open edit of a drag.
pub(super) struct Transforming {
    targets: Vec<Target>,
    playhead: Playhead,
    pub pivot: DVec3,
    pub bounds: Bounds,
    pub change: Change,
    pixel: DVec2,
}

impl Transforming {
    pub(super) fn begin(session: &mut Session) -> Self {
        let (pivot, bounds) = {
            let summary = Summary::of(session);
            (summary.pivot(session.settings.flag(ABOUT_CENTRE)).unwrap_or_default(), summary.bounds)
        };
        let (targets, verb) = (targets(session), session.tools.current.label());
        let name = step_name(session, verb, targets.iter().map(|target| target.id));
        session.active_mut().begin(&name);
        Self {
            playhead: Playhead::of_ids(session, targets.iter().map(|target| target.id)),
            targets,
            pivot,
            bounds,
            change: Change::NONE,
            pixel: DVec2::ZERO,
        }
    }

    pub(super) fn apply(&mut self, session: &mut Session, change: Change, pointer: &Pointer) {
        self.pixel = pointer.pixel;
        if change == self.change {
            return;
        }
        let applied = session.active_mut().amend(|edit| {
            self.targets.iter().try_for_each(|target| {
                self.playhead.place(edit, edit.require(target.id)?, target.placed.after(&change, self.pivot))
            })
        });
        // A refused value, such as one past the end of the world, leaves the drag where it last was.
        if applied.is_ok() {
            self.change = change;
            self.playhead.hold_places(session);
        }
    }

    /// The move that rests the selection on the surface under the pointer, if that is switched on.
    pub(super) fn onto_surface(&self, session: &Session, pointer: &Pointer) -> Option<DVec3> {
        if !session.settings.flag(SNAP_TO_SURFACE) {
            return None;
        }
        let (scene, selection) = (session.active().scene(), &session.selection);
        let world = scene.world();
        let stays = |entity| {
            !std::iter::once(entity).chain(world.ancestors(entity)).any(|e| selection.contains(world.id(e)))
        };
        let surface = surface_along(scene, &visible_ray(&pointer.view, pointer.pixel, pointer.size), stays)?;
        let bounds = self.bounds.non_empty().unwrap_or(Bounds::around(self.pivot, DVec3::ZERO));
        let depth = surface.normal.abs().dot(bounds.size() * 0.5);
        Some(surface.position - bounds.centre() + surface.normal * depth)
    }

    pub(super) fn finish(self, session: &mut Session) {
        if self.change.does_nothing() {
            session.active_mut().cancel();
        } else {
            session.active_mut().commit();
        }
    }

    pub(super) fn draw_readout(&self, session: &Session, overlay: &mut Overlay) {
        let at = self.pixel + DVec2::new(20.0, 22.0);
        overlay.add(Shape::Text {
            at,
            anchor: DVec2::ZERO,
            text: self.change.readout(session.units()),
            color: Color::WHITE,
        });
    }
}

/// The drag of a gizmo's handle.
pub(super) struct HandleDrag {
    grab: Grab,
    edit: Transforming,
    /// Until the pointer leaves it nothing moves, not even onto the grid.
    pressed_at: Option<DVec2>,
}

impl HandleDrag {
    pub(super) fn new(session: &mut Session, gizmo: Gizmo, handle: Handle, pointer: &Pointer) -> Self {
        let grab = Grab::new(gizmo, handle, pointer.pixel);
        Self { grab, edit: Transforming::begin(session), pressed_at: Some(pointer.pixel) }
    }
}

impl Drag for HandleDrag {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, _: f64) {
        self.pressed_at.take_if(|pixel| *pixel != pointer.pixel);
        let moves_freely = session.tools.current == Tool::Move && self.grab.handle == Handle::Centre;
        let resting = moves_freely.then(|| self.edit.onto_surface(session, pointer)).flatten();
        let change = match resting {
            _ if self.pressed_at.is_some() => Change::NONE,
            Some(offset) => Change::Move(offset),
            None => self.grab.change(pointer.pixel, snap(session, pointer).as_ref()),
        };
        self.edit.apply(session, change, pointer);
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        self.edit.finish(session);
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        session.active_mut().cancel();
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        match self.edit.change {
            Change::Move(offset) => self.grab.draw(overlay, offset, 0.0),
            Change::Turn { angle, .. } => self.grab.draw(overlay, DVec3::ZERO, angle),
            Change::Scale { .. } => self.grab.draw(overlay, DVec3::ZERO, 0.0),
        }
        if self.pressed_at.is_none() {
            self.edit.draw_readout(session, overlay);
        }
    }
}
