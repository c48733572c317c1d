//! The skins and clips of imported models.

use longshot_scene::asset::{Animation, Channel, ChannelTarget, Model, Owner, Skin};
use longshot_scene::timeline::{Baked, Film};
use longshot_scene::{ModelInstance, Scene, components};
use rustc_hash::FxHashMap;

use super::flatten::{Nodes, push};
use super::notes;

/// Adds those of `instances`, after any animation that `model` has. A clip that is the whole film comes first.
pub(super) fn add(
    scene: &Scene,
    baked: Option<&Baked>,
    instances: &[(ModelInstance, u32)],
    nodes: &Nodes,
    model: &mut Model,
) {
    let instances = || instances.iter().map(|(instance, _)| instance);
    instances().for_each(|instance| add_skins(scene, instance, nodes, model));
    let Some(baked) = baked else { return };

    let mut copies = FxHashMap::<_, Vec<u32>>::default();
    for (index, own) in (0..).zip(&baked.materials) {
        own.source.iter().for_each(|(root, source)| copies.entry((*root, source)).or_default().push(index));
    }
    let animated = instances().filter(|instance| !instance.model.animations.is_empty());
    let (has_several, mut clips) = (animated.clone().count() > 1, Vec::new());
    for instance in animated {
        let mut places = Places::new(instance, nodes, model);
        for (material, source) in (0..).zip(&instance.model.materials) {
            places
                .materials
                .extend(copies.get(&(instance.root, source)).map(|copies| (material, copies.clone())));
        }
        for (index, clip) in instance.model.animations.iter().enumerate() {
            let mut channels = Vec::new();
            for channel in &clip.channels {
                let targets = places.targets(&channel.target, model);
                channels.extend(targets.into_iter().map(|target| Channel { target, ..channel.clone() }));
            }
            let name = if has_several {
                format!("{} {}", scene.world().name(instance.root), clip.name)
            } else {
                clip.name.clone()
            };
            let is_film =
                matches!(baked.film, Film::Clip(root, film) if (root, film) == (instance.root, index));
            clips.push((is_film, instance, index as u32, Animation { name, channels }));
        }
    }
    clips.sort_by_key(|(is_film, ..)| !is_film);
    for (_, instance, index, clip) in clips {
        let written = push(&mut model.animations, clip);
        notes::copy(&instance.model, Owner::Animation(index), model, Owner::Animation(written));
    }
}

fn add_skins(scene: &Scene, instance: &ModelInstance, nodes: &Nodes, model: &mut Model) {
    let (world, mut skins) = (scene.world(), FxHashMap::default());
    for entity in world.subtree(instance.root) {
        let Some(index) = world.get::<components::Skin>(entity).map(|skin| skin.index) else { continue };
        let is_own = ModelInstance::root_of(world, entity) == Some(instance.root);
        let Some((&node, skin)) =
            nodes.get(&entity).zip(instance.model.skins.get(index as usize)).filter(|_| is_own)
        else {
            continue;
        };
        let written = *skins.entry(index).or_insert_with(|| {
            // A joint that was deleted leaves the mesh's own node in its place.
            let joint = |&joint: &u32| {
                instance.node(joint).and_then(|joint| nodes.get(&joint).copied()).unwrap_or(node)
            };
            let skin = Skin {
                joints: skin.joints.iter().map(joint).collect(),
                inverse_binds: skin.inverse_binds.clone(),
            };
            push(&mut model.skins, skin)
        });
        model.nodes[node as usize].skin = Some(written);
        notes::copy(&instance.model, Owner::Skin(index), model, Owner::Skin(written));
    }
}

/// Where the parts of one instance's model went.
struct Places<'a> {
    instance: &'a ModelInstance,
    nodes: &'a Nodes,
    cameras: FxHashMap<u32, Vec<u32>>,
    lights: FxHashMap<u32, Vec<u32>>,
    materials: FxHashMap<u32, Vec<u32>>,
}

impl<'a> Places<'a> {
    fn new(instance: &'a ModelInstance, nodes: &'a Nodes, model: &Model) -> Self {
        let [cameras, lights, materials] = Default::default();
        let mut places = Self { instance, nodes, cameras, lights, materials };
        for (index, node) in (0..).zip(&instance.model.nodes) {
            let Some(written) = places.node(index).map(|written| &model.nodes[written as usize]) else {
                continue;
            };
            for (list, pair) in [
                (&mut places.cameras, node.camera.zip(written.camera)),
                (&mut places.lights, node.light.zip(written.light)),
            ] {
                pair.into_iter().for_each(|(own, written)| list.entry(own).or_default().push(written));
            }
        }
        places
    }

    fn node(&self, node: u32) -> Option<u32> {
        self.nodes.get(&self.instance.node(node)?).copied()
    }

    fn targets(&mut self, target: &ChannelTarget, model: &mut Model) -> Vec<ChannelTarget> {
        let mut target = target.clone();
        let own = *index_in(&mut target);
        let places = match target {
            ChannelTarget::Camera { .. } => self.cameras.get(&own).cloned().unwrap_or_default(),
            ChannelTarget::Light { .. } => self.lights.get(&own).cloned().unwrap_or_default(),
            ChannelTarget::Material { .. } => {
                // With no copy it is worn by nothing, or only in another variant.
                let original = self.instance.model.materials.get(own as usize).cloned();
                let add = || Vec::from_iter(original.map(|original| push(&mut model.materials, original)));
                self.materials.entry(own).or_insert_with(add).clone()
            }
            _ => Vec::from_iter(self.node(own)),
        };
        let at = |place| {
            *index_in(&mut target) = place;
            target.clone()
        };
        places.into_iter().map(at).collect()
    }
}

/// The node, camera, light or material that a channel moves.
fn index_in(target: &mut ChannelTarget) -> &mut u32 {
    match target {
        ChannelTarget::Translation { node }
        | ChannelTarget::Rotation { node }
        | ChannelTarget::Scale { node }
        | ChannelTarget::MorphWeights { node }
        | ChannelTarget::MorphWeight { node, .. }
        | ChannelTarget::Visible { node } => node,
        ChannelTarget::Camera { camera, .. } => camera,
        ChannelTarget::Light { light, .. } => light,
        ChannelTarget::Material { material, .. } => material,
    }
}
