//! Ultra's samples and denoiser: their options, their progress, and stopping between them.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use longshot_tests::{Outcome, Sandbox, json, wait_until};

const VIEW: &str = "cube.scene.json --size 24x16 --eye 1,1,2 --target 0,0,0";

/// A cube at ultra, filmed for a second.
fn with_samples(samples: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Cube", json!({"Transform": {}, "Block": {}}));
    editor.spawn(
        "Environment",
        json!({"Rendering": {"quality": "ultra", "samples": samples, "denoise": false}}),
    );
    let keys = json!([{"position": [0, 0, 3]}, {"position": [1, 0, 3], "duration": 1}]);
    editor.spawn("Shot", json!({"Camera": {}, "CameraTrack": {"keys": keys}}));
    editor.call("save", json!({"path": "cube.scene.json"}));
    sandbox
}

#[test]
fn the_samples_are_the_scenes_unless_the_command_line_gives_them() {
    let sandbox = with_samples(2);
    let render = |options: &str| sandbox.render(&format!("{VIEW} {options}"));
    let plain = render("");
    assert!(plain == render("--samples 2 --denoise off") && plain != render("--samples 3"));
    for (options, word) in [("--samples 0", "--samples"), ("--denoise yes", "on, off")] {
        sandbox.run(&format!("render {VIEW} {options} -o a.png")).fails(2, &[word]);
    }
    let unused = sandbox.run(&format!("render {VIEW} --quality low --samples 3 -o a.png")).success();
    assert!(unused.stderr.contains("only at --quality ultra"), "{}", unused.stderr);
}

#[test]
fn a_long_still_tells_a_log_the_time_left() {
    let sandbox = with_samples(65_536);
    let line = format!("render {VIEW} -o a.png");
    let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    let found = lines.find(|line| line.starts_with("Drawn ") && line.ends_with(" left"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(found.is_some());
}

#[test]
fn the_viewport_counts_its_samples_and_an_export_stops_between_them() {
    let sandbox = with_samples(2);
    let mut window = sandbox.window(&["-v", "cube.scene.json"]);
    window.call("setting", json!({"key": "viewport.quality", "value": "scene"}));
    wait_until("both samples are counted", || {
        window.call("widgets", json!({"prefix": "viewport0/samples"})) == json!(["viewport0/samples/2"])
    });
    window.call("setting", json!({"key": "viewport.quality", "value": "low"}));
    window.set("Environment", "Rendering.samples", json!(65_536));
    window.export_film("64", "36");
    window.click("export/cancel");
    window.wait_for_log("Export cancelled after 0 of ");
}

fn denoiser(library: Option<&str>) -> String {
    let sandbox = Sandbox::new();
    let mut doctor = sandbox.command(&["doctor"]);
    let report = Outcome::of(doctor.envs(library.map(|path| ("LONGSHOT_DENOISER", path)))).success().stdout;
    report.lines().skip_while(|line| *line != "Denoiser").nth(1).unwrap().trim().into()
}

#[test]
fn doctor_says_why_the_denoiser_is_the_built_in_one() {
    assert_eq!(denoiser(Some("none")), "built in, since LONGSHOT_DENOISER is none");
    assert!(denoiser(Some("./missing.so")).contains("does not load: ./missing.so"));
}

#[test]
#[ignore = "needs the library; scripts/test installs it"]
fn doctor_finds_open_image_denoise() {
    assert!(denoiser(None).starts_with("Open Image Denoise 2."));
}
