//! Staging a shot with the pointer and the commands.

use glam::{DVec2, DVec3};
use longshot_ecs::{Component, Uuid};
use longshot_scene::View;
use longshot_scene::components::{Block, Camera, Path, Shape, Transform};
use longshot_scene::play::Spin;
use longshot_scene::timeline::{CameraTrack, OnTimeline, PathShape, Shake, Shot, main_camera};

use crate::input::Key;
use crate::test_editor::{DT, TestEditor, assert_near};

const EYE: DVec3 = DVec3::new(0.0, 3.0, 10.0);

/// With a floor whose top is at 0, and a selected cube that the view looks at.
fn set() -> (TestEditor, Uuid) {
    let mut editor = TestEditor::new();
    editor.spawn(
        "Floor",
        None,
        (Transform::at(DVec3::NEG_Y * 0.5), Block::new(Shape::Box, DVec3::new(60.0, 1.0, 60.0))),
    );
    let cube = editor.cube("Cube", DVec3::Y * 0.5);
    editor.selection.set([cube]);
    editor.look(EYE, DVec3::Y * 0.5);
    editor.send(&[]);
    (editor, cube)
}

fn shot(editor: &mut TestEditor, time: f64) -> Shot {
    let camera = main_camera(editor.world()).unwrap();
    editor.sample_camera(camera, time).unwrap()
}

fn only<T: Component>(editor: &TestEditor) -> T {
    editor.world().query::<&T>().iter().next().unwrap().clone()
}

fn click_on(editor: &mut TestEditor, point: DVec3) {
    editor.click(editor.pixel_of(point));
}

#[test]
fn every_move_starts_at_the_view_and_keeps_the_subject_in_the_middle_of_a_level_picture() {
    type Holds = fn(DVec3, &View) -> bool;
    let moves: [(&str, Holds); 5] = [
        ("move_orbit", |eye, _| (eye.with_y(0.0).length() - 10.0).abs() < 1e-6 && (eye.y - 2.5).abs() < 1e-6),
        ("move_push_in", |eye, _| eye.angle_between(DVec3::new(0.0, 2.5, 10.0)) < 1e-6),
        ("move_crane", |eye, _| eye.with_y(0.0).distance(DVec3::Z * 10.0) < 1e-6),
        ("move_dolly_zoom", |eye, view| (view.half_height_at(eye.length()) / 5.951 - 1.0).abs() < 0.005),
        ("move_fly_by", |eye, _| eye.length() > 3.0),
    ];
    for (command, holds) in moves {
        let (mut editor, _) = set();
        editor.run(command).unwrap();
        assert_near(shot(&mut editor, 0.0).view.position, EYE);
        assert!(shot(&mut editor, 3.0).view.position.distance(EYE) > 3.0, "{command}");
        for time in (0..80).map(|step| f64::from(step) / 10.0) {
            let view = shot(&mut editor, time).view;
            let eye = view.position - DVec3::Y * 0.5;
            assert!(holds(eye, &view), "{command} at {time} s: {view:?}");
            assert!(
                view.forward().angle_between(-eye) < 1e-6 && view.right().y.abs() < 1e-9,
                "{command} at {time} s"
            );
        }
        editor.document.undo().unwrap();
        assert_eq!(main_camera(editor.world()), None);
    }
}

#[test]
fn a_second_move_leaves_the_first_as_it_was_and_begins_at_the_playhead() {
    let (mut editor, _) = set();
    editor.run("move_push_in").unwrap();
    let first = [1.0, 4.0].map(|time| shot(&mut editor, time).view.position);
    editor.seek(6.0);
    editor.run("move_crane").unwrap();
    for (time, place) in [(1.0, first[0]), (5.9, first[1]), (6.0, EYE)] {
        assert_near(shot(&mut editor, time).view.position, place);
    }
    assert_eq!(editor.animator().duration(), 10.0);
}

#[test]
fn a_recorded_flight_begins_when_the_view_moves_and_ends_when_it_last_did() {
    let (mut editor, _) = set();
    let place = |time: f64| EYE + DVec3::new(4.0 * time.sin(), 0.0, -time);
    editor.run("record_flight").unwrap();
    (0..10).for_each(|_| editor.send(&[]));
    for step in 1..=100 {
        editor.look(place(f64::from(step) * DT), DVec3::Y * 0.5);
        editor.send(&[]);
    }
    (0..10).for_each(|_| editor.send(&[]));
    editor.tap(&[Key::Escape]);
    let track = only::<CameraTrack>(&editor);
    assert!((3..=12).contains(&track.keys.len()) && (track.duration() - 5.0).abs() < 0.05, "{track:?}");
    assert!(shot(&mut editor, 2.5).view.position.distance(place(2.5)) < 0.2);
}

#[test]
fn two_keys_from_far_above_to_a_doorstep_make_a_zoom_and_two_in_a_garden_do_not() {
    for (height, path) in [(2e6, PathShape::Zoom), (30.0, PathShape::Smooth)] {
        let (mut editor, _) = set();
        for eye in [DVec3::new(0.0, height, 0.1 * height), DVec3::new(0.0, 0.5, 2.5)] {
            editor.look(eye, DVec3::Y * 0.5);
            editor.run("add_camera_key").unwrap();
            let end = editor.animator().duration();
            editor.seek(end);
        }
        assert_eq!(only::<CameraTrack>(&editor).keys[1].path, path);
        let halfway = shot(&mut editor, 1.5).view.position.length();
        assert!(path == PathShape::Smooth || (1500.0..2500.0).contains(&halfway), "{halfway}");
    }
}

#[test]
fn focus_is_set_and_pulled_by_clicks_in_a_preview_and_stays_on_what_moves() {
    let (mut editor, cube) = set();
    editor.look(DVec3::new(0.0, 0.5, 10.0), DVec3::Y * 0.5);
    editor.cube("Near", DVec3::new(1.0, 0.5, 7.0));
    editor.run("add_camera").unwrap();
    let cube = editor.world().entity(cube).unwrap();
    editor
        .document
        .edit("Spin", |edit| edit.set(cube, OnTimeline).and(edit.set(cube, Spin::default())))
        .unwrap();
    editor.run("preview").unwrap();
    editor.update_clock(|clock| clock.set_paused(true));
    let (near, far) = (DVec3::new(1.0, 0.5, 7.5), DVec3::Y * 0.5);
    for (time, tool, point) in
        [(0.0, "focus_by_clicking", near), (1.0, "pull_focus", far), (3.0, "pull_focus", near)]
    {
        editor.seek(time);
        editor.run(tool).unwrap();
        click_on(&mut editor, point);
        assert_eq!(editor.tool_in_hand(), None);
    }
    let distances = [0.5, 1.5, 2.5, 3.5, 4.0]
        .map(|time| (shot(&mut editor, time).focus_distance.unwrap() * 1e6).round() / 1e6);
    assert_eq!(distances, [2.5, 4.0, 10.0, 4.0, 2.5]);
    assert!(shot(&mut editor, 0.0).depth_of_field > Some(0.0));
}

#[test]
fn a_path_is_drawn_followed_and_reshaped_with_the_pointer() {
    let (mut editor, cube) = set();
    let points = [DVec3::new(-4.0, 0.0, 2.0), DVec3::new(0.0, 0.0, 4.0), DVec3::new(4.0, 0.0, 2.0)];
    editor.run("add_path").unwrap();
    points.into_iter().for_each(|point| click_on(&mut editor, point));
    editor.tap(&[Key::Escape]);
    let path = editor.selection.primary().unwrap();

    editor.selection.set([cube]);
    editor.run("follow_path").unwrap();
    assert_near(editor.transform(cube).translation, points[0] + DVec3::Y * 0.5);

    click_on(&mut editor, points[1]);
    assert_eq!(editor.selection.primary(), Some(path));
    let end = DVec3::new(3.0, 0.0, -3.0);
    editor.drag(editor.pixel_of(points[2]), editor.pixel_of(end));
    editor.seek(100.0);
    assert_near(editor.transform(cube).translation, end + DVec3::Y * 0.5);

    editor.hold(Key::LeftCtrl);
    click_on(&mut editor, points[1]);
    editor.let_go(Key::LeftCtrl);
    assert_eq!(only::<Path>(&editor).points.len(), 2);
    editor.drag(editor.pixel_of(points[0].lerp(end, 0.3)), editor.pixel_of(points[1]));
    assert!((points[0] + only::<Path>(&editor).points[1]).distance(points[1]) < 1e-3);
}

#[test]
fn moving_what_spins_or_shakes_bakes_neither_into_it() {
    let (mut editor, cube) = set();
    let entity = editor.world().entity(cube).unwrap();
    let add = |edit: &mut longshot_ecs::Edit| {
        edit.set(entity, OnTimeline)
            .and(edit.set(entity, Spin::default()))
            .and(edit.set(entity, Shake::default()))
    };
    editor.document.edit("Spin", add).unwrap();
    editor.seek(0.3);
    editor.run("tool_move").unwrap();
    let from = editor.pixel_of(editor.transform(cube).translation);
    editor.drag(from, from + DVec2::X * 100.0);
    let authored = editor.world().cloned::<Transform>(entity).unwrap();
    assert!(authored.translation.x > 1.0 && authored.rotation.is_near_identity(), "{authored:?}");
}

#[test]
fn guides_show_only_in_a_cameras_view_and_keep_inside_the_mask() {
    let (mut editor, _) = set();
    let shapes = |editor: &TestEditor| editor.overlay(editor.viewports.main()).shapes().to_vec();
    editor.run("add_camera").unwrap();
    let plain = shapes(&editor);
    ["guide_thirds", "guide_mask_1_1"].into_iter().for_each(|command| editor.run(command).unwrap());
    assert_eq!(shapes(&editor), plain);
    editor.run("preview").unwrap();
    editor.send(&[]);
    let size = editor.viewports.main().rect.size;
    let Some(crate::overlay::Shape::Polyline { points, .. }) = shapes(&editor).pop() else { panic!() };
    assert!(
        ((points[1].x - points[0].x) - size.y).abs() <= 1.0 && (points[0].y - size.y / 1.5).abs() <= 1.0,
        "{points:?}"
    );
}

#[test]
fn a_move_or_a_key_makes_a_camera_rather_than_take_one_that_came_with_a_prop() {
    for command in ["move_orbit", "add_camera_key"] {
        let (mut editor, _) = set();
        let add_prop = |edit: &mut longshot_ecs::Edit| {
            let prefab = edit.spawn("Prefab", None, (longshot_ecs::Prefab, Transform::IDENTITY))?;
            edit.spawn("Eye", Some(prefab), (Transform::IDENTITY, Camera::default()))?;
            edit.instantiate("Prop", None, prefab)
        };
        editor.document.edit("Add", add_prop).unwrap();
        let main = |editor: &TestEditor| editor.world().path(main_camera(editor.world()).unwrap());
        assert_eq!(main(&editor), "Prop/Eye");
        editor.run(command).unwrap();
        assert_eq!(main(&editor), "Camera");
        assert!(editor.world().has::<CameraTrack>(main_camera(editor.world()).unwrap()));
    }
}
