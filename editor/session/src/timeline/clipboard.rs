//! Copying, pasting and duplicating keys. They travel as text, as entities do.

use longshot_ecs::{Range, Reflect, Uuid, Value};
use longshot_scene::timeline::{CameraKey, KeyedProperty, PropertyKey};
use serde::{Deserialize, Serialize};

use super::properties::SAME_TIME;
use super::selected::{self, NO_KEY};
use super::sheet::{AnyKey, Sheet, TrackRef};
use super::track;
use crate::{CommandError, CommandResult, Request, Session};

/// How many seconds after the last key of a property its duplicate goes.
const PROPERTY_GAP: f64 = 1.0;

#[derive(Serialize, Deserialize)]
struct Copied {
    #[serde(rename = "longshot_keys")]
    keys: Vec<CopiedKey>,
}

#[derive(Serialize, Deserialize)]
struct CopiedKey {
    entity: Uuid,
    /// `None` for a camera key.
    property: Option<String>,
    /// From the first of those copied.
    time: f64,
    key: Value,
}

/// The selection's revision when keys were last copied. What is selected after that is to take them.
#[derive(Default)]
pub(super) struct CopiedAt(Option<u64>);

fn counted(keys: usize) -> String {
    if keys == 1 { "the key".into() } else { format!("{keys} keys") }
}

pub(super) fn copy(session: &mut Session) -> CommandResult {
    let sheet = selected::sheet(session)?;
    let first = *sheet.span().ok_or(NO_KEY)?.start();
    let keys = sheet.chosen().map(|(track, time, key)| CopiedKey {
        entity: track.entity,
        property: track.property.clone(),
        time: time - first,
        key: match key {
            AnyKey::Camera(key) => key.to_value(),
            AnyKey::Property(key) => key.to_value(),
        },
    });
    let copied = Copied { keys: keys.collect() };
    session.ask(Request::SetClipboard(serde_json::to_string(&copied)?));
    session.timeline.copied_at.0 = Some(session.selection.revision());
    session.notify(format!("Copied {}, to paste at the playhead", counted(copied.keys.len())));
    Ok(())
}

/// The copies of keys at one time go halfway to the next key. Any others go after the last of those selected.
pub(super) fn duplicate(session: &mut Session) -> CommandResult {
    let (own, world) = (selected::sheet(session)?, session.active().world());
    let (first, last) = own.span().ok_or(NO_KEY)?.into_inner();
    let later =
        own.chosen().flat_map(|(track, ..)| track.times(world)).filter(|time| *time > last + SAME_TIME);
    let next = later.reduce(f64::min).filter(|_| last - first < SAME_TIME);
    let flies = own.chosen().any(|(track, ..)| track.property.is_none());
    let gap = if flies { CameraKey::DEFAULT_DURATION } else { PROPERTY_GAP };
    let start = next.map_or(last + gap, |next| last.midpoint(next));
    let mut sheet = Sheet::default();
    own.chosen().for_each(|(track, time, key)| sheet.put(world, track, start + time - first, key.clone()));
    selected::write(session, "Duplicate keys", sheet)?;
    session.seek(start);
    Ok(())
}

/// `None` if `text` holds no keys.
pub(super) fn paste(session: &mut Session, text: &str) -> Option<CommandResult> {
    let (copied, time) = (serde_json::from_str::<Copied>(text).ok()?, session.clock().time());
    let pasted =
        place(session, &copied.keys, time).and_then(|sheet| selected::write(session, "Paste keys", sheet));
    Some(pasted.map(|()| session.notify(format!("Pasted {} at {time:.2} s", counted(copied.keys.len())))))
}

fn read<T: Reflect>(value: &Value) -> Result<T, CommandError> {
    let key = T::from_value(value)?;
    key.check(Range::ANY)?;
    Ok(key)
}

/// The keys of one entity can go to others. Those of several go back where they came from.
fn place(session: &Session, keys: &[CopiedKey], start: f64) -> Result<Sheet, CommandError> {
    let (world, mut sheet) = (session.active().world(), Sheet::default());
    let is_reselected = session.timeline.copied_at.0 != Some(session.selection.revision());
    let is_of_one = keys.iter().all(|key| key.entity == keys[0].entity);
    for CopiedKey { entity, property, time, key } in keys {
        let (own, moves) =
            (world.entity(*entity), is_of_one && (is_reselected || world.entity(*entity).is_none()));
        let takers: Vec<_> = match property {
            None if moves || (is_of_one && selected::is_picked(session)) => {
                track::current_camera(session).into_iter().collect()
            }
            Some(_) if moves && !session.selection.is_empty() => {
                session.selection.ids().filter_map(|id| world.entity(id)).collect()
            }
            _ => own.into_iter().collect(),
        };
        if takers.is_empty() {
            return Err("select the entity that is to take the keys".into());
        }
        for taker in takers {
            let key = match property {
                None => AnyKey::Camera(read(key)?),
                Some(property) => {
                    let (key, name) = (read::<PropertyKey>(key)?, world.name(taker));
                    let found = KeyedProperty::find(world, taker, property)
                        .map_err(|why| format!("{name}: {why}"))?;
                    if !found.takes(&key.value) {
                        let width = found.value.len();
                        return Err(format!("{name}: a key of {property} needs {width} numbers").into());
                    }
                    AnyKey::Property(key)
                }
            };
            let track = TrackRef { entity: world.id(taker), property: property.clone() };
            sheet.put(world, &track, start + time.max(0.0), key);
        }
    }
    Ok(sheet)
}
