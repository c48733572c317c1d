//! The keyed property that the Timeline shows the settings of, and the key that the Edit menu acts on.

use longshot_ecs::{Entity, Uuid};
use longshot_scene::timeline::Keyframes;

use super::{properties, track};
use crate::{CommandResult, Session};

/// A keyed property, and perhaps one of its keys.
#[derive(Clone, Debug, PartialEq)]
pub struct PropertyFocus {
    pub entity: Uuid,
    pub property: String,
    pub key: Option<usize>,
}

#[derive(Default)]
pub(super) struct Selected {
    property: Option<PropertyFocus>,
    /// The selection's revision when the property or a key was picked. Whatever is selected later comes before it.
    picked_at: Option<u64>,
}

fn is_picked(session: &Session) -> bool {
    session.timeline.selected.picked_at == Some(session.selection.revision())
}

/// The property whose settings are shown. Its key is let go once anything else is selected.
pub fn property(session: &Session) -> Option<PropertyFocus> {
    let focus = session.timeline.selected.property.clone()?;
    let world = session.active().world();
    let keyframes = world.get::<Keyframes>(world.entity(focus.entity)?)?;
    let count = keyframes.tracks.iter().find(|track| track.property == focus.property)?.keys.len();
    Some(PropertyFocus { key: focus.key.filter(|key| *key < count && is_picked(session)), ..focus })
}

/// Shows the settings of a property, or of none, and leaves the Edit menu to the selected entities.
pub fn show_property(session: &mut Session, property: Option<PropertyFocus>) {
    session.timeline.selected = Selected { property, picked_at: None };
    session.request_frame();
}

/// Selects a property or its key. Its entity is selected too, for the gizmo and the Inspector, but is safe from
/// Delete.
pub fn pick_property(session: &mut Session, focus: PropertyFocus) {
    session.selection.set([focus.entity]);
    session.timeline.selected =
        Selected { property: Some(focus), picked_at: Some(session.selection.revision()) };
    session.request_frame();
}

/// Gives the Edit menu to the selected camera key, though its camera stays selected.
pub(super) fn pick_camera_key(session: &mut Session) {
    session.timeline.selected = Selected { property: None, picked_at: Some(session.selection.revision()) };
}

/// Gives the Edit menu back to the selected entities.
pub fn let_go(session: &mut Session) {
    session.timeline.selected.picked_at = None;
}

/// A key, by its entity and its index.
pub(super) enum Key {
    Camera(Entity, usize),
    Property(Entity, String, usize),
}

/// Whether Cut, Copy, Duplicate and Delete are about keys rather than entities.
pub(super) fn comes_first(session: &Session) -> bool {
    is_picked(session) || (session.selection.is_empty() && track::selected_key(session).is_some())
}

pub(super) fn key(session: &Session) -> Option<Key> {
    if !is_picked(session) || session.timeline.selected.property.is_none() {
        return track::selected_key(session).map(|(camera, index)| Key::Camera(camera, index));
    }
    let PropertyFocus { entity, property, key } = property(session)?;
    Some(Key::Property(session.active().world().entity(entity)?, property, key?))
}

pub(super) const NO_KEY: &str = "No key is selected. Click one, or click the entity to act on that";

pub(super) fn delete_key(session: &mut Session) -> CommandResult {
    let Key::Property(entity, property, index) = key(session).ok_or(NO_KEY)? else {
        return track::delete_key(session);
    };
    properties::edit_keyframes(session, entity, "Delete key", |keyframes| {
        if let Some(track) = keyframes.tracks.iter_mut().find(|track| track.property == property) {
            track.keys.remove(index);
        }
    })?;
    // The property stays picked, so that a second press does not take the entity.
    session.timeline.selected.property.iter_mut().for_each(|focus| focus.key = None);
    Ok(())
}
