//! A model's animations as kernel clips. Only what some clip moves gets a place in the pose.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use longshot_animation::{BoneChannel, BoneProperty, Clip, Curve, CurveError, Interpolation, ScalarChannel};
use rustc_hash::FxHashMap;

use super::Control;
use super::gait::Gait;
use crate::asset::{self, ChannelTarget};

/// What the instances of one model share.
#[derive(Default)]
pub(super) struct Skeleton {
    pub(super) clips: Vec<Arc<Clip>>,
    /// That of each clip, once it is asked for.
    pub(super) gaits: Vec<OnceLock<Gait>>,
    /// The model with the clips that it borrows after its own, if it borrows any.
    pub(super) with_borrowed: Option<Arc<asset::Model>>,
    /// The node of each bone of the pose.
    pub(super) bones: IndexSet<u32>,
    /// Where each node's morph weights are in the pose.
    pub(super) morphs: IndexMap<u32, Range<usize>>,
    /// The keyed properties of each material, with their places among the pose's other numbers.
    pub(super) materials: IndexMap<u32, Vec<(String, Range<usize>)>>,
    /// The controls of each node, with where they start among those numbers.
    pub(super) controls: IndexMap<u32, Vec<(Control, usize)>>,
    /// How many of those numbers there are.
    pub(super) numbers: usize,
    pub(super) problems: Vec<String>,
}

/// The nodes that carry each camera and each light.
#[derive(Default)]
struct Carriers {
    cameras: FxHashMap<u32, Vec<u32>>,
    lights: FxHashMap<u32, Vec<u32>>,
}

impl Carriers {
    fn new(model: &asset::Model) -> Self {
        let mut carriers = Self::default();
        for (index, node) in (0..).zip(&model.nodes) {
            node.camera
                .into_iter()
                .for_each(|camera| carriers.cameras.entry(camera).or_default().push(index));
            node.light.into_iter().for_each(|light| carriers.lights.entry(light).or_default().push(index));
        }
        carriers
    }
}

/// A different name for each of a model's animations, in order.
fn clip_names(model: &asset::Model) -> Vec<String> {
    let mut names = IndexSet::new();
    for (index, animation) in model.animations.iter().enumerate() {
        let mut name =
            if animation.name.is_empty() { format!("Clip {}", index + 1) } else { animation.name.clone() };
        while names.contains(&name) {
            name = format!("{name} {}", index + 1);
        }
        names.insert(name);
    }
    names.into_iter().collect()
}

impl Skeleton {
    pub(super) fn new(model: &asset::Model) -> Self {
        let mut skeleton = Self::default();
        let carriers = if model.animations.is_empty() { Carriers::default() } else { Carriers::new(model) };
        for (animation, name) in model.animations.iter().zip(clip_names(model)) {
            let mut clip = Clip::new(name);
            for channel in &animation.channels {
                match curve(channel) {
                    Ok(curve) => clip = skeleton.add_channel(clip, model, &carriers, &channel.target, curve),
                    Err(error) => {
                        skeleton.problems.push(format!("a channel of '{}' is left out: {error}", clip.name()))
                    }
                }
            }
            skeleton.clips.push(Arc::new(clip));
            skeleton.gaits.push(OnceLock::new());
        }
        skeleton
    }

    /// The clip called `name`; an empty name means the first.
    pub(super) fn clip(&self, name: &str) -> Result<Arc<Clip>, String> {
        let found = self.clips.iter().find(|clip| name.is_empty() || clip.name() == name);
        found.cloned().ok_or_else(|| format!("the model has no clip named '{name}'"))
    }

    fn add_channel(
        &mut self,
        clip: Clip,
        model: &asset::Model,
        carriers: &Carriers,
        target: &ChannelTarget,
        curve: Curve,
    ) -> Clip {
        let (node, property) = match *target {
            ChannelTarget::Translation { node } => (node, BoneProperty::Translation),
            ChannelTarget::Rotation { node } => (node, BoneProperty::Rotation),
            ChannelTarget::Scale { node } => (node, BoneProperty::Scale),
            ChannelTarget::MorphWeights { node } => return self.add_morphs(clip, model, node, 0, curve),
            ChannelTarget::MorphWeight { node, target } => {
                return self.add_morphs(clip, model, node, target, curve);
            }
            ChannelTarget::Material { material, ref property } => {
                return self.add_material(clip, model, material, property, curve);
            }
            ChannelTarget::Visible { node } => {
                return self.add_control(clip, &[node], Control::Visible, &curve);
            }
            ChannelTarget::Camera { camera, property } => {
                let nodes = carriers.cameras.get(&camera).map_or(&[][..], Vec::as_slice);
                return self.add_control(clip, nodes, Control::Camera(property), &curve);
            }
            ChannelTarget::Light { light, property } => {
                let nodes = carriers.lights.get(&light).map_or(&[][..], Vec::as_slice);
                return self.add_control(clip, nodes, Control::Light(property), &curve);
            }
        };
        clip.with_bone(BoneChannel { bone: self.bones.insert_full(node).0, property, curve })
    }

    /// `curve` keys the node's weights from that of `target` on.
    fn add_morphs(&mut self, clip: Clip, model: &asset::Model, node: u32, target: u32, curve: Curve) -> Clip {
        let mesh = model.nodes.get(node as usize).and_then(|node| model.meshes.get(node.mesh? as usize));
        let (target, count) = (target as usize, mesh.map_or(0, |mesh| mesh.morph_weights.len()));
        if target + curve.width() > count {
            return clip;
        }
        let end = self.morphs.last().map_or(0, |(_, range)| range.end);
        let first = self.morphs.entry(node).or_insert(end..end + count).start + target;
        clip.with_morphs(ScalarChannel { first, curve })
    }

    fn add_material(
        &mut self,
        clip: Clip,
        model: &asset::Model,
        material: u32,
        property: &str,
        curve: Curve,
    ) -> Clip {
        let width = model.materials.get(material as usize).map(|found| found.keyable_numbers(property).len());
        if width != Some(curve.width()) {
            self.problems
                .push(format!("'{}' animates a material's {property}, which cannot be", clip.name()));
            return clip;
        }
        let properties = self.materials.entry(material).or_default();
        let known = properties.iter().find(|(known, _)| known == property).map(|(_, range)| range.start);
        let first = known.unwrap_or(self.numbers);
        if known.is_none() {
            self.numbers += curve.width();
            properties.push((property.into(), first..self.numbers));
        }
        clip.with_materials(ScalarChannel { first, curve })
    }

    /// Each node has numbers of its own, since an instance may give each another value at rest.
    fn add_control(&mut self, mut clip: Clip, nodes: &[u32], control: Control, curve: &Curve) -> Clip {
        for &node in nodes.iter().filter(|_| curve.width() == control.width()) {
            let controls = self.controls.entry(node).or_default();
            let known = controls.iter().find(|(known, _)| *known == control).map(|(_, first)| *first);
            let first = known.unwrap_or(self.numbers);
            if known.is_none() {
                self.numbers += control.width();
                controls.push((control, first));
            }
            clip = clip.with_materials(ScalarChannel { first, curve: curve.clone() });
        }
        clip
    }

    pub(super) fn gait(&self, model: &asset::Model, clip: usize) -> Gait {
        *self.gaits[clip].get_or_init(|| Gait::of(model, self, &self.clips[clip]))
    }

    /// The place of one of its clips among them.
    pub(super) fn index_of(&self, clip: &Clip) -> Option<usize> {
        self.clips.iter().position(|own| std::ptr::eq(&**own, clip))
    }
}

/// The keys of a channel, ready to sample.
pub(super) fn curve(channel: &asset::Channel) -> Result<Curve, CurveError> {
    let interpolation = match channel.interpolation {
        asset::Interpolation::Step => Interpolation::Step,
        asset::Interpolation::Linear => Interpolation::Linear,
        asset::Interpolation::CubicSpline => Interpolation::Cubic,
    };
    Curve::new(interpolation, channel.times.iter().copied(), channel.values.iter().copied())
}
