//! What a frame of the real window costs besides drawing, from the editor's own profile.

use longshot_tests::stress::authored_cubes;
use longshot_tests::{Sandbox, Window, json, program};

use crate::heading;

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

pub(crate) fn frames(sandbox: &Sandbox) {
    table(sandbox, "in the window, in ms", |sandbox| {
        let mut window = Window::start(sandbox.tool(program()).args(["--control", FILE]));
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
        vec![("panels, flying with the Outliner expanded", panels), ("extraction, flying", extraction)]
    });
}
