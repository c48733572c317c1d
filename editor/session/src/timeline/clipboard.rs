//! Copying, pasting and duplicating keys. They travel as text, as entities do.

use longshot_ecs::{Entity, Error, Range, Reflect, Uuid, Value};
use longshot_scene::timeline::{CameraKey, CameraTrack, KeyedProperty, Keyframes, PropertyKey};
use serde::{Deserialize, Serialize};

use super::properties::{self, SAME_TIME};
use super::selected::{self, Key, NO_KEY, PropertyFocus};
use super::track;
use crate::{CommandError, CommandResult, Request, Session};

/// How many seconds after the last key of a property its duplicate goes.
const PROPERTY_GAP: f64 = 1.0;

#[derive(Serialize, Deserialize)]
enum Copied {
    #[serde(rename = "longshot_camera_key")]
    Camera(Value),
    #[serde(rename = "longshot_key")]
    Property { entity: Uuid, property: String, key: Value },
}

/// The selected key, and a time for its duplicate: halfway to the next key, or after the last.
fn read_selected(session: &Session) -> Option<(Copied, f64)> {
    let world = session.active().world();
    let (copied, times, index, gap): (_, Vec<f64>, _, _) = match selected::key(session)? {
        Key::Camera(camera, index) => {
            let track = world.get::<CameraTrack>(camera)?;
            (
                Copied::Camera(track.keys[index].to_value()),
                track.times().collect(),
                index,
                CameraKey::DEFAULT_DURATION,
            )
        }
        Key::Property(entity, property, index) => {
            let keyframes = world.get::<Keyframes>(entity)?;
            let keys = &keyframes.tracks.iter().find(|track| track.property == property)?.keys;
            let copied = Copied::Property { entity: world.id(entity), property, key: keys[index].to_value() };
            (copied, keys.iter().map(|key| key.time).collect(), index, PROPERTY_GAP)
        }
    };
    let own = times[index];
    let next = times.into_iter().filter(|time| *time > own + SAME_TIME).reduce(f64::min);
    Some((copied, next.map_or(own + gap, |next| own.midpoint(next))))
}

pub(super) fn copy(session: &mut Session) -> CommandResult {
    let (copied, _) = read_selected(session).ok_or(NO_KEY)?;
    session.ask(Request::SetClipboard(serde_json::to_string(&copied)?));
    session.notify("Copied the key. Paste puts it at the playhead");
    Ok(())
}

pub(super) fn duplicate(session: &mut Session) -> CommandResult {
    let (copied, time) = read_selected(session).ok_or(NO_KEY)?;
    put(session, "Duplicate key", copied, time)?;
    session.seek(time);
    Ok(())
}

/// `None` if `text` holds no key.
pub(super) fn paste(session: &mut Session, text: &str) -> Option<CommandResult> {
    let (copied, time) = (serde_json::from_str(text).ok()?, session.clock().time());
    Some(
        put(session, "Paste key", copied, time)
            .map(|()| session.notify(format!("Pasted the key at {time:.2} s"))),
    )
}

fn read<T: Reflect>(value: &Value) -> Result<T, CommandError> {
    let key = T::from_value(value)?;
    key.check(Range::ANY)?;
    Ok(key)
}

/// Puts a key at `time`, in place of any that is there, and selects it.
fn put(session: &mut Session, name: &str, copied: Copied, time: f64) -> CommandResult {
    match copied {
        Copied::Camera(key) => put_camera_key(session, name, read(&key)?, time),
        Copied::Property { entity, property, key } => {
            let world = session.active().world();
            let ids =
                if session.selection.is_empty() { vec![entity] } else { session.selection.ids().collect() };
            let entities: Vec<_> = ids.into_iter().filter_map(|id| world.entity(id)).collect();
            put_property_key(session, name, &entities, property, PropertyKey { time, ..read(&key)? })
        }
    }
}

fn put_camera_key(session: &mut Session, name: &str, key: CameraKey, time: f64) -> CommandResult {
    let camera = track::current_camera(session).ok_or("there is no camera to take the key")?;
    let mut track = session.active().world().cloned::<CameraTrack>(camera).unwrap_or_default();
    let index = track::put_key(&mut track, time, key);
    session.active_mut().edit(name, |edit| edit.set(camera, track))?;
    track::select_key(session, camera, index);
    session.pose_scene();
    Ok(())
}

fn put_property_key(
    session: &mut Session,
    name: &str,
    entities: &[Entity],
    property: String,
    key: PropertyKey,
) -> CommandResult {
    let last = *entities.last().ok_or("select the entity that is to take the key")?;
    let mut index = None;
    session.active_mut().edit(name, |edit| {
        entities.iter().try_for_each(|&entity| {
            let refuse = |why| Error::refused(format!("{}: {why}", edit.name(entity)));
            let width = KeyedProperty::find(edit, entity, &property).map_err(refuse)?.value.len();
            if width != key.value.len() {
                return Err(refuse(format!("a key of {property} needs {width} numbers")));
            }
            index = Some(properties::put_key(
                edit,
                entity,
                &property,
                key.time,
                key.value.clone(),
                Some(key.easing),
            )?);
            Ok(())
        })
    })?;
    selected::pick_property(
        session,
        PropertyFocus { entity: session.active().world().id(last), property, key: index },
    );
    session.pose_scene();
    Ok(())
}
