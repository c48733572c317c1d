//! The document during Play: the same scene with a history of its own, and what Stop goes back to.

use longshot_ecs::{Authored, Moment, Result};
use longshot_scene::Scene;

use super::Document;
use super::follow_up::After;
use super::history::History;

pub(super) struct Running {
    id: u64,
    /// The authored scene.
    pub(super) moment: Moment,
    pub(super) history: History,
    pub(super) side_files: Scene,
    /// What follows from files that change meanwhile is due to the authored scene too.
    follow_ups: Vec<(&'static str, After)>,
    pub(super) has_reread: bool,
}

impl Document {
    /// Whether Play is running or paused, so that every change lasts only until Stop.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Different for the history of every document, and for that of every run of Play.
    pub(crate) fn history_id(&self) -> u64 {
        self.running.as_ref().map_or(self.id, |running| running.id)
    }

    /// What saving writes.
    pub(crate) fn authored(&self) -> Authored<'_> {
        self.world().authored(self.running.as_ref().map(|running| &running.moment))
    }

    /// A copy of the scene without what Play has done.
    pub(crate) fn authored_copy(&self) -> Result<Scene> {
        let mut copy = self.scene.fork();
        if let Some(running) = &self.running {
            copy.restore(&running.moment)?;
        }
        Ok(copy)
    }

    pub(super) fn authored_history(&self) -> &History {
        self.running.as_ref().map_or(&self.history, |running| &running.history)
    }

    pub(super) fn authored_history_mut(&mut self) -> &mut History {
        self.running.as_mut().map_or(&mut self.history, |running| &mut running.history)
    }

    /// The authored entities that keep side files, as a scene of their own.
    pub(super) fn authored_side_files(&self) -> Scene {
        self.running.as_ref().map_or(&self.scene, |running| &running.side_files).side_file_users()
    }

    /// It costs the same however large the scene is.
    pub(crate) fn start_running(&mut self) {
        if self.running.is_none() {
            self.commit();
            self.running = Some(Running {
                id: super::next_id(),
                side_files: self.scene.side_file_users(),
                follow_ups: self.follow_ups(),
                moment: self.scene.world_mut().keep(),
                history: std::mem::take(&mut self.history),
                has_reread: false,
            });
        }
    }

    /// It costs what Play changed. If the scene cannot be restored it keeps running, and so can still be saved.
    pub(crate) fn stop_running(&mut self) -> Result<()> {
        let Some(running) = &self.running else { return Ok(()) };
        if let Some(backlog) = &mut self.unjournalled {
            backlog.search_apart(self.scene.world().authored(Some(&running.moment)));
        }
        self.scene.restore(&running.moment)?;
        let Some(Running { moment, history, follow_ups, has_reread, .. }) = self.running.take() else {
            return Ok(());
        };
        self.scene.world_mut().release(moment);
        (self.history, self.open_step) = (history, None);
        if has_reread { self.follow_files(follow_ups) } else { Ok(()) }
    }
}
