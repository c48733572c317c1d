//! Work that no frame should wait for, on threads of its own.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock};
use std::thread;

use parking_lot::{Condvar, Mutex};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A queue of work. None holds up another, nor the parallel parts of a frame.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Pipelines,
    Textures,
    Details,
    Rays,
    Streams,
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
        static STREAMS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| new("Streams"));
        match self {
            Self::Streams => STREAMS.as_ref(),
            Self::Rays => RAYS.as_ref(),
            Self::Details => DETAILS.as_ref(),
            Self::Pipelines => PIPELINES.as_ref(),
            Self::Textures => TEXTURES.as_ref(),
        }
    }
}

/// A result on its way. Dropping it cancels work that has not begun.
pub struct Task<T>(Arc<Mutex<State<T>>>, Lane);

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

    /// Starts reading something from disk for a [`Plate`](crate::Plate), after what was asked for before.
    pub fn stream(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::start(Lane::Streams, work)
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&self) -> bool {
        self.0.try_lock().is_some_and(|state| state.result.is_some())
    }

    /// Does the work here if no thread has begun it.
    pub fn wait(self) -> T {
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

/// Work that is done again and again on one value. Unlike a [`Task`], it starts without allocating.
pub(crate) struct Routine<T> {
    shared: Arc<(Mutex<Round<T>>, Condvar)>,
    has_thread: bool,
}

/// Whoever does the work holds the lock meanwhile.
struct Round<T> {
    value: T,
    work: fn(&mut T),
    is_due: bool,
    is_dropped: bool,
    outcome: thread::Result<()>,
}

impl<T> Round<T> {
    fn run(&mut self) {
        if std::mem::take(&mut self.is_due) {
            self.outcome = catch_unwind(AssertUnwindSafe(|| (self.work)(&mut self.value)));
        }
    }
}

impl<T: Default + Send + 'static> Routine<T> {
    pub(crate) fn new(lane: Lane, work: fn(&mut T)) -> Self {
        let round = Round { value: T::default(), work, is_due: false, is_dropped: false, outcome: Ok(()) };
        let shared = Arc::new((Mutex::new(round), Condvar::new()));
        let theirs = shared.clone();
        let serve = move |pool: &ThreadPool| {
            let mut guard = theirs.0.lock();
            while !guard.is_dropped {
                let round = &mut *guard;
                if round.is_due { pool.install(|| round.run()) } else { theirs.1.wait(&mut guard) }
            }
        };
        let thread =
            lane.pool().map(|pool| thread::Builder::new().name("Routine".into()).spawn(move || serve(pool)));
        Self { shared, has_thread: matches!(thread, Some(Ok(_))) }
    }

    /// Lets `prepare` change the value, and has the work done on it.
    pub(crate) fn start(&self, prepare: impl FnOnce(&mut T)) {
        let mut round = self.shared.0.lock();
        prepare(&mut round.value);
        round.is_due = true;
        if self.has_thread { _ = self.shared.1.notify_one() } else { round.run() }
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub(crate) fn is_done(&self) -> bool {
        self.shared.0.try_lock().is_some_and(|round| !round.is_due)
    }

    /// Does the work here if no thread has begun it, and hands the value to `take`.
    pub(crate) fn wait<R>(&self, take: impl FnOnce(&mut T) -> R) -> R {
        let mut round = self.shared.0.lock();
        round.run();
        std::mem::replace(&mut round.outcome, Ok(())).unwrap_or_else(|panic| resume_unwind(panic));
        take(&mut round.value)
    }
}

impl<T> Drop for Routine<T> {
    fn drop(&mut self) {
        self.shared.0.lock().is_dropped = true;
        self.shared.1.notify_one();
    }
}
