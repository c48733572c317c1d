//! Collects a block's faces.

use glam::{DVec3, Vec2};

use crate::asset::{Geometry, GeometryData, GeometryError};

#[derive(Default)]
pub(super) struct Builder(GeometryData);

impl Builder {
    /// Adds a flat convex face whose corners run anticlockwise seen from outside.
    pub(super) fn polygon(&mut self, corners: &[DVec3]) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(DVec3::Y);
        let first = self.next_index();
        let across = normal.abs().max_position();
        let (u, v) = [(2, 1), (0, 2), (0, 1)][across];
        for corner in corners {
            self.vertex(*corner, normal, Vec2::new(0.5 + corner[u] as f32, 0.5 - corner[v] as f32));
        }
        for last in 2..corners.len() as u32 {
            self.triangle([first, first + last - 1, first + last]);
        }
    }

    /// As [`polygon`](Self::polygon), for an outline with corners in line. Its triangles meet in `middle`.
    pub(super) fn fan(&mut self, middle: DVec3, outline: &[DVec3]) {
        let first = self.next_index();
        self.polygon(&[&[middle], outline].concat());
        self.triangle([first, first + outline.len() as u32, first + 1]);
    }

    pub(super) fn next_index(&self) -> u32 {
        self.0.positions.len() as u32
    }

    pub(super) fn vertex(&mut self, position: DVec3, normal: DVec3, uv: Vec2) {
        self.0.positions.push(position.as_vec3());
        self.0.normals.push(normal.as_vec3());
        self.0.uvs[0].push(uv);
    }

    pub(super) fn triangle(&mut self, corners: [u32; 3]) {
        self.0.indices.extend(corners);
    }

    pub(super) fn finish(self) -> Result<Geometry, GeometryError> {
        Geometry::new(self.0)
    }
}
