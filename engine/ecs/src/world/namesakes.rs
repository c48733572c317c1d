//! Which of two siblings that ask for one name has it.
//!
//! An edit only ever gives a free name, but parts take theirs from elsewhere, and parked entities bring theirs
//! along. Who gives way must not depend on who came first, or a scene would open with other paths than it was
//! saved with.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::World;
use crate::{ChangeKind, Entity};

#[derive(Clone, Default)]
pub(super) struct Namesakes {
    /// The names that entities asked for and did not get.
    pub(super) wanted: FxHashMap<Entity, SmolStr>,
    /// By parent, those that may yet get them. Some may have left.
    contenders: FxHashMap<u32, Vec<Entity>>,
    /// Parents of contenders, among whose children a name was taken or freed.
    unsettled: Vec<u32>,
}

impl Namesakes {
    pub(super) fn is_settled(&self) -> bool {
        self.unsettled.is_empty()
    }

    pub(super) fn add(&mut self, parent: u32, entity: Entity, wanted: SmolStr) {
        self.wanted.insert(entity, wanted);
        self.contenders.entry(parent).or_default().push(entity);
        self.names_changed_under(parent);
    }

    #[inline]
    pub(super) fn names_changed_under(&mut self, parent: u32) {
        if self.contenders.contains_key(&parent) && self.unsettled.last() != Some(&parent) {
            self.unsettled.push(parent);
        }
    }
}

/// The strongest claim to a name is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Generated,
    /// It comes into being with its parent: a part under a part, or an entity of its own under another.
    Native,
    Added,
    MovedPart,
    Parked,
}

impl World {
    pub(super) fn settle_names(&mut self) {
        let mut parents = std::mem::take(&mut self.namesakes.unsettled);
        parents.sort_unstable();
        parents.dedup();
        for parent in parents {
            let rivals = self.take_rivals(parent);
            self.share_names(parent, rivals);
        }
        self.namesakes.unsettled.clear();
    }

    /// The contenders under `parent`, and the holders of the names that they want.
    fn take_rivals(&mut self, parent: u32) -> Vec<Entity> {
        let mut rivals = Vec::new();
        for entity in self.namesakes.contenders.remove(&parent).unwrap_or_default() {
            let is_here = self.nodes.get(entity).is_some_and(|node| node.parent == parent);
            let Some(wanted) = self.namesakes.wanted.get(&entity).filter(|_| is_here) else { continue };
            let holder = self.nodes.by_name(parent, wanted);
            // A file can hold any number of namesakes. Deleting one must not renumber the rest.
            let is_plain =
                |entity| !self.is_part(entity) && !self.is_parked(entity) && !self.is_generated(entity);
            let is_rightful = |holder| is_plain(holder) && !self.namesakes.wanted.contains_key(&holder);
            if !(is_plain(entity) && holder.is_some_and(is_rightful)) {
                rivals.push(entity);
                rivals.extend(holder);
            }
        }
        rivals.sort_by(|&a, &b| {
            self.claim(a).cmp(&self.claim(b)).then_with(|| self.nodes[a].cmp_order(&self.nodes[b]))
        });
        rivals.dedup();
        rivals
    }

    fn claim(&self, entity: Entity) -> Claim {
        match () {
            () if self.is_generated(entity) => Claim::Generated,
            () if self.is_parked(entity) => Claim::Parked,
            () if self.is_moved(entity) => Claim::MovedPart,
            () if self.is_part(entity) == self.parent(entity).is_some_and(|p| self.is_part(p)) => {
                Claim::Native
            }
            () => Claim::Added,
        }
    }

    fn share_names(&mut self, parent: u32, rivals: Vec<Entity>) {
        let shown: Vec<SmolStr> = rivals.iter().map(|&entity| self.nodes[entity].name.clone()).collect();
        for &entity in &rivals {
            self.nodes[entity].name = self.release_name(entity);
        }
        // No name is numbered until all have asked for theirs, so that a number takes nobody's.
        let losers: Vec<Entity> =
            rivals.iter().copied().filter(|entity| !self.nodes.index_name(entity.id())).collect();
        for entity in losers {
            self.claim_name(entity, self.nodes[entity].name.clone());
        }
        for (entity, shown) in rivals.into_iter().zip(shown) {
            if self.nodes[entity].name != shown {
                self.changed(entity, ChangeKind::Renamed);
                if !self.is_parked(entity) {
                    self.structure_changed_under(self.nodes.at(parent));
                }
            }
        }
    }
}
