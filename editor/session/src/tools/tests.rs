use glam::{DVec2, DVec3};
use longshot_ecs::{Prefab, Uuid};
use longshot_scene::components::{Block, Hidden, Locked, PointLight, Transform};

use super::gizmo::Handle;
use crate::input::{Button, Event, Key};
use crate::test_editor::{TestEditor, assert_near};

const FAR: DVec3 = DVec3::splat(1e9);
const EYE: DVec3 = DVec3::new(2.0, 4.0, 6.0);

/// A selected cube at `place`, seen from above, with the tool of `key`.
fn holding_cube(place: DVec3, key: Key) -> (TestEditor, Uuid) {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", place);
    editor.look(place + EYE, place);
    editor.click(editor.pixel_of(place));
    editor.tap(&[key]);
    (editor, cube)
}

fn end_of(editor: &TestEditor, handle: Handle) -> DVec2 {
    *super::selection_gizmo::gizmo(editor, &editor.view(), editor.rect.size)
        .unwrap()
        .outline(handle)
        .last()
        .unwrap()
}

#[test]
fn clicks_select_and_ctrl_toggles_the_same_near_and_far() {
    for place in [DVec3::ZERO, FAR] {
        let (mut editor, _) = holding_cube(place, Key::Digit1);
        editor.spawn("Lamp", None, (Transform::at(place + DVec3::X * 2.0), PointLight::default()));
        editor.hold(Key::LeftCtrl);
        editor.click(editor.pixel_of(place + DVec3::X * 2.0) + 6.0);
        assert_eq!(editor.selected_paths(), ["Cube", "Lamp"]);
        editor.click(editor.pixel_of(place + DVec3::splat(0.499)));
        assert_eq!(editor.selected_paths(), ["Lamp"]);
        editor.let_go(Key::LeftCtrl);
        editor.click(editor.pixel_of(place + DVec3::new(0.0, 0.5, -0.51)));
        assert!(editor.selection.is_empty());
    }
}

#[test]
fn a_box_takes_meshes_and_icons_but_nothing_locked_or_hidden() {
    let (mut editor, _) = holding_cube(DVec3::ZERO, Key::Digit1);
    editor.spawn("Lamp", None, (Transform::at(DVec3::X), PointLight::default()));
    editor.spawn("Locked", None, (Transform::IDENTITY, Block::default(), Locked));
    editor.spawn("Hidden", None, (Transform::IDENTITY, PointLight::default(), Hidden));
    editor.cube("Outside", DVec3::NEG_X * 4.0);
    editor.drag(DVec2::new(600.0, 400.0), DVec2::new(400.0, 200.0));
    assert_eq!(editor.selected_paths(), ["Cube", "Lamp"]);
}

#[test]
fn an_instance_is_selected_whole_and_a_double_click_goes_inside() {
    let mut editor = TestEditor::new();
    let prefab = editor.spawn("Template", None, (Transform::IDENTITY, Prefab));
    for (name, x) in [("Left", -1.0), ("Right", 1.0)] {
        editor.spawn(name, Some(prefab), (Transform::at(DVec3::new(x, 0.0, -5.0)), Block::default()));
    }
    editor.document.edit("Place", |edit| edit.instantiate("Pair", None, edit.require(prefab)?)).unwrap();
    editor.click(editor.pixel_of(DVec3::new(-1.0, 0.0, -5.0)));
    assert_eq!(editor.selected_paths(), ["Pair"]);
    let position = editor.pointer;
    editor.send(&[
        Event::ButtonDown { button: Button::Left, position, clicks: 2 },
        Event::ButtonUp(Button::Left),
    ]);
    assert_eq!(editor.selected_paths(), ["Pair/Left"]);
    editor.click(editor.pixel_of(DVec3::new(1.0, 0.0, -5.0)));
    assert_eq!(editor.selected_paths(), ["Pair/Right"]);
}

#[test]
fn a_drag_snapped_to_a_millimetre_lands_within_a_micrometre() {
    let [near, far] = [DVec3::ZERO, FAR].map(|place| {
        let (mut editor, cube) = holding_cube(place, Key::Digit2);
        editor.settings.set(super::GRID_STEP, 0.001).unwrap();
        editor.run("toggle_snap").unwrap();
        let tip = end_of(&editor, Handle::Axis(0));
        editor.drag(tip, tip + DVec2::new(83.0, 9.0));
        editor.transform(cube).translation - place
    });
    assert!(near.x > 0.5 && near == DVec3::X * (near.x * 1000.0).round() / 1000.0, "{near}");
    assert_near(far, near);
}

#[test]
fn a_drag_is_one_undo_step_and_the_camera_waits() {
    let (mut editor, cube) = holding_cube(DVec3::ZERO, Key::Digit4);
    let (tip, view) = (end_of(&editor, Handle::Axis(1)), editor.view());
    editor.start_drag(tip, tip - DVec2::Y * 60.0);
    editor.send(&[Event::Wheel(DVec2::Y), Event::KeyDown(Key::W.into()), Event::KeyUp(Key::W.into())]);
    assert_eq!(editor.view(), view);
    editor.release(Button::Left);
    assert!(editor.transform(cube).scale.y > 1.4);
    editor.document.undo().unwrap();
    assert_eq!(editor.transform(cube), Transform::IDENTITY);
}

#[test]
fn escape_focus_loss_and_a_hidden_viewport_cancel_a_drag() {
    let cancels: [fn(&mut TestEditor); 3] = [
        |editor| editor.tap(&[Key::Escape]),
        |editor| editor.send(&[Event::FocusLost]),
        |editor| {
            editor.presence = None;
            editor.send(&[]);
        },
    ];
    for cancel in cancels {
        let (mut editor, cube) = holding_cube(DVec3::ZERO, Key::Digit2);
        let tip = end_of(&editor, Handle::Axis(2));
        editor.start_drag(tip, tip + 50.0);
        assert_ne!(editor.transform(cube), Transform::IDENTITY);
        cancel(&mut editor);
        editor.move_by(DVec2::ONE);
        editor.release(Button::Left);
        assert_eq!((editor.transform(cube), editor.selection.primary()), (Transform::IDENTITY, Some(cube)));
        editor.document.undo().unwrap();
        assert!(editor.world().is_empty(), "the drag left a step behind");
    }
}

#[test]
fn many_entities_turn_about_one_pivot_and_children_only_once() {
    let (mut editor, left) = holding_cube(DVec3::NEG_X, Key::Digit3);
    let right = editor.cube("Right", DVec3::X);
    let child = editor.spawn("Child", Some(right), (Transform::at(DVec3::X),));
    editor.selection.set([left, child, right]);
    editor.run("toggle_snap").unwrap();
    let radius = 0.9 * 96.0 * crate::overlay::pixel_size(&editor.view(), editor.rect.size, DVec3::ZERO);
    let on_ring = |x, z| editor.pixel_of(DVec3::new(x, 0.0, z).normalize() * radius);
    editor.drag(on_ring(-1.0, 1.0), on_ring(1.0, 1.0));
    assert_near(editor.transform(left).translation, DVec3::Z);
    assert_near(editor.transform(child).translation, DVec3::NEG_Z * 2.0);
}

#[test]
fn a_body_slides_under_the_cursor_at_its_altitude_and_rises_with_shift() {
    for place in [DVec3::ZERO, FAR] {
        let (mut editor, cube) = holding_cube(place, Key::Digit2);
        editor.selection.clear();
        let (grabbed, by) = (place + DVec3::new(-0.25, 0.5, 0.25), DVec3::new(1.5, 0.0, -2.0));
        editor.start_drag(editor.pixel_of(grabbed), editor.pixel_of(grabbed + by));
        assert_near(editor.transform(cube).translation, place + by);

        editor.hold(Key::LeftShift);
        editor.move_by(DVec2::NEG_Y * 40.0);
        let rise = 40.0 * 0.0025 * (grabbed + by).distance(place + EYE);
        editor.release(Button::Left);
        assert_near(editor.transform(cube).translation, place + by + DVec3::Y * rise);
    }
}

#[test]
fn a_body_ignores_the_horizon() {
    let (mut editor, cube) = holding_cube(DVec3::ZERO, Key::Digit2);
    editor.selection.clear();
    let grabbed = DVec3::Y * 0.5;
    editor.start_drag(editor.pixel_of(grabbed), editor.pixel_of(grabbed - DVec3::Z * 400.0));
    editor.point_at(editor.pixel_of(grabbed - DVec3::Z * 600.0));
    editor.move_by(DVec2::NEG_Y * 200.0);
    assert_near(editor.transform(cube).translation, DVec3::NEG_Z * 400.0);
}

#[test]
fn surface_snap_rests_the_selection_on_what_is_under_the_pointer() {
    let (mut editor, cube) = holding_cube(DVec3::ZERO, Key::Digit2);
    editor.cube("Table", DVec3::new(2.0, 1.0, 0.0));
    editor.run("toggle_surface_snap").unwrap();
    editor.drag(editor.pixel_of(DVec3::ZERO), editor.pixel_of(DVec3::new(2.0, 1.5, 0.0)));
    assert_near(editor.transform(cube).translation, DVec3::new(2.0, 2.0, 0.0));
}

#[test]
fn overlays_leave_a_view_that_shows_something_else() {
    let (mut editor, _) = holding_cube(DVec3::ZERO, Key::Digit2);
    assert!(!editor.overlay(editor.viewports.main()).shapes().is_empty());
    let view = editor.view();
    editor.viewports.main_mut().shown = Some(view);
    assert_eq!(editor.overlay(editor.viewports.main()).shapes(), []);
}
