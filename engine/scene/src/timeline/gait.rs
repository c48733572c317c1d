//! How fast a clip walks, and which way.
//!
//! A clip that travels says so with its topmost moving bone. One that walks on the spot slides its feet backward while
//! they are on the ground, as fast as it means to go forward.

use glam::{DAffine3, DVec3};
use longshot_animation::{BonePose, Clip};

use super::skeleton::Skeleton;
use crate::Bounds;
use crate::asset::Model;

const FRAMES: usize = 96;
/// A model with more nodes than this is no figure.
const MOST_NODES: usize = 4096;
/// In sizes of the figure: the least way that a clip must cover, and how near the floor a foot comes.
const LEAST_WAY: f64 = 0.1;
const FOOT_HEIGHT: f64 = 0.08;
/// A foot is down in this lowest part of its lift.
const DOWN: f64 = 0.2;

/// All in the frame of the model's root, and for each second of the clip.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gait {
    /// Zero if it does not walk.
    pub(super) velocity: DVec3,
    /// The bone that travels, if one does.
    pub(super) carrier: Option<Carrier>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Carrier {
    pub(super) bone: usize,
    /// The velocity in the frame of the bone's parent.
    pub(super) velocity: DVec3,
}

impl Gait {
    pub(super) fn of(model: &Model, skeleton: &Skeleton, clip: &Clip) -> Self {
        if model.nodes.len() > MOST_NODES || clip.duration() <= 0.0 || skeleton.bones.len() < 2 {
            return Self::default();
        }
        let frames: Vec<_> = (0..=FRAMES)
            .map(|frame| placed(model, skeleton, clip, clip.duration() * frame as f64 / FRAMES as f64))
            .collect();
        let size = Bounds::of_points(frames[0].iter().map(|node| node.translation)).size().max_element();
        let travelling = Self::travelling(model, skeleton, &frames, size, clip.duration());
        travelling.unwrap_or_else(|| {
            let way = on_the_spot(&frames, size, clip.name()).filter(|way| way.length() > LEAST_WAY * size);
            Self { velocity: way.unwrap_or_default() / clip.duration(), carrier: None }
        })
    }

    fn travelling(
        model: &Model,
        skeleton: &Skeleton,
        frames: &[Vec<DAffine3>],
        size: f64,
        seconds: f64,
    ) -> Option<Self> {
        let way = |node: u32| {
            (frames[FRAMES][node as usize].translation - frames[0][node as usize].translation).with_y(0.0)
        };
        let node =
            skeleton.bones.iter().copied().filter(|&node| way(node).length() > LEAST_WAY * size).min()?;
        // It must take the whole figure along, and other bones with it: a door that slides open goes nowhere.
        let is_above = |bone: u32| {
            std::iter::successors(model.nodes.parent(bone), |&above| model.nodes.parent(above))
                .any(|above| above == node)
        };
        if 2 * skeleton.bones.iter().filter(|&&bone| is_above(bone)).count() < skeleton.bones.len() {
            return None;
        }
        let parent = model.nodes.parent(node).map_or(DAffine3::IDENTITY, |parent| frames[0][parent as usize]);
        let velocity = way(node) / seconds;
        let carrier = Carrier {
            bone: skeleton.bones.get_index_of(&node)?,
            velocity: parent.matrix3.inverse() * velocity,
        };
        carrier.velocity.is_finite().then_some(Self { velocity, carrier: Some(carrier) })
    }
}

/// Every node in the frame of the model's root.
fn placed(model: &Model, skeleton: &Skeleton, clip: &Clip, time: f64) -> Vec<DAffine3> {
    let mut frames = Vec::<DAffine3>::with_capacity(model.nodes.len());
    for index in 0..model.nodes.len() as u32 {
        let (node, bone) = (model.nodes.unnamed(index), skeleton.bones.get_index_of(&index));
        let mut pose = BonePose::from(node.transform);
        bone.into_iter().for_each(|bone| clip.sample_bone(time, bone, &mut pose));
        let local = DAffine3::from_scale_rotation_translation(pose.scale, pose.rotation, pose.translation);
        frames.push(node.parent.map_or(local, |parent| frames[parent as usize] * local));
    }
    frames
}

/// The way that a figure means to go once through the clip, by its feet.
fn on_the_spot(frames: &[Vec<DAffine3>], size: f64, name: &str) -> Option<DVec3> {
    let range = |node: usize| Bounds::of_points(frames.iter().map(|frame| frame[node].translation));
    let swing = |range: &Bounds| range.size().x.max(range.size().z);
    let mut feet: Vec<_> = (0..frames[0].len()).map(|node| (node, range(node))).collect();
    // Nodes that never move, such as the root and the meshes, may lie anywhere.
    feet.retain(|(_, range)| range.size().max_element() > 1e-6 * size);
    let floor = feet.iter().map(|(_, range)| range.min.y).reduce(f64::min)?;
    feet.retain(|(_, range)| {
        range.min.y < floor + FOOT_HEIGHT * size && swing(range) > 0.5 * LEAST_WAY * size
    });

    let mut slides = Vec::new();
    for (node, range) in &feet {
        let steps = frames.windows(2).map(|pair| (pair[0][*node].translation, pair[1][*node].translation));
        let down = steps.filter(|(from, to)| from.y.max(to.y) <= range.min.y + DOWN * range.size().y);
        slides.extend(down.map(|(from, to)| (from - to).with_y(0.0) * FRAMES as f64));
    }
    let (sum, total) = (slides.iter().sum::<DVec3>(), slides.iter().map(|slide| slide.length()).sum::<f64>());
    if sum.length() > 0.5 * total {
        let way = nearest_axis(sum.normalize());
        let mut speeds: Vec<_> = slides.iter().map(|slide| slide.dot(way)).collect();
        speeds.sort_by(f64::total_cmp);
        return Some(way * speeds[speeds.len() / 2]);
    }
    // Stiff legs swing as low forward as back. Then only the name tells a walk, of two steps, from a shuffle.
    let is_walk = ["walk", "run", "jog", "sprint"].iter().any(|word| name.to_lowercase().contains(word));
    let longest =
        feet.iter().map(|(_, range)| range.size()).max_by(|a, b| a.length().total_cmp(&b.length()))?;
    is_walk.then_some(if longest.x > longest.z { DVec3::X * longest.x } else { DVec3::Z * longest.z } * 2.0)
}

/// Figures are modelled along an axis, and feet wander a little from it.
fn nearest_axis(way: DVec3) -> DVec3 {
    [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z]
        .into_iter()
        .find(|axis| axis.dot(way) > 0.9)
        .unwrap_or(way)
}
