//! OpenEXR, whose files may hold many passes, in one part or in several.

use std::collections::BTreeMap;
use std::io::Cursor;

use exr::meta::attribute::IntegerBounds;
use exr::meta::header::{ImageAttributes, LayerAttributes};
use exr::prelude::{FlatSamples, MetaData, ReadChannels, ReadLayers, Vec2};

use super::{FloatImage, Header, Warn};
use crate::error::{Cause, Parsed, contain};

pub(super) const SIGNATURE: &[u8] = b"v/1\x01";

/// What renderers call the finished picture.
const MAIN_PASSES: [&str; 9] = ["", "composite", "combined", "beauty", "rgba", "rgb", "c", "color", "main"];
/// The x of Rec. 709's red, green and blue.
const PRIMARIES: [f32; 3] = [0.64, 0.3, 0.15];

/// The channels that share the start of their names, by the rest in upper case.
pub(super) struct Pass {
    name: String,
    pub(super) window: IntegerBounds,
    channels: BTreeMap<String, Vec<f32>>,
}

impl Pass {
    /// The least is the one to show.
    fn rank(&self) -> (usize, bool) {
        let has = |channel: &str| self.channels.contains_key(channel);
        let is_color = has("R") || has("Y") && !has("X");
        let own = self.name.rsplit('.').next().unwrap_or_default();
        let main = MAIN_PASSES.iter().position(|name| own.eq_ignore_ascii_case(name)).filter(|_| is_color);
        (main.unwrap_or(MAIN_PASSES.len()), !is_color)
    }

    /// The grey or first channel.
    pub(super) fn level(&self) -> &[f32] {
        let named = ["R", "Y"].into_iter().find_map(|name| self.channels.get(name));
        named.or(self.channels.values().next()).map_or(&[], Vec::as_slice)
    }
}

/// The whole frame, which is clear where the file has left pixels out.
pub(super) fn decode(bytes: &[u8], warn: Warn) -> Parsed<FloatImage> {
    let (pass, frame) = main_pass(bytes, warn)?;
    let (width, height) = (frame.size.0, frame.size.1);
    super::check_size(width as u64, height as u64, bytes.len())?;
    let channel = |name: &str| pass.channels.get(name).map(Vec::as_slice);
    let has_all = |names: &[&str; 3]| names.iter().all(|name| channel(name).is_some());
    let names = [["R", "G", "B"], ["X", "Y", "Z"]].into_iter().find(has_all).unwrap_or(["R", "G", "B"]);
    let ([r, g, b], alpha) = (names.map(|name| channel(name).unwrap_or(pass.level())), channel("A"));

    let inside = |at: usize, frame: i32, window: i32, side: usize| {
        usize::try_from(at as i64 + i64::from(frame) - i64::from(window)).ok().filter(|&at| at < side)
    };
    let IntegerBounds { position, size } = pass.window;
    let texel = |texel: usize| {
        let x = inside(texel % width, frame.position.0, position.0, size.0)?;
        let at = inside(texel / width, frame.position.1, position.1, size.1)? * size.0 + x;
        Some([r[at], g[at], b[at], alpha.map_or(1.0, |alpha| alpha[at])])
    };
    let texels = (0..width * height).map(|at| texel(at).unwrap_or_default());
    Ok(FloatImage::new(width as u32, height as u32, texels.collect()))
}

/// With the warnings that decoding would give.
pub(super) fn header(bytes: &[u8], warn: Warn) -> Parsed<Header> {
    let headers = headers(bytes)?;
    let parts = headers.iter().map(|header| {
        let whole = header.channels.list.iter().filter(|channel| channel.sampling == Vec2(1, 1));
        let channels = whole.map(|channel| (channel.name.to_string(), Vec::new())).collect();
        (header.own_attributes.clone(), header.layer_size, channels)
    });
    let shared = &headers.first().ok_or_else(|| Cause::invalid("the image has no parts"))?.shared_attributes;
    choose(shared, parts, warn)?;
    let Vec2(width, height) = shared.display_window.size;
    super::check_size(width as u64, height as u64, bytes.len())?;
    Ok(Header { size: [width as u32, height as u32], is_float: true })
}

fn headers(bytes: &[u8]) -> Parsed<exr::meta::Headers> {
    let headers = contain(|| MetaData::read_from_buffered(bytes, false).map_err(Cause::invalid))?.headers;
    for header in &headers {
        let (width, height) = (header.layer_size.0 as u64, header.layer_size.1 as u64);
        super::check_size(width, height, bytes.len() / headers.len())?;
    }
    Ok(headers)
}

/// The pass to show, and the frame that it is part of.
pub(super) fn main_pass(bytes: &[u8], warn: Warn) -> Parsed<(Pass, IntegerBounds)> {
    headers(bytes)?;
    let image = contain(|| {
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        reader.all_layers().all_attributes().from_buffered(Cursor::new(bytes)).map_err(Cause::invalid)
    })?;
    let parts = image.layer_data.into_iter().map(|layer| {
        let channels = layer.channel_data.list.into_iter().map(|channel| match channel.sample_data {
            FlatSamples::F32(samples) => (channel.name.to_string(), samples),
            other => (channel.name.to_string(), other.values_as_f32().collect()),
        });
        let whole = channels.filter(|(_, samples)| samples.len() == layer.size.area()).collect();
        (layer.attributes, layer.size, whole)
    });
    Ok((choose(&image.attributes, parts, warn)?, image.attributes.display_window))
}

/// A part of a file: its attributes, its size, and its full-size channels by name.
type Part = (LayerAttributes, Vec2<usize>, Vec<(String, Vec<f32>)>);

/// The finished picture, or else the first pass with a colour.
fn choose(shared: &ImageAttributes, parts: impl Iterator<Item = Part>, warn: Warn) -> Parsed<Pass> {
    if let Some(stated) = shared.chromaticities {
        let stated = [stated.red.0, stated.green.0, stated.blue.0];
        if stated.iter().zip(PRIMARIES).any(|(stated, usual)| (stated - usual).abs() > 0.005) {
            warn("its primaries are not sRGB's, and its colours were not converted".into());
        }
    }

    let mut passes = BTreeMap::new();
    for (part, (attributes, size, channels)) in parts.enumerate() {
        let window = IntegerBounds::new(attributes.layer_position, size);
        let part_name = attributes.layer_name.map(|name| name.to_string()).unwrap_or_default();
        for (whole, samples) in channels {
            let (name, own) = whole.rsplit_once('.').unwrap_or((&part_name, &whole));
            let new = || Pass { name: name.to_owned(), window, channels: BTreeMap::new() };
            let pass = passes.entry((part, name.to_owned())).or_insert_with(new);
            pass.channels.insert(own.to_uppercase(), samples);
        }
    }
    let count = passes.len();
    let pass = passes.into_values().min_by_key(Pass::rank);
    let pass = pass.ok_or_else(|| Cause::invalid("the image has no full-size channel"))?;
    if count > 1 && pass.rank().0 == MAIN_PASSES.len() {
        warn(format!("none of its {count} passes is named as the finished picture; `{}` is used", pass.name));
    }
    Ok(pass)
}
