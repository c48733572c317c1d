//! The editor's hold on the GPU: the renderer, the pictures that panels show, and the window's images.
//!
//! All of it can be made again from CPU data, which is how the editor survives a lost device.

mod pictures;
mod thumbnails;
mod views;

use longshot_gpu::{Frame, Gpu, Image, ImageDesc, Swapchain, UiRenderer, vk};
use longshot_render::Renderer;
use longshot_scene::frame::{Delta, InstanceId};
use longshot_session::Session;

pub(crate) use pictures::{Pictures, viewport_texture};
use thumbnails::Thumbnails;
use views::Views;
pub(crate) use views::{Finish, Inspection, declare_settings};

use crate::Engine;
use crate::cli::DeviceOptions;
use crate::platform::Window;

pub(crate) struct Graphics {
    pub(crate) renderer: Renderer,
    engine: Engine,
    /// What the user was last told of a custom pass that fails.
    problem: Option<String>,
    views: Views,
    thumbnails: Option<Thumbnails>,
    /// What the renderer has been told of.
    told: Told,
    delta: Delta,
    screen: Option<Screen>,
    pub(crate) gpu: Gpu,
}

/// What only an editor with a window has.
struct Screen {
    ui: UiRenderer,
    swapchain: Swapchain,
    /// A hash of the panels as last presented.
    shown: Option<u64>,
}

#[derive(Default)]
struct Told {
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
        Self::new(options.open()?, &options.engine, None)
    }

    pub(crate) fn windowed(
        options: &DeviceOptions,
        window: &Window,
        imgui: &mut imgui::Context,
    ) -> anyhow::Result<Self> {
        let (gpu, swapchain) = Gpu::with_window(&options.gpu, window.surface_source())?;
        options.load_shaders(&gpu)?;
        let ui = UiRenderer::new(&gpu, imgui, swapchain.format())?;
        Self::new(gpu, &options.engine, Some(Screen { ui, swapchain, shown: None }))
    }

    fn new(gpu: Gpu, engine: &Engine, screen: Option<Screen>) -> anyhow::Result<Self> {
        let (views, thumbnails, told, delta) = Default::default();
        let (renderer, engine) = (engine.renderer(&gpu)?, engine.clone());
        Ok(Self { renderer, engine, problem: None, views, thumbnails, told, delta, screen, gpu })
    }

    /// Frees every view's targets, so that they are drawn afresh.
    pub(crate) fn release_views(&mut self) {
        self.views = Views::default();
        if let Some(screen) = &mut self.screen {
            screen.ui.retain_textures(pictures::is_thumbnail);
            screen.shown = None;
        }
    }

    /// Starts over with an empty renderer, after a failure has left this one in doubt.
    pub(crate) fn restart_renderer(&mut self) -> anyhow::Result<()> {
        self.release_views();
        self.renderer = self.engine.renderer(&self.gpu)?;
        self.forget_scene();
        Ok(self.gpu.wait_idle()?)
    }

    /// Whether each view's last drawing was all that it needed: no draft, and no samples missing.
    pub(crate) fn shows_whole_pictures(&self) -> bool {
        self.views.are_whole()
    }

    /// Makes the next frame send the whole scene.
    pub(crate) fn forget_scene(&mut self) {
        self.told = Told::default();
    }

    /// Makes the next frame present, even if it looks like the last.
    pub(crate) fn expose(&mut self) {
        if let Some(screen) = &mut self.screen {
            screen.shown = None;
        }
    }

    pub(crate) fn reload_fonts(&mut self, imgui: &mut imgui::Context) -> anyhow::Result<()> {
        self.expose();
        Ok(self.screen.iter_mut().try_for_each(|screen| screen.ui.reload_fonts(imgui))?)
    }

    /// Tells the renderer what changed in the scene and the selection.
    pub(crate) fn follow(&mut self, session: &mut Session) {
        let _span = tracing::info_span!("Extract").entered();
        let document = Some(session.active().id());
        let is_another = std::mem::replace(&mut self.told.document, document) != document;
        session.active_mut().take_delta(&mut self.delta, is_another);
        self.renderer.apply(&self.delta);
        let world = session.active().scene().world();
        let selection = Some((session.selection.revision(), world.structure_revision()));
        if std::mem::replace(&mut self.told.selection, selection) != selection || self.delta.reset {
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
        window: &Window,
        panels: &imgui::DrawData,
        finish: Finish,
    ) -> anyhow::Result<Drawn> {
        let scale = f64::from(panels.framebuffer_scale[0]);
        let (plan, mut again_in) = self.views.plan(&self.renderer, &self.gpu, session, scale, finish);
        let Some(screen) = &mut self.screen else { return Ok(Drawn::default()) };
        let look = Some(hash(panels));
        let thumbnail = session.state_mut::<Pictures>().next_thumbnail();
        if plan.is_empty() && thumbnail.is_none() && screen.shown == look && !screen.swapchain.is_stale() {
            // If the last frame never finishes, only waiting for it shows that.
            self.gpu.wait_idle()?;
            return Ok(Drawn { anything: false, again_in });
        }
        if thumbnail.is_some() && self.thumbnails.is_none() {
            self.thumbnails = Some(Thumbnails::new(self.engine.renderer(&self.gpu)?));
        }
        let mut frame = self.gpu.begin_frame()?;
        if let Some((thumbnails, subject)) = self.thumbnails.as_mut().zip(thumbnail) {
            thumbnails.draw(&mut frame, &mut screen.ui, session, subject)?;
        }
        if !plan.is_empty() {
            self.views.draw(&mut frame, &mut self.renderer, session, &plan)?;
            report_problem(&self.renderer, &mut self.problem, session);
            again_in = Some(0.0);
        }
        self.views.publish(&mut screen.ui)?;
        screen.shown = None;
        if let Some(image) = screen.swapchain.acquire(&mut frame, window.pixel_size())? {
            screen.ui.draw(&mut frame, &image, panels)?;
            screen.shown = look;
        }
        screen.swapchain.present(frame)?;
        if screen.swapchain.is_stale() || screen.shown.is_none() {
            const RETRY_SECONDS: f64 = 0.05;
            again_in = again_in.or(Some(RETRY_SECONDS));
        }
        Ok(Drawn { anything: true, again_in })
    }

    /// Draws the views that are out of date with no window to show them in. Returns whether there were any.
    pub(crate) fn draw_unseen(&mut self, session: &mut Session, finish: Finish) -> anyhow::Result<bool> {
        let (plan, _) = self.views.plan(&self.renderer, &self.gpu, session, 1.0, finish);
        if !plan.is_empty() {
            let mut frame = self.gpu.begin_frame()?;
            self.views.draw(&mut frame, &mut self.renderer, session, &plan)?;
            report_problem(&self.renderer, &mut self.problem, session);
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
        let Some(Screen { swapchain, shown, .. }) = &mut self.screen else { return Ok(()) };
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
        let source = match self.screen.as_mut().zip(panels) {
            Some((screen, panels)) => {
                let size = [0, 1]
                    .map(|axis| (panels.display_size[axis] * panels.framebuffer_scale[axis]).round() as u32);
                let image =
                    self.gpu.image("Screenshot", &ImageDesc::target(screen.swapchain.format(), size))?;
                screen.ui.draw(&mut frame, &image, panels)?;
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
