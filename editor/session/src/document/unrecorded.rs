//! The changes that are no step of the history. Only two of them write the world: a reload and a tick of Play.

use std::sync::Arc;

use longshot_ecs::{AssetRef, Entity, Result, Tick};
use longshot_scene::ModelPrefab;
use longshot_scene::asset::{Handle, Model};
use longshot_scene::components::SkyResolution;
use longshot_scene::play::Actions;
use longshot_scene::sky::Sky;
use longshot_scene::timeline::{Animation, Animator, Times};

use super::Document;

impl Document {
    /// Makes the entities of some models' prefabs again. They are generated, so nothing that is saved changes.
    pub(crate) fn reload(&mut self, prefabs: impl IntoIterator<Item = ModelPrefab>) -> Result<()> {
        let mut prefabs = prefabs.into_iter();
        let spawned =
            prefabs.try_for_each(|prefab| prefab.spawn(&mut self.scene.world_mut().edit()).map(drop));
        self.scene.update();
        spawned
    }

    /// One tick of Play: the input, and then the systems.
    pub(crate) fn tick(&mut self, held: Vec<String>, tick: Tick) -> Result<(), Box<dyn std::error::Error>> {
        let before = self.world().singleton::<Actions>();
        let is_new = |action: &&String| before.is_none_or(|before| !before.is_held(action));
        let actions = Actions { pressed: held.iter().filter(is_new).cloned().collect(), held };
        if before != Some(&actions) {
            self.scene.world_mut().edit().set_singleton(actions)?;
        }
        Ok(self.scene.run_systems(&self.systems, tick)?)
    }

    /// As [`World::unfold_for`](longshot_ecs::World::unfold_for).
    pub(crate) fn unfold_for(&mut self, id_or_path: &str) -> Result<()> {
        self.scene.world_mut().unfold_for(id_or_path)
    }

    /// As [`World::unfold_for_query`](longshot_ecs::World::unfold_for_query).
    pub fn unfold_for_query(&mut self, expression: &str) -> Result<()> {
        self.scene.world_mut().unfold_for_query(expression)
    }

    /// As [`Scene::set_aside`](longshot_scene::Scene::set_aside).
    pub(crate) fn set_aside(&mut self, stays: impl Fn(Entity) -> bool) {
        self.scene.set_aside(stays);
    }

    pub(crate) fn bring_back(&mut self, entities: Vec<Entity>) {
        self.scene.bring_back(entities);
    }

    /// Gives the scene a model's data, for the prefabs that name its file.
    pub(crate) fn insert_model(&mut self, path: AssetRef, model: Arc<Model>) {
        self.scene.insert_model(path, model);
    }

    /// Gives the scene a converted sky, if that is the one that it still wants.
    pub(crate) fn offer_sky(&mut self, wanted: &(AssetRef, SkyResolution), sky: &Handle<Sky>) {
        if self.scene.wanted_sky() == Some(wanted) {
            self.scene.set_sky(wanted.0.clone(), wanted.1, sky.clone());
        }
    }

    /// Poses the scene, with a clip on trial if there is one. `was_undone` says that an undo made the last changes.
    pub(crate) fn pose(
        &mut self,
        animator: &mut Animator,
        times: Times,
        audition: Option<(Entity, Animation)>,
        was_undone: bool,
    ) {
        if was_undone {
            animator.follow_undo(&mut self.scene);
        }
        animator.audition(&mut self.scene, audition);
        animator.pose(&mut self.scene, times);
    }

    /// Shows an animated property as it is authored, until the playhead moves.
    pub(crate) fn hold_pose(&mut self, animator: &mut Animator, entity: Entity, property: &str) {
        animator.hold(&mut self.scene, entity, property);
    }
}
