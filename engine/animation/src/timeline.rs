//! One clock shared by many players.

use std::sync::Arc;

use parking_lot::RwLock;

use crate::Clock;

/// A clock that one host ticks and any number of players read, from any thread.
///
/// It keeps no list of its players, so closing one cannot disturb another.
#[derive(Debug, Default)]
pub struct Timeline {
    clock: Arc<RwLock<Clock>>,
}

impl Timeline {
    /// A running timeline at 0 that stops at `duration`.
    pub fn new(duration: f64) -> Self {
        Self { clock: Arc::new(RwLock::new(Clock::new(duration))) }
    }

    /// Advances every player on it by one tick.
    pub fn tick(&mut self, seconds: f64) {
        self.update(|clock| clock.tick(seconds));
    }

    /// Pauses, seeks, or changes speed, length or looping. Readers see all of `change` or none of it.
    pub fn update(&mut self, change: impl FnOnce(&mut Clock)) {
        let mut clock = self.snapshot();
        change(&mut clock);
        *self.clock.write() = clock;
    }

    /// A copy of the clock as it is now.
    pub fn snapshot(&self) -> Clock {
        *self.clock.read()
    }

    /// Read-only access for a player or another thread.
    pub fn reader(&self) -> TimelineReader {
        TimelineReader { clock: Arc::clone(&self.clock) }
    }
}

/// Reads a [`Timeline`]. If the timeline is dropped, its time stands still.
#[derive(Clone, Debug)]
pub struct TimelineReader {
    clock: Arc<RwLock<Clock>>,
}

impl TimelineReader {
    /// A whole copy of the clock, never one in the middle of a change.
    pub fn snapshot(&self) -> Clock {
        *self.clock.read()
    }
}
