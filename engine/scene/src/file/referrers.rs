//! The fields elsewhere that name copied entities. Deleting those clears them, and so a paste that takes the
//! originals' place fills them in again.

use longshot_ecs::{DynComponent, Edit, Entity, Result, Uuid, World};
use rustc_hash::{FxHashMap, FxHashSet};

/// The UUID of an entity, or nil for a singleton, and its component as it was.
pub(super) type Referrer = (Uuid, DynComponent);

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
        super::fragment::relink_component(&mut relinked, &mut |id| {
            if gone.contains(&id) { copies[&id] } else { id }
        });
        let mut fields = relinked.to_value();
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|name, field| now[name] == cleared[name] && now[name] != *field);
        }
        let Ok(new) = present.patched(&fields) else { continue };
        match edit.entity(holder) {
            _ if new == present || new.check().is_err() => {}
            Some(holder) if edit.is_generated(holder) => {}
            Some(holder) => edit.set_component(holder, new.name(), &fields)?,
            None => edit.set_dynamic_singleton(new)?,
        }
    }
    Ok(())
}
