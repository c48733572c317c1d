//! Frames of a sequence, read back to tell whether they need drawing again.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::{ReadChannels, ReadLayers};
use image::{ImageDecoder, ImageFormat, ImageReader};

use super::write::{EXIF_BEFORE_TEXT, Frame};
use crate::error::{Cause, Error, Parsed, contain, ensure};
use crate::source::read_file;

/// How far a sample may be off, as rounding on another device leaves it: in levels of 255, and as a part of a float.
const LEVELS: u8 = 2;
const FRACTION: f32 = 0.01;

/// A whole PNG, JPEG or EXR file.
pub struct SavedFrame {
    pub width: u32,
    pub height: u32,
    /// The [`Frame::note`] that it was saved with.
    pub note: String,
    samples: Samples,
}

enum Samples {
    Rgba(Vec<u8>),
    Channels(Vec<(String, Vec<f32>)>),
}

impl SavedFrame {
    /// Fails if the file is cut short or damaged.
    pub fn read(path: &Path) -> Result<Self, Error> {
        read_file(path).and_then(|bytes| Self::decode(&bytes)).map_err(|cause| cause.in_file(path))
    }

    /// The pixels of a PNG or a JPEG.
    pub fn into_rgba(self) -> Option<Vec<u8>> {
        if let Samples::Rgba(rgba) = self.samples { Some(rgba) } else { None }
    }

    /// Whether saving `frame` as `path` would give this picture.
    pub fn shows(&self, frame: &Frame<'_>, path: &Path) -> Result<bool, Error> {
        let new = frame
            .encode(path, Default::default())
            .and_then(|bytes| Self::decode(&bytes))
            .map_err(|cause| cause.in_file(path))?;
        let is_near = |(a, b): (&f32, &f32)| {
            a.to_bits() == b.to_bits() || (a - b).abs() <= FRACTION * a.abs().min(b.abs())
        };
        Ok((self.width, self.height) == (new.width, new.height)
            && match (&self.samples, &new.samples) {
                (Samples::Rgba(old), Samples::Rgba(new)) => {
                    old.iter().zip(new).all(|(a, b)| a.abs_diff(*b) <= LEVELS)
                }
                (Samples::Channels(old), Samples::Channels(new)) => {
                    old.len() == new.len()
                        && old.iter().zip(new).all(|(a, b)| a.0 == b.0 && a.1.iter().zip(&b.1).all(is_near))
                }
                _ => false,
            })
    }

    fn decode(bytes: &[u8]) -> Parsed<Self> {
        // Decoders stop once they have the pixels, or make up what is missing.
        let (format, end): (_, &[u8]) = match image::guess_format(bytes).map_err(Cause::invalid)? {
            ImageFormat::OpenExr => return contain(|| Self::decode_exr(bytes)),
            ImageFormat::Png => (ImageFormat::Png, b"IEND\xae\x42\x60\x82"),
            ImageFormat::Jpeg => (ImageFormat::Jpeg, b"\xff\xd9"),
            _ => return Err(Cause::Unsupported("not a PNG, JPEG or EXR image".into())),
        };
        ensure!(bytes.ends_with(end), "the file is cut short");
        let image = super::decode("", bytes, &drop)?;
        let exif = ImageReader::with_format(Cursor::new(bytes), format)
            .into_decoder()
            .and_then(|mut file| file.exif_metadata());
        let exif = exif.ok().flatten().unwrap_or_default();
        let note = String::from_utf8_lossy(exif.get(EXIF_BEFORE_TEXT..).unwrap_or_default());
        let (width, height, note) = (image.width(), image.height(), note.trim_end_matches('\0').into());
        Ok(Self { width, height, note, samples: Samples::Rgba(image.into_rgba8().into_raw()) })
    }

    fn decode_exr(bytes: &[u8]) -> Parsed<Self> {
        let about = exr::meta::MetaData::read_from_buffered(bytes, true).map_err(Cause::invalid)?;
        for exr::math::Vec2(width, height) in about.headers.iter().map(|header| header.layer_size) {
            super::check_size(width as u64, height as u64, bytes.len())?;
        }
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        let image = reader.first_valid_layer().all_attributes().pedantic().from_buffered(Cursor::new(bytes));
        let layer = image.map_err(Cause::invalid)?.layer_data;
        let channels = layer.channel_data.list.iter();
        let channels =
            channels.map(|channel| (channel.name.to_string(), channel.sample_data.values_as_f32().collect()));
        Ok(Self {
            width: layer.size.0 as u32,
            height: layer.size.1 as u32,
            note: layer.attributes.comments.as_ref().map(ToString::to_string).unwrap_or_default(),
            samples: Samples::Channels(channels.collect()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::write::Pixels;
    use super::*;

    #[test]
    fn a_frame_is_whole_only_to_its_last_byte_and_shows_only_its_own_picture() {
        let folder = tempfile::tempdir().unwrap();
        let rgba = |grey| [[grey, grey, grey, 255]; 6].concat();
        let (dark, light) = (rgba(20), rgba(40));
        let kinds = [
            ("a.png", Pixels::Rgba(&dark), Pixels::Rgba(&light)),
            ("a.jpg", Pixels::Rgba(&dark), Pixels::Rgba(&light)),
            ("a.exr", Pixels::Floats(&["Z"], &[f32::INFINITY; 6]), Pixels::Floats(&["Z"], &[1.0; 6])),
        ];
        for (name, pixels, others) in kinds {
            let (path, frame) =
                (folder.path().join(name), Frame { width: 3, height: 2, pixels, note: "take 7" });
            frame.save(&path).unwrap();
            let saved = SavedFrame::read(&path).unwrap();
            let shows = |frame| saved.shows(&frame, &path).unwrap();
            assert_eq!(saved.note, "take 7", "{name}");
            assert!(shows(Frame { note: "", ..frame }), "{name}");
            assert!(
                !shows(Frame { pixels: others, ..frame }) && !shows(Frame { width: 2, height: 3, ..frame }),
                "{name}"
            );
            let bytes = std::fs::read(&path).unwrap();
            assert!((0..bytes.len()).all(|length| SavedFrame::decode(&bytes[..length]).is_err()), "{name}");
        }
    }
}
