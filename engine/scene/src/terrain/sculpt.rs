//! What brushes have done to a terrain, and the file that holds it.
//!
//! Sculpting is kept as offsets, so it outlasts a change of the noise or the heightmap below it.
//!
//! A file is little-endian 32-bit words: the magic, the version, columns and rows, then the name of an
//! earlier file as a 128-bit number, or zero. Records follow: 0 for offsets or 1 for paint, a tile's index,
//! and its 64 × 64 samples. Last is the 128-bit XXH3 of all before it, which is also the file's name.
//! A file that names an earlier one in its folder holds only the tiles that differ from it.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, UVec2};
use xxhash_rust::xxh3::xxh3_128;

use super::grid::TILE_SAMPLES;
use super::{Grid, Terrain, TerrainError};

pub(super) const EXTENSION: &str = "sculpt";
const MAGIC: &[u8; 8] = b"LSSCULPT";
const VERSION: u32 = 1;
const HEADER_WORDS: usize = 7;
const RECORD_WORDS: usize = 2 + TILE_SAMPLES;

#[derive(Clone, Debug)]
pub(super) struct Sculpt {
    /// In parts of the terrain's height.
    pub offsets: Grid<f32>,
    pub paint: Grid<[u8; 4]>,
}

/// A file's bytes and the hash that names it.
pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    pub hash: u128,
}

pub(super) fn file_name(hash: u128) -> String {
    format!("{hash:032x}.{EXTENSION}")
}

/// The hash in the name of one of our files.
pub(super) fn hash_of(path: &Path) -> Option<u128> {
    let hash = u128::from_str_radix(path.file_stem()?.to_str()?, 16).ok()?;
    (*path.file_name()? == *file_name(hash)).then_some(hash)
}

impl Sculpt {
    pub(super) fn blank(size: UVec2) -> Self {
        Self { offsets: Grid::blank(size), paint: Grid::blank(size) }
    }

    /// The same sculpting over a grid of another size.
    pub(super) fn resized(&self, size: UVec2) -> Self {
        let scale: DVec2 = (self.offsets.size() - 1).as_dvec2() / (size - 1).as_dvec2();
        let mut resized = Self {
            offsets: Grid::from_fn(size, |at| self.offsets.surface(at.as_dvec2() * scale) as f32),
            paint: Grid::from_fn(size, |at| self.paint.get((at.as_dvec2() * scale).round().as_uvec2())),
        };
        for (offsets, paint) in resized.offsets.tiles.iter_mut().zip(&mut resized.paint.tiles) {
            offsets.take_if(|tile| tile.iter().all(|&offset| offset == 0.0));
            paint.take_if(|tile| tile.iter().all(|&weights| weights == [0; 4]));
        }
        resized
    }

    /// Whole, or as the difference from an earlier sculpt of the same size, given with its hash.
    pub(super) fn encode(&self, earlier: Option<(&Self, u128)>) -> Encoded {
        let size = self.offsets.size();
        let mut bytes = MAGIC.to_vec();
        bytes.extend([VERSION, size.x, size.y].into_iter().flat_map(u32::to_le_bytes));
        bytes.extend(earlier.map_or(0, |(_, hash)| hash).to_le_bytes());
        for tile in self.offsets.changed_tiles(earlier.map(|(sculpt, _)| &sculpt.offsets)) {
            bytes.extend([0, tile as u32].into_iter().flat_map(u32::to_le_bytes));
            let offsets = self.offsets.tile(tile).unwrap_or(&[0.0; TILE_SAMPLES]);
            bytes.extend(offsets.iter().flat_map(|offset| offset.to_le_bytes()));
        }
        for tile in self.paint.changed_tiles(earlier.map(|(sculpt, _)| &sculpt.paint)) {
            bytes.extend([1, tile as u32].into_iter().flat_map(u32::to_le_bytes));
            bytes.extend(self.paint.tile(tile).unwrap_or(&[[0; 4]; TILE_SAMPLES]).as_flattened());
        }
        let hash = xxh3_128(&bytes);
        bytes.extend(hash.to_le_bytes());
        Encoded { bytes, hash }
    }

    /// Reads a file, and the earlier ones that it builds on.
    pub(super) fn read(path: &Path) -> Result<Self, TerrainError> {
        let (mut path, mut sculpt, mut expected) = (path.to_owned(), None, None);
        loop {
            let bytes = std::fs::read(&path).map_err(|error| TerrainError::new(&path, error))?;
            let earlier =
                add_missing_tiles(&bytes, expected, &mut sculpt).map_err(|e| TerrainError::new(&path, e))?;
            if let Some(sculpt) = sculpt.take_if(|_| earlier == 0) {
                return Ok(sculpt);
            }
            path.set_file_name(file_name(earlier));
            expected = Some(earlier);
        }
    }
}

/// Takes from one file the tiles that no later file had, and returns the hash of the file before it.
fn add_missing_tiles(
    bytes: &[u8],
    expected: Option<u128>,
    sculpt: &mut Option<Sculpt>,
) -> Result<u128, String> {
    const DAMAGED: &str = "the file is damaged or cut short";
    let (words, _) =
        bytes.strip_prefix(MAGIC).ok_or("it is not a file of terrain sculpting")?.as_chunks::<4>();
    let word = |bytes: &[u8; 4]| u32::from_le_bytes(*bytes);
    if let Some(version) = words.first().map(word).filter(|&version| version > VERSION) {
        return Err(format!("it is of version {version}, from a newer Longshot"));
    }
    let (body, hash) = bytes.split_last_chunk().ok_or(DAMAGED)?;
    let hash = u128::from_le_bytes(*hash);
    // Checking an earlier file against its name also rules out a loop of files.
    if xxh3_128(body) != hash || expected.is_some_and(|expected| expected != hash) {
        return Err(DAMAGED.into());
    }
    let (header, records) =
        words[..words.len().saturating_sub(4)].split_first_chunk::<HEADER_WORDS>().ok_or(DAMAGED)?;
    let size = UVec2::new(word(&header[1]), word(&header[2]));
    if size.min_element() < 2 || size.max_element() > Terrain::MAX_SAMPLES {
        return Err(DAMAGED.into());
    }
    let sculpt = sculpt.get_or_insert_with(|| Sculpt::blank(size));
    for [kind, tile, samples @ ..] in records.as_chunks::<RECORD_WORDS>().0 {
        let tile = word(tile) as usize;
        if word(kind) == 0 {
            let offsets = samples.iter().map(|bytes| f32::from_le_bytes(*bytes));
            let offsets = offsets.map(|offset| if offset.is_finite() { offset } else { 0.0 });
            sculpt.offsets.tiles.get_mut(tile).ok_or(DAMAGED)?.get_or_insert_with(|| offsets.collect());
        } else {
            sculpt.paint.tiles.get_mut(tile).ok_or(DAMAGED)?.get_or_insert_with(|| Arc::from(&samples[..]));
        }
    }
    Ok(header[3..].iter().rev().fold(0, |earlier, part| earlier << 32 | u128::from(word(part))))
}
