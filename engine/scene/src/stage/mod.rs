//! What is derived from the world: where each entity is, what it draws, and what the renderer has not been told.
//!
//! The change log marks entities, and each marked subtree is visited once, parents first. Nothing else in
//! the world is looked at.

mod arrive;
mod aside;
mod deform;
mod derived;
mod index;
mod lights;
mod look;
mod outbox;
mod placed;
mod propagate;
mod shift;
mod style;
mod wear;

use glam::DAffine3;
use longshot_ecs::{ChangeCursor, Component, Entity, Registry, World};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::PoseLayer;
use crate::extraction::table::Tables;
use crate::frame::Light;
use crate::materials::{ImageReader, Painting, Surfaces};
use crate::pages::Pages;
use crate::scene::Source;
pub(crate) use derived::WeakCache;
pub(crate) use look::holder_of;
pub(crate) use placed::Placed;

/// Where each entity is, and what it draws. A system reads it to find world transforms and to cast rays.
#[derive(Default)]
pub struct Stage {
    /// `None` until the first update.
    cursor: Option<ChangeCursor>,
    /// Every entity outside templates.
    table: Pages<Placed>,
    lights: FxHashMap<Entity, Light>,
    /// Meshes and solids that are not drawn for now.
    aside: FxHashSet<Entity>,
    deformers: deform::Deformers,
    pub(crate) tables: Tables,
    paintings: Vec<Painting>,
    scenery: look::Scenery,
    derived: derived::DerivedMeshes,
    /// The last that was made, for the next entity to share.
    last_extra: Option<std::sync::Arc<placed::Extra>>,
    work: propagate::Work,
    outbox: outbox::Outbox,
    index: index::Index,
    pub(crate) visited: u64,
    /// The scene's own, while systems run.
    pub(crate) pose: PoseLayer,
    pub(crate) posed: u64,
}

impl Stage {
    pub(crate) fn new(registry: &Registry) -> Self {
        let mut tables = Tables::new(registry);
        let reader = registry.attached::<ImageReader>().last().map(|(_, reader)| *reader);
        tables.extractor_mut::<Surfaces>().into_iter().for_each(|surfaces| surfaces.set_reader(reader));
        let paintings = registry.attached::<Painting>().map(|(_, painting)| painting.clone()).collect();
        Self { tables, paintings, ..Self::default() }
    }

    /// Where an entity is, animation included; `None` for a template, or one spawned since the last update.
    pub fn world_transform(&self, entity: Entity) -> Option<DAffine3> {
        self.placed(entity).map(|placed| placed.transform)
    }

    /// For a system: the entity's `T` as the timeline has it, if that animates it.
    #[inline]
    pub fn animated<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.pose.get(entity)
    }

    /// Where an entity is, unless it is hidden.
    pub(crate) fn shown_at(&self, entity: Entity) -> Option<&DAffine3> {
        let placed = self.placed(entity).filter(|placed| !placed.hidden && !self.aside.contains(&entity))?;
        Some(&placed.transform)
    }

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
        self.fit(source);
        self.tables.iter_mut().for_each(|table| table.end_update());
        self.deform(source);
        self.review_look(source);
    }

    fn start_over(&mut self, source: &Source) {
        let (scenery, derived) = (std::mem::take(&mut self.scenery), std::mem::take(&mut self.derived));
        let mut tables = std::mem::take(&mut self.tables);
        tables.iter_mut().for_each(|table| table.remove_all());
        let (aside, visited, posed) = (std::mem::take(&mut self.aside), self.visited, self.posed);
        let paintings = std::mem::take(&mut self.paintings);
        *self = Self { tables, paintings, scenery, derived, aside, visited, posed, ..Self::default() };
        for &root in source.world.roots() {
            self.restyle_later(&source.world, root);
        }
    }

    /// The stage of `copy`, which is a fresh copy of `original`.
    pub(crate) fn fork(&self, original: &World, copy: &World) -> Self {
        let is_current =
            self.cursor == Some(original.change_cursor()) && self.work.is_idle() && self.aside.is_empty();
        Self {
            cursor: is_current.then(|| copy.change_cursor()),
            table: self.table.clone(),
            lights: self.lights.clone(),
            deformers: self.deformers.clone(),
            tables: self.tables.clone(),
            paintings: self.paintings.clone(),
            scenery: self.scenery.clone(),
            derived: self.derived.clone(),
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
        self.lights.iter().map(|(&entity, light)| (entity, light.clone()))
    }

    /// Drops an entity that is gone, or has become part of a template.
    fn forget(&mut self, entity: Entity) {
        let Some(placed) = self.placed(entity) else { return };
        let (is_drawn, is_model_node, model) =
            (placed.mesh.is_some(), placed.is_model_node, placed.extra().model);
        if is_drawn {
            self.instance_changed(entity, outbox::Unsent::Instance);
        }
        self.set_light(entity, None);
        self.deformers.remove(entity, model);
        self.deformers.note(model.filter(|_| is_model_node), deform::Due::Bind);
        self.tables.iter_mut().for_each(|table| table.remove(entity));
        *self.table.entry(entity.id()) = Placed::default();
    }

    fn instance_changed(&mut self, entity: Entity, unsent: outbox::Unsent) {
        self.outbox.note(entity.id(), unsent);
        self.index.note(&[entity.id()]);
    }

    fn set_light(&mut self, entity: Entity, light: Option<Light>) {
        let old = match &light {
            Some(light) => self.lights.insert(entity, light.clone()),
            None if self.lights.is_empty() => None,
            None => self.lights.remove(&entity),
        };
        if old != light {
            self.outbox.note(entity.id(), outbox::Unsent::Light);
        }
    }
}
