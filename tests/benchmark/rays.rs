//! What traced light costs, through `longshot bench`.

use fastrand::Rng;
use longshot_tests::stress::Stress;
use longshot_tests::{Sandbox, json};

use crate::{figures, heading};

/// Small, since a software driver traces about a million rays a second.
const SIZE: &str = "--size 320x180 --frames 3";

/// A hall of 60 m with pillars, whose lamps all reach everywhere and cast shadows.
fn write_hall(sandbox: &Sandbox, lamps: usize) {
    let mut rng = Rng::with_seed(4);
    let mut place =
        |height: f64| json!({"translation": [(rng.f64() - 0.5) * 58.0, height, (rng.f64() - 0.5) * 58.0]});
    let mut entities =
        vec![json!({"Transform": {}, "Block": {"shape": "room", "size": [60, 6, 60], "openings": []}})];
    entities.extend((0..100).map(|_| json!({"Transform": place(0.0), "Block": {"size": [0.5, 6, 0.5]}})));
    let lamp = json!({"lumens": 1000.0 / lamps as f64, "range": 1000, "shadows": true});
    entities.extend((0..lamps).map(|_| json!({"Transform": place(2.0), "PointLight": lamp})));
    sandbox.write("hall.scene.json", crate::scene_of(entities));
}

pub(crate) fn lamps_and_instances(sandbox: &Sandbox) {
    heading(&["ultra, one sample", "frame_ms", "ready_s", "peak_rss_mb"]);
    let row = |name: &str, line: &str| {
        let result = figures(sandbox, &format!("{line} {SIZE} --quality ultra --samples 1 --denoise off"));
        println!("| {name} | {} | {} | {} |", result["frame_ms"], result["ready_s"], result["peak_rss_mb"]);
    };
    for lamps in [10, 10_000] {
        write_hall(sandbox, lamps);
        row(&format!("a hall with {lamps} lamps"), "hall.scene.json --eye 0,-1,25 --target 0,-1,0");
    }
    for count in [10_000, 1_000_000] {
        let Stress { glb, view } = Stress::cubes(count);
        sandbox.write("cubes.glb", glb);
        row(&format!("{count} cubes"), &format!("cubes.glb {view}"));
    }
}
