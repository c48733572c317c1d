//! Scenes out: glTF, and Collect.

use glam::{DQuat, DVec3};
use longshot_formats::*;
use longshot_scene::asset::{ChannelTarget, Material, Model, TextureSlot};
use longshot_scene::components::{
    self, Block, Camera, Hidden, MaterialOverride, PointLight, Shape, Transform,
};
use longshot_scene::timeline::{CameraKey, CameraTrack};
use longshot_scene::{Scene, file};

use crate::fixtures::*;
use crate::support::*;

fn open_file(path: &std::path::Path) -> Opened {
    open(path, components::registry(), &LoadOptions::default()).unwrap()
}

fn exported(scene: &mut Scene, name: &str) -> Model {
    let folder = Folder::new();
    scene.update();
    export(scene, &folder.path(name), &Progress::default()).unwrap();
    load_model(&folder.path(name), &LoadOptions::default()).unwrap()
}

#[test]
fn a_model_comes_back_as_it_went() {
    let folder = Folder::new();
    let bytes = Gltf::everything(&folder.png("a.png", [1, 2, 3, 4])).glb();
    let before = folder.load("a.glb", bytes).unwrap();
    for name in ["b.glb", "my scène.gltf"] {
        let after = exported(&mut open_file(&folder.path("a.glb")).scene, name);
        assert_eq!(
            (corners(&after), &after.warnings, &after.variants),
            (corners(&before), &before.warnings, &before.variants)
        );
        let factors = |model| Material { textures: Default::default(), ..material(model).clone() };
        assert_eq!(factors(&after), factors(&before));
        assert_eq!(texel(&after, TextureSlot::Normal), [1, 2, 3, 4]);
        assert_eq!((&after.cameras, after.lights[0].kind), (&before.cameras, before.lights[0].kind));
        assert!((after.lights[0].intensity - 30.0).abs() < 1e-3);
        assert_eq!(
            after.skins[0].joints.iter().map(|&joint| &after.nodes[joint as usize].name).collect::<Vec<_>>(),
            ["Arm", "Hand"]
        );
        let keys = |model: &Model| {
            model.animations[0]
                .channels
                .iter()
                .map(|keys| (keys.interpolation, keys.values.clone()))
                .collect::<Vec<_>>()
        };
        assert_eq!(keys(&after), keys(&before));
    }
}

#[test]
fn blocks_keep_their_size_without_stretching_their_children() {
    let mut scene = Scene::new();
    let mut edit = scene.world_mut().edit();
    let place =
        Transform { rotation: DQuat::from_rotation_y(0.5), ..Transform::at(DVec3::new(1e9, 0.001, 0.0)) };
    let table = Block { size: DVec3::new(4.0, 1.0, 2.0), ..Block::default() };
    let red = MaterialOverride { base_color: Some(glam::Vec3::X), ..Default::default() };
    let table = edit.spawn("Table", None, (place, table, red)).unwrap();
    let ball = Block { shape: Shape::Sphere, ..Block::default() };
    edit.spawn("Ball", Some(table), (Transform::at(DVec3::Y), ball, PointLight::default())).unwrap();
    edit.spawn("Ghost", None, (Transform::IDENTITY, Block::default(), Hidden)).unwrap();
    drop(edit);

    let model = exported(&mut scene, "a.glb");
    assert_eq!(
        model.nodes.iter().map(|node| (node.name.as_str(), node.parent)).collect::<Vec<_>>(),
        [("Table", None), ("Ball", Some(0))]
    );
    assert_eq!(corners(&model).len() as u64, scene.triangle_count() * 3);
    assert_bounds(&model, scene.bounds().min.into(), scene.bounds().max.into());
    assert_eq!(material(&model).base_color.truncate(), glam::Vec3::X);
    assert_eq!(model.lights[0].intensity, PointLight::default().candela());
}

#[test]
fn a_far_camera_track_is_baked_without_losing_precision() {
    let start = DVec3::new(1e9, 0.0, 0.0);
    let key = |position| CameraKey { position, duration: 2.0, ..CameraKey::default() };
    let track = CameraTrack { keys: vec![key(start), key(start + DVec3::X * 0.5)], ..CameraTrack::default() };
    let mut scene = Scene::new();
    scene.world_mut().edit().spawn("Hero", None, (Transform::IDENTITY, Camera::default(), track)).unwrap();

    let model = exported(&mut scene, "a.gltf");
    let moves = &model.animations[0].channels[0];
    assert_eq!((&moves.target, moves.times.last()), (&ChannelTarget::Translation { node: 1 }, Some(&2.0)));
    assert_eq!((model.nodes[0].transform.translation, moves.values[moves.values.len() - 3]), (start, 0.5));
}

#[test]
fn a_collected_scene_needs_nothing_outside_its_folder() {
    let (source, target) = (Folder::new(), Folder::new());
    let mut scene = Scene::new();
    for (town, texel) in [("north", [1, 1, 1, 255]), ("south", [2, 2, 2, 255])] {
        source.png(&format!("{town}/art/maps/wall.png"), texel);
        source
            .write(&format!("{town}/art/props/a.mtl"), "newmtl m\nmap_Kd ../maps/wall.png\nmap_Ke gone.png");
        let path = source.write(
            &format!("{town}/art/props/a.obj"),
            "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3",
        );
        let model = load_model(&path, &LoadOptions::default()).unwrap();
        scene.place_model(longshot_ecs::AssetRef::new(path), model.into()).unwrap();
    }
    let warnings = collect(&scene, &target.path("first/town.scene.json"), &Progress::default()).unwrap();
    assert!(warnings.len() == 2 && warnings[0].contains("gone.png"));
    drop(source);
    std::fs::rename(target.path("first"), target.path("moved")).unwrap();

    let scene = open_file(&target.path("moved/town.scene.json")).scene;
    let textures = scene
        .instances()
        .map(|(_, instance)| instance.mesh.primitives[0].material.textures[&TextureSlot::BaseColor].clone());
    let mut reds: Vec<_> = textures.map(|texture| texture.image.rgba().unwrap()[0][0]).collect();
    reds.sort_unstable();
    assert_eq!(reds, [1, 2]);
}

#[test]
fn a_scene_opens_without_its_model_and_says_so() {
    let folder = Folder::new();
    let scene = open_file(&folder.write("a.stl", STL)).scene;
    let path = folder.path("a.scene.json");
    let text = file::to_text(scene.world(), &path);
    std::fs::remove_file(folder.path("a.stl")).unwrap();
    let opened = open_file(&folder.write("a.scene.json", &text));
    assert!(opened.warnings[0].contains("a.stl"));
    assert_eq!(file::to_text(opened.scene.world(), &path), text);
}

#[test]
fn obj_and_stl_hold_the_posed_scene_with_its_fronts() {
    let folder = Folder::new();
    folder.write("a.glb", Gltf::everything(&folder.png("a.png", [9; 4])).glb());
    let mirrored = serde_json::json!({"nodes": [{"mesh": 0, "scale": [-2, 1, 1], "name": "a\nf 1 1 1"}]});
    folder.write("b.glb", Gltf::triangle().with(mirrored).glb());
    for name in ["my scène.obj", "c.stl"] {
        let warnings = convert(&folder, "a.glb", name);
        assert!(warnings.iter().any(|own| own.ends_with("animation, cameras, lights")), "{warnings:?}");
        let scene = open_file(&folder.path("a.glb")).scene;
        let bounds = scene.tight_bounds_of(scene.world().find("a").unwrap());
        assert_posed(&folder.path(name), 0.0, bounds.min.into(), bounds.max.into());

        convert(&folder, "b.glb", name);
        let model = load_model(&folder.path(name), &LoadOptions::default()).unwrap();
        assert_eq!(corners(&model), [DVec3::ZERO, DVec3::Y, DVec3::X * -2.0]);
        assert_eq!((geometry(&model).normals[0], model.warnings.len()), (glam::Vec3::Z, 0));
    }
}

#[test]
fn an_obj_s_materials_come_back() {
    let folder = Folder::new();
    folder.png("a.png", [10, 20, 30, 255]);
    folder.png("b.png", [128, 128, 128, 255]);
    let before = with_library(
        &folder,
        "newmtl m\nKe 1 2 3\nd 0.5\nPm 1\nmap_Kd a.png\nmap_Pr b.png\nbump -bm 2 a.png",
    );
    assert_eq!(convert(&folder, "a.obj", "b c.obj"), [""; 0]);
    let after = load_model(&folder.path("b c.obj"), &LoadOptions::default()).unwrap();
    let factors = |model| Material { textures: Default::default(), ..material(model).clone() };
    assert_eq!(factors(&after), factors(&before));
    for slot in [TextureSlot::BaseColor, TextureSlot::MetallicRoughness, TextureSlot::Normal] {
        assert_eq!(texel(&after, slot), texel(&before, slot));
    }
}
