//! Clips: separate channels for bones, morphs, materials and named cameras, sampled at one time.

use smol_str::SmolStr;

use crate::camera::CameraChannel;
use crate::{BonePose, Curve, Pose};

/// The part of a bone that a channel moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoneProperty {
    /// Three numbers a key.
    Translation,
    /// A quaternion a key.
    Rotation,
    /// Three numbers a key.
    Scale,
}

/// Moves one property of one bone.
#[derive(Clone, Debug)]
pub struct BoneChannel {
    /// An index into [`Pose::bones`].
    pub bone: usize,
    /// What it moves.
    pub property: BoneProperty,
    /// The keys.
    pub curve: Curve,
}

impl BoneChannel {
    fn sample(&self, time: f64, bone: &mut BonePose) {
        match self.property {
            BoneProperty::Translation => self.curve.sample(time, bone.translation.as_mut()),
            BoneProperty::Rotation => bone.rotation = self.curve.sample_rotation(time),
            BoneProperty::Scale => self.curve.sample(time, bone.scale.as_mut()),
        }
    }
}

/// Moves consecutive morph weights or material values.
#[derive(Clone, Debug)]
pub struct ScalarChannel {
    /// The index of the first of them.
    pub first: usize,
    /// The keys, as wide as there are numbers to move.
    pub curve: Curve,
}

/// A named piece of motion. Past its end it waits there.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    name: SmolStr,
    duration: f64,
    bones: Vec<BoneChannel>,
    morphs: Vec<ScalarChannel>,
    materials: Vec<ScalarChannel>,
    cameras: Vec<CameraChannel>,
}

impl Clip {
    /// A clip without channels.
    pub fn new(name: impl Into<SmolStr>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Adds a channel into [`Pose::bones`].
    pub fn with_bone(mut self, channel: BoneChannel) -> Self {
        self.duration = self.duration.max(channel.curve.duration());
        self.bones.push(channel);
        self
    }

    /// Adds a channel into [`Pose::morphs`].
    pub fn with_morphs(mut self, channel: ScalarChannel) -> Self {
        self.duration = self.duration.max(channel.curve.duration());
        self.morphs.push(channel);
        self
    }

    /// Adds a channel into [`Pose::materials`].
    pub fn with_materials(mut self, channel: ScalarChannel) -> Self {
        self.duration = self.duration.max(channel.curve.duration());
        self.materials.push(channel);
        self
    }

    /// Adds a channel that rigs can bind by its name.
    pub fn with_camera(mut self, channel: CameraChannel) -> Self {
        self.duration = self.duration.max(channel.duration());
        self.cameras.push(channel);
        self
    }

    /// What it is called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time of its last key.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Its camera channels.
    pub fn cameras(&self) -> &[CameraChannel] {
        &self.cameras
    }

    /// As [`sample`](Self::sample), for the one bone at `index`.
    pub fn sample_bone(&self, time: f64, index: usize, bone: &mut BonePose) {
        self.bones
            .iter()
            .filter(|channel| channel.bone == index)
            .for_each(|channel| channel.sample(time, bone));
    }

    /// Overwrites what the clip keys, and leaves the rest of `pose` alone. Channels for which `pose` has no
    /// place are passed over.
    pub fn sample(&self, time: f64, pose: &mut Pose) {
        for channel in &self.bones {
            pose.bones.get_mut(channel.bone).into_iter().for_each(|bone| channel.sample(time, bone));
        }
        for (channels, values) in [(&self.morphs, &mut pose.morphs), (&self.materials, &mut pose.materials)] {
            for channel in channels {
                channel.curve.sample(time, values.get_mut(channel.first..).unwrap_or_default());
            }
        }
    }
}
