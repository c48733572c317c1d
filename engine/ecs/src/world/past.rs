//! Keeps what is overwritten after a [`Moment`], so that the authored state of that moment can be read, or
//! restored, while the world goes on changing. Only the first write to each thing costs anything.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::World;
use crate::{
    Component, ComponentId, DynComponent, Entity, Pair, PairData, Record, Registry, RelationRules, Uuid,
};

/// A state of a world that it keeps until it is [released](World::release). Copies of the world have it too.
#[derive(Debug)]
#[must_use]
pub struct Moment(u64);

/// `None` for a pair that is absent.
type PairState = Option<Option<PairData>>;

#[derive(Clone, Default)]
pub(crate) struct Pasts {
    all: Vec<Past>,
    made: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Past {
    number: u64,
    pub(crate) revision: u64,
    /// `None` for an entity of which nothing was authored.
    pub(crate) records: FxHashMap<Uuid, Option<Arc<Record>>>,
    /// The bases of parts whose overrides changed, which bringing a deleted one back needs.
    pub(crate) bases: FxHashMap<Uuid, Uuid>,
    pub(crate) pairs: FxHashMap<Pair, PairState>,
    pub(crate) rules: BTreeMap<SmolStr, RelationRules>,
    pub(crate) singletons: BTreeMap<&'static str, DynComponent>,
    /// What was written in place, as systems do. A kept record counts before these.
    pub(crate) columns: Vec<Box<dyn KeptColumn>>,
}

/// The earlier values of one component.
pub(crate) trait KeptColumn: Any + Send + Sync {
    fn component(&self) -> ComponentId;
    fn entities(&self) -> Vec<Entity>;
    fn get(&self, entity: Entity) -> Option<DynComponent>;
    fn boxed_clone(&self) -> Box<dyn KeptColumn>;
}

#[derive(Clone, Default)]
struct Values<T> {
    /// By entity index: one more than its place in `values`, or 0.
    places: Vec<u32>,
    /// Apart from the values, since every write looks at these.
    entities: Vec<Entity>,
    values: Vec<T>,
}

impl<T: Component> Values<T> {
    #[inline]
    fn place(&self, entity: Entity) -> Option<usize> {
        self.places.get(entity.id() as usize)?.checked_sub(1).map(|place| place as usize)
    }

    #[inline]
    fn has(&self, entity: Entity) -> bool {
        self.place(entity).is_some_and(|place| self.entities[place] == entity)
    }

    fn insert(&mut self, entity: Entity, value: T) {
        // Whatever had this index is gone, and its record was kept as it went.
        if let Some(place) = self.place(entity) {
            (self.entities[place], self.values[place]) = (entity, value);
            return;
        }
        self.entities.push(entity);
        self.values.push(value);
        self.places.resize(self.places.len().max(entity.id() as usize + 1), 0);
        self.places[entity.id() as usize] = self.values.len() as u32;
    }
}

impl<T: Component> KeptColumn for Values<T> {
    fn component(&self) -> ComponentId {
        T::ID
    }

    fn entities(&self) -> Vec<Entity> {
        self.entities.clone()
    }

    fn get(&self, entity: Entity) -> Option<DynComponent> {
        let place = self.place(entity).filter(|_| self.has(entity))?;
        Some(DynComponent::new(self.values[place].clone()))
    }

    fn boxed_clone(&self) -> Box<dyn KeptColumn> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn KeptColumn> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

impl Past {
    fn values<T: Component>(&mut self) -> Option<&mut Values<T>> {
        let index = self.columns.iter().position(|column| column.component() == T::ID).unwrap_or_else(|| {
            self.columns.push(Box::new(Values::<T>::default()));
            self.columns.len() - 1
        });
        (&mut *self.columns[index] as &mut dyn Any).downcast_mut()
    }
}

impl Pasts {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(crate) fn get(&self, moment: &Moment) -> Option<&Past> {
        self.all.iter().find(|past| past.number == moment.0)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Past> {
        self.all.iter_mut()
    }

    fn add(&mut self, past: Past) -> Moment {
        self.made += 1;
        self.all.push(Past { number: self.made, ..past });
        Moment(self.made)
    }
}

impl World {
    /// Starts keeping what is overwritten. It costs the same however many entities there are.
    pub fn keep(&mut self) -> Moment {
        let rules = self.defined_relations().map(|(name, rules)| (name.into(), rules)).collect();
        let singletons = self.singletons.clone();
        self.pasts.add(Past { revision: self.revision, rules, singletons, ..Past::default() })
    }

    /// The same state as `moment`, to be released apart from it.
    pub fn keep_also(&mut self, moment: &Moment) -> Moment {
        match self.pasts.get(moment) {
            Some(past) => self.pasts.add(past.clone()),
            None => self.keep(),
        }
    }

    /// Stops keeping.
    pub fn release(&mut self, moment: Moment) {
        self.pasts.all.retain(|past| past.number != moment.0);
    }

    /// What was authored at `moment`, or is at present.
    pub fn authored(&self, moment: Option<&Moment>) -> Authored<'_> {
        Authored { world: self, past: moment.and_then(|moment| self.pasts.get(moment)) }
    }

    /// Earlier records that are kept for any moment: at least those that may name other files than they do now.
    pub fn kept_records(&self) -> impl Iterator<Item = Record> {
        self.pasts.all.iter().flat_map(|past| {
            let names_files = |id| self.registry.by_id(id).is_some_and(|info| info.refers_to_assets);
            let columns = past.columns.iter().filter(move |column| names_files(column.component()));
            let written = columns.flat_map(|column| column.entities()).map(|entity| self.id(entity));
            let then = Authored { world: self, past: Some(past) };
            past.records.keys().copied().chain(written).filter_map(move |id| then.record(id))
        })
    }

    /// Call it before anything that changes the record of `id`.
    #[inline]
    pub(crate) fn keep_record(&mut self, id: Uuid) {
        if !self.pasts.is_empty() {
            self.keep_record_but_for(id, &Moment(0));
        }
    }

    pub(crate) fn keep_record_but_for(&mut self, id: Uuid, moment: &Moment) {
        for index in 0..self.pasts.all.len() {
            let past = &self.pasts.all[index];
            if past.number != moment.0 && !past.records.contains_key(&id) {
                let record = Authored { world: self, past: Some(past) }.record(id);
                self.pasts.all[index].records.insert(id, record.map(Arc::new));
            }
        }
    }

    /// Lets go of entities that came after a moment and have gone again, so that a long game keeps no more than a
    /// short one.
    pub(crate) fn forget_passing(&mut self, ids: impl Iterator<Item = Uuid>) {
        for id in ids.take(if self.pasts.is_empty() { 0 } else { usize::MAX }) {
            let is_gone = self.record(id).is_none();
            for past in self.pasts.all.iter_mut().filter(|_| is_gone) {
                if past.records.get(&id).is_some_and(Option::is_none) {
                    past.records.remove(&id);
                    past.bases.remove(&id);
                }
            }
        }
    }

    /// Call it before giving `pair` the state `new`.
    #[inline]
    pub(crate) fn keep_pair(&mut self, pair: &Pair, new: &PairState) {
        for index in 0..self.pasts.all.len() {
            let old = Authored { world: self, past: self.pasts.all.get(index) }.pair(pair);
            let pairs = &mut self.pasts.all[index].pairs;
            _ = if old == *new { pairs.remove(pair) } else { pairs.insert(pair.clone(), old) };
        }
    }

    /// The entity's `T`, once it is kept.
    #[inline]
    pub(crate) fn value_to_write<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        self.keep_values::<T>(&[entity]);
        self.storage.query_one_mut::<&mut T>(entity).ok()
    }

    /// Call it before writing the `T` of these entities in place.
    #[inline]
    pub(crate) fn keep_values<T: Component>(&mut self, entities: &[Entity]) {
        for values in self.pasts.all.iter_mut().filter_map(Past::values::<T>) {
            // Growing by halves would touch twice the memory, and that is most of what a first tick costs.
            let new = entities.len().saturating_sub(values.values.len());
            values.values.reserve(new);
            values.entities.reserve(new);
            for &entity in entities {
                if !values.has(entity)
                    && let Ok(value) = self.storage.query_one_mut::<&T>(entity)
                {
                    values.insert(entity, value.clone());
                }
            }
        }
    }
}

/// All that a file holds of a world, at present or at a [`Moment`].
#[derive(Clone, Copy)]
pub struct Authored<'w> {
    world: &'w World,
    past: Option<&'w Past>,
}

impl<'w> From<&'w World> for Authored<'w> {
    fn from(world: &'w World) -> Self {
        Self { world, past: None }
    }
}

impl<'w> Authored<'w> {
    pub fn registry(self) -> &'w Registry {
        &self.world.registry
    }

    /// As [`World::record`].
    pub fn record(self, id: Uuid) -> Option<Record> {
        let Some(past) = self.past else { return self.world.record(id) };
        if let Some(kept) = past.records.get(&id) {
            return kept.as_deref().cloned();
        }
        let mut record = self.world.record(id)?;
        for column in &past.columns {
            if let Some(value) = record.components.iter_mut().find(|value| value.id() == column.component())
                && let Some(old) = self.world.entity(id).and_then(|entity| column.get(entity))
            {
                *value = old;
            }
        }
        Some(record)
    }

    /// As [`World::index_limit`].
    pub fn index_limit(self) -> usize {
        self.world.index_limit()
    }

    /// To go through a large world a piece at a time, even while it changes: those of every index, and after them
    /// the [`other_ids`](Self::other_ids), name each record at least once. Some may have none.
    pub fn ids_within(self, indices: Range<usize>) -> impl Iterator<Item = Uuid> {
        self.world.authored_ids_within(indices)
    }

    /// Of parts with overrides, and of entities that have changed or gone.
    pub fn other_ids(self) -> impl Iterator<Item = Uuid> {
        let kept = self.past.into_iter().flat_map(|past| &past.records);
        self.world.overridden_parts().chain(kept.filter_map(|(id, record)| record.as_ref().map(|_| *id)))
    }

    /// `None` if the pair is absent, else its data.
    pub fn pair(self, pair: &Pair) -> Option<Option<PairData>> {
        match self.past.and_then(|past| past.pairs.get(pair)) {
            Some(kept) => kept.clone(),
            None => self.world.has_authored_pair(pair).then(|| self.world.authored_pair_data(pair).cloned()),
        }
    }

    /// Every pair with its data, in no order.
    pub fn pairs(self) -> impl Iterator<Item = (Pair, Option<PairData>)> {
        let kept = self.past.into_iter().flat_map(|past| past.pairs.keys().cloned());
        let gone = kept.filter(move |pair| !self.world.has_authored_pair(pair));
        self.world
            .authored_pairs()
            .chain(gone)
            .filter_map(move |pair| self.pair(&pair).map(|data| (pair, data)))
    }

    /// Sorted by name.
    pub fn singletons(self) -> impl Iterator<Item = &'w DynComponent> {
        self.past.map_or(&self.world.singletons, |past| &past.singletons).values()
    }

    /// As [`World::defined_relations`].
    pub fn defined_relations(self) -> Vec<(&'w str, RelationRules)> {
        match self.past {
            Some(past) => past.rules.iter().map(|(name, rules)| (name.as_str(), *rules)).collect(),
            None => self.world.defined_relations().collect(),
        }
    }
}
