//! Textures that are made from others, where a file keeps apart what a material has in one slot.
//!
//! Each is made when it is decoded. Its `recipe` tells it from others of the same inputs, in caches.

use std::hash::Hash;
use std::sync::Arc;

use glam::{UVec2, Vec2};
use longshot_scene::asset::{Handle, Image, TexelKind, Texels, Texture, UvTransform, Wrap};

use super::Warn;
use crate::udim;

/// The side that a merged image may grow to, to hold its inputs' repeats.
const MERGED_SIDE: u32 = 4096;
/// How many repeats of one texture are searched for a whole number of the other's.
const MOST_REPEATS: u8 = 64;

/// An image of the size and kind of `image`, whose texels are a function of all of that one's.
pub(crate) fn map_image(
    name: String,
    image: &Handle<Image>,
    recipe: impl Hash,
    change: impl Fn(Texels) -> Texels + Send + Sync + 'static,
) -> Handle<Image> {
    let change = Arc::new(change);
    Handle::new(with_tiles(image, |image| {
        let (source, change) = (image.clone(), change.clone());
        Image::deferred(&name, image.size(), image.kind(), (image.digest(), &recipe), move || {
            source.decode().map(&*change)
        })
    }))
}

/// What `make` makes of `image`, with what it makes of each of its UDIM tiles.
fn with_tiles(image: &Handle<Image>, make: impl Fn(&Handle<Image>) -> Image) -> Image {
    let mut made = make(image);
    made.tiles = image.tiles.iter().map(|(number, tile)| (*number, Handle::new(make(tile)))).collect();
    made
}

/// `image` with `change` applied to each texel's values, of which 1 is white.
pub(crate) fn adjust_image(
    name: String,
    image: &Handle<Image>,
    recipe: impl Hash,
    change: impl Fn([f32; 4]) -> [f32; 4] + Send + Sync + 'static,
) -> Handle<Image> {
    let mut adjusted = recolor(image, image.kind(), recipe, change);
    adjusted.name = name;
    Handle::new(adjusted)
}

/// As [`adjust_image`], into texels of another kind.
pub(super) fn recolor(
    image: &Handle<Image>,
    kind: TexelKind,
    recipe: impl Hash,
    change: impl Fn([f32; 4]) -> [f32; 4] + Send + Sync + 'static,
) -> Image {
    let change = Arc::new(change);
    with_tiles(image, |image| {
        let (source, change) = (image.clone(), change.clone());
        Image::deferred(&image.name, image.size(), kind, (image.digest(), &recipe), move || {
            Ok(Texels::of_kind(kind, source.decode()?.values().map(&*change)))
        })
    })
}

/// `combine` of two textures at the coordinates from 0 to `span`, in texels of the first's kind.
fn resample(
    name: String,
    both: [Texture; 2],
    (size, span): (UVec2, Vec2),
    recipe: impl Hash,
    combine: impl Fn([[f32; 4]; 2]) -> [f32; 4] + Send + Sync + 'static,
) -> Image {
    let placed = both.each_ref().map(|Texture { image, transform, sampler, .. }| {
        (image.digest(), transform.to_affine().to_cols_array().map(f32::to_bits), sampler.wrap)
    });
    let (kind, origin) = (both[0].image.kind(), (placed, span.to_array().map(f32::to_bits), recipe));
    Image::deferred(name, size.into(), kind, origin, move || {
        let texels = [both[0].image.decode()?, both[1].image.decode()?];
        let values = (0..size.element_product()).map(|index| {
            let uv = (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2() * span;
            combine([0, 1].map(|input| texels[input].get(both[input].texel_at(uv))))
        });
        Ok(Texels::of_kind(kind, values))
    })
}

/// One texture that shows `combine` of two, each where its own scale, offset and wrap put it.
/// One that is absent is white.
pub(crate) fn merge_textures(
    name: String,
    inputs: [Option<&Texture>; 2],
    recipe: impl Hash,
    combine: impl Fn([[f32; 4]; 2]) -> [f32; 4] + Send + Sync + 'static,
    warn: Warn,
) -> Option<Texture> {
    let layout = |texture: &Texture| (texture.transform, texture.sampler.wrap, texture.uv_set);
    let [Some(first), Some(second)] = inputs else {
        let (only, present) = (inputs[0].or(inputs[1])?, inputs.map(|input| input.is_some()));
        let beside_white = move |texel| combine(present.map(|is_it| if is_it { texel } else { [1.0; 4] }));
        let image = adjust_image(name, &only.image, (recipe, present), beside_white);
        return Some(Texture { image, ..only.clone() });
    };
    let is_even = |texture: &Texture| texture.image.size() == [1, 1];
    let tiled = [first, second].into_iter().find(|input| !input.image.tiles.is_empty());
    if layout(first) == layout(second) || is_even(first) || is_even(second) || tiled.is_some() {
        let combine = Arc::new(combine);
        let of_tile = |number| {
            let both = [first, second].map(|input| Texture::new(udim::tile(&input.image, number).clone()));
            let (size, combine) =
                (UVec2::from(both[0].image.size()).max(both[1].image.size().into()), combine.clone());
            resample(name.clone(), both, (size, Vec2::ONE), &recipe, move |texels| combine(texels))
        };
        let numbers: std::collections::BTreeSet<_> =
            first.image.tiles.iter().chain(&second.image.tiles).map(|(number, _)| *number).collect();
        let mut image = of_tile(0);
        image.tiles = numbers.into_iter().map(|number| (number, Handle::new(of_tile(number)))).collect();
        let placed = tiled.unwrap_or(if is_even(first) && !is_even(second) { second } else { first });
        return Some(Texture { image: Handle::new(image), ..placed.clone() });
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
    let image = Handle::new(resample(name, both.map(Texture::clone), (size, span), recipe, combine));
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
