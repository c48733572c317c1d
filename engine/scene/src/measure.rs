//! How large things are.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use longshot_ecs::Entity;
use rayon::prelude::*;

use crate::asset::Topology;
use crate::stage::Placed;
use crate::{Bounds, Scene, Solid};

/// How many corners of triangles [`Scene::bounds_along`] visits.
const QUICK: usize = 300_000;

impl Scene {
    /// Tight round the vertices of everything drawn, in world space.
    pub fn bounds(&self) -> Bounds {
        self.bounds_with(|solid, transform| solid.tight_bounds(transform))
    }

    /// As [`Scene::bounds`], without the [strays](Solid::subject_bounds): what a view of everything frames.
    pub fn subject_bounds(&self) -> Bounds {
        self.bounds_with(|solid, transform| solid.subject_bounds(transform))
    }

    fn bounds_with(&self, of_solid: fn(&dyn Solid, &DAffine3) -> Bounds) -> Bounds {
        let drawn: Vec<_> = self.stage.all().filter(|placed| placed.mesh.is_some()).collect();
        drawn
            .par_chunks(1024)
            .map(|run| tight_bounds(run.iter().copied()))
            .reduce(Bounds::default, Bounds::union)
            .union(self.stage.solids().map(|(_, solid, transform)| of_solid(solid, transform)).collect())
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
        let solids = self.solids_below(entity).map(|(solid, transform)| solid.subject_bounds(transform));
        tight_bounds(self.placed_below(entity)).union(solids.collect())
    }

    /// As [`Scene::tight_bounds_of`], from `origin` along turned `axes`. It is quick enough for every frame, since it
    /// takes the boxes of turned meshes once it has visited many vertices.
    pub fn bounds_along(&self, entity: Entity, origin: DVec3, axes: DQuat) -> Bounds {
        let back = DMat3::from_quat(axes.inverse());
        let seen = |world: &DAffine3| {
            DAffine3::from_mat3_translation(back * world.matrix3, back * (world.translation - origin))
        };
        let solids = self.solids_below(entity).map(|(solid, place)| solid.bounds().transformed(&seen(place)));
        bounds_as_seen(self.placed_below(entity), seen, QUICK).union(solids.collect())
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

    /// The points among the primitives of every instance's mesh.
    pub fn point_count(&self) -> u64 {
        let primitives =
            self.stage.all().filter_map(|placed| placed.mesh.as_ref()).flat_map(|mesh| &mesh.primitives);
        let points = primitives.filter(|own| own.geometry.topology == Topology::Points);
        points.map(|own| own.geometry.indices.len() as u64).sum()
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
    bounds_as_seen(entities, |world| *world, usize::MAX)
}

fn bounds_as_seen<'a>(
    entities: impl Iterator<Item = &'a Placed>,
    seen: impl Fn(&DAffine3) -> DAffine3,
    mut corners_left: usize,
) -> Bounds {
    entities.fold(Bounds::EMPTY, |so_far, placed| {
        let Some(mesh) = &placed.mesh else { return so_far };
        let transform = seen(&placed.nominal_transform());
        let loose =
            placed.deformation().map_or_else(|| mesh.bounds(), |pose| pose.bounds).transformed(&transform);
        let is_straight = |axis: DVec3| axis.element_sum() <= axis.max_element() * (1.0 + 1e-14);
        let is_upright = (0..3).all(|axis| is_straight(transform.matrix3.col(axis).abs()));
        if so_far.contains(&loose) || (is_upright && placed.deformation().is_none()) {
            return so_far.union(loose);
        }
        let corners = mesh.primitives.iter().map(|primitive| primitive.geometry.indices.len()).sum();
        let Some(left) = corners_left.checked_sub(corners) else { return so_far.union(loose) };
        corners_left = left;
        mesh.primitives.iter().fold(so_far, |so_far, primitive| {
            let positions = primitive.geometry.posed_positions(placed.deformation());
            let vertices =
                primitive.geometry.indices.iter().map(|&vertex| positions[vertex as usize].as_dvec3());
            so_far.union(Bounds::of_points(vertices.map(|vertex| transform.transform_point3(vertex))))
        })
    })
}
