//! A model's clips in a row, and clips from other files.

use longshot_animation::{Easing, gathering_speed};
use longshot_ecs::{AssetRef, Component, Reflect};

/// Plays a model's clips one after another on the timeline. It overrules Animation.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct ClipSequence {
    /// In any order. Each holds its last pose until the next begins.
    pub bars: Vec<ClipBar>,
}

/// A clip's time on the timeline.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct ClipBar {
    /// The clip's name; empty for the first.
    pub clip: String,
    /// When it begins.
    #[reflect(unit = "s", min = -1e6, max = 1e6)]
    pub start: f64,
    /// How long it lasts; without one, until the clip's end.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub duration: Option<f64>,
    /// How much of the clip's beginning is left out.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub offset: f64,
    /// A factor on the clip's own pace.
    #[reflect(min = 0.001, max = 1000.0)]
    pub speed: f64,
    /// Whether a bar that outlasts its clip starts it again, or waits at its end.
    pub looping: bool,
    /// The cross-fade from the bar before. One that overlaps it fades for at least that long.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade: f64,
}

impl Default for ClipBar {
    fn default() -> Self {
        Self {
            clip: String::new(),
            start: 0.0,
            duration: None,
            offset: 0.0,
            speed: 1.0,
            looping: true,
            fade: 0.3,
        }
    }
}

impl ClipBar {
    /// When it ends, if its clip takes `length` seconds.
    pub fn end(&self, length: f64) -> f64 {
        self.start + self.duration.unwrap_or((length - self.offset).max(0.0) / self.speed)
    }
}

/// Lends a model the clips of other files whose bones have the same names, such as Mixamo's.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct BorrowedClips {
    /// A file's only clip is named after it.
    pub files: Vec<AssetRef>,
}

/// Bars this many seconds apart touch.
const TOUCHING: f64 = 0.05;

/// A bar among its neighbours.
pub(super) struct Cue {
    pub(super) bar: ClipBar,
    /// The index of its clip, and that clip's seconds.
    pub(super) clip: usize,
    length: f64,
    pub(super) end: f64,
    fade_in: f64,
    /// Whether an earlier bar outlasts it, and takes over again.
    is_inset: bool,
    /// When it begins to give way, and how long that takes.
    stop: (f64, f64),
}

impl Cue {
    /// `bars` come with the index and the seconds of their clips. The result is in order of time.
    pub(super) fn all(bars: impl Iterator<Item = (ClipBar, usize, f64)>) -> Vec<Self> {
        let cue = |(bar, clip, length): (ClipBar, _, _)| {
            let end = bar.end(length);
            Self { bar, clip, length, end, fade_in: 0.0, is_inset: false, stop: (end, 0.0) }
        };
        let mut cues: Vec<_> = bars.map(cue).collect();
        cues.sort_by(|a, b| a.bar.start.total_cmp(&b.bar.start));
        let mut latest = 0;
        for index in 1..cues.len() {
            let (until, cue) = (cues[latest].end, &mut cues[index]);
            let (start, span) = (cue.bar.start, cue.end - cue.bar.start);
            cue.is_inset = cue.end < until;
            if cue.is_inset {
                cue.fade_in = cue.bar.fade.min(0.5 * span);
                cue.stop = (cue.end - cue.fade_in, cue.fade_in);
                continue;
            }
            cue.fade_in = cue.bar.fade.max(until - start).min(span);
            if start <= until + TOUCHING {
                cues[latest].stop = (start, cues[index].fade_in);
            }
            latest = index;
        }
        cues
    }

    /// How much it covers the bars before it at `time`.
    pub(super) fn weight(&self, time: f64) -> f64 {
        let ramp = |start: f64, span: f64| {
            if time >= start + span { 1.0 } else { Easing::Natural.apply((time - start) / span) }
        };
        ramp(self.bar.start, self.fade_in) - if self.is_inset { ramp(self.stop.0, self.stop.1) } else { 0.0 }
    }

    /// `time`, or the nearest at which it runs. It runs on while the next bar fades in.
    pub(super) fn running(&self, time: f64) -> f64 {
        time.min(self.stop.0 + self.stop.1).max(self.bar.start)
    }

    /// The time in its clip once `played` seconds of that have gone by. The end of a round is the clip's end.
    pub(super) fn clip_time(&self, played: f64) -> f64 {
        let time = self.bar.offset + played;
        if !self.bar.looping || self.length <= 0.0 || (0.0..=self.length).contains(&time) {
            return time.clamp(0.0, self.length);
        }
        let rounds = ((time - 1e-9) / self.length).floor();
        (time - rounds * self.length).min(self.length)
    }

    /// The seconds of its clip that have carried the figure by `time`, with its fades counting for their part.
    pub(super) fn carrying(&self, time: f64) -> f64 {
        let seconds = gathering_speed(time, self.bar.start, self.fade_in)
            - gathering_speed(time, self.stop.0, self.stop.1);
        let most = if self.bar.looping { f64::INFINITY } else { (self.length - self.bar.offset).max(0.0) };
        (seconds * self.bar.speed).clamp(0.0, most)
    }
}
