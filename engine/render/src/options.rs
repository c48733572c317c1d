//! What to draw, and how well.

use std::mem::replace;

use glam::UVec2;
use longshot_scene::components::{Exposure, Quality, Rendering};
use longshot_scene::frame::Look;
use longshot_scene::timeline::Shot;

use crate::Culling;

/// Everything about a picture that is neither the scene nor the view. Start from [`new`](Self::new), or from
/// [`Renderer::options`](crate::Renderer::options).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderOptions {
    /// In pixels.
    pub size: UVec2,
    pub quality: Quality,
    /// Paths a pixel, at `ultra`.
    pub samples: u32,
    /// Filters out the noise of `ultra`.
    pub denoise: bool,
    pub pass: Pass,
    /// Leaves the backdrop out of a still, which gets alpha. It still lights the scene.
    pub transparent: bool,
    pub debug: DebugView,
    /// Shows each pixel's [band of exposure](crate::FALSE_COLORS) in place of its colour.
    pub false_color: bool,
    /// Counts the picture's tones, for [`Target::histogram`](crate::Target::histogram).
    pub histogram: bool,
    pub overlays: Overlays,
    pub culling: Culling,
    pub pacing: Pacing,
    /// Smooths edges with the target's earlier pictures, at `medium` and `high`. Stills ignore it.
    pub temporal: bool,
    /// A complete picture waits for levels of detail, so that it is the same however long they take to make.
    pub waits_for_detail: bool,
    /// Each complete picture is one of a run, as the player's are: at `high`, it carries the indirect light of those
    /// before along, and adds one round. Otherwise it has all its rounds. An automatic exposure likewise adapts from
    /// those before. Stills ignore it.
    pub is_live: bool,
    pub lens: Lens,
    /// The least number of samples to average, for [`render_moving`](crate::Renderer::render_moving).
    pub moments: u32,
    /// Leaves out a custom pass that fails, and says why in [`problem`](crate::Renderer::problem).
    pub skips_broken_passes: bool,
    /// Draws without the pipelines that are not built yet, as an [interactive](Pacing::Interactive) picture always does.
    pub skips_unbuilt_pipelines: bool,
    /// Has a still drawn in tiles of about this side. Without it, one is tiled if it would take too much memory.
    pub tile: Option<u32>,
}

impl RenderOptions {
    /// A finished colour picture without overlays.
    pub fn new(size: UVec2, quality: Quality) -> Self {
        let Rendering { samples, denoise, .. } = Rendering::default();
        Self {
            size,
            quality,
            samples,
            denoise,
            pass: Pass::default(),
            transparent: false,
            debug: DebugView::default(),
            false_color: false,
            histogram: false,
            overlays: Overlays::default(),
            culling: Culling::default(),
            pacing: Pacing::default(),
            temporal: false,
            waits_for_detail: true,
            is_live: false,
            lens: Lens::default(),
            moments: 1,
            skips_broken_passes: false,
            skips_unbuilt_pipelines: false,
            tile: None,
        }
    }

    /// Whether one call gives the settled picture.
    pub(crate) fn settles(&self) -> bool {
        self.pacing == Pacing::Complete && !self.is_live
    }

    /// With this EV100 in place of the scene's, whether that is automatic or not.
    #[must_use]
    pub fn exposed_at(&self, ev100: f32) -> Self {
        Self { lens: Lens { ev100: Some(ev100), ..self.lens }, ..*self }
    }

    pub(crate) fn waits_for_pipelines(&self) -> bool {
        self.pacing == Pacing::Complete && !self.skips_unbuilt_pipelines
    }
}

/// One camera's values, in place of the scene's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lens {
    /// Metres.
    pub focus_distance: Option<f32>,
    pub ev100: Option<f32>,
    /// The f-number, and the factor on the blur that it gives.
    pub aperture: Option<f32>,
    pub depth_of_field: Option<f32>,
    /// Slides the picture, in its heights, to show more of what is to the right and above.
    pub shift: glam::Vec2,
}

impl Lens {
    pub(crate) fn exposure(self, look: &Look) -> Exposure {
        Exposure { ev100: self.ev100.unwrap_or(look.exposure.ev100), ..look.exposure }
    }

    /// Puts its values into `look`, and returns those that were there.
    pub(crate) fn swap_into(self, look: &mut Look) -> Self {
        Self {
            focus_distance: self.focus_distance.map(|new| replace(&mut look.rendering.focus_distance, new)),
            ev100: self.ev100.map(|new| replace(&mut look.exposure.ev100, new)),
            aperture: self.aperture.map(|new| replace(&mut look.exposure.aperture, new)),
            depth_of_field: self.depth_of_field.map(|new| replace(&mut look.rendering.depth_of_field, new)),
            ..self
        }
    }
}

impl From<&Shot> for Lens {
    fn from(shot: &Shot) -> Self {
        let narrow = |value: Option<f64>| value.map(|value| value as f32);
        Self {
            focus_distance: narrow(shot.focus_distance),
            ev100: narrow(shot.exposure),
            aperture: narrow(shot.aperture),
            depth_of_field: narrow(shot.depth_of_field),
            shift: shot.shift.as_vec2(),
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
    /// The unit normal in world axes, after normal mapping.
    Normal,
    /// The linear base colour.
    Albedo,
    /// Pixels right and down, from where a surface is at the exposure's end to where it was at its start.
    Motion,
}

impl Pass {
    /// Whether it holds light, and not facts about the surfaces.
    pub fn is_light(self) -> bool {
        matches!(self, Self::Color | Self::Radiance)
    }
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
    /// Each call uploads a bounded amount, and refines a picture that has not changed. It waits for
    /// no texture or pipeline: see [`is_preparing`](crate::Renderer::is_preparing).
    Interactive,
}
