//! Every [`Override`] of a world, found by its entity or by its instance.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Override, Uuid};

#[derive(Clone, Default)]
pub(crate) struct Overrides {
    by_id: FxHashMap<Uuid, Arc<Override>>,
    /// An instance, and a part of it that has overrides.
    parts: BTreeSet<(Uuid, Uuid)>,
}

impl Overrides {
    #[inline]
    pub(crate) fn get(&self, id: Uuid) -> Option<&Arc<Override>> {
        self.by_id.get(&id)
    }

    /// Returns those that the entity had.
    pub(crate) fn replace(&mut self, id: Uuid, overrides: Option<Arc<Override>>) -> Option<Arc<Override>> {
        let instance = overrides.as_ref().map(|overrides| overrides.instance);
        let old = match overrides {
            Some(overrides) => self.by_id.insert(id, overrides),
            None => self.by_id.remove(&id),
        };
        let old_instance = old.as_ref().map(|old| old.instance);
        if instance != old_instance {
            old_instance.map(|instance| self.parts.remove(&(instance, id)));
            self.parts.extend(instance.filter(|&instance| instance != id).map(|instance| (instance, id)));
        }
        old
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = Uuid> {
        self.parts.iter().map(|&(_, part)| part)
    }

    /// Sorted.
    pub(crate) fn parts_of(&self, instance: Uuid) -> impl Iterator<Item = Uuid> {
        self.parts.range((instance, Uuid::nil())..=(instance, Uuid::max())).map(|&(_, part)| part)
    }
}
