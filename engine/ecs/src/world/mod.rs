//! The world, and everything that reads it.
//!
//! Components live in hecs. Identity and hierarchy live in a table of nodes beside it, indexed like
//! hecs's own entities. Some of the world is *authored* and the rest is *derived* from that: the parts
//! of instances and the values they inherit. Edits and files speak only of the authored part, by UUID.

mod copy;
mod despawn;
mod edges;
mod folds;
mod hierarchy;
mod inherit;
mod instances;
mod names;
mod namesakes;
mod node;
mod original;
mod overrides;
mod pairs;
mod parts;
mod past;
mod records;
mod references;
mod related;
mod relations;
mod siblings;
mod spawn;

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::{Query, QueryBorrow, QueryShared, ViewBorrow};
use rustc_hash::FxHashMap;
use serde_json::Map;
use smallvec::SmallVec;

pub use inherit::{ComponentOverride, Override};
pub use instances::part_id;
pub(crate) use names::{UNNAMED, free_number, numbered, split_number};
pub(crate) use node::hash_id;
pub use original::Original;
pub use pairs::{Pair, PairData};
pub(crate) use past::Past;
pub use past::{Authored, Moment};
pub use references::Reference;
pub use relations::{AsRelation, CHILD_OF, IS_A, OnTargetDeleted, Relation, RelationRules};

use self::hierarchy::Parking;
use self::instances::Instances;
use self::namesakes::Namesakes;
use self::node::Nodes;
use self::overrides::Overrides;
use self::pairs::Pairs;
use crate::changes::ChangeLog;
use crate::{
    Change, ChangeCursor, ChangeKind, Commands, Component, ComponentInfo, DynComponent, Entity, Error,
    PropertyPath, Ref, Registry, Result, Uuid, Value, ValueError, Without,
};

/// The most ancestors that an entity can have.
pub const MAX_DEPTH: usize = 100_000;
/// The most entities that a world can hold, templates and parts of instances included.
pub const MAX_ENTITIES: usize = 20_000_000;

/// Marks a [`Prefab`](crate::Prefab) and everything under it. The world maintains it.
#[derive(Debug, Clone, Copy)]
pub struct Template(());

/// Entities, their components and their relations. Write to it through [`edit`](Self::edit) or
/// [`transaction`](Self::transaction).
///
/// An [`Entity`] is a handle for the moment: undo, or a change to a prefab, replaces it. What must last
/// holds the [`Uuid`]. [`Entity::id`] is a dense index for side tables. Asked about a dead entity, the
/// world answers with an empty name, no parent and so on.
#[derive(Default)]
pub struct World {
    pub(crate) storage: hecs::World,
    pub(crate) registry: Registry,
    pub(crate) nodes: Nodes,
    pub(crate) instances: Instances,
    pub(crate) overrides: Overrides,
    pub(crate) unknown: FxHashMap<Uuid, Arc<Map<String, Value>>>,
    pub(crate) singletons: BTreeMap<&'static str, DynComponent>,
    pub(crate) pairs: Pairs,
    pub(crate) deferred: Commands,
    pub(crate) log: ChangeLog,
    pub(crate) revision: u64,
    pub(crate) pasts: past::Pasts,
    references: references::References,
    folds: folds::Folds,
    parking: Parking,
    namesakes: Namesakes,
    structure_revision: u64,
    templates: usize,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty world that knows these components.
    pub fn with_registry(registry: Registry) -> Self {
        let mut pairs = Pairs::default();
        registry.declared_relations().iter().for_each(|&(name, rules)| pairs.relations.declare(name, rules));
        Self { registry, pairs, ..Self::default() }
    }

    /// The components that the world knows by name.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Makes `T` known to files, scripts and text queries.
    pub fn register<T: Component>(&mut self) -> Result<()> {
        self.registry.register::<T>().map(drop)
    }

    /// How many entities there are, leaving out templates. O(1).
    pub fn len(&self) -> usize {
        self.len_with_templates() - self.templates
    }

    /// Whether there is nothing but templates.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many entities there are in all. O(1).
    pub fn len_with_templates(&self) -> usize {
        self.storage.len() as usize
    }

    /// One more than the highest [`Entity::id`] so far: the length that a side table needs.
    pub fn index_limit(&self) -> usize {
        self.nodes.index_limit()
    }

    /// The living entity with this [`Entity::id`].
    pub(crate) fn entity_at(&self, index: u32) -> Option<Entity> {
        self.nodes.at(index)
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.nodes.get(entity).is_some()
    }

    /// The entity with this UUID or [`EntityRef`](crate::EntityRef). O(1).
    pub fn entity(&self, id: impl Into<Uuid>) -> Option<Entity> {
        self.nodes.by_id(id.into())
    }

    /// The entity with this UUID, or an error that says there is none.
    pub fn require(&self, id: Uuid) -> Result<Entity> {
        self.entity(id).ok_or_else(|| Error::UnknownEntity(id.to_string()))
    }

    /// The entity's UUID.
    #[inline]
    pub fn id(&self, entity: Entity) -> Uuid {
        self.nodes.get(entity).map_or(Uuid::nil(), |node| node.id)
    }

    /// Whether the entity is a [`Prefab`](crate::Prefab) or under one. O(1).
    #[inline]
    pub fn is_template(&self, entity: Entity) -> bool {
        self.nodes.get(entity).is_some_and(|node| node.template)
    }

    /// Whether the entity came from [`Edit::generate`](crate::Edit::generate).
    pub fn is_generated(&self, entity: Entity) -> bool {
        self.nodes.get(entity).is_some_and(|node| node.generated)
    }

    /// The entity's `T`, its own or inherited. O(1).
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<Ref<'_, T>> {
        self.storage.get::<&T>(entity).ok()
    }

    /// A copy of the entity's `T`.
    #[inline]
    pub fn cloned<T: Component>(&self, entity: Entity) -> Option<T> {
        self.get::<T>(entity).map(|component| T::clone(&component))
    }

    /// Whether the entity has a `T`.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.storage.satisfies::<&T>(entity)
    }

    /// A typed query, as in hecs and at its speed, that leaves out templates:
    /// `for (entity, light) in &mut world.query::<(Entity, &Light)>()`.
    pub fn query<Q: Query + QueryShared>(&self) -> QueryBorrow<'_, Without<Q, &Template>> {
        self.storage.query()
    }

    /// A typed query that also matches templates.
    pub fn query_with_templates<Q: Query + QueryShared>(&self) -> QueryBorrow<'_, Q> {
        self.storage.query()
    }

    /// Random access to `Q`, templates included. For many entities it is quicker than [`get`](Self::get).
    pub fn view<Q: Query + QueryShared>(&self) -> ViewBorrow<'_, Q> {
        self.storage.view()
    }

    /// The components that the entity has, sorted by name.
    pub fn components(&self, entity: Entity) -> SmallVec<[Arc<ComponentInfo>; 4]> {
        let Ok(entity) = self.storage.entity(entity) else { return SmallVec::new() };
        let mut components: SmallVec<[Arc<ComponentInfo>; 4]> = entity
            .component_types()
            .filter_map(|rust_type| self.registry.by_type(rust_type).cloned())
            .collect();
        components.sort_unstable_by_key(|info| info.name);
        components
    }

    /// A copy of the entity's component with this name.
    pub fn component(&self, entity: Entity, name: &str) -> Option<DynComponent> {
        self.registry.get(name)?.default.0.read(&self.storage, entity)
    }

    /// Every name that files held and the registry does not know.
    pub fn unknown_component_names(&self) -> std::collections::BTreeSet<&str> {
        self.unknown.values().flat_map(|components| components.keys().map(String::as_str)).collect()
    }

    /// What a file held for the entity under names that the registry does not know.
    pub fn unknown_components(&self, entity: Entity) -> Option<&Map<String, Value>> {
        self.unknown.get(&self.id(entity)).map(|components| &**components)
    }

    /// The value at a path such as `Transform.translation[1]`, or of a whole component.
    pub fn property(&self, entity: Entity, property: &str) -> Result<Value> {
        let path = PropertyPath::parse(property)?;
        let mut value = self.require_component(entity, path.component)?.to_value();
        path.locate(&mut value).map(Value::take).ok_or_else(|| no_such_property(property))
    }

    pub(crate) fn require_component(&self, entity: Entity, name: &str) -> Result<DynComponent> {
        let info = self.registry.require(name)?;
        info.default.0.read(&self.storage, entity).ok_or_else(|| self.missing(entity, info.name))
    }

    pub(crate) fn missing(&self, entity: Entity, component: &'static str) -> Error {
        if self.contains(entity) {
            Error::MissingComponent { entity: self.path(entity), component }
        } else {
            Error::Despawned
        }
    }

    /// The world's one `T`, which belongs to no entity.
    pub fn singleton<T: Component>(&self) -> Option<&T> {
        self.singletons.get(T::NAME)?.downcast()
    }

    /// Every singleton, sorted by name.
    pub fn singletons(&self) -> impl Iterator<Item = &DynComponent> {
        self.singletons.values()
    }

    /// Grows with every write, undo included. A transaction that fails leaves it as it was.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Grows when an entity is spawned, despawned, moved or renamed.
    pub fn structure_revision(&self) -> u64 {
        self.structure_revision
    }

    /// The end of the change log.
    pub fn change_cursor(&self) -> ChangeCursor {
        self.log.end()
    }

    /// The writes since `cursor`, oldest first. `None` if the reader has fallen behind by more changes than
    /// there are entities, or most of a large world has just arrived, and should read the world afresh.
    pub fn changes_since(&self, cursor: ChangeCursor) -> Option<&[Change]> {
        self.log.since(cursor)
    }

    #[inline]
    pub(crate) fn changed(&mut self, entity: Entity, kind: ChangeKind) {
        self.revision += 1;
        if !matches!(kind, ChangeKind::Component(_) | ChangeKind::Singleton(_) | ChangeKind::Pairs) {
            self.structure_revision += 1;
        }
        self.log.push(Change { entity, kind });
    }
}

pub(crate) fn no_such_property(property: &str) -> Error {
    ValueError::new("no such property").in_field(property).into()
}
