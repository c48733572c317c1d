//! The whole turns of a rotation that was set by hand. A quaternion forgets them, and a key must not.

use glam::{DQuat, DVec3};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::timeline::{Channel, KeyedProperty, PropertyTrack, angles_near, rotation_of};
use rustc_hash::FxHashMap;

use super::properties::{shown_value, track_of};
use crate::Session;

/// The angles that rotations were given last, and the playhead's time then.
#[derive(Default)]
pub(super) struct Turns(FxHashMap<(Uuid, String), (DVec3, f64)>);

/// The angles that `track` gives a rotation at `time`.
pub(super) fn keyed_angles(property: &KeyedProperty, track: &PropertyTrack, time: f64) -> Option<DVec3> {
    Some(Channel::new(property, track).ok()?.plot(time)?.truncate())
}

/// A rotation as it is shown, in degrees about X, Y and Z. `None` if the property is no rotation.
pub fn shown_angles(session: &Session, entity: Entity, property: &str) -> Option<DVec3> {
    let shown = shown_value(session, entity, property).ok().filter(|shown| shown.is_rotation)?;
    let rotation = DQuat::from_slice(&shown.value).normalize();
    let (keyed, given) = known(session, entity, property, &shown);
    let is_held = keyed.is_none() || session.animator().holds(entity, property);
    let given = given.filter(|given| is_held && rotation_of(*given).dot(rotation).abs() > 1.0 - 1e-12);
    Some(given.unwrap_or_else(|| angles_near(rotation, keyed.unwrap_or_default())))
}

/// The angles that its keys give it, and those that it was given by hand since the playhead last moved it.
fn known(
    session: &Session,
    entity: Entity,
    path: &str,
    found: &KeyedProperty,
) -> (Option<DVec3>, Option<DVec3>) {
    let (world, now) = (session.active().world(), session.clock().time());
    let keyed = track_of(world, entity, path).and_then(|track| keyed_angles(found, &track, now));
    let given = session.timeline.turns.0.get(&(world.id(entity), path.to_owned()));
    (keyed, given.filter(|(_, then)| keyed.is_none() || *then == now).map(|(angles, _)| *angles))
}

/// Notes that a rotation was set: to `typed` angles, or else by a small step from where it was, as in a drag.
pub(super) fn note(session: &mut Session, entity: Entity, property: &str, typed: Option<DVec3>) {
    let world = session.active().world();
    let Some(found) = KeyedProperty::find(world, entity, property).ok().filter(|found| found.is_rotation)
    else {
        return;
    };
    let (keyed, given) = known(session, entity, property, &found);
    let before = given.filter(|_| session.animator().holds(entity, property)).or(keyed).unwrap_or_default();
    let angles = typed.unwrap_or_else(|| angles_near(DQuat::from_slice(&found.value).normalize(), before));
    let (key, now) = ((world.id(entity), property.to_owned()), session.clock().time());
    session.timeline.turns.0.insert(key, (angles, now));
}
