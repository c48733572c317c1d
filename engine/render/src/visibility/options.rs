//! What to cull for, and which stages take part.

use longshot_scene::View;

/// The error on screen, in pixels, that a whole level of detail may have. From 0.5, a crowd of ridged shapes shows it.
pub(crate) const LEVEL_ERROR: f32 = 0.45;
/// The same for a cluster, whose error is that of the worst and nearest place in a group of them, shading included.
pub(crate) const CLUSTER_ERROR: f32 = 1.5;
/// An allowed error that only full detail is within.
pub(crate) const NO_DETAIL: f32 = -0.5;

/// The stages of culling. Each can be switched off, to measure it or to rule it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Culling {
    /// Drops what is outside the view. Never changes the picture.
    pub frustum: bool,
    /// Drops what is behind opaque surfaces. Never changes the picture.
    pub occlusion: bool,
    /// Drops what falls between pixel centres or, with anti-aliasing, a bounded amount of what is under a pixel.
    pub small_objects: bool,
    /// Draws the coarsest level whose error is too small to see.
    pub levels_of_detail: bool,
}

impl Culling {
    pub const ALL: Self =
        Self { frustum: true, occlusion: true, small_objects: true, levels_of_detail: true };
    /// Only the stages that never change the picture.
    pub const EXACT: Self = Self { small_objects: false, levels_of_detail: false, ..Self::ALL };
    pub const NONE: Self = Self { frustum: false, occlusion: false, ..Self::EXACT };

    /// These stages, less those that may change the picture.
    pub(crate) fn exact(self) -> Self {
        Self { small_objects: false, levels_of_detail: false, ..self }
    }
}

impl Default for Culling {
    fn default() -> Self {
        Self::ALL
    }
}

/// Where in a pixel the rasteriser looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sampling {
    /// One sample, in the middle.
    #[default]
    PixelCentres,
    /// Multisampling, a projection jittered by up to half a pixel, or both.
    Anywhere,
}

/// How much processor time occlusion culling may spend to spare the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Effort {
    /// A small depth buffer and only large occluders: for a shadow map, whose pixels are cheap.
    #[default]
    Light,
    /// A depth buffer as fine as the picture, and every occluder.
    Thorough,
}

/// One picture to cull for: a camera's, or a shadow map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CullView {
    pub view: View,
    /// Moves the picture, in halves of its width and height.
    pub shift: glam::DVec2,
    /// In pixels.
    pub size: [u32; 2],
    pub sampling: Sampling,
    /// Keeps what is before an orthographic view's near plane, as a sun's shadow map does.
    pub depth_clamp: bool,
    pub effort: Effort,
    pub stages: Culling,
}

impl CullView {
    /// Whether what misses every pixel's centre is dropped.
    pub(crate) fn tests_centres(&self) -> bool {
        self.stages.small_objects && self.sampling == Sampling::PixelCentres
    }

    pub(crate) fn new(view: View, size: [u32; 2]) -> Self {
        Self {
            view,
            shift: glam::DVec2::ZERO,
            size,
            sampling: Sampling::default(),
            depth_clamp: false,
            effort: Effort::default(),
            stages: Culling::ALL,
        }
    }
}
