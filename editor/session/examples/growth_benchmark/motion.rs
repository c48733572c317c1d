//! Posing, and exporting what moves.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec3;
use longshot_ecs::{AssetRef, Entity, EntityRef};
use longshot_formats::Progress;
use longshot_scene::Scene;
use longshot_scene::components::{Block, Camera, Transform};
use longshot_scene::timeline::{
    Animator, CameraKey, CameraTrack, Easing, Keyframes, LookAt, PathShape, PropertyKey, PropertyTrack, Wrap,
};

use crate::character::{character, crowd};
use crate::{Bench, Job, Outcome};

pub(crate) const JOBS: &[Job] = &[
    Job { name: "Export a smooth look-at track, by keys", size: 30, run: |b, n| export(b, orbit(n)?) },
    Job {
        name: "Export a track that looks at many things, by keys",
        size: 30,
        run: |b, n| export(b, tour(n)?),
    },
    Job { name: "Export keyed Blocks, by Blocks", size: 100, run: |b, n| export(b, keyed_blocks(n)?) },
    Job { name: "Export a crowd, by characters", size: 30, run: |b, n| export(b, crowd(n, 1)?) },
    Job { name: "Export a watched crowd, by cameras", size: 20, run: |b, n| export(b, watched_crowd(n)?) },
    Job { name: "Export keyed materials, by materials", size: 100, run: |b, n| export(b, crowd(2, n)?) },
    Job { name: "Play a smooth look-at track, by keys", size: 30, run: |_, n| play(orbit(n)?, 30 * n) },
    Job { name: "Play a crowd, by characters", size: 100, run: |_, n| play(crowd(n, 1)?, 30) },
    Job { name: "Play keyed materials, by materials", size: 100, run: |_, n| play(crowd(1, n)?, 30) },
    Job { name: "Add a character, by times", size: 100, run: |_, n| add_characters(n) },
];

fn export(bench: &mut Bench, mut scene: Scene) -> Outcome<Duration> {
    scene.update();
    let path = bench.folder.path().join("out.glb");
    bench.time(|_| Ok(longshot_formats::export(&scene, &path, &Progress::default()).map(drop)?))
}

fn play(mut scene: Scene, frames: usize) -> Outcome<Duration> {
    let (mut animator, start) = (Animator::new(), Instant::now());
    (0..frames).for_each(|frame| animator.pose(&mut scene, frame as f64 / 30.0));
    Ok(start.elapsed())
}

/// The scene is posed after each.
fn add_characters(times: usize) -> Outcome<Duration> {
    let (mut scene, mut animator) = (Scene::new(), Animator::new());
    let prefab = scene.add_model(AssetRef::new("character.glb"), Arc::new(character(1)?))?;
    let start = Instant::now();
    for _ in 0..times {
        scene.world_mut().edit().instantiate("Character", None, prefab)?;
        animator.pose(&mut scene, 0.5);
    }
    Ok(start.elapsed())
}

/// A camera that circles the origin, a key a second.
fn add_camera(scene: &mut Scene, targets: impl Iterator<Item = LookAt>) -> Outcome {
    let key = |(index, target): (usize, LookAt)| {
        let position = DVec3::new((index as f64).cos(), 0.4, (index as f64).sin()) * 5.0;
        CameraKey {
            position,
            look_at: Some(target),
            duration: 1.0,
            path: PathShape::Smooth,
            ..CameraKey::default()
        }
    };
    let track = CameraTrack { keys: targets.enumerate().map(key).collect(), wrap: Wrap::Once };
    scene.world_mut().edit().spawn("Camera", None, (Transform::IDENTITY, Camera::default(), track))?;
    Ok(())
}

fn look_at(scene: &Scene, entity: Entity) -> LookAt {
    LookAt::Entity(EntityRef(scene.world().id(entity)))
}

fn orbit(keys: usize) -> Outcome<Scene> {
    let mut scene = Scene::new();
    add_camera(&mut scene, std::iter::repeat_n(LookAt::Point(DVec3::ZERO), keys))?;
    Ok(scene)
}

fn tour(keys: usize) -> Outcome<Scene> {
    let (mut scene, mut targets) = (Scene::new(), Vec::new());
    for _ in 0..keys {
        let block = scene.world_mut().edit().spawn("Block", None, (Transform::IDENTITY, Block::default()))?;
        targets.push(look_at(&scene, block));
    }
    add_camera(&mut scene, targets.into_iter())?;
    Ok(scene)
}

/// No two have a key at the same time.
fn keyed_blocks(count: usize) -> Outcome<Scene> {
    let mut scene = Scene::new();
    for index in 0..count {
        let key = |time| PropertyKey {
            time: time + index as f64 / count as f64,
            value: vec![time],
            easing: Easing::Natural,
            ..PropertyKey::default()
        };
        let keys = [0.0, 1.0, 2.0].map(key).into();
        let tracks =
            vec![PropertyTrack { property: "Transform.translation.y".into(), wrap: Wrap::Once, keys }];
        scene.world_mut().edit().spawn(
            "Block",
            None,
            (Transform::IDENTITY, Block::default(), Keyframes { tracks }),
        )?;
    }
    Ok(scene)
}

fn watched_crowd(count: usize) -> Outcome<Scene> {
    let mut scene = crowd(count, 1)?;
    let characters = scene.world().roots().iter().filter(|&&root| !scene.world().is_template(root));
    for target in Vec::from_iter(characters.map(|&character| look_at(&scene, character))) {
        add_camera(&mut scene, [target; 2].into_iter())?;
    }
    Ok(scene)
}
