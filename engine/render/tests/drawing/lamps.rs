//! Lamps that have a size or a profile, against closed forms and plain sums.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use longshot_scene::asset::{Handle, Material, Profile};
use longshot_scene::components::Quality;
use longshot_scene::frame::{Light, LightKind};

use crate::meshes::{mesh, paint, square};
use crate::stage::{Stage, assert_near};

const SIDE: u32 = 33;
const MIDDLE: usize = (SIDE * SIDE / 2) as usize;

/// The nits at the middle of a wall that faces +Z, under one light.
fn wall_under(stage: &mut Stage, material: &Material, light: Light) -> f32 {
    stage.clear();
    stage.add(&mesh(square(), material.clone()), [0.0; 3], [4.0; 3]);
    stage.add_light(light);
    stage.radiance()[MIDDLE].y
}

fn dark_stage(quality: Quality) -> Stage {
    let mut stage = Stage::new([SIDE; 2], quality);
    stage.origin = DVec3::splat(1e9);
    stage.look_from([0.0, 0.0, 3.0], [0.0; 3]);
    stage.even_sky(0.0);
    stage
}

fn chalk() -> Material {
    Material { specular: 0.0, ..paint([1.0; 3], 1.0) }
}

/// Of 1 nit. It shines along the second half side crossed with the first.
pub(crate) fn panel(stage: &Stage, at: [f64; 3], axes: [Vec3; 2]) -> Light {
    let normal = axes[1].cross(axes[0]);
    let lamp = stage.lamp(at, 4.0 * normal.length(), 1e4);
    Light { kind: LightKind::Rectangle, direction: normal.normalize(), axes, ..lamp }
}

#[test]
fn a_rectangle_gives_its_form_factor_from_one_side() {
    // Of a rectangle that faces the point, from over one corner. Its sides are parts of its height.
    let from_corner = |a: f32, b: f32| {
        let part = |a: f32, b: f32| a / a.hypot(1.0) * (b / a.hypot(1.0)).atan();
        (part(a, b) + part(b, a)) / (2.0 * PI)
    };
    // Of one that stands on the point's plane, from before one corner. Its sides are parts of its distance.
    let standing =
        |wide: f32, tall: f32| (wide.atan() - (wide / tall.hypot(1.0)).atan() / tall.hypot(1.0)) / (2.0 * PI);
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    for quality in [Quality::Low, Quality::Medium] {
        let mut stage = dark_stage(quality);
        let cases = [
            ([0.0, 0.0, 1.0], [x, y * 0.5], 4.0 * from_corner(1.0, 0.5)),
            ([1.0, 0.5, 2.0], [x, y * 0.5], from_corner(1.0, 0.5)),
            ([0.0, 0.0, 0.02], [x * 5.0, y * 5.0], 4.0 * from_corner(250.0, 250.0)),
            ([0.0, 0.0, 90.0], [x * 0.5, y * 0.5], 4.0 * from_corner(0.5 / 90.0, 0.5 / 90.0)),
            ([0.0, 0.0, 900.0], [x * 0.5, y * 0.5], 4.0 * from_corner(0.5 / 900.0, 0.5 / 900.0)),
            // The horizon cuts these: the second has its centre below.
            ([1.0, 0.0, 0.5], [y * 0.7, z], 2.0 * standing(0.7, 1.5)),
            ([1.0, 0.0, -0.5], [y * 0.7, z], 2.0 * standing(0.7, 0.5)),
            ([0.0, 0.0, 1.0], [y, x], 0.0),
        ];
        for (at, axes, form_factor) in cases {
            let light = panel(&stage, at, axes);
            assert_near(wall_under(&mut stage, &chalk(), light), form_factor, 0.01);
        }
    }
}

#[test]
fn a_ball_falls_off_as_a_point_does_and_a_mirror_shows_its_radiance() {
    let mut stage = dark_stage(Quality::Medium);
    for distance in [0.6, 2.0, 8.0] {
        let ball = Light { radius: 0.5, ..stage.lamp([0.0, 0.0, distance], 100.0, 1e4) };
        assert_near(wall_under(&mut stage, &chalk(), ball), 100.0 / PI / (distance * distance) as f32, 0.01);
    }
    let mirror = Material { metallic: 1.0, ..paint([1.0; 3], 0.0) };
    stage.look_from([0.0, -2.0, 2.0], [0.0; 3]);
    for (aside, nits) in [(0.0, 1.0), (0.15, 1.0), (0.25, 0.0)] {
        let ball = Light { radius: 0.2, ..stage.lamp([aside, 2.0, 2.0], PI * 0.04, 1e4) };
        let square = panel(&stage, [aside, 2.0, 2.0], [Vec3::X * 0.2, Vec3::Y * 0.3]);
        for light in [ball, square] {
            let found = wall_under(&mut stage, &mirror, light);
            assert!((found - nits).abs() < 0.05, "{found} with the lamp {aside} m aside");
        }
    }
}

#[test]
fn a_highlight_is_that_of_many_small_lamps_in_its_place() {
    let mut stage = dark_stage(Quality::Medium);
    stage.look_from([0.0, -2.0, 2.0], [0.0; 3]);
    let grid: Vec<_> =
        (0..900).map(|n| [n % 30, n / 30].map(|step| (f64::from(step) + 0.5) / 15.0 - 1.0)).collect();
    let metal = |roughness| Material { metallic: 1.0, ..paint([0.8; 3], roughness) };
    let coated = Material { clearcoat: 1.0, clearcoat_roughness: 0.3, ..paint([0.02; 3], 0.7) };
    for material in [metal(0.3), metal(0.6), metal(1.0), coated] {
        for x in [0.0, 0.7] {
            let mut sum = |parts: Vec<Light>| {
                stage.clear();
                stage.add(&mesh(square(), material.clone()), [0.0; 3], [4.0; 3]);
                parts.into_iter().for_each(|part| stage.add_light(part));
                stage.radiance()[MIDDLE].y
            };
            let centre = DVec3::new(x, 1.5, 1.5);
            let point = |at: DVec3, candela: f64| Light::point(at + 1e9, Vec3::splat(candela as f32), 1e4);

            let tile = |&[u, v]: &[f64; 2]| {
                let at = centre + DVec3::new(u * 0.6, v * 0.8, 0.0);
                point(at, at.normalize().z / 900.0)
            };
            let (kind, direction, axes) = (LightKind::Rectangle, Vec3::NEG_Z, [Vec3::X * 0.6, Vec3::Y * 0.8]);
            let whole = Light { kind, direction, axes, ..point(centre, 1.0) };
            assert_near(sum(vec![whole]), sum(grid.iter().map(tile).collect()), 0.1);

            let (across, up) = centre.normalize().any_orthonormal_pair();
            let disc: Vec<_> = grid.iter().filter(|[u, v]| u.hypot(*v) < 1.0).collect();
            let spots = disc
                .iter()
                .map(|[u, v]| point(centre + (across * u + up * v) * 0.3, 1.0 / disc.len() as f64));
            assert_near(sum(vec![Light { radius: 0.3, ..point(centre, 1.0) }]), sum(spots.collect()), 0.1);
        }
    }
}

#[test]
fn a_profile_sends_its_candelas_each_way() {
    let candela =
        |polar: f64, round: f64| 900.0 - 4.0 * polar + polar * 3.0 * (round - 60.0).to_radians().cos();
    let profile = Handle::new(Profile::new(181, 72, candela).unwrap());
    let mut stage = dark_stage(Quality::Low);
    let other = Handle::new(Profile::new(2, 1, |_, _| 1.0).unwrap());
    stage.add_light(Light { profile: Some(other.clone()), ..stage.lamp([0.0; 3], 1.0, 1.0) });
    for [x, y] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.5], [-2.0, 0.5], [0.7, -3.0], [2.0, -0.05_f64]] {
        let lamp = stage.lamp([-x, -y, 2.0], profile.peak(), 1e4);
        let lamp = Light {
            direction: Vec3::NEG_Z,
            axes: [Vec3::X, Vec3::Y],
            profile: Some(profile.clone()),
            ..lamp
        };
        let (polar, distance) = (x.hypot(y).atan2(2.0), x.hypot(y).hypot(2.0));
        let lux = candela(polar.to_degrees(), y.atan2(x).to_degrees()) * polar.cos() / (distance * distance);
        assert_near(wall_under(&mut stage, &chalk(), lamp), lux as f32 / PI, 0.005);
    }
}
