//! Tests through the public interface, and the components that they share.

mod edits;
mod folding;
mod hierarchy;
mod pairs;
mod prefabs;
mod references;
mod reflection;
mod systems;

use glam::{DQuat, DVec3, Vec3};

use crate::*;

/// Something that shines.
///
/// This paragraph is no part of the tooltip.
#[derive(Component, Debug, Clone, PartialEq)]
struct Light {
    /// How much light
    /// it gives.
    #[reflect(unit = "lm", range = 0.0..=1e6)]
    lumens: f32,
    #[reflect(color, min = 0)]
    color: Vec3,
    shadows: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self { lumens: 800.0, color: Vec3::ONE, shadows: false }
    }
}

#[derive(Component, Debug, Clone, Default, PartialEq)]
struct Pose {
    position: DVec3,
    rotation: DQuat,
}

#[derive(Component, Debug, Clone, Default, PartialEq)]
struct Aim {
    target: EntityRef,
}

fn lit(lumens: f32) -> Light {
    Light { lumens, ..Light::default() }
}

fn at(world: &World, path: &str) -> Entity {
    world.lookup(path).unwrap()
}

fn lumens(world: &World, path: &str) -> f32 {
    world.get::<Light>(at(world, path)).unwrap().lumens
}

fn paths(world: &World, entities: impl IntoIterator<Item = Entity>) -> Vec<String> {
    entities.into_iter().map(|entity| world.path(entity)).collect()
}

/// The paths at and under `path`.
fn tree(world: &World, path: &str) -> Vec<String> {
    paths(world, world.subtree(at(world, path)))
}

/// Spawns each path in turn, with a [`Light`].
fn world_of(paths: &[&str]) -> World {
    let mut world = World::new();
    for path in paths {
        let (parent, name) =
            path.rsplit_once('/').map_or((None, *path), |(up, name)| (Some(at(&world, up)), name));
        world.edit().spawn(name, parent, (Light::default(),)).unwrap();
    }
    world
}

/// Runs a transaction that must succeed.
fn record(world: &mut World, body: impl FnOnce(&mut Edit) -> Result<()>) -> Undo {
    world.transaction(body).unwrap().1
}
