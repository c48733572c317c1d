//! Work on files that runs beside the editor, and whose results are taken in between frames.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use glam::DVec3;
use longshot_formats::{Cause, Error, Progress};

use super::Prepared;
use crate::{Command, CommandResult, Notice, Session};

/// How often a progress bar is redrawn.
const REDRAW_SECONDS: f64 = 0.1;

/// Jobs have threads of their own, so that a frame's parallel work never queues behind a decoder.
static WORKERS: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    // A panic is reported through the job's channel, which it closes.
    rayon::ThreadPoolBuilder::new()
        .thread_name(|index| format!("files {index}"))
        .panic_handler(drop)
        .build()
        .ok()
});

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// For the document that was being edited.
    Import,
    /// For the authored document, and Play's copy of it.
    Reload,
    /// Finishes whatever happens to the document, and is waited for at exit.
    Write,
}

/// What a worker hands back.
pub(super) enum Outcome {
    Imported { models: Vec<Result<Prepared, Error>>, at: Option<DVec3> },
    Reloaded(Result<Prepared, Error>),
    Written { path: PathBuf, warnings: Result<Vec<String>, Error> },
}

/// An import, reload or export that is under way.
pub struct FileJob {
    label: String,
    kind: Kind,
    document: u64,
    /// One for each file. They are cancelled together.
    parts: Vec<Progress>,
    outcome: Receiver<Outcome>,
}

impl FileJob {
    /// Such as `Importing lamp.glb`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// From 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.parts.iter().map(Progress::fraction).sum::<f32>() / self.parts.len() as f32
    }

    /// Stops it soon, with nothing changed.
    pub fn cancel(&self) {
        self.parts.iter().for_each(Progress::cancel);
    }

    fn is_cancelled(&self) -> bool {
        self.parts.iter().any(Progress::is_cancelled)
    }
}

#[derive(Default)]
struct Jobs(Vec<FileJob>);

pub(super) fn register(session: &mut Session) {
    session.add_state(Jobs::default());
    session.hooks.step.push(|session, _| step(session));
    session.hooks.shut_down.push(|session| {
        for job in std::mem::take(session.state_mut::<Jobs>()).0 {
            if job.kind == Kind::Write { drop(job.outcome.recv()) } else { job.cancel() }
        }
    });
    let cancel = |session: &mut Session| {
        session.file_jobs().for_each(FileJob::cancel);
        session.notify("Cancelled");
        Ok(())
    };
    let cancel = Command::new("cancel_file_jobs", "Cancel Import or Export", cancel);
    session.commands.add(
        cancel.needs(|session| session.file_jobs().next().is_some(), "no file is being read or written"),
    );
}

impl Session {
    /// The imports, reloads and exports that are under way, oldest first.
    pub fn file_jobs(&self) -> impl Iterator<Item = &FileJob> {
        self.state::<Jobs>().0.iter().filter(|job| !job.is_cancelled())
    }

    pub(super) fn start_job(
        &mut self,
        label: String,
        kind: Kind,
        parts: Vec<Progress>,
        work: impl FnOnce() -> Outcome + Send + 'static,
    ) {
        let ((sender, outcome), waker) = (channel(), self.waker());
        let run = move || {
            if sender.send(work()).is_ok() {
                waker.wake();
            }
        };
        match &*WORKERS {
            Some(workers) => workers.spawn(run),
            None => run(),
        }
        let document = self.target_of(kind);
        self.state_mut::<Jobs>().0.push(FileJob { label, kind, document, parts, outcome });
        self.request_frame();
    }

    fn target_of(&self, kind: Kind) -> u64 {
        if kind == Kind::Import { self.active().id() } else { self.document.id() }
    }
}

fn step(session: &mut Session) {
    for job in std::mem::take(session.state_mut::<Jobs>()).0 {
        if job.kind != Kind::Write
            && job.document != session.document.id()
            && job.document != session.active().id()
        {
            job.cancel();
        }
        if job.is_cancelled() {
            continue;
        }
        // A result waits for a drag to end, and an import that began before Play waits for Stop.
        let must_wait = job.kind != Kind::Write
            && (session.active().has_open_step() || job.document != session.target_of(job.kind));
        let result = match if must_wait { Err(TryRecvError::Empty) } else { job.outcome.try_recv() } {
            Ok(outcome) => finish(session, outcome),
            Err(TryRecvError::Disconnected) => Err(format!("{} failed", job.label).into()),
            Err(TryRecvError::Empty) => {
                session.state_mut::<Jobs>().0.push(job);
                session.wake_in(REDRAW_SECONDS);
                continue;
            }
        };
        session.report(result);
        session.request_frame();
    }
}

fn finish(session: &mut Session, outcome: Outcome) -> CommandResult {
    match outcome {
        Outcome::Imported { models, at } => {
            let mut failures = Vec::new();
            let models: Vec<_> = models
                .into_iter()
                .filter_map(|model| model.map_err(|error| failures.push(error)).ok())
                .collect();
            if !models.is_empty() {
                session.add_imported(models, at)?;
            }
            failures.into_iter().for_each(|error| session.report(Err(error.into())));
        }
        Outcome::Reloaded(model) => super::reload::replace(session, model?)?,
        Outcome::Written { warnings: Err(Error { cause: Cause::Cancelled, .. }), .. } => {}
        Outcome::Written { path, warnings } => {
            let warnings = warnings?;
            warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            session.notices.post(match warnings.len() {
                0 => Notice::new(format!("Wrote {}", path.display())),
                _ => Notice::warning(format!("Wrote {} with warnings (see Output)", path.display())),
            });
        }
    }
    Ok(())
}
