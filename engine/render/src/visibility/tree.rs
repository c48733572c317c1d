//! A k-d tree of instances in binary64, whose nodes also carry tight bounds.
//!
//! The splitting planes say where an item belongs, so an insertion is one descent and a small move is none.
//! Edits only mark their path; [`Tree::settle`] then refits the marked nodes and rebuilds any branch that
//! has become lopsided. Splits are at medians, so the depth depends on the count and not on distances.

use glam::{DVec3, Vec3};
use longshot_scene::Bounds;

/// A rebuilt leaf holds at most this many items, and is split again at twice as many.
const LEAF_SIZE: usize = 16;
/// A branch is rebuilt when one side holds less than one part in this many.
const WORST_BALANCE: u32 = 16;
/// Below this many items, sharing a rebuild between threads costs more than it saves.
const PARALLEL_FROM: usize = 8192;
const NONE: u32 = u32::MAX;
const ROOT: u32 = 0;

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub centre: DVec3,
    pub half_size: Vec3,
    pub id: u32,
    /// May cover pixels outside its bounds.
    pub spills: bool,
}

impl Item {
    pub(super) fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.half_size.as_dvec3())
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Split {
    axis: usize,
    at: f64,
}

pub(super) enum Content {
    Leaf(Vec<Item>),
    Branch(Split, [u32; 2]),
}

pub(super) struct Node {
    pub bounds: Bounds,
    pub count: u32,
    /// Some item below spills.
    pub spills: bool,
    pub content: Content,
    /// Holds the centres that belong below this node.
    cell: Bounds,
    parent: u32,
    stale: bool,
}

impl Node {
    fn new(cell: Bounds, parent: u32) -> Self {
        let content = Content::Leaf(Vec::new());
        Self { bounds: Bounds::EMPTY, count: 0, spills: false, content, cell, parent, stale: false }
    }
}

#[derive(Clone, Copy)]
struct Place {
    leaf: u32,
    index: u32,
}

const NOWHERE: Place = Place { leaf: NONE, index: 0 };

pub(super) struct Tree {
    nodes: Vec<Node>,
    free: Vec<u32>,
    /// By item id.
    places: Vec<Place>,
}

impl Default for Tree {
    fn default() -> Self {
        let everywhere = Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };
        Self { nodes: vec![Node::new(everywhere, NONE)], free: Vec::new(), places: Vec::new() }
    }
}

impl Tree {
    pub(super) const ROOT: u32 = ROOT;

    pub(super) fn root(&self) -> &Node {
        self.node(ROOT)
    }

    pub(super) fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    pub(super) fn item(&self, id: u32) -> Option<&Item> {
        let place = self.place(id)?;
        match &self.node(place.leaf).content {
            Content::Leaf(items) => items.get(place.index as usize),
            Content::Branch(..) => None,
        }
    }

    /// Makes room in a tree that is still one leaf.
    pub(super) fn reserve(&mut self, count: usize) {
        self.places.reserve(count);
        if let Content::Leaf(items) = &mut self.nodes[ROOT as usize].content {
            items.reserve(count);
        }
    }

    /// Adds an item, or replaces the one with its id.
    pub(super) fn set(&mut self, item: Item) {
        if let Some(place) = self.place(item.id) {
            let node = &mut self.nodes[place.leaf as usize];
            if let Content::Leaf(items) = &mut node.content
                && node.cell.contains(&Bounds { min: item.centre, max: item.centre })
            {
                items[place.index as usize] = item;
                return self.mark_stale(place.leaf);
            }
            self.remove(item.id);
        }
        if self.places.len() <= item.id as usize {
            self.places.resize(item.id as usize + 1, NOWHERE);
        }
        let mut at = ROOT;
        loop {
            let node = &mut self.nodes[at as usize];
            node.count += 1;
            node.stale = true;
            match &mut node.content {
                Content::Branch(split, children) => {
                    at = children[usize::from(item.centre[split.axis] > split.at)];
                }
                Content::Leaf(items) => {
                    self.places[item.id as usize] = Place { leaf: at, index: items.len() as u32 };
                    return items.push(item);
                }
            }
        }
    }

    pub(super) fn remove(&mut self, id: u32) {
        let Some(place) = self.place(id) else { return };
        if let Content::Leaf(items) = &mut self.nodes[place.leaf as usize].content {
            items.swap_remove(place.index as usize);
            if let Some(swapped) = items.get(place.index as usize) {
                self.places[swapped.id as usize] = place;
            }
        }
        self.places[id as usize] = NOWHERE;
        let mut at = place.leaf;
        while let Some(node) = self.nodes.get_mut(at as usize) {
            node.count -= 1;
            node.stale = true;
            at = node.parent;
        }
    }

    /// Makes bounds true again after edits.
    pub(super) fn settle(&mut self) {
        self.settle_node(ROOT);
    }

    fn place(&self, id: u32) -> Option<Place> {
        self.places.get(id as usize).copied().filter(|place| place.leaf != NONE)
    }

    fn mark_stale(&mut self, mut at: u32) {
        while let Some(node) = self.nodes.get_mut(at as usize).filter(|node| !node.stale) {
            node.stale = true;
            at = node.parent;
        }
    }

    fn settle_node(&mut self, at: u32) {
        let node = self.node(at);
        if !node.stale {
            return;
        }
        match node.content {
            Content::Leaf(_) if node.count as usize > 2 * LEAF_SIZE => self.rebuild(at),
            Content::Leaf(_) => self.refit(at),
            Content::Branch(_, children) => {
                let fewest = self.node(children[0]).count.min(self.node(children[1]).count);
                if node.count as usize <= LEAF_SIZE / 2 || fewest < node.count.div_ceil(WORST_BALANCE) {
                    return self.rebuild(at);
                }
                children.into_iter().for_each(|child| self.settle_node(child));
                self.refit(at);
            }
        }
    }

    fn refit(&mut self, at: u32) {
        let (bounds, spills) = match &self.node(at).content {
            Content::Leaf(items) => {
                (items.iter().map(Item::bounds).collect(), items.iter().any(|i| i.spills))
            }
            Content::Branch(_, children) => {
                let [low, high] = children.map(|child| self.node(child));
                (low.bounds.union(high.bounds), low.spills || high.spills)
            }
        };
        let node = &mut self.nodes[at as usize];
        (node.bounds, node.spills, node.stale) = (bounds, spills, false);
    }

    fn rebuild(&mut self, at: u32) {
        let mut items = Vec::new();
        self.take_items(at, &mut items);
        let leaves = items.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut splits = vec![Split::default(); leaves - 1];
        arrange(&mut items, &mut splits);
        self.nodes.reserve((2 * splits.len()).saturating_sub(self.free.len()));
        self.build(at, &items, &splits);
    }

    /// Moves every item below `at` into `items`, and frees the nodes below it.
    fn take_items(&mut self, at: u32, items: &mut Vec<Item>) {
        match std::mem::replace(&mut self.nodes[at as usize].content, Content::Leaf(Vec::new())) {
            Content::Leaf(own) if items.is_empty() => *items = own,
            Content::Leaf(own) => items.extend(own),
            Content::Branch(_, children) => {
                children.into_iter().for_each(|child| self.take_items(child, items));
                self.free.extend(children);
            }
        }
    }

    fn build(&mut self, at: u32, items: &[Item], splits: &[Split]) {
        let content = if let Some(&split) = splits.get(splits.len() / 2) {
            let mut cells = [self.node(at).cell; 2];
            (cells[0].max[split.axis], cells[1].min[split.axis]) = (split.at, split.at);
            let children = cells.map(|cell| self.allocate(Node::new(cell, at)));
            let (low, high) = items.split_at(items.len() / 2);
            self.build(children[0], low, &splits[..splits.len() / 2]);
            self.build(children[1], high, &splits[splits.len() / 2 + 1..]);
            Content::Branch(split, children)
        } else {
            for (index, item) in (0..).zip(items) {
                self.places[item.id as usize] = Place { leaf: at, index };
            }
            Content::Leaf(items.to_vec())
        };
        let node = &mut self.nodes[at as usize];
        (node.content, node.count) = (content, items.len() as u32);
        self.refit(at);
    }

    fn allocate(&mut self, node: Node) -> u32 {
        if let Some(index) = self.free.pop() {
            self.nodes[index as usize] = node;
            return index;
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }
}

/// Orders `items` by halving them along their longest axis again and again. `splits` is the complete
/// binary tree of those halvings, with the first in its middle.
fn arrange(items: &mut [Item], splits: &mut [Split]) {
    let (low_splits, rest) = splits.split_at_mut(splits.len() / 2);
    let Some((split, high_splits)) = rest.split_first_mut() else { return };
    let axis = Bounds::of_points(items.iter().map(|item| item.centre)).size().max_position();
    let middle = items.len() / 2;
    let (_, median, _) = match axis {
        0 => items.select_nth_unstable_by(middle, |a, b| a.centre.x.total_cmp(&b.centre.x)),
        1 => items.select_nth_unstable_by(middle, |a, b| a.centre.y.total_cmp(&b.centre.y)),
        _ => items.select_nth_unstable_by(middle, |a, b| a.centre.z.total_cmp(&b.centre.z)),
    };
    *split = Split { axis, at: median.centre[axis] };
    let (low, high) = items.split_at_mut(middle);
    if middle >= PARALLEL_FROM {
        rayon::join(|| arrange(low, low_splits), || arrange(high, high_splits));
    } else {
        arrange(low, low_splits);
        arrange(high, high_splits);
    }
}
