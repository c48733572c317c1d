//! The door for things that bring their own colours and their own passes, as captures do.
//!
//! A plate draws into a [`PlateCanvas`], against the depth of the opaque surfaces. The frame lays that over the light
//! before water and glass are drawn, and leaves it out of exposure and tone mapping; `passes/plates.rs` says how.

use std::any::Any;
use std::sync::Arc;

use glam::{DMat4, DVec2, DVec3};
use longshot_gpu::{Attachment, Frame, Gpu, Image, ImageDesc, Pipeline, Result, Sampler, Targets, Tier, vk};
use longshot_scene::View;
use longshot_scene::components::Quality;
use longshot_scene::frame::{Delta, InstanceId, Look};

use crate::camera::Camera;
use crate::pipelines::{Key, Pipelines};
use crate::target::Images;

/// Makes one for a renderer.
pub(crate) type Maker = Arc<dyn Fn() -> Box<dyn Plate> + Send + Sync>;

/// All the things of one kind in one renderer. They are not lit, cast no shadows, and are not met by rays.
pub trait Plate: Send {
    /// Follows its extractor's part of `delta`. `id_of` gives what [`identify`](Self::identify) writes for an entity.
    fn apply(&mut self, delta: &Delta, id_of: &mut dyn FnMut(InstanceId) -> u32);

    /// Whether it has nothing to draw in any view.
    fn is_empty(&self) -> bool;

    /// Uploads, before each picture: all that it has if the picture `waits`, or else a bounded amount. Returns whether
    /// that makes pictures out of date.
    fn upload(&mut self, frame: &mut Frame, waits: bool) -> Result<bool>;

    /// The running total.
    fn uploaded_bytes(&self) -> u64;

    /// Whether [`upload`](Self::upload) has something to do.
    fn has_news(&self) -> bool;

    /// Whether work in the background will come to news.
    fn is_preparing(&self) -> bool {
        false
    }

    /// Draws over the plates that were added before it.
    fn draw(&mut self, pass: &mut PlatePass<'_>, canvas: &PlateCanvas) -> Result<()>;

    /// Draws as an opaque thing: into `ids`, which is `R32_UINT`, and `depth`.
    fn identify(&mut self, pass: &mut PlatePass<'_>, ids: &Image, depth: &Image) -> Result<()>;
}

/// What plates draw to. Both sums take [`Blend::Premultiplied`](longshot_gpu::Blend).
#[derive(Clone)]
#[non_exhaustive]
pub struct PlateCanvas {
    /// sRGB values times coverage, and the coverage.
    pub colors: Image,
    /// The depth buffer's value times coverage, and the coverage.
    pub depths: Image,
    /// The depth buffer to test against. What is opaque also writes it.
    pub surfaces: Image,
}

/// How a picture maps the view to pixels.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Optics {
    /// Pixels to a metre, one metre ahead.
    pub focal: f64,
    /// The pixel that is straight ahead.
    pub principal: DVec2,
    pub size: DVec2,
    /// From world axes, relative to the eye.
    pub clip_from_relative: DMat4,
}

impl Optics {
    pub(crate) fn of(camera: &Camera) -> Self {
        let (ahead, size) = (camera.clip_from_view().project_point3(DVec3::NEG_Z), camera.size.as_dvec2());
        Self {
            focal: camera.focal_pixels(),
            principal: (ahead.truncate() + 1.0) * 0.5 * size,
            size,
            clip_from_relative: camera.clip_from_relative(),
        }
    }
}

/// What a plate keeps for one view.
pub(crate) type Kept = Option<Box<dyn Any + Send>>;

/// One picture, as a plate sees it.
pub struct PlatePass<'a> {
    pub frame: &'a mut Frame,
    pub view: View,
    /// Of the images that are drawn to, which may be a tile, or moved within the pixel.
    pub drawn: Optics,
    /// Of the picture as a whole. Choose what to draw by this, so that tiles agree.
    pub whole: Optics,
    pub look: &'a Look,
    pub quality: Quality,
    /// Whether the picture must have all that it needs now. If not, nothing may be waited for.
    pub waits: bool,
    pub nearest: &'a Sampler,
    /// Counts the calls that draw, for [`Stats`](crate::Stats).
    pub draws: &'a mut u32,
    pub(crate) pipelines: &'a mut Pipelines,
    pub(crate) images: &'a mut Images,
    pub(crate) kept: &'a mut Kept,
}

impl PlatePass<'_> {
    /// The pipeline that goes by `name` and `switches`; `None` while it is being built in the background.
    pub fn pipeline(
        &mut self,
        name: &'static str,
        switches: [u32; 5],
        build: impl FnOnce(&Gpu) -> Result<Pipeline> + Send + 'static,
    ) -> Result<Option<Pipeline>> {
        Ok(self.pipelines.get(Key::Switched(name, switches), |gpu, _| build(gpu))?.cloned())
    }

    /// An image of the view's own to draw to, of the size that is drawn.
    pub fn image(&mut self, name: &'static str, format: vk::Format) -> Result<Image> {
        self.images.get(self.frame.gpu(), name, &ImageDesc::target(format, self.drawn.size.as_uvec2().into()))
    }

    /// An empty canvas before `surfaces`.
    pub fn canvas(&mut self, surfaces: &Image) -> Result<PlateCanvas> {
        // A software driver converts half floats slowly.
        let format = match self.frame.gpu().tier() {
            Tier::Software => vk::Format::R32G32B32A32_SFLOAT,
            Tier::Hardware => vk::Format::R16G16B16A16_SFLOAT,
        };
        let colors = self.image(Images::PLATE_COLORS, format)?;
        let depths = self.image(Images::PLATE_DEPTHS, vk::Format::R32G32_SFLOAT)?;
        let cleared = [&colors, &depths].map(|image| Attachment::clear(image, [0.0; 4]));
        self.frame.render_pass("Clear plates", &Targets::color(&cleared), &[])?;
        Ok(PlateCanvas { colors, depths, surfaces: surfaces.clone() })
    }

    /// Holds `value` until the plate next gives this view one, or the view is closed.
    pub fn keep(&mut self, value: impl Any + Send) {
        *self.kept = Some(Box::new(value));
    }
}
