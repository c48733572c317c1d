//! Skins and morph targets as UsdSkel, in which both need a skeleton.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat4, Vec3};
use longshot_scene::asset::{Model, Primitive};
use longshot_scene::components::Transform;
use smol_str::format_smolstr;

use super::keys::{Keyed, Keys, TRANSFORM};
use super::meshes;
use super::tree::{Names, Prim, TIME_CODES_PER_SECOND, floats};
use crate::usd::value::{Token, Value};

/// One skeleton, and the nodes whose meshes it moves.
pub(super) struct Rig {
    /// The node that it goes under: the nearest one above all its joints and wearers.
    pub(super) anchor: Option<u32>,
    /// Nodes, parents first, each with its inverse bind matrix.
    pub(super) joints: Vec<(u32, DAffine3)>,
    /// Where each of the skin's joints is among those.
    places: Vec<i32>,
    pub(super) wearers: Vec<u32>,
    pub(super) path: Token,
}

fn ancestors(model: &Model, node: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(model.nodes[node as usize].parent, |&above| model.nodes[above as usize].parent)
}

fn matrices(all: impl Iterator<Item = DAffine3>) -> Value {
    Value::Doubles(all.flat_map(|matrix| DMat4::from(matrix).to_cols_array()).collect())
}

fn shape_name(node: u32, target: usize) -> Token {
    format_smolstr!("node{node}_shape{target}")
}

/// One for each skin, and one for each mesh that only morphs, with its own node as the joint.
pub(super) fn all(model: &Model) -> Vec<Rig> {
    let mut wearers = BTreeMap::<Result<u32, u32>, Vec<u32>>::new();
    for (index, node) in (0..).zip(&model.nodes) {
        let Some(mesh) = node.mesh.map(|mesh| &model.meshes[mesh as usize]) else { continue };
        let skin = node.skin.filter(|&skin| !model.skins[skin as usize].joints.is_empty());
        if skin.is_some() || !mesh.morph_weights.is_empty() {
            wearers.entry(skin.ok_or(index)).or_default().push(index);
        }
    }
    let rig = |(skin, wearers): (Result<u32, u32>, Vec<u32>)| {
        let listed: Vec<_> = match skin.map(|skin| &model.skins[skin as usize]) {
            Ok(skin) => {
                let unbinds = skin.inverse_binds.iter().copied().chain(std::iter::repeat(DAffine3::IDENTITY));
                skin.joints.iter().copied().zip(unbinds).collect()
            }
            Err(node) => vec![(node, DAffine3::IDENTITY)],
        };
        let mut order: Vec<_> = (0..listed.len()).collect();
        order.sort_by_key(|&at| listed[at].0);
        let mut places = vec![0; order.len()];
        (0..).zip(&order).for_each(|(place, &at)| places[at] = place);
        let members = || listed.iter().map(|&(joint, _)| joint).chain(wearers.iter().copied());
        let is_common =
            |&above: &u32| members().all(|member| ancestors(model, member).any(|own| own == above));
        let anchor = ancestors(model, listed[order[0]].0).find(is_common);
        Rig {
            anchor,
            joints: order.into_iter().map(|at| listed[at]).collect(),
            places,
            wearers,
            path: Token::default(),
        }
    };
    wearers.into_iter().map(rig).collect()
}

impl Rig {
    /// The skeleton, with its animation inside it.
    pub(super) fn prim(&self, model: &Model, keys: &Keys) -> Prim {
        // For each joint, its path and the nodes from it up to its parent joint.
        let (mut paths, mut chains, mut names) = (Vec::<Token>::new(), Vec::new(), Names::default());
        for &(joint, _) in &self.joints {
            let place = |node| self.joints.binary_search_by_key(&node, |&(joint, _)| joint).ok();
            let above = || ancestors(model, joint).take_while(|&node| Some(node) != self.anchor);
            let name = names.claim(&model.nodes[joint as usize].name);
            paths.push(
                above()
                    .find_map(place)
                    .map_or(name.clone(), |parent| format_smolstr!("{}/{name}", paths[parent])),
            );
            chains.push(Vec::from_iter(
                [joint].into_iter().chain(above().take_while(|&node| place(node).is_none())),
            ));
        }
        let pose = |time| -> Vec<Transform> {
            let own = |&node: &u32| keys.transform(node, time, model.nodes[node as usize].transform);
            let local = |chain: &Vec<u32>| match &chain[..] {
                [only] => own(only),
                _ => Transform::from_affine(
                    &chain
                        .iter()
                        .rev()
                        .map(|node| own(node).to_affine())
                        .fold(DAffine3::IDENTITY, |a, b| a * b),
                ),
            };
            chains.iter().map(local).collect()
        };
        let bind = |&(_, unbind): &(u32, DAffine3)| {
            Some(unbind.inverse()).filter(DAffine3::is_finite).unwrap_or_default()
        };
        let mut skeleton = Prim::new("Skeleton", self.path.rsplit('/').next().unwrap_or_default());
        skeleton.schemas.push("SkelBindingAPI");
        skeleton.set_uniform("token[]", "joints", Value::Words(paths.clone()));
        skeleton.set_uniform("matrix4d[]", "bindTransforms", matrices(self.joints.iter().map(bind)));
        skeleton.set_uniform(
            "matrix4d[]",
            "restTransforms",
            matrices(pose(None).iter().map(Transform::to_affine)),
        );
        skeleton.relate("skel:animationSource", vec![format_smolstr!("{}/Animation", self.path)]);

        let mut animation = Prim::new("SkelAnimation", "Animation");
        let times =
            keys.times(chains.iter().flatten().flat_map(|&node| TRANSFORM.map(|keyed| (node, keyed))));
        // Its scales have half precision, so a skeleton that stands still is better off without.
        if !times.is_empty() {
            let poses: Vec<_> =
                times.iter().map(|&time| (time * TIME_CODES_PER_SECOND, pose(Some(time)))).collect();
            animation.set_uniform("token[]", "joints", Value::Words(paths));
            let mut part = |kind, name: &str, part: fn(&Transform) -> Vec<f32>| {
                let value = |pose: &[Transform]| Value::Floats(pose.iter().flat_map(part).collect());
                animation.set(kind, name, value(&pose(None))).samples =
                    poses.iter().map(|(time, pose)| (*time, value(pose))).collect();
            };
            part("float3[]", "translations", |own| own.translation.as_vec3().to_array().into());
            part("quatf[]", "rotations", |own| own.rotation.as_quat().to_array().into());
            part("half3[]", "scales", |own| own.scale.as_vec3().to_array().into());
        }
        self.add_weights(&mut animation, model, keys);
        skeleton.children.push(animation);
        skeleton
    }

    fn add_weights(&self, animation: &mut Prim, model: &Model, keys: &Keys) {
        let rest = |node: u32| {
            model.nodes[node as usize].mesh.map_or(&[][..], |mesh| &model.meshes[mesh as usize].morph_weights)
        };
        let targets =
            || self.wearers.iter().flat_map(|&node| (0..rest(node).len()).map(move |target| (node, target)));
        if targets().next().is_none() {
            return;
        }
        let of_node = |node: u32, time| {
            let mut weights: Vec<_> = rest(node).iter().copied().map(f64::from).collect();
            keys.read((node, Keyed::Weights), time, &mut weights);
            for (target, weight) in (0..).zip(weights.chunks_mut(1)) {
                keys.read((node, Keyed::Weight(target)), time, weight);
            }
            weights.into_iter().map(|weight| weight as f32)
        };
        let weights =
            |time| Value::Floats(self.wearers.iter().flat_map(|&node| of_node(node, time)).collect());
        let each = targets().map(|(node, target)| (node, Keyed::Weight(target as u32)));
        let samples =
            keys.samples(each.chain(self.wearers.iter().map(|&node| (node, Keyed::Weights))), weights);
        let names = targets().map(|(node, target)| shape_name(node, target)).collect();
        animation.set_uniform("token[]", "blendShapes", Value::Words(names));
        animation.set("float[]", "blendShapeWeights", weights(None)).samples = samples;
    }

    /// Binds the prim at `path`, which was made of one of the primitives of `node`.
    pub(super) fn bind(&self, prim: &mut Prim, path: &str, node: u32, primitive: &Primitive, model: &Model) {
        let (own, geometry, vertices) =
            (&model.nodes[node as usize], &primitive.geometry, meshes::vertices(primitive));
        prim.schemas.push("SkelBindingAPI");
        prim.relate("skel:skeleton", vec![self.path.clone()]);
        if own.skin.is_some() && !geometry.joints.is_empty() {
            let rounds = |vertex| (vertex..geometry.joints.len()).step_by(geometry.positions.len());
            let slots = || vertices.iter().flat_map(|&vertex| rounds(vertex));
            let place = |joint: u16| self.places.get(usize::from(joint)).copied().unwrap_or(0);
            let joints = Value::Ints(slots().flat_map(|at| geometry.joints[at].map(place)).collect());
            let weights = Value::Floats(slots().flat_map(|at| geometry.weights[at].to_array()).collect());
            for (kind, name, value) in
                [("int[]", "jointIndices", joints), ("float[]", "jointWeights", weights)]
            {
                let primvar = prim.set(kind, format!("primvars:skel:{name}"), value);
                (primvar.interpolation, primvar.element_size) =
                    (Some("vertex"), Some(4 * rounds(0).len() as i32));
            }
        }

        let Some(mesh) = own.mesh.map(|mesh| &model.meshes[mesh as usize]) else { return };
        let (mut names, mut shapes, mut targets) = (Names::default(), Vec::new(), Vec::new());
        for (index, target) in geometry.morph_targets.iter().enumerate().take(mesh.morph_weights.len()) {
            let mut shape = Prim::new(
                "BlendShape",
                names.claim(mesh.morph_names.get(index).map_or("Shape", String::as_str)),
            );
            let gathered = |list: &[Vec3]| {
                floats(&Vec::from_iter(
                    vertices.iter().map(|&vertex| list.get(vertex).copied().unwrap_or_default()),
                ))
            };
            shape.set_uniform("vector3f[]", "offsets", gathered(&target.positions));
            shape.set_uniform("vector3f[]", "normalOffsets", gathered(&target.normals));
            shapes.push(shape_name(node, index));
            targets.push(format_smolstr!("{path}/{}", shape.name));
            prim.children.push(shape);
        }
        if !shapes.is_empty() {
            prim.set_uniform("token[]", "skel:blendShapes", Value::Words(shapes));
            prim.relate("skel:blendShapeTargets", targets);
        }
    }
}
