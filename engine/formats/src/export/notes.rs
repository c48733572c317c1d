//! Hands on what imported files say that changes nothing that is seen.

use indexmap::{IndexMap, IndexSet};
use longshot_ecs::Entity;
use longshot_scene::asset::{Model, Owner};
use longshot_scene::{ModelInstance, Scene, components};
use serde_json::json;

pub(super) fn copy(source: &Model, from: Owner, model: &mut Model, to: Owner) {
    model.notes.extend(source.notes.get(&from).map(|notes| (to, notes.clone())));
}

/// Those of the node that `entity` came from, and of its camera and light. `index` is the node that it became.
pub(super) fn of_node(scene: &Scene, entity: Entity, index: u32, model: &mut Model) {
    let Some((source, own)) = scene.imported_node(entity) else { return };
    let (from, to) = (&source.nodes.unnamed(own), &model.nodes[index as usize]);
    let camera = from.camera.zip(to.camera).map(|(from, to)| (Owner::Camera(from), Owner::Camera(to)));
    let light = from.light.zip(to.light).map(|(from, to)| (Owner::Light(from), Owner::Light(to)));
    for (from, to) in camera.into_iter().chain(light).chain([(Owner::Node(own), Owner::Node(index))]) {
        copy(source, from, model, to);
    }
}

/// Those of whole files. `instances` come with their nodes, which take them if there are several files.
pub(super) fn of_files(scene: &Scene, instances: &[(ModelInstance, u32)], model: &mut Model) {
    let path = |instance: &ModelInstance| {
        scene.world().cloned::<components::Model>(instance.root).map(|model| model.path)
    };
    let files: IndexMap<_, _> =
        instances.iter().filter_map(|(instance, _)| Some((path(instance)?, &*instance.model))).collect();
    for (path, source) in &files {
        let name = path.path().file_name().unwrap_or_default().to_string_lossy();
        model
            .warnings
            .extend(source.unkept.iter().map(|what| format!("{name}: {what} could not be exported")));
    }
    let owners = [(Owner::File, "file"), (Owner::Asset, "asset"), (Owner::Scene, "scene")];
    if let Some((_, source)) = files.first().filter(|_| files.len() == 1) {
        owners.into_iter().for_each(|(owner, _)| copy(source, owner, model, owner));
        return;
    }
    for (instance, node) in instances {
        for (owner, name) in owners {
            if let Some(extras) = instance.model.notes.get(&owner).and_then(|notes| notes.get("extras")) {
                let notes = model.notes.entry(Owner::Node(*node)).or_default();
                let all = notes.entry("extras").or_insert_with(|| json!({})).as_object_mut();
                all.into_iter().for_each(|all| _ = all.insert(name.into(), extras.clone()));
            }
        }
    }
    let copyrights =
        files.values().filter_map(|source| source.notes.get(&Owner::Asset)?.get("copyright")?.as_str());
    let copyright = Vec::from_iter(copyrights.collect::<IndexSet<_>>()).join("\n");
    if !copyright.is_empty() {
        model.notes.entry(Owner::Asset).or_default().insert("copyright".into(), copyright.into());
    }
}
