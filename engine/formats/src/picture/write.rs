//! Writes images. A file appears whole or not at all, and missing folders are created.

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Layer, LayerAttributes, WritableImage};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use longshot_files::Output;

use super::Heightmap;
use crate::error::{Cause, Error, Parsed, ensure};
use crate::source::extension;

const JPEG_QUALITY: u8 = 95;

/// Writes four bytes a pixel, top row first, as a PNG or a JPEG by the extension of `to`.
pub fn save_image<'a>(to: impl Into<Output<'a>>, width: u32, height: u32, rgba: &[u8]) -> Result<(), Error> {
    let to = to.into();
    let encoded = match extension(to.path()).as_str() {
        "png" => encode_png(width, height, rgba),
        "jpg" | "jpeg" => encode_jpeg(width, height, rgba),
        _ => Err(Cause::Unsupported("an eight-bit image must be named .png or .jpg".into())),
    };
    save(to, encoded)
}

/// Writes an OpenEXR file of lossless 32-bit floats. `samples` holds one for each of `channels` (such as
/// `["R", "G", "B"]` or `["Z"]`) for each pixel, top row first.
pub fn save_exr<'a>(
    to: impl Into<Output<'a>>,
    width: u32,
    height: u32,
    channels: &[&str],
    samples: &[f32],
) -> Result<(), Error> {
    save(to.into(), encode_exr(width, height, channels, samples))
}

/// Writes a heightmap as an OpenEXR file, or else as a 16-bit PNG, by the extension of `to`.
pub fn save_heightmap<'a>(to: impl Into<Output<'a>>, heightmap: &Heightmap) -> Result<(), Error> {
    let Heightmap { width, height, ref samples } = *heightmap;
    let to = to.into();
    if extension(to.path()) == "exr" {
        return save_exr(to, width, height, &["Y"], samples);
    }
    let grey: Vec<u16> = samples.iter().map(|height| (height * 65535.0).round() as u16).collect();
    save(to, png(width, height, bytemuck::cast_slice(&grey), ExtendedColorType::L16))
}

fn save(to: Output<'_>, encoded: Parsed<Vec<u8>>) -> Result<(), Error> {
    encoded.and_then(|bytes| Ok(longshot_files::write(to, &bytes)?)).map_err(|cause| cause.in_file(to.path()))
}

pub(crate) fn encode_png(width: u32, height: u32, rgba: &[u8]) -> Parsed<Vec<u8>> {
    if rgba.as_chunks::<4>().0.iter().all(|texel| texel[3] == 255) {
        png(width, height, &without_alpha(rgba), ExtendedColorType::Rgb8)
    } else {
        png(width, height, rgba, ExtendedColorType::Rgba8)
    }
}

fn png(width: u32, height: u32, bytes: &[u8], layout: ExtendedColorType) -> Parsed<Vec<u8>> {
    check_length(width, height, usize::from(layout.bits_per_pixel() / 8), bytes.len())?;
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(bytes, width, height, layout).map_err(Cause::invalid)?;
    Ok(file)
}

fn encode_jpeg(width: u32, height: u32, rgba: &[u8]) -> Parsed<Vec<u8>> {
    check_length(width, height, 4, rgba.len())?;
    let mut file = Vec::new();
    JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY)
        .write_image(&without_alpha(rgba), width, height, ExtendedColorType::Rgb8)
        .map_err(Cause::invalid)?;
    Ok(file)
}

fn encode_exr(width: u32, height: u32, names: &[&str], samples: &[f32]) -> Parsed<Vec<u8>> {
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
    let layer = Layer::new(size, LayerAttributes::default(), Encoding::SMALL_LOSSLESS, channels);
    let mut file = Cursor::new(Vec::new());
    exr::image::Image::from_layer(layer).write().to_buffered(&mut file).map_err(Cause::invalid)?;
    Ok(file.into_inner())
}

fn check_length(width: u32, height: u32, each: usize, length: usize) -> Parsed<()> {
    let fits = length > 0 && length == width as usize * height as usize * each;
    ensure!(fits, "{length} values do not make an image of {width}x{height} pixels");
    Ok(())
}

fn without_alpha(rgba: &[u8]) -> Vec<u8> {
    let mut rgb = vec![0; rgba.len() / 4 * 3];
    for (to, &[r, g, b, _]) in rgb.as_chunks_mut().0.iter_mut().zip(rgba.as_chunks().0) {
        *to = [r, g, b];
    }
    rgb
}
