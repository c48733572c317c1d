//! The values of one component for many entities, so that batches pay for dynamic dispatch once a
//! column and not once an entity.

use std::any::Any;

use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType};

use crate::{Component, DynComponent, Entity, Link, ValueError};

#[derive(Default)]
pub(crate) struct TypedColumn<T> {
    /// The batch row of each value, ascending.
    pub(crate) rows: Vec<u32>,
    pub(crate) values: Vec<T>,
}

pub(crate) trait Column: Any + Send + Sync {
    fn default_value(&self) -> DynComponent;
    fn rows(&self) -> &[u32];
    fn push(&mut self, row: u32, value: &DynComponent);
    /// Moves in another column of the same type, whose rows start at `offset`.
    fn append(&mut self, other: Box<dyn Column>, offset: u32);
    fn check(&self) -> Result<(), ValueError>;
    fn visit_links(&mut self, visit: &mut dyn FnMut(Link<'_>));
    /// Copies the component of each entity that has it; the entity's position is its row.
    fn gather(&mut self, storage: &hecs::World, entities: &[Entity]);
    fn declare(&self, archetype: &mut ColumnBatchType);
    /// Moves each value to the builder of its row's group.
    fn scatter(self: Box<Self>, group_of_row: &[u32], builders: &[ColumnBatchBuilder]);
    fn copy_archetype(&self, archetype: &Archetype, builder: &ColumnBatchBuilder);
}

impl<T: Component> TypedColumn<T> {
    /// Sets the value of `row`, which is quick if rows come in ascending order.
    pub(crate) fn set(&mut self, row: u32, value: T) {
        let is_last = self.rows.last().is_none_or(|&last| last < row);
        match if is_last { Err(self.rows.len()) } else { self.rows.binary_search(&row) } {
            Ok(index) => self.values[index] = value,
            Err(index) => {
                self.rows.insert(index, row);
                self.values.insert(index, value);
            }
        }
    }
}

impl<T: Component> Column for TypedColumn<T> {
    fn default_value(&self) -> DynComponent {
        DynComponent::new(T::default())
    }

    fn rows(&self) -> &[u32] {
        &self.rows
    }

    fn push(&mut self, row: u32, value: &DynComponent) {
        if let Some(value) = value.downcast::<T>() {
            self.set(row, value.clone());
        }
    }

    fn append(&mut self, other: Box<dyn Column>, offset: u32) {
        if let Ok(mut other) = (other as Box<dyn Any>).downcast::<Self>() {
            self.rows.extend(other.rows.iter().map(|row| row + offset));
            self.values.append(&mut other.values);
        }
    }

    fn check(&self) -> Result<(), ValueError> {
        self.values.iter().try_for_each(crate::component::check)
    }

    fn visit_links(&mut self, visit: &mut dyn FnMut(Link<'_>)) {
        self.values.iter_mut().for_each(|value| value.visit_links(visit));
    }

    fn gather(&mut self, storage: &hecs::World, entities: &[Entity]) {
        for (row, &entity) in (0..).zip(entities) {
            if let Ok(value) = storage.get::<&T>(entity) {
                self.rows.push(row);
                self.values.push(T::clone(&value));
            }
        }
    }

    fn declare(&self, archetype: &mut ColumnBatchType) {
        archetype.add::<T>();
    }

    fn scatter(self: Box<Self>, group_of_row: &[u32], builders: &[ColumnBatchBuilder]) {
        let mut writers: Vec<_> = builders.iter().map(ColumnBatchBuilder::writer::<T>).collect();
        for (row, value) in self.rows.into_iter().zip(self.values) {
            if let Some(writer) = &mut writers[group_of_row[row as usize] as usize] {
                writer.push(value).ok();
            }
        }
    }

    fn copy_archetype(&self, archetype: &Archetype, builder: &ColumnBatchBuilder) {
        if let (Some(values), Some(mut writer)) = (archetype.get::<&T>(), builder.writer::<T>()) {
            for value in values.iter() {
                writer.push(value.clone()).ok();
            }
        }
    }
}
