//! Reading the images that a frame is made from.

use glam::{UVec2, Vec2};
use longshot_render::{Excerpt, Levels, Numbers};
use longshot_scene::asset::Material;
use longshot_scene::components::Quality;

use crate::meshes::{mesh, square};
use crate::stage::{Stage, assert_near};

#[test]
fn every_image_can_be_shown_and_read_as_it_is_stored() {
    let mut stage = Stage::new([32, 32], Quality::High);
    stage.sun([0.0, 0.0, 1.0], 1.0);
    stage.add(&mesh(square(), Material::clay()), [0.0; 3], [1.0; 3]);
    stage.color();
    stage.ids();
    let mut seen = Vec::new();
    for image in stage.renderer.intermediates(&stage.target) {
        let (mip, layer) = (image.image.mips() - 1, image.layers - 1);
        let excerpt = Excerpt { mip, layer, corner: Vec2::splat(16.0), step: 1.0, size: UVec2::ONE };
        let mut frame = stage.gpu.begin_frame().unwrap();
        let levels = Levels { range: [0.0, 4.0], channels: [true, false, false, false], gamma: 1.0 };
        let shown = stage.renderer.show_excerpt(&mut frame, &image, &excerpt, &levels).unwrap();
        let shown = frame.read_image(&shown).unwrap();
        let values = stage.renderer.read_excerpt(&mut frame, &image, &excerpt).unwrap();
        frame.submit().unwrap();
        let (value, shown) = (values.wait().unwrap()[0][0], shown.wait().unwrap());
        let expected = (value / 4.0).min(1.0) * 255.0;
        assert!(shown[..3].iter().all(|&grey| (f64::from(grey) - expected).abs() < 1.0), "{}", image.name);
        seen.push((image, value));
    }
    let find = |name: &str| seen.iter().find(|(image, _)| image.name == name).unwrap();
    assert_near(stage.view.linear_depth(find("Depth").1) as f32, 3.0, 1e-5);
    assert_eq!((find("Ids").0.numbers, find("Ids").1), (Numbers::Unsigned, 1.0));
    assert_eq!((find("Sky reflection").0.layers, find("Sun shadows").0.channels), (6, "D"));
}
