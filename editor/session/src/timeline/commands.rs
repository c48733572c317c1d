//! The timeline's commands.

use glam::DAffine3;
use longshot_scene::View;
use longshot_scene::components::Transform;
use longshot_scene::timeline::{CameraKey, CameraTrack, LookAt};

use super::{auto_key, clipboard, pilot, preview, properties, selected, shaping, shots, track, transport};
use crate::{Command, CommandResult, Session};

const MENU: &str = "Film";
const KEY_MENU: &str = "Film/Selected Key";
pub(super) const NO_CAMERA: &str = "there is no camera; Film > Add Camera Key makes one";
const NO_KEY: &str = "no camera key is selected";

pub(super) fn register(session: &mut Session) {
    let commands = [cameras(), keys(), shaping::commands(), shots::commands(), transport::commands()];
    commands.into_iter().flatten().for_each(|command| session.commands.add(command));
    edit_keys_too(session);
}

fn has_camera(session: &Session) -> bool {
    track::current_camera(session).is_some()
}

fn has_key(session: &Session) -> bool {
    track::selected_key(session).is_some()
}

fn key_has(session: &Session, test: fn(&CameraKey) -> bool) -> bool {
    track::selected_key(session).is_some_and(|(camera, index)| {
        session.active().world().get::<CameraTrack>(camera).is_some_and(|track| test(&track.keys[index]))
    })
}

fn cameras() -> Vec<Command> {
    let even_speed = |session: &mut Session| {
        let camera = track::current_camera(session).ok_or("there is no camera")?;
        track::edit_track(session, camera, "Even speed", CameraTrack::even_speed)
    };
    let has_path = |session: &Session| {
        let track = track::current_camera(session)
            .and_then(|camera| session.active().world().get::<CameraTrack>(camera));
        track.is_some_and(|track| track.keys.len() > 1)
    };
    vec![
        Command::new("add_camera_key", "Add Camera Key", track::add_key)
            .help("Key the view at the playhead, or from the last key 3 s later. Makes a Camera if there is none.")
            .menu(MENU)
            .keys(&["K"])
            .needs(|session| session.viewports.active().shown.is_none(), "the view is a scene camera's"),
        Command::new("key_transform", "Key Selection's Transform", key_transforms)
            .help("Key the position, rotation and scale of the selection at the playhead.")
            .menu(MENU)
            .keys(&["I"])
            .needs(|session| !session.selection.is_empty(), "nothing is selected"),
        Command::new("key_visibility", "Hide or Show from Here", properties::switch_visibility)
            .help("Key the selection's visibility at the playhead, as the opposite of what it is there.")
            .menu(MENU)
            .keys(&["Shift+I"])
            .needs(|session| !session.selection.is_empty(), "nothing is selected"),
        auto_key::command().menu(MENU),
        Command::new("even_speed", "Even Speed", even_speed)
            .help("Retime the camera's keys so that it moves at one speed.")
            .menu(MENU)
            .needs(has_path, "the camera has fewer than two keys"),
        Command::new("preview", "Preview", preview::toggle)
            .help("Play the film from the playhead, in the viewport.")
            .menu(MENU)
            .group(2)
            .keys(&["P"])
            .needs(has_camera, NO_CAMERA)
            .checked(preview::is_on),
        Command::new("pilot_camera", "Pilot Camera", pilot::toggle)
            .help("Look through the camera and move it, or its selected key, by flying.")
            .menu(MENU)
            .group(2)
            .keys(&["Shift+P"])
            .needs(has_camera, NO_CAMERA)
            .checked(pilot::is_piloting),
    ]
}

fn keys() -> Vec<Command> {
    let on_key = |id: &str, label: &'static str, change: fn(&mut CameraKey, &DAffine3, &View)| {
        Command::new(id, label, move |session| track::edit_key(session, label, change)).needs(has_key, NO_KEY)
    };
    let look_at_selection = |session: &mut Session| {
        let target = track::look_at_candidate(session);
        track::edit_key(session, "Look at selection", |key, _, _| key.look_at = target)
    };
    let reorder = |id: &str, label: &str, later: bool| {
        Command::new(id, label, move |session| track::reorder(session, later))
            .group(3)
            .needs(has_key, NO_KEY)
            .needs(move |session| track::neighbour(session, later).is_some(), "the key is at the end")
    };
    let commands = [
        on_key("update_key", "Update from View", track::capture)
            .help("Give the key the current view's position, direction and field of view.")
            .keys(&["Shift+K"]),
        Command::new("go_to_key", "Go to Key", track::go_to_key)
            .help("Put the view where the key is.")
            .needs(has_key, NO_KEY),
        Command::new("key_look_at_selection", "Look at Selection", look_at_selection)
            .help("On the way to this key, look at the centre of the selected entity.")
            .group(1)
            .needs(has_key, NO_KEY)
            .needs(|session| track::look_at_candidate(session).is_some(), "nothing is selected to look at"),
        on_key("key_look_at_here", "Look at Camera Position", |key, frame, view| {
            key.look_at = Some(LookAt::Point(track::point_in(frame, view.position)));
        })
        .help("On the way to this key, look at the point where the view is now.")
        .group(1),
        on_key("key_clear_look_at", "Clear Look-at", |key, _, _| key.look_at = None)
            .group(1)
            .needs(|session| key_has(session, |key| key.look_at.is_some()), "the key has no look-at"),
        on_key("key_pivot_here", "Pivot at Camera Position", |key, frame, view| {
            key.pivot = Some(track::point_in(frame, view.position));
        })
        .help("On the way to this key, sweep round the point where the view is now.")
        .group(2),
        on_key("key_clear_pivot", "Clear Pivot", |key, _, _| key.pivot = None)
            .group(2)
            .needs(|session| key_has(session, |key| key.pivot.is_some()), "the key has no pivot"),
        reorder("key_earlier", "Move Earlier", false).help("Swap the key with the one before."),
        reorder("key_later", "Move Later", true).help("Swap the key with the one after."),
        Command::new("delete_key", "Delete Key", selected::delete)
            .group(3)
            .needs(|session| !selected::keys(session).is_empty(), "no key is selected"),
    ];
    commands.map(|command| command.menu(KEY_MENU)).into()
}

fn key_transforms(session: &mut Session) -> CommandResult {
    let world = session.active().world();
    let placed = session
        .selection
        .ids()
        .filter_map(|id| world.entity(id))
        .filter(|entity| world.has::<Transform>(*entity));
    let fields = ["Transform.translation", "Transform.rotation", "Transform.scale"];
    let keyed: Vec<_> = placed.flat_map(|entity| fields.map(|field| (entity, field))).collect();
    if keyed.is_empty() {
        return Err("nothing selected has a Transform".into());
    }
    properties::key_properties(session, &keyed)
}

/// The Edit menu acts on a key if that is what was selected last.
fn edit_keys_too(session: &mut Session) {
    let cut = |session: &mut Session| clipboard::copy(session).and_then(|()| selected::delete(session));
    type Run = fn(&mut Session) -> CommandResult;
    let on_keys: [(_, Run); 4] = [
        ("cut", cut),
        ("copy", clipboard::copy),
        ("duplicate", clipboard::duplicate),
        ("delete", selected::delete),
    ];
    for (id, run) in on_keys {
        if let Some(command) = session.commands.get(id).cloned() {
            session.commands.add(command.unless(selected::comes_first, run));
        }
    }
}
