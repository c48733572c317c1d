//! What moves: the baked timeline, and the skins and clips of imported models.

use glam::DVec3;
use longshot_ecs::Entity;
use longshot_scene::asset::{Animation, Channel, ChannelTarget, Interpolation, Model, Node, Skin};
use longshot_scene::timeline::{self, BakedEntity, Keyframes};
use longshot_scene::{ModelInstance, Scene, components};
use rustc_hash::FxHashMap;

use super::flatten::{offset_node, push};
use crate::gltf::Zoom;

const SAMPLES_PER_SECOND: f64 = 30.0;
/// glTF's keys are binary32, which past this many metres steps by more than a millimetre.
const FAR: f64 = 10_000.0;

/// Camera tracks and keyed transforms, on their way into one animation.
pub(super) struct Timeline {
    times: Vec<f64>,
    moving: FxHashMap<Entity, BakedEntity>,
    channels: Vec<Channel>,
    zooms: Vec<Zoom>,
}

impl Timeline {
    pub(super) fn bake(scene: &Scene) -> Self {
        let baked = timeline::bake(scene, SAMPLES_PER_SECOND);
        let moving = baked.entities.into_iter().map(|baked| (baked.entity, baked)).collect();
        Self { times: baked.times, moving, channels: Vec::new(), zooms: Vec::new() }
    }

    /// Keys `node`, which is about to be added to `model`, and leaves it as it is at the start.
    pub(super) fn animate(&mut self, entity: Entity, node: &mut Node, model: &mut Model) {
        let Some(BakedEntity { transforms, fovs, .. }) = self.moving.remove(&entity) else { return };
        let Some(&first) = transforms.first() else { return };
        let origin = if first.translation.length() > FAR { first.translation } else { DVec3::ZERO };
        if origin != DVec3::ZERO {
            node.parent = Some(push(
                &mut model.nodes,
                offset_node(&format!("{} origin", node.name), node.parent, origin),
            ));
        }
        node.transform = first;
        node.transform.translation -= origin;

        let index = model.nodes.len() as u32;
        let mut key = |target, values| {
            self.channels.push(Channel {
                target,
                interpolation: Interpolation::Linear,
                times: self.times.clone(),
                values,
            });
        };
        let poses = || transforms.iter();
        key(
            ChannelTarget::Translation { node: index },
            poses().flat_map(|pose| (pose.translation - origin).to_array()).collect(),
        );
        key(
            ChannelTarget::Rotation { node: index },
            poses().flat_map(|pose| pose.rotation.to_array()).collect(),
        );
        if poses().any(|pose| pose.scale != first.scale) {
            key(
                ChannelTarget::Scale { node: index },
                poses().flat_map(|pose| pose.scale.to_array()).collect(),
            );
        }
        if let Some((camera, &fov)) = node.camera.zip(fovs.first()) {
            let lens = &mut model.cameras[camera as usize];
            lens.fov = fov;
            if lens.orthographic_height.is_none() && fovs.iter().any(|&other| other != fov) {
                self.zooms.push(Zoom { camera, times: self.times.clone(), fovs });
            }
        }
    }

    /// Makes it the model's first animation, if anything moves.
    pub(super) fn finish(self, scene: &Scene, model: &mut Model) -> Vec<Zoom> {
        if !self.channels.is_empty() {
            model.animations.insert(0, Animation { name: "Timeline".into(), channels: self.channels });
        }
        for (entity, keyframes) in &mut scene.world().query::<(Entity, &Keyframes)>() {
            let is_baked = |property: &str| {
                ["Transform", "Camera.fov", "Camera.zoom"].iter().any(|kept| property.starts_with(kept))
            };
            for track in keyframes.tracks.iter().filter(|track| !is_baked(&track.property)) {
                model.warnings.push(format!(
                    "the keys of {} on {} were not exported",
                    track.property,
                    scene.world().path(entity)
                ));
            }
        }
        self.zooms
    }
}

/// Adds the skins and clips of the model instances at `roots`. `nodes` gives each of their entities' nodes.
pub(super) fn add_imported(
    scene: &Scene,
    roots: &[Entity],
    nodes: &FxHashMap<Entity, u32>,
    model: &mut Model,
) {
    let world = scene.world();
    let instances: Vec<_> = roots.iter().filter_map(|&root| scene.model_instance(root)).collect();
    let animated = instances.iter().filter(|instance| !instance.model.animations.is_empty()).count();
    for instance in &instances {
        let node_of = |node: u32| nodes.get(&instance.node(node)?).copied();
        let mut skins = FxHashMap::default();
        for entity in world.subtree(instance.root).filter(|&entity| world.has::<components::Skin>(entity)) {
            let Some(index) = world.get::<components::Skin>(entity).map(|skin| skin.index as usize) else {
                continue;
            };
            let is_own = ModelInstance::root_of(world, entity) == Some(instance.root);
            let Some((&node, skin)) =
                nodes.get(&entity).zip(instance.model.skins.get(index)).filter(|_| is_own)
            else {
                continue;
            };
            // A joint that was deleted leaves the mesh's own node in its place.
            let joints = skin.joints.iter().map(|&joint| node_of(joint).unwrap_or(node)).collect();
            let skin = Skin { joints, inverse_binds: skin.inverse_binds.clone() };
            model.nodes[node as usize].skin =
                Some(*skins.entry(index).or_insert_with(|| push(&mut model.skins, skin)));
        }
        for clip in &instance.model.animations {
            let channels = clip.channels.iter().filter_map(|channel| {
                let target = match channel.target {
                    ChannelTarget::Translation { node } => {
                        ChannelTarget::Translation { node: node_of(node)? }
                    }
                    ChannelTarget::Rotation { node } => ChannelTarget::Rotation { node: node_of(node)? },
                    ChannelTarget::Scale { node } => ChannelTarget::Scale { node: node_of(node)? },
                    ChannelTarget::MorphWeights { node } => {
                        ChannelTarget::MorphWeights { node: node_of(node)? }
                    }
                    ChannelTarget::Material { material, ref property } => {
                        let material = instance.model.materials.get(material as usize)?.clone();
                        ChannelTarget::Material {
                            material: push(&mut model.materials, material),
                            property: property.clone(),
                        }
                    }
                };
                Some(Channel { target, ..channel.clone() })
            });
            let channels = channels.collect();
            let name = if animated > 1 {
                format!("{} {}", world.name(instance.root), clip.name)
            } else {
                clip.name.clone()
            };
            model.animations.push(Animation { name, channels });
        }
    }
}
