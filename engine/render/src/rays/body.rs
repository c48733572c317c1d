//! The lower level: a tree over the triangles of some geometries that share one space. `obvhs` builds a binary
//! one, which is widened here. A body names nothing by its address, so it can be put anywhere in the table.

use std::borrow::Cow;
use std::collections::VecDeque;

use glam::{Vec3, Vec3A};
use longshot_scene::Bounds;
use longshot_scene::asset::{Geometry, Handle};
use longshot_scene::frame::Deformation;
use obvhs::BvhBuildParams;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2_from_tris;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::emitters::Glowing;
use super::node::{self, Child, Kind, WIDTH};
use crate::layout::{Texel, texel};

/// A corner's last word holds its vertex and six bits of its part; the very last bit says that it is seen through.
const VERTEX_BITS: u32 = 26;
pub(super) const MOST_VERTICES: usize = 1 << VERTEX_BITS;
pub(super) const MOST_PARTS: usize = 1 << 17;
/// More triangles than this are built in pieces, which bounds the memory and uses every core.
const MOST_AT_ONCE: usize = 1 << 19;
/// `obvhs` joins triangles that share a centre one at a time, into a chain, so larger heaps are built in pieces too.
const MOST_HEAPED: u8 = 32;

/// Three corners, which are also what a node takes.
pub(super) type Record = [Texel; 3];

/// One part of a body.
#[derive(Clone)]
pub(super) struct Source {
    pub geometry: Handle<Geometry>,
    pub is_seen_through: bool,
    pub glows: bool,
}

#[derive(Default)]
pub(super) struct Built {
    /// In order, from the root; then the triangles of `glowing`.
    pub records: Vec<Vec<Record>>,
    pub bounds: Bounds,
    pub glowing: Vec<Glowing>,
}

/// A part, and one of its triangles.
type Name = (u32, u32);

struct Builder<'a> {
    sources: &'a [Source],
    positions: Vec<Cow<'a, [Vec3]>>,
    parameters: BvhBuildParams,
}

/// A root, and all that lies after it, beginning with its children.
struct Tree {
    root: Record,
    rest: Vec<Vec<Record>>,
    bounds: Bounds,
}

pub(super) fn build(sources: &[Source], pose: Option<&Deformation>) -> Built {
    let _span = tracing::info_span!("Build body").entered();
    let count: usize = sources.iter().map(|source| source.geometry.triangle_count()).sum();
    // A pose may last for one frame, and the even triangles of a scan gain little from care.
    let parameters = match pose.is_some() || count > MOST_AT_ONCE {
        true => BvhBuildParams::very_fast_build(),
        false => BvhBuildParams { pre_split: true, ..BvhBuildParams::medium_build() },
    };
    let builder = Builder {
        sources,
        positions: sources.iter().map(|source| source.geometry.posed_positions(pose)).collect(),
        parameters: BvhBuildParams { max_prims_per_leaf: 2, collapse_traversal_cost: 1.5, ..parameters },
    };
    let mut names: Vec<Name> = (0..sources.len()).flat_map(|part| builder.triangles_of(part)).collect();
    if names.is_empty() {
        return Built::default();
    }
    let Tree { mut root, rest, bounds } = builder.tree(&mut names);
    root[2][2] = 3;
    let mut built =
        Built { records: [vec![root]].into_iter().chain(rest).collect(), bounds, glowing: Vec::new() };
    for part in (0..sources.len()).filter(|&part| sources[part].glows) {
        let corners = builder.triangles_of(part).map(|name| builder.corners(name)).collect();
        built.glowing.push(Glowing::new(part, texels_in(&built.records), corners));
        built.records.push(builder.triangles_of(part).map(|name| builder.record(name)).collect());
    }
    built
}

pub(super) fn texels_in(records: &[Vec<Record>]) -> u32 {
    records.iter().map(|run| 3 * run.len() as u32).sum()
}

impl Builder<'_> {
    fn vertices(&self, (part, triangle): Name) -> [u32; 3] {
        self.sources[part as usize].geometry.indices.as_chunks().0[triangle as usize]
    }

    fn corners(&self, name: Name) -> [Vec3; 3] {
        self.vertices(name).map(|vertex| self.positions[name.0 as usize][vertex as usize])
    }

    /// Those that a ray can meet.
    fn triangles_of(&self, part: usize) -> impl Iterator<Item = Name> {
        let all = (0..self.sources[part].geometry.triangle_count() as u32).map(move |own| (part as u32, own));
        all.filter(|&name| {
            let [a, b, c] = self.corners(name);
            let normal = (b - a).cross(c - a);
            normal.is_finite() && normal != Vec3::ZERO
        })
    }

    fn record(&self, name @ (part, _): Name) -> Record {
        let flag = u32::from(self.sources[part as usize].is_seen_through) << 5;
        let (tags, corners, vertices) =
            ([part & 63, part >> 6 & 63, part >> 12 | flag], self.corners(name), self.vertices(name));
        [0, 1, 2].map(|corner| texel(corners[corner], vertices[corner] | tags[corner] << VERTEX_BITS))
    }

    fn tree(&self, names: &mut [Name]) -> Tree {
        if names.len() <= MOST_AT_ONCE && !self.has_heap(names) {
            return self.piece(names);
        }
        let quarters: Vec<_> = self.halves(names).into_iter().flat_map(|half| self.halves(half)).collect();
        let trees: Vec<_> = quarters.into_par_iter().map(|quarter| self.tree(quarter)).collect();
        let (mut rest, mut children) = (vec![vec![Record::default(); WIDTH]], Vec::new());
        for (lane, Tree { mut root, rest: own, bounds }) in trees.into_iter().enumerate() {
            root[2][2] = texels_in(&rest) - 3 * lane as u32;
            rest[0][lane] = root;
            rest.extend(own);
            children.push(Child { bounds, kind: Kind::Node, offset: 3 * lane });
        }
        let bounds = children.iter().map(|child| child.bounds).collect();
        Tree { root: encode(&children, 0), rest, bounds }
    }

    fn has_heap(&self, names: &[Name]) -> bool {
        let mut counts = FxHashMap::with_capacity_and_hasher(names.len(), Default::default());
        names.iter().any(|&name| {
            let [a, b, c] = self.corners(name);
            let centre = a.min(b).min(c) + a.max(b).max(c);
            let count = counts.entry(centre.to_array().map(f32::to_bits)).or_insert(0);
            *count += 1;
            *count > MOST_HEAPED
        })
    }

    fn halves<'n>(&self, names: &'n mut [Name]) -> [&'n mut [Name]; 2] {
        let place = |name: &Name| self.corners(*name)[0];
        let axis =
            Bounds::of_points(names.iter().step_by(64).map(|name| place(name).into())).size().max_position();
        let middle = names.len() / 2;
        names.select_nth_unstable_by(middle, |a, b| place(a)[axis].total_cmp(&place(b)[axis]));
        names.split_at_mut(middle).into()
    }

    fn piece(&self, names: &[Name]) -> Tree {
        // Areas must neither overflow nor vanish, and a power of two loses nothing.
        let largest = names
            .iter()
            .flat_map(|&name| self.corners(name))
            .fold(1e-30, |most, at| at.abs().max_element().max(most));
        let unit = f32::from_bits(largest.to_bits() >> 23 << 23);
        let triangle = |&name: &Name| {
            let [v0, v1, v2] = self.corners(name).map(|corner| Vec3A::from(corner / unit));
            obvhs::triangle::Triangle { v0, v1, v2 }
        };
        let triangles: Vec<_> = names.iter().map(triangle).collect();
        let binary = build_bvh2_from_tris(&triangles, self.parameters, &mut Default::default());
        let bounds_of = |index: u32| {
            let aabb = binary.nodes[index as usize].aabb();
            Bounds { min: (aabb.min * unit).as_dvec3(), max: (aabb.max * unit).as_dvec3() }
        };

        // Each waiting node of the binary tree has the place of its record.
        let (mut records, mut waiting) = (vec![Record::default()], VecDeque::from([(0, 0)]));
        while let Some((index, place)) = waiting.pop_front() {
            let (first, mut children) = (records.len(), SmallVec::<[Child; WIDTH]>::new());
            for child in widened(&binary, index) {
                let (node, offset) = (&binary.nodes[child as usize], 3 * (records.len() - first));
                let kind = if node.is_leaf() {
                    let own =
                        &binary.primitive_indices[node.first_index as usize..][..node.prim_count as usize];
                    records.extend(own.iter().map(|&triangle| self.record(names[triangle as usize])));
                    if own.len() == 1 { Kind::Triangle } else { Kind::TwoTriangles }
                } else {
                    waiting.push_back((child, records.len()));
                    records.push(Record::default());
                    Kind::Node
                };
                children.push(Child { bounds: bounds_of(child), kind, offset });
            }
            records[place] = encode(&children, 3 * (first - place) as u32);
        }
        let root = records.remove(0);
        records.shrink_to_fit();
        Tree { root, rest: vec![records], bounds: bounds_of(0) }
    }
}

/// The descendants that take the place of a node's two children: the largest is opened until there are four.
fn widened(binary: &Bvh2, index: u32) -> SmallVec<[u32; WIDTH]> {
    let (mut open, node) =
        (SmallVec::<[u32; WIDTH]>::from_slice(&[index]), |index: u32| &binary.nodes[index as usize]);
    let area = |index| node(index).aabb().half_area();
    while open.len() < WIDTH
        && let Some(largest) = open
            .iter_mut()
            .filter(|own| !node(**own).is_leaf())
            .max_by(|a, b| area(**a).total_cmp(&area(**b)))
    {
        *largest = node(*largest).first_index;
        let sibling = *largest + 1;
        open.push(sibling);
    }
    open
}

fn encode(children: &[Child], ahead: u32) -> Record {
    let corner = node::corner_below(children).as_vec3();
    node::encode(corner, corner.into(), children, ahead)
}
