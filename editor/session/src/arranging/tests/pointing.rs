//! What is done with the pointer: snapping, typing during a drag, measuring, the pivot and the menu.

use glam::DVec2;

use super::*;
use crate::input::{Button, Key};
use crate::overlay::Shape as Drawn;

/// A cube at `at` to drag, and a 2 m one to its right with a corner at (3, 1, 1), from the front and above.
fn two_cubes(editor: &mut TestEditor, at: DVec3) -> Uuid {
    editor.block("Large", at + DVec3::X * 4.0, DVec3::splat(2.0));
    editor.look(at + v(0.5, 4.0, 7.0), at + DVec3::X * 2.0);
    let cube = editor.cube("Cube", at);
    editor.selection.set([cube]);
    editor.run("tool_move").unwrap();
    cube
}

/// A pixel on an arrow of the gizmo.
fn arrow(editor: &TestEditor, at: DVec3, axis: DVec3) -> DVec2 {
    let centre = editor.pixel_of(at);
    centre + (editor.pixel_of(at + axis * 0.1) - centre).normalize() * 70.0
}

fn texts(editor: &TestEditor) -> Vec<String> {
    let overlay = editor.overlay(editor.viewports.main());
    let text = |shape: &Drawn| if let Drawn::Text { text, .. } = shape { Some(text.clone()) } else { None };
    overlay.shapes().iter().filter_map(text).collect()
}

fn type_keys(editor: &mut TestEditor, names: &str) {
    names.split(' ').for_each(|name| editor.tap(&[Key::from_name(name).unwrap()]));
}

#[test]
fn a_drag_snaps_to_vertices_edges_and_faces_but_not_to_seams_or_what_is_hidden() {
    near_and_far(|editor, at| {
        let cube = two_cubes(editor, at);
        editor.run("toggle_geometry_snap").unwrap();
        let corner = editor.pixel_of(at + v(-0.5, -0.5, 0.5)) + DVec2::new(3.0, -5.0);
        let mut moved = |from: DVec2, to: DVec3, miss: f64| {
            editor.in_one_step(|editor| editor.drag(from, editor.pixel_of(at + to) + miss));
            let moved = editor.transform(cube).translation - at;
            editor.run("undo").unwrap();
            moved
        };
        assert_close(moved(corner, v(3.0, 1.0, 1.0), -4.0), v(3.5, 1.5, 0.5));
        assert_close(moved(corner, v(4.0, 1.0, 1.0), 4.0), v(4.5, 1.5, 0.5));
        let on_edge = moved(corner, v(4.5, 1.0, 1.0), 4.0);
        assert!((on_edge.x - 5.0).abs() < 0.2);
        assert_close(on_edge.with_x(0.0), v(0.0, 1.5, 0.5));
        // The middle of a face is on its diagonal, and a far corner is behind it.
        for target in [v(4.0, 0.0, 1.0), v(5.0, -1.0, -1.0)] {
            let flush = moved(corner, target, 2.0);
            assert!((flush.z - 1.5).abs() < CLOSE || (flush.y - 1.5).abs() < CLOSE, "{flush}");
            assert!(flush.distance(target + v(0.5, 0.5, -0.5)) > 0.5);
        }
        let handle = arrow(editor, at, DVec3::X);
        editor.drag(handle, editor.pixel_of(at + v(3.0, 0.1, 0.1)));
        assert_close(editor.transform(cube).translation, at + DVec3::X * 2.5);
    });
}

#[test]
fn a_number_typed_during_a_drag_is_exact_in_any_unit() {
    near_and_far(|editor, at| {
        let cube = two_cubes(editor, at);
        let (handle, body) = (arrow(editor, at, DVec3::X), editor.pixel_of(at + v(-0.4, -0.3, 0.5)));
        let mut typed = |tool: &str, from: DVec2, by: f64, keys: &str| {
            editor.run(tool).unwrap();
            editor.in_one_step(|editor| {
                editor.start_drag(from, from + by);
                type_keys(editor, keys);
                editor.move_by(DVec2::splat(9.0));
                editor.release(Button::Left);
            });
            let place = editor.transform(cube);
            editor.run("undo").unwrap();
            Transform { translation: place.translation - at, ..place }
        };
        assert_close(typed("tool_move", handle, 20.0, "1 . 2 9 Backspace 5").translation, DVec3::X * 1.25);
        assert_close(typed("tool_move", handle, 0.0, "3 0 C M - Enter").translation, DVec3::X * -0.3);
        assert_close(typed("tool_move", body, 0.0, "Y 5 ' 6").translation, DVec3::Y * 1.6764);
        assert!((typed("tool_move", body, 30.0, "2").translation.length() - 2.0).abs() < CLOSE);
        assert_close(typed("tool_scale", handle, 5.0, "0 , 5").scale, v(0.5, 1.0, 1.0));

        editor.run("tool_rotate").unwrap();
        let ring = editor.pixel_of(at) + DVec2::X * 105.0;
        editor.start_drag(ring, ring + 9.0);
        type_keys(editor, "Y 9 0 Enter");
        assert_close(editor.transform(cube).rotation * DVec3::X, -DVec3::Z);
        assert_eq!(editor.tools.current.name(), "rotate");
    });
}

#[test]
fn a_drag_shows_the_gap_or_the_size_in_the_users_units() {
    near_and_far(|editor, at| {
        two_cubes(editor, at);
        let handle = arrow(editor, at, DVec3::X);
        editor.start_drag(handle, handle + 5.0);
        type_keys(editor, "1");
        assert_eq!(texts(editor), ["1.500 m", "X +1.000 m", "1|"]);
        editor.settings.set(crate::units::UNITS, "imperial").unwrap();
        editor.send(&[]);
        assert_eq!(texts(editor), ["7' 2.43\"", "X +1' 0\"", "1|"]);
        editor.tap(&[Key::Escape]);
        editor.release(Button::Left);
        editor.run("tool_scale").unwrap();
        editor.start_drag(handle, handle + 5.0);
        type_keys(editor, "2");
        assert_eq!(texts(editor)[..3], ["6' 6.74\"", "3' 3.37\"", "3' 3.37\""]);
    });
}

#[test]
fn the_tape_measures_between_corners_and_a_turn_goes_round_a_clicked_pivot() {
    near_and_far(|editor, at| {
        let cube = two_cubes(editor, at);
        let [near, far] =
            [v(0.5, 0.5, 0.5), v(3.0, 1.0, 1.0)].map(|corner| editor.pixel_of(at + corner) - 3.0);
        editor.tap(&[Key::M]);
        editor.click(near);
        editor.click(far);
        assert_eq!(
            editor.notices.current().unwrap().text,
            "Measured 2.598 m (X 2.500 m, Y 0.500 m, Z 0.500 m)"
        );
        editor.hold(Key::LeftShift);
        editor.drag(far, near);
        editor.let_go(Key::LeftShift);
        assert_eq!(texts(editor), ["2.598 m", "2.500 m"]);
        editor.tap(&[Key::Escape]);

        editor.tap(&[Key::LeftAlt, Key::O]);
        editor.in_one_step(|editor| editor.click(far));
        let ring = editor.pixel_of(at + v(3.0, 1.0, 1.0)) + DVec2::X * 105.0;
        editor.start_drag(ring, ring + 9.0);
        type_keys(editor, "Y 1 8 0 Enter");
        assert_close(editor.transform(cube).translation, at + v(6.0, 0.0, 2.0));
    });
}

#[test]
fn a_right_click_selects_and_asks_for_the_menu_but_a_look_or_a_flight_does_not() {
    type Act = fn(&mut TestEditor);
    let meanwhile: [(Act, bool); 3] = [
        (|editor| editor.move_by(DVec2::X), true),
        (|editor| editor.move_by(DVec2::X * 9.0), false),
        (|editor| editor.tap(&[Key::W]), false),
    ];
    for (act, is_click) in meanwhile {
        let mut editor = TestEditor::new();
        editor.cube("Cube", DVec3::NEG_Z * 5.0);
        editor.press(Button::Right);
        act(&mut editor);
        editor.release(Button::Right);
        assert_eq!(
            (editor.viewports.main().menu_at.is_some(), editor.selection.len()),
            (is_click, is_click.into())
        );
    }
}

#[test]
fn an_orbit_keeps_the_selection_where_it_is_in_the_picture() {
    near_and_far(|editor, at| {
        two_cubes(editor, at);
        editor.run("orbit_selection").unwrap();
        let (before, eye) = (editor.pixel_of(at), editor.view().position);
        editor.hold(Key::LeftAlt);
        editor.press(Button::Left);
        editor.move_by(DVec2::new(200.0, 40.0));
        assert!(editor.pixel_of(at).distance(before) < 0.01 && editor.view().position.distance(eye) > 2.0);
    });
}
