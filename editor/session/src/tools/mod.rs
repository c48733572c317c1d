//! Selecting and moving in a viewport: the four tools, their gizmos and their drags.

mod body;
mod camera_key;
mod change;
mod gizmo;
mod icons;
mod select;
mod targets;
#[cfg(test)]
mod tests;
mod transform;

use glam::DQuat;

use crate::overlay::{Color, Overlay, Stroke};
use crate::settings::Setting;
use crate::{Command, Drag, Pointer, Press, Session};
use change::Snap;
use gizmo::Gizmo;
pub(crate) use targets::{Summary, Target, extent, selected_bounds, selected_tops, targets};

const LOCAL_AXES: Setting<bool> = Setting::flag("tools.local_axes", "Local Axes", false)
    .help("Move and rotate along the selection's own axes.");
const ABOUT_CENTRE: Setting<bool> = Setting::flag("tools.about_centre", "Pivot at Centre", false)
    .help("Turn and scale about the middle of the bounds, not the origin.");
const SNAP: Setting<bool> = Setting::flag("snap.enabled", "Snap", false)
    .help("Keep drags to the grid and to whole angles. Ctrl does the opposite while it is down.");
const SNAP_TO_SURFACE: Setting<bool> = Setting::flag("snap.surface", "Snap to Surface", false)
    .help("Rest what is dragged on the surface under the pointer.");
pub const GRID_STEP: Setting<f64> = Setting::number("snap.grid", "Grid step", 0.25, 1e-6..=1e12).unit("m");
pub const ANGLE_STEP: Setting<f64> =
    Setting::number("snap.angle", "Angle step", 15.0, 0.001..=180.0).unit("°");
pub const SCALE_STEP: Setting<f64> = Setting::number("snap.scale", "Scale step", 0.1, 0.001..=10.0);

/// What the left button does in a viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Select,
    Move,
    Rotate,
    Scale,
}

impl Tool {
    pub const ALL: [Tool; 4] = [Tool::Select, Tool::Move, Tool::Rotate, Tool::Scale];

    /// As the control channel has it. The command that chooses the tool is `tool_` and this.
    pub fn name(self) -> &'static str {
        ["select", "move", "rotate", "scale"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Select", "Move", "Rotate", "Scale"][self as usize]
    }
}

/// The current tool, and what it knows of the selection.
#[derive(Debug, Default)]
pub struct Tools {
    pub current: Tool,
    summary: std::cell::RefCell<Summary>,
}

pub(crate) fn register(session: &mut Session) {
    let switches = [
        (LOCAL_AXES, "toggle_local_axes", "X"),
        (ABOUT_CENTRE, "toggle_about_centre", ""),
        (SNAP, "toggle_snap", "Y"),
        (SNAP_TO_SURFACE, "toggle_surface_snap", "Shift+Y"),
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
    session.hooks.overlay.push(icons::draw);
    session.hooks.document_replaced.push(|session| *session.tools.summary.get_mut() = Summary::default());
}

/// Adds the commands that choose a tool, on letters if bookmarks have the digits.
pub(crate) fn add_commands(session: &mut Session, digits_are_taken: bool) {
    let keys = if digits_are_taken { ["V", "G", "R", "T"] } else { ["1", "2", "3", "4"] };
    let helps = [
        "Click to select, Ctrl to toggle, drag for a box, double-click to go inside a model.",
        "Drag a handle, or an object itself to slide it; Shift lifts it.",
        "Drag a ring to turn the selection.",
        "Drag an axis or a plane to stretch, or the centre to scale evenly.",
    ];
    for tool in Tool::ALL {
        let choose = move |session: &mut Session| {
            session.tools.current = tool;
            crate::terrain::put_down(session);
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
    if let Some(drag) = camera_key::press(session, press) {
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

/// Whether a press there would take a handle of the selection's gizmo.
pub(crate) fn is_on_gizmo(session: &Session, pointer: &Pointer) -> bool {
    gizmo(session, &pointer.view, pointer.size).is_some_and(|gizmo| gizmo.handle_at(pointer.pixel).is_some())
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

fn gizmo(session: &Session, view: &longshot_scene::View, size: glam::DVec2) -> Option<Gizmo> {
    let (tool, summary) = (session.tools.current, Summary::of(session));
    // Scale is a property of an entity's own axes, whatever the setting.
    let local = tool == Tool::Scale || session.settings.flag(LOCAL_AXES);
    let orientation = if local { summary.orientation } else { DQuat::IDENTITY };
    Gizmo::new(tool, summary.pivot(session.settings.flag(ABOUT_CENTRE))?, orientation, view, size)
}

/// The steps that a drag keeps to now, if any.
fn snap(session: &Session, pointer: &Pointer) -> Option<Snap> {
    let number = |key| session.settings.number(key);
    (session.settings.flag(SNAP) != pointer.modifiers.ctrl).then(|| Snap {
        metres: number(GRID_STEP),
        degrees: number(ANGLE_STEP),
        factor: number(SCALE_STEP),
    })
}
