//! Finds drawn entities by place. Changes are only noted; the tree catches up when it is next asked.

use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

use super::{Placed, Stage};
use crate::Bounds;
use crate::bvh::Bvh;
use crate::pages::Pages;

/// Up to this many entities are sorted too quickly to be worth a thread.
const FEW: usize = 20_000;
const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Index(Mutex<State>);

#[derive(Default)]
struct State {
    tree: Option<Tree>,
    building: Option<JoinHandle<Tree>>,
    /// Entities that changed since the tree was made or last caught up.
    stale: Vec<u32>,
    is_stale: Vec<bool>,
}

struct Tree {
    bvh: Bvh,
    /// Each entity's place in the tree.
    places: Vec<u32>,
    /// How many were sorted in, rather than added at the end.
    sorted: usize,
}

fn bounds_at(table: &Pages<Placed>, index: u32) -> Bounds {
    table.get(index).map(Placed::bounds).unwrap_or_default()
}

impl Tree {
    fn build(table: &Pages<Placed>) -> Self {
        let drawn: Vec<_> =
            table.iter().filter(|(_, placed)| placed.mesh.is_some()).map(|(i, _)| i).collect();
        let mut places = vec![ABSENT; drawn.last().map_or(0, |&last| last as usize + 1)];
        let bvh = Bvh::build(drawn, |index| bounds_at(table, index));
        bvh.items().iter().zip(0..).for_each(|(&index, place)| places[index as usize] = place);
        Self { sorted: bvh.items().len(), bvh, places }
    }

    /// On threads of its own, so that no frame's parallel work queues behind it, and with a core left for frames.
    fn build_aside(table: &Pages<Placed>) -> Self {
        let threads = rayon::current_num_threads().saturating_sub(1).max(1);
        match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(pool) => pool.install(|| Self::build(table)),
            Err(_) => Self::build(table),
        }
    }

    fn place_of(&mut self, index: u32) -> usize {
        self.places.resize(self.places.len().max(index as usize + 1), ABSENT);
        let place = &mut self.places[index as usize];
        if *place == ABSENT {
            *place = self.bvh.push(index) as u32;
        }
        *place as usize
    }

    /// Whether it would be better sorted afresh than given these entities.
    fn is_outgrown_by(&self, stale: &[u32]) -> bool {
        let new = stale
            .iter()
            .filter(|&&i| self.places.get(i as usize).is_none_or(|&place| place == ABSENT))
            .count();
        self.bvh.items().len() + new > self.sorted + self.sorted / 8 + 64
    }
}

impl Index {
    #[inline]
    pub(super) fn note(&mut self, indices: &[u32]) {
        let State { tree, building, stale, is_stale } =
            self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        if tree.is_some() || building.is_some() {
            let limit = indices.iter().max().map_or(0, |&last| last as usize + 1);
            is_stale.resize(is_stale.len().max(limit), false);
            stale.extend(
                indices.iter().filter(|&&index| !std::mem::replace(&mut is_stale[index as usize], true)),
            );
        }
    }
}

impl Stage {
    /// Starts sorting a large scene on another thread, so that the first query need not.
    pub(crate) fn prepare_index(&self) {
        let mut state = self.index.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = match &state.tree {
            Some(tree) => state.stale.len() > FEW && state.stale.len() > tree.sorted,
            None => self.table.capacity() > FEW,
        };
        if is_due && state.building.is_none() {
            let table = self.table.clone();
            *state = State {
                building: Some(std::thread::spawn(move || Tree::build_aside(&table))),
                ..State::default()
            };
        }
    }

    /// Runs `query` on a tree of every drawn entity's index, which may also hold some that are not drawn.
    pub(crate) fn with_index<T>(&self, query: impl FnOnce(&Bvh) -> T) -> T {
        let state = &mut *self.index.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(building) = state.building.take() {
            state.tree = building.join().ok();
        }
        state.stale.iter().for_each(|&index| state.is_stale[index as usize] = false);
        state.tree.take_if(|tree| tree.is_outgrown_by(&state.stale));
        if let Some(tree) = state.tree.as_mut().filter(|_| !state.stale.is_empty()) {
            let mut places = state.stale.iter().map(|&index| tree.place_of(index)).collect();
            tree.bvh.refit(&mut places, |index| bounds_at(&self.table, index));
        }
        state.stale.clear();
        query(&state.tree.get_or_insert_with(|| Tree::build(&self.table)).bvh)
    }

    /// The drawn entity at an index of that tree.
    pub(crate) fn drawn_at(&self, index: u32) -> Option<&Placed> {
        self.table.get(index).filter(|placed| placed.mesh.is_some())
    }
}
