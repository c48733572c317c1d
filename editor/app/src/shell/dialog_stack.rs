//! Shows the open dialogs, each over the one before.

use imgui::{Key, StyleVar, Ui, WindowFlags};
use longshot_session::Session;

use crate::ui::paint::Rect;
use crate::ui::parts::Dialog;
use crate::ui::{native, probe, widgets};

const DIMMING_SECONDS: f32 = 0.25;

#[derive(Default)]
pub(super) struct DialogStack {
    open: Vec<&'static str>,
    /// Whether something in the top dialog would have used Escape, as of the last frame.
    escape_is_taken: bool,
    /// How long ImGui still needs frames for, to dim what is behind.
    dimming: f32,
}

impl DialogStack {
    pub(super) fn open(&mut self, id: &'static str) {
        if !self.open.contains(&id) {
            self.open.push(id);
            self.dimming = DIMMING_SECONDS;
        }
    }

    pub(super) fn draw(&mut self, ui: &Ui, session: &mut Session, dialogs: &mut [Dialog]) {
        self.open.retain(|id| dialogs.iter().any(|dialog| dialog.id == *id));
        self.draw_from(0, ui, session, dialogs);
        if self.dimming > 0.0 {
            // The first frame's time was spent asleep, before the dialog.
            self.dimming -= ui.io().delta_time.min(DIMMING_SECONDS / 3.0);
            session.request_frame();
        }
    }

    fn draw_from(&mut self, level: usize, ui: &Ui, session: &mut Session, dialogs: &mut [Dialog]) {
        let Some(dialog) = dialogs.iter_mut().find(|dialog| self.open.get(level) == Some(&dialog.id)) else {
            return;
        };
        let screen = ui.io().display_size;
        native::place_next_window(ui, [screen[0] / 2.0, screen[1] * 0.46], [0.5; 2]);
        native::size_next_window(
            ui,
            [dialog.size[0].min(screen[0] - 32.0), dialog.size[1].min(screen[1] * 0.88)],
        );
        ui.open_popup(dialog.id);
        let style = [StyleVar::WindowPadding([16.0; 2]), StyleVar::WindowBorderSize(1.0)]
            .map(|v| ui.push_style_var(v));
        let flags = WindowFlags::NO_TITLE_BAR
            | WindowFlags::NO_RESIZE
            | WindowFlags::NO_MOVE
            | WindowFlags::NO_SAVED_SETTINGS;
        let popup = ui.modal_popup_config(dialog.id).flags(flags).begin_popup();
        drop(style);
        let Some(_popup) = popup else { return };
        probe::record(format_args!("dialog:{}", dialog.id), Rect::new(ui.window_pos(), ui.window_size()));

        let mut stays = dialog.title.is_empty() || widgets::dialog_heading(ui, dialog.title);
        stays &= (dialog.draw)(ui, session);
        if level + 1 == self.open.len() {
            stays &= self.escape_is_taken || !ui.is_key_pressed_no_repeat(Key::Escape);
            self.escape_is_taken = ui.is_any_item_active()
                || native::inner_popup_open(ui)
                || session.keymap.listening().is_some();
        }
        if stays {
            self.draw_from(level + 1, ui, session, dialogs);
        } else {
            self.open.remove(level);
            session.keymap.stop_listening();
            ui.close_current_popup();
        }
    }
}
