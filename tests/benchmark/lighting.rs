//! What many lights and a new sky file cost, through `longshot bench`.

use fastrand::Rng;
use image::{Rgb, Rgb32FImage};
use longshot_tests::{Sandbox, Value, json};

use crate::{figures, heading, scene_of};

/// The side of the lit yard, which fills the view.
const YARD: f64 = 60.0;

fn bench(sandbox: &Sandbox, lights: usize, (lamp, quality): (&Value, &str), environment: Value) -> Value {
    let mut rng = Rng::with_seed(4);
    let mut within = || (rng.f64() - 0.5) * YARD;
    let lamps = (0..lights).map(|_| {
        let mut lamp = lamp.clone();
        lamp["Transform"] = json!({"translation": [within(), 1, within()], "rotation": [-1, 0, 0, 1]});
        lamp
    });
    let floor = json!({"Transform": {}, "Block": {"size": [YARD, 0.1, YARD]}});
    sandbox.write("yard.scene.json", scene_of(lamps.chain([floor, json!({"Environment": environment})])));
    figures(sandbox, &format!("yard.scene.json --quality {quality} --eye 0,30,30 --target 0,0,5"))
}

/// A gradient with an unclipped sun. Each `brightness` is new to the cache of converted skies.
fn write_sky(sandbox: &Sandbox, brightness: f32) {
    let sky = Rgb32FImage::from_fn(4096, 2048, |x, y| match x.abs_diff(1000).max(y.abs_diff(500)) {
        0..4 => Rgb([50_000.0; 3]),
        _ => Rgb([0.4, 0.6, 1.0].map(|channel| channel * brightness * (1.0 - y as f32 / 2500.0))),
    });
    sky.save(sandbox.path("sky.hdr")).unwrap();
}

pub(crate) fn lights_and_sky(sandbox: &Sandbox) {
    heading(&["lighting", "ms"]);
    let point = json!({"PointLight": {"lumens": 10, "range": 1.5}});
    let panel = json!({"AreaLight": {"lumens": 10, "range": 1.5, "size": [0.3, 0.3], "shadows": false}});
    let casting = json!({"AreaLight": {"range": 20}});
    let cases = [
        (10, "small lights", (&point, "medium")),
        (1000, "small lights", (&point, "medium")),
        (1000, "small area lights", (&panel, "medium")),
        (10, "area lights that cast soft shadows", (&casting, "high")),
    ];
    for (lights, what, lamps) in cases {
        println!(
            "| a frame with {lights} {what} | {} |",
            bench(sandbox, lights, lamps, json!({}))["frame_ms"]
        );
    }
    let load_with_sky = |brightness| {
        write_sky(sandbox, brightness);
        let environment = json!({"backdrop": "file", "file": "sky.hdr", "resolution": "low"});
        bench(sandbox, 0, (&point, "medium"), environment)["load_s"].as_f64().unwrap() * 1e3
    };
    // Fills the driver's shader cache.
    load_with_sky(1.0);
    println!("| from start to first frame with a new 4K sky | {:.0} |", load_with_sky(2.0));
}
