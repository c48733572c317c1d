//! Play, Pause, Stop and Step.

use glam::{DQuat, DVec3};
use longshot_ecs::{Schedule, Uuid};
use longshot_scene::components::{Camera, Transform};
use longshot_scene::play::{Actions, Follow, Spin};

use super::PlayState;
use crate::desk::{Desk, assert_near};
use crate::input::Key;

fn bytes(desk: &Desk) -> Vec<u8> {
    let mut bytes = Vec::new();
    longshot_scene::file::write(desk.document.world(), std::path::Path::new("/"), &mut bytes).unwrap();
    bytes
}

fn with_top() -> (Desk, Uuid) {
    let mut desk = Desk::new();
    let top =
        desk.spawn("Top", None, (Transform::IDENTITY, Spin { axis: DVec3::Y, degrees_per_second: 60.0 }));
    (desk, top)
}

fn degrees(desk: &Desk, id: Uuid) -> f64 {
    desk.transform(id).rotation.to_euler(glam::EulerRot::YXZ).0.to_degrees()
}

#[test]
fn stop_leaves_bytes_history_selection_and_camera_as_they_were() {
    let (mut desk, top) = with_top();
    desk.selection.set([top]);
    desk.seek(1.5);
    let state = |desk: &Desk| {
        (
            bytes(desk),
            desk.document.steps_done(),
            desk.world().revision(),
            desk.selected_paths(),
            desk.view(),
            desk.clock().time(),
        )
    };
    let before = state(&desk);
    desk.run("play").unwrap();
    (0..10).for_each(|_| desk.send(&[]));
    assert!((degrees(&desk, top) - 30.0).abs() < 1.001);
    desk.tap(&[Key::W]);
    desk.tap(&[Key::Delete]);
    assert!(desk.world().is_empty());
    desk.run("stop").unwrap();
    desk.send(&[]);
    assert_eq!((state(&desk), desk.transform(top).rotation), (before, DQuat::IDENTITY));
}

#[test]
fn pause_holds_and_step_takes_one_tick() {
    let (mut desk, top) = with_top();
    for ticks in [1.0, 2.0] {
        desk.run("step").unwrap();
        desk.send(&[]);
        desk.send(&[]);
        assert_eq!((desk.play_state(), desk.needs_frame()), (PlayState::Paused, false));
        assert!(
            (degrees(&desk, top) - ticks).abs() < 1e-9 && (desk.clock().time() - ticks / 60.0).abs() < 1e-9
        );
    }
}

#[test]
fn the_gameplay_camera_is_shown_and_neither_camera_writes_the_other() {
    let mut desk = Desk::new();
    let target = desk.cube("Cube", DVec3::X * 7.0).into();
    let camera = desk.spawn(
        "Camera",
        None,
        (Transform::IDENTITY, Camera::default(), Follow { target, lag: 0.0, ..Follow::default() }),
    );
    let (own, behind) = (desk.view(), DVec3::new(7.0, 2.0, 5.0));
    desk.run("play").unwrap();
    desk.tap(&[Key::W]);
    assert_near(desk.view().position, behind);
    desk.tap(&[Key::F9]);
    assert_eq!(desk.view(), own);
    desk.tap(&[Key::W]);
    assert!(desk.view().position.z < 0.0);
    assert_near(desk.transform(camera).translation, behind);
    desk.tap(&[Key::F9]);
    desk.run("stop").unwrap();
    assert_eq!(desk.view(), own);
}

#[test]
fn a_system_reads_the_input_and_its_panic_only_stops_play() {
    let (mut desk, top) = with_top();
    let before = bytes(&desk);
    let jump = move |edit: &mut longshot_ecs::Edit, _| {
        let actions = edit.singleton::<Actions>().cloned().unwrap();
        assert!(!actions.is_held("fly_down"), "the floor is lava");
        let lift = f64::from(actions.was_pressed("fly_up"));
        edit.update::<Transform>(edit.require(top)?, |transform| transform.translation.y += lift)
    };
    desk.systems_mut().add(Schedule::UPDATE, "jump", jump).unwrap();
    desk.run("play").unwrap();
    desk.hold(Key::E);
    desk.send(&[]);
    assert_eq!(desk.transform(top).translation.y, 1.0);
    desk.hold(Key::Q);
    assert_eq!(
        (desk.play_state(), bytes(&desk), desk.document.is_unsaved()),
        (PlayState::Stopped, before, true)
    );
    assert!(desk.notices.current().unwrap().text.ends_with("a system panicked: the floor is lava"));
}
