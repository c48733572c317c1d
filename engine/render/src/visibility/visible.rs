//! The result of culling: instances grouped for instanced draws.

use std::collections::BinaryHeap;
use std::ops::Range;

use glam::DVec4;
use longshot_scene::asset::{Geometry, Handle, Mesh};

use super::depth::DepthBuffer;
use super::shape::{MAX_LEVELS, Shapes, level_within};
use super::walk::Pending;
use crate::drawable::Seen;

/// Grouping by mesh undoes the order from near to far, so instances are grouped within bands of distance:
/// the nearest this many, then four times as many, and so on.
const FIRST_BAND: usize = 256;

/// Instances of one mesh that can be drawn together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub(crate) struct Batch {
    pub mesh: Handle<Mesh>,
    /// Their transforms turn front faces clockwise.
    pub mirrored: bool,
    /// It is one skinned or morphed instance.
    pub deformed: bool,
    /// Within [`Visible::instances`].
    pub instances: Range<u32>,
    error: f32,
}

impl Batch {
    /// The level to draw one of the mesh's geometries at: 0 for its indices, `n` for `lods[n - 1]`.
    pub(crate) fn level(&self, geometry: &Geometry) -> usize {
        level_within(geometry, self.error)
    }
}

/// What culling one view did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Branches and leaves of the tree that were looked at.
    pub nodes_visited: u32,
    /// Instances that were looked at one by one.
    pub instances_visited: u32,
    pub outside: u32,
    pub too_small: u32,
    pub occluded: u32,
    pub drawn: u32,
    /// Instances drawn into the software depth buffer.
    pub occluders: u32,
    /// Of the instances drawn, at their levels of detail.
    pub triangles: u64,
}

/// What sorts an instance into a batch.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub shape: u32,
    pub level: usize,
    pub mirrored: bool,
    pub deformed: bool,
}

impl Kind {
    const PER_SHAPE: usize = MAX_LEVELS * 4;

    fn index(self) -> usize {
        let variant = self.level * 4 + usize::from(self.mirrored) * 2 + usize::from(self.deformed);
        self.shape as usize * Self::PER_SHAPE + variant
    }
}

/// What one view draws. Keep it from frame to frame: it also holds the memory that culling works in.
#[derive(Default)]
pub(crate) struct Visible {
    instances: Vec<u32>,
    batches: Vec<Batch>,
    /// Each kept instance and its batch, from near to far.
    kept: Vec<(u32, u32)>,
    /// By [`Kind::index`]: one more than the latest batch of that kind. Zero between frames.
    latest: Vec<u32>,
    /// Where each batch is in `latest`.
    kinds: Vec<usize>,
    /// The first batch of the current band, and the count of instances at which the band ends.
    band: (u32, usize),
    pub(super) counters: Counters,
    pub(super) depths: [f32; 2],
    pub(super) queue: BinaryHeap<Pending>,
    pub(super) depth: DepthBuffer,
    pub(super) projected: Vec<DVec4>,
}

impl Visible {
    /// Instance ids, batch after batch.
    pub(crate) fn instances(&self) -> &[u32] {
        &self.instances
    }

    /// Roughly from near to far, as are the instances of each. One mesh may have several.
    pub(crate) fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// The least and greatest distance along the view axis of the bounds of what is drawn, if anything is.
    pub(crate) fn depth_range(&self) -> Option<[f64; 2]> {
        (self.depths[0] <= self.depths[1]).then(|| self.depths.map(f64::from))
    }

    pub(crate) fn counters(&self) -> Counters {
        self.counters
    }

    pub(super) fn begin(&mut self, shapes: &Shapes) {
        self.batches.clear();
        self.kept.clear();
        self.latest.resize(shapes.capacity() * Kind::PER_SHAPE, 0);
        self.band = (0, FIRST_BAND);
        self.counters = Counters::default();
        self.depths = [f32::INFINITY, f32::NEG_INFINITY];
    }

    pub(super) fn keep(&mut self, id: u32, kind: Kind, shapes: &Shapes) {
        if self.kept.len() == self.band.1 {
            self.band = (self.batches.len() as u32, self.band.1 * 4);
        }
        let shape = shapes.get(kind.shape);
        let latest = &mut self.latest[kind.index()];
        if *latest <= self.band.0 || kind.deformed {
            let Kind { mirrored, deformed, level, .. } = kind;
            let error = shape.levels[level].error;
            self.batches.push(Batch { mesh: shape.mesh.clone(), mirrored, deformed, instances: 0..0, error });
            self.kinds.push(kind.index());
            *latest = self.batches.len() as u32;
        }
        self.batches[*latest as usize - 1].instances.end += 1;
        self.kept.push((id, *latest - 1));
        self.counters.drawn += 1;
        self.counters.triangles += u64::from(shape.levels[kind.level].triangles);
    }

    /// Counts in what a drawable has chosen.
    pub(crate) fn include(&mut self, Seen { depths: [near, far], triangles }: Seen) {
        self.depths = [self.depths[0].min(near), self.depths[1].max(far)];
        self.counters.triangles += triangles;
    }

    /// Lays the kept instances out by batch.
    pub(super) fn finish(&mut self) {
        self.kinds.drain(..).for_each(|kind| self.latest[kind] = 0);
        let mut start = 0;
        for batch in &mut self.batches {
            let count = batch.instances.end;
            batch.instances = start..start;
            start += count;
        }
        self.instances.resize(self.kept.len(), 0);
        for &(id, batch) in &self.kept {
            let end = &mut self.batches[batch as usize].instances.end;
            self.instances[*end as usize] = id;
            *end += 1;
        }
    }
}
