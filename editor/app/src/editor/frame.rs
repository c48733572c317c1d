//! One step of the editor, in order: events, panels, the session, and then the picture.

use std::time::{Duration, Instant};

use longshot_session::{Request, Session};

use super::{Desk, Display, Editor, UNPRESENTED_STEP};
use crate::diagnostics::{FrameCost, Profile, spans};
use crate::graphics::{Drawn, Finish, Graphics, Pictures};
use crate::platform::Happening;

const SETTLING_STEPS: u8 = 3;
/// While input is still queued, a picture would be out of date before it showed. One is drawn this often anyway.
const LONGEST_UNDRAWN: Duration = Duration::from_millis(250);

/// The size and pixels of a screenshot.
pub(super) type Screenshot = ([u32; 2], Vec<u8>);

/// How a step ends.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Undrawn,
    Drawn(Finish),
    Screenshot,
}

impl Editor {
    pub(super) fn step(&mut self, session: &mut Session, finish: Finish) -> anyhow::Result<()> {
        let is_headless = matches!(self.display, Display::Headless(_));
        self.step_to(
            session,
            if is_headless && finish == Finish::Interactive {
                Ending::Undrawn
            } else {
                Ending::Drawn(finish)
            },
        )?;
        self.run_tools(session)
    }

    /// Steps until all input so far has been handled and the panels have reacted to it. Drawing can wait.
    pub(super) fn settle(&mut self, session: &mut Session) -> anyhow::Result<()> {
        // Events that never stop, as from a moving mouse, must not keep a script waiting for ever.
        const MOST_STEPS: usize = 2000;
        self.settling = SETTLING_STEPS;
        for _ in 0..MOST_STEPS {
            if let Display::Windowed(desk) = &self.display {
                desk.window.catch_up();
            }
            self.step_to(session, Ending::Undrawn)?;
            if self.settling == 0 {
                break;
            }
        }
        self.step_within(Duration::ZERO);
        Ok(())
    }

    /// Draws a finished frame, and reads it back.
    pub(super) fn screenshot(&mut self, session: &mut Session) -> anyhow::Result<Option<Screenshot>> {
        self.settle(session)?;
        let screenshot = self.step_to(session, Ending::Screenshot)?;
        self.run_tools(session).map(|()| screenshot)
    }

    fn step_to(&mut self, session: &mut Session, ending: Ending) -> anyhow::Result<Option<Screenshot>> {
        let start = Instant::now();
        let dt = start.saturating_duration_since(std::mem::replace(&mut self.last_step, start)).as_secs_f64();
        let uploaded =
            |editor: &Self| editor.graphics.as_ref().map_or(0, |graphics| graphics.renderer.uploaded_bytes());
        let uploaded_before = uploaded(self);
        let (result, spans) = spans::record(|| self.advance(session, dt, ending));
        let uploaded_bytes = uploaded(self).saturating_sub(uploaded_before);
        let (drawn, screenshot) = match result {
            Ok(made) => made,
            Err(error) => {
                self.recover(session, error)?;
                (Drawn { anything: false, again_in: Some(0.0) }, None)
            }
        };
        if let Some(graphics) = self.graphics.as_ref().filter(|_| drawn.anything) {
            let cost = FrameCost {
                cpu_milliseconds: start.elapsed().as_secs_f64() * 1000.0,
                uploaded_bytes,
                ..FrameCost::default()
            };
            session.state_mut::<Profile>().add_frame(cost, spans, &graphics.gpu);
        }

        self.undrawn = ending == Ending::Undrawn;
        self.settling = self.settling.saturating_sub(1);
        self.due = None;
        let soonest = [session.sleep_for(), drawn.again_in, (self.settling > 0).then_some(0.0)];
        if let Some(Ok(delay)) =
            soonest.into_iter().flatten().reduce(f64::min).map(Duration::try_from_secs_f64)
        {
            let pace = if drawn.anything {
                Duration::ZERO
            } else {
                UNPRESENTED_STEP.saturating_sub(start.elapsed())
            };
            self.step_within(delay.max(pace));
        }
        Ok(screenshot)
    }

    fn advance(
        &mut self,
        session: &mut Session,
        dt: f64,
        ending: Ending,
    ) -> anyhow::Result<(Drawn, Option<Screenshot>)> {
        let _span = tracing::info_span!("Frame").entered();
        let Self { graphics, display, settling, recovery, .. } = self;
        session.state_mut::<Pictures>().begin_frame();
        let (mut window_and_panels, mut more_input) = (None, false);
        match (display, graphics.as_mut()) {
            (Display::Windowed(desk), Some(graphics)) => {
                let mut active = false;
                more_input = desk.take_events(session, graphics, &mut active);
                if active {
                    *settling = SETTLING_STEPS + 1;
                }
                if desk.follow_scale(session) {
                    graphics.reload_fonts(&mut desk.imgui)?;
                }
                desk.lay_out_and_step(session, dt);
                let Desk { imgui, window, last_draw, .. } = &mut **desk;
                window_and_panels = Some((&*window, imgui.render(), last_draw));
            }
            _ => {
                session.step(dt);
                // Nobody is there to answer dialogs.
                session.take_requests();
            }
        }

        let (finish, graphics) = match (ending, graphics) {
            (Ending::Undrawn, _) | (_, None) => return Ok(Default::default()),
            (Ending::Drawn(finish), Some(graphics)) => (finish, graphics),
            (Ending::Screenshot, Some(graphics)) => (Finish::Complete, graphics),
        };
        let finish = if recovery.allows_scene(session) { finish } else { Finish::Nothing };
        recovery.arm_fault(&graphics.gpu);
        graphics.follow(session);
        let panels = window_and_panels.as_ref().map(|shown| shown.1);
        let drawn = match window_and_panels {
            Some((window, panels, last_draw)) if !window.is_minimised() => {
                if more_input && finish == Finish::Interactive && last_draw.elapsed() < LONGEST_UNDRAWN {
                    return Ok(Default::default());
                }
                let drawn = graphics.draw(session, window, panels, finish)?;
                *last_draw = Instant::now();
                drawn
            }
            _ if finish == Finish::Interactive => Drawn::default(),
            _ => Drawn { anything: graphics.draw_unseen(session, finish)?, again_in: None },
        };
        if drawn.anything {
            recovery.note_success(graphics)?;
        }
        let screenshot = (ending == Ending::Screenshot).then(|| graphics.screenshot(panels)).transpose()?;
        Ok((drawn, screenshot))
    }
}

impl Desk {
    /// Hands over one frame's events, and returns whether more may be queued.
    fn take_events(&mut self, session: &mut Session, graphics: &mut Graphics, active: &mut bool) -> bool {
        let _span = tracing::info_span!("Events").entered();
        let mut close = false;
        let more = self.window.poll(&mut session.input, self.imgui.io_mut(), |happening| {
            *active = true;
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
        more
    }

    /// Follows the window's size and the scale of the UI. Returns whether the fonts were rebuilt.
    pub(super) fn follow_scale(&mut self, session: &mut Session) -> bool {
        let chosen = session.settings.number(longshot_session::settings::UI_SCALE);
        let scale = if chosen > 0.0 { chosen } else { self.window.display_scale() };
        session.input.scale = scale / self.window.pixel_density();
        let io = self.imgui.io_mut();
        io.display_size = self.window.pixel_size().map(|side| (f64::from(side) / scale) as f32);
        io.display_framebuffer_scale = [scale as f32; 2];
        self.shell.prepare(&mut self.imgui, session, scale as f32)
    }

    fn lay_out_and_step(&mut self, session: &mut Session, dt: f64) {
        // Double clicks and tooltips go by the clock, time asleep included.
        let now = Instant::now();
        self.imgui.io_mut().update_delta_time(now - std::mem::replace(&mut self.last_layout, now));
        let ui = self.imgui.new_frame();
        if tracing::info_span!("Panels").in_scope(|| self.shell.frame(ui, session)) {
            self.window.await_focus();
        }
        session.step(dt);
        for request in session.take_cursor_requests() {
            self.window.move_cursor(request, &mut session.input);
        }
        tracing::info_span!("Overlays").in_scope(|| crate::viewport::draw(ui, session));
        self.window.shape_cursor(ui.mouse_cursor());
        self.window.set_title(&self.shell.title(session));
    }
}
