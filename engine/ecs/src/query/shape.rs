//! Conditions on which components an entity has, which hold or fail for a whole archetype.

use std::any::TypeId;

use hecs::{Archetype, Fetch};

use super::EntitySet;
use crate::{Entity, Template, World};

#[derive(Clone)]
pub(super) enum Shape {
    Has(TypeId),
    Fetched(Fetched),
    Not(Box<Shape>),
    Any(Vec<Shape>),
    All(Vec<Shape>),
}

/// A hecs query without its type.
#[derive(Clone, Copy)]
pub(super) struct Fetched {
    fits_archetype: fn(&Archetype) -> bool,
    fits_entity: fn(hecs::EntityRef<'_>) -> bool,
    /// The types whose values it reads.
    pub(super) types: fn() -> Vec<TypeId>,
}

impl Fetched {
    pub(super) fn of<D: hecs::Query>() -> Self {
        Self {
            fits_archetype: Archetype::satisfies::<D>,
            fits_entity: |entity| entity.satisfies::<D>(),
            types: || {
                let mut types = Vec::new();
                D::Fetch::for_each_borrow(|rust_type, _| types.push(rust_type));
                types
            },
        }
    }
}

impl Shape {
    pub(super) const ANYTHING: Self = Self::All(Vec::new());
    pub(super) const NOTHING: Self = Self::Any(Vec::new());

    pub(super) fn no_template() -> Self {
        Self::Has(TypeId::of::<Template>()).negated()
    }

    pub(super) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    fn holds(&self, has: &impl Fn(TypeId) -> bool, fits: &impl Fn(&Fetched) -> bool) -> bool {
        match self {
            Self::Has(rust_type) => has(*rust_type),
            Self::Fetched(fetched) => fits(fetched),
            Self::Not(shape) => !shape.holds(has, fits),
            Self::Any(shapes) => shapes.iter().any(|shape| shape.holds(has, fits)),
            Self::All(shapes) => shapes.iter().all(|shape| shape.holds(has, fits)),
        }
    }

    pub(super) fn fits(&self, world: &World, entity: Entity) -> bool {
        world.storage.entity(entity).is_ok_and(|entity| {
            let has = |rust_type| entity.component_types().any(|own| own == rust_type);
            self.holds(&has, &|fetched| (fetched.fits_entity)(entity))
        })
    }

    /// The archetypes that fit, or those that do not.
    fn archetypes<'a>(&'a self, world: &'a World, fit: bool) -> impl Iterator<Item = &'a Archetype> {
        world.storage.archetypes().filter(move |archetype| {
            let has = |rust_type| archetype.has_dynamic(rust_type);
            !archetype.is_empty() && self.holds(&has, &|fetched| (fetched.fits_archetype)(archetype)) == fit
        })
    }

    pub(super) fn count(&self, world: &World) -> usize {
        self.archetypes(world, true).map(|archetype| archetype.len() as usize).sum()
    }

    pub(super) fn entities<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Entity> {
        self.archetypes(world, true).flat_map(Archetype::ids).filter_map(|&index| world.entity_at(index))
    }

    /// The entities that fit, or those that do not.
    pub(super) fn set(&self, world: &World, fit: bool) -> EntitySet {
        let mut set = EntitySet::default();
        self.archetypes(world, fit).flat_map(Archetype::ids).for_each(|&index| _ = set.insert(index));
        set
    }
}
