//! The baked timeline, on its way into the first animation.

use glam::DVec3;
use longshot_ecs::Entity;
use longshot_scene::ModelInstance;
use longshot_scene::asset::{
    Animation, CameraProperty, Channel, ChannelTarget, Interpolation, LightProperty, Model, Node,
};
use longshot_scene::components::Transform;
use longshot_scene::timeline::{Aspect, BakedChannel, BakedTarget, Control, Film};
use rustc_hash::FxHashMap;

use super::DEFAULT_ASPECT;
use super::flatten::push;

/// glTF's keys are binary32, which past this many metres steps by more than a millimetre.
const FAR: f64 = 10_000.0;

#[derive(Default)]
pub(super) struct Timeline<'a> {
    /// Whether the film is baked, and not one imported clip.
    is_baked: bool,
    moving: FxHashMap<Entity, Vec<(Aspect, &'a BakedChannel)>>,
    channels: Vec<Channel>,
}

impl<'a> Timeline<'a> {
    /// The model's materials must start with the baked ones.
    pub(super) fn new(film: Option<&'a Film>) -> Self {
        let Some(Film::Channels(channels)) = film else { return Self::default() };
        let mut timeline = Self { is_baked: true, ..Self::default() };
        for baked in channels {
            match &baked.target {
                BakedTarget::Entity(entity, aspect) => {
                    timeline.moving.entry(*entity).or_default().push((*aspect, baked))
                }
                BakedTarget::Material(index, property) => {
                    let target =
                        ChannelTarget::Material { material: *index as u32, property: property.clone() };
                    timeline.channels.push(channel(target, baked));
                }
            }
        }
        timeline
    }

    /// Keys `node`, which is about to be added to `model`. `has_clips` if other animations may move it too.
    pub(super) fn animate(&mut self, entity: Entity, has_clips: bool, node: &mut Node, model: &mut Model) {
        let Some(moving) = self.moving.remove(&entity) else { return };
        let travels = moving.iter().any(|(aspect, _)| *aspect == Aspect::Translation);
        let is_far = travels && !has_clips && node.transform.translation.length() > FAR;
        let origin = if is_far { std::mem::take(&mut node.transform.translation) } else { DVec3::ZERO };
        if is_far {
            let (name, transform) = (format!("{} origin", node.name).into(), Transform::at(origin));
            node.parent = Some(push(
                &mut model.nodes,
                Node { name, parent: node.parent, transform, ..Node::default() },
            ));
        }

        let (index, own) = (model.nodes.len() as u32, self.channels.len());
        for (aspect, baked) in moving {
            let Some(mut channel) = target(aspect, index, node).map(|target| channel(target, baked)) else {
                continue;
            };
            match channel.target {
                ChannelTarget::Translation { .. } => {
                    channel
                        .values
                        .iter_mut()
                        .zip(origin.to_array().iter().cycle())
                        .for_each(|(value, by)| *value -= by);
                }
                // The picture keeps its shape, unless its width has keys too.
                ChannelTarget::Camera { camera, property: CameraProperty::HalfHeight } => {
                    let aspect = model.cameras[camera as usize].aspect.unwrap_or(DEFAULT_ASPECT);
                    let target = ChannelTarget::Camera { camera, property: CameraProperty::HalfWidth };
                    if !self.channels[own..].iter().any(|earlier| earlier.target == target) {
                        let values = channel.values.iter().map(|height| height * aspect).collect();
                        self.channels.push(Channel { target, values, ..channel.clone() });
                    }
                }
                // Only a light that has a range can have it keyed.
                ChannelTarget::Light { light, property: LightProperty::Range } => {
                    model.lights[light as usize].range.get_or_insert(channel.values[0] as f32);
                }
                _ => {}
            }
            self.channels.push(channel);
        }
    }

    /// Makes it the model's first animation. `instances` come with their nodes.
    pub(super) fn finish(mut self, instances: &[(ModelInstance, u32)], model: &mut Model) {
        // Viewers play the first animation. If the scene plays none of its clips, that one must hold still.
        if self.is_baked
            && self.channels.is_empty()
            && let Some(&(_, node)) =
                instances.iter().find(|(instance, _)| !instance.model.animations.is_empty())
        {
            let values = model.nodes[node as usize].transform.scale.to_array().into();
            let target = ChannelTarget::Scale { node };
            self.channels.push(Channel {
                target,
                interpolation: Interpolation::Step,
                times: vec![0.0],
                values,
            });
        }
        if !self.channels.is_empty() {
            model.animations.push(Animation { name: "Timeline".into(), channels: self.channels });
        }
    }
}

/// `None` if `node`, which has the index `index`, was written without what `aspect` belongs to.
fn target(aspect: Aspect, index: u32, node: &Node) -> Option<ChannelTarget> {
    Some(match aspect {
        Aspect::Translation => ChannelTarget::Translation { node: index },
        Aspect::Rotation => ChannelTarget::Rotation { node: index },
        Aspect::Scale => ChannelTarget::Scale { node: index },
        Aspect::MorphWeights => ChannelTarget::MorphWeights { node: index },
        Aspect::Control(Control::Visible) => ChannelTarget::Visible { node: index },
        Aspect::Control(Control::Camera(property)) => {
            ChannelTarget::Camera { camera: node.camera?, property }
        }
        Aspect::Control(Control::Light(property)) => ChannelTarget::Light { light: node.light?, property },
    })
}

fn channel(target: ChannelTarget, baked: &BakedChannel) -> Channel {
    Channel {
        target,
        interpolation: baked.interpolation,
        times: baked.times.clone(),
        values: baked.values.clone(),
    }
}
