//! Queries, whose language follows flecs.
//!
//! Text (`parse`) and Rust (`typed`) both make `terms`. For each run these are looked up in the world (`resolve`),
//! which gives `goals`; those are put in order (`plan`) and tried (`run`). A `tracker` repeats that for just the
//! entities that the change log concerns.

mod archetypes;
mod cached;
mod complete;
mod evaluate;
mod goals;
mod member;
mod names;
mod observe;
mod order;
mod parse;
mod plan;
mod resolve;
mod rows;
mod run;
mod scopes;
mod set;
mod shape;
mod terms;
#[cfg(test)]
mod tests;
mod tracker;
mod typed;
mod watch;

use std::fmt;

pub use archetypes::Archetype;
pub use cached::{CachedQuery, Group};
pub use complete::{Completion, Suggestion};
pub(crate) use observe::QueryObservers;
pub use rows::{Binding, Row, Rows};
pub use set::EntitySet;
pub use tracker::Changes;
pub use typed::Query;

use self::goals::Program;
use self::names::Names;
use self::resolve::Missing;
use self::terms::{Atom, MemberTest, Operand, Order, OrderKey, Term};
use crate::{ChangeCursor, ComponentId, Entity, Error, World};

type Result<T, E = QueryError> = std::result::Result<T, E>;

/// The terms of a query, such as `PointLight.lumens > 500, (ChildOf, $room), !Spin($room)`. `docs/queries.md` has
/// the language. The default has no terms, and matches every entity but templates.
#[derive(Clone, Default)]
pub struct Expression {
    terms: Vec<Term>,
    order: Option<Order>,
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Expression({} terms)", self.terms.len())
    }
}

/// What is wrong with a query, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", column.map(|column| format!("column {column}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct QueryError {
    /// Counts characters from 1. `None` if the query as a whole is refused.
    pub column: Option<usize>,
    pub message: String,
}

impl QueryError {
    fn whole(message: impl ToString) -> Self {
        Self { column: None, message: message.to_string() }
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Self {
        Self::refused(error)
    }
}

impl Expression {
    /// Whether it asks for nothing, not even an order.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty() && self.order.is_none()
    }

    /// The components that its terms name.
    pub fn reads(&self) -> Vec<ComponentId> {
        let mut all = Vec::new();
        for term in &self.terms {
            term.visit_atoms(&mut |atom| match atom {
                Atom::Has { component: Operand::Name(name), .. } => all.push(name.component()),
                Atom::Typed { component, .. } => all.push(*component),
                Atom::Member { test, .. } | Atom::Pair { data: Some(test), .. } => {
                    let MemberTest { path, comparison } = test;
                    let other = comparison.as_ref().and_then(|(_, value)| parse::member(value));
                    all.extend([path.component()].into_iter().chain(other.map(|(path, _)| path.component())));
                }
                _ => {}
            });
        }
        match self.order.as_ref().map(|order| &order.key) {
            Some(OrderKey::Member(path)) => all.push(path.component()),
            Some(OrderKey::Typed(component, _)) => all.push(*component),
            _ => {}
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The names, paths and UUIDs by which it names entities.
    fn named_entities(&self) -> Vec<&str> {
        let mut operands = Vec::new();
        let mut names = Vec::new();
        for term in &self.terms {
            term.visit_atoms(&mut |atom| match atom {
                Atom::Has { source, .. } | Atom::Typed { source, .. } | Atom::Member { source, .. } => {
                    operands.push(&source.start);
                }
                Atom::Pair { source, target, .. } => operands.extend([&source.start, target]),
                Atom::Equal(left, right) => operands.extend([left, right]),
                Atom::Like { entity, .. } => names.push(entity.text.as_str()),
                Atom::Named { .. } | Atom::Fetched(_) => {}
            });
        }
        for operand in operands {
            if let Operand::Name(name) = operand {
                names.push(&name.text);
            }
        }
        names
    }

    fn program(&self, world: &World) -> Result<Program> {
        self.resolve(world, &mut Names::default(), Missing::Refuse).map(|(program, _)| program)
    }

    /// False if nothing that it reads was written since `cursor`, so that its results are the same.
    pub fn may_differ(&self, world: &World, cursor: ChangeCursor) -> bool {
        let Ok((_, watches)) = self.resolve(world, &mut Names::default(), Missing::Refuse) else {
            return true;
        };
        world.changes_since(cursor).is_none_or(|log| !watches.ignore(log))
    }

    /// Each entity that `$this` can be, in the query's order or else the Outliner's.
    pub fn evaluate(&self, world: &World) -> Result<Vec<Entity>> {
        let mut entities = self.program(world)?.entities(world, None)?;
        order::as_outlined(world, &mut entities);
        self.order.iter().try_for_each(|order| order.sort(world, &mut entities))?;
        Ok(entities)
    }

    /// The entities that match, for what runs in every scene: a term matches nothing if this world lacks the entity
    /// or the relation that it names.
    pub fn filter(&self, world: &World) -> Result<EntitySet> {
        self.resolve(world, &mut Names::default(), Missing::Allow)?.0.set(world)
    }

    /// The values of the variables, for each way to match. Of more than `limit` rows it gives the first that it
    /// finds, unless the query has an order.
    pub fn rows(&self, world: &World, limit: usize) -> Result<Rows> {
        let program = self.program(world)?;
        let mut rows = Rows::new(&program);
        program.add_rows(world, None, &mut rows, limit)?;
        if rows.is_partial && self.order.is_some() && program.has_this() {
            let mut first = self.evaluate(world)?;
            first.truncate(limit.saturating_add(1));
            rows = Rows::new(&program);
            program.add_rows(world, Some((goals::THIS, &first)), &mut rows, limit)?;
        }
        rows.sort_as_outlined(world);
        rows.sort(world, self.order.as_ref())?;
        Ok(rows)
    }
}

impl World {
    /// The entities that match an [`Expression`], depth first and in order unless it asks for another.
    pub fn select(&self, expression: &str) -> Result<Vec<Entity>> {
        Expression::parse(expression)?.evaluate(self)
    }

    /// Calls [`unfold_for`](Self::unfold_for) with each entity that a query names. A text that is none names none.
    pub fn unfold_for_query(&mut self, expression: &str) -> crate::Result<()> {
        let expression = Expression::parse(expression).unwrap_or_default();
        expression.named_entities().into_iter().try_for_each(|name| self.unfold_for(name))
    }
}
