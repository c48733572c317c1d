//! An image overlay's file, at the size that it is shown.

use std::path::Path;

use glam::{UVec2, Vec2, Vec4};
use image::imageops::FilterType;
use image::{DynamicImage, ImageBuffer};

use super::{Made, checked_size};
use crate::film::pixels::{premultiplied, straight};
use crate::graphics::Bitmap;

const WHITE: f32 = u16::MAX as f32;

/// Premultiplied, so that no colour comes from where there is nothing.
pub(super) struct Decoded(DynamicImage);

impl Decoded {
    pub(super) fn read(path: &Path) -> Result<Self, String> {
        let image = longshot_formats::load_image(path).map_err(|error| error.to_string())?;
        let pixels = image.rgba()?.into_iter();
        let samples = pixels
            .flat_map(|pixel| (premultiplied(pixel) * WHITE).to_array().map(|value| value.round() as u16));
        let buffer = ImageBuffer::from_raw(image.width, image.height, samples.collect());
        Ok(Self(DynamicImage::ImageRgba16(
            buffer.ok_or_else(|| format!("{}: it is cut short", path.display()))?,
        )))
    }

    /// As large as fits in `room`.
    pub(super) fn fitted(&self, room: Vec2) -> Made {
        let own = UVec2::new(self.0.width(), self.0.height()).as_vec2();
        let size = checked_size(own * (room / own).min_element())?;
        let samples = self.0.resize_exact(size.x, size.y, FilterType::CatmullRom).into_rgba16().into_raw();
        let pixels =
            samples.as_chunks::<4>().0.iter().map(|pixel| straight(Vec4::from(pixel.map(f32::from)) / WHITE));
        Ok((Bitmap { size, pixels: pixels.collect() }.into(), size.as_ivec2() / 2))
    }
}
