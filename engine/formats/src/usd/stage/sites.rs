//! The tree of places that have a say in one prim, and their order of strength.

use smallvec::SmallVec;

use super::files::Files;
use crate::usd::layer::{Arcs, Retiming};
use crate::usd::path;
use crate::usd::value::Token;

/// How a site is reached from its parent, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Arc {
    Root,
    Inherit,
    Variant,
    Reference,
    Payload,
    Specialize,
}

/// A path in one stack of layers.
#[derive(Clone)]
pub(super) struct Site {
    pub(super) arc: Arc,
    /// An earlier site.
    pub(super) parent: Option<usize>,
    pub(super) stack: usize,
    pub(super) path: Token,
    /// A place in the stack and a spec of that layer, strongest first.
    pub(super) specs: SmallVec<[(u32, u32); 2]>,
    /// The arc takes paths below the first to the second, which is in the parent's stack.
    pub(super) ends: [Token; 2],
    /// To the parent's time.
    pub(super) retiming: Retiming,
    /// A variant's set and name.
    pub(super) variant: Option<Box<[Token; 2]>>,
    /// Whether the arc is this prim's own, and not one of a prim above it.
    pub(super) is_direct: bool,
}

impl Site {
    pub(super) fn root(stack: usize, files: &Files) -> Self {
        Self {
            arc: Arc::Root,
            parent: None,
            stack,
            path: Token::default(),
            specs: (0..files.stacks[stack].len() as u32).map(|place| (place, 0)).collect(),
            ends: Default::default(),
            retiming: Retiming::NONE,
            variant: None,
            is_direct: false,
        }
    }

    /// The arcs of each spec that has any, with its place in the stack; strongest first.
    pub(super) fn arcs<'a>(&self, files: &'a Files) -> impl DoubleEndedIterator<Item = (u32, &'a Arcs)> {
        let arcs = |&(place, spec): &(u32, u32)| {
            Some((place, files.spec(self.stack, (place, spec)).arcs.as_deref()?))
        };
        self.specs.iter().filter_map(arcs)
    }

    /// A path of this site as its parent knows it, if the arc reaches it.
    pub(super) fn outward(&self, path: &str) -> Option<Token> {
        path::below(path, &self.ends[0]).map(|rest| smol_str::format_smolstr!("{}{rest}", self.ends[1]))
    }
}

/// The sites of the child `name`. Those that say nothing of it are dropped, since they can say nothing further down.
pub(super) fn of_child(sites: &[Site], name: &str, files: &Files) -> Vec<Site> {
    let specs = |site: &Site| -> SmallVec<_> {
        let child = |&(place, spec): &(u32, u32)| {
            Some((place, *files.spec(site.stack, (place, spec)).children.get(name)? as u32))
        };
        site.specs.iter().filter_map(child).collect()
    };
    let specs: SmallVec<[_; 4]> = sites.iter().map(specs).collect();
    let mut places = SmallVec::<[Option<usize>; 4]>::from_elem(None, sites.len());
    for (index, site) in sites.iter().enumerate().rev() {
        if index == 0 || places[index].is_some() || !specs[index].is_empty() {
            places[index] = Some(0);
            places[site.parent.unwrap_or(0)] = Some(0);
        }
    }
    places.iter_mut().flatten().enumerate().for_each(|(kept, place)| *place = kept);
    let kept = sites.iter().zip(specs).zip(&places).filter(|(_, place)| place.is_some());
    kept.map(|((site, specs), _)| Site {
        parent: site.parent.and_then(|parent| places[parent]),
        path: path::join(&site.path, name),
        specs,
        is_direct: false,
        ..site.clone()
    })
    .collect()
}

/// Depth first by kind of arc, a prim's own arcs before those from above, and whatever is specialised last of all.
pub(super) fn strongest_first(sites: &[Site]) -> SmallVec<[usize; 4]> {
    let mut families: SmallVec<[usize; 4]> = (1..sites.len()).collect();
    let rank = |site: &Site| (site.parent, site.arc, std::cmp::Reverse(site.ends[1].len()));
    families.sort_by_key(|&index| rank(&sites[index]));
    let (mut order, mut tops) = (SmallVec::new(), SmallVec::<[(usize, usize); 4]>::from_elem((0, 0), 1));
    let mut pending = SmallVec::<[(usize, usize); 4]>::new();
    // A stronger stack's opinion of a specialised prim is nearer the root.
    while let Some(next) = (0..tops.len()).min_by_key(|&top| tops[top].1) {
        pending.push(tops.remove(next));
        while let Some((index, depth)) = pending.pop() {
            order.push(index);
            let family = &families[families.partition_point(|&other| sites[other].parent < Some(index))..];
            let family = &family[..family.partition_point(|&other| sites[other].parent == Some(index))];
            let (now, last) =
                family.split_at(family.partition_point(|&child| sites[child].arc < Arc::Specialize));
            pending.extend(now.iter().rev().map(|&child| (child, depth + 1)));
            tops.extend(last.iter().map(|&child| (child, depth + 1)));
        }
    }
    order
}
