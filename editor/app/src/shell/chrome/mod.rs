//! What frames the dock: the menu bar, the toolbar and the status bar; and the first run's welcome card.

mod status_bar;
mod toolbar;
pub(super) mod welcome;

use imgui::{Direction, StyleColor, StyleVar, Ui};
use longshot_session::Session;

use crate::menus;
use crate::ui::parts::Parts;
use crate::ui::{native, theme};

pub(super) fn draw(ui: &Ui, session: &mut Session, parts: &mut Parts, background: theme::Color) {
    menus::draw(ui, session);
    let _background = ui.push_style_color(StyleColor::WindowBg, background);
    let _style = [StyleVar::WindowPadding([theme::PADDING, 2.0]), StyleVar::WindowRounding(0.0)]
        .map(|v| ui.push_style_var(v));
    native::side_bar(ui, "Toolbar", Direction::Up, toolbar::HEIGHT, || {
        toolbar::draw(ui, session, &parts.workspaces)
    });
    native::side_bar(ui, "Status", Direction::Down, status_bar::HEIGHT, || {
        status_bar::draw(ui, session, &mut parts.status)
    });
}
