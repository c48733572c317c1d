//! The door through which a component becomes something to draw, hit and export.
//!
//! An [`Extractor`] turns a component into plain data whenever it changes. The scene keeps that data, and hands
//! it to renderers in its deltas. An [`Extraction`] says what else the data is, and joins it to a registry.

mod meshes;
mod side_files;
mod solid;
mod surroundings;
pub(crate) mod table;
mod text_files;

use std::sync::Arc;

use glam::DAffine3;
use longshot_ecs::{AssetRef, Component, Entity, EntityRef, Link, Reflect, Registry, Result};

use crate::Scene;
use crate::asset::{Handle, Material, Mesh};
use crate::components::Path;
pub use side_files::{Backup, SideFiles, WrittenBeside};
pub use solid::{Solid, SolidMesh, SolidPart};
pub use surroundings::{Plot, Surroundings};
use table::{AnyTable, Table};
pub(crate) use text_files::{NamesTextFile, TextFiles};

/// Makes plain data from a component. Each scene has a clone of its own, which may keep caches.
pub trait Extractor: Clone + Send + Sync + 'static {
    type Component: Component;
    type Output: Send + Sync + 'static;

    /// Called when an entity gains the component, and when its value changes, by animation too. `before` is what
    /// the entity had.
    fn extract(&mut self, component: &Self::Component, before: Option<&Self::Output>) -> Self::Output;

    /// Whether the data also follows the entity's [`Path`].
    fn reads_path(&self) -> bool {
        false
    }

    /// Called in the place of [`extract`](Self::extract) if it reads a path, and the entity has one.
    fn extract_along(
        &mut self,
        component: &Self::Component,
        _: &Path,
        before: Option<&Self::Output>,
    ) -> Self::Output {
        self.extract(component, before)
    }

    /// The files that it reads for `component`, which the editor watches. By default, all that it names.
    fn files(component: &Self::Component) -> Vec<AssetRef> {
        let mut files = Vec::new();
        component.clone().visit_links(&mut |link| {
            if let Link::Asset(file) = link {
                files.push(file.clone());
            }
        });
        files
    }

    /// The material that each part of `component` names, for data that is no mesh and yet wears materials.
    fn materials(_component: &Self::Component) -> Vec<EntityRef> {
        Vec::new()
    }

    /// `output` wearing `worn`, unless it does already. A part that names no material wears the entity's, if any.
    fn dressed(_output: &Self::Output, _worn: &[Option<Handle<Material>>]) -> Option<Self::Output> {
        None
    }

    /// Drops what it has kept of a file that has changed. The components that read it are then extracted again.
    fn forget(&mut self, _file: &AssetRef) {}

    /// What it could not read, each with the file and the cause.
    fn problems(&self) -> Vec<String> {
        Vec::new()
    }
}

type MeshOf<T> = fn(&T) -> Option<&Handle<Mesh>>;
type PlotOf<T> = fn(&Handle<T>) -> Arc<dyn Plot>;
type Fit<T> = fn(&T, &Surroundings<'_>) -> Option<T>;
type SideFilesOf<E> = (fn(&E) -> &dyn SideFiles, fn(&mut E) -> &mut dyn SideFiles);

/// An extractor, and the parts that its data plays.
pub struct Extraction<E: Extractor> {
    extractor: E,
    solid: Option<fn(&E::Output) -> &dyn Solid>,
    /// Whether deltas hold the data itself, and not only what the scene makes of it.
    is_sent: bool,
    /// Data that is a mesh is drawn as any other.
    mesh: Option<MeshOf<E::Output>>,
    side_files: Option<SideFilesOf<E>>,
    plot: Option<PlotOf<E::Output>>,
    fit: Option<Fit<E::Output>>,
}

impl<E: Extractor> Clone for Extraction<E> {
    fn clone(&self) -> Self {
        Self { extractor: self.extractor.clone(), ..*self }
    }
}

impl<E: Extractor> Extraction<E> {
    /// Data that only renderers are given.
    pub fn new(extractor: E) -> Self {
        Self { extractor, solid: None, is_sent: true, mesh: None, side_files: None, plot: None, fit: None }
    }

    /// The scene makes something else of the data, and renderers are not given it.
    pub(crate) fn unsent(self) -> Self {
        Self { is_sent: false, ..self }
    }

    /// The data can also be measured, picked and exported.
    #[must_use]
    pub fn solid(self) -> Self
    where
        E::Output: Solid,
    {
        Self { solid: Some(|output| output), ..self }
    }

    /// The data is also a piece of ground, which others may [fit](Self::fitted) themselves round.
    #[must_use]
    pub fn plot(self) -> Self
    where
        E::Output: Plot,
    {
        Self { plot: Some(|output| Arc::new(output.clone())), ..self }
    }

    /// The data also depends on what is round it. After each update that changes anything, `fit` is called for
    /// each entity that is shown, and returns new data if that is due. So a scene should have few.
    #[must_use]
    pub fn fitted(self, fit: Fit<E::Output>) -> Self {
        Self { fit: Some(fit), ..self }
    }

    /// The extractor keeps files of its own beside the scene.
    #[must_use]
    pub fn with_side_files(self) -> Self
    where
        E: SideFiles,
    {
        Self { side_files: Some((|extractor| extractor, |extractor| extractor)), ..self }
    }

    /// Registers the component, and gives every scene made from `registry` the extractor, unless it has it.
    pub fn add_to(self, registry: &mut Registry) -> Result<()> {
        if !registry.attached::<Box<dyn AnyTable>>().any(|(_, table)| table.as_any().is::<Table<E>>()) {
            registry.attach::<E::Component>(Box::new(Table::new(self)) as Box<dyn AnyTable>)?;
        }
        Ok(())
    }
}

impl Scene {
    /// The scene's own `E`, if its registry has one.
    pub fn extractor<E: Extractor>(&self) -> Option<&E> {
        self.stage.tables.get::<E>().map(|table| &table.extraction.extractor)
    }

    pub fn extractor_mut<E: Extractor>(&mut self) -> Option<&mut E> {
        self.stage.tables.extractor_mut()
    }

    /// What `E` has made for an entity, even if it is hidden.
    pub fn extracted<E: Extractor>(&self, entity: Entity) -> Option<&Handle<E::Output>> {
        self.stage.tables.get::<E>()?.output(entity)
    }

    /// The mesh that an extractor has made for an entity, with its own materials.
    pub fn made_mesh(&self, entity: Entity) -> Option<&Handle<Mesh>> {
        self.stage.tables.iter().find_map(|table| table.mesh(entity))
    }

    /// All that `E` has made for entities that are shown, and where.
    pub fn extracts<E: Extractor>(&self) -> impl Iterator<Item = (Entity, &Handle<E::Output>, &DAffine3)> {
        let all = self.stage.tables.get::<E>().into_iter().flat_map(Table::outputs);
        all.filter_map(|(entity, output)| Some((entity, output, self.stage.shown_at(entity)?)))
    }

    /// Shows `output` for an entity until its component next changes. The world is not written.
    pub fn preview<E: Extractor>(&mut self, entity: Entity, output: Handle<E::Output>) {
        self.stage.tables.get_mut::<E>().into_iter().for_each(|table| table.replace(entity, &output));
    }

    /// The files that extractors read for the entities that there are.
    pub fn extracted_files(&self) -> Vec<AssetRef> {
        self.stage.tables.iter().flat_map(|table| table.files()).filter(|file| !file.is_empty()).collect()
    }

    /// Extracts again whatever was made from `file`.
    pub fn reread(&mut self, file: &AssetRef) {
        let changed: Vec<_> = self.stage.tables.iter_mut().flat_map(|table| table.reread(file)).collect();
        for entity in changed {
            self.stage.restyle_later(&self.source.world, entity);
            self.stage.material_changed(&self.source, entity);
        }
        self.update();
    }

    /// What extractors could not read.
    pub fn problems(&self) -> Vec<String> {
        self.stage.tables.iter().flat_map(|table| table.problems()).collect()
    }
}
