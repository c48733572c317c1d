//! The grade, and the file of its look.

use longshot_tests::{Picture, Sandbox, json, wait_until};

const INVERTING: &str = "\u{feff}TITLE \"Negative\"\r\nLUT_1D_SIZE 2\r\n1 1 1\r\n0 0 0\r\n";
const RED: &str = "LUT_1D_SIZE 2\n1 0 0\n1 0 0\n";

#[test]
fn a_look_is_drawn_watched_collected_and_named_when_it_is_bad() {
    let sandbox = Sandbox::new();
    let look = sandbox.write("looks/film.cube", INVERTING);
    let mut editor = sandbox.headless(&[]);
    editor.call("setting", json!({"key": "viewport.quality", "value": "low"}));
    editor.spawn("Environment", json!({"Rendering": {"dithering": false, "quality": "low"}}));
    editor.call("save", json!({"path": "plain.scene.json"}));
    editor.spawn("Grade", json!({"Grade": {}}));
    editor.call("save", json!({"path": "neutral.scene.json"}));
    editor.set("Grade", "Grade.look", json!(look));
    editor.call("save", json!({"path": "graded.scene.json"}));
    let collected = editor.call("collect", json!({"path": "copy"}))["scene"].take();

    let render = |scene: &str| sandbox.render(&format!("{scene} --size 8x8 --sky 0.3,0.3,0.3"));
    let plain = render("plain.scene.json");
    assert!(plain == render("neutral.scene.json"));
    assert!(render("graded.scene.json").centre()[0].abs_diff(255 - plain.centre()[0]) <= 1);
    assert_eq!(render("plain.scene.json --false-color").centre(), [176; 3]);
    sandbox.run("render plain.scene.json --false-color -o a.exr").fails(2, &["--false-color"]);

    sandbox.write("looks/film.cube", RED);
    wait_until("the look is read again", || {
        editor.call("screenshot", json!({"path": "view.png"}));
        Picture::open(sandbox.path("view.png")).at(5, 5) == [255, 0, 0]
    });
    sandbox.write("looks/film.cube", "LUT_3D_SIZE 2\n0 0 0\n");
    let cause = "film.cube: it has 1 colours, and its size calls for 8";
    editor.wait_for_log(cause);
    let stderr = sandbox.run("render graded.scene.json --size 8x8 -o a.png").success().stderr;
    assert!(stderr.contains(cause), "{stderr}");
    assert!(render(collected.as_str().unwrap()).centre()[0].abs_diff(255 - plain.centre()[0]) <= 1);
}
