//! The one way that Longshot writes a file, and reads one as text.
//!
//! Every file is a [`Draft`] first, and so appears whole or not at all. [`write()`] is that for bytes in memory.
//! An [`Output`] that [`Inputs`] guard is refused if it is one of them. A [`Cache`] keeps what can be made again.
//! Readers and writers of every format fail with a [`Cause`].

mod cache;
mod error;
mod inputs;
mod links;
mod write;

use std::borrow::Cow;

pub use cache::Cache;
pub use error::{Cause, Error, Parsed, contain};
pub use inputs::Inputs;
pub use links::real_path;
pub use write::{Draft, Output, abandon_drafts, copy, write};

/// UTF-8, or what a byte-order mark says. Bytes that are neither become U+FFFD.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// As [`text`], for a file in which nothing may be lost. The error is the line of the first fault.
pub fn whole_text(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, _, true) => {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            Err(NotText { line: 1 + before.matches('\n').count() })
        }
    }
}

/// Some bytes of a file are not in its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotText {
    /// From 1.
    pub line: usize,
}

impl std::fmt::Display for NotText {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the text is not UTF-8")
    }
}

impl std::error::Error for NotText {}
