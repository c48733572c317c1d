//! Piloting: flying a scene camera as if it were the editor's own.
//!
//! Each flight is written when it comes to rest, as one undo step. A camera on a track has no place of its
//! own, so its selected key is flown instead.

use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{Camera, Transform};
use longshot_scene::timeline::{CameraTrack, parent_frame};
use longshot_scene::{Projection, View};

use super::track;
use crate::camera::EditorCamera;
use crate::{CommandResult, Session, ViewportId};

#[derive(Default)]
pub(super) struct Pilot(Option<Flight>);

struct Flight {
    viewport: ViewportId,
    camera: Uuid,
    /// The editor's camera, to give back.
    parked: EditorCamera,
    /// The view that the scene has, and that of the step before.
    written: View,
    last: View,
    /// The revision and key that `written` was read from.
    read_at: Option<(u64, Option<usize>)>,
}

pub(super) fn is_piloting(session: &Session) -> bool {
    session.timeline.pilot.0.is_some()
}

pub(super) fn viewport(session: &Session) -> Option<ViewportId> {
    session.timeline.pilot.0.as_ref().map(|flight| flight.viewport)
}

pub(super) fn toggle(session: &mut Session) -> CommandResult {
    if leave(session) {
        return Ok(());
    }
    let camera = track::current_camera(session).ok_or("there is no camera to pilot")?;
    super::preview::leave(session);
    let viewport = session.viewports.active();
    let (view, id) = (viewport.camera.view(), session.active().world().id(camera));
    let flight = Flight {
        viewport: viewport.id,
        camera: id,
        parked: viewport.camera.clone(),
        written: view,
        last: view,
        read_at: None,
    };
    session.timeline.pilot.0 = Some(flight);
    step(session);
    let name = session.active().world().name(camera);
    let what = flown_key(session, camera)
        .map_or_else(|| name.to_owned(), |key| format!("key {} of {name}", key + 1));
    session.notify(format!("Piloting {what}: Escape to leave"));
    Ok(())
}

/// Returns whether there was a flight to end.
pub(super) fn leave(session: &mut Session) -> bool {
    let Some(mut flight) = session.timeline.pilot.0.take() else { return false };
    flight.follow(session, true);
    flight.park(session);
    true
}

pub(super) fn step(session: &mut Session) {
    let Some(mut flight) = session.timeline.pilot.0.take() else { return };
    match flight.follow(session, false) {
        Some(()) => session.timeline.pilot.0 = Some(flight),
        None => flight.park(session),
    }
}

/// The selected key, or else the one nearest the playhead.
fn flown_key(session: &Session, camera: Entity) -> Option<usize> {
    track::selected_key(session).filter(|(selected, _)| *selected == camera).map(|(_, key)| key).or_else(
        || {
            let (path, now) =
                (session.active().world().get::<CameraTrack>(camera)?.path(), session.clock().time());
            let distances = path.times().iter().map(|time| (time - now).abs()).enumerate();
            distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(key, _)| key)
        },
    )
}

impl Flight {
    /// `None` once the camera or the viewport is gone, or the camera cannot be written.
    fn follow(&mut self, session: &mut Session, ending: bool) -> Option<()> {
        let camera = session.active().world().entity(self.camera)?;
        let (view, key) = (session.viewports.get(self.viewport)?.camera.view(), flown_key(session, camera));
        let at_rest = std::mem::replace(&mut self.last, view) == view && session.mouse_owner().is_none();
        if view != self.written && !at_rest && !ending {
            session.request_frame();
            return Some(());
        }
        if view != self.written {
            let written = write(session, camera, key, &view);
            let done = written.is_ok();
            session.report(written);
            done.then_some(())?;
        } else if self.read_at != Some((session.active().world().revision(), key)) {
            let view = match key {
                Some(key) => track::view_at_key(session, camera, key)?,
                None => {
                    let lens = Camera { zoom: 1.0, ..*session.active().world().get::<Camera>(camera)? };
                    let scene = session.active().scene();
                    let own = session
                        .animator()
                        .unmoved(scene, camera)
                        .map(|own| parent_frame(scene, camera) * own.to_affine());
                    lens.view(&own.unwrap_or_else(|| scene.world_transform(camera)))
                }
            };
            session.viewports.get_mut(self.viewport)?.camera.set_view(&view);
        }
        self.written = session.viewports.get(self.viewport)?.camera.view();
        self.last = self.written;
        self.read_at = Some((session.active().world().revision(), key));
        Some(())
    }

    fn park(self, session: &mut Session) {
        if let Some(viewport) = session.viewports.get_mut(self.viewport) {
            viewport.camera = self.parked;
        }
        session.notices.dismiss();
        session.request_frame();
    }
}

fn write(session: &mut Session, camera: Entity, key: Option<usize>, view: &View) -> CommandResult {
    const NAME: &str = "Pilot camera";
    let frame = parent_frame(session.active().scene(), camera);
    if let Some(key) = key {
        return track::edit_track(session, camera, NAME, |track| {
            track::capture(&mut track.keys[key], &frame, view)
        });
    }
    let (translation, rotation) = track::place_in(&frame, view);
    Ok(session.active_mut().edit(NAME, |edit| {
        if let Projection::Perspective { fov, .. } = view.projection {
            edit.update::<Camera>(camera, |lens| lens.fov = fov)?;
        }
        edit.set(camera, Transform { translation, rotation, ..edit.cloned(camera).unwrap_or_default() })
    })?)
}
