//! The text query language, which follows flecs.

mod evaluate;
mod parse;

use crate::{Entity, World};

/// A parsed query such as `PointLight || SpotLight, (ChildOf, Room), !Spin`.
///
/// | term | matches an entity that |
/// | --- | --- |
/// | `Block` | has the component |
/// | `A, B` | matches both |
/// | `A \|\| B` | matches either; binds tighter than the comma |
/// | `!A` | does not match |
/// | `?A` | matches or not |
/// | `(Likes, Room/Lamp)` | has the pair; either side may be `*` |
/// | `(IsA, Lamp)` | is an instance of it, or of a variant of it |
/// | `Block(up)`, `Block(self\|up)` | has an ancestor that matches; or matches itself |
/// | `Block(up Likes)` | reaches a match by following the relation |
///
/// A target is a path, a UUID, or a name that only one entity has; quote it if it holds `,` or `)`.
/// Templates match only if the query names `Prefab`.
#[derive(Debug, Clone, PartialEq)]
pub struct Expression {
    /// All of these must match, each by one of its terms.
    clauses: Vec<Vec<Term>>,
}

/// What is wrong with a query, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {message}")]
#[non_exhaustive]
pub struct QueryError {
    /// Counts characters from 1.
    pub column: usize,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq)]
struct Term {
    operator: Operator,
    pattern: Pattern,
    includes_self: bool,
    /// The relation to follow in search of a match.
    up: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Operator {
    Has,
    Not,
    Optional,
}

#[derive(Debug, Clone, PartialEq)]
enum Pattern {
    Component(Word),
    /// `None` is the wildcard.
    Pair {
        relation: Option<Word>,
        target: Option<Word>,
    },
}

#[derive(Debug, Clone, PartialEq)]
struct Word {
    text: String,
    column: usize,
}

impl World {
    /// The entities that match an [`Expression`], depth first and in order.
    pub fn select(&self, expression: &str) -> Result<Vec<Entity>, QueryError> {
        Expression::parse(expression)?.evaluate(self)
    }
}
