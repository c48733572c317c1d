//! The scene as a whole, from edits to deltas and queries.

mod animating;
mod extraction;
mod models;
mod queries;

use glam::DVec3;
use longshot_ecs::Entity;

use crate::Scene;
use crate::components::{Block, Transform};

fn block(scene: &mut Scene, name: &str, parent: Option<Entity>, at: DVec3) -> Entity {
    let entity = scene.world_mut().edit().spawn(name, parent, (Transform::at(at), Block::default())).unwrap();
    scene.update();
    entity
}
