//! Adding and removing pairs.

use rustc_hash::FxHashSet;

use super::{Edit, Op};
use crate::{CHILD_OF, Entity, Error, IS_A, Pair, RelationRules, Result, Uuid};

impl Edit<'_> {
    /// Gives a relation its rules, unless its pairs already break them.
    pub fn define_relation(&mut self, relation: &str, rules: RelationRules) -> Result<()> {
        check_name(relation)?;
        let breaks_rules = |pair: Pair| {
            let targets =
                || self.pairs.leaving(pair.source).filter(|other| other.relation == relation).count();
            (rules.exclusive && targets() > 1)
                || (rules.acyclic && self.leads_to(pair.target, relation, pair.source))
        };
        if self.authored_pairs().filter(|pair| pair.relation == relation).any(breaks_rules) {
            return Err(Error::refused(format_args!("the pairs of {relation} already break these rules")));
        }
        self.perform_one(Op::Rules { relation: relation.into(), rules: Some(rules) })
    }

    /// Adds the pair `(relation, target)` to the entity. A new name makes a new relation.
    pub fn relate(&mut self, entity: Entity, relation: &str, target: Entity) -> Result<()> {
        self.check_writable(entity)?;
        match relation {
            _ if !self.contains(target) => Err(Error::Despawned),
            CHILD_OF => self.set_parent(entity, Some(target)),
            IS_A => self.set_base(entity, Some(target)),
            _ => self.as_one_write(|edit| edit.add_pair(edit.pair(entity, relation, target))),
        }
    }

    /// Removes the pair `(relation, target)` from the entity, if it has it.
    pub fn unrelate(&mut self, entity: Entity, relation: &str, target: Entity) -> Result<()> {
        self.check_writable(entity)?;
        let pair = self.pair(entity, relation, target);
        match relation {
            _ if !self.has_pair(entity, relation, target) => Ok(()),
            CHILD_OF => self.set_parent(entity, None),
            IS_A => self.set_base(entity, None),
            _ if self.has_authored_pair(&pair) => {
                self.perform_one(Op::Pair { pair: Box::new(pair), present: false })
            }
            _ => Err(Error::refused(format_args!(
                "'{}' inherits this pair; remove it from the base",
                self.path(entity)
            ))),
        }
    }

    fn pair(&self, entity: Entity, relation: &str, target: Entity) -> Pair {
        Pair { source: self.id(entity), relation: relation.into(), target: self.id(target) }
    }

    pub(super) fn add_pair(&mut self, pair: Pair) -> Result<()> {
        check_name(&pair.relation)?;
        if self.has_authored_pair(&pair) {
            return Ok(());
        }
        let rules = self.relation_rules(&pair.relation);
        if rules.acyclic && self.leads_to(pair.target, &pair.relation, pair.source) {
            let entity =
                self.entity(pair.source).map_or_else(|| pair.source.to_string(), |source| self.path(source));
            return Err(Error::Cycle { relation: pair.relation.into(), entity });
        }
        if rules.exclusive {
            let old: Vec<_> =
                self.pairs.leaving(pair.source).filter(|old| old.relation == pair.relation).collect();
            old.into_iter()
                .try_for_each(|old| self.perform(Op::Pair { pair: Box::new(old), present: false }))?;
        }
        self.perform(Op::Pair { pair: Box::new(pair), present: true })
    }

    fn leads_to(&self, start: Uuid, relation: &str, goal: Uuid) -> bool {
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        while let Some(id) = pending.pop() {
            if id == goal {
                return true;
            }
            let targets =
                self.pairs.leaving(id).filter(|pair| pair.relation == relation).map(|pair| pair.target);
            pending.extend(targets.filter(|&target| seen.insert(target)));
        }
        false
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
