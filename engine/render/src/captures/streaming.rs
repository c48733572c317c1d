//! The nodes of point clouds that are on the device, or on their way there, within a budget.
//!
//! A view holds on to the nodes of its last picture, so that views never take each other's. Of the rest, those that
//! have gone unused longest make room.

use std::sync::Arc;

use longshot_captures::points::{Point, PointTree};
use longshot_gpu::{Buffer, Error, Frame, Result, vk};
use longshot_scene::asset::{Handle, HandleKey};
use rustc_hash::FxHashMap;

use crate::Task;

/// At most so many bytes are read and not yet uploaded.
const ON_THEIR_WAY: u64 = 32 << 20;

type Key = (HandleKey, u32);

/// A node that a picture needs.
pub(super) struct Need<'a> {
    pub tree: &'a Handle<PointTree>,
    pub node: u32,
    /// Of the cloud, for messages.
    pub file: &'a std::path::Path,
}

impl Need<'_> {
    fn key(&self) -> Key {
        (self.tree.key(), self.node)
    }

    fn bytes(&self) -> u64 {
        u64::from(self.tree.count_in(self.node)) * size_of::<Point>() as u64
    }
}

struct Entry {
    /// `None` while it is being read, or if it could not be.
    points: Option<Buffer>,
    bytes: u64,
    last_used: u64,
    /// Views have clones of it.
    hold: Arc<()>,
}

impl Entry {
    fn is_held(&self) -> bool {
        Arc::strong_count(&self.hold) > 1
    }
}

#[derive(Default)]
pub(super) struct Nodes {
    entries: FxHashMap<Key, Entry>,
    reading: FxHashMap<Key, Task<Result<Vec<Point>, String>>>,
    /// Of all entries.
    bytes: u64,
    pictures: u64,
    /// What was last warned of.
    problem: String,
    pub uploaded_bytes: u64,
}

impl Nodes {
    pub(super) fn points(&self, need: &Need<'_>) -> Option<&Buffer> {
        self.entries.get(&need.key())?.points.as_ref()
    }

    pub(super) fn is_reading(&self) -> bool {
        !self.reading.is_empty()
    }

    pub(super) fn has_news(&self) -> bool {
        self.reading.values().any(Task::is_done)
    }

    pub(super) fn keep_only(&mut self, is_wanted: impl Fn(HandleKey) -> bool) {
        let gone: Vec<_> = self.entries.keys().filter(|key| !is_wanted(key.0)).copied().collect();
        gone.iter().for_each(|key| self.remove(key));
    }

    fn remove(&mut self, key: &Key) {
        self.reading.remove(key);
        self.bytes -= self.entries.remove(key).map_or(0, |entry| entry.bytes);
    }

    /// What keeps those of `needs` that are here from being dropped.
    pub(super) fn hold(&mut self, needs: &[Need<'_>]) -> Vec<Arc<()>> {
        self.pictures += 1;
        let hold = |need: &Need<'_>| {
            let entry = self.entries.get_mut(&need.key())?;
            entry.last_used = self.pictures;
            Some(entry.hold.clone())
        };
        needs.iter().filter_map(hold).collect()
    }

    /// Starts reading what is missing of `needs`, in order; with `waits`, uploads all of it.
    pub(super) fn fetch(
        &mut self,
        frame: &mut Frame,
        needs: &[Need<'_>],
        budget: u64,
        waits: bool,
    ) -> Result<()> {
        let missing = needs.iter().filter(|need| !self.entries.contains_key(&need.key()));
        let coming: u64 = missing.map(Need::bytes).sum();
        let mut loose: Vec<_> = self
            .entries
            .iter()
            .filter(|(_, entry)| !entry.is_held())
            .map(|(key, entry)| (entry.last_used, *key))
            .collect();
        loose.sort_unstable();
        for (_, key) in loose {
            if self.bytes + coming > budget || self.reading.contains_key(&key) {
                self.remove(&key);
            }
        }

        let mut on_their_way: u64 = self.reading.keys().map(|key| self.entries[key].bytes).sum();
        for need in needs {
            let (key, bytes) = (need.key(), need.bytes());
            // A picture that waits reads again what an earlier one could not.
            if waits && !self.reading.contains_key(&key) && self.points(need).is_none() {
                self.remove(&key);
            }
            if self.entries.contains_key(&key) {
                continue;
            }
            if !waits && (on_their_way > ON_THEIR_WAY || self.bytes + bytes > budget) {
                break;
            } else if on_their_way > ON_THEIR_WAY {
                self.upload(frame, true)?;
                on_their_way = 0;
            }
            let (tree, node, file) = (need.tree.clone(), need.node, need.file.to_owned());
            let read = move || tree.points_of(node).map_err(|fault| format!("{}: {fault}", file.display()));
            self.reading.insert(key, Task::stream(read));
            self.entries
                .insert(key, Entry { points: None, bytes, last_used: self.pictures, hold: Arc::default() });
            (self.bytes, on_their_way) = (self.bytes + bytes, on_their_way + bytes);
        }
        if waits { self.upload(frame, true).map(drop) } else { Ok(()) }
    }

    /// Uploads what has been read, or with `waits` all that is being read. Returns whether there was any.
    pub(super) fn upload(&mut self, frame: &mut Frame, waits: bool) -> Result<bool> {
        let done: Vec<_> = self.reading.extract_if(|_, task| waits || task.is_done()).collect();
        let has_any = !done.is_empty();
        for (key, task) in done {
            match task.wait() {
                Ok(points) => {
                    let bytes = size_of_val(&points[..]) as u64;
                    let buffer = frame.gpu().buffer("Points", bytes, vk::BufferUsageFlags::VERTEX_BUFFER)?;
                    frame.write_buffer(&buffer, 0, &points)?;
                    self.uploaded_bytes += bytes;
                    self.entries.entry(key).and_modify(|entry| entry.points = Some(buffer));
                }
                Err(problem) if waits => return Err(Error::Invalid(problem)),
                Err(problem) if problem == self.problem => {}
                Err(problem) => {
                    tracing::warn!("{problem}");
                    self.problem = problem;
                }
            }
        }
        Ok(has_any)
    }
}
