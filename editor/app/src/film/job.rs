//! An export from the editor: it runs on a thread and a device of its own, on a copy of the scene.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::thread::JoinHandle;
use std::time::Instant;

use longshot_session::{Notice, Session};

use super::{Destination, Export, Set, Settings, Sources};
use crate::cli::DeviceOptions;

/// A session's state.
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
    progress: Arc<Progress>,
    result: Receiver<anyhow::Result<ControlFlow<()>>>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Progress {
    done: AtomicU32,
    cancelled: AtomicBool,
}

impl Job {
    pub(crate) fn done(&self) -> u32 {
        self.progress.done.load(Relaxed)
    }

    pub(crate) fn seconds_left(&self) -> Option<f64> {
        let done = Some(f64::from(self.done())).filter(|done| *done > 1.0)?;
        Some(self.started.elapsed().as_secs_f64() * (f64::from(self.total) - done) / done)
    }

    /// It stops after the frame that it is drawing.
    pub(crate) fn cancel(&self) {
        self.progress.cancelled.store(true, Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.progress.cancelled.load(Relaxed)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

pub(super) fn register(session: &mut Session) {
    session.add_state(Exports::default());
    session.hooks.step.push(|session, _| collect(session));
    session.hooks.shut_down.push(|session| session.state_mut::<Exports>().running = None);
}

pub(crate) fn start(
    session: &mut Session,
    path: PathBuf,
    settings: Settings,
    frames: RangeInclusive<u32>,
    resume: bool,
) {
    let (scene, device, waker) =
        (session.active().scene().fork(), session.state::<DeviceOptions>().clone(), session.waker());
    let (progress, (sender, result)) = (Arc::new(Progress::default()), channel());
    let (shared, destination, total) =
        (progress.clone(), Destination::of(&path), (frames.end() - frames.start()).saturating_add(1));
    let sources = Sources { inputs: session.document.inputs(), ..Sources::default() };
    let thread = std::thread::spawn(move || {
        _ = sender.send(crate::diagnostics::catch(|| {
            let gpu = device.open()?;
            Export::new(&gpu, &device.engine, Set::new(scene), settings, sources)?.film(
                &destination,
                frames,
                resume,
                &mut || {
                    shared.done.fetch_add(1, Relaxed);
                    waker.wake();
                    if shared.cancelled.load(Relaxed) {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                },
            )
        }));
        waker.wake();
    });
    let job = Job { path, total, started: Instant::now(), progress, result, thread: Some(thread) };
    *session.state_mut() = Exports { running: Some(job), outcome: None };
}

fn collect(session: &mut Session) {
    let exports = session.state_mut::<Exports>();
    let Some(job) = &exports.running else { return };
    let outcome = match job.result.try_recv() {
        Err(TryRecvError::Empty) => return,
        Err(TryRecvError::Disconnected) => Err("The export ended without a result".into()),
        Ok(Ok(ControlFlow::Continue(()))) => {
            Ok(format!("Exported {} frames to {}", job.total, job.path.display()))
        }
        Ok(Ok(ControlFlow::Break(()))) => {
            Ok(format!("Export cancelled after {} of {} frames", job.done(), job.total))
        }
        Ok(Err(error)) => Err(format!("The export failed: {}", crate::cli::describe(&error))),
    };
    *exports = Exports { running: None, outcome: Some(outcome.clone()) };
    session.notices.post(outcome.map_or_else(Notice::warning, Notice::new));
    session.request_frame();
}
