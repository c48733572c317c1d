//! Pictures too large to draw at once.
//!
//! Each tile is drawn with a margin, which holds what its pixels read of their neighbours, and is then cropped.
//! What they read from farther off comes from an overview: the whole picture, drawn small just before. Culling,
//! levels of detail, shadow maps and the lists of lights are the whole picture's, so all tiles agree on them.

use glam::UVec2;
use longshot_gpu::{Gpu, Image};
use longshot_scene::components::Quality;

use crate::passes::paths::DENOISING_REACH;
use crate::passes::{Plan, bloom_levels};
use crate::target::Images;
use crate::{Pass, RenderOptions, Renderer, Target};

/// Holds the widest point, and the reach of the filters that go by pixels.
const LEAST_MARGIN: u32 = 16;

/// A rectangle of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Window {
    pub origin: UVec2,
    pub size: UVec2,
}

/// The part of a picture that a target draws, and the overview's images.
#[derive(Clone)]
pub(crate) struct Tile {
    pub window: Window,
    pub depth: Option<Image>,
    pub opaque: Option<Image>,
    pub opaque_depth: Option<Image>,
}

impl Tile {
    pub(crate) fn new(window: Window, overview: &Target) -> Self {
        let [depth, opaque, opaque_depth] = [Images::DEPTH, Images::OPAQUE, Images::OPAQUE_DEPTH]
            .map(|name| overview.images.existing(name).cloned());
        Self { window, depth, opaque, opaque_depth }
    }
}

impl Renderer {
    /// The side of a picture's tiles; `None` if it is drawn at once.
    pub fn tile_side(&self, gpu: &Gpu, options: &RenderOptions) -> Option<u32> {
        // With multisampling a pixel takes about 90 bytes, and in full floats 200. Layers add up to 140.
        let (whole, side) = match (Plan::has_full_floats(options), self.scene.visibility.has_see_through()) {
            // Its means and its denoiser take 230.
            _ if Plan::is_traced(options) => (2560, 1536),
            (false, false) => (4096, 2560),
            (true, true) => (2560, 1024),
            _ => (3072, 1536),
        };
        let is_large = options.size.as_u64vec2().element_product() > whole * whole
            || options.size.max_element() > gpu.limits().max_image_dimension2_d;
        options.tile.or(is_large.then_some(side)).filter(|&side| side < options.size.max_element())
    }
}

impl RenderOptions {
    /// For the overview of tiles of `side`; `None` if nothing reads one.
    pub(crate) fn overview(&self, side: u32, gpu: &Gpu) -> Option<Self> {
        let size = self.size.as_dvec2();
        let fitting = f64::from(gpu.limits().max_image_dimension2_d) / size.max_element();
        let shrink = (f64::from(side) * 0.8 / size.element_product().sqrt()).min(fitting).min(1.0);
        let size = (size * shrink).round().as_uvec2().max(UVec2::ONE);
        self.pass.is_light().then_some(Self {
            size,
            transparent: false,
            quality: self.quality.min(Quality::High),
            ..*self
        })
    }
}

/// How a picture is cut up.
pub(crate) struct Tiling {
    whole: UVec2,
    side: u32,
    margin: u32,
}

impl Tiling {
    /// `reads_round` says that the scene refracts or has custom passes, which the quality does not tell.
    pub(crate) fn new(options: &RenderOptions, side: u32, reads_round: bool) -> Self {
        let is_plain = Plan::is_cheap(options);
        // Mirrors `tile_reach` in `shaders/include/frame.glsl`. Depth of field reaches less far.
        let reach = if is_plain && !reads_round { 0 } else { options.size.y.div_ceil(34).max(32) };
        let reach =
            if Plan::is_traced(options) && options.denoise { reach.max(DENOISING_REACH) } else { reach };
        let levels = if is_plain || options.pass != Pass::Color { 0 } else { bloom_levels(options.size) };
        // Every level of the glow then has its texels where the whole picture's are.
        let step = LEAST_MARGIN.max(1 << levels);
        let margin = (reach + LEAST_MARGIN).max(4 << levels).next_multiple_of(step);
        Self { whole: options.size, side: side.max(1).next_multiple_of(step), margin }
    }

    /// Row by row, the part of each tile that is kept.
    pub(crate) fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = Window>> {
        let starts = |length: u32| (0..length).step_by(self.side as usize);
        starts(self.whole.y).map(move |y| {
            starts(self.whole.x).map(move |x| {
                let origin = UVec2::new(x, y);
                Window { origin, size: (self.whole - origin).min(UVec2::splat(self.side)) }
            })
        })
    }

    /// What is drawn for the sake of `kept`.
    pub(crate) fn with_margin(&self, kept: Window) -> Window {
        let origin = kept.origin.saturating_sub(UVec2::splat(self.margin));
        Window { origin, size: (kept.origin + kept.size + self.margin).min(self.whole) - origin }
    }
}
