//! Skins and animations.

use glam::{DAffine3, DMat4};
use longshot_scene::asset::{Animation, Channel, ChannelTarget, Interpolation, LightProperty, Model, Skin};
use rustc_hash::FxHashSet;

use super::accessor::Accessors;
use super::hierarchy::Places;
use super::schema::{self, Int};
use crate::error::{Cause, Parsed, ensure};
use crate::gltf::properties::{CAMERA, LIGHT, LIGHTS, VISIBLE};
use crate::transform;

pub(super) fn skin(json: &schema::Skin, accessors: &Accessors, places: &Places) -> Parsed<Skin> {
    let joints = json.joints.iter().map(|&joint| places.get(joint)).collect::<Parsed<Option<Vec<_>>>>()?;
    // Only a skin that nothing in the scene uses has joints outside it.
    let Some(joints) = joints else { return Ok(Skin::default()) };
    let Some(matrices) = json.inverse_bind_matrices else {
        return Ok(Skin { inverse_binds: vec![DAffine3::IDENTITY; joints.len()], joints });
    };
    let numbers = accessors.read_all::<f64>(matrices, 16)?;
    let matrices = numbers.as_chunks().0.iter().take(joints.len());
    let inverse_binds: Vec<_> =
        matrices.map(|matrix| transform::affine(DMat4::from_cols_array(matrix))).collect();
    ensure!(inverse_binds.len() == joints.len(), "it has fewer inverse bind matrices than joints");
    ensure!(inverse_binds.iter().all(DAffine3::is_finite), "an inverse bind matrix is not finite");
    Ok(Skin { joints, inverse_binds })
}

/// Makes sure that skinned vertices name joints that exist, and drops skins that deform nothing.
pub(super) fn check_skinned_nodes(model: &mut Model) -> Parsed<()> {
    let mut checked = FxHashSet::default();
    for node in model.nodes.iter_mut().filter(|node| node.skin.is_some()) {
        let primitives = node.mesh.map_or(&[][..], |mesh| &model.meshes[mesh as usize].primitives);
        node.skin =
            node.skin.filter(|_| primitives.iter().any(|primitive| !primitive.geometry.joints.is_empty()));
        let Some(skin) = node.skin.filter(|&skin| checked.insert((node.mesh, skin))) else { continue };
        let count = model.skins[skin as usize].joints.len();
        let used = primitives.iter().flat_map(|primitive| primitive.geometry.joints.as_flattened());
        let last = used.max().copied().unwrap_or_default();
        ensure!(usize::from(last) < count, "a vertex uses joint {last} of skin {skin}, which has {count}");
    }
    Ok(())
}

pub(super) fn read(
    json: &schema::Animation,
    accessors: &Accessors,
    places: &Places,
    model: &Model,
) -> Parsed<Animation> {
    let channels = super::numbered("channel", &json.channels, |channel| {
        let sampler = channel.sampler.of(&json.samplers, "sampler")?;
        let target = target(&channel.target, accessors, places, model)?;
        target.map_or(Ok(None), |target| keys(sampler, target, accessors, model))
    })?;
    Ok(Animation {
        name: json.name.clone().unwrap_or_default(),
        channels: channels.into_iter().flatten().collect(),
    })
}

/// `None` if the channel moves nothing that is in the model.
fn target(
    json: &schema::Target,
    accessors: &Accessors,
    places: &Places,
    model: &Model,
) -> Parsed<Option<ChannelTarget>> {
    let pointer = &json.extensions.pointer.pointer;
    let below = |list: &str| {
        let (index, rest) = pointer.strip_prefix(list)?.split_once('/')?;
        Some((Int(index.parse().ok()?), rest))
    };
    let target = if let Some((material, property)) = below("/materials/") {
        let material = material.below(model.materials.len(), "material")?;
        let can_move = !model.materials[material as usize].keyable_numbers(property).is_empty();
        can_move.then(|| ChannelTarget::Material { material, property: property.to_owned() })
    } else if let Some((camera, path)) = below("/cameras/") {
        let camera = camera.below(model.cameras.len(), "camera")?;
        let is_flat = model.cameras[camera as usize].orthographic_height.is_some();
        let name = path.strip_prefix(if is_flat { "orthographic/" } else { "perspective/" });
        let found = CAMERA.iter().find(|(_, known)| name == Some(known));
        found.map(|&(property, _)| ChannelTarget::Camera { camera, property })
    } else if let Some((light, path)) = below(LIGHTS) {
        let light = light.below(model.lights.len(), "light")?;
        let found = LIGHT.iter().find(|(_, known)| path == *known);
        found.map(|&(property, _)| ChannelTarget::Light { light, property })
    } else if let Some((node, path)) = below("/nodes/").or(json.node.map(|node| (node, json.path.as_str()))) {
        let Some(node) = places.get(node)? else { return Ok(None) };
        match path {
            "translation" => Some(ChannelTarget::Translation { node }),
            "rotation" => Some(ChannelTarget::Rotation { node }),
            "scale" => Some(ChannelTarget::Scale { node }),
            "weights" => {
                return Ok((morph_count(model, node) > 0).then_some(ChannelTarget::MorphWeights { node }));
            }
            VISIBLE => Some(ChannelTarget::Visible { node }),
            _ => (path.strip_prefix("weights/").and_then(|target| target.parse().ok()))
                .filter(|&target| (target as usize) < morph_count(model, node))
                .map(|target| ChannelTarget::MorphWeight { node, target }),
        }
    } else if pointer.is_empty() {
        return Ok(None);
    } else {
        None
    };
    if target.is_none() {
        let what = if pointer.is_empty() { format!("a node's {}", json.path) } else { pointer.clone() };
        accessors.source.warn(format!("the animation of {what} is not supported and was ignored"));
    }
    Ok(target)
}

fn morph_count(model: &Model, node: u32) -> usize {
    model.nodes[node as usize].mesh.map_or(0, |mesh| model.meshes[mesh as usize].morph_weights.len())
}

/// `None` if the keys do not fit their target.
fn keys(
    json: &schema::AnimationSampler,
    target: ChannelTarget,
    accessors: &Accessors,
    model: &Model,
) -> Parsed<Option<Channel>> {
    let (interpolation, parts) = match json.interpolation.as_str() {
        "" | "LINEAR" => (Interpolation::Linear, 1),
        "STEP" => (Interpolation::Step, 1),
        "CUBICSPLINE" => (Interpolation::CubicSpline, 3),
        other => return Err(Cause::Invalid(format!("`{other}` is not an interpolation"))),
    };
    let output = accessors.get(json.output)?;
    let width = match target {
        ChannelTarget::Translation { .. } | ChannelTarget::Scale { .. } => 3,
        ChannelTarget::Rotation { .. } => 4,
        ChannelTarget::MorphWeights { node } => morph_count(model, node),
        ChannelTarget::Material { .. } => output.width()?,
        ChannelTarget::Light { property: LightProperty::Color, .. } => 3,
        _ => 1,
    };
    let times: Vec<f64> = accessors.read_all(json.input, 1)?;
    let values: Vec<f64> = accessors.read(json.output, 0..output.count.0)?;
    ensure!(!times.is_empty(), "it has no keys");
    ensure!(times.iter().chain(&values).all(|number| number.is_finite()), "a key is not a finite number");
    ensure!(times.is_sorted(), "its times do not rise");
    let (found, needed) = (values.len(), times.len() * width * parts);
    ensure!(found == needed, "it has {found} values where its keys need {needed}");
    if let ChannelTarget::Material { material, property } = &target
        && model.materials[*material as usize].keyable_numbers(property).len() != width
    {
        let what = format!("/materials/{material}/{property}");
        accessors.source.warn(format!("the animation of {what} has keys of {width} numbers and was ignored"));
        return Ok(None);
    }
    if matches!(target, ChannelTarget::Visible { .. }) {
        // Any number but 0 is true, and there is nothing in between.
        let values =
            values.iter().skip(parts / 2).step_by(parts).map(|&value| f64::from(value != 0.0)).collect();
        return Ok(Some(Channel { target, interpolation: Interpolation::Step, times, values }));
    }
    Ok(Some(Channel { target, interpolation, times, values }))
}
