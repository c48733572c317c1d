//! How each frame of an export is drawn.

use std::path::Path;

use glam::UVec2;
use longshot_render::{Pass, RenderOptions};
use longshot_scene::Scene;
use longshot_scene::components::Quality;

use super::{Codec, Viewpoint};

/// The part of a frame's time for which a film camera's shutter is open.
pub(crate) const DEFAULT_SHUTTER: f64 = 0.5;
/// Layers and panoramas are held whole, and so have limits of their own.
const MOST_LAYERED_PIXELS: u64 = 4096 * 4096;
const MOST_PANORAMA_PIXELS: u64 = 16_384 * 8192;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) viewpoint: Viewpoint,
    pub(crate) size: UVec2,
    pub(crate) quality: Quality,
    pub(crate) samples: u32,
    pub(crate) denoise: bool,
    pub(crate) pass: Pass,
    /// The file has every other pass too, as layers.
    pub(crate) is_layered: bool,
    pub(crate) false_color: bool,
    pub(crate) transparent: bool,
    /// Equirectangular.
    pub(crate) is_panorama: bool,
    /// Whether titles and image overlays are laid over a colour picture.
    pub(crate) titles: bool,
    pub(crate) fps: f64,
    /// For motion blur: the part of a frame's time over which it is exposed.
    pub(crate) shutter: Option<f64>,
}

impl Settings {
    /// As the scene has them.
    pub(crate) fn new(scene: &Scene, viewpoint: Viewpoint) -> Self {
        let (format, rendering) = (viewpoint.format(scene), &scene.look().rendering);
        Self {
            viewpoint,
            size: format.size(),
            quality: rendering.quality,
            samples: rendering.samples,
            denoise: rendering.denoise,
            pass: Pass::Color,
            is_layered: false,
            false_color: false,
            transparent: false,
            is_panorama: false,
            titles: true,
            fps: format.rate(),
            shutter: None,
        }
    }

    /// Why they cannot be written to `path`, if they cannot.
    pub(crate) fn conflict(&self, path: &Path) -> Option<&'static str> {
        let is_jpeg = ["jpg", "jpeg"]
            .iter()
            .any(|jpeg| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(jpeg)));
        let (codec, pixels) = (Codec::of(path), self.size.as_u64vec2().element_product());
        let conflicts = [
            (
                self.transparent && (is_jpeg || codec == Some(Codec::H264)),
                "this format has no alpha; a transparent picture goes to a .png, an .exr, a .mov, a .webm or a .gif",
            ),
            (
                self.transparent && self.is_panorama && codec == Some(Codec::Vp9),
                "a transparent 360° video goes to a .mov",
            ),
            (
                self.is_layered && self.is_panorama,
                "a 360° picture has no layers; render its passes one by one",
            ),
            (
                self.is_layered && pixels > MOST_LAYERED_PIXELS,
                "a file of layers has at most 4096x4096 pixels; render its passes one by one",
            ),
            (
                self.is_panorama && pixels > MOST_PANORAMA_PIXELS,
                "a 360° picture has at most 16384x8192 pixels",
            ),
        ];
        conflicts.into_iter().find_map(|(holds, why)| holds.then_some(why))
    }

    /// With the size that a video at `path` can have, of which it warns.
    pub(super) fn fitted_to(self, path: &Path) -> Self {
        let even = self.size.map(|side| side.next_multiple_of(2));
        if even == self.size || !Codec::of(path).is_some_and(Codec::needs_even_sides) {
            return self;
        }
        tracing::warn!("{}: players need even sides, so the video is {}x{}", path.display(), even.x, even.y);
        Self { size: even, ..self }
    }

    /// As wide, in the shape that a panorama has.
    pub(crate) fn panorama_size(&self) -> UVec2 {
        UVec2::new(2, 1) * self.size.x.div_ceil(2)
    }

    pub(super) fn time(&self, frame: u32) -> f64 {
        f64::from(frame) / self.fps
    }

    pub(super) fn options(&self) -> RenderOptions {
        let Self { size, quality, samples, denoise, pass, false_color, transparent, .. } = *self;
        RenderOptions {
            pass,
            false_color,
            transparent,
            samples,
            denoise,
            ..RenderOptions::new(size, quality)
        }
    }
}
