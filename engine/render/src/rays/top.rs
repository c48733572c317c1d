//! The upper level: a tree over placed bodies, in binary64. Each node stands in a cell of its own, as instances do,
//! so the eye can go anywhere without an upload.
//!
//! What moves a little is refitted, and what moves far is put in anew. The whole is rebuilt once that has happened
//! to a quarter of it.

use std::ops::Range;

use glam::DVec3;
use longshot_gpu::{Frame, Result};
use longshot_scene::Bounds;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::node::{self, Kind, WIDTH};
use super::split::{exposure, split};
use crate::cell;
use crate::layout::Texel;
use crate::resident::Table;

const RECORD_TEXELS: usize = 5;
/// Metres by which a cell's offsets may be rounded.
const ROUNDING: f64 = 8e-6;
/// Deeper than this, the shader's stack might not do.
const MOST_DEPTH: usize = 20;
const PARALLEL_FROM: usize = 4096;
const NONE: u32 = u32::MAX;

pub(super) type Record = [Texel; RECORD_TEXELS];

#[derive(Clone, Copy, Default, PartialEq)]
enum Child {
    #[default]
    Empty,
    Item(u32),
    Node(u32),
}

#[derive(Clone, Copy, Default)]
struct Node {
    children: [Child; WIDTH],
    bounds: [Bounds; WIDTH],
    parent: u32,
    /// Its items may move within this.
    home: Bounds,
    /// A bit for each child whose record must be written. Then its own must too.
    stale: u8,
}

impl Node {
    fn whole(&self) -> Bounds {
        self.bounds.into_iter().collect()
    }

    fn lane_of(&self, child: Child) -> Option<usize> {
        self.children.iter().position(|&own| own == child)
    }

    fn settle_home(&mut self) {
        let whole = self.whole();
        self.home = Bounds::around(whole.centre(), DVec3::splat(whole.size().max_element()));
    }
}

#[derive(Default)]
pub(super) struct Top {
    /// The first is the root.
    nodes: Vec<Node>,
    /// By item, the node that holds it.
    holders: Vec<u32>,
    count: usize,
    /// Those that are not in the tree yet, and how many were put in since it was built.
    arrivals: Vec<(u32, Bounds)>,
    insertions: usize,
    /// The root's record, then the children of each node.
    room: Option<Range<u32>>,
}

impl Top {
    /// Adds or moves an item, or with empty bounds removes it. Each is set at most once between uploads.
    pub(super) fn set(&mut self, item: u32, bounds: Bounds) {
        if self.holders.len() <= item as usize {
            self.holders.resize(item as usize + 1, NONE);
        }
        let holder = self.holders[item as usize];
        if let Some(node) = self.nodes.get_mut(holder as usize)
            && let Some(lane) = node.lane_of(Child::Item(item))
        {
            let stays = !bounds.is_empty() && node.home.contains(&Bounds::of_points([bounds.centre()]));
            self.put(holder, lane, if stays { (Child::Item(item), bounds) } else { Default::default() });
            if stays {
                return;
            }
            self.holders[item as usize] = NONE;
            self.count -= 1;
        }
        if !bounds.is_empty() {
            self.arrivals.push((item, bounds));
            self.count += 1;
        }
    }

    /// The address of the root's record, unless the tree is empty.
    pub(super) fn root(&self) -> Option<u32> {
        self.room.as_ref().filter(|_| self.count > 0).map(|room| room.start)
    }

    /// Writes the records that have changed. `placement` gives an item's.
    pub(super) fn upload(
        &mut self,
        frame: &mut Frame,
        table: &mut Table<Texel>,
        placement: &dyn Fn(u32) -> Record,
    ) -> Result<()> {
        self.take_arrivals();
        if self.nodes.is_empty() {
            self.room.take().into_iter().for_each(|room| table.release(room));
            return Ok(());
        }
        let needed = RECORD_TEXELS * (1 + WIDTH * self.nodes.len());
        if self.room.as_ref().is_none_or(|room| room.len() < needed || room.len() > 4 * needed) {
            self.room.take().into_iter().for_each(|room| table.release(room));
            self.room = Some(table.take(frame, needed + needed / 8)?);
            self.nodes.iter_mut().for_each(|node| node.stale = u8::MAX);
        }
        let start = self.room.as_ref().map_or(0, |room| room.start);
        if self.nodes[0].stale == 0 {
            return Ok(());
        }
        self.settle(0, 0, placement, &mut |at, record| table.stream(frame, start + at, record).map(drop))
    }

    /// Refits a stale node and writes its record at `place`, after those of its stale children.
    fn settle(
        &mut self,
        index: u32,
        place: u32,
        placement: &dyn Fn(u32) -> Record,
        write: &mut dyn FnMut(u32, Record) -> Result<()>,
    ) -> Result<()> {
        let first = (RECORD_TEXELS * (1 + WIDTH * index as usize)) as u32;
        let (Node { children, stale, .. }, mut encoded) =
            (self.nodes[index as usize], SmallVec::<[_; WIDTH]>::new());
        for (lane, child) in children.into_iter().enumerate() {
            let offset = lane * RECORD_TEXELS;
            match child {
                _ if stale >> lane & 1 == 0 => {}
                Child::Empty => {}
                Child::Item(item) => write(first + offset as u32, placement(item))?,
                Child::Node(below) => {
                    self.settle(below, first + offset as u32, placement, write)?;
                    self.nodes[index as usize].bounds[lane] = self.nodes[below as usize].whole();
                }
            }
            let kind = if matches!(child, Child::Node(_)) { Kind::TopNode } else { Kind::Placement };
            let padded = |Bounds { min, max }| Bounds { min: min - ROUNDING, max: max + ROUNDING };
            let bounds = self.nodes[index as usize].bounds[lane].non_empty().map(padded);
            encoded.extend(bounds.map(|bounds| node::Child { bounds, kind, offset }));
        }
        self.nodes[index as usize].stale = 0;
        let corner = node::corner_below(&encoded);
        let (cell, offset) = cell::split(corner);
        let [a, b, c] = node::encode(offset, corner, &encoded, first.wrapping_sub(place));
        write(place, [a, b, c, cell, [0; 4]])
    }

    fn put(&mut self, mut index: u32, mut lane: usize, (child, bounds): (Child, Bounds)) {
        let node = &mut self.nodes[index as usize];
        (node.children[lane], node.bounds[lane]) = (child, bounds);
        if let Child::Item(item) = child {
            self.holders[item as usize] = index;
        }
        loop {
            let node = &mut self.nodes[index as usize];
            let (was_stale, parent) = (node.stale != 0, node.parent);
            node.stale |= 1 << lane;
            match self.nodes.get(parent as usize).and_then(|parent| parent.lane_of(Child::Node(index))) {
                Some(above) if !was_stale => (index, lane) = (parent, above),
                _ => return,
            }
        }
    }

    fn take_arrivals(&mut self) {
        self.insertions += self.arrivals.len();
        let mut is_worn = self.insertions > self.count / 4 || self.nodes.len() > 2 * self.count + 4;
        while !is_worn && let Some((item, bounds)) = self.arrivals.pop() {
            is_worn = self.insert(item, bounds) > MOST_DEPTH && self.insertions > 16;
        }
        if !is_worn {
            return;
        }
        let mut items = std::mem::take(&mut self.arrivals);
        for node in std::mem::take(&mut self.nodes) {
            items.extend(node.children.into_iter().zip(node.bounds).filter_map(|pair| match pair {
                (Child::Item(item), bounds) => Some((item, bounds)),
                _ => None,
            }));
        }
        self.insertions = 0;
        if !items.is_empty() {
            build(&mut items, &mut self.nodes);
            self.nodes[0].parent = NONE;
        }
        for index in 0..self.nodes.len() as u32 {
            for child in self.nodes[index as usize].children {
                match child {
                    Child::Empty => {}
                    Child::Item(item) => self.holders[item as usize] = index,
                    Child::Node(below) => self.nodes[below as usize].parent = index,
                }
            }
        }
    }

    /// Goes down by whichever child grows least, and returns how deep.
    fn insert(&mut self, item: u32, bounds: Bounds) -> usize {
        let (mut index, mut depth) = (0, 0);
        loop {
            let node = &mut self.nodes[index as usize];
            let growth = |lane: &usize| match node.bounds[*lane].non_empty() {
                Some(own) => exposure(&own.union(bounds)) - exposure(&own) * 0.99,
                None => exposure(&bounds),
            };
            let lane = (0..WIDTH).min_by(|a, b| growth(a).total_cmp(&growth(b))).unwrap_or(0);
            let (child, own) = (node.children[lane], node.bounds[lane]);
            node.bounds[lane] = own.union(bounds);
            depth += 1;
            match child {
                Child::Node(below) => index = below,
                Child::Item(_) => {
                    let below = self.nodes.len() as u32;
                    self.nodes.push(Node { parent: index, ..Node::default() });
                    self.put(index, lane, (Child::Node(below), own.union(bounds)));
                    self.put(below, 0, (child, own));
                    self.put(below, 1, (Child::Item(item), bounds));
                    self.nodes[below as usize].settle_home();
                    return depth;
                }
                Child::Empty => {
                    self.put(index, lane, (Child::Item(item), bounds));
                    self.nodes[index as usize].settle_home();
                    return depth;
                }
            }
        }
    }
}

/// Appends the tree of some items, root first, all stale and without their parents.
fn build(items: &mut [(u32, Bounds)], nodes: &mut Vec<Node>) {
    let (index, is_large) = (nodes.len(), items.len() >= PARALLEL_FROM);
    nodes.push(Node { stale: u8::MAX, ..Node::default() });
    let mut groups = SmallVec::<[_; WIDTH]>::from_iter([items]);
    while groups.len() < WIDTH
        && let Some(most) =
            (0..groups.len()).filter(|&own| groups[own].len() > 1).max_by_key(|&own| groups[own].len())
    {
        let (low, high) = split(groups.swap_remove(most), |item| (item.1, 1.0));
        groups.extend([low, high]);
    }
    // Of boxes that a ray starts in, the first lane's goes first. A hit in a small one spares it most of a large one.
    groups.sort_by_cached_key(|group| exposure(&group.iter().map(|item| item.1).collect()).to_bits());
    let apart = |group: &mut &mut [(u32, Bounds)]| {
        let mut own = Vec::new();
        build(group, &mut own);
        own
    };
    let mut built =
        if is_large { groups.par_iter_mut().map(apart).collect() } else { Vec::new() }.into_iter();
    for (lane, group) in groups.into_iter().enumerate() {
        let below = nodes.len();
        let (child, bounds) = match (built.next(), &*group) {
            (_, &[(item, bounds)]) => (Child::Item(item), bounds),
            (own, _) => {
                match own {
                    Some(own) => nodes.extend(own.into_iter().map(|node| shifted(node, below as u32))),
                    None => build(group, nodes),
                }
                (Child::Node(below as u32), nodes[below].whole())
            }
        };
        (nodes[index].children[lane], nodes[index].bounds[lane]) = (child, bounds);
    }
    nodes[index].settle_home();
}

fn shifted(node: Node, by: u32) -> Node {
    let shift = |child| if let Child::Node(index) = child { Child::Node(index + by) } else { child };
    Node { children: node.children.map(shift), ..node }
}
