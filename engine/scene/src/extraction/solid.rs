//! Shapes that are not meshes, as measuring, picking and export see them.

use glam::{DAffine3, DVec3};
use longshot_ecs::Entity;

use crate::asset::{GeometryError, Mesh};
use crate::{Bounds, Ray, Scene, Stage};

/// A shape that answers for itself, in its entity's frame. A query visits every one, so a scene should have few.
pub trait Solid {
    fn bounds(&self) -> Bounds;

    /// Tight round the surface after `transform`.
    fn tight_bounds(&self, transform: &DAffine3) -> Bounds {
        self.bounds().transformed(transform)
    }

    /// Round what a view should frame and an edit should go by, after `transform`: all but any strays.
    fn subject_bounds(&self, transform: &DAffine3) -> Bounds {
        self.tight_bounds(transform)
    }

    /// How many of the ray's directions along it the surface is first met, and the normal there.
    fn cast_ray(&self, ray: &Ray) -> Option<(f64, DVec3)>;

    fn triangle_count(&self) -> usize;

    /// The part at a point of the surface, if its parts can wear materials of their own.
    fn part_at(&self, _point: DVec3) -> Option<SolidPart> {
        None
    }

    /// What an export holds in its place.
    fn to_mesh(&self) -> Result<SolidMesh, GeometryError>;
}

/// A part of a solid that can wear a material.
#[derive(Clone, Debug, PartialEq)]
pub struct SolidPart {
    /// Such as `the Rock layer`.
    pub name: String,
    /// The path of the field that names its material.
    pub property: String,
}

/// A solid as triangles.
pub struct SolidMesh {
    pub mesh: Mesh,
    /// What was lost, as the rest of a sentence that starts with the entity's path.
    pub warning: Option<String>,
}

impl Stage {
    /// Those that are shown, and where.
    pub(crate) fn solids(&self) -> impl Iterator<Item = (Entity, &dyn Solid, &DAffine3)> {
        let all = self.tables.iter().filter_map(|table| table.solids()).flatten();
        all.filter_map(|(entity, solid)| Some((entity, solid, self.shown_at(entity)?)))
    }
}

impl Scene {
    /// An entity's shape, if that is not a mesh.
    pub fn solid(&self, entity: Entity) -> Option<&dyn Solid> {
        self.stage.tables.iter().find_map(|table| table.solid(entity))
    }

    /// Whether `component` has an extractor, and the entity a mesh or a solid that may have come from it.
    pub fn takes_shape_from(&self, entity: Entity, component: longshot_ecs::ComponentId) -> bool {
        self.stage.is_extracted(component)
            && (self.solid(entity).is_some() || self.instance(entity).is_some())
    }
}
