//! Drives the built program as a user or a script would.
//!
//! A test starts from a [`Sandbox`], which gives it a folder and a `LONGSHOT_HOME` of its own. Every run is
//! under `--validate`, and any message from the layer fails the test. Build the program first
//! (`cargo build -p longshot`), or name another build in `LONGSHOT_BIN`.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

pub mod captures;
mod control;
mod desktop;
mod gltf;
mod picture;
mod sandbox;
pub mod stress;
mod window;

use std::time::{Duration, Instant};

pub use control::Editor;
pub use desktop::Desktop;
pub use gltf::Gltf;
pub use picture::{Exr, Picture};
pub use sandbox::{Outcome, Sandbox, program};
pub use serde_json::{Value, json};
pub use window::{Button, Window};

/// How long anything may take. It is only ever reached by a failing test, so it allows for a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// Polls until `condition` holds.
///
/// # Panics
/// After [`PATIENCE`], saying `what` was awaited.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A JSON `[x, y, z]`.
#[track_caller]
pub fn vector(value: &Value) -> glam::DVec3 {
    glam::DVec3::from_array(
        serde_json::from_value(value.clone()).unwrap_or_else(|_| panic!("{value} is no vector")),
    )
}
