//! A component that is a mesh: `cargo run --release -p longshot --example spring`.
//!
//! Add Spring to an empty entity in the Inspector, and drag or key its fields.

use std::f32::consts::TAU;

use longshot::prelude::*;

/// A coil of wire that stands on its entity.
#[derive(Component, Clone, PartialEq)]
struct Spring {
    #[reflect(range = 1..=200)]
    turns: u32,
    #[reflect(unit = "m", min = 0.0)]
    height: f32,
    /// From the axis to the middle of the wire.
    #[reflect(unit = "m", above = 0.0)]
    radius: f32,
    /// The wire's radius.
    #[reflect(unit = "m", above = 0.0)]
    wire: f32,
}

impl Default for Spring {
    fn default() -> Self {
        Self { turns: 6, height: 1.0, radius: 0.3, wire: 0.04 }
    }
}

fn coil(spring: &Spring) -> Result<Mesh, GeometryError> {
    const RINGS_A_TURN: u32 = 32;
    const SIDES: u32 = 12;
    let (rings, mut coil) = (spring.turns * RINGS_A_TURN, GeometryData::default());
    for (ring, side) in (0..=rings).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
        let outward = Quat::from_rotation_y(TAU * ring as f32 / RINGS_A_TURN as f32) * Vec3::X;
        let middle = outward * spring.radius + Vec3::Y * spring.height * ring as f32 / rings as f32;
        let round = Vec2::from_angle(TAU * side as f32 / SIDES as f32) * spring.wire;
        coil.positions.push(middle + outward * round.x + Vec3::Y * round.y);
        if ring < rings {
            let [a, b] = [side, (side + 1) % SIDES].map(|side| ring * SIDES + side);
            coil.indices.extend([a, a + SIDES, b, b, a + SIDES, b + SIDES]);
        }
    }
    Mesh::new(coil, Material { roughness: 0.3, double_sided: true, ..Material::default() })
}

fn main() -> std::process::ExitCode {
    App::new().plugin(|app| _ = app.add_mesh(coil)).run()
}
