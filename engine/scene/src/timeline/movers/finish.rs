//! What is laid over an entity's place last: its aim, its roll and its shake.

use glam::{DQuat, DVec3, EulerRot};
use longshot_animation::{Easing, trailing};
use longshot_ecs::Entity;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::trip::summed;
use super::whereabouts::Whereabouts;
use super::{LookAtTarget, Roll, Shake};
use crate::View;
use crate::components::Transform;
use crate::timeline::{parent_frame, point_in};

const GRAVITY: f64 = 9.81;
/// A turn is felt over this many seconds on either side, so that banking leads into it and has no jolts.
const BANKING_SECONDS: f64 = 0.5;
/// The frequency and the size of each part of a shake.
const OCTAVES: [(f64, f64); 3] = [(1.0, 1.0), (2.3, 0.4), (5.9, 0.12)];

/// `own` is the entity's Transform so far. The stage must be up to date.
pub(super) fn finished(all: Whereabouts, entity: Entity, mut own: Transform, time: f64) -> Transform {
    let scene = all.scene;
    let frame = parent_frame(scene, entity);
    let aim = scene
        .posed::<LookAtTarget>(entity)
        .and_then(|aim| point_in(&frame, aimed_at(all, entity, &aim, time)?));
    if let Some(point) = aim.filter(|&point| point != own.translation) {
        own.rotation = View::facing(point - own.translation);
    }
    if let Some(roll) = scene.posed::<Roll>(entity) {
        let right = Transform::from_affine(&frame).rotation * own.rotation * DVec3::X;
        let lean =
            if roll.banking == 0.0 { 0.0 } else { (pull(all, entity, time).dot(right) / GRAVITY).atan() };
        own.rotation *= DQuat::from_rotation_z(-roll.angle.to_radians() - lean * roll.banking);
    }
    if let Some(shake) = scene.posed::<Shake>(entity) {
        let phase =
            summed(all.animator.properties.get(&entity), "Shake.frequency", shake.frequency, 0.0, time);
        let [yaw, pitch, roll, x, y, z] = std::array::from_fn(|axis| waver(shake.seed, axis, phase));
        let angle = shake.angle.to_radians();
        own.translation += own.rotation * DVec3::new(x, y, z) * shake.distance;
        own.rotation *= DQuat::from_euler(EulerRot::YXZ, yaw * angle, pitch * angle, 0.5 * roll * angle);
    }
    own
}

fn aimed_at(all: Whereabouts, entity: Entity, aim: &LookAtTarget, time: f64) -> Option<DVec3> {
    let world = all.scene.world();
    let target = world.entity(aim.target).filter(|&target| !world.is_within(target, entity))?;
    let centre = all.animator.steady().centre_of(all.scene, target) + aim.offset;
    // The centre is taken to ride on the target, or on the figure that the target is the root of.
    let rider = |time| {
        let model = all.animator.models.get(&target);
        let drift =
            model.map_or(DVec3::ZERO, |model| model.travel_at(time, all.animator.properties.get(&target)));
        all.of(Some(target), time).transform_point3(drift)
    };
    Some(centre + (trailing(time, aim.damping, rider) - rider(time)))
}

/// The entity's level acceleration in the world.
fn pull(all: Whereabouts, entity: Entity, time: f64) -> DVec3 {
    let at = |side: f64| all.of(Some(entity), (time + side * BANKING_SECONDS).max(0.0)).translation;
    let [before, now, after] = [-1.0, 0.0, 1.0].map(at);
    let (way_in, way_out) = ((now - before).with_y(0.0), (after - now).with_y(0.0));
    // Only a change of direction counts, so it is level when it starts and stops, and where it is cut.
    let turn = way_out.normalize_or_zero() - way_in.normalize_or_zero();
    turn * way_in.length().min(way_out.length()) / BANKING_SECONDS.powi(2)
}

/// Smooth noise between about −1 and 1.
fn waver(seed: u32, axis: usize, phase: f64) -> f64 {
    let octave = |(index, &(frequency, size)): (usize, &(f64, f64))| {
        let stream = u64::from(seed) << 8 | (axis * OCTAVES.len() + index) as u64;
        let random =
            |cell: f64| xxh3_64_with_seed(&cell.to_le_bytes(), stream) as i64 as f64 / i64::MAX as f64;
        // Each stream has its own beat, or all would pass through zero together.
        let place = phase * frequency + 1.0 + random(0.5);
        let (cell, along) = (place.floor(), place.fract());
        let (from, to) = (random(cell) * along, random(cell + 1.0) * (along - 1.0));
        2.0 * size * (from + (to - from) * Easing::ExtraSmooth.apply(along))
    };
    OCTAVES.iter().enumerate().map(octave).sum()
}
