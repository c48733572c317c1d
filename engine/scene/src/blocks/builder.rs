//! Collects a block's faces.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use crate::Bounds;
use crate::asset::{Geometry, GeometryData, GeometryError, Spans};

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub(super) position: DVec3,
    pub(super) normal: DVec3,
    /// Stretches a picture over the face.
    pub(super) uv: DVec2,
    pub(super) spans: Spans,
}

#[derive(Default)]
pub(super) struct Builder {
    pub(super) vertices: Vec<Vertex>,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl Builder {
    /// Adds a flat convex face whose corners run anticlockwise seen from outside.
    pub(super) fn polygon(&mut self, corners: &[DVec3]) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(DVec3::Y);
        let (first, cube) = (self.next_index(), Bounds::around(DVec3::ZERO, DVec3::splat(0.5)));
        // The only face that lies along no axis is a wedge's slope, which is measured up itself.
        let slopes = normal.abs().max_element() < 0.9;
        for &position in corners {
            let mut spans = Spans::in_box(position, if slopes { DVec3::Z } else { normal }, &cube);
            let uv = DVec2::new(spans.across.length(), 1.0 - spans.up.length());
            if slopes {
                spans.up.z = spans.up.y;
            }
            self.vertices.push(Vertex { position, normal, uv, spans });
        }
        for last in 2..corners.len() as u32 {
            self.triangles.push([first, first + last - 1, first + last]);
        }
    }

    /// As [`polygon`](Self::polygon), for an outline with corners in line. Its triangles meet in `middle`.
    pub(super) fn fan(&mut self, middle: DVec3, outline: &[DVec3]) {
        let first = self.next_index();
        self.polygon(&[&[middle], outline].concat());
        self.triangles.push([first, first + outline.len() as u32, first + 1]);
    }

    pub(super) fn next_index(&self) -> u32 {
        self.vertices.len() as u32
    }

    pub(super) fn corners(&self, triangle: [u32; 3]) -> [Vertex; 3] {
        triangle.map(|index| self.vertices[index as usize])
    }

    /// Only the triangles that `keep` lets through, and their vertices.
    pub(super) fn part(&self, keep: impl Fn([Vertex; 3]) -> bool) -> Self {
        let (mut part, mut copies) = (Self::default(), FxHashMap::default());
        for &triangle in self.triangles.iter().filter(|&&triangle| keep(self.corners(triangle))) {
            let copied = triangle.map(|index| {
                *copies.entry(index).or_insert_with(|| {
                    part.vertices.push(self.vertices[index as usize]);
                    part.next_index() - 1
                })
            });
            part.triangles.push(copied);
        }
        part
    }

    pub(super) fn finish(self, with_spans: bool) -> Result<Geometry, GeometryError> {
        let mut data = GeometryData { indices: self.triangles.into_flattened(), ..GeometryData::default() };
        for Vertex { position, normal, uv, spans } in self.vertices {
            data.positions.push(position.as_vec3());
            data.normals.push(normal.as_vec3());
            data.uvs[0].push(uv.as_vec2());
            if with_spans {
                spans.push_to(&mut data.uvs);
            }
        }
        Geometry::new(data)
    }
}
