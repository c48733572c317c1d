//! Lakes and seas: what they show, where they are added, and that they are the same anywhere.

use longshot_tests::{Editor, Picture, Sandbox, Value, json};

fn spawn_block(editor: &mut Editor, name: &str, at: [f64; 3], size: [f64; 3], color: [f64; 3]) {
    let (block, paint) = (json!({"size": size}), json!({"base_color": color}));
    editor.spawn(name, json!({"Transform": {"translation": at}, "Block": block, "MaterialOverride": paint}));
}

fn save(editor: &mut Editor) {
    editor.call("save", json!({"path": "water.scene.json"}));
}

/// Long waves of no height keep its mesh small.
fn still_water() -> Value {
    json!({"size": [40, 40], "wave_height": 0, "wave_length": 100, "ripples": 0, "color": [0, 0, 0],
        "tint": [0.25, 0.5, 1], "clarity": 1000, "shore": 0.01})
}

#[test]
fn still_water_absorbs_by_depth_and_reflects_by_fresnel_s_law_at_every_quality() {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Lake", json!({"Water": still_water()}));
    spawn_block(&mut editor, "Shallow", [-10.0, -1.5, 10.0], [8.0, 1.0, 8.0], [1.0; 3]);
    spawn_block(&mut editor, "Deep", [10.0, -2.5, 10.0], [8.0, 1.0, 8.0], [1.0; 3]);
    spawn_block(&mut editor, "Dark bed", [0.0, -4.0, 0.0], [200.0, 1.0, 200.0], [0.0; 3]);
    spawn_block(&mut editor, "Dark wall", [-10.0, 2.0, -19.0], [20.0, 4.0, 1.0], [0.0; 3]);
    save(&mut editor);
    for quality in ["low", "high", "ultra"] {
        let render = |view: &str| {
            let options = format!("--size 32x16 --sky 1,1,1 --samples 16 --quality {quality}");
            sandbox.render_exr(&format!("water.scene.json {options} {view}"))
        };
        let from_above = render("--eye 0,60,10.01 --target 0,0,10 --fov 19");
        for (x, depth) in [(8, 1), (23, 2)] {
            // Two percent of the sky is reflected, and the rest lights a white bed.
            let expected = [0.25_f32, 0.5, 1.0].map(|left| 0.02 + 0.98 * left.powi(depth));
            let found = from_above.rgb(x, 8);
            assert!(
                (0..3).all(|i| (found[i] - expected[i]).abs() < 0.1),
                "{quality}: {found:?} at {depth} m"
            );
        }
        // Ten metres ahead the eye looks 5.7° down, where water reflects 54%: the sky on the right, the wall on the left.
        let grazing = render("--eye 0,1,0 --target 0,0,-10 --fov 40");
        let [wall, sky] = [10, 21].map(|x| (grazing.rgb(x, 7)[0] + grazing.rgb(x, 8)[0]) / 2.0);
        assert!((sky - 0.54).abs() < 0.1 && wall < 0.1, "{quality}: {wall} and {sky}");
    }
}

#[test]
fn waves_depend_on_the_time_alone_and_are_the_same_a_million_kilometres_away() {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    editor.run("add_sea");
    let mut render = |origin: f64, options: &str| {
        editor.set("Sea", "Transform.translation", json!([origin, origin, 0]));
        save(&mut editor);
        let view = format!("--eye {origin},{},0 --target {origin},{origin},-9", origin + 3.0);
        sandbox.render(&format!("water.scene.json --size 64x36 --quality low {view} {options}"))
    };
    let near = render(0.0, "--time 2");
    assert!(near.difference(&render(1e9, "--time 2")) < 0.5);
    assert!(near.difference(&render(0.0, "--time 3")) > 2.5);
    let film = "render water.scene.json --size 64x36 --quality low --eye 0,3,0 --target 0,0,-9";
    sandbox.run(&format!("{film} --fps 1 --frames 0..2 -o film/%d.png")).success();
    assert!(near.difference(&Picture::open(sandbox.path("film/2.png"))) < 0.5);
}

#[test]
fn a_new_lake_fills_the_low_ground_and_is_picked_exported_and_undone() {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    editor.run("add_terrain_noise");
    editor.run("add_lake");
    assert_eq!(editor.get("Lake", "Water.size"), json!([256.0, 256.0]));
    editor.call("view", json!({"eye": [0, 260, 1], "target": [0, 0, 0]}));
    let pixels = (0..100).map(|index| [520 + index % 10 * 26, 240 + index / 10 * 26]);
    let wet = pixels.filter(|at| editor.call("pick", json!({"at": at}))["entity"] == "Lake").count();
    assert!((5..70).contains(&wet), "{wet} of 100 places are wet");

    save(&mut editor);
    sandbox.run("convert water.scene.json water.gltf").success();
    assert!(
        std::fs::read_to_string(sandbox.path("water.gltf")).unwrap().contains("KHR_materials_transmission")
    );
    editor.call("undo", json!({}));
    assert_eq!(editor.call("query", json!({"expr": "Water"})), json!([]));
}
