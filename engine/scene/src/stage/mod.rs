//! What is derived from the world: where each entity is, what it draws, and what the renderer is owed.
//!
//! The change log marks entities, and each marked subtree is visited once, parents first. Nothing else in
//! the world is looked at.

mod deform;
mod index;
mod lands;
mod lights;
mod look;
mod outbox;
mod placed;
mod propagate;
mod style;

use longshot_ecs::{ChangeCursor, Entity, World};
use rustc_hash::FxHashMap;

use crate::frame::Light;
use crate::pages::Pages;
use crate::scene::Source;
pub(crate) use look::holder_of;
pub(crate) use placed::Placed;

#[derive(Default)]
pub(crate) struct Stage {
    /// `None` until the first update.
    cursor: Option<ChangeCursor>,
    /// Every entity outside templates.
    table: Pages<Placed>,
    lights: FxHashMap<Entity, Light>,
    deformers: deform::Deformers,
    lands: lands::Lands,
    scenery: look::Scenery,
    wardrobe: style::Wardrobe,
    work: propagate::Work,
    outbox: outbox::Outbox,
    index: index::Index,
    pub(crate) visited: u64,
}

impl Stage {
    pub(crate) fn update(&mut self, source: &Source) {
        let cursor = Some(source.world.change_cursor());
        if self.cursor == cursor && source.pose.touched.is_empty() && self.work.is_idle() {
            return;
        }
        let _span = tracing::info_span!("update scene").entered();
        self.work.unmark_dead(&source.world);
        match self.cursor.and_then(|cursor| source.world.changes_since(cursor)) {
            Some(changes) => self.note_changes(source, changes),
            None => self.start_over(source),
        }
        self.cursor = cursor;
        self.propagate(source);
        self.lands.retired.clear();
        self.deform(source);
        self.review_look(source);
    }

    fn start_over(&mut self, source: &Source) {
        let (scenery, wardrobe) = (std::mem::take(&mut self.scenery), std::mem::take(&mut self.wardrobe));
        self.lands.remove_all();
        let lands = std::mem::take(&mut self.lands);
        *self = Self { lands, scenery, wardrobe, visited: self.visited, ..Self::default() };
        for &root in source.world.roots() {
            self.restyle_later(&source.world, root);
        }
    }

    /// The stage of `copy`, which is a fresh copy of `original`.
    pub(crate) fn fork(&self, original: &World, copy: &World) -> Self {
        let is_current = self.cursor == Some(original.change_cursor()) && self.work.is_idle();
        Self {
            cursor: is_current.then(|| copy.change_cursor()),
            table: self.table.clone(),
            lights: self.lights.clone(),
            deformers: self.deformers.clone(),
            lands: self.lands.clone(),
            scenery: self.scenery.clone(),
            wardrobe: self.wardrobe.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn placed(&self, entity: Entity) -> Option<&Placed> {
        self.table.get(entity.id()).filter(|placed| placed.entity == entity)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Placed> {
        self.table.iter().map(|(_, placed)| placed).filter(|placed| placed.entity != Entity::DANGLING)
    }

    pub(crate) fn lights(&self) -> impl Iterator<Item = (Entity, Light)> {
        self.lights.iter().map(|(&entity, &light)| (entity, light))
    }

    /// Drops an entity that is gone, or has become part of a template.
    fn forget(&mut self, entity: Entity) {
        let Some(placed) = self.placed(entity) else { return };
        let (is_drawn, is_model_node, model) = (placed.mesh.is_some(), placed.is_model_node, placed.model);
        if is_drawn {
            self.instance_changed(entity, outbox::Owed::Instance);
        }
        self.set_light(entity, None);
        self.deformers.remove(entity, model);
        self.deformers.note(model.filter(|_| is_model_node), deform::Due::Bind);
        self.lands.remove(entity);
        *self.table.entry(entity.id()) = Placed::default();
    }

    fn instance_changed(&mut self, entity: Entity, owed: outbox::Owed) {
        self.outbox.owe(entity.id(), owed);
        self.index.note(entity.id());
    }

    fn set_light(&mut self, entity: Entity, light: Option<Light>) {
        let old = match light {
            Some(light) => self.lights.insert(entity, light),
            None if self.lights.is_empty() => None,
            None => self.lights.remove(&entity),
        };
        if old != light {
            self.outbox.owe(entity.id(), outbox::Owed::Light);
        }
    }
}
