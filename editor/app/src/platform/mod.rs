//! The desktop, through SDL: the window, its events, its cursor and its sound. Work without a window never comes here.

mod console;
mod cursor;
mod events;
mod gamepads;
mod keys;
mod placement;
mod raw;
mod speaker;
mod text_input;
mod usage;
mod window;

pub(crate) use console::release_own_console;
pub(crate) use events::Happening;
pub(crate) use speaker::{Speaker, Track};
pub(crate) use usage::Usage;
pub(crate) use window::{Window, let_signals_kill, show_error};
