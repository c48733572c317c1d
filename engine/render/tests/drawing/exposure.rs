//! Automatic exposure, the grade and the scopes.

use glam::Vec3;
use longshot_render::{FALSE_COLORS, Pacing};
use longshot_scene::asset::{AlphaMode, ColorTable, Handle, Lattice, Material};
use longshot_scene::components::{Grade, Quality};
use longshot_scene::kelvin;

use crate::meshes::{mesh, paint, square, unlit};
use crate::stage::Stage;

const WALL: [f64; 3] = [20.0; 3];

/// A wall that fills the view, under an even sky.
fn wall(albedo: f32, nits: f32) -> Stage {
    let mut stage = Stage::new([48, 32], Quality::Low);
    stage.change_look(|look| (look.exposure.automatic, look.rendering.dithering) = (true, false));
    stage.even_sky(nits);
    stage.add(&mesh(square(), paint([albedo; 3], 1.0)), [0.0; 3], WALL);
    stage
}

fn stops(stage: &mut Stage) -> f32 {
    stage.renderer.meter(&stage.gpu, &stage.view, &stage.options).unwrap()
}

fn centre(stage: &mut Stage) -> [u8; 3] {
    let at = stage.pixel([0.0; 3]) * 4;
    stage.color()[at..at + 3].try_into().unwrap()
}

#[track_caller]
fn assert_shows(stage: &mut Stage, expected: [u8; 3]) {
    let found = centre(stage);
    assert!((0..3).all(|channel| found[channel].abs_diff(expected[channel]) <= 1), "{found:?} {expected:?}");
}

#[test]
fn a_wall_looks_the_same_however_far_its_light_is_from_the_scenes_exposure() {
    let mut stage = wall(0.5, 0.8);
    assert_eq!(stops(&mut stage), 0.0);
    let (usual, usual_nits) = (centre(&mut stage), stage.radiance()[0].y);
    for (light, ev100) in [(15.0_f32, -0.25), (-15.0, -0.25), (24.0, -0.25), (0.0, 15.0)] {
        stage.even_sky(0.8 * light.exp2());
        stage.change_look(|look| look.exposure.ev100 = ev100);
        let found = centre(&mut stage);
        assert!(found[1].abs_diff(usual[1]) <= 4, "{light} {found:?} {usual:?}");
        assert!((stage.radiance()[0].y / usual_nits / light.exp2() - 1.0).abs() < 1e-3);
    }
    stage.change_look(|look| look.exposure.compensation = 1.0);
    assert!(centre(&mut stage)[1] > usual[1] + 50);
}

#[test]
fn a_black_thing_in_good_light_and_an_unlit_one_move_nothing() {
    assert_eq!(stops(&mut wall(0.01, 0.5)), 0.0);
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
        let mut stage = wall(0.5, 1000.0);
        let card = |shade| mesh(square(), Material { alpha_mode, ..unlit([shade; 3]) });
        let alone = stops(&mut stage);
        stage.add(&card(0.2), [0.0, 0.0, 1.0], [2.0; 3]);
        assert!((stops(&mut stage) - alone).abs() < 0.01 && alone > 9.0);
        let metered = centre(&mut stage);
        stage.change_look(|look| look.exposure.automatic = false);
        assert_eq!(centre(&mut stage), metered);

        stage.change_look(|look| look.exposure.automatic = true);
        stage.add(&card(0.002), [0.0, 0.0, 1.5], WALL);
        assert_eq!(stops(&mut stage), 0.0);
    }
}

#[test]
fn tiles_have_the_exposure_of_the_whole_picture() {
    let mut stage = wall(0.5, 0.0);
    stage.add_light(stage.lamp([-2.0, 0.0, 1.0], 5000.0, 100.0));
    let whole = stage.color();
    stage.options.tile = Some(16);
    assert!(stage.color().iter().zip(&whole).all(|(a, b)| a.abs_diff(*b) <= 1));
    assert!(whole.iter().step_by(4).filter(|red| (30..240).contains(*red)).count() > whole.len() / 8);
}

#[test]
fn a_viewport_comes_to_rest_at_the_exposure_of_a_still_at_any_quality() {
    let mut stage = wall(0.5, 0.8);
    (stage.options.pacing, stage.options.samples) = (Pacing::Interactive, 1);
    for (quality, nits) in [(Quality::Low, 300.0), (Quality::Low, 0.8), (Quality::Ultra, 0.01)] {
        stage.options.quality = quality;
        stage.even_sky(nits);
        while !stage.settle().is_empty() | stage.target.receive_measures() {}
        let (shown, expected) = (stage.target.metered_ev100().unwrap(), stops(&mut stage) - 0.25);
        assert!((shown - expected).abs() < 0.1, "{quality:?} {shown} {expected}");
    }
}

/// The backdrop alone, in a colour of light that the tone curve leaves nearly as it is.
fn backdrop(light: Vec3) -> Stage {
    let mut stage = Stage::new([8, 8], Quality::Low);
    stage.even_sky(1.0);
    stage.change_look(|look| {
        (look.backdrop_scale, look.rendering.dithering) = (light * look.exposure.white(), false)
    });
    stage
}

#[test]
fn the_grade_balances_a_lamp_and_turns_about_middle_grey() {
    let grey = centre(&mut backdrop(Vec3::splat(0.18)));
    let mut stage = backdrop(kelvin::color(2700.0) * 0.18);
    for grade in
        [Grade { white_balance: 2700.0, ..Grade::default() }, Grade { saturation: 0.0, ..Grade::default() }]
    {
        stage.change_look(|look| look.grade = Grade { contrast: 2.0, ..grade });
        assert_shows(&mut stage, grey);
    }
    let mut stage = backdrop(Vec3::splat(0.36));
    stage.change_look(|look| look.grade.contrast = 2.0);
    assert_shows(&mut stage, centre(&mut backdrop(Vec3::splat(0.72))));
    stage.change_look(|look| look.grade = Grade { tint: 0.5, ..Grade::default() });
    let [red, green, blue] = centre(&mut stage);
    assert!(green + 5 < red.min(blue));
    assert!((stage.radiance()[0] - 0.36 * 1.009).abs().max_element() < 1e-3);
}

#[test]
fn a_look_takes_srgb_through_its_curves_and_its_cube() {
    let mut stage = backdrop(Vec3::new(0.6, 0.1, 0.3));
    let [red, green, blue] = centre(&mut stage);
    // Large enough for several rows of its image.
    let points = (0..17_u32.pow(3))
        .map(|index| Vec3::from([289, 1, 17].map(|step| (index / step % 17) as f32 / 16.0)));
    let cube = Lattice { side: 17, domain: [Vec3::ZERO, Vec3::ONE], colors: points.collect() };
    let curves = Lattice {
        side: 2,
        domain: [Vec3::ZERO, Vec3::new(2.0, 1.0, 0.5)],
        colors: vec![Vec3::ONE, Vec3::ZERO],
    };
    for (curves, cube, expected) in [
        (None, Some(&cube), [blue, red, green]),
        (Some(&curves), None, [255 - red / 2, 255 - green, 0]),
        (Some(&curves), Some(&cube), [0, 255 - red / 2, 255 - green]),
    ] {
        let table = Handle::new(ColorTable { curves: curves.cloned(), cube: cube.cloned() });
        stage.change_look(|look| look.color_table = Some(table));
        assert_shows(&mut stage, expected);
    }
    stage.change_look(|look| look.grade.look_strength = 0.5);
    assert!(centre(&mut stage)[0].abs_diff(red / 2) <= 1);
}

#[test]
fn false_colour_names_the_band_and_the_histogram_counts_the_true_picture() {
    for (light, band) in [(0.001, 0), (0.18, 4), (0.9, 6), (1.1, 7)] {
        let mut stage = backdrop(Vec3::splat(light));
        let shade = centre(&mut stage)[0];
        (stage.options.false_color, stage.options.histogram) = (true, true);
        assert_eq!(centre(&mut stage), FALSE_COLORS[band].1);
        assert!(stage.target.receive_measures());
        assert!((stage.target.histogram().unwrap()[0][usize::from(shade / 4)] - 1.0).abs() < 1e-3);
    }
}

#[test]
fn exposing_and_grading_keep_the_samples_that_a_viewport_has_traced() {
    let mut stage = wall(0.5, 0.8);
    (stage.options.pacing, stage.options.quality, stage.options.samples) =
        (Pacing::Interactive, Quality::Ultra, 2);
    while !stage.settle().is_empty() | stage.target.receive_measures() {}
    let before = stage.shown();
    stage.change_look(|look| look.exposure.compensation = 1.0);
    stage.options.histogram = true;
    assert_eq!((stage.settle().len(), stage.target.samples()), (1, Some((2, 2))));
    assert!(stage.shown()[0] > before[0] + 30);
}

#[test]
fn a_finished_traced_view_is_metered_when_that_is_switched_on() {
    let mut stage = wall(0.5, 0.004);
    (stage.options.pacing, stage.options.quality, stage.options.samples) =
        (Pacing::Interactive, Quality::Ultra, 2);
    let shades = [false, true].map(|automatic| {
        stage.change_look(|look| look.exposure.automatic = automatic);
        while !stage.settle().is_empty() | stage.target.receive_measures() {}
        stage.shown()[0]
    });
    assert!(shades[0] < 20 && shades[1] > 120, "{shades:?}");
}
