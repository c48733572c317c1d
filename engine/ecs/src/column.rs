//! The values of one component for many entities, so that batches pay for dynamic dispatch once a
//! column and not once an entity.

use std::any::Any;

use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType};

use crate::{Component, DynComponent, Entity, ValueError};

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
    /// Moves each value from its row to the one that `new_rows` gives for it.
    fn renumber(&mut self, new_rows: &[u32]);
    fn check(&self) -> Result<(), ValueError>;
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

    fn renumber(&mut self, new_rows: &[u32]) {
        let mut moves: Vec<(u32, u32)> = self
            .rows
            .iter()
            .map(|&row| new_rows.get(row as usize).copied().unwrap_or(row))
            .zip(0..)
            .collect();
        moves.sort_unstable();
        self.values =
            moves.iter().map(|&(_, from)| std::mem::take(&mut self.values[from as usize])).collect();
        self.rows = moves.into_iter().map(|(row, _)| row).collect();
    }

    fn check(&self) -> Result<(), ValueError> {
        self.values.iter().try_for_each(crate::component::check)
    }

    fn gather(&mut self, storage: &hecs::World, entities: &[Entity]) {
        let mut keep = |row, value: &T| {
            self.rows.push(row);
            self.values.push(value.clone());
        };
        // A view costs a visit to each archetype, and then much less for each entity.
        if entities.len() > storage.archetypes().len() {
            let view = storage.view::<&T>();
            (0..)
                .zip(entities)
                .filter_map(|(row, &entity)| Some((row, view.get(entity)?)))
                .for_each(|(row, value)| keep(row, value));
        } else {
            for (row, &entity) in (0..).zip(entities) {
                if let Ok(value) = storage.get::<&T>(entity) {
                    keep(row, &value);
                }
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
