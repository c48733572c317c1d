//! The scene file, `*.scene.json`, and what is built on it: merging, the clipboard and the journal.
//!
//! A file is the world's authored [`Record`](longshot_ecs::Record)s, sorted by UUID. Each says where it
//! belongs, so no edit moves another entity's lines, and two files merge entity by entity.

mod clipboard;
mod error;
mod fragment;
mod journal;
mod laid_out;
mod layout;
mod merge;
mod models;
mod pairs;
mod paths;
mod read;
mod rebase;
mod record;
mod referrers;
mod salvage;
mod sheet;
#[cfg(test)]
mod tests;
mod write;

use std::path::Path;

pub use clipboard::{copy, paste};
pub use error::FileError;
pub use fragment::duplicate;
pub use journal::{JournalEntry, Replay, replay_journal};
pub use merge::{Conflict, LoadModel, Merged, merge};
pub use paths::absolute;
pub use read::{read, read_text};
pub use rebase::rebase_on_copy;
pub use record::Relink;
pub use write::{Outline, Piece, Reading, pieces, to_text, write, write_relinked};

/// The version that is written, and the newest that is read.
pub const VERSION: u64 = 1;
/// How a scene file's name ends.
pub const EXTENSION: &str = ".scene.json";
/// The largest file that is read.
pub const MAX_BYTES: u64 = 4 << 30;

const FORMAT: &str = "longshot-scene";

/// Whether `path` ends in [`EXTENSION`], in any letter case.
pub fn is_scene(path: &Path) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(EXTENSION)
}
