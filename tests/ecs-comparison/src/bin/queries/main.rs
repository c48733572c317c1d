//! Checks Longshot's queries against flecs's, and times joins in both.
//!
//! `cargo run --release --manifest-path tests/ecs-comparison/Cargo.toml --bin queries`

mod agreement;
mod joins;

use std::process::ExitCode;

const ENTITIES: usize = 100_000;

fn main() -> ExitCode {
    let agrees = agreement::check();
    println!();
    joins::print();
    if agrees { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
