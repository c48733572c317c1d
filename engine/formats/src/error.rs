//! Why a file could not be read or written.

pub use longshot_files::{Cause, Error};
pub(crate) use longshot_files::{Parsed, contain, ensure};

/// Runs an importer or exporter, called `who`, so that a bug in it costs only this file.
pub(crate) fn contain_plugin<T>(who: impl std::fmt::Display, work: impl FnOnce() -> Parsed<T>) -> Parsed<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Cause::Invalid(format!("{who} panicked: {}", message.unwrap_or("no message"))))
    })
}
