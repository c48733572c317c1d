//! What an interactive view shows while pipelines are being built.

use longshot_gpu::Tier;
use longshot_render::Pacing;
use longshot_scene::asset::Material;
use longshot_scene::components::Quality;
use longshot_scene::frame::Light;

use crate::meshes::{cube, mesh};
use crate::stage::Stage;

fn settled(quality: Quality) -> Stage {
    let mut stage = Stage::new([24, 24], quality);
    stage.options.pacing = Pacing::Interactive;
    stage.add(&mesh(cube(), Material::clay()), [0.0; 3], [1.0; 3]);
    assert_eq!(stage.frame().draws, 0);
    assert!(stage.renderer.is_preparing() && stage.target.is_held());
    stage.settle();
    stage
}

#[test]
fn the_first_light_or_fog_takes_nothing_out_of_view() {
    let mut stage = settled(Quality::Medium);
    let changes: [fn(&mut Stage); 3] = [
        |stage| stage.add_light(stage.lamp([0.0, 0.0, 2.0], 5.0, 9.0)),
        |stage| stage.change_look(|look| (look.fog.enabled, look.fog.density) = (true, 0.5)),
        |stage| stage.change_look(|look| look.fog.enabled = false),
    ];
    let draws = stage.frame().draws;
    for change in changes {
        change(&mut stage);
        assert!(stage.frame().draws == draws && !stage.target.is_held());
        assert!(stage.gpu.tier() == Tier::Software || !stage.renderer.is_preparing());
        stage.settle();
    }
    // Its shadow map is first drawn without what has no pipeline yet.
    stage.add_light(Light { shadows: true, ..stage.lamp([0.0, 0.0, 2.5], 5.0, 9.0) });
    stage.add(&mesh(cube(), Material::clay()), [0.0, 0.0, 2.0], [0.1; 3]);
    stage.settle();
    let shown = stage.shown();
    stage.target = Default::default();
    assert_eq!(shown, stage.color());
}

#[test]
fn a_new_material_is_left_out_and_a_new_quality_keeps_the_last_picture() {
    let mut stage = settled(Quality::Low);
    let before = stage.shown();
    stage.add(&mesh(cube(), Material { clearcoat: 1.0, ..Material::default() }), [1.0, 0.0, 0.0], [0.5; 3]);
    assert!(stage.frame().draws == 1 && !stage.target.is_held());
    assert_eq!(stage.shown(), before);
    stage.settle();
    let both = stage.shown();
    assert_ne!(both, before);

    stage.options.quality = Quality::Medium;
    stage.frame();
    assert!(stage.target.is_held() && stage.shown() == both);
    stage.settle();
    assert!(!stage.target.is_held() && stage.shown() == stage.color());
}
