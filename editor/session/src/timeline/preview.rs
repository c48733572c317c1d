//! Showing a scene camera in a viewport, for Preview and for Play. The viewport's own camera is not touched,
//! so leaving gives back its pose and field of view.

use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::Camera;
use longshot_scene::timeline::{Seen, Shot, Showing, main_camera};

use super::{film, track};
use crate::{CommandResult, Session, ViewportId};

#[derive(Default)]
pub(super) struct Preview {
    camera: Option<(ViewportId, Uuid)>,
    /// The viewport that was last given a scene camera's view.
    shown_in: Option<ViewportId>,
}

pub(super) fn is_on(session: &Session) -> bool {
    session.timeline.preview.camera.is_some()
}

pub(super) fn viewport(session: &Session) -> Option<ViewportId> {
    session.timeline.preview.camera.map(|(viewport, _)| viewport)
}

pub(super) fn toggle(session: &mut Session) -> CommandResult {
    if leave(session) {
        return Ok(());
    }
    let camera = track::current_camera(session).ok_or("there is no camera to preview: press K to key one")?;
    super::pilot::leave(session);
    session.timeline.preview.camera =
        Some((session.viewports.active().id, session.active().world().id(camera)));
    session.pose_scene();
    if !session.document.is_running() && film::length(session) > 0.0 {
        super::transport::play(session);
    }
    show(session);
    session.notify("Previewing: Escape to leave");
    Ok(())
}

/// Returns whether there was a preview to leave.
pub(super) fn leave(session: &mut Session) -> bool {
    let was_on = session.timeline.preview.camera.take().is_some();
    if was_on && !session.document.is_running() {
        super::transport::pause(session);
        session.notices.dismiss();
    }
    show(session);
    was_on
}

/// The viewport that looks through a scene camera, and that camera.
pub(super) fn shown_camera(session: &Session) -> Option<(ViewportId, Entity)> {
    let previewed = session.timeline.preview.camera.and_then(|(viewport, own)| {
        session.viewports.get(viewport)?;
        let of_film = showing(session, viewport).and_then(|showing| camera_of(session, &showing.shot));
        Some((viewport, of_film.or_else(|| session.active().world().entity(own))?))
    });
    previewed.or_else(|| Some((ViewportId::MAIN, gameplay_camera(session)?)))
}

fn showing(session: &Session, id: ViewportId) -> Option<Showing> {
    (viewport(session) == Some(id)).then(|| film::showing(session, session.clock().time()))?
}

fn camera_of(session: &Session, seen: &Seen) -> Option<Entity> {
    let world = session.active().world();
    world.entity(seen.camera).filter(|camera| world.has::<Camera>(*camera))
}

/// How a viewport that previews a film mixes its shots.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Mix {
    /// The index of the shot that it shows. Nothing of one picture may reach the next when this changes.
    pub shot: usize,
    /// During a dissolve, what the shot before sees, and its share of the picture.
    pub outgoing: Option<(Shot, f64)>,
    /// Below 1 during a fade, and 0 for a shot without a camera.
    pub brightness: f64,
}

impl Session {
    /// `None` unless the viewport previews a film with shots.
    pub fn mix_in(&self, viewport: ViewportId) -> Option<Mix> {
        let Showing { shot, outgoing, brightness } = showing(self, viewport)?;
        let outgoing = outgoing.and_then(|(seen, share)| {
            Some((self.animator().shot(self.active().scene(), camera_of(self, &seen)?)?, share))
        });
        let brightness = camera_of(self, &shot).map_or(0.0, |_| brightness);
        Some(Mix { shot: shot.index, outgoing, brightness })
    }
}

/// The camera that the main viewport shows during Play.
fn gameplay_camera(session: &Session) -> Option<Entity> {
    let playback = &session.timeline.playback;
    playback.running.filter(|_| !playback.stepped_out)?;
    main_camera(session.document.world())
}

pub(super) fn show(session: &mut Session) {
    let shown = shown_camera(session)
        .and_then(|(viewport, camera)| Some((viewport, session.active().scene().view_of(camera)?)));
    let preview = &mut session.timeline.preview;
    if shown.is_none() {
        preview.camera = None;
    }
    let before = std::mem::replace(&mut preview.shown_in, shown.map(|(viewport, _)| viewport));
    if let Some(viewport) = before.and_then(|id| session.viewports.get_mut(id)) {
        viewport.shown = None;
    }
    if let Some((id, view)) = shown
        && let Some(viewport) = session.viewports.get_mut(id)
    {
        viewport.shown = Some(view);
    }
}
