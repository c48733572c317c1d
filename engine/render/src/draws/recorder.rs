//! Sets a render pass up for one batch after another, binding only what differs.

use longshot_gpu::vk::{CullModeFlags as Cull, FrontFace};
use longshot_gpu::{Bind, Image, RenderPass, Result};

use super::Tools;
use crate::batch::{Batch, Layer};
use crate::camera::Camera;
use crate::pipelines::{Output, SurfaceKey};
use crate::resident::Resident;

/// Points are this part of the picture's height across.
const POINT_SIZE: f32 = 1.0 / 400.0;

/// One drawing of a list.
#[derive(Clone, Copy)]
pub(crate) struct Drawing<'a> {
    pub camera: &'a Camera,
    pub output: Output,
    pub layers: &'a [Layer],
    /// Set 0, for an output that reads it.
    pub view: Option<&'a [Bind<'a>]>,
    /// For surfaces that are seen through: only what lies behind the first depth, if any, and not behind the second.
    pub between: Option<(Option<&'a Image>, &'a Image)>,
    /// Leaves out all but points and lines, which rays do not meet.
    pub only_flat: bool,
}

impl<'a> Drawing<'a> {
    pub(crate) fn new(camera: &'a Camera, output: Output, layers: &'a [Layer]) -> Self {
        Self { camera, output, layers, view: None, between: None, only_flat: false }
    }

    pub(crate) fn includes(&self, batch: &Batch) -> bool {
        self.layers.contains(&batch.layer) && (batch.is_flat() || !self.only_flat)
    }
}

pub(super) struct Recorder<'a, 't> {
    tools: &'a mut Tools<'t>,
    drawing: &'a Drawing<'a>,
    key: Option<SurfaceKey>,
    /// The material whose textures are bound.
    material: Option<Option<u32>>,
}

impl<'a, 't> Recorder<'a, 't> {
    pub(super) fn new(tools: &'a mut Tools<'t>, drawing: &'a Drawing<'a>) -> Self {
        Self { tools, drawing, key: None, material: None }
    }

    pub(super) fn scene(&self) -> &'t Resident {
        self.tools.scene
    }

    /// Returns whether the batch takes part in this drawing; if so, the pass is ready for one call.
    pub(super) fn prepare(&mut self, pass: &mut RenderPass<'_>, batch: &Batch) -> Result<bool> {
        let output = self.drawing.output;
        let is_shadow = matches!(output, Output::Shadow { .. });
        if !self.drawing.includes(batch) || (is_shadow && !batch.casts_shadow()) {
            return Ok(false);
        }
        let key = SurfaceKey::new(output, batch.features, batch.textures)
            .cut(self.drawing.camera.view.section.is_some());
        if self.key != Some(key) {
            let Some(pipeline) = self.tools.pipelines.surface(key)? else { return Ok(false) };
            pass.pipeline(pipeline);
            // Another layout of set 1 unbinds the sets after it.
            if self.key.replace(key).is_none_or(|last| last.shares_textures() != key.shares_textures()) {
                self.bind_view(pass)?;
                self.material = None;
            }
        }
        let (assets, material) = (&self.tools.scene.assets, batch.material.filter(|_| key.reads_textures()));
        if self.material.replace(material) != Some(material) {
            let shared = assets.texture_sets.shared().filter(|_| key.shares_textures());
            pass.bind_set(1, shared.unwrap_or_else(|| assets.texture_set(material)));
        }
        pass.cull(
            if is_shadow || batch.shows_back_faces() { Cull::NONE } else { Cull::BACK },
            if batch.mirrored { FrontFace::CLOCKWISE } else { FrontFace::COUNTER_CLOCKWISE },
        );
        self.tools.stats.draws += 1;
        Ok(true)
    }

    fn bind_view(&self, pass: &mut RenderPass<'_>) -> Result<()> {
        let &Drawing { camera, view, between, .. } = self.drawing;
        view.iter().try_for_each(|binds| pass.bind(0, binds))?;
        pass.bind(2, &self.tools.scene.tables())?;
        let mut eye = camera.eye();
        eye.point_size =
            (camera.whole.y as f32 * POINT_SIZE).round().clamp(2.0, 16.0).min(self.tools.largest_point);
        if let Some((near, far)) = between {
            pass.bind(3, &[Bind::Image(near.unwrap_or(far)), Bind::Image(far)])?;
            eye.is_first_layer = near.is_none().into();
        }
        pass.push(&eye);
        Ok(())
    }
}
