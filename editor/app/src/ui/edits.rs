//! Turns what a widget reports into undoable edits. A whole drag is one step, and Escape takes it back.

use std::cell::Cell;

use imgui::Ui;
use longshot_ecs::Edit;
use longshot_session::Session;

use super::widgets::Edited;

thread_local! {
    /// Whether a widget's drag has a step of the history open. It goes with ImGui's one active widget.
    static DRAGGING: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn is_dragging() -> bool {
    DRAGGING.get()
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
    let was_dragging = DRAGGING.replace(edited == Edited::Dragging);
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
pub(crate) fn end_abandoned_drag(ui: &Ui, session: &mut Session) {
    if is_dragging() && !ui.is_any_item_active() {
        once(session, "", |_| Ok(()));
    }
}
