//! A collected scene draws the same with its sources gone, and no output replaces what a scene reads.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use longshot_ecs::AssetRef;
use longshot_formats::*;
use longshot_scene::asset::TextureSlot;
use longshot_scene::{Scene, components};

use crate::support::Folder;

/// A triangle for each of `maps`.
fn write_model(folder: &Folder, stem: &str, maps: &[String]) -> PathBuf {
    let numbered = || maps.iter().enumerate();
    let materials: String = numbered().map(|(n, map)| format!("newmtl m{n}\nmap_Kd {map}\n")).collect();
    let faces: String = numbered().map(|(n, _)| format!("usemtl m{n}\nf 1 2 3\n")).collect();
    let library = folder.write(&format!("{stem}.mtl"), materials);
    let library = library.file_name().unwrap().to_str().unwrap();
    folder.write(&format!("{stem}.obj"), format!("mtllib {library}\nv 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}"))
}

fn open_file(path: &Path) -> Scene {
    let opened = open(path, components::registry(), &LoadOptions::default()).unwrap();
    assert_eq!(opened.warnings, [""; 0]);
    opened.scene
}

/// The red of each triangle's texture.
fn reds(scene: &Scene) -> Vec<u8> {
    let meshes: Vec<_> = scene.instances().map(|(_, instance)| instance.mesh).collect();
    let primitives = meshes.iter().flat_map(|mesh| &mesh.primitives);
    primitives
        .map(|primitive| primitive.material.textures[&TextureSlot::BaseColor].image.rgba().unwrap()[0][0])
        .collect()
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let of = |path: PathBuf| {
        if path.is_dir() { contents(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
    };
    paths.flat_map(of).collect()
}

fn collect_into(scene: &Scene, path: &Path) {
    assert_eq!(collect(scene, path, &Progress::default()).unwrap(), [""; 0]);
}

#[test]
fn namesakes_stay_apart_however_a_model_names_them() {
    let (source, target) = (Folder::new(), Folder::new());
    let absolute = |name: &str| source.path(name).display().to_string();
    let maps = [
        ("a/b/c/albedo.png", "albedo.png".into()),
        ("red/albedo.png", "../../../red/albedo.png".into()),
        ("green/albedo.png", "../../../green/albedo.png".into()),
        ("library/oak/albedo.png", absolute("library/oak/albedo.png")),
        ("library/ash/albedo.png", absolute("library/ash/albedo.png")),
        ("library/elm/albedo.png", absolute("scenes/../library/elm/albedo.png")),
        ("a/b/c/own/albedo.png", absolute("a/b/c/own/albedo.png")),
        ("a/b/c/Foreign/albedo.png", r"D:\work\foreign\albedo.png".into()),
        ("a/b/textures/usual.png", "usual.png".into()),
    ];
    source.write("scenes/notes.txt", "");
    for (red, (file, _)) in (0..).zip(&maps) {
        source.png(file, [red, 0, 0, 255]);
    }
    let scene = open_file(&write_model(&source, "a/b/c/model", &maps.map(|(_, name)| name)));
    assert_eq!(reds(&scene), Vec::from_iter(0..9));
    collect_into(&scene, &target.path("first/a.scene.json"));
    drop(source);
    fs::rename(target.path("first"), target.path("moved")).unwrap();
    let moved = open_file(&target.path("moved/a.scene.json"));
    assert_eq!(reds(&moved), reds(&scene));

    collect_into(&moved, &target.path("again/a.scene.json"));
    fs::remove_dir_all(target.path("moved")).unwrap();
    assert_eq!(reds(&open_file(&target.path("again/a.scene.json"))), reds(&scene));
}

#[test]
fn a_library_in_another_folder_finds_its_maps() {
    let (source, target) = (Folder::new(), Folder::new());
    let absolute = |name: &str| source.path(name).display().to_string();
    source.png("far/wall.png", [3, 0, 0, 255]);
    for (folder, library) in
        [("near/looks", "looks/a.mtl".into()), ("shared/looks", absolute("shared/looks/a.mtl"))]
    {
        source.png(&format!("{folder}/wall.png"), [1, 0, 0, 255]);
        source.png(&format!("{folder}/../maps/wall.png"), [2, 0, 0, 255]);
        let maps = ["wall.png".into(), "../maps/wall.png".into(), absolute("far/wall.png")];
        let model = fs::read_to_string(write_model(&source, &format!("{folder}/a"), &maps)).unwrap();
        let scene = open_file(&source.write("near/a.obj", model.replace("a.mtl", &library)));
        collect_into(&scene, &target.path(&format!("{folder}.scene.json")));
    }
    drop(source);
    for name in ["near/looks.scene.json", "shared/looks.scene.json"] {
        assert_eq!(reds(&open_file(&target.path(name))), [1, 2, 3], "{name}");
    }
}

#[test]
fn a_second_scene_harms_nothing_of_the_first_and_a_repeat_adds_nothing() {
    let (source, target) = (Folder::new(), Folder::new());
    let scenes = [("north", 1), ("south", 2)].map(|(town, red)| {
        source.png(&format!("{town}/props/wall.png"), [red, 0, 0, 255]);
        let scene = open_file(&write_model(&source, &format!("{town}/props/a"), &["wall.png".into()]));
        (scene, target.path(&format!("{town}.scene.json")), red)
    });
    scenes.iter().for_each(|(scene, path, _)| collect_into(scene, path));
    let before = contents(&target.path(""));
    scenes.iter().rev().for_each(|(scene, path, _)| collect_into(scene, path));
    drop(source);
    for (_, path, red) in &scenes {
        let collected = open_file(path);
        assert_eq!(reds(&collected), [*red]);
        collect_into(&collected, path);
    }
    assert_eq!(contents(&target.path("")), before);
}

#[cfg(unix)]
#[test]
fn what_is_in_the_folder_only_as_a_link_is_copied() {
    use std::os::unix::fs::symlink;
    let (source, target) = (Folder::new(), Folder::new());
    source.png("art/maps/wall.png", [7, 0, 0, 255]);
    let model = write_model(&source, "art/props/a", &["../maps/wall.png".into()]);
    symlink(source.path("art/props"), target.path("props")).unwrap();
    symlink(model, target.path("b.obj")).unwrap();
    let mut scene = open_file(&target.path("props/a.obj"));
    let linked = load_model(&target.path("b.obj"), &LoadOptions::default()).unwrap();
    scene.place_model(AssetRef::new(target.path("b.obj")), linked.into()).unwrap();
    collect_into(&scene, &target.path("a.scene.json"));
    drop(source);
    assert_eq!(reds(&open_file(&target.path("a.scene.json"))), [7, 7]);
}

#[test]
fn an_export_writes_nothing_if_one_of_its_files_is_an_input() {
    let folder = Folder::new();
    folder.png("wall.png", [7, 0, 0, 255]);
    let first = open_file(&write_model(&folder, "a", &["wall.png".into()]));
    export(&first, &folder.path("chair.gltf"), &Progress::default()).unwrap();
    fs::rename(folder.path("chair.gltf"), folder.path("seat.gltf")).unwrap();
    let (scene, before) = (open_file(&folder.path("seat.gltf")), contents(&folder.path("")));
    for (name, user) in [("seat.gltf", "the Model of seat.gltf"), ("chair.gltf", "the model ")] {
        let refusal = export(&scene, &folder.path(name), &Progress::default()).unwrap_err().to_string();
        assert!(refusal.contains(&format!("which is used by {user}")), "{refusal}");
    }
    assert_eq!(contents(&folder.path("")), before);
}
