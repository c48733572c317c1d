//! Counts the nodes that nested instances make, before their memory is taken.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::error::{Cause, Parsed};
use crate::limits;

pub(crate) fn check_count(nodes: usize) -> Parsed<()> {
    if nodes > limits::NODES {
        return Err(Cause::TooLarge(format!("its instances make more than {} nodes", limits::NODES)));
    }
    Ok(())
}

/// Everything that is reached from `top`, once, with its children. `describe` gives those, and how many nodes the
/// thing itself makes. It fails if something holds itself, or if all the copies are past a limit.
pub(crate) fn reach<T: Copy + Eq + Hash>(
    top: T,
    mut describe: impl FnMut(T) -> Parsed<(Vec<T>, usize)>,
) -> Parsed<IndexMap<T, Vec<T>, FxBuildHasher>> {
    // For each that is finished, its nodes and its levels.
    let (mut all, mut sizes) = (IndexMap::<T, Vec<T>, FxBuildHasher>::default(), Vec::new());
    let mut pending = vec![(top, None)];
    while let Some((thing, own_nodes)) = pending.pop() {
        match (all.get_index_of(&thing), own_nodes) {
            (None, _) => {
                let (children, nodes) = describe(thing)?;
                pending.push((thing, Some(nodes)));
                pending.extend(children.iter().rev().map(|&child| (child, None)));
                all.insert(thing, children);
                sizes.push(None);
            }
            (Some(at), Some(own)) => {
                let below = all[at].iter().filter_map(|child| sizes[all.get_index_of(child)?]);
                let (nodes, levels) =
                    below.fold((own, 1), |(sum, most): (usize, usize), (nodes, levels): (_, usize)| {
                        (sum + nodes, most.max(levels + 1))
                    });
                check_count(nodes)?;
                if levels > limits::LEVELS {
                    return Err(Cause::TooLarge(format!(
                        "nodes are nested more than {} deep",
                        limits::LEVELS
                    )));
                }
                sizes[at] = Some((nodes, levels));
            }
            (Some(at), None) if sizes[at].is_none() => {
                return Err(Cause::invalid("an object holds an instance of itself"));
            }
            (Some(_), None) => {}
        }
    }
    Ok(all)
}
