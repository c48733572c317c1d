//! Images with more than eight bits a channel: skies and heightmaps.

use std::borrow::Cow;
use std::path::Path;

use image::DynamicImage;
use longshot_scene::asset::HdrImage;

use super::{Warn, ktx2, log_for, openexr};
use crate::error::{Cause, Error, Parsed, ensure};
use crate::mesh::srgb_to_linear;
use crate::source::read_file;

const RADIANCE_SIGNATURE: &[u8] = b"#?";

/// A grid of heights, top row first: 0 is black and 1 is white. An EXR's may lie outside that range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heightmap {
    pub width: u32,
    pub height: u32,
    pub samples: Vec<f32>,
}

/// Reads an image of floats as it is, or an ordinary image as sRGB. Every value is finite and at least 0.
pub fn load_hdr_image(path: &Path) -> Result<HdrImage, Error> {
    let _span = tracing::info_span!("load sky").entered();
    let read = || {
        let bytes = read_file(path)?;
        let from_srgb = |width, height, rgba: &[u8]| {
            let linear: [f32; 256] = std::array::from_fn(|value| srgb_to_linear(value as f32 / 255.0));
            let texels = rgba.as_chunks::<4>().0.iter();
            let rgb = texels.map(|&[r, g, b, _]| [r, g, b].map(|value| linear[usize::from(value)])).collect();
            HdrImage { width, height, rgb }
        };
        Ok(match decode(&path.to_string_lossy(), &bytes, &log_for(path))? {
            Decoded::Whole(image) => from_srgb(image.width(), image.height(), &image.into_rgba8()),
            Decoded::Float(FloatImage { width, height, texels }) => {
                HdrImage { width, height, rgb: texels.into_iter().map(|[r, g, b, _]| [r, g, b]).collect() }
            }
        })
    };
    read().map_err(|cause: Cause| cause.in_file(path))
}

/// Reads the grey or first channel of a PNG, EXR or other image at its full precision, with no gamma.
pub fn load_heightmap(path: &Path) -> Result<Heightmap, Error> {
    let read = || {
        let bytes = read_file(path)?;
        let heightmap = if bytes.starts_with(openexr::SIGNATURE) {
            let (pass, _) = openexr::main_pass(&bytes, &log_for(path))?;
            let size = pass.window.size;
            Heightmap { width: size.0 as u32, height: size.1 as u32, samples: pass.level().to_vec() }
        } else {
            let image = super::decode(&path.to_string_lossy(), &bytes, &log_for(path))?;
            let (width, height) = (image.width(), image.height());
            let samples = if image.color().has_color() {
                image.into_rgb32f().iter().copied().step_by(3).collect()
            } else {
                image.into_luma16().iter().map(|&grey| f32::from(grey) / 65535.0).collect()
            };
            Heightmap { width, height, samples }
        };
        ensure!(heightmap.samples.iter().all(|height| height.is_finite()), "a height is not a finite number");
        Ok(heightmap)
    };
    read().map_err(|cause: Cause| cause.in_file(path))
}

/// Linear values with alpha, top row first, all finite and at least 0.
pub(super) struct FloatImage {
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) texels: Vec<[f32; 4]>,
}

impl FloatImage {
    pub(super) fn new(width: u32, height: u32, mut texels: Vec<[f32; 4]>) -> Self {
        for value in texels.as_flattened_mut() {
            // A sun too bright for half precision is stored as infinity.
            *value = if *value == f32::INFINITY { half::f16::MAX.to_f32() } else { value.max(0.0) };
        }
        Self { width, height, texels }
    }
}

/// An image by the kind of numbers that its file holds.
pub(super) enum Decoded {
    Whole(DynamicImage),
    Float(FloatImage),
}

pub(super) fn decode(name: &str, bytes: &[u8], warn: Warn) -> Parsed<Decoded> {
    if bytes.starts_with(openexr::SIGNATURE) {
        return openexr::decode(bytes, warn).map(Decoded::Float);
    }
    if bytes.starts_with(ktx2::SIGNATURE) {
        return ktx2::decode(bytes).map(|image| Decoded::Whole(image.into()));
    }
    let image = super::decode(name, &with_usual_signature(bytes), warn)?;
    if !super::is_float(image.color()) {
        return Ok(Decoded::Whole(image));
    }
    let (width, height) = (image.width(), image.height());
    let texels = match image {
        DynamicImage::ImageRgb32F(rgb) => rgb.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 1.0]).collect(),
        other => other.into_rgba32f().as_chunks().0.to_vec(),
    };
    Ok(Decoded::Float(FloatImage::new(width, height, texels)))
}

/// Old tools put their own name after Radiance's signature, where the decoder wants the format's.
pub(super) fn with_usual_signature(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.starts_with(RADIANCE_SIGNATURE) {
        return bytes.into();
    }
    let first_line = bytes.iter().position(|&byte| byte == b'\n').unwrap_or_default();
    [b"#?RADIANCE", &bytes[first_line..]].concat().into()
}
