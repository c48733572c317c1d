//! Properties that the timeline animates, which are shown as they are at the playhead.

use longshot_ecs::{Entity, PropertyPath, Value};
use longshot_session::Session;
use longshot_session::timeline::playhead::{animated, animated_properties, is_within};
use longshot_session::timeline::properties::{shown_angles, shown_value};

/// Whether the property at `path`, or an axis of it, has keys.
pub(super) fn is_keyed(session: &Session, entity: Entity, path: &str) -> bool {
    animated_properties(session.active().world(), entity).iter().any(|keyed| is_within(keyed, path))
}

pub(super) fn can_be_keyed(session: &Session, entity: Entity, path: &str) -> bool {
    shown_value(session, entity, path).is_ok()
}

/// The entity's component, with its keyed numbers as they are at the playhead.
pub(super) fn shown(session: &Session, entity: Entity, component: &str) -> Option<Value> {
    let mut value = session.active().world().component(entity, component)?.to_value();
    for (property, now) in animated(session, entity) {
        let path = PropertyPath::parse(&property).ok().filter(|path| path.component == component);
        if let Some(part) = path.and_then(|path| path.locate(&mut value)) {
            *part = now;
            // So that its field shows the turns that the keys count.
            shown_angles(session, entity, &property).map(|angles| super::angles::enter(angles.into()));
        }
    }
    Some(value)
}
