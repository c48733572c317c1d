//! Takes entities out of the world, and keeps what is needed to put them back.

use std::any::TypeId;

use super::World;
use crate::batch::Row;
use crate::column::Column;
use crate::{Batch, ChangeKind, Entity, Event, Result, Uuid};

/// Up to this many children leave a parent one by one; more leave in one pass over the siblings.
const FEW_CHILDREN: usize = 16;

impl World {
    /// Removes authored entities with all that derives from them, and returns the batch that restores them.
    pub(crate) fn remove_authored(&mut self, ids: &[Uuid]) -> Batch {
        let mut entities: Vec<Entity> =
            ids.iter().filter_map(|&id| self.entity(id)).filter(|&entity| !self.is_part(entity)).collect();
        let authored = entities.len();
        for index in 0..authored {
            entities.extend(self.generated_under(entities[index]));
        }
        let mut batch = self.capture(&entities);

        for index in 0..authored {
            let (entity, id) = (entities[index], self.id(entities[index]));
            batch.folded.extend(self.folds.take(entity.id()).map(|folded| (id, folded)));
            batch.unknown.extend(self.unknown.remove(&id).map(|unknown| (id, unknown)));
            if let Some((base, parts)) = self.instances.remove(id) {
                batch.bases.push((id, base));
                for id in self.overrides.parts_of(id).chain([id]).collect::<Vec<_>>() {
                    batch.overrides.extend(self.overrides.replace(id, None).map(|overrides| (id, overrides)));
                    batch.unknown.extend(self.unknown.remove(&id).map(|unknown| (id, unknown)));
                }
                entities.extend(parts.into_iter().filter(|&part| self.contains(part)));
                self.nodes.unlink_base(entity.id());
            }
        }
        self.destroy(&entities);
        batch
    }

    /// Swaps the generated entities under `root` for `batch`, or keeps them if it is refused.
    pub(crate) fn replace_generated(&mut self, root: Entity, batch: Batch) -> Result<Vec<Entity>> {
        let old = self.generated_under(root);
        let mut backup = self.capture(&old);
        backup.folded.extend(self.take_folded(root).map(|folded| (self.id(root), folded)));
        self.destroy(&old);
        let outcome = self.insert_generated(root, batch).and_then(|new| self.settle().map(|()| new));
        if outcome.is_err() {
            self.take_folded(root);
            self.destroy(&self.generated_under(root));
            self.insert_batch(backup, None)?;
            self.settle()?;
        }
        outcome
    }

    /// What is generated must get the same names whichever other children the root has.
    pub(super) fn insert_generated(&mut self, root: Entity, batch: Batch) -> Result<Vec<Entity>> {
        let others = self.children(root).to_vec();
        let names: Vec<_> = others.iter().map(|&child| self.release_name(child)).collect();
        let inserted = self.insert_batch(batch, Some(root));
        others.into_iter().zip(names).for_each(|(child, name)| self.write_name(child, name));
        inserted
    }

    /// The generated entities under `root`, parents first.
    fn generated_under(&self, root: Entity) -> Vec<Entity> {
        let tops = self.children(root).iter().filter(|&&child| self.nodes[child].generated);
        tops.flat_map(|&top| self.subtree(top)).collect()
    }

    fn capture(&self, entities: &[Entity]) -> Batch {
        let row = |&entity: &Entity| {
            let (node, place) = (&self.nodes[entity], self.authored_place(entity));
            let name = self.authored_name(entity);
            Row { id: node.id, name, parent: (&place).into(), order: place.order, generated: node.generated }
        };
        // What an instance has, it gets from its base and its overrides.
        let owners: Vec<_> = entities
            .iter()
            .map(|&entity| if self.nodes[entity].inherits() { Entity::DANGLING } else { entity })
            .collect();
        Batch {
            rows: entities.iter().map(row).collect(),
            columns: self.gather_columns(&owners),
            ..Batch::default()
        }
    }

    /// Copies the components of `entities`, whose positions are the rows.
    fn gather_columns(&self, entities: &[Entity]) -> Vec<(TypeId, Box<dyn Column>)> {
        let mut types: Vec<TypeId> = Vec::new();
        for entity in entities.iter().filter_map(|&entity| self.storage.entity(entity).ok()) {
            for rust_type in entity.component_types() {
                if !types.contains(&rust_type) {
                    types.push(rust_type);
                }
            }
        }
        let gather = |rust_type| {
            let mut column = self.registry.by_type(rust_type)?.default.0.new_column();
            column.gather(&self.storage, entities);
            Some((rust_type, column))
        };
        types.into_iter().filter_map(gather).collect()
    }

    /// Despawns exactly these living entities. Their other children are parked.
    pub(crate) fn destroy(&mut self, entities: &[Entity]) {
        self.notify_all(entities, &[Event::Remove]);
        entities.iter().for_each(|&entity| self.nodes[entity].doomed = true);
        self.disconnect(entities);

        let mut survivors = Vec::new();
        let mut tops = Vec::new();
        for &entity in entities {
            survivors.extend(self.children(entity).iter().filter(|&&child| !self.nodes[child].doomed));
            if self.parent(entity).is_none_or(|parent| !self.nodes[parent].doomed) {
                tops.push((self.nodes[entity].parent, entity));
            }
        }
        for survivor in survivors {
            self.write_place(survivor, self.authored_place(survivor));
        }
        tops.sort_by_key(|top| top.0);
        for siblings in tops.chunk_by(|a, b| a.0 == b.0) {
            let parent = siblings[0].0;
            if siblings.len() <= FEW_CHILDREN {
                siblings.iter().for_each(|&(_, entity)| self.leave_siblings(entity));
            } else {
                let mut children = std::mem::take(self.nodes.children_mut(parent));
                children.retain(|&child| !self.nodes[child].doomed);
                *self.nodes.children_mut(parent) = children;
            }
            if siblings.iter().any(|&(_, entity)| !self.is_parked(entity)) {
                self.structure_changed_under(self.nodes.at(parent));
            }
        }

        for &entity in entities {
            self.nodes.unlink_base(entity.id());
            self.disinherit_heirs(entity);
            self.release_name(entity);
            self.nodes.unindex_id(entity.id());
            self.parking.places.remove(&entity);
        }
        // hecs reuses the last freed index first, so going backwards gives a respawned subtree its old layout.
        for &entity in entities.iter().rev() {
            self.templates -= usize::from(self.nodes[entity].template);
            self.nodes[entity].bury();
            self.storage.despawn(entity).ok();
            self.changed(entity, ChangeKind::Despawned);
        }
    }
}
