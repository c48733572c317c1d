//! A scene being edited: its history, its file, and keeping unsaved work safe.

mod autosave;
mod commands;
mod disk;
mod follow_up;
mod history;
mod journal;
#[cfg(test)]
mod released;
mod running;
mod saving;
#[cfg(test)]
mod tests;
mod unasked;
mod unrecorded;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use longshot_ecs::{Edit, Entity, Result, Schedule, Undo, World};
use longshot_formats::NamedScene;
use longshot_scene::asset::Handle;
use longshot_scene::frame::Delta;
use longshot_scene::{Extractor, Scene, Stage};

pub(crate) use self::autosave::Autosave;
pub(crate) use self::commands::register;
use self::disk::Stamp;
pub use self::disk::{DocumentError, write_scene};
pub use self::follow_up::FollowUp;
use self::history::History;
pub use self::journal::Recovery;
pub(crate) use self::saving::Saves;

/// A scene with its undo history. The world changes only through [`edit`](Self::edit) and
/// [`amend`](Self::amend), after each of which the scene's derived data is up to date, and in two named ways that
/// are no undo step: a model's reload and a tick of Play.
pub struct Document {
    id: u64,
    scene: Scene,
    history: History,
    /// The step that a drag is adding to.
    open_step: Option<(String, Undo)>,
    /// The scene or model that it came from, or was last saved to.
    source: Option<PathBuf>,
    /// How the scene file looked when it was last read or written.
    stamp: Option<Stamp>,
    /// The copies written since it was opened or given another name, and how each looked then.
    copies: Vec<(PathBuf, Stamp)>,
    /// The named scene that it was opened as.
    named: Option<NamedScene>,
    /// What has changed since the journal last looked; `None` while there is no journal.
    unjournalled: Option<autosave::Backlog>,
    running: Option<running::Running>,
    /// The session's, which go on to its next document.
    pub(crate) systems: Schedule<Stage>,
}

impl Default for Document {
    fn default() -> Self {
        Self::new(Scene::new())
    }
}

impl Document {
    /// A document that has no file, no history and nothing unsaved.
    pub fn new(mut scene: Scene) -> Self {
        scene.update();
        scene.hold_side_files();
        Self {
            id: next_id(),
            scene,
            history: History::default(),
            open_step: None,
            source: None,
            stamp: None,
            copies: Vec::new(),
            named: None,
            unjournalled: None,
            running: None,
            systems: Schedule::default(),
        }
    }

    /// Different for every document of this process. Work done for another is stale.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene's own `E`, for a tool that keeps data in it. See [`Scene::extractor_mut`].
    pub fn extractor_mut<E: Extractor>(&mut self) -> Option<&mut E> {
        self.scene.extractor_mut()
    }

    /// Shows a tool's work in progress, outside the history. See [`Scene::preview`].
    pub fn preview<E: Extractor>(&mut self, entity: Entity, output: Handle<E::Output>) {
        self.scene.preview::<E>(entity, output);
    }

    /// Fills `delta` with what a renderer has not been told yet, or with everything if it starts `afresh`.
    pub fn take_delta(&mut self, delta: &mut Delta, afresh: bool) {
        if afresh {
            self.scene.resend();
        }
        self.scene.take_delta_into(delta);
    }

    pub fn world(&self) -> &World {
        self.scene.world()
    }

    /// The scene or model that it came from, or was last saved to.
    pub fn source(&self) -> Option<&Path> {
        self.source.as_deref()
    }

    /// The named scene that it is, until it is saved to a file.
    pub(crate) fn named(&self) -> Option<&NamedScene> {
        self.named.as_ref().filter(|_| self.source.is_none())
    }

    /// The file that Save writes. A model is never saved over.
    pub fn path(&self) -> Option<&Path> {
        self.source().filter(|_| self.stamp.is_some())
    }

    /// The name of its file, or `Untitled`.
    pub fn title(&self) -> String {
        self.named().map_or_else(|| title_of(self.source()), |named| named.title.into())
    }

    /// Whether it differs from what was last opened or saved.
    pub fn is_unsaved(&self) -> bool {
        !self.authored_history().is_at_saved()
            || self.authored_open_step().is_some_and(|undo| !undo.is_empty())
    }

    /// Runs `body` as one named step of the history. If it fails nothing changes, and if it writes nothing
    /// there is no step.
    pub fn edit<R>(&mut self, name: &str, body: impl FnOnce(&mut Edit<'_>) -> Result<R>) -> Result<R> {
        self.close_step_so_far();
        let (result, undo) = self.transact(body)?;
        self.history.push(name, undo);
        Ok(result)
    }

    /// Opens a step, such as a drag, that calls to [`amend`](Self::amend) add to.
    pub fn begin(&mut self, name: &str) {
        self.commit();
        self.open_step = Some((name.to_owned(), Undo::default()));
    }

    /// Whether a step has begun and is neither committed nor cancelled.
    pub fn has_open_step(&self) -> bool {
        self.open_step.is_some()
    }

    /// Adds what `body` writes to the open step. If it fails, only its own writes are rolled back.
    pub fn amend<R>(&mut self, body: impl FnOnce(&mut Edit<'_>) -> Result<R>) -> Result<R> {
        let (result, undo) = self.transact(body)?;
        match &mut self.open_step {
            Some((_, step)) => step.absorb(undo),
            None => self.history.push("Edit", undo),
        }
        Ok(result)
    }

    /// Puts the open step into the history.
    pub fn commit(&mut self) {
        self.close_step_so_far();
        self.open_step = None;
    }

    /// Takes the open step back, leaving the history as it was.
    pub fn cancel(&mut self) {
        if let Some((name, undo)) = self.open_step.take()
            && let Err(error) = self.replay(undo)
        {
            tracing::warn!("{name} could not be cancelled: {error}");
        }
    }

    /// Returns whether there was a step to undo.
    pub fn undo(&mut self) -> Result<bool> {
        self.commit();
        let Some(target) = self.steps_done().checked_sub(1) else { return Ok(false) };
        self.go_to_step(target).map(|()| true)
    }

    /// Returns whether there was a step to redo.
    pub fn redo(&mut self) -> Result<bool> {
        self.commit();
        if self.steps_done() == self.steps().len() {
            return Ok(false);
        }
        self.go_to_step(self.steps_done() + 1).map(|()| true)
    }

    /// The name of each step, oldest first, those that are undone included.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator {
        self.history.names()
    }

    /// The name of one of the [`steps`](Self::steps). O(1).
    pub fn step_name(&self, step: usize) -> Option<&str> {
        self.history.name(step)
    }

    /// How many of the [`steps`](Self::steps) are in effect.
    pub fn steps_done(&self) -> usize {
        self.history.done()
    }

    /// Undoes or redoes until this many steps are in effect.
    pub fn go_to_step(&mut self, done: usize) -> Result<()> {
        self.commit();
        let mut history = std::mem::take(&mut self.history);
        let outcome = history.go_to(done, |undo| self.replay(undo));
        self.history = history;
        outcome
    }

    fn authored_open_step(&self) -> Option<&Undo> {
        self.open_step.as_ref().filter(|_| !self.is_running()).map(|(_, undo)| undo)
    }

    fn close_step_so_far(&mut self) {
        if let Some((name, undo)) = &mut self.open_step {
            self.history.push(name, std::mem::take(undo));
        }
    }

    fn transact<R>(&mut self, body: impl FnOnce(&mut Edit<'_>) -> Result<R>) -> Result<(R, Undo)> {
        let (follow_ups, before) = (self.follow_ups(), self.world().change_cursor());
        let (result, undo) = self.write(body)?;
        let undo = follow_ups.into_iter().try_fold(undo, |undo, (_, after)| self.follow(after, undo))?;
        Ok((result, self.follow_with_systems(before, undo)?))
    }

    fn write<R>(&mut self, body: impl FnOnce(&mut Edit<'_>) -> Result<R>) -> Result<(R, Undo)> {
        let outcome = self.scene.world_mut().transaction(body);
        self.catch_up(outcome.as_ref().ok().map(|(_, undo)| undo));
        outcome
    }

    fn replay(&mut self, undo: Undo) -> Result<Undo> {
        let outcome = self.scene.world_mut().replay(undo);
        self.catch_up(outcome.as_ref().ok());
        outcome
    }

    /// Even a transaction that was rolled back can have replaced entities' handles.
    fn catch_up(&mut self, written: Option<&Undo>) {
        self.scene.update();
        let written = written.filter(|_| !self.is_running());
        if let Some((backlog, undo)) = self.unjournalled.as_mut().zip(written) {
            undo.touched(|touched| backlog.insert(touched));
        }
    }
}

fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn title_of(source: Option<&Path>) -> String {
    source
        .and_then(Path::file_name)
        .map_or_else(|| "Untitled".to_owned(), |name| name.to_string_lossy().into_owned())
}
