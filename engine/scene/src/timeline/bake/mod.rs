//! All that moves on the timeline as plain keys, for formats that have nothing better.
//!
//! Each thing is followed by itself, with only the drivers that it depends on. So the work is the sum of the things'
//! own, and what one does never changes the keys of another.

mod beats;
mod cutting;
mod jobs;
mod materials;
mod surfaces;
mod trace;

use longshot_ecs::{Component, Entity};

use super::{Animator, BorrowedClips, CameraTrack, Control, Keyframes, movers};
use crate::Scene;
use crate::asset::{Handle, Interpolation, Material};
use crate::components::{
    AreaLight, Camera, DirectionalLight, MaterialOverride, Model, Morph, PointLight, SpotLight, Transform,
};
use cutting::Cutting;
use jobs::{Baker, Job};

/// The components whose keys are baked.
const BAKED: [&str; 17] = [
    Transform::NAME,
    Morph::NAME,
    Camera::NAME,
    PointLight::NAME,
    SpotLight::NAME,
    AreaLight::NAME,
    DirectionalLight::NAME,
    MaterialOverride::NAME,
    crate::materials::Surface::NAME,
    super::StateMachine::NAME,
    super::FollowPath::NAME,
    super::LookAtTarget::NAME,
    super::Roll::NAME,
    super::Shake::NAME,
    crate::play::Spin::NAME,
    crate::play::Orbit::NAME,
    crate::play::Follow::NAME,
];

/// Their fields that glTF has no place for.
const LOST: [&str; 3] = ["PointLight.radius", "SpotLight.radius", "AreaLight.size"];

/// A scene's motion.
#[non_exhaustive]
pub struct Baked {
    /// A copy of the scene that the motion starts from. Authored keys are at time 0, models are at rest, and whatever a
    /// clip can show is shown.
    pub start: Scene,
    pub film: Film,
    /// The camera that was added to it to show the film, if its first would not.
    pub camera: Option<Entity>,
    /// The materials that a key or any clip changes.
    pub materials: Vec<OwnMaterial>,
    /// What could not be baked.
    pub warnings: Vec<String>,
}

/// What the timeline plays.
pub enum Film {
    /// Nothing but this clip of the model at this entity, as its file has it.
    Clip(Entity, usize),
    Channels(Vec<BakedChannel>),
}

/// The keys of one value, in glTF's terms. Two at one time are a jump.
#[non_exhaustive]
pub struct BakedChannel {
    pub target: BakedTarget,
    /// Straight or stepped.
    pub interpolation: Interpolation,
    pub times: Vec<f64>,
    pub values: Vec<f64>,
}

/// What a [`BakedChannel`] moves.
#[derive(Clone, Debug, PartialEq)]
pub enum BakedTarget {
    Entity(Entity, Aspect),
    /// An index into [`Baked::materials`], and glTF's pointer below that material.
    Material(usize, String),
}

/// A value of an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
    Control(Control),
}

/// A copy of a material for those that wear it and change together.
#[non_exhaustive]
pub struct OwnMaterial {
    pub material: Handle<Material>,
    /// Entities, each with the index of a primitive of its mesh.
    pub wearers: Vec<(Entity, usize)>,
    /// The root of a model's instance, and the material of that model which this is a copy of.
    pub source: Option<(Entity, Handle<Material>)>,
}

/// `None` if `scene` has no keys or clips. It is left as it is.
pub fn bake(scene: &Scene) -> Option<Baked> {
    let world = scene.world();
    let has_clips =
        |model: &Model| scene.assets().model(&model.path).is_some_and(|model| !model.animations.is_empty());
    let mut moving = [Keyframes::ID, CameraTrack::ID, BorrowedClips::ID].into_iter().chain(movers::MAKERS);
    let shots = Cutting::wanted(scene);
    if shots.is_none()
        && moving.all(|id| world.entities_with(id).next().is_none())
        && !world.query::<&Model>().iter().any(has_clips)
    {
        return None;
    }
    let (mut scene, mut animator) = (scene.fork(), Animator::new());
    let cutting = shots.and_then(|shots| Cutting::new(&mut scene, shots));
    animator.pose(&mut scene, 0.0);
    let mut baked = Baker::new(scene, animator, cutting).run();
    baked.warnings.extend(left_out(&baked.start));
    Some(baked)
}

fn left_out(scene: &Scene) -> Vec<String> {
    let (world, mut keyed) = (scene.world(), Vec::new());
    for (entity, keyframes) in &mut world.query::<(Entity, &Keyframes)>() {
        let properties = keyframes.tracks.iter().map(|track| &track.property);
        let lost = properties.filter(|property| {
            !BAKED.contains(&property.split('.').next().unwrap_or_default())
                || LOST.iter().any(|lost| property.starts_with(lost))
        });
        keyed.extend(lost.map(|property| (entity, property.clone())));
    }
    for (entity, track) in &mut world.query::<(Entity, &CameraTrack)>() {
        let focus = track.keys.iter().any(|key| key.focus_distance.is_some()).then_some("the focus distance");
        let exposure = track.keys.iter().any(|key| key.exposure.is_some()).then_some("the exposure");
        keyed.extend(focus.into_iter().chain(exposure).map(|what| (entity, what.into())));
    }
    let warning = |(entity, what)| format!("the keys of {what} on {} were not exported", world.path(entity));
    keyed.into_iter().map(warning).collect()
}
