//! A mesh's faces, or the curves or points that stand in their place, cut into what is drawn.

use std::ops::Range;

use glam::{DVec3, Vec3};
use longshot_scene::asset::Topology;

use super::primvar::{Corner, Per, Values};
use crate::error::Parsed;
use crate::mesh;

const NONE: u32 = u32::MAX;
/// How many of a point's vertices are searched for an equal one. The tip of a fan has no end of them.
const SEARCHED: usize = 16;

pub(super) struct Polygons {
    pub(super) topology: Topology,
    pub(super) points: Vec<Vec3>,
    /// The point of each corner.
    pub(super) corners: Vec<u32>,
    /// Each face's first corner, and then the end of the last.
    starts: Vec<u32>,
    pub(super) is_left_handed: bool,
    /// Whether curves end where they start.
    pub(super) is_closed: bool,
    /// For each point, its latest vertex in the piece that is being cut.
    latest: Vec<u32>,
}

impl Polygons {
    /// `None` if the counts, corners and points do not fit each other.
    pub(super) fn new(
        topology: Topology,
        points: Vec<Vec3>,
        counts: &[i32],
        corners: Vec<u32>,
    ) -> Option<Self> {
        let mut starts = Vec::with_capacity(counts.len() + 1);
        let mut end = 0_u32;
        for &count in counts {
            starts.push(end);
            end = end.checked_add(count.try_into().ok()?)?;
        }
        starts.push(end);
        let fits = end as usize == corners.len()
            && corners.iter().max().is_none_or(|&last| (last as usize) < points.len());
        let latest = vec![NONE; points.len()];
        fits.then_some(Self {
            topology,
            points,
            corners,
            starts,
            is_left_handed: false,
            is_closed: false,
            latest,
        })
    }

    /// Of faces, points and corners.
    pub(super) fn counts(&self) -> [usize; 3] {
        [self.starts.len() - 1, self.points.len(), self.corners.len()]
    }

    fn span(&self, face: usize) -> Range<usize> {
        self.starts[face] as usize..self.starts[face + 1] as usize
    }

    /// Along the face's normal, and twice as long as its area.
    fn area(&self, face: usize, points: &[Vec3]) -> DVec3 {
        let corners = &self.corners[self.span(face)];
        let point = |corner: u32| points[corner as usize].as_dvec3();
        let fan = corners
            .windows(2)
            .skip(1)
            .map(|edge| (point(edge[0]) - point(corners[0])).cross(point(edge[1]) - point(corners[0])));
        fan.sum::<DVec3>() * if self.is_left_handed { -1.0 } else { 1.0 }
    }

    /// For each point or each face, with the points at `points`.
    pub(super) fn normals(&self, per: Per, points: &[Vec3]) -> Values {
        let faces = 0..self.counts()[0];
        let unit = |area: DVec3| area.normalize_or(DVec3::Y).as_vec3().to_array();
        if per == Per::Face {
            return Values::new(faces.flat_map(|face| unit(self.area(face, points))).collect(), 3, per);
        }
        let mut sums = vec![DVec3::ZERO; points.len()];
        for face in faces {
            let area = self.area(face, points);
            self.corners[self.span(face)].iter().for_each(|&point| sums[point as usize] += area);
        }
        Values::new(sums.into_iter().flat_map(unit).collect(), 3, Per::Point)
    }

    /// A corner for each vertex of `faces`, and the indices. Corners share a vertex where all of `values` agree.
    pub(super) fn cut(&mut self, faces: &[u32], values: &[&Values]) -> Parsed<(Vec<Corner>, Vec<u32>)> {
        let splitting: Vec<_> =
            values.iter().filter(|own| matches!(own.per, Per::Face | Per::Corner)).collect();
        if splitting.is_empty() && faces.len() == self.counts()[0] && self.is_ready_to_draw() {
            let vertex = |point| Corner { face: 0, point, corner: 0 };
            return Ok(((0..self.points.len() as u32).map(vertex).collect(), self.corners.clone()));
        }
        let (mut vertices, mut earlier) = (Vec::<Corner>::new(), Vec::new());
        let (mut indices, mut outline) = (Vec::with_capacity(faces.len() * 3), Vec::new());
        for &face in faces {
            outline.clear();
            for corner in self.span(face as usize) {
                let corner = Corner { face, point: self.corners[corner], corner: corner as u32 };
                let latest = &mut self.latest[corner.point as usize];
                let (mut vertex, mut searched) = (*latest, 0);
                while vertex != NONE
                    && splitting.iter().any(|own| own.at(corner) != own.at(vertices[vertex as usize]))
                {
                    searched += 1;
                    vertex = if searched < SEARCHED { earlier[vertex as usize] } else { NONE };
                }
                if vertex == NONE {
                    vertex = vertices.len() as u32;
                    vertices.push(corner);
                    earlier.push(std::mem::replace(latest, vertex));
                }
                outline.push(vertex);
            }
            if self.is_left_handed && !outline.is_empty() {
                outline[1..].reverse();
            }
            self.join(
                &mut outline,
                |vertex| self.points[vertices[vertex as usize].point as usize],
                &mut indices,
            )?;
        }
        vertices.iter().for_each(|vertex| self.latest[vertex.point as usize] = NONE);
        Ok((vertices, indices))
    }

    /// Whether it is all triangles that face the usual way and use every point, as a scan is.
    fn is_ready_to_draw(&self) -> bool {
        let has_only_triangles = || self.starts.windows(2).all(|ends| ends[1] - ends[0] == 3);
        if self.topology != Topology::Triangles || self.is_left_handed || !has_only_triangles() {
            return false;
        }
        let mut is_used = vec![false; self.points.len()];
        self.corners.iter().for_each(|&point| is_used[point as usize] = true);
        !is_used.contains(&false)
    }

    fn join(
        &self,
        outline: &mut Vec<u32>,
        place: impl Fn(u32) -> Vec3,
        indices: &mut Vec<u32>,
    ) -> Parsed<()> {
        match (self.topology, &outline[..]) {
            (Topology::Points, _) | (Topology::Triangles, [_, _, _]) => indices.extend_from_slice(outline),
            (Topology::Lines, _) => {
                outline.extend(outline.first().copied().filter(|_| self.is_closed));
                indices.extend(outline.windows(2).flatten());
            }
            (_, &[a, b, c, d]) => {
                let [near, across, far] = [b, c, d].map(|vertex| place(vertex) - place(a));
                let is_inside = near.cross(across).dot(across.cross(far)) >= 0.0;
                indices.extend(if is_inside { [a, b, c, a, c, d] } else { [b, c, d, b, d, a] });
            }
            (_, [] | [_] | [_, _]) => {}
            _ => {
                let (order, start) = (Vec::from_iter(0..outline.len() as u32), indices.len());
                let places: Vec<_> = outline.iter().map(|&vertex| place(vertex).as_dvec3()).collect();
                mesh::triangulate(&order, &places, indices)?;
                indices[start..].iter_mut().for_each(|index| *index = outline[*index as usize]);
            }
        }
        Ok(())
    }
}
