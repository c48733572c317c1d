//! A drawable of one's own: `cargo run --release -p longshot --example colonnade`.
//!
//! Add Colonnade to any entity and fly as far as you like. Edit `colonnade.glsl` while it runs.

use longshot::prelude::*;

/// Pillars without end, of which those round the eye are drawn.
#[derive(Component, Clone, PartialEq)]
struct Colonnade {
    #[reflect(unit = "m", min = 1.0)]
    spacing: f64,
    #[reflect(unit = "m", above = 0.0)]
    height: f64,
    /// How many are drawn on each side of the eye.
    #[reflect(max = 100.0)]
    rows: u32,
    /// Of the bands on every other pillar.
    #[reflect(color)]
    color: Vec3,
}

impl Default for Colonnade {
    fn default() -> Self {
        Self { spacing: 4.0, height: 5.0, rows: 20, color: Vec3::new(0.6, 0.05, 0.03) }
    }
}

/// A tube, a metre high and a metre across.
fn pillar() -> Result<Geometry, GeometryError> {
    const SIDES: u32 = 16;
    let round = |side: u32| Vec2::from_angle(side as f32 / SIDES as f32 * std::f32::consts::TAU) * 0.5;
    let positions = (0..SIDES).map(round).flat_map(|at| [0.0, 1.0].map(|y| Vec3::new(at.x, y, at.y)));
    let indices =
        (0..SIDES).flat_map(|side| [0, 1, 2, 2, 1, 3].map(|corner| (2 * side + corner) % (2 * SIDES)));
    Geometry::smooth(GeometryData {
        positions: positions.collect(),
        indices: indices.collect(),
        ..Default::default()
    })
}

fn colonnade(app: &mut App) {
    let Ok(pillar) = pillar().map(Handle::new) else { return };
    let sketch = move |colonnade: &Colonnade, sketch: &mut Sketch| {
        let nearest = (sketch.placement.inverse().transform_point3(sketch.eye) / colonnade.spacing).round();
        let rows = || (0..=2 * colonnade.rows).map(|row| f64::from(row) - f64::from(colonnade.rows));
        for (x, z) in rows().flat_map(|x| rows().map(move |z| (nearest.x + x, nearest.z + z))) {
            let (size, foot) =
                (DVec3::new(1.0, colonnade.height, 1.0), DVec3::new(x, 0.0, z) * colonnade.spacing);
            let local = DAffine3::from_scale_rotation_translation(size, DQuat::IDENTITY, foot);
            let own = Vec4::X * (x + z).rem_euclid(2.0) as f32;
            sketch.add(Piece { own, ..Piece::new(&pillar, sketch.placement * local) });
        }
    };
    app.add_drawable(Drawable::new("Colonnade", shader!("examples/colonnade.glsl"), sketch));
}

fn main() -> std::process::ExitCode {
    App::new().plugin(colonnade).run()
}
