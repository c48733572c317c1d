//! The dialogs that belong to no feature: the palette, the settings, the keys, and About.

pub(super) mod keys;
mod palette;
mod settings;

use imgui::Ui;
use longshot_session::{Request, Session};

use crate::App;
use crate::ui::parts::{Dialog, asking, keeping};
use crate::ui::widgets::{self, Button};

pub(crate) fn plugin(app: &mut App) {
    app.add_dialog(Dialog::new("palette", "", keeping(palette::draw)).size(600.0, 420.0))
        .add_dialog(Dialog::new("settings", "Settings", keeping(settings::draw)).size(860.0, 600.0))
        .add_dialog(Dialog::new("keys", "Keys", keeping(keys::draw_help)).size(1000.0, 640.0))
        .add_dialog(Dialog::new("about", "Longshot", about).size(420.0, 0.0));
    let dialog = |id, label, dialog| asking(id, label, Request::Dialog(dialog));
    let commands = [
        dialog("command_palette", "Command Palette…", "palette")
            .menu("Edit")
            .group(90)
            .keys(&["Ctrl+P", "F3"]),
        dialog("show_settings", "Settings…", "settings").menu("Edit").group(90).keys(&["Ctrl+,"]),
        dialog("show_keys", "Keys", "keys")
            .menu("Help")
            .keys(&["F1"])
            .help("Lists every key as it is bound now."),
        dialog("about", "About Longshot", "about").menu("Help").group(9),
    ];
    for command in commands {
        app.add_command(command);
    }
}

fn about(ui: &Ui, _: &mut Session) -> bool {
    ui.text_wrapped(env!("CARGO_PKG_DESCRIPTION"));
    ui.spacing();
    widgets::note(
        ui,
        concat!("Version ", env!("CARGO_PKG_VERSION"), ", under ", env!("CARGO_PKG_LICENSE"), "."),
    );
    widgets::note(ui, "Drawn with Dear ImGui, in the Inter and DejaVu fonts.");
    widgets::button_row(ui, &[Button::new("dialog/ok", "OK").primary()]).is_none()
}
