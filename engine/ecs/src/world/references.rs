//! Entity-valued fields, found from the entity that they name.
//!
//! A reference is a relation that a component holds, and deleting its target follows the same policies. The index
//! catches up with the change log only when it is asked, so a write costs nothing extra.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::World;
use crate::{
    ChangeCursor, ChangeKind, ComponentId, ComponentInfo, DynComponent, Entity, Link, OnTargetDeleted, Pair,
    Uuid,
};

/// That something names an entity in a field.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Reference {
    /// The entity whose component, or whose pair's data, it is; [`Entity::DANGLING`] for a singleton.
    pub holder: Entity,
    pub component: &'static str,
    pub target: Uuid,
    pub policy: OnTargetDeleted,
}

#[derive(Default)]
pub(crate) struct References(Mutex<Index>);

#[derive(Default)]
struct Index {
    cursor: Option<ChangeCursor>,
    by_target: BTreeMap<(Uuid, u64), Vec<Reference>>,
    by_holder: FxHashMap<Entity, Vec<Uuid>>,
}

impl Index {
    fn catch_up(&mut self, world: &World) {
        let since = self.cursor.replace(world.change_cursor());
        if since == self.cursor {
            return;
        }
        let linking: Vec<_> = world.registry.iter().filter(|info| info.refers_to_entities).cloned().collect();
        let links = |id| linking.iter().any(|info| info.id == id);
        let mut holders = FxHashSet::default();
        match since.and_then(|cursor| world.changes_since(cursor)) {
            Some(changes) if changes.len() <= 1024 + self.by_holder.len() + world.pairs.len() => {
                let matters = |kind| match kind {
                    ChangeKind::Component(id) | ChangeKind::Singleton(id) => links(id),
                    kind => matches!(kind, ChangeKind::Spawned | ChangeKind::Despawned | ChangeKind::Pairs),
                };
                holders
                    .extend(changes.iter().filter(|change| matters(change.kind)).map(|change| change.entity));
            }
            _ => {
                *self = Self { cursor: self.cursor, ..Self::default() };
                holders.extend(linking.iter().flat_map(|info| world.entities_with(info.id)));
                let with_data =
                    world.authored_pairs().filter(|pair| world.authored_pair_data(pair).is_some());
                holders
                    .extend(with_data.filter_map(|pair| world.entity(pair.source)).chain([Entity::DANGLING]));
            }
        }
        holders.into_iter().for_each(|holder| self.read(world, holder, &linking));
    }

    fn read(&mut self, world: &World, holder: Entity, linking: &[Arc<ComponentInfo>]) {
        for target in self.by_holder.remove(&holder).unwrap_or_default() {
            self.by_target.remove(&(target, holder.to_bits().get()));
        }
        for (_, value) in world.held_by(holder) {
            let Some(info) = linking.iter().find(|info| info.id == value.id()) else { continue };
            let mut note = |target: Uuid, policy| {
                let reference = Reference { holder, component: info.name, target, policy };
                let known = self.by_target.entry((target, holder.to_bits().get())).or_default();
                if !known.contains(&reference) {
                    known.push(reference);
                    self.by_holder.entry(holder).or_default().push(target);
                }
            };
            if info.schema.has_policy() {
                info.schema.drop_references(&mut value.to_value(), &mut |target, policy| {
                    note(target, policy);
                    false
                });
            } else {
                value.relinked(&mut |link| match link {
                    Link::Entity(target) if !target.is_none() => note(target.0, OnTargetDeleted::Remove),
                    _ => {}
                });
            }
        }
    }

    fn to(&self, target: Uuid) -> impl Iterator<Item = Reference> {
        self.by_target.range((target, 0)..=(target, u64::MAX)).flat_map(|(_, all)| all.iter().copied())
    }
}

impl World {
    /// The fields that name the entity, or a part that would go with it. It costs what it finds, and the changes
    /// since the last call.
    pub fn references_to(&self, target: Entity) -> Vec<Reference> {
        let mut index = self.references.0.lock().unwrap_or_else(PoisonError::into_inner);
        index.catch_up(self);
        if index.by_target.is_empty() {
            return Vec::new();
        }
        let parts_of = |base| self.heirs(base).filter(|&heir| self.is_part(heir));
        let mut found: Vec<_> = index.to(self.id(target)).collect();
        let mut parts: Vec<_> = parts_of(target).collect();
        while let Some(part) = parts.pop() {
            // What a prefab holds of itself is dealt with there, and its instances follow.
            let is_inherited = |holder| {
                let bases = self.base(part).zip(self.base(holder));
                self.instance_root(holder) == self.instance_root(part)
                    && bases.is_some_and(|(to, from)| {
                        index.by_target.contains_key(&(self.id(to), from.to_bits().get()))
                    })
            };
            found.extend(index.to(self.id(part)).filter(|reference| !is_inherited(reference.holder)));
            parts.extend(parts_of(part));
        }
        found
    }

    /// Every entity that has the component, templates too.
    pub fn entities_with(&self, component: ComponentId) -> impl Iterator<Item = Entity> {
        let rust_type = self.registry.by_id(component).map(|info| info.default.rust_type());
        let having =
            self.storage.archetypes().filter(move |all| rust_type.is_some_and(|of| all.has_dynamic(of)));
        having.flat_map(|archetype| archetype.ids()).filter_map(|&index| self.entity_at(index))
    }

    /// The values that may name entities: the holder's components, and the data of its own pairs with each pair.
    pub(crate) fn held_by(&self, holder: Entity) -> Vec<(Option<Pair>, DynComponent)> {
        let links =
            |value: &DynComponent| self.registry.by_id(value.id()).is_some_and(|i| i.refers_to_entities);
        if holder == Entity::DANGLING {
            return self
                .singletons()
                .filter(|value| links(value))
                .map(|value| (None, value.clone()))
                .collect();
        }
        let own = self.components(holder).into_iter().filter(|info| info.refers_to_entities);
        let carried = self.authored_pairs_of(self.id(holder)).filter_map(|pair| {
            let data = self.authored_pair_data(&pair)?.component().filter(|value| links(value))?.clone();
            Some((Some(pair), data))
        });
        own.filter_map(|info| Some((None, self.component(holder, info.name)?))).chain(carried).collect()
    }
}
