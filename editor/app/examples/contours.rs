//! A full-screen pass: `cargo run --release -p longshot --example contours`.
//!
//! Add Contours to any entity. Edit `contours.frag` while it runs.

use longshot::prelude::*;

/// Draws lines of equal height on every surface, measured from this entity.
#[derive(Component, Clone, PartialEq)]
struct Contours {
    #[reflect(unit = "m", above = 0.0)]
    spacing: f32,
    /// Half of a line's width.
    #[reflect(unit = "px", min = 0.0)]
    width: f32,
    /// How fast the lines climb.
    #[reflect(unit = "m/s")]
    speed: f32,
    #[reflect(color)]
    color: Vec3,
}

impl Default for Contours {
    fn default() -> Self {
        Self { spacing: 0.25, width: 1.0, speed: 0.0, color: Vec3::new(1.0, 0.2, 0.0) }
    }
}

fn contours(app: &mut App) {
    app.add_pass::<Contours>("Contours", Point::Radiance, |pass, _| {
        pass.filter(shader!("examples/contours.frag"))
    });
}

fn main() -> std::process::ExitCode {
    App::new().plugin(contours).run()
}
