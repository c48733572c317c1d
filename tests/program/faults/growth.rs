//! Memory that a frame takes must come back, in the driver too; see `choose` in `shaders/include/math.glsl`.

use longshot_tests::{Editor, Gltf, Sandbox, json};

const FRAMES: u32 = 40;
/// A shader that is compiled for each frame costs about 25 MiB in that many.
const SLACK: u64 = 8 << 20;

fn morphed_square() -> Vec<u8> {
    let mut gltf = Gltf::new();
    let mesh = gltf.square(Gltf::matte([0.5; 3]));
    let target = gltf.floats(&[[0.0, 1.0, 0.0]; 6]);
    gltf.json["meshes"][mesh]["primitives"][0]["targets"] = json!([{"POSITION": target}]);
    gltf.node(json!({"mesh": mesh, "weights": [0.5]}));
    gltf.to_glb()
}

/// Moves the sun, so that the sky and the shadows are drawn anew too.
fn draw(editor: &mut Editor, frames: u32) {
    for frame in 0..frames {
        editor.set("World", "Environment.sun.azimuth", json!(frame));
        editor.state();
    }
}

#[test]
fn drawing_takes_no_more_memory_as_it_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.write("morphed.glb", morphed_square());
    let mut editor = sandbox.headless(&[]);
    editor.call("setting", json!({"key": "viewport.quality", "value": "scene"}));
    editor.call("import", json!({"path": "morphed.glb"}));
    editor.spawn("Block", json!({"Block": {}}));
    editor.spawn("Land", json!({"Terrain": {"resolution": 9}}));
    editor.spawn("Lamp", json!({"Transform": {"translation": [1, 2, 1]}, "PointLight": {"shadows": true}}));
    editor.spawn(
        "World",
        json!({
            "Environment": {"backdrop": "clouds", "resolution": "low", "ground": {"enabled": true}},
            "Fog": {"enabled": true},
            "Rendering": {"depth_of_field": 5},
        }),
    );
    editor.call("view", json!({"eye": [3, 2, 3], "target": [0, 0, 0]}));
    for quality in ["low", "high"] {
        editor.set("World", "Rendering.quality", json!(quality));
        draw(&mut editor, 10);
        let before = editor.resident_bytes();
        draw(&mut editor, FRAMES);
        let growth = editor.resident_bytes().saturating_sub(before);
        assert!(growth < SLACK, "{FRAMES} frames at {quality} quality kept {growth} bytes");
    }
}
