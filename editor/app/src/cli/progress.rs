//! Progress on standard error: a bar on a terminal, and elsewhere a line now and then.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::film::Progress;

const BAR_STEPS: f64 = 10_000.0;
/// Lines come twice as far apart each time, between these bounds. Quicker work prints none.
const FIRST_LINE: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// Its bar goes when it is dropped.
pub(super) struct Reporter {
    bar: ProgressBar,
    last_line: Instant,
    silence: Duration,
}

impl Reporter {
    pub(super) fn new() -> anyhow::Result<Self> {
        let style = ProgressStyle::with_template("{wide_bar} {msg:36}")?;
        let bar = ProgressBar::new(BAR_STEPS as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Self { bar, last_line: Instant::now(), silence: FIRST_LINE })
    }

    pub(super) fn show(&mut self, progress: Progress) {
        if !self.bar.is_hidden() {
            self.bar.set_position((progress.fraction() * BAR_STEPS) as u64);
            self.bar.set_message(progress.to_string());
        } else if self.last_line.elapsed() >= self.silence && progress.fraction() < 1.0 {
            tracing::info!("{progress}");
            (self.last_line, self.silence) = (Instant::now(), LONGEST_SILENCE.min(self.silence * 2));
        }
    }
}
