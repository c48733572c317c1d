//! Selecting and moving in a viewport: the four tools, their gizmos and their drags.

mod body;
mod camera_key;
mod change;
pub(crate) mod dimensions;
mod gizmo;
mod hull;
mod icons;
pub(crate) mod in_hand;
mod lamp_size;
mod magnet;
mod options;
mod select;
mod selection_gizmo;
mod targets;
#[cfg(test)]
mod tests;
mod transform;
mod typing;

use std::rc::Rc;

use crate::landmarks::{EDGES, FACES, VERTICES};
use crate::overlay::{Color, Overlay, Stroke};
use crate::{Command, Drag, Press, Session};
pub(crate) use change::Change;
pub(crate) use hull::Hull;
pub use in_hand::{Offers, ViewportTool};
pub(crate) use options::ABOUT_CENTRE;
pub use options::{ANGLE_STEP, GRID_STEP, SCALE_STEP, Tool};
use options::{DIMENSIONS, LOCAL_AXES, SNAP, SNAP_TO_GEOMETRY, SNAP_TO_SURFACE};
pub(crate) use select::select_under;
use selection_gizmo::gizmo;
pub(crate) use targets::{Summary, Target, targets};
pub(crate) use typing::Typing;

/// The current tool, and what it knows of the selection.
#[derive(Default)]
pub struct Tools {
    pub current: Tool,
    in_hand: Option<Rc<ViewportTool>>,
    summary: std::cell::RefCell<Summary>,
}

pub(crate) fn register(session: &mut Session) {
    let switches = [
        (LOCAL_AXES, "toggle_local_axes", "X"),
        (ABOUT_CENTRE, "toggle_about_centre", ""),
        (SNAP, "toggle_snap", "Y"),
        (SNAP_TO_SURFACE, "toggle_surface_snap", "Shift+Y"),
        (SNAP_TO_GEOMETRY, "toggle_geometry_snap", "Shift+U"),
        (VERTICES, "toggle_vertex_snap", ""),
        (EDGES, "toggle_edge_snap", ""),
        (FACES, "toggle_face_snap", ""),
        (DIMENSIONS, "toggle_dimensions", ""),
    ];
    for (switch, id, shortcut) in switches {
        session.settings.declare(&switch);
        let toggle =
            move |session: &mut Session| Ok(session.settings.set(switch, !session.settings.flag(switch))?);
        let command = Command::new(id, switch.label, toggle).help(switch.help).menu("Edit/Tools").group(41);
        let keys: &[&str] = if shortcut.is_empty() { &[] } else { &[shortcut] };
        session.commands.add(command.keys(keys).checked(move |session| session.settings.flag(switch)));
    }
    [GRID_STEP, ANGLE_STEP, SCALE_STEP].iter().for_each(|step| session.settings.declare(step));
    in_hand::register(session);
    session.hooks.document_replaced.push(|session| *session.tools.summary.get_mut() = Summary::default());
}

/// Adds the commands that choose a tool, on letters if bookmarks have the digits.
pub(crate) fn add_commands(session: &mut Session, digits_are_taken: bool) {
    let keys = if digits_are_taken { ["V", "G", "R", "T"] } else { ["1", "2", "3", "4"] };
    let helps = [
        "Click to select, Ctrl to toggle, drag for a box, double-click to go inside a model.",
        "Drag a handle, or an object itself to slide it; Shift lifts it. Type a distance meanwhile.",
        "Drag a ring to turn the selection. Type an angle meanwhile.",
        "Drag an axis or a plane to stretch, or the centre to scale evenly. Type a factor meanwhile.",
    ];
    for tool in Tool::ALL {
        let choose = move |session: &mut Session| {
            session.tools.current = tool;
            session.put_down_tool();
            Ok(())
        };
        let command = Command::new(format!("tool_{}", tool.name()), tool.label(), choose);
        let command =
            command.help(helps[tool as usize]).menu("Edit/Tools").group(40).keys(&[keys[tool as usize]]);
        session.commands.add(command.needs_free_mouse().checked(move |s| s.tools.current == tool));
    }
}

/// The drag that a press starts: a handle's, or one that may yet turn out to be a click.
pub(crate) fn press(session: &mut Session, press: &Press) -> Option<Box<dyn Drag>> {
    if let Some(drag) = lamp_size::press(session, press).or_else(|| camera_key::press(session, press)) {
        return Some(drag);
    }
    let pointer = &press.pointer;
    let held =
        gizmo(session, &pointer.view, pointer.size).and_then(|g| Some((g, g.handle_at(pointer.pixel)?)));
    Some(match held.filter(|_| press.clicks < 2 || !select::can_go_inside(session, pointer)) {
        Some((gizmo, handle)) => Box::new(transform::HandleDrag::new(session, gizmo, handle, pointer)),
        None => Box::new(select::Click::new(session, press)),
    })
}

/// Draws the icons of lights and cameras, and what the tool in hand shows.
pub(crate) fn draw_helpers(session: &Session, overlay: &mut Overlay) {
    icons::draw(session, overlay);
    lamp_size::draw(session, overlay);
    in_hand::draw(session, overlay);
}

/// Draws the selection's boxes and, unless a drag draws its own, the gizmo.
pub(crate) fn draw(session: &Session, overlay: &mut Overlay) {
    camera_key::draw(session, overlay);
    for (bounds, transform) in &Summary::of(session).boxes {
        overlay.wire_box(bounds, transform, Stroke::new(Color::SELECTED.faded(0.55), 1.0));
    }
    if let Some(gizmo) = gizmo(session, overlay.view(), overlay.size()).filter(|_| !session.is_dragging()) {
        let pointer = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport());
        gizmo.draw(overlay, pointer.and_then(|pointer| gizmo.handle_at(pointer.pixel)));
    }
}
