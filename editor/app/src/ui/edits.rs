//! Turns what a widget reports into undoable edits. A whole drag is one step, and Escape takes it back.

use imgui::Ui;
use longshot_ecs::Edit;
use longshot_session::Session;

use super::widgets::Edited;

/// Whether a widget's drag has a step of the history open.
struct Dragging(bool);

pub(super) fn add_to(session: &mut Session) {
    session.add_state(Dragging(false));
}

pub(super) fn is_dragging(session: &Session) -> bool {
    session.state::<Dragging>().0
}

/// Makes `change` as the step `name`. The user is told if it is refused.
pub(crate) fn apply(
    session: &mut Session,
    name: &str,
    edited: Edited,
    change: impl FnOnce(&mut Edit) -> longshot_ecs::Result<()>,
) {
    if !edited.changed() {
        return;
    }
    let was_dragging = std::mem::replace(&mut session.state_mut::<Dragging>().0, edited == Edited::Dragging);
    let document = session.active_mut();
    let result = match (edited, was_dragging) {
        (Edited::Done, false) => document.edit(name, change),
        (Edited::Done, true) => {
            let result = document.amend(change);
            document.commit();
            result
        }
        (Edited::Dragging, _) => {
            if !was_dragging {
                document.begin(name);
            }
            // The value stops at the last one that was accepted, as it does at the end of its range.
            document.amend(change).or(Ok(()))
        }
        (_, true) => {
            document.cancel();
            Ok(())
        }
        (_, false) => Ok(()),
    };
    session.report(result.map_err(Into::into));
    session.request_frame();
}

/// An edit that is complete at once, such as a click.
pub(crate) fn once(
    session: &mut Session,
    name: &str,
    change: impl FnOnce(&mut Edit) -> longshot_ecs::Result<()>,
) {
    apply(session, name, Edited::Done, change);
}

/// Closes the step of a widget that vanished in the middle of its drag.
pub(super) fn end_abandoned_drag(ui: &Ui, session: &mut Session) {
    if is_dragging(session) && !ui.is_any_item_active() {
        once(session, "", |_| Ok(()));
    }
}
