//! A query as it was written, as text or in Rust. Nothing here has been looked up in a world.

use std::sync::Arc;

use super::QueryError;
use super::shape::Fetched;
use crate::{ComponentId, Entity, PropertyPath, World};

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "most terms are atoms")]
pub(super) enum Term {
    Atom(Atom),
    Not(Box<Term>),
    Optional(Box<Term>),
    Any(Vec<Term>),
    /// `!{ .. }`, whose new variables are its own.
    Never(Vec<Term>),
}

#[derive(Clone)]
pub(super) enum Atom {
    Has {
        component: Operand,
        source: Source,
    },
    /// A component that is named by its Rust type, so that the world need not know it.
    Typed {
        component: ComponentId,
        source: Source,
        test: Option<Predicate>,
    },
    /// What a typed query reads of `$this`.
    Fetched(Fetched),
    Pair {
        relation: Operand,
        source: Source,
        target: Operand,
        is_direct: bool,
        data: Option<MemberTest>,
    },
    Member {
        source: Source,
        test: MemberTest,
    },
    Equal(Operand, Operand),
    Named {
        subject: Operand,
        text: String,
        is_whole: bool,
    },
    /// `and|Kit`: `$this` has all, any or none of the components that an entity has.
    Like {
        entity: Word,
        quantity: Quantity,
    },
}

/// Tests a component of an entity, or the singleton.
pub(super) type Predicate = Arc<dyn Fn(&World, Option<Entity>) -> bool + Send + Sync>;

#[derive(Clone, Copy)]
pub(super) enum Quantity {
    All,
    Any,
    None,
}

/// What stands for an entity, a relation or a component.
#[derive(Clone)]
pub(super) enum Operand {
    Name(Word),
    Entity(Entity),
    /// `$name`, or `$name.Child.Grandchild`.
    Variable {
        name: Word,
        children: Vec<String>,
    },
    /// `*`, which gives a row for each match.
    Each,
    /// `_`, which asks only that there is one.
    Some,
    /// `$`
    Singleton(Word),
}

/// The entity that a term is matched on.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) start: Operand,
    /// The relation to follow from there in search of a match.
    pub(super) up: Option<Word>,
    pub(super) includes_self: bool,
}

#[derive(Clone)]
pub(super) struct MemberTest {
    pub(super) path: Word,
    /// Without one, the member must be `true`.
    pub(super) comparison: Option<(Comparison, Word)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
}

#[derive(Clone)]
pub(super) struct Order {
    pub(super) key: OrderKey,
    pub(super) is_descending: bool,
}

#[derive(Clone)]
pub(super) enum OrderKey {
    Depth,
    Member(Word),
    /// Gives the positions of the entities in sorted order.
    Typed(ComponentId, Arc<Sorter>),
}

pub(super) type Sorter = dyn Fn(&World, &[Entity]) -> Vec<usize> + Send + Sync;

/// A piece of the query's text.
#[derive(Clone)]
pub(super) struct Word {
    pub(super) text: String,
    pub(super) column: usize,
    pub(super) is_quoted: bool,
}

pub(super) const THIS: &str = "this";

impl Word {
    pub(super) fn new(text: impl Into<String>, column: usize) -> Self {
        Self { text: text.into(), column, is_quoted: false }
    }

    pub(super) fn error(&self, message: impl ToString) -> QueryError {
        QueryError { column: Some(self.column), message: message.to_string() }
    }

    /// The component that a name or a member's path starts with.
    pub(super) fn component(&self) -> ComponentId {
        ComponentId::named(PropertyPath::parse(&self.text).map_or(&self.text, |path| path.component))
    }
}

impl Operand {
    /// Tells wildcards and variables from names.
    pub(super) fn of(word: Word) -> Self {
        let is_name = |name: &str| !name.starts_with(char::is_numeric) && name.chars().all(is_name_letter);
        match word.text.as_str() {
            _ if word.is_quoted => Self::Name(word),
            "*" => Self::Each,
            "_" => Self::Some,
            "$" => Self::Singleton(word),
            text => {
                let mut names = text.strip_prefix('$').unwrap_or_default().split('.');
                match names.next().filter(|name| !name.is_empty() && is_name(name)) {
                    Some(name) => Self::Variable {
                        name: Word::new(name, word.column),
                        children: names.map(str::to_owned).collect(),
                    },
                    None => Self::Name(word),
                }
            }
        }
    }

    pub(super) fn this() -> Self {
        Self::Variable { name: Word::new(THIS, 1), children: Vec::new() }
    }
}

impl Source {
    pub(super) fn at(start: Operand) -> Self {
        Self { start, up: None, includes_self: true }
    }

    pub(super) fn this() -> Self {
        Self::at(Operand::this())
    }
}

impl Term {
    pub(super) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub(super) fn visit_atoms<'a>(&'a self, visit: &mut impl FnMut(&'a Atom)) {
        match self {
            Self::Atom(atom) => visit(atom),
            Self::Not(term) | Self::Optional(term) => term.visit_atoms(visit),
            Self::Any(terms) | Self::Never(terms) => terms.iter().for_each(|term| term.visit_atoms(visit)),
        }
    }
}

pub(super) fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
