//! The path tracer against closed forms, and against the rasteriser where both are exact.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use longshot_render::Culling;
use longshot_scene::asset::{AlphaMode, Handle, HdrImage, Material};
use longshot_scene::components::{Fog, Ground, Quality, SkyResolution};
use longshot_scene::frame::{Light, LightKind, Look};
use longshot_scene::sky::{Sky, direction_at};

use crate::lamps::panel;
use crate::meshes::{cube, mesh, paint, sphere, square};
use crate::stage::{Stage, assert_near};

/// Without the denoiser, in the dark, far from the origin.
pub(crate) fn traced(side: u32, samples: u32) -> Stage {
    let mut stage = Stage::new([side; 2], Quality::Ultra);
    (stage.options.samples, stage.options.denoise, stage.origin) = (samples, false, DVec3::splat(1e9));
    stage.look_from([0.0, 0.0, 3.0], [0.0; 3]);
    stage.even_sky(0.0);
    stage
}

pub(crate) fn matte(albedo: f32) -> Material {
    Material { specular: 0.0, ..paint([albedo; 3], 1.0) }
}

pub(crate) fn glowing(nits: f32, albedo: f32) -> Material {
    Material { emissive: Vec3::splat(nits), ..matte(albedo) }
}

fn glass(color: [f32; 3]) -> Material {
    Material { transmission: 1.0, double_sided: true, ..paint(color, 0.0) }
}

pub(crate) fn mean(pixels: &[Vec3]) -> Vec3 {
    pixels.iter().sum::<Vec3>() / pixels.len() as f32
}

/// The light from one point, seen through a long lens.
pub(crate) fn light_from(stage: &mut Stage, eye: [f64; 3], point: [f64; 3]) -> Vec3 {
    stage.view = longshot_scene::View::look_at(
        stage.origin + DVec3::from(eye),
        stage.origin + DVec3::from(point),
        0.2,
    );
    mean(&stage.radiance())
}

#[test]
fn nothing_white_shows_in_a_white_furnace() {
    let mut stage = traced(12, 64);
    stage.even_sky(1.0);
    let white = |roughness| paint([1.0; 3], roughness);
    let materials = [
        ("chalk", matte(1.0), 0.004),
        ("plastic", white(0.4), 0.01),
        ("mirror", Material { metallic: 1.0, ..white(0.0) }, 0.004),
        ("rough metal", Material { metallic: 1.0, ..white(0.8) }, 0.015),
        ("lacquer", Material { clearcoat: 1.0, ..white(0.7) }, 0.01),
        ("cloth", Material { sheen_color: Vec3::ONE, sheen_roughness: 0.6, ..white(1.0) }, 0.02),
        ("bubble", glass([1.0; 3]), 0.01),
        ("crystal", Material { thickness: 1.0, dispersion: 2.0, ..glass([1.0; 3]) }, 0.015),
        ("frosted", Material { thickness: 1.0, roughness: 0.4, ..glass([1.0; 3]) }, 0.015),
        (
            "veil",
            Material { alpha_mode: AlphaMode::Blend, base_color: Vec3::ONE.extend(0.4), ..matte(1.0) },
            0.004,
        ),
    ];
    // All at once, so that one pipeline serves; each is far enough from the next to see little of it.
    let places = (0..).map(|nth| [f64::from(nth) * 1000.0, 0.0, 0.0]);
    for ((_, material, _), at) in materials.iter().zip(places.clone()) {
        // Three that touch, so that light passes between them.
        for (x, y) in [(-0.7, -0.4), (0.7, -0.4), (0.0, 0.82)] {
            stage.add(&mesh(sphere(), material.clone()), [at[0] + x, y, 0.0], [1.4; 3]);
        }
    }
    for ((name, _, tolerance), at) in materials.into_iter().zip(places) {
        stage.look_from([at[0], 0.0, 2.4], at);
        let found = mean(&stage.radiance());
        assert!((found - 1.0).abs().max_element() < tolerance, "{name} is {found}");
    }
}

#[test]
fn an_open_white_box_of_any_gloss_vanishes_under_a_white_sky() {
    let mut stage = traced(16, 64);
    stage.even_sky(1.0);
    stage.look_from([0.0, 0.0, 0.9], [0.0, -0.6, -1.0]);
    for roughness in [0.1, 0.3] {
        stage.clear();
        let wall = mesh(cube(), paint([1.0; 3], roughness));
        for (axis, way) in [(0, -1.0), (0, 1.0), (1, -1.0), (2, -1.0), (2, 1.0)] {
            let (mut at, mut size) = ([0.0; 3], [2.2; 3]);
            (at[axis], size[axis]) = (way * 1.05, 0.1);
            stage.add(&wall, at, size);
        }
        assert_near(mean(&stage.radiance()).y, 1.0, 0.01);
    }
}

#[test]
fn a_glowing_sphere_is_as_bright_inside_as_all_its_bounces() {
    let mut stage = traced(16, 64);
    stage.look_from([0.3, 0.1, 0.0], [0.0, 0.0, -1.0]);
    for albedo in [0.0, 0.5, 0.9] {
        stage.clear();
        stage.add(
            &mesh(sphere(), Material { double_sided: true, ..glowing(2.0, albedo) }),
            [0.0; 3],
            [4.0; 3],
        );
        assert_near(mean(&stage.radiance()).y, 2.0 / (1.0 - albedo), 0.015);
    }
}

#[test]
fn lamps_and_suns_follow_the_inverse_square_law_and_agree_with_the_rasteriser() {
    let mut stage = traced(4, 32);
    let lit = |stage: &mut Stage, material: &Material, light: &Light, quality| {
        stage.clear();
        stage.options.quality = quality;
        stage.add(&mesh(square(), material.clone()), [0.0; 3], [8.0; 3]);
        stage.add_light(light.clone());
        light_from(stage, [1.0, 0.0, 3.0], [0.0; 3]).y
    };
    for (distance, radius) in [(2.0, 0.0), (4.0, 0.0), (2.0, 0.8)] {
        let lamp = Light { radius, shadows: true, ..stage.lamp([0.0, 0.0, distance], 1000.0, 1e4) };
        assert_near(
            lit(&mut stage, &matte(0.5), &lamp, Quality::Ultra),
            500.0 / PI / (distance * distance) as f32,
            0.01,
        );
    }
    let bulb = stage.lamp([-0.5, 0.3, 2.0], 100.0, 3.0);
    let spot = Light {
        kind: LightKind::Spot { inner_angle: 5.0, outer_angle: 30.0 },
        direction: Vec3::NEG_Z,
        ..bulb.clone()
    };
    let sun = Light { kind: LightKind::Directional, direction: Vec3::new(0.6, 0.0, -0.8), ..bulb.clone() };
    let layered = Material {
        clearcoat: 1.0,
        clearcoat_roughness: 0.3,
        anisotropy: 0.6,
        iridescence: 0.5,
        ..paint([0.6; 3], 0.5)
    };
    for (material, light) in [(paint([0.5; 3], 0.4), &spot), (paint([0.5; 3], 1.0), &sun), (layered, &bulb)] {
        assert_near(
            lit(&mut stage, &material, light, Quality::Ultra),
            lit(&mut stage, &material, light, Quality::Medium),
            0.015,
        );
    }
}

#[test]
fn a_rectangle_gives_its_form_factor_as_a_lamp_and_as_a_surface() {
    // From under the middle of one whose half sides are these parts of its height.
    let part = |a: f32, b: f32| a / a.hypot(1.0) * (b / a.hypot(1.0)).atan();
    let form_factor = 2.0 * (part(1.0, 0.5) + part(0.5, 1.0)) / PI;
    let mut stage = traced(8, 32);
    for (is_lamp, is_turned_away) in [(true, false), (false, false), (false, true)] {
        stage.clear();
        stage.add(&mesh(square(), matte(1.0)), [0.0; 3], [4.0; 3]);
        if is_lamp {
            stage.add_light(Light {
                shadows: true,
                ..panel(&stage, [0.0, 0.0, 1.0], [Vec3::X, Vec3::Y * 0.5])
            });
        } else {
            let facing = if is_turned_away { 1.0 } else { -1.0 };
            stage.add(&mesh(square(), glowing(1.0, 0.0)), [0.0, 0.0, 1.0], [2.0, 1.0, facing]);
        }
        let expected = if is_turned_away { 0.0 } else { form_factor };
        assert_near(light_from(&mut stage, [0.0, 2.0, 0.5], [0.0; 3]).y, expected, 0.01);
    }
}

#[test]
fn thousands_of_lamps_and_glowing_things_add_up() {
    let (mut stage, mut random) = (traced(16, 32), fastrand::Rng::with_seed(5));
    stage.add(&mesh(square(), matte(1.0)), [0.0; 3], [0.5; 3]);
    let (ember, mut lux) = (mesh(square(), Material { double_sided: true, ..glowing(2e4, 0.0) }), 0.0);
    for nth in 0..4000 {
        let at = [(random.f64() - 0.5) * 80.0, (random.f64() - 0.5) * 80.0, 1.0 + random.f64() * 3.0];
        let (squared, cosine) = (DVec3::from(at).length_squared(), DVec3::from(at).normalize().z);
        if nth % 2 == 0 {
            stage.add_light(stage.lamp(at, 3.0, 1e4));
            lux += 3.0 * cosine / squared;
        } else {
            stage.add(&ember, at, [0.01; 3]);
            lux += 2.0 * cosine * cosine / squared;
        }
    }
    assert_near(light_from(&mut stage, [0.0, 0.1, 0.9], [0.0; 3]).y, lux as f32 / PI, 0.02);
}

#[test]
fn a_turned_sky_with_a_bright_patch_lights_by_its_irradiance() {
    let mut stage = traced(16, 32);
    let toward = Vec3::new(0.6, 0.0, 0.8);
    let texel = |i: u32| direction_at(((i % 256) as f32 + 0.5) / 256.0, ((i / 256) as f32 + 0.5) / 128.0);
    let rgb = (0..256 * 128)
        .map(texel)
        .map(|d| [if d.angle_between(toward) < 0.3 { 21.0 } else { 1.0 }; 3])
        .collect();
    let sky = Handle::new(Sky::from_image(&HdrImage { width: 256, height: 128, rgb }, SkyResolution::Low));
    // The turn brings the patch to 45° from +Z.
    let turn = PI / 4.0 - 0.6_f32.asin();
    stage.change_look(|look| *look = Look { sky_rotation: turn, ..look.under(sky, Vec3::ONE) });
    stage.add(&mesh(square(), matte(1.0)), [0.0; 3], [1.0; 3]);
    let expected = 1.0 + 20.0 * 0.3_f32.sin().powi(2) * (PI / 4.0).cos();
    assert_near(light_from(&mut stage, [0.0, 0.0, 3.0], [0.0; 3]).y, expected, 0.015);
}

#[test]
fn glass_lets_light_through_by_its_colour_and_a_solid_absorbs_and_bends_it() {
    let mut stage = traced(8, 32);
    stage.sun([0.0, 0.0, 1.0], PI);
    let tint = [0.9, 0.5, 0.1];
    let solid = Material {
        thickness: 1.0,
        attenuation_color: tint.into(),
        attenuation_distance: 0.25,
        ..glass([1.0; 3])
    };
    let veil = Material { alpha_mode: AlphaMode::Blend, base_color: Vec3::ZERO.extend(0.25), ..matte(0.0) };
    let panes = [
        (mesh(square(), glass(tint)), Vec3::from(tint) * 0.96),
        (mesh(cube(), solid), Vec3::from(tint).powf(2.0) * 0.96 * 0.96),
        (mesh(square(), veil), Vec3::splat(0.75)),
    ];
    for (pane, expected) in panes {
        stage.clear();
        stage.add(&mesh(square(), matte(1.0)), [0.0; 3], [0.1; 3]);
        stage.add(&pane, [0.0, 0.0, 2.0], [1.0, 1.0, 0.5]);
        let found = light_from(&mut stage, [0.0, 2.0, 1.0], [0.0; 3]);
        assert!(found.abs_diff_eq(expected, 0.01), "{found} is not {expected}");
    }

    // A ray at 45° through a slab of 1 m lands 1 m × tan(asin(sin 45° / 1.5)) along, and not 1 m.
    stage.clear();
    stage.even_sky(0.0);
    stage.add(
        &mesh(cube(), Material { thickness: 1.0, ..glass([1.0; 3]) }),
        [0.0, 0.0, -0.5],
        [8.0, 8.0, 1.0],
    );
    stage.add(&mesh(square(), glowing(1.0, 0.0)), [0.5345 + 0.01, 0.0, -1.01], [0.05; 3]);
    assert_near(light_from(&mut stage, [-2.0, 0.0, 2.0], [0.0; 3]).y, 0.958 * 0.958, 0.03);
}

#[test]
fn a_mirror_shows_what_is_behind_the_camera() {
    for quality in [Quality::High, Quality::Ultra] {
        let mut stage = traced(8, 4);
        stage.options.quality = quality;
        stage.add(&mesh(square(), Material { metallic: 1.0, ..paint([0.8; 3], 0.0) }), [0.0; 3], [4.0; 3]);
        stage.add(&mesh(square(), glowing(5.0, 0.0)), [0.0, 0.0, 6.0], [1.0, 1.0, -1.0]);
        assert_near(light_from(&mut stage, [0.0, 0.0, 3.0], [0.0; 3]).y, 4.0, 0.01);
        assert_eq!(light_from(&mut stage, [0.0, 0.0, 3.0], [1.0, 0.0, 0.0]).y, 0.0);
    }
}

#[test]
fn fog_in_the_open_is_the_rasteriser_s_and_in_a_shadow_is_dark() {
    let mut stage = traced(8, 64);
    stage.options.culling = Culling::ALL;
    stage.even_sky(1.0);
    stage.sun([0.3, 1.0, -0.5], 30.0);
    let (height, ground) = (1e9 + 2.0, Ground { enabled: true, height: 1e9 - 3.0, ..Ground::default() });
    let fog = Fog { enabled: true, density: 0.05, start: 1.0, height, falloff: 6.0, ..Fog::default() };
    stage.change_look(|look| (look.fog, look.ground) = (fog, Some(ground)));
    let both = |stage: &mut Stage, point| {
        [Quality::Medium, Quality::Ultra].map(|quality| {
            stage.options.quality = quality;
            light_from(stage, [0.0; 3], point).y
        })
    };
    for point in [[0.0, -3.0, -20.0], [0.0, 0.0, -9.0], [2.0, 6.0, -9.0]] {
        let [rasterised, traced] = both(&mut stage, point);
        assert_near(traced, rasterised, 0.02);
    }
    stage.add(&mesh(cube(), matte(0.0)), [0.0, 1.0, 0.0], [2000.0, 0.1, 2000.0]);
    assert!(both(&mut stage, [0.0, 0.0, -9.0])[1] < 0.01);
}

#[test]
fn fog_goes_on_in_a_mirror_and_behind_glass() {
    let mut stage = traced(8, 64);
    stage.options.denoise = false;
    stage.even_sky(1.0);
    let fog = Fog { enabled: true, density: 0.1, start: 3.0, opacity: 0.9, height: 2e9, ..Fog::default() };
    stage.change_look(|look| look.fog = Fog { color: Vec3::splat(0.5), hides_backdrop: false, ..fog });
    // A black target 12 m along the view, too small to shade the fog.
    let expected = 0.5 * 0.9 * (1.0 - (-0.9_f32).exp());
    let target = mesh(cube(), Material { unlit: true, ..matte(0.0) });
    let mirror = Material { metallic: 1.0, roughness: 0.0, ..matte(1.0) };
    let glass = Material { transmission: 1.0, thickness: 1.0, ior: 1.0, roughness: 0.0, ..matte(1.0) };
    for (material, target_at) in [(mirror, 8.05), (glass, -12.05)] {
        stage.clear();
        stage.add(&mesh(cube(), material), [0.0, 0.0, -2.05], [0.4, 0.4, 0.1]);
        stage.add(&target, [0.0, 0.0, target_at], [0.4, 0.4, 0.1]);
        assert_near(light_from(&mut stage, [0.0; 3], [0.0, 0.0, -2.0]).y, expected, 0.02);
    }
}

#[test]
fn the_lens_blurs_by_its_opening_and_motion_by_its_way() {
    let mut stage = traced(48, 64);
    let (dot, nits) = (mesh(square(), glowing(100.0, 0.0)), |pixels: &[Vec3]| {
        pixels.iter().map(|it| it.y).collect::<Vec<_>>()
    });
    let spot = stage.add(&dot, [0.0; 3], [0.3; 3]);
    let lit = |pixels: &[f32]| pixels.iter().filter(|&&nits| nits > 2.0).count();
    let sharp = nits(&stage.radiance());
    stage.change_look(|look| (look.rendering.depth_of_field, look.rendering.focus_distance) = (100.0, 3.0));
    stage.change_look(|look| look.exposure.aperture = 4.0);
    assert!(lit(&nits(&stage.radiance())).abs_diff(lit(&sharp)) < 4);
    stage.change_look(|look| look.rendering.focus_distance = 1.5);
    let blurred = nits(&stage.radiance());
    assert!(lit(&blurred) > 2 * lit(&sharp));
    assert_near(blurred.iter().sum(), sharp.iter().sum(), 0.05);

    stage.change_look(|look| look.rendering.depth_of_field = 0.0);
    let (view, places) = (stage.view, |part: f64| stage.place([(part - 0.5) * 2.4, 0.0, 0.0], [0.3; 3]));
    let transforms: Vec<_> = (0..64).map(|sample| places((f64::from(sample) + 0.5) / 64.0)).collect();
    let options = longshot_render::RenderOptions { pass: longshot_render::Pass::Radiance, ..stage.options };
    let streak = stage.renderer.render_moving(&stage.gpu, &mut stage.target, &options, |renderer, part| {
        renderer.apply(&longshot_scene::frame::Delta {
            moved: vec![(spot, transforms[(part * 64.0) as usize])],
            ..Default::default()
        });
        view
    });
    let Ok(longshot_render::Still::Radiance(streak)) = streak else { panic!("not radiance") };
    // It covers each point of its way for an eighth of the time.
    assert_near(streak[stage.pixel([0.5, 0.0, 0.0])][1], 12.5, 0.3);
}

#[test]
fn the_clamp_limits_only_indirect_light() {
    let mut stage = traced(8, 32);
    stage.look_from([0.0; 3], [0.0, 0.0, -1.0]);
    stage.add(&mesh(sphere(), Material { double_sided: true, ..glowing(100.0, 0.5) }), [0.0; 3], [4.0; 3]);
    stage.change_look(|look| look.rendering.clamp = 1e-4);
    assert_near(mean(&stage.radiance()).y, 150.0, 0.02);
}
