//! The order of blended surfaces and glass.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use longshot_render::DebugView;
use longshot_scene::Projection;
use longshot_scene::asset::{AlphaMode, GeometryData, Material};
use longshot_scene::components::Quality;
use longshot_scene::frame::Instance;

use crate::meshes::{mesh, paint, square, unlit};
use crate::stage::Stage;

fn veil(color: [f32; 3], alpha: f32) -> Material {
    let base_color = Vec3::from(color).extend(alpha);
    Material { alpha_mode: AlphaMode::Blend, double_sided: true, base_color, ..unlit(color) }
}

fn glass(color: [f32; 3]) -> Material {
    Material { transmission: 1.0, ..paint(color, 0.0) }
}

fn dark_stage(quality: Quality) -> Stage {
    let mut stage = Stage::new([32, 32], quality);
    stage.even_sky(0.0);
    stage
}

#[track_caller]
fn assert_sees(stage: &mut Stage, at: [f64; 3], expected: [f32; 3], tolerance: f32) {
    let seen = stage.radiance()[stage.pixel(at)];
    assert!(seen.abs_diff_eq(expected.into(), tolerance), "{seen} is not {expected:?}");
}

/// What an unlit white shows as.
fn white(stage: &mut Stage) -> f32 {
    stage.add(&mesh(square(), unlit([1.0; 3])), [0.0; 3], [1.0; 3]);
    let white = stage.radiance()[stage.pixel([0.0; 3])].x;
    stage.clear();
    white
}

#[test]
fn panes_of_one_mesh_blend_in_order_from_either_side() {
    for quality in [Quality::Low, Quality::High] {
        let (mut stage, mut panes) = (dark_stage(quality), GeometryData::default());
        let white = white(&mut stage);
        for (z, color) in [(0.0, Vec3::Y), (0.5, Vec3::X), (-0.5, Vec3::Z)] {
            panes.indices.extend(square().indices.iter().map(|index| index + panes.positions.len() as u32));
            panes.positions.extend(square().positions.iter().map(|corner| corner.with_z(z)));
            panes.normals.extend(square().normals);
            panes.colors.extend([color.extend(1.0); 4]);
        }
        stage.add(&mesh(panes, veil([1.0; 3], 0.5)), [0.0; 3], [2.0, 2.0, 1.0]);
        // The middle lies on the edge that each pane's two triangles share.
        assert_sees(&mut stage, [0.0; 3], [0.5, 0.25, 0.125].map(|part| part * white), 0.002);
        stage.look_from([0.3, 0.2, -3.0], [0.0; 3]);
        assert_sees(&mut stage, [0.0; 3], [0.125, 0.25, 0.5].map(|part| part * white), 0.002);
    }
}

#[test]
fn panes_that_cross_each_come_first_on_one_side_and_a_wall_hides_both() {
    for quality in [Quality::Low, Quality::High] {
        let mut stage = dark_stage(quality);
        let white = white(&mut stage);
        for (color, turn) in [([1.0, 0.0, 0.0], 0.5), ([0.0, 0.0, 1.0], -0.5)] {
            let transform = DAffine3::from_scale_rotation_translation(
                DVec3::splat(3.0),
                DQuat::from_rotation_y(turn),
                DVec3::ZERO,
            );
            stage.add_instance(Instance {
                mesh: mesh(square(), veil(color, 0.5)),
                transform,
                deformation: None,
            });
        }
        stage.add(&mesh(square(), unlit([0.0, 1.0, 0.0])), [0.0, 0.6, 1.5], [2.0, 0.4, 1.0]);
        assert_sees(&mut stage, [-0.5, 0.0, 0.0], [0.5 * white, 0.0, 0.25 * white], 0.002);
        assert_sees(&mut stage, [0.5, 0.0, 0.0], [0.25 * white, 0.0, 0.5 * white], 0.002);
        assert_sees(&mut stage, [0.2, 0.6, 1.5], [0.0, white, 0.0], 0.002);
    }
}

#[test]
fn layers_past_those_that_are_put_in_order_still_cover_and_so_does_a_decal_in_a_wall_s_plane() {
    let mut stage = dark_stage(Quality::Low);
    let white = white(&mut stage);
    stage.look_from([1.0, 0.5, 3.0], [0.0; 3]);
    stage.add(&mesh(square(), unlit([1.0; 3])), [0.0; 3], [4.0; 3]);
    let smoke = mesh(square(), veil([0.0; 3], 0.1));
    (0..12).for_each(|layer| _ = stage.add(&smoke, [0.0, 0.0, f64::from(layer) * 0.05], [3.0; 3]));
    assert_sees(&mut stage, [0.0; 3], [white * 0.9_f32.powi(12); 3], 0.002);
}

#[test]
fn glass_shows_the_glass_and_the_decal_behind_it() {
    for quality in [Quality::Low, Quality::High] {
        let mut stage = dark_stage(quality);
        let passed = white(&mut stage) * 0.96 * 0.96;
        stage.add(&mesh(square(), glass([0.0, 1.0, 1.0])), [0.0, 0.0, 1.0], [3.0; 3]);
        stage.add(&mesh(square(), glass([1.0, 1.0, 0.0])), [0.0, 0.0, 0.5], [3.0; 3]);
        stage.add(&mesh(square(), unlit([1.0; 3])), [0.0; 3], [3.0; 3]);
        assert_sees(&mut stage, [0.0; 3], [0.0, passed, 0.0], 0.02);
        stage.add(&mesh(square(), veil([0.0; 3], 0.5)), [0.0, 0.0, 0.01], [1.0; 3]);
        assert_sees(&mut stage, [0.0; 3], [0.0, passed * 0.5, 0.0], 0.02);
    }
}

/// Among opaque surfaces it depends on the order drawn, which differs by tier.
#[test]
fn the_overdraw_view_counts_what_is_shaded() {
    let mut stage = dark_stage(Quality::High);
    stage.options.debug = DebugView::Overdraw;
    stage.add(&mesh(square(), unlit([1.0; 3])), [0.0; 3], [3.0, 1.0, 1.0]);
    for (at, width) in [([0.5, 0.0, 0.01], 2.0), ([1.0, 0.0, 0.02], 1.0), ([0.0, 0.0, -1.0], 3.0)] {
        stage.add(&mesh(square(), veil([1.0; 3], 0.5)), at, [width, 1.0, 1.0]);
    }
    let picture = stage.radiance();
    let [none, one, two, three] =
        [[0.0, 1.2, 0.0], [-1.0, 0.0, 0.0], [0.0; 3], [1.0, 0.0, 0.0]].map(|at| picture[stage.pixel(at)].x);
    let steps = [two - one, three - two].map(|step| step / (one - none));
    assert!(one > none && steps.iter().all(|step| (step - 1.0).abs() < 0.01), "{steps:?}");
}

#[test]
fn a_wall_hides_a_pane_just_behind_it_in_a_deep_orthographic_view() {
    let mut stage = dark_stage(Quality::Low);
    stage.view.projection = Projection::Orthographic { height: 4.0, near: -50_000.0, far: 50_000.0 };
    stage.add(&mesh(square(), unlit([0.0; 3])), [0.0; 3], [3.0; 3]);
    stage.add(&mesh(square(), veil([1.0; 3], 0.5)), [0.0, 0.0, -0.05], [3.0; 3]);
    assert_sees(&mut stage, [0.0; 3], [0.0; 3], 0.0);
}
