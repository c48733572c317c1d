//! Automatic keying: while it is on, a change by hand is keyed at the playhead, in the same undo step.

use glam::DVec3;
use longshot_ecs::{Edit, Entity, Result};
use longshot_scene::timeline::{KeyedProperty, Keyframes, keyable_properties};

use super::playhead::is_within;
use super::properties::{SAME_TIME, set_key, track_of};
use crate::{Command, Session};

pub(super) fn command() -> Command {
    let toggle = |session: &mut Session| {
        session.timeline.keys_automatically ^= true;
        let is_on = session.timeline.keys_automatically;
        session.notify(if is_on {
            "Every change is now keyed at the playhead"
        } else {
            "Automatic keying is off"
        });
        Ok(())
    };
    Command::new("auto_key", "Automatic Keying", toggle)
        .help("Key every change made with a gizmo or the Inspector, at the playhead.")
        .keys(&["Alt+I"])
        .checked(|session| session.timeline.keys_automatically)
}

/// The time to key changes at, if they are keyed.
pub(super) fn time(session: &Session) -> Option<f64> {
    (session.timeline.keys_automatically && !session.document.is_running()).then(|| session.clock().time())
}

/// The properties that a write to `path` may change, with their authored numbers. Those that have keys come first.
pub(super) fn touched(edit: &Edit, entity: Entity, path: &str) -> Vec<(String, Vec<f64>)> {
    let overlap = |a: &str, b: &str| is_within(a, b) || is_within(b, a);
    let keyframes = edit.cloned::<Keyframes>(entity).unwrap_or_default();
    let mut found: Vec<_> = keyframes.tracks.into_iter().map(|track| track.property).collect();
    found.retain(|keyed| overlap(keyed, path));
    let mut others = keyable_properties(edit, entity);
    others.retain(|other| overlap(other, path) && !found.iter().any(|keyed| overlap(keyed, other)));
    let authored =
        |property: String| Some((KeyedProperty::find(edit, entity, &property).ok()?.value, property));
    found.into_iter().chain(others).filter_map(authored).map(|(value, property)| (property, value)).collect()
}

/// Keys a property as it is authored now, or as `angles`, unless that is what was shown `before`.
pub(super) fn key(
    edit: &mut Edit,
    entity: Entity,
    (property, before): (&str, Vec<f64>),
    time: f64,
    angles: Option<DVec3>,
) -> Result<()> {
    let Ok(now) = KeyedProperty::find(edit, entity, property) else { return Ok(()) };
    let (track, angles) = (track_of(edit, entity, property), angles.filter(|_| now.is_rotation));
    let has_key = track.iter().flat_map(|track| &track.keys).any(|key| (key.time - time).abs() < SAME_TIME);
    let is_as_before = now.value.iter().zip(&before).all(|(a, b)| (a - b).abs() <= 1e-9 + 1e-14 * b.abs());
    // A drag that comes back to where it began must still undo its earlier frames.
    if is_as_before && !has_key && angles.is_none() {
        return Ok(());
    }
    // One key alone would change the whole film, and not only this moment.
    if track.is_none() {
        set_key(edit, entity, property, 0.0, before)?;
    }
    set_key(edit, entity, property, time, angles.map_or(now.value, |angles| angles.to_array().into()))
}
