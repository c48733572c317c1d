//! A rectangle of samples in square tiles that copies share.
//!
//! Writing copies only the tiles written to. That is what makes a brush stroke cheap to keep for undo,
//! and lets a renderer find what to upload by comparing addresses.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use rayon::prelude::*;

/// Samples along a tile's side.
pub const TILE: u32 = 64;
pub(super) const TILE_SAMPLES: usize = (TILE * TILE) as usize;

/// Samples by (column, row). A tile that was never written is blank, and reads as the default value.
#[derive(Clone)]
pub struct Grid<T> {
    size: UVec2,
    pub(super) tiles: Vec<Option<Arc<[T]>>>,
}

impl<T: Copy + Default + Send + Sync> Grid<T> {
    pub(super) fn blank(size: UVec2) -> Self {
        Self { size, tiles: vec![None; (size.x.div_ceil(TILE) * size.y.div_ceil(TILE)) as usize] }
    }

    pub(super) fn from_fn(size: UVec2, sample: impl Fn(UVec2) -> T + Sync) -> Self {
        let mut grid = Self::blank(size);
        let tile = |index: usize| {
            let origin = grid.origin(index);
            let at = (0..TILE * TILE).map(|i| origin + UVec2::new(i % TILE, i / TILE));
            Some(at.map(|at| if at.cmplt(size).all() { sample(at) } else { T::default() }).collect())
        };
        grid.tiles = (0..grid.tiles.len()).into_par_iter().map(tile).collect();
        grid
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Past the last column or row, the last one is repeated.
    #[inline]
    pub fn get(&self, at: UVec2) -> T {
        let (tile, within) = self.locate(at.x.min(self.size.x - 1), at.y.min(self.size.y - 1));
        self.tiles[tile].as_ref().map_or_else(T::default, |samples| samples[within])
    }

    pub(super) fn set(&mut self, at: UVec2, value: T) {
        let (tile, within) = self.locate(at.x, at.y);
        let tile = self.tiles[tile].get_or_insert_with(|| vec![T::default(); TILE_SAMPLES].into());
        Arc::make_mut(tile)[within] = value;
    }

    #[inline]
    fn locate(&self, x: u32, y: u32) -> (usize, usize) {
        ((y / TILE * self.size.x.div_ceil(TILE) + x / TILE) as usize, (y % TILE * TILE + x % TILE) as usize)
    }

    /// The column and row of a tile's first sample.
    pub fn origin(&self, tile: usize) -> UVec2 {
        let across = self.size.x.div_ceil(TILE);
        UVec2::new(tile as u32 % across, tile as u32 / across) * TILE
    }

    /// A tile's rows, [`TILE`] samples each even at the grid's edge; `None` if it is blank.
    pub fn tile(&self, tile: usize) -> Option<&[T]> {
        self.tiles[tile].as_deref()
    }

    pub fn is_blank(&self) -> bool {
        self.tiles.iter().all(Option::is_none)
    }

    /// The tiles that are not shared with `earlier`, a grid of the same size, or else not blank.
    pub fn changed_tiles<'a>(&'a self, earlier: Option<&'a Self>) -> impl Iterator<Item = usize> + 'a {
        let address = |grid: &Self, tile| grid.tile(tile).map(<[T]>::as_ptr);
        (0..self.tiles.len())
            .filter(move |&tile| address(self, tile) != earlier.and_then(|e| address(e, tile)))
    }

    /// The cell that holds a point given in samples, and how far across it the point is.
    pub(super) fn cell_at(&self, at: DVec2) -> (UVec2, DVec2) {
        let at = at.clamp(DVec2::ZERO, (self.size - 1).as_dvec2());
        let cell = at.as_uvec2().min(self.size - 2);
        (cell, at - cell.as_dvec2())
    }
}

impl Grid<f32> {
    /// The height at a point given in samples, on the triangles that are drawn: each cell is cut from its
    /// first corner to its last.
    pub(super) fn surface(&self, at: DVec2) -> f64 {
        let (cell, across) = self.cell_at(at);
        let side = if across.x > across.y { UVec2::X } else { UVec2::Y };
        let [first, side, last] =
            [UVec2::ZERO, side, UVec2::ONE].map(|step| f64::from(self.get(cell + step)));
        first + (side - first) * across.max_element() + (last - side) * across.min_element()
    }
}

impl<T> std::fmt::Debug for Grid<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Grid({} × {})", self.size.x, self.size.y)
    }
}
