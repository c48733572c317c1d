//! A camera on a track has no place of its own. A change to it goes to its key at the playhead, which is made if
//! there is none.

use longshot_ecs::{Edit, Entity, Error, Reflect, Result, Value, World};
use longshot_scene::components::{Camera, Transform};
use longshot_scene::timeline::{CameraKey, CameraTrack};

use super::playhead::is_within;
use super::track;
use crate::Session;

const POSITION: &str = "Transform.translation";
const ROTATION: &str = "Transform.rotation";
const FOV: &str = "Camera.fov";
/// Each property that a track can overrule, and the field of a key that does so.
const FIELDS: [(&str, &str); 3] = [(POSITION, "position"), (ROTATION, "rotation"), (FOV, "fov")];

/// The properties that the entity's camera track overrules.
pub(super) fn flown(world: &World, entity: Entity) -> Vec<&'static str> {
    let Some(track) = world.get::<CameraTrack>(entity) else { return Vec::new() };
    let keyed = |key: &CameraKey, property| match property {
        ROTATION => key.rotation.is_some() || key.look_at.is_some(),
        FOV => key.fov.is_some(),
        _ => true,
    };
    let properties = FIELDS.into_iter().map(|(property, _)| property);
    properties.filter(|property| track.keys.iter().any(|key| keyed(key, *property))).collect()
}

/// Where a track has its camera at the playhead.
pub(super) struct CameraPose {
    /// Within the track's first cycle.
    time: f64,
    transform: Transform,
    fov: f64,
    /// One that leaves the camera as it is shown.
    key: CameraKey,
}

impl CameraPose {
    /// `None` unless the entity has a track with keys.
    pub(super) fn of(session: &Session, entity: Entity) -> Option<Self> {
        let scene = session.active().scene();
        let track = scene.world().get::<CameraTrack>(entity)?;
        let time = track::time_within(&track, session.clock().time());
        let next = track.times().position(|at| at > time).map(|next| &track.keys[next]);
        let like = next.or(track.keys.last())?;
        let posed = || scene.posed::<Transform>(entity).map(|posed| *posed);
        let transform = session.animator().unmoved(scene, entity).or_else(posed).unwrap_or_default();
        let fov = scene.posed::<Camera>(entity).map_or(Camera::default().fov, |lens| lens.fov);
        let (flown, shot) = (flown(scene.world(), entity), session.animator().shot(scene, entity));
        let key = CameraKey {
            position: transform.translation,
            rotation: flown.contains(&ROTATION).then_some(transform.rotation),
            pivot: next.and_then(|next| next.pivot),
            fov: flown.contains(&FOV).then_some(fov),
            focus_distance: shot
                .and_then(|shot| shot.focus_distance)
                .filter(|_| track.keys.iter().any(|key| key.focus_distance.is_some())),
            exposure: shot.and_then(|shot| shot.exposure),
            ..like.clone()
        };
        Some(Self { time, transform, fov, key })
    }

    /// The numbers of a property that is [`flown`].
    pub(super) fn numbers(&self, property: &str) -> Vec<f64> {
        match property {
            POSITION => self.transform.translation.to_array().into(),
            ROTATION => self.transform.rotation.to_array().into(),
            _ => vec![self.fov],
        }
    }

    /// Makes sure of a key at the playhead, and gives its index.
    pub(super) fn key(&self, edit: &mut Edit, entity: Entity) -> Result<usize> {
        let mut track = edit.cloned::<CameraTrack>(entity).unwrap_or_default();
        if let Some(index) = track::key_at(&track, self.time) {
            return Ok(index);
        }
        let index = track::put_key(&mut track, self.time, self.key.clone());
        edit.set(entity, track).map(|()| index)
    }

    /// Sets a property that is [`flown`], or a part of one.
    pub(super) fn set_property(
        &self,
        edit: &mut Edit,
        entity: Entity,
        path: &str,
        value: &Value,
    ) -> Result<()> {
        let Some((property, field)) = FIELDS.into_iter().find(|(property, _)| is_within(path, property))
        else {
            return edit.set_property(entity, path, value);
        };
        let index = self.key(edit, entity)?;
        let looks_at =
            edit.get::<CameraTrack>(entity).is_some_and(|track| track.keys[index].look_at.is_some());
        if property == ROTATION && looks_at {
            let name = edit.name(entity);
            return Err(Error::refused(format!(
                "{name} looks at a target here: clear the key's look-at to turn it"
            )));
        }
        edit.set_property(
            entity,
            &format!("CameraTrack.keys[{index}].{field}{}", &path[property.len()..]),
            value,
        )
    }

    pub(super) fn place(&self, edit: &mut Edit, entity: Entity, placed: Transform) -> Result<()> {
        let mut own = Transform { scale: placed.scale, ..edit.cloned(entity).unwrap_or_default() };
        // A drag that comes back to where it began must still undo its earlier frames.
        let track = edit.cloned::<CameraTrack>(entity).unwrap_or_default();
        let key = track::key_at(&track, self.time).map_or(&self.key, |index| &track.keys[index]);
        if placed.translation != self.transform.translation || placed.translation != key.position {
            self.set_property(edit, entity, POSITION, &placed.translation.to_value())?;
        }
        let was_turned = key.look_at.is_none() && key.rotation.is_some_and(|keyed| keyed != placed.rotation);
        if self.key.rotation.is_none() {
            own.rotation = placed.rotation;
        } else if placed.rotation != self.transform.rotation || was_turned {
            self.set_property(edit, entity, ROTATION, &placed.rotation.to_value())?;
        }
        edit.set(entity, own)
    }
}
