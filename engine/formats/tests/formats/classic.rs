//! OBJ, STL and PLY.

use glam::{DVec3, Vec2, Vec3, Vec4};
use longshot_scene::asset::{AlphaMode, TextureSlot, Topology};

use crate::fixtures::*;
use crate::support::*;

const TRIANGLE_OBJ: &str = "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[test]
fn an_obj_has_objects_polygons_lines_and_materials() {
    let folder = Folder::new();
    folder.write("model.mtl", MTL);
    folder.png("bump.png", [90, 90, 90, 255]);
    let model = folder.load("a.obj", OBJ).unwrap();
    assert_eq!(model.nodes.iter().map(|node| &node.name).collect::<Vec<_>>(), ["Café", "Wire"]);
    let shapes: Vec<_> =
        primitives(&model).map(|part| (part.geometry.topology, part.geometry.indices.len())).collect();
    assert_eq!(shapes, [(Topology::Triangles, 6), (Topology::Lines, 4), (Topology::Points, 1)]);
    let area: f64 =
        corners(&model)[..6].chunks(3).map(|t| (t[1] - t[0]).cross(t[2] - t[0]).length() / 2.0).sum();
    assert_eq!(area, 1.0, "the notch of the arrow stays open");
    assert!(geometry(&model).uvs[0].contains(&Vec2::new(1.0, 0.75)));
    let found = material(&model);
    assert_eq!(
        (found.base_color, found.alpha_mode, found.roughness),
        (Vec4::new(1.0, 0.0, 0.0, 0.5), AlphaMode::Blend, 0.5)
    );
    assert_eq!((texel(&model, TextureSlot::Normal), found.normal_scale), ([128, 128, 255, 255], 2.0));
    assert_eq!((model.warnings.len(), model.dependencies.len()), (0, 2));
}

#[test]
fn text_is_read_however_it_was_saved() {
    let savings: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace(' ', " \t").trim_end().into(),
        |text| text.chars().map(|letter| letter as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for (name, text) in [("a.OBJ", OBJ), ("a.Stl", STL), ("a.PLY", &text_ply())] {
        let plain = load(name, text);
        for save in savings {
            let model = load(name, save(text));
            assert_eq!(
                (corners(&model), &model.nodes[0].name),
                (corners(&plain), &plain.nodes[0].name),
                "{name}"
            );
        }
    }
}

#[test]
fn textures_are_found_masked_and_replace_their_colours() {
    let folder = Folder::new();
    folder.png("textures/Old Leaf.png", [10, 20, 30, 255]);
    folder.png("mask.png", [0, 0, 0, 255]);
    folder.write(
        "A.MTL",
        "newmtl m\nKd 0 0 0\nTr 1\nmap_Kd -o 0.5 -clamp on C:\\Art\\old leaf.PNG\nmap_d mask.png\n",
    );
    let model = folder.load("a.obj", TRIANGLE_OBJ).unwrap();
    assert_eq!(texel(&model, TextureSlot::BaseColor), [10, 20, 30, 0]);
    assert_eq!(
        (material(&model).base_color, material(&model).alpha_mode),
        (Vec4::ONE, AlphaMode::Mask { cutoff: 0.5 })
    );
    assert_eq!(material(&model).textures[&TextureSlot::BaseColor].transform.offset, Vec2::new(0.5, 0.0));
    assert!(load("a.obj", TRIANGLE_OBJ).warnings[0].contains("a.mtl was not found"));
}

#[test]
fn missing_normals_follow_smoothing_groups_or_else_creases() {
    let roof = |smoothing, height| {
        format!("v -1 0 0\nv 0 {height} 1\nv 0 {height} -1\nv 1 0 0\n{smoothing}\nf 1 2 3\nf 2 4 3")
    };
    for (smoothing, height, is_smooth) in
        [("", 0.1, true), ("", 1.0, false), ("s 1", 1.0, true), ("s off", 0.1, false)]
    {
        let model = load("a.obj", roof(smoothing, height));
        assert_eq!(geometry(&model).normals.contains(&Vec3::Y), is_smooth, "{smoothing} {height}");
    }
}

#[test]
fn far_vertices_keep_their_millimetres() {
    let points = ["6378137.001 0 0", "6378137.002 0 0", "6378137.001 0.001 0"];
    let files = [
        ("a.obj", points.map(|point| format!("v {point}\n")).concat() + "f 1 2 3"),
        (
            "a.stl",
            format!(
                "solid\nfacet\nouter loop\n{}endloop\nendsolid",
                points.map(|point| format!("vertex {point}\n")).concat()
            ),
        ),
        (
            "a.ply",
            format!(
                "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nend_header\n{}",
                points.join("\n")
            ),
        ),
    ];
    for (name, text) in files {
        assert_bounds(&load(name, text), [6378137.001, 0.0, 0.0], [6378137.002, 0.001, 0.0]);
    }
}

#[test]
fn colours_are_made_linear() {
    let files = [
        ("a.ply", text_ply().into_bytes()),
        ("a.ply", binary_ply(false)),
        ("a.ply", binary_ply(true)),
        ("a.obj", b"v 0 0 0 1 0 0.737\nv 1 0 0 1 0 0.737\nv 0 1 0 255 0 188\nf 1 2 3".into()),
        ("a.stl", binary_stl(b"solid but binary", 1 << 15 | 31 << 10 | 23)),
        ("a.stl", binary_stl(b"COLOR=\0\0\0\xff", 23 << 10 | 31)),
        ("a.stl", binary_stl(b"COLOR=\xff\0\xbc\xff", 0)),
    ];
    for (name, bytes) in files {
        let model = load(name, bytes);
        assert_eq!(corners(&model), [DVec3::ZERO, DVec3::X, DVec3::Y]);
        assert!(geometry(&model).colors[2].abs_diff_eq(Vec4::new(1.0, 0.0, 0.5, 1.0), 0.01), "{name}");
        assert_eq!(material(&model).base_color, Vec4::ONE);
    }
    assert!(geometry(&load("a.stl", binary_stl(b"", 0))).colors.is_empty());
}

#[test]
fn vertices_alone_are_a_point_cloud_and_solids_are_nodes() {
    for (name, text) in
        [("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0".into()), ("a.ply", text_ply().replace("face 1", "face 0"))]
    {
        let model = load(name, text);
        assert_eq!((geometry(&model).topology, corners(&model).len()), (Topology::Points, 3));
    }
    let scan = load("a.ply", text_ply().replace("face 1", "face 0").replace("\n1 0 0", "\nnan nan nan"));
    assert_eq!((corners(&scan), scan.warnings.len()), (vec![DVec3::ZERO, DVec3::Y], 1));
    assert_eq!(load("a.stl", STL.repeat(2)).nodes.len(), 2);
}

#[test]
fn a_scan_has_its_texture_by_face_corner() {
    let folder = Folder::new();
    folder.png("skin map.png", [1, 2, 3, 255]);
    let text = text_ply()
        .replace("Café", "TextureFile skin map.png")
        .replace("end_header", "property list uchar float texcoord\nend_header");
    let model = folder.load("a.ply", text + "6 0 0 1 0 0 1").unwrap();
    assert_eq!(geometry(&model).uvs[0], [Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    assert_eq!(texel(&model, TextureSlot::BaseColor), [1, 2, 3, 255]);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    assert_refused("a.obj", "v 0 0 0\nf 1 1 9", "index 9 is past the last of 1 vertices");
    assert_refused("a.obj", "v 0 0 0\nf 1 1 -2", "line 2: index -2");
    assert_refused("a.obj", "v 0 nan 0", "line 1: a vertex has a position that is not a finite number");
    assert_refused("a.obj", "v 0 0 0\nv 1 0", "line 2");
    assert_refused("a.obj", "<html>Not found</html>", "no geometry");
    assert_refused("a.stl", &STL[..STL.len() - 20], "truncated");
    assert_refused("a.stl", STL.replace("vertex 1", "vertex inf"), "not a finite number");
    assert_refused("a.stl", &binary_stl(b"solid", 0)[..120], "truncated");
    assert_refused("a.ply", text_ply().replace("vertex 3", "vertex 4000000000"), "truncated");
    assert_refused("a.ply", text_ply().replace("3 0 1 2", "3 0 1 7"), "index 7");
    assert_refused("a.ply", &text_ply()[..50], "header has no end");
}
