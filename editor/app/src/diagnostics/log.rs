//! The latest lines of the log, kept for the Output panel and the status bar.

use std::collections::VecDeque;
use std::fmt::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

const MOST_LINES: usize = 10_000;
const LEVELS: [Level; 3] = [Level::ERROR, Level::WARN, Level::INFO];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Line {
    /// An index into [`LEVELS`].
    pub(crate) level: usize,
    pub(crate) text: String,
    pub(crate) repeats: usize,
}

pub(crate) struct Log {
    pub(crate) lines: VecDeque<Line>,
    pub(crate) counts: [usize; 3],
    pub(crate) revision: u64,
}

static LOG: Mutex<Log> = Mutex::new(Log::new());

pub(crate) fn log() -> MutexGuard<'static, Log> {
    LOG.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Log {
    const fn new() -> Self {
        Self { lines: VecDeque::new(), counts: [0; 3], revision: 0 }
    }

    pub(crate) fn clear(&mut self) {
        *self = Self { revision: self.revision + 1, ..Self::new() };
    }

    fn push(&mut self, level: usize, text: String) {
        self.revision += 1;
        if let Some(last) = self.lines.back_mut().filter(|last| last.level == level && last.text == text) {
            last.repeats += 1;
            return;
        }
        if self.lines.len() == MOST_LINES
            && let Some(oldest) = self.lines.pop_front()
        {
            self.counts[oldest.level] -= 1;
        }
        self.counts[level] += 1;
        self.lines.push_back(Line { level, text, repeats: 1 });
    }
}

/// Sends errors, warnings and messages from every thread to the [`log`].
pub(crate) struct LogLayer;

impl<S: Subscriber> Layer<S> for LogLayer {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if let Some(level) = LEVELS.iter().position(|level| level == event.metadata().level()) {
            let mut message = Message(String::new());
            event.record(&mut message);
            log().push(level, message.0);
        }
    }
}

struct Message(String);

impl Visit for Message {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        // Writing to a string cannot fail.
        let _ = match field.name() {
            "message" => write!(self.0, "{value:?}"),
            name => write!(self.0, " {name}={value:?}"),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_share_a_line_and_the_log_is_bounded() {
        let mut log = Log::new();
        (0..3).for_each(|_| log.push(0, "lost".into()));
        assert_eq!((log.lines[0].repeats, log.counts), (3, [1, 0, 0]));
        (0..MOST_LINES).for_each(|n| log.push(2, n.to_string()));
        assert_eq!((log.lines.len(), log.counts), (MOST_LINES, [0, 0, MOST_LINES]));
    }
}
