//! Images as materials use them. Loading one reads its header, and leaves decoding to whoever needs the texels.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use image::{DynamicImage, ImageFormat};
use longshot_scene::asset::{Handle, Image, TexelKind, Texels};
use xxhash_rust::xxh3::xxh3_128;

use super::float::{self, Decoded};
use super::stash::Stashed;
use super::{Header, Warn, fit, ktx2, openexr};
use crate::LoadOptions;
use crate::error::{Error, Parsed};
use crate::source::read_file;

/// Reads a PNG, JPEG, WebP, AVIF, GIF, KTX2, DDS, TIFF, TGA, BMP, HDR or EXR file as colours.
pub fn load_image(path: &Path) -> Result<Image, Error> {
    let image = load_data(path)?;
    Ok(if image.kind() == TexelKind::Data { fit::as_color(&Handle::new(image)) } else { image })
}

/// As [`load_image`], for numbers that are no colours.
pub(crate) fn load_data(path: &Path) -> Result<Image, Error> {
    let (name, warn) = (path.file_name().unwrap_or_default().to_string_lossy(), super::log_for(path));
    let image = read_file(path).and_then(|bytes| read_texture(&name, bytes, &LoadOptions::default(), &warn));
    image.map_err(|cause| cause.in_file(path))
}

/// Floats are left as data, for a [`Fitter`](super::Fitter) to fit to their use.
pub(crate) fn read_texture(name: &str, bytes: Vec<u8>, options: &LoadOptions, warn: Warn) -> Parsed<Image> {
    let (Header { size, is_float }, format) = if bytes.starts_with(ktx2::SIGNATURE) {
        (ktx2::header(&bytes)?, None)
    } else if bytes.starts_with(openexr::SIGNATURE) {
        (openexr::header(&bytes, warn)?, None)
    } else {
        let usual = float::with_usual_signature(&bytes);
        let format = super::format_of(name, &usual)?;
        (super::header(format, &usual, warn)?, Some(format))
    };
    if format == Some(ImageFormat::Png) && !is_sound_png(&bytes) {
        // Only the decoder can say whether the damage matters.
        decode(name, &bytes)?;
    }
    let kind = if is_float { TexelKind::Data } else { TexelKind::Bytes };
    if options.without_texels {
        return Ok(Image::deferred(name, size, kind, (), || {
            Err("the model was loaded without texels".into())
        }));
    }
    let (digest, own_name) = (xxh3_128(&bytes), name.to_owned());
    let file = Arc::new(Stashed::new(bytes, options.cache.as_deref()));
    let source = file.clone();
    let image = Image::deferred(name, size, kind, digest, move || {
        let texels = source.read().map_err(Into::into).and_then(|bytes| decode(&own_name, &bytes));
        texels.map_err(|cause| format!("{own_name}: {cause}"))
    });
    Ok(match format {
        Some(ImageFormat::Png | ImageFormat::Jpeg) => {
            image.with_file(move || file.read().map_err(|error| error.to_string()))
        }
        _ => image,
    })
}

/// Whether each chunk, up to the one that ends the file, has its checksum.
fn is_sound_png(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(8..).unwrap_or_default();
    while let Some((length, chunk)) = rest.split_first_chunk()
        && let Some((checked, after)) = chunk.split_at_checked(u32::from_be_bytes(*length) as usize + 4)
        && let Some(next) = after.strip_prefix(&crc32fast::hash(checked).to_be_bytes())
    {
        if checked == b"IEND" {
            return true;
        }
        rest = next;
    }
    false
}

fn decode(name: &str, bytes: &[u8]) -> Parsed<Texels> {
    let _span = tracing::info_span!("decode image").entered();
    // The header has given the warnings.
    Ok(match float::decode(name, bytes, &drop)? {
        Decoded::Float(image) => Texels::Floats(image.texels),
        // Several times faster than the general conversion, for the commonest case.
        Decoded::Whole(DynamicImage::ImageRgb8(rgb)) => {
            Texels::Bytes(rgb.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect())
        }
        Decoded::Whole(other) => Texels::Bytes(other.into_rgba8().as_chunks().0.to_vec()),
    })
}

/// A magenta chequer that stands in for a missing colour texture.
pub(crate) fn placeholder() -> Handle<Image> {
    static PLACEHOLDER: LazyLock<Handle<Image>> = LazyLock::new(|| Handle::new(Image::missing()));
    PLACEHOLDER.clone()
}
