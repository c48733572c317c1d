//! Puts ready-made keys on the current camera's track.

use longshot_scene::View;
use longshot_scene::components::{Camera, Transform};
use longshot_scene::timeline::{CameraKey, CameraTrack, LookAt, PathShape, parent_frame};

use crate::timeline::{film, track};
use crate::{CommandResult, Session};

/// When new keys begin: at the playhead, or after the camera's last key if that is later.
pub(super) fn start(session: &Session) -> f64 {
    let track =
        track::keyed_camera(session).and_then(|camera| session.active().world().get::<CameraTrack>(camera));
    track.map_or(0.0, |track| track.duration()).max(session.clock().time())
}

/// Adds `keys`, which are in the world, from the time `start` on, as the undo step `name`. The camera waits until then
/// and cuts to the first. Without a camera it makes one.
pub(super) fn add(session: &mut Session, name: &str, start: f64, mut keys: Vec<CameraKey>) -> CommandResult {
    let (scene, camera) = (session.active().scene(), track::keyed_camera(session));
    let frame = camera.map(|camera| parent_frame(scene, camera)).unwrap_or_default();
    let turn = Transform::from_affine(&frame).rotation.inverse();
    for key in &mut keys {
        let looked_at = if let Some(LookAt::Point(point)) = &mut key.look_at { Some(point) } else { None };
        for point in [&mut key.position].into_iter().chain(&mut key.pivot).chain(looked_at) {
            *point = track::point_in(&frame, *point);
        }
        key.rotation = key.rotation.map(|rotation| turn * rotation);
    }
    let (count, first) = (keys.len(), keys.first_mut().ok_or("there are no keys to add")?);
    first.duration = 0.0;
    let placed = Transform { rotation: first.rotation.unwrap_or_default(), ..Transform::at(first.position) };
    let near = session.viewports.active().view().near().clamp(1e-6, View::DEFAULT_NEAR);
    let lens = Camera { fov: first.fov.unwrap_or(View::DEFAULT_FOV), near, ..Camera::default() };

    let mut track = camera.and_then(|camera| scene.world().cloned::<CameraTrack>(camera)).unwrap_or_default();
    let wait = start - track.duration();
    if wait > 0.0 {
        let waiting = |key: &CameraKey| CameraKey {
            duration: wait,
            pivot: None,
            path: PathShape::Straight,
            ..key.clone()
        };
        match track.keys.last().map(waiting) {
            Some(held) => track.keys.push(held),
            None => {
                track.keys.push(first.clone());
                *first = waiting(first);
            }
        }
    }
    track.keys.extend(keys);
    let (end, film) = (track.duration(), film::current(session));
    let camera = session.active_mut().edit(name, |edit| {
        let camera = camera.map_or_else(|| edit.spawn("Camera", None, (placed, lens)), Ok)?;
        film::make_room(edit, film, camera, end)?;
        edit.set(camera, track).map(|()| camera)
    })?;
    session.seek(start);
    let camera = session.active().world().name(camera);
    session.notify(format!("{name}: {count} keys of {camera}, from {start:.1} s to {end:.1} s"));
    Ok(())
}
