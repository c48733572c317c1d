//! Adding and removing pairs, their data, and the rules of relations.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edit, Op};
use crate::{
    CHILD_OF, Component, DynComponent, Entity, Error, IS_A, Pair, PairData, Relation, RelationRules, Result,
    Uuid,
};

impl Edit<'_> {
    /// Gives a relation its rules, unless its pairs break them. Making it symmetric adds each pair's reverse.
    pub fn define_relation(&mut self, relation: &str, rules: RelationRules) -> Result<()> {
        check_name(relation)?;
        if self.relation(relation).and_then(|relation| self.pairs.relations.rules(relation)) == Some(rules) {
            return Ok(());
        }
        if rules.symmetric && rules.acyclic {
            return Err(Error::refused(format_args!(
                "{relation} cannot be both symmetric and acyclic: a pair and its reverse are a cycle"
            )));
        }
        let pairs: Vec<_> = self.authored_pairs().filter(|pair| pair.relation == relation).collect();
        self.as_one_write(|edit| {
            for pair in pairs.iter().filter(|_| rules.symmetric) {
                edit.complete(pair)?;
            }
            edit.check_rules(relation, rules)?;
            edit.perform(Op::Rules { relation: relation.into(), rules: Some(rules) })
        })
    }

    /// Adds the pair `(relation, target)` to the entity. A new name makes a new relation.
    pub fn relate(&mut self, entity: Entity, relation: &str, target: Entity) -> Result<()> {
        self.check_writable(entity)?;
        match relation {
            _ if !self.contains(target) => Err(Error::Despawned),
            CHILD_OF => self.set_parent(entity, Some(target)),
            IS_A => self.set_base(entity, Some(target)),
            _ => self.as_one_write(|edit| edit.add_pair(edit.pair(entity, relation, target), None)),
        }
    }

    /// Makes the pair `(relation, target)` carry `value`, and adds the pair if need be. On an instance this
    /// overrides the base's data.
    pub fn set_pair<T: Component>(
        &mut self,
        entity: Entity,
        relation: &str,
        target: Entity,
        value: T,
    ) -> Result<()> {
        self.set_pair_data(entity, relation, target, Some(DynComponent::new(value)))
    }

    /// Like [`set_pair`](Self::set_pair), for a component of any type. With `None` the pair has no data of its own.
    pub fn set_pair_data(
        &mut self,
        entity: Entity,
        relation: &str,
        target: Entity,
        data: Option<DynComponent>,
    ) -> Result<()> {
        if relation == CHILD_OF || relation == IS_A {
            return Err(Error::refused(format_args!("the pairs of {relation} carry no data")));
        }
        let (pair, data) = (self.pair(entity, relation, target), data.map(PairData::Known));
        self.check_data(data.as_ref())?;
        self.as_one_write(|edit| {
            edit.relate(entity, relation, target)?;
            edit.put_pair(pair, Some(data))
        })
    }

    /// Removes the pair `(relation, target)` from the entity, if it has it.
    pub fn unrelate(&mut self, entity: Entity, relation: &str, target: Entity) -> Result<()> {
        self.check_writable(entity)?;
        let pair = self.pair(entity, relation, target);
        match relation {
            _ if !self.has_pair(entity, relation, target) => Ok(()),
            CHILD_OF => self.set_parent(entity, None),
            IS_A => self.set_base(entity, None),
            _ if self.has_authored_pair(&pair) => self.as_one_write(|edit| edit.put_pair(pair, None)),
            _ => {
                let is_heir = self.base(entity).is_some() || !self.relation_rules(relation).symmetric;
                let heir = self.path(if is_heir { entity } else { target });
                Err(Error::refused(format_args!("'{heir}' inherits this pair; remove it from the base")))
            }
        }
    }

    fn pair(&self, entity: Entity, relation: &str, target: Entity) -> Pair {
        Pair { source: self.id(entity), relation: relation.into(), target: self.id(target) }
    }

    /// A pair that is there already keeps its data.
    pub(super) fn add_pair(&mut self, pair: Pair, data: Option<PairData>) -> Result<()> {
        check_name(&pair.relation)?;
        self.check_data(data.as_ref())?;
        let rules = self.relation_rules(&pair.relation);
        if self.has_authored_pair(&pair) {
            return match (self.authored_pair_data(&pair), data) {
                (None, data @ Some(_)) => self.put_pair(pair, Some(data)),
                (Some(old), Some(new)) if rules.symmetric && *old != new => Err(self.differing(&pair)),
                _ => Ok(()),
            };
        }
        if rules.acyclic && self.would_close_cycle(&pair) {
            return Err(Error::Cycle { relation: pair.relation.into(), entity: self.label(pair.source) });
        }
        if let Some(relation) = self.relation(&pair.relation).filter(|_| rules.exclusive) {
            for source in [pair.source].into_iter().chain(rules.symmetric.then_some(pair.target)) {
                for target in self.pairs.targets(source, relation).collect::<Vec<_>>() {
                    self.put_pair(Pair { source, target, ..pair.clone() }, None)?;
                }
            }
        }
        self.put_pair(pair, Some(data))
    }

    /// Adds, changes or removes a pair, and its reverse if it is symmetric.
    pub(super) fn put_pair(&mut self, pair: Pair, state: Option<Option<PairData>>) -> Result<()> {
        let reverse = self.relation_rules(&pair.relation).symmetric.then(|| pair.reversed());
        for pair in [pair].into_iter().chain(reverse) {
            let old = self.has_authored_pair(&pair).then(|| self.authored_pair_data(&pair));
            if old != state.as_ref().map(Option::as_ref) {
                self.perform(Op::Pair(Box::new((pair, state.clone()))))?;
            }
        }
        Ok(())
    }

    /// Gives the reverse of a pair the same data.
    fn complete(&mut self, pair: &Pair) -> Result<()> {
        let (reverse, data) = (pair.reversed(), self.authored_pair_data(pair).cloned());
        match (self.authored_pair_data(&reverse), &data) {
            (Some(other), Some(data)) if other != data => Err(self.differing(pair)),
            (Some(_), _) => Ok(()),
            (None, None) if self.has_authored_pair(&reverse) => Ok(()),
            (None, _) => self.perform(Op::Pair(Box::new((reverse, Some(data))))),
        }
    }

    fn differing(&self, Pair { source, relation, target }: &Pair) -> Error {
        let [source, target] = [source, target].map(|&id| self.label(id));
        Error::refused(format_args!(
            "{relation} cannot be symmetric: its pairs between '{source}' and '{target}' carry different data"
        ))
    }

    fn check_data(&mut self, data: Option<&PairData>) -> Result<()> {
        let Some(component) = data.and_then(PairData::component) else { return Ok(()) };
        self.world.registry.register_type_of(component)?;
        Ok(component.check()?)
    }

    fn check_rules(&self, name: &str, rules: RelationRules) -> Result<()> {
        let Some(relation) = self.relation(name) else { return Ok(()) };
        let mut sources: Vec<_> =
            self.authored_pairs().filter(|pair| pair.relation == name).map(|pair| pair.source).collect();
        sources.dedup();
        for &source in sources.iter().filter(|_| rules.exclusive) {
            if let [first, second] = self.pairs.targets(source, relation).take(2).collect::<Vec<_>>()[..] {
                let [source, first, second] = [source, first, second].map(|id| self.label(id));
                let (also, has) =
                    if rules.symmetric { (" and symmetric", "would have") } else { ("", "has") };
                return Err(Error::refused(format_args!(
                    "{name} cannot be exclusive{also}: '{source}' {has} both '{first}' and '{second}' as targets"
                )));
            }
        }
        match rules.acyclic.then(|| self.on_a_cycle(sources, relation)).flatten() {
            Some(id) => Err(Error::refused(format_args!(
                "{name} cannot be acyclic: its pairs form a cycle through '{}'",
                self.label(id)
            ))),
            None => Ok(()),
        }
    }

    /// An entity that the relation leads back to, found depth first from `sources`.
    fn on_a_cycle(&self, sources: Vec<Uuid>, relation: Relation) -> Option<Uuid> {
        let mut is_on_path: FxHashMap<Uuid, bool> = FxHashMap::default();
        let mut stack: Vec<_> = sources.into_iter().map(|id| (id, true)).collect();
        while let Some((id, is_entering)) = stack.pop() {
            match is_on_path.get(&id) {
                _ if !is_entering => _ = is_on_path.insert(id, false),
                Some(true) => return Some(id),
                Some(false) => {}
                None => {
                    is_on_path.insert(id, true);
                    stack.push((id, false));
                    stack.extend(self.pairs.targets(id, relation).map(|target| (target, true)));
                }
            }
        }
        None
    }

    /// Searches from both ends in turn, so that adding to either end of a long chain is quick.
    fn would_close_cycle(&self, pair: &Pair) -> bool {
        let Some(relation) = self.relation(&pair.relation) else { return false };
        let start = |id| (vec![id], FxHashSet::default());
        let ((mut ahead, mut seen_ahead), (mut behind, mut seen_behind)) =
            (start(pair.target), start(pair.source));
        while let Some((front, back)) = ahead.pop().zip(behind.pop()) {
            if front == pair.source || back == pair.target {
                return true;
            }
            ahead.extend(self.pairs.targets(front, relation).filter(|&id| seen_ahead.insert(id)));
            behind.extend(self.pairs.sources(relation, back).filter(|&id| seen_behind.insert(id)));
        }
        false
    }

    /// The entity's path, or its UUID while it is missing.
    fn label(&self, id: Uuid) -> String {
        self.entity(id).map_or_else(|| id.to_string(), |entity| self.path(entity))
    }
}

/// A relation's name must be one word, so that queries can use it.
fn check_name(relation: &str) -> Result<()> {
    if relation == CHILD_OF || relation == IS_A {
        Err(Error::refused(format_args!("{relation} is built in")))
    } else if relation.is_empty() || !relation.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    {
        Err(Error::refused(format_args!("'{relation}' cannot name a relation: use letters, digits and _")))
    } else {
        Ok(())
    }
}
