//! Drawing from the editor: on a thread and a device of its own, from a copy of the scene.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use longshot_scene::Scene;
use longshot_session::{JobHandle, Purpose, Session};

use super::{Export, Progress, Set, Settings, Sources};
use crate::app::DeviceOptions;

/// The editor is woken to show progress no more often than this.
const NEWS_INTERVAL: Duration = Duration::from_millis(100);

/// All that is to be drawn, as it was when that was asked for.
pub(crate) struct Snapshot {
    scene: Scene,
    sources: Sources,
    settings: Settings,
    device: DeviceOptions,
}

/// One that is being drawn.
pub(crate) struct Job {
    progress: Arc<Mutex<Progress>>,
    handle: JobHandle,
}

impl Snapshot {
    pub(crate) fn of(session: &Session, device: &DeviceOptions, settings: Settings) -> Self {
        let sources = Sources { inputs: session.document.inputs(), ..Sources::default() };
        Self { scene: session.active().scene().fork(), sources, settings, device: device.clone() }
    }

    /// `work` draws `frames` frames. `then` is given its result, which is `None` after a cancel.
    pub(crate) fn start<T: Send + 'static>(
        self,
        session: &mut Session,
        frames: u32,
        work: impl FnOnce(&mut Export<'_>) -> anyhow::Result<T> + Send + 'static,
        then: impl FnOnce(&mut Session, anyhow::Result<Option<T>>) + 'static,
    ) -> Job {
        let (Self { scene, sources, settings, device }, waker) = (self, session.waker());
        let progress = Arc::new(Mutex::new(Progress::new(frames)));
        let shared = progress.clone();
        let run = move |job: &longshot_formats::Progress| {
            let mut told = Instant::now();
            let listener = |progress| {
                *shared.lock().unwrap_or_else(PoisonError::into_inner) = progress;
                if told.elapsed() >= NEWS_INTERVAL {
                    told = Instant::now();
                    waker.wake();
                }
                if job.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let result = crate::diagnostics::catch(|| {
                let gpu = device.open()?;
                work(&mut Export::new(&gpu, &device.engine, Set::new(scene), settings, sources, listener)?)
            });
            result
                .map(Some)
                .or_else(|error| if Export::was_cancelled(&error) { Ok(None) } else { Err(error) })
        };
        let job = longshot_session::Job::new("The export", Purpose::Batch).unlisted().on_own_thread();
        let handle = session.start_job(job, run, |session, result| {
            then(session, result);
            Ok(())
        });
        Job { progress, handle }
    }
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
