//! A surface shader: `cargo run --release -p longshot --example lava`.
//!
//! Add Lava to a material, and play the timeline. Edit `lava.glsl` while it runs.

use longshot::prelude::*;

/// Breaks a material into plates, with molten rock between them.
#[derive(Component, Clone, PartialEq)]
struct Lava {
    /// How wide a plate is.
    #[reflect(unit = "m", above = 0.0)]
    plate: f32,
    /// The part of that which is molten.
    #[reflect(range = 0.0..=1.0)]
    crack: f32,
    #[reflect(color)]
    color: Vec3,
    #[reflect(unit = "nits", min = 0.0)]
    glow: f32,
}

impl Default for Lava {
    fn default() -> Self {
        Self { plate: 0.4, crack: 0.12, color: Vec3::new(1.0, 0.13, 0.01), glow: 20_000.0 }
    }
}

fn lava(app: &mut App) {
    app.add_surface_shader::<Lava>(shader!("examples/lava.glsl"));
}

fn main() -> std::process::ExitCode {
    App::new().plugin(lava).run()
}
