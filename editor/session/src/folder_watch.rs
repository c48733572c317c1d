//! Hears when the files in a folder have been saved.

use std::path::Path;
use std::time::Duration;

use notify_debouncer_mini::notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{
    DebounceEventResult, DebouncedEventBatch, DebouncedEventKind, Debouncer, new_debouncer,
};

/// A text editor may save in several steps.
const QUIET: Duration = Duration::from_millis(50);

/// Watches a folder, until it is dropped.
pub struct FolderWatch {
    _debouncer: Debouncer<RecommendedWatcher>,
}

impl FolderWatch {
    /// Calls `on_save` on another thread once a file that changed has gone quiet. Reading a file is no change.
    pub fn new(
        folder: &Path,
        with_subfolders: bool,
        on_save: impl Fn() + Send + 'static,
    ) -> std::io::Result<Self> {
        let debouncer = new_debouncer(QUIET, move |batch: DebounceEventResult| match batch {
            Ok(DebouncedEventBatch::Events(events))
                if events.iter().all(|event| event.kind == DebouncedEventKind::AnyContinuous) => {}
            Ok(_) => on_save(),
            Err(error) => tracing::warn!("A saved file may go unnoticed: {error}"),
        });
        let mut debouncer = debouncer.map_err(std::io::Error::other)?;
        let mode = if with_subfolders { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        debouncer.watcher().watch(folder, mode).map_err(std::io::Error::other)?;
        Ok(Self { _debouncer: debouncer })
    }
}
