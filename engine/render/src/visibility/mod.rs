//! Decides what a view draws, and at which level of detail. It runs on the CPU and knows nothing of Vulkan.
//!
//! Instances live in a binary64 tree that follows the scene's deltas. A view walks the tree from near to
//! far, dropping whole branches that are outside it or hidden. What it keeps is drawn into a software depth
//! buffer on the way, to hide what comes later. Nothing is carried over from an earlier frame, so the first
//! frame and the frame after a cut are as right as any other.

mod depth;
mod lens;
mod occluder;
mod options;
mod shape;
#[cfg(test)]
mod tests;
mod tree;
mod visible;
mod walk;

use glam::{DAffine3, DVec3, Mat3, Vec3};
use longshot_scene::Bounds;
use longshot_scene::frame::{Delta, Instance, InstanceId};
use rustc_hash::FxHashMap;

pub use options::{CullView, Effort, Sampling, Stages};
use shape::Shapes;
use tree::{Item, Tree};
pub use visible::{Batch, Counters, Visible};

/// Where every instance of a scene is, arranged for culling.
#[derive(Default)]
pub struct Visibility {
    tree: Tree,
    shapes: Shapes,
    /// By instance id.
    records: Vec<Option<Record>>,
    /// The local bounds of instances that are skinned or morphed.
    deformed: FxHashMap<u32, Bounds>,
}

/// What is needed of an instance only once it is known to be visible, or when it moves.
#[derive(Clone, Copy)]
struct Record {
    linear: Mat3,
    shape: u32,
    deformed: bool,
}

impl Visibility {
    /// Follows a change of the scene, at a cost in proportion to the change.
    pub fn apply(&mut self, delta: &Delta) {
        let _span = tracing::debug_span!("update visibility").entered();
        if delta.reset {
            *self = Self::default();
        }
        delta.removed.iter().for_each(|id| self.remove(id.0));
        delta.instances.iter().for_each(|(id, instance)| self.insert(id.0, instance));
        delta.moved.iter().for_each(|(id, transform)| self.place(id.0, transform));
        self.tree.settle();
    }

    /// Fills `visible` with what `view` must draw. Once `visible` has grown to fit, this allocates nothing.
    pub fn cull(&self, view: &CullView, visible: &mut Visible) {
        let _span = tracing::debug_span!("cull").entered();
        walk::walk(self, view, visible);
    }

    /// Holds every instance.
    pub fn bounds(&self) -> Bounds {
        self.tree.root().bounds
    }

    /// Holds one instance; `None` if it is unknown or has nothing to draw.
    pub fn bounds_of(&self, id: InstanceId) -> Option<Bounds> {
        self.tree.item(id.0).map(Item::bounds)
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
            self.deformed.insert(id, deformation.bounds);
        }
        self.place(id, &instance.transform);
    }

    fn remove(&mut self, id: u32) {
        if let Some(old) = self.records.get_mut(id as usize).and_then(Option::take) {
            self.forget(id, old);
            self.tree.remove(id);
        }
    }

    fn forget(&mut self, id: u32, record: Record) {
        self.shapes.release(record.shape);
        if record.deformed {
            self.deformed.remove(&id);
        }
    }

    fn place(&mut self, id: u32, transform: &DAffine3) {
        let Some(Some(record)) = self.records.get_mut(id as usize) else { return };
        record.linear = transform.matrix3.as_mat3();
        let shape = self.shapes.get(record.shape);
        let local = if record.deformed { self.deformed[&id] } else { shape.bounds };
        let centre: DVec3 = transform.transform_point3(local.centre());
        // Rounded up, so that the shorter number still holds the box.
        let half_size: Vec3 = (transform.matrix3.abs() * local.size() * 0.500_000_1).as_vec3();
        if !local.is_empty() && centre.is_finite() && half_size.is_finite() {
            self.tree.set(Item { centre, half_size, id, spills: shape.spills });
        } else {
            self.tree.remove(id);
        }
    }
}
