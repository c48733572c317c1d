//! Texture coordinates in metres, which stay so however an instance is scaled.
//!
//! A vertex holds two vectors in the mesh's space: the way to it from its face's left edge, and from its foot. Scaled
//! as the mesh is, their lengths are its coordinates. So blocks of every size share one geometry.

use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::{Geometry, GeometryData, MorphTarget, Topology, UvSets};
use crate::Bounds;

/// The two vectors of one vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spans {
    pub(crate) across: DVec3,
    pub(crate) up: DVec3,
}

impl Spans {
    /// Of a point that is seen from the side of `bounds` which `normal` faces most, upright and not mirrored.
    pub(crate) fn in_box(point: DVec3, normal: DVec3, bounds: &Bounds) -> Self {
        let (from_min, from_max) = (point - bounds.min, bounds.max - point);
        let axis = normal.abs().max_position();
        let (across, up) = match (axis, normal[axis] > 0.0) {
            (0, true) => (from_max * DVec3::Z, from_min * DVec3::Y),
            (0, false) => (from_min * DVec3::Z, from_min * DVec3::Y),
            (1, true) => (from_min * DVec3::X, from_max * DVec3::Z),
            (1, false) => (from_min * DVec3::X, from_min * DVec3::Z),
            (_, true) => (from_min * DVec3::X, from_min * DVec3::Y),
            (_, false) => (from_max * DVec3::X, from_min * DVec3::Y),
        };
        Self { across, up }
    }

    pub(crate) fn push_to(self, uvs: &mut UvSets) {
        for (axis, set) in GeometryData::SPAN_SETS.into_iter().enumerate() {
            uvs[set.into()].push(Vec2::new(self.across[axis] as f32, self.up[axis] as f32));
        }
    }
}

impl GeometryData {
    /// The sets of coordinates that hold the X, Y and Z of the two spans; `unpack.glsl` reads them.
    pub const SPAN_SETS: [u8; 3] = [1, 2, 3];

    /// The coordinates that its spans give when it is scaled so.
    pub fn uvs_in_metres(&self, scale: Vec3) -> Vec<Vec2> {
        let [x, y, z] = Self::SPAN_SETS.map(|set| self.uvs[set.into()].iter());
        let metres = |((x, y), z): ((&Vec2, &Vec2), &Vec2)| {
            let [across, up] = [0, 1].map(|span| (Vec3::new(x[span], y[span], z[span]) * scale).length());
            Vec2::new(across, -up)
        };
        x.zip(y).zip(z).map(metres).collect()
    }
}

impl Geometry {
    /// A copy with spans in the place of its coordinates. Each triangle has those of the side of `bounds` that it faces.
    pub(crate) fn with_spans(&self, bounds: &Bounds) -> Option<Self> {
        let (mut copies, mut originals, mut uvs) = (FxHashMap::default(), Vec::new(), UvSets::default());
        let mut indices = Vec::with_capacity(self.indices.len());
        for element in self.indices.chunks(self.topology.corners()) {
            let at = |corner: usize| self.positions[element[corner] as usize].as_dvec3();
            let normal = match self.topology {
                Topology::Triangles => (at(1) - at(0)).cross(at(2) - at(0)),
                _ => DVec3::Y,
            };
            let axis = normal.abs().max_position();
            for (corner, &vertex) in element.iter().enumerate() {
                indices.push(*copies.entry((vertex, axis, normal[axis] > 0.0)).or_insert_with(|| {
                    Spans::in_box(at(corner), normal, bounds).push_to(&mut uvs);
                    originals.push(vertex as usize);
                    originals.len() as u32 - 1
                }));
            }
        }
        let copy = Copier { originals, vertices: self.positions.len().max(1) };
        let morph = |target: &MorphTarget| MorphTarget {
            positions: copy.of(&target.positions),
            normals: copy.of(&target.normals),
            tangents: Vec::new(),
        };
        let data = GeometryData {
            topology: self.topology,
            positions: copy.of(&self.positions),
            normals: copy.of(&self.normals),
            // They belong to the coordinates that are dropped.
            tangents: Vec::new(),
            uvs,
            colors: copy.of(&self.colors),
            joints: copy.of(&self.joints),
            weights: copy.of(&self.weights),
            morph_targets: self.morph_targets.iter().map(morph).collect(),
            indices,
        };
        Self::new(data).ok()
    }
}

/// Copies attributes to vertices that were split.
struct Copier {
    originals: Vec<usize>,
    vertices: usize,
}

impl Copier {
    /// `list` has any number of rounds of a value for each vertex.
    fn of<T: Copy>(&self, list: &[T]) -> Vec<T> {
        list.chunks(self.vertices)
            .flat_map(|round| self.originals.iter().map(|&vertex| round[vertex]))
            .collect()
    }
}
