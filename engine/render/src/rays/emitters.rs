//! The leaves that glowing triangles give the tree of lights. Where there are many, a leaf is a run of them.

use std::cell::{RefCell, RefMut};

use glam::{DAffine3, Vec3};
use longshot_scene::sky::luminance;

use super::bodies::Bodies;
use super::cluster::{Cluster, EMITTER_BIT};
use super::instances::{self, Instances};
use super::models::Models;
use super::placement;
use super::top::Record;
use crate::resident::Resident;

/// For a finished picture, and for a view, which makes them again whenever a glowing thing moves. Each part of an
/// instance has at least one.
pub(super) const MOST_LEAVES: usize = 1 << 16;
pub(super) const MOST_LIVE_LEAVES: usize = 1 << 11;

/// The triangles of a body's part that gives light.
pub(super) struct Glowing {
    part: usize,
    /// In texels from the root.
    offset: u32,
    corners: Vec<[Vec3; 3]>,
    /// The length of a run, and each run in the body's own space.
    runs: RefCell<(usize, Vec<Cluster>)>,
}

impl Glowing {
    pub(super) fn new(part: usize, offset: u32, corners: Vec<[Vec3; 3]>) -> Self {
        Self { part, offset, corners, runs: RefCell::default() }
    }

    fn runs(&self, length: usize) -> RefMut<'_, [Cluster]> {
        let mut runs = self.runs.borrow_mut();
        if runs.0 != length {
            let cluster = |corners: &[Vec3; 3]| Cluster::of_triangle(corners.map(Into::into), 1.0, false);
            let joined = |run: &[[Vec3; 3]]| run.iter().map(cluster).reduce(Cluster::with);
            *runs = (length, self.corners.chunks(length).filter_map(joined).collect());
        }
        RefMut::map(runs, |runs| &mut runs.1[..])
    }

    fn leaves(&self, run: usize, transform: &DAffine3, nits: f32, is_two_sided: bool) -> Vec<Cluster> {
        if run > 1 {
            return self.runs(run).iter().map(|own| own.placed(transform, nits, is_two_sided)).collect();
        }
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let exact = |&[a, b, c]: &[Vec3; 3]| {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            Cluster::of_triangle(
                corners.map(|own| transform.transform_point3(own.into())),
                nits,
                is_two_sided,
            )
        };
        self.corners.iter().map(exact).collect()
    }
}

/// About `most` leaves, and the record of each. They follow from the scene alone, so that a picture does too.
pub(super) fn leaves(
    instances: &Instances,
    models: &Models,
    bodies: &Bodies,
    scene: &Resident,
    most: usize,
) -> (Vec<Cluster>, Vec<Record>) {
    let placed =
        |&slot| Some((slot, models.get(instances.model_of(slot)?), instances::transform(scene, slot)?));
    let mut glowing: Vec<_> = instances.glowing.iter().filter_map(placed).collect();
    glowing.sort_by_key(|&(slot, ..)| scene.slots.id_in(slot));
    let parts = glowing.iter().flat_map(|(_, model, _)| &bodies.get(model.body).glowing);
    let run = parts.map(|part| part.corners.len()).sum::<usize>().div_ceil(most).next_power_of_two();

    let (mut leaves, mut records) = (Vec::new(), Vec::new());
    for (slot, model, transform) in glowing {
        let (body, pose) = (bodies.get(model.body), scene.poses.of(slot).map_or(0, |(address, _)| address));
        let materials: Vec<_> = model.primitives(&scene.assets).map(|(_, own)| &own.material).collect();
        for part in &body.glowing {
            let (material, first) = (materials[part.part], body.root() + part.offset);
            let own = part.leaves(run, &transform, luminance(material.emissive), material.double_sided);
            for (mut leaf, start) in own.into_iter().zip((0..).step_by(run)) {
                leaf.below = EMITTER_BIT | records.len() as u32;
                leaves.push(leaf);
                let count = run.min(part.corners.len() - start) as u32;
                records.push(placement::record(
                    &transform,
                    [first + 3 * start as u32, model.parts(), count, pose],
                ));
            }
        }
    }
    (leaves, records)
}
