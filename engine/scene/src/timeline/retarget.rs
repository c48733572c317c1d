//! Fits the clips of one model to another whose bones have the same names.
//!
//! Rotations are taken as they are. The borrower keeps the lengths of its own bones, and its hips move in proportion to
//! its size.

use std::path::Path;

use glam::{DAffine3, DQuat, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::asset::{Animation, Channel, ChannelTarget, Interpolation, Model};
use crate::components::Transform;

/// A bone's name without what exporters put before it: `mixamorig1:Hips` and `mixamorigHips` are both `hips`.
fn bare(name: &str) -> String {
    let name = name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase();
    match name.strip_prefix("mixamorig") {
        Some(rest) => rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '_').into(),
        None => name,
    }
}

fn moved_node(target: &ChannelTarget) -> Option<u32> {
    match *target {
        ChannelTarget::Translation { node }
        | ChannelTarget::Rotation { node }
        | ChannelTarget::Scale { node } => Some(node),
        _ => None,
    }
}

/// Every node at rest, in the frame of the model's root.
fn at_rest(model: &Model) -> Vec<DAffine3> {
    let mut frames = Vec::<DAffine3>::with_capacity(model.nodes.len());
    for node in (0..model.nodes.len() as u32).map(|index| model.nodes.unnamed(index)) {
        let local = node.transform.to_affine();
        frames.push(node.parent.map_or(local, |parent| frames[parent as usize] * local));
    }
    frames
}

/// The bones that two models have in common.
pub struct Retarget<'a> {
    lender: &'a Model,
    borrower: &'a Model,
    /// The borrower's node for each that the lender's clips move.
    bones: FxHashMap<u32, u32>,
    /// How many nodes those clips move.
    moved: usize,
}

impl<'a> Retarget<'a> {
    /// Pairs the nodes that `lender`'s clips move with `borrower`'s joints, or with its nodes if it has no skin.
    pub fn new(lender: &'a Model, borrower: &'a Model) -> Self {
        let joints: FxHashSet<_> =
            borrower.skins.iter().flat_map(|skin| skin.joints.iter().copied()).collect();
        let has_nodes = !joints.is_empty() || !borrower.animations.is_empty();
        let own = (0..borrower.nodes.len() as u32)
            .rev()
            .filter(|node| has_nodes && (joints.is_empty() || joints.contains(node)));
        let names = |node| {
            [borrower.nodes.name(node).to_owned(), bare(borrower.nodes.name(node))].map(|name| (name, node))
        };
        let named: FxHashMap<_, _> = own.flat_map(names).filter(|(name, _)| !name.is_empty()).collect();
        let channels = lender.animations.iter().flat_map(|clip| &clip.channels);
        let moved: FxHashSet<_> = channels.filter_map(|channel| moved_node(&channel.target)).collect();
        let pair = |&node: &u32| {
            let name = lender.nodes.name(node);
            Some((node, *named.get(name).or_else(|| named.get(&bare(name)))?))
        };
        Self { lender, borrower, bones: moved.iter().filter_map(pair).collect(), moved: moved.len() }
    }

    /// The part of the moving bones that the borrower has, from 0 to 1.
    pub fn fit(&self) -> f64 {
        self.bones.len() as f64 / self.moved.max(1) as f64
    }

    /// What the clips of the lender at `file` are called once they are borrowed.
    pub fn names(lender: &Model, file: &Path) -> Vec<String> {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let name = |clip: &Animation| match lender.animations.len() {
            1 => stem.to_string(),
            _ => format!("{stem} {}", clip.name).trim_end().into(),
        };
        lender.animations.iter().map(name).collect()
    }

    /// The lender's clips, for the borrower's nodes.
    pub(super) fn clips(&self, file: &Path) -> Vec<Animation> {
        let rests = [self.lender, self.borrower].map(at_rest);
        let mut limbs: Vec<_> =
            self.bones.iter().filter(|(node, _)| !self.is_top(**node)).map(|(a, b)| [*a, *b]).collect();
        limbs.sort();
        let size = |side: usize| {
            let length = |pair: &[u32; 2]| {
                rests[side][pair[side] as usize]
                    .translation
                    .distance(self.above(&rests, side, pair[side]).translation)
            };
            limbs.iter().map(length).sum::<f64>()
        };
        let ratio = Some(size(1) / size(0)).filter(|ratio| ratio.is_normal()).unwrap_or(1.0);
        let clip = |(clip, name): (&Animation, _)| Animation {
            name,
            channels: clip
                .channels
                .iter()
                .filter_map(|channel| self.channel(channel, &rests, ratio))
                .collect(),
        };
        self.lender.animations.iter().zip(Self::names(self.lender, file)).map(clip).collect()
    }

    /// Whether no bone in common is above the lender's `node`.
    fn is_top(&self, node: u32) -> bool {
        let parent = |&node: &u32| self.lender.nodes.parent(node);
        !std::iter::successors(parent(&node), parent).any(|above| self.bones.contains_key(&above))
    }

    /// The frame of a node's parent, on the lender's side (0) or the borrower's.
    fn above(&self, rests: &[Vec<DAffine3>; 2], side: usize, node: u32) -> DAffine3 {
        let parent = [self.lender, self.borrower][side].nodes.parent(node);
        parent.map_or(DAffine3::IDENTITY, |parent| rests[side][parent as usize])
    }

    fn channel(&self, channel: &Channel, rests: &[Vec<DAffine3>; 2], ratio: f64) -> Option<Channel> {
        let theirs = moved_node(&channel.target)?;
        let node = *self.bones.get(&theirs)?;
        let (from, to) =
            (self.lender.nodes.unnamed(theirs).transform, self.borrower.nodes.unnamed(node).transform);
        // Files differ in the unit and the up axis of what their skeletons hang from.
        let change = self.above(rests, 1, node).inverse()
            * DAffine3::from_scale(DVec3::splat(ratio))
            * self.above(rests, 0, theirs);
        let (is_top, parts) = (self.is_top(theirs), Transform::from_affine(&change));
        let (target, map) = match channel.target {
            ChannelTarget::Rotation { .. } => {
                let turn = if is_top { parts.rotation } else { DQuat::IDENTITY };
                let keys =
                    channel.values.chunks_exact(4).flat_map(|key| (turn * DQuat::from_slice(key)).to_array());
                return Some(Channel {
                    target: ChannelTarget::Rotation { node },
                    values: keys.collect(),
                    ..channel.clone()
                });
            }
            ChannelTarget::Translation { .. } if is_top => (ChannelTarget::Translation { node }, change),
            ChannelTarget::Translation { .. } => {
                let scale = DVec3::splat(parts.scale.y);
                let shift = if from.translation == DVec3::ZERO {
                    DVec3::ZERO
                } else {
                    to.translation - from.translation * scale
                };
                (
                    ChannelTarget::Translation { node },
                    DAffine3::from_translation(shift) * DAffine3::from_scale(scale),
                )
            }
            _ => (ChannelTarget::Scale { node }, DAffine3::from_scale(to.scale / from.scale)),
        };
        let keys =
            channel.values.chunks_exact(3).map(DVec3::from_slice).enumerate().flat_map(|(index, key)| {
                let is_tangent = channel.interpolation == Interpolation::CubicSpline && index % 3 != 1;
                if is_tangent { map.transform_vector3(key) } else { map.transform_point3(key) }.to_array()
            });
        map.is_finite().then(|| Channel { target, values: keys.collect(), ..channel.clone() })
    }
}
