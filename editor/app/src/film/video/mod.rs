//! Video through the user's ffmpeg, which is fed raw frames and sound.

mod codec;
mod ffmpeg;
mod spherical;

use std::io::{BufWriter, Write};
use std::ops::Range;

use longshot_files::{Draft, Output};

use self::ffmpeg::Ffmpeg;
use super::Settings;
use super::sound::Mix;
use crate::platform::Track;
pub(crate) use codec::Codec;
pub(crate) use ffmpeg::stop_encoders;

/// A GIF counts in hundredths of a second, and browsers slow down frames that last only one.
const FASTEST_GIF: f64 = 50.0;

/// A video being written beside its path. Unless it is finished, nothing is left of it and no older one is harmed.
pub(super) struct Video {
    /// It ends before the drafts go, which it would otherwise make again.
    ffmpeg: Ffmpeg,
    codec: Codec,
    is_spherical: bool,
    encoded: Draft,
    /// Where a spherical video is copied to, so that ffmpeg marks it in its container's own way.
    rewrapped: Option<Draft>,
    /// Never finished: it is a draft so that it goes when the others do.
    _samples: Option<Draft>,
}

impl Video {
    /// `sound` is the film's, with the seconds of it that the video shows.
    pub(super) fn start(
        to: Output<'_>,
        codec: Codec,
        settings: &Settings,
        sound: Option<(&Mix, Range<f64>)>,
    ) -> anyhow::Result<Self> {
        let Settings { size, fps, transparent, is_panorama, .. } = *settings;
        if codec == Codec::Gif && fps > FASTEST_GIF {
            tracing::warn!(
                "{}: browsers play a GIF of over {FASTEST_GIF} frames a second too slowly",
                to.path().display()
            );
        }
        let encoded = Draft::begin(to)?;
        let is_spherical = is_panorama && codec != Codec::Gif;
        let rewrapped = (is_spherical && codec != Codec::ProRes).then(|| Draft::begin(to)).transpose()?;
        let samples = sound.clone().map(|(mix, seconds)| write_samples(to, mix, seconds)).transpose()?;
        let ffmpeg = Ffmpeg::start(codec, |command| {
            command.args(["-f", "rawvideo", "-pix_fmt", "rgba", "-s", &format!("{}x{}", size.x, size.y)]);
            // From all its digits, ffmpeg finds a fraction such as 30000/1001 again.
            command.args(["-r", &fps.to_string(), "-i", "-"]);
            if let Some(((mix, seconds), samples)) = sound.zip(samples.as_ref()) {
                command
                    .args(["-f", "f32le", "-ac", "2", "-ar", &mix.rate().to_string(), "-i"])
                    .arg(samples.partial());
                command.args(["-af", &format!("apad=whole_dur={:.6}", seconds.end - seconds.start)]);
                command.args(codec.sound_options().split_whitespace());
            }
            let container =
                if rewrapped.is_some() { "-strict experimental -f mp4" } else { codec.container_options() };
            command.args(codec.picture_options(transparent).split_whitespace()).args(container.split(' '));
            command.arg(encoded.partial());
        })?;
        Ok(Self { ffmpeg, codec, is_spherical, encoded, rewrapped, _samples: samples })
    }

    /// The next rows, with straight alpha.
    pub(super) fn add(&mut self, rgba: &[u8]) -> anyhow::Result<()> {
        self.ffmpeg.feed(rgba)
    }

    pub(super) fn finish(mut self) -> anyhow::Result<()> {
        self.ffmpeg.wait()?;
        anyhow::ensure!(self.encoded.partial().metadata()?.len() > 0, "ffmpeg wrote nothing");
        if self.is_spherical {
            spherical::mark(&mut self.encoded.handle()?)?;
        }
        let Some(rewrapped) = self.rewrapped else { return Ok(self.encoded.finish_or_rescue()?) };
        Ffmpeg::start(self.codec, |command| {
            command.args(["-f", "mp4", "-i"]).arg(self.encoded.partial()).args([
                "-c",
                "copy",
                "-strict",
                "unofficial",
            ]);
            command.args(self.codec.container_options().split(' ')).arg(rewrapped.partial());
        })?
        .wait()?;
        Ok(rewrapped.finish_or_rescue()?)
    }
}

/// It leaves out the silence after the last sound, which in a long film would be gigabytes.
fn write_samples(beside: Output<'_>, mix: &Mix, seconds: Range<f64>) -> anyhow::Result<Draft> {
    const BLOCK: usize = 4096;
    let (mut file, mut block) = (BufWriter::new(Draft::begin(beside)?), [[0.0; 2]; BLOCK]);
    let rate = f64::from(mix.rate());
    let last_heard = seconds.end.min(mix.end().max(seconds.start) + 1.0);
    let [first, end] = [seconds.start, last_heard].map(|time| (time * rate).round() as usize);
    for first in (first..end).step_by(BLOCK) {
        let block = &mut block[..BLOCK.min(end - first)];
        mix.fill(first as f64 / rate, rate.recip(), block);
        block.as_flattened().iter().try_for_each(|sample| file.write_all(&sample.to_le_bytes()))?;
    }
    Ok(file.into_inner().map_err(std::io::IntoInnerError::into_error)?)
}
