//! Editing camera tracks. Each function here is one undo step.

use glam::{DAffine3, DQuat, DVec3};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{Camera, Transform};
use longshot_scene::timeline::{
    CameraKey, CameraTrack, Easing, LookAt, PathShape, Shots, Wrap, is_stowaway, main_camera, parent_frame,
};
use longshot_scene::{Projection, View};

use super::properties::SAME_TIME;
use super::sheet::TrackRef;
use super::{film, selected};
use crate::{CommandResult, Session};

/// The camera whose track was worked on last, and the selected key of that track.
#[derive(Default)]
pub(super) struct Focus {
    camera: Option<Uuid>,
    key: Option<usize>,
    /// Whether the key was picked out, rather than just made.
    clicked: bool,
}

/// That of the key that was picked, the selected one, the one that the film shows at the playhead, or the last used.
fn chosen_camera(session: &Session) -> Option<Entity> {
    let (world, focus) = (session.active().world(), &session.timeline.focus);
    let picked = focus.camera.filter(|_| focus.key.is_some() && selected::is_picked(session));
    let named = [picked, session.selection.primary(), on_screen(session), focus.camera].into_iter().flatten();
    let usable = |entity: &Entity| world.has::<Camera>(*entity) && !world.is_template(*entity);
    named.filter_map(|id| world.entity(id)).find(usable)
}

/// The camera that commands act on: the one that was chosen, or else the main one.
pub fn current_camera(session: &Session) -> Option<Entity> {
    chosen_camera(session).or_else(|| main_camera(session.active().world()))
}

/// The camera that new keys go to. `None` asks for a new one, rather than one that merely came with a model.
pub(super) fn keyed_camera(session: &Session) -> Option<Entity> {
    let world = session.active().world();
    chosen_camera(session).or_else(|| main_camera(world).filter(|&camera| !is_stowaway(world, camera)))
}

/// The film's camera at the playhead, unless the last used one has its selected key there, or is not in the film yet.
fn on_screen(session: &Session) -> Option<Uuid> {
    let (world, now) = (session.active().world(), session.clock().time());
    let film = world.get::<Shots>(film::current(session)?)?;
    let focus = &session.timeline.focus;
    let goes_on = focus.camera.and_then(|id| {
        let track = world.get::<CameraTrack>(world.entity(id)?)?;
        let is_on_key = focus.key.is_some() && key_at(&track, now) == focus.key;
        Some(is_on_key || film.shots.iter().all(|take| take.camera.0 != id))
    });
    film.at(now).filter(|_| goes_on != Some(true)).map(|showing| showing.shot.camera.0)
}

/// The camera and the index of the selected key.
pub fn selected_key(session: &Session) -> Option<(Entity, usize)> {
    let (focus, world) = (&session.timeline.focus, session.active().world());
    let (camera, index) = (world.entity(focus.camera?)?, focus.key?);
    let exists = world.get::<CameraTrack>(camera).is_some_and(|track| index < track.keys.len());
    (exists && current_camera(session) == Some(camera)).then_some((camera, index))
}

/// Selects a key, so that the gizmo and Delete act on it. The selected entities stay selected.
pub fn select_key(session: &mut Session, camera: Entity, index: usize) {
    let track = TrackRef { entity: session.active().world().id(camera), property: None };
    selected::pick_keys(session, vec![track.key(index)]);
}

pub(super) fn focus_key(session: &mut Session, camera: Entity, index: usize) {
    focus(session, camera, Some(index));
    session.timeline.focus.clicked = true;
}

/// Makes `camera` the current one, even in place of another that is selected.
pub(super) fn work_on(session: &mut Session, camera: Entity) {
    focus(session, camera, None);
    let world = session.active().world();
    if session.selection.primary().and_then(|id| world.entity(id)).is_some_and(|one| world.has::<Camera>(one))
    {
        session.selection.set([world.id(camera)]);
    }
}

/// The selected key, if it rather than the selection has the gizmo.
pub fn key_in_hand(session: &Session) -> Option<(Entity, usize)> {
    let is_picked = selected::is_picked(session) && session.timeline.focus.clicked;
    selected_key(session).filter(|_| session.selection.is_empty() || is_picked)
}

/// The camera whose key was clicked, or else the selected entity.
pub(super) fn inspected(session: &Session) -> Option<Entity> {
    let clicked = key_in_hand(session).filter(|_| session.timeline.focus.clicked).map(|(camera, _)| camera);
    clicked.or_else(|| session.active().world().entity(session.selection.primary()?))
}

/// Leaves no key selected.
pub(crate) fn deselect_key(session: &mut Session) {
    session.timeline.focus.key = None;
    selected::let_go(session);
}

fn focus(session: &mut Session, camera: Entity, key: Option<usize>) {
    session.timeline.focus = Focus { camera: Some(session.active().world().id(camera)), key, clicked: false };
    selected::show_property(session, None);
}

/// Changes the track of `camera` in one undo step.
pub(crate) fn edit_track(
    session: &mut Session,
    camera: Entity,
    name: &str,
    change: impl FnOnce(&mut CameraTrack),
) -> CommandResult {
    session.active_mut().edit(name, |edit| edit.update(camera, change))?;
    session.pose_scene();
    Ok(())
}

/// Sets the easing of a key, and of the others in its smooth run, which one easing shapes as a whole.
pub fn set_easing(track: &mut CameraTrack, index: usize, easing: Easing) {
    let run = track.path().run_of(index);
    track
        .keys
        .iter_mut()
        .enumerate()
        .filter(|(key, _)| *key == index || run.contains(key))
        .for_each(|(_, key)| key.easing = easing);
}

/// The time in the track's first cycle that shows the same as `time`. One that does not repeat goes on past its end.
pub(super) fn time_within(track: &CameraTrack, time: f64) -> f64 {
    let repeats = track.wrap != Wrap::Once && track.duration() > 0.0;
    if repeats { longshot_animation::Wrap::from(track.wrap).apply(time, track.duration()) } else { time }
}

/// The index of the key at `time`; at a cut, of the one that is shown.
pub(super) fn key_at(track: &CameraTrack, time: f64) -> Option<usize> {
    track.times().enumerate().filter(|(_, at)| (at - time).abs() < SAME_TIME).last().map(|(index, _)| index)
}

/// Puts `key` at `time`, in place of any that is there, and gives its index. The others keep their times.
pub(super) fn put_key(track: &mut CameraTrack, time: f64, key: CameraKey) -> usize {
    if let Some(index) = key_at(track, time) {
        track.keys[index] = CameraKey { duration: track.keys[index].duration, ..key };
        return index;
    }
    let before = track.times().enumerate().take_while(|(_, at)| *at < time).last();
    let (index, duration) = before.map_or((0, 0.0), |(index, at)| (index + 1, time - at));
    if let Some(next) = track.keys.get_mut(index) {
        next.duration = (next.duration - duration).max(0.0);
    }
    track.keys.insert(index, CameraKey { duration, ..key });
    index
}

/// A view as a place in the frame that a camera's keys are in.
pub(super) fn place_in(frame: &DAffine3, view: &View) -> (DVec3, DQuat) {
    (
        point_in(frame, view.position),
        (Transform::from_affine(frame).rotation.inverse() * view.rotation).normalize(),
    )
}

pub(super) fn point_in(frame: &DAffine3, point: DVec3) -> DVec3 {
    longshot_scene::timeline::point_in(frame, point).unwrap_or_default()
}

/// Gives `key` the position, orientation and field of view of `view`.
pub(super) fn capture(key: &mut CameraKey, frame: &DAffine3, view: &View) {
    let (position, rotation) = place_in(frame, view);
    (key.position, key.rotation) = (position, Some(rotation));
    if let Projection::Perspective { fov, .. } = view.projection {
        key.fov = Some(fov);
    }
}

/// Keys the view at the playhead. From the last key it goes on to a new one, and takes the playhead along.
pub(super) fn add_key(session: &mut Session) -> CommandResult {
    let (view, camera) = (session.viewports.active().camera.view(), keyed_camera(session));
    let frame = camera.map_or(DAffine3::IDENTITY, |camera| parent_frame(session.active().scene(), camera));
    let mut track =
        camera.and_then(|camera| session.active().world().cloned::<CameraTrack>(camera)).unwrap_or_default();
    let (now, end) = (session.clock().time(), track.duration());
    let appends = !track.keys.is_empty() && session.snap(now) == session.snap(end);
    let time = if appends { end + session.snap(CameraKey::DEFAULT_DURATION) } else { now };
    let time = track.times().find(|at| !appends && session.snap(*at) == session.snap(now)).unwrap_or(time);
    // A key on the way somewhere keeps what that way looks at and sweeps round.
    let on_the_way = key_at(&track, time).or_else(|| track.times().position(|at| at > time));
    let mut key = on_the_way.map_or_else(
        || {
            let easing = track.keys.last().map_or(Easing::Natural, |last| last.easing);
            CameraKey { easing, path: PathShape::Smooth, ..CameraKey::default() }
        },
        |like| track.keys[like].clone(),
    );
    if key_at(&track, time).is_none() {
        // These belong to the next key's moment, so the new one takes what is shown at its own.
        let shot = camera.and_then(|camera| session.animator().shot(session.active().scene(), camera));
        key.focus_distance = key.focus_distance.and(shot.and_then(|shot| shot.focus_distance));
        key.exposure = key.exposure.and(shot.and_then(|shot| shot.exposure));
    }
    capture(&mut key, &frame, &view);
    if track.keys.is_empty() {
        // A track begins at 0, so the camera waits there for a later first key.
        put_key(&mut track, 0.0, key.clone());
        key.path = if time < SAME_TIME { key.path } else { PathShape::Straight };
    }
    let index = put_key(&mut track, time, key);
    super::staging::zoom::notice(session.active().scene(), &frame, &mut track, index);
    let film = film::current(session);
    let camera = session.active_mut().edit("Add camera key", |edit| {
        let placed = Transform { translation: view.position, rotation: view.rotation, ..Transform::IDENTITY };
        let camera =
            camera.map_or_else(|| edit.spawn("Camera", None, (placed, super::shots::lens_of(&view))), Ok)?;
        film::make_room(edit, film, camera, time)?;
        edit.set(camera, track).map(|()| camera)
    })?;
    focus(session, camera, Some(index));
    session.update_clock(|clock| clock.set_paused(clock.is_paused() || appends));
    session.seek(time);
    session.notify(format!("Key {} of {} at {time:.1} s", index + 1, session.active().world().name(camera)));
    Ok(())
}

/// Changes the selected key, given the frame that it is in and the editor's view.
pub(super) fn edit_key(
    session: &mut Session,
    name: &str,
    change: impl FnOnce(&mut CameraKey, &DAffine3, &View),
) -> CommandResult {
    let (camera, index) = selected_key(session).ok_or("select a camera key first")?;
    let (frame, view) =
        (parent_frame(session.active().scene(), camera), session.viewports.active().camera.view());
    edit_track(session, camera, name, |track| change(&mut track.keys[index], &frame, &view))
}

/// The selected entity, if a key of the current camera could look at it.
pub(super) fn look_at_candidate(session: &Session) -> Option<LookAt> {
    let (world, id) = (session.active().world(), session.selection.primary()?);
    (!world.is_within(world.entity(id)?, current_camera(session)?)).then_some(LookAt::Entity(id.into()))
}

/// The index that the selected key would have after moving one place earlier or later.
pub(super) fn neighbour(session: &Session, later: bool) -> Option<usize> {
    let (camera, index) = selected_key(session)?;
    let count = session.active().world().get::<CameraTrack>(camera)?.keys.len();
    if later { Some(index + 1).filter(|next| *next < count) } else { index.checked_sub(1) }
}

pub(super) fn reorder(session: &mut Session, later: bool) -> CommandResult {
    let ((camera, index), other) =
        selected_key(session).zip(neighbour(session, later)).ok_or("the key is at the end")?;
    edit_track(session, camera, "Reorder camera keys", |track| {
        // The places change, and the timing stays.
        let durations = [index, other].map(|key| track.keys[key].duration);
        track.keys.swap(index, other);
        (track.keys[index].duration, track.keys[other].duration) = durations.into();
    })?;
    select_key(session, camera, other);
    Ok(())
}

/// What the camera sees at a key, before zoom.
pub(super) fn view_at_key(session: &mut Session, camera: Entity, index: usize) -> Option<View> {
    let track = session.active().world().cloned::<CameraTrack>(camera)?;
    let (time, key) = (*track.path().times().get(index)?, &track.keys[index]);
    let mut view = session.sample_camera(camera, time)?.view;
    let frame = parent_frame(session.active().scene(), camera);
    // At a cut, or where a track loops, the time alone leads to another key.
    view.position = frame.transform_point3(key.position);
    if let Some(rotation) = key.rotation.filter(|_| key.look_at.is_none()) {
        view.rotation = (Transform::from_affine(&frame).rotation * rotation).normalize();
    }
    if let (Projection::Perspective { fov, .. }, Some(keyed)) = (&mut view.projection, key.fov) {
        *fov = keyed;
    }
    Some(view)
}

pub(super) fn go_to_key(session: &mut Session) -> CommandResult {
    let view = selected_key(session).and_then(|(camera, index)| view_at_key(session, camera, index));
    session.viewports.active_mut().camera.set_view(&view.ok_or("select a camera key first")?);
    Ok(())
}

/// Selects the first key after the playhead, or the last before it, and moves the playhead there.
pub(super) fn jump(session: &mut Session, later: bool) -> CommandResult {
    let camera = current_camera(session).ok_or("there is no camera")?;
    let path =
        session.active().world().get::<CameraTrack>(camera).map(|track| track.path()).unwrap_or_default();
    let (now, mut times) = (session.clock().time(), path.times().iter().copied().enumerate());
    let found =
        if later { times.find(|(_, time)| *time > now) } else { times.rfind(|(_, time)| *time < now) };
    if let Some((index, time)) = found {
        focus(session, camera, Some(index));
        if session.selection.ids().eq([session.active().world().id(camera)]) {
            select_key(session, camera, index);
        }
        session.seek(time);
    }
    Ok(())
}
