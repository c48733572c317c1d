//! The window and what fills it.

use std::time::{Duration, Instant};

use longshot_session::camera::navigation::GAMEPAD;
use longshot_session::{Request, Session};

use super::pace::Pace;
use crate::App;
use crate::graphics::Graphics;
use crate::platform::{Happening, Window};
use crate::shell::Shell;

/// While input is still queued, a picture would be out of date before it showed. One is drawn this often anyway.
const LONGEST_UNDRAWN: Duration = Duration::from_millis(250);

pub(super) struct Screen {
    pub(super) shell: Shell,
    pub(super) imgui: imgui::Context,
    pub(super) window: Window,
    last_layout: Instant,
    last_draw: Instant,
    input_is_queued: bool,
}

/// The window with this frame's panels, ready to be drawn.
pub(super) struct LaidOut<'a> {
    pub(super) window: &'a Window,
    pub(super) panels: &'a imgui::DrawData,
    /// Whether the picture can wait for the input that is queued.
    pub(super) can_wait: bool,
    pub(super) last_draw: &'a mut Instant,
}

impl Screen {
    /// The window stays hidden until it is shown.
    pub(super) fn open(app: &mut App, session: &mut Session) -> anyhow::Result<Self> {
        let mut window = Window::open("Longshot")?;
        window.recall_placement(&session.folders);
        session.set_waker(window.waker()?);
        crate::film::sound::connect(session, &window);
        let mut imgui = imgui::Context::create();
        imgui.set_clipboard_backend(window.clipboard());
        imgui.io_mut().backend_flags |= imgui::BackendFlags::HAS_MOUSE_CURSORS;
        // Events are already handed over one press a frame.
        imgui.io_mut().config_input_trickle_event_queue = false;
        let (shell, now) = (Shell::new(app, &mut imgui, session), Instant::now());
        let mut screen =
            Self { shell, imgui, window, last_layout: now, last_draw: now, input_is_queued: false };
        screen.follow_scale(session);
        Ok(screen)
    }

    /// Hands one frame's events to the session and the panels, and follows the window's size and scale.
    pub(super) fn take_events(
        &mut self,
        session: &mut Session,
        graphics: &mut Graphics,
        pace: &mut Pace,
    ) -> anyhow::Result<()> {
        let (span, mut close) = (tracing::info_span!("Events").entered(), false);
        self.window.use_gamepads(session.settings.flag(GAMEPAD), &mut session.input);
        self.input_is_queued = self.window.poll(&mut session.input, self.imgui.io_mut(), |happening| {
            pace.note_input();
            match happening {
                Happening::Input => {}
                Happening::Exposed => graphics.expose(),
                Happening::Dropped(path) => self.shell.drop_file(path),
                Happening::CloseRequested => close = true,
            }
        });
        if close {
            session.ask(Request::Quit);
        }
        span.exit();
        if self.follow_scale(session) {
            graphics.reload_fonts(&mut self.imgui)?;
        }
        Ok(())
    }

    /// Follows the window's size and the scale of the UI. Returns whether the fonts were rebuilt.
    fn follow_scale(&mut self, session: &mut Session) -> bool {
        let chosen = session.settings.number(longshot_session::settings::UI_SCALE);
        let scale = if chosen > 0.0 { chosen } else { self.window.display_scale() };
        session.input.scale = scale / self.window.pixel_density();
        let io = self.imgui.io_mut();
        io.display_size = self.window.pixel_size().map(|side| (f64::from(side) / scale) as f32);
        io.display_framebuffer_scale = [scale as f32; 2];
        self.shell.prepare(&mut self.imgui, session, scale as f32)
    }

    /// Lays out the panels, lets the session `step`, and adds the overlays that follow from that.
    pub(super) fn lay_out(&mut self, session: &mut Session, step: impl FnOnce(&mut Session)) -> LaidOut<'_> {
        // Double clicks and tooltips go by the clock, time asleep included.
        let now = Instant::now();
        self.imgui.io_mut().update_delta_time(now - std::mem::replace(&mut self.last_layout, now));
        let ui = self.imgui.new_frame();
        if tracing::info_span!("Panels").in_scope(|| self.shell.frame(ui, session)) {
            self.window.await_focus();
        }
        step(session);
        for request in session.take_cursor_requests() {
            self.window.move_cursor(request, &mut session.input);
        }
        tracing::info_span!("Overlays").in_scope(|| crate::viewport::draw(ui, session));
        self.shell.draw_over_viewports(ui, session);
        self.window.shape_cursor(ui.mouse_cursor());
        self.window.set_title(&self.shell.title(session));
        let can_wait = self.input_is_queued && self.last_draw.elapsed() < LONGEST_UNDRAWN;
        LaidOut {
            window: &self.window,
            panels: self.imgui.render(),
            can_wait,
            last_draw: &mut self.last_draw,
        }
    }
}
