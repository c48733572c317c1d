//! Writes images. A file appears whole or not at all, and missing folders are created.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, Layer, LayerAttributes, Text, WritableImage,
};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use longshot_files::Output;

use super::{About, Heightmap};
use crate::error::{Cause, Error, Parsed, ensure};
use crate::source::extension;
use longshot_scene::asset::Image;

pub(super) const JPEG_QUALITY: u8 = 95;

/// Where the text starts in what [`exif`] makes.
pub(super) const EXIF_BEFORE_TEXT: usize = 26;

/// A picture to write.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub width: u32,
    pub height: u32,
    pub pixels: Pixels<'a>,
    /// A line of ASCII that the file keeps as its description, unless it is empty.
    pub note: &'a str,
}

/// Top row first.
#[derive(Clone, Copy)]
pub enum Pixels<'a> {
    /// Four bytes each, for a PNG or a JPEG by the file's extension.
    Rgba(&'a [u8]),
    /// The names of channels, such as `["R", "G", "B"]` or `["Z"]`, and for each pixel a sample of each. For an
    /// OpenEXR file of lossless 32-bit floats.
    Floats(&'a [&'a str], &'a [f32]),
}

impl Frame<'_> {
    pub fn save<'a>(&self, to: impl Into<Output<'a>>) -> Result<(), Error> {
        self.save_with(to, About::default())
    }

    pub fn save_with<'a>(&self, to: impl Into<Output<'a>>, about: About<'_>) -> Result<(), Error> {
        let to = to.into();
        save(to, self.encode(to.path(), about))
    }

    pub(super) fn encode(&self, path: &Path, about: About<'_>) -> Parsed<Vec<u8>> {
        let Self { width, height, pixels, note } = *self;
        match (pixels, extension(path).as_str()) {
            (Pixels::Floats(names, samples), _) => encode_exr([width, height], names, samples, note, about),
            (Pixels::Rgba(rgba), "png") => {
                Ok(about.add_to_png(encode_noted_png(width, height, rgba, note)?, [width, height]))
            }
            (Pixels::Rgba(rgba), "jpg" | "jpeg") => {
                Ok(about.add_to_jpeg(encode_jpeg(width, height, rgba, note)?, [width, height]))
            }
            _ => Err(Cause::Unsupported("an eight-bit image must be named .png or .jpg".into())),
        }
    }
}

/// Writes [`Pixels::Rgba`].
pub fn save_image<'a>(to: impl Into<Output<'a>>, width: u32, height: u32, rgba: &[u8]) -> Result<(), Error> {
    Frame { width, height, pixels: Pixels::Rgba(rgba), note: "" }.save(to)
}

/// Writes [`Pixels::Floats`].
pub fn save_exr<'a>(
    to: impl Into<Output<'a>>,
    width: u32,
    height: u32,
    channels: &[&str],
    samples: &[f32],
) -> Result<(), Error> {
    Frame { width, height, pixels: Pixels::Floats(channels, samples), note: "" }.save(to)
}

/// Writes a heightmap as an OpenEXR file, or else as a 16-bit PNG, by the extension of `to`.
pub fn save_heightmap<'a>(to: impl Into<Output<'a>>, heightmap: &Heightmap) -> Result<(), Error> {
    let Heightmap { width, height, ref samples } = *heightmap;
    let to = to.into();
    if extension(to.path()) == "exr" {
        return save_exr(to, width, height, &["Y"], samples);
    }
    let grey: Vec<u16> = samples.iter().map(|height| (height * 65535.0).round() as u16).collect();
    save(to, png(width, height, bytemuck::cast_slice(&grey), ExtendedColorType::L16, ""))
}

fn save(to: Output<'_>, encoded: Parsed<Vec<u8>>) -> Result<(), Error> {
    encoded.and_then(|bytes| Ok(longshot_files::write(to, &bytes)?)).map_err(|cause| cause.in_file(to.path()))
}

/// The file that an image came from, or else a PNG of it.
pub(crate) fn file_of(image: &Image) -> Parsed<Vec<u8>> {
    match image.file() {
        Some(file) => file.map_err(|cause| Cause::Invalid(cause).within(&image.name)),
        None => {
            let rgba = image.rgba().map_err(Cause::Invalid)?;
            encode_png(image.width, image.height, rgba.as_flattened())
        }
    }
}

pub(crate) fn encode_png(width: u32, height: u32, rgba: &[u8]) -> Parsed<Vec<u8>> {
    encode_noted_png(width, height, rgba, "")
}

fn encode_noted_png(width: u32, height: u32, rgba: &[u8], note: &str) -> Parsed<Vec<u8>> {
    if rgba.as_chunks::<4>().0.iter().all(|texel| texel[3] == 255) {
        png(width, height, &without_alpha(rgba), ExtendedColorType::Rgb8, note)
    } else {
        png(width, height, rgba, ExtendedColorType::Rgba8, note)
    }
}

fn png(width: u32, height: u32, bytes: &[u8], layout: ExtendedColorType, note: &str) -> Parsed<Vec<u8>> {
    check_length(width, height, usize::from(layout.bits_per_pixel() / 8), bytes.len())?;
    let mut file = Vec::new();
    noted(PngEncoder::new(&mut file), note)?
        .write_image(bytes, width, height, layout)
        .map_err(Cause::invalid)?;
    Ok(file)
}

fn encode_jpeg(width: u32, height: u32, rgba: &[u8], note: &str) -> Parsed<Vec<u8>> {
    check_length(width, height, 4, rgba.len())?;
    let mut file = Vec::new();
    noted(JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY), note)?
        .write_image(&without_alpha(rgba), width, height, ExtendedColorType::Rgb8)
        .map_err(Cause::invalid)?;
    Ok(file)
}

pub(super) fn noted<E: ImageEncoder>(mut encoder: E, note: &str) -> Parsed<E> {
    if !note.is_empty() {
        encoder.set_exif_metadata(exif(note)).map_err(Cause::invalid)?;
    }
    Ok(encoder)
}

/// A little-endian TIFF directory whose one entry is `ImageDescription`.
pub(super) fn exif(description: &str) -> Vec<u8> {
    const HEADER_AND_TAG: &[u8] = b"II*\0\x08\0\0\0\x01\0\x0e\x01\x02\0";
    // Four bytes or fewer would have to be in the entry itself.
    let text = format!("{description:\0<4}\0");
    let count_offset_and_end = [text.len() as u32, EXIF_BEFORE_TEXT as u32, 0].map(u32::to_le_bytes);
    [HEADER_AND_TAG, count_offset_and_end.as_flattened(), text.as_bytes()].concat()
}

fn encode_exr(
    [width, height]: [u32; 2],
    names: &[&str],
    samples: &[f32],
    note: &str,
    about: About<'_>,
) -> Parsed<Vec<u8>> {
    check_length(width, height, names.len(), samples.len())?;
    ensure!(names.iter().all(|name| name.is_ascii()), "a channel's name is not ASCII");
    let channels = names.iter().enumerate().map(|(channel, &name)| {
        AnyChannel::new(
            name,
            FlatSamples::F32(samples[channel..].iter().copied().step_by(names.len()).collect()),
        )
    });
    let size = (width as usize, height as usize);
    let channels = AnyChannels::sort(channels.collect());
    let comments = Text::new_or_none(note).filter(|_| !note.is_empty());
    let layer = Layer::new(
        size,
        LayerAttributes { comments, ..about.exr_attributes() },
        Encoding::SMALL_LOSSLESS,
        channels,
    );
    let mut file = Cursor::new(Vec::new());
    exr::image::Image::from_layer(layer).write().to_buffered(&mut file).map_err(Cause::invalid)?;
    Ok(file.into_inner())
}

fn check_length(width: u32, height: u32, each: usize, length: usize) -> Parsed<()> {
    let fits = length > 0 && length == width as usize * height as usize * each;
    ensure!(fits, "{length} values do not make an image of {width}x{height} pixels");
    Ok(())
}

pub(super) fn without_alpha(rgba: &[u8]) -> Vec<u8> {
    let mut rgb = vec![0; rgba.len() / 4 * 3];
    for (to, &[r, g, b, _]) in rgb.as_chunks_mut().0.iter_mut().zip(rgba.as_chunks().0) {
        *to = [r, g, b];
    }
    rgb
}
