//! Asks the user for files: with the desktop's own dialog where there is one, else with the built-in browser.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use longshot_session::{CommandResult, Request, Session, Setting};

const NATIVE: Setting<bool> = Setting::flag("files.native_dialogs", "Use the desktop's dialogs", true)
    .help("Where the desktop has none, the built-in one is used anyway.");
const LAST_FOLDER: Setting<String> = Setting::text("files.last_folder", "Last folder", "").hidden();
/// The desktop reports a dialog that failed to open as a cancelled one, but nobody cancels this quickly.
const TOO_QUICK: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Open,
    OpenMany,
    Save,
    Folder,
}

/// What to ask for.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub(super) title: &'static str,
    pub(super) mode: Mode,
    /// The name of the kind of file, and its endings without the first dot; with none, any file will do.
    pub(super) kind: (&'static str, Vec<&'static str>),
    pub(super) folder: PathBuf,
    pub(super) name: String,
}

impl Choice {
    pub(crate) fn open(title: &'static str) -> Self {
        Self {
            title,
            mode: Mode::Open,
            kind: ("All files", Vec::new()),
            folder: PathBuf::new(),
            name: String::new(),
        }
    }

    /// A file to write, at first called `name`. A name without one of the endings is given the first.
    pub(crate) fn save(title: &'static str, name: impl Into<String>) -> Self {
        Self { mode: Mode::Save, name: name.into(), ..Self::open(title) }
    }

    pub(crate) fn folder(title: &'static str) -> Self {
        Self { mode: Mode::Folder, ..Self::open(title) }
    }

    pub(crate) fn of(self, kind: &'static str, endings: &[&'static str]) -> Self {
        Self { kind: (kind, endings.into()), ..self }
    }

    pub(super) fn accepts(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.kind.1.is_empty() || self.kind.1.iter().any(|ending| name.ends_with(&format!(".{ending}")))
    }

    /// A path to save to, with its ending made good: `a` and `a.json` both become `a.scene.json`.
    pub(super) fn completed(&self, path: &Path) -> PathBuf {
        match self
            .kind
            .1
            .first()
            .filter(|_| self.mode == Mode::Save && !self.accepts(&path.to_string_lossy()))
        {
            Some(ending) if path.extension() == Path::new(ending).extension() && ending.contains('.') => {
                path.with_extension("").with_added_extension(ending)
            }
            Some(ending) => path.with_added_extension(ending),
            None => path.into(),
        }
    }
}

type Then = Box<dyn FnOnce(&mut Session, Vec<PathBuf>) -> CommandResult>;

/// The one question that is open.
#[derive(Default)]
pub(super) struct Chooser {
    pub(super) asked: Option<(Choice, Then)>,
    native: Option<(mpsc::Receiver<Vec<PathBuf>>, Instant)>,
}

pub(super) fn add_to(session: &mut Session) {
    session.add_state(Chooser::default());
    session.settings.declare(&NATIVE);
    session.settings.declare(&LAST_FOLDER);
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
    if session.state::<Chooser>().native.is_some() {
        return session.notify("Another file dialog is still open");
    }
    session.state_mut::<Chooser>().asked = Some((choice, then));
    session.ask(Request::Dialog(START));
}

/// The request on which a window, if there is one, calls [`start`].
pub(super) const START: &str = "choose a file";

pub(super) fn start(session: &mut Session) {
    let choice = session.state::<Chooser>().asked.as_ref().map(|(choice, _)| choice.clone());
    let Some(choice) = choice.filter(|_| session.settings.flag(NATIVE) && desktop_has_dialogs()) else {
        return session.ask(Request::Dialog(super::browser::DIALOG));
    };
    let ((sender, receiver), waker) = (mpsc::channel(), session.waker());
    session.state_mut::<Chooser>().native = Some((receiver, Instant::now()));
    std::thread::spawn(move || {
        // The editor may have quit meanwhile.
        let _ = sender.send(show_native(&choice));
        waker.wake();
    });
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

/// Takes the answer of the desktop's dialog, if it has come.
pub(super) fn poll(session: &mut Session) {
    let chooser = session.state_mut::<Chooser>();
    let Some((receiver, started)) = &chooser.native else { return };
    let paths = match receiver.try_recv() {
        Err(mpsc::TryRecvError::Empty) => return,
        answer => answer.unwrap_or_default(),
    };
    let failed = paths.is_empty() && started.elapsed() < TOO_QUICK;
    chooser.native = None;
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
    let asked = session.state_mut::<Chooser>().asked.take();
    let (Some((choice, then)), Some(folder)) = (asked, paths.first().and_then(|path| path.parent())) else {
        return;
    };
    let remembered = session.settings.set(LAST_FOLDER, folder.to_string_lossy()).map_err(Into::into);
    let result =
        remembered.and_then(|()| then(session, paths.iter().map(|path| choice.completed(path)).collect()));
    session.report(result);
    session.request_frame();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_to_save_under_gets_its_ending_once() {
        let scene = Choice::save("", "").of("Scenes", &["scene.json"]);
        for (typed, saved) in
            [("a", "a.scene.json"), ("v1.2.json", "v1.2.scene.json"), ("A.SCENE.JSON", "A.SCENE.JSON")]
        {
            assert_eq!(scene.completed(Path::new(typed)), Path::new(saved));
        }
        let model = Choice::save("", "").of("glTF", &["glb", "gltf"]);
        assert_eq!(
            ["a", "a.gltf"].map(|typed| model.completed(Path::new(typed))),
            ["a.glb", "a.gltf"].map(PathBuf::from)
        );
    }
}
