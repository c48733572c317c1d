//! Remembers each scene's views in the user's own folder, never in the scene.

use std::path::{Path, PathBuf};

use longshot_scene::{View, timeline};
use serde::{Deserialize, Serialize};

use super::pose::Pose;
use super::{BOOKMARKS, EditorCamera};
use crate::{Notice, Session, folders};

/// Views are stored this long after they last changed, so that a crash loses little.
const REST_SECONDS: f64 = 2.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RememberedCamera {
    viewport: u32,
    pose: Pose,
    speed: f64,
    bookmarks: [Option<Pose>; BOOKMARKS],
}

#[derive(Debug, Serialize, Deserialize)]
struct ViewsFile {
    /// For whoever reads the folder; the file's name is what finds it.
    scene: String,
    cameras: Vec<RememberedCamera>,
}

/// The cameras as last seen, and since when they have waited to be stored.
#[derive(Default)]
pub(crate) struct Memory {
    seen: Vec<RememberedCamera>,
    changed: Option<std::time::Instant>,
}

pub(crate) fn register(session: &mut Session) {
    session.hooks.document_replaced.push(recall);
    session.hooks.shut_down.push(remember);
    session.hooks.step.push(|session, _| remember_at_rest(session));
}

fn cameras(session: &Session) -> impl Iterator<Item = RememberedCamera> {
    session.viewports.iter().map(|viewport| {
        let EditorCamera { pose, frame, speed, bookmarks, .. } = viewport.camera;
        RememberedCamera { viewport: viewport.id.0, pose: frame.to_world(pose), speed, bookmarks }
    })
}

/// `None` for a scene that could not be opened again.
fn scene_name(session: &Session) -> Option<&Path> {
    session.document.source().or(session.document.named().map(|named| Path::new(named.name)))
}

/// The scene's own file, and that of its views.
fn paths(session: &Session) -> Option<(PathBuf, PathBuf)> {
    let scene = scene_name(session)?;
    let scene = scene.canonicalize().unwrap_or_else(|_| scene.into());
    let hash = xxhash_rust::xxh3::xxh3_64(scene.as_os_str().as_encoded_bytes());
    Some((scene, session.folders.state.join("views").join(format!("{hash:016x}.json"))))
}

pub(crate) fn remember(session: &mut Session) {
    session.view_memory.changed = None;
    if let Some((scene, path)) = paths(session) {
        folders::store(
            &path,
            &ViewsFile { scene: scene.display().to_string(), cameras: cameras(session).collect() },
        );
    }
}

fn remember_at_rest(session: &mut Session) {
    if !cameras(session).eq(session.view_memory.seen.iter().cloned()) {
        let mut seen = std::mem::take(&mut session.view_memory.seen);
        seen.clear();
        seen.extend(cameras(session));
        session.view_memory =
            Memory { seen, changed: scene_name(session).map(|_| std::time::Instant::now()) };
    }
    match session.view_memory.changed.map(|at| REST_SECONDS - at.elapsed().as_secs_f64()) {
        Some(left) if left > 0.0 => session.wake_in(left),
        Some(_) => remember(session),
        None => {}
    }
}

fn recall(session: &mut Session) {
    let file = paths(session).map(|(_, path)| folders::load::<ViewsFile>(&path)).transpose();
    let file = file.inspect_err(|set_aside| session.notices.post(Notice::warning(set_aside.to_string())));
    let mut remembered = file.ok().flatten().flatten().map_or_else(Vec::new, |file| file.cameras);
    remembered.retain(|camera| camera.pose.is_sound());
    let mut first = None;
    for id in session.viewports.iter().map(|viewport| viewport.id).collect::<Vec<_>>() {
        let camera = match remembered.iter().find(|camera| camera.viewport == id.0) {
            Some(camera) => restored(camera),
            None => first.get_or_insert_with(|| first_camera(session)).clone(),
        };
        if let Some(viewport) = session.viewports.get_mut(id) {
            (viewport.camera, viewport.shown) = (camera, None);
        }
    }
    let seen = cameras(session).collect();
    session.view_memory = Memory { seen, changed: None };
}

fn restored(remembered: &RememberedCamera) -> EditorCamera {
    let bookmarks = remembered.bookmarks.map(|bookmark| bookmark.filter(Pose::is_sound));
    let mut camera = EditorCamera { pose: remembered.pose, bookmarks, ..EditorCamera::default() };
    camera.set_speed(remembered.speed);
    camera
}

/// For a scene never seen before: through its first camera, else framing all of it.
pub(super) fn first_camera(session: &Session) -> EditorCamera {
    let (scene, mut camera) = (session.document.scene(), EditorCamera::default());
    if let Some((eye, target)) = session.document.named().and_then(|named| named.first_view) {
        camera.look_at(eye, target);
    } else if let Some(view) = timeline::main_camera(scene.world()).and_then(|entity| scene.view_of(entity)) {
        camera.set_view(&view);
    } else if let Some(bounds) = scene.subject_bounds().non_empty() {
        camera.look_at(View::framing(&bounds, camera.fov(), 1.0).position, bounds.centre());
    }
    camera
}
