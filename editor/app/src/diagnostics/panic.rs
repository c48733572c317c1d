//! A panic is a bug, but it must cost the user neither their work nor a clear message.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, AssertUnwindSafe};

/// Sends panics to the log, and so to the Output panel when the editor survives them.
pub(crate) fn report_panics() {
    panic::set_hook(Box::new(|panic| {
        let backtrace = Backtrace::capture();
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let cause = panic.payload_as_str().unwrap_or("no message");
        match backtrace.status() {
            BacktraceStatus::Captured => tracing::error!("panicked at {place}: {cause}\n{backtrace}"),
            _ => tracing::error!("panicked at {place}: {cause}"),
        }
    }));
}

/// Runs `work`, and turns a panic into an error.
pub(crate) fn catch<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let bug = |_| Err(anyhow::anyhow!("Longshot stopped because of a bug; please report the message above"));
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}
