//! A flecs-style world over hecs: identity, hierarchy, pairs, prefabs, reflection, queries,
//! observers, phases and invertible edits.
//!
//! A [`World`] is read directly and written only through an [`Edit`], so no write escapes the change
//! log, the observers or undo.
//!
//! ```
//! use longshot_ecs::{Component, Prefab, World};
//!
//! /// Something that shines.
//! #[derive(Component, Clone, PartialEq, Default)]
//! struct Bulb {
//!     /// How much light it gives.
//!     #[reflect(min = 0.0, unit = "lm")]
//!     lumens: f32,
//! }
//!
//! let mut world = World::new();
//! let mut edit = world.edit();
//! let lamp = edit.spawn("Lamp", None, (Prefab, Bulb { lumens: 800.0 }))?;
//! let desk = edit.instantiate("Desk lamp", None, lamp)?;
//!
//! let ((), undo) = world.transaction(|edit| edit.set_property(desk, "Bulb.lumens", &450.into()))?;
//! assert_eq!(world.property(desk, "Bulb.lumens")?, 450.0);
//! world.replay(undo)?;
//! assert_eq!(world.property(desk, "Bulb.lumens")?, 800.0);
//! # Ok::<(), longshot_ecs::Error>(())
//! ```

// Lets the derive macros name this crate from inside it.
extern crate self as longshot_ecs;

mod batch;
mod blueprint;
mod changes;
mod column;
mod component;
mod dynamic;
mod edit;
mod error;
mod observers;
mod query;
mod reflect;
mod registry;
mod schedule;
#[cfg(test)]
mod tests;
mod world;

pub use hecs::{Entity, Or, Query as QueryData, QueryShared, Ref, Satisfies, With, Without};
pub use longshot_ecs_derive::{Component, Reflect};
pub use serde_json::Value;
pub use uuid::Uuid;

pub use batch::{Batch, Place, Record};
pub use blueprint::{Blueprint, Components, Folded, Room};
pub use changes::{Change, ChangeCursor, ChangeKind};
pub use component::{Bundle, Component, ComponentId, Prefab};
pub use dynamic::DynComponent;
pub use edit::{Edit, Touched, Undo};
pub use error::{Error, Result};
pub use observers::{Commands, Event};
pub use query::{
    Archetype, Binding, CachedQuery, Changes, Completion, EntitySet, Expression, Group, Query, QueryError,
    Row, Rows, Suggestion,
};
#[doc(hidden)]
pub use reflect::derive_support;
pub use reflect::{
    AssetRef, EntityRef, EnumSchema, Field, JsonSink, Link, PropertyPath, Range, Reflect, Schema, Step,
    StructSchema, ValueError, Variant,
};
pub use registry::{ComponentInfo, Registry};
pub use schedule::{Host, Schedule, Scope, System, SystemData, SystemError, SystemInfo, Tick};
pub use world::{
    AsRelation, Authored, CHILD_OF, ComponentOverride, IS_A, MAX_DEPTH, MAX_ENTITIES, Moment,
    OnTargetDeleted, Original, Override, Pair, PairData, Reference, Relation, RelationRules, Template, World,
    part_id,
};
