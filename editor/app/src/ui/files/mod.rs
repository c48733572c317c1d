//! Everything that the window does about files: choosing them, opening and saving, and the questions on the way.

mod browser;
mod chooser;
mod models;
mod prompts;
mod recent;

use std::path::{Path, PathBuf};

use longshot_formats::MODEL_EXTENSIONS;
use longshot_scene::components::{Backdrop, Environment};
use longshot_session::document::DocumentError;
use longshot_session::{Command, CommandResult, Request, Session};

pub(crate) use self::chooser::{Choice, choose, choose_many};
pub(super) use self::models::relink;
pub(super) use self::recent::menu as recent_menu;
use super::Registry;
use super::panels::environment;
use super::shell::asking;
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
struct Files {
    /// What the user was doing when asked about unsaved work. It goes ahead once that is saved.
    pending: Option<Leaving>,
    /// Why the last save or open failed, and its file.
    failure: (String, PathBuf),
    has_quit: bool,
}

pub(super) fn register(registry: &mut Registry) {
    registry.dialog(browser::DIALOG, "", browser::Browser::default(), browser::draw).size(720.0, 500.0);
    prompts::register(registry);
    registry.status(models::draw_progress);
}

pub(super) fn add_to(session: &mut Session) {
    session.add_state(Files::default());
    chooser::add_to(session);
    recent::add_to(session);
    models::add_to(session);
    let quit = asking("quit", "Quit", Request::Quit);
    let revert = Command::new("revert", "Revert to Saved", |session: &mut Session| {
        let path = session.document.source().ok_or("The scene has no file")?.to_owned();
        leave(session, Leaving::Open(path))
    });
    session.commands.add(
        revert
            .menu("File")
            .group(10)
            .needs(|session| session.document.source().is_some(), "the scene has no file"),
    );
    session.commands.add(quit.menu("File").group(90).keys(&["Ctrl+Q"]));
    let demo = Command::new("open_demo", "Open the Demo Scene", |session: &mut Session| {
        open(session, Path::new("demo"))
    });
    session.commands.add(demo.menu("Help").group(1));
}

/// With a window, a failed save is too grave for the status bar alone.
pub(super) fn prompt_on_failed_saves(session: &mut Session) {
    let Some(plain) = session.commands.get("save") else { return };
    let prompting = Command::new("save", &plain.label, |session: &mut Session| {
        session.state_mut::<Files>().pending = None;
        save(session)
    });
    session.commands.add(prompting.menu(&plain.menu).group(plain.group).keys(&["Ctrl+S"]));
}

/// Takes the requests for dialogs that are more than one window. False for any other.
pub(super) fn answer(session: &mut Session, dialog: &str) -> bool {
    match dialog {
        chooser::START => chooser::start(session),
        "confirm_new" => report(session, |session| leave(session, Leaving::New)),
        "save_as" => {
            session.state_mut::<Files>().pending = None;
            save_as(session);
        }
        OPEN => {
            let endings: Vec<_> = [SCENE_ENDING].iter().chain(MODEL_EXTENSIONS).copied().collect();
            choose(session, Choice::open("Open").of("Scenes and models", &endings), open);
        }
        _ => return false,
    }
    true
}

fn report(session: &mut Session, act: impl FnOnce(&mut Session) -> CommandResult) {
    let result = act(session);
    session.report(result);
}

pub(super) fn poll(session: &mut Session) {
    chooser::poll(session);
    recent::follow(session);
}

pub(super) fn offer_recovery(session: &mut Session) {
    if !session.recoverable().is_empty() {
        session.ask(Request::Dialog(prompts::RECOVER));
    }
}

pub(super) fn quit(session: &mut Session) {
    report(session, |session| leave(session, Leaving::Quit));
}

pub(super) fn has_quit(session: &Session) -> bool {
    session.state::<Files>().has_quit
}

fn open(session: &mut Session, path: &Path) -> CommandResult {
    leave(session, Leaving::Open(path.into()))
}

/// Goes ahead, after asking about unsaved work if there is any.
fn leave(session: &mut Session, leaving: Leaving) -> CommandResult {
    session.state_mut::<Files>().pending = Some(leaving);
    if !session.document.is_unsaved() {
        return go_ahead(session);
    }
    session.ask(Request::Dialog(prompts::UNSAVED));
    Ok(())
}

fn go_ahead(session: &mut Session) -> CommandResult {
    match session.state_mut::<Files>().pending.take() {
        Some(Leaving::New) => session.new_scene(),
        Some(Leaving::Open(path)) => session.open(&path).inspect_err(|error| {
            session.state_mut::<Files>().failure = (error.to_string(), path.clone());
            session.ask(Request::Dialog(prompts::NOT_OPENED));
        })?,
        Some(Leaving::Recover(recovery)) => session.recover(&recovery)?,
        Some(Leaving::Quit) => session.state_mut::<Files>().has_quit = true,
        None => {}
    }
    session.request_frame();
    Ok(())
}

fn save(session: &mut Session) -> CommandResult {
    match session.document.path().map(Path::to_owned) {
        Some(path) => return save_to(session, &path, false),
        None => save_as(session),
    }
    Ok(())
}

fn save_as(session: &mut Session) {
    let name = format!("{}.{SCENE_ENDING}", stem(session));
    // The dialog has asked about replacing the file.
    choose(session, Choice::save("Save Scene As", name).of("Scenes", &[SCENE_ENDING]), |s, path| {
        save_to(s, path, true)
    });
}

/// The document's name without its ending, for the files that are made from it.
pub(crate) fn stem(session: &Session) -> String {
    let title = session.document.title();
    let stem = title.rsplit_once('.').map_or(&*title, |(stem, _)| stem);
    stem.strip_suffix(".scene").unwrap_or(stem).into()
}

fn save_to(session: &mut Session, path: &Path, overwrite: bool) -> CommandResult {
    let Err(error) = session.save_as(path, overwrite) else { return go_ahead(session) };
    session.state_mut::<Files>().failure = (error.to_string(), path.into());
    let changed = matches!(error, DocumentError::ChangedOnDisk { .. });
    session.ask(Request::Dialog(if changed { prompts::OVERWRITE } else { prompts::FAILED }));
    Err(error.into())
}

/// Opens a dropped scene, imports dropped models, and puts a dropped sky up.
pub(super) fn take_dropped(session: &mut Session, paths: Vec<PathBuf>) {
    let (models, others): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| longshot_formats::is_model(path));
    if !models.is_empty() {
        session.import(models, None);
    }
    let is_sky = |path: &Path| Choice::open("").of("", &["hdr", "exr"]).accepts(&path.to_string_lossy());
    for path in others {
        if longshot_scene::file::is_scene(&path) {
            report(session, |session| open(session, &path));
        } else if is_sky(&path) {
            environment::change(session, "Set the backdrop", |sky: &mut Environment| {
                (sky.backdrop, sky.file_exposure) = (Backdrop::File, Some(100.0));
                sky.file = Some(longshot_ecs::AssetRef::new(&path));
            });
        } else {
            session.report(Err(format!("{} is not a scene, a model or a sky", path.display()).into()));
        }
    }
}
