//! Models in zip files, UDIM tiles, and the user's axis and unit.

use longshot_formats::{LoadOptions, load_model};
use longshot_scene::asset::{Reading, TextureSlot, Unit, Up};

use crate::fixtures::{Gltf, STL};
use crate::support::*;

#[test]
fn a_site_s_download_opens_with_its_converted_textures() {
    let png = Folder::new().png("a.png", [1, 2, 3, 255]);
    let inner = zip(&[
        ("a.obj", TRIANGLE_OBJ.as_bytes()),
        (
            "a.mtl",
            br"newmtl m
map_Kd C:\work\Wood.tga",
        ),
    ]);
    let model = load(
        "a.zip",
        zip(&[("source/a.zip", &inner), ("textures/wood.tga.png", &png), ("__MACOSX/._a.glb", b"x")]),
    );
    assert_eq!(
        (texel(&model, TextureSlot::BaseColor), model.warnings.len(), model.dependencies.len()),
        ([1, 2, 3, 255], 0, 0)
    );
}

#[test]
fn the_best_model_is_read_unless_another_is_chosen() {
    let folder = Folder::new();
    let model = folder
        .load("a.zip", zip(&[("a.stl", STL.as_bytes()), ("b/a.vrm", &Gltf::triangle().glb())]))
        .unwrap();
    assert_eq!((&*model.choices[0].taken, model.stated.up), ("b/a.vrm", true));
    let mut reading = Reading::default();
    reading.choose("File", "a.stl");
    let model = load_model(&folder.path("a.zip"), &LoadOptions::default().read_as(&reading)).unwrap();
    assert_eq!((&*model.choices[0].taken, model.stated.up), ("a.stl", false));
}

#[test]
fn no_path_leaves_an_archive() {
    let folder = Folder::new();
    folder.png("outside.png", [9; 4]);
    for path in ["../outside.png", "outside.png", folder.path("outside.png").to_str().unwrap()] {
        let library = format!("newmtl m\nmap_Kd {path}");
        let model = folder
            .load("a.zip", zip(&[("../../a.obj", TRIANGLE_OBJ.as_bytes()), ("/a.mtl", library.as_bytes())]))
            .unwrap();
        assert_warned(&model, "outside.png is not in the archive");
    }
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn an_archive_past_a_limit_is_refused() {
    let whole = zip(&[("a.stl", STL.as_bytes())]);
    let stating = |size: u32| {
        let (mut file, at) =
            (whole.clone(), whole.windows(4).position(|own| own == b"PK\x01\x02").unwrap() + 24);
        file[at..at + 4].copy_from_slice(&size.to_le_bytes());
        file
    };
    assert_refused("a.zip", stating(257 << 20), "expands to 257 MiB");
    assert_refused("a.zip", stating(10), "larger than the archive says");
    assert_refused(
        "a.zip",
        (0..4).fold(whole.clone(), |inner, _| zip(&[("a.zip", &inner)])),
        "nested more than 4 deep",
    );
    assert_refused("a.zip", &whole[..whole.len() / 2], "truncated");
    assert_refused("a.zip", zip(&[("source/a.rar", b"Rar!")]), "a.rar: unpack that");
}

#[test]
fn each_udim_tile_is_on_its_own_faces() {
    let folder = Folder::new();
    folder.png("skin.1001.png", [1, 1, 1, 255]);
    folder.png("skin.1012.png", [2, 2, 2, 255]);
    folder.write("a.mtl", "newmtl m\nmap_Kd skin.<UDIM>.png");
    let model = folder
        .load(
            "a.obj",
            TRIANGLE_OBJ.replace("f 1 2 3", "vt 0.5 0.5\nvt 1.25 1.25\nf 1/1 2/1 3/1\nf 1/2 3/2 2/2"),
        )
        .unwrap();
    let found = primitives(&model).map(|own| {
        let texture = &own.material.textures[&TextureSlot::BaseColor];
        (
            texture.image.rgba().unwrap()[0][0],
            texture.transform.to_affine().transform_point2(own.geometry.uvs[0][0]).to_array(),
        )
    });
    assert_eq!(Vec::from_iter(found), [(1, [0.5, 0.5]), (2, [0.25, 0.75])]);
}

#[test]
fn the_user_s_axis_and_unit_apply_only_where_a_file_does_not_say() {
    let (folder, reading) =
        (Folder::new(), Reading { up: Some(Up::Z), unit: Some(Unit::Inch), ..Reading::default() });
    let read = |name, bytes: &[u8]| {
        load_model(&folder.write(name, bytes), &LoadOptions::default().read_as(&reading)).unwrap()
    };
    assert_bounds(&read("a.obj", TRIANGLE_OBJ.as_bytes()), [0.0, 0.0, -0.0254], [0.0254, 0.0, 0.0]);
    assert_bounds(&read("a.usda", b"#usda 1.0\ndef Cube \"A\" {}"), [-0.0254; 3], [0.0254; 3]);
    let stated = read("a.glb", &Gltf::triangle().glb());
    assert_bounds(&stated, [0.0; 3], [1.0, 1.0, 0.0]);
    assert_warned(&stated, "not read as z up");
}
