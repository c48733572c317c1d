//! Animations, narrowed to binary32 without breaking glTF's rules for keys.

use longshot_scene::asset::{Animation, Channel, ChannelTarget, Interpolation, Model};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::binary::Binary;
use super::materials::Materials;
use crate::transform::unit_rotation;

/// A camera's keyed field of view, which a [`Model`] has no channel for.
pub(crate) struct Zoom {
    pub(crate) camera: u32,
    pub(crate) times: Vec<f64>,
    /// Vertical, in degrees.
    pub(crate) fovs: Vec<f64>,
}

impl Zoom {
    pub(super) fn add_to(&self, animation: &mut Value, binary: &mut Binary) {
        let radians: Vec<_> = self.fovs.iter().map(|fov| fov.to_radians() as f32).collect();
        let sampler = json!({ "input": binary.bounded(&times(&self.times), 1, None), "output": binary.accessor(&radians, 1, None) });
        let sampler = animation["samplers"].as_array_mut().map(|samplers| super::push(samplers, sampler));
        let target = pointer_target(&format!("/cameras/{}/perspective/yfov", self.camera));
        if let Some(channels) = animation["channels"].as_array_mut() {
            channels.push(json!({ "sampler": sampler, "target": target }));
        }
    }
}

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
        let times = times(&channel.times);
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
        ChannelTarget::Material { material, ref property } => {
            let index = materials.index(&model.materials[material as usize]);
            let target = pointer_target(&format!("/materials/{index}/{property}"));
            return materials.expose(index, property).then_some(target);
        }
    };
    Some(json!({ "node": node, "path": path }))
}

/// From zero up, and strictly rising.
fn times(times: &[f64]) -> Vec<f32> {
    let narrow = |earliest: &mut f32, &time: &f64| {
        let time = earliest.max(time as f32);
        *earliest = time.max(1e-6).next_up();
        Some(time)
    };
    times.iter().scan(0.0, narrow).collect()
}

fn output(channel: &Channel, binary: &mut Binary) -> (&'static str, usize) {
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
