//! Keying any number, vector, colour or rotation of an entity.

use longshot_ecs::{Edit, Entity, Error, Result};
use longshot_scene::timeline::{Easing, KeyedProperty, Keyframes, PropertyKey, PropertyTrack};

use super::camera_pose::{self, CameraPose};
use crate::{CommandResult, Session};

/// Keys closer together than this many seconds are one key.
pub(super) const SAME_TIME: f64 = 1e-6;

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

/// Gives `property` the key `value` at `time`, in place of any that is there.
pub fn set_key(edit: &mut Edit, entity: Entity, property: &str, time: f64, value: Vec<f64>) -> Result<()> {
    put_key(edit, entity, property, time, value, None).map(drop)
}

/// As [`set_key`], and gives the key's index. Without an `easing` it keeps its own, or takes the last key's.
pub(super) fn put_key(
    edit: &mut Edit,
    entity: Entity,
    property: &str,
    time: f64,
    value: Vec<f64>,
    easing: Option<Easing>,
) -> Result<usize> {
    let mut keyframes = edit.cloned::<Keyframes>(entity).unwrap_or_default();
    let index = keyframes.tracks.iter().position(|track| track.property == property).unwrap_or_else(|| {
        keyframes.tracks.push(PropertyTrack { property: property.into(), ..PropertyTrack::default() });
        keyframes.tracks.len() - 1
    });
    let keys = &mut keyframes.tracks[index].keys;
    let at = keys.iter().position(|key| (key.time - time).abs() < SAME_TIME).unwrap_or_else(|| {
        let easing = keys.last().map_or(Easing::Natural, |last| last.easing);
        let at = keys.partition_point(|key| key.time < time);
        keys.insert(at, PropertyKey { time, value: Vec::new(), easing });
        at
    });
    keys[at] = PropertyKey { value, easing: easing.unwrap_or(keys[at].easing), ..keys[at] };
    edit.set(entity, keyframes).map(|()| at)
}

/// Keys what is shown of each property at the playhead, in one undo step.
pub fn key_properties(session: &mut Session, properties: &[(Entity, &str)]) -> CommandResult {
    session.pose_scene();
    let values =
        properties.iter().map(|&(entity, property)| Ok(shown_value(session, entity, property)?.value));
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
    keyframes.tracks.retain(|track| !track.keys.is_empty());
    session.active_mut().edit(name, |edit| {
        if keyframes.tracks.is_empty() {
            edit.remove::<Keyframes>(entity)
        } else {
            edit.set(entity, keyframes)
        }
    })?;
    session.pose_scene();
    Ok(())
}
