//! The one way that Longshot writes a file, and reads one as text.

use std::borrow::Cow;

/// UTF-8, or what a byte-order mark says. Bytes that are neither become U+FFFD.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
