//! Opening and saving.

use std::fs;
use std::io;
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

    /// Saves to `path`, which becomes the document's file, and waits for that. If it is its file already and has
    /// changed on disk, that takes `overwrite`.
    pub fn save_as(&mut self, path: &Path, overwrite: bool) -> Result<(), DocumentError> {
        let save = self.begin_save(path, overwrite)?;
        let path = save.path.clone();
        save.write(file::pieces(self.authored())).map(|stamp| self.end_save(path, stamp))
    }

    /// Notes the state that is about to be written, and refuses what can be refused at once.
    pub(super) fn begin_save(&mut self, path: &Path, overwrite: bool) -> Result<Save, DocumentError> {
        let path = file::absolute(path);
        let is_own_file = self.is_own_file(&path);
        if is_own_file && !overwrite && self.changed_on_disk() {
            return Err(DocumentError::ChangedOnDisk { path });
        }
        let inputs = if is_own_file { Inputs::default() } else { self.inputs() };
        check_name(&path).and_then(|()| inputs.guard(&path).check()).map_err(not_saved(&path))?;
        self.close_step_so_far();
        self.authored_history_mut().begin_saving();
        let (outline, side_files) = (file::Outline::of(self.authored()), self.authored_side_files());
        Ok(Save { path, inputs, outline, side_files })
    }

    pub(super) fn end_save(&mut self, path: PathBuf, stamp: Stamp) {
        if !self.is_own_file(&path) {
            self.copies.clear();
        }
        self.authored_history_mut().end_saving();
        self.unjournalled = None;
        (self.stamp, self.source) = (Some(stamp), Some(path));
    }

    fn is_own_file(&self, path: &Path) -> bool {
        self.path().is_some_and(|own| real_path(own) == real_path(path))
    }
}

/// All that writing a document needs besides its entities. It can go to another thread.
pub(super) struct Save {
    pub(super) path: PathBuf,
    inputs: Inputs,
    outline: file::Outline,
    side_files: Scene,
}

impl Save {
    pub(super) fn write(
        self,
        pieces: impl Iterator<Item = io::Result<impl file::Piece>> + Send,
    ) -> Result<Stamp, DocumentError> {
        write(self.outline, pieces, &self.side_files, self.inputs.guard(&self.path))?;
        Ok(Stamp::of(&self.path).unwrap_or_default())
    }
}

/// Writes a scene file and its side files atomically, making its folder if need be.
pub fn write_scene<'a>(scene: &Scene, to: impl Into<Output<'a>>) -> Result<(), DocumentError> {
    let authored = scene.world().into();
    write(file::Outline::of(authored), file::pieces(authored), scene, to.into())
}

fn write(
    outline: file::Outline,
    pieces: impl Iterator<Item = io::Result<impl file::Piece>> + Send,
    side_files: &Scene,
    to: Output<'_>,
) -> Result<(), DocumentError> {
    let path = to.path();
    let write = || {
        check_name(path)?;
        let mut draft = Draft::begin(to)?;
        let beside = side_files.write_side_files(&file::absolute(path))?;
        draft
            .write_through(|out| outline.write(pieces, path, &|asset| beside.name_for(asset).clone(), out))?;
        draft.finish()?;
        beside.tidy();
        Ok(())
    };
    write().map_err(not_saved(path))
}

fn check_name(path: &Path) -> io::Result<()> {
    let misnamed = || io::Error::other(format!("a scene's name must end in {}", file::EXTENSION));
    file::is_scene(path).then_some(()).ok_or_else(misnamed)
}

pub(super) fn not_saved(path: &Path) -> impl Fn(io::Error) -> DocumentError {
    |cause| DocumentError::Save { path: path.into(), cause }
}
