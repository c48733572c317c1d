//! Keying, editing, previewing and piloting, driven as a user would.

mod cutting;
mod keys;

use glam::{DVec2, DVec3};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{Camera, Transform};
use longshot_scene::timeline::{CameraTrack, LookAt};
use serde_json::{Value, json};

use super::selected::{self, PropertyFocus};
use super::track;
use crate::Request;
use crate::input::Key;
use crate::overlay::Shape;
use crate::test_editor::{TestEditor, assert_near};

const EYES: [DVec3; 3] = [DVec3::new(-4.0, 1.0, 0.0), DVec3::new(0.0, 2.0, 3.0), DVec3::new(4.0, 1.0, 0.0)];

/// Three keys that look at the origin, seen from afar. The playhead is on the last.
fn keyed() -> (TestEditor, Entity) {
    let mut editor = TestEditor::new();
    for eye in EYES {
        editor.look(eye, DVec3::ZERO);
        editor.tap(&[Key::K]);
    }
    editor.look(DVec3::Z * 20.0, DVec3::ZERO);
    let camera = editor.world().find("Camera").unwrap();
    (editor, camera)
}

fn track_of(editor: &TestEditor, camera: Entity) -> CameraTrack {
    editor.world().cloned(camera).unwrap()
}

fn call(editor: &mut TestEditor, method: &str, params: Value) -> Value {
    let line = json!({"id": 1, "method": method, "params": params}).to_string();
    serde_json::from_str(&crate::control::handle(editor, line.as_bytes(), &mut ()).unwrap()).unwrap()
}

fn texts(editor: &TestEditor) -> Vec<String> {
    let text = |shape: &Shape| if let Shape::Text { text, .. } = shape { Some(text.clone()) } else { None };
    editor.overlay(editor.viewports.main()).shapes().iter().filter_map(text).collect()
}

#[test]
fn k_makes_a_camera_and_keys_the_view_every_three_seconds() {
    let (mut editor, _) = keyed();
    let revision = editor.world().revision();
    for (eye, time) in EYES.into_iter().zip([0, 3, 6]) {
        let sampled = call(&mut editor, "sample", json!({"camera": "Camera", "time": time}))["result"].take();
        let vector = |name: &str| serde_json::from_value::<DVec3>(sampled[name].clone()).unwrap();
        assert_near(vector("position"), eye);
        assert_near(vector("forward"), -eye.normalize());
        assert_eq!(sampled["fov"], 60.0);
    }
    assert_eq!((editor.world().revision(), editor.clock().time()), (revision, 6.0));
    assert_eq!(texts(&editor), ["1", "2", "3"]);
    (0..3).for_each(|_| assert!(editor.undo().unwrap()));
    editor.send(&[]);
    assert!(editor.world().is_empty() && texts(&editor).is_empty());
}

#[test]
fn a_key_is_clicked_dragged_and_deleted_in_the_viewport() {
    let (mut editor, camera) = keyed();
    let (before, pixel) = (track_of(&editor, camera), editor.pixel_of(EYES[1]));
    editor.click(pixel);
    assert_eq!((track::selected_key(&editor), editor.document.steps_done()), (Some((camera, 1)), 3));

    let along_x = pixel + DVec2::X * 60.0;
    editor.drag(along_x, along_x + DVec2::new(50.0, 30.0));
    let moved = track_of(&editor, camera).keys[1].position - EYES[1];
    assert!(moved.x > 1.0 && moved.y == 0.0 && moved.z == 0.0, "{moved}");
    editor.tap(&[Key::Delete]);
    assert_eq!(track_of(&editor, camera).keys.len(), 2);
    (0..2).for_each(|_| assert!(editor.undo().unwrap()));
    assert_eq!(track_of(&editor, camera), before);
}

#[test]
fn delete_takes_the_key_that_was_stepped_to_and_not_its_selected_camera() {
    let (mut editor, camera) = keyed();
    let id = editor.world().id(camera);
    editor.selection.set([id]);
    [Key::LeftBracket, Key::Delete, Key::Delete].into_iter().for_each(|key| editor.tap(&[key]));
    assert_eq!(
        Vec::from_iter(track_of(&editor, camera).keys.iter().map(|key| key.position)),
        [EYES[0], EYES[2]]
    );
}

#[test]
fn each_key_command_is_one_undo_step() {
    let (mut editor, camera) = keyed();
    let cube = editor.cube("Cube", DVec3::NEG_Y * 9.0);
    let here = editor.view().position;
    let mut after = |command: &str| {
        editor.selection.set([cube]);
        let steps = editor.document.steps_done();
        editor.run(command).unwrap();
        assert_eq!(editor.document.steps_done(), steps + 1, "{command}");
        track_of(&editor, camera)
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
fn the_overlay_says_where_the_path_goes_through_something() {
    let (mut editor, _) = keyed();
    editor.cube("Pillar", EYES[1]);
    editor.send(&[]);
    assert!(texts(&editor).contains(&"Path goes through Pillar".into()));
    editor.undo().unwrap();
    editor.send(&[]);
    assert_eq!(editor.blocked_path(), []);
}

#[test]
fn preview_plays_without_overlays_and_gives_the_view_back() {
    let (mut editor, _) = keyed();
    editor.viewports.main_mut().camera.set_fov(35.0);
    let (own, revision) = (editor.view(), editor.world().revision());
    editor.hold(Key::P);
    (1..60).for_each(|_| editor.send(&[]));
    assert_near(editor.view().position, EYES[1]);
    assert!(editor.overlay(editor.viewports.main()).shapes().is_empty() && editor.needs_frame());
    editor.tap(&[Key::Escape]);
    assert_eq!((editor.view(), editor.world().revision(), editor.needs_frame()), (own, revision, false));
}

#[test]
fn a_piloted_flight_is_one_undo_step_and_the_view_comes_back() {
    let mut editor = TestEditor::new();
    let camera = editor.spawn("Camera", None, (Transform::at(DVec3::X * 9.0), Camera::default()));
    editor.selection.set([camera]);
    let own = editor.view();
    assert!(editor.inset_camera().is_some());
    editor.run("pilot_camera").unwrap();
    assert_eq!((editor.view().position, editor.inset_camera()), (DVec3::X * 9.0, None));
    editor.hold(Key::W);
    (0..3).for_each(|_| editor.send(&[]));
    editor.let_go(Key::W);
    assert_near(editor.transform(camera).translation, DVec3::new(9.0, 0.0, -1.0));
    editor.undo().unwrap();
    editor.send(&[]);
    assert_eq!((editor.view().position, editor.document.steps_done()), (DVec3::X * 9.0, 1));
    editor.tap(&[Key::Escape]);
    assert_eq!(editor.view(), own);
}

#[test]
fn an_entity_is_keyed_where_it_was_moved_to() {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", DVec3::ZERO);
    editor.selection.set([cube]);
    editor.tap(&[Key::I]);
    editor.seek(2.0);
    call(
        &mut editor,
        "set",
        json!({"entity": "Cube", "property": "Transform.translation", "value": [8, 0, 0]}),
    );
    editor.tap(&[Key::I]);
    editor.seek(1.0);
    assert_near(editor.transform(cube).translation, DVec3::X * 4.0);

    editor.run("timeline_loop").unwrap();
    editor.tap(&[Key::Space]);
    (0..30).for_each(|_| editor.send(&[]));
    assert_eq!((editor.clock().time(), editor.clock().is_paused()), (2.0, true));
}

/// A selected cube that goes from (1, 2, 3) at 0 s to (8, 0.5, 6) at 4 s, where it was last edited. The playhead is at 0.
fn keyed_cube() -> (TestEditor, Uuid) {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", DVec3::new(1.0, 2.0, 3.0));
    editor.selection.set([cube]);
    editor.tap(&[Key::I]);
    editor.seek(4.0);
    set(&mut editor, "Transform.translation", json!([8, 0.5, 6]));
    editor.tap(&[Key::I]);
    editor.seek(0.0);
    (editor, cube)
}

fn set(editor: &mut TestEditor, property: &str, value: Value) {
    let reply = call(editor, "set", json!({"entity": "Cube", "property": property, "value": value}));
    assert_eq!(reply.get("error"), None);
    editor.send(&[]);
}

#[test]
fn setting_part_of_a_keyed_value_keeps_the_rest_as_shown() {
    for (property, value, shown) in [
        ("Transform.translation.x", json!(-4), [-4.0, 2.0, 3.0]),
        ("Transform.translation[2]", json!(6), [1.0, 2.0, 6.0]),
        ("Transform.translation", json!([8, 0.5, 6]), [8.0, 0.5, 6.0]),
        ("Transform", json!({"scale": [2, 2, 2]}), [1.0, 2.0, 3.0]),
    ] {
        let (mut editor, cube) = keyed_cube();
        set(&mut editor, property, value);
        assert_near(editor.transform(cube).translation, shown.into());
    }
}

#[test]
fn taking_back_an_edit_of_a_keyed_value_shows_the_playheads_again() {
    let (mut editor, cube) = keyed_cube();
    let undo_to = |editor: &mut TestEditor, shown: [f64; 3]| {
        editor.tap(&[Key::LeftCtrl, Key::Z]);
        assert_near(editor.transform(cube).translation, shown.into());
    };
    set(&mut editor, "Transform.translation.x", json!(-4));
    set(&mut editor, "Transform.translation.y", json!(7));
    undo_to(&mut editor, [-4.0, 2.0, 3.0]);
    undo_to(&mut editor, [1.0, 2.0, 3.0]);

    set(&mut editor, "Transform.translation.x", json!(-4));
    editor.tap(&[Key::I]);
    (0..2).for_each(|_| undo_to(&mut editor, [1.0, 2.0, 3.0]));

    editor.look(DVec3::new(1.0, 2.0, 20.0), DVec3::new(1.0, 2.0, 3.0));
    editor.run("tool_move").unwrap();
    let along_x = editor.rect.size * 0.5 + DVec2::X * 60.0;
    editor.start_drag(along_x, along_x + DVec2::X * 50.0);
    let dragged = editor.transform(cube).translation;
    assert!(dragged.x > 2.0 && (dragged.y, dragged.z) == (2.0, 3.0), "{dragged}");
    editor.tap(&[Key::Escape]);
    assert_near(editor.transform(cube).translation, DVec3::new(1.0, 2.0, 3.0));
}

#[test]
fn moving_a_tracked_camera_moves_its_key_at_the_playhead() {
    let (mut editor, camera) = keyed();
    let (before, id) = (track_of(&editor, camera), editor.world().id(camera));
    editor.selection.set([id]);
    editor.seek(3.0);
    editor.run("tool_move").unwrap();
    let along_x = editor.pixel_of(EYES[1]) + DVec2::X * 60.0;
    editor.drag(along_x, along_x + DVec2::X * 50.0);
    let moved = track_of(&editor, camera);
    assert!(moved.keys.len() == 3 && moved.keys[1].position.x > 1.0, "{moved:?}");
    assert_near(editor.transform(id).translation, moved.keys[1].position);
    editor.undo().unwrap();
    assert_eq!(track_of(&editor, camera), before);

    editor.seek(8.0);
    editor.run("move_to_view").unwrap();
    assert_eq!(track_of(&editor, camera).times().collect::<Vec<_>>(), [0.0, 3.0, 6.0, 8.0]);
    assert_near(editor.transform(id).translation, editor.view().position);
    editor.run("next_key").unwrap();
    editor.run("previous_key").unwrap();
    editor.run("key_look_at_here").unwrap();
    assert!(editor.run("aim_with_view").unwrap_err().to_string().contains("look-at"));
}

#[test]
fn a_key_is_pasted_onto_the_selected_entities_or_refused_whole() {
    let (mut editor, cube) = keyed_cube();
    let focus = PropertyFocus { entity: cube, property: "Transform.translation".into(), key: Some(1) };
    selected::pick_property(&mut editor, focus);
    editor.run("copy").unwrap();
    let Some(Request::SetClipboard(text)) = editor.take_requests().pop() else {
        panic!("nothing was copied")
    };
    let (other, bare) = (editor.cube("Other", DVec3::ZERO), editor.spawn("Bare", None, ()));
    let revision = editor.document.steps_done();
    editor.selection.set([other, bare]);
    editor.paste(&text);
    assert!(editor.notices.current().unwrap().text.contains("Bare: there is no Transform"));
    assert_eq!(editor.document.steps_done(), revision);
    editor.selection.set([other]);
    editor.paste(&text);
    assert_near(editor.transform(other).translation, DVec3::new(8.0, 0.5, 6.0));
}
