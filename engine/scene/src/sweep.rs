//! What is built along a [`Path`]: its line as it is seen from above, and faces to build with.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::asset::{Geometry, GeometryData, GeometryError, Handle, Material, Primitive};
use crate::components::Path;

/// The straight sides that stand for each curved piece of a path.
const CURVE_SIDES: u32 = 16;
/// A sharp corner reaches out no more than this many half widths.
const LONGEST_MITRE: f64 = 4.0;
/// In metres. Corners that are closer are one.
const SHORTEST_SIDE: f64 = 1e-4;

/// Where two sides of a [`Line`] meet.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub point: DVec3,
    /// From the line's start, on the level.
    pub distance: f64,
    /// To where the two sides meet once they are both moved a metre to the right.
    pub mitre: DVec3,
}

/// A path as straight sides. A closed one has its first corner again at the end.
#[derive(Clone, Debug)]
pub struct Line {
    pub corners: Vec<Corner>,
    pub closed: bool,
    pub smooth: bool,
}

/// A place on a [`Line`].
#[derive(Clone, Copy, Debug)]
pub struct Station {
    /// It is between this corner and the next.
    pub side: usize,
    pub point: DVec3,
    pub distance: f64,
    /// A level unit vector.
    pub along: DVec3,
}

impl Line {
    /// `None` for a path with no length.
    pub fn of(path: &Path) -> Option<Self> {
        let mut points =
            Vec::from_iter(path.route(DVec3::ONE)?.outline(if path.smooth { CURVE_SIDES } else { 1 }));
        points.dedup_by(|next, last| next.xz().distance(last.xz()) < SHORTEST_SIDE);
        let sides = points.len().checked_sub(1).filter(|sides| *sides > 0)?;
        let closed = path.closed && sides > 2;
        if closed {
            points[sides] = points[0];
        }
        let right = |side: usize| (points[side + 1] - points[side]).cross(DVec3::Y).normalize_or(DVec3::X);
        let corners = (0..=sides).scan(0.0, |distance, at| {
            *distance += points[at].xz().distance(points[at.max(1) - 1].xz());
            let [before, after] = match closed {
                true => [(at + sides - 1) % sides, at % sides].map(right),
                false => [at.max(1) - 1, at.min(sides - 1)].map(right),
            };
            let mitre = Some((before + after) / (1.0 + before.dot(after))).filter(|mitre| mitre.is_finite());
            let mitre = mitre.map_or(before, |mitre| mitre.clamp_length_max(LONGEST_MITRE));
            Some(Corner { point: points[at], distance: *distance, mitre })
        });
        Some(Self { corners: corners.collect(), closed, smooth: path.smooth })
    }

    pub fn length(&self) -> f64 {
        self.corners.last().map_or(0.0, |corner| corner.distance)
    }

    /// Past an end, it stays there.
    pub fn station(&self, distance: f64) -> Station {
        let after = self.corners.partition_point(|corner| corner.distance <= distance);
        self.on_side(after.clamp(1, self.corners.len() - 1) - 1, distance)
    }

    /// The place that is nearest to an X and Z.
    pub fn nearest(&self, at: DVec2) -> Station {
        let on = |side: usize| {
            let start = self.on_side(side, 0.0);
            self.on_side(side, start.distance + (at - start.point.xz()).dot(start.along.xz()))
        };
        let miss = |station: &Station| station.point.xz().distance_squared(at);
        (1..self.corners.len() - 1)
            .map(on)
            .fold(on(0), |best, next| if miss(&next) < miss(&best) { next } else { best })
    }

    fn on_side(&self, side: usize, distance: f64) -> Station {
        let (from, to) = (self.corners[side], self.corners[side + 1]);
        let (distance, way) = (distance.max(from.distance).min(to.distance), to.point - from.point);
        let point = from.point + way * ((distance - from.distance) / (to.distance - from.distance));
        Station { side, point, distance, along: way.with_y(0.0).normalize_or(DVec3::X) }
    }
}

/// The faces of one part of a mesh.
#[derive(Default)]
pub(crate) struct Faces(GeometryData);

impl Faces {
    /// Adds a convex face, with a normal for each corner. It is wound to face as those do.
    pub(crate) fn add<const N: usize>(&mut self, corners: [DVec3; N], normals: [DVec3; N]) {
        let first = self.0.positions.len() as u32;
        self.0.positions.extend(corners.map(|corner| corner.as_vec3()));
        self.0.normals.extend(normals.map(|normal| normal.normalize_or(DVec3::Y).as_vec3()));
        for last in 2..N {
            let facing = (corners[last - 1] - corners[0]).cross(corners[last] - corners[0]).dot(normals[0]);
            let [second, third] = if facing > 0.0 { [last - 1, last] } else { [last, last - 1] };
            if facing != 0.0 {
                self.0.indices.extend([0, second, third].map(|corner| first + corner as u32));
            }
        }
    }

    /// Nothing if it has no faces. A [`Swap`](crate::materials::Swap) knows the part by `name`.
    pub(crate) fn finish(self, name: &str, material: Material) -> Result<Option<Primitive>, GeometryError> {
        if self.0.indices.is_empty() {
            return Ok(None);
        }
        let material = Handle::new(Material { name: name.into(), ..material });
        Ok(Some(Primitive::new(Handle::new(Geometry::new(self.0)?), material)))
    }
}
