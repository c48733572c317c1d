//! A geometry's sets of texture coordinates.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use glam::Vec2;

use super::Material;

/// Any number of sets, by index. One that was never written is empty. (0, 0) is an image's top left corner.
#[derive(Clone, Debug, Default)]
pub struct UvSets(Vec<Vec<Vec2>>);

impl UvSets {
    /// Up to the last set that has coordinates.
    pub fn iter(&self) -> std::slice::Iter<'_, Vec<Vec2>> {
        self.0[..self.0.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last + 1)].iter()
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Vec<Vec2>> {
        self.0.iter_mut()
    }

    /// The set that a texture which asks for `wanted` is read by: that one, or else the first that there is.
    pub fn standing_for(&self, wanted: u8) -> usize {
        let first = || self.0.iter().position(|set| !set.is_empty()).unwrap_or(0);
        if self[wanted.into()].is_empty() { first() } else { wanted.into() }
    }
}

impl Index<usize> for UvSets {
    type Output = Vec<Vec2>;

    fn index(&self, set: usize) -> &Vec<Vec2> {
        static EMPTY: Vec<Vec2> = Vec::new();
        self.0.get(set).unwrap_or(&EMPTY)
    }
}

impl IndexMut<usize> for UvSets {
    fn index_mut(&mut self, set: usize) -> &mut Vec<Vec2> {
        if set >= self.0.len() {
            self.0.resize(set + 1, Vec::new());
        }
        &mut self.0[set]
    }
}

impl From<Vec<Vec2>> for UvSets {
    fn from(only: Vec<Vec2>) -> Self {
        Self(vec![only])
    }
}

impl FromIterator<Vec<Vec2>> for UvSets {
    fn from_iter<I: IntoIterator<Item = Vec<Vec2>>>(sets: I) -> Self {
        Self(sets.into_iter().collect())
    }
}

impl Material {
    /// How many different UV sets the textures of one material can be drawn by.
    pub const MOST_UV_SETS: usize = 8;

    /// The UV sets that its textures use, in rising order.
    pub fn uv_sets(&self) -> BTreeSet<u8> {
        self.textures.values().map(|texture| texture.uv_set).collect()
    }
}
