//! Builds the octree in bounded memory, from the leaves up (Schütz et al., 2020).
//!
//! A sample of the cloud decides how it is cut into chunks that each fit in memory. Every batch of the spool is
//! sorted by chunk where it lies. Then each chunk is gathered and grown into a subtree, and each node takes its
//! points from its children. The same points always give the same bytes.

use std::io::Write;
use std::ops::Range;

use glam::{DVec3, UVec3};
use longshot_files::Parsed;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::spool::Spool;
use super::{Facts, GRID_BITS, Node, Point, length_code};

/// A node with more points than this is split.
const LEAF: usize = 8192;
/// Points take their spacing from the smallest cube round them that has more than this many.
const NEIGHBOURS: usize = 32;

/// A cube of 2 to the power `bits` steps a side.
#[derive(Clone, Copy)]
struct Cube {
    corner: UVec3,
    bits: u32,
}

impl Cube {
    const ROOT: Self = Self { corner: UVec3::ZERO, bits: 32 };

    fn child(self, octant: usize) -> Self {
        let bits = self.bits - 1;
        Self {
            corner: self.corner + ((UVec3::splat(octant as u32) >> UVec3::new(2, 1, 0) & 1) << bits),
            bits,
        }
    }

    fn side(self) -> f32 {
        (self.bits as f32).exp2()
    }

    /// Sorts what is in it into its children.
    fn split<T: Copy>(self, items: &mut [T], place: impl Fn(&T) -> UVec3 + Copy) -> [&mut [T]; 8] {
        let halve =
            |items, axis: usize| partition(items, |item| place(item)[axis] >> (self.bits - 1) & 1 == 0);
        let [[[a, b], [c, d]], [[e, f], [g, h]]] =
            halve(items, 0).map(|half| halve(half, 1).map(|quarter| halve(quarter, 2)));
        [a, b, c, d, e, f, g, h]
    }
}

/// It swaps whether it must or not, since which it is cannot be predicted.
fn partition<T: Copy>(items: &mut [T], is_low: impl Fn(&T) -> bool) -> [&mut [T]; 2] {
    let mut low = 0;
    for index in 0..items.len() {
        let goes_low = is_low(&items[index]);
        items.swap(low, index);
        low += usize::from(goes_low);
    }
    items.split_at_mut(low).into()
}

/// The top of the tree, down to the chunks.
enum Plan {
    Split(Vec<Plan>),
    /// The runs of the spool that hold its points.
    Chunk(Vec<Range<u64>>),
}

impl Plan {
    fn new(cube: Cube, sample: &mut [UVec3], most: usize) -> Self {
        if sample.len() <= most || cube.bits == GRID_BITS {
            return Self::Chunk(Vec::new());
        }
        let parts = cube.split(sample, |place| *place).into_iter().enumerate();
        Self::Split(parts.map(|(octant, part)| Self::new(cube.child(octant), part, most)).collect())
    }

    /// Sorts `points`, which will lie in the spool from `first` on.
    fn share_out(&mut self, cube: Cube, points: &mut [Point], mut first: u64) {
        match self {
            _ if points.is_empty() => {}
            Self::Chunk(runs) => runs.push(first..first + points.len() as u64),
            Self::Split(children) => {
                for (octant, part) in cube.split(points, |point| point.position).into_iter().enumerate() {
                    children[octant].share_out(cube.child(octant), part, first);
                    first += part.len() as u64;
                }
            }
        }
    }
}

/// A node, with those of its points that are not written yet.
struct Grown {
    node: Node,
    points: Vec<Point>,
    children: Vec<Grown>,
}

/// Writes the points of every node, and returns the nodes. A chunk has about `chunk_size` points.
pub(super) fn build(
    mut spool: Spool,
    (facts, sample): (&Facts, &[DVec3]),
    chunk_size: usize,
    out: &mut dyn Write,
    progress: &dyn Fn(f32) -> Parsed<()>,
) -> Parsed<Vec<Node>> {
    const SORTING: f32 = 0.2;
    let mut places: Vec<_> = sample.iter().map(|&place| facts.grid.steps_to(place)).collect();
    let most = (chunk_size as f64 * places.len() as f64 / facts.count as f64) as usize;
    let mut plan = Plan::new(Cube::ROOT, &mut places, most.max(NEIGHBOURS));
    for batch in std::mem::take(&mut spool.batches) {
        progress(SORTING * batch.first as f32 / facts.count as f32)?;
        let mut points = spool.read_batch(&batch)?;
        plan.share_out(Cube::ROOT, &mut points, batch.first);
        spool.write(batch.first, &points)?;
    }
    let progress = &|done: u64| progress(SORTING + (1.0 - SORTING) * done as f32 / facts.count as f32);
    let mut builder = Builder { spool, out, written: 0, gathered: 0, progress };
    let Some(mut root) = builder.build(&plan, Cube::ROOT, None)? else { return Ok(Vec::new()) };
    root.settle(true);
    builder.write(&mut root)?;

    let (mut nodes, mut waiting) = (Vec::new(), std::collections::VecDeque::from([root]));
    while let Some(Grown { node, children, .. }) = waiting.pop_front() {
        let first_child = (nodes.len() + waiting.len() + 1) as u32;
        nodes.push(Node { first_child, children: children.len() as u32, ..node });
        waiting.extend(children);
    }
    Ok(nodes)
}

struct Builder<'a> {
    spool: Spool,
    out: &'a mut dyn Write,
    written: u64,
    gathered: u64,
    progress: &'a dyn Fn(u64) -> Parsed<()>,
}

impl Builder<'_> {
    /// All below the node that it returns is written. `spacing` is that of the points round the cube.
    fn build(&mut self, plan: &Plan, cube: Cube, spacing: Option<f32>) -> Parsed<Option<Grown>> {
        let grown = match plan {
            Plan::Chunk(runs) => {
                (self.progress)(self.gathered)?;
                let (mut points, count) =
                    (Vec::new(), runs.iter().map(|run| run.end - run.start).sum::<u64>());
                // However often one place is repeated, it must fit in memory.
                let most = if cube.bits == GRID_BITS { count.min(LEAF as u64) } else { count } as usize;
                points.reserve_exact(most);
                for run in runs {
                    let count = ((run.end - run.start) as usize).min(most - points.len());
                    self.spool.read(run.start, count, &mut points)?;
                }
                self.gathered += count;
                grow(&mut points, cube, spacing)
            }
            Plan::Split(plans) => {
                let mut children = Vec::new();
                for (octant, plan) in plans.iter().enumerate() {
                    let spacing = Some(cube.side() / (LEAF as f32).sqrt());
                    children.extend(self.build(plan, cube.child(octant), spacing)?);
                }
                adopt(cube, children)
            }
        };
        let Some(mut grown) = grown else { return Ok(None) };
        grown.children.iter_mut().try_for_each(|child| self.write(child))?;
        Ok(Some(grown))
    }

    fn write(&mut self, grown: &mut Grown) -> Parsed<()> {
        let points = std::mem::take(&mut grown.points);
        if !points.is_empty() {
            let bytes: &[u8] = bytemuck::cast_slice(&points);
            let (count, offset) = (points.len() as u32, self.written);
            grown.node = Node { count, offset, checksum: xxh3_64(bytes), ..grown.node };
            self.out.write_all(bytes)?;
            self.written += bytes.len() as u64;
        }
        grown.children.iter_mut().try_for_each(|child| self.write(child))
    }
}

fn corners(points: &[Point]) -> (UVec3, UVec3) {
    let wider =
        |(min, max): (UVec3, UVec3), point: &Point| (min.min(point.position), max.max(point.position));
    points.iter().fold((UVec3::MAX, UVec3::ZERO), wider)
}

/// The subtree of points that are in memory.
fn grow(points: &mut [Point], cube: Cube, spacing: Option<f32>) -> Option<Grown> {
    let count = points.len();
    if count > LEAF && cube.bits > GRID_BITS {
        let spacing = Some(cube.side() / (count as f32).sqrt());
        let parts = cube.split(points, |point| point.position).into_par_iter().enumerate();
        return adopt(
            cube,
            parts.filter_map(|(octant, part)| grow(part, cube.child(octant), spacing)).collect(),
        );
    }
    // More than this in the finest cube are all but at one place.
    let points = points.get_mut(..count.min(LEAF)).filter(|points| !points.is_empty())?;
    note_spacing(points, cube, spacing);
    let (min, max) = corners(points);
    let node = Node { min, max, bits: cube.bits, ..Node::default() };
    Some(Grown { node, points: points.to_vec(), children: Vec::new() })
}

/// Takes the points of a small cube to lie on a surface, or a line, that crosses their box.
fn note_spacing(points: &mut [Point], cube: Cube, around: Option<f32>) {
    let spacing = around.filter(|_| points.len() <= NEIGHBOURS).unwrap_or_else(|| {
        let ((min, max), count) = (corners(points), points.len() as f32);
        let mut sides = (max - min).as_vec3().to_array();
        sides.sort_unstable_by(f32::total_cmp);
        (sides[2] * sides[1] / count).sqrt().max(sides[2] / count)
    });
    if points.len() <= NEIGHBOURS || cube.bits == 0 {
        let code = length_code(spacing);
        return points.iter_mut().for_each(|point| point.spacing = code);
    }
    for (octant, part) in cube.split(points, |point| point.position).into_iter().enumerate() {
        if !part.is_empty() {
            note_spacing(part, cube.child(octant), Some(spacing));
        }
    }
}

/// The node over `children`. Of each cell of its grid, it takes from them the point that is nearest the middle.
fn adopt(cube: Cube, mut children: Vec<Grown>) -> Option<Grown> {
    const NONE: u32 = u32::MAX;
    const ACROSS: u32 = 1 << (GRID_BITS - 1);
    let (shift, mut points) = (cube.bits - GRID_BITS, Vec::new());
    let cell_of =
        |point: &Point| (point.position >> shift & (ACROSS - 1)).dot(UVec3::new(ACROSS * ACROSS, ACROSS, 1));
    let off_middle = |point: &Point| {
        ((point.position & ((1 << shift) - 1)).as_vec3() - (1_u32 << shift) as f32 / 2.0).length_squared()
    };
    let mut best = vec![NONE; ACROSS.pow(3) as usize];
    for child in &mut children {
        for (index, point) in (0..).zip(&child.points) {
            let best = &mut best[cell_of(point) as usize];
            if *best == NONE || off_middle(point) < off_middle(&child.points[*best as usize]) {
                *best = index;
            }
        }
        let mut index = 0;
        child.points.retain(|point| {
            let best = &mut best[cell_of(point) as usize];
            let is_taken = *best == index;
            if is_taken {
                points.push(*point);
                *best = NONE;
            }
            index += 1;
            !is_taken
        });
        child.settle(false);
    }
    let min = children.iter().map(|child| child.node.min).reduce(UVec3::min)?;
    let max = children.iter().map(|child| child.node.max).reduce(UVec3::max)?;
    Some(Grown { node: Node { min, max, bits: cube.bits, ..Node::default() }, points, children })
}

impl Grown {
    /// Shuffles the points that it is left with, and marks when each appears. `choose.rs` has the inverse.
    fn settle(&mut self, is_root: bool) {
        let Node { min, bits, .. } = self.node;
        fastrand::Rng::with_seed(xxh3_64(bytemuck::bytes_of(&min.extend(bits)))).shuffle(&mut self.points);
        let (twice_cell, count) = (((bits - GRID_BITS + 1) as f32).exp2(), self.points.len() as f32);
        for (rank, point) in self.points.iter_mut().enumerate() {
            // On a surface, a node makes the points four times as dense as those above it do.
            let part = rank as f32 / count;
            let density = if is_root { 4.0 * part } else { 1.0 + 3.0 * part };
            point.detail = length_code(twice_cell / density.sqrt());
        }
    }
}
