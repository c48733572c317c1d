//! The extracted things of a drawable whose bounds follow from their data.

use std::collections::BTreeMap;
use std::ops::Deref;

use longshot_scene::Bounds;
use longshot_scene::frame::{Delta, Extracted, InstanceId};

use crate::resident::Slots;

/// By slot.
pub(crate) struct Placed<T> {
    things: BTreeMap<InstanceId, Extracted<T>>,
    bounds: fn(&Extracted<T>) -> Bounds,
}

impl<T: Send + Sync + 'static> Placed<T> {
    pub(crate) fn new(bounds: fn(&Extracted<T>) -> Bounds) -> Self {
        Self { things: BTreeMap::new(), bounds }
    }

    /// As [`Drawable::apply`](super::Drawable::apply).
    pub(crate) fn apply(&mut self, delta: &Delta, slots: &mut Slots, changed: &mut dyn FnMut(Bounds)) {
        if delta.reset {
            std::mem::take(&mut self.things).values().map(self.bounds).for_each(&mut *changed);
        }
        for (id, thing) in delta.extracts.of::<T>() {
            let slot = slots.take(*id);
            self.things.remove(&slot).iter().chain(thing).map(self.bounds).for_each(&mut *changed);
            self.things.extend(thing.clone().map(|thing| (slot, thing)));
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.things.values().map(self.bounds).collect()
    }

    pub(crate) fn bounds_of(&self, slot: InstanceId) -> Option<Bounds> {
        self.things.get(&slot).map(self.bounds)
    }
}

impl<T> Deref for Placed<T> {
    type Target = BTreeMap<InstanceId, Extracted<T>>;

    fn deref(&self) -> &Self::Target {
        &self.things
    }
}
