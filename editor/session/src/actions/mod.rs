//! The Edit and Add menus: commands that change the scene or the selection, each one undo step.

mod add;
mod aim;
mod arrange;
mod clipboard;
mod flags;
pub(crate) mod shared;
#[cfg(test)]
mod tests;

use crate::Session;
pub(crate) use arrange::make_template;

pub(crate) const WORLD_MENU: &str = "Add/Water and Planets";

/// Adds the commands of the Edit and Add menus.
pub fn register(session: &mut Session) {
    clipboard::register(session);
    arrange::register(session);
    flags::register(session);
    add::register(session);
    aim::register(session);
}
