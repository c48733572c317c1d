//! The scenes that thumbnails are drawn from. They are made on other threads.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use longshot_ecs::{AssetRef, Entity, Registry};
use longshot_formats::{Formats, LoadOptions};
use longshot_scene::materials::Surface;
use longshot_scene::{Scene, View, asset, file};

use crate::panels::materials::preview::Subject;

/// More meshes than a thumbnail has pixels would cost as much memory again as the scene, and show no more.
const MOST_IN_THUMBNAIL: usize = 50_000;

/// A prefab with all that it needs to be drawn on its own, on another thread.
pub(super) struct PrefabCopy {
    text: String,
    components: Registry,
    models: Vec<(AssetRef, Arc<asset::Model>)>,
}

impl PrefabCopy {
    pub(super) fn new(scene: &Scene, prefab: Entity) -> Self {
        Self {
            text: file::copy(scene.world(), &[prefab]).unwrap_or_default(),
            components: scene.world().registry().clone(),
            models: scene.assets().models().map(|(path, model)| (path.clone(), model.clone())).collect(),
        }
    }

    pub(super) fn stage(self: Arc<Self>) -> Option<Scene> {
        let mut scene = Scene::with_registry(self.components.clone()).with_automatic_exposure();
        let prefab = *file::paste(&mut scene.world_mut().edit(), &self.text, None).ok()?.first()?;
        for (path, model) in &self.models {
            if !scene.model_prefabs(path).is_empty() {
                scene.add_model(path.clone(), model.clone()).ok()?;
            }
        }
        scene.world_mut().edit().instantiate("", None, prefab).ok()?;
        Some(scene)
    }
}

/// Only a model with payloads needs the `components` of plugins.
pub(super) fn stage_model(model: Arc<asset::Model>, components: Option<Registry>) -> Option<Scene> {
    let mut scene = components.map_or_else(Scene::new, Scene::with_registry).with_automatic_exposure();
    let model = if model.nodes.len() > MOST_IN_THUMBNAIL {
        Arc::new(model.thinned(MOST_IN_THUMBNAIL))
    } else {
        model
    };
    scene.place_model(AssetRef::new("thumbnail"), model).ok()?;
    Some(scene)
}

/// A file of the project, with all that it takes to read it.
pub(super) struct Sample {
    pub(super) path: PathBuf,
    pub(super) components: Registry,
    pub(super) options: LoadOptions,
    /// Why it could not be read.
    pub(super) problem: OnceLock<String>,
}

impl Sample {
    pub(super) fn stage_model(self: Arc<Self>) -> Option<Scene> {
        let model = Formats::of(&self.components).load_model(&self.path, &self.options);
        stage_model(
            Arc::new(model.map_err(|error| self.problem.set(error.to_string())).ok()?),
            Some(self.components.clone()),
        )
    }

    pub(super) fn stage_picture(self: Arc<Self>) -> Option<(Scene, View)> {
        let surface = Surface { base_color_texture: AssetRef::new(self.path.clone()), ..Surface::default() };
        Subject { surface, registry: self.components.clone() }.stage_picture()
    }
}
