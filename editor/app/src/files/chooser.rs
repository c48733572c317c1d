//! Asks the user for files: with the desktop's own dialog where there is one, else with the built-in browser.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use longshot_session::{CommandResult, Job, JobHandle, Purpose, Request, Session, Setting, State};

use crate::App;
use crate::ui::file_choice::{Choice, Mode};

const NATIVE: Setting<bool> = Setting::flag("files.native_dialogs", "Use the desktop's dialogs", true)
    .help("Where the desktop has none, the built-in one is used anyway.");
const LAST_FOLDER: Setting<String> = Setting::text("files.last_folder", "Last folder", "").hidden();
/// The desktop reports a dialog that failed to open as a cancelled one, but nobody cancels this quickly.
const TOO_QUICK: Duration = Duration::from_millis(400);

type Then = Box<dyn FnOnce(&mut Session, Vec<PathBuf>) -> CommandResult>;

/// The one question that is open.
#[derive(Default)]
pub(super) struct Chooser {
    pub(super) asked: Option<(Choice, Then)>,
    /// The desktop's dialog.
    native: Option<JobHandle>,
}

/// A button deep inside any panel may ask for a file, so the handle is not passed round.
pub(super) fn state() -> State<Chooser> {
    thread_local!(static STATE: State<Chooser> = State::default());
    STATE.with(|state| *state)
}

pub(super) fn add_to(app: &mut App) {
    app.add_setting(NATIVE).add_setting(LAST_FOLDER);
}

/// Asks for one file or folder. `then` runs in a later frame, unless the user cancels.
pub(crate) fn choose(
    session: &mut Session,
    choice: Choice,
    then: impl FnOnce(&mut Session, &Path) -> CommandResult + 'static,
) {
    ask(session, choice, Box::new(|session, paths| paths.first().map_or(Ok(()), |path| then(session, path))));
}

/// Like [`choose`], for any number of files to open.
pub(crate) fn choose_many(
    session: &mut Session,
    choice: Choice,
    then: impl FnOnce(&mut Session, Vec<PathBuf>) -> CommandResult + 'static,
) {
    ask(session, Choice { mode: Mode::OpenMany, ..choice }, Box::new(then));
}

fn ask(session: &mut Session, mut choice: Choice, then: Then) {
    let beside_scene = session.document.source().and_then(Path::parent).map(PathBuf::from);
    let last = Some(PathBuf::from(session.settings.text(LAST_FOLDER)));
    let preferred = if choice.mode == Mode::Save { [beside_scene, last] } else { [last, beside_scene] };
    let mut folders =
        preferred.into_iter().chain([std::env::current_dir().ok(), std::env::home_dir()]).flatten();
    choice.folder = folders.find(|folder| folder.is_dir()).unwrap_or_default();
    if session[state()].native.as_ref().is_some_and(|dialog| !dialog.has_ended()) {
        return session.notify("Another file dialog is still open");
    }
    session[state()].asked = Some((choice, then));
    session.ask(Request::Dialog(START));
}

/// The request on which a window, if there is one, calls [`start`].
pub(super) const START: &str = "choose a file";

pub(super) fn start(session: &mut Session) {
    let choice = session[state()].asked.as_ref().map(|(choice, _)| choice.clone());
    let Some(choice) = choice.filter(|_| session.settings.flag(NATIVE) && desktop_has_dialogs()) else {
        return session.ask(Request::Dialog(super::browser::DIALOG));
    };
    let dialog = session.start_job(
        Job::new("The file dialog", Purpose::Display).unlisted().on_own_thread(),
        move |_| {
            let started = Instant::now();
            Some(show_native(&choice)).filter(|paths| !paths.is_empty() || started.elapsed() >= TOO_QUICK)
        },
        |session, paths| {
            take_answer(session, paths);
            Ok(())
        },
    );
    session[state()].native = Some(dialog);
}

fn show_native(choice: &Choice) -> Vec<PathBuf> {
    let mut dialog = rfd::FileDialog::new().set_title(choice.title).set_directory(&choice.folder);
    if let (kind, endings @ [_, ..]) = (choice.kind.0, &choice.kind.1[..]) {
        let either_case: Vec<_> =
            endings.iter().flat_map(|ending| [ending.to_string(), ending.to_uppercase()]).collect();
        dialog = dialog.add_filter(kind, &either_case);
    }
    match choice.mode {
        Mode::Open => dialog.pick_file().into_iter().collect(),
        Mode::OpenMany => dialog.pick_files().unwrap_or_default(),
        Mode::Save => dialog.set_file_name(&choice.name).save_file().into_iter().collect(),
        Mode::Folder => dialog.pick_folder().into_iter().collect(),
    }
}

/// On Linux that takes a session bus with the desktop portal installed.
fn desktop_has_dialogs() -> bool {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let runtime_bus =
        variable("XDG_RUNTIME_DIR").is_some_and(|folder| Path::new(&folder).join("bus").exists());
    let data = variable("XDG_DATA_DIRS").unwrap_or_else(|| "/usr/local/share:/usr/share".into());
    let has_portal =
        |folder: PathBuf| folder.join("dbus-1/services/org.freedesktop.portal.Desktop.service").exists();
    cfg!(windows)
        || ((runtime_bus || variable("DBUS_SESSION_BUS_ADDRESS").is_some())
            && std::env::split_paths(&data).any(has_portal))
}

/// Takes the answer of the desktop's dialog, which is `None` if it did not open.
fn take_answer(session: &mut Session, answer: Option<Vec<PathBuf>>) {
    let (chooser, failed, paths) = (&mut session[state()], answer.is_none(), answer.unwrap_or_default());
    // The desktop asked about replacing the name as typed, not the one with its ending added.
    let replaced =
        chooser.asked.as_mut().zip(paths.first()).filter(|((choice, _), path)| {
            choice.completed(path) != **path && choice.completed(path).exists()
        });
    if let Some(((choice, _), path)) = replaced {
        choice.name = choice.completed(path).to_string_lossy().into();
    } else if !failed {
        return finish(session, paths);
    }
    session.ask(Request::Dialog(super::browser::DIALOG));
}

/// Answers the open question; with no paths, cancels it.
pub(super) fn finish(session: &mut Session, paths: Vec<PathBuf>) {
    let asked = session[state()].asked.take();
    let (Some((choice, then)), Some(folder)) = (asked, paths.first().and_then(|path| path.parent())) else {
        return;
    };
    let remembered = session.settings.set(LAST_FOLDER, folder.to_string_lossy()).map_err(Into::into);
    let result =
        remembered.and_then(|()| then(session, paths.iter().map(|path| choice.completed(path)).collect()));
    session.report(result);
    session.request_frame();
}
