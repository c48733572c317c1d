//! The model's nodes while instances still share them, so that their number is known before their memory is taken.

use std::rc::Rc;

use glam::DAffine3;
use longshot_scene::asset::{Channel, ChannelTarget, Model, Node, Skin};
use rustc_hash::FxHashMap;

use crate::error::Parsed;
use crate::instancing::check_count;
use crate::source::Source;

#[derive(Clone)]
pub(super) struct Part {
    pub(super) node: Node,
    pub(super) children: Vec<u32>,
    rare: Option<Box<Rare>>,
}

/// What few parts have.
#[derive(Clone, Default)]
pub(super) struct Rare {
    /// Their targets get the node when there is one.
    channels: Vec<Channel>,
    /// A skeleton's prim, and which of its joints this is.
    pub(super) joint: Option<(usize, usize)>,
    pub(super) skin: Option<Rc<Bound>>,
    /// Skins find their joints below the same one.
    pub(super) is_skeleton_root: bool,
    /// Whether it ignores the transforms above it.
    pub(super) is_top: bool,
}

/// A skin whose joints have no nodes yet.
pub(super) struct Bound {
    pub(super) skeleton: usize,
    /// Each with its inverse bind matrix. `None` is one that the skeleton lacks.
    pub(super) joints: Vec<Option<(usize, DAffine3)>>,
}

impl Part {
    pub(super) fn new(node: Node, children: Vec<u32>) -> Self {
        Self { node, children, rare: None }
    }

    pub(super) fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    pub(super) fn is_plain(&self) -> bool {
        self.rare.is_none()
    }

    pub(super) fn key(&mut self, channels: impl IntoIterator<Item = Channel>) {
        channels.into_iter().for_each(|channel| self.rare().channels.push(channel));
    }
}

/// Each part, and the nodes that it makes with those below it.
#[derive(Default)]
pub(super) struct Parts(Vec<(Part, usize)>);

impl Parts {
    pub(super) fn get(&self, part: u32) -> &Part {
        &self.0[part as usize].0
    }

    fn count(&self, parts: &[u32]) -> Parsed<usize> {
        let count = parts.iter().map(|&part| self.0[part as usize].1).sum();
        check_count(count).map(|()| count)
    }

    pub(super) fn add(&mut self, part: Part) -> Parsed<u32> {
        let count = 1 + self.count(&part.children)?;
        self.0.push((part, count));
        check_count(self.0.len()).map(|()| self.0.len() as u32 - 1)
    }

    /// Makes the nodes and skins, and adds their channels.
    pub(super) fn place(
        self,
        tops: &[u32],
        model: &mut Model,
        channels: &mut Vec<Channel>,
        source: &Source,
    ) -> Parsed<()> {
        let mut nodes = Vec::with_capacity(self.count(tops)?);
        let (mut joints, mut skinned) = (FxHashMap::default(), Vec::new());
        // With each: its parent, its skeleton root, and whether something above it is hidden.
        let mut pending: Vec<_> = tops.iter().rev().map(|&top| (top, None, None, false)).collect();
        while let Some((part, parent, mut root, is_unseen)) = pending.pop() {
            let (part, index) = (self.get(part), nodes.len() as u32);
            let mut node = Node { parent, ..part.node.clone() };
            if let Some(rare) = &part.rare {
                if rare.is_top {
                    (node.parent, node.hidden) = (None, node.hidden || is_unseen);
                }
                root = root.or(rare.is_skeleton_root.then_some(index));
                joints.extend(rare.joint.map(|joint| ((root, joint), index)));
                skinned.extend(rare.skin.as_ref().map(|skin| (index, root, skin)));
                for channel in &rare.channels {
                    source.reserve(channel.times.len() + channel.values.len() + 16, 8)?;
                    channels.push(Channel { target: moving(&channel.target, index), ..channel.clone() });
                }
            }
            pending.extend(
                part.children.iter().rev().map(|&child| (child, Some(index), root, is_unseen || node.hidden)),
            );
            nodes.push(node);
        }
        for (node, root, bound) in skinned {
            source.reserve(bound.joints.len(), size_of::<DAffine3>())?;
            let found = |joint: &Option<(usize, DAffine3)>| {
                let placed = joint.and_then(|(joint, unbind)| {
                    Some((*joints.get(&(root, (bound.skeleton, joint)))?, unbind))
                });
                placed.unwrap_or((node, DAffine3::IDENTITY))
            };
            let (joints, inverse_binds) = bound.joints.iter().map(found).unzip();
            nodes[node as usize].skin = Some(model.skins.len() as u32);
            model.skins.push(Skin { joints, inverse_binds });
        }
        model.nodes = nodes.into();
        Ok(())
    }
}

fn moving(target: &ChannelTarget, node: u32) -> ChannelTarget {
    match *target {
        ChannelTarget::Translation { .. } => ChannelTarget::Translation { node },
        ChannelTarget::Rotation { .. } => ChannelTarget::Rotation { node },
        ChannelTarget::Scale { .. } => ChannelTarget::Scale { node },
        ChannelTarget::MorphWeight { target, .. } => ChannelTarget::MorphWeight { node, target },
        _ => ChannelTarget::Visible { node },
    }
}
