//! Passes from outside, wherever a picture is drawn.

use longshot_tests::{Editor, Outcome, Picture, Sandbox, json};

const VIEW: &str = "--size 96x64 --eye 0,0,4 --target 0,0,0";

/// A wall that fills the view, with green lines on it.
fn add_lined_wall(editor: &mut Editor, speed: f64) {
    editor.spawn("Wall", json!({"Block": {"size": [40, 40, 1]}}));
    editor
        .spawn("Lines", json!({"Contours": {"spacing": 1, "width": 2, "speed": speed, "color": [0, 1, 0]}}));
    editor.call("view", json!({"eye": [0, 0, 4], "target": [0, 0, 0]}));
}

fn is_ink([red, green, blue]: [u8; 3]) -> bool {
    green > 200 && red < 130 && blue < 130
}

fn screenshot(sandbox: &Sandbox, editor: &mut Editor) -> Picture {
    editor.call("screenshot", json!({"path": "shot.png"}));
    Picture::open(sandbox.path("shot.png"))
}

#[test]
fn a_pass_shows_in_a_render_at_every_quality_and_knows_the_time() {
    let sandbox = Sandbox::running_example("contours");
    let mut editor = sandbox.headless(&[]);
    add_lined_wall(&mut editor, 0.25);
    editor.call("save", json!({"path": "wall.scene.json"}));
    for quality in ["low", "medium", "high", "ultra"] {
        assert!(
            is_ink(sandbox.render(&format!("wall.scene.json {VIEW} --quality {quality}")).centre()),
            "{quality}"
        );
    }
    let later =
        |time| sandbox.render(&format!("wall.scene.json {VIEW} --quality low --time {time}")).centre();
    assert_eq!([2, 4].map(later).map(is_ink), [false, true]);
    // The plain program keeps the component and draws no lines, so neither takes the other's frames.
    let film = format!("render wall.scene.json {VIEW} --quality low -o film/%d.png --frames 0..0 --resume");
    let plain = || Outcome::of(sandbox.tool(longshot_tests::program()).args(film.split(' ')));
    assert!(plain().success().stderr.contains("no plugin for Contours"));
    sandbox.run(&film).fails(1, &["0.png", "cannot be resumed"]);
    std::fs::remove_file(sandbox.path("film/0.png")).unwrap();
    sandbox.run(&film).success();
    plain().fails(1, &["0.png", "cannot be resumed"]);
    let [red, green, _] = sandbox.render_exr(&format!("wall.scene.json {VIEW} --quality low")).rgb(48, 32);
    assert!(red == 0.0 && green > 0.0);
}

#[test]
fn a_pass_s_parameters_are_keyed_and_hiding_its_entity_switches_it_off() {
    let sandbox = Sandbox::running_example("contours");
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Wall", json!({"Block": {"size": [40, 40, 1]}}));
    let keys = json!([{"time": 0, "value": [0, 1, 0]}, {"time": 1, "value": [0, 0, 1]}]);
    let keyframes = json!({"tracks": [{"property": "Contours.color", "keys": keys}]});
    editor.spawn("Lines", json!({"Contours": {"spacing": 1, "width": 2}, "Keyframes": keyframes}));
    editor.call("save", json!({"path": "wall.scene.json"}));
    let at =
        |time| sandbox.render_exr(&format!("wall.scene.json {VIEW} --quality low --time {time}")).rgb(48, 32);
    assert_eq!(
        [0, 1].map(at).map(|rgb| rgb.map(|channel| channel > 0.0)),
        [[false, true, false], [false, false, true]]
    );

    editor.call("select", json!({"entities": ["Lines"]}));
    editor.run("hide");
    editor.call("save", json!({"path": "wall.scene.json"}));
    assert!(at(0).iter().all(|channel| *channel > 0.0));
}

#[test]
fn a_pass_is_timed_outlives_the_device_and_shows_in_an_export() {
    let sandbox = Sandbox::running_example("contours");
    let mut window = sandbox.window(&[]);
    window.call("setting", json!({"key": "viewport.quality", "value": "low"}));
    add_lined_wall(&mut window, 0.0);
    let before = screenshot(&sandbox, &mut window).share(is_ink);
    assert!(before > 0.002, "{before}");
    let passes = window.call("statistics", json!({}))["passes"].take();
    assert!(passes.as_array().unwrap().iter().any(|pass| pass["name"] == "Contours"), "{passes}");

    window.call("inject", json!({"fault": "device_lost"}));
    window.wait_for_log("renderer was restarted");
    assert!(screenshot(&sandbox, &mut window).share(is_ink) > before * 0.9);

    let keys = json!([{"position": [0, 0, 4], "duration": 0}, {"position": [0, 0, 3], "duration": 0.5}]);
    window.spawn("Camera", json!({"Camera": {}, "CameraTrack": {"keys": keys}}));
    window.call("save", json!({"path": "wall.scene.json"}));
    window.run("show_timeline");
    window.export_film("96", "64");
    window.wait_for_log("Exported 2 frames");
    Outcome::of(sandbox.tool("ffmpeg").args(["-i", "film.mp4", "frame-%d.png"])).success();
    assert!(is_ink(Picture::open(sandbox.path("frame-2.png")).centre()));
}

#[test]
fn a_compute_pass_counts_the_picture_s_light() {
    let sandbox = Sandbox::running_example("histogram");
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Chart", json!({"Histogram": {"stops": 16, "size": 0.5}}));
    editor.call("save", json!({"path": "chart.scene.json"}));
    // The chart is 64 pixels wide, so a pixel is a bin, and a stop is four.
    let bars = |nits: f64, quality: &str| {
        let picture = sandbox.render(&format!(
            "chart.scene.json --size 128x20 --sky {nits},{nits},{nits} --quality {quality}"
        ));
        (0..64).filter(|&x| picture.at(x, 11) == [255; 3]).collect::<Vec<_>>()
    };
    let dim = bars(0.05, "low");
    assert_eq!(dim.len(), 1);
    assert_eq!(bars(0.2, "low"), [dim[0] + 8]);
    assert_eq!(bars(0.05, "ultra"), dim);
}
