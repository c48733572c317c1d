//! How far a job has come, and a way to stop it from another thread.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use crate::error::{Cause, Parsed};

/// Shared between a job and whoever waits for it. Clones refer to the same job.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    /// The bits of a positive `f32`, which order as the number does.
    fraction: AtomicU32,
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    /// From 0 to 1; it never goes back.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.0.fraction.load(Relaxed))
    }

    /// Makes the job end soon with [`Cause::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// For one of several jobs that run at once: it has its own fraction, and is cancelled with this one.
    pub fn part(&self) -> Self {
        Self(Arc::new(State { fraction: AtomicU32::new(0), cancelled: self.0.cancelled.clone() }))
    }

    /// Reports how far the job has come. It fails if the job was cancelled.
    pub fn reach(&self, fraction: f32) -> Parsed<()> {
        self.0.fraction.fetch_max(fraction.clamp(0.0, 1.0).to_bits(), Relaxed);
        if self.is_cancelled() { Err(Cause::Cancelled) } else { Ok(()) }
    }

    /// As [`reach`](Self::reach), for `done` of `total` steps in a stage that takes up `stage` of the whole job.
    pub fn step(&self, stage: Range<f32>, done: usize, total: usize) -> Parsed<()> {
        self.reach(stage.start + (stage.end - stage.start) * done as f32 / total.max(1) as f32)
    }

    /// Maps `items` on all cores as one stage. Of several failures, the first item's is returned.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        stage: Range<f32>,
        items: Vec<T>,
        work: impl Fn(T) -> Parsed<R> + Sync,
    ) -> Parsed<Vec<R>> {
        use rayon::prelude::*;
        let (done, total) = (AtomicU32::new(0), items.len());
        let run = |item| {
            self.reach(stage.start)?;
            let result = work(item)?;
            self.step(stage.clone(), done.fetch_add(1, Relaxed) as usize + 1, total)?;
            Ok(result)
        };
        items.into_par_iter().with_max_len(1).map(run).collect::<Vec<_>>().into_iter().collect()
    }
}
