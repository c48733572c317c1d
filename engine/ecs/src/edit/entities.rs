//! Spawning, despawning, naming and moving entities.

use rustc_hash::FxHashSet;

use super::{Edit, Op, op};
use crate::batch::Parent;
use crate::{Batch, Bundle, Entity, Error, Folded, IS_A, OnTargetDeleted, Reference, Result, Uuid, World};

impl Edit<'_> {
    /// Spawns an entity after its siblings, with a tuple of components. If `name` is empty or taken, it gets
    /// a number.
    pub fn spawn(&mut self, name: &str, parent: Option<Entity>, components: impl Bundle) -> Result<Entity> {
        self.spawn_with_id(Uuid::new_v4(), name, parent, components)
    }

    /// Like [`spawn`](Self::spawn), with a UUID of the caller's choice.
    pub fn spawn_with_id(
        &mut self,
        id: Uuid,
        name: &str,
        parent: Option<Entity>,
        components: impl Bundle,
    ) -> Result<Entity> {
        parent.map_or(Ok(()), |parent| self.check_writable(parent))?;
        if self.entity(id).is_some() {
            return Err(Error::DuplicateId(id));
        }
        components.prepare(&mut self.world.registry)?;
        let name = self.unique_name(parent, name);
        self.as_one_write(|edit| {
            edit.world.keep_record(id);
            let entity = edit.world.insert_one(id, name, parent, components)?;
            edit.inverses.push(Op::Despawn(vec![id]));
            edit.world.settle().map(|()| entity)
        })
    }

    /// Spawns a batch, its top rows under `parent`. Returns the entity of each row.
    pub fn spawn_batch(&mut self, parent: Option<Entity>, mut batch: Batch) -> Result<Vec<Entity>> {
        parent.map_or(Ok(()), |parent| self.check_writable(parent))?;
        let pairs = std::mem::take(&mut batch.pairs);
        self.as_one_write(|edit| {
            let (entities, inverse) = op::spawn(edit.world, batch, parent)?;
            edit.inverses.push(inverse);
            edit.world.settle()?;
            pairs.into_iter().try_for_each(|(pair, data)| edit.add_pair(pair, data))?;
            Ok(entities)
        })
    }

    /// Replaces the generated entities under `root` by `batch`; this is how a model file fills its prefab.
    ///
    /// Generated entities are read-only and have no record, so they are not saved. This call is not undone,
    /// but they go and come back with `root`. Give them the same UUIDs each time: then instances keep their
    /// overrides and the children that were added to them.
    pub fn generate(&mut self, root: Entity, mut batch: Batch) -> Result<Vec<Entity>> {
        self.check_writable(root)?;
        if batch.rows.iter().any(|row| !matches!(row.parent, Parent::Top | Parent::Row(_)))
            || !batch.bases.is_empty()
        {
            return Err(Error::refused("generated entities cannot be made from records"));
        }
        batch.rows.iter_mut().for_each(|row| row.generated = true);
        self.regenerate(|world| world.replace_generated(root, batch))
    }

    /// Like [`generate`](Self::generate), but the nodes stay data for as long as nothing needs them as entities.
    /// Instances get the same parts either way.
    pub fn generate_folded(&mut self, root: Entity, nodes: Folded) -> Result<()> {
        self.check_writable(root)?;
        self.regenerate(|world| world.replace_with_folded(root, nodes))
    }

    fn regenerate<R>(&mut self, replace: impl FnOnce(&mut World) -> R) -> R {
        let outcome = replace(self.world);
        // No moment goes back to before this.
        self.world.pasts.iter_mut().for_each(|past| past.revision += 1);
        self.world.deferred.0.clear();
        outcome
    }

    /// Deletes the entity and everything under it. Pairs that target them follow their relations' rules, and
    /// fields that name them their own.
    pub fn despawn(&mut self, entity: Entity) -> Result<()> {
        self.despawn_all(&[entity])
    }

    /// Deletes several entities, at the cost of one pass over their siblings.
    pub fn despawn_all(&mut self, entities: &[Entity]) -> Result<()> {
        entities.iter().try_for_each(|&entity| self.check_writable(entity))?;
        let mut references = Vec::new();
        let (doomed, is_doomed) = self.doomed_with(entities, &mut references);
        self.check_unused(&doomed, &is_doomed)?;
        let references = self.outlasting(references, &is_doomed)?;

        let mut pairs = FxHashSet::default();
        let (mut authored, mut parts) = (Vec::new(), Vec::new());
        for &entity in &doomed {
            let node = &self.nodes[entity];
            if !self.pairs.is_empty() {
                pairs.extend(self.pairs.leaving(node.id).chain(self.pairs.arriving(node.id)));
            }
            if !node.is_part() {
                authored.extend((!node.generated).then_some(node.id));
            } else if !is_doomed.contains(&self.nodes[node.root].entity)
                && (self.is_moved(entity)
                    || !self.parent(entity).is_some_and(|parent| is_doomed.contains(&parent)))
            {
                parts.push(node.id);
            }
        }
        self.as_one_write(|edit| {
            pairs.into_iter().try_for_each(|pair| edit.perform(Op::Pair(Box::new((pair, None)))))?;
            // The operations are made first, because each one can take the next one's part with it.
            let marks: Vec<_> = (parts.iter().filter_map(|&id| edit.entity(id)))
                .map(|part| edit.overrides_op(part, |overrides| overrides.deleted = true))
                .collect();
            marks.into_iter().try_for_each(|op| edit.perform(op))?;
            if !authored.is_empty() {
                edit.perform(Op::Despawn(authored))?;
            }
            edit.drop_references(references)
        })
    }

    /// The entities that go when `entities` do, as a list with parents first and as a set. The fields that
    /// name them are added to `references`.
    fn doomed_with(
        &self,
        entities: &[Entity],
        references: &mut Vec<Reference>,
    ) -> (Vec<Entity>, FxHashSet<Entity>) {
        let mut seen = FxHashSet::default();
        let mut doomed: Vec<Entity> =
            entities.iter().copied().filter(|&entity| seen.insert(entity)).collect();
        let mut visited = 0;
        while let Some(&entity) = doomed.get(visited) {
            let node = &self.nodes[entity];
            let parts = if node.is_instance() { self.instances.parts(node.id) } else { &[] };
            let dependents = (self.pairs.arriving(node.id))
                .filter(|pair| {
                    self.relation_rules(&pair.relation).on_target_deleted == OnTargetDeleted::Delete
                })
                .filter_map(|pair| self.entity(pair.source));
            let known = references.len();
            references.extend(self.references_to(entity));
            let holders = references[known..].iter().filter(|one| one.policy == OnTargetDeleted::Delete);
            let dependents = dependents.chain(holders.map(|reference| reference.holder));
            let next = self.children(entity).iter().chain(parts).copied().chain(dependents);
            doomed.extend(next.filter(|&next| self.contains(next) && seen.insert(next)));
            visited += 1;
        }
        (doomed, seen)
    }

    fn check_unused(&self, doomed: &[Entity], is_doomed: &FxHashSet<Entity>) -> Result<()> {
        for &target in doomed {
            let instances =
                self.heirs(target).filter(|&heir| !self.is_part(heir)).map(|heir| (heir, IS_A.into()));
            let protectors = (self.pairs.arriving(self.id(target)))
                .filter(|pair| {
                    self.relation_rules(&pair.relation).on_target_deleted == OnTargetDeleted::Refuse
                })
                .filter_map(|pair| Some((self.entity(pair.source)?, pair.relation.into())));
            if let Some((user, relation)) =
                instances.chain(protectors).find(|user| !is_doomed.contains(&user.0))
            {
                return Err(Error::InUse { target: self.path(target), user: self.path(user), relation });
            }
        }
        Ok(())
    }

    /// Renames the entity. If `name` is empty or a sibling has it, it gets a number.
    pub fn rename(&mut self, entity: Entity, name: &str) -> Result<()> {
        self.check_writable(entity)?;
        if self.name(entity) == name {
            return Ok(());
        }
        let name = self.unique_name(self.parent(entity), name);
        if self.is_part(entity) {
            return self.change_overrides(entity, |overrides| overrides.name = Some(name));
        }
        self.perform_one(Op::Name { id: self.id(entity), name })
    }

    /// Makes the entity the last child of `parent`, unless it is a child of it already. Its components stay
    /// as they are.
    pub fn set_parent(&mut self, entity: Entity, parent: Option<Entity>) -> Result<()> {
        self.check_writable(entity)?;
        if self.parent(entity) == parent { Ok(()) } else { self.move_before(entity, parent, None) }
    }

    /// Puts the entity under `parent`, before its child `next` or else last.
    pub fn move_before(
        &mut self,
        entity: Entity,
        parent: Option<Entity>,
        next: Option<Entity>,
    ) -> Result<()> {
        self.check_writable(entity)?;
        if let Some(parent) = parent {
            self.check_writable(parent)?;
            self.check_parent(entity, parent)?;
        }
        if next.is_some_and(|next| !self.contains(next) || self.parent(next) != parent) {
            return Err(Error::refused("an entity can only be put before a child of its new parent"));
        }
        let siblings = self.children_of(parent);
        let position = next.map_or(siblings.len(), |next| self.sibling_index(next));
        if next == Some(entity) || siblings[..position].last() == Some(&entity) {
            return Ok(());
        }
        let mut ops = Vec::new();
        for (moved, order) in self.orders_for(entity, &siblings[..position], &siblings[position..]) {
            self.check_writable(moved)?;
            let place = self.place_under(parent, order);
            let is_arriving = moved == entity && self.parent(entity) != parent;
            // One that shows a number keeps it, whatever its claim to the bare name is in its new place.
            let name = if is_arriving {
                self.unique_name(parent, self.name(moved))
            } else {
                self.name(moved).into()
            };
            let name = Some(name).filter(|name| *name != self.authored_name(moved));
            if self.is_part(moved) {
                ops.push(self.overrides_op(moved, |overrides| {
                    overrides.place = Some(place);
                    overrides.name = name.or(overrides.name.take());
                }));
            } else {
                ops.push(Op::Place { id: self.id(moved), place: Box::new(place) });
                ops.extend(name.map(|name| Op::Name { id: self.id(moved), name }));
            }
        }
        self.as_one_write(|edit| ops.into_iter().try_for_each(|op| edit.perform(op)))
    }

    /// New orders that put `entity` between two runs of siblings. Only its own changes, unless its
    /// neighbours are too close for a number to fit between them.
    fn orders_for(&self, entity: Entity, before: &[Entity], after: &[Entity]) -> Vec<(Entity, f64)> {
        let order = |sibling: &Entity| self.nodes[*sibling].order;
        let (low, high) = match (before.last().map(order), after.first().map(order)) {
            (None, None) => return vec![(entity, 1.0)],
            (None, Some(high)) => return vec![(entity, high.ceil() - 1.0)],
            (Some(low), high) => (low, high.unwrap_or(f64::INFINITY)),
        };
        let whole = low.floor() + 1.0;
        if let Some(between) =
            [whole, low.midpoint(high)].into_iter().find(|&order| low < order && order < high)
        {
            return vec![(entity, between)];
        }
        // Room is left for as many again, or moving many to one place would renumber the rest again and again.
        let (mut orders, room) = (vec![(entity, whole)], before.len() + after.len());
        for &sibling in after.iter().filter(|&&sibling| sibling != entity) {
            let last = whole + (room + orders.len() - 1) as f64;
            if order(&sibling) > last {
                break;
            }
            orders.push((sibling, last + 1.0));
        }
        orders
    }
}
