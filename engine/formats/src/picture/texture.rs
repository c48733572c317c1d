//! Eight-bit images, as materials use them.

use std::path::Path;
use std::sync::LazyLock;

use image::{DynamicImage, ImageFormat};
use longshot_scene::asset::{Handle, Image};

use super::{float, ktx2};
use crate::error::{Error, Parsed};
use crate::mesh::linear_to_srgb;
use crate::source::read_file;

/// Reads a PNG, JPEG, WebP, KTX2, TGA, BMP, HDR or EXR file at eight bits a channel.
pub fn load_image(path: &Path) -> Result<Image, Error> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    read_file(path).and_then(|bytes| decode_texture(&name, bytes)).map_err(|cause| cause.in_file(path))
}

pub(crate) fn decode_texture(name: &str, bytes: Vec<u8>) -> Parsed<Image> {
    let _span = tracing::info_span!("decode image").entered();
    let named = Image { name: name.to_owned(), ..Image::default() };
    if bytes.starts_with(ktx2::SIGNATURE) {
        return Ok(Image { name: named.name, ..ktx2::decode(&bytes)? });
    }
    if float::is_float(&bytes) {
        let image = float::decode_hdr(&bytes)?;
        let narrow = |value| (linear_to_srgb(value) * 255.0).round() as u8;
        let rgba = image.rgb.iter().flat_map(|&[r, g, b]| [narrow(r), narrow(g), narrow(b), 255]).collect();
        return Ok(Image { width: image.width, height: image.height, rgba, ..named });
    }
    let (decoded, format) = super::decode(name, &bytes)?;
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

/// A new image whose texels are a function of those of `inputs`, at the size of the largest.
pub(crate) fn derive_image<const N: usize>(
    name: String,
    inputs: [Option<&Image>; N],
    combine: impl Fn([[u8; 4]; N]) -> [u8; 4],
) -> Handle<Image> {
    let largest = inputs.iter().flatten().map(|image| (image.width, image.height));
    let (width, height) = largest.max_by_key(|&(width, height)| width * height).unwrap_or((1, 1));
    let texel = |image: Option<&Image>, x: u32, y: u32| {
        image.map_or([255; 4], |image| {
            let (x, y) = (x * image.width / width, y * image.height / height);
            image.rgba.as_chunks().0[(y * image.width + x) as usize]
        })
    };
    let mut rgba = Vec::with_capacity(width as usize * height as usize * 4);
    for y in 0..height {
        for x in 0..width {
            rgba.extend(combine(inputs.map(|image| texel(image, x, y))));
        }
    }
    Handle::new(Image { name, width, height, rgba, ..Image::default() })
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
