//! The hints of the engine's components that have no panel of their own.

use glam::Vec3;
use longshot_ecs::{Entity, Prefab};
use longshot_scene::asset::{Handle, Material};
use longshot_scene::components::{
    Block, Hidden, Locked, MaterialOverride, MaterialVariant, Mesh, Model, ModelNode, Morph, Shape, Skin,
    Transform,
};
use longshot_scene::{ModelInstance, Scene};

use crate::App;
use crate::ui::file_choice::Choice;
use crate::ui::hints::{Hints, Place, Rank};
use crate::ui::icon::Icon;
use crate::ui::theme;

pub(super) fn add_hints(app: &mut App) {
    let block = Hints::<Block>::new(Icon::Block).marks_entities().shows(|block, field| match field {
        "bevel" => block.shape != Shape::Sphere,
        "steps" => block.shape == Shape::Stairs,
        "wall_thickness" | "openings" => block.shape == Shape::Room,
        _ => true,
    });
    let model =
        Hints::<Model>::new(Icon::Model).imported().editor(super::model::draw).file("path", |session| {
            Choice::open("Choose a Model").of("Models", &session.document.formats().import_extensions())
        });
    let material = Hints::<MaterialOverride>::new(Icon::Material)
        .place(Place::Late)
        .choices("material", "All materials", material_names)
        .switched_on(present_look);
    app.add_hints(Hints::<Transform>::new(Icon::Move).place(Place::First))
        .add_hints(Hints::<Prefab>::new(Icon::Prefab).marks_entities_as(Rank::Template, theme::VIOLET))
        .add_hints(Hints::<Hidden>::new(Icon::EyeClosed))
        .add_hints(Hints::<Locked>::new(Icon::Lock))
        .add_hints(block)
        .add_hints(model)
        .add_hints(Hints::<ModelNode>::new(Icon::Component).imported())
        .add_hints(Hints::<Mesh>::new(Icon::Mesh).marks_entities().imported())
        .add_hints(Hints::<Morph>::new(Icon::Mesh).imported())
        .add_hints(Hints::<Skin>::new(Icon::Bone).imported())
        .add_hints(material)
        .add_hints(Hints::<MaterialVariant>::new(Icon::Material).choices("name", "Default", variant_names));
}

/// The materials that an entity and the first of those below it draw with.
fn materials(scene: &Scene, entity: Entity) -> Vec<Handle<Material>> {
    let instances = scene.world().subtree(entity).take(4096).filter_map(|entity| scene.instance(entity));
    instances
        .flat_map(|instance| instance.mesh.primitives.iter().map(|p| p.material.clone()).collect::<Vec<_>>())
        .collect()
}

fn material_names(scene: &Scene, entity: Entity) -> Vec<String> {
    sorted(
        materials(scene, entity)
            .iter()
            .map(|material| material.name.clone())
            .filter(|name| !name.is_empty())
            .collect(),
    )
}

fn variant_names(scene: &Scene, entity: Entity) -> Vec<String> {
    let model = ModelInstance::root_of(scene.world(), entity).and_then(|root| scene.model_instance(root));
    sorted(model.map(|instance| instance.model.variants.clone()).unwrap_or_default())
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names.dedup();
    names
}

/// Overriding a material starts from how it looks.
fn present_look(scene: &Scene, entity: Option<Entity>) -> MaterialOverride {
    let material = entity.and_then(|entity| materials(scene, entity).into_iter().next());
    let material = material.as_deref().cloned().unwrap_or_default();
    let tidy = |number: f32| ((f64::from(number) * 1e5).round() / 1e5) as f32;
    MaterialOverride {
        base_color: Some(Vec3::from(material.base_color.truncate().to_array().map(tidy))),
        opacity: Some(tidy(material.base_color.w)),
        metallic: Some(tidy(material.metallic)),
        roughness: Some(tidy(material.roughness)),
        emission: Some(tidy(scene.look().exposure.white())),
        transmission: Some(1.0),
        clearcoat: Some(1.0),
        ..MaterialOverride::default()
    }
}
