//! Shadows: where they fall, and when their maps are drawn.

use glam::DVec3;
use longshot_scene::asset::Material;
use longshot_scene::components::Quality;
use longshot_scene::frame::Light;

use crate::meshes::{cube, mesh, sphere};
use crate::stage::{Stage, assert_near};

#[test]
fn a_shadow_touches_its_caster_and_leaves_no_acne_at_any_scale() {
    let mut stage = Stage::new([192, 192], Quality::Medium);
    stage.even_sky(0.0);
    stage.sun([-1.0, 0.5, 0.0], 5.0);
    let block = mesh(cube(), Material { specular: 0.0, ..Material::clay() });
    for (size, origin) in [(0.1, 0.0), (1e4, 0.0), (1.0, 1e9)] {
        let scaled = |values: [f64; 3]| values.map(|value| value * size);
        stage.clear();
        stage.origin = DVec3::splat(origin);
        stage.add(&block, scaled([0.0, -0.01, 0.0]), scaled([1.0, 0.02, 1.0]));
        stage.add(&block, scaled([-0.1, 0.05, 0.0]), scaled([0.2, 0.1, 0.2]));
        stage.look_from(scaled([0.3, 0.9, 0.3]), [0.0; 3]);
        let light = stage.radiance();
        let floor = |x: f64, z: f64| light[stage.pixel(scaled([x, 0.0, z]))].x;
        let open = 0.6 / std::f32::consts::PI * 5.0 * 0.5 / 1.25_f32.sqrt();
        for step in 0..100 {
            assert_near(floor(f64::from(step) * 0.007 - 0.4, 0.2), open, 0.005);
        }
        assert!(floor(0.012, 0.0) < open * 0.02 && floor(0.18, 0.0) < open * 0.02, "at a size of {size}");
        assert_near(floor(0.23, 0.0), open, 0.005);
    }
}

#[test]
fn a_lamp_draws_its_maps_again_only_when_something_in_range_changes() {
    let mut stage = Stage::new([64, 64], Quality::Medium);
    stage.even_sky(0.0);
    let block = mesh(cube(), Material::clay());
    stage.add(&block, [0.0, -0.1, 0.0], [6.0, 0.2, 6.0]);
    let near = stage.add(&block, [0.5, 0.5, 0.0], [0.3; 3]);
    let far = stage.add(&block, [20.0, 0.0, 0.0], [1.0; 3]);
    stage.add_light(Light { shadows: true, ..stage.lamp([0.0, 1.0, 0.0], 10.0, 4.0) });
    stage.look_from([0.0, 3.0, 2.0], [0.0; 3]);
    assert_eq!(stage.frame().shadow_maps, 6);

    stage.look_from([0.5, 3.0, 2.0], [0.0; 3]);
    stage.move_to(far, [21.0, 0.0, 0.0], [1.0; 3]);
    assert_eq!(stage.frame().shadow_maps, 0);
    let lit = |stage: &mut Stage| {
        let light = stage.radiance();
        [1.1, -1.1].map(|x| light[stage.pixel([x, 0.0, 0.0])].x > 0.05)
    };
    assert_eq!(lit(&mut stage), [false, true]);

    stage.move_to(near, [-0.5, 0.5, 0.0], [0.3; 3]);
    assert_eq!(stage.frame().shadow_maps, 6);
    assert_eq!(lit(&mut stage), [true, false]);
}

#[test]
fn ultra_hides_the_sky_with_what_is_out_of_view_and_repeats_exactly() {
    let mut stage = Stage::new([24, 24], Quality::Ultra);
    stage.even_sky(1.0);
    let dark = mesh(cube(), Material { specular: 0.0, ..crate::meshes::paint([0.02; 3], 1.0) });
    stage.add(&dark, [0.0, -0.05, 0.0], [2.0, 0.1, 2.0]);
    stage.add(&dark, [0.0, 1.005, 0.0], [2.0, 0.01, 2.0]);
    stage.look_from([0.0, 0.3, 0.1], [0.0; 3]);
    let light = stage.radiance();
    // A square of side 2 at a height of 1 covers 55.4% of the cosine-weighted sky.
    assert_near(light[stage.pixel([0.0; 3])].x, 0.02 * (1.0 - 0.554), 0.05);
    assert_eq!(light, stage.radiance());
}

#[test]
fn a_section_takes_a_roof_out_of_the_picture_and_out_of_the_suns_way() {
    let mut stage = Stage::new([64, 64], Quality::Medium);
    stage.origin = DVec3::splat(1e9);
    stage.even_sky(0.0);
    stage.sun([0.0, 1.0, 0.0], 5.0);
    let block = mesh(cube(), Material { specular: 0.0, ..Material::clay() });
    let floor = stage.add(&block, [0.0, -0.1, 0.0], [8.0, 0.2, 8.0]);
    let roof = stage.add(&block, [0.0, 3.0, 0.0], [8.0, 0.2, 8.0]);
    stage.look_from([0.0, 8.0, 0.5], [0.0; 3]);
    let [left, right] = [-2.0, 2.0].map(|x| stage.pixel([x, 0.0, 0.0]));
    // The plane is slanted, and goes through the middle of the roof.
    let (point, normal) = (stage.origin + DVec3::Y * 3.0, DVec3::new(0.6, 0.8, 0.0));
    stage.view.section = Some(longshot_scene::Section { point, normal });
    let ids = stage.ids();
    assert_eq!([ids[left], ids[right]], [Some(roof), Some(floor)]);
    for quality in [Quality::Medium, Quality::Low] {
        stage.options.quality = quality;
        assert_near(stage.radiance()[right].x, 0.6 / std::f32::consts::PI * 5.0, 0.02);
    }
}

#[test]
fn a_coarse_level_is_not_shaded_by_the_finer_one_in_the_shadow_map() {
    for quality in [Quality::Medium, Quality::High] {
        let mut stage = Stage::new([24, 24], quality);
        stage.even_sky(0.0);
        stage.sun([0.0, 0.0, 1.0], 5.0);
        stage.add(&mesh(sphere(), Material { specular: 0.0, ..Material::clay() }), [0.0; 3], [1.0; 3]);
        stage.look_from([0.0, 0.0, 1.8], [0.0; 3]);
        let (full, triangles) = (stage.radiance(), stage.frame().triangles);
        stage.options.culling.levels_of_detail = true;
        stage.target = Default::default();
        let (coarse, fewer) = (stage.radiance(), stage.frame().triangles);
        assert!(fewer < triangles, "{fewer}");
        let lit = full.iter().zip(&coarse).filter(|(full, _)| full.x > 0.7);
        assert!(lit.clone().count() > 30);
        lit.for_each(|(full, coarse)| assert_near(coarse.x, full.x, 0.15));
    }
}
