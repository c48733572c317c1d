//! Posing whole scenes.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};
use longshot_ecs::{AssetRef, Entity};
use serde_json::json;

use super::*;
use crate::asset::{self, Channel, ChannelTarget, Handle, Interpolation, Material, Node};
use crate::components::{Block, Camera, PointLight, Transform};
use crate::{PosedMaterials, Scene};

fn ramp(target: ChannelTarget, seconds: f64, from: &[f64], to: &[f64]) -> Channel {
    Channel {
        target,
        interpolation: Interpolation::Linear,
        times: vec![0.0, seconds],
        values: [from, to].concat(),
    }
}

/// Hips with an arm above them, and clips that slide both along X.
fn figure(clips: &[(&str, f64, f64, f64)]) -> asset::Model {
    let slide = |&(name, seconds, from, to): &(&str, f64, f64, f64)| asset::Animation {
        name: name.into(),
        channels: [0, 1]
            .map(|node| {
                ramp(ChannelTarget::Translation { node }, seconds, &[from, 0.0, 0.0], &[to, 0.0, 0.0])
            })
            .into(),
    };
    asset::Model {
        nodes: vec![
            Node { name: "Hips".into(), ..Node::default() },
            Node { name: "Arm".into(), parent: Some(0), ..Node::default() },
        ]
        .into(),
        animations: clips.iter().map(slide).collect(),
        ..asset::Model::default()
    }
}

fn place(scene: &mut Scene, model: asset::Model) -> Entity {
    scene.place_model(AssetRef::new("/hero.glb"), Arc::new(model)).unwrap()
}

fn local_x(scene: &Scene, path: &str) -> f64 {
    scene.posed::<Transform>(scene.world().find(path).unwrap()).unwrap().translation.x
}

fn add(scene: &mut Scene, entity: Entity, component: &str, fields: serde_json::Value) {
    scene.world_mut().edit().set_component(entity, component, &fields).unwrap();
}

#[test]
fn a_model_plays_its_first_clip_without_touching_the_world_and_is_reposed_when_reloaded() {
    let (mut scene, mut animator) = (Scene::new(), Animator::new());
    let hero = place(&mut scene, figure(&[("Walk", 4.0, 0.0, 4.0), ("Run", 2.0, 10.0, 20.0)]));
    let revision = scene.world().revision();
    animator.pose(&mut scene, 3.0);
    assert_eq!(scene.world_transform(scene.world().find("hero/Hips/Arm").unwrap()).translation.x, 6.0);
    assert_eq!((scene.world().revision(), animator.duration()), (revision, 4.0));

    scene
        .add_model(
            AssetRef::new("/hero.glb"),
            Arc::new(figure(&[("Walk", 4.0, 0.0, 40.0), ("Run", 2.0, 10.0, 20.0)])),
        )
        .unwrap();
    animator.pose(&mut scene, 3.0);
    assert_eq!(local_x(&scene, "hero/Hips"), 30.0);

    for (fields, x) in [
        (json!({"clip": "Run"}), 20.0),
        (json!({"wrap": "loop"}), 15.0),
        (json!({"start": 2.0, "speed": 0.5}), 12.5),
        (json!({"clip": "Fly"}), 0.0),
    ] {
        add(&mut scene, hero, "Animation", fields);
        animator.pose(&mut scene, 3.0);
        assert_eq!(local_x(&scene, "hero/Hips"), x);
    }
    assert_eq!(animator.problems().collect::<Vec<_>>(), [(hero, "the model has no clip named 'Fly'")]);
}

#[test]
fn material_values_are_animated() {
    let mut model = figure(&[("Glow", 1.0, 0.0, 0.0)]);
    let mut material = Material::default();
    material.set_emission_parts(Vec3::new(0.5, 0.25, 0.0), 8.0);
    model.materials.push(Handle::new(material));
    let target = |property: &str| ChannelTarget::Material { material: 0, property: property.into() };
    model.animations[0].channels.extend([
        ramp(target("pbrMetallicRoughness/roughnessFactor"), 1.0, &[0.0], &[0.5]),
        ramp(target("extensions/KHR_materials_emissive_strength/emissiveStrength"), 1.0, &[0.0], &[20.0]),
    ]);
    let mut scene = Scene::new();
    let hero = place(&mut scene, model);
    Animator::new().pose(&mut scene, 0.5);
    let shown = &scene.pose().get::<PosedMaterials>(hero).unwrap().0[0].1;
    assert_eq!((shown.roughness, shown.emissive), (0.25, Vec3::new(5.0, 2.5, 0.0)));
}

#[test]
fn numbers_colours_and_rotations_can_be_keyed_and_stay_in_range() {
    let (mut scene, mut animator) = (Scene::new(), Animator::new());
    let lamp = scene
        .world_mut()
        .edit()
        .spawn("Lamp", None, (Transform::at(DVec3::ONE), PointLight::default()))
        .unwrap();
    let track = |property: &str, from: &[f64], to: &[f64], easing: &str| json!({"property": property, "keys": [{"time": 2.0, "value": to, "easing": easing}, {"time": 0.0, "value": from}]});
    let tracks = [
        track("PointLight.lumens", &[100.0], &[0.0], "overshoot"),
        track("PointLight.color", &[1.0, 0.0, 0.0], &[0.0, 0.0, 1.0], "linear"),
        track("Transform.translation.y", &[0.0], &[8.0], "linear"),
        track("Transform.rotation", &[0.0, 0.0, 0.0, 1.0], &DQuat::from_rotation_y(2.0).to_array(), "linear"),
        track("PointLight.shadows", &[0.0], &[1.0], "linear"),
    ];
    add(&mut scene, lamp, "Keyframes", json!({"tracks": tracks}));
    animator.pose(&mut scene, 1.0);
    let (light, transform) =
        (*scene.posed::<PointLight>(lamp).unwrap(), *scene.posed::<Transform>(lamp).unwrap());
    assert_eq!((light.lumens, light.color), (0.0, Vec3::new(0.5, 0.0, 0.5)));
    assert_eq!(transform.translation, DVec3::new(1.0, 4.0, 1.0));
    assert!(transform.rotation.abs_diff_eq(DQuat::from_rotation_y(1.0), 1e-12));
    assert_eq!(animator.problems().count(), 1);

    // A value set by hand shows until the time moves, so that it can be keyed.
    add(&mut scene, lamp, "Transform", json!({"translation": [2.0, -1.0, 1.0]}));
    for (time, y) in [(1.0, -1.0), (0.5, 2.0)] {
        animator.pose(&mut scene, time);
        assert_eq!(scene.world_transform(lamp).translation, DVec3::new(2.0, y, 1.0));
    }
    scene.world_mut().edit().remove::<Keyframes>(lamp).unwrap();
    animator.pose(&mut scene, 0.5);
    assert_eq!(scene.world_transform(lamp).translation.y, -1.0);
}

#[test]
fn a_track_rides_its_parent_and_watches_an_entity_whatever_was_shown_before() {
    let (mut scene, mut animator) = (Scene::new(), Animator::new());
    let far = DVec3::X * 1e9;
    let mut edit = scene.world_mut().edit();
    let ship = edit.spawn("Ship", None, (Transform::at(far),)).unwrap();
    let prop =
        edit.spawn("Prop", None, (Transform::at(far + DVec3::new(5.0, 0.0, 9.0)), Block::default())).unwrap();
    let camera =
        edit.spawn("Camera", Some(ship), (Camera { zoom: 2.0, fov: 80.0, ..Camera::default() },)).unwrap();
    let id = edit.id(prop).to_string();
    let keys = json!([{"position": [0, 0, 0]}, {"position": [10, 0, 0], "look_at": id, "fov": 40, "exposure": 4, "duration": 4}]);
    add(&mut scene, camera, "CameraTrack", json!({"wrap": "loop", "keys": keys}));
    for time in [3.0, 2.0, 0.5, 6.0, 2.0] {
        animator.pose(&mut scene, time);
    }
    let shot = animator.shot(&scene, camera).unwrap();
    assert_eq!(shot.view.position, far + DVec3::X * 5.0);
    assert!(shot.view.forward().abs_diff_eq(DVec3::Z, 1e-9));
    assert!((scene.posed::<Camera>(camera).unwrap().zoomed_fov() - 32.2042).abs() < 1e-4);
    assert_eq!(
        (shot.focus_distance, shot.exposure),
        (None, Some((f64::from(scene.look().exposure.ev100) + 4.0) / 2.0))
    );

    scene.world_mut().edit().set(prop, Transform::at(far + DVec3::X * 20.0)).unwrap();
    animator.pose(&mut scene, 2.0);
    assert!(scene.view_of(camera).unwrap().forward().abs_diff_eq(DVec3::X, 1e-9));
}

#[test]
fn a_character_blends_from_walk_to_run_under_a_waving_arm_and_a_camera_on_one_clock() {
    let mut scene = Scene::new();
    let hero = place(
        &mut scene,
        figure(&[("Walk", 1.0, 1.0, 1.0), ("Run", 0.5, 3.0, 3.0), ("Wave", 2.0, 10.0, 12.0)]),
    );
    let machine = json!({
        "clock": "timeline",
        "parameters": [{"name": "speed"}],
        "layers": [
            {"states": [{"parameter": "speed", "clips": [{"clip": "Walk", "at": 0}, {"clip": "Run", "at": 1}]}]},
            {"mask": ["Arm"], "states": [{"clips": [{"clip": "Wave"}]}]},
        ],
    });
    add(&mut scene, hero, "StateMachine", machine);
    let keys = json!([{"time": 0, "value": [0]}, {"time": 4, "value": [1]}]);
    add(
        &mut scene,
        hero,
        "Keyframes",
        json!({"tracks": [{"property": "StateMachine.parameters[0].value", "keys": keys}]}),
    );
    let camera = scene.world_mut().edit().spawn("Camera", None, (Camera::default(),)).unwrap();
    add(&mut scene, camera, "CameraTrack", json!({"keys": [{}, {"position": [4, 0, 0], "duration": 4}]}));

    let shown = |scene: &Scene| ["hero/Hips", "hero/Hips/Arm", "Camera"].map(|path| local_x(scene, path));
    let (mut sought, mut playing) = (scene.fork(), Animator::new());
    (0..=90).for_each(|frame| playing.pose(&mut scene, f64::from(frame) / 30.0));
    Animator::new().pose(&mut sought, 3.0);
    assert_eq!(shown(&scene), shown(&sought));
    assert!(DVec3::from(shown(&scene)).abs_diff_eq(DVec3::new(2.5, 11.0, 3.0), 1e-9), "{:?}", shown(&scene));
    assert_eq!(playing.problems().count(), 0);
}

#[test]
fn a_live_machine_remembers_when_a_parameter_changed() {
    let (mut scene, mut animator) = (Scene::new(), Animator::live());
    let hero = place(&mut scene, figure(&[("Idle", 1.0, 0.0, 0.0), ("Run", 1.0, 8.0, 8.0)]));
    let states =
        json!([{"name": "Idle", "clips": [{"clip": "Idle"}]}, {"name": "Run", "clips": [{"clip": "Run"}]}]);
    let transitions = json!([{"to": "Run", "fade": 2, "conditions": [{"parameter": "go", "value": 0.5}]}]);
    add(
        &mut scene,
        hero,
        "StateMachine",
        json!({"parameters": [{"name": "go"}], "layers": [{"states": states, "transitions": transitions}]}),
    );
    animator.pose(&mut scene, 5.0);
    scene
        .world_mut()
        .edit()
        .update(hero, |machine: &mut StateMachine| *machine.parameter_mut("go").unwrap() = 1.0)
        .unwrap();
    animator.pose(&mut scene, 6.0);
    assert!((local_x(&scene, "hero/Hips") - 4.0).abs() < 0.05);
    assert_eq!(animator.status(hero)[0].state, 1);
}

fn baked_channels(scene: &Scene) -> Vec<BakedChannel> {
    let Film::Channels(channels) = bake(scene).unwrap().film else { panic!("a clip is the film") };
    channels
}

#[test]
fn a_straight_track_bakes_to_its_own_keys_and_a_loop_to_a_jump() {
    let mut scene = Scene::new();
    let camera = scene.world_mut().edit().spawn("Camera", None, (Camera::default(),)).unwrap();
    let keys = json!([{}, {"position": [4, 0, 0], "duration": 2}]);
    add(&mut scene, camera, "CameraTrack", json!({"wrap": "loop", "keys": keys}));
    let [moves] = &baked_channels(&scene)[..] else { panic!("only the place changes") };
    assert_eq!(
        (&moves.target, &moves.times[..]),
        (&BakedTarget::Entity(camera, Aspect::Translation), &[0.0, 2.0, 2.0][..])
    );
    assert_eq!(moves.values.iter().step_by(3).map(|x| *x as f32).collect::<Vec<_>>(), [0.0, 4.0, 0.0]);
}

#[test]
fn what_repeats_too_often_is_cut_short_with_a_warning_and_nothing_else_is() {
    let mut scene = Scene::new();
    for (name, seconds, wrap) in [("Fan", 1e-4, "loop"), ("Sun", 36_000.0, "once")] {
        let entity = scene.world_mut().edit().spawn(name, None, (Transform::IDENTITY,)).unwrap();
        let keys = json!([{"time": 0, "value": [0]}, {"time": seconds, "value": [1]}]);
        let track = json!({"property": "Transform.translation.x", "wrap": wrap, "keys": keys});
        add(&mut scene, entity, "Keyframes", json!({"tracks": [track]}));
    }
    let baked = bake(&scene).unwrap();
    assert!(matches!(&baked.warnings[..], [warning] if warning.starts_with("Fan repeats too often")));
    assert!(matches!(baked.film, Film::Channels(channels) if channels[1].times == [0.0, 36_000.0]));
}

/// A body that bobs and a leg that swings, once a second, while the clip carries both `pace` metres a second.
fn walker(seconds: u32, pace: f64, is_skinned: bool) -> asset::Model {
    let positions = vec![Vec3::new(-0.2, 0.0, 0.0), Vec3::new(0.2, 0.0, 0.0), Vec3::Y * 0.9];
    let mut data = asset::GeometryData {
        positions,
        normals: vec![Vec3::Z; 3],
        indices: vec![0, 1, 2],
        ..Default::default()
    };
    if is_skinned {
        (data.joints, data.weights) = (vec![[0; 4], [0; 4], [1; 4]], vec![glam::Vec4::X; 3]);
    }
    let geometry = Handle::new(asset::Geometry::new(data).unwrap());
    let primitives = vec![asset::Primitive::new(geometry, Handle::new(Material::default()))];
    let times: Vec<_> = (0..=seconds * 20).map(|key| f64::from(key) / 20.0).collect();
    let swing = |node, place: &dyn Fn(f64, f64) -> [f64; 3]| Channel {
        target: ChannelTarget::Translation { node },
        interpolation: Interpolation::Linear,
        values: times.iter().flat_map(|&time| place(time, time * std::f64::consts::TAU)).collect(),
        times: times.clone(),
    };
    let channels = vec![
        swing(0, &|time, angle| [pace * time, 0.9 + 0.05 * (2.0 * angle).sin(), 0.0]),
        swing(1, &|_, angle| [0.4 * angle.sin(), -0.9, 0.0]),
    ];
    let mesh = (!is_skinned).then_some(0);
    asset::Model {
        nodes: vec![
            Node { name: "Body".into(), mesh, ..Node::default() },
            Node { name: "Leg".into(), parent: Some(0), mesh, ..Node::default() },
            Node {
                name: "Skin".into(),
                mesh: is_skinned.then_some(0),
                skin: is_skinned.then_some(0),
                ..Node::default()
            },
        ]
        .into(),
        meshes: vec![Handle::new(asset::Mesh { primitives, ..Default::default() })],
        skins: vec![asset::Skin { joints: vec![1, 0], inverse_binds: vec![glam::DAffine3::IDENTITY; 2] }],
        animations: vec![asset::Animation { name: "Walk".into(), channels }],
        ..asset::Model::default()
    }
}

/// Where a camera that watches `target` from +Z meets the plane z = 0, at each of `times`.
fn watched(scene: &mut Scene, target: Entity, times: impl Iterator<Item = f64>) -> Vec<DVec3> {
    let camera = scene.world_mut().edit().spawn("Camera", None, (Camera::default(),)).unwrap();
    let key =
        json!({"position": [0, 1, 10], "look_at": scene.world().id(target).to_string(), "duration": 10});
    add(scene, camera, "CameraTrack", json!({"keys": [key, key]}));
    let mut animator = Animator::new();
    let seen = |time| {
        animator.pose(scene, time);
        let view = scene.view_of(camera).unwrap();
        view.position - view.forward() * view.position.z / view.forward().z
    };
    times.map(seen).collect()
}

#[test]
fn a_camera_follows_a_walker_and_not_its_stride() {
    let times = || (30..90).map(|frame| f64::from(frame) / 30.0);
    let assert_keeps_pace = |seen: Vec<DVec3>, slack: f64| {
        let spread =
            crate::Bounds::of_points(seen.iter().zip(times()).map(|(&at, time)| at - DVec3::X * 1.5 * time));
        assert!(spread.size().length() < slack, "{spread:?}");
        assert!(spread.centre().distance(DVec3::Y * 0.9) < 0.1, "{spread:?}");
    };
    let keys = json!([{"time": 0, "value": [0]}, {"time": 4, "value": [6]}]);
    let travel = json!({"tracks": [{"property": "Transform.translation.x", "keys": keys}]});
    for is_skinned in [false, true] {
        for (component, fields) in [
            ("Animation", json!({"wrap": "loop"})),
            ("StateMachine", json!({"layers": [{"states": [{"clips": [{}]}]}]})),
        ] {
            // On the spot, and carried along by the keys of a group.
            for path in
                ["Group", "Group/hero", if is_skinned { "Group/hero/Skin" } else { "Group/hero/Body" }]
            {
                let mut scene = Scene::new();
                let hero = place(&mut scene, walker(1, 0.0, is_skinned));
                let group = scene.world_mut().edit().spawn("Group", None, (Transform::IDENTITY,)).unwrap();
                _ = crate::reparent(&mut scene.world_mut().edit(), hero, Some(group)).unwrap();
                add(&mut scene, hero, component, fields.clone());
                add(&mut scene, group, "Keyframes", travel.clone());
                let target = scene.world().find(path).unwrap();
                assert_keeps_pace(watched(&mut scene, target, times()), 1e-6);
            }
        }
        let mut scene = Scene::new();
        let hero = place(&mut scene, walker(3, 1.5, is_skinned));
        assert_keeps_pace(watched(&mut scene, hero, times()), 0.005);
    }
}

#[test]
fn a_joint_deforms_only_the_skins_of_its_own_model_and_only_while_it_is_there() {
    let mut scene = Scene::new();
    let hero = place(&mut scene, walker(1, 0.0, true));
    let prefab = scene.world().base(hero).unwrap();
    scene.world_mut().edit().instantiate("twin", None, prefab).unwrap();
    scene.take_delta();
    let [leg, skin] = ["hero/Body/Leg", "hero/Skin"].map(|path| scene.world().find(path).unwrap());
    scene.world_mut().edit().set(leg, Transform::at(DVec3::X * 5.0)).unwrap();
    assert_eq!(scene.take_delta().instances.len(), 1);
    assert!(scene.bounds_of(skin).max.x > 5.0);
    scene.world_mut().edit().despawn(leg).unwrap();
    scene.update();
    assert!(scene.bounds_of(skin).max.x < 1.0);
}

#[test]
fn a_camera_follows_exactly_what_a_clip_moves_in_one_piece() {
    let mut scene = Scene::new();
    place(&mut scene, walker(1, 0.0, false));
    let leg = scene.world().find("hero/Body/Leg").unwrap();
    assert!(watched(&mut scene, leg, [0.25].into_iter())[0].abs_diff_eq(DVec3::new(0.4, 0.45, 0.0), 1e-6));
}
