//! Levels of detail on disk. A file is words in the machine's byte order: for each level its error, its
//! count of indices and the indices; then a checksum, so that a torn or damaged file is simply made again.

use std::path::Path;
use std::{fs, io};

use xxhash_rust::xxh3::xxh3_64;

use super::Lod;

pub(super) const EXTENSION: &str = "lods";
/// The oldest files are deleted once the folder holds more than this.
const MAX_BYTES: u64 = 1 << 30;

pub(super) fn read(path: &Path) -> Option<Vec<Lod>> {
    let bytes = fs::read(path).ok()?;
    let (body, checksum) = bytes.split_last_chunk()?;
    if xxh3_64(body) != u64::from_ne_bytes(*checksum) {
        return None;
    }
    let mut words = body.as_chunks().0.iter().map(|word| u32::from_ne_bytes(*word));
    let mut lods = Vec::new();
    while let Some(error) = words.next() {
        let count = words.next()? as usize;
        lods.push(Lod { indices: words.by_ref().take(count).collect(), error: f32::from_bits(error) });
    }
    Some(lods)
}

pub(super) fn write(path: &Path, lods: &[Lod]) -> io::Result<()> {
    let mut bytes = Vec::new();
    for lod in lods {
        bytes.extend(bytemuck::cast_slice(&[lod.error.to_bits(), lod.indices.len() as u32]));
        bytes.extend(bytemuck::cast_slice(&lod.indices));
    }
    bytes.extend(xxh3_64(&bytes).to_ne_bytes());
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
        trim(folder)?;
    }
    fs::write(path, bytes)
}

fn trim(folder: &Path) -> io::Result<()> {
    let paths = fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path()));
    let mut files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
        .filter_map(|path| path.metadata().ok().map(|about| (about.modified().ok(), about.len(), path)))
        .collect();
    files.sort();
    let mut total = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        total += bytes;
        if total > MAX_BYTES {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
