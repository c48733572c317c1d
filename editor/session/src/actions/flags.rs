//! Hiding, locking, and selecting by command.

use longshot_ecs::{Component, Entity};
use longshot_scene::components::{Hidden, Locked};

use super::shared::{edit_selection, on_selection, select, selected};
use crate::{Command, CommandResult, Session};

pub(super) fn register(session: &mut Session) {
    let commands = [
        Command::new("select_all", "Select All", select_all).keys(&["Ctrl+A"]).menu("Edit/Select").group(20),
        on_selection("select_none", "Select None", 20, select_none)
            .keys(&["Ctrl+Shift+A"])
            .menu("Edit/Select"),
        on_selection("select_parent", "Select Parent", 20, select_parents)
            .keys(&["Ctrl+Up"])
            .menu("Edit/Select"),
        on_selection("hide", "Hide", 35, |session| toggle::<Hidden>(session, "Hide", "Show"))
            .keys(&["H"])
            .checked(primary_has::<Hidden>),
        Command::new("show_all", "Show All", show_all).keys(&["Shift+H"]).menu("Edit").group(35),
        on_selection("lock", "Lock", 35, |session| toggle::<Locked>(session, "Lock", "Unlock"))
            .help("What is locked cannot be picked or dragged in a viewport.")
            .keys(&["L"])
            .checked(primary_has::<Locked>),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command));
}

/// Everything but templates, with each model and instance whole.
fn select_all(session: &mut Session) -> CommandResult {
    let world = session.active().world();
    let (mut all, mut waiting) = (Vec::new(), world.roots().iter().rev().copied().collect::<Vec<_>>());
    while let Some(entity) = waiting.pop() {
        if !world.is_template(entity) {
            all.push(entity);
            if world.instance_root(entity).is_none() {
                waiting.extend(world.children(entity).iter().rev());
            }
        }
    }
    select(session, all);
    Ok(())
}

fn select_none(session: &mut Session) -> CommandResult {
    session.selection.clear();
    Ok(())
}

fn select_parents(session: &mut Session) -> CommandResult {
    let world = session.active().world();
    let parents: Vec<_> = selected(session).map(|entity| world.parent(entity).unwrap_or(entity)).collect();
    select(session, parents);
    Ok(())
}

fn primary_has<T: Component>(session: &Session) -> bool {
    let world = session.active().world();
    session.selection.primary().and_then(|id| world.entity(id)).is_some_and(|entity| world.has::<T>(entity))
}

fn toggle<T: Component + Default>(session: &mut Session, on: &str, off: &str) -> CommandResult {
    let (entities, has) = (selected(session).collect::<Vec<_>>(), primary_has::<T>(session));
    Ok(edit_selection(session, if has { off } else { on }, |edit| {
        entities.iter().try_for_each(|&e| if has { edit.remove::<T>(e) } else { edit.set(e, T::default()) })
    })?)
}

fn show_all(session: &mut Session) -> CommandResult {
    let world = session.active().world();
    let hidden: Vec<_> = world.query::<(Entity, &Hidden)>().iter().map(|(entity, _)| entity).collect();
    Ok(session
        .active_mut()
        .edit("Show all", |edit| hidden.iter().try_for_each(|&e| edit.remove::<Hidden>(e)))?)
}
