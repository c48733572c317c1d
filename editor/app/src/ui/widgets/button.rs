//! Buttons, and the checkbox.

use imgui::Ui;
use longshot_session::Session;

use super::form::{hovered_a_while, tooltip};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::{probe, theme};

/// A button with a label, an icon, or both.
#[derive(Clone, Copy)]
pub struct Button<'a> {
    id: &'a str,
    label: &'a str,
    icon: Option<Icon>,
    width: Option<f32>,
    color: theme::Color,
    on: bool,
    enabled: bool,
}

impl<'a> Button<'a> {
    pub fn new(id: &'a str, label: &'a str) -> Self {
        Self { id, label, icon: None, width: None, color: theme::BUTTON, on: false, enabled: true }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn width(self, width: f32) -> Self {
        Self { width: Some(width), ..self }
    }

    /// The choice that a dialog expects.
    pub fn primary(self) -> Self {
        Self { color: theme::PRIMARY, ..self }
    }

    /// Has no background until the pointer is over it.
    pub(crate) fn flat(self) -> Self {
        Self { color: theme::CLEAR, ..self }
    }

    /// Shows it as switched on.
    pub(crate) fn on(self, on: bool) -> Self {
        Self { on, ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    fn content_width(&self, ui: &Ui) -> f32 {
        let icon = if self.label.is_empty() { theme::TEXT_SIZE } else { theme::TEXT_SIZE + 6.0 };
        self.icon.map_or(0.0, |_| icon) + paint::text_width(ui, self.label)
    }

    pub(crate) fn outer_width(&self, ui: &Ui) -> f32 {
        let fitted = if self.label.is_empty() { theme::FIELD_HEIGHT } else { self.content_width(ui) + 20.0 };
        self.width.unwrap_or(fitted).max(1.0)
    }

    /// True when clicked.
    pub fn show(self, ui: &Ui) -> bool {
        let _disabled = ui.begin_disabled(!self.enabled);
        let clicked = ui.invisible_button(self.id, [self.outer_width(ui), theme::FIELD_HEIGHT]);
        let (rect, hovered) = (Rect::of_item(ui), ui.is_item_hovered());
        probe::item(ui, self.id);
        paint::fill(ui, rect, if self.on { theme::SELECTED } else { self.color });
        if hovered && !ui.is_item_active() {
            paint::fill(ui, rect, theme::HOVER);
        }
        let quiet = self.color == theme::CLEAR && !hovered && !self.on;
        let ink = if quiet { theme::LABEL } else { theme::TEXT };
        let mut content = rect.inset(((rect.width() - self.content_width(ui)) / 2.0).max(2.0).floor(), 0.0);
        if let Some(icon) = self.icon {
            paint::icon(ui, content.cut_left(theme::TEXT_SIZE), ink, icon);
            content.cut_left(6.0);
        }
        paint::text(ui, content, ink, self.label);
        clicked
    }
}

/// A plain [`Button`]. True when clicked.
pub fn button(ui: &Ui, id: &str, label: &str) -> bool {
    Button::new(id, label).show(ui)
}

pub(crate) fn icon_button(ui: &Ui, id: &str, icon: Icon, help: &str) -> bool {
    let clicked = Button::new(id, "").icon(icon).flat().show(ui);
    tooltip(ui, help);
    clicked
}

/// A dialog's last line: buttons against the right edge. Gives the index of the one clicked.
pub fn button_row(ui: &Ui, buttons: &[Button<'_>]) -> Option<usize> {
    let width = |button: &Button<'_>| button.outer_width(ui).max(84.0);
    let total: f32 = buttons.iter().map(|button| width(button) + theme::PADDING).sum();
    let [x, y] = ui.cursor_pos();
    ui.set_cursor_pos([x + ui.content_region_avail()[0] - total + theme::PADDING, y + theme::PADDING]);
    let mut clicked = None;
    for (index, button) in buttons.iter().enumerate() {
        if index > 0 {
            ui.same_line_with_spacing(0.0, theme::PADDING);
        }
        clicked = button.width(width(button)).show(ui).then_some(index).or(clicked);
    }
    clicked
}

/// Makes `button` run a command, and show its state and help. Without that command there is no button.
pub fn command_button(ui: &Ui, session: &mut Session, command: &str, button: Button<'_>) {
    let Some(found) = session.commands.get(command) else { return };
    let on = found.is_checked(session).unwrap_or(button.on);
    let clicked = button.enabled(button.enabled && found.is_enabled(session)).on(on).show(ui);
    command_tip(ui, session, command);
    if clicked {
        session.invoke(command);
    }
}

/// Gives the last widget a tooltip with a command's name, keys and help.
pub(crate) fn command_tip(ui: &Ui, session: &Session, command: &str) {
    let Some(command) = session.commands.get(command).filter(|_| hovered_a_while(ui)) else { return };
    super::form::show_tooltip(ui, || {
        ui.text_colored(theme::BRIGHT, &command.label);
        ui.same_line_with_spacing(0.0, theme::PADDING);
        ui.text_colored(theme::ACCENT, session.keymap.label(&command.id));
        if !command.help.is_empty() {
            ui.text_colored(theme::LABEL, &command.help);
        }
        if let Some(why) = command.obstacle(session) {
            ui.text_colored(theme::WARNING, format!("Not available: {why}."));
        }
    });
}

/// `None` shows that the selected things differ. Gives the new state when clicked.
pub fn checkbox(ui: &Ui, id: &str, state: Option<bool>) -> Option<bool> {
    let clicked = ui.invisible_button(id, [18.0, theme::FIELD_HEIGHT]);
    probe::item(ui, id);
    let rect = Rect::of_item(ui).inset(0.0, 3.0);
    paint::fill(ui, rect, if state == Some(true) { theme::PRIMARY } else { theme::FIELD });
    match state {
        Some(true) => paint::icon(ui, rect, theme::BRIGHT, Icon::Check),
        Some(false) => paint::outline(ui, rect, theme::BUTTON_HOVERED),
        None => paint::fill_square(ui, rect.inset(4.0, 8.0), theme::LABEL),
    }
    if ui.is_item_hovered() {
        paint::fill(ui, rect, theme::HOVER);
    }
    clicked.then_some(state != Some(true))
}
