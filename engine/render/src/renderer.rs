//! The renderer, through which the viewport, the player, the command line and the tests draw.

use longshot_gpu::{Error, Frame, Gpu, Result, Tier};
use longshot_scene::View;
use longshot_scene::components::Quality;
use longshot_scene::frame::{Delta, InstanceId};

use crate::camera::Camera;
use crate::custom::CustomPasses;
use crate::draws::{Kernels, Tools};
use crate::passes::{self, Context, Fixtures, Plan, Selection, SkyMaps, Step};
use crate::pipelines::Pipelines;
use crate::rays::RayScene;
use crate::resident::Resident;
use crate::target::PictureKey;
use crate::visibility::Counters;
use crate::{Extensions, Pacing, Plate, RenderOptions, Target};

/// The work of one call to [`Renderer::render`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Calls that draw surfaces, in all passes.
    pub draws: u32,
    /// Triangles that the camera kept.
    pub triangles: u64,
    /// Instances that the camera kept.
    pub instances: u32,
    /// Shadow maps that had to be drawn again.
    pub shadow_maps: u32,
    /// What culling did for the camera.
    pub culling: Counters,
}

/// A scene resident on one device. After the device is lost, make a new one and apply a full delta.
pub struct Renderer {
    pub(crate) scene: Resident,
    pub(crate) pipelines: Pipelines,
    pub(crate) fixtures: Fixtures,
    pub(crate) sky: SkyMaps,
    pub(crate) custom: CustomPasses,
    plates: Vec<Box<dyn Plate>>,
    kernels: Option<Kernels>,
    selection: Selection,
}

impl Renderer {
    /// An empty scene under the default sky. No frame may be open on `gpu`.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Self::extended(gpu, &Extensions::default())
    }

    /// As [`new`](Self::new), with what features have added.
    pub fn extended(gpu: &Gpu, extensions: &Extensions) -> Result<Self> {
        let drawables = extensions.drawables.iter().map(|make| make()).collect();
        let (mut frame, pipelines) =
            (gpu.begin_frame()?, Pipelines::new(gpu, extensions.surface_shaders.clone())?);
        let (scene, fixtures) =
            (Resident::new(&mut frame, &pipelines.layouts, drawables)?, Fixtures::new(&mut frame)?);
        frame.submit()?;
        Ok(Self {
            scene,
            kernels: (gpu.tier() == Tier::Hardware)
                .then(|| Kernels::new(gpu, &pipelines.layouts))
                .transpose()?,
            pipelines,
            fixtures,
            sky: SkyMaps::default(),
            custom: CustomPasses::new(extensions),
            plates: extensions.plates.iter().map(|make| make()).collect(),
            selection: Selection::default(),
        })
    }

    /// Follows a change of the scene, at a cost in proportion to it. The next render uploads it.
    pub fn apply(&mut self, delta: &Delta) {
        let _span = tracing::info_span!("Apply delta").entered();
        if delta.reset {
            self.pipelines.store.trim();
        }
        self.scene.apply(delta);
        self.scene.revision += u64::from(self.custom.apply(delta));
        for plate in &mut self.plates {
            plate.apply(delta, &mut |id| self.scene.slots.take(id).0 + 1);
        }
    }

    /// Why a custom pass or the surface shaders were left out of the last picture; see [`RenderOptions::skips_broken_passes`].
    pub fn problem(&self) -> Option<&str> {
        self.custom.problem.as_deref()
    }

    /// Sets the instances that [`Overlays::selection`](crate::Overlays::selection) outlines.
    pub fn set_selection(&mut self, instances: impl IntoIterator<Item = InstanceId>) {
        self.selection.set(instances);
    }

    /// The quality that the scene asks for.
    pub fn quality(&self) -> Quality {
        self.scene.look.rendering.quality
    }

    /// A finished colour picture with the quality, samples and denoising that the scene asks for.
    pub fn options(&self, size: glam::UVec2) -> RenderOptions {
        let rendering = &self.scene.look.rendering;
        let (samples, denoise) = (rendering.samples, rendering.denoise);
        RenderOptions { samples, denoise, ..RenderOptions::new(size, rendering.quality) }
    }

    /// The running total of mesh, texture, material and instance data sent to the GPU.
    pub fn uploaded_bytes(&self) -> u64 {
        self.scene.uploaded_bytes + self.plates.iter().map(|plate| plate.uploaded_bytes()).sum::<u64>()
    }

    /// Whether uploads wait, or work in the background has come to something.
    pub(crate) fn has_news(&self) -> bool {
        self.scene.assets.is_behind()
            || self.scene.assets.textures.has_news()
            || self.scene.assets.details.have_news()
            || self.scene.rays.as_ref().is_some_and(RayScene::has_news)
            || self.plates.iter().any(|plate| plate.has_news())
            || self.has_new_pipelines()
    }

    /// Whether work in the background will make [interactive](Pacing::Interactive) pictures stale.
    pub fn is_preparing(&self) -> bool {
        self.scene.assets.textures.is_preparing()
            || self.scene.assets.details.are_pending()
            || self.scene.rays.as_ref().is_some_and(RayScene::is_preparing)
            || self.plates.iter().any(|plate| plate.is_preparing())
            || self.is_building()
    }

    fn is_building(&self) -> bool {
        self.pipelines.store.is_preparing() || self.custom.programs.is_preparing()
    }

    fn has_new_pipelines(&self) -> bool {
        self.pipelines.store.has_news() || self.custom.programs.has_news()
    }

    /// Takes in the pipelines that have been built, or with `waits` all that are being built.
    fn collect_pipelines(&mut self, waits: bool) -> Result<()> {
        if self.custom.programs.has_news() || waits && self.custom.programs.is_preparing() {
            self.custom.programs.collect();
            self.scene.revision += 1;
        }
        if self.pipelines.store.has_news() || waits && self.pipelines.store.is_preparing() {
            // Shadow maps may lack what had no pipeline.
            self.scene.revision += 1;
            self.scene.changes.note(self.scene.revision, self.scene.bounds());
            self.pipelines.store.collect()?;
        }
        Ok(())
    }

    /// Limits the bytes of textures on the device, which are otherwise most of its memory. Past that, those that
    /// are least seen lose their finest levels.
    pub fn set_texture_budget(&mut self, bytes: u64) {
        self.scene.assets.textures.set_budget(bytes);
        self.scene.revision += 1;
    }

    pub(crate) fn upload(
        &mut self,
        frame: &mut Frame,
        target: &mut Target,
        view: &View,
        options: &RenderOptions,
    ) -> Result<()> {
        self.collect_pipelines(options.waits_for_pipelines())?;
        let camera = Camera::new(*view, options.size.max(glam::UVec2::ONE)).shifted(options.lens.shift);
        self.scene.upload(frame, options)?;
        self.scene.follow_with_drawables(frame, &camera, options)?;
        for plate in &mut self.plates {
            // Rays do not meet them, so what has been traced still holds.
            self.scene.finish_revision += u64::from(plate.upload(frame, options.waits_for_pipelines())?);
        }
        // A picture that waits for no pipeline waits for no texture either.
        let pacing = if options.waits_for_pipelines() { Pacing::Complete } else { Pacing::Interactive };
        self.scene.stream_textures(frame, (&camera, &mut target.surveyed), pacing)?;
        let followed = self.scene.follow_with_rays(frame, &camera, options);
        self.scene.assets.texture_sets.flush(frame.gpu()).and(followed)
    }

    /// Returns whether the step could be taken.
    pub(crate) fn draw(
        &mut self,
        frame: &mut Frame,
        target: &mut Target,
        view: &View,
        options: &RenderOptions,
        step: Step,
        stats: &mut Stats,
    ) -> Result<bool> {
        let gpu = frame.gpu().clone();
        if matches!(step, Step::Raster { .. } | Step::Show { .. }) {
            (self.custom.problem, target.custom.wants_redraw) = (None, false);
        }
        self.pipelines.store.begin(options.waits_for_pipelines());
        self.pipelines.uses_surface_shaders = false;
        let scene_lens = options.lens.swap_into(&mut self.scene.look);
        let plan = Plan::new(&gpu, &self.scene.look, view, options, step.sample(), target.history.pictures)
            .cropped(target.tile.clone());
        let plan = if target.meter.is_trial { plan.for_trial() } else { plan };
        let largest_point = if gpu.features().large_points { gpu.limits().point_size_range[1] } else { 1.0 };
        let tools = Tools {
            scene: &self.scene,
            pipelines: &mut self.pipelines,
            kernels: self.kernels.as_ref(),
            stats,
            largest_point,
        };
        // They matter to the meter only for the surfaces that they hide.
        let is_needless = target.meter.is_trial && self.scene.bounds().is_empty();
        let plates = if is_needless { &mut [] } else { &mut self.plates[..] };
        let drawn = frame.label("View", |frame| {
            let mut context =
                Context { gpu: &gpu, frame, tools, fixtures: &self.fixtures, plan: &plan, plates };
            passes::draw(&mut context, target, &mut self.sky, &mut self.custom, &self.selection, step)
        });
        scene_lens.swap_into(&mut self.scene.look);
        target.is_held = self.pipelines.store.holds();
        let problem =
            self.pipelines.uses_surface_shaders.then(|| self.pipelines.layouts.surface_shaders.problem());
        match problem.flatten() {
            Some(problem) if options.skips_broken_passes => self.custom.problem = Some(problem),
            Some(problem) => return Err(Error::Shader(problem)),
            None => {}
        }
        drawn
    }

    pub(crate) fn key(&self, view: &View, options: &RenderOptions) -> PictureKey {
        let selection_revision = if options.overlays.selection { self.selection.revision } else { 0 };
        let Resident { look, rays, revision, finish_revision, .. } = &self.scene;
        let traces_unlit = Plan::is_traced(options) && rays.as_ref().is_some_and(RayScene::has_unlit);
        PictureKey {
            view: *view,
            options: *options,
            scene_revision: *revision,
            gathered_at: (traces_unlit || look.rendering.clamp > 0.0)
                .then(|| options.lens.exposure(look).ev100),
            finish_revision: *finish_revision,
            selection_revision,
        }
    }
}
