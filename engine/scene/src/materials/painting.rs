//! Components that give the material on their entity a surface shader.

use std::any::TypeId;
use std::sync::Arc;

use longshot_ecs::{Component, ComponentId, Entity, Registry, Result};

use crate::asset::Painter;
use crate::scene::Source;

type Read = dyn Fn(&Source, Entity) -> Option<Painter> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Painting {
    pub(crate) component: ComponentId,
    pub(crate) type_id: TypeId,
    pub(crate) read: Arc<Read>,
}

/// Has a material whose entity holds a `T` drawn with what `painter` makes of that.
pub fn paint_with<T: Component>(
    registry: &mut Registry,
    painter: impl Fn(&T) -> Painter + Send + Sync + 'static,
) -> Result<()> {
    let read = Arc::new(move |source: &Source, entity| source.get::<T>(entity).map(|own| painter(&own)));
    registry.attach::<T>(Painting { component: T::ID, type_id: TypeId::of::<T>(), read }).map(drop)
}
