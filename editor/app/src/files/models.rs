//! Importing, exporting, collecting and relinking, which run in the background.

use imgui::Ui;
use longshot_ecs::AssetRef;
use longshot_formats::MODEL_EXTENSIONS;
use longshot_session::{Command, Session};

use super::{choose, choose_many, stem};
use crate::App;
use crate::ui::file_choice::Choice;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::theme;
use crate::ui::widgets::{self, Button};

pub(super) fn add_to(app: &mut App) {
    let asking = |id, label, ask: fn(&mut Session)| {
        Command::new(id, label, move |session: &mut Session| {
            ask(session);
            Ok(())
        })
    };
    let commands = [
        asking("import_models", "Import Models…", import)
            .keys(&["Ctrl+I"])
            .help("Add glTF, FBX, OBJ, STL or PLY files to the scene."),
        asking("export_gltf", "Export glTF…", export)
            .keys(&["Ctrl+Shift+E"])
            .help("Write the scene as one .glb or .gltf file."),
        asking("collect", "Collect into a Folder…", collect)
            .help("Copy the scene and every file that it uses into one folder."),
    ];
    for command in commands {
        app.add_command(command.menu("File").group(20));
    }
}

fn import(session: &mut Session) {
    choose_many(session, Choice::open("Import Models").of("Models", MODEL_EXTENSIONS), |session, paths| {
        session.import(paths, None);
        Ok(())
    });
}

fn export(session: &mut Session) {
    let choice =
        Choice::save("Export glTF", format!("{} export.glb", stem(session))).of("glTF", &["glb", "gltf"]);
    choose(session, choice, |session, path| {
        session.export(path);
        Ok(())
    });
}

fn collect(session: &mut Session) {
    choose(session, Choice::folder("Collect into a Folder"), |session, folder| {
        session.collect(folder);
        Ok(())
    });
}

/// Asks for the file that is to take the place of the model at `old`.
pub(crate) fn relink(session: &mut Session, old: AssetRef) {
    choose(session, Choice::open("Relink Model").of("Models", MODEL_EXTENSIONS), move |session, new| {
        session.relink(&old, new)
    });
}

/// The status bar's progress bar for the oldest job, with a button that cancels them all.
pub(super) fn draw_progress(ui: &Ui, session: &mut Session) {
    let Some(job) = session.listed_jobs().next() else { return };
    let others = session.listed_jobs().count() - 1;
    ui.dummy([260.0, theme::FIELD_HEIGHT]);
    let bar = Rect::of_item(ui).inset(0.0, 2.0);
    paint::fill(ui, bar, theme::PANEL);
    paint::fill(ui, { bar }.cut_left(bar.width() * job.fraction()), theme::SELECTED);
    let label = if others > 0 { format!("{}, and {others} more", job.label()) } else { job.label().into() };
    paint::text(ui, bar.inset(theme::PADDING, 0.0), theme::TEXT, &label);
    ui.same_line_with_spacing(0.0, 2.0);
    widgets::command_button(
        ui,
        session,
        "cancel_file_jobs",
        Button::new("status/cancel", "").icon(Icon::Close).flat(),
    );
}
