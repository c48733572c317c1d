//! What the actions share: reading, editing and setting the selection.

use longshot_ecs::{Edit, Entity};

use crate::selected::step_name;
use crate::{Command, CommandResult, Session};

/// A command of the Edit menu that needs something selected.
pub(super) fn on_selection(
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

/// Makes one undo step named after the selection.
pub(super) fn edit_selection<R>(
    session: &mut Session,
    verb: &str,
    change: impl FnOnce(&mut Edit) -> Result<R, longshot_ecs::Error>,
) -> Result<R, longshot_ecs::Error> {
    let name = step_name(session, verb, session.selection.ids());
    session.active_mut().edit(&name, change)
}

pub(super) fn select(session: &mut Session, entities: impl IntoIterator<Item = Entity>) {
    let world = session.document.world();
    session.selection.set(entities.into_iter().map(|entity| world.id(entity)));
}

pub(super) fn selected(session: &Session) -> impl Iterator<Item = Entity> {
    session.selection.ids().filter_map(|id| session.active().world().entity(id))
}
