//! Loading and drawing, through `longshot bench`.

use longshot_tests::stress::Stress;
use longshot_tests::{Sandbox, Value};

use crate::{figures, heading};

type Scene = (&'static str, fn() -> Stress);

const SCENES: [Scene; 7] = [
    ("cubes-10k", || Stress::cubes(10_000)),
    ("cubes-100k", || Stress::cubes(100_000)),
    ("cubes-1m", || Stress::cubes(1_000_000)),
    ("city", || Stress::city(25)),
    ("dense", || Stress::dense(100, 20_000)),
    ("plant", || Stress::plant(30_000)),
    ("scan", || Stress::scan(2048)),
];

/// Writes a scene, and gives a function that times it with further arguments.
fn prepare(sandbox: &Sandbox, make: fn() -> Stress) -> impl Fn(&str) -> Value {
    let Stress { glb, view } = make();
    sandbox.write("scene.glb", glb);
    move |more| figures(sandbox, &format!("scene.glb {view} {more}"))
}

pub(crate) fn scenes(sandbox: &Sandbox) {
    const FIGURES: [&str; 8] =
        ["frame_ms", "cpu_ms", "gpu_ms", "draws", "triangles", "load_s", "ready_s", "peak_rss_mb"];
    // Fills the driver's shader cache, which would otherwise count toward the first scene's load.
    println!("Device: {}\n", prepare(sandbox, || Stress::cubes(10))("--frames 1")["device"]);
    heading(&[&["scene"][..], &FIGURES].concat());
    for (name, make) in SCENES {
        let result = prepare(sandbox, make)("");
        println!("| {name} | {} |", FIGURES.map(|figure| result[figure].to_string()).join(" | "));
    }
}

pub(crate) fn stages(sandbox: &Sandbox) {
    const STAGES: [&str; 4] = ["frustum", "occlusion", "small-objects", "lod"];
    heading(&[&["frame_ms without"][..], &STAGES].concat());
    for (name, make) in SCENES {
        let bench = prepare(sandbox, make);
        let without = |stage| bench(&format!("--frames 3 --without {stage}"))["frame_ms"].as_f64().unwrap();
        println!("| {name} | {} |", STAGES.map(|stage| format!("{:.0}", without(stage))).join(" | "));
    }
}
