//! Writes that a change calls for once the scene shows it. An observer cannot make these, as it sees only the world.

use longshot_ecs::{AssetRef, ChangeCursor, Commands, Error, Result, Undo};
use longshot_scene::Scene;

use super::Document;

pub(super) type After = Box<dyn FnOnce(&Scene, &Undo) -> Option<Commands>>;

/// A rule for every document whose registry has it [attached](longshot_ecs::Registry::attach).
#[derive(Clone, Copy)]
pub struct FollowUp {
    /// Of its step in the history, when it follows a file's change. After an edit it joins that edit's step.
    pub name: &'static str,
    /// Looks at the scene before each change. What it returns sees the scene and the change afterwards.
    pub before: fn(&Scene) -> After,
}

impl Document {
    pub(super) fn follow_ups(&self) -> Vec<(&'static str, After)> {
        let rules = self.world().registry().attached::<FollowUp>();
        rules.map(|(_, rule)| (rule.name, (rule.before)(&self.scene))).collect()
    }

    /// Adds the writes of `after` to `change`. If they fail, `change` is undone too.
    pub(super) fn follow(&mut self, after: After, mut change: Undo) -> Result<Undo> {
        let Some(commands) = after(&self.scene, &change) else { return Ok(change) };
        match self.write(|edit| edit.apply(commands)) {
            Ok(((), later)) => change.absorb(later),
            Err(error) => return self.replay(change).and(Err(error)),
        }
        Ok(change)
    }

    /// Likewise for the systems that run while editing. `before` is where the change log was before `change`.
    pub(super) fn follow_with_systems(&mut self, before: ChangeCursor, mut change: Undo) -> Result<Undo> {
        if change.is_empty() || !self.systems.follows_edits() {
            return Ok(change);
        }
        let mut later = Undo::default();
        let outcome = self.scene.follow_edit(&self.systems, before, &mut later);
        self.catch_up(Some(&later));
        change.absorb(later);
        match outcome {
            Ok(()) => Ok(change),
            Err(failure) => self.replay(change).and(Err(Error::refused(failure))),
        }
    }

    /// Extracts again what was made from `file`. That is no step, but what follows from it is.
    pub(crate) fn reread(&mut self, file: &AssetRef) -> Result<()> {
        let follow_ups = self.follow_ups();
        self.scene.reread(file);
        self.running.iter_mut().for_each(|running| running.has_reread = true);
        self.follow_files(follow_ups)
    }

    pub(super) fn follow_files(&mut self, follow_ups: Vec<(&'static str, After)>) -> Result<()> {
        for (name, after) in follow_ups {
            let before = self.world().change_cursor();
            let undo = self.follow(after, Undo::default())?;
            let undo = self.follow_with_systems(before, undo)?;
            if !undo.is_empty() {
                self.close_step_so_far();
                self.history.push(name, undo);
            }
        }
        Ok(())
    }
}
