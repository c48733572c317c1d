//! The pipelines that have been built, those that are being built, and what is drawn meanwhile.
//!
//! A frame that may not wait draws with the pipeline that last drew the same thing under other lights. If there is
//! none, a thing that is new is left out. But if a pass cannot run, or something that has been seen would vanish,
//! the view holds its last picture.

use longshot_gpu::{Pipeline, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::background::{Lane, Task};
use crate::pipelines::Key;

/// So many outlive their scene. A software driver holds megabytes for each, and every scene brings new ones.
const KEPT: usize = 48;

#[derive(Default)]
pub(crate) struct Store {
    /// Each with the count of `uses` at its last.
    built: FxHashMap<Key, (Pipeline, u64)>,
    uses: u64,
    tasks: FxHashMap<Key, Task<Result<Pipeline>>>,
    /// By [`Key::family`].
    last_used: FxHashMap<Key, Key>,
    /// By [`Key::subject`].
    seen: FxHashSet<Key>,
    waits: bool,
    holds: bool,
}

impl Store {
    /// Begins a picture that `waits` for its pipelines, or not.
    pub(crate) fn begin(&mut self, waits: bool) {
        (self.waits, self.holds) = (waits, false);
    }

    pub(crate) fn waits(&self) -> bool {
        self.waits
    }

    /// Whether this picture lacks too much to be shown.
    pub(crate) fn holds(&self) -> bool {
        self.holds
    }

    pub(crate) fn is_preparing(&self) -> bool {
        !self.tasks.is_empty()
    }

    /// Pipelines arrive together, so that views are drawn again only once.
    pub(crate) fn has_news(&self) -> bool {
        self.is_preparing() && self.tasks.values().all(Task::is_done)
    }

    /// For a new scene: frees all but those that were used last.
    pub(crate) fn trim(&mut self) {
        keep_latest(&mut self.built, KEPT);
    }

    /// Takes in all that were being built.
    pub(crate) fn collect(&mut self) -> Result<()> {
        self.tasks.drain().try_for_each(|(key, task)| {
            task.wait().map(|built| _ = self.built.insert(key, (built, self.uses)))
        })
    }

    /// The pipeline for `key` or its stand-in. `recipe` gives the work of building it.
    pub(crate) fn get<F: FnOnce() -> Result<Pipeline> + Send + 'static>(
        &mut self,
        key: Key,
        recipe: impl FnOnce() -> F,
    ) -> Result<Option<&Pipeline>> {
        if !self.built.contains_key(&key) {
            if !self.waits {
                self.tasks.entry(key).or_insert_with(|| Task::start(Lane::Pipelines, recipe()));
                let stand_in =
                    self.last_used.get(&key.family()).and_then(|last| Some(&self.built.get(last)?.0));
                let is_missed = matches!(key, Key::Screen(_) | Key::Kernel(_))
                    || key.subject().is_some_and(|subject| self.seen.contains(&subject));
                self.holds |= stand_in.is_none() && is_missed;
                return Ok(stand_in);
            }
            self.built.insert(key, (recipe()()?, 0));
        }
        if self.last_used.insert(key.family(), key).is_none() {
            self.seen.extend(key.subject());
        }
        self.uses += 1;
        Ok(self.built.get_mut(&key).map(|(pipeline, used)| {
            *used = self.uses;
            &*pipeline
        }))
    }
}

fn keep_latest<K, T>(all: &mut FxHashMap<K, (T, u64)>, count: usize) {
    let mut uses: Vec<_> = all.values().map(|(_, used)| *used).collect();
    uses.sort_unstable();
    if let Some(&too_old) = uses.iter().nth_back(count) {
        all.retain(|_, (_, used)| *used > too_old);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn those_that_were_used_last_are_kept() {
        let mut all = FxHashMap::from_iter([("a", ((), 7)), ("b", ((), 2)), ("c", ((), 9))]);
        keep_latest(&mut all, 3);
        assert_eq!(all.len(), 3);
        keep_latest(&mut all, 2);
        assert!(all.len() == 2 && !all.contains_key("b"));
    }
}
