//! New, Open, Save, Undo and Redo, and what the session does for them.

use std::path::Path;

use longshot_formats::LoadOptions;
use longshot_scene::Scene;

use super::{Document, DocumentError, Recovery, autosave, saving};
use crate::{Command, CommandResult, Request, Session};

pub(crate) fn register(session: &mut Session) {
    session.hooks.step.push(saving::step);
    session.hooks.step.push(autosave::step);
    session.hooks.document_replaced.push(autosave::discard);
    session.hooks.shut_down.push(autosave::shut_down);

    let dialog = |id: &'static str| {
        move |session: &mut Session| {
            session.ask(Request::Dialog(id));
            Ok(())
        }
    };
    let commands = [
        Command::new("new", "New Scene", new).keys(&["Ctrl+N"]).menu("File"),
        Command::new("open", "Open…", dialog("open"))
            .keys(&["Ctrl+O"])
            .menu("File")
            .help("Open a scene or a model."),
        Command::new("recover", "Recover Unsaved Work", recover)
            .menu("File")
            .help("Bring back the edits of an editor that crashed or was killed."),
        Command::new("save", "Save", save).keys(&["Ctrl+S"]).menu("File").group(10),
        Command::new("save_as", "Save As…", dialog("save_as")).keys(&["Ctrl+Shift+S"]).menu("File").group(10),
        Command::new("undo", "Undo", |session| Ok(session.undo().map(drop)?))
            .keys(&["Ctrl+Z"])
            .menu("Edit")
            .needs(|session| session.active().steps_done() > 0, "there is nothing to undo"),
        Command::new("redo", "Redo", |session| Ok(session.redo().map(drop)?))
            .keys(&["Ctrl+Shift+Z", "Ctrl+Y"])
            .menu("Edit")
            .needs(
                |session| session.active().steps_done() < session.active().steps().len(),
                "nothing has been undone",
            ),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command));
}

fn new(session: &mut Session) -> CommandResult {
    if session.document.is_unsaved() {
        session.ask(Request::Dialog("confirm_new"));
    } else {
        session.new_scene();
    }
    Ok(())
}

fn save(session: &mut Session) -> CommandResult {
    let Some(path) = session.save_path().map(Path::to_owned) else {
        session.ask(Request::Dialog("save_as"));
        return Ok(());
    };
    session.start_save(&path, false, |session, outcome| {
        if matches!(outcome, Err(DocumentError::ChangedOnDisk { .. })) {
            session.ask(Request::Dialog("overwrite"));
        }
        Ok(outcome?)
    })
}

/// Asks only if there is a choice to make.
fn recover(session: &mut Session) -> CommandResult {
    match session.recoverable().as_slice() {
        [] => return Err("There is no unsaved work to recover".into()),
        [only] if !session.document.is_unsaved() => session.recover(only)?,
        _ => session.ask(Request::Dialog("recover")),
    }
    Ok(())
}

impl Session {
    /// Replaces the document by an empty one, without asking.
    pub fn new_scene(&mut self) {
        let registry = self.document.world().registry().clone();
        self.replace_document(Document::new(Scene::with_registry(registry).with_automatic_exposure()));
    }

    /// Replaces the document by a scene file, a model or a named scene, without asking.
    pub fn open(&mut self, path: &Path) -> Result<(), DocumentError> {
        // It may be the very file that is being written.
        self.finish_saving();
        let registry = self.document.world().registry().clone();
        let options = LoadOptions::cached_in(&self.folders.cache).read_as(&self.imports.reading);
        self.replace_document(Document::open(path, registry, &options)?);
        Ok(())
    }

    /// Replaces the document by recovered work, without asking.
    pub fn recover(&mut self, recovery: &Recovery) -> Result<(), DocumentError> {
        let registry = self.document.world().registry().clone();
        let mut recovery = recovery.clone();
        self.replace_document(recovery.open(registry, &LoadOptions::cached_in(&self.folders.cache))?);
        self.notices.post(recovery.notice());
        self.autosave.recovered = Some(recovery);
        Ok(())
    }

    /// Returns whether there was a step to undo.
    pub fn undo(&mut self) -> longshot_ecs::Result<bool> {
        let is_undone = self.active_mut().undo()?;
        if is_undone {
            self.announce_step("Undid", self.active().steps_done());
        }
        Ok(is_undone)
    }

    /// Returns whether there was a step to redo.
    pub fn redo(&mut self) -> longshot_ecs::Result<bool> {
        let is_redone = self.active_mut().redo()?;
        if is_redone {
            self.announce_step("Redid", self.active().steps_done() - 1);
        }
        Ok(is_redone)
    }

    fn announce_step(&mut self, verb: &str, step: usize) {
        self.notify(format!("{verb} {}", self.active().step_name(step).unwrap_or_default()));
    }
}
