//! Which entities are related, inherited pairs included. `ChildOf` and `IsA` answer to the same calls, though
//! the nodes hold them.

use rayon::iter::Either::{Left, Right};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::node::NONE;
use super::{AsRelation, PairData, Relation, World};
use crate::{Component, Entity};

impl World {
    /// Whether the entity has the pair `(relation, target)`, in one step. O(1).
    #[inline]
    pub fn has_pair(&self, entity: Entity, relation: impl AsRelation, target: Entity) -> bool {
        match relation.in_world(self) {
            None => false,
            Some(relation @ (Relation::CHILD_OF | Relation::IS_A)) => {
                self.built_in_target(entity, relation) == Some(target)
            }
            Some(relation) => {
                self.has_edge(entity, relation, target)
                    || self.is_symmetric(relation) && self.has_edge(target, relation, entity)
            }
        }
    }

    /// The targets of `(relation, *)` on the entity, in no order.
    #[inline]
    pub fn each_target(&self, entity: Entity, relation: Relation) -> impl Iterator<Item = Entity> {
        if relation <= Relation::IS_A {
            return Left(self.built_in_target(entity, relation).into_iter());
        }
        let (graph, index) = (&self.pairs.graph, self.index_if_alive(entity));
        // What an instance inherits, an entity outside it sees from the other end.
        let mirrored = graph.arriving(if self.is_symmetric(relation) { index } else { NONE }).of(relation);
        let leaving = graph.leaving(index);
        Right(leaving.of(relation).chain(mirrored.filter(move |&other| !leaving.contains((relation, other)))))
    }

    /// The entities that have the pair `(relation, target)`, in no order. It costs what it finds.
    #[inline]
    pub fn each_source(&self, relation: Relation, target: Entity) -> impl Iterator<Item = Entity> {
        match relation {
            Relation::CHILD_OF => Left(Left(self.children(target).iter().copied())),
            Relation::IS_A => Left(Right(self.heirs(target).filter(|&heir| !self.is_part(heir)))),
            _ if self.is_symmetric(relation) => Right(Left(self.each_target(target, relation))),
            _ => Right(Right(self.pairs.graph.arriving(self.index_if_alive(target)).of(relation))),
        }
    }

    /// Every source and target of the relation, templates included, in no order.
    #[inline]
    pub fn each_pair(&self, relation: Relation) -> impl Iterator<Item = (Entity, Entity)> {
        if relation <= Relation::IS_A {
            let all = (0..self.index_limit() as u32).filter_map(|index| self.nodes.at(index));
            return Left(
                all.filter_map(move |source| Some((source, self.built_in_target(source, relation)?))),
            );
        }
        let (graph, is_symmetric) = (&self.pairs.graph, self.is_symmetric(relation));
        let edges = graph.sources(relation).flat_map(move |index| {
            let source = self.nodes[index].entity;
            graph.leaving(index).of(relation).map(move |target| (source, target))
        });
        Right(if is_symmetric {
            Left(edges.flat_map(move |(source, target)| {
                let is_one_way = !self.has_edge(target, relation, source);
                std::iter::once((source, target)).chain(is_one_way.then_some((target, source)))
            }))
        } else {
            Right(edges)
        })
    }

    /// About how many pairs the relation has. O(1).
    pub fn pair_count(&self, relation: Relation) -> usize {
        match relation {
            Relation::CHILD_OF => self.len_with_templates() - self.roots().len(),
            Relation::IS_A => self.instances.len(),
            _ => self.pairs.graph.count(relation),
        }
    }

    /// The entity's relations and their targets, other than `ChildOf` and `IsA`, in no order.
    pub fn each_pair_of(&self, entity: Entity) -> impl Iterator<Item = (Relation, Entity)> {
        let (graph, index) = (&self.pairs.graph, self.index_if_alive(entity));
        let leaving = graph.leaving(index);
        let mirrored = (0..self.pairs.relations.len() as u32)
            .map(Relation)
            .filter(|&relation| self.is_symmetric(relation))
            .flat_map(move |relation| graph.arriving(index).of(relation).map(move |other| (relation, other)));
        leaving.iter().chain(mirrored.filter(|&edge| !leaving.contains(edge)))
    }

    /// Those of [`each_pair_of`](Self::each_pair_of), sorted by name and then by the target's UUID.
    pub fn pairs(&self, entity: Entity) -> Vec<(SmolStr, Entity)> {
        let named = |(relation, target)| (self.pairs.relations.name(relation).clone(), target);
        let mut pairs: Vec<_> = self.each_pair_of(entity).map(named).collect();
        pairs.sort_unstable_by_key(|(name, target)| (name.clone(), self.id(*target)));
        pairs
    }

    /// The targets of `(relation, *)` on the entity, sorted by UUID.
    pub fn targets(&self, entity: Entity, relation: impl AsRelation) -> Vec<Entity> {
        let relation = relation.in_world(self).into_iter();
        let mut targets: Vec<_> = relation.flat_map(|relation| self.each_target(entity, relation)).collect();
        targets.sort_unstable_by_key(|&target| self.id(target));
        targets
    }

    /// The entities that have the pair `(relation, target)`.
    pub fn sources(&self, relation: impl AsRelation, target: Entity) -> Vec<Entity> {
        relation.in_world(self).into_iter().flat_map(|relation| self.each_source(relation, target)).collect()
    }

    /// What one step along the relation leads to or, if it is transitive, any number of steps. The nearest are first.
    pub fn reachable(&self, entity: Entity, relation: impl AsRelation) -> Vec<Entity> {
        let mut found = self.targets(entity, relation);
        if self.relation_rules(relation).transitive {
            let (mut seen, mut visited) = (FxHashSet::from_iter(found.iter().copied()), 0);
            while let Some(&next) = found.get(visited) {
                found.extend(self.targets(next, relation).into_iter().filter(|&target| seen.insert(target)));
                visited += 1;
            }
        }
        found
    }

    /// Whether `target` is [`reachable`](Self::reachable).
    pub fn reaches(&self, entity: Entity, relation: impl AsRelation, target: Entity) -> bool {
        self.has_pair(entity, relation, target) || self.reachable(entity, relation).contains(&target)
    }

    /// The `T` that the pair carries.
    pub fn pair_value<T: Component>(
        &self,
        entity: Entity,
        relation: impl AsRelation,
        target: Entity,
    ) -> Option<T> {
        self.pair_data(entity, relation, target)?.component()?.downcast().cloned()
    }

    /// What the pair carries: its own data, or else that of the pair that it inherits.
    pub fn pair_data(&self, entity: Entity, relation: impl AsRelation, target: Entity) -> Option<PairData> {
        let relation = relation.in_world(self)?;
        let mirrored = || self.is_symmetric(relation).then(|| self.edge_data(target, relation, entity))?;
        self.edge_data(entity, relation, target).or_else(mirrored)
    }

    fn edge_data(&self, mut source: Entity, relation: Relation, mut target: Entity) -> Option<PairData> {
        let mut instances = Vec::new();
        while self.has_edge(source, relation, target) {
            match self.pairs.get((self.id(source), relation, self.id(target))) {
                Some(Some(PairData::Known(value))) => {
                    let localized = instances.iter().rev().fold(value.clone(), |value, &instance| {
                        value.relinked(&mut |link| self.localize_link(instance, link))
                    });
                    return Some(PairData::Known(localized));
                }
                Some(Some(unknown)) => return Some(unknown.clone()),
                _ => {}
            }
            let instance = self.instance_root(source)?;
            if self.instance_root(target) == Some(instance) {
                target = self.base(target)?;
            }
            source = self.base(source)?;
            instances.push(instance);
        }
        None
    }

    #[inline]
    fn has_edge(&self, source: Entity, relation: Relation, target: Entity) -> bool {
        self.pairs.graph.leaving(source.id()).contains((relation, target)) && self.contains(source)
    }

    #[inline]
    fn is_symmetric(&self, relation: Relation) -> bool {
        self.relation_rules(relation).symmetric
    }

    #[inline]
    fn index_if_alive(&self, entity: Entity) -> u32 {
        if self.contains(entity) { entity.id() } else { NONE }
    }

    #[inline]
    fn built_in_target(&self, entity: Entity, relation: Relation) -> Option<Entity> {
        match relation {
            Relation::CHILD_OF => self.parent(entity),
            _ => self.base(entity).filter(|_| !self.is_part(entity)),
        }
    }
}
