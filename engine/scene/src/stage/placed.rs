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
    /// `None` if it draws nothing.
    pub(crate) mesh: Option<Handle<Mesh>>,
    pub(super) extra: Option<Arc<Extra>>,
}

/// What most entities lack, or have in common with their neighbours, and so share.
#[derive(Clone, Default)]
pub(super) struct Extra {
    /// The nearest copy of a model at or above it.
    pub(super) model: Option<Entity>,
    pub(super) style: Option<Arc<Style>>,
    /// Zero unless it is a block, whose mesh is a unit solid.
    pub(super) block_size: DVec3,
    pub(super) deformation: Option<Arc<Deformation>>,
}

static NO_EXTRA: Extra = Extra { model: None, style: None, block_size: DVec3::ZERO, deformation: None };

impl Extra {
    /// Itself, or the first of `known` that is the same.
    pub(super) fn shared(self, known: [Option<&Arc<Self>>; 3]) -> Option<Arc<Self>> {
        let identity = |extra: &Self| {
            let Self { model, style, block_size, deformation } = extra;
            (*model, style.as_ref().map(Arc::as_ptr), *block_size, deformation.as_ref().map(Arc::as_ptr))
        };
        let own = identity(&self);
        let same = known.into_iter().flatten().find(|known| identity(known) == own).cloned();
        same.or_else(|| (own != identity(&NO_EXTRA)).then(|| Arc::new(self)))
    }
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
            mesh: None,
            extra: None,
        }
    }
}

impl Placed {
    #[inline]
    pub(super) fn extra(&self) -> &Extra {
        self.extra.as_deref().unwrap_or(&NO_EXTRA)
    }

    pub(crate) fn deformation(&self) -> Option<&Deformation> {
        self.extra().deformation.as_deref()
    }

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
        if self.extra().block_size == DVec3::ZERO {
            return self.transform;
        }
        DAffine3 {
            matrix3: self.transform.matrix3 * DMat3::from_diagonal(size(self.extra().block_size)),
            ..self.transform
        }
    }

    pub(crate) fn nominal_instance(&self) -> Option<Instance> {
        self.instance(self.nominal_transform())
    }

    pub(crate) fn drawn_instance(&self) -> Option<Instance> {
        self.instance(self.drawn_transform())
    }

    fn instance(&self, transform: DAffine3) -> Option<Instance> {
        Some(Instance { mesh: self.mesh.clone()?, transform, deformation: self.extra().deformation.clone() })
    }

    /// Holds what it draws, in world space; not tight if it is turned or posed.
    pub(crate) fn bounds(&self) -> Bounds {
        let Some(mesh) = &self.mesh else { return Bounds::EMPTY };
        let local = self.deformation().map_or_else(|| mesh.bounds(), |pose| pose.bounds);
        local.transformed(&self.nominal_transform())
    }
}
