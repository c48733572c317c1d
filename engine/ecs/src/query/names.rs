//! Finds the entities that a query names.

use rustc_hash::FxHashMap;

use super::Result;
use super::terms::Word;
use crate::{Change, ChangeKind, Entity, World};

/// A bare name is found by searching the world, so a query that is kept remembers what it found.
#[derive(Clone, Default)]
pub(super) struct Names {
    /// The first two entities with each name.
    searched: FxHashMap<String, Vec<Entity>>,
}

impl Names {
    /// The entity with this UUID or path, or the only one with this name.
    pub(super) fn find(&mut self, world: &World, word: &Word) -> Result<Entity> {
        let text = &word.text;
        // flecs separates the names in a path with dots.
        if let Some(entity) = world.find(text).or_else(|| world.find(&text.replace('.', "/"))) {
            return Ok(entity);
        }
        // A model's own nodes are left out, as they are entities only at times.
        let is_meant = |&entity: &Entity| world.name(entity) == text && !world.is_generated(entity);
        let search = || world.iter().filter(is_meant).take(2).collect();
        match self.searched.entry(text.clone()).or_insert_with(search)[..] {
            [entity] => Ok(entity),
            [first, ..] => Err(word.error(format_args!(
                "several entities are named '{text}'; give a path such as '{}'",
                world.path(first)
            ))),
            [] => Err(word.error(format_args!("no entity is named '{text}'"))),
        }
    }

    /// Forgets what these changes may have made untrue.
    pub(super) fn follow(&mut self, world: &World, changes: &[Change]) {
        self.searched.retain(|name, found| {
            !changes.iter().any(|&Change { entity, kind }| {
                use ChangeKind::{Despawned, Moved, Renamed, Spawned};
                matches!(kind, Spawned | Despawned | Renamed | Moved)
                    && (found.contains(&entity) || world.name(entity) == name)
            })
        });
    }
}
