//! Everything that the window does about files: choosing them, opening and saving, and the questions on the way.

mod browser;
mod chooser;
mod models;
mod prompts;
mod recent;

use std::path::{Path, PathBuf};

use longshot_formats::NamedScene;
use longshot_scene::components::{Backdrop, Environment};
use longshot_session::document::DocumentError;
use longshot_session::{Command, CommandResult, Request, Session, State};

pub(crate) use self::chooser::{choose, choose_many};
pub(super) use self::models::relink;
pub(super) use self::recent::{follow as note_recent, menu as recent_menu};
use crate::App;
use crate::ui::file_choice::Choice;
use crate::ui::owner::Owner;
use crate::ui::parts::{Dialog, asking, keeping};
use crate::ui::widgets::Edited;
pub(crate) use recent::RECENT;

pub(super) const OPEN: &str = "open";
const SCENE_ENDING: &str = "scene.json";

/// Something that would lose unsaved work.
#[derive(Clone)]
enum Leaving {
    New,
    Open(PathBuf),
    Recover(longshot_session::document::Recovery),
    Quit,
}

#[derive(Default)]
pub(crate) struct Files {
    /// What the user was doing when asked about unsaved work. It goes ahead once that is saved.
    pending: Option<Leaving>,
    awaits_save: bool,
    /// Why the last save or open failed, and its file.
    failure: (String, PathBuf),
    /// The document's file, as the list of recent ones last heard of it.
    noted: Option<PathBuf>,
    /// Whether the user has quit, and answered any question about unsaved work.
    pub(crate) has_quit: bool,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_dialog(Dialog::new(browser::DIALOG, "", keeping(browser::draw)).size(720.0, 500.0))
        .add_status(models::draw_progress)
        .add_setting(RECENT);
    let files = app.shared();
    prompts::add_to(app, files);
    chooser::add_to(app);
    models::add_to(app);
    app.add_step(move |session, _| {
        if session[files].awaits_save {
            report(session, |session| ask_or_go_ahead(session, files));
        }
    });
    let quit = asking("quit", "Quit", Request::Quit);
    let revert = Command::new("revert", "Revert to Saved", move |session: &mut Session| {
        let path = session.document.source().ok_or("The scene has no file")?.to_owned();
        leave(session, files, Leaving::Open(path))
    });
    app.add_command(
        revert
            .menu("File")
            .group(10)
            .needs(|session| session.document.source().is_some(), "the scene has no file"),
    );
    app.add_command(quit.menu("File").group(90).keys(&["Ctrl+Q"]));
    app.add_setup(move |session| {
        for &NamedScene { name, title, .. } in session.document.formats().scenes() {
            let run = move |session: &mut Session| open(session, files, Path::new(name));
            let command = Command::new(format!("open_{name}"), format!("Example: {title}"), run);
            session.commands.add(command.menu("File/New from Example"));
        }
    });
}

/// With a window, a failed save is too grave for the status bar alone.
pub(super) fn prompt_on_failed_saves(session: &mut Session, files: State<Files>) {
    let Some(plain) = session.commands.get("save") else { return };
    let prompting = Command::new("save", &plain.label, move |session: &mut Session| {
        session[files].pending = None;
        save(session, files)
    });
    session.commands.add(prompting.menu(&plain.menu).group(plain.group).keys(&["Ctrl+S"]));
}

/// Takes the requests for dialogs that are more than one window. False for any other.
pub(super) fn answer(session: &mut Session, files: State<Files>, dialog: &str) -> bool {
    match dialog {
        chooser::START => chooser::start(session),
        "confirm_new" => report(session, |session| leave(session, files, Leaving::New)),
        "save_as" => {
            session[files].pending = None;
            save_as(session, files);
        }
        OPEN => {
            let endings = [vec![SCENE_ENDING], session.document.formats().import_extensions()].concat();
            choose(session, Choice::open("Open").of("Scenes and models", &endings), move |session, path| {
                open(session, files, path)
            });
        }
        _ => return false,
    }
    true
}

fn report(session: &mut Session, act: impl FnOnce(&mut Session) -> CommandResult) {
    let result = act(session);
    session.report(result);
}

pub(super) fn offer_recovery(session: &mut Session) {
    if !session.recoverable().is_empty() {
        session.ask(Request::Dialog(prompts::RECOVER));
    }
}

pub(super) fn quit(session: &mut Session, files: State<Files>) {
    report(session, |session| leave(session, files, Leaving::Quit));
}

pub(super) fn open_for_user(session: &mut Session, files: State<Files>, path: &Path) {
    report(session, |session| open(session, files, path));
}

fn open(session: &mut Session, files: State<Files>, path: &Path) -> CommandResult {
    leave(session, files, Leaving::Open(path.into()))
}

/// Goes ahead, after asking about unsaved work if there is any.
fn leave(session: &mut Session, files: State<Files>, leaving: Leaving) -> CommandResult {
    session[files].pending = Some(leaving);
    ask_or_go_ahead(session, files)
}

/// While a save is under way this waits, and a later step comes back to it.
fn ask_or_go_ahead(session: &mut Session, files: State<Files>) -> CommandResult {
    session[files].awaits_save = session.is_saving();
    if session[files].pending.is_none() || session.is_saving() {
        return Ok(());
    } else if !session.document.is_unsaved() {
        return go_ahead(session, files);
    }
    session.ask(Request::Dialog(prompts::UNSAVED));
    Ok(())
}

fn go_ahead(session: &mut Session, files: State<Files>) -> CommandResult {
    match session[files].pending.take() {
        Some(Leaving::New) => session.new_scene(),
        Some(Leaving::Open(path)) => session.open(&path).inspect_err(|error| {
            session[files].failure = (error.to_string(), path.clone());
            session.ask(Request::Dialog(prompts::NOT_OPENED));
        })?,
        Some(Leaving::Recover(recovery)) => session.recover(&recovery)?,
        Some(Leaving::Quit) => session[files].has_quit = true,
        None => {}
    }
    session.request_frame();
    Ok(())
}

fn save(session: &mut Session, files: State<Files>) -> CommandResult {
    match session.save_path().map(Path::to_owned) {
        Some(path) => return save_to(session, files, &path, false),
        None => save_as(session, files),
    }
    Ok(())
}

fn save_as(session: &mut Session, files: State<Files>) {
    let name = format!("{}.{SCENE_ENDING}", stem(session));
    // The dialog has asked about replacing the file.
    choose(session, Choice::save("Save Scene As", name).of("Scenes", &[SCENE_ENDING]), move |s, path| {
        save_to(s, files, path, true)
    });
}

/// The document's name without its ending, for the files that are made from it.
pub(crate) fn stem(session: &Session) -> String {
    let title = session.document.title();
    let stem = title.rsplit_once('.').map_or(&*title, |(stem, _)| stem);
    stem.strip_suffix(".scene").unwrap_or(stem).into()
}

fn save_to(session: &mut Session, files: State<Files>, path: &Path, overwrite: bool) -> CommandResult {
    let to = path.to_owned();
    session.start_save(path, overwrite, move |session, outcome| {
        let Err(error) = outcome else { return ask_or_go_ahead(session, files) };
        (session[files].failure, session[files].awaits_save) = ((error.to_string(), to), false);
        let changed = matches!(error, DocumentError::ChangedOnDisk { .. });
        session.ask(Request::Dialog(if changed { prompts::OVERWRITE } else { prompts::FAILED }));
        Err(error.into())
    })
}

pub(crate) fn sky_choice() -> Choice {
    Choice::open("Choose a Sky").of("Skies", &["hdr", "exr"])
}

pub(crate) fn sound_choice(_: &Session) -> Choice {
    Choice::open("Choose a Sound").of("Sounds", longshot_formats::SOUND_EXTENSIONS)
}

/// Opens a dropped scene, imports dropped models and materials, puts a dropped sky up, and adds a sound to the film.
pub(super) fn take_dropped(ui: &imgui::Ui, session: &mut Session, files: State<Files>, paths: Vec<PathBuf>) {
    let formats = session.document.formats();
    let is_model = |path: &PathBuf| formats.imports(path) && !formats.is_archive_without_models(path);
    let (models, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_model);
    let (maps, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|path| longshot_formats::materials::is_source(path));
    // Pictures that come with a model are its own.
    if !models.is_empty() {
        session.import(models, None);
    } else if !maps.is_empty() {
        let imported =
            longshot_session::materials::import(session, maps, crate::ui::pointer::spot(ui, session));
        session.report(imported);
    }
    let is_sky = |path: &Path| sky_choice().accepts(&path.to_string_lossy());
    for path in others {
        if longshot_scene::file::is_scene(&path) {
            open_for_user(session, files, &path);
        } else if is_sky(&path) {
            Owner::of_scene::<Environment>(session).update(
                session,
                "Set the backdrop",
                Edited::Done,
                |sky: &mut Environment| {
                    (sky.backdrop, sky.file_exposure) = (Backdrop::File, Some(100.0));
                    sky.file = Some(longshot_ecs::AssetRef::new(&path));
                },
            );
        } else if sound_choice(session).accepts(&path.to_string_lossy()) {
            let added = crate::film::sound::add(session, &path);
            session.report(added);
        } else {
            session.report(Err(format!(
                "{} is not a scene, a model, a picture, a sound or a sky",
                path.display()
            )
            .into()));
        }
    }
}
