//! The editor with one more component and one more system: `cargo run --release -p longshot --example bob`.
//!
//! Add Bob to an entity in the Inspector, and press Play.

use std::f64::consts::TAU;

use longshot::prelude::*;

/// Floats up and down during Play.
#[derive(Component, Clone, PartialEq)]
struct Bob {
    /// How far it rises.
    #[reflect(unit = "m", min = 0.0)]
    height: f64,
    /// The time of one rise and fall.
    #[reflect(unit = "s", above = 0.0)]
    period: f64,
}

impl Default for Bob {
    fn default() -> Self {
        Self { height: 0.5, period: 2.0 }
    }
}

fn bob(app: &mut App) {
    let bob = System::new("bob", Query::<(&mut Transform, &Bob)>::new(), |(transform, bob), scope| {
        let lift = |time: f64| bob.height * (1.0 - (TAU * time / bob.period).cos()) / 2.0;
        transform.translation.y += lift(scope.tick.time) - lift(scope.tick.time - scope.tick.delta);
    });
    app.add_component::<Bob>().add_query_system(bob);
}

fn main() -> std::process::ExitCode {
    App::new().plugin(bob).run()
}
