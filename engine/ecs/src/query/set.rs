//! A set of entities, one bit each.

use super::goals::each_slot;
use crate::Entity;

/// Entities of one world at one moment, by [`Entity::id`].
#[derive(Debug, Clone, Default)]
pub struct EntitySet {
    words: Vec<u64>,
}

impl EntitySet {
    /// Whether the entity is in the set. O(1).
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.has(entity.id())
    }

    /// How many entities there are.
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub(super) fn of(entities: &[Entity]) -> Self {
        let mut set = Self::default();
        entities.iter().for_each(|entity| _ = set.insert(entity.id()));
        set
    }

    #[inline]
    pub(super) fn has(&self, index: u32) -> bool {
        self.words.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = u32> {
        let words = (0..).zip(&self.words);
        words.flat_map(|(position, &word)| each_slot(word.into()).map(move |bit| position * 64 + bit as u32))
    }

    /// Returns whether it is new.
    #[inline]
    pub(super) fn insert(&mut self, index: u32) -> bool {
        let (position, bit) = (index as usize / 64, 1 << (index % 64));
        if position >= self.words.len() {
            self.words.resize(position + 1, 0);
        }
        let word = &mut self.words[position];
        std::mem::replace(word, *word | bit) & bit == 0
    }
}
