//! Players: where the time of a model or a camera comes from.

use std::sync::Arc;

use crate::{Clip, Clock, Pose, Timeline, TimelineReader};

/// A place in time, on a clock of its own or on a shared timeline.
#[derive(Clone, Debug)]
pub struct Player {
    source: Source,
    keep_last_pose: bool,
}

#[derive(Clone, Debug)]
enum Source {
    Own(Clock),
    Shared(TimelineReader),
}

impl Player {
    /// A lone player, moved by [`Player::tick`].
    pub fn new(clock: Clock) -> Self {
        Self { source: Source::Own(clock), keep_last_pose: true }
    }

    /// A player that only the timeline's host moves.
    pub fn on(timeline: &Timeline) -> Self {
        Self { source: Source::Shared(timeline.reader()), keep_last_pose: true }
    }

    /// Takes its time from `timeline` from now on.
    pub fn attach(&mut self, timeline: &Timeline) {
        self.source = Source::Shared(timeline.reader());
    }

    /// Leaves the timeline, keeping its time, speed and pause on a clock of its own.
    pub fn detach(&mut self) {
        self.source = Source::Own(self.clock());
    }

    /// Advances a lone player. One on a timeline ignores this, so a loop may tick every player it has.
    pub fn tick(&mut self, seconds: f64) {
        if let Some(clock) = self.own_clock() {
            clock.tick(seconds);
        }
    }

    /// A snapshot of the clock that it follows.
    pub fn clock(&self) -> Clock {
        match &self.source {
            Source::Own(clock) => *clock,
            Source::Shared(reader) => reader.snapshot(),
        }
    }

    /// The clock of a lone player.
    fn own_clock(&mut self) -> Option<&mut Clock> {
        match &mut self.source {
            Source::Own(clock) => Some(clock),
            Source::Shared(_) => None,
        }
    }

    /// The time `fraction` of the way through the latest tick.
    pub fn time(&self, fraction: f64) -> f64 {
        self.clock().time_between_ticks(fraction)
    }

    /// Whether a clip goes on posing after the clock has finished (the default), or lets go.
    pub fn set_keep_last_pose(&mut self, keep: bool) {
        self.keep_last_pose = keep;
    }

    /// The time at which to sample, or `None` once the clip has let go.
    pub(crate) fn clip_time(&self, fraction: f64) -> Option<f64> {
        let clock = self.clock();
        (self.keep_last_pose || !clock.is_finished()).then(|| clock.time_between_ticks(fraction))
    }
}

/// Poses one model with one clip.
#[derive(Clone, Debug)]
pub struct ModelPlayer {
    /// Where its time comes from.
    pub player: Player,
    clip: Arc<Clip>,
    rest: Pose,
    pose: Pose,
}

impl ModelPlayer {
    /// Whatever `clip` does not key keeps its value in `rest`.
    pub fn new(player: Player, rest: Pose, clip: Arc<Clip>) -> Self {
        Self { player, clip, pose: rest.clone(), rest }
    }

    /// Swaps the model and leaves the time alone.
    pub fn reload(&mut self, rest: Pose, clip: Arc<Clip>) {
        (self.rest, self.clip) = (rest, clip);
    }

    /// The pose `fraction` of the way through the latest tick. Allocates nothing.
    pub fn sample(&mut self, fraction: f64) -> &Pose {
        self.pose.copy_from(&self.rest);
        if let Some(time) = self.player.clip_time(fraction) {
            self.clip.sample(time, &mut self.pose);
        }
        &self.pose
    }
}
