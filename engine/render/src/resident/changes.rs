//! Where the scene changed lately, so that a cached shadow map can tell whether it still holds.

use std::collections::VecDeque;

use longshot_scene::Bounds;

const REMEMBERED: usize = 128;

pub(crate) struct Changes {
    /// Each with the revision that it came in, oldest first.
    boxes: VecDeque<(u64, Bounds)>,
    /// The latest revision of which something has been forgotten.
    forgotten: u64,
}

impl Default for Changes {
    fn default() -> Self {
        Self { boxes: VecDeque::with_capacity(REMEMBERED), forgotten: 0 }
    }
}

impl Changes {
    pub(crate) fn note(&mut self, revision: u64, bounds: Bounds) {
        if self.boxes.len() == REMEMBERED {
            self.forgotten = self.boxes.pop_front().map_or(0, |(revision, _)| revision);
        }
        self.boxes.push_back((revision, bounds));
    }

    /// Whether anything may have changed within `region`, or anywhere without one, after `revision`.
    pub(crate) fn since(&self, revision: u64, region: Option<&Bounds>) -> bool {
        let mut later = self.boxes.iter().rev().take_while(|(when, _)| *when > revision);
        self.forgotten > revision
            || later.any(|(_, bounds)| region.is_none_or(|region| region.intersects(bounds)))
    }
}
