//! Which models were measured on one site, and so must keep their places relative to each other.

use longshot_ecs::Entity;
use longshot_scene::Scene;
use longshot_scene::asset::Survey;
use longshot_scene::components::Model;

/// Files that do not name the same coordinate system share one all the same if they lie within so many metres of each other.
const NEAR: f64 = 100_000.0;

fn survey_of(scene: &Scene, model: Entity) -> Option<Survey> {
    scene.assets().model(&scene.world().get::<Model>(model)?.path)?.survey
}

pub(super) fn is_surveyed(scene: &Scene, prefab: Entity) -> bool {
    survey_of(scene, prefab).is_some()
}

/// The surveyed models in the scene that a first instance of `prefab` might belong with. A second is a copy, and is
/// placed as any other model is.
pub(super) fn others(scene: &Scene, prefab: Entity) -> Vec<Entity> {
    let world = scene.world();
    let Some(own) = world.cloned::<Model>(prefab).filter(|_| is_surveyed(scene, prefab)) else {
        return Vec::new();
    };
    let mut all: Vec<_> = world
        .query::<(Entity, &Model)>()
        .iter()
        .map(|(root, model)| (root, model.path == own.path))
        .collect();
    if all.iter().any(|(_, is_same)| *is_same) {
        return Vec::new();
    }
    all.retain(|(root, _)| is_surveyed(scene, *root));
    all.sort_by_cached_key(|(root, _)| world.path(*root));
    all.into_iter().map(|(root, _)| root).collect()
}

pub(super) fn are_of_one_site(scene: &Scene, a: Entity, b: Entity) -> bool {
    // In the file's own coordinates, wherever the instance has been put.
    let middle = |root| {
        let bounds = scene.bounds_of(root).non_empty()?;
        Some(scene.world_transform(root).inverse().transform_point3(bounds.centre()))
    };
    match [a, b].map(|root| survey_of(scene, root).and_then(|survey| survey.system)) {
        [Some(a), Some(b)] if a == b => true,
        // One system can go by several codes, so two that differ settle nothing.
        _ => middle(a).zip(middle(b)).is_some_and(|(a, b)| a.distance(b) < NEAR),
    }
}
