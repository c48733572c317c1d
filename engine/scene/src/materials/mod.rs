//! Materials that are authored in the scene.
//!
//! A material is an entity with a [`Surface`]. Others wear it through the pair `(MadeOf, material)`, which holds for
//! what is below them too, or in part through [`RoomFaces`] and [`MaterialSwaps`]. [`Surfaces`] turns each into the
//! [`Material`](crate::asset::Material)s that a renderer draws.

mod convert;
mod images;
mod painting;
mod parts;
mod store;
mod surface;
#[cfg(test)]
mod tests;

use longshot_ecs::{Entity, Registry, RelationRules, World};

use crate::{Extraction, Scene};
pub use images::ImageReader;
pub(crate) use painting::Painting;
pub use painting::paint_with;
pub use parts::{Face, MaterialSwaps, RoomFaces, Swap};
pub use store::{Finish, Surfaces};
pub use surface::{AlphaUse, Edges, Mapping, NormalConvention, Surface};

/// The relation from an entity to the material that it wears. It has one target at most.
pub const MADE_OF: &str = "MadeOf";

pub(crate) fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    registry.register::<RoomFaces>()?.register::<MaterialSwaps>()?;
    registry.declare_relation(MADE_OF, RelationRules { exclusive: true, ..RelationRules::default() });
    Extraction::new(Surfaces::default()).unsent().add_to(registry)
}

/// The material that the entity itself wears: the one that it is made of, or else its own [`Surface`].
pub fn material_of(world: &World, entity: Entity) -> Option<Entity> {
    let worn = world.relation(MADE_OF).into_iter().flat_map(|made_of| world.each_target(entity, made_of));
    worn.chain([entity]).find(|&material| world.has::<Surface>(material))
}

/// A material itself, and the entities that are made of it or name it in a field. What is below them wears it too.
pub fn wearers(world: &World, material: Entity) -> Vec<Entity> {
    let mut wearers = world.sources(MADE_OF, material);
    wearers.extend(world.references_to(material).into_iter().map(|reference| reference.holder));
    wearers.push(material);
    wearers
}

impl Scene {
    /// What a material is drawn with. A template has none until something wears it.
    pub fn finish(&self, material: Entity) -> Option<&Finish> {
        self.extracted::<Surfaces>(material).map(|finish| &**finish)
    }
}
