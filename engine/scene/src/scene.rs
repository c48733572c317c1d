//! A world, the assets that it uses, and what follows from both.

use std::any::Any;
use std::ops::Deref;

use glam::DAffine3;
use longshot_ecs::{AssetRef, Component, Entity, Moment, Ref, Registry, World};

use crate::asset::Handle;
use crate::components::{self, AutomaticExposure, Camera, Environment, SkyResolution, Transform};
use crate::frame::{Delta, Instance, Light, Look};
use crate::sky::Sky;
use crate::stage::Stage;
use crate::{Assets, PoseLayer, View};

/// A world with its assets, its pose, and the world transforms and drawn instances derived from them.
///
/// After writing to the world or the pose, call [`Scene::update`] before reading anything derived.
pub struct Scene {
    pub(crate) source: Source,
    pub(crate) stage: Stage,
}

/// All that the stage is derived from.
pub(crate) struct Source {
    pub(crate) world: World,
    pub(crate) assets: Assets,
    pub(crate) pose: PoseLayer,
}

/// A component as it is shown: its animated value if it has one, else the authored one.
pub enum Posed<'a, T: Component> {
    Animated(&'a T),
    Authored(Ref<'a, T>),
}

impl<T: Component> Deref for Posed<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Animated(value) => value,
            Self::Authored(value) => value,
        }
    }
}

impl Source {
    pub(crate) fn get<T: Component + Any>(&self, entity: Entity) -> Option<Posed<'_, T>> {
        self.pose.get(entity).map(Posed::Animated).or_else(|| self.world.get(entity).map(Posed::Authored))
    }

    pub(crate) fn local_transform(&self, entity: Entity) -> DAffine3 {
        self.get::<Transform>(entity).map_or(DAffine3::IDENTITY, |transform| transform.to_affine())
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene that knows the built-in components.
    pub fn new() -> Self {
        Self::with_registry(components::registry())
    }

    /// An empty scene that knows these components, which should start from [`components::registry`].
    pub fn with_registry(registry: Registry) -> Self {
        let (stage, world) = (Stage::new(&registry), World::with_registry(registry));
        Self { source: Source { world, assets: Assets::default(), pose: PoseLayer::default() }, stage }
    }

    /// An independent copy with the same entities and no pose. Its first delta holds everything.
    pub fn fork(&self) -> Self {
        let Source { world, assets, pose } = &self.source;
        let source = Source { world: world.clone(), assets: assets.clone(), pose: PoseLayer::default() };
        let mut copy = Self { stage: self.stage.fork(world, &source.world), source };
        copy.source.pose.touched = pose.keys().chain(pose.touched.iter().copied()).collect();
        copy.update();
        copy
    }

    /// Goes back to a moment that its world [keeps](World::keep), with the models that it has now.
    pub fn restore(&mut self, moment: &Moment) -> longshot_ecs::Result<()> {
        let restored = self.source.world.restore(moment).and_then(|()| self.fill_model_prefabs());
        self.update();
        restored
    }

    pub fn world(&self) -> &World {
        &self.source.world
    }

    pub fn world_mut(&mut self) -> &mut World {
        &mut self.source.world
    }

    pub fn assets(&self) -> &Assets {
        &self.source.assets
    }

    pub(crate) fn pose(&self) -> &PoseLayer {
        &self.source.pose
    }

    pub(crate) fn pose_mut(&mut self) -> &mut PoseLayer {
        &mut self.source.pose
    }

    /// An entity's component with any animation applied.
    pub fn posed<T: Component>(&self, entity: Entity) -> Option<Posed<'_, T>> {
        self.source.get(entity)
    }

    /// Brings everything derived up to date. It costs what changed, with the subtrees below that.
    pub fn update(&mut self) {
        self.stage.update(&self.source);
        self.source.pose.touched.clear();
    }

    /// How many entities updates have visited in all.
    pub fn entities_visited(&self) -> u64 {
        self.stage.visited
    }

    /// How many times they have posed a skinned or morphed mesh.
    pub fn meshes_posed(&self) -> u64 {
        self.stage.posed
    }

    /// Updates, and returns what a renderer has not been told yet.
    pub fn take_delta(&mut self) -> Delta {
        let mut delta = Delta::default();
        self.take_delta_into(&mut delta);
        delta
    }

    /// As [`Scene::take_delta`], reusing the lists of an earlier delta.
    pub fn take_delta_into(&mut self, delta: &mut Delta) {
        // It may share pages that the update would then have to copy.
        delta.instances.clear();
        self.update();
        self.stage.take_delta(delta);
        delta.time = self.source.pose.time;
    }

    /// Makes the next delta hold everything, for a renderer that is new or has been showing another scene.
    pub fn resend(&mut self) {
        self.stage.resend();
    }

    /// Updates, and returns everything.
    pub fn full_delta(&mut self) -> Delta {
        self.resend();
        self.take_delta()
    }

    /// Whether the next delta would hold anything, as of the last update.
    pub fn has_delta(&self) -> bool {
        self.stage.has_delta()
    }

    /// Where an entity is shown, pose included. One without a transform is at its parent.
    pub fn world_transform(&self, entity: Entity) -> DAffine3 {
        match self.stage.placed(entity) {
            Some(placed) => placed.transform,
            None => crate::world_transform(self.world(), entity),
        }
    }

    /// What an entity draws, if anything. A block is a unit solid, scaled to its nominal size.
    pub fn instance(&self, entity: Entity) -> Option<Instance> {
        self.stage.placed(entity)?.nominal_instance()
    }

    /// Everything that is drawn.
    pub fn instances(&self) -> impl Iterator<Item = (Entity, Instance)> {
        self.stage.all().filter_map(|placed| Some((placed.entity, placed.nominal_instance()?)))
    }

    /// Every light that shines, in no particular order.
    pub fn lights(&self) -> impl Iterator<Item = (Entity, Light)> {
        self.stage.lights()
    }

    /// Whether the entity or one above it is hidden, or it is part of a template.
    pub fn is_hidden(&self, entity: Entity) -> bool {
        self.stage.placed(entity).is_none_or(|placed| placed.hidden)
    }

    /// Whether the entity or one above it is locked.
    pub fn is_locked(&self, entity: Entity) -> bool {
        self.stage.placed(entity).is_some_and(|placed| placed.locked)
    }

    /// What a [`Camera`] entity sees, pose included.
    pub fn view_of(&self, camera: Entity) -> Option<View> {
        Some(self.posed::<Camera>(camera)?.view(&self.world_transform(camera)))
    }

    /// The entity whose `T` counts, for components such as `Environment` of which a scene uses only one.
    pub fn holder_of<T: Component>(&self) -> Option<Entity> {
        crate::stage::holder_of::<T>(self.world())
    }

    /// The environment as it is posed, or what stands in for one.
    pub fn environment(&self) -> Environment {
        self.source.environment()
    }

    /// Makes the exposure automatic for as long as the scene has no [`Environment`], outside any history. It is
    /// for a scene that begins empty or as a model, and is saved with it.
    #[must_use]
    pub fn with_automatic_exposure(mut self) -> Self {
        // It is refused only by a registry without the built-in components, which has no exposure either.
        _ = self.source.world.load().set_singleton(AutomaticExposure);
        self
    }

    pub fn look(&self) -> &Look {
        self.stage.look()
    }

    /// The sky file that the environment asks for and that is not loaded. The last sky stays up meanwhile.
    pub fn wanted_sky(&self) -> Option<&(AssetRef, SkyResolution)> {
        self.stage.wanted_sky()
    }

    /// Supplies a converted sky file, or replaces it.
    pub fn set_sky(&mut self, path: AssetRef, resolution: SkyResolution, sky: Handle<Sky>) {
        self.source.assets.skies.insert((path, resolution), sky);
        self.stage.review_look(&self.source);
    }
}
