use glam::{DQuat, DVec2, DVec3};
use longshot_scene::components::Transform;

use crate::camera::CameraState;
use crate::desk::{DT, Desk, assert_near};
use crate::input::{Button, CursorRequest, Event, Key, Keystroke};
use crate::tools::Tool;
use crate::{Gate, Presence, ViewportId};

fn state(desk: &Desk) -> CameraState {
    desk.viewports.main().camera.state()
}

#[test]
fn every_state_survives_every_way_of_losing_the_mouse() {
    type Act = fn(&mut Desk);
    let states: [(CameraState, bool, Act); 6] = [
        (CameraState::Free, true, |desk| desk.press(Button::Right)),
        (CameraState::Free, true, |desk| desk.tap(&[Key::LeftShift, Key::F])),
        (CameraState::Orbit, true, |desk| {
            desk.hold(Key::LeftAlt);
            desk.press(Button::Left);
        }),
        (CameraState::Pan, false, |desk| desk.press(Button::Middle)),
        (CameraState::Pan, true, |desk| {
            desk.hold(Key::LeftAlt);
            desk.press(Button::Right);
            desk.press(Button::Middle);
        }),
        (CameraState::Animating, true, |desk| {
            desk.press(Button::Right);
            desk.viewports.main_mut().camera.frame_sphere(DVec3::ONE, 1.0, 0.25);
        }),
    ];
    let losses: [Act; 7] = [
        |desk| {
            desk.press(Button::Left);
            [Button::Left, Button::Middle, Button::Right].into_iter().for_each(|button| desk.release(button));
            desk.let_go(Key::LeftAlt);
        },
        |desk| desk.hold(Key::Escape),
        |desk| desk.send(&[Event::FocusLost]),
        |desk| desk.send(&[Event::Minimised]),
        |desk| {
            let presence = desk.presence.take();
            desk.send(&[]);
            desk.presence = presence;
        },
        |desk| desk.shut_down(),
        |desk| drop(desk.replace_document(Default::default())),
    ];
    for (index, (expected, captures, enter)) in states.into_iter().enumerate() {
        for (way, lose) in losses.into_iter().enumerate() {
            let mut desk = Desk::new();
            let pressed_at = desk.pointer;
            enter(&mut desk);
            desk.move_by(DVec2::new(30.0, 10.0));
            assert_eq!((state(&desk), desk.captured()), (expected, captures), "state {index}");
            assert_eq!(desk.gate(ViewportId::MAIN), if captures { Gate::Fly } else { Gate::Hover });

            lose(&mut desk);
            let both = [CursorRequest::Capture { relative: true }, CursorRequest::Release(pressed_at)];
            assert_eq!(desk.take_cursor_requests(), both[..usize::from(captures) * 2], "{index}, {way}");
            (0..6).for_each(|_| desk.send(&[]));
            let at_rest = desk.view();
            desk.move_by(DVec2::splat(40.0));
            let found = (state(&desk), desk.mouse_owner(), desk.view(), desk.needs_frame());
            assert_eq!(found, (CameraState::Free, None, at_rest, false), "state {index}, loss {way}");
        }
    }
}

#[test]
fn pan_returns_to_orbit_which_lasts_until_alt_and_both_buttons_are_up() {
    let mut desk = Desk::new();
    desk.hold(Key::LeftAlt);
    [Button::Left, Button::Right, Button::Middle].into_iter().for_each(|button| desk.press(button));
    assert_eq!(state(&desk), CameraState::Pan);
    [Button::Middle, Button::Left, Button::Right].into_iter().for_each(|button| desk.release(button));
    assert_eq!((state(&desk), desk.captured()), (CameraState::Orbit, false));
    desk.press(Button::Left);
    desk.let_go(Key::LeftAlt);
    assert_eq!(state(&desk), CameraState::Orbit);
    desk.release(Button::Left);
    assert_eq!(state(&desk), CameraState::Free);
}

#[test]
fn orbit_and_pan_need_neither_alt_nor_a_middle_button() {
    let chords = [
        (&[Key::LeftCtrl][..], CameraState::Orbit),
        (&[Key::LeftCtrl, Key::LeftShift], CameraState::Pan),
        (&[Key::LeftShift], CameraState::Free),
    ];
    for (keys, expected) in chords {
        let mut desk = Desk::new();
        keys.iter().for_each(|key| desk.hold(*key));
        desk.press(Button::Right);
        assert_eq!((state(&desk), desk.mouse_owner()), (expected, Some(ViewportId::MAIN)));
    }
}

#[test]
fn a_release_keeps_held_keys_and_focus_loss_clears_them() {
    let mut desk = Desk::new();
    desk.press(Button::Right);
    desk.hold(Key::W);
    desk.release(Button::Right);
    desk.send(&[Event::KeyDown(Key::W.into()); 3]);
    desk.send(&[Event::FocusLost]);
    desk.send(&[]);
    assert_near(desk.view().position, DVec3::NEG_Z * 5.0 * DT * 3.0);
}

#[test]
fn the_same_logical_input_gives_the_same_motion_and_rays_at_any_scale() {
    let [reference, others @ ..] = [(1.0, 0.0), (1.25, 40.0), (2.0, 123.0)].map(|(scale, offset)| {
        let mut desk = Desk::new();
        desk.cube("Cube", DVec3::new(0.0, 0.0, -3.0));
        (desk.input.scale, desk.rect.origin) = (scale, DVec2::splat(offset));
        desk.point_at(DVec2::new(420.0, 280.0));
        desk.send(&[Event::Wheel(DVec2::Y)]);
        for button in [Button::Middle, Button::Right] {
            desk.press(button);
            desk.move_by(DVec2::new(32.0, -12.0));
            desk.release(button);
        }
        let pressed_at = (DVec2::new(452.0, 268.0) + offset) * scale;
        assert_eq!(desk.take_cursor_requests().last(), Some(&CursorRequest::Release(pressed_at)));
        (desk.view(), desk.pointer().unwrap().ray())
    });
    assert_ne!(reference.0.rotation, DQuat::IDENTITY);
    assert_eq!(others, [reference; 2]);
}

#[test]
fn the_gate_is_shut_while_the_pointer_is_elsewhere() {
    let mut desk = Desk::new();
    desk.presence = Some(Presence::default());
    desk.send(&[Event::Wheel(DVec2::Y), Event::KeyDown(Key::W.into())]);
    desk.press(Button::Right);
    desk.move_by(DVec2::ONE);
    assert_eq!((desk.gate(ViewportId::MAIN), desk.view()), (Gate::Idle, Default::default()));
}

#[test]
fn a_text_field_wins_and_its_escape_goes_no_further() {
    let mut desk = Desk::new();
    desk.hooks.escape.insert(0, |_| panic!("Escape acted twice"));
    desk.input.ui_has_keys = true;
    [Key::W, Key::A, Key::Digit2, Key::B].into_iter().for_each(|key| desk.hold(key));
    desk.input.ui_has_keys = false;
    desk.hold(Key::Escape);
    assert_eq!((desk.view(), desk.tools.current, desk.world().len()), (Default::default(), Tool::Select, 0));
}

#[test]
fn azerty_flies_by_position_and_takes_shortcuts_by_letter() {
    let (mut desk, key) = (Desk::new(), Keystroke { physical: Key::Q, printed: Key::A });
    desk.cube("Cube", DVec3::X);
    desk.hold(Key::LeftCtrl);
    desk.send(&[Event::KeyDown(key)]);
    desk.let_go(Key::LeftCtrl);
    assert_eq!((desk.selection.len(), desk.view().position), (1, DVec3::ZERO));
    desk.send(&[Event::KeyUp(key), Event::KeyDown(key), Event::KeyUp(key)]);
    desk.send(&[]);
    assert_near(desk.view().position, DVec3::NEG_Y * 5.0 * DT);
}

#[test]
fn flying_leaves_the_scene_and_the_selection_alone() {
    let mut desk = Desk::new();
    let cube = desk.cube("Cube", DVec3::NEG_Z * 4.0);
    desk.selection.set([cube]);
    desk.document.scene_mut().take_delta();
    let revision = desk.world().revision();
    desk.press(Button::Right);
    desk.tap(&[Key::W, Key::Digit3]);
    desk.tap(&[Key::Escape]);
    desk.tap(&[Key::Escape]);
    desk.tap(&[Key::F]);
    assert_eq!(
        (desk.world().revision(), desk.selection.primary(), desk.tools.current),
        (revision, Some(cube), Tool::Select)
    );
    assert!(desk.document.scene_mut().take_delta().is_empty());
}

#[test]
fn focus_fires_once_on_release_and_explains_what_it_cannot_frame() {
    let mut desk = Desk::new();
    let (bare, placeless) =
        (desk.spawn("Bare", None, (Transform::at(DVec3::X),)), desk.spawn("Notes", None, ()));
    desk.selection.set([bare]);
    desk.hold(Key::F);
    assert_eq!(desk.view().position, DVec3::ZERO);
    desk.let_go(Key::F);
    assert_near(desk.view().position, DVec3::new(1.0, 0.0, 2.5));
    desk.selection.set([placeless]);
    desk.tap(&[Key::F]);
    assert_near(desk.view().position, DVec3::new(1.0, 0.0, 2.5));
    assert!(desk.notices.current().unwrap().text.starts_with("Notes has no Transform"));
}

#[test]
fn the_smooth_profile_moves_the_keys() {
    let mut desk = Desk::new();
    desk.tap(&[Key::LeftCtrl, Key::Digit2]);
    desk.look(DVec3::X, DVec3::ZERO);
    desk.tap(&[Key::LeftAlt, Key::Digit2]);
    assert_eq!(desk.view(), Default::default());

    desk.settings.set(crate::camera::navigation::PROFILE, "smooth").unwrap();
    desk.look(DVec3::X, DVec3::ZERO);
    desk.tap(&[Key::W, Key::R]);
    assert_eq!((desk.view().position, desk.tools.current), (DVec3::X, Tool::Rotate));
    desk.tap(&[Key::Digit2]);
    assert_eq!(state(&desk), CameraState::Animating);
    (0..4).for_each(|_| desk.send(&[]));
    assert_eq!((desk.view(), desk.tools.current), (Default::default(), Tool::Rotate));
}

#[test]
fn no_profile_starts_with_a_conflict() {
    let mut desk = Desk::new();
    for profile in ["direct", "smooth", "drone"] {
        desk.settings.set(crate::camera::navigation::PROFILE, profile).unwrap();
        desk.send(&[]);
        assert_eq!(desk.keymap.conflicts(), [], "{profile}");
    }
}

#[test]
fn without_relative_mode_a_turn_goes_on_past_the_edge() {
    let mut desk = Desk::new();
    desk.press(Button::Right);
    desk.send(&[Event::RelativeMouseRefused]);
    assert_eq!(desk.take_cursor_requests().last(), Some(&CursorRequest::Capture { relative: false }));
    for _ in 0..10 {
        // The second movement is on its way before the window warps the cursor.
        (0..2).for_each(|_| desk.move_by(DVec2::X * 60.0));
        for request in desk.take_cursor_requests() {
            let CursorRequest::Warp(to) = request else { panic!("{request:?}") };
            desk.move_by(to - desk.pointer);
        }
        assert!(desk.rect.contains(desk.pointer));
    }
    assert_near(desk.view().forward(), DVec3::Z);
}

#[test]
fn a_riding_camera_stays_with_its_ship_and_never_writes_it() {
    let (mut desk, far) = (Desk::new(), DVec3::splat(1e9));
    let ship = desk.cube("Ship", DVec3::NEG_Z * 4.0);
    desk.selection.set([ship]);
    desk.run("ride").unwrap();
    desk.selection.clear();
    let moved = Transform { rotation: DQuat::from_rotation_y(90.0_f64.to_radians()), ..Transform::at(far) };
    desk.document.edit("Move", |edit| edit.set(edit.require(ship)?, moved)).unwrap();
    let revision = desk.world().revision();
    desk.tap(&[Key::W]);
    assert_near(desk.view().position, far + DVec3::X * 3.75);
    desk.run("ride").unwrap();
    assert_near(desk.view().position, far + DVec3::X * 3.75);
    assert_eq!((desk.world().revision(), desk.viewports.main().camera.ridden()), (revision, None));
}

#[test]
fn reset_view_frames_the_scene_again_and_keeps_bookmarks() {
    let mut desk = Desk::new();
    desk.cube("Far", DVec3::splat(1e9));
    desk.run("save_bookmark_1").unwrap();
    desk.viewports.main_mut().camera.set_speed(1e6);
    desk.run("reset_view").unwrap();
    let camera = &desk.viewports.main().camera;
    assert_eq!((camera.pivot(), camera.speed(), camera.has_bookmark(0)), (DVec3::splat(1e9), 5.0, true));
}

#[test]
fn each_viewport_has_its_own_camera() {
    let mut desk = Desk::new();
    desk.run("new_viewport").unwrap();
    desk.tap(&[Key::W]);
    assert_eq!(
        desk.viewports.iter().map(|viewport| viewport.view().position.z).collect::<Vec<_>>(),
        [-0.25, 0.0]
    );
    assert_eq!(desk.viewports.main().status(), "Perspective | 5.0 m/s");
    (0..2).for_each(|id| desk.viewports.close(ViewportId(id)));
    assert_eq!(desk.viewports.iter().map(|viewport| viewport.id).collect::<Vec<_>>(), [ViewportId::MAIN]);
}
