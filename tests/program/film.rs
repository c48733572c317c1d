//! Camera tracks, sequences, video, full-screen playback and characters, through the program.

use glam::{DVec2, Vec3};
use longshot_tests::{Button, Desktop, Gltf, Outcome, Picture, Sandbox, Value, json, vector, wait_until};

/// A one-second flight past a lit cube that rises, with shadows.
fn write_shot(sandbox: &Sandbox) {
    let mut editor = sandbox.headless(&[]);
    let rise = json!({"property": "Transform.translation.y", "keys": [{"time": 0, "value": [0]}, {"time": 1, "value": [1]}]});
    editor.spawn("Cube", json!({"Transform": {}, "Block": {}, "Keyframes": {"tracks": [rise]}}));
    editor.spawn("Floor", json!({"Transform": {"translation": [0, -1, 0]}, "Block": {"size": [9, 0.2, 9]}}));
    editor.spawn(
        "Lamp",
        json!({"Transform": {"translation": [1, 3, 1]}, "PointLight": {"lumens": 200, "shadows": true}}),
    );
    let keys = json!([{"position": [-3, 2, 4], "look_at": "Cube"}, {"position": [3, 2, 4], "look_at": "Cube", "duration": 1}]);
    editor.spawn("Shot", json!({"Camera": {}, "CameraTrack": {"keys": keys}}));
    editor.call("save", json!({"path": "shot.scene.json"}));
}

fn probe(sandbox: &Sandbox, video: &str) -> Value {
    let mut ffprobe = sandbox.tool("ffprobe");
    Outcome::of(ffprobe.args(["-v", "error", "-show_streams", "-of", "json", video])).json()["streams"][0]
        .take()
}

fn files_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn frames_of_separate_runs_equal_those_of_one() {
    let sandbox = Sandbox::new();
    write_shot(&sandbox);
    let render = |rest: &str| {
        sandbox.run(&format!("render shot.scene.json --size 64x36 --quality medium --fps 3 {rest}"))
    };
    render("-o whole/%02d.png").success();
    assert_eq!(files_in(&sandbox, "whole"), ["00.png", "01.png", "02.png", "03.png"]);
    render("-o parts/%02d.png --frames 2..3").success();
    render("-o parts/%02d.png --resume").success();
    for frame in ["00", "01", "02", "03"] {
        assert_eq!(
            sandbox.read(&format!("parts/{frame}.png")),
            sandbox.read(&format!("whole/{frame}.png")),
            "{frame}"
        );
    }
    render("-o still.png --time 1 --camera Shot").success();
    let [still, third, last] =
        ["still.png", "whole/02.png", "whole/03.png"].map(|name| Picture::open(sandbox.path(name)));
    assert!(still == last && third != last);

    render("-o still.png --frames 0..1").fails(2, &["--frames"]);
    render("-o film.mp4 --resume").fails(2, &["--resume"]);
}

/// An unlit white square that crosses from x = −1 to 1 in a second.
fn sliding_square() -> Vec<u8> {
    let mut gltf = Gltf::new();
    let mesh = gltf.square(Gltf::unlit([1.0; 3]));
    let node = gltf.node(json!({"mesh": mesh, "scale": [0.25, 4, 1]}));
    let (input, output) = (gltf.floats(&[[0.0], [1.0]]), gltf.floats(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]));
    let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
    gltf.add(
        "animations",
        json!({"name": "Slide", "samplers": [{"input": input, "output": output}], "channels": [channel]}),
    );
    gltf.to_glb()
}

#[test]
fn motion_blur_spreads_light_and_keeps_its_sum() {
    let sandbox = Sandbox::new();
    sandbox.write("slide.glb", sliding_square());
    let row = |blur: &str| {
        let exr = sandbox.render_exr(&format!("slide.glb --size 96x48 --quality low --sky 0,0,0 --eye 0,0,2 --target 0,0,0 --time 0.5 --fps 2 {blur}"));
        let row: Vec<_> = (0..96).map(|x| exr.at("R", x, 24)).collect();
        (row.iter().filter(|light| **light > 0.0).count(), row.iter().sum::<f32>())
    };
    let ((sharp_width, sharp), (blurred_width, blurred)) = (row(""), row("--motion-blur"));
    // The shutter is open for a quarter of a second: half a metre, or ten pixels.
    assert!((8..=12).contains(&(blurred_width - sharp_width)), "{sharp_width} {blurred_width}");
    assert!((blurred / sharp - 1.0).abs() < 0.2, "{sharp} {blurred}");
}

#[test]
fn a_video_has_even_sides_colour_tags_and_the_colours_of_the_stills() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.8, 0.1, 0.05]));
    let line = "cube.glb --quality low --eye 0,0,1.5 --target 0,0,0";
    sandbox.run(&format!("render {line} --size 65x37 --fps 10 --frames 0..4 -o out/film.mp4")).success();
    let stream = probe(&sandbox, "out/film.mp4");
    let found = [
        "width",
        "height",
        "nb_frames",
        "pix_fmt",
        "color_space",
        "color_primaries",
        "color_transfer",
        "color_range",
    ];
    assert_eq!(
        json!(found.map(|name| &stream[name])),
        json!([66, 38, "5", "yuv420p", "bt709", "bt709", "iec61966-2-1", "tv"])
    );
    Outcome::of(sandbox.tool("ffmpeg").args("-v error -i out/film.mp4 -frames:v 1 first.png".split(' ')))
        .success();
    let (decoded, still) = (
        Picture::open(sandbox.path("first.png")).centre(),
        sandbox.render(&format!("{line} --size 66x38")).centre(),
    );
    assert!((0..3).all(|channel| decoded[channel].abs_diff(still[channel]) <= 4), "{decoded:?} {still:?}");
}

#[cfg(unix)]
#[test]
fn without_a_working_ffmpeg_the_message_is_clear_and_the_old_video_stays() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    sandbox.write("slide.glb", sliding_square());
    sandbox.write("out/film.mp4", "old");
    let arguments =
        ["render", "slide.glb", "--size", "32x32", "--quality", "low", "--fps", "2", "-o", "out/film.mp4"];
    let run = || Outcome::of(sandbox.command(&arguments).env("PATH", sandbox.path("bin")));
    run().fails(1, &["out/film.mp4", "ffmpeg", "install"]);
    let fake = sandbox.write("bin/ffmpeg", "#!/bin/sh\necho 'No space left on device' >&2\nexit 1\n");
    std::fs::set_permissions(fake, PermissionsExt::from_mode(0o755)).unwrap();
    run().fails(1, &["out/film.mp4", "ffmpeg failed", "No space left on device"]);
    assert_eq!(
        (files_in(&sandbox, "out"), sandbox.read("out/film.mp4")),
        (vec!["film.mp4".into()], b"old".into())
    );
}

#[test]
fn play_reports_its_time_and_frame_rate() {
    let (sandbox, desktop) = (Sandbox::new(), Desktop::start());
    write_shot(&sandbox);
    let outcome =
        Outcome::of(desktop.host(&mut sandbox.command(&["play", "shot.scene.json", "--quality", "low"])))
            .success();
    assert!(
        outcome.stdout.starts_with("Played 1.0 s at an average of ") && outcome.stdout.ends_with(" FPS\n"),
        "{}",
        outcome.stdout
    );
    sandbox.write("cube.glb", Gltf::one_cube([1.0; 3]));
    sandbox.run("play cube.glb").fails(1, &["cube.glb", "no camera track"]);
}

#[test]
fn fly_press_k_get_a_film() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.8, 0.1, 0.05]));
    let mut window = sandbox.window(&["-v"]);
    window.spawn("Environment", json!({"Rendering": {"quality": "low"}}));
    window.call("import", json!({"path": "cube.glb"}));
    let centre = window.viewport_centre();
    window.click_at(centre, Button::Right);
    let mut views = Vec::new();
    for _ in 0..3 {
        window.press(Button::Right);
        window.move_by(40, 0);
        window.key("d");
        window.release(Button::Right);
        window.key("k");
        views.push(window.state()["camera"].take());
    }
    for (view, time) in views.iter().zip([0, 3, 6]) {
        let sampled = window.call("sample", json!({"camera": "Camera", "time": time}));
        assert!(
            ["position", "forward", "up"]
                .iter()
                .all(|name| vector(&sampled[name]).distance(vector(&view[name])) < 1e-6)
        );
    }

    // Dragging the last key back to the second makes the film shorter.
    window.click("tab/Timeline");
    let (second, third) = (window.widget("timeline/key/Camera/2"), window.widget("timeline/key/Camera/3"));
    window.drag(third, second.lerp(third, 1.0 / 3.0).round() + DVec2::Y);
    let duration = window.state()["timeline"]["duration"].as_f64().unwrap();
    assert!((duration - 4.0).abs() < 0.1, "{duration}");

    window.click("timeline/preview");
    window.wait_for("the preview plays", |state| {
        state["timeline"]["preview"] == true && state["timeline"]["time"] != 0.0
    });
    window.key("Escape");
    let state = window.state();
    assert_eq!((&state["timeline"]["preview"], &state["camera"]), (&json!(false), &views[2]));

    // Once to its end, and at once again until Escape.
    let (viewport, desktop) = (window.viewport(), window.desktop().clone());
    desktop.xdotool("key F11");
    window.wait_for_log(&format!("Played {duration:.1} s at an average of"));
    window.wait_for("the window is back", |state| state["viewport"][2].as_f64() == Some(viewport[2]));
    window.set("Camera", "CameraTrack.keys[2].duration", json!(100_000));
    desktop.xdotool("key F11");
    wait_until("Escape ends it", || {
        desktop.xdotool("key Escape");
        window.log().matches("Played ").count() == 2
    });
    window.wait_for("the window is back", |state| state["viewport"][2].as_f64() == Some(viewport[2]));

    window.run("undo");
    window.export_film("64", "36");
    window.wait_for_log("Exported ");
    assert_eq!(probe(&sandbox, "film.mp4")["nb_frames"], ((duration * 2.0) as u32 + 1).to_string());
}

/// A triangle on two joints, with clips that hold the hips at x = 0 and at 2, and one that raises the arm.
fn figure() -> Vec<u8> {
    let mut gltf = Gltf::new();
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| (corner, Vec3::Z, [0.0; 2]));
    let mesh = gltf.mesh(&corners, Gltf::unlit([1.0; 3]));
    let arm = gltf.add("nodes", json!({"name": "Arm", "mesh": mesh}));
    let hips = gltf.node(json!({"name": "Hips", "children": [arm]}));
    for (name, node, at) in
        [("Walk", hips, [0.0; 3]), ("Run", hips, [2.0, 0.0, 0.0]), ("Wave", arm, [0.0, 3.0, 0.0])]
    {
        let (input, output) = (gltf.floats(&[[0.0], [1.0]]), gltf.floats(&[at, at]));
        let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
        gltf.add(
            "animations",
            json!({"name": name, "samplers": [{"input": input, "output": output}], "channels": [channel]}),
        );
    }
    gltf.to_glb()
}

#[test]
fn a_state_machine_is_built_in_the_character_workspace_and_play_changes_no_byte() {
    let sandbox = Sandbox::new();
    sandbox.write("hero.glb", figure());
    let mut window = sandbox.window(&["hero.glb"]);
    window.spawn("Camera", json!({"Transform": {}, "Camera": {}}));
    window.click("toolbar/workspace_character");
    for id in [
        "skeleton/Arm",
        "skeleton/attach",
        "skeleton/attach/Camera",
        "machine/create",
        "machine/add_parameter",
    ] {
        window.click(id);
    }
    for id in
        ["machine/state/Walk", "machine/add_clip", "machine/add_layer", "machine/mask", "machine/mask/Arm"]
    {
        window.click(id);
    }
    for id in ["machine/state/Walk", "machine/clip/0/0", "machine/clip/0/0/Wave", "machine/parameter/0"] {
        window.click(id);
    }
    window.type_text("0.25");
    window.key("Return");
    let riding = window.call("sample", json!({"camera": "hero/Hips/Arm/Camera", "time": 0.5}));
    assert_eq!(vector(&riding["position"]).to_array(), [0.5, 3.0, 0.0]);

    window.call("save", json!({"path": "before.scene.json"}));
    window.click("toolbar/play");
    window.set("hero", "StateMachine.parameters[0].value", json!(1));
    window.wait_for("it runs", |state| state["play"] == "playing" && state["timeline"]["time"] != 0.0);
    window.click("toolbar/stop");
    window.call("save", json!({"path": "after.scene.json"}));
    assert_eq!(sandbox.read("before.scene.json"), sandbox.read("after.scene.json"));
}
