//! The list of named steps, and which of them is saved.

use std::collections::VecDeque;

use longshot_ecs::{Result, Undo};

/// Beyond this many steps, the oldest are forgotten.
const MAX_STEPS: usize = 100_000;

pub(super) struct History {
    /// A step that is in effect holds its undo, and one that is undone its redo.
    steps: VecDeque<(Box<str>, Undo, u64)>,
    /// How many steps there have ever been. Each is numbered by this.
    made: u64,
    done: usize,
    /// The value of `done` at which the document equals its file, while that can still be reached.
    saved: Option<usize>,
    /// Likewise for the file that is being written.
    saving: Option<usize>,
}

impl Default for History {
    fn default() -> Self {
        Self { steps: VecDeque::new(), made: 0, done: 0, saved: Some(0), saving: None }
    }
}

impl History {
    pub(super) fn push(&mut self, name: &str, undo: Undo) {
        if undo.is_empty() {
            return;
        }
        self.forget_undone();
        self.made += 1;
        self.steps.push_back((name.into(), undo, self.made));
        self.done += 1;
        self.forget_oldest(self.done.saturating_sub(MAX_STEPS));
    }

    pub(super) fn names(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator {
        self.steps.iter().map(|(name, ..)| &**name)
    }

    pub(super) fn name(&self, step: usize) -> Option<&str> {
        self.steps.get(step).map(|(name, ..)| &**name)
    }

    /// The steps between the saved state and the present one, if they are all known.
    pub(super) fn since_saved(&self) -> Option<impl Iterator<Item = &Undo>> {
        let saved = self.saved?;
        Some(self.steps.range(saved.min(self.done)..saved.max(self.done)).map(|(_, undo, _)| undo))
    }

    pub(super) fn done(&self) -> usize {
        self.done
    }

    pub(super) fn is_at_saved(&self) -> bool {
        self.saved == Some(self.done)
    }

    pub(super) fn forget_saved(&mut self) {
        self.saved = None;
    }

    pub(super) fn begin_saving(&mut self) {
        self.saving = Some(self.done);
    }

    pub(super) fn end_saving(&mut self) {
        self.saved = self.saving.take();
    }

    /// A step that fails to replay leaves the world as it was, and nothing beyond it can be reached any more.
    pub(super) fn go_to(&mut self, done: usize, mut replay: impl FnMut(Undo) -> Result<Undo>) -> Result<()> {
        while self.done > done {
            let undo = std::mem::take(&mut self.steps[self.done - 1].1);
            self.steps[self.done - 1].1 = replay(undo).inspect_err(|_| self.forget_oldest(self.done))?;
            self.done -= 1;
        }
        while self.done < done.min(self.steps.len()) {
            let redo = std::mem::take(&mut self.steps[self.done].1);
            self.steps[self.done].1 = replay(redo).inspect_err(|_| self.forget_undone())?;
            self.done += 1;
        }
        Ok(())
    }

    fn forget_undone(&mut self) {
        self.steps.truncate(self.done);
        for mark in [&mut self.saved, &mut self.saving] {
            *mark = mark.filter(|&mark| mark <= self.done);
        }
    }

    fn forget_oldest(&mut self, count: usize) {
        self.steps.drain(..count);
        self.done -= count;
        for mark in [&mut self.saved, &mut self.saving] {
            *mark = mark.and_then(|mark| mark.checked_sub(count));
        }
    }
}

impl super::Document {
    /// The number of the last step that is in effect, or 0. A new step's is greater than any before it.
    pub(crate) fn last_step(&self) -> u64 {
        self.history.done.checked_sub(1).map_or(0, |last| self.history.steps[last].2)
    }
}
