//! OBJ, STL and PLY.

use glam::{DVec3, Vec2, Vec3, Vec4};
use longshot_formats::save_image;
use longshot_scene::asset::{AlphaMode, TextureSlot, Topology};

use crate::fixtures::*;
use crate::support::*;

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
    let savings: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace(' ', " \t").trim_end().into(),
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
        assert_eq!(corners(&load(name, latin1(text))), corners(&plain), "{name}");
    }
}

#[test]
fn names_that_are_not_utf8_stay_apart_and_are_reported() {
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\no é\nusemtl Grün\nf 1 2 3\no è\nusemtl Grän\nf 1 2 3";
    let folder = Folder::new();
    folder.png("café.png", [1, 2, 3, 255]);
    folder.write("a.mtl", latin1("newmtl Grün\nPm 1\nmap_Kd café.png\nnewmtl Grän\nPm 0.5"));
    let model = folder.load("a.obj", latin1(obj)).unwrap();
    assert_eq!(primitives(&model).map(|part| part.material.metallic).collect::<Vec<_>>(), [1.0, 0.5]);
    assert_eq!((model.nodes.len(), texel(&model, TextureSlot::BaseColor)), (2, [1, 2, 3, 255]));
    assert_warned(&model, "was taken to be café.png: the name is not UTF-8");

    folder.png("cafè.png", [9; 4]);
    assert_warned(&folder.load("a.obj", latin1(obj)).unwrap(), "was not found: the name is not UTF-8");
    folder.write("a.mtl", "newmtl Grün\nPm 1");
    assert_eq!(material(&folder.load("a.obj", latin1(obj)).unwrap()).metallic, 1.0);
}

#[test]
fn maps_are_beside_their_library_or_else_the_model() {
    let folder = Folder::new();
    folder.png("skin.png", [9, 9, 9, 255]);
    folder.png("looks/skin.png", [1, 2, 3, 255]);
    folder.png("glow.png", [4, 5, 6, 255]);
    folder.write("looks/a.mtl", "newmtl m\nmap_Kd skin.png\nmap_Ke glow.png");
    let model = folder.load("a.obj", TRIANGLE_OBJ.replace("a.mtl", "looks/a.mtl")).unwrap();
    assert_eq!(texel(&model, TextureSlot::BaseColor), [1, 2, 3, 255]);
    assert_eq!(texel(&model, TextureSlot::Emissive), [4, 5, 6, 255]);
}

#[test]
fn maps_that_share_a_slot_keep_their_own_options() {
    let folder = Folder::new();
    save_image(&folder.path("halves.png"), 2, 1, &[255, 255, 255, 255, 0, 0, 0, 255]).unwrap();
    let white = |u: f32| if u.rem_euclid(1.0) < 0.5 { 255 } else { 0 };
    for (first, second, slot, channels) in [
        ("map_Kd", "map_d", TextureSlot::BaseColor, [0, 3]),
        ("map_Pr", "map_Pm", TextureSlot::MetallicRoughness, [1, 2]),
    ] {
        for (a, b, offset) in [(4.0, 1.0, 0.0), (1.0, 1.0, 0.5), (2.0, 0.5, 0.0)] {
            let maps = format!("{first} -s {a} {a} 1 halves.png\n{second} -o {offset} -s {b} halves.png");
            let model = with_library(&folder, &format!("newmtl m\n{maps}"));
            for u in (-32..64).map(|step| (step as f32 + 0.5) / 16.0) {
                let found = texel_at(&model, slot, Vec2::new(u, 0.3));
                assert_eq!(
                    channels.map(|at| found[at]),
                    [white(u * a), white(u * b + offset)],
                    "{maps} at {u}"
                );
            }
            assert_eq!(model.warnings, [""; 0]);
        }
    }
    let clamped = with_library(&folder, "newmtl m\nmap_Kd halves.png\nmap_d -clamp on halves.png");
    assert_warned(&clamped, "only at coordinates from 0 to 1");
}

#[test]
fn every_map_and_option_is_read_or_reported() {
    let folder = Folder::new();
    folder.png("a.png", [200, 51, 100, 255]);
    let roughness = |library| texel(&with_library(&folder, library), TextureSlot::MetallicRoughness)[1];
    assert_eq!(roughness("newmtl m\nNs 150\nmap_Ns a.png"), 127, "an exponent of 30 is a roughness of 0.5");
    assert_eq!(roughness("# Blender 4 MTL File\nnewmtl m\nNs 150\nmap_Ns a.png"), 51);
    assert_eq!(roughness("newmtl m\nmap_Pr -imfchan r a.png"), 200);
    assert_eq!(roughness("newmtl m\nmap_Pr -MM 0.2 2 a.png"), 153);

    let usual = "newmtl m\nKa 1 1 1\nTf 1 1 1\nillum 2\nNi 1.3\nmap_Ka a.png\nmap_Kd a.png\nmap_Ks a.png";
    let model = with_library(&folder, usual);
    assert_eq!((material(&model).ior, model.warnings.len()), (1.3, 0));
    assert_eq!(texel(&model, TextureSlot::SpecularColor), [200, 51, 100, 255]);
    let rare =
        with_library(&folder, "newmtl m\ndisp a.png\nillum 7\nmap_Kd -t 1 a.png\nnewmtl unused\ndecal a.png");
    assert_eq!(rare.warnings, ["material m: not read: disp, illum 7, -t"]);
}

#[test]
fn an_stl_is_read_in_every_spelling() {
    let facet =
        "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
    let whole = format!("solid the end\n{facet}endsolid the end\n");
    for text in [
        whole.replace("endsolid", "end solid"),
        whole.replace("\nend", "\nEnd "),
        whole.replace("\nend", "\nEND_"),
        whole.replace("endsolid ", "endsolid"),
        whole.replace("endloop\n", ""),
        whole.replace('\n', " "),
        whole.replace(' ', "\u{a0}"),
        whole.replace("vertex 1", "vertex 1.0D+00"),
        format!("; made solid by hand\n{whole}"),
        facet.into(),
    ] {
        assert_eq!(corners(&load("a.stl", &text)), [DVec3::ZERO, DVec3::X, DVec3::Y], "{text}");
    }
    let mut uncounted = binary_stl(b"", 0);
    assert_warned(&load("a.stl", [&uncounted[..], &uncounted[84..]].concat()), "50 bytes after the 1 stated");
    uncounted[80] = 0;
    assert_eq!(corners(&load("a.stl", uncounted)).len(), 3);
}

#[test]
fn what_a_ply_has_besides_is_reported() {
    let header =
        "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n";
    let rest = "property float heat\nelement material 1\nproperty float shine\nend_header\n0 0 0 1\n1";
    let model = load("a.ply", [header, rest].concat());
    assert_eq!(model.warnings, ["not read of each vertex: heat", "the element material is not read"]);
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
                "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n{}\n3 0 1 2",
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
    let model = load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0");
    assert_eq!((geometry(&model).topology, corners(&model).len()), (Topology::Points, 3));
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
