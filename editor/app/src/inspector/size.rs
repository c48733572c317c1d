//! The selection's size, as a row that can be edited.

use imgui::Ui;
use longshot_session::arranging::Resize;
use longshot_session::{Session, Setting};

use crate::ui::icon::Icon;
use crate::ui::widgets::{self, Button, Edited};
use crate::ui::{edits, theme};

pub(super) const IN_PROPORTION: Setting<bool> =
    Setting::flag("tools.size_in_proportion", "Keep proportions", false).hidden();

pub(super) fn draw(ui: &Ui, session: &mut Session) {
    let Some(size) = session.selection_size() else { return };
    let in_proportion = session.settings.flag(IN_PROPORTION);
    let help =
        "Of all that is selected: along its own axes if that is one thing. A change keeps its base in place.";
    let mut label = widgets::row_with_margin(ui, "Overall size", help, 0.0);
    let mut change = None;
    widgets::columns(ui, 3, |axis| {
        // Seven digits leave out what a mesh's 32-bit numbers and a far place add.
        let mut side = format!("{:.6e}", size[axis]).parse().unwrap_or(size[axis]);
        let id = format!("inspector/size.{}", ["x", "y", "z"][axis]);
        let edited =
            widgets::number(&id).unit("m").range(1e-6, 1e13).stripe(theme::AXES[axis]).show(ui, &mut side);
        if edited.changed() && size[axis] > 0.0 {
            let mut new = if in_proportion { size * side / size[axis] } else { size };
            new[axis] = side;
            change = Some((new, edited));
        }
    });
    let below = ui.cursor_screen_pos();
    ui.set_cursor_screen_pos(label.cut_right(theme::FIELD_HEIGHT).min);
    if Button::new("inspector/size:link", "").icon(Icon::Link).flat().on(in_proportion).show(ui) {
        let result = session.settings.set(IN_PROPORTION, !in_proportion);
        session.report(result.map_err(Into::into));
    }
    widgets::tooltip(ui, IN_PROPORTION.label);
    ui.set_cursor_screen_pos(below);

    let Some((size, edited)) = change else { return };
    match Resize::to(session, size) {
        Ok(resize) => {
            edits::apply(session, &resize.name, edited, |edit| resize.apply(edit));
            if edited != Edited::Cancelled {
                resize.show(session);
            }
        }
        Err(error) => session.report(Err(error)),
    }
}
