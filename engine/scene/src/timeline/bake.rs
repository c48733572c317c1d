//! Camera tracks and keyed transforms as evenly spaced samples, for formats that have nothing better.

use longshot_ecs::{Component, Entity};

use super::{Animator, Keyframes};
use crate::Scene;
use crate::components::{Camera, Transform};

/// Longer timelines are sampled less often, to keep files of a sane size.
const MOST_SAMPLES: f64 = 100_000.0;

/// The authored motion of a scene. Imported clips are no part of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Baked {
    /// Seconds, from 0 to the end of the timeline.
    pub times: Vec<f64>,
    /// What moves.
    pub entities: Vec<BakedEntity>,
}

/// An entity at each of [`Baked::times`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BakedEntity {
    /// The entity, in the scene that was baked.
    pub entity: Entity,
    /// Relative to its parent. Each rotation is on the same side of the sphere as the one before.
    pub transforms: Vec<Transform>,
    /// A camera's vertical field of view in degrees, zoom applied; empty for anything else.
    pub fovs: Vec<f64>,
}

/// Samples what is keyed in `scene` about `per_second` times a second. The scene is left as it is.
pub fn bake(scene: &Scene, per_second: f64) -> Baked {
    let world = scene.world();
    let moves = |keyframes: &Keyframes| {
        let component = |track: &super::PropertyTrack| track.property.split('.').next().map(str::to_owned);
        keyframes
            .tracks
            .iter()
            .filter_map(component)
            .any(|name| name == Transform::NAME || name == Camera::NAME)
    };
    let mut moving: Vec<Entity> = Vec::new();
    moving.extend(
        world
            .query::<(Entity, &Keyframes)>()
            .iter()
            .filter(|(_, keys)| moves(keys))
            .map(|(entity, _)| entity),
    );
    moving.extend(
        world
            .query::<(Entity, &super::CameraTrack)>()
            .iter()
            .filter(|(_, track)| !track.keys.is_empty())
            .map(|(entity, _)| entity),
    );
    moving.sort_by_cached_key(|entity| world.path(*entity));
    moving.dedup();
    if moving.is_empty() {
        return Baked::default();
    }

    let (mut copy, mut animator) = (scene.fork(), Animator::new());
    animator.pose(&mut copy, 0.0);
    let duration = animator.duration();
    let steps = (duration * per_second).ceil().clamp(0.0, MOST_SAMPLES) as u32;
    let mut baked = Baked {
        times: (0..=steps).map(|step| duration * f64::from(step) / f64::from(steps.max(1))).collect(),
        entities: moving
            .into_iter()
            .map(|entity| BakedEntity { entity, transforms: Vec::new(), fovs: Vec::new() })
            .collect(),
    };
    for &time in &baked.times {
        // At the very end a looping track is back at its start, and the last step would sweep the whole way there.
        animator.pose(&mut copy, time.min(duration.next_down()).max(0.0));
        for BakedEntity { entity, transforms, fovs } in &mut baked.entities {
            let mut transform = copy.posed::<Transform>(*entity).map_or(Transform::IDENTITY, |posed| *posed);
            if transforms.last().is_some_and(|last| last.rotation.dot(transform.rotation) < 0.0) {
                transform.rotation = -transform.rotation;
            }
            transforms.push(transform);
            fovs.extend(copy.posed::<Camera>(*entity).map(|camera| camera.zoomed_fov()));
        }
    }
    baked
}
