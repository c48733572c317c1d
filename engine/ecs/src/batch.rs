//! Entities as plain data: what is spawned at once, what a file holds, and what undo keeps of a
//! deleted subtree.

use std::any::{Any, TypeId};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Map;
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64;

use crate::column::{Column, TypedColumn};
use crate::{Component, DynComponent, Folded, Override, Pair, PairData, Uuid, Value};

/// Where an entity belongs in the hierarchy.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub parent: Option<Uuid>,
    /// If the parent is a part of an instance, that instance. It holds the entity while the part is missing.
    pub within: Option<Uuid>,
    /// Siblings are sorted by this, then by UUID.
    pub order: f64,
}

impl Place {
    /// As the order of a record in a [`Batch`]: after its siblings, with a number if its name is taken.
    pub const LAST: f64 = f64::NAN;
}

/// All that was authored about one entity, which is all that a file needs to keep.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Record {
    pub id: Uuid,
    /// Its name and place. `None` for a part of an instance, which its base brings into being.
    pub own: Option<(SmolStr, Place)>,
    /// The entity that it is an instance of.
    pub is_a: Option<Uuid>,
    /// Its components, sorted by name, unless it inherits.
    pub components: Vec<DynComponent>,
    /// How it differs from its base, if it inherits.
    pub overrides: Option<Arc<Override>>,
    /// Components that the registry does not know, kept as they were read.
    pub unknown: Option<Arc<Map<String, Value>>>,
}

impl Record {
    /// A record that says nothing yet.
    pub fn new(id: Uuid) -> Self {
        Self { id, ..Self::default() }
    }
}

#[derive(Default)]
pub(crate) enum Parent {
    #[default]
    Top,
    Row(u32),
    Id(Uuid),
    /// A part, and the instance that stands in for it.
    Part(Box<(Uuid, Uuid)>),
}

impl From<&Place> for Parent {
    fn from(place: &Place) -> Self {
        match (place.parent, place.within) {
            (None, _) => Self::Top,
            (Some(parent), None) => Self::Id(parent),
            (Some(parent), Some(within)) => Self::Part(Box::new((parent, within))),
        }
    }
}

#[derive(Default)]
pub(crate) struct Row {
    pub(crate) id: Uuid,
    pub(crate) name: SmolStr,
    pub(crate) parent: Parent,
    pub(crate) order: f64,
    pub(crate) generated: bool,
}

/// Many entities to spawn at once. It needs no world, so a worker thread can build it.
#[derive(Default)]
pub struct Batch {
    pub(crate) rows: Vec<Row>,
    pub(crate) columns: Vec<(TypeId, Box<dyn Column>)>,
    /// Instances and their bases.
    pub(crate) bases: Vec<(Uuid, Uuid)>,
    pub(crate) overrides: Vec<(Uuid, Arc<Override>)>,
    pub(crate) unknown: Vec<(Uuid, Arc<Map<String, Value>>)>,
    pub(crate) pairs: Vec<(Pair, Option<PairData>)>,
    /// Prefabs, and their folded nodes.
    pub(crate) folded: Vec<(Uuid, Folded)>,
}

impl Batch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty batch with room for this many entities.
    pub fn with_capacity(entities: usize) -> Self {
        Self { rows: Vec::with_capacity(entities), ..Self::default() }
    }

    /// How many entities it holds.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether it holds no entity.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Adds an entity after its siblings, and returns its row. `parent` is another row, earlier or later;
    /// `None` is the entity that the batch is spawned under. An empty or repeated name gets a number.
    pub fn push(&mut self, id: Uuid, name: impl Into<SmolStr>, parent: Option<u32>) -> u32 {
        let parent = parent.map_or(Parent::Top, Parent::Row);
        self.rows.push(Row { id, name: name.into(), parent, order: Place::LAST, generated: false });
        self.rows.len() as u32 - 1
    }

    /// Gives a row a component. It is quickest to fill rows in ascending order.
    pub fn set<T: Component>(&mut self, row: u32, component: T) {
        let column = self.column(TypeId::of::<T>(), || Box::new(TypedColumn::<T>::default()));
        if let Some(column) = (column as &mut dyn Any).downcast_mut::<TypedColumn<T>>() {
            column.set(row, component);
        }
    }

    /// Gives a row a component of any type.
    pub fn set_dynamic(&mut self, row: u32, component: &DynComponent) {
        self.column(component.rust_type(), || component.0.new_column()).push(row, component);
    }

    /// Adds what [`World::record`](crate::World::record) gave, or a file held.
    pub fn push_record(&mut self, record: Record) {
        let id = record.id;
        if let Some((name, place)) = record.own {
            let row = self.rows.len() as u32;
            self.rows.push(Row { id, name, parent: (&place).into(), order: place.order, generated: false });
            record.components.iter().for_each(|component| self.set_dynamic(row, component));
            self.bases.extend(record.is_a.map(|base| (id, base)));
        }
        self.overrides.extend(record.overrides.map(|overrides| (id, overrides)));
        self.unknown.extend(record.unknown.map(|unknown| (id, unknown)));
    }

    /// Adds a pair. Its ends may be in the batch, in the world, or missing for now.
    pub fn push_pair(&mut self, pair: Pair, data: Option<PairData>) {
        self.pairs.push((pair, data));
    }

    /// Moves in the entities of another batch, whose rows then follow this one's.
    pub fn append(&mut self, other: Batch) {
        let offset = self.rows.len() as u32;
        self.rows.extend(other.rows.into_iter().map(|mut row| {
            if let Parent::Row(parent) = &mut row.parent {
                *parent += offset;
            }
            row
        }));
        for (rust_type, column) in other.columns {
            let empty = column.default_value();
            self.column(rust_type, || empty.0.new_column()).append(column, offset);
        }
        self.bases.extend(other.bases);
        self.overrides.extend(other.overrides);
        self.unknown.extend(other.unknown);
        self.pairs.extend(other.pairs);
        self.folded.extend(other.folded);
    }

    /// Renumbers the rows so that siblings follow each other in order. They are then neighbours in memory, which
    /// makes every walk of a large tree several times quicker.
    pub fn group_siblings(&mut self) {
        let family = |row: &Row| match &row.parent {
            Parent::Top => 0,
            Parent::Row(parent) => u64::from(*parent) + 1,
            Parent::Id(parent) => xxh3_64(parent.as_bytes()),
            Parent::Part(ids) => xxh3_64(ids.0.as_bytes()),
        };
        let mut keys: Vec<(u64, f64, u32)> =
            self.rows.iter().zip(0..).map(|(row, old)| (family(row), row.order, old)).collect();
        keys.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        let mut new_rows = vec![0; keys.len()];
        keys.iter().zip(0..).for_each(|(key, new)| new_rows[key.2 as usize] = new);

        let take_row = |key: &(u64, f64, u32)| {
            let mut row = std::mem::take(&mut self.rows[key.2 as usize]);
            if let Parent::Row(parent) = &mut row.parent {
                *parent = new_rows.get(*parent as usize).copied().unwrap_or(*parent);
            }
            row
        };
        (self.rows, ()) = rayon::join(
            || keys.iter().map(take_row).collect(),
            || self.columns.par_iter_mut().for_each(|(_, column)| column.renumber(&new_rows)),
        );
    }

    fn column(&mut self, rust_type: TypeId, create: impl FnOnce() -> Box<dyn Column>) -> &mut dyn Column {
        let index = self.columns.iter().position(|column| column.0 == rust_type).unwrap_or_else(|| {
            self.columns.push((rust_type, create()));
            self.columns.len() - 1
        });
        &mut *self.columns[index].1
    }
}
