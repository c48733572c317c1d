//! Pairs as they were authored: a source, a relation, a target and perhaps data. They are kept by UUID, so they
//! outlive their ends, and the graph of living entities follows them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::edges::{Edge, Graph};
use super::relations::Relations;
use super::{Relation, RelationRules, World};
use crate::{ChangeKind, DynComponent, Entity, Uuid, Value};

/// `source` has `relation` to `target`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    pub source: Uuid,
    pub relation: SmolStr,
    pub target: Uuid,
}

impl Pair {
    /// The same relation, from the target to the source.
    pub fn reversed(&self) -> Self {
        Self { source: self.target, relation: self.relation.clone(), target: self.source }
    }
}

/// The component that a pair carries.
#[derive(Debug, Clone, PartialEq)]
pub enum PairData {
    Known(DynComponent),
    /// A name that the registry does not know and its fields, kept as they were read.
    Unknown(Arc<(String, Value)>),
}

impl PairData {
    /// The component, if the registry knows it.
    pub fn component(&self) -> Option<&DynComponent> {
        if let Self::Known(component) = self { Some(component) } else { None }
    }

    /// The component's name.
    pub fn name(&self) -> &str {
        match self {
            Self::Known(component) => component.name(),
            Self::Unknown(unknown) => &unknown.0,
        }
    }
}

/// One end, the relation, and the other end.
type Key = (Uuid, Relation, Uuid);

fn all_at(end: Uuid) -> RangeInclusive<Key> {
    (end, Relation(0), Uuid::nil())..=(end, Relation(u32::MAX), Uuid::max())
}

#[derive(Clone, Default)]
pub(crate) struct Pairs {
    pub(crate) relations: Relations,
    by_source: BTreeMap<Key, Option<PairData>>,
    by_target: BTreeSet<Key>,
    /// How many pairs each UUID is an end of, which spares most entities a search of the two above.
    ends: FxHashMap<Uuid, usize>,
    pub(super) graph: Graph,
}

impl Pairs {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.by_source.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.by_source.len()
    }

    fn pair(&self, &(source, relation, target): &Key) -> Pair {
        Pair { source, relation: self.relations.name(relation).clone(), target }
    }

    pub(crate) fn leaving(&self, source: Uuid) -> impl Iterator<Item = Pair> {
        self.by_source.range(all_at(source)).map(|(key, _)| self.pair(key))
    }

    pub(crate) fn arriving(&self, target: Uuid) -> impl Iterator<Item = Pair> {
        self.by_target.range(all_at(target)).map(|key| self.pair(key).reversed())
    }

    pub(crate) fn targets(&self, source: Uuid, relation: Relation) -> impl Iterator<Item = Uuid> {
        let keys = (source, relation, Uuid::nil())..=(source, relation, Uuid::max());
        self.by_source.range(keys).map(|(key, _)| key.2)
    }

    pub(crate) fn sources(&self, relation: Relation, target: Uuid) -> impl Iterator<Item = Uuid> {
        self.by_target
            .range((target, relation, Uuid::nil())..=(target, relation, Uuid::max()))
            .map(|key| key.2)
    }

    pub(super) fn get(&self, key: Key) -> Option<&Option<PairData>> {
        self.by_source.get(&key)
    }
}

impl World {
    /// Every authored pair other than `ChildOf` and `IsA`, by source.
    pub fn authored_pairs(&self) -> impl Iterator<Item = Pair> {
        self.pairs.by_source.keys().map(|key| self.pairs.pair(key))
    }

    /// The authored pairs whose source is `source`.
    pub fn authored_pairs_of(&self, source: Uuid) -> impl Iterator<Item = Pair> {
        self.pairs.leaving(source)
    }

    /// The authored pairs whose target is `target`.
    pub fn authored_pairs_to(&self, target: Uuid) -> impl Iterator<Item = Pair> {
        self.pairs.arriving(target)
    }

    /// Whether exactly this pair was authored.
    pub fn has_authored_pair(&self, pair: &Pair) -> bool {
        self.state_of(pair).is_some()
    }

    /// The data that was authored for exactly this pair.
    pub fn authored_pair_data(&self, pair: &Pair) -> Option<&PairData> {
        self.state_of(pair)?.as_ref()
    }

    fn state_of(&self, pair: &Pair) -> Option<&Option<PairData>> {
        self.pairs.get((pair.source, self.relation(&pair.relation)?, pair.target))
    }

    /// Adds a pair with or without data, or removes it. Returns how it was.
    pub(crate) fn write_pair(
        &mut self,
        pair: &Pair,
        state: Option<Option<PairData>>,
    ) -> Option<Option<PairData>> {
        let (relation, present) = (self.pairs.relations.intern(&pair.relation), state.is_some());
        let (key, reversed) = ((pair.source, relation, pair.target), (pair.target, relation, pair.source));
        let old = match state {
            Some(data) => {
                self.pairs.by_target.insert(reversed);
                self.pairs.by_source.insert(key, data)
            }
            None => {
                self.pairs.by_target.remove(&reversed);
                self.pairs.by_source.remove(&key)
            }
        };
        for end in [pair.source, pair.target] {
            let count = self.pairs.ends.entry(end).or_default();
            *count = *count + usize::from(present) - usize::from(old.is_some());
            if *count == 0 {
                self.pairs.ends.remove(&end);
            } else if present && self.entity(end).is_none() {
                self.folds.need(end);
            }
        }
        self.revision += 1;
        let Some(source) = self.entity(pair.source) else { return old };
        if self.nodes[source].inherits() {
            // A pair of its own can push aside an inherited one, at either end.
            self.resolve_pairs([source].into_iter().chain(self.inheriting_sources(source)).collect());
        } else if let Some(target) = self.entity(pair.target) {
            self.set_edge(source, (relation, target), present);
        }
        self.resolve_pairs(self.heirs(source).collect());
        if present && old.is_some() || self.nodes[source].inherits() {
            self.data_changed(source, relation);
        }
        old
    }

    /// Returns the rules that the relation had.
    pub(crate) fn write_rules(&mut self, name: &str, rules: Option<RelationRules>) -> Option<RelationRules> {
        let relation = self.pairs.relations.intern(name);
        let old = self.pairs.relations.replace_rules(relation, rules);
        let authored = self.authored_pairs().filter(|pair| pair.relation == name);
        let mut sources: Vec<_> = authored.filter_map(|pair| self.entity(pair.source)).collect();
        sources.dedup();
        let mut visited = 0;
        while let Some(&source) = sources.get(visited) {
            sources.extend(self.heirs(source));
            visited += 1;
        }
        sources.reverse();
        self.resolve_pairs(sources);
        if old.unwrap_or_default().symmetric != rules.unwrap_or_default().symmetric {
            let graph = &self.pairs.graph;
            let targets: Vec<_> =
                graph.sources(relation).flat_map(|source| graph.leaving(source).of(relation)).collect();
            targets.into_iter().for_each(|target| self.changed(target, ChangeKind::Pairs));
        }
        self.changed(Entity::DANGLING, ChangeKind::Pairs);
        old
    }

    /// Logs all that may see the data of the pairs of `source`.
    fn data_changed(&mut self, source: Entity, relation: Relation) {
        let is_symmetric = self.relation_rules(relation).symmetric;
        let mut pending = vec![source];
        while let Some(entity) = pending.pop() {
            pending.extend(self.heirs(entity));
            let is_mirrored = is_symmetric && entity != source;
            let mirrors: Vec<_> = self.each_target(entity, relation).take_while(|_| is_mirrored).collect();
            mirrors.into_iter().chain([entity]).for_each(|end| self.changed(end, ChangeKind::Pairs));
        }
    }

    fn set_edge(&mut self, source: Entity, edge: Edge, present: bool) -> bool {
        let differs = self.pairs.graph.set(source, edge, present);
        if differs {
            self.changed(source, ChangeKind::Pairs);
            if self.relation_rules(edge.0).symmetric {
                self.changed(edge.1, ChangeKind::Pairs);
            }
        }
        differs
    }

    /// Gives entities that just appeared, or changed their base, their pairs from both ends.
    #[inline]
    pub(super) fn connect(&mut self, entities: &[Entity]) {
        if self.pairs.is_empty() {
            return;
        }
        let mut sources = Vec::new();
        for &entity in entities {
            let has_edges = |entity: Entity| self.pairs.graph.touches(entity.id());
            if !(self.pairs.ends.contains_key(&self.id(entity))
                || has_edges(entity)
                || self.base(entity).is_some_and(has_edges))
            {
                continue;
            }
            sources.push(entity);
            let authored = self.pairs.by_target.range(all_at(self.id(entity)));
            for (_, relation, source) in authored.copied().collect::<Vec<_>>() {
                if let Some(source) = self.entity(source) {
                    self.set_edge(source, (relation, entity), true);
                    sources.extend(self.heirs(source));
                }
            }
            sources.extend(self.inheriting_sources(entity));
        }
        sources.sort_unstable();
        sources.dedup();
        self.resolve_pairs(sources);
    }

    /// Takes entities that are about to go out of the graph.
    #[inline]
    pub(super) fn disconnect(&mut self, entities: &[Entity]) {
        if self.pairs.graph.is_empty() {
            return;
        }
        let mut heirs = Vec::new();
        for &entity in entities {
            let graph = &self.pairs.graph;
            let leaving = graph.leaving(entity.id()).iter().map(|edge| (entity, edge));
            let arriving =
                graph.arriving(entity.id()).iter().map(|(relation, source)| (source, (relation, entity)));
            for (source, edge) in leaving.chain(arriving).collect::<Vec<_>>() {
                self.set_edge(source, edge, false);
                heirs.extend(self.heirs(source).filter(|&heir| !self.nodes[heir].doomed));
            }
        }
        heirs.sort_unstable();
        heirs.dedup();
        self.resolve_pairs(heirs);
    }

    /// Those in the instance of `target` whose bases have a pair to its base.
    fn inheriting_sources(&self, target: Entity) -> impl Iterator<Item = Entity> {
        self.base(target).zip(self.instance_root(target)).into_iter().flat_map(move |(base, instance)| {
            let sources = self.pairs.graph.arriving(base.id()).iter();
            sources.filter_map(move |(_, source)| self.part(instance, self.id(source)))
        })
    }

    /// Brings the pairs of entities up to date, the last first, and those of all that inherit a change.
    fn resolve_pairs(&mut self, mut pending: Vec<Entity>) {
        while let Some(entity) = pending.pop() {
            if self.nodes[entity].doomed {
                continue;
            }
            let wanted = self.wanted_edges(entity);
            let present = self.pairs.graph.leaving(entity.id()).iter();
            let surplus: Vec<_> = present.filter(|edge| wanted.binary_search(edge).is_err()).collect();
            let mut differs = false;
            surplus.into_iter().for_each(|edge| differs |= self.set_edge(entity, edge, false));
            wanted.into_iter().for_each(|edge| differs |= self.set_edge(entity, edge, true));
            if differs {
                pending.extend(self.heirs(entity));
            }
        }
    }

    /// The entity's own pairs and those that it inherits, sorted.
    fn wanted_edges(&self, entity: Entity) -> SmallVec<[Edge; 4]> {
        let (id, mut edges) = (self.id(entity), SmallVec::<[(Relation, Uuid); 4]>::new());
        edges.extend(self.pairs.by_source.range(all_at(id)).map(|(key, _)| (key.1, key.2)));
        if let Some((base, instance)) = self.base(entity).zip(self.instance_root(entity)) {
            for (relation, original) in self.pairs.graph.leaving(base.id()).iter() {
                let (rules, target) =
                    (self.relation_rules(relation), self.localize(instance, self.id(original)));
                let has_own = |end| self.pairs.targets(end, relation).next().is_some();
                // Where each has one partner, an entity outside the prefab has the base already.
                let is_taken = || rules.symmetric && (target == self.id(original) || has_own(target));
                if !(rules.exclusive && (has_own(id) || is_taken())) {
                    edges.push((relation, target));
                }
            }
        }
        let living = |id| self.entity(id).filter(|&target| !self.nodes[target].doomed);
        let mut edges: SmallVec<[Edge; 4]> =
            edges.into_iter().filter_map(|(relation, id)| Some((relation, living(id)?))).collect();
        edges.sort_unstable();
        edges
    }
}
