//! The change log: every write appends to it, and each reader keeps a cursor into it.

use crate::{ComponentId, Entity};

/// Entries that are kept however small the world is.
const MIN_KEPT: usize = 1 << 16;

/// One write to the world. Read the world for the present value: the entity may have changed again,
/// or be gone and its index reused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Change {
    /// [`Entity::DANGLING`] for a singleton.
    pub entity: Entity,
    pub kind: ChangeKind,
}

/// What a [`Change`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// The entity appeared, with all its components. Every entity of a subtree gets an entry.
    Spawned,
    /// The entity is gone. Every entity of a subtree gets an entry.
    Despawned,
    /// The entity has another parent or another place among its siblings.
    Moved,
    Renamed,
    /// The entity became, or stopped being, part of a template. Every entity of a subtree gets an entry.
    Template,
    /// The component was added, set or removed.
    Component(ComponentId),
    /// The entity gained or lost a pair, or the data of one changed. With no entity, the rules of a relation did.
    Pairs,
    Singleton(ComponentId),
}

/// How far a reader has come in the change log. The default is the very beginning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangeCursor(u64);

#[derive(Default)]
pub(crate) struct ChangeLog {
    /// How many entries have been dropped from the front.
    start: u64,
    entries: Vec<Change>,
}

impl ChangeLog {
    #[inline]
    pub(crate) fn push(&mut self, change: Change) {
        self.entries.push(change);
    }

    pub(crate) fn end(&self) -> ChangeCursor {
        ChangeCursor(self.start + self.entries.len() as u64)
    }

    pub(crate) fn since(&self, cursor: ChangeCursor) -> Option<&[Change]> {
        self.entries.get(usize::try_from(cursor.0.checked_sub(self.start)?).ok()?..)
    }

    /// An empty log that goes on where this one ends.
    pub(crate) fn continued(&self) -> Self {
        Self { start: self.end().0, entries: Vec::new() }
    }

    /// Whether so many changes at once are better not listed, in a world of `entities`. If so, it has left every
    /// reader behind.
    pub(crate) fn skip(&mut self, changes: usize, entities: usize) -> bool {
        let is_most = changes > MIN_KEPT && changes > entities / 2;
        if is_most {
            *self = Self { start: self.end().0 + changes as u64, entries: Vec::new() };
        }
        is_most
    }

    /// Drops entries so old that reading them would cost more than reading the whole world.
    pub(crate) fn trim(&mut self, entities: usize) {
        let kept = entities + MIN_KEPT;
        if self.entries.len() > 2 * kept {
            let dropped = self.entries.len() - kept;
            self.entries.drain(..dropped);
            self.start += dropped as u64;
        }
    }
}
