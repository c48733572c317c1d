//! The core of glTF.

use glam::{DVec3, Vec2, Vec3, Vec4};
use longshot_formats::{Cause, LoadOptions, load_model};
use longshot_scene::asset::{ChannelTarget, Interpolation, TextureSlot, Topology};
use serde_json::{Value, json};

use crate::fixtures::{Gltf, TRIANGLE};
use crate::support::*;

fn with_nodes(nodes: Value) -> Gltf {
    Gltf::triangle().with(json!({ "nodes": nodes }))
}

#[test]
fn translations_and_matrices_keep_binary64() {
    let far = 6378137.123;
    for node in [
        json!({ "translation": [far, 0, 0] }),
        json!({ "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, far, 0, 0, 1] }),
    ] {
        assert_eq!(load("a.glb", with_nodes(json!([node])).glb()).nodes[0].transform.translation.x, far);
    }
}

#[test]
fn only_the_default_scene_is_shown_with_parents_first() {
    let nodes = json!([{ "name": "b" }, { "name": "other" }, { "name": "c", "extensions": { "KHR_node_visibility": { "visible": false } } }, { "name": "a", "children": [2.0, 0] }]);
    let gltf = with_nodes(nodes).with(json!({ "scene": 1, "scenes": [{ "nodes": [1] }, { "nodes": [3] }] }));
    let model = load("a.gltf", gltf.text());
    let nodes: Vec<_> =
        model.nodes.iter().map(|node| (node.name.as_str(), node.parent, node.hidden)).collect();
    assert_eq!(
        nodes,
        [("a", None, false), ("c", Some(0), true), ("b", Some(0), false), ("other", None, true)]
    );
    assert!(model.warnings[0].contains("2 scenes"));
}

#[test]
fn a_deep_chain_needs_no_stack() {
    let count = 30_000;
    let mut nodes: Vec<_> = (0..count).map(|node| json!({ "children": [node - 1] })).collect();
    nodes[0] = json!({ "mesh": 0 });
    let model = load("a.glb", with_nodes(nodes.into()).with(json!({ "scenes": [] })).glb());
    assert_eq!((model.nodes.len(), model.nodes[count as usize - 1].mesh), (count as usize, Some(0)));
}

#[test]
fn interleaved_quantized_and_sparse_accessors_are_read() {
    let mut gltf = Gltf::triangle();
    let vertices: [[i16; 6]; 3] = [[0, 0, 0, 0, 0, -1], [32767, 0, 0, 0, -1, 0], [0, -32768, 0, 0, 0, 0]];
    let (view, sparse_at, sparse_to) =
        (gltf.view(bytemuck::cast_slice(&vertices)), gltf.view(&[1]), gltf.view(&[255, 0, 51]));
    gltf.json["bufferViews"][view]["byteStride"] = 12.into();
    gltf.json["accessors"] = json!([
        { "bufferView": view, "componentType": 5122, "normalized": true, "count": 3, "type": "VEC3" },
        { "bufferView": view, "byteOffset": 8, "componentType": 5123, "normalized": true, "count": 3, "type": "VEC2" },
        { "componentType": 5121, "normalized": true, "count": 3, "type": "VEC3", "sparse": {
            "count": 1, "indices": { "bufferView": sparse_at, "componentType": 5121 }, "values": { "bufferView": sparse_to } } },
    ]);
    gltf.primitive()["attributes"] = json!({ "POSITION": 0, "TEXCOORD_1": 1, "COLOR_0": 2 });
    let model = load("a.glb", gltf.glb());
    assert_eq!(corners(&model), [DVec3::ZERO, DVec3::X, DVec3::NEG_Y]);
    assert_eq!(geometry(&model).uvs[1], [Vec2::Y, Vec2::X, Vec2::ZERO]);
    assert_eq!(geometry(&model).colors, [Vec4::W, Vec4::new(1.0, 0.0, 0.2, 1.0), Vec4::W]);
    assert_eq!(geometry(&model).normals, [Vec3::NEG_Z; 3]);
}

#[test]
fn every_mode_becomes_a_list() {
    let modes: [(Topology, &[u8]); 7] = [
        (Topology::Points, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, (topology, expected)) in modes.into_iter().enumerate() {
        let mut gltf = Gltf::triangle();
        let positions = gltf.floats(&[0., 0., 0., 1., 0., 0., 2., 1., 0., 3., 5., 0.], "VEC3");
        *gltf.primitive() = json!({ "attributes": { "POSITION": positions }, "mode": mode });
        let model = load("a.glb", gltf.glb());
        let found: Vec<_> = corners(&model).iter().map(|corner| corner.x as u8).collect();
        assert_eq!((geometry(&model).topology, &found[..]), (topology, expected));
    }
}

#[test]
fn primitives_share_geometry_and_keep_only_the_vertices_that_they_use() {
    let mut gltf = Gltf::triangle();
    let (positions, indices) =
        (gltf.floats(&TRIANGLE.repeat(100), "VEC3"), gltf.accessor(&[30_u8, 31, 32], 5121, "SCALAR"));
    let primitive =
        json!({ "attributes": { "POSITION": positions, "NORMAL": positions }, "indices": indices });
    gltf.json["meshes"][0]["primitives"] = json!([primitive, primitive]);
    let model = load("a.glb", gltf.glb());
    assert_eq!(model.meshes[0].primitives[0].geometry, model.meshes[0].primitives[1].geometry);
    assert_eq!(geometry(&model).normals, [Vec3::Z, Vec3::X, Vec3::Y], "a zero normal is made afresh");
}

#[test]
fn skins_morphs_and_animations_follow_their_nodes() {
    let folder = Folder::new();
    let model = folder.load("a.glb", Gltf::everything(&folder.png("a.png", [1, 2, 3, 4])).glb()).unwrap();
    assert_eq!(
        model.nodes.iter().map(|node| &node.name).collect::<Vec<_>>(),
        ["Body", "Arm", "Hand", "Lamp"]
    );
    assert_eq!(model.skins[0].joints, [1, 2]);
    assert_eq!(model.meshes[model.nodes[0].mesh.unwrap() as usize].morph_weights, [0.5]);
    let channels = &model.animations[0].channels;
    assert_eq!(
        (&channels[0].target, channels[0].interpolation),
        (&ChannelTarget::Translation { node: 2 }, Interpolation::Step)
    );
    assert_eq!(channels[1].values, [0.0, 1.0, 2.0]);
    assert_eq!(
        channels[2].target,
        ChannelTarget::Material { material: 0, property: "emissiveFactor".into() }
    );
    assert_eq!(model.cameras[0].fov, 0.5_f64.to_degrees());
    assert_eq!(geometry(&model).tangents, [Vec4::new(1.0, 0.0, 0.0, 1.0); 3], "the image's top is toward +Y");
    assert_eq!(texel(&model, TextureSlot::BaseColor), [1, 2, 3, 4]);
}

fn textured(uri: &str) -> String {
    let material = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "normalTexture": { "index": 0 } });
    let mut gltf = Gltf::triangle()
        .with(json!({ "images": [{ "uri": uri }], "textures": [{ "source": 0 }], "materials": [material] }));
    gltf.primitive()["material"] = 0.into();
    gltf.text()
}

#[test]
fn uris_may_be_encoded_or_not() {
    let folder = Folder::new();
    folder.png("my maps/❤ 50%25.png", [1, 2, 3, 255]);
    for uri in ["my%20maps/%E2%9D%A4%2050%2525.png", "my maps/❤ 50%25.png", r".\My Maps\❤ 50%25.PNG"] {
        let model = folder.load("A.GLTF", format!("\u{feff}{}\r\n", textured(uri))).unwrap();
        assert_eq!(
            (texel(&model, TextureSlot::BaseColor), model.warnings.len()),
            ([1, 2, 3, 255], 0),
            "{uri}"
        );
    }
}

#[test]
fn a_texture_that_cannot_be_had_is_a_warning_and_a_placeholder() {
    let folder = Folder::new();
    folder.write("cut.png", &folder.png("whole.png", [0; 4])[..40]);
    for (uri, cause) in
        [("gone.png", "not found"), ("cut.png", "cut.png"), ("https://host.invalid/a.png", "never fetched")]
    {
        let model = folder.load("a.gltf", textured(uri)).unwrap();
        assert!(model.warnings[0].contains(cause), "{:?}", model.warnings);
        assert_eq!(
            (texel(&model, TextureSlot::BaseColor), material(&model).textures.len()),
            ([255, 0, 255, 255], 1)
        );
    }
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let faults = [
        ("/nodes", json!([{ "children": [1] }, { "children": [0] }]), "cycle"),
        ("/nodes", json!([{ "children": [0] }]), "cycle"),
        ("/nodes", json!([{ "children": [2] }, { "children": [2] }, {}]), "two parents"),
        ("/nodes/0/mesh", json!(7), "node 0: mesh 7 does not exist"),
        ("/nodes/0/mesh", json!(-1), "-1 is not a valid index"),
        ("/nodes/0", json!({ "scale": [1e300, 1, 1] }), "not a finite number"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "its buffer view has 36"),
        (
            "/accessors/0",
            json!({ "count": 4e9, "type": "VEC3", "componentType": 5126 }),
            "more than the file can hold",
        ),
        ("/accessors/0/type", json!("VEC2"), "POSITION cannot be a VEC2"),
        ("/bufferViews/0/byteLength", json!(400), "ends at byte 400"),
        ("/asset/version", json!("1.0"), "glTF 1.0"),
    ];
    for (pointer, value, cause) in faults {
        let mut gltf = Gltf::triangle();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        assert_refused("bad.glb", gltf.glb(), cause);
    }
    let mut gltf = Gltf::triangle();
    gltf.primitive()["indices"] = gltf.accessor(&[0_u8, 1, 3], 5121, "SCALAR").into();
    assert_refused("bad.glb", gltf.glb(), "index 3 is past the last of 3 vertices");
    *gltf.primitive() = json!({ "attributes": { "POSITION": gltf.floats(&[f32::NAN; 9], "VEC3") } });
    assert_refused("bad.glb", gltf.glb(), "not a finite number");
    assert_refused("bad.glb", &gltf.glb()[..100], "truncated");
    assert_refused("bad.gltf", &gltf.text()[..100], "truncated");
    assert_refused("bad.gltf", gltf.text().replace("data:", "http://host.invalid/"), "never fetched");
    assert_refused("bad.gltf", "", "empty");
    assert_refused("bad.blend", "BLENDER", ".glb");
}

#[test]
fn a_load_reports_progress_and_can_be_cancelled() {
    let (folder, options) = (Folder::new(), LoadOptions::default());
    let path = folder.write("a.glb", Gltf::triangle().glb());
    load_model(&path, &options).unwrap();
    assert_eq!(options.progress.fraction(), 1.0);
    options.progress.cancel();
    assert!(matches!(load_model(&path, &options).unwrap_err().cause, Cause::Cancelled));
}
