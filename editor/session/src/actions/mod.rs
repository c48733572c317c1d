//! The Edit and Add menus: commands that change the scene or the selection, each one undo step.

mod add;
mod aim;
mod arrange;
mod clipboard;
mod flags;
#[cfg(test)]
mod tests;

use longshot_ecs::{Edit, Entity, Uuid};

use crate::{Command, CommandResult, Session};

pub(crate) fn register(session: &mut Session) {
    clipboard::register(session);
    arrange::register(session);
    flags::register(session);
    add::register(session);
    aim::register(session);
}

/// A command of the Edit menu that needs something selected.
fn on_selection(
    id: &str,
    label: &str,
    group: i32,
    run: impl Fn(&mut Session) -> CommandResult + 'static,
) -> Command {
    Command::new(id, label, run)
        .menu("Edit")
        .group(group)
        .needs(|session| !session.selection.is_empty(), "nothing is selected")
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

/// Makes one undo step named after the selection.
fn edit_selection<R>(
    session: &mut Session,
    verb: &str,
    change: impl FnOnce(&mut Edit) -> Result<R, longshot_ecs::Error>,
) -> Result<R, longshot_ecs::Error> {
    let name = step_name(session, verb, session.selection.ids());
    session.active_mut().edit(&name, change)
}

fn select(session: &mut Session, entities: impl IntoIterator<Item = Entity>) {
    let world = session.running.as_ref().unwrap_or(&session.document).world();
    session.selection.set(entities.into_iter().map(|entity| world.id(entity)));
}

fn selected(session: &Session) -> impl Iterator<Item = Entity> {
    session.selection.ids().filter_map(|id| session.active().world().entity(id))
}
