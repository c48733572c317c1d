//! The resident GPU scene and the passes that draw it.

pub mod visibility;
