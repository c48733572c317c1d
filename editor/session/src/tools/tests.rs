use glam::{DVec2, DVec3};
use longshot_ecs::{Prefab, Uuid};
use longshot_scene::components::{Block, Hidden, Locked, PointLight, Transform};

use super::gizmo::Handle;
use crate::desk::{Desk, assert_near};
use crate::input::{Button, Event, Key};

const FAR: DVec3 = DVec3::splat(1e9);
const EYE: DVec3 = DVec3::new(2.0, 4.0, 6.0);

/// A selected cube at `place`, seen from above, with the tool of `key`.
fn holding_cube(place: DVec3, key: Key) -> (Desk, Uuid) {
    let mut desk = Desk::new();
    let cube = desk.cube("Cube", place);
    desk.look(place + EYE, place);
    desk.click(desk.pixel_of(place));
    desk.tap(&[key]);
    (desk, cube)
}

fn end_of(desk: &Desk, handle: Handle) -> DVec2 {
    *super::gizmo(desk, &desk.view(), desk.rect.size).unwrap().outline(handle).last().unwrap()
}

#[test]
fn clicks_select_and_ctrl_toggles_the_same_near_and_far() {
    for place in [DVec3::ZERO, FAR] {
        let (mut desk, _) = holding_cube(place, Key::Digit1);
        desk.spawn("Lamp", None, (Transform::at(place + DVec3::X * 2.0), PointLight::default()));
        desk.hold(Key::LeftCtrl);
        desk.click(desk.pixel_of(place + DVec3::X * 2.0) + 6.0);
        assert_eq!(desk.selected_paths(), ["Cube", "Lamp"]);
        desk.click(desk.pixel_of(place + DVec3::splat(0.499)));
        assert_eq!(desk.selected_paths(), ["Lamp"]);
        desk.let_go(Key::LeftCtrl);
        desk.click(desk.pixel_of(place + DVec3::new(0.0, 0.5, -0.51)));
        assert!(desk.selection.is_empty());
    }
}

#[test]
fn a_box_takes_meshes_and_icons_but_nothing_locked_or_hidden() {
    let (mut desk, _) = holding_cube(DVec3::ZERO, Key::Digit1);
    desk.spawn("Lamp", None, (Transform::at(DVec3::X), PointLight::default()));
    desk.spawn("Locked", None, (Transform::IDENTITY, Block::default(), Locked));
    desk.spawn("Hidden", None, (Transform::IDENTITY, PointLight::default(), Hidden));
    desk.cube("Outside", DVec3::NEG_X * 4.0);
    desk.drag(DVec2::new(600.0, 400.0), DVec2::new(400.0, 200.0));
    assert_eq!(desk.selected_paths(), ["Cube", "Lamp"]);
}

#[test]
fn an_instance_is_selected_whole_and_a_double_click_goes_inside() {
    let mut desk = Desk::new();
    let prefab = desk.spawn("Template", None, (Transform::IDENTITY, Prefab));
    for (name, x) in [("Left", -1.0), ("Right", 1.0)] {
        desk.spawn(name, Some(prefab), (Transform::at(DVec3::new(x, 0.0, -5.0)), Block::default()));
    }
    desk.document.edit("Place", |edit| edit.instantiate("Pair", None, edit.require(prefab)?)).unwrap();
    desk.click(desk.pixel_of(DVec3::new(-1.0, 0.0, -5.0)));
    assert_eq!(desk.selected_paths(), ["Pair"]);
    let position = desk.pointer;
    desk.send(&[
        Event::ButtonDown { button: Button::Left, position, clicks: 2 },
        Event::ButtonUp(Button::Left),
    ]);
    assert_eq!(desk.selected_paths(), ["Pair/Left"]);
    desk.click(desk.pixel_of(DVec3::new(1.0, 0.0, -5.0)));
    assert_eq!(desk.selected_paths(), ["Pair/Right"]);
}

#[test]
fn a_drag_snapped_to_a_millimetre_lands_within_a_micrometre() {
    let [near, far] = [DVec3::ZERO, FAR].map(|place| {
        let (mut desk, cube) = holding_cube(place, Key::Digit2);
        desk.settings.set(super::GRID_STEP, 0.001).unwrap();
        desk.run("toggle_snap").unwrap();
        let tip = end_of(&desk, Handle::Axis(0));
        desk.drag(tip, tip + DVec2::new(83.0, 9.0));
        desk.transform(cube).translation - place
    });
    assert!(near.x > 0.5 && near == DVec3::X * (near.x * 1000.0).round() / 1000.0, "{near}");
    assert_near(far, near);
}

#[test]
fn a_drag_is_one_undo_step_and_the_camera_waits() {
    let (mut desk, cube) = holding_cube(DVec3::ZERO, Key::Digit4);
    let (tip, view) = (end_of(&desk, Handle::Axis(1)), desk.view());
    desk.start_drag(tip, tip - DVec2::Y * 60.0);
    desk.send(&[Event::Wheel(DVec2::Y), Event::KeyDown(Key::W.into()), Event::KeyUp(Key::W.into())]);
    assert_eq!(desk.view(), view);
    desk.release(Button::Left);
    assert!(desk.transform(cube).scale.y > 1.4);
    desk.document.undo().unwrap();
    assert_eq!(desk.transform(cube), Transform::IDENTITY);
}

#[test]
fn escape_focus_loss_and_a_hidden_viewport_cancel_a_drag() {
    let cancels: [fn(&mut Desk); 3] = [
        |desk| desk.tap(&[Key::Escape]),
        |desk| desk.send(&[Event::FocusLost]),
        |desk| {
            desk.presence = None;
            desk.send(&[]);
        },
    ];
    for cancel in cancels {
        let (mut desk, cube) = holding_cube(DVec3::ZERO, Key::Digit2);
        let tip = end_of(&desk, Handle::Axis(2));
        desk.start_drag(tip, tip + 50.0);
        assert_ne!(desk.transform(cube), Transform::IDENTITY);
        cancel(&mut desk);
        desk.move_by(DVec2::ONE);
        desk.release(Button::Left);
        assert_eq!((desk.transform(cube), desk.selection.primary()), (Transform::IDENTITY, Some(cube)));
        desk.document.undo().unwrap();
        assert!(desk.world().is_empty(), "the drag left a step behind");
    }
}

#[test]
fn many_entities_turn_about_one_pivot_and_children_only_once() {
    let (mut desk, left) = holding_cube(DVec3::NEG_X, Key::Digit3);
    let right = desk.cube("Right", DVec3::X);
    let child = desk.spawn("Child", Some(right), (Transform::at(DVec3::X),));
    desk.selection.set([left, child, right]);
    desk.run("toggle_snap").unwrap();
    let radius = 0.9 * 96.0 * crate::overlay::pixel_size(&desk.view(), desk.rect.size, DVec3::ZERO);
    let on_ring = |x, z| desk.pixel_of(DVec3::new(x, 0.0, z).normalize() * radius);
    desk.drag(on_ring(-1.0, 1.0), on_ring(1.0, 1.0));
    assert_near(desk.transform(left).translation, DVec3::Z);
    assert_near(desk.transform(child).translation, DVec3::NEG_Z * 2.0);
}

#[test]
fn a_body_slides_under_the_cursor_at_its_altitude_and_rises_with_shift() {
    for place in [DVec3::ZERO, FAR] {
        let (mut desk, cube) = holding_cube(place, Key::Digit2);
        desk.selection.clear();
        let (grabbed, by) = (place + DVec3::new(-0.25, 0.5, 0.25), DVec3::new(1.5, 0.0, -2.0));
        desk.start_drag(desk.pixel_of(grabbed), desk.pixel_of(grabbed + by));
        assert_near(desk.transform(cube).translation, place + by);

        desk.hold(Key::LeftShift);
        desk.move_by(DVec2::NEG_Y * 40.0);
        let rise = 40.0 * 0.0025 * (grabbed + by).distance(place + EYE);
        desk.release(Button::Left);
        assert_near(desk.transform(cube).translation, place + by + DVec3::Y * rise);
    }
}

#[test]
fn a_body_ignores_the_horizon() {
    let (mut desk, cube) = holding_cube(DVec3::ZERO, Key::Digit2);
    desk.selection.clear();
    let grabbed = DVec3::Y * 0.5;
    desk.start_drag(desk.pixel_of(grabbed), desk.pixel_of(grabbed - DVec3::Z * 400.0));
    desk.point_at(desk.pixel_of(grabbed - DVec3::Z * 600.0));
    desk.move_by(DVec2::NEG_Y * 200.0);
    assert_near(desk.transform(cube).translation, DVec3::NEG_Z * 400.0);
}

#[test]
fn surface_snap_rests_the_selection_on_what_is_under_the_pointer() {
    let (mut desk, cube) = holding_cube(DVec3::ZERO, Key::Digit2);
    desk.cube("Table", DVec3::new(2.0, 1.0, 0.0));
    desk.run("toggle_surface_snap").unwrap();
    desk.drag(desk.pixel_of(DVec3::ZERO), desk.pixel_of(DVec3::new(2.0, 1.5, 0.0)));
    assert_near(desk.transform(cube).translation, DVec3::new(2.0, 2.0, 0.0));
}

#[test]
fn overlays_leave_a_view_that_shows_something_else() {
    let (mut desk, _) = holding_cube(DVec3::ZERO, Key::Digit2);
    assert!(!desk.overlay(desk.viewports.main()).shapes().is_empty());
    let view = desk.view();
    desk.viewports.main_mut().shown = Some(view);
    assert_eq!(desk.overlay(desk.viewports.main()).shapes(), []);
}
