//! The FBX hierarchy, with the meshes, skins, cameras and lights on it.

use glam::{DAffine3, DVec3, Vec3};
use longshot_scene::asset::{
    Handle, Material, Mesh, Model, Node, NodeCamera, NodeLight, NodeLightKind, Primitive, Skin,
};
use longshot_scene::components::Transform;
use rustc_hash::FxHashMap;

use super::mesh::{self, Shape};
use super::{affine, rotation, vector};
use crate::error::{Parsed, ensure};
use crate::{classic, transform};

/// The name of a node that only offsets its parent's mesh.
pub(super) const GEOMETRY: &str = "Mesh offset";

/// Where an FBX node went in the model.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) node: u32,
    /// The node that draws its mesh: itself, or a child if the mesh was recentred.
    pub(super) drawn_by: u32,
}

/// Returns the place of each of the scene's nodes. The root has one only if it is more than a container.
pub(super) fn read_all(
    scene: &ufbx::Scene,
    shapes: &[Shape],
    model: &mut Model,
) -> Parsed<Vec<Option<Place>>> {
    let mut places = vec![None; scene.nodes.len()];
    let mut meshes = FxHashMap::default();
    let defaults = [false, true].map(classic::default_material);
    let mut pending = vec![(&*scene.root_node, None)];
    while let Some((fbx, parent)) = pending.pop() {
        let mut node = read(fbx, parent, scene, model)
            .map_err(|cause| cause.within(format_args!("node {}", fbx.element.name)))?;
        let is_container = fbx.is_root && node.transform == Transform::IDENTITY && fbx.mesh.is_none();
        let index = (!is_container).then_some(model.nodes.len() as u32);
        pending.extend(fbx.children.iter().rev().map(|child| (&**child, index)));
        let Some(index) = index else { continue };

        if let Some(mesh) = &fbx.mesh {
            let shape = &shapes[mesh.element.typed_id as usize];
            if shape.origin != DVec3::ZERO {
                let offset = Node {
                    name: GEOMETRY.into(),
                    parent: Some(index),
                    transform: Transform::at(shape.origin),
                    ..Node::default()
                };
                model.nodes.push(std::mem::replace(&mut node, offset));
            }
            let worn: Vec<_> =
                fbx.materials.iter().map(|material| material.element.typed_id as usize).collect();
            node.mesh = Some(*meshes.entry((mesh.element.typed_id, worn)).or_insert_with_key(|(_, worn)| {
                let material = |slot| worn.get(slot).map(|&material: &usize| &model.materials[material]);
                let default = &defaults[usize::from(mesh.vertex_color.exists)];
                model.meshes.push(dress(mesh, shape, |slot| material(slot).unwrap_or(default).clone()));
                model.meshes.len() as u32 - 1
            }));
        }
        places[fbx.element.typed_id as usize] =
            Some(Place { node: index, drawn_by: model.nodes.len() as u32 });
        model.nodes.push(node);
    }
    for (fbx, place) in scene.nodes.iter().zip(&places) {
        if let Some((mesh, place)) = fbx.mesh.as_ref().zip(*place) {
            bind(mesh, place, shapes[mesh.element.typed_id as usize].origin, &places, model)?;
        }
    }
    Ok(places)
}

fn read(fbx: &ufbx::Node, parent: Option<u32>, scene: &ufbx::Scene, model: &mut Model) -> Parsed<Node> {
    let local = &fbx.local_transform;
    let transform = Transform {
        translation: vector(local.translation),
        rotation: rotation(local.rotation),
        scale: vector(local.scale),
    };
    transform::check(&transform)?;
    let mut node = Node { name: (*fbx.element.name).into(), parent, transform, ..Node::default() };
    if let Some(camera) = fbx.camera.as_ref().and_then(|fbx| camera(fbx, scene)) {
        node.camera = Some(model.cameras.len() as u32);
        model.cameras.push(camera);
    }
    if let Some(light) = fbx.light.as_ref().and_then(|fbx| light(fbx, scene)) {
        node.light = Some(model.lights.len() as u32);
        model.lights.push(light);
    }
    Ok(node)
}

fn dress(mesh: &ufbx::Mesh, shape: &Shape, material: impl Fn(usize) -> Handle<Material>) -> Handle<Mesh> {
    let weight =
        |channel: &ufbx::BlendChannel| Some(channel.weight as f32).filter(|weight| weight.is_finite());
    Handle::new(Mesh {
        name: mesh.element.name.to_string(),
        primitives: shape
            .parts
            .iter()
            .map(|(slot, geometry)| Primitive::new(geometry.clone(), material(*slot)))
            .collect(),
        morph_weights: mesh::blend_channels(mesh).map(|channel| weight(channel).unwrap_or(0.0)).collect(),
        morph_names: mesh::blend_channels(mesh).map(|channel| channel.element.name.to_string()).collect(),
    })
}

/// Gives a skinned node its joints, and itself as the last one, for the vertices that have no weight.
fn bind(
    mesh: &ufbx::Mesh,
    place: Place,
    origin: DVec3,
    places: &[Option<Place>],
    model: &mut Model,
) -> Parsed<()> {
    let Some(deformer) = mesh::skin(mesh) else { return Ok(()) };
    let joints = deformer.clusters.iter().map(|cluster| {
        let bone = cluster.bone_node.as_ref().and_then(|bone| places[bone.element.typed_id as usize]);
        bone.map(|bone| (bone.node, affine(&cluster.geometry_to_bone) * DAffine3::from_translation(origin)))
    });
    let (joints, inverse_binds): (_, Vec<_>) =
        joints.chain([None]).map(|joint| joint.unwrap_or((place.drawn_by, DAffine3::IDENTITY))).unzip();
    ensure!(inverse_binds.iter().all(DAffine3::is_finite), "a skin has a bind pose that is not finite");
    model.nodes[place.drawn_by as usize].skin = Some(model.skins.len() as u32);
    model.skins.push(Skin { joints, inverse_binds });
    Ok(())
}

fn camera(fbx: &ufbx::Camera, scene: &ufbx::Scene) -> Option<NodeCamera> {
    let is_orthographic = fbx.projection_mode == ufbx::ProjectionMode::Orthographic;
    let (fov, height) = (fbx.field_of_view_deg.y, fbx.orthographic_size.y);
    (fov.is_finite() && height.is_finite() && fbx.near_plane.is_finite()).then(|| NodeCamera {
        fov: if is_orthographic { 60.0 } else { fov.clamp(0.01, 179.0) },
        near: (fbx.near_plane * scene.metadata.root_scale).max(0.0),
        orthographic_height: is_orthographic.then(|| (height * scene.metadata.root_scale).max(1e-9)),
        aspect: Some(fbx.aspect_ratio).filter(|aspect| aspect.is_finite() && *aspect > 0.0),
        far: Some(fbx.far_plane * scene.metadata.root_scale).filter(|far| far.is_finite() && *far > 0.0),
    })
}

/// FBX gives light no unit. An intensity of 100 is taken as 1 lux or 1 candela; Blender's are watts.
pub(super) fn light_unit(fbx: &ufbx::Light, scene: &ufbx::Scene) -> f64 {
    let is_watts =
        fbx.type_ != ufbx::LightType::Directional && scene.metadata.exporter == ufbx::Exporter::BlenderBinary;
    if is_watts { 0.25 / std::f64::consts::PI } else { 1.0 }
}

fn light(fbx: &ufbx::Light, scene: &ufbx::Scene) -> Option<NodeLight> {
    let half = |angle: f64| Some(angle as f32 / 2.0).filter(|angle| angle.is_finite()).unwrap_or(45.0);
    let outer_angle = half(fbx.outer_angle).clamp(0.01, 90.0);
    let kind = match fbx.type_ {
        ufbx::LightType::Directional => NodeLightKind::Directional,
        ufbx::LightType::Spot => {
            NodeLightKind::Spot { inner_angle: half(fbx.inner_angle).clamp(0.0, outer_angle), outer_angle }
        }
        _ => NodeLightKind::Point,
    };
    let intensity = (fbx.intensity * light_unit(fbx, scene)) as f32;
    let color = vector(fbx.color).as_vec3().max(Vec3::ZERO);
    let shines = fbx.cast_light && intensity.is_finite() && color.is_finite();
    shines.then_some(NodeLight { kind, color, intensity: intensity.max(0.0), range: None })
}
