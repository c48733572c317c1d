//! Eight-bit images, as materials use them.

use std::path::Path;
use std::sync::LazyLock;

use image::{DynamicImage, ImageFormat};
use longshot_scene::asset::{Handle, Image};

use super::float::{self, Decoded};
use super::{FloatImage, Warn, ktx2, narrow};
use crate::error::{Error, Parsed};
use crate::source::read_file;

/// Reads a PNG, JPEG, WebP, KTX2, DDS, TIFF, TGA, BMP, HDR or EXR file as colours of eight bits a channel.
pub fn load_image(path: &Path) -> Result<Image, Error> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let image = read_file(path).and_then(|bytes| decode_texture(&name, bytes, &super::log_for(path)));
    image.map(|image| Image { linear: Vec::new(), ..image }).map_err(|cause| cause.in_file(path))
}

/// An image of floats keeps them too, for a [`Narrower`](super::Narrower) to fit to their use.
pub(crate) fn decode_texture(name: &str, bytes: Vec<u8>, warn: Warn) -> Parsed<Image> {
    let _span = tracing::info_span!("decode image").entered();
    let named = Image { name: name.to_owned(), ..Image::default() };
    if bytes.starts_with(ktx2::SIGNATURE) {
        return Ok(Image { name: named.name, ..ktx2::decode(&bytes)? });
    }
    let (decoded, format) = match float::decode(name, &bytes, warn)? {
        Decoded::Whole(decoded, format) => (decoded, format),
        Decoded::Float(FloatImage { width, height, texels }) => {
            return Ok(Image { width, height, rgba: narrow::as_color(&texels), linear: texels, ..named });
        }
    };
    Ok(Image {
        width: decoded.width(),
        height: decoded.height(),
        rgba: match decoded {
            DynamicImage::ImageRgb8(rgb) => with_alpha(&rgb),
            other => other.into_rgba8().into_raw(),
        },
        encoded: matches!(format, ImageFormat::Png | ImageFormat::Jpeg).then_some(bytes),
        ..named
    })
}

/// Several times faster than the general conversion, for the commonest case.
fn with_alpha(rgb: &[u8]) -> Vec<u8> {
    let mut rgba = vec![255; rgb.len() / 3 * 4];
    for (to, &[r, g, b]) in rgba.as_chunks_mut().0.iter_mut().zip(rgb.as_chunks().0) {
        *to = [r, g, b, 255];
    }
    rgba
}

/// A magenta chequer that stands in for a missing colour texture.
pub(crate) fn placeholder() -> Handle<Image> {
    const SIDE: u32 = 64;
    static PLACEHOLDER: LazyLock<Handle<Image>> = LazyLock::new(|| {
        let is_light = |texel: u32| (texel % SIDE / 8 + texel / SIDE / 8).is_multiple_of(2);
        let colour = |texel| if is_light(texel) { [255, 0, 255, 255] } else { [110, 0, 110, 255] };
        let rgba = (0..SIDE * SIDE).flat_map(colour).collect();
        Handle::new(Image { name: "missing".into(), width: SIDE, height: SIDE, rgba, ..Image::default() })
    });
    PLACEHOLDER.clone()
}
