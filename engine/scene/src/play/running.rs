//! Runs systems on a scene.

use longshot_ecs::{ChangeCursor, Host, Schedule, SystemError, Tick, Undo, World};

use crate::{Scene, Stage};

impl Scene {
    /// Runs each system once.
    pub fn run_systems(&mut self, systems: &Schedule<Stage>, tick: Tick) -> Result<(), SystemError> {
        systems.run(&mut Lent::new(self), tick)
    }

    /// See [`Schedule::follow_edit`].
    pub fn follow_edit(
        &mut self,
        systems: &Schedule<Stage>,
        since: ChangeCursor,
        step: &mut Undo,
    ) -> Result<(), SystemError> {
        systems.follow_edit(&mut Lent::new(self), since, step)
    }
}

/// A scene whose pose is with its stage, where systems can read it.
struct Lent<'s>(&'s mut Scene);

impl<'s> Lent<'s> {
    fn new(scene: &'s mut Scene) -> Self {
        let mut lent = Self(scene);
        lent.hand_over();
        lent
    }

    fn hand_over(&mut self) {
        std::mem::swap(&mut self.0.source.pose, &mut self.0.stage.pose);
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        self.hand_over();
    }
}

impl Host<Stage> for Lent<'_> {
    fn parts(&mut self) -> (&mut World, &Stage) {
        (&mut self.0.source.world, &self.0.stage)
    }

    fn catch_up(&mut self) {
        // Lending it a second time hands it back.
        Lent::new(self.0).0.update();
    }
}
