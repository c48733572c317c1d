//! What each extractor has made for a scene's entities, and what of that a renderer has not been told.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine3;
use longshot_ecs::{AssetRef, Component, ComponentId, Entity, EntityRef, Registry, Uuid};

use super::surroundings::PlotVisitor;
use super::{Extraction, Extractor, SideFiles, Solid, Surroundings};
use crate::Stage;
use crate::asset::{Handle, Material, Mesh};
use crate::components::Path;
use crate::frame::{Extracted, Extracts, InstanceId};
use crate::scene::Source;

pub(crate) struct Table<E: Extractor> {
    pub(super) extraction: Extraction<E>,
    /// By the entity's index. Hidden ones too, so that showing one again costs nothing.
    rows: BTreeMap<u32, Row<E::Component, Handle<E::Output>>>,
    unsent: BTreeSet<u32>,
    /// Every file that it has read, for entities that are gone too.
    read: BTreeSet<AssetRef>,
    /// Keeps what was removed until the update ends, since it may come straight back from a cache.
    retired: Vec<Handle<E::Output>>,
}

#[derive(Clone)]
struct Row<C, T> {
    entity: Entity,
    uuid: Uuid,
    component: C,
    /// The entity's, if the extractor reads it.
    path: Option<Path>,
    output: T,
}

fn extract<E: Extractor>(
    extractor: &mut E,
    (component, path): (&E::Component, Option<&Path>),
    before: Option<&E::Output>,
) -> Handle<E::Output> {
    Handle::new(match path {
        Some(path) => extractor.extract_along(component, path, before),
        None => extractor.extract(component, before),
    })
}

type Solids<'a> = Box<dyn Iterator<Item = (Entity, &'a dyn Solid)> + 'a>;

/// A [`Table`] of any extractor.
pub(crate) trait AnyTable: Send + Sync {
    fn as_any(&self) -> &dyn Any;
    fn as_any_mut(&mut self) -> &mut dyn Any;
    fn boxed_clone(&self) -> Box<dyn AnyTable>;
    fn component(&self) -> ComponentId;
    /// Whether its data is made from that component, alone or with its own.
    fn reads(&self, component: ComponentId) -> bool;

    /// Follows an entity's component, and says whether it has one.
    fn review(&mut self, source: &Source, entity: Entity) -> bool;
    fn materials(&self, entity: Entity) -> Vec<EntityRef>;
    fn dress(&mut self, entity: Entity, worn: &[Option<Handle<Material>>]);
    fn note_moved(&mut self, entity: Entity);
    fn remove(&mut self, entity: Entity);
    fn remove_all(&mut self);
    fn end_update(&mut self);

    fn has_unsent(&self) -> bool;
    fn send(&mut self, all: bool, shown_at: &dyn Fn(Entity) -> Option<DAffine3>, extracts: &mut Extracts);

    fn mesh(&self, entity: Entity) -> Option<&Handle<Mesh>>;
    fn solid(&self, entity: Entity) -> Option<&dyn Solid>;
    fn solids(&self) -> Option<Solids<'_>>;
    fn plots(&self, stage: &Stage, visit: &mut PlotVisitor<'_>);
    /// The outputs that their surroundings have changed, if any, for `replace_all`.
    fn fitted(&self, source: &Source, stage: &Stage) -> Option<Box<dyn Any>>;
    fn replace_all(&mut self, fitted: Box<dyn Any>);

    fn files(&self) -> Vec<AssetRef>;
    fn ever_read(&self) -> &BTreeSet<AssetRef>;
    /// Returns the entities that changed.
    fn reread(&mut self, file: &AssetRef) -> Vec<Entity>;
    fn problems(&self) -> Vec<String>;
    fn side_files(&self) -> Option<&dyn SideFiles>;
    fn side_files_mut(&mut self) -> Option<&mut dyn SideFiles>;
}

impl<E: Extractor> Table<E> {
    pub(super) fn new(extraction: Extraction<E>) -> Self {
        Self {
            extraction,
            rows: BTreeMap::new(),
            unsent: BTreeSet::new(),
            read: BTreeSet::new(),
            retired: Vec::new(),
        }
    }

    pub(crate) fn output(&self, entity: Entity) -> Option<&Handle<E::Output>> {
        self.rows.get(&entity.id()).filter(|row| row.entity == entity).map(|row| &row.output)
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = (Entity, &Handle<E::Output>)> {
        self.rows.values().map(|row| (row.entity, &row.output))
    }

    pub(crate) fn replace(&mut self, entity: Entity, output: &Handle<E::Output>) {
        if let Some(row) = self.rows.get_mut(&entity.id()).filter(|row| row.entity == entity) {
            row.output = output.clone();
            self.note(entity);
        }
    }

    fn note(&mut self, entity: Entity) {
        self.unsent.extend(self.extraction.is_sent.then_some(entity.id()));
    }
}

impl<E: Extractor> AnyTable for Table<E> {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn boxed_clone(&self) -> Box<dyn AnyTable> {
        Box::new(Self {
            rows: self.rows.clone(),
            read: self.read.clone(),
            ..Self::new(self.extraction.clone())
        })
    }

    fn component(&self) -> ComponentId {
        E::Component::ID
    }

    fn reads(&self, component: ComponentId) -> bool {
        component == E::Component::ID || component == Path::ID && self.extraction.extractor.reads_path()
    }

    fn review(&mut self, source: &Source, entity: Entity) -> bool {
        let Some(component) = source.get::<E::Component>(entity) else {
            self.remove(entity);
            return false;
        };
        let before = self.rows.get(&entity.id()).filter(|row| row.entity == entity);
        let path = self.extraction.extractor.reads_path().then(|| source.get::<Path>(entity)).flatten();
        let path = path.as_deref();
        if before
            .is_none_or(|row| row.component.differing_fields(&component) != 0 || row.path.as_ref() != path)
        {
            let output =
                extract(&mut self.extraction.extractor, (&component, path), before.map(|row| &*row.output));
            self.read.extend(E::files(&component).into_iter().filter(|file| !file.is_empty()));
            let row = Row {
                entity,
                uuid: source.world.id(entity),
                component: component.clone(),
                path: path.cloned(),
                output,
            };
            self.retired.extend(self.rows.insert(entity.id(), row).map(|old| old.output));
        }
        self.note(entity);
        true
    }

    fn materials(&self, entity: Entity) -> Vec<EntityRef> {
        let row = self.rows.get(&entity.id()).filter(|row| row.entity == entity);
        row.map(|row| E::materials(&row.component)).unwrap_or_default()
    }

    fn dress(&mut self, entity: Entity, worn: &[Option<Handle<Material>>]) {
        if let Some(dressed) = self.output(entity).and_then(|output| E::dressed(output, worn)) {
            self.replace(entity, &Handle::new(dressed));
        }
    }

    fn note_moved(&mut self, entity: Entity) {
        if self.output(entity).is_some() {
            self.note(entity);
        }
    }

    fn remove(&mut self, entity: Entity) {
        if self.output(entity).is_some() {
            self.retired.extend(self.rows.remove(&entity.id()).map(|row| row.output));
            self.note(entity);
        }
    }

    fn remove_all(&mut self) {
        self.retired.extend(std::mem::take(&mut self.rows).into_values().map(|row| row.output));
    }

    fn end_update(&mut self) {
        self.retired.clear();
    }

    fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    fn send(&mut self, all: bool, shown_at: &dyn Fn(Entity) -> Option<DAffine3>, extracts: &mut Extracts) {
        if all && self.extraction.is_sent {
            self.unsent = self.rows.keys().copied().collect();
        }
        let extracted = |row: &Row<_, Handle<E::Output>>| {
            Some(Extracted { uuid: row.uuid, data: row.output.clone(), transform: shown_at(row.entity)? })
        };
        let unsent = std::mem::take(&mut self.unsent).into_iter();
        extracts.add(
            unsent.map(|index| (InstanceId(index), self.rows.get(&index).and_then(extracted))).collect(),
        );
    }

    fn mesh(&self, entity: Entity) -> Option<&Handle<Mesh>> {
        self.extraction.mesh?(self.output(entity)?)
    }

    fn solid(&self, entity: Entity) -> Option<&dyn Solid> {
        Some(self.extraction.solid?(self.output(entity)?))
    }

    fn solids(&self) -> Option<Solids<'_>> {
        let solid = self.extraction.solid?;
        Some(Box::new(self.outputs().map(move |(entity, output)| (entity, solid(output)))))
    }

    fn plots(&self, stage: &Stage, visit: &mut PlotVisitor<'_>) {
        let Some(plot) = self.extraction.plot else { return };
        for (entity, output) in self.outputs() {
            stage.shown_at(entity).inspect(|transform| visit(output.key(), transform, &|| plot(output)));
        }
    }

    fn fitted(&self, source: &Source, stage: &Stage) -> Option<Box<dyn Any>> {
        let fit = self.extraction.fit?;
        let refit = |(entity, output): (Entity, &Handle<E::Output>)| {
            let surroundings = Surroundings { source, stage, entity, transform: stage.shown_at(entity)? };
            Some((entity, Handle::new(fit(output, &surroundings)?)))
        };
        let fitted: Vec<_> = self.outputs().filter_map(refit).collect();
        (!fitted.is_empty()).then(|| Box::new(fitted) as Box<dyn Any>)
    }

    fn replace_all(&mut self, fitted: Box<dyn Any>) {
        let fitted = fitted.downcast_ref::<Vec<(Entity, Handle<E::Output>)>>();
        fitted.into_iter().flatten().for_each(|(entity, output)| self.replace(*entity, output));
    }

    fn files(&self) -> Vec<AssetRef> {
        self.rows.values().flat_map(|row| E::files(&row.component)).collect()
    }

    fn ever_read(&self) -> &BTreeSet<AssetRef> {
        &self.read
    }

    fn reread(&mut self, file: &AssetRef) -> Vec<Entity> {
        let extractor = &mut self.extraction.extractor;
        extractor.forget(file);
        let readers = self.rows.values_mut().filter(|row| E::files(&row.component).contains(file));
        let again = |row: &mut Row<_, Handle<_>>| {
            row.output = extract(extractor, (&row.component, row.path.as_ref()), Some(&row.output));
            row.entity
        };
        readers.map(again).collect()
    }

    fn problems(&self) -> Vec<String> {
        self.extraction.extractor.problems()
    }

    fn side_files(&self) -> Option<&dyn SideFiles> {
        Some(self.extraction.side_files?.0(&self.extraction.extractor))
    }

    fn side_files_mut(&mut self) -> Option<&mut dyn SideFiles> {
        Some(self.extraction.side_files?.1(&mut self.extraction.extractor))
    }
}

/// A scene's table for each extractor of its registry.
#[derive(Default)]
pub(crate) struct Tables(Vec<Box<dyn AnyTable>>);

impl Clone for Tables {
    fn clone(&self) -> Self {
        Self(self.iter().map(AnyTable::boxed_clone).collect())
    }
}

impl Tables {
    pub(crate) fn new(registry: &Registry) -> Self {
        Self(registry.attached::<Box<dyn AnyTable>>().map(|(_, table)| table.boxed_clone()).collect())
    }

    pub(crate) fn extractor_mut<E: Extractor>(&mut self) -> Option<&mut E> {
        self.get_mut::<E>().map(|table| &mut table.extraction.extractor)
    }

    pub(super) fn with_side_files(&self) -> Self {
        Self(self.iter().filter(|table| table.side_files().is_some()).map(AnyTable::boxed_clone).collect())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &dyn AnyTable> {
        self.0.iter().map(|table| &**table)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn AnyTable>> {
        self.0.iter_mut()
    }

    pub(crate) fn get<E: Extractor>(&self) -> Option<&Table<E>> {
        self.iter().find_map(|table| table.as_any().downcast_ref())
    }

    pub(crate) fn get_mut<E: Extractor>(&mut self) -> Option<&mut Table<E>> {
        self.iter_mut().find_map(|table| table.as_any_mut().downcast_mut())
    }
}
