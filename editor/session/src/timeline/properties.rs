//! Keying any number, vector, colour or rotation of an entity.

use longshot_ecs::{Edit, Entity, Error, Result};
use longshot_scene::timeline::{Easing, KeyedProperty, Keyframes, PropertyKey, PropertyTrack};

use crate::{CommandResult, Session};

/// Keys closer together than this many seconds are one key.
const SAME_TIME: f64 = 1e-6;

/// The property as the viewport shows it: keyed, unless it has just been set by hand.
pub fn shown_value(session: &Session, entity: Entity, property: &str) -> Result<KeyedProperty> {
    let world = session.active().world();
    let mut found = KeyedProperty::find(world, entity, property).map_err(Error::refused)?;
    if let Some(keyframes) =
        world.get::<Keyframes>(entity).filter(|_| !session.animator().holds(entity, property))
        && let Some(track) = keyframes.tracks.iter().find(|track| track.property == property)
    {
        found.value = found.sample(track, session.clock().time());
    }
    Ok(found)
}

/// Gives `property` the key `value` at `time`, in place of any that is there.
pub fn set_key(edit: &mut Edit, entity: Entity, property: &str, time: f64, value: Vec<f64>) -> Result<()> {
    let mut keyframes = edit.cloned::<Keyframes>(entity).unwrap_or_default();
    let index = keyframes.tracks.iter().position(|track| track.property == property).unwrap_or_else(|| {
        keyframes.tracks.push(PropertyTrack { property: property.into(), ..PropertyTrack::default() });
        keyframes.tracks.len() - 1
    });
    let keys = &mut keyframes.tracks[index].keys;
    match keys.iter_mut().find(|key| (key.time - time).abs() < SAME_TIME) {
        Some(key) => key.value = value,
        None => {
            let easing = keys.last().map_or(Easing::Natural, |last| last.easing);
            keys.insert(keys.partition_point(|key| key.time < time), PropertyKey { time, value, easing });
        }
    }
    edit.set(entity, keyframes)
}

/// Keys what is shown of each property at the playhead, in one undo step.
pub fn key_properties(session: &mut Session, properties: &[(Entity, &str)]) -> CommandResult {
    session.pose_scene();
    let values =
        properties.iter().map(|&(entity, property)| Ok(shown_value(session, entity, property)?.value));
    let (values, time) = (values.collect::<Result<Vec<_>>>()?, session.clock().time());
    session.active_mut().edit("Set key", |edit| {
        properties
            .iter()
            .zip(values)
            .try_for_each(|(&(entity, property), value)| set_key(edit, entity, property, time, value))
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
