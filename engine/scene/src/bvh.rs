//! A bounding volume hierarchy in binary64, for triangles and for whole entities.
//!
//! The tree is implicit: items are sorted so that each run of `FANOUT` is a leaf, and each run of `FANOUT`
//! boxes has one box on the level above. Moving an item refits its ancestors and allocates nothing.

use glam::DVec3;
use rayon::prelude::*;

use crate::{Bounds, Ray};

const FANOUT: usize = 8;
/// Fewer items than this are not worth another thread.
const PARALLEL_RUN: usize = 8192;

/// Finds numbered items by place. It stores no item's own box: callers supply those.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bvh {
    items: Vec<u32>,
    /// Leaves first; the last level has one box.
    levels: Vec<Vec<Bounds>>,
}

impl Bvh {
    pub(crate) fn build(items: Vec<u32>, bounds_of: impl Fn(u32) -> Bounds + Sync) -> Self {
        let mut centres: Vec<_> =
            items.into_par_iter().map(|item| (bounds_of(item).centre(), item)).collect();
        sort_into_runs(&mut centres);
        let mut tree = Self { items: centres.iter().map(|&(_, item)| item).collect(), levels: Vec::new() };
        tree.refit_all(bounds_of);
        tree
    }

    /// The items, each at the place that [`Self::refit`] knows it by.
    pub(crate) fn items(&self) -> &[u32] {
        &self.items
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.levels.last().and_then(|top| top.first()).copied().unwrap_or_default()
    }

    /// Adds an item at the end, wherever it is in space, and returns its place. Refit that place next.
    pub(crate) fn push(&mut self, item: u32) -> usize {
        self.items.push(item);
        self.items.len() - 1
    }

    /// Updates the boxes above the items at `places`, which it uses as scratch space.
    pub(crate) fn refit(&mut self, places: &mut Vec<usize>, bounds_of: impl Fn(u32) -> Bounds + Sync) {
        if places.len() * FANOUT > self.items.len() {
            places.clear();
            return self.refit_all(bounds_of);
        }
        places.sort_unstable();
        let mut below = self.items.len();
        for level in 0.. {
            if level == self.levels.len() {
                self.levels.push(Vec::new());
                places.insert(0, 0);
            }
            let count = below.div_ceil(FANOUT);
            self.levels[level].resize(count, Bounds::EMPTY);
            places.iter_mut().for_each(|place| *place /= FANOUT);
            places.dedup();
            for &node in places.iter().filter(|&&node| node < count) {
                let run = run_below(node, below);
                self.levels[level][node] = match level {
                    0 => self.items[run].iter().map(|&item| bounds_of(item)).collect(),
                    _ => self.levels[level - 1][run].iter().copied().collect(),
                };
            }
            below = count;
            if count <= 1 {
                break;
            }
        }
        places.clear();
    }

    fn refit_all(&mut self, bounds_of: impl Fn(u32) -> Bounds + Sync) {
        let leaves = self.items.par_chunks(FANOUT).with_min_len(PARALLEL_RUN / FANOUT);
        self.levels = vec![leaves.map(|run| run.iter().map(|&item| bounds_of(item)).collect()).collect()];
        while let Some(top) = self.levels.last().filter(|top| top.len() > 1) {
            self.levels.push(top.chunks(FANOUT).map(|run| run.iter().copied().collect()).collect());
        }
    }

    /// Offers `hit` the items that `ray` may meet within `reach`, nearer leaves first, and the reach so far.
    /// When it returns a distance, that becomes the reach.
    pub(crate) fn cast(&self, ray: &Ray, reach: f64, hit: impl FnMut(u32, f64) -> Option<f64>) {
        self.cast_through(|_| true, ray, reach, hit);
    }

    /// As [`Self::cast`], only through boxes that `enter` accepts.
    pub(crate) fn cast_through(
        &self,
        enter: impl Fn(&Bounds) -> bool,
        ray: &Ray,
        mut reach: f64,
        mut hit: impl FnMut(u32, f64) -> Option<f64>,
    ) {
        if self.levels.is_empty() {
            return;
        }
        let mut stack = smallvec::SmallVec::<[(f64, usize, usize); 64]>::new();
        stack.extend(ray.enters(&self.bounds()).map(|entry| (entry, self.levels.len() - 1, 0)));
        while let Some((entry, level, node)) = stack.pop() {
            if entry > reach || !enter(&self.levels[level][node]) {
                continue;
            }
            if level == 0 {
                for &item in &self.items[run_below(node, self.items.len())] {
                    reach = hit(item, reach).unwrap_or(reach);
                }
                continue;
            }
            let (below, first) = (&self.levels[level - 1], stack.len());
            let children = run_below(node, below.len());
            stack.extend(children.filter_map(|child| Some((ray.enters(&below[child])?, level - 1, child))));
            stack[first..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
    }

    /// The items in every leaf that is reached through boxes that `enter` accepts.
    pub(crate) fn search(&self, enter: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = u32> {
        let mut stack = Vec::from_iter((!self.items.is_empty()).then(|| (self.levels.len() - 1, 0)));
        let leaves = std::iter::from_fn(move || {
            loop {
                let (level, node) = stack.pop()?;
                let bounds = &self.levels[level][node];
                if bounds.is_empty() || !enter(bounds) {
                    continue;
                }
                if level == 0 {
                    return Some(&self.items[run_below(node, self.items.len())]);
                }
                stack.extend(run_below(node, self.levels[level - 1].len()).map(|child| (level - 1, child)));
            }
        });
        leaves.flatten().copied()
    }
}

fn run_below(node: usize, count_below: usize) -> std::ops::Range<usize> {
    node * FANOUT..((node + 1) * FANOUT).min(count_below)
}

/// Splits along the longest axis at a power of two, so that every aligned run is compact in space.
fn sort_into_runs(items: &mut [(DVec3, u32)]) {
    if items.len() <= FANOUT {
        return;
    }
    let sample = items.iter().step_by(items.len().div_ceil(64));
    let axis = Bounds::of_points(sample.map(|&(centre, _)| centre)).size().max_position();
    let split = items.len().next_power_of_two() / 2;
    items.select_nth_unstable_by(split, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = items.split_at_mut(split);
    if split >= PARALLEL_RUN {
        rayon::join(|| sort_into_runs(low), || sort_into_runs(high));
    } else {
        sort_into_runs(low);
        sort_into_runs(high);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn casts_match_brute_force_as_items_move_and_arrive() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut point = move || DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 20.0 + 1e9;
        let mut boxes: Vec<_> = (0..50).map(|_| Bounds::around(point(), DVec3::ONE)).collect();
        let mut tree = Bvh::build((0..50).collect(), |item| boxes[item as usize]);
        for round in 0..600 {
            boxes.push(Bounds::around(point(), DVec3::ONE));
            let moved = round * 7 % boxes.len().min(50);
            boxes[tree.items()[moved] as usize] = Bounds::around(point(), DVec3::ONE);
            let mut places = vec![tree.push(boxes.len() as u32 - 1), moved];
            tree.refit(&mut places, |item| boxes[item as usize]);

            let ray = Ray::new(point() - 30.0, point() - 1e9 + 30.0);
            let mut nearest = None;
            tree.cast(&ray, f64::INFINITY, |item, reach| {
                nearest = ray.enters(&boxes[item as usize]).filter(|&entry| entry < reach).or(nearest);
                nearest
            });
            assert_eq!(nearest, boxes.iter().filter_map(|bounds| ray.enters(bounds)).reduce(f64::min));
            assert_eq!(tree.bounds(), boxes.iter().copied().collect());
        }
        assert_eq!(tree.search(|_| true).count(), boxes.len());
    }
}
