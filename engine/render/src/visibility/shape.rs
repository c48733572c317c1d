//! What culling knows of each mesh, shared by its instances.

use std::sync::OnceLock;

use glam::Vec3;
use longshot_scene::Bounds;
use longshot_scene::asset::{AlphaMode, Handle, HandleKey, Mesh, Topology};
use rustc_hash::FxHashMap;

use super::occluder::Occluder;

pub(crate) struct Shape {
    pub mesh: Handle<Mesh>,
    pub key: HandleKey,
    pub bounds: Bounds,
    /// Has points or lines, which cover pixels outside their bounds.
    pub spills: bool,
    /// Gives light, so it may be seen however small it is.
    pub glows: bool,
    pub triangles: u32,
    is_see_through: bool,
    occluder: OnceLock<Option<Box<Occluder>>>,
    pub users: u32,
}

impl Shape {
    fn new(mesh: &Handle<Mesh>) -> Self {
        let geometries = || mesh.primitives.iter().map(|primitive| &primitive.geometry);
        Self {
            mesh: mesh.clone(),
            key: mesh.key(),
            bounds: mesh.bounds(),
            spills: geometries().any(|geometry| geometry.topology != Topology::Triangles),
            glows: mesh.primitives.iter().any(|primitive| primitive.material.emissive != Vec3::ZERO),
            triangles: geometries().map(|geometry| geometry.triangle_count()).sum::<usize>() as u32,
            is_see_through: mesh
                .primitives
                .iter()
                .any(|own| own.material.alpha_mode == AlphaMode::Blend || own.material.transmission > 0.0),
            occluder: OnceLock::new(),
            users: 0,
        }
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
    /// How many instances are blended or glass in part.
    pub see_through: u32,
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
        self.see_through += u32::from(shape.is_see_through);
        self.triangles += u64::from(shape.triangles);
        index
    }

    pub(super) fn release(&mut self, index: u32) {
        let Some(shape) = &mut self.slots[index as usize] else { return };
        shape.users -= 1;
        self.see_through -= u32::from(shape.is_see_through);
        self.triangles -= u64::from(shape.triangles);
        if shape.users == 0 {
            self.by_mesh.remove(&shape.key);
            self.slots[index as usize] = None;
            self.free.push(index);
        }
    }

    pub(super) fn get(&self, index: u32) -> &Shape {
        self.slots[index as usize].as_ref().expect("a shape lives as long as its instances")
    }

    /// Of every instance, at full detail.
    pub(super) fn triangles(&self) -> u64 {
        self.triangles
    }
}
