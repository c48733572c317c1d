//! The journal on disk, written by a thread of its own, and finding those that a crash left behind.
//!
//! Each has its own folder, with copies of the scene file and the side files that it builds on. Its editor
//! holds a lock there, which the system releases however the editor ends; that is how a crashed editor's
//! journal is told from a running one's.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::SystemTime;

use longshot_ecs::{AssetRef, Registry, Uuid};
use longshot_formats::LoadOptions;
use longshot_scene::file::{self, JournalEntry};
use longshot_scene::{Backup, Scene};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::disk::Stamp;
use super::{Document, DocumentError};
use crate::Notice;

const LOCK: &str = "lock";
const ORIGIN: &str = "origin.json";
const SAVED: &str = "saved.scene.json";
const ENTRIES: &str = "entries.jsonl";
/// Present once the entries have caught up with the document for the first time.
const READY: &str = "ready";
/// Present once a damaged journal has been recovered. It is kept for repair by hand, and not offered again.
const SALVAGED: &str = "salvaged";

/// The file that a journal's document came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    pub(super) source: Option<PathBuf>,
    pub(super) stamp: Option<Stamp>,
    /// Whether the entries build on that file, and not on an empty scene.
    pub(super) is_base: bool,
}

enum Message {
    Append(Box<JournalEntry>, bool),
    BackUp(Backup),
    Discard,
}

/// The editor's end of a journal. Dropping it waits for what was sent, and leaves the journal on disk.
pub(super) struct Journal {
    sender: Option<mpsc::Sender<Message>>,
    writer: Option<JoinHandle<io::Result<()>>>,
    backed_up: FxHashSet<AssetRef>,
}

impl Journal {
    /// `replaces` is discarded once this journal holds all that it did.
    pub(super) fn start(autosaves: &Path, origin: Origin, replaces: Option<Recovery>) -> io::Result<Self> {
        let folder = autosaves.join(Uuid::new_v4().to_string());
        let (sender, messages) = mpsc::channel();
        let write = move || {
            let outcome = write(&folder, &origin, messages, replaces);
            if !folder.join(READY).exists() {
                _ = fs::remove_dir_all(&folder);
            }
            outcome
        };
        let writer = std::thread::Builder::new().name("journal".into()).spawn(write)?;
        Ok(Self { sender: Some(sender), writer: Some(writer), backed_up: FxHashSet::default() })
    }

    pub(super) fn append(&self, entry: JournalEntry, is_complete: bool) {
        self.send(Message::Append(Box::new(entry), is_complete));
    }

    /// Call it before appending the entry that names the file.
    pub(super) fn back_up(&mut self, backup: Backup) {
        if self.backed_up.insert(backup.name().clone()) {
            self.send(Message::BackUp(backup));
        }
    }

    /// Has the journal deleted, without waiting for that.
    pub(super) fn discard(&mut self) {
        self.send(Message::Discard);
        self.sender = None;
    }

    fn send(&self, message: Message) {
        // A writer that has stopped is found by `has_ended`.
        _ = self.sender.as_ref().map(|sender| sender.send(message));
    }

    pub(super) fn has_ended(&self) -> bool {
        self.writer.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the writer, and returns why it stopped.
    pub(super) fn finish(&mut self) -> io::Result<()> {
        self.sender = None;
        let panicked = |_| Err(io::Error::other("a component could not be written"));
        self.writer.take().map_or(Ok(()), |writer| writer.join().unwrap_or_else(panicked))
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if let Err(error) = self.finish() {
            tracing::warn!("Autosave failed: {error}");
        }
    }
}

#[allow(clippy::disallowed_methods, reason = "the lock is held open, and the entries are appended to")]
fn write(
    folder: &Path,
    origin: &Origin,
    messages: mpsc::Receiver<Message>,
    mut replaces: Option<Recovery>,
) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.join(LOCK))?;
    lock.lock()?;
    longshot_files::write(&folder.join(ORIGIN), &serde_json::to_vec(origin)?)?;
    if let Some(source) = origin.source.as_ref().filter(|_| origin.is_base) {
        longshot_files::copy(source, &folder.join(SAVED))?;
        if Stamp::of(source) != origin.stamp {
            return Err(io::Error::other("the scene file changed while it was being copied"));
        }
    }
    let mut entries = File::create(folder.join(ENTRIES))?;
    for message in messages {
        let (entry, is_complete) = match message {
            Message::Append(entry, is_complete) => (entry, is_complete),
            Message::BackUp(backup) => {
                backup.write_into(folder)?;
                continue;
            }
            Message::Discard => {
                replaces.take().into_iter().for_each(Recovery::retire);
                return fs::remove_file(folder.join(READY)).or_else(ignore_missing);
            }
        };
        entries.write_all(&entry.into_line()?)?;
        if is_complete {
            entries.sync_data()?;
            if !folder.join(READY).exists() {
                longshot_files::write(&folder.join(READY), &[])?;
            }
            replaces.take().into_iter().for_each(Recovery::retire);
            tracing::debug!("Unsaved edits are journalled");
        }
    }
    Ok(())
}

fn ignore_missing(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
}

/// Unsaved work that an editor left behind when it crashed or was killed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recovery {
    /// The name of its file, or `Untitled`.
    pub title: String,
    /// The scene or model that was being edited.
    pub source: Option<PathBuf>,
    /// When its last edit was journalled.
    pub modified: SystemTime,
    folder: PathBuf,
    origin: Origin,
    /// Known once it has been opened.
    damaged_lines: Vec<usize>,
}

impl Recovery {
    /// Those that no running editor holds, newest first.
    pub(super) fn find(autosaves: &Path) -> Vec<Self> {
        let folders = fs::read_dir(autosaves).into_iter().flatten().flatten();
        let mut found: Vec<Self> = folders.filter_map(|entry| Self::at(entry.path())).collect();
        found.sort_by_key(|recovery| std::cmp::Reverse(recovery.modified));
        found
    }

    fn at(folder: PathBuf) -> Option<Self> {
        File::open(folder.join(LOCK)).ok()?.try_lock_shared().ok()?;
        // The origin is written after the lock is taken, so a journal that is just starting is not taken for dead.
        let origin: Origin = serde_json::from_slice(&fs::read(folder.join(ORIGIN)).ok()?).ok()?;
        if !folder.join(READY).exists() {
            _ = fs::remove_dir_all(&folder);
            return None;
        } else if folder.join(SALVAGED).exists() {
            return None;
        }
        let modified = fs::metadata(folder.join(ENTRIES)).and_then(|metadata| metadata.modified()).ok()?;
        let source = origin.source.clone();
        let title = super::title_of(source.as_deref());
        Some(Self { title, source, modified, folder, origin, damaged_lines: Vec::new() })
    }

    /// Deletes the unsaved work for good.
    pub fn discard(self) {
        if let Err(error) = fs::remove_dir_all(&self.folder).or_else(ignore_missing) {
            tracing::warn!("{} could not be removed: {error}", self.folder.display());
        }
    }

    /// For when what was recovered from it is safe elsewhere, or was let go.
    pub(super) fn retire(self) {
        if self.damaged_lines.is_empty() {
            self.discard();
        } else if let Err(error) = longshot_files::write(&self.folder.join(SALVAGED), &[]) {
            tracing::warn!("{}: {error}", self.folder.display());
        }
    }

    /// What to tell the user once it has been opened.
    pub(super) fn notice(&self) -> Notice {
        let done = format!("Recovered the unsaved edits to {}", self.title);
        let lines = match self.damaged_lines[..] {
            [] => return Notice::new(done),
            [only] => format!("line {only}"),
            [first, ref others @ ..] => format!("line {first} and {} more", others.len()),
        };
        let entries = self.folder.join(ENTRIES);
        Notice::warning(format!(
            "{done}, but some may be missing: {} is damaged at {lines}, and is kept",
            entries.display()
        ))
    }

    /// The document as it was, with its edits unsaved.
    pub(super) fn open(
        &mut self,
        registry: Registry,
        options: &LoadOptions,
    ) -> Result<Document, DocumentError> {
        let (saved, entries) = (self.folder.join(SAVED), self.folder.join(ENTRIES));
        let replay = file::replay_journal(self.origin.is_base.then_some(&saved), &entries, &registry)?;
        self.damaged_lines = replay.damaged_lines;
        let mut scene = Scene::with_registry(registry);
        file::read_text(scene.world_mut(), &replay.text, self.source.as_ref().unwrap_or(&entries))?;
        scene.restore_side_files(&self.folder);
        longshot_formats::load_assets(&mut scene, options)
            .iter()
            .for_each(|warning| tracing::warn!("{warning}"));
        let mut document = Document::opened(scene, self.source.clone(), self.origin.stamp);
        document.history.forget_saved();
        Ok(document)
    }
}
