//! How large things are.

use glam::DAffine3;
use longshot_ecs::Entity;
use rayon::prelude::*;

use crate::stage::Placed;
use crate::{Bounds, Scene, Solid};

impl Scene {
    /// Tight round the vertices of everything drawn, in world space.
    pub fn bounds(&self) -> Bounds {
        let drawn: Vec<_> = self.stage.all().filter(|placed| placed.mesh.is_some()).collect();
        drawn
            .par_chunks(1024)
            .map(|run| tight_bounds(run.iter().copied()))
            .reduce(Bounds::default, Bounds::union)
            .union(self.stage.solids().map(|(_, solid, transform)| solid.tight_bounds(transform)).collect())
    }

    /// Round what an entity and those below it draw, in world space. It visits no vertices, so it is loose
    /// round turned and posed meshes.
    pub fn bounds_of(&self, entity: Entity) -> Bounds {
        let solids =
            self.solids_below(entity).map(|(solid, transform)| solid.bounds().transformed(transform));
        self.placed_below(entity).map(Placed::bounds).chain(solids).collect()
    }

    /// As [`Scene::bounds_of`], but tight round the vertices.
    pub fn tight_bounds_of(&self, entity: Entity) -> Bounds {
        let solids = self.solids_below(entity).map(|(solid, transform)| solid.tight_bounds(transform));
        tight_bounds(self.placed_below(entity)).union(solids.collect())
    }

    /// Of every instance, at full detail.
    pub fn triangle_count(&self) -> u64 {
        self.stage
            .all()
            .filter_map(|placed| placed.mesh.as_ref())
            .map(|mesh| mesh.triangle_count() as u64)
            .chain(self.stage.solids().map(|(_, solid, _)| solid.triangle_count() as u64))
            .sum()
    }

    fn solids_below(&self, entity: Entity) -> impl Iterator<Item = (&dyn Solid, &DAffine3)> {
        let is_below =
            move |own: Entity| own == entity || self.world().ancestors(own).any(|above| above == entity);
        self.stage
            .solids()
            .filter(move |(own, ..)| is_below(*own))
            .map(|(_, solid, transform)| (solid, transform))
    }

    fn placed_below(&self, entity: Entity) -> impl Iterator<Item = &Placed> {
        self.world().subtree(entity).filter_map(|below| self.stage.placed(below))
    }
}

fn tight_bounds<'a>(entities: impl Iterator<Item = &'a Placed>) -> Bounds {
    entities.fold(Bounds::EMPTY, |so_far, placed| {
        let (loose, transform) = (placed.bounds(), placed.nominal_transform());
        let axes = transform.matrix3.to_cols_array_2d();
        let is_upright = axes.iter().all(|axis| axis.iter().filter(|&&value| value != 0.0).count() <= 1);
        if so_far.contains(&loose) || (is_upright && placed.deformation().is_none()) {
            return so_far.union(loose);
        }
        placed.mesh.iter().flat_map(|mesh| &mesh.primitives).fold(so_far, |so_far, primitive| {
            let positions = primitive.geometry.posed_positions(placed.deformation());
            let vertices =
                primitive.geometry.indices.iter().map(|&vertex| positions[vertex as usize].as_dvec3());
            so_far.union(Bounds::of_points(vertices.map(|vertex| transform.transform_point3(vertex))))
        })
    })
}
