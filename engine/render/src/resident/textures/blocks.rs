//! From an image to the bytes that the device takes, through the cache if they are compressed.

use std::hash::Hash;
use std::sync::LazyLock;

use block_compression::encode::compress_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use half::f16;
use longshot_files::Cache;
use longshot_scene::asset::{Image, TexelKind, Texels};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::Reading;
use super::levels::{self, Level};
use super::reading::{Encoding, Layout};

/// Part of the cache's key: raise it when the bytes made for an image change.
const RECIPE: u32 = 1;

/// The levels from `first` on, one after another.
pub(super) fn prepare(image: &Image, layout: &Layout, first: u32, cache: Option<&Cache>) -> Vec<u8> {
    let _span = tracing::info_span!("Prepare texture").entered();
    let cache = cache.filter(|_| !matches!(layout.encoding, Encoding::Bytes | Encoding::Halves));
    let mut hash = Xxh3::new();
    (RECIPE, image.digest(), layout.role, layout.encoding).hash(&mut hash);
    let (key, length) = (hash.digest128(), layout.bytes_from(0) as usize);
    let cached = cache.and_then(|cache| cache.read(key)).filter(|bytes| bytes.len() == length);
    let mut bytes = cached.unwrap_or_else(|| match image.decode() {
        Ok(texels) => {
            let bytes = encode(texels, layout);
            cache.inspect(|cache| cache.write(key, &bytes));
            bytes
        }
        Err(cause) => {
            tracing::warn!("texture {cause}");
            encode(substitute(layout), layout)
        }
    });
    bytes.drain(..length - layout.bytes_from(first) as usize);
    bytes
}

/// For an image that turns out to be damaged: a chequer for a colour, and otherwise nothing that shows.
fn substitute(layout: &Layout) -> Texels {
    let (missing, [width, height]) = (Image::missing(), layout.size);
    let chequer = missing.decode().ok().filter(|_| layout.role.is_color());
    let plain =
        Reading { role: layout.role, is_exact: false }.stand_in().map(|value| f32::from(value) / 255.0);
    let values = (0..width * height).map(|at| {
        let at = at / width * missing.height / height * missing.width + at % width * missing.width / width;
        chequer.as_ref().map_or(plain, |chequer| chequer.get(at as usize))
    });
    Texels::of_kind(
        if layout.encoding == Encoding::Halves { TexelKind::Data } else { TexelKind::Bytes },
        values,
    )
}

fn encode(texels: Texels, layout: &Layout) -> Vec<u8> {
    let size = layout.size.map(|side| side as usize);
    let mut bytes = Vec::with_capacity(layout.bytes_from(0) as usize);
    match texels {
        Texels::Floats(texels) => {
            let values = levels::chain(Level { size, texels }, layout.role).into_iter();
            let values = values.flat_map(|level| level.texels.into_flattened());
            bytes.extend(values.flat_map(|value| f16::from_f32(value).min(f16::MAX).to_ne_bytes()));
        }
        Texels::Bytes(texels) => {
            for level in levels::chain(Level { size, texels }, layout.role) {
                let variant = match layout.encoding {
                    Encoding::Bc1 => CompressionVariant::BC1,
                    Encoding::Bc3 => CompressionVariant::BC3,
                    Encoding::Bc4 => CompressionVariant::BC4,
                    Encoding::Bc5 => CompressionVariant::BC5,
                    Encoding::Bc7 => CompressionVariant::BC7(BC7Settings::opaque_ultra_fast()),
                    Encoding::Bytes | Encoding::Halves => {
                        bytes.extend_from_slice(level.texels.as_flattened());
                        continue;
                    }
                };
                compress(&level, variant, &mut bytes);
            }
        }
    }
    bytes
}

/// Appends a level's blocks. Those over its edge repeat its last texels.
fn compress(
    Level { size: [width, height], texels }: &Level<u8>,
    variant: CompressionVariant,
    to: &mut Vec<u8>,
) {
    let padded = width.next_multiple_of(4);
    let (start, row_bytes) = (to.len(), variant.blocks_byte_size(padded as u32, 4));
    to.resize(start + row_bytes * height.div_ceil(4), 0);
    to[start..].par_chunks_mut(row_bytes).enumerate().for_each_init(Vec::new, |strip, (row, blocks)| {
        strip.clear();
        for y in row * 4..row * 4 + 4 {
            let line = &texels[y.min(height - 1) * width..][..*width];
            strip.extend_from_slice(line);
            strip.resize(strip.len() + padded - width, line[width - 1]);
        }
        compress_rgba8(variant, strip.as_flattened(), blocks, padded as u32, 4, padded as u32 * 4);
        if matches!(variant, CompressionVariant::BC1 | CompressionVariant::BC3) {
            for (column, block) in blocks.chunks_mut(row_bytes * 4 / padded).enumerate() {
                let lines = std::array::from_fn(|y| &strip[y * padded + column * 4..][..4]);
                if let Some((even, color)) = even_block(lines).zip(block.last_chunk_mut()) {
                    *color = even;
                }
            }
        }
    });
}

/// The BC1 block for texels of about one colour. The encoder rounds those to five or six bits, which tints a grey;
/// a third of the way between two such ends is within a level of any value.
fn even_block(lines: [&[[u8; 4]]; 4]) -> Option<[u8; 8]> {
    const MOST_SPREAD: u8 = 4;
    static ENDS: LazyLock<[[[u16; 2]; 256]; 2]> = LazyLock::new(|| {
        [5, 6].map(|bits| {
            let widen = |end: u16| i32::from(end << (8 - bits) | end >> (2 * bits - 8));
            std::array::from_fn(|value| {
                let pairs =
                    (0..1 << bits).flat_map(|a| (a.max(2) - 2..(a + 3).min(1 << bits)).map(move |b| [a, b]));
                // Devices differ a little in how they blend, and less between near ends.
                let error =
                    |&[a, b]: &[u16; 2]| ((2 * widen(a) + widen(b) - 3 * value as i32).abs(), a.abs_diff(b));
                pairs.min_by_key(error).unwrap_or_default()
            })
        })
    });
    let mut ends = [0; 2];
    for (channel, (shift, table)) in [(11, 0), (5, 1), (0, 0)].into_iter().enumerate() {
        let (mut least, mut most, mut sum) = (u8::MAX, 0, 0);
        for value in lines.iter().flat_map(|line| line.iter().map(|texel| texel[channel])) {
            (least, most, sum) = (least.min(value), most.max(value), sum + usize::from(value));
            if most - least > MOST_SPREAD {
                return None;
            }
        }
        let [a, b] = ENDS[table][(sum + 8) / 16];
        ends = [ends[0] | a << shift, ends[1] | b << shift];
    }
    // The greater end comes first, or the block would have another meaning.
    let ([first, second], indices) =
        if ends[0] >= ends[1] { (ends, 0xaaaa) } else { ([ends[1], ends[0]], 0xffff) };
    Some(bytemuck::cast([first, second, indices, indices].map(u16::to_le)))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use super::super::Role;
    use super::*;

    #[test]
    fn the_cache_spares_decoding_and_a_damaged_entry_is_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, decodes) = (Cache::new(folder.path(), 1 << 20), Arc::new(AtomicU32::new(0)));
        let counter = decodes.clone();
        let image = Image::deferred("", [13, 6], TexelKind::Bytes, (), move || {
            counter.fetch_add(1, Relaxed);
            Ok(Texels::Bytes((0..78).map(|at| [at, 3 * at, 9, 255]).collect()))
        });
        let layout = Layout { role: Role::Color, encoding: Encoding::Bc7, size: [13, 6], finest: 0 };
        let made = prepare(&image, &layout, 0, Some(&cache));
        assert_eq!(made.len(), (8 + 2 + 1 + 1) * 16);
        assert_eq!(prepare(&image, &layout, 1, Some(&cache)), made[8 * 16..]);
        assert_eq!(decodes.load(Relaxed), 1);

        let entry = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        std::fs::write(entry, vec![7; made.len() + 8]).unwrap();
        for _ in 0..2 {
            assert_eq!(prepare(&image, &layout, 0, Some(&cache)), made);
        }
        assert_eq!(decodes.load(Relaxed), 2);
    }
}
