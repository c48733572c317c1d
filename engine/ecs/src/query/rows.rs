//! Results with their variables.

use super::goals::{Column, Program};
use crate::{AsRelation, Component, ComponentId, Entity, Ref, Relation, World};

/// The value of a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binding {
    /// The optional term or the alternative that would give it a value did not match.
    Unset,
    Entity(Entity),
    Relation(Relation),
    Component(ComponentId),
}

impl Binding {
    /// The entity, if it is one.
    #[inline]
    pub fn entity(self) -> Option<Entity> {
        match self {
            Self::Entity(entity) => Some(entity),
            _ => None,
        }
    }

    /// The name of the entity, relation or component. Empty if it is unset.
    pub fn name(self, world: &World) -> &str {
        match self {
            Self::Unset => "",
            Self::Entity(entity) => world.name(entity),
            Self::Relation(relation) => world.relation_name(relation),
            Self::Component(id) => world.registry().by_id(id).map_or("", |info| info.name),
        }
    }
}

impl From<Entity> for Binding {
    #[inline]
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

/// A table with a column for each variable and each `*`, and a row for each way to match.
#[derive(Debug, Clone, Default)]
pub struct Rows {
    /// Each one's slot is its position.
    pub(super) columns: Vec<Column>,
    cells: Vec<Binding>,
    len: usize,
    pub(super) is_partial: bool,
}

impl Rows {
    pub(super) fn new(program: &Program) -> Self {
        let column = |(slot, column): (_, &Column)| Column { name: column.name.clone(), slot };
        Self { columns: program.columns.iter().enumerate().map(column).collect(), ..Self::default() }
    }

    /// The names of the columns, without `$`. `this` is the first, if the query has it.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether nothing matched.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether there are more rows than the limit let in.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// The row with this index, which must be less than [`len`](Self::len).
    #[inline]
    pub fn row(&self, index: usize) -> &[Binding] {
        &self.cells[index * self.columns.len()..][..self.columns.len()]
    }

    /// Every row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Binding]> {
        (0..self.len).map(|index| self.row(index))
    }

    pub(super) fn push(&mut self, row: impl IntoIterator<Item = Binding>) {
        self.cells.extend(row);
        self.len += 1;
    }

    /// For each row, the entity in its first column.
    pub(super) fn firsts(&self) -> Vec<Entity> {
        self.iter()
            .map(|row| row.first().and_then(|first| first.entity()).unwrap_or(Entity::DANGLING))
            .collect()
    }

    /// Keeps the rows with these indices, in this order.
    pub(super) fn arrange(&mut self, indices: &[usize]) {
        self.cells = indices.iter().flat_map(|&index| self.row(index)).copied().collect();
        self.len = indices.len();
    }
}

/// One way in which a typed [`Query`](super::Query) matches. Variables are named with or without their `$`.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(super) world: &'a World,
    pub(super) entity: Entity,
    pub(super) columns: &'a [Column],
    pub(super) slots: &'a [Binding],
}

impl<'a> Row<'a> {
    /// `$this`.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The value of a variable; `Unset` too if the query has none of that name.
    #[inline]
    pub fn binding(&self, variable: &str) -> Binding {
        let name = variable.strip_prefix('$').unwrap_or(variable);
        let column = self.columns.iter().find(|column| column.name == name);
        column.map_or(Binding::Unset, |column| self.slots[column.slot])
    }

    /// The entity that a variable holds.
    #[inline]
    pub fn var(&self, variable: &str) -> Option<Entity> {
        self.binding(variable).entity()
    }

    /// The `T` of the entity that a variable holds.
    pub fn get<T: Component>(&self, variable: &str) -> Option<Ref<'a, T>> {
        self.world.get(self.var(variable)?)
    }

    /// The `T` that the pair from `$this` to a variable's entity carries.
    pub fn pair<T: Component>(&self, relation: impl AsRelation, variable: &str) -> Option<T> {
        self.world.pair_value(self.entity, relation, self.var(variable)?)
    }

    /// The world's one `T`.
    pub fn singleton<T: Component>(&self) -> Option<&'a T> {
        self.world.singleton()
    }
}
