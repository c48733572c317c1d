//! The four built-in tools, and the settings that their drags go by.

use super::change::Snap;
use crate::{Pointer, Session, Setting};

pub(super) const LOCAL_AXES: Setting<bool> = Setting::flag("tools.local_axes", "Local Axes", false)
    .help("Move and rotate along the selection's own axes.");
pub(crate) const ABOUT_CENTRE: Setting<bool> = Setting::flag("tools.about_centre", "Pivot at Centre", false)
    .help("Turn and scale about the middle of the bounds, not the origin.");
pub(super) const SNAP: Setting<bool> = Setting::flag("snap.enabled", "Snap", false)
    .help("Keep drags to the grid and to whole angles. Ctrl does the opposite while it is down.");
pub(super) const SNAP_TO_SURFACE: Setting<bool> = Setting::flag("snap.surface", "Snap to Surface", false)
    .help("Rest what is dragged on the surface under the pointer.");
pub(super) const SNAP_TO_GEOMETRY: Setting<bool> = Setting::flag("snap.geometry", "Snap to Geometry", false)
    .help("Take what is moved to the vertex, edge or face under the pointer. Ctrl lets go.");
pub(super) const DIMENSIONS: Setting<bool> =
    Setting::flag("tools.dimensions", "Dimensions While Dragging", true)
        .help("Show the gaps round what is moved, and the size of what is scaled.");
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

/// The steps that a drag keeps to now, if any.
pub(super) fn snap(session: &Session, pointer: &Pointer) -> Option<Snap> {
    let number = |key| session.settings.number(key);
    (session.settings.flag(SNAP) != pointer.modifiers.ctrl).then(|| Snap {
        metres: number(GRID_STEP),
        degrees: number(ANGLE_STEP),
        factor: number(SCALE_STEP),
    })
}

impl Session {
    /// The grid's step, if drags keep to it now. Ctrl does the opposite of the setting.
    pub(crate) fn grid_step(&self, ctrl: bool) -> Option<f64> {
        (self.settings.flag(SNAP) != ctrl).then(|| self.settings.number(GRID_STEP))
    }
}
