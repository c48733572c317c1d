//! The editor's hold on the GPU: the renderer, the pictures that panels show, and the window's images.
//!
//! All of it can be made again from CPU data, which is how the editor survives a lost device.

mod bitmaps;
pub(crate) mod exclusive;
mod frame_images;
mod pictures;
mod thumbnails;
mod views;

use longshot_gpu::{Frame, Gpu, Image, ImageDesc, Swapchain, UiRenderer, vk};
use longshot_render::Renderer;
use longshot_scene::frame::{Delta, InstanceId};
use longshot_session::{Session, State};

pub(crate) use bitmaps::{Bitmap, BitmapImages};
pub(crate) use exclusive::ExclusiveJob;
use frame_images::Inspector;
pub(crate) use frame_images::{FrameImages, ImageFacts, Request};
pub(crate) use pictures::{OUTGOING_TEXTURE, Pictures, Reading, viewport_texture};
use thumbnails::Thumbnails;
use views::Views;
pub(crate) use views::{Finish, Inspection, QUALITIES, QUALITY};

use crate::app::DeviceOptions;
use crate::diagnostics::Profile;
use crate::platform::Window;
use crate::{App, Engine};

pub(crate) struct Graphics {
    pub(crate) renderer: Renderer,
    engine: Engine,
    /// What the user was last told of a custom pass that fails.
    problem: Option<String>,
    views: Views,
    inspector: Inspector,
    thumbnails: Option<Thumbnails>,
    /// What the renderer has been sent.
    sent: Sent,
    delta: Delta,
    presenter: Option<Presenter>,
    pub(crate) gpu: Gpu,
}

/// What drawing shares with the panels and commands.
#[derive(Clone, Copy)]
pub(crate) struct ViewStates {
    pub(crate) pictures: State<Pictures>,
    pub(crate) inspection: State<Inspection>,
    pub(crate) profile: State<Profile>,
}

impl ViewStates {
    pub(crate) fn of(app: &mut App) -> Self {
        Self { pictures: app.shared(), inspection: app.shared(), profile: app.shared() }
    }
}

/// What only an editor with a window has.
struct Presenter {
    ui: UiRenderer,
    swapchain: Swapchain,
    bitmaps: BitmapImages,
    /// A hash of the panels as last presented.
    shown: Option<u64>,
}

#[derive(Default)]
struct Sent {
    document: Option<u64>,
    /// The revisions of the selection and of the hierarchy.
    selection: Option<(u64, u64)>,
}

/// What a call to [`Graphics::draw`] did.
#[derive(Clone, Copy, Default)]
pub(crate) struct Drawn {
    pub(crate) anything: bool,
    /// Seconds until there is more to draw.
    pub(crate) again_in: Option<f64>,
}

impl Graphics {
    pub(crate) fn headless(options: &DeviceOptions) -> anyhow::Result<Self> {
        let gpu = Gpu::new(&options.gpu)?;
        options.load_shaders(&gpu)?;
        Self::new(gpu, &options.engine, None)
    }

    pub(crate) fn windowed(
        options: &DeviceOptions,
        window: &Window,
        imgui: &mut imgui::Context,
    ) -> anyhow::Result<Self> {
        let (gpu, swapchain) = Gpu::with_window(&options.gpu, window.surface_source())?;
        options.load_shaders(&gpu)?;
        let ui = UiRenderer::new(&gpu, imgui, swapchain.format())?;
        Self::new(
            gpu,
            &options.engine,
            Some(Presenter { ui, swapchain, bitmaps: BitmapImages::default(), shown: None }),
        )
    }

    fn new(gpu: Gpu, engine: &Engine, presenter: Option<Presenter>) -> anyhow::Result<Self> {
        let (views, inspector, thumbnails, sent, delta) = Default::default();
        let (renderer, engine) = (engine.renderer(&gpu)?, engine.clone());
        Ok(Self {
            renderer,
            engine,
            problem: None,
            views,
            inspector,
            thumbnails,
            sent,
            delta,
            presenter,
            gpu,
        })
    }

    /// Frees every view's targets, so that they are drawn afresh.
    pub(crate) fn release_views(&mut self) {
        (self.views, self.inspector) = Default::default();
        if let Some(presenter) = &mut self.presenter {
            presenter.ui.retain_textures(pictures::is_thumbnail);
            presenter.shown = None;
        }
    }

    /// Starts over with an empty renderer, after a failure has left this one in doubt.
    pub(crate) fn restart_renderer(&mut self) -> anyhow::Result<()> {
        self.release_views();
        self.renderer = self.engine.renderer(&self.gpu)?;
        self.forget_scene();
        Ok(self.gpu.wait_idle()?)
    }

    /// Takes the active viewport's counters, some of which arrive only when the device has finished its picture.
    pub(crate) fn read_counters(&mut self, session: &mut Session, profile: State<Profile>) {
        if let Some(stats) = self.views.stats(viewport_texture(session.viewports.active().id)) {
            session[profile].scene = stats;
        }
    }

    /// Whether each view's last drawing was all that it needed: no draft, and no samples missing.
    pub(crate) fn shows_whole_pictures(&self) -> bool {
        self.views.are_whole()
    }

    /// Makes the next frame send the whole scene.
    pub(crate) fn forget_scene(&mut self) {
        self.sent = Sent::default();
    }

    /// Makes the next frame present, even if it looks like the last.
    pub(crate) fn expose(&mut self) {
        if let Some(presenter) = &mut self.presenter {
            presenter.shown = None;
        }
    }

    pub(crate) fn reload_fonts(&mut self, imgui: &mut imgui::Context) -> anyhow::Result<()> {
        self.expose();
        Ok(self.presenter.iter_mut().try_for_each(|presenter| presenter.ui.reload_fonts(imgui))?)
    }

    /// Tells the renderer what changed in the scene and the selection.
    pub(crate) fn follow(&mut self, session: &mut Session) {
        let _span = tracing::info_span!("Extract").entered();
        let document = Some(session.active().id());
        let is_another = std::mem::replace(&mut self.sent.document, document) != document;
        session.active_mut().take_delta(&mut self.delta, is_another);
        self.renderer.apply(&self.delta);
        let world = session.active().scene().world();
        let selection = Some((session.selection.revision(), world.structure_revision()));
        if std::mem::replace(&mut self.sent.selection, selection) != selection || self.delta.reset {
            let selected = session.selection.ids().filter_map(|id| world.entity(id));
            self.renderer.set_selection(
                selected.flat_map(|top| world.subtree(top)).map(|entity| InstanceId(entity.id())),
            );
        }
        // The lists of a whole scene are too large to keep for their room.
        if self.delta.reset { self.delta = Delta::default() } else { self.delta.clear() }
    }

    /// Draws the views that are out of date, and then the panels, unless the window would look the same.
    pub(crate) fn draw(
        &mut self,
        session: &mut Session,
        states: ViewStates,
        window: &Window,
        panels: &imgui::DrawData,
        finish: Finish,
    ) -> anyhow::Result<Drawn> {
        let scale = f64::from(panels.framebuffer_scale[0]);
        self.read_counters(session, states.profile);
        let (plan, mut again_in) = self.views.plan(&self.renderer, &self.gpu, session, states, scale, finish);
        self.views.report(&mut session[states.pictures]);
        let Some(presenter) = &mut self.presenter else { return Ok(Drawn::default()) };
        let look = Some(hash(panels));
        let thumbnail = session[states.pictures].next_thumbnail();
        let inspects = !plan.is_empty() || self.inspector.is_stale(&session[states.pictures].frame);
        if !inspects && thumbnail.is_none() && presenter.shown == look && !presenter.swapchain.is_stale() {
            // If the last frame never finishes, only waiting for it shows that.
            self.gpu.wait_idle()?;
            // The last frame's times arrive only now.
            let is_listed = session[states.pictures].frame.is_open;
            let profile = &mut session[states.profile];
            let before = profile.passes.frame;
            profile.read_device(&self.gpu);
            let again_in = if is_listed && profile.passes.frame != before { Some(0.0) } else { again_in };
            return Ok(Drawn { anything: false, again_in });
        }
        if thumbnail.is_some() && self.thumbnails.is_none() {
            self.thumbnails = Some(Thumbnails::new(self.engine.renderer(&self.gpu)?));
        }
        let mut frame = self.gpu.begin_frame()?;
        if let Some((thumbnails, scene)) = self.thumbnails.as_mut().zip(thumbnail) {
            thumbnails.draw(&mut frame, &mut presenter.ui, session, states.pictures, scene)?;
        }
        if !plan.is_empty() {
            self.views.draw(&mut frame, &mut self.renderer, session, states, &plan)?;
            report_problem(&self.renderer, &mut self.problem, session);
            again_in = Some(0.0);
        }
        self.views.publish(&mut presenter.ui)?;
        for (bitmap, texture) in &session[states.pictures].bitmaps {
            presenter.ui.set_texture(*texture, &presenter.bitmaps.get(&mut frame, bitmap)?)?;
        }
        self.views.report(&mut session[states.pictures]);
        let target = self.views.target(viewport_texture(session.viewports.active().id));
        let shared = &mut session[states.pictures].frame;
        if inspects {
            self.inspector.draw(&mut frame, (&mut self.renderer, target), &mut presenter.ui, shared)?;
        }
        presenter.shown = None;
        if let Some(image) = presenter.swapchain.acquire(&mut frame, window.pixel_size())? {
            presenter.ui.draw(&mut frame, &image, panels)?;
            presenter.shown = look;
        }
        presenter.swapchain.present(frame)?;
        // An open Frame panel gets one more step, to show what this frame found.
        self.inspector.answer(shared)?;
        if shared.is_open {
            again_in = Some(0.0);
        }
        if presenter.swapchain.is_stale() || presenter.shown.is_none() {
            const RETRY_SECONDS: f64 = 0.05;
            again_in = again_in.or(Some(RETRY_SECONDS));
        }
        Ok(Drawn { anything: true, again_in })
    }

    /// Draws the views that are out of date with no window to show them in. Returns whether there were any.
    pub(crate) fn draw_unseen(
        &mut self,
        session: &mut Session,
        states: ViewStates,
        finish: Finish,
    ) -> anyhow::Result<bool> {
        let (plan, _) = self.views.plan(&self.renderer, &self.gpu, session, states, 1.0, finish);
        if !plan.is_empty() {
            let mut frame = self.gpu.begin_frame()?;
            self.views.draw(&mut frame, &mut self.renderer, session, states, &plan)?;
            report_problem(&self.renderer, &mut self.problem, session);
            self.views.report(&mut session[states.pictures]);
            frame.submit()?;
        }
        Ok(!plan.is_empty())
    }

    /// Fills the window with the picture that `draw` returns, at the display's pace.
    pub(crate) fn present(
        &mut self,
        window: &Window,
        draw: impl FnOnce(&mut Frame, &mut Renderer) -> anyhow::Result<Image>,
    ) -> anyhow::Result<()> {
        let Some(Presenter { swapchain, shown, .. }) = &mut self.presenter else { return Ok(()) };
        *shown = None;
        let mut frame = self.gpu.begin_frame()?;
        let picture = draw(&mut frame, &mut self.renderer)?;
        if let Some(image) = swapchain.acquire(&mut frame, window.pixel_size())? {
            frame.blit(&picture, &image, vk::Filter::LINEAR)?;
        }
        Ok(swapchain.present(frame)?)
    }

    /// The size and pixels of the window as last drawn, or without `panels` those of the main viewport.
    pub(crate) fn screenshot(
        &mut self,
        panels: Option<&imgui::DrawData>,
    ) -> anyhow::Result<([u32; 2], Vec<u8>)> {
        let mut frame = self.gpu.begin_frame()?;
        let source = match self.presenter.as_mut().zip(panels) {
            Some((presenter, panels)) => {
                let size = [0, 1]
                    .map(|axis| (panels.display_size[axis] * panels.framebuffer_scale[axis]).round() as u32);
                let image =
                    self.gpu.image("Screenshot", &ImageDesc::target(presenter.swapchain.format(), size))?;
                presenter.ui.draw(&mut frame, &image, panels)?;
                image
            }
            None => {
                self.views.main_image().ok_or_else(|| anyhow::anyhow!("the viewport has not been drawn"))?
            }
        };
        let rgba = copy_of(&mut frame, "Screenshot", &source)?;
        let pixels = frame.read_image(&rgba)?;
        frame.submit()?;
        let mut pixels = pixels.wait()?;
        pixels.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
        Ok((rgba.size(), pixels))
    }
}

/// Tells the user once of each new failure of a custom pass.
fn report_problem(renderer: &Renderer, reported: &mut Option<String>, session: &mut Session) {
    if renderer.problem() != reported.as_deref() {
        *reported = renderer.problem().map(String::from);
        session.report(reported.clone().map_or(Ok(()), |problem| Err(format!("Left out {problem}").into())));
    }
}

/// A copy of `source` as eight-bit RGBA.
fn copy_of(frame: &mut Frame, name: &str, source: &Image) -> longshot_gpu::Result<Image> {
    let copy = frame.gpu().image(name, &ImageDesc::texture(vk::Format::R8G8B8A8_UNORM, source.size()))?;
    frame.blit(source, &copy, vk::Filter::NEAREST)?;
    Ok(copy)
}

/// Equal for panels that look the same.
fn hash(panels: &imgui::DrawData) -> u64 {
    use std::hash::{Hash, Hasher};
    let mut hasher = rustc_hash::FxHasher::default();
    let bits = |numbers: [f32; 2]| numbers.map(f32::to_bits);
    (bits(panels.display_size), bits(panels.framebuffer_scale)).hash(&mut hasher);
    if panels.total_vtx_count == 0 {
        return hasher.finish();
    }
    for list in panels.draw_lists() {
        list.idx_buffer().hash(&mut hasher);
        for imgui::DrawVert { pos: [x, y], uv: [u, v], col } in list.vtx_buffer() {
            hasher.write_u64(u64::from(x.to_bits()) << 32 | u64::from(y.to_bits()));
            hasher
                .write_u64(u64::from(u.to_bits() ^ u32::from_le_bytes(*col)) << 32 | u64::from(v.to_bits()));
        }
        for command in list.commands() {
            if let imgui::DrawCmd::Elements { cmd_params, .. } = command {
                (cmd_params.clip_rect.map(f32::to_bits), cmd_params.texture_id).hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}
