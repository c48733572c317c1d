//! Planets, through the control channel and the command line.

use longshot_tests::{Editor, Sandbox, json, vector};

fn earth(sandbox: &Sandbox) -> Editor {
    let mut editor = sandbox.headless(&[]);
    editor.run("add_planet");
    editor
}

fn save(editor: &mut Editor) {
    editor.call("save", json!({"path": "earth.scene.json"}));
}

#[test]
fn a_block_drops_onto_mountains_where_they_are_drawn_and_picked() {
    let sandbox = Sandbox::new();
    let mut editor = earth(&sandbox);
    save(&mut editor);
    let shot = "--eye 20000,8000,-15000 --target 20000,0,-15001 --size 161x91 --fov 5";
    let drawn = 8000.0
        - f64::from(sandbox.render_exr(&format!("earth.scene.json --pass depth {shot}")).at("Z", 80, 45));
    editor.call("view", json!({"eye": [20_000, 8000, -15_000], "target": [20_000, 0, -15_001]}));
    let picked = vector(&editor.call("pick", json!({"at": [640, 360]}))["position"]);
    assert!(picked.y > 50.0 && (picked.y - drawn).abs() < 40.0, "picked at {picked}, drawn at {drawn}");

    editor.spawn(
        "Box",
        json!({"Transform": {"translation": picked.with_y(7000.0)}, "Block": {"size": [0.1, 1, 0.1]}}),
    );
    editor.call("select", json!({"entities": ["Box"]}));
    editor.run("drop_to_ground");
    assert!((vector(&editor.get("Box", "Transform.translation")).y - 0.5 - picked.y).abs() < 0.2);
}

#[test]
fn a_floor_at_the_origin_and_a_sunken_terrain_hide_the_ground_when_drawn_and_traced() {
    let sandbox = Sandbox::new();
    let mut editor = earth(&sandbox);
    let layer = json!({"color": [0.02, 0.02, 0.9]});
    let terrain = json!({"size": [60, 60], "resolution": 9, "layers": [layer, layer, layer, layer]});
    editor.spawn("Pit", json!({"Transform": {"translation": [0, -3, -110]}, "Terrain": terrain}));
    let floor = json!({"Transform": {"translation": [0, -0.5, 0]}, "Block": {"size": [60, 1, 60]},
        "MaterialOverride": {"base_color": [0.9, 0.02, 0.02]}});
    editor.spawn("Floor", floor);
    save(&mut editor);
    for quality in ["low", "ultra --samples 1 --denoise off"] {
        let picture = sandbox.render(&format!(
            "earth.scene.json --eye 300,400,-55 --target 0,0,-55 --fov 10 --size 96x32 --quality {quality}"
        ));
        let leads = |channel: usize, x: u32| {
            (11..21).all(|y| (0..3).all(|other| picture.at(x, y)[channel] >= picture.at(x, y)[other]))
        };
        assert!(
            (20..36).all(|x| leads(0, x)) && (60..76).all(|x| leads(2, x)) && leads(1, 2),
            "at {quality}"
        );
    }
}

#[test]
fn a_frame_of_a_descent_is_the_same_alone_as_after_others() {
    let sandbox = Sandbox::new();
    let mut editor = earth(&sandbox);
    let keys = [2e7, 3e4, 2.9e4]
        .map(|height| json!({"position": [0, height, 2e4], "look_at": [0, 0, -2e4], "duration": 1}));
    editor.spawn("Camera", json!({"Transform": {}, "Camera": {}, "CameraTrack": {"keys": keys}}));
    save(&mut editor);
    for (folder, frames) in [("all", "0..2"), ("one", "2..2")] {
        sandbox.run(&format!("render earth.scene.json -o {folder}/%d.png --fps 1 --frames {frames} --size 64x36 --quality medium")).success();
    }
    let [after, alone] =
        ["all/2.png", "one/2.png"].map(|file| longshot_tests::Picture::open(sandbox.path(file)));
    assert!(after.pixels().eq(alone.pixels()) && after.share(|pixel| pixel != after.centre()) > 0.5);
}

#[test]
fn maps_are_wrapped_round_by_longitude_and_a_missing_one_warns() {
    let sandbox = Sandbox::new();
    let colors = image::RgbImage::from_fn(64, 32, |x, _| {
        image::Rgb(if x < 32 { [10, 20, 200] } else { [200, 20, 10] })
    });
    colors.save(sandbox.path("colors.png")).unwrap();
    let heights = image::GrayImage::from_fn(64, 32, |x, _| image::Luma([if x < 32 { 0 } else { 255 }]));
    heights.save(sandbox.path("heights.png")).unwrap();
    let mut editor = sandbox.headless(&[]);
    let planet = json!({"radius": 100, "relief": 0, "clearing": 0, "latitude": 0, "color_map": "colors.png",
        "height_map": "heights.png", "map_heights": [-1, 4]});
    editor.spawn("Ball", json!({"Transform": {}, "Planet": planet}));
    save(&mut editor);
    let shot = "earth.scene.json --eye 0,300,1 --target 0,0,0 --fov 30 --size 32x32";
    for quality in ["low", "ultra --samples 2"] {
        let picture = sandbox.render(&format!("{shot} --quality {quality}"));
        let (west, east) = (picture.at(5, 16), picture.at(26, 16));
        assert!(west[2] / 2 > west[0] && east[0] / 2 > east[2], "{west:?} {east:?} at {quality}");
    }
    editor.call("view", json!({"eye": [0, 300, 1], "target": [0, 0, 0]}));
    let mut radius = |x: u32| vector(&editor.call("pick", json!({"at": [x, 360]}))["position"]).length();
    assert!((radius(540) - 100.0).abs() < 1e-3 && (radius(740) - 104.0).abs() < 1e-3);

    std::fs::remove_file(sandbox.path("heights.png")).unwrap();
    assert!(
        sandbox.run("info earth.scene.json --json").json()["warnings"].to_string().contains("heights.png")
    );
}
