//! How far an export has come, and how long the rest will take.

use std::fmt;
use std::ops::ControlFlow;
use std::time::Instant;

use longshot_gpu::Error;

/// It displays as a line for the user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Progress {
    /// Frames that are written or kept.
    pub(crate) done: u32,
    pub(crate) total: u32,
    /// Of the next frame.
    part: f64,
    seconds_left: Option<f64>,
}

impl Progress {
    pub(crate) fn new(total: u32) -> Self {
        Self { done: 0, total, part: 0.0, seconds_left: None }
    }

    /// From 0 to 1.
    pub(crate) fn fraction(&self) -> f64 {
        ((f64::from(self.done) + self.part) / f64::from(self.total)).min(1.0)
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, line: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.total {
            1 => write!(line, "Drawn {:.0}%", (self.fraction() * 100.0).floor())?,
            total => write!(line, "Frame {} of {total}", self.done.saturating_add(1).min(total))?,
        }
        match self.seconds_left {
            Some(seconds @ ..90.0) => write!(line, ", {:.0} s left", seconds.ceil()),
            Some(seconds @ ..5400.0) => write!(line, ", {:.0} min left", seconds / 60.0),
            Some(seconds) => write!(line, ", {:.1} h left", seconds / 3600.0),
            None => Ok(()),
        }
    }
}

/// Is told of each step, and may break off the export.
pub(super) type Listener<'a> = Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>;

pub(super) struct Tally<'a> {
    progress: Progress,
    /// When the first sample was done, and the fraction then. What came before it says nothing of the pace.
    start: Option<(Instant, f64)>,
    listener: Listener<'a>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(listener: Listener<'a>) -> Self {
        Self { progress: Progress::new(1), start: None, listener }
    }

    pub(super) fn begin(&mut self, frames: u32) {
        (self.progress, self.start) = (Progress::new(frames), None);
    }

    /// `part` of the next frame is drawn.
    pub(super) fn drew(&mut self, part: f64) -> ControlFlow<()> {
        self.progress.part = part;
        let fraction = self.progress.fraction();
        let (start, before) = *self.start.get_or_insert_with(|| (Instant::now(), fraction));
        let pace = (fraction > before).then(|| start.elapsed().as_secs_f64() / (fraction - before));
        self.progress.seconds_left = pace.map(|pace| pace * (1.0 - fraction));
        (self.listener)(self.progress)
    }

    /// A frame is written, or kept from an earlier run.
    pub(super) fn count_frame(&mut self) -> Result<(), Error> {
        let before = self.progress.fraction();
        (self.progress.done, self.progress.part) = (self.progress.done.saturating_add(1), 0.0);
        // What was not drawn took no time.
        self.start.iter_mut().for_each(|start| start.1 += self.progress.fraction() - before);
        (self.listener)(self.progress).continue_value().ok_or(Error::Cancelled)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_time_left_follows_what_was_drawn_and_not_what_was_kept() {
        let mut tally = Tally::new(Box::new(|_| ControlFlow::Continue(())));
        tally.begin(100);
        assert!(tally.drew(0.5).is_continue());
        assert_eq!(tally.progress.to_string(), "Frame 1 of 100");
        tally.start.iter_mut().for_each(|start| start.0 -= Duration::from_secs(60));
        _ = tally.drew(1.0);
        (0..90).for_each(|_| tally.count_frame().unwrap());
        _ = tally.drew(0.5);
        // One frame in a minute, and nine and a half to go.
        assert_eq!(tally.progress.to_string(), "Frame 91 of 100, 10 min left");
    }
}
