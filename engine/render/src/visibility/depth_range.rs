//! How near and how far the instances in a view are, without visiting them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, Vec3};

use super::projector::Projector;
use super::tree::{Content, Tree};
use super::walk::sortable;
use super::{CullView, Visibility};

/// Depths are compared in steps of an eighth of a doubling, so that the first of a crowd of equals ends a search.
const STEP_BITS: u32 = 20;

fn depth_of(step: i32) -> f32 {
    // `sortable` is its own inverse.
    f32::from_bits(sortable(f32::from_bits((step << STEP_BITS).cast_unsigned())).cast_unsigned())
}

/// Widens a range of depths to whole steps, so that the tiers agree on it.
pub(crate) fn in_steps([near, far]: [f32; 2]) -> [f32; 2] {
    let down = |depth| depth_of(sortable(depth) >> STEP_BITS);
    if near <= far { [down(near), -down(-far)] } else { [near, far] }
}

impl Visibility {
    /// Holds the distances along the view axis of every instance in the frustum. It depends on the instances
    /// alone, and not on the edits that shaped the tree.
    pub(crate) fn depth_range(&self, view: &CullView) -> [f32; 2] {
        let projector = Projector::new(view);
        let nearest = self.least(&projector, |[near, _]| near.max(projector.range[0]));
        let farthest = self.least(&projector, |[_, far]| -far);
        nearest.zip(farthest).map_or([f32::INFINITY, f32::NEG_INFINITY], |(near, far)| [near, -far])
    }

    /// The least `measure` of the depths of any instance in view, rounded down to a step.
    fn least(&self, projector: &Projector, measure: impl Fn([f32; 2]) -> f32) -> Option<f32> {
        let step = |centre: DVec3, half_size: Vec3| {
            let (centre, half_size) = projector.relative(centre, half_size);
            let depth = (!projector.excludes(centre, half_size))
                .then(|| measure(projector.depths(centre, half_size)));
            depth.map(|depth| sortable(depth) >> STEP_BITS)
        };
        // By step, then by the count of instances below; an instance itself has none.
        let mut queue = BinaryHeap::from([Reverse((i32::MIN, 1, Tree::ROOT))]);
        loop {
            let Reverse((least, count, index)) = queue.pop()?;
            if count == 0 {
                return Some(depth_of(least));
            }
            match &self.tree.node(index).content {
                Content::Leaf(items) => {
                    let least = items.iter().filter_map(|item| step(item.centre, item.half_size)).min();
                    queue.extend(least.map(|least| Reverse((least, 0, index))));
                }
                Content::Branch(_, children) => queue.extend(children.iter().filter_map(|&child| {
                    let node = Some(self.tree.node(child)).filter(|node| node.count > 0)?;
                    Some(Reverse((
                        step(node.bounds.centre(), (node.bounds.size() * 0.5).as_vec3())?,
                        node.count,
                        child,
                    )))
                })),
            }
        }
    }
}
