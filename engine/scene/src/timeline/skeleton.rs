//! A model's animations as kernel clips. Only what some clip moves gets a place in the pose.

use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use longshot_animation::{BoneChannel, BoneProperty, Clip, Curve, Interpolation, ScalarChannel};

use super::materials;
use crate::asset::{self, ChannelTarget};

/// What the instances of one model share.
#[derive(Default)]
pub(super) struct Skeleton {
    pub(super) clips: Vec<Arc<Clip>>,
    /// The node of each bone of the pose.
    pub(super) bones: IndexSet<u32>,
    /// Where each node's morph weights are in the pose.
    pub(super) morphs: IndexMap<u32, Range<usize>>,
    /// Where each property of a material is in the pose.
    pub(super) materials: IndexMap<(u32, String), Range<usize>>,
    pub(super) problems: Vec<String>,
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
        for (animation, name) in model.animations.iter().zip(clip_names(model)) {
            let mut clip = Clip::new(name);
            for channel in &animation.channels {
                let interpolation = match channel.interpolation {
                    asset::Interpolation::Step => Interpolation::Step,
                    asset::Interpolation::Linear => Interpolation::Linear,
                    asset::Interpolation::CubicSpline => Interpolation::Cubic,
                };
                match Curve::new(interpolation, channel.times.iter().copied(), channel.values.iter().copied())
                {
                    Ok(curve) => clip = skeleton.add_channel(clip, model, &channel.target, curve),
                    Err(error) => {
                        skeleton.problems.push(format!("a channel of '{}' is left out: {error}", clip.name()))
                    }
                }
            }
            skeleton.clips.push(Arc::new(clip));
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
        target: &ChannelTarget,
        curve: Curve,
    ) -> Clip {
        let (node, property) = match *target {
            ChannelTarget::Translation { node } => (node, BoneProperty::Translation),
            ChannelTarget::Rotation { node } => (node, BoneProperty::Rotation),
            ChannelTarget::Scale { node } => (node, BoneProperty::Scale),
            ChannelTarget::MorphWeights { node } => {
                return match reserve(&mut self.morphs, node, curve.width()) {
                    Some(first) => clip.with_morphs(ScalarChannel { first, curve }),
                    None => clip,
                };
            }
            ChannelTarget::Material { material, ref property } => {
                let numbers =
                    model.materials.get(material as usize).map(|found| materials::read(found, property));
                let first = (numbers.is_some_and(|numbers| numbers.len() == curve.width()))
                    .then(|| reserve(&mut self.materials, (material, property.clone()), curve.width()));
                if let Some(Some(first)) = first {
                    return clip.with_materials(ScalarChannel { first, curve });
                }
                self.problems
                    .push(format!("'{}' animates a material's {property}, which cannot be", clip.name()));
                return clip;
            }
        };
        clip.with_bone(BoneChannel { bone: self.bones.insert_full(node).0, property, curve })
    }
}

/// The start of the `width` numbers that belong to `key`; `None` if another channel gave it fewer or more.
fn reserve<K: std::hash::Hash + Eq>(
    places: &mut IndexMap<K, Range<usize>>,
    key: K,
    width: usize,
) -> Option<usize> {
    let end = places.last().map_or(0, |(_, range)| range.end);
    let range = places.entry(key).or_insert(end..end + width);
    (range.len() == width).then_some(range.start)
}
