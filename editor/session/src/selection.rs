//! Which entities are selected. Session state: it is never in the scene, and changing it is no step.

use std::sync::Arc;

use indexmap::IndexSet;
use uuid::Uuid;

/// Entities in the order that they were selected.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Shared with clones, so that remembering a selection costs nothing.
    ids: Arc<IndexSet<Uuid, rustc_hash::FxBuildHasher>>,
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
        self.ids = Arc::default();
        self.extend(ids);
    }

    pub fn extend(&mut self, ids: impl IntoIterator<Item = Uuid>) {
        Arc::make_mut(&mut self.ids).extend(ids);
        self.revision += 1;
    }

    pub fn clear(&mut self) {
        self.set([]);
    }

    pub fn toggle(&mut self, id: Uuid) {
        let ids = Arc::make_mut(&mut self.ids);
        if !ids.shift_remove(&id) {
            ids.insert(id);
        }
        self.revision += 1;
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(Uuid) -> bool) {
        if let Some(first) = self.ids.iter().position(|&id| !keep(id)) {
            let (before, after) = (self.ids.iter().take(first), self.ids.iter().skip(first + 1));
            self.ids = Arc::new(before.chain(after.filter(|&&id| keep(id))).copied().collect());
            self.revision += 1;
        }
    }
}
