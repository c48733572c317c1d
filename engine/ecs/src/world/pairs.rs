//! Pairs: an entity, a relation and a target. They are kept by UUID and indexed from both ends.
//! `ChildOf` and `IsA` answer to the same calls, though the nodes hold them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::World;
use crate::{ChangeKind, Entity, Uuid};

/// The relation from a child to its parent.
pub const CHILD_OF: &str = "ChildOf";
/// The relation from an instance to its base.
pub const IS_A: &str = "IsA";

/// `source` has `relation` to `target`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    pub source: Uuid,
    pub relation: SmolStr,
    pub target: Uuid,
}

/// How a relation behaves. One that was never defined has the defaults.
#[derive(crate::Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RelationRules {
    /// An entity has at most one target; a new one replaces the old.
    pub exclusive: bool,
    /// Following the relation never leads back to the start.
    pub acyclic: bool,
    /// What happens to a source when its target is deleted.
    pub on_target_deleted: OnTargetDeleted,
}

/// What happens to the source of a pair when its target is deleted.
#[derive(crate::Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnTargetDeleted {
    /// It loses the pair.
    #[default]
    Remove,
    /// It is deleted too.
    Delete,
    /// The target cannot be deleted without it.
    Refuse,
}

/// For each entity, the relations and the entities at their other ends.
type Ends = FxHashMap<Uuid, BTreeSet<(SmolStr, Uuid)>>;

#[derive(Clone, Default)]
pub(crate) struct Pairs {
    pub(crate) rules: BTreeMap<SmolStr, RelationRules>,
    by_source: Ends,
    by_target: Ends,
}

impl Pairs {
    pub(crate) fn is_empty(&self) -> bool {
        self.by_source.is_empty()
    }

    pub(crate) fn leaving(&self, source: Uuid) -> impl Iterator<Item = Pair> {
        let ends = self.by_source.get(&source).into_iter().flatten().cloned();
        ends.map(move |(relation, target)| Pair { source, relation, target })
    }

    pub(crate) fn arriving(&self, target: Uuid) -> impl Iterator<Item = Pair> {
        let ends = self.by_target.get(&target).into_iter().flatten().cloned();
        ends.map(move |(relation, source)| Pair { source, relation, target })
    }
}

fn set_end(ends: &mut Ends, from: Uuid, end: (SmolStr, Uuid), present: bool) {
    let set = ends.entry(from).or_default();
    if present {
        set.insert(end);
    } else {
        set.remove(&end);
    }
    if set.is_empty() {
        ends.remove(&from);
    }
}

impl World {
    /// How the relation behaves.
    pub fn relation_rules(&self, relation: &str) -> RelationRules {
        let built_in =
            |on_target_deleted| RelationRules { exclusive: true, acyclic: true, on_target_deleted };
        match relation {
            CHILD_OF => built_in(OnTargetDeleted::Delete),
            IS_A => built_in(OnTargetDeleted::Refuse),
            _ => self.pairs.rules.get(relation).copied().unwrap_or_default(),
        }
    }

    /// The relations that were given rules, sorted by name.
    pub fn defined_relations(&self) -> impl Iterator<Item = (&str, RelationRules)> {
        self.pairs.rules.iter().map(|(name, rules)| (name.as_str(), *rules))
    }

    /// Every authored pair other than `ChildOf` and `IsA`, in no order.
    pub fn authored_pairs(&self) -> impl Iterator<Item = Pair> {
        self.pairs.by_source.keys().flat_map(|&source| self.pairs.leaving(source))
    }

    /// The authored pairs whose source is `source`.
    pub fn authored_pairs_of(&self, source: Uuid) -> impl Iterator<Item = Pair> {
        self.pairs.leaving(source)
    }

    /// Whether exactly this pair was authored.
    pub fn has_authored_pair(&self, pair: &Pair) -> bool {
        let ends = self.pairs.by_source.get(&pair.source);
        ends.is_some_and(|ends| ends.contains(&(pair.relation.clone(), pair.target)))
    }

    /// The entity's relations and their targets, its own and inherited, other than `ChildOf` and `IsA`.
    pub fn pairs(&self, entity: Entity) -> Vec<(SmolStr, Entity)> {
        if self.pairs.is_empty() {
            return Vec::new();
        }
        let lineage: smallvec::SmallVec<[Entity; 4]> =
            std::iter::successors(Some(entity), |&heir| self.base(heir)).collect();
        let mut pairs: Vec<(SmolStr, Uuid)> = Vec::new();
        for heir in lineage.into_iter().rev() {
            if let Some(instance) = self.instance_root(heir) {
                pairs.iter_mut().for_each(|(_, target)| *target = self.localize(instance, *target));
            }
            for Pair { relation, target, .. } in self.pairs.leaving(self.id(heir)) {
                if !pairs.is_empty() && self.relation_rules(&relation).exclusive {
                    pairs.retain(|inherited| inherited.0 != relation);
                }
                pairs.push((relation, target));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs.into_iter().filter_map(|(relation, target)| Some((relation, self.entity(target)?))).collect()
    }

    /// The targets of `(relation, *)` on the entity.
    pub fn targets(&self, entity: Entity, relation: &str) -> Vec<Entity> {
        match relation {
            CHILD_OF => self.parent(entity).into_iter().collect(),
            IS_A => self.base(entity).filter(|_| !self.is_part(entity)).into_iter().collect(),
            _ => {
                self.pairs(entity).into_iter().filter(|pair| pair.0 == relation).map(|pair| pair.1).collect()
            }
        }
    }

    /// Whether the entity has the pair `(relation, target)`, its own or inherited.
    pub fn has_pair(&self, entity: Entity, relation: &str, target: Entity) -> bool {
        match relation {
            CHILD_OF => self.parent(entity) == Some(target),
            IS_A => self.base(entity) == Some(target) && !self.is_part(entity),
            _ if self.base(entity).is_some() => self.targets(entity, relation).contains(&target),
            _ => self.has_authored_pair(&Pair {
                source: self.id(entity),
                relation: relation.into(),
                target: self.id(target),
            }),
        }
    }

    /// The entities that have the pair `(relation, target)`. It costs what it finds, not what exists.
    pub(crate) fn sources(&self, relation: &str, target: Entity) -> Vec<Entity> {
        let mut candidates: Vec<Entity> = match relation {
            CHILD_OF => return self.children(target).to_vec(),
            IS_A => return self.heirs(target).filter(|&heir| !self.is_part(heir)).collect(),
            _ => std::iter::successors(Some(target), |&heir| self.base(heir))
                .flat_map(|target| self.pairs.arriving(self.id(target)))
                .filter(|pair| pair.relation == relation)
                .filter_map(|pair| self.entity(pair.source))
                .collect(),
        };
        let mut visited = 0;
        while let Some(&source) = candidates.get(visited) {
            candidates.extend(self.heirs(source));
            visited += 1;
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&source| self.has_pair(source, relation, target));
        candidates
    }

    pub(crate) fn write_pair(&mut self, pair: &Pair, present: bool) {
        set_end(&mut self.pairs.by_source, pair.source, (pair.relation.clone(), pair.target), present);
        set_end(&mut self.pairs.by_target, pair.target, (pair.relation.clone(), pair.source), present);
        match self.entity(pair.source) {
            Some(source) => self.changed(source, ChangeKind::Pairs),
            None => self.revision += 1,
        }
    }
}
