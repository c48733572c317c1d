//! Times the built program on large scenes that it makes itself, and prints Markdown tables.
//!
//! `scripts/bench` builds both and runs this. Its arguments choose parts; without any, all are run.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot go on should stop, as a test does")]

mod captures;
mod drawing;
mod formats;
mod lighting;
mod outdoors;
mod pictures;
mod rays;
mod window;

use std::process::ExitCode;

use longshot_tests::{Outcome, Sandbox, Value, json, program};

type Part = (&'static str, fn(&Sandbox));

const PARTS: [Part; 11] = [
    ("draw", drawing::scenes),
    ("stages", drawing::stages),
    ("lighting", lighting::lights_and_sky),
    ("outdoors", outdoors::features),
    ("rays", rays::lamps_and_instances),
    ("textures", pictures::textures),
    ("formats", formats::opening),
    ("splats", captures::splats),
    ("points", captures::points),
    ("window", window::frames),
    ("start", window::start),
];

fn main() -> ExitCode {
    let asked: Vec<String> = std::env::args().skip(1).collect();
    let names = PARTS.map(|(name, _)| name);
    if !asked.iter().all(|part| names.contains(&part.as_str())) {
        eprintln!("usage: benchmark [{}]...", names.join("|"));
        return ExitCode::from(2);
    }
    let sandbox = Sandbox::new();
    for (name, run) in PARTS {
        if asked.is_empty() || asked.iter().any(|part| part == name) {
            run(&sandbox);
            println!();
        }
    }
    ExitCode::SUCCESS
}

/// Runs `longshot bench` with the rest of a command `line`, and without the validation layer.
fn figures(sandbox: &Sandbox, line: &str) -> Value {
    Outcome::of(sandbox.tool(program()).arg("bench").args(line.split_whitespace())).json()
}

/// The text of a scene file, given each entity's components.
fn scene_of(entities: impl IntoIterator<Item = Value>) -> String {
    let entities = entities.into_iter().enumerate().map(|(number, components)| {
        json!({"id": format!("{number:08x}-0000-4000-8000-000000000000"), "components": components})
    });
    json!({"format": "longshot-scene", "version": 1, "entities": entities.collect::<Vec<_>>()}).to_string()
}

fn heading(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}
