//! Properties that the timeline animates, which are shown as they are at the playhead.

use longshot_ecs::{Entity, PropertyPath, Value, World};
use longshot_scene::timeline::Keyframes;
use longshot_session::Session;
use longshot_session::timeline::properties::shown_value;

/// Whether the property at `path`, or an axis of it, has keys.
pub(super) fn is_keyed(world: &World, entity: Entity, path: &str) -> bool {
    let is_within =
        |keyed: &str| keyed.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    world
        .get::<Keyframes>(entity)
        .is_some_and(|keys| keys.tracks.iter().any(|track| is_within(&track.property)))
}

pub(super) fn can_be_keyed(session: &Session, entity: Entity, path: &str) -> bool {
    shown_value(session, entity, path).is_ok()
}

/// The entity's component, with its keyed numbers as they are at the playhead.
pub(super) fn shown(session: &Session, entity: Entity, component: &str) -> Option<Value> {
    let world = session.active().world();
    let mut value = world.component(entity, component)?.to_value();
    for track in world.get::<Keyframes>(entity).iter().flat_map(|keys| &keys.tracks) {
        if let Some(path) =
            PropertyPath::parse(&track.property).ok().filter(|path| path.component == component)
            && let (Some(part), Ok(now)) =
                (path.locate(&mut value), shown_value(session, entity, &track.property))
        {
            *part = if let [number] = now.value[..] { number.into() } else { now.value.into() };
        }
    }
    Some(value)
}
