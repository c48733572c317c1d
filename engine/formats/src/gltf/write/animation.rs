//! Animations, narrowed to binary32 without breaking glTF's rules for keys.

use longshot_scene::asset::{Animation, Channel, ChannelTarget, Interpolation, Model};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::binary::Binary;
use super::materials::Materials;
use super::nodes;
use crate::gltf::properties::{CAMERA, LIGHT, LIGHTS, VISIBLE};
use crate::transform::unit_rotation;

fn pointer_target(pointer: &str) -> Value {
    json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } })
}

/// `None` if no channel is left. `meshes` gives the written index of each of the model's.
pub(super) fn write(
    animation: &Animation,
    model: &Model,
    meshes: &[Option<u32>],
    materials: &mut Materials,
    binary: &mut Binary,
) -> Option<Value> {
    let (mut channels, mut samplers) = (Vec::new(), Vec::new());
    let (mut moved, mut inputs) = (FxHashSet::default(), FxHashMap::default());
    // Of two channels for one target, the later wins.
    for channel in animation.channels.iter().rev().filter(|channel| !channel.times.is_empty()) {
        let target = target(&channel.target, model, meshes, materials);
        let Some(target) = target.filter(|target| moved.insert(target.to_string())) else { continue };
        let times = times(channel);
        let input = inputs.entry(bytemuck::cast_slice::<_, u32>(&times).to_vec());
        let input = *input.or_insert_with(|| binary.bounded(&times, 1, None));
        let (interpolation, output) = output(channel, binary);
        let sampler = super::push(
            &mut samplers,
            json!({ "input": input, "output": output, "interpolation": interpolation }),
        );
        channels.push(json!({ "sampler": sampler, "target": target }));
    }
    channels.reverse();
    (!channels.is_empty())
        .then(|| json!({ "name": animation.name, "channels": channels, "samplers": samplers }))
}

fn target(
    target: &ChannelTarget,
    model: &Model,
    meshes: &[Option<u32>],
    materials: &mut Materials,
) -> Option<Value> {
    let (node, path) = match *target {
        ChannelTarget::Translation { node } => (node, "translation"),
        ChannelTarget::Rotation { node } => (node, "rotation"),
        ChannelTarget::Scale { node } => (node, "scale"),
        ChannelTarget::MorphWeights { node } => {
            meshes[model.nodes[node as usize].mesh? as usize]?;
            (node, "weights")
        }
        ChannelTarget::MorphWeight { node, target } => {
            meshes[model.nodes[node as usize].mesh? as usize]?;
            return Some(pointer_target(&format!("/nodes/{node}/weights/{target}")));
        }
        ChannelTarget::Visible { node } => return Some(pointer_target(&format!("/nodes/{node}/{VISIBLE}"))),
        // Only what is written can be keyed.
        ChannelTarget::Camera { camera, property } => {
            let (json, (_, name)) = (
                nodes::camera(&model.cameras[camera as usize]),
                CAMERA.iter().find(|(known, _)| *known == property)?,
            );
            let kind = json["type"].as_str()?;
            return json[kind].get(name).map(|_| pointer_target(&format!("/cameras/{camera}/{kind}/{name}")));
        }
        ChannelTarget::Light { light, property } => {
            let (_, path) = LIGHT.iter().find(|(known, _)| *known == property)?;
            nodes::light(&model.lights[light as usize]).pointer(&format!("/{path}"))?;
            return Some(pointer_target(&format!("{LIGHTS}{light}/{path}")));
        }
        ChannelTarget::Material { material, ref property } => {
            let index = materials.index(&model.materials[material as usize]);
            let target = pointer_target(&format!("/materials/{index}/{property}"));
            return materials.expose(index, property).then_some(target);
        }
    };
    Some(json!({ "node": node, "path": path }))
}

/// From zero up, and strictly rising.
fn times(channel: &Channel) -> Vec<f32> {
    let times = &channel.times;
    // A jump is written a rounding error early, so that a frame at its very time falls after it and not within it.
    let early = |time: f64| ((time * (1.0 - f64::from(f32::EPSILON))) as f32).next_down();
    let narrow = |earliest: &mut f32, (key, &time): (usize, &f64)| {
        let narrowed = if times.get(key + 1) == Some(&time) {
            early(time).next_down()
        } else if key > 0 && times[key - 1] == time {
            early(time)
        } else if channel.interpolation == Interpolation::Step && f64::from(time as f32) > time {
            (time as f32).next_down()
        } else {
            time as f32
        };
        let narrowed = earliest.max(narrowed);
        *earliest = narrowed.max(1e-6).next_up();
        Some(narrowed)
    };
    times.iter().enumerate().scan(0.0, narrow).collect()
}

fn output(channel: &Channel, binary: &mut Binary) -> (&'static str, usize) {
    if matches!(channel.target, ChannelTarget::Visible { .. }) {
        let shown: Vec<_> = channel.values.iter().map(|&value| u8::from(value != 0.0)).collect();
        return ("STEP", binary.accessor(&shown, 1, None));
    }
    let parts = if channel.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
    let width = channel.values.len() / channel.times.len() / parts;
    let mut values = channel.values.clone();
    if matches!(channel.target, ChannelTarget::Rotation { .. }) {
        for rotation in values.as_chunks_mut().0.iter_mut().skip(parts / 2).step_by(parts) {
            *rotation = unit_rotation(*rotation).into();
        }
    }
    let (interpolation, values) = match channel.interpolation {
        Interpolation::Step => ("STEP", &values[..]),
        Interpolation::Linear => ("LINEAR", &values[..]),
        Interpolation::CubicSpline if channel.times.len() == 1 => ("STEP", &values[width..2 * width]),
        Interpolation::CubicSpline => ("CUBICSPLINE", &values[..]),
    };
    let width = if matches!(channel.target, ChannelTarget::MorphWeights { .. }) { 1 } else { width };
    (
        interpolation,
        binary.accessor(&values.iter().map(|&value| value as f32).collect::<Vec<_>>(), width, None),
    )
}
