//! Derived data on disk, named by a hash of what it was derived from.
//!
//! A file is words in the machine's byte order, then a checksum, so a torn or damaged one is simply made again.

use std::path::{Path, PathBuf};
use std::{fs, io};

use longshot_files::Output;
use xxhash_rust::xxh3::xxh3_64;

const EXTENSION: &str = "derived";
/// The oldest files are deleted once the folder holds more than this.
const MAX_BYTES: u64 = 1 << 30;

/// The place of one result in a cache folder.
pub(crate) struct Entry(PathBuf);

impl Entry {
    pub(crate) fn new(folder: &Path, key: u128) -> Self {
        Self(folder.join(format!("{key:032x}.{EXTENSION}")))
    }

    pub(crate) fn read(&self) -> Option<Vec<u32>> {
        let bytes = fs::read(&self.0).ok()?;
        let (body, checksum) = bytes.split_last_chunk()?;
        (xxh3_64(body) == u64::from_ne_bytes(*checksum)).then(|| bytemuck::pod_collect_to_vec(body))
    }

    /// A cache that cannot be written costs only time, so that is no error.
    pub(crate) fn write(&self, words: &[u32]) {
        let body: &[u8] = bytemuck::cast_slice(words);
        let folder = self.0.parent().unwrap_or(Path::new("."));
        let bytes = [body, &xxh3_64(body).to_ne_bytes()].concat();
        let written = longshot_files::write(Output::scratch(&self.0), &bytes).and_then(|()| trim(folder));
        if let Err(error) = written {
            tracing::debug!("cannot cache {}: {error}", self.0.display());
        }
    }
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
