//! What a model file says reaches the picture, picking and an export, up to the limits that the manual states.

use longshot_tests::{Gltf, Sandbox, json};

const VIEW: &str = "--size 16x16 --eye 0,0,4 --target 0,0,0 --sky 0,0,0";

/// `a.glb` itself, and what it becomes when exported.
fn with_export(sandbox: &Sandbox, gltf: &Gltf) -> [&'static str; 2] {
    sandbox.write("a.glb", gltf.to_glb());
    sandbox.run("convert a.glb b.glb").success();
    ["a.glb", "b.glb"]
}

#[test]
fn each_texture_is_read_by_its_own_uv_set() {
    let (sandbox, mut gltf) = (Sandbox::new(), Gltf::new());
    // Only the sets 9 and 11 lead to the texel that is white and solid.
    let picture = image::RgbaImage::from_fn(2, 1, |x, _| image::Rgba([255 * x as u8; 4]));
    let texture = gltf.texture(&picture);
    let by = |set: u32| json!({"index": texture, "texCoord": set});
    let mesh = gltf.square(json!({
        "alphaMode": "MASK",
        "pbrMetallicRoughness": {"baseColorTexture": by(9), "metallicRoughnessTexture": by(2)},
        "occlusionTexture": by(3),
        "normalTexture": by(4),
        "emissiveTexture": by(11),
        "emissiveFactor": [1, 1, 1],
    }));
    for set in 0..12 {
        let uvs = gltf.floats(&[[if matches!(set, 9 | 11) { 0.75 } else { 0.25 }, 0.5]; 6]);
        gltf.json["meshes"][mesh]["primitives"][0]["attributes"][format!("TEXCOORD_{set}")] = json!(uvs);
    }
    gltf.node(json!({"name": "Card", "mesh": mesh}));
    for file in with_export(&sandbox, &gltf) {
        let found = sandbox.render_exr(&format!("{file} {VIEW}")).rgb(8, 8);
        assert!(found.iter().all(|value| (value - 1.0).abs() < 0.02), "{file}: {found:?}");
    }
    let mut editor = sandbox.headless(&["a.glb"]);
    editor.call("view", json!({"eye": [0, 0, 4], "target": [0, 0, 0]}));
    assert_eq!(editor.call("pick", json!({"at": [650, 355]}))["entity"], "a/Card");
}

#[test]
fn every_joint_moves_its_vertices() {
    let (sandbox, mut gltf) = (Sandbox::new(), Gltf::new());
    let mesh = gltf.square(Gltf::unlit([1.0; 3]));
    let shift = gltf.floats(&[[0.0, 0.0, 0.5]; 6]);
    gltf.json["meshes"][mesh]["primitives"][0]["targets"] = json!([{"POSITION": shift, "TEXCOORD_0": 2}]);
    for (set, weight) in (0..).zip([0.125, 0.0625, 0.0625]) {
        let view = gltf.view(&[0, 1, 2, 3].map(|slot| set * 4 + slot).repeat(6));
        let joints = gltf
            .add("accessors", json!({"bufferView": view, "componentType": 5121, "count": 6, "type": "VEC4"}));
        let weights = gltf.floats(&[[weight; 4]; 6]);
        let attributes = &mut gltf.json["meshes"][mesh]["primitives"][0]["attributes"];
        attributes[format!("JOINTS_{set}")] = json!(joints);
        attributes[format!("WEIGHTS_{set}")] = json!(weights);
    }
    // The rounds of joints stand 0, 1 and 2 m forward, so the card comes 0.75 m, and 0.5 m by its morph.
    let joints: Vec<_> = (0..12).map(|joint| gltf.node(json!({"translation": [0, 0, joint / 4]}))).collect();
    let skin = gltf.add("skins", json!({"joints": joints}));
    gltf.node(json!({"mesh": mesh, "skin": skin, "weights": [1]}));
    for file in with_export(&sandbox, &gltf) {
        let depth = sandbox.render_exr(&format!("{file} {VIEW} --pass depth")).at("Z", 8, 8);
        assert!((depth - 2.75).abs() < 1e-3, "{file}: {depth}");
    }
    let warnings = sandbox.run("info a.glb --json").json()["warnings"].to_string();
    assert!(warnings.contains("morph targets change TEXCOORD_0"), "{warnings}");
    let mut editor = sandbox.headless(&["a.glb"]);
    editor.call("view", json!({"eye": [0, 0, 4], "target": [0, 0, 0]}));
    let hit = editor.call("pick", json!({"at": [650, 355]}));
    assert!((hit["position"][2].as_f64().unwrap() - 1.25).abs() < 1e-3, "{hit}");
}

#[test]
fn an_emission_map_keeps_its_dim_parts_beside_its_bright_ones() {
    let sandbox = Sandbox::new();
    // Radiance texels of 0.25 and 1024 nits, two of each.
    let texels = [[128, 128, 128, 127], [128, 128, 128, 139]].map(|texel| texel.repeat(2)).concat();
    sandbox.write("lamp.hdr", [b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 4\n", &texels[..]].concat());
    sandbox.write("a.mtl", "newmtl m\nKd 0 0 0\nmap_Ke lamp.hdr");
    for (u, nits) in [(0.25, 0.25), (0.75, 1024.0)] {
        let card = "v -2 -2 0\nv 2 -2 0\nv 0 2 0\nf 1/1 2/1 3/1";
        sandbox.write("a.obj", format!("mtllib a.mtl\nusemtl m\nvt {u} 0.5\n{card}"));
        let found = sandbox.render_exr(&format!("a.obj {VIEW}")).rgb(8, 8)[0];
        assert!((found / nits - 1.0).abs() < 0.01, "{found} for {nits}");
    }
}

#[test]
fn an_override_outlives_a_change_of_its_model_s_encoding() {
    let (sandbox, triangle) = (Sandbox::new(), b"\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    sandbox.write("a.obj", ["o Café".as_bytes(), triangle].concat());
    let mut editor = sandbox.headless(&["a.obj"]);
    editor.set("a/Café", "Transform.translation", json!([5, 0, 0]));
    editor.call("save", json!({"path": sandbox.path("a.scene.json")}));
    sandbox.write("a.obj", [&b"o Caf\xe9"[..], triangle].concat());
    assert_eq!(sandbox.run("info a.scene.json --json").json()["bounds"]["min"][0], 5.0);
}

#[test]
fn depth_and_distance_end_where_the_manual_says() {
    let sandbox = Sandbox::new();
    let info = |nodes: Vec<_>| {
        sandbox.write("a.gltf", json!({"asset": {"version": "2.0"}, "nodes": nodes}).to_string());
        sandbox.run("info a.gltf")
    };
    let chain = |depth| (1..depth).map(|next| json!({"children": [next]})).chain([json!({})]).collect();
    info(chain(100_000)).success();
    info(chain(100_001)).fails(1, &["a.gltf", "100000 levels"]);
    info(vec![json!({"translation": [1e15, 0, 0], "scale": [1, -1e15, 1]})]).success();
    for field in ["translation", "scale"] {
        info(vec![json!({field: [1, 2e15, 1]})]).fails(1, &["a.gltf", "node 0", "1e15"]);
    }
}

#[test]
fn a_texture_is_decoded_only_to_fill_the_cache_whose_state_changes_no_picture() {
    let sandbox = Sandbox::new();
    let picture = image::RgbImage::from_fn(300, 260, |x, y| [x as u8, y as u8, (x * y) as u8].into());
    picture.save(sandbox.path("wall.png")).unwrap();
    sandbox.write("wall.mtl", "newmtl wall\nmap_Kd wall.png\nmap_d wall.png\nmap_Pr wall.png\nbump wall.png");
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1";
    sandbox.write("wall.obj", format!("mtllib wall.mtl\nusemtl wall\n{corners}\nf 1/1 2/2 3/3"));
    let decodes = |line: &str| {
        sandbox.run(&format!("{line} --trace trace.json")).success();
        String::from_utf8_lossy(&sandbox.read("trace.json")).matches("decode image").count()
    };
    assert_eq!(decodes("info wall.obj"), 0);

    let render = || {
        let count = decodes("render wall.obj -o wall.exr --size 24x24 --quality low");
        (count, sandbox.read("wall.exr"))
    };
    let ((cold, first), (warm, second)) = (render(), render());
    assert!(warm < cold && first == second);
    for entry in std::fs::read_dir(sandbox.path("home/cache/textures")).unwrap() {
        std::fs::write(entry.unwrap().path(), "damaged").unwrap();
    }
    assert!(render() == (cold, first));
}

#[test]
fn a_crowd_of_dim_lights_without_a_range_gives_the_light_of_their_sum() {
    let sandbox = Sandbox::new();
    let [one, crowd] = [1, 2000].map(|count| {
        let lamp = json!({"Transform": {"translation": [0, 0, 1]}, "PointLight": {"lumens": 10.0 / f64::from(count), "range": 0}});
        let all = vec![lamp; count as usize].into_iter().chain([json!({"Transform": {}, "Block": {"size": [2, 2, 0.1]}})]);
        let entities = all.enumerate().map(|(number, components)| {
            json!({"id": format!("{number:08x}-0000-4000-8000-000000000000"), "components": components})
        });
        let scene = json!({"format": "longshot-scene", "version": 1, "entities": entities.collect::<Vec<_>>()});
        sandbox.write("lit.scene.json", scene.to_string());
        let view = "--size 9x9 --quality low --sky 0,0,0 --eye 0,0,3 --target 0,0,0";
        sandbox.render_exr(&format!("lit.scene.json {view}")).rgb(4, 4)[1]
    });
    assert!(one > 0.01 && (crowd / one - 1.0).abs() < 0.01, "{crowd} for {one}");
}

#[test]
fn an_axis_and_a_unit_are_given_on_the_command_line_and_kept_in_the_scene() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", "v 0 0 0\nv 100 0 0\nv 0 0 200\nf 1 2 3");
    sandbox.run("convert a.obj a.scene.json --up z --unit cm").success();
    sandbox.run("convert a.scene.json b.stl").success();
    let mut editor = sandbox.headless(&[]);
    let id =
        editor.call("import", json!({"path": sandbox.path("a.obj"), "up": "z", "unit": "mm"}))["id"].take();
    assert_eq!(editor.call("reading", json!({"entity": id, "unit": "cm"}))["up"], "z");
    editor.call("save", json!({"path": sandbox.path("b.scene.json")}));
    for line in ["a.obj --up z --unit cm", "a.scene.json", "b.stl", "b.scene.json"] {
        let bounds = sandbox.run(&format!("info {line} --json")).json()["bounds"].take();
        let size = [0, 1, 2]
            .map(|axis| bounds["max"][axis].as_f64().unwrap() - bounds["min"][axis].as_f64().unwrap());
        assert!(glam::DVec3::from(size).abs_diff_eq([1.0, 2.0, 0.0].into(), 1e-6), "{line}: {bounds}");
    }
    sandbox.run("info a.obj --unit yd").fails(2, &["m, cm, mm, in or ft"]);
}

#[test]
fn a_unit_that_the_file_overrules_is_warned_of_once() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.5; 3]));
    assert!(
        sandbox.run("convert cube.glb a.scene.json --unit cm").success().stderr.contains("not read in cm")
    );
    assert_eq!(sandbox.run("info a.scene.json --json").json()["warnings"], json!([]));
}
