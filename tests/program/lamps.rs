//! Area lights, profiles and temperatures, from the control channel to files and pictures.

use std::f32::consts::PI;

use longshot_tests::{Editor, Gltf, Sandbox, Value, json};

const VIEW: &str = "--size 9x9 --quality medium --sky 0,0,0 --eye 0,0,3 --target 0,0,0";

/// A white, chalky wall through the origin that faces +Z, and a lamp 2 m before it.
fn lit_wall(sandbox: &Sandbox, mut lamp: Value) -> Editor {
    let mut wall = Gltf::new();
    let mut chalk = Gltf::matte([1.0; 3]);
    chalk["extensions"] = json!({"KHR_materials_specular": {"specularFactor": 0}});
    let mesh = wall.square(chalk);
    wall.node(json!({"mesh": mesh}));
    sandbox.write("wall.glb", wall.to_glb());
    let mut editor = sandbox.headless(&["wall.glb"]);
    lamp["Transform"] = json!({"translation": [0, 0, 2]});
    editor.spawn("Lamp", lamp);
    editor
}

/// The lux at the origin.
fn lux(sandbox: &Sandbox, file: &str) -> [f32; 3] {
    sandbox.render_exr(&format!("{file} {VIEW}")).rgb(4, 4).map(|nits| nits * PI)
}

fn save(editor: &mut Editor) -> &'static str {
    editor.call("save", json!({"path": "lit.scene.json"}));
    "lit.scene.json"
}

#[track_caller]
fn assert_lux([red, green, blue]: [f32; 3], expected: f32) {
    let found = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    assert!((found / expected - 1.0).abs() < 0.01, "{found} lx is not {expected}");
}

fn downlight(candela: u32) -> String {
    format!(
        "IESNA91\r\nTILT=NONE\r\n1 1000 1 3 1 1 2 0 0 0\r\n1 1 9\r\n0 45 90\r\n0\r\n{candela} {candela} 0\r\n"
    )
}

#[test]
fn an_area_light_is_saved_keyed_and_exported_with_its_lumens() {
    let sandbox = Sandbox::new();
    let mut editor =
        lit_wall(&sandbox, json!({"AreaLight": {"lumens": 1000, "size": [4, 2], "kelvin": 2700}}));
    assert_eq!(editor.get("Lamp", "AreaLight.shadows"), true);
    // Lumens over area, times the form factor of 4 by 2 m from 2 m.
    let near = lux(&sandbox, save(&mut editor));
    assert_lux(near, 1000.0 / 8.0 * 0.36074);
    assert!(near[0] > near[1] * 2.0 && near[1] > near[2] * 3.0, "{near:?}");

    let keys = json!([{"time": 0, "value": [4, 2]}, {"time": 1, "value": [0.01, 0.01]}]);
    editor.set("Lamp", "Keyframes", json!({"tracks": [{"property": "AreaLight.size", "keys": keys}]}));
    let small = lux(&sandbox, &format!("{} --time 1", save(&mut editor)));
    assert_lux(small, 1000.0 / PI / 4.0);

    let said = sandbox.run("convert lit.scene.json lit.glb").success().stderr;
    assert!(said.contains("Lamp was exported as a wide spot") && said.contains("AreaLight.size"), "{said}");
    let exported = lux(&sandbox, "lit.glb");
    assert!((0..3).all(|channel| (exported[channel] / small[channel] - 1.0).abs() < 0.01), "{exported:?}");
}

#[test]
fn a_profile_is_watched_and_collected_and_a_bad_one_is_named() {
    let sandbox = Sandbox::new();
    let profile = json!({"file": sandbox.path("down.ies"), "measured": true});
    let mut editor = lit_wall(&sandbox, json!({"PointLight": {}, "LightProfile": profile}));
    let warnings = |editor: &mut Editor| {
        sandbox.run(&format!("info {} --json", save(editor))).json()["warnings"].to_string()
    };
    assert!(warnings(&mut editor).contains("down.ies: No such file"));
    assert_lux(lux(&sandbox, "lit.scene.json"), 800.0 / (4.0 * PI) / 4.0);

    sandbox.write("down.ies", downlight(0));
    editor.wait_for_log("down.ies: all its candela values are 0");
    sandbox.write("down.ies", downlight(600));
    assert_eq!(warnings(&mut editor), "[]");
    let collected = editor.call("collect", json!({"path": "out"}))["scene"].as_str().unwrap().to_owned();
    std::fs::remove_file(sandbox.path("down.ies")).unwrap();
    assert_lux(lux(&sandbox, &collected), 600.0 / 4.0);
    let said = sandbox.run(&format!("convert {collected} lit.glb")).success().stderr;
    assert!(said.contains("Lamp was exported without its profile"), "{said}");
}

#[test]
fn an_imported_lamp_casts_shadows_unless_its_scene_is_from_when_it_did_not() {
    let sandbox = Sandbox::new();
    let mut lamp = Gltf::new();
    lamp.node(json!({"name": "Bulb", "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    lamp.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}});
    sandbox.write("lamp.glb", lamp.to_glb());
    let mut editor = sandbox.headless(&["lamp.glb"]);
    let saved = String::from_utf8(sandbox.read(save(&mut editor))).unwrap();
    sandbox.write("old.scene.json", saved.replace("\"lamp_shadows\": true,", ""));
    for (file, shadows) in [("lit.scene.json", true), ("old.scene.json", false)] {
        editor.call("open", json!({"path": file}));
        assert_eq!(editor.get("lamp/Bulb", "PointLight.shadows"), shadows);
    }
}
