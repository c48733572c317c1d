//! A compute pass: `cargo run --release -p longshot --example histogram`.
//!
//! Add Histogram to any entity.

use longshot::prelude::*;

/// Shows, in a corner of the picture, how many of its pixels have each brightness.
#[derive(Component, Clone, PartialEq)]
struct Histogram {
    /// The range that it covers, with white at three quarters.
    #[reflect(unit = "EV", range = 1.0..=32.0)]
    stops: f32,
    /// The part of the picture's width and height that it takes.
    #[reflect(range = 0.1..=1.0)]
    size: f32,
}

impl Default for Histogram {
    fn default() -> Self {
        Self { stops: 12.0, size: 0.3 }
    }
}

/// As in `histogram.glsl`.
const BINS: u64 = 64;

fn histogram(app: &mut App) {
    app.add_pass::<Histogram>("Histogram", Point::Picture, |pass, _| {
        let counts = pass.buffer("counts", (1 + BINS) * 4)?;
        pass.frame().fill_buffer(&counts, 0);
        pass.compute(shader!("examples/histogram.comp", "examples/histogram.glsl"), pass.size().extend(1))?;
        pass.filter(shader!("examples/histogram.frag", "examples/histogram.glsl"))
    });
}

fn main() -> std::process::ExitCode {
    App::new().plugin(histogram).run()
}
