//! Hears from the operating system when files change, so that an idle editor need not look.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use longshot_ecs::AssetRef;
use notify::event::ModifyKind;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

use crate::Waker;

/// Exporters write in pieces, and several files for one model: wait until they have been quiet this long.
const QUIET: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Watch {
    watcher: Option<RecommendedWatcher>,
    /// Folders are watched and not files, which are often replaced and may not exist yet.
    folders: BTreeSet<PathBuf>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    /// The assets that each file is part of, by its path in lower case.
    users: BTreeMap<String, BTreeSet<AssetRef>>,
    /// When each asset last changed.
    changed: BTreeMap<AssetRef, Instant>,
}

impl Watch {
    /// Watches these files from now on, each for the sake of an asset.
    pub(super) fn set(&mut self, files: impl Iterator<Item = (PathBuf, AssetRef)>, waker: Waker) {
        let (mut users, mut folders) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
        for (file, asset) in files {
            // A folder that does not exist yet is noticed when it appears in the one above.
            let Some(entry) = file.ancestors().find(|entry| entry.parent().is_some_and(Path::is_dir)) else {
                continue;
            };
            users.entry(key(entry)).or_default().insert(asset);
            folders.extend(entry.parent().map(Path::to_owned));
        }
        self.shared.lock().users = users;
        if self.watcher.is_none() && !folders.is_empty() {
            self.watcher = self
                .start(waker)
                .inspect_err(|error| tracing::warn!("Models will not reload by themselves: {error}"))
                .ok();
        }
        let Some(watcher) = &mut self.watcher else { return };
        for folder in self.folders.difference(&folders) {
            // It fails if the folder is gone, which has ended the watch anyway.
            watcher.unwatch(folder).ok();
        }
        for folder in folders.difference(&self.folders) {
            if let Err(error) = watcher.watch(folder, RecursiveMode::NonRecursive) {
                tracing::warn!("Models in {} will not reload by themselves: {error}", folder.display());
            }
        }
        self.folders = folders;
    }

    fn start(&self, waker: Waker) -> notify::Result<RecommendedWatcher> {
        let shared = self.shared.clone();
        notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_write =
                |kind| !matches!(kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)));
            let paths = event.into_iter().filter(|event| is_write(event.kind)).flat_map(|event| event.paths);
            let Shared { users, changed } = &mut *shared.lock();
            for asset in paths.filter_map(|path| users.get(&key(&path))).flatten() {
                if changed.insert(asset.clone(), Instant::now()).is_none() {
                    waker.wake();
                }
            }
        })
    }

    /// Takes the assets that have changed and are no longer being written.
    pub(super) fn settled(&self) -> Vec<AssetRef> {
        self.shared
            .lock()
            .changed
            .extract_if(.., |_, at| at.elapsed() >= QUIET)
            .map(|(asset, _)| asset)
            .collect()
    }

    /// How long until another may have settled.
    pub(super) fn seconds_to_wait(&self) -> Option<f64> {
        self.shared.lock().changed.values().min().map(|at| QUIET.saturating_sub(at.elapsed()).as_secs_f64())
    }
}

fn key(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}
