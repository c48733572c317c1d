//! Which entities are selected. Session state: it is never in the scene or its history.

use indexmap::IndexSet;
use uuid::Uuid;

/// Entities in the order that they were selected.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    ids: IndexSet<Uuid, rustc_hash::FxBuildHasher>,
    revision: u64,
}

impl Selection {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Uuid> + ExactSizeIterator + Clone + '_ {
        self.ids.iter().copied()
    }

    /// The one selected last.
    pub fn primary(&self) -> Option<Uuid> {
        self.ids.last().copied()
    }

    pub fn contains(&self, id: Uuid) -> bool {
        self.ids.contains(&id)
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Goes up with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn set(&mut self, ids: impl IntoIterator<Item = Uuid>) {
        self.ids.clear();
        self.extend(ids);
    }

    pub fn extend(&mut self, ids: impl IntoIterator<Item = Uuid>) {
        self.ids.extend(ids);
        self.revision += 1;
    }

    pub fn clear(&mut self) {
        self.set([]);
    }

    pub fn toggle(&mut self, id: Uuid) {
        if !self.ids.shift_remove(&id) {
            self.ids.insert(id);
        }
        self.revision += 1;
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Uuid) -> bool) {
        let before = self.ids.len();
        self.ids.retain(|id| keep(*id));
        self.revision += u64::from(self.ids.len() != before);
    }
}
