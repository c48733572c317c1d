//! Camera tracks: a kernel rig for each, whose provider is the camera's own entity.

use std::any::TypeId;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use longshot_animation::Clip;
use longshot_animation::camera::{CameraChannel, CameraPose, Rig, SharedPose};
use longshot_ecs::{Entity, EntityRef, World};

use super::{CameraTrack, LookAt, MainCamera};
use crate::components::{Camera, Transform};
use crate::{PoseLayer, Scene, View};

/// What a camera sees at the posed time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// In world space, with zoom applied.
    pub view: View,
    /// In metres, if the camera's track keys it.
    pub focus_distance: Option<f64>,
    /// EV100, if the camera's track keys it.
    pub exposure: Option<f64>,
}

impl From<View> for Shot {
    fn from(view: View) -> Self {
        Self { view, focus_distance: None, exposure: None }
    }
}

/// The camera to use unless another is named: the first tagged [`MainCamera`], else the first of all.
pub fn main_camera(world: &World) -> Option<Entity> {
    let place = |camera: &Entity| {
        let up = std::iter::successors(Some(*camera), |entity| world.parent(*entity));
        let mut place: Vec<_> = up.map(|entity| world.sibling_index(entity)).collect();
        place.reverse();
        (!world.has::<MainCamera>(*camera), place)
    };
    let cameras: Vec<Entity> = world.query::<(Entity, &Camera)>().iter().map(|(entity, _)| entity).collect();
    if let [only] = cameras[..] { Some(only) } else { cameras.into_iter().min_by_key(place) }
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

pub(super) struct CameraDriver {
    rig: Rig,
    provider: SharedPose,
    /// Each entity that is looked at, with the number that the path knows it by.
    targets: Vec<(usize, EntityRef)>,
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
        let mut channel = CameraChannel::new(CameraTrack::CHANNEL);
        channel.path = track.path();
        let provider = SharedPose::default();
        let mut rig = Rig::new(provider.clone());
        rig.bind(Arc::new(Clip::default().with_camera(channel)), CameraTrack::CHANNEL).ok()?;
        let mut targets: Vec<(usize, EntityRef)> = Vec::new();
        for (index, key) in track.keys.iter().enumerate() {
            if let Some(LookAt::Entity(target)) = key.look_at
                && targets.iter().all(|(_, known)| *known != target)
            {
                targets.push((index, target));
            }
        }
        Some(Self {
            rig,
            provider,
            targets,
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

    pub(super) fn pose(&mut self, entity: Entity, time: f64, scene: &mut Scene) {
        let (transform, camera) = self.base;
        let look = scene.look();
        self.provider.set(CameraPose {
            position: transform.translation,
            orientation: transform.rotation.normalize(),
            fov: camera.fov,
            zoom: camera.zoom,
            focus_distance: look.rendering.focus_distance.into(),
            exposure: look.exposure.ev100.into(),
            ..CameraPose::default()
        });
        let frame = parent_frame(scene, entity);
        for &(number, target) in &self.targets {
            let centre = scene.world().entity(target.0).map(|target| centre_of(scene, target));
            self.provider.set_target(number, centre.and_then(|centre| point_in(&frame, centre)));
        }
        self.shown = self.rig.sample(time);
        let CameraPose { position, orientation, fov, .. } = self.shown;
        scene.pose_mut().set(entity, Transform { translation: position, rotation: orientation, ..transform });
        if scene.world().has::<Camera>(entity) {
            scene.pose_mut().set(entity, Camera { fov, ..camera });
        }
    }

    pub(super) fn shot(&self, view: View) -> Shot {
        Shot {
            view,
            focus_distance: self.keys_focus.then_some(self.shown.focus_distance),
            exposure: self.keys_exposure.then_some(self.shown.exposure),
        }
    }

    pub(super) fn release(entity: Entity, layer: &mut PoseLayer) {
        layer.remove(entity, TypeId::of::<Transform>());
        layer.remove(entity, TypeId::of::<Camera>());
    }
}

impl CameraTrack {
    /// The name of the one channel in a track's clip.
    const CHANNEL: &str = "camera";
}
