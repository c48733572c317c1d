//! The part of a mesh that hides other things: its largest opaque faces, exactly as they are drawn.
//!
//! A simplified stand-in could stick out of the real surface and hide something visible. A subset cannot.

use glam::{DMat4, DVec3, DVec4, Vec3};
use longshot_scene::asset::{AlphaMode, Mesh, Primitive, Topology};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::depth::DepthBuffer;

pub(super) const MAX_TRIANGLES: usize = 256;
/// A triangle is left out if its area is less than this part of the square of the mesh's radius.
const LEAST_AREA: f32 = 0.01;
/// The most faces of a solid that is drawn as one outline.
const MAX_SOLID_FACES: usize = 8;
/// How far from flat or convex, as a part of the radius, rounding may leave a surface.
const FLATNESS: f32 = 3e-7;

/// A flat convex polygon, anticlockwise from the front.
struct Face {
    corners: SmallVec<[u16; 4]>,
    double_sided: bool,
}

/// Runs from its first corner to its second in its first face, and back in the other.
struct Edge {
    corners: [u16; 2],
    faces: [u8; 2],
}

pub(super) struct Occluder {
    /// From the centre of the mesh's bounds.
    vertices: Vec<Vec3>,
    faces: Vec<Face>,
    /// Present if the faces close a convex solid, which is then drawn with no seams between them.
    solid_edges: Option<Vec<Edge>>,
}

fn is_opaque(primitive: &Primitive) -> bool {
    let material = &primitive.material;
    primitive.geometry.topology == Topology::Triangles
        && primitive.geometry.morph_targets.is_empty()
        && material.alpha_mode == AlphaMode::Opaque
        && material.transmission == 0.0
}

fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

impl Occluder {
    pub(super) fn of(mesh: &Mesh) -> Option<Self> {
        let bounds = mesh.bounds().non_empty()?;
        let radius = bounds.radius() as f32;
        let mut triangles = Vec::new();
        for primitive in mesh.primitives.iter().filter(|primitive| is_opaque(primitive)) {
            for indices in primitive.geometry.indices.as_chunks::<3>().0 {
                let corners = indices.map(|index| primitive.geometry.positions[index as usize]);
                let area = normal(corners).length() / 2.0;
                if area > LEAST_AREA * radius * radius {
                    triangles.push((area, corners, primitive.material.double_sided));
                }
            }
        }
        triangles.sort_by(|a, b| b.0.total_cmp(&a.0));
        triangles.truncate(MAX_TRIANGLES);

        let mut occluder = Self { vertices: Vec::new(), faces: Vec::new(), solid_edges: None };
        let mut welded = FxHashMap::default();
        for (_, corners, double_sided) in triangles {
            let corners = corners.map(|position| {
                *welded.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                    occluder.vertices.push((position.as_dvec3() - bounds.centre()).as_vec3());
                    occluder.vertices.len() as u16 - 1
                })
            });
            occluder.add_triangle(corners, double_sided, FLATNESS * radius);
        }
        occluder.solid_edges = occluder.edges_if_solid(FLATNESS * radius);
        (!occluder.faces.is_empty()).then_some(occluder)
    }

    pub(super) fn face_count(&self) -> usize {
        self.faces.len()
    }

    fn positions(&self, corners: [u16; 3]) -> [Vec3; 3] {
        corners.map(|corner| self.vertices[corner as usize])
    }

    /// How far `point` is in front of a face.
    fn height_over(&self, face: &Face, point: Vec3) -> f32 {
        let corners = self.positions([face.corners[0], face.corners[1], face.corners[2]]);
        normal(corners).normalize().dot(point - corners[0])
    }

    /// Joins the triangle to an earlier one if they make a flat convex quad, which leaves no seam.
    fn add_triangle(&mut self, corners: [u16; 3], double_sided: bool, tolerance: f32) {
        let facing = normal(self.positions(corners));
        for index in (0..self.faces.len()).rev() {
            let face = &self.faces[index];
            if face.corners.len() != 3 || face.double_sided != double_sided {
                continue;
            }
            for (own, other) in (0..9).map(|pair| (pair / 3, pair % 3)) {
                let [a, b, c] = [0, 1, 2].map(|step| face.corners[(other + step) % 3]);
                let [from, to, tip] = [0, 1, 2].map(|step| corners[(own + step) % 3]);
                let turns_left = |turn| normal(self.positions(turn)).dot(facing) > 0.0;
                if (from, to) == (a, c)
                    && [[a, b, c], [b, c, tip], [tip, a, b]].into_iter().all(turns_left)
                    && self.height_over(face, self.vertices[tip as usize]).abs() <= tolerance
                {
                    self.faces[index].corners = [a, b, c, tip].into();
                    return;
                }
            }
        }
        self.faces.push(Face { corners: corners.into_iter().collect(), double_sided });
    }

    fn edges_if_solid(&self, tolerance: f32) -> Option<Vec<Edge>> {
        let holds_all =
            |face| self.vertices.iter().all(|&vertex| self.height_over(face, vertex) <= tolerance);
        if self.faces.len() > MAX_SOLID_FACES || !self.faces.iter().all(holds_all) {
            return None;
        }
        let mut edges = Vec::new();
        for (index, face) in (0..).zip(&self.faces) {
            for [from, to] in face.edges() {
                let across =
                    self.faces.iter().position(|other| other.edges().any(|edge| edge == [to, from]))?;
                if from < to {
                    edges.push(Edge { corners: [from, to], faces: [index, across as u8] });
                }
            }
        }
        Some(edges)
    }

    /// Draws the faces that the device will draw. `to_pixels` maps the mesh, centred on its bounds, to
    /// (x, y, depth, 1) times w; edges are pulled in by `margin` pixels. `projected` is scratch space.
    pub(super) fn draw(
        &self,
        to_pixels: &DMat4,
        mirrored: bool,
        margin: f64,
        projected: &mut Vec<DVec4>,
        buffer: &mut DepthBuffer,
    ) {
        projected.clear();
        projected.extend(self.vertices.iter().map(|vertex| *to_pixels * vertex.as_dvec3().extend(1.0)));
        // With y down, a front face's determinant is negative.
        let front = if mirrored { 1.0 } else { -1.0 };
        let line = |[from, to]: [u16; 2]| xyw(projected[from as usize]).cross(xyw(projected[to as usize]));
        let past_near_plane = projected.iter().all(|point| point.z < point.w);

        if let Some(edges) = self.solid_edges.as_ref().filter(|_| past_near_plane) {
            // A ray enters a convex solid at the farthest of the planes that face it.
            let mut planes = SmallVec::<[DVec3; MAX_SOLID_FACES]>::new();
            let mut facing = [false; MAX_SOLID_FACES];
            for (face, facing) in self.faces.iter().zip(&mut facing) {
                let determinant = face.determinant(projected);
                *facing = determinant * front > 0.0;
                if *facing {
                    planes.push(face.depth_plane(projected, determinant));
                }
            }
            let mut outline = SmallVec::<[DVec3; 16]>::new();
            for edge in edges {
                match edge.faces.map(|face| facing[face as usize]) {
                    [true, false] => outline.push(line(edge.corners) * front),
                    [false, true] => outline.push(line(edge.corners) * -front),
                    _ => {}
                }
            }
            return buffer.fill(&outline, &planes, rows(projected.iter()), margin);
        }
        for face in &self.faces {
            let determinant = face.determinant(projected);
            if determinant * front > 0.0 || (face.double_sided && determinant != 0.0) {
                let plane = face.depth_plane(projected, determinant);
                let mut outline: SmallVec<[DVec3; 5]> =
                    face.edges().map(|edge| line(edge) * determinant.signum()).collect();
                // What is before the near plane is not drawn.
                outline.push(DVec3::Z * 0.999 - plane);
                let rows = rows(face.corners.iter().map(|&corner| &projected[corner as usize]));
                buffer.fill(&outline, &[plane], rows, margin);
            }
        }
    }
}

fn xyw(point: DVec4) -> DVec3 {
    DVec3::new(point.x, point.y, point.w)
}

/// The least and greatest y of some points; unbounded if any is behind the eye.
fn rows<'a>(points: impl Iterator<Item = &'a DVec4>) -> [f64; 2] {
    points.fold([f64::INFINITY, f64::NEG_INFINITY], |[top, bottom], point| {
        let y = point.y / point.w;
        if point.w > 0.0 { [top.min(y), bottom.max(y)] } else { [f64::NEG_INFINITY, f64::INFINITY] }
    })
}

impl Face {
    fn edges(&self) -> impl Iterator<Item = [u16; 2]> {
        let next = self.corners.iter().cycle().skip(1);
        self.corners.iter().zip(next).map(|(&from, &to)| [from, to])
    }

    fn first_three(&self, projected: &[DVec4]) -> [DVec4; 3] {
        [0, 1, 2].map(|corner| projected[self.corners[corner] as usize])
    }

    fn determinant(&self, projected: &[DVec4]) -> f64 {
        let [a, b, c] = self.first_three(projected).map(xyw);
        a.dot((b - a).cross(c - a))
    }

    /// Its dot product with a pixel's (x, y, 1) is the depth there. Homogeneous coordinates need no clipping.
    fn depth_plane(&self, projected: &[DVec4], determinant: f64) -> DVec3 {
        let [a, b, c] = self.first_three(projected);
        let (first, second) = (b - a, c - a);
        let (origin, u, v) = (xyw(a), xyw(first), xyw(second));
        (u.cross(v) * a.z + v.cross(origin) * first.z + origin.cross(u) * second.z) / determinant
    }
}
