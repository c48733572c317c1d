//! The options, the quality and the scene's settings, resolved to what one sample of a view does.

use glam::UVec2;
use longshot_gpu::{Gpu, ImageDesc, vk};
use longshot_scene::View;
use longshot_scene::components::Quality;
use longshot_scene::frame::Look;

use crate::camera::Camera;
use crate::preset::{AntiAliasing, Preset};
use crate::tiles::Tile;
use crate::visibility::{CullView, Effort, Sampling};
use crate::{Culling, DebugView, Pass, RenderOptions};

pub(crate) struct Plan {
    pub options: RenderOptions,
    pub preset: Preset,
    pub sample: u32,
    /// For this sample, and for the picture as a whole.
    pub camera: Camera,
    pub central_camera: Camera,
    pub stages: Culling,
    /// Of the images that hold light.
    pub format: vk::Format,
    /// Samples a pixel of the colour pass.
    pub multisampling: u32,
    pub tile: Option<Tile>,
}

impl Plan {
    pub(crate) fn new(
        gpu: &Gpu,
        look: &Look,
        view: &View,
        options: &RenderOptions,
        sample: u32,
        earlier_pictures: u32,
    ) -> Self {
        let options = &match options.pass {
            Pass::Normal | Pass::Albedo => RenderOptions { debug: DebugView::BaseColor, ..*options },
            _ => *options,
        };
        let mut preset = preset_for(options);
        if !look.rendering.anti_aliasing {
            preset.anti_aliasing = AntiAliasing::None;
        }
        if look.rendering.ambient_occlusion <= 0.0 {
            preset.occlusion_directions = 0;
        }
        let central_camera = Camera::new(*view, options.size.max(UVec2::ONE)).shifted(options.lens.shift);
        let is_temporal = preset.anti_aliasing == AntiAliasing::Temporal;
        let camera = if is_temporal { central_camera.jittered(earlier_pictures) } else { central_camera };
        let mut stages = if options.pass.is_light() { options.culling } else { options.culling.exact() };
        // What a section cuts away hides nothing.
        stages.occlusion &= options.debug != DebugView::Wireframe && view.section.is_none();
        stages.small_objects &= options.debug != DebugView::Wireframe;
        Self {
            options: *options,
            preset,
            sample,
            camera,
            central_camera,
            tile: None,
            stages,
            format: match Self::has_full_floats(options) {
                true => vk::Format::R32G32B32A32_SFLOAT,
                false => vk::Format::R16G16B16A16_SFLOAT,
            },
            multisampling: if preset.anti_aliasing == AntiAliasing::Multisample {
                gpu.samples_up_to(4)
            } else {
                1
            },
        }
    }

    /// For one tile of the picture, if any is given.
    pub(crate) fn cropped(mut self, tile: Option<Tile>) -> Self {
        if let Some(&Tile { window, .. }) = tile.as_ref() {
            (self.camera, self.central_camera) =
                (self.camera.cropped(window), self.central_camera.cropped(window));
        }
        Self { tile, ..self }
    }

    /// For the meter, which needs no sharp shadows.
    pub(crate) fn for_trial(mut self) -> Self {
        self.preset.cascades.iter_mut().for_each(|cascades| cascades.size = 512);
        self
    }

    /// Whether no built-in filter reads a pixel's neighbours.
    pub(crate) fn is_cheap(options: &RenderOptions) -> bool {
        preset_for(options).cheap
    }

    pub(crate) fn has_full_floats(options: &RenderOptions) -> bool {
        matches!(options.pass, Pass::Radiance | Pass::Normal | Pass::Albedo)
    }

    /// How many samples make the whole picture.
    pub(crate) fn sample_count(options: &RenderOptions) -> u32 {
        options.moments.max(if Self::is_traced(options) { options.samples } else { 1 }).max(1)
    }

    pub(crate) fn is_traced(options: &RenderOptions) -> bool {
        preset_for(options).is_traced
    }

    /// Whether it is drawn with probes, at least while it moves.
    pub(crate) fn has_probes(options: &RenderOptions) -> bool {
        let preset = preset_for(options);
        preset.has_probes || preset.is_traced
    }

    pub(crate) fn is_temporal(&self) -> bool {
        self.preset.anti_aliasing == AntiAliasing::Temporal
    }

    /// An image to draw to, of the picture's size.
    pub(crate) fn picture(&self, format: vk::Format) -> ImageDesc {
        ImageDesc::target(format, self.camera.size.into())
    }

    pub(crate) fn cull_view(&self, camera: &Camera) -> CullView {
        let anywhere = self.multisampling > 1 || self.is_temporal();
        let (view, shift) = camera.covering_view();
        CullView {
            shift,
            sampling: if anywhere { Sampling::Anywhere } else { Sampling::PixelCentres },
            effort: Effort::Thorough,
            // A depth buffer of the whole picture is what tiles are there to avoid.
            stages: Culling { occlusion: self.stages.occlusion && self.tile.is_none(), ..self.stages },
            ..CullView::new(view, camera.whole.into())
        }
    }
}

fn preset_for(options: &RenderOptions) -> Preset {
    let lit = options.pass.is_light() && options.debug == DebugView::None;
    let mut preset = Preset::of(if lit { options.quality } else { Quality::Low });
    let smooths = matches!(preset.anti_aliasing, AntiAliasing::Filter | AntiAliasing::Multisample);
    if smooths && options.temporal && options.pass == Pass::Color && options.moments <= 1 {
        preset.anti_aliasing = AntiAliasing::Temporal;
    } else if smooths && options.transparent {
        // A filter of the finished picture knows nothing of alpha.
        preset.anti_aliasing = AntiAliasing::Multisample;
    }
    preset
}
