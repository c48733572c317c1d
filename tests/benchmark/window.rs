//! What the real window costs besides drawing, from the editor's own profile, and how soon it opens.

use std::time::Instant;

use longshot_tests::stress::authored_cubes;
use longshot_tests::{Desktop, Editor, Sandbox, Value, Window, json, program};

use crate::{figures, heading};

const SIZES: [usize; 2] = [10_000, 1_000_000];
const FILE: &str = "cubes.scene.json";

/// What was done, and the milliseconds that it took.
type Rows = Vec<(&'static str, f64)>;

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn table(sandbox: &Sandbox, title: &str, measure: fn(&Sandbox) -> Rows) {
    let [small, large] = SIZES.map(|count| {
        sandbox.write(FILE, authored_cubes(count));
        measure(sandbox)
    });
    heading(&[title, "10,000 entities", "1,000,000 entities"]);
    for ((what, small), (_, large)) in small.into_iter().zip(large) {
        println!("| {what} | {small:.2} | {large:.2} |");
    }
}

/// The milliseconds of a span of the last frame.
fn span(window: &mut Window, name: &str) -> f64 {
    let statistics = window.call("statistics", json!({}));
    let spans = statistics["spans"].as_array().unwrap().iter().filter(|span| span["name"] == name);
    spans.map(|span| span["ms"].as_f64().unwrap()).sum()
}

/// The milliseconds of the longest span of this name in a trace.
fn longest(trace: &[u8], name: &str) -> f64 {
    let events: Vec<Value> = serde_json::from_slice(trace).unwrap();
    let stamps =
        events.iter().filter(|event| event["name"] == name).map(|event| event["ts"].as_f64().unwrap());
    stamps.collect::<Vec<_>>().chunks_exact(2).map(|span| (span[1] - span[0]) / 1e3).reduce(f64::max).unwrap()
}

pub(crate) fn start(sandbox: &Sandbox) {
    let desktop = Desktop::start();
    // Its patterns and levels of detail are then in the caches.
    figures(sandbox, "demo --quality low --frames 1");
    for (what, file) in [("The empty editor", None), ("The demo", Some("demo"))] {
        let times = (0..7).map(|_| {
            let start = Instant::now();
            let mut editor = Editor::start(desktop.host(sandbox.tool(program()).arg("--control").args(file)));
            editor.wait_for("the first frame", |state| state["frame"] != 0);
            let time = start.elapsed().as_secs_f64() * 1e3;
            editor.hang_up().success();
            time
        });
        println!("{what} has drawn its window after {:.0} ms.", median(times.collect()));
    }
}

pub(crate) fn frames(sandbox: &Sandbox) {
    table(sandbox, "in the window, in ms", |sandbox| {
        let mut window =
            Window::start(sandbox.tool(program()).args(["--control", FILE, "--trace", "trace.json"]));
        window.run("expand_all");
        let mut frames = [Vec::new(), Vec::new()];
        for step in 0..9 {
            window.call("view", json!({"eye": [step, 12, 0], "target": [20, 0, -40]}));
            window.state();
            frames
                .iter_mut()
                .zip(["Panels", "Extract"])
                .for_each(|(times, name)| times.push(span(&mut window, name)));
        }
        let [panels, extraction] = frames.map(median);
        window.click("outliner:filter");
        "Cube 77".chars().for_each(|letter| window.type_text(&letter.to_string()));
        window.hang_up().success();
        vec![
            ("panels, flying with the Outliner expanded", panels),
            ("extraction, flying", extraction),
            (
                "the Outliner's filter, slowest letter",
                longest(&sandbox.read("trace.json"), "outliner filter"),
            ),
        ]
    });
}
