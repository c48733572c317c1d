//! Copies a world column by column, keeping every [`Entity`] handle valid in the copy.

use hecs::ColumnBatchType;

use super::spawn::finish_columns;
use super::{Template, World};
use crate::{Commands, Entity};

impl Clone for World {
    /// Handles, side tables and an up-to-date change cursor all carry over to the copy.
    fn clone(&self) -> Self {
        let (storage, nodes) = rayon::join(|| self.copy_storage(), || self.nodes.clone());
        Self {
            storage,
            nodes,
            registry: self.registry.clone(),
            instances: self.instances.clone(),
            overrides: self.overrides.clone(),
            unknown: self.unknown.clone(),
            singletons: self.singletons.clone(),
            pairs: self.pairs.clone(),
            deferred: Commands::new(),
            log: self.log.continued(),
            revision: self.revision,
            pasts: self.pasts.clone(),
            references: Default::default(),
            folds: self.folds.clone(),
            parking: self.parking.clone(),
            namesakes: self.namesakes.clone(),
            structure_revision: self.structure_revision,
            templates: self.templates,
        }
    }
}

impl World {
    fn copy_storage(&self) -> hecs::World {
        let mut copy = hecs::World::new();
        // hecs searches its free list for each handle it is given. With every index taken, that list is empty.
        let placeholders = ColumnBatchType::new().into_batch(self.index_limit() as u32);
        drop(copy.spawn_column_batch(finish_columns(placeholders, 0)));

        for archetype in self.storage.archetypes().filter(|archetype| !archetype.is_empty()) {
            let known = archetype.component_types().filter_map(|rust_type| self.registry.by_type(rust_type));
            let columns: Vec<_> = known.map(|info| info.default.0.new_column()).collect();
            let mut types = ColumnBatchType::new();
            columns.iter().for_each(|column| column.declare(&mut types));
            if archetype.has::<Template>() {
                types.add::<Template>();
            }
            let builder = types.into_batch(archetype.len());
            columns.iter().for_each(|column| column.copy_archetype(archetype, &builder));
            let handles: Vec<Entity> =
                archetype.ids().iter().map(|&index| self.nodes[index].entity).collect();
            copy.spawn_column_batch_at(&handles, finish_columns(builder, archetype.len()));
        }

        let dead: Vec<Entity> =
            self.nodes.table.iter().filter(|node| !node.alive).map(|node| node.entity).collect();
        dead.iter().for_each(|&entity| copy.spawn_at(entity, ()));
        for entity in dead {
            copy.despawn(entity).ok();
        }
        copy
    }
}
