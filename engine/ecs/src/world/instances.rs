//! IsA, the structure: an instance has a *part* for each entity under its base.
//!
//! A part's UUID is a hash of its instance's and its base's, so parts can be thrown away and made again
//! without anything that refers to them noticing. That is how a change to the structure of a prefab
//! reaches its instances: they go stale, and [`World::settle`] rebuilds them.

use std::any::TypeId;

use rustc_hash::{FxHashMap, FxHashSet};

use super::node::NONE;
use super::{IS_A, MAX_ENTITIES, World};
use crate::batch::{Parent, Row};
use crate::column::Column;
use crate::{Entity, Error, Event, Link, Result, Uuid};

/// A base that is itself a part appears one round after its instance. More rounds than this is a cycle.
const MAX_ROUNDS: usize = 64;

/// The UUID of the part of `instance` that mirrors `base`.
pub fn part_id(instance: Uuid, base: Uuid) -> Uuid {
    let hash = xxhash_rust::xxh3::xxh3_128([instance.into_bytes(), base.into_bytes()].as_flattened());
    uuid::Builder::from_custom_bytes(hash.to_be_bytes()).into_uuid()
}

#[derive(Clone, Default)]
pub(crate) struct Instances {
    /// Each instance's base and parts. Some of the parts may be dead.
    by_id: FxHashMap<Uuid, (Uuid, Vec<Entity>)>,
    stale: Vec<Entity>,
    /// Instances whose base does not exist.
    dormant: FxHashSet<Uuid>,
}

impl Instances {
    pub(super) fn remove(&mut self, id: Uuid) -> Option<(Uuid, Vec<Entity>)> {
        self.dormant.remove(&id);
        self.by_id.remove(&id)
    }

    pub(super) fn len(&self) -> usize {
        self.by_id.len()
    }

    pub(crate) fn base_id(&self, id: Uuid) -> Option<Uuid> {
        self.by_id.get(&id).map(|instance| instance.0)
    }

    pub(crate) fn parts(&self, id: Uuid) -> &[Entity] {
        self.by_id.get(&id).map_or(&[], |instance| &instance.1)
    }
}

impl World {
    /// What the entity inherits from: the prefab for an instance, the matching entity under it for a part.
    #[inline]
    pub fn base(&self, entity: Entity) -> Option<Entity> {
        self.nodes.at(self.nodes.get(entity)?.base)
    }

    /// The instance that the entity is, or is a part of. O(1).
    #[inline]
    pub fn instance_root(&self, entity: Entity) -> Option<Entity> {
        self.nodes.at(self.nodes.get(entity)?.root)
    }

    /// Whether the entity exists because it mirrors something under the base of an instance.
    pub fn is_part(&self, entity: Entity) -> bool {
        self.nodes.get(entity).is_some_and(|node| node.is_part())
    }

    /// The instances and parts whose [`base`](Self::base) is this entity.
    pub fn heirs(&self, base: Entity) -> impl Iterator<Item = Entity> {
        self.nodes.heirs(base)
    }

    /// The part of `instance` that mirrors the entity `base`. O(1).
    pub fn part(&self, instance: Entity, base: Uuid) -> Option<Entity> {
        if self.base(instance).is_some_and(|own| self.id(own) == base) {
            return Some(instance);
        }
        self.entity(part_id(self.id(instance), base))
    }

    /// What a reference held by the base of `instance` means in the instance.
    pub(crate) fn localize(&self, instance: Entity, target: Uuid) -> Uuid {
        match (self.base(instance), self.entity(target)) {
            (Some(base), Some(entity)) if entity == base => self.id(instance),
            (Some(base), Some(entity)) if self.belongs_to(entity, base) => part_id(self.id(instance), target),
            _ => target,
        }
    }

    /// Whether `entity` is under `base`, and not just parked there.
    fn belongs_to(&self, entity: Entity, base: Entity) -> bool {
        let mut line = std::iter::once(entity).chain(self.ancestors(entity)).take_while(|&link| link != base);
        self.is_within(entity, base) && !line.any(|link| self.is_parked(link))
    }

    /// Makes the entity an instance of `base`, or of nothing. It must have no components of its own.
    pub(crate) fn write_base(&mut self, entity: Entity, base: Option<Uuid>) {
        let id = self.id(entity);
        self.destroy_parts(entity);
        self.instances.remove(id);
        self.nodes.unlink_base(entity.id());
        if let Some(base) = base {
            self.nodes[entity].root = entity.id();
            self.instances.by_id.insert(id, (base, Vec::new()));
            self.mark_stale(entity);
        } else {
            self.inherit_all(entity);
            (self.nodes[entity].root, self.nodes[entity].stale) = (NONE, false);
            self.connect(&[entity]);
        }
        self.changed(entity, crate::ChangeKind::Pairs);
    }

    /// Marks the instances that mirror what is under `parent`.
    pub(crate) fn structure_changed_under(&mut self, parent: Option<Entity>) {
        if self.instances.by_id.is_empty() {
            return;
        }
        let mut next = parent;
        while let Some(ancestor) = next {
            if self.nodes[ancestor].has_heirs() {
                let instances: Vec<_> =
                    self.heirs(ancestor).filter(|&heir| self.nodes[heir].is_instance()).collect();
                instances.into_iter().for_each(|instance| self.mark_stale(instance));
            }
            next = self.parent(ancestor).filter(|_| !self.is_parked(ancestor));
        }
    }

    /// Cuts off what inherits from an entity that is being despawned.
    pub(super) fn disinherit_heirs(&mut self, base: Entity) {
        loop {
            let Some(heir) = self.heirs(base).next() else { return };
            self.nodes.unlink_base(heir.id());
            if let Some(instance) = self.instance_root(heir) {
                self.mark_stale(instance);
            }
        }
    }

    pub(super) fn mark_stale(&mut self, instance: Entity) {
        if !std::mem::replace(&mut self.nodes[instance].stale, true) {
            self.instances.stale.push(instance);
        }
    }

    fn is_stale(&self, entity: Entity) -> bool {
        self.nodes.get(entity).is_some_and(|node| node.stale)
    }

    /// Rebuilds the stale instances, and sorts out the places and names that follow. After a failure they stay
    /// stale, until the cause is undone.
    #[inline]
    pub(crate) fn settle(&mut self) -> Result<()> {
        let is_settled = self.instances.stale.is_empty()
            && self.instances.dormant.is_empty()
            && self.parking.blocked.is_empty()
            && self.namesakes.is_settled();
        if is_settled { Ok(()) } else { self.rebuild_stale() }
    }

    fn rebuild_stale(&mut self) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            let has_base =
                |id: &&Uuid| self.instances.base_id(**id).and_then(|base| self.entity(base)).is_some();
            let woken: Vec<_> =
                self.instances.dormant.iter().filter(has_base).filter_map(|&id| self.entity(id)).collect();
            woken.into_iter().for_each(|instance| self.mark_stale(instance));
            self.unblock();
            if self.instances.stale.is_empty() {
                self.settle_names();
            }
            if self.instances.stale.is_empty() {
                return Ok(());
            }
            // Tearing one instance down can make others stale, and they join the list.
            let mut torn_down = 0;
            while let Some(&instance) = self.instances.stale.get(torn_down) {
                if self.is_stale(instance) {
                    self.destroy_parts(instance);
                    self.nodes.unlink_base(instance.id());
                    self.structure_changed_under(Some(instance));
                }
                torn_down += 1;
            }
            for (instance, base) in self.building_order()? {
                self.build(instance, base.filter(|&base| self.contains(base)))?;
            }
            self.instances.stale.drain(..torn_down);
        }
        Err(self.cycle_through(self.instances.stale.first().copied().unwrap_or(Entity::DANGLING)))
    }

    fn cycle_through(&self, instance: Entity) -> Error {
        Error::Cycle { relation: IS_A.to_owned(), entity: self.path(instance) }
    }

    fn destroy_parts(&mut self, instance: Entity) {
        if let Some((_, parts)) = self.instances.by_id.get_mut(&self.nodes[instance].id) {
            let mut parts = std::mem::take(parts);
            parts.retain(|&part| self.contains(part));
            self.destroy(&parts);
        }
    }

    /// The stale instances with their bases, each after those within its base. Counting their parts on the
    /// way refuses prefabs that multiply beyond the limit before any is built.
    fn building_order(&self) -> Result<Vec<(Entity, Option<Entity>)>> {
        let (mut order, mut total) = (Vec::new(), self.len_with_templates());
        // `None` while an instance waits for others.
        let mut part_counts: FxHashMap<Entity, Option<usize>> = FxHashMap::default();
        let stale = self.instances.stale.iter().rev().filter(|&&instance| self.is_stale(instance));
        let mut stack: Vec<_> = stale.map(|&instance| (instance, None)).collect();
        while let Some((instance, survey)) = stack.pop() {
            let base = self.instances.base_id(self.id(instance)).and_then(|base| self.entity(base));
            match (part_counts.get(&instance), survey) {
                (Some(Some(_)), _) => {}
                (Some(None), None) => return Err(self.cycle_through(instance)),
                (None, _) => {
                    let (mut size, mut inner) = (0_usize, Vec::new());
                    let mut pending: Vec<Entity> = base.into_iter().collect();
                    while let Some(entity) = pending.pop() {
                        size += 1;
                        inner.extend(self.nodes[entity].stale.then_some(entity));
                        pending.extend(
                            self.children(entity).iter().filter(|&&child| !self.is_stray(child, base)),
                        );
                    }
                    part_counts.insert(instance, None);
                    stack.push((instance, Some((size.saturating_sub(1), inner.clone()))));
                    stack.extend(inner.into_iter().map(|inner| (inner, None)));
                }
                (Some(None), Some((size, inner))) => {
                    let parts = size + inner.iter().filter_map(|inner| part_counts[inner]).sum::<usize>();
                    total += parts;
                    if total > MAX_ENTITIES {
                        return Err(Error::TooManyEntities);
                    }
                    part_counts.insert(instance, Some(parts));
                    order.push((instance, base));
                }
            }
        }
        Ok(order)
    }

    fn build(&mut self, instance: Entity, base: Option<Entity>) -> Result<()> {
        let id = self.id(instance);
        // It has parts here only if it went stale again in the middle of a round.
        self.destroy_parts(instance);
        self.nodes.unlink_base(instance.id());
        // Cleared first, so that an instance that turns out to be within its own base goes stale again.
        self.nodes[instance].stale = false;
        if let Some(base) = base {
            self.instances.dormant.remove(&id);
            self.nodes.link_base(instance.id(), base.id());
            self.mirror(instance, self.children(base).to_vec(), Some(instance))?;
        } else {
            self.instances.dormant.insert(id);
            self.unpark(id);
        }
        self.changed(instance, crate::ChangeKind::Pairs);
        self.connect(&[instance]);
        self.inherit_all(instance);
        Ok(())
    }

    /// Makes the missing parts of `instance` for `tops` and what is under them. `under` is the part for their
    /// parent, if that exists.
    pub(super) fn mirror(
        &mut self,
        instance: Entity,
        tops: Vec<Entity>,
        under: Option<Entity>,
    ) -> Result<()> {
        let (rows, bases, overridden) = self.plan_parts(instance, tops, under);
        let mut columns = self.gather_columns(&bases);
        for (rust_type, column) in &mut columns {
            if self.registry.by_type(*rust_type).is_some_and(|info| info.refers_to_entities) {
                column.visit_links(&mut |link| self.localize_link(instance, link));
            }
        }
        let parts = self.insert_rows(rows, columns, under)?;
        for (&part, base) in parts.iter().zip(bases) {
            self.nodes[part].root = instance.id();
            self.nodes.link_base(part.id(), base.id());
        }
        self.connect(&parts);
        self.notify_all(&parts, &[Event::Add, Event::Set]);
        let id = self.id(instance);
        if let Some((_, known)) = self.instances.by_id.get_mut(&id) {
            known.extend_from_slice(&parts);
        }
        for part in overridden.into_iter().map(|row| parts[row]) {
            self.inherit_all(part);
            if let Some(place) = self.overrides.get(self.id(part)).and_then(|overrides| overrides.place) {
                self.write_place(part, place);
            }
        }
        self.unpark(id);
        Ok(())
    }

    pub(super) fn localize_link(&self, instance: Entity, link: Link<'_>) {
        if let Link::Entity(reference) = link {
            reference.0 = self.localize(instance, reference.0);
        }
    }

    /// The rows of the parts, the base of each, and the rows that have overrides.
    fn plan_parts(
        &self,
        instance: Entity,
        tops: Vec<Entity>,
        under: Option<Entity>,
    ) -> (Vec<Row>, Vec<Entity>, Vec<usize>) {
        /// The parent of a part whose base's parent has no part.
        const ABSENT: u32 = NONE - 1;
        let instance_id = self.id(instance);
        let (mut rows, mut bases, mut overridden) = (Vec::new(), Vec::new(), Vec::new());
        let mut stack = vec![(tops.iter(), if under.is_some() { NONE } else { ABSENT })];
        while let Some((siblings, parent)) = stack.last_mut() {
            let (Some(&base), parent) = (siblings.next(), *parent) else {
                stack.pop();
                continue;
            };
            let node = &self.nodes[base];
            let id = part_id(instance_id, node.id);
            let overrides = self.overrides.get(id);
            let is_moved = overrides.is_some_and(|overrides| overrides.place.is_some());
            if (is_moved && self.entity(id).is_some()) || self.is_stray(base, self.base(instance)) {
                continue;
            }
            let mut row = ABSENT;
            if !overrides.is_some_and(|overrides| overrides.deleted) && (is_moved || parent != ABSENT) {
                let parent = match parent {
                    _ if is_moved => Parent::Id(instance_id),
                    NONE => Parent::Top,
                    row => Parent::Row(row),
                };
                let name =
                    overrides.and_then(|overrides| overrides.name.as_ref()).unwrap_or(&node.name).clone();
                overridden.extend(overrides.map(|_| rows.len()));
                row = rows.len() as u32;
                rows.push(Row { id, name, parent, order: node.order, generated: false });
                bases.push(base);
            }
            let children = self.nodes.children(base.id());
            if !children.is_empty() {
                stack.push((children.iter(), row));
            }
        }
        (rows, bases, overridden)
    }

    /// Whether `entity` is under `base` without belonging to it: parked there, or a part that was moved in from
    /// an instance outside. Mirroring it could make two instances depend on each other.
    fn is_stray(&self, entity: Entity, base: Option<Entity>) -> bool {
        let node = &self.nodes[entity];
        let is_foreign = node.is_part()
            && self.nodes[node.parent].root != node.root
            && !base.is_some_and(|base| self.belongs_to(self.nodes[node.root].entity, base));
        is_foreign || self.is_parked(entity)
    }

    /// Copies the components of `entities`, whose positions are the rows.
    pub(super) fn gather_columns(&self, entities: &[Entity]) -> Vec<(TypeId, Box<dyn Column>)> {
        let mut types: Vec<TypeId> = Vec::new();
        for entity in entities.iter().filter_map(|&entity| self.storage.entity(entity).ok()) {
            for rust_type in entity.component_types() {
                if !types.contains(&rust_type) {
                    types.push(rust_type);
                }
            }
        }
        let gather = |rust_type| {
            let mut column = self.registry.by_type(rust_type)?.default.0.new_column();
            column.gather(&self.storage, entities);
            Some((rust_type, column))
        };
        types.into_iter().filter_map(gather).collect()
    }
}
