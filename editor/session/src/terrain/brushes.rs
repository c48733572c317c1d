//! The brushes, and the settings that they share.

use longshot_scene::terrain::Brush;

use crate::{Session, Setting};

/// The settings of every brush.
pub const BRUSH_SETTINGS: [Setting<f64>; 3] = [SIZE, STRENGTH, FALLOFF];
/// The setting that holds which layer is painted, from 1 to 4.
pub const LAYER: Setting<f64> = Setting::number("land.layer", "Layer", 2.0, 1.0..=4.0);
pub(super) const SIZE: Setting<f64> =
    Setting::number("land.size", "Size", 24.0, SIZES[0]..=SIZES[1]).unit("m").help("How wide the brush is.");
const STRENGTH: Setting<f64> =
    Setting::number("land.strength", "Strength", 0.5, 0.0..=1.0).help("How fast the brush works.");
const FALLOFF: Setting<f64> = Setting::number("land.falloff", "Falloff", 0.8, 0.0..=1.0)
    .help("How much of the brush fades: 0 is a hard edge.");
pub(super) const SIZES: [f64; 2] = [0.01, 100_000.0];

/// What dragging over a terrain does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TerrainTool {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Paint,
    Scatter,
}

impl TerrainTool {
    pub const ALL: [Self; 6] =
        [Self::Raise, Self::Lower, Self::Smooth, Self::Flatten, Self::Paint, Self::Scatter];

    pub fn in_hand(session: &Session) -> Option<Self> {
        let id = session.tool_in_hand()?;
        Self::ALL.into_iter().find(|tool| tool.command() == id)
    }

    pub fn label(self) -> &'static str {
        ["Raise", "Lower", "Smooth", "Flatten", "Paint", "Scatter"][self as usize]
    }

    /// The command that picks it up, or puts it down.
    pub fn command(self) -> String {
        format!("land_{}", self.label().to_lowercase())
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Raise => "Drag to raise the ground. Shift lowers it, and Ctrl smooths.",
            Self::Lower => "Drag to lower the ground. Shift raises it, and Ctrl smooths.",
            Self::Smooth => "Drag to even out bumps.",
            Self::Flatten => "Drag to bring the ground to the height where the stroke began. Ctrl smooths.",
            Self::Paint => "Drag to lay the chosen layer on. Shift takes paint off.",
            Self::Scatter => "Drag to strew the mix. Shift takes it away.",
        }
    }
}

/// The brush, in the metres of a terrain that `transform` places.
pub(super) fn brush(session: &Session, transform: &glam::DAffine3) -> Brush {
    let number = |key| session.settings.number(key);
    let scale = (transform.matrix3.x_axis.length() * transform.matrix3.z_axis.length()).sqrt();
    Brush { radius: number(SIZE) / 2.0 / scale, strength: number(STRENGTH), falloff: number(FALLOFF) }
}
