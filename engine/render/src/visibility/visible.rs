//! The result of culling on the processor: instances from near to far.

use std::collections::BinaryHeap;

use glam::{DVec4, Mat3, Vec3};
use longshot_scene::asset::HandleKey;
use longshot_scene::frame::InstanceId;

use super::depth::DepthBuffer;
use super::projector::Footprint;
use super::walk::Pending;

/// An instance that a view draws.
#[derive(Clone, Copy)]
pub(crate) struct Kept {
    pub slot: InstanceId,
    pub mesh: HandleKey,
    pub(super) shape: u32,
    /// Its transform, to positions relative to the eye.
    pub linear: Mat3,
    pub origin: Vec3,
    /// How far rounding may move a vertex, in metres.
    pub rounding: f32,
    /// The error that a level of detail may have, in the mesh's units.
    pub allowed_error: f32,
    pub mirrored: bool,
    pub deformed: bool,
}

/// What culling one view did. The hardware tier counts each primitive of an instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Branches and leaves of the tree that the processor looked at.
    pub nodes_visited: u32,
    /// Instances that the processor looked at one by one.
    pub instances_visited: u32,
    pub outside: u32,
    pub too_small: u32,
    pub occluded: u32,
    pub drawn: u32,
    /// Of the instances drawn, at their levels of detail.
    pub triangles: u64,
}

/// What one view draws. Keep it from frame to frame: it also holds the memory that culling works in.
#[derive(Default)]
pub(crate) struct Visible {
    /// Roughly from near to far.
    pub kept: Vec<Kept>,
    pub counters: Counters,
    /// The least and greatest distance along the view axis of the bounds of what is kept.
    pub depths: [f32; 2],
    pub(super) queue: BinaryHeap<Pending>,
    pub(super) depth: DepthBuffer,
    pub(super) projected: Vec<DVec4>,
}

impl Visible {
    pub(super) fn begin(&mut self) {
        self.kept.clear();
        self.counters = Counters::default();
        self.depths = [f32::INFINITY, f32::NEG_INFINITY];
    }

    /// Whether what is kept hides a box.
    pub(crate) fn hides(&self, footprint: &Footprint) -> bool {
        self.depth.hides(footprint)
    }
}
