//! Where every instance is, and the software tier's culling. It runs on the CPU and knows nothing of Vulkan.
//!
//! Instances live in a binary64 tree that follows the scene's deltas. A view walks the tree from near to
//! far, dropping whole branches that are outside it or hidden. What it keeps is drawn into a software depth
//! buffer on the way, to hide what comes later. Nothing is carried over from an earlier frame, so the first
//! frame and the frame after a cut are as right as any other.

mod depth;
mod depth_range;
mod occluder;
mod options;
mod projector;
mod shape;
#[cfg(test)]
mod tests;
mod tree;
mod visible;
mod walk;

use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat3, Vec3};
use longshot_scene::Bounds;
use longshot_scene::asset::{Handle, HandleKey, Mesh};
use longshot_scene::frame::{Deformation, Delta, Instance, InstanceId};
use rustc_hash::FxHashMap;

pub(crate) use depth_range::in_steps;
pub use options::Culling;
pub(crate) use options::{CLUSTER_ERROR, CullView, Effort, LEVEL_ERROR, NO_DETAIL, Sampling};
pub(crate) use projector::{Projector, SNAP, is_mirroring, largest_scale};
use shape::{Shape, Shapes};
use tree::{Item, Tree};
pub use visible::Counters;
pub(crate) use visible::{Kept, Visible};
pub(crate) use walk::Questions;

/// Past this many, changed boxes are merged.
const MAX_CHANGED: usize = 32;
const OCCLUSION_FROM_TRIANGLES: u64 = 4096;

/// Where every instance of a scene is, arranged for culling.
#[derive(Default)]
pub(crate) struct Visibility {
    tree: Tree,
    shapes: Shapes,
    /// By instance id.
    records: Vec<Option<Record>>,
    deformed: FxHashMap<u32, Arc<Deformation>>,
    changed: Vec<Bounds>,
}

/// What is needed of an instance only once it is known to be visible, or when it moves.
#[derive(Clone, Copy)]
struct Record {
    linear: Mat3,
    shape: u32,
    deformed: bool,
}

impl Visibility {
    /// Follows a change of the scene, at a cost in proportion to the change. From here on an instance is known
    /// by its `slot`.
    pub(crate) fn apply(&mut self, delta: &Delta, mut slot: impl FnMut(InstanceId) -> InstanceId) {
        let _span = tracing::debug_span!("update visibility").entered();
        self.changed.clear();
        if delta.reset {
            *self = Self { changed: Vec::from_iter(self.bounds().non_empty()), ..Self::default() };
        }
        if self.records.is_empty() {
            // Growing by halves would touch twice the memory, which is most of what a large scene costs here.
            // Slots are given out by the page, so there are more of them than instances.
            let room = delta.instances.len() * 9 / 8;
            self.records.reserve(room);
            self.tree.reserve(room);
        }
        delta.removed.iter().for_each(|id| self.remove(slot(*id).0));
        delta.instances.iter().for_each(|(id, instance)| self.insert(slot(id).0, &instance));
        delta.moved.iter().for_each(|(id, transform)| self.place(slot(*id).0, transform));
        self.tree.settle();
    }

    /// Fills `visible` with what `view` must draw. Once `visible` has grown to fit, this allocates nothing.
    pub(crate) fn cull(&self, view: &CullView, questions: &Questions<'_>, visible: &mut Visible) {
        let _span = tracing::debug_span!("cull").entered();
        walk::walk(self, view, questions, visible);
    }

    /// Whether there are enough triangles for occlusion culling to be quicker than drawing them.
    pub(crate) fn is_worth_occluding(&self) -> bool {
        self.shapes.triangles() >= OCCLUSION_FROM_TRIANGLES
    }

    pub(crate) fn has_see_through(&self) -> bool {
        self.shapes.see_through > 0
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = InstanceId> {
        (0..).map(InstanceId).zip(&self.records).filter_map(|(slot, record)| record.map(|_| slot))
    }

    pub(crate) fn mesh_kept(&self, kept: &Kept) -> &Mesh {
        &self.shapes.get(kept.shape).mesh
    }

    /// An instance's mesh, and whether its transform mirrors it.
    pub(crate) fn mesh_of(&self, id: InstanceId) -> Option<(HandleKey, bool)> {
        let record = self.records.get(id.0 as usize)?.as_ref()?;
        Some((self.shapes.get(record.shape).key, is_mirroring(&record.linear)))
    }

    pub(crate) fn shape_of(&self, id: InstanceId) -> Option<&Shape> {
        Some(self.shapes.get(self.records.get(id.0 as usize)?.as_ref()?.shape))
    }

    /// The transform as the device has it, if the instance has anything to draw. A million are too many to keep, so
    /// it is worked back from the box's centre; rounding that makes those equal that were.
    pub(crate) fn transform_of(&self, id: InstanceId) -> Option<DAffine3> {
        let (record, centre) = (self.records.get(id.0 as usize)?.as_ref()?, self.tree.item(id.0)?.centre);
        let (matrix3, grain) = (record.linear.as_dmat3(), 2_f64.powi(-36));
        let translation = centre - matrix3 * self.local_bounds(id.0, record).centre();
        Some(DAffine3 { matrix3, translation: (translation / grain).round() * grain + 0.0 })
    }

    fn local_bounds(&self, id: u32, record: &Record) -> Bounds {
        if record.deformed { self.deformed[&id].bounds } else { self.shapes.get(record.shape).bounds }
    }

    /// A few boxes that hold where everything that the last delta changed was, and is.
    pub(crate) fn changed(&self) -> &[Bounds] {
        &self.changed
    }

    pub(crate) fn deformation(&self, id: InstanceId) -> Option<&Arc<Deformation>> {
        self.deformed.get(&id.0)
    }

    /// Holds every instance.
    pub(crate) fn bounds(&self) -> Bounds {
        self.tree.root().bounds
    }

    /// Holds one instance; `None` if it is unknown or has nothing to draw.
    pub(crate) fn bounds_of(&self, id: InstanceId) -> Option<Bounds> {
        self.tree.item(id.0).map(Item::bounds)
    }

    /// The mesh and bounds of every instance that has something to draw.
    pub(crate) fn instances(&self) -> impl Iterator<Item = (&Handle<Mesh>, Bounds)> {
        (0..).zip(&self.records).filter_map(|(id, record)| {
            Some((&self.shapes.get(record.as_ref()?.shape).mesh, self.bounds_of(InstanceId(id))?))
        })
    }

    fn insert(&mut self, id: u32, instance: &Instance) {
        let index = id as usize;
        if self.records.len() <= index {
            self.records.resize(index + 1, None);
        }
        let shape = self.shapes.acquire(&instance.mesh);
        let record = Record { linear: Mat3::IDENTITY, shape, deformed: instance.deformation.is_some() };
        if let Some(old) = self.records[index].replace(record) {
            self.forget(id, old);
        }
        if let Some(deformation) = &instance.deformation {
            self.deformed.insert(id, deformation.clone());
        }
        self.place(id, &instance.transform);
    }

    fn remove(&mut self, id: u32) {
        if let Some(old) = self.records.get_mut(id as usize).and_then(Option::take) {
            self.forget(id, old);
            self.note_change(id);
            self.tree.remove(id);
        }
    }

    fn forget(&mut self, id: u32, record: Record) {
        self.shapes.release(record.shape);
        if record.deformed {
            self.deformed.remove(&id);
        }
    }

    fn note_change(&mut self, id: u32) {
        let Some(bounds) = self.tree.item(id).map(Item::bounds) else { return };
        match self.changed.get_mut(MAX_CHANGED - 1) {
            Some(last) => *last = last.union(bounds),
            None => self.changed.push(bounds),
        }
    }

    fn place(&mut self, id: u32, transform: &DAffine3) {
        self.note_change(id);
        let Some(Some(record)) = self.records.get_mut(id as usize) else { return };
        record.linear = transform.matrix3.as_mat3();
        let record = *record;
        let (shape, local) = (self.shapes.get(record.shape), self.local_bounds(id, &record));
        let centre: DVec3 = record.linear.as_dmat3() * local.centre() + transform.translation;
        // Rounded up, so that the shorter number still holds the box.
        let half_size: Vec3 = (transform.matrix3.abs() * local.size() * 0.500_000_1).as_vec3();
        if !local.is_empty() && centre.is_finite() && half_size.is_finite() {
            self.tree.set(Item { centre, half_size, id, spills: shape.spills });
            self.note_change(id);
        } else {
            self.tree.remove(id);
        }
    }
}
