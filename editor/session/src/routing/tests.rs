use glam::{DQuat, DVec2, DVec3};
use longshot_scene::components::Transform;

use crate::camera::CameraState;
use crate::input::{Button, CursorRequest, Event, Key, Keystroke};
use crate::test_editor::{DT, TestEditor, assert_near};
use crate::tools::Tool;
use crate::{Gate, Presence, ViewportId};

fn state(editor: &TestEditor) -> CameraState {
    editor.viewports.main().camera.state()
}

#[test]
fn every_state_survives_every_way_of_losing_the_mouse() {
    type Act = fn(&mut TestEditor);
    let states: [(CameraState, bool, Act); 6] = [
        (CameraState::Free, true, |editor| editor.press(Button::Right)),
        (CameraState::Free, true, |editor| editor.tap(&[Key::LeftShift, Key::F])),
        (CameraState::Orbit, true, |editor| {
            editor.hold(Key::LeftAlt);
            editor.press(Button::Left);
        }),
        (CameraState::Pan, false, |editor| editor.press(Button::Middle)),
        (CameraState::Pan, true, |editor| {
            editor.hold(Key::LeftAlt);
            editor.press(Button::Right);
            editor.press(Button::Middle);
        }),
        (CameraState::Animating, true, |editor| {
            editor.press(Button::Right);
            editor.viewports.main_mut().camera.frame_sphere(DVec3::ONE, 1.0, 0.25);
        }),
    ];
    let losses: [Act; 7] = [
        |editor| {
            editor.press(Button::Left);
            [Button::Left, Button::Middle, Button::Right]
                .into_iter()
                .for_each(|button| editor.release(button));
            editor.let_go(Key::LeftAlt);
        },
        |editor| editor.hold(Key::Escape),
        |editor| editor.send(&[Event::FocusLost]),
        |editor| editor.send(&[Event::Minimised]),
        |editor| {
            let presence = editor.presence.take();
            editor.send(&[]);
            editor.presence = presence;
        },
        |editor| editor.shut_down(),
        |editor| drop(editor.replace_document(Default::default())),
    ];
    for (index, (expected, captures, enter)) in states.into_iter().enumerate() {
        for (way, lose) in losses.into_iter().enumerate() {
            let mut editor = TestEditor::new();
            let pressed_at = editor.pointer;
            enter(&mut editor);
            editor.move_by(DVec2::new(30.0, 10.0));
            assert_eq!((state(&editor), editor.captured()), (expected, captures), "state {index}");
            assert_eq!(editor.gate(ViewportId::MAIN), if captures { Gate::Fly } else { Gate::Hover });

            lose(&mut editor);
            let both = [CursorRequest::Capture { relative: true }, CursorRequest::Release(pressed_at)];
            assert_eq!(editor.take_cursor_requests(), both[..usize::from(captures) * 2], "{index}, {way}");
            (0..6).for_each(|_| editor.send(&[]));
            let at_rest = editor.view();
            editor.move_by(DVec2::splat(40.0));
            let found = (state(&editor), editor.mouse_owner(), editor.view(), editor.needs_frame());
            assert_eq!(found, (CameraState::Free, None, at_rest, false), "state {index}, loss {way}");
        }
    }
}

#[test]
fn pan_returns_to_orbit_which_lasts_until_alt_and_both_buttons_are_up() {
    let mut editor = TestEditor::new();
    editor.hold(Key::LeftAlt);
    [Button::Left, Button::Right, Button::Middle].into_iter().for_each(|button| editor.press(button));
    assert_eq!(state(&editor), CameraState::Pan);
    [Button::Middle, Button::Left, Button::Right].into_iter().for_each(|button| editor.release(button));
    assert_eq!((state(&editor), editor.captured()), (CameraState::Orbit, false));
    editor.press(Button::Left);
    editor.let_go(Key::LeftAlt);
    assert_eq!(state(&editor), CameraState::Orbit);
    editor.release(Button::Left);
    assert_eq!(state(&editor), CameraState::Free);
}

#[test]
fn orbit_and_pan_need_neither_alt_nor_a_middle_button() {
    let chords = [
        (&[Key::LeftCtrl][..], CameraState::Orbit),
        (&[Key::LeftCtrl, Key::LeftShift], CameraState::Pan),
        (&[Key::LeftShift], CameraState::Free),
    ];
    for (keys, expected) in chords {
        let mut editor = TestEditor::new();
        keys.iter().for_each(|key| editor.hold(*key));
        editor.press(Button::Right);
        assert_eq!((state(&editor), editor.mouse_owner()), (expected, Some(ViewportId::MAIN)));
    }
}

#[test]
fn a_release_keeps_held_keys_and_focus_loss_clears_them() {
    let mut editor = TestEditor::new();
    editor.press(Button::Right);
    editor.hold(Key::W);
    editor.release(Button::Right);
    editor.send(&[Event::KeyDown(Key::W.into()); 3]);
    editor.send(&[Event::FocusLost]);
    editor.send(&[]);
    assert_near(editor.view().position, DVec3::NEG_Z * 5.0 * DT * 3.0);
}

#[test]
fn the_same_logical_input_gives_the_same_motion_and_rays_at_any_scale() {
    let [reference, others @ ..] = [(1.0, 0.0), (1.25, 40.0), (2.0, 123.0)].map(|(scale, offset)| {
        let mut editor = TestEditor::new();
        editor.cube("Cube", DVec3::new(0.0, 0.0, -3.0));
        (editor.input.scale, editor.rect.origin) = (scale, DVec2::splat(offset));
        editor.point_at(DVec2::new(420.0, 280.0));
        editor.send(&[Event::Wheel(DVec2::Y)]);
        for button in [Button::Middle, Button::Right] {
            editor.press(button);
            editor.move_by(DVec2::new(32.0, -12.0));
            editor.release(button);
        }
        let pressed_at = (DVec2::new(452.0, 268.0) + offset) * scale;
        assert_eq!(editor.take_cursor_requests().last(), Some(&CursorRequest::Release(pressed_at)));
        (editor.view(), editor.pointer().unwrap().ray())
    });
    assert_ne!(reference.0.rotation, DQuat::IDENTITY);
    assert_eq!(others, [reference; 2]);
}

#[test]
fn the_gate_is_shut_while_the_pointer_is_elsewhere() {
    let mut editor = TestEditor::new();
    editor.presence = Some(Presence::default());
    editor.send(&[Event::Wheel(DVec2::Y), Event::KeyDown(Key::W.into())]);
    editor.press(Button::Right);
    editor.move_by(DVec2::ONE);
    assert_eq!((editor.gate(ViewportId::MAIN), editor.view()), (Gate::Idle, Default::default()));
}

#[test]
fn a_text_field_wins_and_its_escape_goes_no_further() {
    let mut editor = TestEditor::new();
    editor.hooks.escape.push(|_| panic!("Escape acted twice"));
    editor.input.ui_has_keys = true;
    [Key::W, Key::A, Key::Digit2, Key::B].into_iter().for_each(|key| editor.hold(key));
    editor.input.ui_has_keys = false;
    editor.hold(Key::Escape);
    assert_eq!(
        (editor.view(), editor.tools.current, editor.world().len()),
        (Default::default(), Tool::Select, 0)
    );
}

#[test]
fn azerty_flies_by_position_and_takes_shortcuts_by_letter() {
    let (mut editor, key) = (TestEditor::new(), Keystroke { physical: Key::Q, printed: Key::A });
    editor.cube("Cube", DVec3::X);
    editor.hold(Key::LeftCtrl);
    editor.send(&[Event::KeyDown(key)]);
    editor.let_go(Key::LeftCtrl);
    assert_eq!((editor.selection.len(), editor.view().position), (1, DVec3::ZERO));
    editor.send(&[Event::KeyUp(key), Event::KeyDown(key), Event::KeyUp(key)]);
    editor.send(&[]);
    assert_near(editor.view().position, DVec3::NEG_Y * 5.0 * DT);
}

#[test]
fn flying_leaves_the_scene_and_the_selection_alone() {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", DVec3::NEG_Z * 4.0);
    editor.selection.set([cube]);
    let mut delta = longshot_scene::frame::Delta::default();
    editor.document.take_delta(&mut delta, false);
    delta.clear();
    let revision = editor.world().revision();
    editor.press(Button::Right);
    editor.tap(&[Key::W, Key::Digit3]);
    editor.tap(&[Key::Escape]);
    editor.tap(&[Key::Escape]);
    editor.tap(&[Key::F]);
    assert_eq!(
        (editor.world().revision(), editor.selection.primary(), editor.tools.current),
        (revision, Some(cube), Tool::Select)
    );
    editor.document.take_delta(&mut delta, false);
    assert!(delta.is_empty());
}

#[test]
fn focus_fires_once_on_release_and_explains_what_it_cannot_frame() {
    let mut editor = TestEditor::new();
    let (bare, placeless) =
        (editor.spawn("Bare", None, (Transform::at(DVec3::X),)), editor.spawn("Notes", None, ()));
    editor.selection.set([bare]);
    editor.hold(Key::F);
    assert_eq!(editor.view().position, DVec3::ZERO);
    editor.let_go(Key::F);
    assert_near(editor.view().position, DVec3::new(1.0, 0.0, 2.5));
    editor.selection.set([placeless]);
    editor.tap(&[Key::F]);
    assert_near(editor.view().position, DVec3::new(1.0, 0.0, 2.5));
    assert!(editor.notices.current().unwrap().text.starts_with("Notes has no Transform"));
}

#[test]
fn the_smooth_profile_moves_the_keys() {
    let mut editor = TestEditor::new();
    editor.tap(&[Key::LeftCtrl, Key::Digit2]);
    editor.look(DVec3::X, DVec3::ZERO);
    editor.tap(&[Key::LeftAlt, Key::Digit2]);
    assert_eq!(editor.view(), Default::default());

    editor.settings.set(crate::camera::navigation::PROFILE, "smooth").unwrap();
    editor.look(DVec3::X, DVec3::ZERO);
    editor.tap(&[Key::W, Key::R]);
    assert_eq!((editor.view().position, editor.tools.current), (DVec3::X, Tool::Rotate));
    editor.tap(&[Key::Digit2]);
    assert_eq!(state(&editor), CameraState::Animating);
    (0..4).for_each(|_| editor.send(&[]));
    assert_eq!((editor.view(), editor.tools.current), (Default::default(), Tool::Rotate));
}

#[test]
fn no_profile_starts_with_a_conflict() {
    let mut editor = TestEditor::new();
    for profile in ["direct", "smooth", "drone"] {
        editor.settings.set(crate::camera::navigation::PROFILE, profile).unwrap();
        editor.send(&[]);
        assert_eq!(editor.keymap.conflicts(), [], "{profile}");
    }
}

#[test]
fn without_relative_mode_a_turn_goes_on_past_the_edge() {
    let mut editor = TestEditor::new();
    editor.press(Button::Right);
    editor.send(&[Event::RelativeMouseRefused]);
    assert_eq!(editor.take_cursor_requests().last(), Some(&CursorRequest::Capture { relative: false }));
    for _ in 0..10 {
        // The second movement is on its way before the window warps the cursor.
        (0..2).for_each(|_| editor.move_by(DVec2::X * 60.0));
        for request in editor.take_cursor_requests() {
            let CursorRequest::Warp(to) = request else { panic!("{request:?}") };
            editor.move_by(to - editor.pointer);
        }
        assert!(editor.rect.contains(editor.pointer));
    }
    assert_near(editor.view().forward(), DVec3::Z);
}

#[test]
fn a_riding_camera_stays_with_its_ship_and_never_writes_it() {
    let (mut editor, far) = (TestEditor::new(), DVec3::splat(1e9));
    let ship = editor.cube("Ship", DVec3::NEG_Z * 4.0);
    editor.selection.set([ship]);
    editor.run("ride").unwrap();
    editor.selection.clear();
    let moved = Transform { rotation: DQuat::from_rotation_y(90.0_f64.to_radians()), ..Transform::at(far) };
    editor.document.edit("Move", |edit| edit.set(edit.require(ship)?, moved)).unwrap();
    let revision = editor.world().revision();
    editor.tap(&[Key::W]);
    assert_near(editor.view().position, far + DVec3::X * 3.75);
    editor.run("ride").unwrap();
    assert_near(editor.view().position, far + DVec3::X * 3.75);
    assert_eq!((editor.world().revision(), editor.viewports.main().camera.ridden()), (revision, None));
}

#[test]
fn reset_view_frames_the_scene_again_and_keeps_bookmarks() {
    let mut editor = TestEditor::new();
    editor.cube("Far", DVec3::splat(1e9));
    editor.run("save_bookmark_1").unwrap();
    editor.viewports.main_mut().camera.set_speed(1e6);
    editor.run("reset_view").unwrap();
    let camera = &editor.viewports.main().camera;
    assert_eq!((camera.pivot(), camera.speed(), camera.has_bookmark(0)), (DVec3::splat(1e9), 5.0, true));
}

#[test]
fn each_viewport_has_its_own_camera() {
    let mut editor = TestEditor::new();
    editor.run("new_viewport").unwrap();
    editor.tap(&[Key::W]);
    assert_eq!(
        editor.viewports.iter().map(|viewport| viewport.view().position.z).collect::<Vec<_>>(),
        [-0.25, 0.0]
    );
    assert_eq!(editor.viewports.main().status(editor.units()), "Perspective | 5.0 m/s");
    (0..2).for_each(|id| editor.viewports.close(ViewportId(id)));
    assert_eq!(editor.viewports.iter().map(|viewport| viewport.id).collect::<Vec<_>>(), [ViewportId::MAIN]);
}
