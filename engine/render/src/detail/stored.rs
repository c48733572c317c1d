//! Levels of detail as the cache holds them: lists in the machine's byte order, each after its length.

use std::io::{Cursor, Read};

use bytemuck::{Pod, cast_slice};
use longshot_files::Cache;
use longshot_scene::asset::{Geometry, Handle};
use xxhash_rust::xxh3::Xxh3;

use super::{CutLevel, Detail, Piece};

/// Raise it when the levels that are made, or their form here, change.
const RECIPE: u64 = 4;
/// They go into entries of about this size, under successive keys, so that none is held twice.
const ENTRY_BYTES: usize = 16 << 20;

/// A hash of all that the details of `geometries` follow from.
pub(super) fn key(geometries: &[Handle<Geometry>]) -> u128 {
    let mut hash = Xxh3::with_seed(RECIPE);
    for own in geometries {
        let uvs = own.uvs.iter().map(|set| cast_slice::<_, u8>(set));
        let vectors = [cast_slice(&own.positions), cast_slice(&own.normals), cast_slice(&own.indices)];
        for list in vectors.into_iter().chain([cast_slice(&own.colors), cast_slice(&own.tangents)]).chain(uvs)
        {
            hash.update(&list.len().to_ne_bytes());
            hash.update(list);
        }
    }
    hash.digest128()
}

pub(super) fn write(cache: &Cache, key: u128, details: &[Detail]) {
    let counts: Vec<_> = details.iter().map(|detail| [detail.cut.len(), detail.whole.len()]).collect();
    let mut lists: Vec<&[u8]> = vec![cast_slice(&counts)];
    for Detail { added, cut, whole } in details {
        for Piece { error, indices, positions, attributes } in [added].into_iter().chain(whole) {
            lists.extend([
                bytemuck::bytes_of(error),
                cast_slice(indices),
                cast_slice(positions),
                cast_slice(attributes),
            ]);
        }
        for CutLevel { clusters, vertices, corners } in cut {
            lists.extend([cast_slice(clusters), cast_slice(vertices), &corners[..]]);
        }
    }
    let (mut entry, mut key) = (Vec::new(), key);
    for list in lists {
        entry.extend(list.len().to_ne_bytes());
        for part in list.chunks(ENTRY_BYTES / 4) {
            entry.extend(part);
            if entry.len() >= ENTRY_BYTES {
                cache.write(key, &entry);
                entry.clear();
                key = key.wrapping_add(1);
            }
        }
    }
    cache.write(key, &entry);
}

/// `None` if any entry is missing.
pub(super) fn read(cache: &Cache, key: u128) -> Option<Vec<Detail>> {
    let reader = &mut Reader { cache, key, entry: Cursor::default() };
    let counts = reader.list()?;
    let detail = |[cut, whole]: [usize; 2]| {
        let added = reader.piece()?;
        let whole = (0..whole).map(|_| reader.piece()).collect::<Option<_>>()?;
        let level = |_| {
            Some(CutLevel { clusters: reader.list()?, vertices: reader.list()?, corners: reader.list()? })
        };
        Some(Detail { added, whole, cut: (0..cut).map(level).collect::<Option<_>>()? })
    };
    counts.into_iter().map(detail).collect()
}

struct Reader<'a> {
    cache: &'a Cache,
    /// Of the next entry.
    key: u128,
    entry: Cursor<Vec<u8>>,
}

impl Reader<'_> {
    fn fill(&mut self, mut bytes: &mut [u8]) -> Option<()> {
        loop {
            let count = self.entry.read(bytes).ok()?;
            bytes = &mut bytes[count..];
            if bytes.is_empty() {
                return Some(());
            }
            self.entry = Cursor::new(self.cache.read(self.key)?);
            self.key = self.key.wrapping_add(1);
        }
    }

    fn list<T: Pod>(&mut self) -> Option<Vec<T>> {
        let mut length = [0; size_of::<usize>()];
        self.fill(&mut length)?;
        let mut list = bytemuck::try_zeroed_vec(usize::from_ne_bytes(length) / size_of::<T>()).ok()?;
        self.fill(bytemuck::cast_slice_mut(&mut list)).map(|()| list)
    }

    fn piece(&mut self) -> Option<Piece> {
        let error = *self.list()?.first()?;
        Some(Piece { error, indices: self.list()?, positions: self.list()?, attributes: self.list()? })
    }
}
