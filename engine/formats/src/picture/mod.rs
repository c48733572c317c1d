//! Image files: textures, skies and heightmaps in, and rendered frames out.

mod about;
mod avif;
mod bands;
mod dds;
mod derive;
mod fit;
mod float;
mod frame;
mod grey_tiff;
mod ktx2;
mod openexr;
mod stash;
mod texture;
mod write;

pub use about::About;
pub use bands::{AddBand, BandedFrame};
pub(crate) use derive::{adjust_image, map_image, merge_textures};
pub(crate) use fit::Fitter;
pub use float::{Heightmap, load_hdr_image, load_heightmap};
pub use frame::SavedFrame;
pub use texture::load_image;
pub(crate) use texture::{load_data, placeholder, read_texture};
pub use write::{Frame, Pixels, save_exr, save_heightmap, save_image};
pub(crate) use write::{encode_png, file_of};

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::error::{Cause, Parsed, contain, ensure};
use crate::limits;
use float::FloatImage;

/// Takes note of something in an image that could not be kept.
pub(crate) type Warn<'a> = &'a dyn Fn(String);

/// For an image that is no part of a model, and so has no list of warnings.
fn log_for(path: &std::path::Path) -> impl Fn(String) {
    move |warning| tracing::warn!("{}: {warning}", path.display())
}

/// Refuses a size that is past the limit, or that a file of `length` bytes cannot hold.
fn check_size(width: u64, height: u64, length: usize) -> Parsed<()> {
    ensure!(width > 0 && height > 0, "the image has no pixels");
    let side = limits::IMAGE_SIDE;
    if width.max(height) > side.into() {
        return Err(Cause::TooLarge(format!("{width}x{height} pixels is past the limit of {side} a side")));
    }
    if width * height > limits::FREE_PIXELS.max(length as u64 * limits::PIXELS_PER_BYTE) {
        return Err(Cause::TooLarge(format!("{width}x{height} pixels cannot fit in {length} bytes")));
    }
    Ok(())
}

/// What a file says of its picture before any of it is decoded.
struct Header {
    size: [u32; 2],
    is_float: bool,
}

fn is_float(color: ColorType) -> bool {
    matches!(color, ColorType::Rgb32F | ColorType::Rgba32F)
}

/// Goes by content, since extensions are often wrong. TGA alone has no signature, and goes by `name`.
fn format_of(name: &str, bytes: &[u8]) -> Parsed<ImageFormat> {
    if bytes.starts_with(dds::SIGNATURE) {
        return Ok(ImageFormat::Dds);
    }
    if avif::is_avif(bytes) {
        return Ok(ImageFormat::Avif);
    }
    let by_name = name.to_lowercase().ends_with(".tga").then_some(ImageFormat::Tga);
    let tiff =
        grey_tiff::SIGNATURES.iter().any(|start| bytes.starts_with(start)).then_some(ImageFormat::Tiff);
    let signed = tiff.or_else(|| image::guess_format(bytes).ok()).filter(ImageFormat::reading_enabled);
    signed.or(by_name).ok_or_else(|| {
        Cause::Unsupported(
            "not a PNG, JPEG, WebP, AVIF, GIF, KTX2, DDS, TIFF, TGA, BMP, HDR or EXR image".into(),
        )
    })
}

fn header(format: ImageFormat, bytes: &[u8], warn: Warn) -> Parsed<Header> {
    contain(|| match format {
        ImageFormat::Avif => avif::header(bytes),
        ImageFormat::Dds => dds::header(bytes, warn),
        ImageFormat::Tiff if let Some(grey) = grey_tiff::header(bytes)? => Ok(grey),
        _ => {
            use Orientation::*;
            let (decoder, orientation) = open(format, bytes)?;
            let (width, height) = decoder.dimensions();
            let is_turned = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
            let size = if is_turned { [height, width] } else { [width, height] };
            Ok(Header { size, is_float: is_float(decoder.color_type()) })
        }
    })
}

fn decode(name: &str, bytes: &[u8], warn: Warn) -> Parsed<DynamicImage> {
    contain(|| match format_of(name, bytes)? {
        ImageFormat::Avif => avif::decode(bytes),
        ImageFormat::Dds => dds::decode(bytes, warn),
        ImageFormat::Tiff if grey_tiff::header(bytes)?.is_some() => grey_tiff::decode(bytes),
        format => {
            let (decoder, orientation) = open(format, bytes)?;
            let mut image = DynamicImage::from_decoder(decoder).map_err(Cause::invalid)?;
            image.apply_orientation(orientation);
            Ok(image)
        }
    })
}

fn open(format: ImageFormat, bytes: &[u8]) -> Parsed<(impl ImageDecoder, Orientation)> {
    let mut reader = ImageReader::with_format(std::io::Cursor::new(bytes), format);
    let mut allowed = image::Limits::default();
    allowed.max_alloc = Some(16 * u64::from(limits::IMAGE_SIDE).pow(2));
    reader.limits(allowed);
    let mut decoder = reader.into_decoder().map_err(Cause::invalid)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into(), bytes.len())?;
    // A TIFF's tag says how its rows are stored. A JPEG's is a camera's hint, which modellers ignore.
    let orientation = (format == ImageFormat::Tiff).then(|| decoder.orientation().ok()).flatten();
    Ok((decoder, orientation.unwrap_or(Orientation::NoTransforms)))
}
