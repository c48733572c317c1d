//! Takes the sharp edges off a closed solid.
//!
//! Each face draws back from its convex edges, a strip joins it to its neighbour there, and what is left open at the
//! corners is filled. A strip blends the normals of its two faces, so it is shaded as if it were round.

use std::collections::BTreeMap;

use glam::{DMat2, DVec2, DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use super::builder::{Builder, Vertex};
use crate::Bounds;
use crate::asset::Spans;
use crate::components::{Block, Shape};

/// Faces of the unit solid whose normals have a smaller cosine than this meet in an edge.
const SHARP: f64 = 0.9;

impl Block {
    /// The bevel, or as much of it as the thinnest part has room for.
    pub(super) fn bevel_width(&self) -> f64 {
        if self.bevel <= 0.0 {
            return 0.0;
        }
        let DVec3 { x, y, z } = self.size;
        // The tightest curve of an ellipse, and the circle that fits in a right triangle.
        let radius = 0.5 * x.min(z).powi(2) / x.max(z);
        let inscribed = |a: f64, b: f64| 0.5 * (a + b - a.hypot(b));
        let room = match self.shape {
            Shape::Box => f64::INFINITY,
            Shape::Wedge => inscribed(y, z),
            Shape::Cylinder => radius,
            Shape::Cone => inscribed(radius, y),
            Shape::Sphere => 0.0,
            Shape::Stairs => 0.5 * y.min(z) / f64::from(self.steps.max(1)),
            Shape::Room => 0.5 * self.wall_thickness,
        };
        self.bevel.min(0.8 * room.min(0.5 * self.size.min_element()))
    }
}

/// A place of the unit solid, or a direction, in a form that can be compared.
fn key(vector: DVec3) -> I64Vec3 {
    (vector * 1e9).round().as_i64vec3()
}

/// The corners of one smooth face at one place move together.
fn corner(vertex: &Vertex) -> [I64Vec3; 2] {
    [key(vertex.position), key(vertex.normal * 1e-4)]
}

fn facing([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// `solid` fills the unit cube, and so does the result. `width` is in metres, at the given `size`.
pub(super) fn bevelled(solid: &Builder, size: DVec3, width: f64) -> Builder {
    let triangles: Vec<_> = solid.triangles.iter().map(|&triangle| solid.corners(triangle)).collect();
    let places = |triangle: usize| triangles[triangle].map(|vertex| vertex.position);
    let ends = |(triangle, side): (usize, usize)| [side, (side + 1) % 3].map(|at| triangles[triangle][at]);
    let sides = || (0..triangles.len()).flat_map(|triangle| (0..3).map(move |side| (triangle, side)));
    let by_ends: FxHashMap<_, _> =
        sides().map(|side| (ends(side).map(|end| key(end.position)), side)).collect();

    let (mut convex, mut retreats) = (Vec::new(), FxHashMap::<_, Vec<DVec3>>::default());
    for side in sides() {
        let [from, to] = ends(side);
        let Some(&other) = by_ends.get(&[key(to.position), key(from.position)]) else { continue };
        let (own_normal, other_normal, along) =
            (facing(places(side.0)), facing(places(other.0)), to.position - from.position);
        if own_normal.dot(other_normal) < SHARP && own_normal.cross(other_normal).dot(along) > 0.0 {
            let inward =
                facing(places(side.0).map(|place| place * size)).cross(along * size).normalize_or_zero();
            [from, to].iter().for_each(|end| retreats.entry(corner(end)).or_default().push(inward));
            convex.extend((side < other).then_some((side, other)));
        }
    }
    let moved = |vertex: &Vertex| {
        vertex.position + retreats.get(&corner(vertex)).map_or(DVec3::ZERO, |ways| mitre(ways) * width / size)
    };

    // Each face is a list of corners, which take their coordinates from one of the first triangles.
    let mut faces: Vec<(usize, Vec<Vertex>)> = triangles.iter().map(|own| own.to_vec()).enumerate().collect();
    for (side, other) in convex {
        let ([from, to], [other_to, other_from]) = (ends(side), ends(other));
        faces.push((side.0, vec![to, from, other_from, other_to]));
    }
    faces.iter_mut().flat_map(|(_, corners)| corners).for_each(|vertex| vertex.position = moved(vertex));
    faces.extend(holes(&faces));

    let bounds =
        Bounds::of_points(faces.iter().flat_map(|(_, corners)| corners).map(|vertex| vertex.position));
    let mut cut = Builder::default();
    for (source, corners) in faces {
        let first = cut.next_index();
        cut.triangles.extend((2..corners.len() as u32).map(|last| [first, first + last - 1, first + last]));
        cut.vertices.extend(corners.into_iter().map(|vertex| {
            // A wedge and a cone lose the tips of their sharpest edges, and are stretched to their size again.
            let position = (vertex.position - bounds.min) / bounds.size() - 0.5;
            Vertex { position, ..mapped_as(&triangles[source], vertex, size) }
        }));
    }
    cut
}

/// The shortest move that goes a unit in each of two ways, those that differ most of `ways`.
fn mitre(ways: &[DVec3]) -> DVec3 {
    let first = ways[0];
    let other = ways.iter().copied().min_by(|a, b| a.dot(first).total_cmp(&b.dot(first))).unwrap_or(first);
    (first + other) / (1.0 + first.dot(other)).max(1e-9)
}

/// Faces that close what `faces` leave open.
fn holes(faces: &[(usize, Vec<Vertex>)]) -> Vec<(usize, Vec<Vertex>)> {
    let place = |vertex: &Vertex| key(vertex.position).to_array();
    // The edges that have no twin, turned round.
    let mut open = BTreeMap::new();
    for (source, corners) in faces {
        for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            if place(from) != place(to) && open.remove(&(place(from), place(to))).is_none() {
                open.insert((place(to), place(from)), (*source, *to));
            }
        }
    }
    let mut holes = Vec::new();
    while let Some(((start, mut next), (source, vertex))) = open.pop_first() {
        let mut corners = vec![vertex];
        while next != start
            && let Some((&edge, &(_, vertex))) =
                open.range((next, [i64::MIN; 3])..=(next, [i64::MAX; 3])).next()
        {
            open.remove(&edge);
            corners.push(vertex);
            next = edge.1;
        }
        // Where an edge ends on a face, as a door's does on the floor, the hole is a part of that face.
        if let [a, b, c, ..] = corners[..]
            && let normal = facing([a, b, c].map(|vertex| vertex.position))
            && normal.abs().max_element() > 1.0 - 1e-9
        {
            corners.iter_mut().for_each(|vertex| vertex.normal = normal);
        }
        holes.push((source, corners));
    }
    holes
}

/// `vertex` with the coordinates that `triangle`'s plane has at the nearest point.
fn mapped_as([a, b, c]: &[Vertex; 3], vertex: Vertex, size: DVec3) -> Vertex {
    let [first, second, to] = [b, c, &vertex].map(|other| (other.position - a.position) * size);
    let along = |way: DVec3| DVec2::new(way.dot(first), way.dot(second));
    let DVec2 { x, y } = DMat2::from_cols(along(first), along(second)).inverse_or_zero() * along(to);
    let blend = |of: fn(&Vertex) -> DVec3| of(a) + (of(b) - of(a)) * x + (of(c) - of(a)) * y;
    let spans = Spans { across: blend(|own| own.spans.across), up: blend(|own| own.spans.up) };
    Vertex { uv: blend(|own| own.uv.extend(0.0)).truncate(), spans, ..vertex }
}
