//! Turns a scene's entities into the nodes of one model. Templates and hidden things are left out.

use longshot_ecs::Entity;
use longshot_scene::asset::{Model, Node, NodeCamera};
use longshot_scene::components::{
    self, DirectionalLight, Hidden, ModelNode, PointLight, SpotLight, Transform,
};
use longshot_scene::{Scene, timeline};
use rustc_hash::FxHashMap;

use super::meshes::Meshes;
use super::motion::Timeline;
use super::{clips, left_out, notes};
use crate::error::Parsed;

/// The node that each entity became, for those that can move.
pub(super) type Nodes = FxHashMap<Entity, u32>;

pub(super) fn flatten(scene: &Scene) -> Parsed<Model> {
    let (mut model, mut nodes, mut instances) = (Model::default(), Nodes::default(), Vec::new());
    let baked = timeline::bake(scene);
    let (scene, materials) =
        baked.as_ref().map_or((scene, &[][..]), |baked| (&baked.start, &baked.materials));
    let (world, mut meshes) = (scene.world(), Meshes::wearing(materials));
    let mut timeline = Timeline::new(baked.as_ref().map(|baked| &baked.film));
    model.materials.extend(materials.iter().map(|own| own.material.clone()));
    model.warnings.extend(baked.iter().flat_map(|baked| baked.warnings.iter().cloned()));
    model.warnings.extend(left_out::warnings(scene));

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
            node.light = scene.node_light(entity).map(|light| push(&mut model.lights, light));
            model.warnings.extend(node.light.and_then(|_| lost_of_light(scene, entity)));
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

/// What glTF has no place for, if that changes where the light goes.
fn lost_of_light(scene: &Scene, entity: Entity) -> Option<String> {
    let world = scene.world();
    let is_ball = world.has::<PointLight>(entity) || world.has::<SpotLight>(entity);
    if is_ball && scene.light_profile(entity).is_some() {
        return Some(format!("{} was exported without its profile, since glTF has none", world.path(entity)));
    }
    let is_area = !is_ball && !world.has::<DirectionalLight>(entity);
    is_area
        .then(|| format!("{} was exported as a wide spot, since glTF has no area lights", world.path(entity)))
}

/// Appends `item` and returns its index.
pub(super) fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
