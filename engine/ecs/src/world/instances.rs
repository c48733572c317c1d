//! IsA, the structure: an instance has a *part* for each entity under its base.
//!
//! A part's UUID is a hash of its instance's and its base's, so parts can be thrown away and made again
//! without anything that refers to them noticing. That is how a change to the structure of a prefab
//! reaches its instances: they go stale, and [`World::settle`] rebuilds them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::node::NONE;
use super::{IS_A, MAX_ENTITIES, Original, World};
use crate::{Entity, Error, Link, Result, Uuid};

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

    pub(super) fn missing_bases(&self) -> impl Iterator<Item = Uuid> {
        self.dormant.iter().filter_map(|&id| self.base_id(id))
    }

    pub(super) fn add_parts(&mut self, id: Uuid, parts: Vec<Entity>) {
        match self.by_id.get_mut(&id) {
            Some((_, known)) if known.is_empty() => *known = parts,
            Some((_, known)) => known.extend(parts),
            None => {}
        }
    }

    pub(crate) fn parts(&self, id: Uuid) -> &[Entity] {
        self.by_id.get(&id).map_or(&[], |instance| &instance.1)
    }
}

impl World {
    /// What the entity inherits from: the prefab for an instance, the matching entity under it for a part.
    /// A part of a folded prefab has only an [`original`](Self::original).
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
            (Some(_), None) if self.original_in(instance, target).is_some() => {
                part_id(self.id(instance), target)
            }
            _ => target,
        }
    }

    /// Whether `entity` is under `base`, and not just parked there.
    pub(super) fn belongs_to(&self, entity: Entity, base: Entity) -> bool {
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
            && self.namesakes.is_settled()
            && self.folds.is_settled();
        if is_settled { Ok(()) } else { self.rebuild_stale() }
    }

    fn rebuild_stale(&mut self) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            self.settle_folds()?;
            let has_base =
                |id: &&Uuid| self.instances.base_id(**id).and_then(|base| self.entity(base)).is_some();
            let woken: Vec<_> =
                self.instances.dormant.iter().filter(has_base).filter_map(|&id| self.entity(id)).collect();
            woken.into_iter().for_each(|instance| self.mark_stale(instance));
            self.unblock();
            if self.instances.stale.is_empty() {
                self.settle_names();
            }
            self.settle_folds()?;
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

    pub(super) fn destroy_parts(&mut self, instance: Entity) {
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
                    let folded = base.and_then(|base| self.tree_of(base));
                    let (mut size, mut inner) = (folded.map_or(0, |tree| tree.len()), Vec::new());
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
            let plan = self.plan_parts(instance, Original::of(self, base).children(), Some(instance));
            self.make_parts(instance, plan)?;
        } else {
            self.instances.dormant.insert(id);
            self.instances.base_id(id).into_iter().for_each(|base| self.folds.need(base));
            self.unpark(id);
        }
        self.changed(instance, crate::ChangeKind::Pairs);
        self.connect(&[instance]);
        self.inherit_all(instance);
        Ok(())
    }

    pub(super) fn localize_link(&self, instance: Entity, link: Link<'_>) {
        if let Link::Entity(reference) = link {
            reference.0 = self.localize(instance, reference.0);
        }
    }
}
