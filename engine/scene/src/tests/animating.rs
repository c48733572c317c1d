use std::sync::Arc;

use longshot_ecs::{AssetRef, Edit, Prefab};
use serde_json::json;

use super::*;
use crate::asset::{
    Animation, Channel, ChannelTarget, Geometry, GeometryData, Handle, Interpolation, Material, Mesh, Model,
    Node, Primitive, Skin,
};
use crate::timeline::Animator;

/// A scene with the prefab of `Hips/Arm`, which both slide along X at a metre a second, and their `Skin`.
fn stage() -> (Scene, Entity) {
    let slide = |node| Channel {
        target: ChannelTarget::Translation { node },
        interpolation: Interpolation::Linear,
        times: vec![0.0, 4.0],
        values: vec![0.0, 0.0, 0.0, 4.0, 0.0, 0.0],
    };
    let node = |name: &str, parent| Node { name: name.into(), parent, ..Node::default() };
    let animations = vec![Animation { name: "Walk".into(), channels: vec![slide(0), slide(1)] }];
    let triangle = GeometryData {
        positions: glam::Vec3::AXES.into(),
        normals: vec![glam::Vec3::Z; 3],
        indices: vec![0, 1, 2],
        joints: vec![[1; 4]; 3],
        weights: vec![glam::Vec4::X; 3],
        ..GeometryData::default()
    };
    let primitive =
        Primitive::new(Handle::new(Geometry::new(triangle).unwrap()), Handle::new(Material::default()));
    let model = Model {
        nodes: vec![
            node("Hips", None),
            node("Arm", Some(0)),
            Node { mesh: Some(0), skin: Some(0), ..node("Skin", None) },
        ]
        .into(),
        meshes: vec![Handle::new(Mesh { primitives: vec![primitive], ..Mesh::default() })],
        skins: vec![Skin { joints: vec![0, 1], inverse_binds: Vec::new() }],
        animations,
        ..Model::default()
    };
    let mut scene = Scene::new();
    let prefab = scene.add_model(AssetRef::new("/hero.glb"), Arc::new(model)).unwrap();
    (scene, prefab)
}

#[test]
fn adding_a_model_poses_no_other() {
    let ((mut scene, prefab), mut animator) = (stage(), Animator::new());
    let add_one = |_| {
        let before = scene.entities_visited();
        let hero = scene.world_mut().edit().instantiate("Hero", None, prefab).unwrap();
        animator.pose(&mut scene, 3.0);
        assert_eq!(scene.world_transform(scene.world().children(hero)[0]).translation.x, 3.0);
        scene.entities_visited() - before
    };
    let visited: Vec<_> = (0..50).map(add_one).collect();
    assert_eq!(visited[49], visited[1]);
}

#[test]
fn one_edit_in_a_crowd_costs_what_it_does_among_five() {
    let costs = |crowd: usize| {
        let ((mut scene, prefab), mut animator) = (stage(), Animator::new());
        (0..crowd).for_each(|_| _ = scene.world_mut().edit().instantiate("Hero", None, prefab).unwrap());
        animator.pose(&mut scene, 3.0);
        scene.take_delta();
        ["Hero 2", "Hero 3/Hips", "Hero 4/Hips/Arm"].map(|path| {
            let before = (scene.entities_visited(), scene.meshes_posed(), animator.programme());
            let (entity, scale) = (scene.world().lookup(path).unwrap(), json!({"scale": [2, 2, 2]}));
            scene.world_mut().edit().set_component(entity, "Transform", &scale).unwrap();
            animator.pose(&mut scene, 3.0);
            let delta = scene.take_delta();
            assert_eq!((scene.meshes_posed() - before.1, animator.programme()), (1, before.2));
            (scene.entities_visited() - before.0, delta.instances.len() + delta.moved.len())
        })
    };
    assert_eq!(costs(5000), costs(5));
}

#[test]
fn an_animator_that_follows_edits_poses_as_a_new_one_does() {
    let ((mut scene, prefab), mut animator) = (stage(), Animator::new());
    let (mut random, mut history) = (fastrand::Rng::with_seed(1), Vec::new());
    let keys = json!([{"value": [0]}, {"time": 4, "value": [8]}]);
    let rise = json!({"tracks": [{"property": "Transform.translation.y", "keys": keys}]});
    for step in 0..400 {
        let all: Vec<_> =
            scene.world().iter().filter(|&entity| !scene.world().is_within(entity, prefab)).collect();
        let (kind, chosen) = (random.u8(..9), random.choice(all));
        let change = |edit: &mut Edit| match (kind, chosen) {
            (0 | 1, _) | (_, None) => {
                edit.instantiate("Hero", chosen.filter(|_| step % 3 == 0), prefab).map(drop)
            }
            (2, Some(entity)) => edit.set_component(entity, "Keyframes", &rise),
            (3, Some(entity)) => edit.remove_component(entity, "Keyframes"),
            (4, Some(entity)) => crate::file::duplicate(edit, &[entity]).map(drop),
            (5, Some(entity)) if step % 4 == 0 => edit.set(entity, Prefab),
            (_, Some(entity)) => edit.despawn(entity),
        };
        match history.pop_if(|_| kind == 8) {
            Some(undo) => drop(scene.world_mut().replay(undo).unwrap()),
            None => history.extend(scene.world_mut().transaction(change).map(|((), undo)| undo)),
        }
        animator.pose(&mut scene, 3.0);
        let mut fresh = scene.fork();
        Animator::new().pose(&mut fresh, 3.0);
        for entity in scene.world().iter().filter(|&entity| !scene.world().is_template(entity)) {
            let path = scene.world().path(entity);
            assert_eq!(scene.world_transform(entity), fresh.world_transform(entity), "step {step}: {path}");
        }
    }
}
