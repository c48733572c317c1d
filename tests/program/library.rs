//! The library's patterns and the layers of terrain, in rendered pictures.

use longshot_tests::{Picture, Sandbox, json};

#[test]
fn a_pattern_does_not_repeat_and_is_traced_and_exported_as_it_is_drawn() {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Brick", json!({"Surface": {"pattern": "brick", "tile": 1, "unlit": true}}));
    editor.spawn("Wall", json!({"Transform": {"translation": [1e9, 0, 0]}, "Block": {"size": [2, 1, 0.1]}}));
    editor.call("relate", json!({"entity": "Wall", "relation": "MadeOf", "target": "Brick"}));
    editor.call("save", json!({"path": "wall.scene.json"}));

    // The wall fills the picture, with one tile in each half.
    let view = "wall.scene.json --size 128x64 --fov 10 --sky 0,0,0 --eye 1e9,0,5.765 --target 1e9,0,0";
    let [drawn, traced] =
        ["high", "ultra --samples 8"].map(|quality| sandbox.render(&format!("{view} --quality {quality}")));
    let [left, right] = [0.0, 64.0].map(|x| drawn.crop([x, 0.0, 64.0, 64.0]));
    let (apart, by_rays) = (left.difference(&right), drawn.difference(&traced));
    assert!(drawn.share(|[red, _, blue]| red > blue.saturating_add(25)) > 0.7);
    assert!(apart > 8.0 && by_rays < apart / 2.0, "{apart} and {by_rays}");

    sandbox.run("convert wall.scene.json wall.gltf").success();
    let exported: serde_json::Value = serde_json::from_slice(&sandbox.read("wall.gltf")).unwrap();
    assert!(exported["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"].is_object());
}

/// How often the middle column changes between red and blue.
fn bands(picture: &Picture) -> usize {
    let [width, height] = picture.size();
    let is_red: Vec<_> =
        (0..height).map(|y| picture.at(width / 2, y)).map(|[red, _, blue]| red > blue).collect();
    is_red.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

#[test]
fn a_material_keeps_its_size_on_a_cliff() {
    let sandbox = Sandbox::new();
    let stripes =
        image::RgbImage::from_fn(16, 16, |_, y| if y < 8 { [250, 30, 30] } else { [30, 30, 250] }.into());
    stripes.save(sandbox.path("stripes.png")).unwrap();
    // It rises by 20 m within 1 m, and faces +Z.
    image::GrayImage::from_fn(65, 65, |_, y| [(34 - y.clamp(30, 34)) as u8 * 63].into())
        .save(sandbox.path("cliff.png"))
        .unwrap();
    let mut editor = sandbox.headless(&[]);
    editor.spawn(
        "Stripes",
        json!({"Surface": {"base_color_texture": "stripes.png", "tile": 2, "roughness": 1}}),
    );
    editor.spawn("Land", json!({"Terrain": {"size": [16, 16], "height": 20, "heightmap": "cliff.png"}}));
    editor.call("relate", json!({"entity": "Land", "relation": "MadeOf", "target": "Stripes"}));
    editor.call("save", json!({"path": "cliff.scene.json"}));

    // From 6.5 to 13.5 m up.
    let view = "cliff.scene.json --size 16x64 --fov 10 --sky 1,1,1 --eye 0,10,40 --target 0,10,0";
    for quality in ["low", "ultra --samples 4"] {
        assert_eq!(bands(&sandbox.render(&format!("{view} --quality {quality}"))), 7, "at {quality}");
    }
}
