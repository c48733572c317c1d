//! Checks that the nodes form trees, and puts those of its scenes in depth-first order.
//! Nothing recurses, and the nodes are moved in place.

use longshot_scene::asset::Node;

use super::nodes::Rare;
use super::schema::{Int, Root};
use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;

const NONE: u32 = u32::MAX;

/// Where each node of the file went in the model.
pub(super) struct Places(Vec<u32>);

impl Places {
    /// `None` for a node that is in no scene.
    pub(super) fn get(&self, node: Int) -> Parsed<Option<u32>> {
        Ok(Some(*node.of(&self.0, "node")?).filter(|&place| place != NONE))
    }
}

pub(super) fn arrange(root: &Root, nodes: &mut Vec<Node>, rare: &[Rare], source: &Source) -> Parsed<Places> {
    let _span = tracing::info_span!("arrange nodes").entered();
    let mut forest = Forest::new(nodes.len(), rare)?;
    let tops = forest.tops()?;
    if let Some(scene) = default_scene(root, source)? {
        for node in scene {
            forest.place(node.below(nodes.len(), "node")?, nodes);
        }
    } else {
        (0..nodes.len() as u32)
            .filter(|&node| tops[node as usize] == node)
            .for_each(|top| forest.place(top, nodes));
    }

    // The other scenes are there to be unhidden. Their cameras must not be taken for the file's own.
    let in_default_scene = forest.placed as usize;
    for node in root.scenes.iter().flat_map(|scene| &scene.nodes) {
        let node = node.below(nodes.len(), "node")?;
        nodes[node as usize].hidden |= forest.places[node as usize] == NONE;
        forest.place(node, nodes);
    }

    // Some exporters leave a skeleton out of the scene. It is needed, but what it carries is not shown.
    let shown = forest.placed;
    let mut is_used = vec![false; root.skins.len()];
    let in_scene = nodes.iter().zip(&forest.places).filter(|(_, place)| **place != NONE);
    in_scene.filter_map(|(node, _)| node.skin).for_each(|skin| is_used[skin as usize] = true);
    for joint in
        root.skins.iter().zip(is_used).filter(|(_, is_used)| *is_used).flat_map(|(skin, _)| &skin.joints)
    {
        forest.place(*joint.of(&tops, "node")?, nodes);
    }

    permute(nodes, &forest.places, forest.placed);
    nodes[in_default_scene..].iter_mut().for_each(|node| node.camera = None);
    for node in &mut nodes[shown as usize..] {
        (node.mesh, node.skin, node.light) = (None, None, None);
    }
    Ok(Places(forest.places))
}

fn default_scene<'a>(root: &'a Root, source: &Source) -> Parsed<Option<&'a [Int]>> {
    if root.scenes.is_empty() {
        return Ok(None);
    }
    let index = root.scene.unwrap_or_default();
    let scene = index.of(&root.scenes, "scene")?;
    if root.scenes.len() > 1 {
        let name = scene.name.clone().unwrap_or_else(|| format!("scene {}", index.0));
        source.warn(format!(
            "the file has {} scenes; its default, {name}, is shown and the others are hidden",
            root.scenes.len()
        ));
    }
    Ok(Some(&scene.nodes))
}

struct Forest<'a> {
    parents: Vec<u32>,
    /// Indexes `rare`, for the nodes that have children.
    families: Vec<u32>,
    rare: &'a [Rare],
    places: Vec<u32>,
    placed: u32,
}

impl<'a> Forest<'a> {
    fn new(count: usize, rare: &'a [Rare]) -> Parsed<Self> {
        let (mut parents, mut families) = (vec![NONE; count], vec![NONE; count]);
        for (family, &Rare { node, ref children, .. }) in rare.iter().enumerate() {
            families[node] = family as u32;
            for child in children {
                let child =
                    child.below(count, "node").map_err(|cause| cause.within(format_args!("node {node}")))?;
                let other = std::mem::replace(&mut parents[child as usize], node as u32);
                let is_first = other == NONE || other as usize == node;
                ensure!(is_first, "node {child} has two parents, {other} and {node}, or is in a cycle");
            }
        }
        Ok(Self { parents, families, rare, places: vec![NONE; count], placed: 0 })
    }

    fn children(&self, node: u32) -> impl DoubleEndedIterator<Item = u32> + use<'a> {
        let family = self.rare.get(self.families[node as usize] as usize);
        family.map_or(&[][..], |family| &family.children).iter().map(|child| child.0 as u32)
    }

    /// The root of each node's tree. A node that no root reaches hangs from a cycle.
    fn tops(&self) -> Parsed<Vec<u32>> {
        let mut tops = vec![NONE; self.parents.len()];
        let mut pending = Vec::new();
        for top in (0..self.parents.len() as u32).filter(|&node| self.parents[node as usize] == NONE) {
            pending.push(top);
            while let Some(node) = pending.pop() {
                if std::mem::replace(&mut tops[node as usize], top) == NONE {
                    pending.extend(self.children(node));
                }
            }
        }
        let Some(stray) = tops.iter().position(|&top| top == NONE) else { return Ok(tops) };
        let in_cycle = tops.iter().fold(stray, |node, _| self.parents[node] as usize);
        Err(Cause::Invalid(format!("the nodes form a cycle: node {in_cycle} is its own ancestor")))
    }

    /// Places a subtree, leaving out what has a place already.
    fn place(&mut self, top: u32, nodes: &mut [Node]) {
        let mut pending = Vec::new();
        let mut next = Some((top, None));
        while let Some((node, parent)) = next {
            if self.places[node as usize] == NONE {
                self.places[node as usize] = self.placed;
                nodes[node as usize].parent = parent;
                pending.extend(self.children(node).rev().map(|child| (child, Some(self.placed))));
                self.placed += 1;
            }
            next = pending.pop();
        }
    }
}

/// Moves each node to its place, and drops those that have none.
fn permute(nodes: &mut Vec<Node>, places: &[u32], placed: u32) {
    let mut spare = placed..;
    let mut places: Vec<_> =
        places.iter().filter_map(|&place| if place == NONE { spare.next() } else { Some(place) }).collect();
    for at in 0..nodes.len() {
        while places[at] as usize != at {
            let place = places[at] as usize;
            nodes.swap(at, place);
            places.swap(at, place);
        }
    }
    nodes.truncate(placed as usize);
}
