//! The pairs that hold between living entities, indexed by entity from both ends.

use std::collections::BTreeMap;

use rayon::iter::Either;
use smallvec::SmallVec;

use super::Relation;
use crate::Entity;

/// A relation, and the entity at its other end.
pub(super) type Edge = (Relation, Entity);

/// Beyond this many, keeping a list sorted costs more than a tree.
const FEW: usize = 32;
/// Entities whose edges are allocated together, so that a few pairs in a large world cost little.
const PAGE: usize = 256;

/// One end of some pairs, sorted by relation and then by the index of the other end.
#[derive(Clone)]
pub(super) enum Edges {
    Few(SmallVec<[Edge; 1]>),
    Many(BTreeMap<(Relation, u32), Entity>),
}

impl Default for Edges {
    fn default() -> Self {
        Self::Few(SmallVec::new())
    }
}

fn key(&(relation, other): &Edge) -> (Relation, u32) {
    (relation, other.id())
}

impl Edges {
    #[inline]
    pub(super) fn contains(&self, edge: Edge) -> bool {
        match self {
            Self::Few(edges) => edges.contains(&edge),
            Self::Many(edges) => edges.get(&key(&edge)) == Some(&edge.1),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Edge> {
        match self {
            Self::Few(edges) => Either::Left(edges.iter().copied()),
            Self::Many(edges) => Either::Right(edges.iter().map(|(key, &other)| (key.0, other))),
        }
    }

    /// The other ends of one relation.
    #[inline]
    pub(super) fn of(&self, relation: Relation) -> impl Iterator<Item = Entity> {
        match self {
            Self::Few(edges) => {
                Either::Left(edges.iter().filter(move |edge| edge.0 == relation).map(|edge| edge.1))
            }
            Self::Many(edges) => {
                Either::Right(edges.range((relation, 0)..=(relation, u32::MAX)).map(|(_, &other)| other))
            }
        }
    }

    fn insert(&mut self, edge: Edge) {
        match self {
            Self::Few(edges) if edges.len() < FEW => {
                edges.insert(edges.partition_point(|other| key(other) < key(&edge)), edge);
            }
            Self::Few(edges) => {
                *self = Self::Many(edges.iter().chain([&edge]).map(|edge| (key(edge), edge.1)).collect());
            }
            Self::Many(edges) => _ = edges.insert(key(&edge), edge.1),
        }
    }

    fn remove(&mut self, edge: Edge) {
        match self {
            Self::Few(edges) => edges.retain(|other| *other != edge),
            Self::Many(edges) if edges.len() == 1 => *self = Self::default(),
            Self::Many(edges) => _ = edges.remove(&key(&edge)),
        }
    }
}

#[derive(Clone, Default)]
struct Table {
    pages: Vec<Option<Box<[Edges; PAGE]>>>,
    none: Edges,
}

impl Table {
    #[inline]
    fn get(&self, index: u32) -> &Edges {
        let page = self.pages.get(index as usize / PAGE).and_then(Option::as_deref);
        page.map_or(&self.none, |page| &page[index as usize % PAGE])
    }

    fn get_mut(&mut self, index: u32) -> &mut Edges {
        let page = grown(&mut self.pages, index as usize / PAGE);
        &mut page.get_or_insert_with(|| Box::new(std::array::from_fn(|_| Edges::default())))
            [index as usize % PAGE]
    }
}

fn grown<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if index >= items.len() {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}

#[derive(Clone, Default)]
struct Usage {
    pairs: usize,
    /// A bit for each entity index.
    sources: Vec<u64>,
}

/// It is asked by entity index, and trusts that the entity is alive.
#[derive(Clone, Default)]
pub(super) struct Graph {
    leaving: Table,
    arriving: Table,
    /// By relation.
    usage: Vec<Usage>,
    pairs: usize,
}

impl Graph {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.pairs == 0
    }

    #[inline]
    pub(super) fn leaving(&self, source: u32) -> &Edges {
        self.leaving.get(source)
    }

    #[inline]
    pub(super) fn arriving(&self, target: u32) -> &Edges {
        self.arriving.get(target)
    }

    /// Whether the entity is an end of any pair.
    #[inline]
    pub(super) fn touches(&self, index: u32) -> bool {
        self.leaving(index).iter().chain(self.arriving(index).iter()).next().is_some()
    }

    pub(super) fn count(&self, relation: Relation) -> usize {
        self.usage.get(relation.0 as usize).map_or(0, |usage| usage.pairs)
    }

    /// The indices of the entities that have a pair of the relation, rising.
    #[inline]
    pub(super) fn sources(&self, relation: Relation) -> impl Iterator<Item = u32> {
        let words = self.usage.get(relation.0 as usize).map_or(&[][..], |usage| &usage.sources);
        words.iter().zip(0..).flat_map(|(&word, at): (_, u32)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| at * 64 + rest.trailing_zeros())
        })
    }

    /// Adds or removes a pair. Returns whether that changed anything.
    pub(super) fn set(&mut self, source: Entity, (relation, target): Edge, present: bool) -> bool {
        if self.leaving(source.id()).contains((relation, target)) == present {
            return false;
        }
        let (leaving, arriving) = (self.leaving.get_mut(source.id()), self.arriving.get_mut(target.id()));
        let usage = grown(&mut self.usage, relation.0 as usize);
        let (word, bit) = (grown(&mut usage.sources, source.id() as usize / 64), 1 << (source.id() % 64));
        if present {
            leaving.insert((relation, target));
            arriving.insert((relation, source));
            (usage.pairs, self.pairs) = (usage.pairs + 1, self.pairs + 1);
        } else {
            leaving.remove((relation, target));
            arriving.remove((relation, source));
            (usage.pairs, self.pairs) = (usage.pairs - 1, self.pairs - 1);
        }
        *word = if leaving.of(relation).next().is_some() { *word | bit } else { *word & !bit };
        true
    }
}
