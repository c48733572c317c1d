//! Work that runs beside the editor. It returns plain data, which is taken in between frames.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use longshot_formats::Progress;

use crate::{Command, CommandResult, Session};

/// How often a progress bar is redrawn.
const REDRAW_SECONDS: f64 = 0.1;

/// Jobs have threads of their own, so that a frame's parallel work never queues behind a decoder.
static WORKERS: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    // A panic is reported through the job's channel, which it closes.
    rayon::ThreadPoolBuilder::new()
        .thread_name(|index| format!("jobs {index}"))
        .panic_handler(drop)
        .build()
        .ok()
});

/// What a job's result is for. That decides when it is taken in, and what ends the job early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// An edit of the document. It waits for a drag to end, and for Stop if it began before Play. The job is
    /// cancelled when that document goes, and by Stop if it began during Play.
    Edit,
    /// As `Edit`, but it does not wait for Stop, and outlasts it.
    Reload,
    /// Something to show, whichever document is open. The job is cancelled at exit.
    Display,
    /// A file. Exit waits for the job to finish.
    Write,
    /// A long run of writes that has to end tidily. Its result comes even after a cancel, and exit cancels the job
    /// and then waits for it.
    Batch,
}

/// Background work, to give to [`Session::start_job`].
pub struct Job {
    label: String,
    purpose: Purpose,
    is_listed: bool,
    has_own_thread: bool,
    progress: Progress,
    parts: Vec<Progress>,
}

impl Job {
    /// `label` is shown on its progress bar, as in `Importing lamp.glb`.
    pub fn new(label: impl Into<String>, purpose: Purpose) -> Self {
        let (label, progress) = (label.into(), Progress::default());
        Self { label, purpose, is_listed: true, has_own_thread: false, progress, parts: Vec::new() }
    }

    /// Leaves it out of the status bar, for a job that shows its progress elsewhere.
    pub fn unlisted(self) -> Self {
        Self { is_listed: false, ..self }
    }

    /// For a job that waits or takes minutes, and would hold up those that share the workers.
    pub fn on_own_thread(self) -> Self {
        Self { has_own_thread: true, ..self }
    }

    /// The progress of one of several things that it does at once. The bar shows their mean.
    pub fn part(&mut self) -> Progress {
        let part = self.progress.part();
        self.parts.push(part.clone());
        part
    }
}

/// A job that has been started. Dropping this leaves it running.
#[derive(Clone)]
pub struct JobHandle(Rc<(Job, Cell<bool>)>);

impl JobHandle {
    fn job(&self) -> &Job {
        &self.0.0
    }

    pub fn label(&self) -> &str {
        &self.job().label
    }

    /// From 0 to 1.
    pub fn fraction(&self) -> f32 {
        match &self.job().parts[..] {
            [] => self.job().progress.fraction(),
            parts => parts.iter().map(Progress::fraction).sum::<f32>() / parts.len() as f32,
        }
    }

    /// Asks the work to stop. Its result is dropped, unless it is a [`Purpose::Batch`].
    pub fn cancel(&self) {
        self.job().progress.cancel();
    }

    pub fn is_cancelled(&self) -> bool {
        self.job().progress.is_cancelled()
    }

    /// Whether the session has finished with it: it gave its result, failed or was cancelled.
    pub fn has_ended(&self) -> bool {
        self.0.1.get()
    }

    fn end(&self) {
        self.0.1.set(true);
    }
}

/// A result on its way from a worker, and what is to be done with it.
trait Awaited {
    fn poll(&mut self) -> Result<(), TryRecvError>;
    fn wait(&mut self) -> bool;
    fn deliver(self: Box<Self>, session: &mut Session) -> CommandResult;
}

struct Delivery<T, F> {
    receiver: Receiver<T>,
    result: Option<T>,
    then: F,
}

impl<T, F: FnOnce(&mut Session, T) -> CommandResult> Awaited for Delivery<T, F> {
    fn poll(&mut self) -> Result<(), TryRecvError> {
        self.receiver.try_recv().map(|result| self.result = Some(result))
    }

    fn wait(&mut self) -> bool {
        self.result = self.receiver.recv().ok();
        self.result.is_some()
    }

    fn deliver(self: Box<Self>, session: &mut Session) -> CommandResult {
        let Self { result, then, .. } = *self;
        result.map_or(Ok(()), |result| then(session, result))
    }
}

pub(crate) struct Running {
    handle: JobHandle,
    /// The document that its result is for, if it is for one.
    document: Option<u64>,
    awaited: Box<dyn Awaited>,
}

impl Running {
    fn end(self, session: &mut Session, has_result: bool) {
        self.handle.end();
        let failed = || Err(format!("{} failed", self.handle.label()).into());
        let result = if has_result { self.awaited.deliver(session) } else { failed() };
        session.report(result);
        session.request_frame();
    }
}

pub(crate) fn register(session: &mut Session) {
    session.hooks.step.push(|session, _| step(session));
    session.hooks.shut_down.push(|session| {
        for Running { handle, mut awaited, .. } in std::mem::take(&mut session.jobs) {
            let purpose = handle.job().purpose;
            if purpose != Purpose::Write {
                handle.cancel();
            }
            if matches!(purpose, Purpose::Write | Purpose::Batch) {
                awaited.wait();
            }
            handle.end();
        }
    });
    let cancel = Command::new("cancel_file_jobs", "Cancel Import or Export", |session| {
        session.listed_jobs().for_each(JobHandle::cancel);
        session.notify("Cancelled");
        Ok(())
    });
    let is_busy = |session: &Session| session.listed_jobs().next().is_some();
    session.commands.add(cancel.needs(is_busy, "no file is being read or written"));
}

impl Session {
    /// Runs `work` on another thread, and `then` with its result in a later step. The user is told if `work` panics
    /// or `then` fails. Long work reports to its [`Progress`], and stops once that is cancelled.
    pub fn start_job<T: Send + 'static>(
        &mut self,
        job: Job,
        work: impl FnOnce(&Progress) -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> CommandResult + 'static,
    ) -> JobHandle {
        let ((sender, receiver), progress, waker) = (channel(), job.progress.clone(), self.waker());
        let run = move || {
            // The channel closes before the wake, so that the step which follows sees a panic too.
            let _wake = WakeOnDrop(waker);
            let sender = sender;
            _ = sender.send(work(&progress));
        };
        match WORKERS.as_ref().filter(|_| !job.has_own_thread) {
            Some(workers) => workers.spawn(run),
            // A thread that cannot start drops `run`, which reads as a failure.
            None => _ = std::thread::Builder::new().name("job".into()).spawn(run),
        }
        let (document, handle) =
            (self.document_for(job.purpose), JobHandle(Rc::new((job, Cell::new(false)))));
        let awaited = Box::new(Delivery { receiver, result: None, then });
        self.jobs.push(Running { handle: handle.clone(), document, awaited });
        self.request_frame();
        handle
    }

    /// The jobs that the status bar shows, oldest first.
    pub fn listed_jobs(&self) -> impl Iterator<Item = &JobHandle> {
        let handles = self.jobs.iter().map(|running| &running.handle);
        handles.filter(|handle| handle.job().is_listed && !handle.is_cancelled())
    }

    /// Waits for a job and takes its result in. Returns false if it has ended, or if another's is being taken in.
    pub(crate) fn finish_job(&mut self, job: &JobHandle) -> bool {
        let position = self.jobs.iter().position(|running| Rc::ptr_eq(&running.handle.0, &job.0));
        let Some(mut running) = position.map(|position| self.jobs.remove(position)) else { return false };
        let has_result = running.awaited.wait();
        running.end(self, has_result);
        true
    }

    fn document_for(&self, purpose: Purpose) -> Option<u64> {
        match purpose {
            Purpose::Edit => Some(self.document.history_id()),
            Purpose::Reload => Some(self.document.id()),
            Purpose::Display | Purpose::Write | Purpose::Batch => None,
        }
    }
}

struct WakeOnDrop(crate::Waker);

impl Drop for WakeOnDrop {
    fn drop(&mut self) {
        self.0.wake();
    }
}

fn step(session: &mut Session) {
    let mut waiting = Vec::new();
    for mut running in std::mem::take(&mut session.jobs) {
        let (handle, purpose) = (running.handle.clone(), running.handle.job().purpose);
        if running
            .document
            .is_some_and(|id| id != session.document.id() && id != session.document.history_id())
        {
            handle.cancel();
        }
        if handle.is_cancelled() && purpose != Purpose::Batch {
            handle.end();
            continue;
        }
        let must_wait = running.document.is_some()
            && (session.active().has_open_step() || running.document != session.document_for(purpose));
        let arrived = if must_wait { Err(TryRecvError::Empty) } else { running.awaited.poll() };
        if arrived == Err(TryRecvError::Empty) {
            if handle.job().is_listed || must_wait {
                session.wake_in(REDRAW_SECONDS);
            }
            waiting.push(running);
            continue;
        }
        running.end(session, arrived.is_ok());
    }
    session.jobs.splice(..0, waiting);
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;
    use crate::State;
    use crate::test_editor::TestEditor;

    fn finish(editor: &mut TestEditor, job: &JobHandle) {
        editor.step_until(|_| job.has_ended());
    }

    fn until_cancelled(progress: &Progress) {
        while !progress.is_cancelled() {
            std::thread::yield_now();
        }
    }

    #[test]
    fn a_result_comes_in_a_step_and_a_panic_is_told() {
        let (mut editor, sum) = (TestEditor::new(), State::<u32>::default());
        let keep = move |session: &mut Session, result| {
            session[sum] = result;
            Ok(())
        };
        let job = editor.start_job(Job::new("Adding", Purpose::Edit), |_| 2 + 3, keep);
        assert_eq!((editor.listed_jobs().count(), editor[sum]), (1, 0));
        finish(&mut editor, &job);
        assert_eq!((editor.listed_jobs().count(), editor[sum]), (0, 5));
        let job = Job::new("Dividing", Purpose::Display).on_own_thread();
        let job = editor.start_job(job, |_| panic!("by zero"), keep);
        finish(&mut editor, &job);
        assert_eq!(editor.notices.current().unwrap().text, "Dividing failed");
    }

    #[test]
    fn only_a_batch_gives_its_result_after_a_cancel() {
        for purpose in [Purpose::Edit, Purpose::Reload, Purpose::Display, Purpose::Write, Purpose::Batch] {
            let (mut editor, came) = (TestEditor::new(), State::<bool>::default());
            let job = Job::new("Waiting", purpose).on_own_thread();
            let job = editor.start_job(job, until_cancelled, move |session, ()| {
                session[came] = true;
                Ok(())
            });
            editor.new_scene();
            editor.send(&[]);
            assert_eq!(job.is_cancelled(), matches!(purpose, Purpose::Edit | Purpose::Reload));
            job.cancel();
            finish(&mut editor, &job);
            assert_eq!(editor[came], purpose == Purpose::Batch);
        }
    }

    #[test]
    fn exit_cancels_a_batch_and_waits_for_it() {
        let (mut editor, tidied) = (TestEditor::new(), Arc::new(AtomicBool::new(false)));
        let shared = tidied.clone();
        let work = move |progress: &Progress| {
            until_cancelled(progress);
            shared.store(true, Ordering::Relaxed);
        };
        editor.start_job(Job::new("Filming", Purpose::Batch).on_own_thread(), work, |_, ()| Ok(()));
        editor.shut_down();
        assert!(tidied.load(Ordering::Relaxed));
    }
}
