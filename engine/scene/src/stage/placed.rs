//! What is known of one entity once its ancestors have had their say.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use longshot_ecs::Entity;

use super::style::Style;
use crate::Bounds;
use crate::asset::{Handle, Mesh};
use crate::frame::{Deformation, Instance};

#[derive(Clone)]
pub(crate) struct Placed {
    /// Dangling in an empty slot.
    pub(crate) entity: Entity,
    pub(crate) transform: DAffine3,
    pub(crate) hidden: bool,
    pub(crate) locked: bool,
    pub(super) has_light: bool,
    pub(super) has_extracts: bool,
    /// Whether it is a joint that some skin may follow.
    pub(super) is_model_node: bool,
    /// The nearest copy of a model at or above it.
    pub(super) model: Option<Entity>,
    pub(super) style: Option<Arc<Style>>,
    /// `None` if it draws nothing.
    pub(crate) mesh: Option<Handle<Mesh>>,
    /// Zero unless it is a block, whose mesh is a unit solid.
    pub(super) block_size: DVec3,
    pub(crate) deformation: Option<Arc<Deformation>>,
}

impl Default for Placed {
    fn default() -> Self {
        Self {
            entity: Entity::DANGLING,
            transform: DAffine3::IDENTITY,
            hidden: false,
            locked: false,
            has_light: false,
            has_extracts: false,
            is_model_node: false,
            model: None,
            style: None,
            mesh: None,
            block_size: DVec3::ZERO,
            deformation: None,
        }
    }
}

impl Placed {
    /// Places the mesh for measuring and picking.
    pub(crate) fn nominal_transform(&self) -> DAffine3 {
        self.stretched(|size| size)
    }

    /// Places the mesh for drawing.
    #[inline]
    pub(super) fn drawn_transform(&self) -> DAffine3 {
        self.stretched(crate::blocks::grown)
    }

    #[inline]
    fn stretched(&self, size: impl Fn(DVec3) -> DVec3) -> DAffine3 {
        if self.block_size == DVec3::ZERO {
            return self.transform;
        }
        DAffine3 {
            matrix3: self.transform.matrix3 * DMat3::from_diagonal(size(self.block_size)),
            ..self.transform
        }
    }

    pub(crate) fn nominal_instance(&self) -> Option<Instance> {
        self.instance(self.nominal_transform())
    }

    pub(super) fn drawn_instance(&self) -> Option<Instance> {
        self.instance(self.drawn_transform())
    }

    fn instance(&self, transform: DAffine3) -> Option<Instance> {
        Some(Instance { mesh: self.mesh.clone()?, transform, deformation: self.deformation.clone() })
    }

    /// Holds what it draws, in world space; not tight if it is turned or posed.
    pub(crate) fn bounds(&self) -> Bounds {
        let Some(mesh) = &self.mesh else { return Bounds::EMPTY };
        let local = self.deformation.as_ref().map_or_else(|| mesh.bounds(), |pose| pose.bounds);
        local.transformed(&self.nominal_transform())
    }
}
