//! The shadows of `high`: as soft as their light is large, touching what casts them, and tight at walls.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use longshot_scene::asset::{Handle, Material, Mesh};
use longshot_scene::components::Quality;
use longshot_scene::frame::{Light, LightKind};

use crate::lamps::panel;
use crate::meshes::{cube, mesh, paint};
use crate::stage::Stage;

/// So dark that it bounces no light worth counting.
fn soot() -> Handle<Mesh> {
    mesh(cube(), Material { specular: 0.0, ..paint([0.01; 3], 1.0) })
}

fn night(size: [u32; 2]) -> Stage {
    let mut stage = Stage::new(size, Quality::High);
    stage.origin = DVec3::splat(1e9);
    stage.even_sky(0.0);
    stage
}

fn sun(stage: &mut Stage, toward: [f32; 3], angular_radius: f32) {
    stage.sun(toward, 1e5);
    stage.change_look(|look| look.sun.iter_mut().for_each(|sun| sun.angular_radius = angular_radius));
}

/// The part of a disc that is before a line, so many radii past its centre.
fn of_disc(past: f32) -> f32 {
    let past = past.clamp(-1.0, 1.0);
    0.5 + (past * (1.0 - past * past).sqrt() + past.asin()) / PI
}

#[test]
fn a_penumbra_is_as_wide_as_the_light_and_the_gap_make_it() {
    let (mut stage, block) = (night([96, 32]), soot());
    // The light, which is 6 m up, its size, and the height of the edge that shades the floor.
    let cases = [
        ("sun", 0.05, 2.0),
        ("sun", 0.05, 4.0),
        ("sun", 0.005, 40.0),
        ("ball", 0.3, 2.0),
        ("ball", 0.1, 4.0),
    ];
    for (kind, size, height) in cases.into_iter().chain([("panel", 0.4, 2.0), ("panel", 0.8, 1.0)]) {
        stage.clear();
        stage.even_sky(0.0);
        stage.add(&block, [0.0, -0.05, 0.0], [8.0, 0.1, 8.0]);
        let lamp = match kind {
            "ball" => Light { radius: size, ..stage.lamp([0.0, 6.0, 0.0], 1e4, 50.0) },
            _ => panel(&stage, [0.0, 6.0, 0.0], [Vec3::X * size, Vec3::NEG_Z * 0.2]),
        };
        match kind {
            "sun" => sun(&mut stage, [0.0, 1.0, 0.0], size),
            _ => stage.add_light(Light { shadows: true, ..lamp }),
        }
        stage.look_from([0.0, 0.3, 0.01], [0.0; 3]);
        let open = stage.radiance();
        stage.add(&block, [-2.0, f64::from(height), 0.0], [4.0, 0.001, 4.0]);
        let shaded = stage.radiance();

        let half_width = size * if kind == "sun" { height } else { height / (6.0 - height) };
        for past in [-1.3, -0.6, -0.2, 0.2, 0.6, 1.3] {
            let mean = |light: &[Vec3]| -> f32 {
                (-10..10)
                    .map(|z| light[stage.pixel([f64::from(past * half_width), 0.0, f64::from(z) * 0.011])].y)
                    .sum()
            };
            let expected = if kind == "panel" { (0.5 + past / 2.0).clamp(0.0, 1.0) } else { of_disc(past) };
            let found = mean(&shaded) / mean(&open);
            assert!(
                (found - expected).abs() < 0.08,
                "{found}, not {expected}, at {past} under {kind} {size}, {height} m"
            );
        }
    }
}

#[test]
fn a_large_lamp_shades_no_corner_that_it_sees_whole() {
    let (mut stage, block) = (night([48, 48]), soot());
    let pictures = [false, true].map(|shadows| {
        stage.clear();
        stage.add(&block, [0.0, -0.05, 0.0], [6.0, 0.1, 6.0]);
        stage.add(&block, [-1.25, 1.5, 0.0], [0.1, 3.0, 6.0]);
        stage.add(&block, [0.0, 1.5, -1.25], [6.0, 3.0, 0.1]);
        stage.add_light(Light {
            shadows,
            ..panel(&stage, [0.0, 2.5, 0.0], [Vec3::X * 0.5, Vec3::NEG_Z * 0.5])
        });
        stage.look_from([1.0, 1.5, 1.2], [-1.2, 0.5, -1.2]);
        stage.radiance()
    });
    let darkened =
        pictures[0].iter().zip(&pictures[1]).filter(|(open, shaded)| shaded.y < open.y * 0.9).count();
    assert!(darkened < 12, "{darkened} pixels");
}

#[test]
fn no_direct_light_enters_a_closed_room() {
    let (mut stage, block) = (night([64, 48]), soot());
    let build = |stage: &mut Stage, inside: [f64; 3]| {
        stage.clear();
        stage.even_sky(0.0);
        stage.add(&block, [0.0, -inside[1] / 2.0 - 0.6, 0.0], [400.0, 1.0, 400.0]);
        for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let (mut at, mut size) = ([0.0; 3], inside.map(|length| length + 0.2));
            (at[axis], size[axis]) = (side * (inside[axis] / 2.0 + 0.05), 0.1);
            stage.add(&block, at, size);
        }
    };
    let assert_dark = |stage: &mut Stage, inside: [f64; 3], what: String| {
        for (x, z) in [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)] {
            stage.look_from(
                [x * inside[0] * 0.4, 0.0, z * inside[2] * 0.4],
                [-x * inside[0], 0.0, -z * inside[2]],
            );
            let brightest = stage.radiance().iter().map(|pixel| pixel.y).fold(0.0, f32::max);
            // In the open it would be about 300.
            assert!(brightest < 0.01, "{brightest} nits under {what} in a room of {inside:?}");
        }
    };
    for inside in [[4.0, 2.6, 5.0], [8.0, 6.0, 14.0]] {
        for toward in
            [[0.0, 1.0, 0.0], [0.02, 1.0, 0.01], [0.3, 0.9, 0.4], [0.0, 0.8, 0.6], [-1.0, 0.1, 0.05]]
        {
            build(&mut stage, inside);
            sun(&mut stage, toward, 0.0046);
            assert_dark(&mut stage, inside, format!("a sun toward {toward:?}"));
        }
        let [x, y, z] = inside.map(|length| length / 2.0);
        let ball = |at| Light { radius: 0.05, ..stage.lamp(at, 1e5, 50.0) };
        let lamps = [
            ball([x + 0.3, 0.0, 0.0]),
            ball([x + 0.5, y + 0.5, z + 0.5]),
            Light {
                kind: LightKind::Spot { inner_angle: 40.0, outer_angle: 55.0 },
                ..ball([0.0, y + 2.0, 0.0])
            },
            Light {
                intensity: Vec3::splat(1e5),
                ..panel(&stage, [x + 1.0, y - 0.1, 0.0], [Vec3::X * 0.6, Vec3::NEG_Z])
            },
            Light { intensity: Vec3::splat(1e5), ..panel(&stage, [0.0, 0.0, z + 1.0], [Vec3::X, Vec3::Y]) },
        ];
        for (number, lamp) in lamps.into_iter().enumerate() {
            build(&mut stage, inside);
            stage.add_light(Light { shadows: true, ..lamp });
            assert_dark(&mut stage, inside, format!("lamp {number}"));
        }
    }
}

#[test]
fn a_thing_smaller_than_a_texel_has_a_shadow_at_its_foot() {
    let (mut stage, block) = (night([96, 96]), soot());
    stage.add(&block, [0.0, -0.05, 0.0], [40.0, 0.1, 40.0]);
    stage.add(&block, [0.0, 0.01, 0.0], [0.02; 3]);
    // From so far off, a texel is 5 cm wide.
    stage.add_light(Light { shadows: true, ..stage.lamp([-10.0, 8.0, 0.0], 1e5, 50.0) });
    stage.look_from([0.0, 0.15, 0.2], [0.0; 3]);
    let light = stage.radiance();
    let floor = |x: f64, z: f64| light[stage.pixel([x, 0.0, z])].y / light[stage.pixel([-0.08, 0.0, 0.0])].y;
    assert!(floor(0.015, 0.003) < 0.1 && floor(0.025, 0.003) < 0.1, "{}", floor(0.025, 0.003));
    assert!([(-0.02, 0.0), (0.0, 0.02), (0.06, 0.0)].iter().all(|&(x, z)| floor(x, z) > 0.95));
}
