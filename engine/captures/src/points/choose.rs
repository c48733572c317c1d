//! Which points a view draws. It depends on the view alone, and never on what happens to be loaded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{GRID_BITS, PointTree};
use crate::Sight;

/// A cloud in a view.
pub struct Viewed<'a> {
    pub tree: &'a PointTree,
    pub sight: Sight,
    /// The pixels that may lie between neighbouring points.
    pub gap: f64,
}

/// The first `count` points of a node of one of the clouds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub cloud: usize,
    pub node: u32,
    pub count: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    /// The coarsest come first.
    pub wanted: Vec<Wanted>,
    /// The factor, from 1 up, by which the gaps had to be widened.
    pub coarseness: f64,
}

/// The nodes that are needed, as long as together they hold at most `most_points`.
pub fn choose(clouds: &[Viewed<'_>], most_points: u64) -> Choice {
    let frusta: Vec<_> = clouds.iter().map(|cloud| (cloud.sight.frustum(), cloud.sight.scale())).collect();
    // How many gaps wide the cells of the node's parent are, at its nearest.
    let need_of = |cloud: usize, node: u32| {
        let (Viewed { tree, sight, gap }, (frustum, scale)) = (&clouds[cloud], &frusta[cloud]);
        let own = tree.nodes.get(node as usize)?;
        let depth = frustum.nearest(&tree.extent_of(own))? + sight.near;
        let metres = f64::from(own.bits - GRID_BITS + 1).exp2() * tree.facts.grid.step * scale;
        let need = metres * sight.focal / gap / if sight.is_perspective { depth } else { 1.0 };
        // Positive floats are in the order of their bits.
        (node == 0 || need > 1.0).then_some((node == 0, need.to_bits(), Reverse((cloud, node))))
    };
    let mut waiting: BinaryHeap<_> = (0..clouds.len()).filter_map(|cloud| need_of(cloud, 0)).collect();
    let (mut taken, mut points, mut coarseness) = (Vec::new(), 0, 1.0);
    while let Some((is_root, need, Reverse((cloud, node)))) = waiting.pop() {
        let (own, need) = (&clouds[cloud].tree.nodes[node as usize], f64::from_bits(need));
        points += u64::from(own.count);
        if points > most_points {
            coarseness = if is_root { 1.0 } else { need };
            break;
        }
        taken.push((cloud, node, need, own.count));
        waiting.extend(own.children().filter_map(|child| need_of(cloud, child)));
    }
    let first_of = |(cloud, node, need, count): (usize, u32, f64, u32)| {
        let density = (need / coarseness).powi(2);
        let part = if node == 0 { density / 4.0 } else { (density - 1.0) / 3.0 };
        Wanted { cloud, node, count: count.min((f64::from(count) * part + 1.0) as u32) }
    };
    Choice { wanted: taken.into_iter().map(first_of).filter(|own| own.count > 0).collect(), coarseness }
}
