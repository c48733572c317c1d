//! Animated values, laid over the authored ones without touching them.

use std::any::{Any, TypeId};
use std::collections::hash_map::Entry;

use longshot_ecs::Entity;
use rustc_hash::FxHashMap;

use crate::asset::{Handle, Material};
use crate::components::Transform;

/// Components that stand in for an entity's own while it is animated.
///
/// Nothing here is saved or undone, and posing does not change the world's revision.
#[derive(Default)]
pub struct PoseLayer {
    values: FxHashMap<(Entity, TypeId), Box<dyn Any + Send + Sync>>,
    /// What was written since the scene last updated.
    pub(crate) touched: Vec<(Entity, TypeId)>,
    /// What shaders are told the time is.
    pub(crate) time: f64,
}

/// Pairs of a model's material and what to draw instead, in the order of the former's keys. Pose it on the root
/// of a model's instance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PosedMaterials(pub Vec<(Handle<Material>, Handle<Material>)>);

impl PosedMaterials {
    pub(crate) fn instead_of(&self, own: &Handle<Material>) -> Option<&Handle<Material>> {
        Some(&self.0[self.0.binary_search_by_key(&own.key(), |(own, _)| own.key()).ok()?].1)
    }
}

/// Whether a clip shows the entity. It stands in for the `Hidden` tag.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shown(pub(crate) bool);

impl PoseLayer {
    #[inline]
    pub fn get<T: Any>(&self, entity: Entity) -> Option<&T> {
        if self.values.is_empty() {
            return None;
        }
        self.values.get(&(entity, TypeId::of::<T>()))?.downcast_ref()
    }

    /// Allocates only the first time for an entity and type. Setting the same value again costs nothing.
    pub fn set<T: Any + Send + Sync + PartialEq>(&mut self, entity: Entity, value: T) {
        if self.get(entity) == Some(&value) {
            return;
        }
        let key = (entity, TypeId::of::<T>());
        self.touched.push(key);
        match self.values.get_mut(&key).and_then(|old| old.downcast_mut()) {
            Some(old) => *old = value,
            None => drop(self.values.insert(key, Box::new(value))),
        }
    }

    /// The posed component of type `kind`, to change in place; `first` makes it if there is none yet.
    pub fn edit(
        &mut self,
        entity: Entity,
        kind: TypeId,
        first: impl FnOnce() -> Box<dyn Any + Send + Sync>,
    ) -> &mut (dyn Any + Send + Sync) {
        self.touched.push((entity, kind));
        match self.values.entry((entity, kind)) {
            Entry::Occupied(entry) => entry.into_mut().as_mut(),
            Entry::Vacant(entry) => entry.insert(first()).as_mut(),
        }
    }

    /// Shows the authored component of type `kind` again.
    pub fn remove(&mut self, entity: Entity, kind: TypeId) {
        self.touched.extend(self.values.remove(&(entity, kind)).map(|_| (entity, kind)));
    }

    /// Shows everything as authored again.
    pub fn clear(&mut self) {
        self.touched.extend(self.values.drain().map(|(key, _)| key));
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = (Entity, TypeId)> {
        self.values.keys().copied()
    }

    /// Whether the entity is somewhere other than where it was authored to be.
    pub fn moves(&self, entity: Entity) -> bool {
        self.get::<Transform>(entity).is_some()
    }
}
