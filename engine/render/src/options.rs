//! What to draw, and how well.

use glam::UVec2;
use longshot_scene::components::Quality;

use crate::Culling;

/// Everything about a picture that is neither the scene nor the view. Start from [`new`](Self::new).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderOptions {
    /// In pixels.
    pub size: UVec2,
    pub quality: Quality,
    pub pass: Pass,
    pub debug: DebugView,
    pub overlays: Overlays,
    pub culling: Culling,
    pub pacing: Pacing,
}

impl RenderOptions {
    /// A finished colour picture without overlays.
    pub fn new(size: UVec2, quality: Quality) -> Self {
        Self {
            size,
            quality,
            pass: Pass::default(),
            debug: DebugView::default(),
            overlays: Overlays::default(),
            culling: Culling::default(),
            pacing: Pacing::default(),
        }
    }
}

/// What each pixel holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pass {
    /// The picture as it is shown, in sRGB.
    #[default]
    Color,
    /// Nits, before exposure, bloom and tone mapping.
    Radiance,
    /// Metres along the view axis.
    Depth,
    /// The instance that is seen.
    Id,
}

/// Shows something other than light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugView {
    #[default]
    None,
    Wireframe,
    /// In world axes, after normal mapping.
    Normals,
    BaseColor,
    /// Nearer is brighter.
    Depth,
    /// How many times each pixel is shaded, from red through yellow to white.
    Overdraw,
}

impl DebugView {
    /// Each view with its name, for menus.
    pub const ALL: [(Self, &'static str); 6] = [
        (Self::None, "Shaded"),
        (Self::Wireframe, "Wireframe"),
        (Self::Normals, "Normals"),
        (Self::BaseColor, "Base colour"),
        (Self::Depth, "Depth"),
        (Self::Overdraw, "Overdraw"),
    ];
}

/// The editor's aids, drawn over a colour picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overlays {
    /// An endless grid with the world's axes.
    pub grid: bool,
    /// A line round the instances given to [`Renderer::set_selection`](crate::Renderer::set_selection).
    pub selection: bool,
}

/// How the work of a picture is spread over calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pacing {
    /// Each call uploads everything and draws the whole picture afresh.
    #[default]
    Complete,
    /// Each call uploads a bounded amount, and adds one sample to a picture that has not changed.
    Interactive,
}
