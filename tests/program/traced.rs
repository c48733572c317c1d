//! Traced light, through the command line and the window.

use longshot_tests::{Editor, Exr, Gltf, Sandbox, json, wait_until};

const INSIDE: &str = "--eye 1.2,0,1.5 --target -1,-0.5,-1 --size 48x32";

/// A closed room with walls of 10 cm under the midday sun, and an imported panel that may glow.
fn room(sandbox: &Sandbox, nits: f32) -> Editor {
    let (mut gltf, mut material) = (Gltf::new(), Gltf::matte([0.0; 3]));
    material["emissiveFactor"] = json!([1, 1, 1]);
    material["extensions"] = json!({"KHR_materials_emissive_strength": {"emissiveStrength": nits}});
    let mesh = gltf.cube(material);
    gltf.node(json!({"name": "Panel", "mesh": mesh, "scale": [0.8, 0.05, 0.8]}));
    sandbox.write("panel.glb", gltf.to_glb());

    let mut editor = sandbox.headless(&[]);
    let block = json!({"shape": "room", "size": [4, 3, 4], "wall_thickness": 0.1, "openings": []});
    editor.spawn("Room", json!({"Transform": {}, "Block": block}));
    let sun = json!({"lux": 100_000, "elevation": 60});
    editor.spawn(
        "Environment",
        json!({"Environment": {"brightness": 9000, "sun": sun}, "Rendering": {"samples": 8}}),
    );
    let panel = editor.call("import", json!({"path": "panel.glb"}))["id"].as_str().unwrap().to_owned();
    editor.set(&panel, "Transform.translation", json!([0, 1.2, 0]));
    editor.call("save", json!({"path": "room.scene.json"}));
    editor
}

fn mean_nits(sandbox: &Sandbox, line: &str) -> f32 {
    let exr = sandbox.render_exr(line);
    exr.channel("G").iter().sum::<f32>() / exr.channel("G").len() as f32
}

#[test]
fn a_closed_room_is_dark_and_a_glowing_panel_lights_it_alike_at_high_and_ultra() {
    let sandbox = Sandbox::new();
    let [dark, lit] = [0.0, 500.0].map(|nits| {
        room(&sandbox, nits);
        ["high", "ultra"]
            .map(|quality| mean_nits(&sandbox, &format!("room.scene.json {INSIDE} --quality {quality}")))
    });
    assert!(dark[0] < 0.1 && dark[1] == 0.0, "{dark:?}");
    assert!(lit[1] > 3.0 && (lit[0] / lit[1] - 1.0).abs() < 0.06, "{lit:?}");
}

#[test]
fn a_frame_is_the_same_in_any_range_and_a_still_camera_does_not_flicker() {
    let sandbox = Sandbox::new();
    let mut editor = room(&sandbox, 20.0);
    let key = |x: f64| json!({"position": [x, 0, 1.5], "look_at": [-1, -0.5, -1], "duration": 1});
    editor.spawn("Shot", json!({"Camera": {}, "CameraTrack": {"keys": [key(0.0), key(1.0), key(1.0)]}}));
    editor.call("save", json!({"path": "room.scene.json"}));
    for quality in ["high", "ultra"] {
        for (range, folder) in [("0..2", "all"), ("1..1", "one")] {
            let line =
                format!("render room.scene.json --size 32x24 --quality {quality} --fps 1 --frames {range}");
            sandbox.run(&format!("{line} -o {quality}-{folder}/%d.exr")).success();
        }
        let frame = |folder: &str, number: u32| {
            Exr::open(sandbox.path(&format!("{quality}-{folder}/{number}.exr"))).channel("G").to_vec()
        };
        assert!(frame("all", 1) == frame("one", 1) && frame("all", 1) == frame("all", 2), "at {quality}");
        assert!(frame("all", 0) != frame("all", 1));
    }
}

#[test]
fn terrain_is_traced_with_its_layers_and_pictures() {
    let sandbox = Sandbox::new();
    let stripes =
        image::RgbImage::from_fn(16, 16, |x, _| if x < 8 { [250, 60, 60] } else { [60, 60, 250] }.into());
    stripes.save(sandbox.path("stripes.png")).unwrap();
    image::GrayImage::from_fn(65, 65, |x, y| [(x * 2 + y.abs_diff(32) * 3) as u8].into())
        .save(sandbox.path("hill.png"))
        .unwrap();
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Land", json!({"Transform": {"translation": [1e9, 0, 0]}, "Terrain": {"size": [60, 40], "height": 6, "heightmap": "hill.png"}}));
    let mut layers = editor.get("Land", "Terrain.layers");
    (layers[0]["texture"], layers[0]["repeat"], layers[0]["color"]) =
        (json!("stripes.png"), json!(16), json!([1, 1, 1]));
    editor.set("Land", "Terrain.layers", layers);
    editor.call("save", json!({"path": "land.scene.json"}));

    let view = "land.scene.json --size 96x64 --eye 1000000000,30,14 --target 1000000000,0,0";
    let [drawn, high, ultra] =
        ["medium", "high", "ultra"].map(|quality| sandbox.render(&format!("{view} --quality {quality}")));
    assert!(drawn.share(|[red, _, blue]| red / 2 > blue) > 0.1);
    assert!(
        high.difference(&drawn) < 4.0 && ultra.difference(&drawn) < 6.0,
        "{} and {}",
        high.difference(&drawn),
        ultra.difference(&drawn)
    );
}

#[test]
fn the_viewport_gives_way_while_it_refines() {
    let sandbox = Sandbox::new();
    let mut editor = room(&sandbox, 20.0);
    editor.set("Environment", "Rendering.quality", json!("ultra"));
    editor.set("Environment", "Rendering.samples", json!(4096));
    editor.call("save", json!({"path": "room.scene.json"}));
    let mut window = sandbox.window(&["room.scene.json"]);
    window.call("setting", json!({"key": "viewport.quality", "value": "automatic"}));
    window.call("view", json!({"eye": [30, 20, 30], "target": [0, 0, 0]}));
    let counted = |window: &mut longshot_tests::Window| {
        let shown = window.call("widgets", json!({"prefix": "viewport0/samples/"}));
        shown[0].as_str().and_then(|id| id.rsplit('/').next()?.parse::<u32>().ok()).unwrap_or(0)
    };
    wait_until("a sample is traced", || counted(&mut window) > 0);
    let (centre, before) = (window.viewport_centre(), window.state()["camera"]["position"].clone());
    window.move_to(centre);
    window.wheel(1);
    window.wait_for("the camera moves", |state| state["camera"]["position"] != before);
    wait_until("the count starts again", || counted(&mut window) == 0);
}
