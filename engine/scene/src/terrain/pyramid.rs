//! A quadtree over the heights: for each patch its lowest and highest point, and its error.
//!
//! A patch is [`PATCH`] cells a side at every level. At level `n` it takes every 2ⁿth sample.

use glam::UVec2;
use rayon::prelude::*;

use super::{Grid, TILE};

/// Cells along a patch's side.
pub const PATCH: u32 = 32;

/// A square of the terrain at one level of detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Patch {
    /// 0 is full detail.
    pub level: u32,
    /// Its column and row among the patches of its level.
    pub at: UVec2,
}

impl Patch {
    /// Its first and last sample. The last may be past the grid's edge.
    pub fn samples(self) -> [UVec2; 2] {
        [self.at, self.at + 1].map(|corner| corner * (PATCH << self.level))
    }
}

/// What is known of a patch, in the grid's units of height.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Relief {
    pub lowest: f32,
    pub highest: f32,
    /// The patch's triangles are never farther than this from full detail, measured vertically.
    pub error: f32,
}

/// The [`Relief`] of every patch.
#[derive(Clone, Debug)]
pub struct Pyramid {
    /// From full detail up: patches across and down, and each one's relief.
    levels: Vec<(UVec2, Vec<Relief>)>,
}

impl Pyramid {
    /// Of level ground at height 0.
    pub(super) fn flat(samples: UVec2) -> Self {
        let first = (samples - 1).map(|cells| cells.div_ceil(PATCH));
        let halve = |size: &UVec2| (*size != UVec2::ONE).then(|| (size + 1) / 2);
        let level = |size: UVec2| (size, vec![Relief::default(); size.element_product() as usize]);
        Self { levels: std::iter::successors(Some(first), halve).map(level).collect() }
    }

    /// The one patch that covers everything.
    pub fn root(&self) -> Patch {
        Patch { level: self.levels.len() as u32 - 1, at: UVec2::ZERO }
    }

    pub fn relief(&self, patch: Patch) -> Relief {
        let (size, reliefs) = &self.levels[patch.level as usize];
        reliefs[(patch.at.y * size.x + patch.at.x) as usize]
    }

    /// The up to four patches that cover `patch` at the next finer level.
    pub fn children(&self, patch: Patch) -> impl Iterator<Item = Patch> + use<> {
        let level = patch.level.saturating_sub(1);
        let size = if patch.level == 0 { UVec2::ZERO } else { self.levels[level as usize].0 };
        let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| patch.at * 2 + corner);
        corners.into_iter().filter(move |at| at.cmplt(size).all()).map(move |at| Patch { level, at })
    }

    /// Measures again the patches that touch the given tiles of `heights`.
    pub(super) fn update(&mut self, heights: &Grid<f32>, tiles: impl Iterator<Item = usize>) {
        let mut stale = Vec::new();
        for origin in tiles.map(|tile| heights.origin(tile)) {
            // A tile's first samples are also the last of the patches before it.
            let first = origin.saturating_sub(UVec2::ONE) / PATCH;
            let last = ((origin + TILE - 1) / PATCH).min(self.levels[0].0 - 1);
            stale.extend((first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))));
        }
        for level in 0..self.levels.len() {
            stale.sort_unstable_by_key(|at| (at.y, at.x));
            stale.dedup();
            let measure = |&at: &UVec2| self.measure(heights, Patch { level: level as u32, at });
            let measured: Vec<Relief> = stale.par_iter().map(measure).collect();
            let (size, reliefs) = &mut self.levels[level];
            for (at, relief) in stale.iter_mut().zip(measured) {
                reliefs[(at.y * size.x + at.x) as usize] = relief;
                *at /= 2;
            }
        }
    }

    fn measure(&self, heights: &Grid<f32>, patch: Patch) -> Relief {
        let mut relief = Relief { lowest: f32::INFINITY, highest: f32::NEG_INFINITY, error: 0.0 };
        if patch.level == 0 {
            let [first, last] = patch.samples();
            for y in first.y..=last.y {
                for x in first.x..=last.x {
                    let height = heights.get(UVec2 { x, y });
                    (relief.lowest, relief.highest) = (relief.lowest.min(height), relief.highest.max(height));
                }
            }
            return relief;
        }
        for child in self.children(patch).map(|child| self.relief(child)) {
            relief.lowest = relief.lowest.min(child.lowest);
            relief.highest = relief.highest.max(child.highest);
            relief.error = relief.error.max(child.error);
        }
        relief.error += step_error(heights, patch);
        relief
    }
}

/// How far a patch's triangles are from those of the next finer level.
fn step_error(heights: &Grid<f32>, patch: Patch) -> f32 {
    let (stride, edge) = (1 << patch.level, heights.size() - 1);
    let [first, last] = patch.samples().map(|sample| sample.min(edge));
    let mut error: f32 = 0.0;
    for y in (first.y..last.y).step_by(stride as usize) {
        for x in (first.x..last.x).step_by(stride as usize) {
            let low = UVec2 { x, y };
            let (middle, high) = ((low + stride / 2).min(edge), (low + stride).min(edge));
            // A half, but for cells that the grid's edge cuts short.
            let part = (middle - low).as_vec2() / (high - low).as_vec2();
            let at = |x, y| heights.get(UVec2 { x, y });
            let (a, b, c, d) = (at(x, y), at(high.x, y), at(x, high.y), at(high.x, high.y));
            let side = if part.x > part.y { b } else { c };
            let misses = [
                at(middle.x, y) - (a + (b - a) * part.x),
                at(middle.x, high.y) - (c + (d - c) * part.x),
                at(x, middle.y) - (a + (c - a) * part.y),
                at(high.x, middle.y) - (b + (d - b) * part.y),
                at(middle.x, middle.y)
                    - (a + (side - a) * part.max_element() + (d - side) * part.min_element()),
            ];
            error = misses.into_iter().fold(error, |error, miss| error.max(miss.abs()));
        }
    }
    error
}
