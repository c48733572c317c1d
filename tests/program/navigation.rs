//! The editor camera under a real pointer and keyboard, and what is remembered of it.

use glam::{DVec2, DVec3};
use longshot_tests::{Button, Editor, Gltf, Sandbox, Value, Window, json, vector, wait_until};

const DEGREES_PER_PIXEL: f64 = 0.15;

fn camera(editor: &mut Editor, field: &str) -> DVec3 {
    vector(&editor.state()["camera"][field])
}

/// A small window at the origin that faces a cube along −Z, with the pointer off the view's centre.
fn facing_cube(sandbox: &Sandbox) -> (Window, DVec2) {
    let mut window = sandbox.window(&[]);
    window.resize(900, 560);
    window.spawn("Cube", json!({"Transform": {"translation": [0, 0, -6]}, "Block": {}}));
    window.call("view", json!({"eye": [0, 0, 0], "target": [0, 0, -6]}));
    let at = (window.viewport_centre() + DVec2::new(-70.0, 50.0)).round();
    window.move_to(at);
    (window, at)
}

fn scene_counters(editor: &mut Editor) -> [Value; 4] {
    let state = editor.state();
    ["revision", "entities", "uploaded_bytes", "selection"].map(|field| state[field].clone())
}

#[track_caller]
fn assert_near(found: DVec3, expected: DVec3) {
    assert!(found.distance(expected) < 1e-6, "{found} is not {expected}");
}

#[test]
fn looking_and_flying_leave_the_scene_alone_and_give_the_cursor_back() {
    let sandbox = Sandbox::new();
    let (mut window, _) = facing_cube(&sandbox);
    let pressed_at = window.pointer();
    window.call("select", json!({"entities": ["Cube"]}));
    window.settle();
    let before = scene_counters(&mut window);

    for capture in ["relative", "warp"] {
        window.call("setting", json!({"key": "navigation.capture", "value": capture}));
        window.call("view", json!({"eye": [0, 0, 0], "target": [0, 0, -6]}));
        window.press(Button::Right);
        assert_eq!(window.state()["captured"], true);
        // A turn and a quarter: further than the screen is wide.
        let pixels = (450.0 / DEGREES_PER_PIXEL) as i32;
        (0..15).for_each(|_| window.move_by(pixels / 15, 0));
        assert_near(camera(&mut window, "forward"), DVec3::X);

        window.key_down("w");
        window.wait_for("it flies", |state| vector(&state["camera"]["position"]).x > 0.2);
        window.key_up("w");
        assert_near(camera(&mut window, "position").with_x(0.0), DVec3::ZERO);
        window.release(Button::Right);
        assert_eq!(
            (window.state()["captured"].take(), window.pointer()),
            (json!(false), pressed_at),
            "{capture}"
        );
    }

    window.press(Button::Right);
    window.wheel(1);
    window.key("Escape");
    window.move_by(50, 0);
    assert_near(camera(&mut window, "forward"), DVec3::X);
    window.release(Button::Right);
    assert_eq!(window.state()["camera"]["speed"], 6.25);
    assert_eq!(scene_counters(&mut window), before);
}

#[test]
fn the_camera_stops_when_another_window_takes_the_focus() {
    let sandbox = Sandbox::new();
    let (mut window, _) = facing_cube(&sandbox);
    let mut other = Window::start_on(window.desktop().clone(), &mut sandbox.command(&["--control"]));
    other.resize(400, 300);
    window.focus();
    let centre = window.viewport_centre();
    window.move_to(centre);
    window.press(Button::Right);
    window.key_down("s");
    window.wait_for("it flies", |state| vector(&state["camera"]["position"]).z > 0.2);

    other.focus();
    window.wait_for("the mouse is free", |state| state["captured"] == false);
    let stopped = window.state()["camera"].take();
    window.move_by(40, 40);
    window.settle();
    assert_eq!(window.state()["camera"], stopped);

    // Both come up while the editor cannot see it.
    window.key_up("s");
    window.release(Button::Right);
    window.focus();
    window.move_to(centre);
    assert_eq!(window.state()["camera"], stopped);
}

#[test]
fn orbit_pan_dolly_focus_and_the_axis_widget_work_and_a_text_field_wins() {
    let sandbox = Sandbox::new();
    let (mut window, at) = facing_cube(&sandbox);
    let cube = DVec3::NEG_Z * 6.0;
    window.key_down("alt");
    window.press(Button::Left);
    window.move_by(600, 0);
    window.release(Button::Left);
    window.key_up("alt");
    assert_near(camera(&mut window, "position"), cube - DVec3::X * 6.0);

    window.press(Button::Middle);
    window.move_by(0, 10);
    window.release(Button::Middle);
    assert_near(camera(&mut window, "pivot"), cube + DVec3::Y * 0.12);

    let centre = window.viewport_centre();
    window.click_at(centre, Button::Left);
    window.wheel(1);
    assert!((camera(&mut window, "position").x + 4.9).abs() < 1e-3, "a fifth of the way to the face");
    window.key("f");
    let framed = cube - DVec3::X * 0.75_f64.sqrt() * 2.5;
    assert_near(camera(&mut window, "position"), framed);

    window.click("outliner:filter");
    window.type_text("wasd2");
    assert_near(camera(&mut window, "position"), framed);
    window.click_at(at, Button::Right);
    window.key("Escape 3");
    let state = window.state();
    assert_eq!([&state["tool"], &state["selection"]], [&json!("rotate"), &json!(["Cube"])]);

    window.run("reset_layout");
    window.resize(820, 520);
    assert_near(camera(&mut window, "position"), framed);
    window.click("viewport0/view_top");
    assert_near(camera(&mut window, "forward"), DVec3::NEG_Y);
}

#[test]
fn each_scene_remembers_its_view_outside_the_scene() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.5; 3]));
    let mut first = sandbox.headless(&[]);
    first.call("save", json!({"path": "a.scene.json"}));
    let saved = sandbox.read("a.scene.json");
    first.call("view", json!({"eye": [1, 2, 3], "target": [0, 0, 0]}));
    first.run("save_bookmark_4");
    first.call("view", json!({"eye": [1e9, 5, 0.001], "target": [1e9, 0, 9]}));
    let left_at = first.state()["camera"].take();
    first.call("save", json!({"path": "a.scene.json"}));
    first.call("open", json!({"path": "cube.glb"}));
    assert_near(camera(&mut first, "pivot"), DVec3::ZERO);
    assert!(first.try_call("run", json!({"command": "recall_bookmark_4"})).is_err());
    drop(first);

    let mut second = sandbox.headless(&["a.scene.json"]);
    assert_eq!((second.state()["camera"].take(), sandbox.read("a.scene.json")), (left_at, saved));
    second.call("setting", json!({"key": "navigation.profile", "value": "smooth"}));
    second.run("recall_bookmark_4");
    wait_until("the glide ends", || camera(&mut second, "position") == DVec3::new(1.0, 2.0, 3.0));
}

#[test]
fn a_second_viewport_docks_beside_the_first_with_its_own_view() {
    let sandbox = Sandbox::new();
    let (mut window, _) = facing_cube(&sandbox);
    window.resize(1200, 600);
    window.click("viewport0/menu");
    window.click("menu/new_viewport");
    window.click("viewport1/view_top");
    let centre = window.widget("viewport1");
    window.click_at(centre, Button::Left);
    window.wheel(3);
    let [x, _, width, _] = window.viewport();
    assert!(centre.x > x + width);
    assert_eq!(
        (window.state()["selection"].take(), camera(&mut window, "position")),
        (json!(["Cube"]), DVec3::ZERO)
    );
}
