//! Culling against the driver's own rasteriser.

use longshot_render::Culling;
use longshot_scene::components::Quality;

use crate::meshes::{cube, mesh, paint};
use crate::stage::Stage;

#[test]
fn culling_changes_no_id_and_no_shadow_on_the_first_frame_after_a_cut() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut within = |reach: f64| (random.f64() * 2.0 - 1.0) * reach;
    let mut stage = Stage::new([160, 90], Quality::High);
    stage.sun([-0.5, 0.4, 0.4], 2.2);
    let block = mesh(cube(), paint([0.7; 3], 0.9));
    stage.add(&block, [0.0, -0.5, 0.0], [100.0, 1.0, 100.0]);
    for index in 0..2000 {
        let size = if index % 50 == 0 { [7.0 + within(3.0), 8.0, 1.0] } else { [0.5 + within(0.4); 3] };
        stage.add(&block, [within(40.0), size[1] / 2.0, within(40.0)], size);
    }
    for _ in 0..4 {
        stage.look_from([within(10.0), 2.0, 45.0], [within(30.0), 0.0, 0.0]);
        stage.options.culling = Culling::EXACT;
        let (ids, color, counters) = (stage.ids(), stage.color(), stage.frame().culling);
        assert!(counters.outside > 0 && counters.occluded > 0, "{counters:?}");
        stage.options.culling = Culling::NONE;
        assert!(ids == stage.ids(), "from {}", stage.view.position);
        let worst = color.iter().zip(stage.color()).map(|(culled, whole)| culled.abs_diff(whole)).max();
        assert!(
            worst <= Some(1),
            "from {}, a colour is off by more than rounding: {worst:?}",
            stage.view.position
        );
    }
}
