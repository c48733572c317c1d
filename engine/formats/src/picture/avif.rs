//! AVIF: one AV1 picture for the colours, and perhaps another for alpha.

use avif_parse::AvifData;
use glam::Vec3;
use image::{DynamicImage, RgbaImage};
use re_rav1d::pixel::{MatrixCoefficients, YUVRange};
use re_rav1d::{Decoder, Picture, PixelLayout, PlanarImageComponent, Settings};

use super::{Header, check_size};
use crate::error::{Cause, Parsed, ensure};

pub(super) fn is_avif(bytes: &[u8]) -> bool {
    let brands = bytes.get(4..bytes.len().min(40)).and_then(|start| start.strip_prefix(b"ftyp"));
    brands.is_some_and(|brands| brands.chunks(4).any(|brand| brand == b"avif" || brand == b"avis"))
}

fn open(mut bytes: &[u8]) -> Parsed<(AvifData, [u32; 2])> {
    let (length, failed) = (bytes.len(), |cause| Cause::Invalid(format!("the AVIF cannot be read: {cause}")));
    let file = avif_parse::read_avif(&mut bytes).map_err(failed)?;
    let about = file.primary_item_metadata().map_err(failed)?;
    let size = [about.max_frame_width.get(), about.max_frame_height.get()];
    check_size(size[0].into(), size[1].into(), length)?;
    Ok((file, size))
}

pub(super) fn header(bytes: &[u8]) -> Parsed<Header> {
    Ok(Header { size: open(bytes)?.1, is_float: false })
}

fn picture(stream: &[u8], [width, height]: [u32; 2]) -> Parsed<Picture> {
    ensure!(!stream.is_empty(), "the AVIF has an empty picture");
    let failed = |_| Cause::invalid("the AVIF's picture is damaged");
    let mut settings = Settings::new();
    // Textures are decoded side by side already.
    settings.set_n_threads(1);
    settings.set_max_frame_delay(1);
    settings.set_all_layers(false);
    settings.set_frame_size_limit(width * height);
    let mut decoder = Decoder::with_settings(&settings).map_err(failed)?;
    decoder
        .send_data(stream.to_vec(), None, None, None)
        .or_else(|own| if own.is_again() { Ok(()) } else { Err(own) })
        .map_err(failed)?;
    let picture = decoder.get_picture().map_err(failed)?;
    ensure!([picture.width(), picture.height()] == [width, height], "the AVIF's pictures differ in size");
    Ok(picture)
}

/// One plane's value at a pixel: from 0 to 1, or round 0 if it `is_chroma`.
fn plane(picture: &Picture, component: PlanarImageComponent, is_chroma: bool) -> impl Fn(u32, u32) -> f32 {
    let (bytes, stride) = (picture.plane(component), picture.stride(component) as usize);
    let bits = picture.bits_per_component().map_or(8, |own| own.0);
    let (step, is_luma) = ((1 << (bits - 8)) as f32, component == PlanarImageComponent::Y);
    let (zero, range) = match (picture.color_range() == YUVRange::Full, is_chroma) {
        (true, _) => (if is_chroma { 128.0 * step } else { 0.0 }, 256.0 * step - 1.0),
        (false, true) => (128.0 * step, 224.0 * step),
        (false, false) => (16.0 * step, 219.0 * step),
    };
    let [across, down] = match picture.pixel_layout() {
        PixelLayout::I420 if !is_luma => [1, 1],
        PixelLayout::I422 if !is_luma => [1, 0],
        _ => [0, 0],
    };
    move |x, y| {
        let (x, row) = (x as usize >> across, (y as usize >> down) * stride);
        let stored = match bits {
            8 => bytes[row + x].into(),
            _ => u16::from_ne_bytes([bytes[row + 2 * x], bytes[row + 2 * x + 1]]),
        };
        (f32::from(stored) - zero) / range
    }
}

pub(super) fn decode(bytes: &[u8]) -> Parsed<DynamicImage> {
    let (file, size) = open(bytes)?;
    let colors = picture(&file.primary_item, size)?;
    let alpha = file.alpha_item.as_ref().map(|own| picture(own, size)).transpose()?;
    let alpha = alpha.as_ref().map(|own| plane(own, PlanarImageComponent::Y, false));
    let matrix = colors.matrix_coefficients();
    let luma = plane(&colors, PlanarImageComponent::Y, false);
    let chroma = (colors.pixel_layout() != PixelLayout::I400).then(|| {
        [PlanarImageComponent::U, PlanarImageComponent::V]
            .map(|own| plane(&colors, own, matrix != MatrixCoefficients::Identity))
    });
    // The shares of red and blue in luma, from ITU-T H.273.
    let (red, blue) = match matrix {
        MatrixCoefficients::BT709 => (0.2126, 0.0722),
        MatrixCoefficients::BT2020NonConstantLuminance | MatrixCoefficients::BT2020ConstantLuminance => {
            (0.2627, 0.0593)
        }
        _ => (0.299, 0.114),
    };
    Ok(RgbaImage::from_fn(size[0], size[1], |x, y| {
        let (luma, alpha) = (luma(x, y), alpha.as_ref().map_or(1.0, |own| own(x, y)));
        let color = match (chroma.as_ref().map(|[u, v]| (u(x, y), v(x, y))), matrix) {
            (None, _) => Vec3::splat(luma),
            (Some((u, v)), MatrixCoefficients::Identity) => Vec3::new(v, luma, u),
            (Some((u, v)), MatrixCoefficients::YCgCo) => Vec3::new(luma - u + v, luma + u, luma - u - v),
            (Some((u, v)), _) => {
                let (r, b) = (luma + 2.0 * (1.0 - red) * v, luma + 2.0 * (1.0 - blue) * u);
                Vec3::new(r, (luma - red * r - blue * b) / (1.0 - red - blue), b)
            }
        };
        let color = if file.premultiplied_alpha && alpha > 0.0 { color / alpha } else { color };
        image::Rgba(color.extend(alpha).to_array().map(|own| (own * 255.0 + 0.5) as u8))
    })
    .into())
}
