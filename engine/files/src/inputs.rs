//! The files that a job reads, and so must not replace.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Output, real_path};

/// Files that no output may replace. They are known by what they are, however a path to them is spelt.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Catches hard links, and other letter case where that is the same file.
    by_identity: HashMap<u64, Arc<Input>>,
    /// Catches a file that has been saved again since, which gives it another identity.
    by_place: HashMap<PathBuf, Arc<Input>>,
}

#[derive(Debug)]
struct Input {
    path: PathBuf,
    user: String,
}

impl Inputs {
    /// `user` completes "it is used by", as in `the Model of Lamp`. A file's first user is the one named.
    pub fn add(&mut self, path: &Path, user: impl Into<String>) {
        let place = real_path(path);
        if self.by_place.contains_key(&place) {
            return;
        }
        let input = Arc::new(Input { path: path.into(), user: user.into() });
        if let Some(identity) = identity(&place) {
            self.by_identity.entry(identity).or_insert_with(|| input.clone());
        }
        self.by_place.insert(place, input);
    }

    /// `path` as a place to write, unless it is one of these.
    pub fn guard<'a>(&'a self, path: &'a Path) -> Output<'a> {
        Output { inputs: Some(self), ..path.into() }
    }

    /// `place` is a real path. An input that is missing cannot be lost.
    pub(crate) fn refuse(&self, place: &Path) -> io::Result<()> {
        let input = self.by_place.get(place).or_else(|| self.by_identity.get(&identity(place)?));
        match input.filter(|input| same_file::is_same_file(&input.path, place).unwrap_or(place.exists())) {
            Some(input) => Err(io::Error::other(format!(
                "this would replace {}, which is used by {}; choose another name",
                input.path.display(),
                input.user
            ))),
            None => Ok(()),
        }
    }
}

/// A hash of the handle, since handles keep their files open and a scene may have thousands.
fn identity(path: &Path) -> Option<u64> {
    // Opening a pipe would block.
    let handle = path.is_file().then(|| same_file::Handle::from_path(path))?.ok()?;
    Some(BuildHasherDefault::<DefaultHasher>::new().hash_one(handle))
}
