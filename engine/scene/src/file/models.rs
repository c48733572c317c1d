//! Records name a model's prefab but leave out what is generated under it, so a copy arrives empty.

use longshot_ecs::{Entity, Prefab, Result};

use crate::components::Model;
use crate::{ModelPrefab, Scene};

impl Scene {
    /// Fills the prefabs that were pasted or duplicated, if their models are loaded.
    pub fn fill_model_prefabs(&mut self) -> Result<()> {
        let world = self.world();
        let mut empty = Vec::new();
        for (root, Model { path, .. }, _) in &mut world.query_with_templates::<(Entity, &Model, &Prefab)>() {
            let is_filled = world.has_generated(root);
            let model = self.assets().model(path).filter(|model| !model.nodes.is_empty());
            if let Some(model) = model.filter(|_| !is_filled && world.instance_root(root).is_none()) {
                empty.push(ModelPrefab::new(world.id(root), path, model));
            }
        }
        empty.into_iter().try_for_each(|prefab| prefab.spawn(&mut self.world_mut().load()).map(drop))
    }
}
