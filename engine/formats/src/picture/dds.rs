//! DirectDraw surfaces: the first picture's largest level. Smaller levels are made afresh.

use image::{DynamicImage, Rgba32FImage, RgbaImage};
use image_dds::ddsfile::{Caps2, Dds, DxgiFormat, PixelFormat, PixelFormatFlags};
use image_dds::{ImageFormat, Surface};

use super::{Header, Warn};
use crate::error::{Cause, Parsed};

pub(super) const SIGNATURE: &[u8] = b"DDS ";

pub(super) fn header(bytes: &[u8], warn: Warn) -> Parsed<Header> {
    let (dds, header) = open(bytes, warn)?;
    let [width, height] = header.size;
    let needed = dds.get_format().and_then(|format| {
        Some(format.get_pitch(width)? as usize * height.div_ceil(format.get_pitch_height()) as usize)
    });
    let unpacked = dds.header.spf.rgb_bit_count.map(|bits| (width * height) as usize * bits as usize / 8);
    // The decoder can say what is wrong with one that seems short.
    if needed.or(unpacked).is_none_or(|needed| dds.data.len() < needed) {
        decode(bytes, &drop)?;
    }
    Ok(header)
}

fn open(bytes: &[u8], warn: Warn) -> Parsed<(Dds, Header)> {
    let dds = Dds::read(bytes).map_err(Cause::invalid)?;
    let (width, height) = (dds.get_width(), dds.get_height());
    super::check_size(width.into(), height.into(), bytes.len())?;
    if dds.get_num_array_layers() > 1 || dds.get_depth() > 1 || dds.header.caps2.contains(Caps2::CUBEMAP) {
        warn("it is a cube, an array or a volume, and only its first picture is used".into());
    }
    let format = dds.header.spf.fourcc.as_ref().map(|_| format(&dds)).transpose()?;
    if format.is_none() {
        unpack(&dds.header.spf, &[], 0)?;
    }
    Ok((dds, Header { size: [width, height], is_float: format.is_some_and(is_float) }))
}

pub(super) fn decode(bytes: &[u8], warn: Warn) -> Parsed<DynamicImage> {
    let (dds, Header { size: [width, height], .. }) = open(bytes, warn)?;
    let bytes = |rgba| RgbaImage::from_raw(width, height, rgba).map(DynamicImage::from);
    let image = if dds.header.spf.fourcc.is_none() {
        bytes(unpack(&dds.header.spf, &dds.data, width as usize * height as usize)?)
    } else {
        let (image_format, data) = (format(&dds)?, &dds.data[..]);
        let surface = Surface { width, height, depth: 1, layers: 1, mipmaps: 1, image_format, data };
        if is_float(image_format) {
            let floats = surface.decode_rgbaf32().map_err(Cause::invalid)?.data;
            Rgba32FImage::from_raw(width, height, floats).map(DynamicImage::from)
        } else {
            let mut rgba = surface.decode_rgba8().map_err(Cause::invalid)?.data;
            if is_normal_map(image_format) {
                rgba.as_chunks_mut().0.iter_mut().for_each(complete_normal);
            } else if matches!(
                dds.get_dxgi_format(),
                Some(DxgiFormat::B8G8R8X8_UNorm | DxgiFormat::B8G8R8X8_UNorm_sRGB)
            ) {
                rgba.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = 255);
            }
            bytes(rgba)
        }
    };
    image.ok_or_else(|| Cause::invalid("the file is truncated"))
}

fn format(dds: &Dds) -> Parsed<ImageFormat> {
    image_dds::dds_image_format(dds).or_else(|stated| {
        Ok(match stated.dxgi {
            Some(DxgiFormat::BC1_Typeless) => ImageFormat::BC1RgbaUnorm,
            Some(DxgiFormat::BC2_Typeless) => ImageFormat::BC2RgbaUnorm,
            Some(DxgiFormat::BC3_Typeless) => ImageFormat::BC3RgbaUnorm,
            Some(DxgiFormat::BC4_Typeless) => ImageFormat::BC4RUnorm,
            Some(DxgiFormat::BC5_Typeless) => ImageFormat::BC5RgUnorm,
            Some(DxgiFormat::BC7_Typeless) => ImageFormat::BC7RgbaUnorm,
            Some(DxgiFormat::B8G8R8X8_UNorm | DxgiFormat::B8G8R8X8_UNorm_sRGB) => ImageFormat::Bgra8Unorm,
            other => {
                let code = stated.fourcc.map_or(0, |code| code.0).to_le_bytes();
                let name = other.map_or(code.escape_ascii().to_string(), |format| format!("{format:?}"));
                return Err(Cause::Unsupported(format!("the DDS format {name} is not read")));
            }
        })
    })
}

fn is_float(format: ImageFormat) -> bool {
    use ImageFormat::*;
    let halves = matches!(format, BC6hRgbUfloat | BC6hRgbSfloat | R16Float | Rg16Float | Rgba16Float);
    halves || matches!(format, R32Float | Rg32Float | Rgb32Float | Rgba32Float)
}

/// Two channels are how a normal map is stored.
fn is_normal_map(format: ImageFormat) -> bool {
    use ImageFormat::*;
    matches!(format, BC5RgUnorm | BC5RgSnorm | Rg8Unorm | Rg8Snorm | Rg16Unorm | Rg16Snorm)
}

fn complete_normal(texel: &mut [u8; 4]) {
    let [x, y] = [texel[0], texel[1]].map(|value| f32::from(value) / 127.5 - 1.0);
    texel[2] = ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8;
}

/// Uncompressed texels, whose channels the header gives as masks of bits.
fn unpack(format: &PixelFormat, data: &[u8], count: usize) -> Parsed<Vec<u8>> {
    let bits = format.rgb_bit_count.unwrap_or_default();
    let masks = if format.flags.contains(PixelFormatFlags::LUMINANCE) {
        // Grey is the low bits. The library drops its mask, and some writers put alpha's outside the texel.
        let alpha = format.a_bit_mask.map(|_| if bits == 8 { 0xf0 } else { 0xff00 });
        let grey = Some(!alpha.unwrap_or(0) & u32::MAX.unbounded_shr(32 - bits.min(32)));
        [grey, grey, grey, alpha]
    } else {
        [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask, format.a_bit_mask]
    };
    if !matches!(bits, 8 | 16 | 24 | 32) || format.flags.contains(PixelFormatFlags::YUV) {
        return Err(Cause::Unsupported("this kind of uncompressed DDS is not read".into()));
    }
    let texels = data.chunks_exact(bits as usize / 8).take(count).flat_map(|texel| {
        let packed = texel.iter().rev().fold(0, |packed, &byte| packed << 8 | u64::from(byte));
        let channel = |mask: Option<u32>| {
            mask.map(u64::from).and_then(|mask| ((packed & mask) * 255 + mask / 2).checked_div(mask))
        };
        let [r, g, b, a] = masks.map(channel);
        [r.unwrap_or(0), g.unwrap_or(0), b.unwrap_or(0), a.unwrap_or(255)].map(|value| value as u8)
    });
    Ok(texels.collect())
}
