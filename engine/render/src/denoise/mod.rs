//! Takes the noise out of a traced picture.

mod library;
mod outside;

pub use library::{Guides, Library, Missing};
pub(crate) use outside::{Noisy, replace};
