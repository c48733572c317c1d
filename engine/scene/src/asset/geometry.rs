//! Vertices and indices, checked once so that nothing downstream has to.

use std::sync::OnceLock;

use glam::{Vec3, Vec4};

use super::UvSets;
use crate::Bounds;
use crate::bvh::Bvh;

/// What consecutive indices make. Strips, loops and fans are unrolled at import.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    Points,
    Lines,
    #[default]
    Triangles,
}

impl Topology {
    /// Indices in one point, line or triangle.
    pub fn corners(self) -> usize {
        self as usize + 1
    }
}

/// Per-vertex offsets, scaled by a weight. Each list is empty or as long as the positions.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

/// The parts of a [`Geometry`]. Each attribute but the skin's is empty or as long as `positions`.
#[derive(Clone, Debug, Default)]
pub struct GeometryData {
    pub topology: Topology,
    pub positions: Vec<Vec3>,
    /// Triangles always have them; points and lines without them are drawn unlit.
    pub normals: Vec<Vec3>,
    /// `w` is the bitangent's sign.
    pub tangents: Vec<Vec4>,
    pub uvs: UvSets,
    /// Linear RGBA.
    pub colors: Vec<Vec4>,
    /// Four joints for each vertex, then four more for each, for as many rounds as it takes.
    pub joints: Vec<[u16; 4]>,
    /// As many as `joints`.
    pub weights: Vec<Vec4>,
    pub morph_targets: Vec<MorphTarget>,
    /// Front faces wind anticlockwise.
    pub indices: Vec<u32>,
}

impl GeometryData {
    /// Gives triangles that have no normals the mean of the faces at each vertex, weighted by area.
    pub(super) fn fill_in_normals(&mut self) {
        if self.topology != Topology::Triangles || !self.normals.is_empty() {
            return;
        }
        self.normals = vec![Vec3::ZERO; self.positions.len()];
        for triangle in self.indices.as_chunks::<3>().0 {
            if let [Some(&a), Some(&b), Some(&c)] = triangle.map(|vertex| self.positions.get(vertex as usize))
            {
                triangle.iter().for_each(|&vertex| self.normals[vertex as usize] += (b - a).cross(c - a));
            }
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    }
}

/// Why some vertices cannot be a [`Geometry`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GeometryError {
    #[error("{found} {attribute} for {vertices} vertices")]
    AttributeCount { attribute: &'static str, found: usize, vertices: usize },
    #[error("index {index} is past the last of {vertices} vertices")]
    IndexOutOfRange { index: u32, vertices: usize },
    #[error("{0} indices do not make whole primitives")]
    PartialPrimitive(usize),
    #[error("vertex {0} has a position that is not a finite number")]
    NotFinite(usize),
}

/// Valid vertices and indices, with their bounds.
#[derive(Debug)]
pub struct Geometry {
    data: GeometryData,
    bounds: Bounds,
    tree: OnceLock<Bvh>,
    reach: OnceLock<Reach>,
}

/// How far a pose can move a geometry's vertices.
#[derive(Debug)]
pub(super) struct Reach {
    /// Round the offsets of each morph target.
    pub(super) morphs: Vec<Bounds>,
    /// Round the vertices that each joint has a say in.
    pub(super) joints: Vec<Bounds>,
}

impl Geometry {
    pub fn new(data: GeometryData) -> Result<Self, GeometryError> {
        data.check()?;
        let mut used = vec![false; data.positions.len()];
        data.indices.iter().for_each(|&index| used[index as usize] = true);
        let drawn = data.positions.iter().zip(used).filter(|(_, used)| *used);
        let bounds = Bounds::of_points(drawn.map(|(position, _)| position.as_dvec3()));
        Ok(Self { data, bounds, tree: OnceLock::new(), reach: OnceLock::new() })
    }

    /// As [`new`](Self::new). Without normals, the surface is smooth where triangles share vertices.
    pub fn smooth(mut data: GeometryData) -> Result<Self, GeometryError> {
        data.fill_in_normals();
        Self::new(data)
    }

    /// Its points, lines or triangles at rest, sorted by place on first use.
    pub(crate) fn tree(&self) -> &Bvh {
        let corners =
            |index| self.element(index).iter().map(|&vertex| self.positions[vertex as usize].as_dvec3());
        self.tree.get_or_init(|| {
            Bvh::build((0..self.element_count()).collect(), |i| Bounds::of_points(corners(i)))
        })
    }

    pub(super) fn reach(&self) -> &Reach {
        self.reach.get_or_init(|| {
            let mut joints = Vec::new();
            for (vertex, position) in self.positions.iter().enumerate() {
                for (joint, _) in self.influences(vertex) {
                    let joint = usize::from(joint);
                    joints.resize(joints.len().max(joint + 1), Bounds::EMPTY);
                    joints[joint] = joints[joint].union(Bounds::of_points([position.as_dvec3()]));
                }
            }
            let offsets =
                |target: &MorphTarget| Bounds::of_points(target.positions.iter().map(|p| p.as_dvec3()));
            Reach { morphs: self.morph_targets.iter().map(offsets).collect(), joints }
        })
    }

    /// Tight round the indexed vertices, at rest.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// At full detail; zero for points and lines.
    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }
}

impl std::ops::Deref for Geometry {
    type Target = GeometryData;

    fn deref(&self) -> &GeometryData {
        &self.data
    }
}

impl GeometryData {
    /// Each joint that has a say in a vertex, with its weight.
    pub fn influences(&self, vertex: usize) -> impl Iterator<Item = (u16, f32)> {
        let rounds = (vertex..self.joints.len()).step_by(self.positions.len());
        let all = rounds.flat_map(|at| self.joints[at].into_iter().zip(self.weights[at].to_array()));
        all.filter(|&(_, weight)| weight != 0.0)
    }

    fn check(&self) -> Result<(), GeometryError> {
        let vertices = self.positions.len();
        let needs_normals = self.topology == Topology::Triangles;
        let attributes = [
            ("normals", self.normals.len(), needs_normals),
            ("tangents", self.tangents.len(), false),
            ("colours", self.colors.len(), false),
        ];
        let uvs = self.uvs.iter().map(|set| ("texture coordinates", set.len(), false));
        let offsets = self.morph_targets.iter().flat_map(|t| [&t.positions, &t.normals, &t.tangents]);
        let offsets = offsets.map(|list| ("morph offsets", list.len(), false));
        for (attribute, found, required) in attributes.into_iter().chain(uvs).chain(offsets) {
            if found != vertices && (required || found != 0) {
                return Err(GeometryError::AttributeCount { attribute, found, vertices });
            }
        }
        for (attribute, found) in [("joints", self.joints.len()), ("joint weights", self.weights.len())] {
            if !found.is_multiple_of(vertices) || found != self.joints.len() {
                return Err(GeometryError::AttributeCount { attribute, found, vertices });
            }
        }
        if !self.indices.len().is_multiple_of(self.topology.corners()) {
            return Err(GeometryError::PartialPrimitive(self.indices.len()));
        }
        if let Some(&index) = self.indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(GeometryError::IndexOutOfRange { index, vertices });
        }
        match self.positions.iter().position(|position| !position.is_finite()) {
            Some(vertex) => Err(GeometryError::NotFinite(vertex)),
            None => Ok(()),
        }
    }
}
