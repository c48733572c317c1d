//! Saving beside the editor. The world keeps the state that is being saved; each frame copies a share of its
//! records, and other threads turn them into text and write it.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::time::Instant;

use longshot_ecs::{Moment, Record};
use longshot_scene::file::Reading;

use super::disk::{Stamp, not_saved};
use super::{DocumentError, autosave};
use crate::{CommandResult, Job, JobHandle, Purpose, Session};

/// The seconds of a frame that copying may take. Of a frame that is slow anyway, it takes a third.
const LEAST_SHARE: f64 = 0.006;
const MOST_SHARE: f64 = 0.05;
/// How far copying may run ahead of writing.
const PIECES_AHEAD: usize = 128;
/// A scene of up to this many entities is saved sooner than a script could make use of the time.
const SMALL_SCENE: usize = 20_000;

type Then = Box<dyn FnOnce(&mut Session, Result<(), DocumentError>) -> CommandResult>;

#[derive(Default)]
pub(crate) struct Saves {
    current: Option<Saving>,
    /// Those asked for meanwhile, each with whether it may overwrite.
    waiting: VecDeque<(PathBuf, bool, Then)>,
    /// How many were asked for, and why the last failed if it did.
    pub(crate) asked: u64,
    pub(crate) failure: Option<String>,
}

struct Saving {
    document: u64,
    path: PathBuf,
    is_small: bool,
    /// `None` once the writer has every record.
    copying: Option<Copying>,
    job: JobHandle,
    then: Then,
}

struct Copying {
    moment: Moment,
    reading: Reading,
    /// `None` ends the records. Without it, the writer leaves the file as it was.
    records: SyncSender<Option<Vec<Record>>>,
    /// A piece that the writer had no room for.
    unsent: Option<Option<Vec<Record>>>,
}

impl Session {
    /// Saves the scene as it is now, while editing goes on, and hands `then` the outcome in a later step. See
    /// [`Document::save_as`](super::Document::save_as). A refusal that can be told at once goes to `then` at once.
    pub fn start_save(
        &mut self,
        path: &Path,
        overwrite: bool,
        then: impl FnOnce(&mut Self, Result<(), DocumentError>) -> CommandResult + 'static,
    ) -> CommandResult {
        self.saves.asked += 1;
        if self.is_saving() {
            self.saves.waiting.push_back((path.into(), overwrite, Box::new(then)));
            return Ok(());
        }
        self.begin_save(path, overwrite, Box::new(then))
    }

    /// Whether a save has been started and has not ended.
    pub fn is_saving(&self) -> bool {
        self.saves.current.is_some()
    }

    /// The file that Save writes: that of the last save that is under way, which the document has yet to take.
    pub fn save_path(&self) -> Option<&Path> {
        let Saves { current, waiting, .. } = &self.saves;
        let last = waiting.back().map(|(path, ..)| path).or(current.as_ref().map(|saving| &saving.path));
        last.map(PathBuf::as_path).or(self.document.path())
    }

    /// Waits for every save that was started.
    pub fn finish_saving(&mut self) {
        while let Some(job) = self.saves.current.as_ref().map(|saving| saving.job.clone()) {
            self.copy_records(f64::INFINITY);
            if !self.finish_job(&job) {
                return;
            }
            self.note_if_writer_died();
        }
    }

    /// As [`finish_saving`](Self::finish_saving), unless the scene is so large that a script might want to go on.
    pub fn finish_short_saves(&mut self) {
        if self.saves.current.as_ref().is_some_and(|saving| saving.is_small) {
            self.finish_saving();
        }
    }

    /// Saves the authored scene, also during Play, and waits for that.
    pub fn save_as(&mut self, path: &Path, overwrite: bool) -> Result<(), DocumentError> {
        self.finish_saving();
        self.document.save_as(path, overwrite)?;
        self.note_saved();
        Ok(())
    }

    fn begin_save(&mut self, path: &Path, overwrite: bool, then: Then) -> CommandResult {
        let save = match self.document.begin_save(path, overwrite) {
            Ok(save) => save,
            Err(refusal) => {
                self.saves.failure = Some(refusal.to_string());
                return then(self, Err(refusal));
            }
        };
        let (path, (records, pieces)) = (save.path.clone(), mpsc::sync_channel(PIECES_AHEAD));
        let write = move |_: &_| {
            let receive =
                move || pieces.recv().map_err(|_| io::Error::other("saving was broken off")).transpose();
            // These threads wait for records, so they must be nobody else's.
            let threads =
                rayon::ThreadPoolBuilder::new().thread_name(|index| format!("save {index}")).build();
            let threads = threads.map_err(io::Error::other).map_err(not_saved(&save.path))?;
            threads.install(|| save.write(std::iter::from_fn(receive).fuse()))
        };
        let label = format!("Saving {}", super::title_of(Some(&path)));
        self.notify(format!("{label}…"));
        let job = Job::new(label, Purpose::Write).unlisted().on_own_thread();
        let job = self.start_job(job, write, Self::end_save);
        let document = &mut self.document;
        let moment = match &document.running {
            Some(running) => document.scene.world_mut().keep_also(&running.moment),
            None => document.scene.world_mut().keep(),
        };
        let copying = Some(Copying { moment, reading: Reading::default(), records, unsent: None });
        let is_small = document.world().len() <= SMALL_SCENE;
        self.saves.current = Some(Saving { document: document.id, path, is_small, copying, job, then });
        Ok(())
    }

    fn copy_records(&mut self, seconds: f64) {
        let Some(Saving { copying: slot, document, .. }) = &mut self.saves.current else { return };
        let Some(Copying { moment, reading, records, unsent }) = slot else { return };
        if *document != self.document.id {
            return *slot = None;
        }
        let (start, authored) = (Instant::now(), self.document.world().authored(Some(moment)));
        while start.elapsed().as_secs_f64() < seconds {
            let copy = |ids: Vec<_>| ids.into_iter().filter_map(|id| authored.record(id)).collect();
            let piece = unsent.take().unwrap_or_else(|| reading.next_ids(authored).map(copy));
            let is_last = piece.is_none();
            let sent = match piece {
                Some(piece) if piece.is_empty() => continue,
                piece if seconds.is_finite() => records.try_send(piece),
                piece => records.send(piece).map_err(TrySendError::from),
            };
            match sent {
                Ok(()) if !is_last => {}
                Err(TrySendError::Full(piece)) => {
                    *unsent = Some(piece);
                    break;
                }
                _ => return self.stop_copying(),
            }
        }
        self.request_frame();
    }

    fn stop_copying(&mut self) {
        if let Some(saving) = &mut self.saves.current
            && let Some(Copying { moment, .. }) = saving.copying.take()
            && saving.document == self.document.id
        {
            self.document.scene.world_mut().release(moment);
        }
    }

    fn end_save(&mut self, outcome: Result<Stamp, DocumentError>) -> CommandResult {
        self.stop_copying();
        let Some(Saving { document, path, then, .. }) = self.saves.current.take() else { return Ok(()) };
        let outcome = outcome.map(|stamp| {
            if document == self.document.id {
                let backlog = self.document.unjournalled.take();
                self.document.end_save(path, stamp);
                // No journal can start during the next save, so the one that there is goes on until that ends.
                if self.document.is_unsaved() && !self.saves.waiting.is_empty() {
                    self.document.unjournalled = backlog;
                } else {
                    self.note_saved();
                }
            }
        });
        self.saves.failure = outcome.as_ref().err().map(ToString::to_string);
        while !self.is_saving()
            && let Some((path, overwrite, then)) = self.saves.waiting.pop_front()
        {
            let begun = self.begin_save(&path, overwrite, then);
            self.report(begun);
        }
        then(self, outcome)
    }

    /// A job that panics gives no result.
    fn note_if_writer_died(&mut self) {
        if let Some(saving) = self.saves.current.as_ref().filter(|saving| saving.job.has_ended()) {
            let failure = not_saved(&saving.path)(io::Error::other("a component could not be written"));
            let ended = self.end_save(Err(failure));
            self.report(ended);
        }
    }

    fn note_saved(&mut self) {
        autosave::start_over(self);
        self.notify(format!("Saved {}", self.document.title()));
    }

    /// For an editor that is ending: whatever was to follow a save is dropped. Returns whether all went well.
    pub(super) fn finish_saving_for_exit(&mut self) -> bool {
        let Saves { current, waiting, .. } = &mut self.saves;
        let Some(current) = current else { return true };
        for then in waiting.iter_mut().map(|(.., then)| then).chain([&mut current.then]) {
            *then = Box::new(|_, outcome| Ok(outcome?));
        }
        self.finish_saving();
        self.saves.failure.is_none()
    }
}

pub(super) fn step(session: &mut Session, dt: f64) {
    session.copy_records((dt / 3.0).clamp(LEAST_SHARE, MOST_SHARE));
    session.note_if_writer_died();
}
