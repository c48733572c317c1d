//! Clicking a camera key in the viewport, and moving or turning it with the gizmo.

use glam::{DQuat, DVec2, DVec3};
use longshot_ecs::Uuid;
use longshot_scene::View;
use longshot_scene::components::Transform;
use longshot_scene::timeline::{CameraKey, CameraTrack, parent_frame};

use super::change::{Change, Placed};
use super::gizmo::{Gizmo, Grab, Handle};
use super::options::{LOCAL_AXES, Tool, snap};
use crate::overlay::{Color, Overlay, Shape};
use crate::timeline::track;
use crate::{Drag, Pointer, Press, Session};

/// How many pixels a click may miss a key by.
const REACH: f64 = 10.0;

fn gizmo(session: &Session, view: &View, size: DVec2) -> Option<(Gizmo, Placed)> {
    let (camera, index) = track::key_in_hand(session)?;
    let scene = session.active().scene();
    let CameraKey { position, rotation, .. } = scene.world().get::<CameraTrack>(camera)?.keys[index];
    let local = Transform { rotation: rotation.unwrap_or_default(), ..Transform::at(position) };
    let placed = Placed { local, parent: parent_frame(scene, camera) };
    let tool = if session.tools.current == Tool::Rotate { Tool::Rotate } else { Tool::Move };
    let axes = if session.settings.flag(LOCAL_AXES) { placed.orientation() } else { DQuat::IDENTITY };
    Some((Gizmo::new(tool, placed.position(), axes, view, size)?, placed))
}

pub(super) fn draw(session: &Session, overlay: &mut Overlay) {
    if let Some((gizmo, _)) =
        gizmo(session, overlay.view(), overlay.size()).filter(|_| !session.is_dragging())
    {
        let pointer = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport());
        gizmo.draw(overlay, pointer.and_then(|pointer| gizmo.handle_at(pointer.pixel)));
    }
}

pub(super) fn press(session: &mut Session, press: &Press) -> Option<Box<dyn Drag>> {
    let pointer = &press.pointer;
    session.viewports.get(pointer.viewport).filter(|viewport| viewport.shows.helpers)?;
    let grab = |session: &Session, handle: Option<Handle>| {
        let (gizmo, placed) = gizmo(session, &pointer.view, pointer.size)?;
        Some((Grab::new(gizmo, handle.or_else(|| gizmo.handle_at(pointer.pixel))?, pointer.pixel), placed))
    };
    let (grab, placed) = grab(session, None).or_else(|| {
        let camera = track::current_camera(session)?;
        let Some(key) = key_at(session, camera, pointer) else {
            // A click on nothing lets go of the key; one on an entity may be choosing what it looks at.
            if session.pick(pointer.viewport, pointer.pixel).is_none() && session.selection.is_empty() {
                track::deselect_key(session);
            }
            return None;
        };
        track::select_key(session, camera, key);
        grab(
            session,
            Some(if session.tools.current == Tool::Rotate { Handle::ViewRing } else { Handle::Centre }),
        )
    })?;
    let (camera, index) = track::selected_key(session)?;
    let camera = session.active().world().id(camera);
    let name = if session.tools.current == Tool::Rotate { "Rotate camera key" } else { "Move camera key" };
    session.active_mut().begin(name);
    Some(Box::new(KeyDrag {
        camera,
        index,
        grab,
        placed,
        change: Change::NONE,
        pressed_at: pointer.pixel,
        pixel: None,
    }))
}

fn key_at(session: &Session, camera: longshot_ecs::Entity, pointer: &Pointer) -> Option<usize> {
    // The camera's own gizmo comes first: it is often right on a key.
    if session.is_on_gizmo(pointer) {
        return None;
    }
    let scene = session.active().scene();
    let (track, frame) = (scene.world().get::<CameraTrack>(camera)?, parent_frame(scene, camera));
    let misses = track.keys.iter().enumerate().filter_map(|(index, key)| {
        Some((
            index,
            pointer.view.project(frame.transform_point3(key.position), pointer.size)?.distance(pointer.pixel),
        ))
    });
    misses.filter(|(_, miss)| *miss <= REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

struct KeyDrag {
    camera: Uuid,
    index: usize,
    grab: Grab,
    placed: Placed,
    change: Change,
    pressed_at: DVec2,
    /// `None` until the pointer has moved enough to mean a drag.
    pixel: Option<DVec2>,
}

impl Drag for KeyDrag {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, _: f64) {
        if self.pixel.is_none() && pointer.pixel.distance(self.pressed_at) < 3.0 {
            return;
        }
        self.pixel = Some(pointer.pixel);
        let change = self.grab.change(pointer.pixel, snap(session, pointer).as_ref());
        if change == self.change {
            return;
        }
        let moved = self.placed.after(&change, self.placed.position());
        let applied = session.active_mut().amend(|edit| {
            edit.update(edit.require(self.camera)?, |track: &mut CameraTrack| {
                match (track.keys.get_mut(self.index), change) {
                    (Some(key), Change::Turn { .. }) => key.rotation = Some(moved.rotation),
                    (Some(key), _) => key.position = moved.translation,
                    (None, _) => {}
                }
            })
        });
        if applied.is_ok() {
            self.change = change;
        }
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        if self.change.does_nothing() { session.active_mut().cancel() } else { session.active_mut().commit() }
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        session.active_mut().cancel();
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        match self.change {
            Change::Turn { angle, .. } => self.grab.draw(overlay, DVec3::ZERO, angle),
            Change::Move(offset) => self.grab.draw(overlay, offset, 0.0),
            Change::Scale { .. } => {}
        }
        if let Some(at) = self.pixel.map(|pixel| pixel + DVec2::new(20.0, 22.0)) {
            overlay.add(Shape::Text {
                at,
                anchor: DVec2::ZERO,
                text: self.change.readout(session.units()),
                color: Color::WHITE,
            });
        }
    }
}
