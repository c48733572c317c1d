//! Derived data on disk, named by a hash of what it was derived from.
//!
//! A file is the bytes and then a checksum, so a torn or damaged one is simply made again.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Draft, Output};

const EXTENSION: &str = "derived";

/// A folder of results by key. Any number of threads and processes may share it.
///
/// A cache that cannot be read or written costs only time, so neither is an error.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    most_bytes: u64,
    /// What the folder held when it was last listed, and what has been written since.
    held: Mutex<Option<u64>>,
}

impl Cache {
    /// Past `most_bytes`, what has gone unused longest is deleted.
    pub fn new(folder: impl Into<PathBuf>, most_bytes: u64) -> Self {
        Self { folder: folder.into(), most_bytes, held: Mutex::default() }
    }

    /// What was written under `key`, if it is still there and whole.
    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.path(key)).ok()?;
        let (body, stated) = bytes.split_last_chunk()?;
        if *stated != checksum(key, body) {
            return None;
        }
        bytes.truncate(body.len());
        self.touch(key);
        Some(bytes)
    }

    /// Notes that an entry was used.
    pub fn touch(&self, key: u128) {
        #[expect(clippy::disallowed_methods, reason = "only its date is set")]
        let file = File::options().write(true).open(self.path(key));
        _ = file.and_then(|file| file.set_modified(SystemTime::now()));
    }

    /// Begins an entry that is too large to hold, and makes room for about so many bytes. It gets no checksum:
    /// whoever [opens](Self::open) it checks the parts that they read.
    pub fn begin(&self, key: u128, bytes: u64) -> io::Result<Draft> {
        let draft = Draft::begin(Output::scratch(&self.path(key)))?;
        _ = Self::new(&self.folder, self.most_bytes.saturating_sub(bytes)).trim();
        Ok(draft)
    }

    /// An entry that was made with [`begin`](Self::begin).
    pub fn open(&self, key: u128) -> io::Result<File> {
        File::open(self.path(key))
    }

    /// A nameless file on the cache's disk, which goes when it is closed.
    pub fn scratch(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder).and_then(|()| tempfile::tempfile_in(&self.folder))
    }

    /// `key` must be a hash of all that `bytes` depend on, a version of the code that makes them included.
    pub fn write(&self, key: u128, bytes: &[u8]) {
        let (path, checksum) = (self.path(key), checksum(key, bytes));
        let written = Draft::begin(Output::scratch(&path)).and_then(|mut draft| {
            draft.write_all(bytes)?;
            draft.write_all(&checksum)?;
            draft.finish()
        });
        if written.is_ok() {
            let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
            let counted = held.map(|held| held + (bytes.len() + checksum.len()) as u64);
            *held = counted.filter(|&held| held <= self.most_bytes).or_else(|| self.trim().ok());
        }
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}.{EXTENSION}"))
    }

    /// Returns the bytes that are left. It leaves some room, so that a full cache is not listed at each write.
    fn trim(&self) -> io::Result<u64> {
        let paths = fs::read_dir(&self.folder)?.filter_map(|entry| Some(entry.ok()?.path()));
        let mut files: Vec<_> = paths
            .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
            .filter_map(|path| path.metadata().ok().map(|about| (about.modified().ok(), about.len(), path)))
            .collect();
        let mut held: u64 = files.iter().map(|file| file.1).sum();
        if held > self.most_bytes {
            files.sort();
            for (_, bytes, path) in files {
                if held > self.most_bytes - self.most_bytes / 8 && fs::remove_file(path).is_ok() {
                    held -= bytes;
                }
            }
        }
        Ok(held)
    }
}

fn checksum(key: u128, bytes: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(bytes, key as u64).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn an_entry_that_is_damaged_or_misnamed_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().join("new"), 1000);
        assert_eq!(cache.read(1), None);
        cache.write(1, b"result");
        assert_eq!(cache.read(1).unwrap(), b"result");
        let whole = fs::read(cache.path(1)).unwrap();
        fs::write(cache.path(2), &whole).unwrap();
        assert_eq!(cache.read(2), None);
        for length in 0..whole.len() {
            fs::write(cache.path(1), &whole[..length]).unwrap();
            assert_eq!(cache.read(1), None);
        }
    }

    #[test]
    fn what_has_gone_unused_longest_goes_first() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path(), 350);
        for key in 1..=3 {
            cache.write(key, &[0; 92]);
            let file = File::options().write(true).open(cache.path(key)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(key as u64)).unwrap();
        }
        cache.read(1).unwrap();
        cache.write(4, &[0; 92]);
        assert_eq!([1, 2, 3, 4].map(|key| cache.read(key).is_some()), [true, false, true, true]);
    }
}
