//! Point clouds of any size, as an octree on disk in which each node adds points to those above it (Schütz, 2016).
//!
//! A node holds at most one point for each cell of a grid across it, in a random order. Each point is marked with the
//! detail at which it appears, so that a view draws the first so many of each node, and they come one at a time as
//! the eye nears (Schütz et al., 2019).

mod build;
mod choose;
mod pick;
mod spool;
mod stored;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, UVec3};
use half::f16;
use longshot_files::Parsed;

use crate::{Crops, Extent};
pub use choose::{Choice, Viewed, Wanted, choose};
pub use stored::Place;
use stored::Store;

/// The most in one cloud.
pub const MOST_POINTS: u64 = 4_000_000_000;
/// A node's grid has 2 to this power cells a side.
const GRID_BITS: u32 = 6;

/// A point as a file has it, in metres with +Y up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scanned {
    pub position: DVec3,
    /// sRGB up to 65,535; or up to 255, if none in the cloud is greater.
    pub color: [u16; 3],
    pub class: u8,
    /// In any unit.
    pub intensity: f32,
}

/// A point's place and its sRGB colour.
pub type Colored = (DVec3, [u8; 3]);
/// Takes a cloud's points, some at a time.
pub type Sink<'a> = dyn FnMut(&[Scanned]) -> Parsed<()> + 'a;
/// Gives all of a cloud's points to a sink, the same each time.
pub type Scan<'a> = dyn Fn(&mut Sink<'_>) -> Parsed<()> + Send + Sync + 'a;

/// A point as it is kept; mirrors the inputs of `shaders/captures/point.vert`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    /// In steps of the cloud's [`Grid`].
    pub position: UVec3,
    pub color: [u8; 3],
    pub class: u8,
    pub intensity: f16,
    /// From it to its neighbours among all the cloud's points, as a [`length_code`].
    spacing: u8,
    /// It is drawn where this length is wider than the gaps that the view allows.
    detail: u8,
}

/// A length in steps, as eighths of an octave. It rounds down.
fn length_code(steps: f32) -> u8 {
    (steps.log2() * 8.0) as u8
}

impl Point {
    fn spacing_in_steps(&self) -> f64 {
        (f64::from(self.spacing) / 8.0).exp2()
    }
}

/// The places that 32 bits an axis can name.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Grid {
    pub origin: DVec3,
    /// A power of two, so that a point on a grid is on every finer one.
    pub step: f64,
}

impl Grid {
    fn over(extent: &Extent) -> Self {
        let step = (extent.size().max_element().max(1e-6) / f64::from(u32::MAX - 2)).log2().ceil().exp2();
        Self { origin: (extent.min / step).floor() * step, step }
    }

    /// The nearest that it has.
    pub fn steps_to(&self, position: DVec3) -> UVec3 {
        ((position - self.origin) / self.step + 0.5).as_uvec3()
    }

    pub fn place_of(&self, steps: UVec3) -> DVec3 {
        self.origin + steps.as_dvec3() * self.step
    }
}

/// A cube of the octree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Node {
    /// Round its points and all below.
    min: UVec3,
    max: UVec3,
    /// Its side is 2 to this power steps.
    bits: u32,
    count: u32,
    first_child: u32,
    children: u32,
    /// Of its points in the file.
    offset: u64,
    checksum: u64,
}

impl Node {
    fn children(&self) -> std::ops::Range<u32> {
        self.first_child..self.first_child + self.children
    }
}

/// What is known of a cloud as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Facts {
    pub grid: Grid,
    pub extent: Extent,
    /// The same without strays.
    pub body: Extent,
    pub count: u64,
    /// Those whose place is not a finite number.
    pub left_out: u64,
    /// Between which all but the weakest and strongest lie.
    pub intensities: [f32; 2],
    /// Of the cloud's colours; zero if it has none.
    pub brightest: u32,
    /// Of its classes.
    pub highest_class: u32,
}

/// A cloud whose points are on disk.
pub struct PointTree {
    facts: Facts,
    /// The root is first. There are none if the cloud was only measured.
    nodes: Vec<Node>,
    store: Store,
}

impl std::fmt::Debug for PointTree {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} points in {} nodes", self.facts.count, self.nodes.len())
    }
}

impl PointTree {
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// The same cloud, measured from `origin`.
    #[must_use]
    pub fn relative_to(mut self, origin: DVec3) -> Self {
        let Facts { grid, extent, body, .. } = &mut self.facts;
        (grid.origin, *extent, *body) = (grid.origin - origin, extent.moved(-origin), body.moved(-origin));
        self
    }

    /// How many points a node has of its own.
    pub fn count_in(&self, node: u32) -> u32 {
        self.nodes[node as usize].count
    }

    /// Round the nodes that `crops` leave, after `transform`. It reads no points.
    pub fn tight_extent(&self, transform: &DAffine3, crops: &Crops) -> Extent {
        let whole = crops.clip(self.facts.extent).transformed(transform);
        let is_straight = |axis| transform.matrix3.col(axis).cmpne(DVec3::ZERO).bitmask().count_ones() <= 1;
        if self.nodes.is_empty() || crops.0.is_empty() && (0..3).all(is_straight) {
            return whole;
        }
        // A node's box was made before any of its points moved up, so the leaves' boxes hold them all.
        let leaves = self.nodes.iter().filter(|node| node.children == 0);
        let parts = leaves.map(|node| crops.clip(self.extent_of(node)).transformed(transform));
        parts.fold(Extent::EMPTY, Extent::union)
    }

    /// The places and colours of the points that `crops` leave, of as many levels as hold at most `most`.
    /// Also says whether that is all of them.
    pub fn as_points(&self, crops: &Crops, most: u64) -> Parsed<(Vec<Colored>, bool)> {
        let (mut found, mut level) = (Vec::new(), Vec::from_iter((!self.nodes.is_empty()).then_some(0)));
        loop {
            level.retain(|&node| !crops.clip(self.extent_of(&self.nodes[node as usize])).is_empty());
            let more: u64 = level.iter().map(|&node| u64::from(self.count_in(node))).sum();
            if level.is_empty() || found.len() as u64 + more > most {
                return Ok((found, level.is_empty()));
            }
            for &node in &level {
                let points = self.points_of(node)?.into_iter();
                let placed = points.map(|point| (self.facts.grid.place_of(point.position), point.color));
                found.extend(placed.filter(|(at, _)| crops.leave(*at)));
            }
            level = level.iter().flat_map(|&node| self.nodes[node as usize].children()).collect();
        }
    }

    fn extent_of(&self, node: &Node) -> Extent {
        Extent { min: self.facts.grid.place_of(node.min), max: self.facts.grid.place_of(node.max) }
    }
}
