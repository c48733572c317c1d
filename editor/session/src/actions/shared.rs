//! What the actions share: reading, editing and setting the selection.

use longshot_ecs::{Edit, Entity};
use longshot_scene::components::Transform;

use crate::selected::step_name;
use crate::timeline::playhead::Playhead;
use crate::tools::Target;
use crate::{Command, CommandResult, Session};

pub(crate) const NOTHING_MOVABLE: &str = "Nothing selected can be moved: it is locked or has no Transform";

/// A command of the Edit menu that needs something selected.
pub(crate) fn on_selection(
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
pub(crate) fn edit_selection<R>(
    session: &mut Session,
    verb: &str,
    change: impl FnOnce(&mut Edit) -> Result<R, longshot_ecs::Error>,
) -> Result<R, longshot_ecs::Error> {
    let name = step_name(session, verb, session.selection.ids());
    session.active_mut().edit(&name, change)
}

/// Makes one step of giving each target its transform. `place` is called for each in turn.
pub(crate) fn place_each(
    session: &mut Session,
    verb: &str,
    targets: &[Target],
    mut place: impl FnMut(&Target) -> Transform,
) -> CommandResult {
    if targets.is_empty() {
        return Err(NOTHING_MOVABLE.into());
    }
    let playhead = Playhead::of(session, targets.iter().map(|target| target.entity));
    edit_selection(session, verb, |edit| {
        targets.iter().try_for_each(|target| playhead.place(edit, edit.require(target.id)?, place(target)))
    })?;
    playhead.hold_places(session);
    Ok(())
}

pub(crate) fn select(session: &mut Session, entities: impl IntoIterator<Item = Entity>) {
    let world = session.document.world();
    session.selection.set(entities.into_iter().map(|entity| world.id(entity)));
}

pub(crate) fn selected(session: &Session) -> impl Iterator<Item = Entity> {
    session.selection.ids().filter_map(|id| session.active().world().entity(id))
}
