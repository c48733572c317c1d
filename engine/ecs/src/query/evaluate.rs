//! Evaluates a query as operations on sets of entities, one flag an entity. Components fill their sets
//! archetype by archetype and pairs from the reverse index, so no term looks entities up one by one.

use super::{Expression, Operator, Pattern, QueryError, Term, Word};
use crate::{CHILD_OF, Component, Entity, IS_A, Prefab, World};

/// For each entity index, whether it is in the set.
type Set = Vec<bool>;

impl Expression {
    /// The entities that match, depth first and in order. Linear in the size of the world.
    pub fn evaluate(&self, world: &World) -> Result<Vec<Entity>, QueryError> {
        let mut matches = vec![true; world.index_limit()];
        for clause in &self.clauses {
            let mut any = vec![false; matches.len()];
            for term in clause {
                any.iter_mut().zip(term.evaluate(world)?).for_each(|(any, matches)| *any |= matches);
            }
            matches.iter_mut().zip(any).for_each(|(all, any)| *all &= any);
        }
        let with_templates = self.clauses.iter().flatten().any(|term| {
            term.operator != Operator::Not
                && matches!(&term.pattern, Pattern::Component(word) if word.text == Prefab::NAME)
        });
        let tops = world.roots().iter().filter(|&&root| with_templates || !world.is_template(root));
        let is_match = |&entity: &Entity| {
            matches[entity.id() as usize] && (with_templates || !world.is_template(entity))
        };
        Ok(tops.flat_map(|&top| world.subtree(top)).filter(is_match).collect())
    }
}

impl Term {
    fn evaluate(&self, world: &World) -> Result<Set, QueryError> {
        let mut set = match &self.pattern {
            Pattern::Component(name) => with_component(world, name)?,
            Pattern::Pair { relation, target } => {
                let target = target.as_ref().map(|target| find_target(world, target)).transpose()?;
                with_pair(world, relation.as_ref().map(|word| word.text.as_str()), target)
            }
        };
        if let Some(relation) = &self.up {
            let below = reaching(world, &set, relation);
            set.iter_mut().zip(below).for_each(|(own, below)| *own = below || (*own && self.includes_self));
        }
        match self.operator {
            Operator::Has => {}
            Operator::Not => set.iter_mut().for_each(|flag| *flag = !*flag),
            Operator::Optional => set.fill(true),
        }
        Ok(set)
    }
}

fn set_of(world: &World, indices: impl Iterator<Item = u32>) -> Set {
    let mut set = vec![false; world.index_limit()];
    indices.for_each(|index| set[index as usize] = true);
    set
}

fn with_component(world: &World, name: &Word) -> Result<Set, QueryError> {
    let info = world.registry().require(&name.text);
    let info = info.map_err(|error| QueryError { column: name.column, message: error.to_string() })?;
    let archetypes =
        world.storage.archetypes().filter(|archetype| archetype.has_dynamic(info.default.rust_type()));
    Ok(set_of(world, archetypes.flat_map(|archetype| archetype.ids()).copied()))
}

fn with_pair(world: &World, relation: Option<&str>, target: Option<Entity>) -> Set {
    let accepts =
        |name: &str, other: Entity| relation.is_none_or(|r| r == name) && target.is_none_or(|t| t == other);
    match (relation, target) {
        (Some(IS_A), Some(target)) => reaching(world, &set_of(world, std::iter::once(target.id())), IS_A),
        (Some(relation), Some(target)) => {
            set_of(world, world.sources(relation, target).into_iter().map(Entity::id))
        }
        _ => {
            let has_pair = |&entity: &Entity| {
                world.parent(entity).is_some_and(|parent| accepts(CHILD_OF, parent))
                    || world.base(entity).is_some_and(|base| accepts(IS_A, base) && !world.is_part(entity))
                    || world.pairs(entity).iter().any(|(name, other)| accepts(name, *other))
            };
            set_of(world, world.iter().filter(has_pair).map(Entity::id))
        }
    }
}

/// The entities from which one or more steps along `relation` lead into `goals`.
fn reaching(world: &World, goals: &Set, relation: &str) -> Set {
    let mut reached = vec![false; goals.len()];
    let mut pending: Vec<Entity> =
        (0..).zip(goals).filter(|goal| *goal.1).filter_map(|goal| world.entity_at(goal.0)).collect();
    while let Some(target) = pending.pop() {
        for source in world.sources(relation, target) {
            let index = source.id() as usize;
            if !std::mem::replace(&mut reached[index], true) && !goals[index] {
                pending.push(source);
            }
        }
    }
    reached
}

fn find_target(world: &World, word: &Word) -> Result<Entity, QueryError> {
    let Word { text, column } = word;
    // flecs separates the names in a path with dots.
    if let Some(entity) = world.find(text).or_else(|| world.find(&text.replace('.', "/"))) {
        return Ok(entity);
    }
    let mut namesakes = world.iter().filter(|&entity| world.name(entity) == text);
    let message = match (namesakes.next(), namesakes.next()) {
        (Some(entity), None) => return Ok(entity),
        (Some(first), Some(_)) => {
            format!("several entities are named '{text}'; give a path such as '{}'", world.path(first))
        }
        (None, _) => format!("no entity is named '{text}'"),
    };
    Err(QueryError { column: *column, message })
}
