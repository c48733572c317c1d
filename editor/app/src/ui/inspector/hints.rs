//! What reflection does not say about the built-in components: which fields matter when, and what to offer.

use longshot_ecs::{Entity, Field, Schema, Value};
use longshot_scene::asset::{Handle, Material};
use longshot_scene::{ModelInstance, Scene};
use serde_json::json;

/// A field, the field beside it that it depends on, and the values of that for which it has an effect.
const CONDITIONS: &[(&str, &str, &[&str])] = &[
    ("Block.steps", "shape", &["stairs"]),
    ("Block.wall_thickness", "shape", &["room"]),
    ("Block.openings", "shape", &["room"]),
    ("Environment.brightness", "backdrop", &["gradient", "clouds", "stars", "color"]),
    ("Environment.color", "backdrop", &["color"]),
    ("Environment.cloud_cover", "backdrop", &["clouds"]),
    ("Environment.file", "backdrop", &["file"]),
    ("Environment.file_exposure", "backdrop", &["file"]),
    ("Environment.resolution", "backdrop", &["file"]),
    ("Environment.rotation", "backdrop", &["clouds", "stars", "file"]),
];

/// Whether the field at `path` has an effect in `owner`, the struct that it is part of.
pub(super) fn matters(path: &str, owner: &Value) -> bool {
    let switched_off = owner["enabled"] == false && !path.ends_with(".enabled");
    let is_met =
        |(_, other, values): &(&str, &str, &[&str])| values.iter().any(|value| owner[*other] == *value);
    let is_scenery = path.starts_with("Fog.") || path.starts_with("Environment.ground.");
    !(switched_off && is_scenery) && CONDITIONS.iter().find(|(field, ..)| *field == path).is_none_or(is_met)
}

/// Whether the component that `path` starts with is better edited in the Timeline or the Character workspace.
pub(super) fn has_own_panel(path: &str) -> bool {
    matches!(path.split('.').next(), Some("CameraTrack" | "Keyframes" | "StateMachine"))
}

/// The materials that an entity and the first of those below it draw with.
fn materials(scene: &Scene, entity: Entity) -> Vec<Handle<Material>> {
    let instances = scene.world().subtree(entity).take(4096).filter_map(|entity| scene.instance(entity));
    instances
        .flat_map(|instance| instance.mesh.primitives.iter().map(|p| p.material.clone()).collect::<Vec<_>>())
        .collect()
}

pub(super) fn draws_something(scene: &Scene, entity: Entity) -> bool {
    scene.world().subtree(entity).take(64).any(|entity| scene.instance(entity).is_some())
}

/// For a text that names one of a known few things, what an empty one means.
pub(super) fn meaning_of_empty(path: &str) -> Option<&'static str> {
    match path {
        "MaterialOverride.material" => Some("All materials"),
        "MaterialVariant.name" => Some("Default"),
        _ => None,
    }
}

/// The things that such a text can name.
pub(super) fn names(scene: &Scene, entity: Entity, path: &str) -> Vec<String> {
    let mut names = if path == "MaterialVariant.name" {
        let model = ModelInstance::root_of(scene.world(), entity).and_then(|root| scene.model_instance(root));
        model.map(|instance| instance.model.variants.clone()).unwrap_or_default()
    } else {
        materials(scene, entity)
            .iter()
            .map(|material| material.name.clone())
            .filter(|name| !name.is_empty())
            .collect()
    };
    names.sort();
    names.dedup();
    names
}

/// The value of an optional field as it is switched on. Overriding a material starts from how it looks now.
pub(super) fn first_value(
    scene: &Scene,
    entity: Option<Entity>,
    path: &str,
    field: &Field,
    schema: &Schema,
) -> Value {
    let material = entity.and_then(|entity| materials(scene, entity).into_iter().next());
    let tidy = |number: f32| (f64::from(number) * 1e5).round() / 1e5;
    let material = material.as_deref().cloned().unwrap_or_default();
    match (path, schema) {
        ("MaterialOverride.base_color", _) => json!(material.base_color.truncate().to_array().map(tidy)),
        ("MaterialOverride.opacity", _) => json!(tidy(material.base_color.w)),
        ("MaterialOverride.metallic", _) => json!(tidy(material.metallic)),
        ("MaterialOverride.roughness", _) => json!(tidy(material.roughness)),
        ("MaterialOverride.emission", _) => json!(tidy(scene.look().exposure.white())),
        ("MaterialOverride.transmission" | "MaterialOverride.clearcoat", _) => json!(1.0),
        (_, Schema::Bool) => json!(true),
        (_, Schema::Vector(length)) if field.color => json!(vec![1.0; *length]),
        (_, Schema::Float) if field.unit == "%" => json!(100.0),
        (_, Schema::Float) if path.ends_with(".fov") => json!(longshot_scene::View::DEFAULT_FOV),
        (_, Schema::Float) if field.range.check(0.0).is_err() => {
            json!(1_f64.clamp(field.range.min, field.range.max))
        }
        _ => schema.default_value(),
    }
}
