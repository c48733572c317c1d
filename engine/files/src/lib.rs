//! The one way that Longshot writes a file, and reads one as text.
//!
//! Every file is a [`Draft`] first, and so appears whole or not at all. [`write()`] is that for bytes in memory.
//! An [`Output`] that [`Inputs`] guard is refused if it is one of them.

mod inputs;
mod links;
mod write;

use std::borrow::Cow;

pub use inputs::Inputs;
pub use links::real_path;
pub use write::{Draft, Output, abandon_drafts, copy, write};

/// UTF-8, or what a byte-order mark says. Bytes that are neither become U+FFFD.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
