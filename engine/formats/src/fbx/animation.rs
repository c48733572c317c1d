//! FBX takes, baked to linear keys: their Euler curves, layers and pivots have no direct equivalent.

use longshot_scene::asset::{Animation, Channel, ChannelTarget, Interpolation, Model};
use rustc_hash::FxHashMap;

use super::aim::Aim;
use super::nodes::Place;
use super::visibility::VISIBILITY;
use super::{controls, mesh, range, rotation, vector};
use crate::error::{Parsed, ensure};
use crate::sampling::filled_in;
use crate::source::Source;

/// `None` for a take that animates nothing; modellers write one into every file.
pub(super) fn read(
    scene: &ufbx::Scene,
    take: &ufbx::AnimStack,
    places: &[Option<Place>],
    aims: &[Aim],
    model: &Model,
    file_length: usize,
    source: &Source,
) -> Parsed<Option<Animation>> {
    let _span = tracing::info_span!("bake take").entered();
    let options = ufbx::BakeOpts {
        temp_allocator: super::allocator(file_length),
        result_allocator: super::allocator(file_length),
        key_reduction_enabled: true,
        key_reduction_rotation: true,
        // A step is kept as two keys this far apart, which still differ as the binary32 times of an export.
        step_handling: ufbx::BakeStepHandling::CustomDuration,
        step_custom_duration: 1e-4,
        step_custom_epsilon: 1e-6,
        ..ufbx::BakeOpts::default()
    };
    let baked = ufbx::bake_anim(scene, &take.anim, options).map_err(|error| super::cause(&error))?;

    let mut channels = Vec::new();
    let moving: FxHashMap<_, _> = baked.nodes.iter().map(|keys| (keys.typed_id, keys)).collect();
    let aims: FxHashMap<_, _> = aims.iter().map(|aim| (aim.node.element.typed_id, aim)).collect();
    for keys in &baked.nodes {
        let Some(Place { node, .. }) = places[keys.typed_id as usize] else { continue };
        let vectors = |keys: &[ufbx::BakedVec3]| {
            keys.iter().map(|key| (key.time, vector(key.value).to_array())).collect::<Vec<_>>()
        };
        let rotations = keys.rotation_keys.iter().map(|key| (key.time, rotation(key.value).to_array()));
        channels.push(channel(ChannelTarget::Translation { node }, vectors(&keys.translation_keys)));
        if !aims.contains_key(&keys.typed_id) {
            channels.push(channel(ChannelTarget::Rotation { node }, rotations));
        }
        channels.push(channel(ChannelTarget::Scale { node }, vectors(&keys.scale_keys)));
    }
    let properties = |element: u32| {
        let found = baked.elements.binary_search_by_key(&element, |keys| keys.element_id);
        found.map_or(&[][..], |index| &baked.elements[index].props)
    };
    let keys_of = |element: &ufbx::Element, name: &str| {
        let found = properties(element.element_id).iter().find(|property| property.name == name);
        found.map_or(&[][..], |property| &property.keys)
    };
    for (fbx, place) in scene.nodes.iter().zip(places) {
        let Some(Place { node, .. }) = *place else { continue };
        let shown = keys_of(&fbx.element, VISIBILITY);
        if shown.iter().any(|key| controls::is_shown(key) != fbx.visible) {
            channels.push(controls::visibility(node, shown));
        }
        let own = &model.nodes[node as usize];
        if let Some(camera) = &fbx.camera {
            channels.extend(controls::zoom(camera, own, properties(camera.element.element_id), source)?);
        }
        if let Some((light, index)) = fbx.light.as_ref().zip(own.light) {
            let keyed = properties(light.element.element_id).iter();
            channels.extend(keyed.filter_map(|keyed| controls::lamp(scene, light, index, keyed)));
        }
        if let Some(aim) = aims.get(&fbx.element.typed_id) {
            let movers = aim.movers().filter_map(|mover| moving.get(&mover.element.typed_id));
            let rolls = fbx.camera.iter().flat_map(|camera| keys_of(&camera.element, "Roll"));
            let times = movers.flat_map(|keys| key_times(keys)).chain(rolls.map(|key| key.time));
            let times = filled_in(times.collect(), source)?.into_iter();
            let turns = times.map(|time| (time, aim.rotation(Some((&take.anim, time))).to_array()));
            channels.push(channel(ChannelTarget::Rotation { node }, turns));
        }
    }
    for keys in &baked.elements {
        controls::warn_of_unread(&scene.elements[keys.element_id as usize], &keys.props, source);
    }
    let percents = baked.elements.iter().filter_map(|element| {
        Some((
            element.element_id,
            &*element.props.iter().find(|property| property.name == "DeformPercent")?.keys,
        ))
    });
    let percents: FxHashMap<_, _> = percents.collect();
    for (fbx, place) in scene.nodes.iter().zip(places) {
        if let Some((mesh, place)) = fbx.mesh.as_ref().zip(*place) {
            channels.push(morph_channel(mesh, place.drawn_by, &percents));
        }
    }

    channels.retain(|channel| !channel.times.is_empty());
    let mut numbers = channels.iter().flat_map(|channel| channel.times.iter().chain(&channel.values));
    ensure!(numbers.all(|number| number.is_finite()), "a key is not a finite number");
    if take.time_begin < take.time_end {
        channels.iter_mut().for_each(|channel| range::cut(channel, &(take.time_begin..take.time_end)));
    }
    Ok((!channels.is_empty()).then(|| Animation { name: take.element.name.to_string(), channels }))
}

pub(super) fn channel<V: IntoIterator<Item = f64>>(
    target: ChannelTarget,
    keys: impl IntoIterator<Item = (f64, V)>,
) -> Channel {
    let mut channel =
        Channel { target, interpolation: Interpolation::Linear, times: Vec::new(), values: Vec::new() };
    for (time, value) in keys {
        channel.times.push(time);
        channel.values.extend(value);
    }
    channel
}

fn key_times(keys: &ufbx::BakedNode) -> impl Iterator<Item = f64> {
    let vectors = keys.translation_keys.iter().chain(&keys.scale_keys).map(|key| key.time);
    vectors.chain(keys.rotation_keys.iter().map(|key| key.time))
}

/// FBX keys each blend channel alone; here all of a mesh's weights are keyed together.
fn morph_channel(mesh: &ufbx::Mesh, node: u32, percents: &FxHashMap<u32, &[ufbx::BakedVec3]>) -> Channel {
    let keys_of = |blend: &ufbx::BlendChannel| percents.get(&blend.element.element_id).copied();
    let mut times: Vec<_> =
        mesh::blend_channels(mesh).filter_map(keys_of).flatten().map(|key| key.time).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let weights = |time: f64| {
        let weight = move |blend| keys_of(blend).map(|keys| ufbx::evaluate_baked_vec3(keys, time).x / 100.0);
        (time, mesh::blend_channels(mesh).map(move |blend| weight(blend).unwrap_or(blend.weight)))
    };
    channel(ChannelTarget::MorphWeights { node }, times.into_iter().map(weights))
}
