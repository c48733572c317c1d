//! One frame of the editor, from top to bottom in [`Editor::frame`]. When it runs is up to `pace`, and what
//! follows a failure is up to `recovery`.

use longshot_session::Session;

use super::screen::LaidOut;
use super::{Display, Editor};
use crate::diagnostics::{FrameCost, spans};
use crate::graphics::{Drawn, Finish, Graphics, ViewStates};

/// The size and pixels of a screenshot.
pub(super) type Screenshot = ([u32; 2], Vec<u8>);

/// What a frame is to make.
#[derive(Clone, Copy, Default)]
struct Goal {
    /// `None` leaves the picture for a later frame.
    picture: Option<Finish>,
    screenshot: bool,
}

#[derive(Default)]
struct Made {
    drawn: Drawn,
    screenshot: Option<Screenshot>,
}

impl Editor {
    fn frame(&mut self, session: &mut Session, dt: f64, goal: Goal) -> anyhow::Result<Made> {
        let _span = tracing::info_span!("Frame").entered();
        session[self.states.pictures].begin_frame();

        // Input, then the panels, then the session's step, then the overlays.
        let laid_out = match (&mut self.display, &mut self.graphics) {
            (Display::Windowed(screen), Some(graphics)) => {
                screen.take_events(session, graphics, &mut self.pace)?;
                Some(screen.lay_out(session, |session| session.step(dt)))
            }
            (display, _) => {
                session.step(dt);
                display.answer_if_headless(session);
                None
            }
        };

        // What changed goes to the renderer.
        let (Some(finish), Some(graphics)) = (goal.picture, &mut self.graphics) else {
            return Ok(Made::default());
        };
        let finish = if self.recovery.allows_scene(session) { finish } else { Finish::Nothing };
        self.recovery.arm_fault(&graphics.gpu);
        graphics.follow(session);

        // The views are drawn, and the panels over them.
        let panels = laid_out.as_ref().map(|laid_out| laid_out.panels);
        let drawn = draw(graphics, session, self.states, laid_out, finish)?;
        if drawn.anything {
            self.recovery.note_success(graphics)?;
        }
        Ok(Made { drawn, screenshot: goal.screenshot.then(|| graphics.screenshot(panels)).transpose()? })
    }

    /// Runs a frame, deals with its failure, notes its cost, and sets the next.
    fn run_frame(&mut self, session: &mut Session, goal: Goal) -> anyhow::Result<Option<Screenshot>> {
        let (dt, uploaded_before) = (self.pace.begin_step(), self.uploaded_bytes());
        let (result, spans) = spans::record(|| self.frame(session, dt, goal));
        let uploaded_bytes = self.uploaded_bytes().saturating_sub(uploaded_before);
        let try_again = Made { drawn: Drawn { anything: false, again_in: Some(0.0) }, screenshot: None };
        let made = result.or_else(|error| self.recover(session, error).map(|()| try_again))?;
        if let Some(graphics) = self.graphics.as_ref().filter(|_| made.drawn.anything) {
            let cpu_milliseconds = self.pace.step_time().as_secs_f64() * 1000.0;
            let cost = FrameCost { cpu_milliseconds, uploaded_bytes, ..FrameCost::default() };
            session[self.states.profile].add_frame(cost, spans, &graphics.gpu);
        }
        self.pace.end_step(session.sleep_for(), made.drawn, goal.picture.is_some());
        Ok(made.screenshot)
    }

    fn uploaded_bytes(&self) -> u64 {
        self.graphics.as_ref().map_or(0, |graphics| graphics.renderer.uploaded_bytes())
    }

    /// A frame, and then what was asked for between frames.
    pub(super) fn step(&mut self, session: &mut Session, finish: Finish) -> anyhow::Result<()> {
        let has_use = finish != Finish::Interactive || matches!(self.display, Display::Windowed(_));
        self.run_frame(session, Goal { picture: has_use.then_some(finish), screenshot: false })?;
        self.run_tools(session)
    }

    /// Steps until all input so far has been handled and the panels have reacted to it. Drawing can wait.
    pub(super) fn settle(&mut self, session: &mut Session) -> anyhow::Result<()> {
        // Events that never stop, as from a moving mouse, must not keep a script waiting for ever.
        const MOST_STEPS: usize = 2000;
        self.pace.unsettle();
        for _ in 0..MOST_STEPS {
            if let Display::Windowed(screen) = &self.display {
                screen.window.catch_up();
            }
            self.run_frame(session, Goal::default())?;
            session.finish_short_saves();
            if self.pace.is_settled() {
                break;
            }
        }
        self.pace.step_now();
        Ok(())
    }

    /// Draws a finished frame, and reads it back.
    pub(super) fn screenshot(&mut self, session: &mut Session) -> anyhow::Result<Option<Screenshot>> {
        self.settle(session)?;
        let screenshot =
            self.run_frame(session, Goal { picture: Some(Finish::Complete), screenshot: true })?;
        self.run_tools(session).map(|()| screenshot)
    }
}

/// A picture that is only there to be looked at is left out while nobody would see it.
fn draw(
    graphics: &mut Graphics,
    session: &mut Session,
    states: ViewStates,
    laid_out: Option<LaidOut>,
    finish: Finish,
) -> anyhow::Result<Drawn> {
    let shown = laid_out.filter(|laid_out| !laid_out.window.is_minimised());
    if finish == Finish::Interactive && shown.as_ref().is_none_or(|shown| shown.can_wait) {
        return Ok(Drawn::default());
    }
    let Some(LaidOut { window, panels, last_draw, .. }) = shown else {
        return Ok(Drawn { anything: graphics.draw_unseen(session, states, finish)?, again_in: None });
    };
    let drawn = graphics.draw(session, states, window, panels, finish)?;
    *last_draw = std::time::Instant::now();
    Ok(drawn)
}
