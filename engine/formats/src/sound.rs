//! Sound files, decoded whole to stereo.

use std::io::{Cursor, ErrorKind};
use std::ops::Range;
use std::path::Path;

use symphonia::core::audio::{Channels, SampleBuffer};
use symphonia::core::codecs::{CODEC_TYPE_NULL, CODEC_TYPE_OPUS, DecoderOptions};
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::FormatOptions;
use symphonia::core::io::MediaSourceStream;
use symphonia::core::probe::Hint;

use crate::Progress;
use crate::error::{Cause, Error, Parsed, contain, ensure};
use crate::source::read_file;

/// What [`load_sound`] reads.
pub const SOUND_EXTENSIONS: &[&str] = &["wav", "flac", "mp3", "ogg", "oga"];

/// An hour at 48 kHz.
const MOST_FRAMES: u64 = 3600 * 48_000;
const RATES: Range<u32> = 1000..384_001;
/// The frames that each of a recording's peaks stands for.
const PEAK_FRAMES: usize = 256;

/// The samples of a sound.
pub struct Recording {
    rate: u32,
    frames: Vec<[f32; 2]>,
    peaks: Vec<f32>,
}

impl Recording {
    /// From `rate` pairs of left and right a second.
    pub fn new(rate: u32, frames: Vec<[f32; 2]>) -> Self {
        let peaks = frames.chunks(PEAK_FRAMES).map(|chunk| loudest(chunk.as_flattened())).collect();
        Self { rate, frames, peaks }
    }

    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Left and right, from −1 to 1.
    pub fn frames(&self) -> &[[f32; 2]] {
        &self.frames
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.frames.len() as f64 / f64::from(self.rate)
    }

    /// The loudest sample in or just round some seconds, for drawing a waveform.
    pub fn peak(&self, seconds: Range<f64>) -> f32 {
        let frame = |time: f64| ((time * f64::from(self.rate)) as usize).min(self.frames.len());
        let (first, end) = (frame(seconds.start), frame(seconds.end.max(seconds.start)));
        match end - first {
            ..PEAK_FRAMES => loudest(self.frames[first..end].as_flattened()),
            _ => loudest(&self.peaks[first / PEAK_FRAMES..end.div_ceil(PEAK_FRAMES)]),
        }
    }
}

fn loudest(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |most, sample| sample.abs().max(most))
}

/// Reads a WAV, FLAC, MP3 or Ogg Vorbis file, whatever it is called.
pub fn load_sound(path: &Path, progress: &Progress) -> Result<Recording, Error> {
    let _span = tracing::info_span!("load sound").entered();
    read_file(path).and_then(|bytes| contain(|| decode(bytes, progress))).map_err(|cause| cause.in_file(path))
}

fn decode(bytes: Vec<u8>, progress: &Progress) -> Parsed<Recording> {
    let unknown = || Cause::Unsupported("not a WAV, FLAC, MP3 or Ogg Vorbis sound".into());
    // A program that writes a WAV to a pipe cannot go back for its length, and leaves the largest there is.
    let is_streamed = bytes.starts_with(b"RIFF") && bytes.get(7).is_some_and(|high| *high >= 0x7f);
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    // Without it an MP3 begins with its encoder's silence, and is late by a frame of the film.
    let gapless = FormatOptions { enable_gapless: true, ..FormatOptions::default() };
    let probed = symphonia::default::get_probe().format(&Hint::new(), stream, &gapless, &Default::default());
    let mut file = probed.map_err(|_| unknown())?.format;
    let track = file.tracks().iter().find(|track| track.codec_params.codec != CODEC_TYPE_NULL);
    let (id, about) = track.map(|track| (track.id, track.codec_params.clone())).ok_or_else(unknown)?;
    if about.codec == CODEC_TYPE_OPUS {
        return Err(Cause::Unsupported(
            "it holds Opus, and of Ogg files only Vorbis and FLAC are read".into(),
        ));
    }
    let made = symphonia::default::get_codecs().make(&about, &DecoderOptions::default());
    let mut decoder =
        made.map_err(|fault| Cause::Unsupported(format!("its encoding is not read ({fault})")))?;
    let rate = about.sample_rate.unwrap_or(0);
    ensure!(RATES.contains(&rate), "{rate} samples a second is outside 1,000 to 384,000");
    let stated = about.n_frames.filter(|_| !is_streamed).unwrap_or(0);
    let minutes = MOST_FRAMES / 60 / u64::from(rate);
    let too_long =
        || Cause::TooLarge(format!("it is longer than the limit of {minutes} minutes at {rate} Hz"));
    if stated > MOST_FRAMES {
        return Err(too_long());
    }

    let mut frames = Vec::<[f32; 2]>::new();
    let seconds = |frames: u64| frames as f64 / f64::from(rate);
    loop {
        let damaged = |fault| {
            Cause::Invalid(format!("it is damaged at {:.1} s ({fault})", seconds(frames.len() as u64)))
        };
        let packet = match file.next_packet() {
            Ok(packet) if packet.track_id() == id => packet,
            Ok(_) => continue,
            Err(Fault::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(Fault::ResetRequired) => {
                return Err(Cause::Unsupported("it is several streams in a row".into()));
            }
            Err(fault) => return Err(damaged(fault)),
        };
        let decoded = decoder.decode(&packet).map_err(damaged)?;
        let (spec, count) = (*decoded.spec(), decoded.frames());
        if (frames.len() + count) as u64 > MOST_FRAMES {
            return Err(too_long());
        } else if count > 0 {
            frames.try_reserve(count).map_err(|_| Cause::TooLarge("it does not fit in memory".into()))?;
            let mut samples = SampleBuffer::<f32>::new(count as u64, spec);
            samples.copy_interleaved_ref(decoded);
            fold_to_stereo(samples.samples(), spec.channels, &mut frames);
        }
        progress.step(0.0..1.0, frames.len().min(stated as usize), stated as usize)?;
    }
    let (found, stated) = (seconds(frames.len() as u64), seconds(stated));
    // An MP3 without a header of its length has only an estimate.
    let is_exact = about.codec != symphonia::core::codecs::CODEC_TYPE_MP3 || about.delay.is_some();
    ensure!(
        !is_exact || found > stated - 0.1,
        "it is cut short or damaged: it holds {found:.1} s of {stated:.1} s"
    );
    ensure!(!frames.is_empty(), "it holds no samples");
    Ok(Recording::new(rate, frames))
}

/// As ITU-R BS.775 has it: centre and surround channels are 3 dB down, and the subwoofer's is left out.
fn fold_to_stereo(samples: &[f32], channels: Channels, frames: &mut Vec<[f32; 2]>) {
    const HALF: f32 = std::f32::consts::FRAC_1_SQRT_2;
    let shares = |channel| match channel {
        _ if channels.count() == 1 => [1.0, 1.0],
        Channels::FRONT_LEFT => [1.0, 0.0],
        Channels::FRONT_RIGHT => [0.0, 1.0],
        Channels::REAR_LEFT | Channels::SIDE_LEFT => [HALF, 0.0],
        Channels::REAR_RIGHT | Channels::SIDE_RIGHT => [0.0, HALF],
        Channels::LFE1 => [0.0, 0.0],
        _ => [HALF, HALF],
    };
    let shares: Vec<_> = channels.iter().map(shares).collect();
    frames.extend(samples.chunks_exact(shares.len().max(1)).map(|frame| {
        let finite = frame.iter().zip(&shares).filter(|(sample, _)| sample.is_finite());
        finite.fold([0.0; 2], |[left, right], (sample, share)| {
            [left + sample * share[0], right + sample * share[1]]
        })
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sixteen bits at 8 kHz.
    fn wav(channels: u16, samples: &[i16]) -> Vec<u8> {
        let (data, block): (&[u8], _) = (bytemuck::cast_slice(samples), u32::from(channels) * 2);
        let format = [16, 1 | u32::from(channels) << 16, 8000, 8000 * block, block | 16 << 16];
        let lengths = [data.len() as u32 + 36, data.len() as u32].map(u32::to_le_bytes);
        [b"RIFF", &lengths[0], &b"WAVEfmt "[..], bytemuck::cast_slice(&format), b"data", &lengths[1], data]
            .concat()
    }

    #[test]
    fn mono_and_stereo_become_stereo_with_peaks() {
        let read = |channels, samples: &[i16]| decode(wav(channels, samples), &Progress::default()).unwrap();
        assert_eq!(read(1, &[16384, -8192]).frames(), [[0.5, 0.5], [-0.25, -0.25]]);
        assert_eq!(read(2, &[16384, -8192]).frames(), [[0.5, -0.25]]);
        let mut samples = vec![0; 16_000];
        samples[12_000] = -16384;
        let click = read(1, &samples);
        let peaks =
            [0.0..1.0, 1.0..2.0, 1.499..1.501, -5.0..0.0, 2.0..9.0].map(|seconds| click.peak(seconds));
        assert_eq!((click.duration(), peaks), (2.0, [0.0, 0.5, 0.5, 0.0, 0.0]));
    }

    #[test]
    fn what_is_not_a_whole_sound_is_refused_with_its_cause() {
        let cause = |bytes: &[u8]| {
            contain(|| decode(bytes.to_vec(), &Progress::default())).err().map(|cause| cause.to_string())
        };
        let whole = wav(1, &[100; 16_000]);
        assert!(cause(b"only some words").unwrap().contains("not a WAV"));
        assert!(cause(&whole[..16_000]).unwrap().contains("cut short"));
        assert!(cause(&wav(1, &[])).unwrap().contains("no samples"));
        assert!((0..60).all(|length| cause(&whole[..length]).is_some()));
    }
}
