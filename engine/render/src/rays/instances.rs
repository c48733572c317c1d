//! Which model stands for each instance.
//!
//! Interiors often come as a mesh for each material, all in one space and all as large as the room, so that a ray
//! would enter every one. Neighbouring instances that share a transform, and whose meshes nothing else uses, are
//! therefore one model. A ray meets the same triangles in the same space either way.

use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine3;
use longshot_gpu::{Frame, Result};
use longshot_scene::Bounds;
use longshot_scene::frame::InstanceId;
use smallvec::SmallVec;

use super::bodies::Bodies;
use super::models::{Models, glows};
use super::placement;
use super::top::{Record, Top};
use crate::layout::Texel;
use crate::resident::{Resident, Table};

/// Instances are joined within pages of this many slots.
const PAGE: usize = 256;
/// A mesh with more triangles than this is too costly to build again whenever a neighbour moves.
const MOST_JOINED: u32 = 1 << 18;
const MOST_IN_A_GROUP: u32 = 1 << 21;
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Instances {
    /// By slot. Of instances that are joined, only the first has one.
    models: Vec<u32>,
    /// By page, a bit for each slot that has changed.
    changed: BTreeMap<u32, [u64; PAGE / 64]>,
    /// Slots whose placements are out of date.
    pub unplaced: Vec<InstanceId>,
    /// Slots whose models give light.
    pub glowing: BTreeSet<InstanceId>,
    /// Kept for their room: a page's instances with their transforms and triangles, and its groups.
    joinable: Vec<([u64; 12], InstanceId, u32)>,
    groups: Vec<SmallVec<[InstanceId; 1]>>,
}

impl Instances {
    pub(super) fn note(&mut self, InstanceId(slot): InstanceId) {
        let within = slot as usize % PAGE;
        self.changed.entry(slot / PAGE as u32).or_default()[within / 64] |= 1 << (within % 64);
    }

    pub(super) fn model_of(&self, slot: InstanceId) -> Option<u32> {
        self.models.get(slot.0 as usize).copied().filter(|&model| model != NONE)
    }

    /// Chooses models for the pages that have changed.
    pub(super) fn choose_models(
        &mut self,
        (frame, table, bodies): (&mut Frame, &mut Table<Texel>, &mut Bodies),
        models: &mut Models,
        scene: &Resident,
    ) -> Result<()> {
        let (joinable, groups) = (&mut self.joinable, &mut self.groups);
        while let Some((page, changed)) = self.changed.pop_first() {
            let first = page as usize * PAGE;
            self.models.resize(self.models.len().max(first + PAGE), NONE);
            let slots = (first as u32..(first + PAGE) as u32).map(InstanceId);
            for slot in slots.clone() {
                let Some(shape) = scene.visibility.shape_of(slot) else { continue };
                let is_joinable = shape.users == 1
                    && shape.triangles <= MOST_JOINED
                    && scene.poses.of(slot).is_none()
                    && !shape.mesh.primitives.iter().any(glows)
                    && shape.mesh.primitives.len() < PAGE;
                match is_joinable.then(|| scene.visibility.transform_of(slot)).flatten() {
                    Some(transform) => {
                        joinable.push((transform.to_cols_array().map(f64::to_bits), slot, shape.triangles))
                    }
                    None => groups.push([slot].into()),
                }
            }
            joinable.sort_unstable();
            for run in joinable.chunk_by(|a, b| a.0 == b.0) {
                let mut triangles = MOST_IN_A_GROUP;
                for &(_, slot, own) in run {
                    triangles += own.max(1);
                    match groups.last_mut().filter(|_| triangles <= MOST_IN_A_GROUP) {
                        Some(group) => group.push(slot),
                        None => {
                            groups.push([slot].into());
                            triangles = own;
                        }
                    }
                }
            }
            joinable.clear();

            let mut chosen = [NONE; PAGE];
            for group in groups.drain(..) {
                let meshes = group.iter().filter_map(|&slot| Some(&scene.visibility.shape_of(slot)?.mesh));
                chosen[group[0].0 as usize % PAGE] =
                    models.acquire((frame, table, bodies), scene, group[0], meshes.collect())?;
            }
            for (within, slot) in slots.enumerate() {
                let before = std::mem::replace(&mut self.models[first + within], chosen[within]);
                if before != NONE {
                    models.release(before);
                }
                if before != chosen[within] || changed[within / 64] >> (within % 64) & 1 == 1 {
                    self.unplaced.push(slot);
                }
            }
        }
        Ok(())
    }

    /// Brings the tree up to date, once every body is built. Returns whether anything that glows has changed.
    pub(super) fn place(
        &mut self,
        top: &mut Top,
        models: &Models,
        bodies: &Bodies,
        scene: &Resident,
    ) -> bool {
        self.unplaced.sort_unstable();
        self.unplaced.dedup();
        let mut has_light_changed = false;
        for &slot in &self.unplaced {
            let body = self.model_of(slot).map(|model| bodies.get(models.get(model).body));
            let placed = body.filter(|body| !body.bounds.is_empty()).zip(transform(scene, slot));
            let bounds =
                placed.map_or(Bounds::EMPTY, |(body, transform)| body.bounds.transformed(&transform));
            top.set(super::item_of_slot(slot), bounds);
            has_light_changed |= self.glowing.remove(&slot);
            has_light_changed |=
                placed.is_some_and(|(body, _)| !body.glowing.is_empty()) && self.glowing.insert(slot);
        }
        self.unplaced.clear();
        self.unplaced.shrink_to(1 << 12);
        has_light_changed
    }

    pub(super) fn placement(
        &self,
        slot: InstanceId,
        models: &Models,
        bodies: &Bodies,
        scene: &Resident,
    ) -> Record {
        let Some((model, transform)) =
            self.model_of(slot).map(|own| models.get(own)).zip(transform(scene, slot))
        else {
            return Record::default();
        };
        let pose = scene.poses.of(slot).map_or(0, |(address, _)| address);
        placement::record(
            &transform,
            [bodies.get(model.body).root(), model.parts(), super::precedence(scene, slot), pose],
        )
    }
}

pub(super) fn transform(scene: &Resident, slot: InstanceId) -> Option<DAffine3> {
    placement::invertible(&scene.visibility.transform_of(slot)?)
}
