//! Importing, exporting, collecting and relinking, which run in the background.

use imgui::Ui;
use longshot_ecs::AssetRef;
use longshot_formats::Formats;
use longshot_scene::asset::{Reading, Stated};
use longshot_session::{Command, Request, Session};

use super::{choose, choose_many, stem};
use crate::App;
use crate::ui::file_choice::Choice;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::parts::Dialog;
use crate::ui::widgets::{self, Button};
use crate::ui::{reading, theme};

const IMPORT_AS: &str = "import_as";

pub(super) fn add_to(app: &mut App) {
    let mut how = Reading::default();
    app.add_dialog(
        Dialog::new(IMPORT_AS, "Import Models As", move |ui, session| import_as(&mut how, ui, session))
            .size(420.0, 0.0),
    );
    // The formats are known only once every plugin has run.
    app.add_setup(|session| {
        for command in commands(&session.document.formats()) {
            session.commands.add(command.menu("File").group(20));
        }
    });
}

fn commands(formats: &Formats) -> Vec<Command> {
    let import = asking("import_models", "Import Models…", import)
        .keys(&["Ctrl+I"])
        .help(format!("Add {} files to the scene.", one_of(&formats.import_names())));
    let import_as =
        asking("import_models_as", "Import Models As…", |session| session.ask(Request::Dialog(IMPORT_AS)))
            .help("Add files that do not say which way is up or what their unit is, such as OBJ and STL.");
    let mut commands = vec![import, import_as];
    for exporter in formats.exporters() {
        let (name, endings) = (exporter.name(), exporter.extensions());
        let id = format!("export_{}", name.to_lowercase().replace(' ', "_"));
        let command =
            asking(&id, &format!("Export {name}…"), move |session| export(session, name, endings))
                .help(format!("Write the scene as one .{} file.", endings.join(" or .")));
        let is_first = name == formats.exporters()[0].name();
        commands.push(if is_first { command.keys(&["Ctrl+Shift+E"]) } else { command });
    }
    let collect = asking("collect", "Collect into a Folder…", collect);
    commands.push(collect.help("Copy the scene and every file that it uses into one folder."));
    commands
}

fn asking(id: &str, label: &str, ask: impl Fn(&mut Session) + 'static) -> Command {
    Command::new(id, label, move |session: &mut Session| {
        ask(session);
        Ok(())
    })
}

fn one_of(names: &[&str]) -> String {
    match names {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => names.concat(),
    }
}

fn of_models(session: &Session, title: &'static str) -> Choice {
    Choice::open(title).of("Models", &session.document.formats().import_extensions())
}

fn import(session: &mut Session) {
    let choice = of_models(session, "Import Models");
    choose_many(session, choice, |session, paths| {
        session.import(paths, None);
        Ok(())
    });
}

fn import_as(how: &mut Reading, ui: &Ui, session: &mut Session) -> bool {
    reading::rows(ui, IMPORT_AS, how, Stated::default(), &[]);
    widgets::note(
        ui,
        "For files that do not say, such as OBJ, STL and PLY. The Inspector can change both later.",
    );
    let buttons =
        [Button::new("dialog/cancel", "Cancel"), Button::new("dialog/choose", "Choose Files…").primary()];
    let pressed = widgets::button_row(ui, &buttons);
    if pressed == Some(1) {
        let (choice, how) = (of_models(session, "Import Models"), how.clone());
        choose_many(session, choice, move |session, paths| {
            session.import_as(paths, None, &how);
            Ok(())
        });
    }
    pressed.is_none()
}

fn export(session: &mut Session, kind: &'static str, endings: &[&'static str]) {
    let name = format!("{} export.{}", stem(session), endings.first().unwrap_or(&""));
    choose(session, Choice::save("Export", name).of(kind, endings), |session, path| {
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
    let choice = of_models(session, "Relink Model");
    choose(session, choice, move |session, new| session.relink(&old, new));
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
