//! Images with more than eight bits a channel: skies and heightmaps.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::{FlatSamples, MetaData, ReadChannels, ReadLayers};
use longshot_scene::asset::HdrImage;

use crate::error::{Cause, Error, Parsed, contain, ensure};
use crate::mesh::srgb_to_linear;
use crate::source::read_file;

const EXR_SIGNATURE: &[u8] = b"v/1\x01";
const RADIANCE_SIGNATURE: &[u8] = b"#?";

/// A grid of heights, top row first: 0 is black and 1 is white. An EXR's may lie outside that range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heightmap {
    pub width: u32,
    pub height: u32,
    pub samples: Vec<f32>,
}

/// Reads a Radiance HDR or OpenEXR file, or an ordinary image as sRGB. Every value is finite and at least 0.
pub fn load_hdr_image(path: &Path) -> Result<HdrImage, Error> {
    let _span = tracing::info_span!("load sky").entered();
    let read = || {
        let bytes = read_file(path)?;
        if is_float(&bytes) {
            return decode_hdr(&bytes);
        }
        let image = super::decode_texture(&path.to_string_lossy(), bytes)?;
        let linear: [f32; 256] = std::array::from_fn(|value| srgb_to_linear(value as f32 / 255.0));
        let texels = image.rgba.as_chunks::<4>().0.iter();
        let rgb = texels.map(|&[r, g, b, _]| [r, g, b].map(|value| linear[usize::from(value)])).collect();
        Ok(HdrImage { width: image.width, height: image.height, rgb })
    };
    read().map_err(|cause: Cause| cause.in_file(path))
}

/// Reads the grey or first channel of a PNG, EXR or other image at its full precision, with no gamma.
pub fn load_heightmap(path: &Path) -> Result<Heightmap, Error> {
    let read = || {
        let bytes = read_file(path)?;
        let heightmap = if bytes.starts_with(EXR_SIGNATURE) {
            let mut exr = Exr::decode(&bytes)?;
            let channel = exr.find("R").or(exr.find("Y")).unwrap_or_default();
            Heightmap { width: exr.width, height: exr.height, samples: exr.channels.swap_remove(channel).1 }
        } else {
            let (image, _) = super::decode(&path.to_string_lossy(), &bytes)?;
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

pub(super) fn is_float(bytes: &[u8]) -> bool {
    bytes.starts_with(EXR_SIGNATURE) || bytes.starts_with(RADIANCE_SIGNATURE)
}

pub(super) fn decode_hdr(bytes: &[u8]) -> Parsed<HdrImage> {
    let mut image = if bytes.starts_with(EXR_SIGNATURE) {
        let exr = Exr::decode(bytes)?;
        let [r, g, b] =
            ["R", "G", "B"].map(|name| &exr.channels[exr.find(name).or(exr.find("Y")).unwrap_or_default()].1);
        let rgb = r.iter().zip(g).zip(b).map(|((&r, &g), &b)| [r, g, b]).collect();
        HdrImage { width: exr.width, height: exr.height, rgb }
    } else {
        // Old tools put their own name after the signature, where the decoder wants the format's.
        let first_line = bytes.iter().position(|&byte| byte == b'\n').unwrap_or_default();
        let image = super::decode("", &[b"#?RADIANCE", &bytes[first_line..]].concat())?.0.into_rgb32f();
        HdrImage { width: image.width(), height: image.height(), rgb: image.as_chunks().0.to_vec() }
    };
    for value in image.rgb.as_flattened_mut() {
        // A sun too bright for half precision is stored as infinity.
        *value = if *value == f32::INFINITY { half::f16::MAX.to_f32() } else { value.max(0.0) };
    }
    Ok(image)
}

/// The first layer of an OpenEXR file, with at least one channel.
struct Exr {
    width: u32,
    height: u32,
    channels: Vec<(String, Vec<f32>)>,
}

impl Exr {
    fn decode(bytes: &[u8]) -> Parsed<Self> {
        contain(|| {
            let metadata = MetaData::read_from_buffered(bytes, false).map_err(Cause::invalid)?;
            for header in &metadata.headers {
                super::check_size(header.layer_size.0 as u64, header.layer_size.1 as u64, bytes.len())?;
            }
            let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
            let image = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes));
            let layer = image.map_err(Cause::invalid)?.layer_data;
            let channels = layer.channel_data.list.into_iter().map(|channel| {
                let samples = match channel.sample_data {
                    FlatSamples::F32(samples) => samples,
                    other => other.values_as_f32().collect(),
                };
                (channel.name.to_string(), samples)
            });
            let channels: Vec<_> =
                channels.filter(|(_, samples)| samples.len() == layer.size.area()).collect();
            ensure!(!channels.is_empty(), "the image has no full-size channel");
            Ok(Self { width: layer.size.0 as u32, height: layer.size.1 as u32, channels })
        })
    }

    /// Renderers prefix a channel's name with its pass, as in `Combined.R`.
    fn find(&self, wanted: &str) -> Option<usize> {
        let names = || self.channels.iter().map(|(name, _)| name);
        let exact = names().position(|name| name.eq_ignore_ascii_case(wanted));
        exact.or_else(|| names().position(|name| name.rsplit('.').next() == Some(wanted)))
    }
}
