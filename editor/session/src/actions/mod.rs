//! The Edit and Add menus: commands that change the scene or the selection, each one undo step.

mod add;
mod aim;
mod arrange;
mod clipboard;
mod flags;
mod shared;
#[cfg(test)]
mod tests;

use crate::Session;

/// Adds the commands of the Edit and Add menus.
pub fn register(session: &mut Session) {
    clipboard::register(session);
    arrange::register(session);
    flags::register(session);
    add::register(session);
    aim::register(session);
}
