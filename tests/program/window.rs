//! The real window: opening, flying, resizing, sleeping and closing.

use longshot_tests::{Button, Desktop, Editor, Gltf, Sandbox, Window, json, vector, wait_until};

pub(crate) fn open_cube(sandbox: &Sandbox) -> Window {
    sandbox.write("cube.glb", Gltf::one_cube([0.8, 0.02, 0.02]));
    sandbox.window(&["cube.glb"])
}

#[track_caller]
pub(crate) fn assert_shows_cube(window: &mut Window) {
    let [red, green, blue] = window.screenshot().crop(window.viewport()).centre();
    assert!(red / 2 > green.max(blue), "{red} {green} {blue}");
}

#[test]
fn the_window_opens_flies_resizes_and_closes() {
    let sandbox = Sandbox::new();
    let mut window = open_cube(&sandbox);
    assert_eq!(window.title(), "cube.glb - Longshot");
    assert_eq!(window.screenshot().size(), [1600, 900]);
    assert_shows_cube(&mut window);

    window.resize(901, 603);
    assert_eq!(window.screenshot().size(), [901, 603]);
    assert_shows_cube(&mut window);

    let (before, centre) = (window.state(), window.viewport_centre());
    window.move_to(centre);
    window.press(Button::Right);
    window.move_by(80, 0);
    let turned = window.state();
    let forward = vector(&turned["camera"]["forward"]);
    assert!(turned["captured"] == true && vector(&before["camera"]["forward"]).cross(forward).y < -0.01);
    window.key_down("w");
    let start = vector(&before["camera"]["position"]);
    window.wait_for("the camera flies", |state| {
        (vector(&state["camera"]["position"]) - start).dot(forward) > 0.5
    });
    window.key_up("w");
    window.release(Button::Right);
    let after = window.wait_for("a frame is drawn", |state| state["frame"] != before["frame"]);
    assert_eq!(
        (&after["revision"], &after["uploaded_bytes"]),
        (&before["revision"], &before["uploaded_bytes"])
    );

    window.desktop().xdotool("key ctrl+q");
    window.wait_for_exit().success();
}

#[test]
fn an_idle_editor_draws_nothing() {
    let sandbox = Sandbox::new();
    let mut window = open_cube(&sandbox);
    window.resize(640, 400);
    window.screenshot();
    wait_until("the editor sleeps", || window.call("window", json!({}))["asleep"] == true);
    let frame = window.state()["frame"].take();
    for _ in 0..5 {
        window.settle();
        assert_eq!(window.state()["frame"], frame);
    }
}

#[test]
fn with_no_file_it_opens_the_demo_or_the_last_file_and_the_window_manager_can_close_it() {
    let (sandbox, desktop) = (Sandbox::new(), Desktop::start());
    sandbox.write("cube.glb", Gltf::one_cube([0.5; 3]));
    for (arguments, title) in
        [(&[][..], "Demo - Longshot"), (&["cube.glb"], "cube.glb - Longshot"), (&[], "cube.glb - Longshot")]
    {
        let mut editor = Editor::start(desktop.host(&mut sandbox.command(arguments)));
        let window = desktop.window_of(editor.pid());
        assert_eq!(desktop.xdotool(&format!("getwindowname {window}")), title);
        desktop.xdotool(&format!("windowactivate --sync {window} key alt+F4"));
        editor.wait_for_exit().success();
    }
}

#[test]
fn further_files_are_imported_into_the_first() {
    let sandbox = Sandbox::new();
    for name in ["a.glb", "b.glb"] {
        sandbox.write(name, Gltf::one_cube([0.5; 3]));
    }
    let mut editor = sandbox.headless(&["a.glb", "b.glb"]);
    editor.call("save", json!({"path": "both.scene.json"}));
    assert_eq!(sandbox.run("info both.scene.json --json").json()["triangles"], 24);
}
