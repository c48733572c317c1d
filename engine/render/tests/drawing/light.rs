//! Light in real units.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use longshot_scene::asset::{Handle, HdrImage, Material};
use longshot_scene::components::{Fog, Quality, SkyResolution};
use longshot_scene::frame::{Light, LightKind};
use longshot_scene::sky::{Sky, direction_at};

use crate::meshes::{mesh, paint, sphere, square, unlit};
use crate::stage::{Stage, assert_near};

/// glTF's BRDF for a dielectric of colour 0.5 and roughness 1, lit and seen head on.
const ROUGH_GREY: f32 = (0.96 * 0.5 + 0.04 / 4.0) / PI;

#[test]
fn a_white_sphere_vanishes_under_a_white_sky() {
    let mut stage = Stage::new([32, 32], Quality::Low);
    stage.even_sky(1.0);
    let all = [0.0, 0.3, 0.6, 1.0].into_iter().flat_map(|roughness| [(roughness, 0.0), (roughness, 1.0)]);
    let cases = all.flat_map(|surface| [(Quality::Low, surface), (Quality::High, surface)]);
    for (quality, (roughness, metallic)) in cases {
        stage.clear();
        stage.options.quality = quality;
        stage.add(&mesh(sphere(), Material { metallic, ..paint([1.0; 3], roughness) }), [0.0; 3], [2.6; 3]);
        let worst =
            stage.radiance().iter().map(|pixel| (pixel - 1.0).abs().max_element()).fold(0.0, f32::max);
        assert!(worst < 0.03, "off by {worst} at {quality:?}, roughness {roughness}, metallic {metallic}");
    }
}

#[test]
fn a_wall_returns_what_gltf_says_for_candela_and_lux() {
    let mut stage = Stage::new([33, 33], Quality::High);
    stage.origin = DVec3::splat(1e9);
    stage.look_from([0.0, 0.0, 3.0], [0.0; 3]);
    stage.even_sky(0.0);
    let (wall, middle) = (mesh(square(), paint([0.5; 3], 1.0)), stage.pixel([0.0; 3]));
    for distance in [2.0, 4.0] {
        stage.clear();
        stage.add(&wall, [0.0; 3], [8.0; 3]);
        stage.add_light(Light { shadows: true, ..stage.lamp([0.0, 0.0, distance], 1000.0, 100.0) });
        assert_near(stage.radiance()[middle].y, ROUGH_GREY * 1000.0 / (distance * distance) as f32, 0.01);
    }
    stage.clear();
    stage.add(&wall, [0.0; 3], [8.0; 3]);
    stage.sun([0.0, 0.0, 1.0], 50_000.0);
    assert_near(stage.radiance()[middle].y, ROUGH_GREY * 50_000.0, 0.01);
}

#[test]
fn any_number_of_lights_add_up_within_their_cones_and_ranges() {
    let mut stage = Stage::new([65, 65], Quality::Low);
    stage.even_sky(0.0);
    stage.add(&mesh(square(), paint([0.5; 3], 1.0)), [0.0; 3], [8.0; 3]);
    let facing = Light { direction: Vec3::NEG_Z, ..stage.lamp([0.0, 0.0, 1.0], 1.0, 50.0) };
    stage.add_light(Light {
        kind: LightKind::Spot { inner_angle: 10.0, outer_angle: 30.0 },
        ..facing.clone()
    });
    stage.add_light(stage.lamp([1.2, 1.2, 0.3], 1.0, 0.5));
    let light = stage.radiance();
    assert_near(light[stage.pixel([0.0; 3])].x, ROUGH_GREY, 0.01);
    assert!(light[stage.pixel([1.2, 1.2, 0.0])].x > 1.0);
    assert_eq!([[0.7, 0.0, 0.0], [1.2, 0.6, 0.0]].map(|point| light[stage.pixel(point)].x), [0.0; 2]);

    (0..7).for_each(|_| stage.add_light(Light { kind: LightKind::Directional, ..facing.clone() }));
    assert_near(stage.radiance()[stage.pixel([0.0; 3])].x, ROUGH_GREY * 8.0, 0.01);
}

#[test]
fn a_crowd_of_lights_adds_up() {
    let mut stage = Stage::new([5, 5], Quality::Low);
    stage.even_sky(0.0);
    let (wall, mut random) = (mesh(square(), paint([0.5; 3], 1.0)), fastrand::Rng::with_seed(3));
    for count in [2_000, 70_000] {
        stage.clear();
        stage.add(&wall, [0.0; 3], [8.0; 3]);
        for _ in 0..count {
            stage.add_light(stage.lamp([random.f64() - 0.5, random.f64() - 0.5, 10.0], 1.0, 500.0));
        }
        assert_near(stage.radiance()[stage.pixel([0.0; 3])].x, ROUGH_GREY * count as f32 / 100.0, 0.01);
    }
}

#[test]
fn emission_is_in_nits_and_unlit_ignores_the_exposure() {
    let mut stage = Stage::new([32, 16], Quality::Low);
    stage.even_sky(0.0);
    stage.add(
        &mesh(square(), Material { emissive: Vec3::splat(2e6), ..paint([0.0; 3], 1.0) }),
        [-2.0, 0.0, 0.0],
        [2.0; 3],
    );
    stage.add(&mesh(square(), unlit([0.5; 3])), [2.0, 0.0, 0.0], [2.0; 3]);
    assert_near(stage.radiance()[stage.pixel([-2.0, 0.0, 0.0])].x, 2e6, 1e-4);
    let unlit = stage.pixel([2.0, 0.0, 0.0]) * 4;
    let before = stage.color()[unlit];
    stage.change_look(|look| look.exposure.ev100 = 15.0);
    assert!(before > 170 && stage.color()[unlit] == before);
}

#[test]
fn backdrop_reflection_and_diffuse_light_agree_on_a_turned_sky() {
    let mut stage = Stage::new([33, 33], Quality::High);
    // Red toward +X and blue toward +Z. A quarter turn takes +Z to +X, and +X to −Z.
    let texel = |i: u32| direction_at(((i % 64) as f32 + 0.5) / 64.0, ((i / 64) as f32 + 0.5) / 32.0);
    let rgb = (0..64 * 32).map(texel).map(|d| [0.5 + 0.5 * d.x, 0.0, 0.5 + 0.5 * d.z]).collect();
    let sky = Handle::new(Sky::from_image(&HdrImage { width: 64, height: 32, rgb }, SkyResolution::Low));
    stage.change_look(|look| {
        *look = longshot_scene::frame::Look { sky_rotation: PI / 2.0, ..look.under(sky, Vec3::ONE) }
    });
    let middle = stage.pixel([0.0; 3]);
    assert!(stage.radiance()[middle].abs_diff_eq(Vec3::new(1.0, 0.0, 0.5), 0.02));

    stage.look_from([3.0, 0.0, 0.0], [0.0; 3]);
    let mirror = Material { metallic: 1.0, ..paint([1.0; 3], 0.0) };
    for (material, blue) in [(mirror, 1.0), (paint([1.0; 3], 1.0), 0.5 + 1.0 / 3.0)] {
        stage.clear();
        stage.add(&mesh(sphere(), material), [0.0; 3], [4.5; 3]);
        let found = stage.radiance()[middle];
        assert!(found.abs_diff_eq(Vec3::new(0.5, 0.0, blue), 0.02), "{found}");
    }
}

#[test]
fn fog_hides_by_distance_past_its_start_and_thins_with_height() {
    let mut stage = Stage::new([17, 17], Quality::Low);
    stage.even_sky(1.0);
    let wall = mesh(square(), unlit([0.0; 3]));
    let fog = Fog {
        enabled: true,
        color: Vec3::ONE,
        density: 0.01,
        start: 20.0,
        height: 1e9,
        falloff: 50.0,
        ..Fog::default()
    };
    stage.change_look(|look| look.fog = fog);
    for (height, density) in [(-10.0, 0.01), (50.0, 0.01 / std::f32::consts::E)] {
        stage.clear();
        stage.origin = DVec3::Y * (1e9 + height);
        stage.look_from([0.0, 0.0, 120.0], [0.0; 3]);
        stage.add(&wall, [0.0; 3], [50.0; 3]);
        assert_near(stage.radiance()[stage.pixel([0.0; 3])].x, 1.0 - (-density * 100.0).exp(), 0.01);
    }
}
