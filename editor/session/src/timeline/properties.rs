//! Keying any number, vector, colour or rotation of an entity.

use glam::{DQuat, DVec3};
use longshot_ecs::{Edit, Entity, Error, Result, World};
use longshot_scene::timeline::{
    Easing, KeyedProperty, Keyframes, PropertyKey, PropertyTrack, Tangents, angles_near, rotation_of,
};

use super::camera_pose::{self, CameraPose};
use super::turns::keyed_angles;
pub use super::turns::shown_angles;
use crate::{CommandResult, Session};

/// Keys closer together than this many seconds are one key.
pub const SAME_TIME: f64 = 1e-6;

/// The property as the viewport shows it: keyed, unless it has just been set by hand.
pub fn shown_value(session: &Session, entity: Entity, property: &str) -> Result<KeyedProperty> {
    let world = session.active().world();
    let mut found = KeyedProperty::find(world, entity, property).map_err(Error::refused)?;
    if let Some(pose) = flown_pose(session, entity, property) {
        found.value = pose.numbers(property);
    } else if let Some(keyframes) =
        world.get::<Keyframes>(entity).filter(|_| !session.animator().holds(entity, property))
        && let Some(track) = keyframes.tracks.iter().find(|track| track.property == property)
    {
        found.value = found.sample(track, session.clock().time());
    }
    Ok(found)
}

/// The camera's pose, if its track overrules `property`.
fn flown_pose(session: &Session, entity: Entity, property: &str) -> Option<CameraPose> {
    let is_flown = camera_pose::flown(session.active().world(), entity).contains(&property);
    is_flown.then(|| CameraPose::of(session, entity)).flatten()
}

/// A copy of the keys of `property`, if it has any.
pub(super) fn track_of(world: &World, entity: Entity, property: &str) -> Option<PropertyTrack> {
    world.get::<Keyframes>(entity)?.tracks.iter().find(|track| track.property == property).cloned()
}

/// The track of `property`, which is added if there is none.
pub(super) fn track_mut<'k>(keyframes: &'k mut Keyframes, property: &str) -> &'k mut PropertyTrack {
    let index = keyframes.tracks.iter().position(|track| track.property == property).unwrap_or_else(|| {
        keyframes.tracks.push(PropertyTrack { property: property.into(), ..PropertyTrack::default() });
        keyframes.tracks.len() - 1
    });
    &mut keyframes.tracks[index]
}

/// Tracks without keys go, and so does an empty component.
pub(super) fn store(edit: &mut Edit, entity: Entity, mut keyframes: Keyframes) -> Result<()> {
    keyframes.tracks.retain(|track| !track.keys.is_empty());
    if keyframes.tracks.is_empty() { edit.remove::<Keyframes>(entity) } else { edit.set(entity, keyframes) }
}

/// Gives `property` the key `value` at `time`, in place of any that is there. A rotation may be given as angles.
pub fn set_key(edit: &mut Edit, entity: Entity, property: &str, time: f64, value: Vec<f64>) -> Result<()> {
    let found = KeyedProperty::find(edit, entity, property).ok();
    let mut keyframes = edit.cloned::<Keyframes>(entity).unwrap_or_default();
    let track = track_mut(&mut keyframes, property);
    match found.filter(|found| found.is_rotation && found.takes(&value)) {
        Some(found) => put_rotation(&found, track, time, value),
        None => put_key(track, time, value),
    }
    edit.set(entity, keyframes)
}

/// A new key is shaped like the one before it.
fn put_key(track: &mut PropertyTrack, time: f64, value: Vec<f64>) {
    let keys = &mut track.keys;
    if let Some(key) = keys.iter_mut().find(|key| (key.time - time).abs() < SAME_TIME) {
        return key.value = value;
    }
    let at = keys.partition_point(|key| key.time < time);
    let easing = keys.get(at).or(keys.last()).map_or(Easing::Natural, |like| like.easing);
    let is_smooth = keys.get(at.saturating_sub(1)).is_some_and(|like| like.tangents != Tangents::Eased);
    let tangents = if is_smooth { Tangents::Smooth } else { Tangents::Eased };
    keys.insert(at, PropertyKey { time, value, easing, tangents });
}

/// A track of quaternions stays one until a key is further from its neighbour than the shortest way.
fn put_rotation(property: &KeyedProperty, track: &mut PropertyTrack, time: f64, value: Vec<f64>) {
    let (rotation, angles) = if let [x, y, z] = value[..] {
        (rotation_of(DVec3::new(x, y, z)), DVec3::new(x, y, z))
    } else {
        let rotation = DQuat::from_slice(&value);
        (rotation, angles_near(rotation.normalize(), keyed_angles(property, track, time).unwrap_or_default()))
    };
    let mut by_angles = track.clone();
    by_angles.use_angles();
    put_key(&mut by_angles, time, angles.to_array().into());
    let has_angles = track.keys.iter().any(|key| key.value.len() == 3);
    put_key(track, time, rotation.to_array().into());
    let mut shortest = track.clone();
    shortest.use_angles();
    let numbers = |track: &PropertyTrack| Vec::from_iter(track.keys.iter().flat_map(|key| key.value.clone()));
    if has_angles || numbers(&shortest).iter().zip(numbers(&by_angles)).any(|(a, b)| (a - b).abs() > 1e-4) {
        *track = by_angles;
    }
}

/// Hides the selection from the playhead on or, if the entity selected last is hidden there, shows it.
pub(super) fn switch_visibility(session: &mut Session) -> CommandResult {
    const VISIBLE: &str = KeyedProperty::VISIBLE;
    let (world, time) = (session.active().world(), session.clock().time());
    let entities: Vec<_> = session.selection.ids().filter_map(|id| world.entity(id)).collect();
    let shown = shown_value(session, *entities.last().ok_or("nothing is selected")?, VISIBLE)?.value[0];
    session.active_mut().edit("Key visibility", |edit| {
        entities.iter().try_for_each(|&entity| {
            if track_of(edit, entity, VISIBLE).is_none() {
                set_key(edit, entity, VISIBLE, 0.0, vec![1.0])?;
            }
            set_key(edit, entity, VISIBLE, time, vec![f64::from(shown < 0.5)])
        })
    })?;
    session.pose_scene();
    session.notify(format!("{} from {time:.2} s", if shown < 0.5 { "Shown" } else { "Hidden" }));
    Ok(())
}

/// Keys what is shown of each property at the playhead, in one undo step.
pub fn key_properties(session: &mut Session, properties: &[(Entity, &str)]) -> CommandResult {
    session.pose_scene();
    let values = properties.iter().map(|&(entity, property)| {
        let shown = shown_value(session, entity, property)?.value;
        Ok(shown_angles(session, entity, property).map_or(shown, |angles| angles.to_array().into()))
    });
    let (values, time) = (values.collect::<Result<Vec<_>>>()?, session.clock().time());
    let poses: Vec<_> =
        properties.iter().map(|&(entity, property)| flown_pose(session, entity, property)).collect();
    session.active_mut().edit("Set key", |edit| {
        properties.iter().zip(values).zip(poses).try_for_each(|((&(entity, property), value), pose)| {
            match pose {
                Some(pose) => pose.key(edit, entity).map(drop),
                None => set_key(edit, entity, property, time, value),
            }
        })
    })?;
    session.pose_scene();
    Ok(())
}

/// Changes an entity's keys in one undo step. Tracks left without keys go, and so does an empty component.
pub fn edit_keyframes(
    session: &mut Session,
    entity: Entity,
    name: &str,
    change: impl FnOnce(&mut Keyframes),
) -> CommandResult {
    let mut keyframes = session.active().world().cloned::<Keyframes>(entity).unwrap_or_default();
    change(&mut keyframes);
    session.active_mut().edit(name, |edit| store(edit, entity, keyframes))?;
    session.pose_scene();
    Ok(())
}
