//! Turning an entity into an instance of its own copy.

use longshot_ecs::{Batch, Edit, Entity, Pair, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::referrers;

/// Makes `entity` an instance of `copy`, which is a [`duplicate`](super::duplicate) of it. Parts take the place of what
/// was under it, also in the fields and pairs that named that.
pub fn rebase_on_copy(edit: &mut Edit<'_>, entity: Entity, copy: Entity) -> Result<()> {
    let below: Vec<_> = edit.subtree(entity).skip(1).collect();
    let paths: Vec<_> = below.iter().map(|&old| (edit.id(old), edit.path(old))).collect();
    let inside: FxHashSet<_> = below.iter().copied().collect();
    let fields = referrers::of(edit, &below, |other| inside.contains(&other));
    let mut pairs = referrers::pairs_to(edit, &below, |other| inside.contains(&other));
    let top = edit.id(entity);
    let is_top = |parent| parent == entity || edit.instance_root(parent) == Some(entity);
    let is_own = |&old: &Entity| !edit.is_part(old) && edit.parent(old).is_some_and(is_top);
    let own: Vec<_> = below.iter().copied().filter(is_own).collect();
    edit.atomically(|edit| {
        for ((pair, _), _) in &pairs {
            if let Some((source, target)) = edit.entity(pair.source).zip(edit.entity(pair.target)) {
                edit.unrelate(source, &pair.relation, target)?;
            }
        }
        // The copy has the entity's own pairs, and passes them on.
        pairs.retain(|((pair, _), _)| pair.source != top);
        // They stand aside until nothing names them, since deleting them would clear, or delete, whatever does.
        own.iter().try_for_each(|&old| edit.set_parent(old, None))?;
        edit.set_base(entity, Some(copy))?;
        let heirs: FxHashMap<_, _> =
            paths.iter().filter_map(|(old, path)| Some((*old, edit.id(edit.find(path)?)))).collect();
        referrers::redirect(edit, fields, &heirs)?;
        edit.despawn_all(&own)?;
        let mut batch = Batch::new();
        for ((pair, data), _) in pairs {
            if let Some(&target) = heirs.get(&pair.target) {
                batch.push_pair(Pair { target, ..pair }, data);
            }
        }
        edit.spawn_batch(None, batch).map(drop)
    })
}
