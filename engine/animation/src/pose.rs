//! The pose of a model, and the arithmetic of mixing poses.

use glam::{DQuat, DVec3};

use crate::Blend;

/// A bone's transform relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BonePose {
    /// Metres.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// A factor on each axis.
    pub scale: DVec3,
}

impl Default for BonePose {
    fn default() -> Self {
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

impl Blend for BonePose {
    fn blend(&self, other: &Self, amount: f64) -> Self {
        Self {
            translation: self.translation.blend(&other.translation, amount),
            rotation: self.rotation.blend(&other.rotation, amount),
            scale: self.scale.blend(&other.scale, amount),
        }
    }
}

/// Everything a clip can move in a model. The host decides what each index stands for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// Any animated node counts as a bone.
    pub bones: Vec<BonePose>,
    /// The weights of morph targets.
    pub morphs: Vec<f64>,
    /// Animated values of materials, and of whatever else the host keys, a number at a time.
    pub materials: Vec<f64>,
}

/// How much of a pose a layer may change.
#[derive(Clone, Copy)]
pub(crate) struct Influence<'a> {
    pub(crate) weight: f64,
    /// A factor for each bone; empty for all of them in full.
    pub(crate) mask: &'a [f64],
}

impl Influence<'_> {
    pub(crate) fn everywhere(weight: f64) -> Self {
        Self { weight, mask: &[] }
    }

    fn on_bone(&self, bone: usize) -> f64 {
        if self.mask.is_empty() { self.weight } else { self.weight * self.mask.get(bone).unwrap_or(&0.0) }
    }
}

impl Pose {
    /// Becomes `other`, reusing its memory.
    pub fn copy_from(&mut self, other: &Self) {
        self.bones.clone_from(&other.bones);
        self.morphs.clone_from(&other.morphs);
        self.materials.clone_from(&other.materials);
    }

    /// Goes `amount` of the way to `other`.
    pub fn mix(&mut self, other: &Self, amount: f64) {
        self.blend_toward(other, Influence::everywhere(amount));
    }

    pub(crate) fn blend_toward(&mut self, other: &Self, influence: Influence) {
        for (index, (bone, other)) in self.bones.iter_mut().zip(&other.bones).enumerate() {
            match influence.on_bone(index) {
                0.0 => {}
                1.0 => *bone = *other,
                amount => *bone = bone.blend(other, amount),
            }
        }
        for (value, other) in self.scalars_mut().zip(other.scalars()) {
            *value = value.blend(other, influence.weight);
        }
    }

    /// Adds the way in which `pose` differs from `reference`.
    pub(crate) fn add_difference(&mut self, pose: &Self, reference: &Self, influence: Influence) {
        let pairs = pose.bones.iter().zip(&reference.bones);
        for (index, (bone, (pose, reference))) in self.bones.iter_mut().zip(pairs).enumerate() {
            let amount = influence.on_bone(index);
            let turn = DQuat::IDENTITY.blend(&(reference.rotation.inverse() * pose.rotation), amount);
            bone.translation += (pose.translation - reference.translation) * amount;
            bone.rotation = (bone.rotation * turn).normalize();
            bone.scale += (pose.scale - reference.scale) * amount;
        }
        for (value, (pose, reference)) in self.scalars_mut().zip(pose.scalars().zip(reference.scalars())) {
            *value += (pose - reference) * influence.weight;
        }
    }

    fn scalars(&self) -> impl Iterator<Item = &f64> {
        self.morphs.iter().chain(&self.materials)
    }

    fn scalars_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        self.morphs.iter_mut().chain(&mut self.materials)
    }
}
