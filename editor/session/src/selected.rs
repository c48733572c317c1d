//! The selection as it stands in the scene: its top entities, its extent and its name.

use glam::DVec3;
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::Transform;
use longshot_scene::{Bounds, Scene};
use rayon::prelude::*;

use crate::Session;

/// A spatial entity that draws nothing counts as a sphere of this radius.
const BARE_RADIUS: f64 = 1.0;
/// Fewer entities than this are not worth another thread.
pub(crate) const BATCH: usize = 4096;

/// The selected entities that are not under another selected one, in the order selected.
pub(crate) fn selected_tops(session: &Session) -> Vec<Entity> {
    let (world, selection) = (session.active().world(), &session.selection);
    let is_top = |entity: &Entity| !world.ancestors(*entity).any(|above| selection.contains(world.id(above)));
    let ids: Vec<_> = selection.ids().collect();
    ids.par_iter().with_min_len(BATCH).filter_map(|id| world.entity(*id)).filter(is_top).collect()
}

/// Tells the entities that are neither selected nor under a selected one.
pub(crate) fn is_apart(session: &Session) -> impl Fn(Entity) -> bool + Sync {
    let (world, selection) = (session.active().world(), &session.selection);
    move |entity| {
        !std::iter::once(entity).chain(world.ancestors(entity)).any(|e| selection.contains(world.id(e)))
    }
}

/// A name for the history: `Move Crate`, or `Move 3 entities`.
pub(crate) fn step_name(
    session: &Session,
    verb: &str,
    mut ids: impl ExactSizeIterator<Item = Uuid>,
) -> String {
    let (world, count) = (session.active().world(), ids.len());
    match ids.next().and_then(|id| world.entity(id)) {
        Some(entity) if count == 1 => format!("{verb} {}", world.name(entity)),
        _ => format!("{verb} {count} entities"),
    }
}

/// Round what an entity draws, else round its origin; `None` if it has no place.
pub(crate) fn extent(scene: &Scene, entity: Entity) -> Option<Bounds> {
    let bare = || {
        Bounds::around(scene.world_transform(entity).translation, DVec3::splat(BARE_RADIUS / 3.0_f64.sqrt()))
    };
    scene.bounds_of(entity).non_empty().or_else(|| scene.world().has::<Transform>(entity).then(bare))
}

/// The selection's combined extent.
pub(crate) fn selected_bounds(session: &Session) -> Bounds {
    selected_tops(session).into_iter().filter_map(|entity| extent(session.active().scene(), entity)).collect()
}
