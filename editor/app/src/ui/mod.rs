//! What panels are made with: the theme, fonts and widgets, and the kinds of part that a plugin can add.
//!
//! It knows no panel. `shell` puts the parts together into the window.

pub(crate) mod edits;
pub(crate) mod file_choice;
pub(crate) mod fonts;
pub(crate) mod hints;
pub(crate) mod icon;
pub(crate) mod kind;
pub(crate) mod native;
pub(crate) mod owner;
pub(crate) mod paint;
pub(crate) mod parts;
pub(crate) mod pointer;
pub(crate) mod probe;
pub(crate) mod reading;
pub(crate) mod theme;
pub mod widgets;
