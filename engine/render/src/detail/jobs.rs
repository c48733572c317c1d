//! Builds levels of detail in the background, and keeps the costly ones on disk.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Weak};

use longshot_files::Cache;
use longshot_scene::asset::{Geometry, Handle, HandleKey, WeakHandle};

use super::{Detail, stored};
use crate::background::{Lane, Task};

/// Small geometries are built and cached together, until they have this many triangles.
const JOB_TRIANGLES: usize = 100_000;
/// From this many, reading levels from a file is much faster than making them.
const CACHED_FROM_TRIANGLES: usize = 50_000;
const CACHE_BYTES: u64 = 4 << 30;

type Built = Vec<(HandleKey, Detail)>;

pub(crate) struct Jobs {
    /// Not started yet, each with its triangles.
    requested: Vec<(WeakHandle<Geometry>, usize)>,
    running: VecDeque<Task<Built>>,
    built: VecDeque<(HandleKey, Detail)>,
    /// The jobs stop when it is gone.
    cache: Arc<Option<Cache>>,
}

impl Jobs {
    pub(crate) fn new(cache_folder: Option<&Path>) -> Self {
        let cache = Arc::new(cache_folder.map(|folder| Cache::new(folder.join("lods"), CACHE_BYTES)));
        Self { requested: Vec::new(), running: VecDeque::new(), built: VecDeque::new(), cache }
    }

    pub(crate) fn request(&mut self, geometry: &Handle<Geometry>) {
        if Detail::suits(geometry) {
            self.requested.push((geometry.downgrade(), geometry.triangle_count()));
        }
    }

    /// Starts what has been requested.
    pub(crate) fn start(&mut self) {
        let mut requested = self.requested.drain(..).peekable();
        while requested.peek().is_some() {
            let (mut job, mut triangles) = (Vec::new(), 0);
            while let Some((geometry, own)) =
                requested.next_if(|next| job.is_empty() || triangles + next.1 <= JOB_TRIANGLES)
            {
                job.push(geometry);
                triangles += own;
            }
            let cache = Arc::downgrade(&self.cache);
            self.running
                .push_back(Task::start(Lane::Details, move || build(&job, &cache).unwrap_or_default()));
        }
    }

    /// Whether anything that was requested has not been taken yet.
    pub(crate) fn are_pending(&self) -> bool {
        !self.running.is_empty() || !self.requested.is_empty() || !self.built.is_empty()
    }

    /// Whether all that is pending waits only for a frame. Levels change little, so none is worth a frame alone.
    pub(crate) fn have_news(&self) -> bool {
        self.are_pending() && self.running.iter().all(Task::is_done)
    }

    /// One that is finished. If it `waits`, `None` means that no more were started.
    pub(crate) fn take(&mut self, waits: bool) -> Option<(HandleKey, Detail)> {
        while self.built.is_empty() {
            let next = self.running.iter().position(|task| waits || task.is_done())?;
            self.built = self.running.remove(next)?.wait().into();
        }
        self.built.pop_front()
    }
}

fn build(job: &[WeakHandle<Geometry>], cache: &Weak<Option<Cache>>) -> Option<Built> {
    let wanted = || cache.strong_count() > 0;
    let geometries: Vec<_> = job.iter().filter(|_| wanted()).filter_map(WeakHandle::upgrade).collect();
    let triangles: usize = geometries.iter().map(|geometry| geometry.triangle_count()).sum();
    let key = (triangles >= CACHED_FROM_TRIANGLES).then(|| stored::key(&geometries));
    let read = key.and_then(|key| stored::read(Option::as_ref(&*cache.upgrade()?)?, key));
    let details = match read {
        Some(details) => details,
        None => {
            let details: Vec<_> =
                geometries.iter().map(|own| Detail::build(own, &wanted)).collect::<Option<_>>()?;
            if let (Some(key), Some(cache)) = (key, &*cache.upgrade()?) {
                stored::write(cache, key, &details);
            }
            details
        }
    };
    Some(geometries.iter().map(Handle::key).zip(details).collect())
}
