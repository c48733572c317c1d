//! Copies of subtrees: cut out of a world as records, and spawned again under fresh UUIDs.

use std::sync::Arc;

use longshot_ecs::{
    Batch, DynComponent, Edit, Entity, Error, Link, Original, Override, PairData, Place, Record, Result,
    Uuid, World, part_id,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairs::{FullPair, with_data};
use super::referrers::{self, Arriving, Referrer};

/// Subtrees, still under the UUIDs of their originals.
#[derive(Default)]
pub(super) struct Fragment {
    pub(super) tops: Vec<Uuid>,
    pub(super) records: Vec<Record>,
    pub(super) pairs: Vec<FullPair>,
    /// Each part that is mentioned, with its instance and its base, from which its copy's UUID follows. A
    /// part comes after its base.
    pub(super) parts: Vec<[Uuid; 3]>,
    pub(super) referrers: Vec<Referrer>,
    pub(super) arriving: Vec<Arriving>,
}

/// Copies entities with all under them, each next to its original, and returns the copies. References among
/// them lead to the copies. A part of an instance becomes an instance of that part's base.
pub fn duplicate(edit: &mut Edit<'_>, entities: &[Entity]) -> Result<Vec<Entity>> {
    Fragment::cut(edit, entities)?.spawn(edit, Batch::new(), None)
}

impl Fragment {
    pub(super) fn cut(world: &World, entities: &[Entity]) -> Result<Self> {
        let chosen: FxHashSet<Entity> = entities.iter().copied().collect();
        let mut seen = FxHashSet::default();
        let is_top = |&entity: &Entity| {
            world.contains(entity)
                && !world.ancestors(entity).any(|above| chosen.contains(&above))
                && seen.insert(entity)
        };
        let tops: Vec<Entity> = entities.iter().copied().filter(is_top).collect();
        if let Some(&generated) = tops.iter().find(|&&top| world.is_generated(top)) {
            return Err(Error::Generated(world.path(generated)));
        }
        let members: Vec<Entity> =
            tops.iter().flat_map(|&top| world.subtree(top)).filter(|&e| !world.is_generated(e)).collect();
        let mut cutter =
            Cutter { world, inside: members.iter().copied().collect(), owners: FxHashMap::default() };
        members.iter().for_each(|&member| cutter.assign_owner(member));

        let mut fragment = Self { tops: tops.iter().map(|&top| world.id(top)).collect(), ..Self::default() };
        for &member in &members {
            fragment.records.extend(cutter.record(member));
            fragment
                .pairs
                .extend(world.authored_pairs_of(world.id(member)).map(|pair| with_data(world, pair)));
            if cutter.owner(member) == Some(member) {
                cutter.mark_absent_parts(member, &mut fragment);
            }
        }
        fragment.referrers = referrers::of(world, &members, |entity| cutter.inside.contains(&entity));
        fragment.arriving = referrers::pairs_to(world, &members, |entity| cutter.inside.contains(&entity));
        let mut mentioned: Vec<_> = fragment.arriving.iter().map(|((pair, _), _)| pair.target).collect();
        let mut mention = |id| {
            mentioned.push(id);
            id
        };
        fragment.relink(&mut mention);
        fragment.referrers.iter_mut().for_each(|(_, component)| relink_component(component, &mut mention));
        let mut listed = FxHashSet::default();
        for entity in mentioned.into_iter().filter_map(|id| world.entity(id)) {
            let lineage = std::iter::successors(Some(entity), |&heir| world.base(heir));
            let parts: Vec<_> =
                lineage.map_while(|part| cutter.part_entry(part).filter(|_| listed.insert(part))).collect();
            fragment.parts.extend(parts.into_iter().rev());
        }
        // The bases of absent parts were not mentioned before those parts were listed.
        fragment.parts.sort_by_key(|[.., base]| {
            std::iter::successors(world.entity(*base), |&heir| world.base(heir)).count()
        });
        Ok(fragment)
    }

    /// Spawns the fragment along with `batch`, and returns the copies of its tops. They go to `place`, or
    /// else beside their originals.
    pub(super) fn spawn(
        mut self,
        edit: &mut Edit<'_>,
        mut batch: Batch,
        place: Option<Place>,
    ) -> Result<Vec<Entity>> {
        let own = self.records.iter().filter(|record| record.own.is_some());
        let mut fresh: FxHashMap<Uuid, Uuid> = own.map(|record| (record.id, Uuid::new_v4())).collect();
        for &[part, instance, base] in &self.parts {
            let [instance, base] = [instance, base].map(|id| fresh.get(&id).copied().unwrap_or(id));
            fresh.insert(part, part_id(instance, base));
        }
        // Where each has one partner, a copy must not take the original's.
        self.pairs.retain(|(pair, _)| {
            let rules = edit.relation_rules(&pair.relation);
            !(rules.symmetric && rules.exclusive) || fresh.contains_key(&pair.target)
        });
        self.relink(&mut |id| fresh.get(&id).copied().unwrap_or(id));

        let tops: FxHashSet<Uuid> = self.tops.iter().copied().collect();
        for mut record in self.records {
            if let Some((_, own)) = record.own.as_mut().filter(|_| tops.contains(&record.id)) {
                *own = place.unwrap_or(Place { order: Place::LAST, ..*own });
            }
            batch.push_record(record);
        }
        self.pairs.into_iter().for_each(|(pair, data)| batch.push_pair(pair, data));
        edit.spawn_batch(None, batch)?;
        referrers::relink(edit, self.referrers, &fresh)?;
        referrers::restore_pairs(edit, self.arriving, &fresh);
        Ok(self.tops.into_iter().filter_map(|top| edit.entity(top)).collect())
    }

    /// Passes every UUID but those of `parts` through `map`.
    fn relink(&mut self, map: &mut dyn FnMut(Uuid) -> Uuid) {
        self.tops.iter_mut().for_each(|top| *top = map(*top));
        for (pair, data) in &mut self.pairs {
            (pair.source, pair.target) = (map(pair.source), map(pair.target));
            if let Some(PairData::Known(component)) = data {
                relink_component(component, map);
            }
        }
        for record in &mut self.records {
            (record.id, record.is_a) = (map(record.id), record.is_a.map(&mut *map));
            record.own.iter_mut().for_each(|(_, place)| relink_place(place, map));
            record.components.iter_mut().for_each(|component| relink_component(component, map));
            if let Some(overrides) = record.overrides.as_mut().map(Arc::make_mut) {
                overrides.instance = map(overrides.instance);
                overrides.place.iter_mut().for_each(|place| relink_place(place, map));
                overrides
                    .components
                    .iter_mut()
                    .for_each(|component| relink_component(&mut component.value, map));
            }
        }
    }
}

fn relink_place(place: &mut Place, map: &mut dyn FnMut(Uuid) -> Uuid) {
    (place.parent, place.within) = (place.parent.map(&mut *map), place.within.map(map));
}

pub(super) fn relink_component(component: &mut DynComponent, map: &mut dyn FnMut(Uuid) -> Uuid) {
    *component = component.relinked(&mut |link| {
        if let Link::Entity(reference) = link {
            reference.0 = map(reference.0);
        }
    });
}

struct Cutter<'w> {
    world: &'w World,
    inside: FxHashSet<Entity>,
    /// For each part that is copied without its instance, the part whose copy will be the instance.
    owners: FxHashMap<Entity, Entity>,
}

impl Cutter<'_> {
    /// The entity whose copy will be the instance that the copy of `entity` is, or is a part of.
    fn owner(&self, entity: Entity) -> Option<Entity> {
        let instance = self.world.instance_root(entity).filter(|_| self.inside.contains(&entity));
        self.owners.get(&entity).copied().or(instance)
    }

    /// Parents must come first.
    fn assign_owner(&mut self, entity: Entity) {
        let world = self.world;
        let Some(instance) = world.instance_root(entity) else { return };
        let is_top = world.parent(entity).is_none_or(|parent| !self.inside.contains(&parent));
        if entity == instance || (!is_top && self.inside.contains(&instance)) {
            return;
        }
        let covers = |&owner: &Entity| {
            world.instance_root(owner) == Some(instance)
                && world
                    .original(entity)
                    .zip(world.original(owner))
                    .is_some_and(|(base, top)| base.line().any(|link| link.id() == top.id()))
        };
        let owner = world.ancestors(entity).filter_map(|above| self.owners.get(&above).copied()).find(covers);
        self.owners.insert(entity, owner.unwrap_or(entity));
    }

    fn part_entry(&self, part: Entity) -> Option<[Uuid; 3]> {
        let owner = self.owner(part).filter(|&owner| owner != part)?;
        Some([self.world.id(part), self.world.id(owner), self.world.original(part)?.id()])
    }

    fn place(&self, entity: Entity) -> Place {
        let mut place = self.world.place(entity);
        if let Some(parent) = self.world.parent(entity).filter(|parent| self.inside.contains(parent)) {
            place.within =
                self.owner(parent).filter(|&owner| owner != parent).map(|owner| self.world.id(owner));
        }
        place
    }

    fn record(&self, entity: Entity) -> Option<Record> {
        let (world, owner) = (self.world, self.owner(entity));
        let is_own = owner.is_none_or(|owner| owner == entity);
        let mut record = world.record(world.id(entity)).or(is_own.then(|| Record::new(world.id(entity))))?;
        if let Some((overrides, owner)) = record.overrides.as_mut().map(Arc::make_mut).zip(owner) {
            overrides.instance = world.id(owner);
            overrides.place = overrides.place.filter(|_| !is_own).map(|_| self.place(entity));
            overrides.name.take_if(|_| is_own);
        }
        if is_own {
            record.overrides.take_if(|overrides| overrides.is_empty());
            record.own = Some((world.name(entity).into(), self.place(entity)));
            record.is_a = record.is_a.or(world.original(entity).map(Original::id));
        }
        Some(record)
    }

    /// Marks as deleted in the copy the parts that the original has lost, or that are not being copied.
    fn mark_absent_parts(&self, owner: Entity, fragment: &mut Fragment) {
        let world = self.world;
        let (Some(instance), Some(top)) = (world.instance_root(owner), world.original(owner)) else { return };
        let is_copied = |base: Original| {
            world.part(instance, base.id()).is_some_and(|part| self.owner(part) == Some(owner))
        };
        let mut pending: Vec<_> = top.children().rev().map(|base| (base, true)).collect();
        while let Some((base, is_under_copied)) = pending.pop() {
            let is_present = is_copied(base);
            pending.extend(base.children().rev().map(|child| (child, is_present)));
            if is_present || !is_under_copied {
                continue;
            }
            let mut overrides = Override::new(world.id(owner));
            overrides.deleted = true;
            // Any unused UUID will do, as the copy's follows from its instance and its base.
            let mut record = Record::new(Uuid::new_v4());
            record.overrides = Some(Arc::new(overrides));
            fragment.parts.push([record.id, world.id(owner), base.id()]);
            fragment.parts.extend(base.entity().and_then(|base| self.part_entry(base)));
            fragment.records.push(record);
        }
    }
}
