//! Puts results in order.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::member::{self, Member};
use super::terms::{Order, OrderKey};
use super::{EntitySet, Result, Rows};
use crate::{Entity, World};

/// Finding an entity's place among its siblings takes as long as walking past this many.
const PRICE_OF_A_PLACE: usize = 64;

/// Sorts entities, which must differ, as the Outliner shows them: depth first and in order.
pub(super) fn as_outlined(world: &World, entities: &mut Vec<Entity>) {
    let places: usize = entities.iter().map(|&entity| world.depth(entity) + 1).sum();
    if places * PRICE_OF_A_PLACE < world.len_with_templates() {
        entities.sort_by_cached_key(|&entity| {
            let line = std::iter::once(entity).chain(world.ancestors(entity));
            let mut places: Vec<_> = line.map(|link| world.sibling_index(link)).collect();
            places.reverse();
            places
        });
    } else {
        let (set, count) = (EntitySet::of(entities), entities.len());
        entities.clear();
        entities.extend(world.iter().filter(|&entity| set.contains(entity)).take(count));
    }
}

impl Rows {
    pub(super) fn sort_as_outlined(&mut self, world: &World) {
        let mut seen = EntitySet::default();
        let cells = self.iter().flatten().filter_map(|cell| cell.entity());
        let mut entities = cells.filter(|entity| seen.insert(entity.id())).collect();
        as_outlined(world, &mut entities);
        let ranks: FxHashMap<Entity, u32> = entities.into_iter().zip(1..).collect();
        let width = self.columns.len();
        let keys: Vec<u32> =
            self.iter().flatten().map(|cell| cell.entity().map_or(0, |entity| ranks[&entity])).collect();
        let mut indices: Vec<_> = (0..self.len()).collect();
        indices.sort_by_key(|index| &keys[index * width..][..width]);
        self.arrange(&indices);
    }

    pub(super) fn sort(&mut self, world: &World, order: Option<&Order>) -> Result<()> {
        if let Some(order) = order {
            self.arrange(&order.positions(world, &self.firsts())?);
        }
        Ok(())
    }
}

impl Order {
    /// The positions of the entities in sorted order. Equals keep their order, and those without a value come last.
    fn positions(&self, world: &World, entities: &[Entity]) -> Result<Vec<usize>> {
        let directed = |order: Ordering| if self.is_descending { order.reverse() } else { order };
        Ok(match &self.key {
            OrderKey::Depth => {
                let depths: Vec<_> = entities.iter().map(|&entity| Some(world.depth(entity))).collect();
                sorted(&depths, |a, b| directed(a.cmp(b)))
            }
            OrderKey::Member(path) => {
                let member = Member::find(world.registry(), path)?;
                member.check_order(path)?;
                let value =
                    |&entity: &Entity| member.of_entity(world, entity).filter(|value| !value.is_null());
                let values: Vec<_> = entities.iter().map(value).collect();
                sorted(&values, |a, b| directed(member::order(a, b).unwrap_or(Ordering::Equal)))
            }
            OrderKey::Typed(_, sort) => sort(world, entities),
        })
    }

    pub(super) fn sort(&self, world: &World, entities: &mut Vec<Entity>) -> Result<()> {
        *entities = self.positions(world, entities)?.into_iter().map(|position| entities[position]).collect();
        Ok(())
    }
}

pub(super) fn sorted<K>(keys: &[Option<K>], compare: impl Fn(&K, &K) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<_> = (0..keys.len()).collect();
    positions.sort_by(|&a, &b| match (&keys[a], &keys[b]) {
        (Some(a), Some(b)) => compare(a, b),
        (a, b) => a.is_none().cmp(&b.is_none()),
    });
    positions
}
