//! Opening and saving.

use std::fs;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use longshot_ecs::Registry;
use longshot_files::{Draft, Inputs, Output, real_path};
use longshot_formats::{Formats, LoadOptions};
use longshot_scene::{Scene, file};

use super::Document;

/// Why a document was not opened or saved. Both it and its file are as they were.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DocumentError {
    #[error(transparent)]
    Open(#[from] longshot_formats::Error),
    #[error(transparent)]
    Recover(#[from] file::FileError),
    #[error("{} was not saved: {cause}", path.display())]
    Save { path: PathBuf, cause: io::Error },
    #[error("{} was not saved: it has changed on disk since it was opened", path.display())]
    ChangedOnDisk { path: PathBuf },
}

/// Enough of a file's metadata to notice that something else has written it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    pub(super) fn of(path: &Path) -> Option<Self> {
        fs::metadata(path)
            .ok()
            .map(|metadata| Self { length: metadata.len(), modified: metadata.modified().ok() })
    }
}

impl Document {
    /// Opens a scene file with its models, or a model, or a named scene. Warnings are logged.
    pub fn open(path: &Path, registry: Registry, options: &LoadOptions) -> Result<Self, DocumentError> {
        let named = Formats::of(&registry).scene(path).cloned();
        let stamp = Stamp::of(path).filter(|_| file::is_scene(path));
        let opened = longshot_formats::open(path, registry, options)?;
        opened.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let document = Self::opened(opened.scene, path.is_file().then(|| file::absolute(path)), stamp);
        Ok(Self { named, ..document })
    }

    pub(super) fn opened(scene: Scene, source: Option<PathBuf>, stamp: Option<Stamp>) -> Self {
        Self { source, stamp, ..Self::new(scene) }
    }

    /// What it can open, import and be exported as.
    pub fn formats(&self) -> Formats {
        Formats::of(self.world().registry())
    }

    /// The files that no picture, film or export may replace: its own, and all that its scene reads.
    pub fn inputs(&self) -> Inputs {
        let mut inputs = self.scene.inputs();
        self.source().into_iter().for_each(|source| inputs.add(source, "the open scene"));
        inputs
    }

    pub(crate) fn note_copy(&mut self, path: &Path) {
        self.copies.extend(Stamp::of(path).map(|stamp| (real_path(path), stamp)));
    }

    /// Whether `path` is a copy that it wrote and nothing has changed since, so that replacing it loses nothing.
    pub(crate) fn has_written_copy(&self, path: &Path) -> bool {
        Stamp::of(path).is_some_and(|stamp| self.copies.contains(&(real_path(path), stamp)))
    }

    /// Whether something else has written the scene file since it was opened or saved.
    pub(crate) fn changed_on_disk(&self) -> bool {
        self.path().and_then(Stamp::of).is_some_and(|now| Some(now) != self.stamp)
    }

    /// Saves to `path`, which becomes the document's file. If that is its file already and it has
    /// changed on disk, that takes `overwrite`.
    pub fn save_as(&mut self, path: &Path, overwrite: bool) -> Result<(), DocumentError> {
        let path = file::absolute(path);
        let is_own_file = self.path().is_some_and(|own| real_path(own) == real_path(&path));
        if is_own_file && !overwrite && self.changed_on_disk() {
            return Err(DocumentError::ChangedOnDisk { path });
        }
        self.close_step_so_far();
        let inputs = if is_own_file { Inputs::default() } else { self.inputs() };
        write_scene(&self.scene, inputs.guard(&path))?;
        if !is_own_file {
            self.copies.clear();
        }
        self.history.set_saved(true);
        self.unjournalled = None;
        (self.stamp, self.source) = (Some(Stamp::of(&path).unwrap_or_default()), Some(path));
        Ok(())
    }
}

/// Writes a scene file and its side files atomically, making its folder if need be.
pub fn write_scene<'a>(scene: &Scene, to: impl Into<Output<'a>>) -> Result<(), DocumentError> {
    let to = to.into();
    let path = to.path();
    let write = || {
        if !file::is_scene(path) {
            return Err(io::Error::other(format!("a scene's name must end in {}", file::EXTENSION)));
        }
        let mut out = BufWriter::new(Draft::begin(to)?);
        let beside = scene.write_side_files(&file::absolute(path))?;
        file::write_relinked(scene.world(), path, &|asset| beside.name_for(asset).clone(), &mut out)?;
        out.into_inner()?.finish()?;
        beside.tidy();
        Ok(())
    };
    write().map_err(|cause| DocumentError::Save { path: path.into(), cause })
}
