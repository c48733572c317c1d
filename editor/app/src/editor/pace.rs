//! When the editor takes its next step, and how much time that step covers.

use std::time::{Duration, Instant};

use crate::graphics::Drawn;

/// Dear ImGui takes this many steps to lay out what an input caused.
const SETTLING_STEPS: u8 = 3;
/// The least time between steps when nothing was presented, since presenting is what otherwise sets the pace.
const UNPRESENTED_STEP: Duration = Duration::from_millis(8);

pub(super) struct Pace {
    /// When the last step began, less the time asleep since.
    last_step: Instant,
    /// Steps still owed to the last input.
    settling: u8,
    /// When the next step is due, if any is.
    due: Option<Instant>,
    /// Whether the last frame drawn may be behind the session.
    undrawn: bool,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self { last_step: Instant::now(), settling: 0, due: None, undrawn: true }
    }

    /// Returns the seconds that the step covers.
    pub(super) fn begin_step(&mut self) -> f64 {
        let now = Instant::now();
        now.saturating_duration_since(std::mem::replace(&mut self.last_step, now)).as_secs_f64()
    }

    /// How long the step has taken so far.
    pub(super) fn step_time(&self) -> Duration {
        self.last_step.elapsed()
    }

    /// Sets the next step by the soonest of what the session, the picture and the panels need.
    pub(super) fn end_step(&mut self, session_due_in: Option<f64>, drawn: Drawn, tried_to_draw: bool) {
        (self.undrawn, self.settling, self.due) = (!tried_to_draw, self.settling.saturating_sub(1), None);
        let soonest = [session_due_in, drawn.again_in, (!self.is_settled()).then_some(0.0)];
        if let Some(Ok(delay)) =
            soonest.into_iter().flatten().reduce(f64::min).map(Duration::try_from_secs_f64)
        {
            let least = if drawn.anything {
                Duration::ZERO
            } else {
                UNPRESENTED_STEP.saturating_sub(self.step_time())
            };
            self.due = Instant::now().checked_add(delay.max(least));
        }
    }

    /// The step under way has had input, so the panels are owed their steps after it.
    pub(super) fn note_input(&mut self) {
        self.settling = SETTLING_STEPS + 1;
    }

    /// The panels are owed their steps from the next on.
    pub(super) fn unsettle(&mut self) {
        self.settling = SETTLING_STEPS;
    }

    /// Something has changed the session between two steps.
    pub(super) fn note_change(&mut self) {
        self.undrawn = true;
        self.step_now();
    }

    pub(super) fn step_now(&mut self) {
        self.due = Some(Instant::now());
    }

    /// Keeps a time asleep out of the next step.
    pub(super) fn leave_out(&mut self, asleep: Duration) {
        self.last_step += asleep;
    }

    /// Keeps all the time so far out of the next step.
    pub(super) fn restart_clock(&mut self) {
        self.last_step = Instant::now();
    }

    /// Until the next step, if one is due.
    pub(super) fn time_left(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    pub(super) fn is_due(&self) -> bool {
        self.time_left() == Some(Duration::ZERO)
    }

    pub(super) fn is_idle(&self) -> bool {
        self.due.is_none()
    }

    pub(super) fn is_settled(&self) -> bool {
        self.settling == 0
    }

    pub(super) fn is_undrawn(&self) -> bool {
        self.undrawn
    }
}
