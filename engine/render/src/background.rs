//! Work that no frame should wait for, on threads of its own.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock};
use std::thread;

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A queue of work. None holds up another, nor the parallel parts of a frame.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Pipelines,
    Textures,
    Details,
    Rays,
}

impl Lane {
    /// `None` if the system has no threads to give.
    fn pool(self) -> Option<&'static ThreadPool> {
        fn new(name: &'static str) -> Option<ThreadPool> {
            ThreadPoolBuilder::new().thread_name(move |index| format!("{name} {index}")).build().ok()
        }
        static PIPELINES: LazyLock<Option<ThreadPool>> = LazyLock::new(|| new("Pipelines"));
        static TEXTURES: LazyLock<Option<ThreadPool>> = LazyLock::new(|| new("Textures"));
        static DETAILS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| new("Details"));
        static RAYS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| new("Rays"));
        match self {
            Self::Rays => RAYS.as_ref(),
            Self::Details => DETAILS.as_ref(),
            Self::Pipelines => PIPELINES.as_ref(),
            Self::Textures => TEXTURES.as_ref(),
        }
    }
}

/// A result on its way. Dropping it cancels work that has not begun.
pub(crate) struct Task<T>(Arc<Mutex<State<T>>>, Lane);

/// Whoever does the work holds the lock meanwhile.
struct State<T> {
    work: Option<Box<dyn FnOnce() -> T + Send>>,
    result: Option<thread::Result<T>>,
}

impl<T> State<T> {
    fn run(&mut self) {
        if let Some(work) = self.work.take() {
            self.result = Some(catch_unwind(AssertUnwindSafe(work)));
        }
    }
}

impl<T: Send + 'static> Task<T> {
    pub(crate) fn start(lane: Lane, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let state = Arc::new(Mutex::new(State { work: Some(Box::new(work)), result: None }));
        let wanted = Arc::downgrade(&state);
        let run = move || _ = wanted.upgrade().map(|state| state.lock().run());
        match lane.pool() {
            Some(pool) => pool.spawn_fifo(run),
            None => run(),
        }
        Self(state, lane)
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub(crate) fn is_done(&self) -> bool {
        self.0.try_lock().is_some_and(|state| state.result.is_some())
    }

    /// Does the work here if no thread has begun it.
    pub(crate) fn wait(self) -> T {
        let mut state = self.0.lock();
        state.run();
        let result = state.result.take().expect("only this takes the result, and it consumes the task");
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        // A driver may crash if the process ends while a thread is inside it.
        if let Lane::Pipelines = self.1 {
            *self.0.lock() = State { work: None, result: None };
        }
    }
}
