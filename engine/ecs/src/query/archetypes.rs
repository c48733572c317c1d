//! Which sets of components the entities have.

use crate::{Template, World};

/// The entities that have exactly the same components.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Archetype {
    /// Sorted.
    pub components: Vec<&'static str>,
    /// Templates are kept apart from other entities.
    pub is_template: bool,
    /// How many there are.
    pub entities: usize,
}

impl World {
    /// The archetypes that have entities, the largest first. It visits no entity.
    pub fn archetypes(&self) -> Vec<Archetype> {
        let describe = |archetype: &hecs::Archetype| {
            let known =
                archetype.component_types().filter_map(|rust_type| self.registry().by_type(rust_type));
            let mut components: Vec<_> = known.map(|info| info.name).collect();
            components.sort_unstable();
            Archetype {
                components,
                is_template: archetype.has::<Template>(),
                entities: archetype.len() as usize,
            }
        };
        let mut all: Vec<_> =
            self.storage.archetypes().filter(|archetype| !archetype.is_empty()).map(describe).collect();
        all.sort_by(|a, b| b.entities.cmp(&a.entities).then_with(|| a.components.cmp(&b.components)));
        all
    }
}
