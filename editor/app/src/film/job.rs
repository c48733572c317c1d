//! An export from the editor: it runs on a thread and a device of its own, on a copy of the scene.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use longshot_formats::Progress;
use longshot_session::{JobHandle, Notice, Purpose, Session, State};

use super::{Destination, Export, Set, Settings, Sources};
use crate::app::DeviceOptions;
use crate::diagnostics::describe;

#[derive(Default)]
pub(crate) struct Exports {
    pub(crate) running: Option<Job>,
    /// How the last one ended, in words.
    pub(crate) outcome: Option<Result<String, String>>,
}

pub(crate) struct Job {
    pub(crate) path: PathBuf,
    pub(crate) total: u32,
    started: Instant,
    done: Arc<AtomicU32>,
    handle: JobHandle,
}

impl Job {
    pub(crate) fn done(&self) -> u32 {
        self.done.load(Relaxed)
    }

    pub(crate) fn seconds_left(&self) -> Option<f64> {
        let done = Some(f64::from(self.done())).filter(|done| *done > 1.0)?;
        Some(self.started.elapsed().as_secs_f64() * (f64::from(self.total) - done) / done)
    }

    /// It stops after the frame that it is drawing.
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
    let done = Arc::new(AtomicU32::new(0));
    let (shared, destination, total) =
        (done.clone(), Destination::of(&path), (frames.end() - frames.start()).saturating_add(1));
    let sources = Sources { inputs: session.document.inputs(), ..Sources::default() };
    let work = move |progress: &Progress| {
        crate::diagnostics::catch(|| {
            let gpu = device.open()?;
            Export::new(&gpu, &device.engine, Set::new(scene), settings, sources)?.film(
                &destination,
                frames,
                resume,
                &mut || {
                    shared.fetch_add(1, Relaxed);
                    waker.wake();
                    if progress.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                },
            )
        })
    };
    let job = longshot_session::Job::new("The export", Purpose::Batch).unlisted().on_own_thread();
    let handle = session.start_job(job, work, move |session, result| {
        finish(session, exports, result);
        Ok(())
    });
    let job = Job { path, total, started: Instant::now(), done, handle };
    session[exports] = Exports { running: Some(job), outcome: None };
}

fn finish(session: &mut Session, exports: State<Exports>, result: anyhow::Result<ControlFlow<()>>) {
    let exports = &mut session[exports];
    let Some(job) = &exports.running else { return };
    let outcome = match result {
        Ok(ControlFlow::Continue(())) => {
            Ok(format!("Exported {} frames to {}", job.total, job.path.display()))
        }
        Ok(ControlFlow::Break(())) => {
            Ok(format!("Export cancelled after {} of {} frames", job.done(), job.total))
        }
        Err(error) => Err(format!("The export failed: {}", describe(&error))),
    };
    *exports = Exports { running: None, outcome: Some(outcome.clone()) };
    session.notices.post(outcome.map_or_else(Notice::warning, Notice::new));
}
