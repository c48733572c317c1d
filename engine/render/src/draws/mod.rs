//! What one view draws. The software tier lists it on the processor and the hardware tier in compute; either way
//! it is one call for each batch, reading the same tables.

mod computed;
mod gathered;
mod kernels;
mod listed;
mod pyramid;
mod recorder;
mod sieve;

use longshot_gpu::{Frame, Image, RenderPass, Result};
use longshot_scene::Bounds;
use longshot_scene::frame::InstanceId;

use crate::Stats;
use crate::batch::{Batch, Layer};
use crate::camera::Camera;
use crate::drawable::Chosen;
use crate::passes::Selection;
use crate::pipelines::Pipelines;
use crate::resident::Resident;
use crate::visibility::{Counters, CullView, in_steps};
use computed::Computed;
pub(crate) use kernels::Kernels;
use listed::Listed;
pub(crate) use recorder::Drawing;
use recorder::Recorder;

/// What a list is for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// A view's picture, with so many samples a pixel.
    Picture {
        samples: u32,
    },
    /// A shadow map, of the things that touch `casters` if it is given.
    Shadow {
        orthographic: bool,
        casters: Option<Bounds>,
    },
    Outline(&'a Selection),
}

/// One view to list.
pub(crate) struct Sight<'a> {
    pub camera: &'a Camera,
    pub cull: CullView,
    pub purpose: Purpose<'a>,
}

impl Sight<'_> {
    fn includes(&self, scene: &Resident, slot: InstanceId) -> bool {
        match &self.purpose {
            Purpose::Shadow { casters: Some(region), .. } => {
                scene.bounds_of(slot).is_some_and(|own| own.intersects(region))
            }
            Purpose::Outline(selection) => scene.slots.id_in(slot).is_some_and(|id| selection.contains(id)),
            _ => true,
        }
    }
}

/// What listing and recording need besides the frame.
pub(crate) struct Tools<'a> {
    pub scene: &'a Resident,
    pub pipelines: &'a mut Pipelines,
    /// On the hardware tier.
    pub kernels: Option<&'a Kernels>,
    pub stats: &'a mut Stats,
    /// The widest point that the device draws, in pixels.
    pub largest_point: f32,
}

/// The draws of one view, for the frame that filled it. Keep it: its memory serves frame after frame.
#[derive(Default)]
pub(crate) struct DrawList {
    listed: Listed,
    computed: Option<Computed>,
    /// For each drawable.
    chosen: Vec<Chosen>,
    drawable_triangles: u64,
    /// Whether any clear drawable is among them.
    pub has_clear: bool,
    depths: [f32; 2],
}

impl DrawList {
    /// Lists what `sight` draws of the scene.
    pub(crate) fn fill(&mut self, frame: &mut Frame, tools: &mut Tools<'_>, sight: &Sight<'_>) -> Result<()> {
        let scene = tools.scene;
        (self.depths, self.drawable_triangles) = ([f32::INFINITY, f32::NEG_INFINITY], 0);
        self.chosen.resize_with(scene.drawables.len(), Default::default);
        self.has_clear = false;
        for (drawable, chosen) in scene.drawables.iter().zip(&mut self.chosen) {
            let takes_part = !(drawable.is_clear() && matches!(sight.purpose, Purpose::Shadow { .. }));
            let only = |slot| takes_part && sight.includes(scene, slot);
            if let Some(seen) = drawable.cull(&sight.cull, &only, chosen) {
                self.has_clear |= drawable.is_clear();
                self.depths = spanning(self.depths, seen.depths);
                self.drawable_triangles += seen.triangles;
            }
        }
        let Some((pages, kernels)) = scene.pages.as_ref().zip(tools.kernels) else {
            self.listed.fill(frame, scene, sight)?;
            self.depths = spanning(self.depths, in_steps(self.listed.visible.depths));
            return Ok(());
        };
        if matches!(sight.purpose, Purpose::Picture { .. }) {
            self.depths = spanning(self.depths, scene.visibility.depth_range(&sight.cull));
        }
        let computed = match &mut self.computed {
            Some(computed) => computed,
            none => none.insert(Computed::new(frame.gpu())?),
        };
        let chosen = &self.chosen;
        computed.fill(frame, tools, (pages, kernels), sight, |pass, tools, drawing| {
            record_drawables(chosen, pass, tools, drawing, false)
        })
    }

    /// What the next picture culls does not depend on the pictures before.
    pub(crate) fn forget(&mut self) {
        self.computed.iter_mut().for_each(Computed::forget);
    }

    pub(crate) fn named_images(&self) -> impl Iterator<Item = (String, &Image)> {
        let pyramids = self.computed.iter().flat_map(Computed::pyramid);
        pyramids.map(|pyramid| ("Depth pyramid".into(), pyramid))
    }

    /// For a picture: the least and greatest distance along the view axis of what is drawn, if anything is.
    pub(crate) fn depth_range(&self) -> Option<[f64; 2]> {
        (self.depths[0] <= self.depths[1]).then(|| self.depths.map(f64::from))
    }

    /// On the hardware tier, they are those of the latest picture that the device has finished.
    pub(crate) fn counters(&mut self) -> Counters {
        let meshes = self.computed.as_mut().map_or(self.listed.visible.counters, Computed::counters);
        Counters { triangles: meshes.triangles + self.drawable_triangles, ..meshes }
    }

    /// Whether any batch that is `wanted` may be drawn.
    pub(crate) fn has(&self, scene: &Resident, wanted: impl Fn(&Batch) -> bool) -> bool {
        match &scene.pages {
            Some(pages) => pages.calls.iter().any(|(batch, _)| wanted(batch)),
            None => self.listed.batches().any(wanted),
        }
    }

    pub(crate) fn record(
        &self,
        pass: &mut RenderPass<'_>,
        tools: &mut Tools<'_>,
        drawing: &Drawing<'_>,
    ) -> Result<()> {
        // Drawables are opaque and mostly lie behind the meshes, but blended surfaces must come later.
        let (opaque, rest) =
            drawing.layers.split_at(usize::from(drawing.layers.first() == Some(&Layer::Opaque)));
        if !opaque.is_empty() {
            self.record_meshes(pass, tools, &Drawing { layers: opaque, ..*drawing })?;
            record_drawables(&self.chosen, pass, tools, drawing, false)?;
        }
        // Where they are lit, clear ones have a pass of their own.
        if rest.contains(&Layer::Transmissive) && drawing.between.is_none() {
            self.record_clear(pass, tools, drawing)?;
        }
        self.record_meshes(pass, tools, &Drawing { layers: rest, ..*drawing })
    }

    pub(crate) fn record_clear(
        &self,
        pass: &mut RenderPass<'_>,
        tools: &mut Tools<'_>,
        drawing: &Drawing<'_>,
    ) -> Result<()> {
        record_drawables(&self.chosen, pass, tools, drawing, true)
    }

    pub(crate) fn record_meshes(
        &self,
        pass: &mut RenderPass<'_>,
        tools: &mut Tools<'_>,
        drawing: &Drawing<'_>,
    ) -> Result<()> {
        let (scene, recorder) = (tools.scene, &mut Recorder::new(tools, drawing));
        match self.computed.as_ref().zip(scene.pages.as_ref()) {
            Some((computed, pages)) => computed.record(pass, recorder, pages),
            None => self.listed.record(pass, recorder),
        }
    }
}

fn spanning(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn record_drawables(
    chosen: &[Chosen],
    pass: &mut RenderPass<'_>,
    tools: &mut Tools<'_>,
    drawing: &Drawing<'_>,
    clear: bool,
) -> Result<()> {
    let &Drawing { camera, output, view, .. } = drawing;
    let all = tools.scene.drawables.iter().zip(chosen);
    let mut drawables = all.filter(|(drawable, _)| !drawing.only_flat && drawable.is_clear() == clear);
    drawables.try_for_each(|(drawable, chosen)| drawable.record(pass, tools, chosen, camera, output, view))
}
