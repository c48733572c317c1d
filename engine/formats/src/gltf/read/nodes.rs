//! Nodes, parsed on all cores straight into their final form, and the cameras and lights that they carry.

use glam::{DMat4, DQuat, DVec3, Vec3};
use longshot_scene::asset::{Handle, Mesh, Model, Node, NodeCamera, NodeLight, NodeLightKind, Owner};
use longshot_scene::components::Transform;
use rayon::prelude::*;

use super::accessor::Accessors;
use super::hierarchy::Places;
use super::schema::{self, Attributes, Int, Note, Root};
use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;
use crate::{limits, transform};

/// Nodes that one thread parses at a time.
const BATCH: usize = 4096;

/// What few nodes have, kept apart so that the many stay small.
pub(super) struct Rare {
    pub(super) node: usize,
    pub(super) children: Vec<Int>,
    weights: Vec<f32>,
    instances: Attributes,
    pub(super) extras: Note,
}

/// The nodes in the file's order, as yet without parents.
pub(super) fn parse(root: &Root, source: &Source) -> Parsed<(Vec<Node>, Vec<Rare>)> {
    let _span = tracing::info_span!("parse nodes").entered();
    check_count(root.nodes.len())?;
    let mut nodes: Vec<Node> = root.nodes.par_iter().map(|_| Node::default()).collect();
    let batches = nodes.chunks_mut(BATCH).zip(root.nodes.chunks(BATCH)).enumerate().collect();
    let rare = source.progress.map(0.15..0.3, batches, |(batch, (nodes, texts))| {
        let mut rare = Vec::new();
        for (index, (node, text)) in (batch * BATCH..).zip(nodes.iter_mut().zip(texts)) {
            let named = |cause: Cause| cause.within(format_args!("node {index}"));
            let mut json: schema::Node =
                serde_json::from_str(text.get()).map_err(|cause| named(unplaced(&cause)))?;
            *node = read(&mut json, root, source).map_err(named)?;
            let schema::Node { children, weights, extensions, extras, .. } = json;
            let instances = extensions.instancing.attributes;
            if !(children.is_empty() && weights.is_empty() && instances.is_empty() && extras.0.is_none()) {
                rare.push(Rare { node: index, children, weights, instances, extras });
            }
        }
        Ok(rare)
    })?;
    Ok((nodes, rare.into_iter().flatten().collect()))
}

/// The message without its line and column, which count from the node and not from the file.
fn unplaced(cause: &serde_json::Error) -> Cause {
    Cause::invalid(cause.to_string().split(" at line ").next().unwrap_or_default())
}

fn check_count(nodes: usize) -> Parsed<()> {
    if nodes > limits::NODES {
        return Err(Cause::TooLarge(format!("{nodes} nodes are past the limit of {}", limits::NODES)));
    }
    Ok(())
}

fn read(json: &mut schema::Node, root: &Root, source: &Source) -> Parsed<Node> {
    let index = |index: Option<Int>, count, kind| index.map(|index| index.below(count, kind)).transpose();
    let transform = match &json.matrix {
        Some(matrix) => {
            let matrix = transform::affine(DMat4::from_cols_array(matrix));
            if transform::has_shear(&matrix) {
                source.warn("a node's matrix has shear, which glTF does not allow; the shear was left out");
            }
            Transform::from_affine(&matrix)
        }
        None => Transform {
            translation: json.translation.map_or(DVec3::ZERO, DVec3::from),
            rotation: json.rotation.map_or(DQuat::IDENTITY, transform::unit_rotation),
            scale: json.scale.map_or(DVec3::ONE, DVec3::from),
        },
    };
    transform::check(&transform)?;
    Ok(Node {
        name: json.name.take().unwrap_or_default(),
        transform,
        mesh: index(json.mesh, root.meshes.len(), "mesh")?,
        skin: index(json.skin, root.skins.len(), "skin")?,
        camera: index(json.camera, root.cameras.len(), "camera")?,
        light: index(json.extensions.light.light, root.extensions.lights.lights.len(), "light")?,
        hidden: json.extensions.visibility.visible == Some(false),
        ..Node::default()
    })
}

/// Gives nodes their own morph weights, and makes a child of each GPU instance.
pub(super) fn apply_rare(
    model: &mut Model,
    rare: &[Rare],
    places: &Places,
    accessors: &Accessors,
) -> Parsed<()> {
    for rare in rare {
        let Some(place) = places.get(Int(rare.node))? else { continue };
        let node = &mut model.nodes[place as usize];
        let Some(mesh) = node.mesh else { continue };
        if !rare.weights.is_empty() {
            let (copy, last) = (model.meshes.len() as u32, Owner::Primitive(mesh, u32::MAX));
            let of_primitives = model.notes.range(Owner::Primitive(mesh, 0)..=last);
            let notes: Vec<_> =
                (model.notes.get_key_value(&Owner::Mesh(mesh)).into_iter().chain(of_primitives))
                    .map(|(owner, notes)| match *owner {
                        Owner::Primitive(_, at) => (Owner::Primitive(copy, at), notes.clone()),
                        _ => (Owner::Mesh(copy), notes.clone()),
                    })
                    .collect();
            model.notes.extend(notes);
            let mesh = &model.meshes[mesh as usize];
            let morph_weights = super::meshes::morph_weights(&rare.weights, mesh.morph_weights.len());
            let posed = Handle::new(Mesh { morph_weights, ..Mesh::clone(mesh) });
            node.mesh = Some(copy);
            model.meshes.push(posed);
        }
        if !rare.instances.is_empty() {
            let transforms = instances(&rare.instances, accessors);
            let transforms =
                transforms.map_err(|cause| cause.within(format_args!("instances of node {}", rare.node)))?;
            let (mesh, skin) = (node.mesh.take(), node.skin.take());
            check_count(model.nodes.len() + transforms.len())?;
            model.nodes.extend(transforms.into_iter().enumerate().map(|(index, transform)| {
                let name = smol_str::format_smolstr!("Instance {index}");
                Node { name, parent: Some(place), transform, mesh, skin, ..Node::default() }
            }));
        }
    }
    Ok(())
}

fn instances(attributes: &Attributes, accessors: &Accessors) -> Parsed<Vec<Transform>> {
    let count = attributes.values().next().map_or(Ok(0), |&any| accessors.get(any).map(|any| any.count.0))?;
    accessors.source.reserve(count, size_of::<Node>())?;
    let read = |name: &str, width| {
        let Some(&index) = attributes.get(name) else { return Ok(Vec::new()) };
        ensure!(accessors.get(index)?.count.0 == count, "its attributes differ in length");
        let values: Vec<f64> = accessors.read_all(index, width)?;
        ensure!(values.iter().all(|value| value.is_finite()), "a {name} is not a finite number");
        Ok(values)
    };
    let (translations, rotations, scales) =
        (read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?);
    let instance = |at| Transform {
        translation: translations.as_chunks().0.get(at).copied().map_or(DVec3::ZERO, DVec3::from_array),
        rotation: rotations.as_chunks().0.get(at).copied().map_or(DQuat::IDENTITY, transform::unit_rotation),
        scale: scales.as_chunks().0.get(at).copied().map_or(DVec3::ONE, DVec3::from_array),
    };
    Ok((0..count).map(instance).collect())
}

pub(super) fn camera(json: &schema::Camera) -> Parsed<NodeCamera> {
    let positive = |number: Option<f64>| number.filter(|number| number.is_finite() && *number > 0.0);
    let (lens, fov, orthographic_height, aspect) = match (&json.perspective, &json.orthographic) {
        (Some(lens), _) => (lens, lens.yfov.to_degrees().clamp(0.01, 179.0), None, lens.aspect_ratio),
        (None, Some(lens)) => {
            let height = (lens.ymag.abs() * 2.0).clamp(1e-9, 1e15);
            (lens, 60.0, Some(height), lens.xmag.map(|xmag| (xmag / lens.ymag).abs()))
        }
        (None, None) => return Err(Cause::invalid("it is neither perspective nor orthographic")),
    };
    let (aspect, far) = (positive(aspect), positive(lens.zfar));
    Ok(NodeCamera { fov, near: lens.znear.max(0.0), orthographic_height, aspect, far })
}

pub(super) fn light(json: &schema::Light) -> Parsed<NodeLight> {
    let kind = match json.r#type.as_str() {
        "directional" => NodeLightKind::Directional,
        "point" => NodeLightKind::Point,
        "spot" => {
            let outer_angle = json.spot.outer_cone_angle.map_or(45.0, f32::to_degrees).clamp(0.01, 90.0);
            let inner_angle = json.spot.inner_cone_angle.to_degrees().clamp(0.0, outer_angle);
            NodeLightKind::Spot { inner_angle, outer_angle }
        }
        other => return Err(Cause::Invalid(format!("`{other}` is not a kind of light"))),
    };
    Ok(NodeLight {
        kind,
        color: json.color.map_or(Vec3::ONE, Vec3::from).clamp(Vec3::ZERO, Vec3::MAX),
        intensity: json.intensity.unwrap_or(1.0).clamp(0.0, f32::MAX),
        range: json.range.filter(|range| *range > 0.0 && range.is_finite()),
    })
}
