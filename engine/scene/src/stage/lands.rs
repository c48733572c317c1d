//! The terrains of a scene. There are few, so they sit in a list beside the instances.

use glam::DAffine3;
use longshot_ecs::Entity;

use super::Stage;
use crate::Scene;
use crate::asset::Handle;
use crate::frame::{InstanceId, LandInstance};
use crate::scene::Source;
use crate::terrain::{Land, LandStore, Readers, Terrain};

#[derive(Clone, Default)]
pub(super) struct Lands {
    store: LandStore,
    /// Hidden ones too, so that showing one again costs nothing.
    list: Vec<(Entity, Handle<Land>)>,
    /// Keeps the heights of removed lands until the update ends, in case they come straight back.
    pub(super) retired: Vec<Handle<Land>>,
    /// Whether the renderer's list is out of date.
    pub(super) owed: bool,
}

impl Lands {
    fn get(&self, entity: Entity) -> Option<&Handle<Land>> {
        self.list.iter().find(|(own, _)| *own == entity).map(|(_, land)| land)
    }

    fn set(&mut self, entity: Entity, land: Handle<Land>) {
        self.remove(entity);
        self.list.push((entity, land));
        self.list.sort_by_key(|(entity, _)| entity.id());
        self.owed = true;
    }

    pub(super) fn remove(&mut self, entity: Entity) {
        if let Some(index) = self.list.iter().position(|(own, _)| *own == entity) {
            self.retired.push(self.list.remove(index).1);
            self.owed = true;
        }
    }

    pub(super) fn remove_all(&mut self) {
        self.retired.extend(self.list.drain(..).map(|(_, land)| land));
    }

    /// Follows an entity's `Terrain`, and says whether it has one.
    pub(super) fn review(&mut self, source: &Source, entity: Entity, had_one: bool) -> bool {
        let Some(terrain) = source.get::<Terrain>(entity) else {
            if had_one {
                self.remove(entity);
            }
            return false;
        };
        let before = self.get(entity).cloned();
        if before.as_ref().is_none_or(|before| *before.terrain() != *terrain) {
            let land = self.store.land(&terrain, before.as_deref());
            self.set(entity, Handle::new(land));
        }
        self.owed = true;
        true
    }
}

impl Stage {
    /// The terrains that are drawn.
    pub(crate) fn lands(&self) -> impl Iterator<Item = (Entity, &Handle<Land>, &DAffine3)> {
        self.lands.list.iter().filter_map(|(entity, land)| {
            Some((*entity, land, &self.placed(*entity).filter(|placed| !placed.hidden)?.transform))
        })
    }

    pub(super) fn land_instances(&self) -> Vec<LandInstance> {
        let instance = |(entity, land, &transform): (Entity, &Handle<Land>, _)| LandInstance {
            id: InstanceId(entity.id()),
            land: land.clone(),
            transform,
        };
        self.lands().map(instance).collect()
    }
}

impl Scene {
    /// The ground of an entity with a [`Terrain`], even if it is hidden.
    pub fn land(&self, entity: Entity) -> Option<&Handle<Land>> {
        self.stage.lands.get(entity)
    }

    /// Every terrain that is drawn, and where.
    pub fn lands(&self) -> impl Iterator<Item = (Entity, &Handle<Land>, &DAffine3)> {
        self.stage.lands()
    }

    /// Shows a brushed copy of an entity's land, until its [`Terrain`] next changes. The world is not written.
    pub fn preview_land(&mut self, entity: Entity, land: Handle<Land>) {
        if self.land(entity).is_some() {
            self.stage.lands.set(entity, land);
        }
    }

    pub fn land_store(&self) -> &LandStore {
        &self.stage.lands.store
    }

    pub fn land_store_mut(&mut self) -> &mut LandStore {
        &mut self.stage.lands.store
    }

    /// Says how heightmaps and layer textures are read, from now on and for the terrains that there are.
    pub fn read_terrain_with(&mut self, readers: Readers) {
        if self.stage.lands.store.set_readers(readers) {
            self.refresh_lands();
        }
    }

    /// Makes every land again from what [`land_store`](Self::land_store) now has.
    pub fn refresh_lands(&mut self) {
        let Lands { store, list, owed, .. } = &mut self.stage.lands;
        for (_, land) in list {
            *land = Handle::new(store.land(land.terrain(), Some(land)));
            *owed = true;
        }
    }
}
