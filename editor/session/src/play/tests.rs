//! Play, Pause, Stop and Step.

use glam::{DQuat, DVec3};
use longshot_ecs::{Query, Schedule, Uuid};
use longshot_scene::components::{Camera, Transform};
use longshot_scene::play::{Actions, Follow, Spin, System};
use longshot_scene::timeline::{CameraKey, CameraTrack, LookAt};

use super::PlayState;
use crate::input::Key;
use crate::test_editor::{TestEditor, assert_near};

fn bytes(editor: &TestEditor) -> Vec<u8> {
    let mut bytes = Vec::new();
    longshot_scene::file::write(editor.document.world(), std::path::Path::new("/"), &mut bytes).unwrap();
    bytes
}

fn with_top() -> (TestEditor, Uuid) {
    let mut editor = TestEditor::new();
    let top =
        editor.spawn("Top", None, (Transform::IDENTITY, Spin { axis: DVec3::Y, degrees_per_second: 60.0 }));
    (editor, top)
}

fn degrees(editor: &TestEditor, id: Uuid) -> f64 {
    editor.transform(id).rotation.to_euler(glam::EulerRot::YXZ).0.to_degrees()
}

#[test]
fn stop_leaves_bytes_history_selection_and_camera_as_they_were() {
    let (mut editor, top) = with_top();
    editor.selection.set([top]);
    editor.seek(1.5);
    let state = |editor: &TestEditor| {
        (
            bytes(editor),
            editor.document.steps_done(),
            editor.world().revision(),
            editor.selected_paths(),
            editor.view(),
            editor.clock().time(),
        )
    };
    let before = state(&editor);
    editor.run("play").unwrap();
    (0..10).for_each(|_| editor.send(&[]));
    assert!((degrees(&editor, top) - 30.0).abs() < 1.001);
    editor.tap(&[Key::W]);
    editor.tap(&[Key::Delete]);
    assert!(editor.world().is_empty());
    editor.run("stop").unwrap();
    editor.send(&[]);
    assert_eq!((state(&editor), editor.transform(top).rotation), (before, DQuat::IDENTITY));
}

#[test]
fn pause_holds_and_step_takes_one_tick() {
    let (mut editor, top) = with_top();
    for ticks in [1.0, 2.0] {
        editor.run("step").unwrap();
        editor.send(&[]);
        editor.send(&[]);
        assert_eq!((editor.play_state(), editor.needs_frame()), (PlayState::Paused, false));
        assert!(
            (degrees(&editor, top) - ticks).abs() < 1e-9
                && (editor.clock().time() - ticks / 60.0).abs() < 1e-9
        );
    }
}

#[test]
fn the_gameplay_camera_is_shown_and_neither_camera_writes_the_other() {
    let mut editor = TestEditor::new();
    let target = editor.cube("Cube", DVec3::X * 7.0).into();
    let camera = editor.spawn(
        "Camera",
        None,
        (Transform::IDENTITY, Camera::default(), Follow { target, lag: 0.0, ..Follow::default() }),
    );
    let (own, behind) = (editor.view(), DVec3::new(7.0, 2.0, 5.0));
    editor.run("play").unwrap();
    editor.tap(&[Key::W]);
    assert_near(editor.view().position, behind);
    editor.tap(&[Key::F9]);
    assert_eq!(editor.view(), own);
    editor.tap(&[Key::W]);
    assert!(editor.view().position.z < 0.0);
    assert_near(editor.transform(camera).translation, behind);
    editor.tap(&[Key::F9]);
    editor.run("stop").unwrap();
    assert_eq!(editor.view(), own);
}

#[test]
fn a_system_reads_the_input_and_its_panic_only_stops_play() {
    let (mut editor, top) = with_top();
    let before = bytes(&editor);
    let jump = move |edit: &mut longshot_ecs::Edit, _| {
        let actions = edit.singleton::<Actions>().cloned().unwrap();
        assert!(!actions.is_held("fly_down"), "the floor is lava");
        let lift = f64::from(actions.was_pressed("fly_up"));
        edit.update::<Transform>(edit.require(top)?, |transform| transform.translation.y += lift)
    };
    editor.systems_mut().add(Schedule::UPDATE, "jump", jump).unwrap();
    editor.run("play").unwrap();
    editor.hold(Key::E);
    editor.send(&[]);
    assert_eq!(editor.transform(top).translation.y, 1.0);
    editor.hold(Key::Q);
    assert_eq!(
        (editor.play_state(), bytes(&editor), editor.document.is_unsaved()),
        (PlayState::Stopped, before, true)
    );
    assert!(editor.notices.current().unwrap().text.ends_with("a system panicked: the floor is lava"));
}

#[test]
fn play_has_its_own_history_and_stop_sends_only_what_it_changed() {
    let (mut editor, top) = with_top();
    let cubes = ["A", "B", "C"].map(|name| editor.cube(name, DVec3::X));
    let mut delta = longshot_scene::frame::Delta::default();
    editor.document.undo().unwrap();
    editor.document.take_delta(&mut delta, false);
    let before = bytes(&editor);
    editor.run("step").unwrap();
    assert!(!editor.undo().unwrap() && !editor.redo().unwrap());
    editor.selection.set([top, cubes[0]]);
    for command in ["delete", "undo", "redo", "stop"] {
        editor.run(command).unwrap();
    }
    editor.document.take_delta(&mut delta, false);
    assert_eq!((bytes(&editor), delta.reset, delta.instances.len()), (before, false, 1));
    assert!(editor.redo().unwrap() && editor.world().entity(cubes[2]).is_some());
}

#[test]
fn deleting_a_target_clears_a_follower_and_a_key_until_undo() {
    let mut editor = TestEditor::new();
    let target = editor.cube("Cube", DVec3::X);
    let key = CameraKey { look_at: Some(LookAt::Entity(target.into())), ..CameraKey::default() };
    let track = CameraTrack { keys: [key].into_iter().collect(), ..CameraTrack::default() };
    let follow = Follow { target: target.into(), ..Follow::default() };
    let camera = editor.spawn("Camera", None, (Transform::IDENTITY, Camera::default(), follow, track));
    let before = bytes(&editor);
    editor.selection.set([target]);
    editor.run("delete").unwrap();
    let (world, camera) = (editor.world(), editor.world().entity(camera).unwrap());
    for property in ["Follow.target", "CameraTrack.keys[0].look_at"] {
        assert!(world.property(camera, property).unwrap().is_null(), "{property}");
    }
    editor.run("undo").unwrap();
    assert_eq!(bytes(&editor), before);
}

#[test]
fn a_system_for_editing_joins_the_step_that_woke_it_and_lets_the_editor_sleep() {
    let (mut editor, top) = with_top();
    let rest = System::new("rest", Query::<(&mut Transform, &Spin)>::new(), |(at, _), scope| {
        at.translation.y = at.translation.y.max(0.0);
        if at.translation.y > 100.0 {
            scope.fail(longshot_ecs::Error::refused("too high"));
        }
    });
    editor.systems_mut().add_system(rest.while_editing()).unwrap();
    let runs =
        |editor: &TestEditor| editor.systems().systems().find(|info| info.name == "rest").unwrap().runs;
    let put = |editor: &mut TestEditor, y| {
        editor
            .document
            .edit("Move", |edit| edit.set(edit.require(top)?, Transform::at(DVec3::new(1.0, y, 0.0))))
    };
    let (before, steps) = (bytes(&editor), editor.document.steps_done());
    put(&mut editor, -5.0).unwrap();
    assert_eq!((editor.transform(top).translation, editor.document.steps_done()), (DVec3::X, steps + 1));
    assert_eq!(put(&mut editor, 200.0).unwrap_err().to_string(), "the system 'rest' failed: too high");
    assert_eq!(editor.transform(top).translation, DVec3::X);
    editor.undo().unwrap();
    assert_eq!(bytes(&editor), before);
    editor.redo().unwrap();
    editor.document.edit("Other", |edit| edit.set(edit.require(top)?, Camera::default())).unwrap();
    (0..3).for_each(|_| editor.send(&[]));
    assert_eq!(
        (editor.transform(top).translation, runs(&editor), editor.needs_frame()),
        (DVec3::X, 2, false)
    );
    editor.new_scene();
    editor.spawn("Low", None, (Transform::at(DVec3::NEG_Y), Spin::default()));
    editor.run("step").unwrap();
    assert_eq!(runs(&editor), 4);
}
