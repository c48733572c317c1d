//! Takes the noise out of a traced picture.

mod library;

pub use library::{Guides, Library, Missing};
