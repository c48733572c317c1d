//! What is picked in the Timeline: keys of any kind, a keyed property, or a bar.
//!
//! It comes before the selected entities, for the Edit menu and the gizmo, until their selection changes.

use longshot_ecs::{Edit, Entity, Result, Uuid};

use super::sheet::{KeyRef, Sheet, TrackRef};
use super::track;
use crate::{CommandResult, Session};

/// A keyed property, and perhaps one of its keys.
#[derive(Clone, Debug, PartialEq)]
pub struct PropertyFocus {
    pub entity: Uuid,
    pub property: String,
    pub key: Option<usize>,
}

/// Takes the bar of an index out of an entity's component.
pub type RemoveBar = fn(&mut Edit, Entity, usize) -> Result<()>;

/// One of the bars that a component has in the Timeline, such as a shot.
#[derive(Clone, Copy)]
pub struct BarRef {
    pub entity: Uuid,
    pub component: &'static str,
    pub index: usize,
    /// What Delete does. `None` leaves the Edit menu to the entity.
    pub remove: Option<RemoveBar>,
}

#[derive(Default)]
pub(super) struct Selected {
    keys: Vec<KeyRef>,
    /// The track whose settings are shown.
    track: Option<TrackRef>,
    bar: Option<BarRef>,
    /// The selection's revision when these were picked.
    picked_at: Option<u64>,
}

/// Whether something was picked since the selection last changed.
pub fn is_picked(session: &Session) -> bool {
    session.timeline.selected.picked_at == Some(session.selection.revision())
}

fn pick(session: &mut Session, selected: Selected) {
    session.timeline.selected = Selected { picked_at: Some(session.selection.revision()), ..selected };
    session.request_frame();
}

/// The keys that were picked, or else the camera key that was worked on last.
pub fn keys(session: &Session) -> Vec<KeyRef> {
    let world = session.active().world();
    if !is_picked(session) {
        let own = |(camera, index)| TrackRef { entity: world.id(camera), property: None }.key(index);
        return track::selected_key(session).map(own).into_iter().collect();
    }
    let by_track = session.timeline.selected.keys.chunk_by(|a, b| a.track == b.track);
    let existing = by_track.flat_map(|keys| {
        let count = keys[0].track.times(world).len();
        keys.iter().filter(move |key| key.index < count)
    });
    existing.cloned().collect()
}

/// Picks these keys in place of any others. The selected entities stay selected.
pub fn pick_keys(session: &mut Session, mut keys: Vec<KeyRef>) {
    keys.sort();
    keys.dedup();
    let only = if let [only] = &keys[..] { Some(only) } else { None };
    let camera = only.filter(|key| key.track.property.is_none());
    match camera.and_then(|key| Some((session.active().world().entity(key.track.entity)?, key.index))) {
        Some((camera, index)) => track::focus_key(session, camera, index),
        None => track::deselect_key(session),
    }
    let track = only.map(|key| key.track.clone());
    pick(session, Selected { keys, track, ..Selected::default() });
}

/// The property whose settings are shown. Its key is let go once anything else is selected.
pub fn property(session: &Session) -> Option<PropertyFocus> {
    let (Selected { keys, track, .. }, is_picked) = (&session.timeline.selected, is_picked(session));
    let track =
        track.as_ref().filter(|track| is_picked || session.selection.primary() == Some(track.entity))?;
    let count = track.times(session.active().world()).len();
    let key = keys.first().map(|key| key.index).filter(|key| *key < count && is_picked);
    (count > 0).then_some(PropertyFocus { entity: track.entity, property: track.property.clone()?, key })
}

/// Shows the settings of a property, or of none, and leaves the Edit menu to the selected entities.
pub fn show_property(session: &mut Session, property: Option<PropertyFocus>) {
    let track = property.map(|focus| TrackRef { entity: focus.entity, property: Some(focus.property) });
    session.timeline.selected = Selected { track, ..Selected::default() };
    session.request_frame();
}

/// Picks a property or its key. Its entity is selected too, for the gizmo and the Inspector, but is safe from Delete.
pub fn pick_property(session: &mut Session, focus: PropertyFocus) {
    if !session.selection.contains(focus.entity) {
        session.selection.set([focus.entity]);
    }
    let track = TrackRef { entity: focus.entity, property: Some(focus.property) };
    pick_keys(session, focus.key.map(|key| track.key(key)).into_iter().collect());
    session.timeline.selected.track = Some(track);
}

/// Picks a bar, and selects its entity.
pub fn pick_bar(session: &mut Session, bar: BarRef) {
    if !session.selection.ids().eq([bar.entity]) {
        session.selection.set([bar.entity]);
    }
    track::deselect_key(session);
    pick(session, Selected { bar: Some(bar), ..Selected::default() });
}

/// The bar that is picked.
pub fn picked_bar(session: &Session) -> Option<BarRef> {
    session.timeline.selected.bar.filter(|_| is_picked(session))
}

/// The entity and the index of the bar that is picked.
pub fn bar(session: &Session) -> Option<(Entity, usize)> {
    picked_bar(session).and_then(|bar| Some((session.active().world().entity(bar.entity)?, bar.index)))
}

/// Gives the Edit menu back to the selected entities.
pub fn let_go(session: &mut Session) {
    session.timeline.selected.picked_at = None;
}

/// Whether Cut, Copy, Duplicate and Delete are about keys or a bar, rather than entities.
pub fn comes_first(session: &Session) -> bool {
    if is_picked(session) {
        return picked_bar(session).is_none_or(|bar| bar.remove.is_some());
    }
    session.selection.is_empty() && track::selected_key(session).is_some()
}

pub(super) const NO_KEY: &str = "No key is selected. Click one, or click the entity to act on that";

/// Writes `sheet` as one undo step, and picks its chosen keys.
pub fn write(session: &mut Session, name: &str, sheet: Sheet) -> CommandResult {
    let keys = session.active_mut().edit(name, |edit| sheet.write(edit))?;
    pick_keys(session, keys);
    session.pose_scene();
    Ok(())
}

/// The picked keys' tracks.
pub(super) fn sheet(session: &Session) -> std::result::Result<Sheet, &'static str> {
    Some(Sheet::of(session.active().world(), &keys(session)))
        .filter(|sheet| sheet.span().is_some())
        .ok_or(NO_KEY)
}

/// Nothing is picked afterwards, and yet the entities are not next, so that a second press does not take them.
pub(super) fn delete(session: &mut Session) -> CommandResult {
    if let Some((remove, (entity, index))) = picked_bar(session).and_then(|bar| bar.remove).zip(bar(session))
    {
        session.active_mut().edit("Delete from the timeline", |edit| remove(edit, entity, index))?;
        pick_keys(session, Vec::new());
        return Ok(());
    }
    let (mut sheet, shown) = (sheet(session)?, session.timeline.selected.track.clone());
    let name = if sheet.chosen().count() > 1 { "Delete keys" } else { "Delete key" };
    sheet.remove();
    write(session, name, sheet)?;
    session.timeline.selected.track = shown;
    Ok(())
}
