//! Turns a scene's entities into the nodes of one model. Templates and hidden things are left out.

use glam::DVec3;
use longshot_ecs::{Entity, World};
use longshot_scene::Scene;
use longshot_scene::asset::{Model, Node, NodeCamera, NodeLight, NodeLightKind};
use longshot_scene::components::{
    self, Camera, DirectionalLight, ModelNode, PointLight, SpotLight, Transform,
};
use rustc_hash::FxHashMap;

use super::meshes::Meshes;
use super::motion::{self, Timeline};
use crate::error::Parsed;
use crate::gltf::Zoom;

pub(super) struct Flat {
    pub(super) model: Model,
    pub(super) zooms: Vec<Zoom>,
}

pub(super) fn flatten(scene: &Scene) -> Parsed<Flat> {
    let world = scene.world();
    let (mut model, mut meshes, mut timeline) = (Model::default(), Meshes::default(), Timeline::bake(scene));
    let (mut imported, mut instances) = (FxHashMap::default(), Vec::new());
    let mut pending: Vec<_> = world.roots().iter().rev().map(|&root| (root, None)).collect();
    while let Some((entity, parent)) = pending.pop() {
        // A hidden joint still moves the skins that are shown.
        let (is_hidden, may_move) = (scene.is_hidden(entity), world.has::<ModelNode>(entity));
        if world.is_template(entity) || is_hidden && !may_move {
            continue;
        }
        let transform = world.cloned(entity).unwrap_or(Transform::IDENTITY);
        let mut node = Node { name: world.name(entity).into(), parent, transform, ..Node::default() };
        if !is_hidden {
            node.mesh =
                meshes.of(scene, entity, &mut model).map_err(|cause| cause.within(world.path(entity)))?;
            node.camera = world.get::<Camera>(entity).map(|found| push(&mut model.cameras, camera(&found)));
            node.light = light(world, entity).map(|light| push(&mut model.lights, light));
        }
        timeline.animate(entity, &mut node, &mut model);
        let index = push(&mut model.nodes, node);
        if may_move {
            imported.insert(entity, index);
        }
        if world.has::<components::Model>(entity) {
            instances.push(entity);
        }
        pending.extend(world.children(entity).iter().rev().map(|&child| (child, Some(index))));
    }
    let zooms = timeline.finish(scene, &mut model);
    motion::add_imported(scene, &instances, &imported, &mut model);
    Ok(Flat { model, zooms })
}

/// A node that only moves its children.
pub(super) fn offset_node(name: &str, parent: Option<u32>, offset: DVec3) -> Node {
    Node { name: name.into(), parent, transform: Transform::at(offset), ..Node::default() }
}

/// Appends `item` and returns its index.
pub(super) fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

fn camera(camera: &Camera) -> NodeCamera {
    let orthographic_height = camera.orthographic_height.map(|height| height / camera.zoom);
    NodeCamera { fov: camera.zoomed_fov(), near: camera.near, orthographic_height }
}

fn light(world: &World, entity: Entity) -> Option<NodeLight> {
    let light = |kind, color, intensity, range: f32| NodeLight {
        kind,
        color,
        intensity,
        range: (range > 0.0).then_some(range),
    };
    if let Some(spot) = world.get::<SpotLight>(entity) {
        let kind = NodeLightKind::Spot { inner_angle: spot.beam_angle(), outer_angle: spot.outer_angle };
        return Some(light(kind, spot.color, spot.candela(), spot.range));
    }
    if let Some(point) = world.get::<PointLight>(entity) {
        return Some(light(NodeLightKind::Point, point.color, point.candela(), point.range));
    }
    world
        .get::<DirectionalLight>(entity)
        .map(|sun| light(NodeLightKind::Directional, sun.color, sun.lux, 0.0))
}
