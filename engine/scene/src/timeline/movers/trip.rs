//! How far something has come along its path.

use longshot_animation::gathering_speed;

use super::FollowPath;
use crate::timeline::Wrap;
use crate::timeline::properties::PropertyDriver;

/// A keyed rate is summed in steps of this many seconds, and in no more than this many.
const STEP: f64 = 1.0 / 32.0;
const MOST_STEPS: f64 = 4096.0;

/// An entity's way along its path.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::timeline) struct Trip {
    /// As authored. The keys of its speed and offset are read as they are needed.
    pub(in crate::timeline) follow: FollowPath,
    pub(super) length: f64,
    /// Of the follower, in the world.
    pub(in crate::timeline) scale: f64,
}

impl Trip {
    /// The metres that lie behind it at `time`, through all its rounds.
    pub(in crate::timeline) fn gone(&self, time: f64, keyed: Option<&PropertyDriver>) -> f64 {
        let FollowPath { speed, start, offset, wrap, .. } = self.follow;
        let keyed_offset = keyed.and_then(|keyed| keyed.channel("FollowPath.offset")?.sample(time));
        let offset = keyed_offset.map_or(offset, |value| value.x);
        let even = summed(keyed, "FollowPath.speed", speed, start, time.max(start));
        let eased = gathering_speed(even, 0.0, self.ramp());
        if wrap != Wrap::Once {
            return offset + eased;
        }
        (offset + eased - gathering_speed(even, self.ahead(), self.ramp())).clamp(0.0, self.length)
    }

    /// The distance from the path's start after `gone` metres, and 1 if it is on its way out or −1 on its way back.
    pub(super) fn place(&self, gone: f64) -> (f64, f64) {
        let is_back = self.follow.wrap == Wrap::PingPong && gone.rem_euclid(2.0 * self.length) > self.length;
        (
            longshot_animation::Wrap::from(self.follow.wrap).apply(gone, self.length),
            if is_back { -1.0 } else { 1.0 },
        )
    }

    /// When it arrives, or has gone round once. `None` if it never moves by itself.
    pub(in crate::timeline) fn end(&self, keyed: Option<&PropertyDriver>) -> Option<f64> {
        let FollowPath { speed, start, wrap, .. } = self.follow;
        let way = self.way() + if wrap == Wrap::Once { self.ramp() } else { 0.5 * self.ramp() };
        let keys =
            keyed.and_then(|keyed| Some((keyed.channel("FollowPath.speed")?, keyed.duration.max(start))));
        let (from, speed) = match keys {
            Some((channel, last)) => (last, channel.sample(last)?.x),
            None => (start, speed),
        };
        let left = way - summed(keyed, "FollowPath.speed", speed, start, from);
        (speed > 0.0).then(|| (from + left.max(0.0) / speed).clamp(0.0, 1e6))
    }

    /// A time at which it passes the path's start at full speed, and the seconds from one end to the other.
    pub(in crate::timeline) fn rounds(&self) -> Option<(f64, f64)> {
        let FollowPath { speed, start, offset, wrap, .. } = self.follow;
        (wrap != Wrap::Once && speed > 0.0)
            .then(|| (start + (0.5 * self.ramp() - offset) / speed, self.length / speed))
    }

    /// The metres to its end, or of one round.
    pub(super) fn way(&self) -> f64 {
        if self.follow.wrap == Wrap::Once { self.ahead() } else { self.follow.wrap.cycle(self.length) }
    }

    fn ahead(&self) -> f64 {
        (self.length - self.follow.offset).max(0.0)
    }

    /// How far it would go at full speed in the time that it takes to reach that.
    fn ramp(&self) -> f64 {
        (self.follow.ease * self.follow.speed).min(self.ahead())
    }
}

/// The sum over time of the rate that is `property`, which is `authored` unless it has keys.
pub(super) fn summed(
    keyed: Option<&PropertyDriver>,
    property: &str,
    authored: f64,
    from: f64,
    to: f64,
) -> f64 {
    let Some(channel) = keyed.and_then(|keyed| keyed.channel(property)) else {
        return authored * (to - from);
    };
    let step = ((to - from) / MOST_STEPS).max(STEP).log2().ceil().exp2();
    let starts = (0..).map(|index| from + f64::from(index) * step).take_while(|&start| start < to);
    let part = |start: f64| {
        let span = step.min(to - start);
        span * channel.sample(start + 0.5 * span).map_or(authored, |value| value.x)
    };
    starts.map(part).sum()
}
