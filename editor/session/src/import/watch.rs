//! Hears from the operating system when files change, so that an idle editor need not look.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use longshot_ecs::AssetRef;
use notify_debouncer_mini::notify::{self, EventKindMask, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{
    Config, DebounceEventResult, DebouncedEventBatch, DebouncedEventKind, Debouncer, new_debouncer_opt,
};
use parking_lot::Mutex;

use crate::Waker;

/// Exporters write in pieces: wait until a file has been quiet this long.
const QUIET: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Watch {
    watcher: Option<Debouncer<RecommendedWatcher>>,
    /// Folders are watched and not files, which are often replaced and may not exist yet.
    folders: BTreeSet<PathBuf>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    /// The assets that each file is part of, by its path in lower case.
    users: BTreeMap<String, BTreeSet<AssetRef>>,
    changed: BTreeSet<AssetRef>,
    /// The files that are still being written.
    unfinished: BTreeSet<String>,
}

impl Shared {
    /// Says whether an asset may have settled.
    fn note(&mut self, batch: DebouncedEventBatch) -> bool {
        match batch {
            DebouncedEventBatch::Events(events) => {
                for event in events {
                    let file = key(&event.path);
                    if event.kind == DebouncedEventKind::AnyContinuous {
                        self.unfinished.insert(file);
                    } else {
                        self.unfinished.remove(&file);
                        self.changed.extend(self.users.get(&file).into_iter().flatten().cloned());
                    }
                }
            }
            // The system has lost count, so any file may have changed.
            _ => self.changed.extend(self.users.values().flatten().cloned()),
        }
        !self.changed.is_empty()
    }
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
        let Some(watcher) = self.watcher.as_mut().map(Debouncer::watcher) else { return };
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

    fn start(&self, waker: Waker) -> notify::Result<Debouncer<RecommendedWatcher>> {
        // Not reads or times: reloading reads the files, which would then reload them again.
        let writes =
            notify::Config::default().with_event_kinds(EventKindMask::CORE - EventKindMask::MODIFY_META);
        let (config, shared) =
            (Config::default().with_timeout(QUIET).with_notify_config(writes), self.shared.clone());
        new_debouncer_opt(config, move |batch: DebounceEventResult| {
            if batch.is_ok_and(|batch| shared.lock().note(batch)) {
                waker.wake();
            }
        })
    }

    /// Takes the assets that have changed, and of which no file is still being written.
    pub(super) fn settled(&self) -> Vec<AssetRef> {
        let Shared { users, changed, unfinished } = &mut *self.shared.lock();
        let busy: BTreeSet<_> = unfinished.iter().filter_map(|file| users.get(file)).flatten().collect();
        changed.extract_if(.., |asset| !busy.contains(asset)).collect()
    }
}

fn key(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use notify_debouncer_mini::DebouncedEvent;

    use super::*;

    #[test]
    fn writing_a_file_is_a_change_and_reading_one_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let [read, written] = ["read.obj", "written.obj"].map(|name| folder.path().join(name));
        fs::write(&read, "v 0 0 0").unwrap();
        let (mut watch, waker, (wake, woken)) =
            (Watch::default(), Waker::default(), std::sync::mpsc::channel());
        waker.0.get_or_init(|| Box::new(move || _ = wake.send(())));
        watch.set([&read, &written].into_iter().map(|file| (file.clone(), AssetRef::new(file))), waker);

        // Events come in order, so one for the read would be there by the time that the write's is.
        fs::read(&read).unwrap();
        fs::write(&written, "v 0 0 0").unwrap();
        woken.recv_timeout(Duration::from_secs(60)).unwrap();
        assert_eq!(watch.settled(), [AssetRef::new(&written)]);
    }

    #[test]
    fn a_model_waits_for_the_last_of_its_files() {
        let (watch, model) = (Watch::default(), AssetRef::new("a.gltf"));
        watch.shared.lock().users =
            ["a.gltf", "a.bin"].map(|file| (file.into(), [model.clone()].into())).into();
        let settled_after = |file: &str, kind| {
            watch
                .shared
                .lock()
                .note(DebouncedEventBatch::Events(vec![DebouncedEvent::new(file.into(), kind)]));
            watch.settled()
        };
        assert_eq!(settled_after("a.bin", DebouncedEventKind::AnyContinuous), []);
        assert_eq!(settled_after("a.gltf", DebouncedEventKind::Any), []);
        assert_eq!(settled_after("a.bin", DebouncedEventKind::Any), std::slice::from_ref(&model));
        assert_eq!(settled_after("other.txt", DebouncedEventKind::Any), []);
    }
}
