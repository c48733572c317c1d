//! The clock, and the ways of folding its time into a shorter span.

/// What happens to time past the end of a track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// Waits at the end.
    #[default]
    Once,
    /// Starts again.
    Loop,
    /// Runs back to the start, then forward again.
    PingPong,
}

impl Wrap {
    /// Maps `time` into `0..=duration`.
    pub fn apply(self, time: f64, duration: f64) -> f64 {
        if time.is_nan() || duration.is_nan() || duration <= 0.0 {
            return 0.0;
        }
        match self {
            Self::Loop if time.is_finite() => time.rem_euclid(duration),
            Self::PingPong if time.is_finite() => {
                let folded = time.rem_euclid(2.0 * duration);
                if folded <= duration { folded } else { 2.0 * duration - folded }
            }
            _ => time.clamp(0.0, duration),
        }
    }
}

/// Time that moves in ticks, and can be read between them.
///
/// A clock is a plain value, so a copy of one is a snapshot. Setters ignore what is not a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    time: f64,
    /// How far the latest tick moved the time, before wrapping.
    last_step: f64,
    ticks: u64,
    speed: f64,
    duration: f64,
    paused: bool,
    looping: bool,
}

impl Default for Clock {
    /// A running clock with no end.
    fn default() -> Self {
        Self::new(f64::INFINITY)
    }
}

impl Clock {
    /// A running clock at 0 that stops at `duration`.
    pub fn new(duration: f64) -> Self {
        let duration = duration.max(0.0);
        Self { time: 0.0, last_step: 0.0, ticks: 0, speed: 1.0, duration, paused: false, looping: false }
    }

    /// Advances by `seconds` times the speed, unless paused.
    pub fn tick(&mut self, seconds: f64) {
        let step = seconds * self.speed;
        let step = if self.paused || !step.is_finite() { 0.0 } else { step };
        let next = self.fold(self.time + step);
        self.last_step = if self.wraps() { step } else { next - self.time };
        self.time = next;
        self.ticks += 1;
    }

    /// The time after the latest tick.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The time `fraction` of the way from the tick before to the latest one.
    pub(crate) fn time_between_ticks(&self, fraction: f64) -> f64 {
        let behind = self.last_step * (1.0 - fraction.clamp(0.0, 1.0));
        if behind == 0.0 { self.time } else { self.fold(self.time - behind) }
    }

    /// Jumps to `time`, with nothing in between.
    pub fn seek(&mut self, time: f64) {
        if time.is_finite() {
            self.time = time.clamp(0.0, self.duration);
            self.last_step = 0.0;
        }
    }

    /// How many times it has been ticked, paused or not.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Seconds of its own time in a second of ticks.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the speed. A negative one plays backward.
    pub fn set_speed(&mut self, speed: f64) {
        if speed.is_finite() {
            self.speed = speed;
        }
    }

    /// Where it stops or starts again.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Moves the end, and the time with it if that lay beyond.
    pub fn set_duration(&mut self, duration: f64) {
        if !duration.is_nan() {
            self.duration = duration.max(0.0);
            self.time = self.time.min(self.duration);
        }
    }

    /// Whether ticks leave the time alone.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Pauses or resumes.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
        if paused {
            self.last_step = 0.0;
        }
    }

    /// Whether it starts again at its end.
    pub fn is_looping(&self) -> bool {
        self.looping
    }

    /// Chooses between starting again and stopping at the end.
    pub fn set_looping(&mut self, looping: bool) {
        self.looping = looping;
    }

    /// Whether it has run into the end toward which it plays.
    pub fn is_finished(&self) -> bool {
        !self.wraps() && if self.speed < 0.0 { self.time <= 0.0 } else { self.time >= self.duration }
    }

    fn wraps(&self) -> bool {
        self.looping && self.duration.is_finite() && self.duration > 0.0
    }

    fn fold(&self, time: f64) -> f64 {
        if self.wraps() { Wrap::Loop } else { Wrap::Once }.apply(time, self.duration)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wraps_fold_time() {
        let times = [-1.0, 1.0, 4.0, 5.0, 9.0];
        assert_eq!(times.map(|t| Wrap::Once.apply(t, 4.0)), [0.0, 1.0, 4.0, 4.0, 4.0]);
        assert_eq!(times.map(|t| Wrap::Loop.apply(t, 4.0)), [3.0, 1.0, 0.0, 1.0, 1.0]);
        assert_eq!(times.map(|t| Wrap::PingPong.apply(t, 4.0)), [1.0, 1.0, 4.0, 3.0, 1.0]);
        assert_eq!(Wrap::Loop.apply(3.0, 0.0), 0.0);
    }

    #[test]
    fn a_tick_across_the_loop_does_not_sweep_backward() {
        let mut clock = Clock::new(5.0);
        clock.set_looping(true);
        clock.seek(4.5);
        clock.tick(1.0);
        assert_eq!([0.0, 0.25, 0.75, 1.0].map(|f| clock.time_between_ticks(f)), [4.5, 4.75, 0.25, 0.5]);
    }
}
