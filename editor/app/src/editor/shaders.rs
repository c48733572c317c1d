//! Reloads shaders when they are saved: those of `--shaders`, and those of custom passes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context as _;
use longshot_session::{FolderWatch, Notice, Session, Waker};

use crate::app::DeviceOptions;
use crate::diagnostics::describe;
use crate::graphics::Graphics;

pub(super) struct ShaderWatch {
    /// Set by the watchers' threads.
    saved: Arc<AtomicBool>,
    _built_in: Option<FolderWatch>,
    /// `None` for a folder that cannot be watched.
    custom: BTreeMap<PathBuf, Option<FolderWatch>>,
    has_failed: bool,
}

impl ShaderWatch {
    pub(super) fn new(options: &DeviceOptions, waker: &Waker) -> anyhow::Result<Self> {
        let saved = Arc::default();
        let built_in =
            options.shaders.as_ref().map(|folder| watch(folder, true, &saved, waker)).transpose()?;
        Ok(Self { saved, _built_in: built_in, custom: BTreeMap::new(), has_failed: false })
    }

    /// Call it after each frame, since a pass names its shaders as it draws.
    pub(super) fn follow(&mut self, options: &DeviceOptions, graphics: &mut Graphics, session: &mut Session) {
        let extensions = &options.engine.extensions;
        for folder in extensions.shader_files().iter().filter_map(|file| file.parent()) {
            self.custom.entry(folder.into()).or_insert_with(|| {
                let watch = watch(folder, false, &self.saved, &session.waker());
                watch.inspect_err(|error| tracing::warn!("Shaders will not reload: {}", describe(error))).ok()
            });
        }
        if !self.saved.swap(false, Ordering::Relaxed) {
            return;
        }
        let (built_in, custom) = (options.load_shaders(&graphics.gpu), extensions.reload_shaders());
        let result = built_in.and_then(|count| Ok(count + custom?));
        let had_failed = std::mem::replace(&mut self.has_failed, result.is_err());
        let notice = match result {
            // Some other file beside a pass's shader was saved.
            Ok(0) if options.shaders.is_none() && !had_failed => return,
            Ok(count) => Notice::new(format!("Shaders reloaded; pipelines changed: {count}")),
            Err(error) => Notice::warning(describe(&error)),
        };
        session.notices.post(notice);
        graphics.release_views();
        session.request_frame();
    }
}

fn watch(
    folder: &Path,
    with_subfolders: bool,
    saved: &Arc<AtomicBool>,
    waker: &Waker,
) -> anyhow::Result<FolderWatch> {
    let (saved, waker) = (saved.clone(), waker.clone());
    let on_save = move || {
        saved.store(true, Ordering::Relaxed);
        waker.wake();
    };
    FolderWatch::new(folder, with_subfolders, on_save).with_context(|| folder.display().to_string())
}
