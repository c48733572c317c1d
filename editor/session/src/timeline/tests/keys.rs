//! Changing a shot once it is keyed: keys at the playhead, several keys at once, visibility, turns and automatic keys.

use glam::DQuat;
use longshot_scene::timeline::{Keyframes, rotation_of};

use super::super::playhead::Playhead;
use super::super::properties::shown_angles;
use super::super::sheet::{KeyRef, Sheet, TrackRef};
use super::*;

const ROTATION: &str = "Transform.rotation";

fn times(editor: &TestEditor, camera: Entity) -> Vec<f64> {
    track_of(editor, camera).times().collect()
}

/// Every key of the entity whose time passes `test`.
fn keys_of(editor: &TestEditor, entity: Entity, test: fn(f64) -> bool) -> Vec<KeyRef> {
    let of_track = |track: TrackRef| {
        let own = track.times(editor.world()).into_iter().enumerate();
        own.filter(|(_, time)| test(*time)).map(move |(index, _)| track.key(index))
    };
    TrackRef::all_of(editor.world(), entity).into_iter().flat_map(of_track).collect()
}

fn values(editor: &TestEditor, id: Uuid) -> Value {
    let keyframes: Keyframes = editor.world().cloned(editor.world().entity(id).unwrap()).unwrap();
    let keys = |keys: &[longshot_scene::timeline::PropertyKey]| -> Value {
        keys.iter().map(|key| json!([key.time, key.value])).collect()
    };
    keyframes.tracks.iter().map(|track| (track.property.clone(), keys(&track.keys))).collect()
}

#[test]
fn k_keys_at_the_playhead_and_delete_leaves_the_other_times() {
    let (mut editor, camera) = keyed();
    let here = editor.view().position;
    for (playhead, expected, index) in [
        (1.0, &[0.0, 1.0, 3.0, 6.0][..], 1),
        (3.0, &[0.0, 1.0, 3.0, 6.0], 2),
        (6.0, &[0.0, 1.0, 3.0, 6.0, 9.0], 4),
        (10.0, &[0.0, 1.0, 3.0, 6.0, 9.0, 10.0], 5),
    ] {
        editor.seek(playhead);
        editor.tap(&[Key::K]);
        assert_eq!((&times(&editor, camera)[..], editor.clock().time()), (expected, expected[index]));
        assert_eq!(track_of(&editor, camera).keys[index].position, here);
    }
    track::select_key(&mut editor, camera, 1);
    editor.tap(&[Key::Delete]);
    assert_eq!(times(&editor, camera), [0.0, 3.0, 6.0, 9.0, 10.0]);
}

#[test]
fn picking_a_key_keeps_the_selection_and_takes_the_gizmo() {
    let (mut editor, camera) = keyed();
    let cube = editor.cube("Cube", DVec3::NEG_Y * 5.0);
    editor.selection.set([cube]);
    editor.run("tool_move").unwrap();
    let pixel = editor.pixel_of(EYES[1]);
    editor.click(pixel);
    editor.drag(pixel + DVec2::X * 60.0, pixel + DVec2::X * 110.0);
    editor.run("key_look_at_selection").unwrap();
    let key = &track_of(&editor, camera).keys[1];
    assert!(key.look_at == Some(LookAt::Entity(cube.into())) && key.position.x > 1.0, "{key:?}");
    editor.tap(&[Key::Delete]);
    assert_eq!((times(&editor, camera), editor.selected_paths()), (vec![0.0, 6.0], vec!["Cube".into()]));
}

#[test]
fn keys_of_both_kinds_move_scale_copy_and_go_together() {
    let (mut editor, camera) = keyed();
    let id = editor.cube("Cube", DVec3::ZERO);
    let cube = editor.world().entity(id).unwrap();
    editor.selection.set([id]);
    for time in [0.0, 2.0, 4.0] {
        editor.seek(time);
        editor.tap(&[Key::I]);
    }
    let all = |editor: &TestEditor| {
        let own: Vec<_> =
            TrackRef::all_of(editor.world(), cube).iter().map(|track| track.times(editor.world())).collect();
        assert!(own.len() == 3 && own.iter().all(|times| *times == own[0]), "{own:?}");
        (times(editor, camera), own[0].clone())
    };
    let change = |editor: &mut TestEditor, change: fn(&mut Sheet)| {
        let mut sheet = Sheet::of(editor.world(), &selected::keys(editor));
        change(&mut sheet);
        selected::write(editor, "Change", sheet).unwrap();
        all(editor)
    };
    let later = [camera, cube].map(|entity| keys_of(&editor, entity, |time| time > 0.0)).concat();
    selected::pick_keys(&mut editor, later);
    assert_eq!(change(&mut editor, |sheet| sheet.shift(1.0)), (vec![0.0, 4.0, 7.0], vec![0.0, 3.0, 5.0]));
    assert_eq!(
        change(&mut editor, |sheet| sheet.scale(3.0, 0.5)),
        (vec![0.0, 3.5, 5.0], vec![0.0, 3.0, 4.0])
    );

    editor.run("cut").unwrap();
    assert_eq!(all(&editor), (vec![0.0], vec![0.0]));
    let Some(Request::SetClipboard(text)) = editor.take_requests().pop() else { panic!("nothing was cut") };
    editor.seek(10.0);
    editor.paste(&text);
    assert_eq!(all(&editor), (vec![0.0, 10.5, 12.0], vec![0.0, 10.0, 11.0]));
    editor.run("duplicate").unwrap();
    assert_eq!(all(&editor).1, [0.0, 10.0, 11.0, 15.0, 16.0]);
    // A property's key takes the place of one that it lands on, and a camera's makes a cut.
    let landed = change(&mut editor, |sheet| sheet.shift(-5.0));
    assert_eq!(landed, (vec![0.0, 10.5, 10.5, 12.0, 12.0], vec![0.0, 10.0, 11.0]));
}

#[test]
fn a_camera_waits_at_the_start_for_keys_that_are_moved_later() {
    let (mut editor, camera) = keyed();
    let before = editor.sample_camera(camera, 2.0).unwrap().view.position;
    for expected in [[0.0, 5.0, 8.0, 11.0], [0.0, 10.0, 13.0, 16.0]] {
        let mut sheet = Sheet::of(editor.world(), &keys_of(&editor, camera, |time| time == 0.0));
        sheet.choose_later();
        sheet.shift(5.0);
        selected::write(&mut editor, "Move", sheet).unwrap();
        assert_eq!(times(&editor, camera), expected);
    }
    assert_near(editor.sample_camera(camera, 7.0).unwrap().view.position, EYES[0]);
    assert_near(editor.sample_camera(camera, 12.0).unwrap().view.position, before);
}

#[test]
fn visibility_is_keyed_and_what_is_hidden_stays_so() {
    let mut editor = TestEditor::new();
    let parent = editor.cube("Cube", DVec3::ZERO);
    let child = editor.spawn("Child", Some(parent), (Transform::IDENTITY,));
    editor.selection.set([parent]);
    for time in [1.0, 2.0] {
        editor.seek(time);
        editor.tap(&[Key::LeftShift, Key::I]);
    }
    let hidden = |editor: &mut TestEditor| {
        [0.9, 1.0, 1.9, 2.0].map(|time| {
            editor.seek(time);
            editor.active().scene().is_hidden(editor.world().entity(child).unwrap())
        })
    };
    assert_eq!(hidden(&mut editor), [false, true, true, false]);
    editor.run("hide").unwrap();
    assert_eq!(hidden(&mut editor), [true; 4]);
    editor.undo().unwrap();
    assert_eq!(hidden(&mut editor), [false, true, true, false]);
}

/// Sets the rotation as the Inspector does when angles are `typed`, and otherwise as a gizmo does.
fn turn(editor: &mut TestEditor, cube: Entity, degrees: f64, typed: bool) {
    let (angles, mut playhead) = (DVec3::Y * degrees, Playhead::of(editor, [cube]));
    if typed {
        playhead = playhead.turning(vec![cube], angles);
    }
    let value = json!(rotation_of(angles));
    editor.active_mut().edit("Turn", |edit| playhead.set_property(edit, cube, ROTATION, &value)).unwrap();
    playhead.hold(editor, ROTATION);
}

#[test]
fn two_whole_turns_stay_two_however_they_are_keyed() {
    for (typed, automatic) in [(true, false), (false, false), (true, true), (false, true)] {
        let mut editor = TestEditor::new();
        let id = editor.cube("Cube", DVec3::ZERO);
        let cube = editor.world().entity(id).unwrap();
        editor.selection.set([id]);
        editor.run(if automatic { "auto_key" } else { "key_transform" }).unwrap();
        editor.seek(4.0);
        (if typed { 8 } else { 1 }..=8)
            .for_each(|step| turn(&mut editor, cube, f64::from(step) * 90.0, typed));
        assert_eq!(shown_angles(&editor, cube, ROTATION), Some(DVec3::Y * 720.0), "{typed} {automatic}");
        if !automatic {
            editor.run("key_transform").unwrap();
        }
        assert_eq!(values(&editor, id)[ROTATION], json!([[0.0, [0.0, 0.0, 0.0]], [4.0, [0.0, 720.0, 0.0]]]));
        // The natural easing has come 15.625% of the way by a quarter of the time.
        editor.seek(1.0);
        let expected = DQuat::from_rotation_y(112.5_f64.to_radians());
        assert!(editor.transform(id).rotation.angle_between(expected) < 1e-6);
    }
}

#[test]
fn a_short_turn_is_keyed_as_a_quaternion() {
    let (mut editor, id) = keyed_cube();
    let cube = editor.world().entity(id).unwrap();
    editor.seek(4.0);
    turn(&mut editor, cube, 170.0, true);
    editor.run("key_transform").unwrap();
    assert_eq!(values(&editor, id)[ROTATION][1][1], json!(rotation_of(DVec3::Y * 170.0)));
}

#[test]
fn an_automatic_key_is_part_of_its_change_and_leaves_the_start_alone() {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", DVec3::ZERO);
    editor.selection.set([cube]);
    editor.look(DVec3::Z * 20.0, DVec3::ZERO);
    editor.run("tool_move").unwrap();
    editor.run("auto_key").unwrap();
    editor.seek(2.0);
    let (steps, along_x) = (editor.document.steps_done(), editor.rect.size * 0.5 + DVec2::X * 60.0);
    editor.drag(along_x, along_x + DVec2::X * 50.0);
    let moved = editor.transform(cube).translation;
    assert!(moved.x > 1.0 && editor.document.steps_done() == steps + 1);
    assert_eq!(values(&editor, cube), json!({"Transform.translation": [[0.0, DVec3::ZERO], [2.0, moved]]}));

    editor.seek(1.0);
    set(&mut editor, "Transform.translation.y", json!(3));
    assert_eq!(values(&editor, cube)["Transform.translation"][1], json!([1.0, [moved.x / 2.0, 3.0, 0.0]]));
    (0..2).for_each(|_| assert!(editor.undo().unwrap()));
    assert!(!editor.world().has::<Keyframes>(editor.world().entity(cube).unwrap()));
}

#[test]
fn a_selected_entity_shows_the_way_that_its_keys_take_it() {
    let (mut editor, _) = keyed_cube();
    editor.look(DVec3::new(4.0, 1.0, 30.0), DVec3::new(4.0, 1.0, 0.0));
    let halfway = editor.pixel_of(DVec3::new(4.5, 1.25, 4.5));
    let passes = |editor: &mut TestEditor| {
        editor.send(&[]);
        editor.overlay(editor.viewports.main()).shapes().iter().any(|shape| {
            matches!(shape, Shape::Polyline { points, .. } if points.iter().any(|point| point.distance(halfway) < 0.1))
        })
    };
    assert!(passes(&mut editor));
    editor.selection.clear();
    assert!(!passes(&mut editor));
}
