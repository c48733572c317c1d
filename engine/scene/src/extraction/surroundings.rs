//! What extracted data may depend on besides its own component.

use std::any::Any;
use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3};
use longshot_ecs::{AssetRef, Component, Entity};
pub use longshot_globe::Plot;

use super::Extractor;
use super::table::Table;
use crate::asset::{Handle, HandleKey, Payload};
use crate::scene::Source;
use crate::{Posed, Stage};

/// The scene round one entity, for [`Extraction::fitted`](super::Extraction::fitted).
pub struct Surroundings<'a> {
    pub(super) source: &'a Source,
    pub(super) stage: &'a Stage,
    pub(super) entity: Entity,
    /// Where it is.
    pub transform: &'a DAffine3,
}

/// Is given what tells a plot's data from any other, where it is, and a way to keep it.
pub(crate) type PlotVisitor<'a> = dyn FnMut(HandleKey, &DAffine3, &dyn Fn() -> Arc<dyn Plot>) + 'a;

impl Surroundings<'_> {
    /// Another of the entity's components, as it is posed.
    pub fn component<T: Component>(&self) -> Option<Posed<'_, T>> {
        self.source.get(self.entity)
    }

    /// What a node of a model that is loaded holds, if that is a `T`.
    pub fn payload<T: Payload>(&self, model: &AssetRef, node: u32) -> Option<&T> {
        let payload: &dyn Any = &**self.source.assets.model(model)?.payloads.get(&node)?;
        payload.downcast_ref()
    }

    /// What `E` has made, and where, for each entity that is shown and whose parent is this one, is above it, or is none.
    pub fn in_scope<E: Extractor>(&self) -> impl Iterator<Item = (&E::Output, &DAffine3)> {
        let world = &self.source.world;
        let reaches = |parent: Entity| {
            parent == self.entity || world.ancestors(self.entity).any(|above| above == parent)
        };
        let all = self.stage.tables.get::<E>().into_iter().flat_map(Table::outputs);
        all.filter(move |(entity, _)| world.ancestors(*entity).next().is_none_or(reaches))
            .filter_map(|(entity, output)| Some((&**output, self.stage.shown_at(entity)?)))
    }

    /// Visits each piece of ground that is shown.
    pub fn plots(&self, mut visit: impl FnMut(HandleKey, &DAffine3, &dyn Fn() -> Arc<dyn Plot>)) {
        self.stage.tables.iter().for_each(|table| table.plots(self.stage, &mut visit));
    }
}

impl<T: Plot> Plot for Handle<T> {
    fn extent(&self) -> [DVec3; 2] {
        T::extent(self)
    }

    fn height_at(&self, at: DVec2) -> f64 {
        T::height_at(self, at)
    }

    fn color_at(&self, at: DVec2) -> Vec3 {
        T::color_at(self, at)
    }
}

impl Stage {
    /// Brings up to date the data that depends on its surroundings.
    pub(crate) fn fit(&mut self, source: &Source) {
        for nth in 0..self.tables.iter().count() {
            let fitted = self.tables.iter().nth(nth).and_then(|table| table.fitted(source, self));
            if let Some((fitted, table)) = fitted.zip(self.tables.iter_mut().nth(nth)) {
                table.replace_all(fitted);
            }
        }
    }
}
