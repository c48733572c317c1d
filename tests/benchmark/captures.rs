//! Gaussian splats and point clouds, with F3D beside them if `F3D_PYTHON` names a Python that has its wheel.

use std::time::{Duration, Instant};

use longshot_tests::captures::{hills, hills_of_splats, write_points, write_splats};
use longshot_tests::{Outcome, Sandbox, Value, json, program};

use crate::{figures, heading};

const VIEW: [&str; 2] = ["0,15,45", "0,0,0"];
const FIGURES: [&str; 4] = ["load_s", "frame_ms", "frame_cpu_ms", "peak_rss_mb"];

fn row(name: &str, result: &Value) {
    let cell = |figure| format!("{:.*}", usize::from(figure == "load_s"), result[figure].as_f64().unwrap());
    println!("| {name} | {} |", FIGURES.map(cell).join(" | "));
}

fn ours(sandbox: &Sandbox, name: &str, more: &str) {
    row(
        name,
        &figures(sandbox, &format!("hills.ply --eye {} --target {} --frames 9 {more}", VIEW[0], VIEW[1])),
    );
}

fn f3d(sandbox: &Sandbox, name: &str, mode: &str) {
    let Some(python) = std::env::var_os("F3D_PYTHON") else {
        return println!("| {name}, F3D | F3D_PYTHON is not set |");
    };
    sandbox.write("f3d_frames.py", include_str!("f3d_frames.py"));
    let mut command = sandbox.tool("xvfb-run");
    command.arg("-a").arg(python).args(["f3d_frames.py", "hills.ply", mode, VIEW[0], VIEW[1], "-"]);
    let outcome = Outcome::of(&mut command);
    match outcome.stdout.lines().last().and_then(|line| line.parse::<Value>().ok()) {
        Some(result) => row(&format!("{name}, {} ({mode})", result["tool"].as_str().unwrap()), &result),
        None => println!(
            "| {name}, F3D ({mode}) | failed: {} |",
            outcome.stderr.lines().last().unwrap_or_default()
        ),
    }
}

pub(crate) fn splats(sandbox: &Sandbox) {
    heading(&[&["splats"][..], &FIGURES].concat());
    for (name, count) in [("500,000", 500_000), ("5 million", 5_000_000)] {
        write_splats(&sandbox.path("hills.ply"), hills_of_splats(count), 0.05);
        ours(sandbox, name, "");
        ours(sandbox, &format!("{name}, hardware tier"), "--tier hardware");
        for mode in ["sort", "sort_cpu"] {
            f3d(sandbox, name, mode);
        }
    }
    ours(sandbox, "5 million at 1920×1080", "--size 1920x1080");
}

pub(crate) fn points(sandbox: &Sandbox) {
    heading(&[&["points"][..], &FIGURES].concat());
    for (name, count) in [("10 million", 10_000_000), ("100 million", 100_000_000)] {
        write_points(&sandbox.path("hills.ply"), hills(count));
        ours(sandbox, &format!("{name}, first opening"), "");
        ours(sandbox, &format!("{name}, cached"), "");
        ours(sandbox, &format!("{name} at 640×360"), "--size 640x360");
        ours(sandbox, &format!("{name} at `high`"), "--quality high");
        if count <= 10_000_000 {
            f3d(sandbox, name, "points");
        }
    }
    fly(sandbox);
}

/// Films a low flight to and fro over the last cloud, which takes in far more than the budget holds.
fn fly(sandbox: &Sandbox) {
    let corners = [[-45, 40], [45, 40], [45, 10], [-45, 10], [-45, -20], [45, -20]];
    let keys = corners.map(
        |[x, z]| json!({"position": [x, 7, z], "look_at": [x, 0, z - 8], "duration": 12, "easing": "linear"}),
    );
    let mut editor = sandbox.headless(&["hills.ply"]);
    editor.spawn("Camera", json!({"Camera": {}, "CameraTrack": {"keys": keys}}));
    editor.call("save", json!({"path": "flight.scene.json"}));
    drop(editor);
    let line =
        "render flight.scene.json --size 1280x720 --quality low --fps 1 --frames 0..59 -o flight/%d.jpg";
    let mut command = sandbox.tool(program());
    let mut film = command
        .args(line.split(' '))
        .stderr(std::process::Stdio::null())
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let (start, mut peak) = (Instant::now(), 0);
    while film.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", film.id())).unwrap_or_default();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
        peak = kilobytes.unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(50));
    }
    assert!(film.wait().unwrap().success());
    println!(
        "\nA flight of 60 frames took {:.0} s and at most {} MB.",
        start.elapsed().as_secs_f64(),
        peak / 1024
    );
}
