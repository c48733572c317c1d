//! The grey TIFFs that the `image` crate does not read: those with alpha, and those of floats.

use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, LumaA, Rgb32FImage};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};

use super::Header;
use crate::error::{Cause, Parsed};

/// In both byte orders, and for both widths of offset.
pub(super) const SIGNATURES: [&[u8]; 4] = [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"];

/// `None` for any other TIFF.
pub(super) fn header(bytes: &[u8]) -> Parsed<Option<Header>> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(Cause::invalid)?;
    let kind = decoder.colortype().map_err(Cause::invalid)?;
    if !matches!(kind, ColorType::Gray(32 | 64) | ColorType::Multiband { bit_depth: 8 | 16, num_samples: 2 })
    {
        return Ok(None);
    }
    let (width, height) = decoder.dimensions().map_err(Cause::invalid)?;
    super::check_size(width.into(), height.into(), bytes.len())?;
    Ok(Some(Header { size: [width, height], is_float: matches!(kind, ColorType::Gray(_)) }))
}

/// For a file that has a [`header`].
pub(super) fn decode(bytes: &[u8]) -> Parsed<DynamicImage> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(Cause::invalid)?;
    let (width, height) = decoder.dimensions().map_err(Cause::invalid)?;
    let mut limits = Limits::default();
    limits.decoding_buffer_size = width as usize * height as usize * size_of::<f64>();
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    let floats = |greys: Vec<f32>| {
        let rgb = greys.into_iter().flat_map(|grey| [grey; 3]).collect();
        Rgb32FImage::from_raw(width, height, rgb).map(DynamicImage::from)
    };
    let image = match decoder.with_limits(limits).read_image().map_err(Cause::invalid)? {
        DecodingResult::U8(pairs) => {
            ImageBuffer::<LumaA<u8>, _>::from_raw(width, height, pairs).map(Into::into)
        }
        DecodingResult::U16(pairs) => {
            ImageBuffer::<LumaA<u16>, _>::from_raw(width, height, pairs).map(Into::into)
        }
        DecodingResult::F32(greys) => floats(greys),
        DecodingResult::F64(greys) => floats(greys.into_iter().map(|grey| grey as f32).collect()),
        _ => None,
    };
    image.ok_or_else(|| Cause::Unsupported("this kind of grey TIFF is not read".into()))
}
