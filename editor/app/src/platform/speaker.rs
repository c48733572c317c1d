//! Sound that follows a clock. The device is opened when there is first something to hear, and may be missing.

use std::sync::Arc;

use sdl2::audio::{AudioCallback, AudioDevice, AudioSpecDesired, AudioStatus};

use super::Window;

/// The frames that the device is given at once.
const BLOCK: u16 = 1024;
/// The sound jumps to the clock once they are this many seconds apart.
const MOST_DRIFT: f64 = 0.08;

/// Stereo sound, as a function of time.
pub(crate) trait Track: Send + Sync {
    /// The frames a second that do it justice.
    fn rate(&self) -> u32;

    /// Writes the frames that are `step` seconds apart from `start` on.
    fn fill(&self, start: f64, step: f64, frames: &mut [[f32; 2]]);
}

/// The default is silent, as for an editor without a window.
#[derive(Default)]
pub(crate) struct Speaker {
    /// Until the device has been tried.
    sdl: Option<sdl2::Sdl>,
    device: Option<AudioDevice<Voice>>,
}

/// What the device's thread plays.
struct Voice {
    track: Arc<dyn Track>,
    time: f64,
    step: f64,
    end: f64,
}

impl AudioCallback for Voice {
    type Channel = f32;

    fn callback(&mut self, samples: &mut [f32]) {
        samples.fill(0.0);
        let frames = samples.as_chunks_mut().0;
        let left = if self.step > 0.0 { ((self.end - self.time) / self.step) as usize } else { usize::MAX };
        let count = frames.len();
        self.track.fill(self.time, self.step, &mut frames[..count.min(left)]);
        self.time += self.step * count as f64;
    }
}

impl Speaker {
    pub(crate) fn of(window: &Window) -> Self {
        Self { sdl: Some(window.sdl.clone()), device: None }
    }

    /// Says that the clock is at `time` now. The sound runs on by itself until `end`, however slow the picture is.
    pub(crate) fn play(&mut self, track: &Arc<dyn Track>, time: f64, speed: f64, end: f64) {
        self.prepare(track);
        let Some(device) = &mut self.device else { return };
        let (was_playing, rate) = (device.status() == AudioStatus::Playing, f64::from(device.spec().freq));
        let mut voice = device.lock();
        if !was_playing || (voice.time - time).abs() > MOST_DRIFT * speed.abs().max(1.0) {
            voice.time = time;
        }
        (voice.track, voice.step, voice.end) = (track.clone(), speed / rate, end);
        drop(voice);
        device.resume();
    }

    /// Opens the device, which can take a while, unless that has been tried.
    pub(crate) fn prepare(&mut self, track: &Arc<dyn Track>) {
        let Some(sdl) = self.sdl.take() else { return };
        let wanted = AudioSpecDesired {
            freq: Some(track.rate().clamp(44_100, 96_000) as i32),
            channels: Some(2),
            samples: Some(BLOCK),
        };
        let voice = |_| Voice { track: track.clone(), time: 0.0, step: 0.0, end: 0.0 };
        let opened = sdl.audio().and_then(|audio| audio.open_playback(None, &wanted, voice));
        self.device =
            opened.inspect_err(|error| tracing::warn!("The film plays without sound: {error}")).ok();
    }

    pub(crate) fn stop(&mut self) {
        self.device.iter().for_each(AudioDevice::pause);
    }
}
