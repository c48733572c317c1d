//! The files of textures, kept out of memory until they are decoded or exported.
//!
//! They are copies, in nameless scratch files that go with the process, because the originals may be changed or
//! deleted while the scene is open.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// A smaller file stays in memory.
const LEAST_BYTES: usize = 128 << 10;
/// Past this size another scratch file is begun, so that the room of closed scenes is given back.
const SCRATCH_BYTES: u64 = 256 << 20;

pub(super) enum Stashed {
    Held(Vec<u8>),
    Stored { scratch: Arc<Mutex<File>>, start: u64, length: usize },
}

impl Stashed {
    /// `folder` is better than the system's temporary one, which is often memory itself.
    pub(super) fn new(bytes: Vec<u8>, folder: Option<&Path>) -> Self {
        if bytes.len() < LEAST_BYTES {
            Self::Held(bytes)
        } else {
            store(&bytes, folder).unwrap_or(Self::Held(bytes))
        }
    }

    pub(super) fn read(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::Held(bytes) => Ok(bytes.clone()),
            Self::Stored { scratch, start, length } => {
                let (mut file, mut bytes) = (scratch.lock(), vec![0; *length]);
                file.seek(SeekFrom::Start(*start))?;
                file.read_exact(&mut bytes).map(|()| bytes)
            }
        }
    }
}

fn store(bytes: &[u8], folder: Option<&Path>) -> io::Result<Stashed> {
    static FILLING: Mutex<Weak<Mutex<File>>> = Mutex::new(Weak::new());
    let mut filling = FILLING.lock();
    let scratch = match (filling.upgrade(), folder) {
        (Some(scratch), _) => scratch,
        (None, Some(folder)) => {
            std::fs::create_dir_all(folder)?;
            Arc::new(Mutex::new(tempfile::tempfile_in(folder)?))
        }
        (None, None) => Arc::new(Mutex::new(tempfile::tempfile()?)),
    };
    let mut file = scratch.lock();
    let start = file.seek(SeekFrom::End(0))?;
    file.write_all(bytes)?;
    drop(file);
    *filling = if start < SCRATCH_BYTES { Arc::downgrade(&scratch) } else { Weak::new() };
    Ok(Stashed::Stored { scratch, start, length: bytes.len() })
}
