use std::sync::Arc;

use longshot_ecs::{AssetRef, Edit, Prefab};
use serde_json::json;

use super::*;
use crate::asset::{Animation, Channel, ChannelTarget, Interpolation, Model, Node};
use crate::timeline::Animator;

/// A scene with the prefab of `Hips/Arm`, which both slide along X at a metre a second.
fn stage() -> (Scene, Entity) {
    let slide = |node| Channel {
        target: ChannelTarget::Translation { node },
        interpolation: Interpolation::Linear,
        times: vec![0.0, 4.0],
        values: vec![0.0, 0.0, 0.0, 4.0, 0.0, 0.0],
    };
    let node = |name: &str, parent| Node { name: name.into(), parent, ..Node::default() };
    let animations = vec![Animation { name: "Walk".into(), channels: vec![slide(0), slide(1)] }];
    let model =
        Model { nodes: vec![node("Hips", None), node("Arm", Some(0))], animations, ..Model::default() };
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
