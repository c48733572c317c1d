//! The menu that a right click in a viewport opens.

use imgui::Ui;
use longshot_session::{Session, ViewportId};

use crate::menus;
use crate::ui::widgets;

const POPUP: &str = "context";

/// Commands by their ids, and submenus by their paths, in groups.
type Lines = &'static [&'static [&'static str]];

const ON_SELECTION: Lines = &[
    &["focus", "orbit_selection", "isolate", "Edit/Select"],
    &["copy", "paste", "duplicate", "delete", "group", "make_prefab"],
    &["Arrange/Align", "Arrange/Distribute", "Arrange/Mirror", "Arrange/Array", "Arrange/Pivot"],
    &["drop_to_rest", "replace", "hide", "lock"],
    &["Add"],
];
const ON_NOTHING: Lines =
    &[&["Add", "paste"], &["select_all", "show_all", "isolate"], &["frame_all", "tape_measure"]];

/// Returns whether it is open.
pub(super) fn show(ui: &Ui, session: &mut Session, id: ViewportId) -> bool {
    let is_wanted = session.viewports.get(id).is_some_and(|viewport| viewport.menu_at.is_some());
    let was_open = crate::ui::native::remembered_flag(ui, POPUP, false, false);
    if is_wanted && !was_open {
        ui.open_popup(POPUP);
    }
    let mut is_open = false;
    widgets::popup(ui, POPUP, || {
        is_open = true;
        let lines = if session.selection.is_empty() { ON_NOTHING } else { ON_SELECTION };
        for (index, group) in lines.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            for line in *group {
                match line.starts_with(char::is_uppercase) {
                    true => menus::submenu(ui, session, line),
                    false => menus::command_item(ui, session, line),
                }
            }
        }
    });
    crate::ui::native::remembered_flag(ui, POPUP, false, is_open != was_open);
    if let Some(viewport) = session.viewports.get_mut(id).filter(|_| !is_open) {
        viewport.menu_at = None;
    }
    is_open
}
