//! Showing a scene camera in a viewport, for Preview and for Play. The viewport's own camera is not touched,
//! so leaving gives back its pose and field of view.

use longshot_ecs::{Entity, Uuid};
use longshot_scene::timeline::main_camera;

use super::track;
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
    if !session.document.is_running() && session.animator().duration() > 0.0 {
        session.seek(0.0);
        session.update_clock(|clock| clock.set_paused(false));
    }
    show(session);
    session.notify("Previewing: Escape to leave");
    Ok(())
}

/// Returns whether there was a preview to leave.
pub(super) fn leave(session: &mut Session) -> bool {
    let was_on = session.timeline.preview.camera.take().is_some();
    if was_on && !session.document.is_running() {
        session.update_clock(|clock| clock.set_paused(true));
        session.notices.dismiss();
    }
    show(session);
    was_on
}

/// The viewport that looks through a scene camera, and that camera.
pub(super) fn shown_camera(session: &Session) -> Option<(ViewportId, Entity)> {
    let previewed = session.timeline.preview.camera.and_then(|(viewport, id)| {
        session
            .viewports
            .get(viewport)
            .and(session.active().world().entity(id))
            .map(|camera| (viewport, camera))
    });
    previewed.or_else(|| Some((ViewportId::MAIN, gameplay_camera(session)?)))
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
