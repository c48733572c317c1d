//! Which changes to the world matter to a query, and to which of its results.

use rustc_hash::FxHashSet;

use super::goals::{Slot, THIS};
use crate::{Change, ChangeKind, ComponentId, Entity, Relation, World};

/// Something that the query reads of the entity in a slot.
#[derive(Clone, Copy)]
pub(super) struct Watch {
    pub(super) slot: Slot,
    pub(super) aspect: Aspect,
    /// It is also read of all that the entity reaches by this relation.
    pub(super) through: Option<Relation>,
    /// Whether a result shows it, so that a write changes the result even if it still matches.
    pub(super) is_shown: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aspect {
    Existence,
    Name,
    Component(ComponentId),
    AnyComponent,
    Relation(Relation),
    AnyRelation,
    Singleton(ComponentId),
}

impl Aspect {
    pub(super) fn is_changed_by(self, kind: ChangeKind) -> bool {
        match (self, kind) {
            (Self::Singleton(own), kind) => kind == ChangeKind::Singleton(own),
            (Self::Component(own), ChangeKind::Component(id)) => own == id,
            (Self::Relation(relation), ChangeKind::Moved) => relation == Relation::CHILD_OF,
            (Self::Relation(relation), ChangeKind::Pairs) => relation != Relation::CHILD_OF,
            (Self::AnyComponent, ChangeKind::Component(_))
            | (Self::AnyRelation, ChangeKind::Moved | ChangeKind::Pairs)
            // A move can give a name a number, or take it away.
            | (Self::Name, ChangeKind::Renamed | ChangeKind::Moved)
            | (Self::Existence, ChangeKind::Template)
            | (_, ChangeKind::Spawned | ChangeKind::Despawned) => true,
            _ => false,
        }
    }
}

/// A variable only ever holds what the entity in `from` has as a target of `relation`, or reaches by it.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) from: Slot,
    pub(super) relation: Relation,
    pub(super) is_transitive: bool,
}

#[derive(Clone, Default)]
pub(super) struct Watches {
    pub(super) all: Vec<Watch>,
    /// For each slot.
    pub(super) links: Vec<Option<Link>>,
}

impl Watches {
    /// Whether the component's value matters, and not just who has it.
    pub(super) fn read(&self, component: ComponentId) -> bool {
        self.all.iter().any(|watch| {
            watch.aspect == Aspect::Component(component)
                || (watch.aspect == Aspect::AnyComponent && watch.is_shown)
        })
    }

    /// Whether the log holds only values that the query does not read.
    pub(super) fn ignore(&self, log: &[Change]) -> bool {
        log.iter().all(|&Change { kind, .. }| {
            matches!(kind, ChangeKind::Component(_) | ChangeKind::Singleton(_))
                && !self.all.iter().any(|watch| watch.aspect.is_changed_by(kind))
        })
    }

    /// The entities that may be `$this` while `slot` holds one of `entities`, if links lead back from there.
    ///
    /// It follows today's pairs. That finds old results too: the first pair on the way to have changed has a source
    /// that is in the log, and that source is watched.
    pub(super) fn trace(
        &self,
        world: &World,
        mut slot: Slot,
        mut entities: Vec<Entity>,
    ) -> Option<Vec<Entity>> {
        while slot != THIS {
            let Link { from, relation, is_transitive } = self.links[slot]?;
            entities = if is_transitive {
                with_all_below(world, relation, entities)
            } else {
                let mut seen = FxHashSet::default();
                let sources = entities.into_iter().flat_map(|target| world.each_source(relation, target));
                sources.filter(|&source| seen.insert(source)).collect()
            };
            slot = from;
        }
        Some(entities)
    }
}

/// The entities, and all that reach one of them by `relation`.
pub(super) fn with_all_below(world: &World, relation: Relation, mut entities: Vec<Entity>) -> Vec<Entity> {
    let mut seen = FxHashSet::default();
    entities.retain(|&entity| seen.insert(entity));
    let mut visited = 0;
    while let Some(&target) = entities.get(visited) {
        entities.extend(world.each_source(relation, target).filter(|&source| seen.insert(source)));
        visited += 1;
    }
    entities
}
