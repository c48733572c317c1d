//! Opens versions of a scene, to learn which parts they have: no file lists those.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use longshot_ecs::{AssetRef, Entity, Registry, Uuid, World};

use crate::components::Model;
use crate::file::{FileError, read_text};
use crate::{ModelPrefab, asset};

/// Reads a model file, if it can be read.
pub type LoadModel<'a> = dyn Fn(&Path, &asset::Reading) -> Option<asset::Model> + 'a;

pub(super) struct Opener<'a> {
    /// The file that every version stands for.
    home: &'a Path,
    registry: &'a Registry,
    load: &'a LoadModel<'a>,
    models: BTreeMap<AssetRef, Option<Arc<asset::Model>>>,
}

impl<'a> Opener<'a> {
    pub(super) fn new(home: &'a Path, registry: &'a Registry, load: &'a LoadModel<'a>) -> Self {
        Self { home, registry, load, models: BTreeMap::new() }
    }

    /// Models are slow to read, so they are left out if each of `sought` is found without them.
    pub(super) fn open(
        &mut self,
        text: &str,
        sought: impl IntoIterator<Item = Uuid>,
    ) -> Result<World, FileError> {
        let mut world = World::with_registry(self.registry.clone());
        read_text(&mut world, text, self.home)?;
        let sought: Vec<_> = sought.into_iter().filter(|&id| world.entity(id).is_none()).collect();
        if !sought.is_empty() {
            let filled = self
                .fill(&mut world)
                .and_then(|()| sought.iter().try_for_each(|id| world.unfold_for(&id.to_string())));
            filled.map_err(|error| FileError::new(self.home, error))?;
        }
        Ok(world)
    }

    fn fill(&mut self, world: &mut World) -> longshot_ecs::Result<()> {
        let roots: Vec<_> = (world.query_with_templates::<(Entity, &Model)>().iter())
            .filter(|(root, model)| world.base(*root).is_none() && !model.path.is_empty())
            .map(|(root, model)| (world.id(root), model.clone()))
            .collect();
        for (root, Model { path, reading, .. }) in roots {
            if let Some(model) = self
                .models
                .entry(path.clone())
                .or_insert_with(|| (self.load)(path.path(), &reading).map(Arc::new))
            {
                ModelPrefab::new(root, &path, model).spawn(&mut world.edit())?;
            }
        }
        Ok(())
    }

    /// Whether the file was needed, and could not be read.
    pub(super) fn is_missing(&self, model: &AssetRef) -> bool {
        self.models.get(model).is_some_and(Option::is_none)
    }
}
