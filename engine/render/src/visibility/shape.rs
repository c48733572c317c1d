//! What culling knows of each mesh, shared by its instances.

use std::sync::OnceLock;

use glam::Vec3;
use longshot_scene::Bounds;
use longshot_scene::asset::{Geometry, Handle, HandleKey, Mesh, Topology};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::occluder::Occluder;

/// The most levels of detail that a mesh is drawn at, the full one included.
pub(super) const MAX_LEVELS: usize = 16;

/// A mesh's level of detail: each primitive at its coarsest within `error`.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub error: f32,
    pub triangles: u32,
}

pub(super) struct Shape {
    pub mesh: Handle<Mesh>,
    pub bounds: Bounds,
    /// Has points or lines, which cover pixels outside their bounds.
    pub spills: bool,
    /// Gives light, so it may be seen however small it is.
    pub glows: bool,
    /// From full detail, whose error is negative, to the coarsest.
    pub levels: SmallVec<[Level; 1]>,
    occluder: OnceLock<Option<Box<Occluder>>>,
    users: u32,
}

/// How many of a geometry's levels are within `error`: 0 means its full indices.
pub(super) fn level_within(geometry: &Geometry, error: f32) -> usize {
    geometry.lods.iter().take_while(|lod| lod.error <= error).count()
}

impl Shape {
    fn new(mesh: &Handle<Mesh>) -> Self {
        let geometries = || mesh.primitives.iter().map(|primitive| &primitive.geometry);
        let mut errors: Vec<f32> = geometries().flat_map(|g| &g.lods).map(|lod| lod.error).collect();
        errors.sort_by(f32::total_cmp);
        errors.dedup();
        let step = errors.len().div_ceil(MAX_LEVELS - 1).max(1);
        let level = |error: f32| {
            let triangles = geometries().map(|geometry| match level_within(geometry, error) {
                0 => geometry.triangle_count(),
                n => geometry.lods[n - 1].geometry.indices.len() / 3,
            });
            Level { error, triangles: triangles.sum::<usize>() as u32 }
        };
        Self {
            mesh: mesh.clone(),
            bounds: mesh.bounds(),
            spills: geometries().any(|geometry| geometry.topology != Topology::Triangles),
            glows: mesh.primitives.iter().any(|primitive| primitive.material.emissive != Vec3::ZERO),
            levels: std::iter::once(-1.0)
                .chain(errors.into_iter().rev().step_by(step).rev())
                .map(level)
                .collect(),
            occluder: OnceLock::new(),
            users: 0,
        }
    }

    /// The coarsest level within `error`, in the mesh's units.
    pub(super) fn level_within(&self, error: f32) -> usize {
        self.levels[1..].iter().take_while(|level| level.error <= error).count()
    }

    /// Made when first wanted, since most meshes are never large enough on screen.
    pub(super) fn occluder(&self) -> Option<&Occluder> {
        self.occluder.get_or_init(|| Occluder::of(&self.mesh).map(Box::new)).as_deref()
    }
}

/// The shapes in use, under small dense numbers.
#[derive(Default)]
pub(super) struct Shapes {
    slots: Vec<Option<Shape>>,
    free: Vec<u32>,
    by_mesh: FxHashMap<HandleKey, u32>,
    triangles: u64,
}

impl Shapes {
    pub(super) fn acquire(&mut self, mesh: &Handle<Mesh>) -> u32 {
        let index = *self.by_mesh.entry(mesh.key()).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.slots.push(None);
                self.slots.len() as u32 - 1
            })
        });
        let shape = self.slots[index as usize].get_or_insert_with(|| Shape::new(mesh));
        shape.users += 1;
        self.triangles += u64::from(shape.levels[0].triangles);
        index
    }

    pub(super) fn release(&mut self, index: u32) {
        let Some(shape) = &mut self.slots[index as usize] else { return };
        shape.users -= 1;
        self.triangles -= u64::from(shape.levels[0].triangles);
        if shape.users == 0 {
            self.by_mesh.remove(&shape.mesh.key());
            self.slots[index as usize] = None;
            self.free.push(index);
        }
    }

    pub(super) fn get(&self, index: u32) -> &Shape {
        self.slots[index as usize].as_ref().expect("a shape lives as long as its instances")
    }

    /// One more than the largest number in use.
    pub(super) fn capacity(&self) -> usize {
        self.slots.len()
    }

    /// Of every instance, at full detail.
    pub(super) fn triangles(&self) -> u64 {
        self.triangles
    }
}
