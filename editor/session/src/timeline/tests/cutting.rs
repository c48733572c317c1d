//! Films of several shots, and the range that is played.

use longshot_scene::timeline::Shots;

use super::super::film;
use super::*;
use crate::ViewportId;

/// Three shots of 3 s, each from one of the `EYES`.
fn cut() -> TestEditor {
    let mut editor = TestEditor::new();
    for eye in EYES {
        editor.look(eye, DVec3::ZERO);
        editor.tap(&[Key::N]);
    }
    editor
}

fn film_position(editor: &mut TestEditor, time: f64) -> DVec3 {
    let reply = call(editor, "sample", json!({"time": time}));
    serde_json::from_value(reply["result"]["position"].clone()).unwrap_or_else(|_| panic!("{reply}"))
}

fn durations(editor: &TestEditor) -> Vec<f64> {
    let shots: Shots = editor.world().cloned(film::current(editor).unwrap()).unwrap();
    shots.shots.iter().map(|take| take.duration).collect()
}

#[test]
fn sample_and_preview_follow_the_shots_from_the_playhead() {
    let mut editor = cut();
    for (time, eye) in [(0.0, 0), (2.99, 0), (3.0, 1), (8.0, 2), (20.0, 2)] {
        assert_near(film_position(&mut editor, time), EYES[eye]);
    }
    editor.seek(4.0);
    ["shot_dissolve", "shot_fade_out"].into_iter().for_each(|command| editor.run(command).unwrap());
    editor.run("preview").unwrap();
    assert_eq!((editor.clock().time(), editor.clock().is_paused()), (4.0, false));
    editor.seek(3.25);
    let (outgoing, share) = editor.mix_in(ViewportId::MAIN).unwrap().outgoing.unwrap();
    assert_eq!((editor.view().position, outgoing.view.position, share), (EYES[1], EYES[0], 0.75));
    editor.seek(5.5);
    assert_eq!(editor.mix_in(ViewportId::MAIN).unwrap().brightness, 0.5);
}

#[test]
fn k_keys_the_camera_of_the_shot_at_the_playhead() {
    let mut editor = cut();
    editor.seek(3.0);
    let flight = [DVec3::new(1.0, 1.0, 9.0), DVec3::new(2.0, 1.0, 9.0), DVec3::new(3.0, 1.0, 9.0)];
    for eye in flight {
        editor.look(eye, DVec3::ZERO);
        editor.tap(&[Key::K]);
    }
    let second = editor.world().entity(film::showing(&editor, 4.0).unwrap().shot.camera).unwrap();
    assert_eq!(Vec::from_iter(track_of(&editor, second).times()), [0.0, 3.0, 6.0, 9.0]);
    assert_near(film_position(&mut editor, 3.0), flight[0]);
    assert_near(film_position(&mut editor, 1.0), EYES[0]);
    assert_near(film_position(&mut editor, 7.0), EYES[2]);
}

#[test]
fn a_keyed_camera_is_the_first_shot_and_a_split_can_cut_to_another() {
    let (mut editor, camera) = keyed();
    editor.tap(&[Key::N]);
    assert_eq!((durations(&editor), editor.clock().time()), (vec![6.0, 3.0], 6.0));
    assert!(editor.run("split_shot").unwrap_err().to_string().contains("into a shot"));
    let id = editor.world().id(camera);
    editor.selection.set([id]);
    editor.seek(8.0);
    editor.tap(&[Key::LeftCtrl, Key::K]);
    assert_near(film_position(&mut editor, 8.5), EYES[2]);
    [Key::Delete, Key::Delete].into_iter().for_each(|key| editor.tap(&[key]));
    assert_eq!(durations(&editor), [6.0, 2.0]);

    call(&mut editor, "delete", json!({"entity": "Camera"}));
    let reply = call(&mut editor, "sample", json!({"time": 1}));
    assert_eq!(reply["error"]["message"], "shot 1 has no Camera");
}

#[test]
fn each_film_has_its_own_shots_and_format() {
    let mut editor = cut();
    let first = editor.world().id(film::current(&editor).unwrap());
    editor.run("new_film").unwrap();
    film::edit_format(&mut editor, |format| format.fps = 24.0).unwrap();
    assert_eq!((film::length(&editor), film::format(&editor).fps), (3.0, 24.0));
    editor.selection.set([first]);
    editor.send(&[]);
    editor.selection.clear();
    assert_eq!((film::length(&editor), film::format(&editor).fps), (9.0, 30.0));
}

#[test]
fn playing_keeps_to_the_range_and_rests_on_a_frame() {
    let mut editor = cut();
    film::edit_format(&mut editor, |format| format.fps = 29.97).unwrap();
    for (time, command) in [(2.0, "set_in_point"), (2.5, "set_out_point")] {
        editor.seek(time);
        editor.run(command).unwrap();
    }
    let (format, range) = (film::format(&editor), film::range(&editor));
    assert_eq!(range, format.time_of(60)..=format.time_of(75));
    editor.seek(7.0);
    editor.tap(&[Key::Space]);
    let played = (0..23).map(|_| {
        editor.send(&[]);
        editor.clock().time()
    });
    let played: Vec<_> = played.collect();
    assert!(played.iter().all(|time| range.contains(time)) && !played.is_sorted(), "{played:?}");
    editor.tap(&[Key::Space]);
    let frame = format.frame_at(editor.clock().time());
    assert_eq!(editor.clock().time(), format.time_of(frame));
    editor.tap(&[Key::Period]);
    assert_eq!(editor.clock().time(), format.time_of(frame + 1));
}

#[test]
fn the_last_shot_grows_with_its_cameras_keys() {
    let mut editor = cut();
    editor.run("move_push_in").unwrap();
    assert_eq!(durations(&editor), [3.0, 3.0, 4.0]);
    editor.seek(10.0);
    editor.tap(&[Key::K]);
    assert_eq!(durations(&editor), [3.0, 3.0, 7.0]);
    editor.seek(1.0);
    editor.run("move_orbit").unwrap();
    assert_eq!(durations(&editor), [3.0, 3.0, 7.0]);
}

#[test]
fn a_selected_film_shows_its_shot_in_the_inset_and_lends_a_camera_its_format() {
    let mut editor = cut();
    let id = editor.world().id(film::current(&editor).unwrap());
    editor.selection.set([id]);
    for (time, eye) in [(1.0, 0), (7.0, 2)] {
        editor.seek(time);
        assert_near(editor.inset_camera().unwrap().1.view.position, EYES[eye]);
    }
    film::edit_format(&mut editor, |format| format.fps = 12.0).unwrap();
    assert_eq!(longshot_scene::timeline::FilmFormat::of(editor.world(), None).fps, 12.0);
}
