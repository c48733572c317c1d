//! Keying, editing, previewing and piloting, driven as a user would.

use glam::{DVec2, DVec3};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{Camera, Transform};
use longshot_scene::timeline::{CameraTrack, LookAt};
use serde_json::{Value, json};

use super::selected::{self, PropertyFocus};
use super::track;
use crate::Request;
use crate::desk::{Desk, assert_near};
use crate::input::Key;
use crate::overlay::Shape;

const EYES: [DVec3; 3] = [DVec3::new(-4.0, 1.0, 0.0), DVec3::new(0.0, 2.0, 3.0), DVec3::new(4.0, 1.0, 0.0)];

/// Three keys that look at the origin, seen from afar.
fn keyed() -> (Desk, Entity) {
    let mut desk = Desk::new();
    for eye in EYES {
        desk.look(eye, DVec3::ZERO);
        desk.tap(&[Key::K]);
    }
    desk.look(DVec3::Z * 20.0, DVec3::ZERO);
    let camera = desk.world().find("Camera").unwrap();
    (desk, camera)
}

fn track_of(desk: &Desk, camera: Entity) -> CameraTrack {
    desk.world().cloned(camera).unwrap()
}

fn call(desk: &mut Desk, method: &str, params: Value) -> Value {
    let line = json!({"id": 1, "method": method, "params": params}).to_string();
    serde_json::from_str(&crate::control::handle(desk, line.as_bytes(), &mut ()).unwrap()).unwrap()
}

fn texts(desk: &Desk) -> Vec<String> {
    let text = |shape: &Shape| if let Shape::Text { text, .. } = shape { Some(text.clone()) } else { None };
    desk.overlay(desk.viewports.main()).shapes().iter().filter_map(text).collect()
}

#[test]
fn k_makes_a_camera_and_keys_the_view_every_three_seconds() {
    let (mut desk, _) = keyed();
    let revision = desk.world().revision();
    for (eye, time) in EYES.into_iter().zip([0, 3, 6]) {
        let sampled = call(&mut desk, "sample", json!({"camera": "Camera", "time": time}))["result"].take();
        let vector = |name: &str| serde_json::from_value::<DVec3>(sampled[name].clone()).unwrap();
        assert_near(vector("position"), eye);
        assert_near(vector("forward"), -eye.normalize());
        assert_eq!(sampled["fov"], 60.0);
    }
    assert_eq!((desk.world().revision(), desk.clock().time()), (revision, 0.0));
    assert_eq!(texts(&desk), ["1", "2", "3"]);
    (0..3).for_each(|_| assert!(desk.undo().unwrap()));
    desk.send(&[]);
    assert!(desk.world().is_empty() && texts(&desk).is_empty());
}

#[test]
fn a_key_is_clicked_dragged_and_deleted_in_the_viewport() {
    let (mut desk, camera) = keyed();
    let (before, pixel) = (track_of(&desk, camera), desk.pixel_of(EYES[1]));
    desk.click(pixel);
    assert_eq!((track::selected_key(&desk), desk.document.steps_done()), (Some((camera, 1)), 3));

    let along_x = pixel + DVec2::X * 60.0;
    desk.drag(along_x, along_x + DVec2::new(50.0, 30.0));
    let moved = track_of(&desk, camera).keys[1].position - EYES[1];
    assert!(moved.x > 1.0 && moved.y == 0.0 && moved.z == 0.0, "{moved}");
    desk.tap(&[Key::Delete]);
    assert_eq!(track_of(&desk, camera).keys.len(), 2);
    (0..2).for_each(|_| assert!(desk.undo().unwrap()));
    assert_eq!(track_of(&desk, camera), before);
}

#[test]
fn delete_takes_the_key_that_was_stepped_to_and_not_its_selected_camera() {
    let (mut desk, camera) = keyed();
    let id = desk.world().id(camera);
    desk.selection.set([id]);
    [Key::RightBracket, Key::Delete, Key::Delete].into_iter().for_each(|key| desk.tap(&[key]));
    assert_eq!(
        Vec::from_iter(track_of(&desk, camera).keys.iter().map(|key| key.position)),
        [EYES[0], EYES[2]]
    );
}

#[test]
fn each_key_command_is_one_undo_step() {
    let (mut desk, camera) = keyed();
    let cube = desk.cube("Cube", DVec3::NEG_Y * 9.0);
    let here = desk.view().position;
    let mut after = |command: &str| {
        desk.selection.set([cube]);
        let steps = desk.document.steps_done();
        desk.run(command).unwrap();
        assert_eq!(desk.document.steps_done(), steps + 1, "{command}");
        track_of(&desk, camera)
    };
    assert_eq!(after("key_look_at_here").keys[2].look_at, Some(LookAt::Point(here)));
    assert_eq!(after("key_look_at_selection").keys[2].look_at, Some(LookAt::Entity(cube.into())));
    assert_eq!(after("key_clear_look_at").keys[2].look_at, None);
    assert_eq!(after("key_pivot_here").keys[2].pivot, Some(here));
    assert_eq!(after("key_clear_pivot").keys[2].pivot, None);
    assert_eq!(after("update_key").keys[2].position, here);
    let reordered = after("key_earlier");
    assert_eq!((reordered.keys[1].position, reordered.times().collect()), (here, vec![0.0, 3.0, 6.0]));
    assert!(after("even_speed").keys[1].duration > 3.1);
}

#[test]
fn retiming_leaves_later_keys_alone_unless_it_ripples() {
    let (desk, camera) = keyed();
    for (time, ripple, times) in
        [(1.0, false, [0.0, 1.0, 6.0]), (9.0, false, [0.0, 6.0, 6.0]), (9.0, true, [0.0, 9.0, 12.0])]
    {
        let mut track = track_of(&desk, camera);
        track::retime(&mut track, 1, time, ripple);
        assert_eq!(track.times().collect::<Vec<_>>(), times);
    }
}

#[test]
fn the_overlay_says_where_the_path_goes_through_something() {
    let (mut desk, _) = keyed();
    desk.cube("Pillar", EYES[1]);
    desk.send(&[]);
    assert!(texts(&desk).contains(&"Path goes through Pillar".into()));
    desk.undo().unwrap();
    desk.send(&[]);
    assert_eq!(desk.blocked_path(), []);
}

#[test]
fn preview_plays_without_overlays_and_gives_the_view_back() {
    let (mut desk, _) = keyed();
    desk.viewports.main_mut().camera.set_fov(35.0);
    let (own, revision) = (desk.view(), desk.world().revision());
    desk.hold(Key::P);
    (1..60).for_each(|_| desk.send(&[]));
    assert_near(desk.view().position, EYES[1]);
    assert!(desk.overlay(desk.viewports.main()).shapes().is_empty() && desk.needs_frame());
    desk.tap(&[Key::Escape]);
    assert_eq!((desk.view(), desk.world().revision(), desk.needs_frame()), (own, revision, false));
}

#[test]
fn a_piloted_flight_is_one_undo_step_and_the_view_comes_back() {
    let mut desk = Desk::new();
    let camera = desk.spawn("Camera", None, (Transform::at(DVec3::X * 9.0), Camera::default()));
    desk.selection.set([camera]);
    let own = desk.view();
    assert!(desk.inset_camera().is_some());
    desk.run("pilot_camera").unwrap();
    assert_eq!((desk.view().position, desk.inset_camera()), (DVec3::X * 9.0, None));
    desk.hold(Key::W);
    (0..3).for_each(|_| desk.send(&[]));
    desk.let_go(Key::W);
    assert_near(desk.transform(camera).translation, DVec3::new(9.0, 0.0, -1.0));
    desk.undo().unwrap();
    desk.send(&[]);
    assert_eq!((desk.view().position, desk.document.steps_done()), (DVec3::X * 9.0, 1));
    desk.tap(&[Key::Escape]);
    assert_eq!(desk.view(), own);
}

#[test]
fn an_entity_is_keyed_where_it_was_moved_to() {
    let mut desk = Desk::new();
    let cube = desk.cube("Cube", DVec3::ZERO);
    desk.selection.set([cube]);
    desk.tap(&[Key::I]);
    desk.seek(2.0);
    call(
        &mut desk,
        "set",
        json!({"entity": "Cube", "property": "Transform.translation", "value": [8, 0, 0]}),
    );
    desk.tap(&[Key::I]);
    desk.seek(1.0);
    assert_near(desk.transform(cube).translation, DVec3::X * 4.0);

    desk.run("timeline_loop").unwrap();
    desk.tap(&[Key::Space]);
    (0..30).for_each(|_| desk.send(&[]));
    assert_eq!((desk.clock().time(), desk.clock().is_paused()), (2.0, true));
}

/// A selected cube that goes from (1, 2, 3) at 0 s to (8, 0.5, 6) at 4 s, where it was last edited. The playhead is at 0.
fn keyed_cube() -> (Desk, Uuid) {
    let mut desk = Desk::new();
    let cube = desk.cube("Cube", DVec3::new(1.0, 2.0, 3.0));
    desk.selection.set([cube]);
    desk.tap(&[Key::I]);
    desk.seek(4.0);
    set(&mut desk, "Transform.translation", json!([8, 0.5, 6]));
    desk.tap(&[Key::I]);
    desk.seek(0.0);
    (desk, cube)
}

fn set(desk: &mut Desk, property: &str, value: Value) {
    let reply = call(desk, "set", json!({"entity": "Cube", "property": property, "value": value}));
    assert_eq!(reply.get("error"), None);
    desk.send(&[]);
}

#[test]
fn setting_part_of_a_keyed_value_keeps_the_rest_as_shown() {
    for (property, value, shown) in [
        ("Transform.translation.x", json!(-4), [-4.0, 2.0, 3.0]),
        ("Transform.translation[2]", json!(6), [1.0, 2.0, 6.0]),
        ("Transform.translation", json!([8, 0.5, 6]), [8.0, 0.5, 6.0]),
        ("Transform", json!({"scale": [2, 2, 2]}), [1.0, 2.0, 3.0]),
    ] {
        let (mut desk, cube) = keyed_cube();
        set(&mut desk, property, value);
        assert_near(desk.transform(cube).translation, shown.into());
    }
}

#[test]
fn taking_back_an_edit_of_a_keyed_value_shows_the_playheads_again() {
    let (mut desk, cube) = keyed_cube();
    let undo_to = |desk: &mut Desk, shown: [f64; 3]| {
        desk.tap(&[Key::LeftCtrl, Key::Z]);
        assert_near(desk.transform(cube).translation, shown.into());
    };
    set(&mut desk, "Transform.translation.x", json!(-4));
    set(&mut desk, "Transform.translation.y", json!(7));
    undo_to(&mut desk, [-4.0, 2.0, 3.0]);
    undo_to(&mut desk, [1.0, 2.0, 3.0]);

    set(&mut desk, "Transform.translation.x", json!(-4));
    desk.tap(&[Key::I]);
    (0..2).for_each(|_| undo_to(&mut desk, [1.0, 2.0, 3.0]));

    desk.look(DVec3::new(1.0, 2.0, 20.0), DVec3::new(1.0, 2.0, 3.0));
    desk.run("tool_move").unwrap();
    let along_x = desk.rect.size * 0.5 + DVec2::X * 60.0;
    desk.start_drag(along_x, along_x + DVec2::X * 50.0);
    let dragged = desk.transform(cube).translation;
    assert!(dragged.x > 2.0 && (dragged.y, dragged.z) == (2.0, 3.0), "{dragged}");
    desk.tap(&[Key::Escape]);
    assert_near(desk.transform(cube).translation, DVec3::new(1.0, 2.0, 3.0));
}

#[test]
fn moving_a_tracked_camera_moves_its_key_at_the_playhead() {
    let (mut desk, camera) = keyed();
    let (before, id) = (track_of(&desk, camera), desk.world().id(camera));
    desk.selection.set([id]);
    desk.seek(3.0);
    desk.run("tool_move").unwrap();
    let along_x = desk.pixel_of(EYES[1]) + DVec2::X * 60.0;
    desk.drag(along_x, along_x + DVec2::X * 50.0);
    let moved = track_of(&desk, camera);
    assert!(moved.keys.len() == 3 && moved.keys[1].position.x > 1.0, "{moved:?}");
    assert_near(desk.transform(id).translation, moved.keys[1].position);
    desk.undo().unwrap();
    assert_eq!(track_of(&desk, camera), before);

    desk.seek(8.0);
    desk.run("move_to_view").unwrap();
    assert_eq!(track_of(&desk, camera).times().collect::<Vec<_>>(), [0.0, 3.0, 6.0, 8.0]);
    assert_near(desk.transform(id).translation, desk.view().position);
    desk.run("next_key").unwrap();
    desk.run("previous_key").unwrap();
    desk.run("key_look_at_here").unwrap();
    assert!(desk.run("aim_with_view").unwrap_err().to_string().contains("look-at"));
}

#[test]
fn a_key_is_pasted_onto_the_selected_entities_or_refused_whole() {
    let (mut desk, cube) = keyed_cube();
    let focus = PropertyFocus { entity: cube, property: "Transform.translation".into(), key: Some(1) };
    selected::pick_property(&mut desk, focus);
    desk.run("copy").unwrap();
    let Some(Request::SetClipboard(text)) = desk.take_requests().pop() else { panic!("nothing was copied") };
    let (other, bare) = (desk.cube("Other", DVec3::ZERO), desk.spawn("Bare", None, ()));
    let revision = desk.document.steps_done();
    desk.selection.set([other, bare]);
    desk.paste(&text);
    assert!(desk.notices.current().unwrap().text.contains("Bare: there is no Transform"));
    assert_eq!(desk.document.steps_done(), revision);
    desk.selection.set([other]);
    desk.paste(&text);
    assert_near(desk.transform(other).translation, DVec3::new(8.0, 0.5, 6.0));
}
