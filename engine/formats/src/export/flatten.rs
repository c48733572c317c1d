//! Turns a scene's entities into the nodes of one model. Templates and hidden things are left out.

use longshot_ecs::Entity;
use longshot_scene::asset::{Model, Node, NodeCamera, NodeLight, NodeLightKind};
use longshot_scene::components::{
    self, AreaLight, DirectionalLight, Hidden, ModelNode, PointLight, SpotLight, Transform,
};
use longshot_scene::{Scene, timeline};
use rustc_hash::FxHashMap;

use super::meshes::Meshes;
use super::motion::Timeline;
use super::{clips, left_out, notes};
use crate::Exporter;
use crate::error::Parsed;
use crate::formats::Lights;

/// The node that each entity became, for those that can move.
pub(super) type Nodes = FxHashMap<Entity, u32>;

pub(super) fn flatten(scene: &Scene, format: &Exporter) -> Parsed<Model> {
    let (mut model, mut nodes, mut instances) = (Model::default(), Nodes::default(), Vec::new());
    let baked = timeline::bake(scene);
    let (scene, materials) =
        baked.as_ref().map_or((scene, &[][..]), |baked| (&baked.start, &baked.materials));
    let (world, mut meshes) = (scene.world(), Meshes::wearing(materials));
    let mut timeline = Timeline::new(baked.as_ref().map(|baked| &baked.film));
    model.materials.extend(materials.iter().map(|own| own.material.clone()));
    model.warnings.extend(baked.iter().flat_map(|baked| baked.warnings.iter().cloned()));
    model.warnings.extend(left_out::warnings(scene, format.name));

    let mut pending: Vec<_> = world.roots().iter().rev().map(|&root| (root, None)).collect();
    while let Some((entity, parent)) = pending.pop() {
        // A hidden joint still moves the skins that are shown.
        let (is_hidden, may_move) = (scene.is_hidden(entity), world.has::<ModelNode>(entity));
        if world.is_template(entity) || is_hidden && !may_move {
            continue;
        }
        let transform = scene.posed(entity).map_or(Transform::IDENTITY, |posed| *posed);
        let mut node = Node { name: world.name(entity).into(), parent, transform, ..Node::default() };
        if !is_hidden {
            node.mesh =
                meshes.of(scene, entity, &mut model).map_err(|cause| cause.within(world.path(entity)))?;
            let is_of_film = baked.as_ref().is_some_and(|baked| baked.camera == Some(entity));
            let aspect =
                is_of_film.then(|| timeline::FilmFormat::of(world, timeline::main_film(world)).aspect());
            let camera = scene
                .node_camera(entity)
                .map(|camera| NodeCamera { aspect: aspect.or(camera.aspect), ..camera });
            node.camera = camera.map(|camera| push(&mut model.cameras, camera));
            let light = light_of(scene, entity, format, &mut model.warnings);
            node.light = light.map(|light| push(&mut model.lights, light));
            // It is hidden only until a clip shows it.
            node.hidden = world.has::<Hidden>(entity);
        }
        timeline.animate(entity, may_move, &mut node, &mut model);
        let index = push(&mut model.nodes, node);
        notes::of_node(scene, entity, index, &mut model);
        if may_move {
            nodes.insert(entity, index);
        }
        if world.has::<components::Model>(entity) {
            instances.extend(scene.model_instance(entity).map(|instance| (instance, index)));
        }
        pending.extend(world.children(entity).iter().rev().map(|&child| (child, Some(index))));
    }
    notes::of_files(scene, &instances, &mut model);
    timeline.finish(&instances, &mut model);
    clips::add(scene, baked.as_ref(), &instances, &nodes, &mut model);
    Ok(model)
}

/// An entity's light, with a warning if the format changes where that goes.
fn light_of(
    scene: &Scene,
    entity: Entity,
    format: &Exporter,
    warnings: &mut Vec<String>,
) -> Option<NodeLight> {
    let (world, mut light) = (scene.world(), scene.node_light(entity)?);
    let is_ball = world.has::<PointLight>(entity) || world.has::<SpotLight>(entity);
    let area =
        scene.posed::<AreaLight>(entity).filter(|_| !is_ball && !world.has::<DirectionalLight>(entity));
    let mut warn = |how, what| {
        warnings.push(format!("{} was exported {how}, since {} has {what}", world.path(entity), format.name))
    };
    match (area, format.lights) {
        (_, Lights::None) => {}
        (Some(area), Lights::AreasToo) => light.kind = NodeLightKind::Area { size: area.size },
        (Some(_), Lights::Punctual) => warn("as a wide spot", "no area lights"),
        (None, _) if is_ball && scene.light_profile(entity).is_some() => warn("without its profile", "none"),
        (None, _) => {}
    }
    Some(light)
}

/// Appends `item` and returns its index.
pub(super) fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
