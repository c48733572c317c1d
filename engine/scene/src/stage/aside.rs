//! Leaves things out of an editor's picture for a while. The world knows nothing of it, and nor does a fork.

use longshot_ecs::Entity;

use super::outbox::Unsent;
use crate::Scene;

impl Scene {
    /// Stops drawing and picking each mesh and solid that `stays` turns down. Lights shine on, and what is added later
    /// is drawn. It costs the entities that there are.
    pub fn set_aside(&mut self, stays: impl Fn(Entity) -> bool) {
        self.update();
        let Self { stage, source } = self;
        let meshes = stage.all().filter(|placed| placed.mesh.is_some()).map(|placed| placed.entity);
        let mut leaving = Vec::from_iter(meshes.chain(stage.solids().map(|(entity, ..)| entity)));
        leaving.retain(|&entity| !stays(entity));
        stage.aside.extend(&leaving);
        for entity in leaving {
            let placed = stage.table.entry(entity.id());
            if placed.has_extracts || placed.deformation().is_some() {
                stage.restyle_later(&source.world, entity);
            } else {
                placed.mesh = None;
                stage.instance_changed(entity, Unsent::Instance);
            }
        }
        self.update();
    }

    /// Draws these again.
    pub fn bring_back(&mut self, entities: impl IntoIterator<Item = Entity>) {
        for entity in entities {
            if self.stage.aside.remove(&entity) {
                self.stage.restyle_later(&self.source.world, entity);
            }
        }
        self.update();
    }

    /// What is [set aside](Self::set_aside).
    pub fn aside(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.stage.aside.iter().copied()
    }
}
