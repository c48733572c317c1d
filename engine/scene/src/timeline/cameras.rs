//! Camera tracks: a kernel path for each, laid over the camera's own entity.

use std::any::TypeId;
use std::cell::Cell;

use glam::{DAffine3, DVec2, DVec3};
use longshot_animation::camera::{CameraPath, CameraPose, PoseProvider};
use longshot_ecs::{Entity, EntityRef, World};

use super::steady::Steady;
use super::{CameraKey, CameraTrack, Keyframes, LookAt, MainCamera};
use crate::components::{Camera, Transform};
use crate::{PoseLayer, Scene, View};

/// What a camera sees at the posed time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// In world space, with zoom applied.
    pub view: View,
    /// In metres, if the camera's lens or track sets it.
    pub focus_distance: Option<f64>,
    /// EV100, if the camera's track keys it.
    pub exposure: Option<f64>,
    /// As [`CameraLens::shift`](super::CameraLens::shift).
    pub shift: DVec2,
    /// The f-number, if the camera has its own.
    pub aperture: Option<f64>,
    /// In place of the scene's factor on the blur.
    pub depth_of_field: Option<f64>,
}

impl From<View> for Shot {
    fn from(view: View) -> Self {
        Self {
            view,
            focus_distance: None,
            exposure: None,
            shift: DVec2::ZERO,
            aperture: None,
            depth_of_field: None,
        }
    }
}

/// The camera to use unless another is named: the first tagged [`MainCamera`], else the first that is no
/// [stowaway](is_stowaway), else the first of all.
pub fn main_camera(world: &World) -> Option<Entity> {
    let place = |camera: &Entity| {
        (!world.has::<MainCamera>(*camera), is_stowaway(world, *camera), world.outline_place(*camera))
    };
    let cameras: Vec<Entity> = world.query::<(Entity, &Camera)>().iter().map(|(entity, _)| entity).collect();
    if let [only] = cameras[..] { Some(only) } else { cameras.into_iter().min_by_key(place) }
}

/// Whether a camera came inside a model or a prefab, and has been neither keyed nor tagged here. Props often bring one.
pub fn is_stowaway(world: &World, camera: Entity) -> bool {
    world.is_part(camera)
        && !world.has::<MainCamera>(camera)
        && !world.has::<CameraTrack>(camera)
        && !world.has::<Keyframes>(camera)
}

/// The frame that an entity's Transform, and so its camera keys, are given in.
pub fn parent_frame(scene: &Scene, entity: Entity) -> DAffine3 {
    scene.world().parent(entity).map_or(DAffine3::IDENTITY, |parent| scene.world_transform(parent))
}

/// A point of the world as seen from `frame`; `None` if that is squashed flat.
pub fn point_in(frame: &DAffine3, point: DVec3) -> Option<DVec3> {
    crate::relative_to(frame, &DAffine3::from_translation(point)).map(|local| local.translation)
}

/// The middle of what an entity and its children draw, or its position if they draw nothing.
pub fn centre_of(scene: &Scene, entity: Entity) -> DVec3 {
    scene
        .bounds_of(entity)
        .non_empty()
        .map_or_else(|| scene.world_transform(entity).translation, |bounds| bounds.centre())
}

/// A camera's own pose, and the places of what it looks at. Only the targets that are asked for are measured.
struct Provider<'a> {
    pose: CameraPose,
    targets: &'a [Option<EntityRef>],
    place: &'a dyn Fn(EntityRef) -> Option<DVec3>,
    last: Cell<Option<(usize, Option<DVec3>)>>,
}

impl PoseProvider for Provider<'_> {
    fn pose(&self) -> CameraPose {
        self.pose
    }

    fn locate(&self, target: usize, _time: f64) -> Option<DVec3> {
        if self.last.get().is_none_or(|(last, _)| last != target) {
            self.last.set(Some((target, self.targets[target].and_then(self.place))));
        }
        self.last.get()?.1
    }
}

pub(super) struct CameraDriver {
    path: CameraPath,
    /// The entity that each key looks at.
    pub(super) targets: Vec<Option<EntityRef>>,
    /// The entity's values without the track.
    base: (Transform, Camera),
    keys_focus: bool,
    keys_exposure: bool,
    shown: CameraPose,
    pub(super) duration: f64,
}

impl CameraDriver {
    pub(super) fn new(world: &World, entity: Entity) -> Option<Self> {
        let track = world.get::<CameraTrack>(entity).filter(|track| !track.keys.is_empty())?;
        let target = |key: &CameraKey| match key.look_at? {
            LookAt::Entity(target) => Some(target),
            LookAt::Point(_) => None,
        };
        Some(Self {
            path: track.path(),
            targets: track.keys.iter().map(target).collect(),
            base: Default::default(),
            keys_focus: track.keys.iter().any(|key| key.focus_distance.is_some()),
            keys_exposure: track.keys.iter().any(|key| key.exposure.is_some()),
            shown: CameraPose::default(),
            duration: track.wrap.cycle(track.duration()),
        })
    }

    /// Takes the track's own pose away, so that it does not feed back into the next.
    pub(super) fn restore(entity: Entity, scene: &mut Scene) {
        let transform = scene.world().get::<Transform>(entity).map_or(Transform::IDENTITY, |found| *found);
        let camera = scene.world().get::<Camera>(entity).map(|found| *found);
        scene.pose_mut().set(entity, transform);
        if let Some(camera) = camera {
            scene.pose_mut().set(entity, camera);
        }
    }

    /// Notes the entity's values once clips and keyed properties have had their say.
    pub(super) fn read_base(&mut self, entity: Entity, layer: &PoseLayer) {
        self.base =
            (layer.get(entity).copied().unwrap_or_default(), layer.get(entity).copied().unwrap_or_default());
    }

    pub(super) fn pose(&mut self, entity: Entity, time: f64, steady: Steady, scene: &mut Scene) {
        let (transform, camera) = self.base;
        let look = scene.look();
        let pose = CameraPose {
            position: transform.translation,
            orientation: transform.rotation.normalize(),
            fov: camera.fov,
            zoom: camera.zoom,
            focus_distance: look.rendering.focus_distance.into(),
            exposure: look.exposure.ev100.into(),
            ..CameraPose::default()
        };
        let place = &|target: EntityRef| {
            point_in(&parent_frame(scene, entity), steady.centre_of(scene, scene.world().entity(target.0)?))
        };
        self.shown =
            self.path.sample(time, &Provider { pose, targets: &self.targets, place, last: Cell::new(None) });
        let CameraPose { position, orientation, fov, .. } = self.shown;
        scene.pose_mut().set(entity, Transform { translation: position, rotation: orientation, ..transform });
        if scene.world().has::<Camera>(entity) {
            scene.pose_mut().set(entity, Camera { fov, ..camera });
        }
    }

    /// Where the track has an entity at any time that would otherwise be at `own`. It sees no look-at entity.
    pub(super) fn transform_at(&self, time: f64, own: Transform) -> Transform {
        let pose = CameraPose { orientation: own.rotation.normalize(), ..CameraPose::default() };
        let CameraPose { position, orientation, .. } = self.path.sample(time, &pose);
        Transform { translation: position, rotation: orientation, ..own }
    }

    /// Where it last put the entity.
    pub(super) fn shown_transform(&self) -> Transform {
        Transform { translation: self.shown.position, rotation: self.shown.orientation, ..self.base.0 }
    }

    pub(super) fn shot(&self, view: View) -> Shot {
        Shot {
            focus_distance: self.keys_focus.then_some(self.shown.focus_distance),
            exposure: self.keys_exposure.then_some(self.shown.exposure),
            ..view.into()
        }
    }

    pub(super) fn release(entity: Entity, layer: &mut PoseLayer) {
        layer.remove(entity, TypeId::of::<Transform>());
        layer.remove(entity, TypeId::of::<Camera>());
    }
}
