//! The indirect light of `high`.

use glam::Vec3;
use longshot_render::Pacing;
use longshot_scene::asset::Material;
use longshot_scene::components::Quality;
use longshot_scene::frame::{Delta, InstanceId};

use crate::meshes::{cube, mesh, sphere, square};
use crate::stage::{Stage, assert_near};
use crate::tracing::{glowing, matte, mean, traced};

/// Six walls, each a thirtieth of `side` thick, round an eye. Returns the roof.
fn room(stage: &mut Stage, side: f64) -> InstanceId {
    let wall = mesh(cube(), matte(0.7));
    stage.look_from([0.3 * side, 0.0, 0.4 * side], [-0.5 * side, -0.3 * side, -0.5 * side]);
    if let longshot_scene::Projection::Perspective { near, .. } = &mut stage.view.projection {
        *near = side * 0.01;
    }
    let places = [(0, -1.0), (0, 1.0), (2, -1.0), (2, 1.0), (1, -1.0), (1, 1.0)].map(|(axis, way)| {
        let (mut at, mut size) = ([0.0; 3], [side * 31.0 / 30.0; 3]);
        (at[axis], size[axis]) = (way * side / 2.0, side / 30.0);
        stage.add(&wall, at, size)
    });
    places[5]
}

#[test]
fn a_closed_room_is_dark_and_an_open_one_is_as_the_tracer_has_it_at_any_size() {
    let mut stage = traced(32, 32);
    stage.origin = Default::default();
    stage.even_sky(9000.0);
    stage.sun([0.3, 1.0, 0.2], 100_000.0);
    for side in [0.3, 3.0, 3000.0] {
        stage.clear();
        let roof = room(&mut stage, side);
        let both = |stage: &mut Stage| {
            [Quality::High, Quality::Ultra].map(|quality| {
                stage.options.quality = quality;
                mean(&stage.radiance()).y
            })
        };
        assert_eq!(both(&mut stage), [0.0; 2], "in a room of {side} m");
        stage.renderer.apply(&Delta { removed: vec![roof], ..Delta::default() });
        let [high, ultra] = both(&mut stage);
        assert_near(high, ultra, 0.05);
    }
}

#[test]
fn fog_does_not_glow_in_a_closed_room() {
    let mut stage = traced(16, 4);
    stage.even_sky(9000.0);
    stage.change_look(|look| (look.fog.enabled, look.fog.density) = (true, 0.2));
    stage.options.quality = Quality::High;
    let roof = room(&mut stage, 3.0);
    assert_eq!(mean(&stage.radiance()).y, 0.0);
    stage.renderer.apply(&Delta { removed: vec![roof], ..Delta::default() });
    assert!(mean(&stage.radiance()).y > 1000.0);
}

#[test]
fn glowing_surfaces_light_it_with_all_their_bounces() {
    let mut stage = traced(24, 1);
    stage.options.quality = Quality::High;
    stage.look_from([0.3, 0.1, 0.0], [0.0, 0.0, -1.0]);
    stage.add(&mesh(sphere(), Material { double_sided: true, ..glowing(2.0, 0.8) }), [0.0; 3], [4.0; 3]);
    stage.radiance().iter().for_each(|pixel| assert_near(pixel.y, 10.0, 0.1));
}

#[test]
fn what_is_in_the_open_has_no_noise_even_in_its_first_frame() {
    let mut stage = Stage::new([24, 24], Quality::Medium);
    stage.change_look(|look| look.rendering.ambient_occlusion = 0.0);
    stage.add(&mesh(square(), crate::meshes::paint([0.5; 3], 0.3)), [0.0; 3], [8.0; 3]);
    let untraced = stage.color();
    (stage.options.quality, stage.options.is_live) = (Quality::High, true);
    stage.frame();
    assert!(stage.shown().iter().zip(untraced).all(|(a, b)| a.abs_diff(b) <= 2));
}

#[test]
fn a_view_follows_an_edit_within_thirty_frames_and_keeps_its_light_as_it_moves() {
    let mut stage = traced(32, 1);
    (stage.options.quality, stage.options.pacing, stage.options.temporal) =
        (Quality::High, Pacing::Interactive, true);
    stage.even_sky(2.0);
    let roof = room(&mut stage, 3.0);
    let shown = |stage: &Stage| {
        mean(&stage.shown().chunks(4).map(|it| Vec3::splat(it[1].into())).collect::<Vec<_>>()).y
    };
    let lid = |stage: &mut Stage, aside: f64| stage.move_to(roof, [aside, 1.5, 0.0], [3.1, 0.1, 3.1]);
    lid(&mut stage, 1.5);
    stage.settle();
    let half_open = shown(&stage);
    assert!(half_open > 60.0);

    for _ in 0..10 {
        stage.view.position.x -= 0.01;
        stage.frame();
        assert_near(shown(&stage), half_open, 0.06);
    }
    lid(&mut stage, 0.0);
    (0..30).for_each(|_| _ = stage.frame());
    assert!(shown(&stage) < 4.0, "{}", shown(&stage));
    lid(&mut stage, 1.5);
    (0..30).for_each(|_| _ = stage.frame());
    assert_near(shown(&stage), half_open, 0.06);
    assert!(stage.settle().len() <= 3);
}
