//! The fields and pairs elsewhere that name copied entities. Deleting those clears them, and so a paste that takes
//! the originals' place fills them in again.

use longshot_ecs::{Batch, DynComponent, Edit, Entity, Pair, PairData, Result, Uuid, World};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::fragment::relink_component;
use super::pairs::{FullPair, with_data};

/// The UUID of an entity, or nil for a singleton, and its component as it was.
pub(super) type Referrer = (Uuid, DynComponent);

/// A pair from outside, and how many targets outside its source had for that relation.
pub(super) type Arriving = (FullPair, usize);

/// Bases come before their heirs.
pub(super) fn of(world: &World, members: &[Entity], is_inside: impl Fn(Entity) -> bool) -> Vec<Referrer> {
    let references = members.iter().flat_map(|&member| world.references_to(member));
    let lineage = |holder| std::iter::successors(Some(holder), |&heir| world.base(heir)).count();
    let mut fields: Vec<_> = (references.filter(|reference| !is_inside(reference.holder)))
        .map(|reference| (lineage(reference.holder), world.id(reference.holder), reference.component))
        .collect();
    fields.sort_unstable();
    fields.dedup();
    fields.into_iter().filter_map(|(_, holder, name)| Some((holder, held(world, holder, name)?))).collect()
}

fn held(world: &World, holder: Uuid, name: &str) -> Option<DynComponent> {
    if holder.is_nil() {
        return world.singletons().find(|singleton| singleton.name() == name).cloned();
    }
    world.component(world.entity(holder)?, name)
}

/// Points at the `copies` each field that has only lost their originals since. One that was changed stays.
pub(super) fn relink(
    edit: &mut Edit<'_>,
    referrers: Vec<Referrer>,
    copies: &FxHashMap<Uuid, Uuid>,
) -> Result<()> {
    let gone: FxHashSet<Uuid> = copies.keys().copied().filter(|&id| edit.entity(id).is_none()).collect();
    for (holder, old) in referrers.into_iter().filter(|_| !gone.is_empty()) {
        let Some(present) = held(edit, holder, old.name()) else { continue };
        let (mut cleared, now) = (old.to_value(), present.to_value());
        edit.registry()
            .require(old.name())?
            .schema
            .drop_references(&mut cleared, &mut |id, _| gone.contains(&id));
        let mut relinked = old;
        relink_component(&mut relinked, &mut |id| {
            if gone.contains(&id) { copies[&id] } else { id }
        });
        take_fields(edit, (holder, present), &relinked, |name| now[name] == cleared[name])?;
    }
    Ok(())
}

/// Points each field that names one of the keys of `heirs` at its value.
pub(super) fn redirect(
    edit: &mut Edit<'_>,
    referrers: Vec<Referrer>,
    heirs: &FxHashMap<Uuid, Uuid>,
) -> Result<()> {
    for (holder, old) in referrers {
        let Some(present) = held(edit, holder, old.name()) else { continue };
        let mut relinked = present.clone();
        relink_component(&mut relinked, &mut |id| heirs.get(&id).copied().unwrap_or(id));
        take_fields(edit, (holder, present), &relinked, |_| true)?;
    }
    Ok(())
}

/// Writes only the fields that differ, so that an instance overrides no others.
fn take_fields(
    edit: &mut Edit<'_>,
    (holder, present): Referrer,
    from: &DynComponent,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let (mut fields, now) = (from.to_value(), present.to_value());
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|name, field| is_wanted(name) && now[name] != *field);
    }
    let Ok(new) = present.patched(&fields) else { return Ok(()) };
    match edit.entity(holder) {
        _ if new == present || new.check().is_err() => Ok(()),
        Some(holder) if edit.is_generated(holder) => Ok(()),
        Some(holder) => edit.set_component(holder, new.name(), &fields),
        None => edit.set_dynamic_singleton(new),
    }
}

pub(super) fn pairs_to(
    world: &World,
    members: &[Entity],
    is_inside: impl Fn(Entity) -> bool,
) -> Vec<Arriving> {
    let is_outside = |id| world.entity(id).is_none_or(|entity| !is_inside(entity));
    let pairs = members.iter().flat_map(|&member| world.authored_pairs_to(world.id(member)));
    let mut counts = Counts::default();
    (pairs.filter(|pair| is_outside(pair.source)))
        .map(|pair| {
            let others = counts.of(world, &pair, is_outside);
            (with_data(world, pair), others)
        })
        .collect()
}

/// Gives the `copies` the pairs that went with their originals, but for those of a source that has found another
/// target since, such as an earlier copy.
pub(super) fn restore_pairs(edit: &mut Edit<'_>, mut pairs: Vec<Arriving>, copies: &FxHashMap<Uuid, Uuid>) {
    let heir = |world: &World, id| copies.get(&id).copied().filter(|_| world.entity(id).is_none());
    let mut counts = Counts::default();
    pairs.retain(|((pair, _), others)| {
        edit.entity(pair.source).is_some() && counts.of(edit, pair, |_| true) <= *others
    });
    for ((pair, mut data), _) in pairs {
        let Some(target) = heir(edit, pair.target) else { continue };
        if let Some(PairData::Known(component)) = &mut data {
            relink_component(component, &mut |id| heir(edit, id).unwrap_or(id));
        }
        let mut batch = Batch::new();
        batch.push_pair(Pair { target, ..pair }, data);
        // The relation's rules may refuse it by now, which is no reason to refuse the paste.
        edit.spawn_batch(None, batch).ok();
    }
}

/// How many targets each source has for a relation, each counted once.
#[derive(Default)]
struct Counts(FxHashMap<(Uuid, SmolStr), usize>);

impl Counts {
    fn of(&mut self, world: &World, pair: &Pair, counts: impl Fn(Uuid) -> bool) -> usize {
        let is_counted = |other: &Pair| other.relation == pair.relation && counts(other.target);
        let count = || world.authored_pairs_of(pair.source).filter(is_counted).count();
        *self.0.entry((pair.source, pair.relation.clone())).or_insert_with(count)
    }
}
