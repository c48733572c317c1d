//! Textures that are made from others, where a file keeps apart what a material has in one slot.

use glam::{UVec2, Vec2};
use longshot_scene::asset::{Handle, Image, Texture, UvTransform, Wrap};
use rayon::prelude::*;

use super::Warn;

/// The side that a merged image may grow to, to hold its inputs' repeats.
const MERGED_SIDE: u32 = 4096;
/// How many repeats of one texture are searched for a whole number of the other's.
const MOST_REPEATS: u8 = 64;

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

/// A copy of `image` with `change` applied to each texel's values, of which 1 is white.
pub(crate) fn adjust_image(image: &Image, change: impl Fn([f32; 4]) -> [f32; 4]) -> Handle<Image> {
    let bytes = |texel: &[u8; 4]| {
        change(texel.map(|value| f32::from(value) / 255.0)).map(|value| (value * 255.0).round() as u8)
    };
    let linear: Vec<_> =
        image.linear.iter().map(|&texel| change(texel).map(|v| v.clamp(0.0, f32::MAX))).collect();
    let rgba = if linear.is_empty() {
        image.rgba.as_chunks().0.iter().flat_map(bytes).collect()
    } else {
        super::narrow::as_color(&linear)
    };
    let (name, width, height) = (image.name.clone(), image.width, image.height);
    Handle::new(Image { name, width, height, rgba, linear, ..Image::default() })
}

/// One texture that shows `combine` of two, each where its own scale, offset and wrap put it.
/// One that is absent is white.
pub(crate) fn merge_textures(
    name: String,
    inputs: [Option<&Texture>; 2],
    combine: impl Fn([[u8; 4]; 2]) -> [u8; 4] + Sync,
    warn: Warn,
) -> Option<Texture> {
    let layout = |texture: &Texture| (texture.transform, texture.sampler.wrap, texture.uv_set);
    let [Some(first), Some(second)] = inputs else {
        let only = inputs[0].or(inputs[1])?;
        let image = derive_image(name, inputs.map(|input| input.map(|input| &*input.image)), combine);
        return Some(Texture { image, ..only.clone() });
    };
    let is_even = |texture: &Texture| texture.image.rgba.len() == 4;
    if layout(first) == layout(second) || is_even(first) || is_even(second) {
        let image = derive_image(name, [Some(&*first.image), Some(&*second.image)], combine);
        let placed = if is_even(first) && !is_even(second) { second } else { first };
        return Some(Texture { image, ..placed.clone() });
    }

    let both = [first, second];
    let names = format!("{} and {}", first.image.name, second.image.name);
    if first.uv_set != second.uv_set {
        warn(format!("{names} use different UV sets, and are both drawn by the former's"));
    }
    let periods = [0, 1].map(|axis| common_period(both, axis));
    if periods.contains(&None) {
        warn(format!("{names} never repeat together, and are right only at coordinates from 0 to 1"));
    }
    let span = Vec2::from(periods.map(|period| period.unwrap_or(1.0)));
    let wanted = (density(first).max(density(second)) * span).round().as_uvec2().max(UVec2::ONE);
    let largest =
        both.iter().map(|input| input.image.width.max(input.image.height)).fold(MERGED_SIDE, u32::max);
    let size = wanted.min(UVec2::splat(largest));
    if size != wanted {
        warn(format!("{names} repeat differently, and lose detail in one image of {}x{}", size.x, size.y));
    }
    let mut rgba = vec![0; size.x as usize * size.y as usize * 4];
    rgba.par_chunks_mut(size.x as usize * 4).enumerate().for_each(|(y, row)| {
        for (x, texel) in row.as_chunks_mut().0.iter_mut().enumerate() {
            let uv = (Vec2::new(x as f32, y as f32) + 0.5) / size.as_vec2() * span;
            *texel = combine(both.map(|input| input.texel(uv)));
        }
    });
    let image = Handle::new(Image { name, width: size.x, height: size.y, rgba, ..Image::default() });
    let transform = UvTransform { scale: span.recip(), ..UvTransform::default() };
    let mut merged = Texture { image, transform, ..first.clone() };
    merged.sampler.wrap = periods.map(|period| if period.is_some() { Wrap::Repeat } else { Wrap::Clamp });
    Some(merged)
}

/// Texels for each unit of the coordinates.
fn density(Texture { image, transform, .. }: &Texture) -> Vec2 {
    let size = UVec2::new(image.width, image.height).as_vec2();
    transform.scale.abs() * if transform.rotation == 0.0 { size } else { Vec2::splat(size.max_element()) }
}

/// The least distance along an axis after which both textures start again.
fn common_period(both: [&Texture; 2], axis: usize) -> Option<f32> {
    let repeats =
        |input: &&Texture| input.transform.rotation == 0.0 && input.sampler.wrap[axis] == Wrap::Repeat;
    let [first, second] = both.map(|input| input.transform.scale[axis].abs());
    let is_whole = |count: f32| count > 0.5 && (count - count.round()).abs() < 1e-3;
    let mut periods = (1..=MOST_REPEATS).map(|count| f32::from(count) / first.min(second));
    periods.find(|period| is_whole(period * first.max(second))).filter(|_| both.iter().all(repeats))
}
