//! An export from the editor: it runs on a thread and a device of its own, on a copy of the scene.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use longshot_session::{JobHandle, Notice, Purpose, Session, State};

use super::{Destination, Export, Progress, Set, Settings, Sources};
use crate::app::DeviceOptions;
use crate::diagnostics::describe;

/// The editor is woken to show progress no more often than this.
const NEWS_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Exports {
    pub(crate) running: Option<Job>,
    /// How the last one ended, in words.
    pub(crate) outcome: Option<Result<String, String>>,
}

pub(crate) struct Job {
    pub(crate) path: PathBuf,
    progress: Arc<Mutex<Progress>>,
    handle: JobHandle,
}

impl Job {
    pub(crate) fn progress(&self) -> Progress {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It stops after the sample that it is drawing.
    pub(crate) fn cancel(&self) {
        self.handle.cancel();
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.handle.is_cancelled()
    }
}

/// What an export needs of the session.
#[derive(Clone, Copy)]
pub(crate) struct Exporter {
    pub(crate) exports: State<Exports>,
    pub(crate) device: State<DeviceOptions>,
}

pub(crate) fn start(
    session: &mut Session,
    Exporter { exports, device }: Exporter,
    path: PathBuf,
    settings: Settings,
    frames: RangeInclusive<u32>,
    resume: bool,
) {
    let (scene, device, waker) = (session.active().scene().fork(), session[device].clone(), session.waker());
    let progress = Arc::new(Mutex::new(Progress::new((frames.end() - frames.start()).saturating_add(1))));
    let (shared, destination) = (progress.clone(), Destination::of(&path));
    let sources = Sources { inputs: session.document.inputs(), ..Sources::default() };
    let work = move |job: &longshot_formats::Progress| {
        let mut told = Instant::now();
        let listener = |progress| {
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = progress;
            if told.elapsed() >= NEWS_INTERVAL {
                told = Instant::now();
                waker.wake();
            }
            if job.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        crate::diagnostics::catch(|| {
            let gpu = device.open()?;
            let mut export = Export::new(&gpu, &device.engine, Set::new(scene), settings, sources, listener)?;
            export.film(&destination, frames, resume)
        })
    };
    let job = longshot_session::Job::new("The export", Purpose::Batch).unlisted().on_own_thread();
    let handle = session.start_job(job, work, move |session, result| {
        finish(session, exports, result);
        Ok(())
    });
    let job = Job { path, progress, handle };
    session[exports] = Exports { running: Some(job), outcome: None };
}

fn finish(session: &mut Session, exports: State<Exports>, result: anyhow::Result<ControlFlow<()>>) {
    let exports = &mut session[exports];
    let Some(job) = &exports.running else { return };
    let Progress { done, total, .. } = job.progress();
    let outcome = match result {
        Ok(ControlFlow::Continue(())) => Ok(format!("Exported {total} frames to {}", job.path.display())),
        Ok(ControlFlow::Break(())) => Ok(format!("Export cancelled after {done} of {total} frames")),
        Err(error) => Err(format!("The export failed: {}", describe(&error))),
    };
    *exports = Exports { running: None, outcome: Some(outcome.clone()) };
    session.notices.post(outcome.map_or_else(Notice::warning, Notice::new));
}
