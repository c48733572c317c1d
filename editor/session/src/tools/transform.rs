//! Dragging the selection: one undo step, each frame computed from where everything started.

use glam::{DQuat, DVec2, DVec3};
use longshot_scene::Bounds;

use super::change::Change;
use super::dimensions;
use super::gizmo::{Gizmo, Grab, Handle};
use super::magnet::Magnet;
use super::options::{ABOUT_CENTRE, DIMENSIONS, SNAP_TO_SURFACE, Tool, snap};
use super::targets::{Summary, Target, targets};
use super::typing::Typing;
use crate::input::Key;
use crate::overlay::{Color, Overlay, Shape};
use crate::picking::{surface_along, visible_ray};
use crate::selected::{is_apart, step_name};
use crate::timeline::playhead::Playhead;
use crate::{Drag, Pointer, Session};

/// A drag that moves more entities than this shows no dimensions, which would slow it.
const MOST_MEASURED: u64 = 20_000;

/// The open edit of a drag.
pub(super) struct Transforming {
    targets: Vec<Target>,
    playhead: Playhead,
    pub pivot: DVec3,
    pub bounds: Bounds,
    pub change: Change,
    pixel: DVec2,
    pub typing: Typing,
    pub magnet: Option<Magnet>,
    /// How many entities the last change moved.
    moved: u64,
}

impl Transforming {
    /// `grabbed` is where a body was taken hold of.
    pub(super) fn begin(session: &mut Session, grabbed: Option<(DVec3, &Pointer)>) -> Self {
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
            typing: Typing::default(),
            magnet: Magnet::new(session, grabbed).filter(|_| session.tools.current == Tool::Move),
            moved: 0,
        }
    }

    pub(super) fn apply(&mut self, session: &mut Session, change: Change, pointer: &Pointer) {
        self.pixel = pointer.pixel;
        if change == self.change {
            return;
        }
        let visited = session.active().scene().entities_visited();
        let applied = session.active_mut().amend(|edit| {
            self.targets.iter().try_for_each(|target| {
                self.playhead.place(edit, edit.require(target.id)?, target.placed.after(&change, self.pivot))
            })
        });
        self.moved = session.active().scene().entities_visited() - visited;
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
        let ray = visible_ray(&pointer.view, pointer.pixel, pointer.size);
        let surface = surface_along(session.active().scene(), &ray, is_apart(session))?;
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
        let is_measured = session.settings.flag(DIMENSIONS) && self.moved <= MOST_MEASURED;
        match (
            self.change,
            is_measured.then(|| Summary::of(session).hull(session.active().scene())).flatten(),
        ) {
            (Change::Move(_), Some(hull)) => dimensions::draw_gaps(session, overlay, &hull),
            (Change::Scale { .. }, Some(hull)) => dimensions::draw_size(session, overlay, &hull),
            _ => {}
        }
        self.magnet.iter().flat_map(|magnet| &magnet.found).for_each(|found| found.draw(overlay));
        let lines =
            [(Some(self.change.readout(session.units())), Color::WHITE), (self.typing.shown(), Color::HOT)];
        for ((text, color), down) in lines.into_iter().zip([22.0, 46.0]) {
            let (at, anchor) = (self.pixel + DVec2::new(20.0, down), DVec2::ZERO);
            text.into_iter().for_each(|text| overlay.add(Shape::Text { at, anchor, text, color }));
        }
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
        Self { grab, edit: Transforming::begin(session, None), pressed_at: Some(pointer.pixel) }
    }
}

impl Drag for HandleDrag {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, _: f64) {
        self.pressed_at.take_if(|pixel| *pixel != pointer.pixel);
        let moves_freely = session.tools.current == Tool::Move && self.grab.handle == Handle::Centre;
        let resting = moves_freely.then(|| self.edit.onto_surface(session, pointer)).flatten();
        let (free, axes): (DVec3, DQuat) = self.grab.freedom();
        let steps = snap(session, pointer).filter(|_| self.pressed_at.is_none());
        let mut change = self.grab.change(pointer.pixel, steps.as_ref());
        if let (Change::Move(dragged), None) = (change, self.pressed_at) {
            let allowed = |offset| axes * (axes.inverse() * offset * free);
            let pulled =
                self.edit.magnet.as_mut().and_then(|magnet| magnet.pull(session, pointer, dragged, allowed));
            change = Change::Move(pulled.or(resting).unwrap_or(dragged));
        }
        let is_idle = self.pressed_at.is_some() && self.edit.typing.shown().is_none();
        let change = self.edit.typing.over(change, free, axes, session.units());
        self.edit.apply(session, if is_idle { Change::NONE } else { change }, pointer);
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
        match self.edit.change {
            Change::Move(offset) => self.grab.draw(overlay, offset, 0.0),
            Change::Turn { angle, .. } => self.grab.draw(overlay, DVec3::ZERO, angle),
            Change::Scale { .. } => self.grab.draw(overlay, DVec3::ZERO, 0.0),
        }
        if self.pressed_at.is_none() || self.edit.typing.shown().is_some() {
            self.edit.draw_readout(session, overlay);
        }
    }
}
