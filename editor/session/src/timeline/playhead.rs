//! Changing by hand what the timeline animates. Such an edit starts from what is shown, not from what was
//! authored last, which may have been at any other time.

use glam::DVec3;
use longshot_ecs::{Component, Edit, Entity, Result, Uuid, Value, World};
use longshot_scene::components::Transform;
use longshot_scene::timeline::{CameraTrack, Keyframes};
use rustc_hash::FxHashMap;

use super::camera_pose::{self, CameraPose};
use super::properties::shown_value;
use super::{auto_key, turns};
use crate::Session;

/// The entity's properties that its keys or its camera track animate.
pub fn animated_properties(world: &World, entity: Entity) -> Vec<String> {
    let keyframes = world.get::<Keyframes>(entity);
    let keyed = keyframes.iter().flat_map(|keys| &keys.tracks).map(|track| track.property.as_str());
    keyed.chain(camera_pose::flown(world, entity)).map(str::to_owned).collect()
}

/// Those properties, each with its value at the playhead.
pub fn animated(session: &Session, entity: Entity) -> Vec<(String, Value)> {
    let shown = |property: String| {
        let numbers = shown_value(session, entity, &property).ok()?.value;
        Some((property, if let [number] = numbers[..] { number.into() } else { numbers.into() }))
    };
    animated_properties(session.active().world(), entity).into_iter().filter_map(shown).collect()
}

/// The keyed properties that show a value set by hand.
pub(crate) fn held(session: &Session) -> Vec<(Uuid, String)> {
    let (world, animator) = (session.document.world(), session.animator());
    let held_of = |entity| {
        let held =
            animated_properties(world, entity).into_iter().filter(move |one| animator.holds(entity, one));
        held.map(move |property| (world.id(entity), property))
    };
    animator.keyed().flat_map(held_of).collect()
}

/// Poses the scene, with these properties as they are authored until the playhead moves.
pub(crate) fn hold_again(session: &mut Session, held: Vec<(Uuid, String)>) {
    session.pose_scene();
    for (id, property) in held {
        if let Some(entity) = session.document.world().entity(id) {
            session.document.hold_pose(&mut session.timeline.playback.animator, entity, &property);
        }
    }
    session.pose_scene();
}

/// Whether `path` is the property `outer`, or a part of it.
pub fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// What is shown of some entities, noted for an edit of them.
#[derive(Default)]
pub struct Playhead {
    values: FxHashMap<Entity, Vec<(String, Value)>>,
    cameras: FxHashMap<Entity, CameraPose>,
    /// The time at which changes are keyed, while keying is automatic.
    keyed_at: Option<f64>,
    /// The angles that were typed for a rotation, and all the entities that take them.
    typed: Option<(DVec3, Vec<Entity>)>,
    /// What a path, a spin or a shake moves: as it is shown, and as it would be without that.
    moved: FxHashMap<Entity, [Transform; 2]>,
}

impl Playhead {
    /// For edits by hand, which go to the key at the playhead where a camera's track overrules them.
    pub fn of(session: &mut Session, entities: impl IntoIterator<Item = Entity>) -> Self {
        let world = session.active().world();
        let is_animated = |&entity: &Entity| {
            world.has::<Keyframes>(entity)
                || world.has::<CameraTrack>(entity)
                || session.animator().moves(entity)
        };
        let entities = Vec::from_iter(entities.into_iter().filter(is_animated));
        let mut playhead = Self { keyed_at: auto_key::time(session), ..Self::default() };
        if !entities.is_empty() {
            session.pose_scene();
        }
        for entity in entities {
            playhead.values.insert(entity, animated(session, entity));
            playhead.cameras.extend(CameraPose::of(session, entity).map(|pose| (entity, pose)));
            let scene = session.active().scene();
            let places = scene.posed::<Transform>(entity).zip(session.animator().unmoved(scene, entity));
            playhead.moved.extend(places.map(|(shown, own)| (entity, [*shown, own])));
        }
        playhead
    }

    /// For setting a rotation of `entities` to these angles, whose whole turns a key is to keep.
    #[must_use]
    pub fn turning(self, entities: Vec<Entity>, angles: DVec3) -> Self {
        Self { typed: Some((angles, entities)), ..self }
    }

    pub(crate) fn of_ids(session: &mut Session, ids: impl Iterator<Item = Uuid>) -> Self {
        let entities: Vec<_> = ids.filter_map(|id| session.active().world().entity(id)).collect();
        Self::of(session, entities)
    }

    /// For scripts, which name a camera's keys when they mean them.
    pub(crate) fn apart_from_tracks(session: &mut Session, entity: Entity) -> Self {
        let mut playhead = Self { cameras: FxHashMap::default(), ..Self::of(session, [entity]) };
        let flown = camera_pose::flown(session.active().world(), entity);
        for values in playhead.values.values_mut() {
            values.retain(|(property, _)| !flown.contains(&property.as_str()));
        }
        playhead
    }

    fn values(&self, entity: Entity) -> &[(String, Value)] {
        self.values.get(&entity).map_or(&[], Vec::as_slice)
    }

    /// A property as it is shown.
    pub fn property(&self, edit: &Edit, entity: Entity, path: &str) -> Result<Value> {
        let shown = self.values(entity).iter().find(|(property, _)| property == path);
        shown.map_or_else(|| edit.property(entity, path), |(_, value)| Ok(value.clone()))
    }

    /// Sets a property. If it is part of a keyed one, the rest of that stays as it is shown.
    pub fn set_property(&self, edit: &mut Edit, entity: Entity, path: &str, value: &Value) -> Result<()> {
        if let Some(pose) = self.cameras.get(&entity)
            && camera_pose::flown(edit, entity).iter().any(|flown| is_within(path, flown))
        {
            return pose.set_property(edit, entity, path, value);
        }
        self.keying(edit, entity, path, |edit| {
            for (whole, shown) in self.values(entity) {
                // A component keeps the fields that are left out, and these are not to be keyed as changed.
                let is_left_out = self.keyed_at.is_some() && is_within(whole, path);
                if path != whole && (is_within(path, whole) || is_left_out) {
                    edit.set_property(entity, whole, shown)?;
                }
            }
            edit.set_property(entity, path, value)
        })
    }

    /// Makes a `change` at `path`, and keys it if keying is automatic.
    fn keying(
        &self,
        edit: &mut Edit,
        entity: Entity,
        path: &str,
        change: impl FnOnce(&mut Edit) -> Result<()>,
    ) -> Result<()> {
        let Some(time) = self.keyed_at else { return change(edit) };
        let (touched, flown) = (auto_key::touched(edit, entity, path), camera_pose::flown(edit, entity));
        change(edit)?;
        for (property, authored) in touched.into_iter().filter(|(property, _)| !flown.contains(&&**property))
        {
            let shown = self.values(entity).iter().find(|(keyed, _)| *keyed == property);
            let before = shown.map_or(authored, |(_, value)| {
                let numbers = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                numbers.iter().filter_map(Value::as_f64).collect()
            });
            auto_key::key(edit, entity, (&property, before), time, self.typed.as_ref().map(|typed| typed.0))?;
        }
        Ok(())
    }

    /// Sets the whole Transform.
    pub(crate) fn place(&self, edit: &mut Edit, entity: Entity, transform: Transform) -> Result<()> {
        let transform = self.moved.get(&entity).map_or(transform, |[shown, own]| {
            let is_turned = transform.rotation != shown.rotation;
            Transform {
                translation: own.translation + (transform.translation - shown.translation),
                rotation: if is_turned {
                    transform.rotation * shown.rotation.inverse() * own.rotation
                } else {
                    own.rotation
                },
                ..transform
            }
        });
        match self.cameras.get(&entity) {
            Some(pose) => pose.place(edit, entity, transform),
            None => self.keying(edit, entity, Transform::NAME, |edit| edit.set(entity, transform)),
        }
    }

    /// Shows what was set at `path` until the playhead moves, even if it is what had been authored before.
    pub fn hold(&self, session: &mut Session, path: &str) {
        if let Some((angles, entities)) = &self.typed {
            entities.iter().for_each(|&entity| turns::note(session, entity, path, Some(*angles)));
        }
        if self.values.is_empty() && self.keyed_at.is_none() {
            return;
        }
        for (&entity, values) in self.values.iter().filter(|_| self.keyed_at.is_none()) {
            for (keyed, _) in
                values.iter().filter(|(keyed, _)| is_within(path, keyed) || is_within(keyed, path))
            {
                if self.typed.is_none() {
                    turns::note(session, entity, keyed, None);
                }
                session.document.hold_pose(&mut session.timeline.playback.animator, entity, keyed);
            }
        }
        // A running clock would leave a key at each frame of a drag.
        if (!self.cameras.is_empty() || self.keyed_at.is_some()) && !session.document.is_running() {
            session.update_clock(|clock| clock.set_paused(true));
        }
        session.pose_scene();
    }

    /// As [`hold`](Self::hold), after [`place`](Self::place).
    pub(crate) fn hold_places(&self, session: &mut Session) {
        self.hold(session, Transform::NAME);
    }
}
