//! Writes a picture that is too large to hold, a band of rows at a time.

use std::io::{BufWriter, Write};

use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType, Text, Vec2};
use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder};
use longshot_files::{Draft, Output};
use rayon::prelude::*;

use super::write::{JPEG_QUALITY, Pixels, exif, noted, without_alpha};
use crate::error::{Cause, Error, Parsed, ensure};
use crate::source::extension;

/// The rows that OpenEXR compresses together.
const EXR_ROWS: usize = 16;

/// As a [`Frame`](super::Frame), without its pixels.
#[derive(Clone, Copy)]
pub struct BandedFrame<'a> {
    pub width: u32,
    pub height: u32,
    /// Those of [`Pixels::Floats`], or none for [`Pixels::Rgba`].
    pub channels: &'a [&'a str],
    pub note: &'a str,
}

/// Takes the next rows. For floats, every band but the last has a multiple of 16.
pub type AddBand<'a> = dyn FnMut(Pixels<'_>) -> Result<(), Error> + 'a;

type Add<'a> = dyn FnMut(Pixels<'_>) -> Parsed<()> + 'a;
/// Adds every band, and says whether it did.
type Fill<'a> = dyn FnMut(&mut Add<'_>) -> bool + 'a;

impl BandedFrame<'_> {
    /// `draw` adds the bands from the top down. The file appears only if it succeeds.
    pub fn save<'a, E: From<Error>>(
        &self,
        to: impl Into<Output<'a>>,
        mut draw: impl FnMut(&mut AddBand<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (to, mut drawn) = (to.into(), Ok(()));
        let written = self.write(to, &mut |add| {
            drawn = draw(&mut |band| add(band).map_err(|cause| cause.in_file(to.path())));
            drawn.is_ok()
        });
        drawn.and(written.map_err(|cause| cause.in_file(to.path()).into()))
    }

    fn write(&self, to: Output<'_>, fill: &mut Fill<'_>) -> Parsed<()> {
        let draft = Draft::begin(to)?;
        let mut file = BufWriter::new(draft.handle()?);
        match extension(to.path()).as_str() {
            _ if !self.channels.is_empty() => self.write_exr(&mut file, fill),
            "png" => self.write_png(&mut file, fill),
            "jpg" | "jpeg" => self.write_jpeg(&mut file, fill),
            _ => Err(Cause::Unsupported("an eight-bit image must be named .png or .jpg".into())),
        }?;
        file.flush()?;
        Ok(draft.finish()?)
    }

    /// Hands `add` each band's bytes, and sees that they make the picture.
    fn each_rgba(&self, fill: &mut Fill<'_>, mut add: impl FnMut(&[u8]) -> Parsed<()>) -> Parsed<()> {
        let mut bytes = 0;
        let is_done = fill(&mut |band| {
            let Pixels::Rgba(rgba) = band else { return Err(Cause::invalid("a band is of floats")) };
            bytes += rgba.len();
            add(rgba)
        });
        ensure!(
            is_done && bytes == self.width as usize * self.height as usize * 4,
            "the picture is not whole"
        );
        Ok(())
    }

    fn write_png(&self, file: impl Write, fill: &mut Fill<'_>) -> Parsed<()> {
        let mut info = png::Info::with_size(self.width, self.height);
        info.color_type = png::ColorType::Rgba;
        info.exif_metadata = (!self.note.is_empty()).then(|| exif(self.note).into());
        let mut encoder = png::Encoder::with_info(file, info).map_err(Cause::invalid)?;
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header().map_err(Cause::invalid)?;
        let mut rows = writer.stream_writer_with_size(1 << 20).map_err(Cause::invalid)?;
        self.each_rgba(fill, |rgba| Ok(rows.write_all(rgba)?))?;
        rows.finish().map_err(Cause::invalid)?;
        writer.finish().map_err(Cause::invalid)
    }

    /// The encoder takes no less than the whole picture, of three bytes a pixel.
    fn write_jpeg(&self, file: impl Write, fill: &mut Fill<'_>) -> Parsed<()> {
        let mut rgb = Vec::with_capacity(self.width as usize * self.height as usize * 3);
        self.each_rgba(fill, |rgba| {
            rgba.chunks(1 << 20).for_each(|piece| rgb.extend(without_alpha(piece)));
            Ok(())
        })?;
        let encoder = noted(JpegEncoder::new_with_quality(file, JPEG_QUALITY), self.note)?;
        encoder.write_image(&rgb, self.width, self.height, ExtendedColorType::Rgb8).map_err(Cause::invalid)
    }

    fn write_exr(&self, file: impl Write + std::io::Seek, fill: &mut Fill<'_>) -> Parsed<()> {
        ensure!(self.channels.iter().all(|name| name.is_ascii()), "a channel's name is not ASCII");
        let (width, count) = (self.width as usize, self.channels.len());
        let mut order: Vec<_> = (0..count).collect();
        order.sort_by_key(|&channel| self.channels[channel]);
        let channels = order.iter().map(|&at| ChannelDescription::named(self.channels[at], SampleType::F32));
        let mut header = Header::new("main".into(), (width, self.height as usize), channels.collect())
            .with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing);
        header.own_attributes.layer_name = None;
        header.own_attributes.comments = Text::new_or_none(self.note).filter(|_| !self.note.is_empty());

        let compress = |headers: &[Header], top: usize, rows: &[f32]| {
            let pixel_size = Vec2(width, rows.len() / (width * count));
            let index = BlockIndex { layer: 0, pixel_position: Vec2(0, top), pixel_size, level: Vec2(0, 0) };
            let block = UncompressedBlock::from_lines(&headers[0].channels, index, |line| {
                let first = (line.location.position.1 - top) * width * count + order[line.location.channel];
                // It writes to memory of the right size.
                _ = line.write_samples(|x| rows[first + x * count]);
            });
            block.compress_to_chunk(headers).map_err(Cause::invalid)
        };
        let written = exr::block::write(file, [header].into_iter().collect(), true, |meta, writer| {
            let mut top = 0;
            let is_done = fill(&mut |band| {
                let Pixels::Floats(_, samples) = band else {
                    return Err(Cause::invalid("a band is of bytes"));
                };
                ensure!(
                    top % EXR_ROWS == 0 && samples.len() % (width * count) == 0,
                    "a band is not of whole blocks"
                );
                // A few blocks at a time, so that the band is not held twice.
                for group in samples.chunks(width * count * EXR_ROWS * 16) {
                    let blocks = group.par_chunks(width * count * EXR_ROWS).enumerate();
                    let chunks =
                        blocks.map(|(index, rows)| compress(&meta.headers, top + index * EXR_ROWS, rows));
                    for (index, chunk) in (top / EXR_ROWS..).zip(chunks.collect::<Parsed<Vec<_>>>()?) {
                        writer.write_chunk(index, chunk).map_err(Cause::invalid)?;
                    }
                    top += group.len() / (width * count);
                }
                Ok(())
            });
            if is_done { Ok(()) } else { Err(exr::error::Error::Aborted) }
        });
        written.map_err(Cause::invalid)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Frame, SavedFrame};
    use super::*;

    #[test]
    fn bands_make_the_picture_that_the_whole_does_or_else_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let (width, height, note, names) = (5, 41, "take 7", ["R", "G", "B"]);
        let rgba: Vec<u8> = (0..5 * 41 * 4).map(|at| if at % 4 == 3 { 255 } else { at as u8 }).collect();
        let floats: Vec<f32> = (0..5 * 41 * 3).map(|at| (at as f32 / 9.0).exp()).collect();
        for name in ["a.png", "a.jpg", "a.exr"] {
            let (path, is_exr) = (folder.path().join(name), name == "a.exr");
            let rows = |first: usize, end: usize| match is_exr {
                true => Pixels::Floats(&names, &floats[first * 15..end * 15]),
                false => Pixels::Rgba(&rgba[first * 20..end * 20]),
            };
            let banded = BandedFrame { width, height, channels: if is_exr { &names } else { &[] }, note };
            assert!(banded.save(&path, |add| add(rows(0, 32))).is_err() && !path.exists(), "{name}");
            banded.save(&path, |add| add(rows(0, 32)).and_then(|()| add(rows(32, 41)))).unwrap();
            let saved = SavedFrame::read(&path).unwrap();
            assert!(
                saved.shows(&Frame { width, height, pixels: rows(0, 41), note }, &path).unwrap(),
                "{name}"
            );
            assert_eq!(saved.note, note);
        }
    }
}
