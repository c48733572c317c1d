//! A profile turned round an axis.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use longshot_ecs::Component;

use crate::asset::{GeometryData, GeometryError, Material, Mesh};

/// Two pieces of a profile that turn by more than this many degrees meet in a sharp edge.
const CREASE: f32 = 40.0;
/// Rounding doubles the points each time, so it stops once there are this many.
const ROUND_ENOUGH: usize = 1024;

/// A shape turned round its entity's Y axis, such as a vase, a bowl or a table's leg.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Lathe {
    /// The radius and height of each point: out along the bottom, up the outside, then down any inside.
    #[reflect(unit = "m", min = -1e9, max = 1e9)]
    pub profile: Vec<Vec2>,
    /// How many times the profile's corners are cut. A point that is given twice stays sharp.
    #[reflect(range = 0..=5)]
    pub rounding: u32,
    /// How many faces go round.
    #[reflect(range = 3..=256)]
    pub sides: u32,
}

impl Default for Lathe {
    fn default() -> Self {
        let foot = [[0.0, 0.0], [0.1, 0.0], [0.1, 0.0]];
        let outside = [[0.22, 0.3], [0.05, 0.46], [0.08, 0.6]];
        let inside = [[0.07, 0.6], [0.04, 0.46], [0.2, 0.3], [0.09, 0.02], [0.0, 0.02]];
        let profile = foot.into_iter().chain(outside).chain(inside).map(Vec2::from).collect();
        Self { profile, rounding: 3, sides: 48 }
    }
}

impl Lathe {
    pub(super) fn mesh(&self) -> Result<Mesh, GeometryError> {
        let points = self.outline();
        let normals: Vec<_> =
            points.windows(2).map(|piece| (piece[0] - piece[1]).perp().normalize()).collect();
        let mut geometry = GeometryData::default();
        for (piece, &normal) in normals.iter().enumerate() {
            let beside = [piece.checked_sub(1), Some(piece + 1)].map(|other| normals.get(other?));
            let first = geometry.positions.len() as u32;
            for (point, other) in points[piece..].iter().zip(beside) {
                let smooth = other.filter(|other| other.dot(normal) > CREASE.to_radians().cos());
                self.add_ring(
                    &mut geometry,
                    *point,
                    smooth.map_or(normal, |other| (normal + other).normalize()),
                );
            }
            for side in 0..self.sides {
                let [a, b] = [side, (side + 1) % self.sides].map(|side| first + side);
                let [c, d] = [a + self.sides, b + self.sides];
                // A ring on the axis is a point, and half of the triangles that meet it would have no area.
                let halves = [(points[piece], [a, c, b]), (points[piece + 1], [b, c, d])];
                geometry
                    .indices
                    .extend(halves.iter().filter(|(ring, _)| ring.x > 0.0).flat_map(|half| half.1));
            }
        }
        if geometry.indices.is_empty() { Ok(Mesh::default()) } else { Mesh::new(geometry, Material::clay()) }
    }

    fn add_ring(&self, geometry: &mut GeometryData, point: Vec2, normal: Vec2) {
        for side in 0..self.sides {
            let outward = Vec2::from_angle(TAU * side as f32 / self.sides as f32);
            let turned = |flat: Vec2| Vec3::new(outward.x * flat.x, flat.y, outward.y * flat.x);
            geometry.positions.push(turned(point));
            geometry.normals.push(turned(normal));
        }
    }

    /// The profile with its corners cut by Chaikin's rule, and no point twice.
    fn outline(&self) -> Vec<Vec2> {
        let mut points: Vec<_> = self.profile.iter().map(|point| point.with_x(point.x.abs())).collect();
        for _ in 0..self.rounding {
            let (&[first, .., last], ..ROUND_ENOUGH) = (&points[..], points.len()) else { break };
            let cut = points
                .windows(2)
                .flat_map(|piece| [0.25, 0.75].map(|along| piece[0] + (piece[1] - piece[0]) * along));
            points = [first].into_iter().chain(cut).chain([last]).collect();
        }
        points.dedup_by(|a, b| (*a - *b).try_normalize().is_none());
        points
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn volume(lathe: &Lathe) -> f32 {
        let mesh = lathe.mesh().unwrap();
        let geometry = &mesh.primitives[0].geometry;
        let corners = |triangle: &[u32; 3]| triangle.map(|vertex| geometry.positions[vertex as usize]);
        geometry.indices.as_chunks().0.iter().map(corners).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn a_rectangle_turns_into_a_cylinder_that_faces_out_and_whose_doubled_corners_stay() {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 2.0], [0.0, 2.0]].map(Vec2::from);
        let sharp = Lathe { profile: corners.into(), rounding: 0, sides: 256 };
        assert!((volume(&sharp) - TAU).abs() < 0.01);
        assert!(volume(&Lathe { rounding: 3, ..sharp.clone() }) < 0.9 * TAU);
        let doubled = corners.into_iter().flat_map(|corner| [corner; 2]).collect();
        assert!((volume(&Lathe { profile: doubled, rounding: 3, sides: 256 }) - TAU).abs() < 0.01);
    }

    #[test]
    fn a_profile_with_no_extent_is_nothing() {
        for profile in [vec![], vec![Vec2::ONE; 3], vec![Vec2::ZERO, Vec2::Y]] {
            assert_eq!(Lathe { profile, ..Lathe::default() }.mesh().unwrap().triangle_count(), 0);
        }
    }
}
