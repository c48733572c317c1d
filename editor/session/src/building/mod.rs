//! Building: drawing walls, cutting doors and windows, and dragging faces to size what is built.

mod aim;
mod corners;
mod drawing;
mod faces;
mod holed;
mod openings;
#[cfg(test)]
mod tests;

use crate::tools::Offers;
use crate::{Session, Setting, ViewportTool};

const MENU: &str = "Add/Building";
const TOOLS: &[(&str, &str)] = &[
    (drawing::ID, "Walls"),
    (openings::DOOR.id, "Door"),
    (openings::WINDOW.id, "Window"),
    (faces::ID, "Size"),
];

/// Adds the four tools. Its hooks must come before those of paths, since it drags the corners of walls itself.
pub fn register(session: &mut Session) {
    drawing::register(session);
    openings::register(session);
    faces::register(session);
    session.hooks.pointer.push(corners::press);
}

/// While it is in hand, the viewport's strip has the other tools, and its own `settings`.
fn add_tool(session: &mut Session, tool: ViewportTool, settings: &'static [Setting<f64>]) {
    settings.iter().for_each(|setting| session.settings.declare(setting));
    session.add_tool(tool.menu(MENU).offers(Offers { commands: TOOLS, settings }));
}

/// Ends a drag's step, of which there is none if the drag came to nothing.
fn close_step(session: &mut Session, has_changed: bool) {
    if has_changed { session.active_mut().commit() } else { session.active_mut().cancel() }
}
