//! What extracted data may depend on besides its own component.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3};
use longshot_ecs::{Component, Entity};
pub use longshot_globe::Plot;

use crate::asset::{Handle, HandleKey};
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
