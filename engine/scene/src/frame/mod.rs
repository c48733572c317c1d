//! What a renderer is given: plain data on what changed, with no trace of the world it came from.

mod instances;
mod look;

use std::any::Any;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use longshot_ecs::Uuid;

use crate::Bounds;
use crate::asset::{Handle, Mesh, Profile};
pub use instances::{Instances, Iter as InstancesIter};
pub use look::{DistantLight, Look};

/// Names a drawn entity while it lives: its dense index in the world. Ids are reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(pub u32);

/// A mesh at a place.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// With any material overrides already in it.
    pub mesh: Handle<Mesh>,
    /// May scale unevenly, shear and mirror.
    pub transform: DAffine3,
    pub deformation: Option<Arc<Deformation>>,
}

impl Instance {
    /// Holds the deformed mesh, in its own space.
    pub fn local_bounds(&self) -> Bounds {
        self.deformation.as_ref().map_or_else(|| self.mesh.bounds(), |deformation| deformation.bounds)
    }

    /// Holds the deformed mesh, in world space.
    pub fn bounds(&self) -> Bounds {
        self.local_bounds().transformed(&self.transform)
    }
}

/// The pose of a morphed or skinned mesh. Morphs apply first, then joints, then the instance's transform.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deformation {
    /// Empty, or one for each morph target.
    pub morph_weights: Vec<f32>,
    /// Empty, or one for each joint index that the vertices use; from the mesh's space to itself.
    pub joints: Vec<Affine3A>,
    /// Holds the posed vertices, in the mesh's space.
    pub bounds: Bounds,
}

/// What an [`Extractor`](crate::Extractor) made of an entity's component, and where the entity is.
pub struct Extracted<T> {
    /// For an order that survives saving.
    pub uuid: Uuid,
    pub data: Handle<T>,
    pub transform: DAffine3,
}

impl<T> Clone for Extracted<T> {
    fn clone(&self) -> Self {
        Self { data: self.data.clone(), ..*self }
    }
}

/// `None` for an entity that is hidden or has lost the component. It may never have been sent.
type Extract<T> = (InstanceId, Option<Extracted<T>>);

/// The changes to what extractors have made, by the type of their data.
#[derive(Clone, Debug, Default)]
pub struct Extracts(Vec<Arc<dyn Any + Send + Sync>>);

impl Extracts {
    /// Each entity whose `T` is new, changed or moved; or with `None`, hidden or gone.
    pub fn of<T: Any>(&self) -> impl Iterator<Item = &Extract<T>> {
        self.0.iter().filter_map(|list| list.downcast_ref::<Vec<Extract<T>>>()).flatten()
    }

    pub(crate) fn add<T: Any + Send + Sync>(&mut self, list: Vec<Extract<T>>) {
        if !list.is_empty() {
            self.0.push(Arc::new(list));
        }
    }
}

/// The shape of a [`Light`]. Angles are degrees from the axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Directional,
    Point,
    Spot {
        inner_angle: f32,
        outer_angle: f32,
    },
    /// Matte, so its intensity falls as the cosine.
    Rectangle,
}

/// A light in world space.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    pub kind: LightKind,
    pub position: DVec3,
    /// The way that it shines.
    pub direction: Vec3,
    /// From a rectangle's centre to the middles of two sides. For the others, their unit X and Y.
    pub axes: [Vec3; 2],
    /// Colour times lux if directional, else times the greatest candela.
    pub intensity: Vec3,
    /// How far from `position` it has faded to nothing, by glTF's window; finite unless it is directional.
    pub range: f32,
    /// Of a point or a spot.
    pub radius: f32,
    /// Scales the intensity of a point or a spot.
    pub profile: Option<Handle<Profile>>,
    pub shadows: bool,
}

impl Light {
    /// A point of no size that faces down and casts no shadows.
    pub fn point(position: DVec3, intensity: Vec3, range: f32) -> Self {
        let (kind, direction, axes) = (LightKind::Point, Vec3::NEG_Y, [Vec3::X, Vec3::NEG_Z]);
        Self { kind, position, direction, axes, intensity, range, radius: 0.0, profile: None, shadows: false }
    }
}

/// What changed since the last delta. Apply the fields in the order written.
#[derive(Clone, Debug, Default)]
pub struct Delta {
    /// Forget all instances, lights and extracts first.
    pub reset: bool,
    /// May name instances that were never sent.
    pub removed: Vec<InstanceId>,
    /// New, or changed in any way.
    pub instances: Instances,
    /// Changed only in their transform.
    pub moved: Vec<(InstanceId, DAffine3)>,
    /// `None` for a light that is gone.
    pub lights: Vec<(InstanceId, Option<Light>)>,
    pub look: Option<Look>,
    pub extracts: Extracts,
    /// The seconds that the scene is posed at. Every delta has them, even an empty one.
    pub time: f64,
}

impl Delta {
    /// Empties it, keeping the room in its lists.
    pub fn clear(&mut self) {
        (self.reset, self.look) = (false, None);
        self.extracts.0.clear();
        self.removed.clear();
        self.instances.clear();
        self.moved.clear();
        self.lights.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.look.is_none() && self.has_nothing_but_look()
    }

    pub fn has_nothing_but_look(&self) -> bool {
        !self.reset
            && self.removed.is_empty()
            && self.instances.is_empty()
            && self.moved.is_empty()
            && self.lights.is_empty()
            && self.extracts.0.is_empty()
    }
}
