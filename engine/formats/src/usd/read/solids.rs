//! The shapes that USD gives by their sizes alone.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};
use longshot_scene::asset::GeometryData;

use crate::error::Parsed;
use crate::usd::stage::Prim;

/// Edges round an axis. A multiple of four, so that a shape reaches its bounds.
const SIDES: u32 = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Cube,
    Plane,
    Capsule,
    Cylinder,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Solid {
    kind: Kind,
    /// The bits of a height and the radii at the bottom and top, or of a width and a length.
    sizes: [u32; 3],
    axis: usize,
}

impl Solid {
    pub(super) fn of(prim: Prim, time: f64) -> Parsed<Option<Self>> {
        let size = |name, default| prim.number(name, time, default);
        let radii = |default| match prim.kind().ends_with("_1") {
            true => Parsed::Ok((size("radiusBottom", default)?, size("radiusTop", default)?)),
            false => size("radius", default).map(|radius| (radius, radius)),
        };
        let (kind, first, (second, third)) = match prim.kind() {
            "Cube" => (Kind::Cube, size("size", 2.0)?, (0.0, 0.0)),
            "Plane" => (Kind::Plane, size("width", 2.0)?, (size("length", 2.0)?, 0.0)),
            "Sphere" => (Kind::Capsule, 0.0, radii(1.0)?),
            "Capsule" | "Capsule_1" => (Kind::Capsule, size("height", 1.0)?, radii(0.5)?),
            "Cylinder" | "Cylinder_1" => (Kind::Cylinder, size("height", 2.0)?, radii(1.0)?),
            "Cone" => (Kind::Cylinder, size("height", 2.0)?, (size("radius", 1.0)?, 0.0)),
            _ => return Ok(None),
        };
        let axis = prim.word("axis", time)?;
        let axis = ["X", "Y"].iter().position(|own| *own == axis).unwrap_or(2);
        Ok(Some(Self { kind, sizes: [first, second, third].map(|size| (size.abs() as f32).to_bits()), axis }))
    }

    pub(super) fn geometry(&self) -> GeometryData {
        let (mut data, [first, second, third]) = (GeometryData::default(), self.sizes.map(f32::from_bits));
        let half = first / 2.0;
        match self.kind {
            Kind::Cube => {
                for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
                    let [normal, across, up] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * half);
                    square(&mut data, normal * side, [across * side, up]);
                }
            }
            Kind::Plane => {
                let (width, length) = (half, second / 2.0);
                let sides =
                    [[Vec3::NEG_Z * width, Vec3::Y * length], [Vec3::X * width, Vec3::NEG_Z * length]];
                square(
                    &mut data,
                    Vec3::ZERO,
                    *sides.get(self.axis).unwrap_or(&[Vec3::X * width, Vec3::Y * length]),
                );
            }
            Kind::Capsule => {
                let ring = |step: u32, radius: f32, centre: f32| {
                    let normal = Vec2::from_angle((step as f32 / (SIDES / 4) as f32 - 1.0) * FRAC_PI_2);
                    let normal = if step.is_multiple_of(SIDES / 2) { normal.with_x(0.0) } else { normal };
                    [normal * radius + Vec2::Y * centre, normal]
                };
                let below = (0..=SIDES / 4).map(|step| ring(step, second, -half));
                let above =
                    (SIDES / 4 + u32::from(half == 0.0)..=SIDES / 2).map(|step| ring(step, third, half));
                self.turn(&mut data, &below.chain(above).collect::<Vec<_>>());
            }
            Kind::Cylinder => {
                let outline = [(0.0, -half), (second, -half), (third, half), (0.0, half)].map(Vec2::from);
                for edge in outline.windows(2).filter(|edge| edge[0] != edge[1]) {
                    let normal = -(edge[1] - edge[0]).perp().normalize_or_zero();
                    self.turn(&mut data, &[[edge[0], normal], [edge[1], normal]]);
                }
            }
        }
        data
    }

    /// Turns an outline of places and normals, each a radius and a height, about the axis.
    fn turn(&self, data: &mut GeometryData, outline: &[[Vec2; 2]]) {
        let [along, x, y] = [0, 1, 2].map(|step| Vec3::AXES[(self.axis + step) % 3]);
        for (row, &[place, normal]) in outline.iter().enumerate() {
            for side in 0..=SIDES {
                let turn = Vec2::from_angle((side % SIDES) as f32 / SIDES as f32 * TAU);
                let turned = |flat: Vec2| (x * turn.x + y * turn.y) * flat.x + along * flat.y;
                let own = data.positions.len() as u32;
                data.positions.push(turned(place));
                data.normals.push(turned(normal));
                data.uvs[0].push(Vec2::new(
                    side as f32 / SIDES as f32,
                    1.0 - row as f32 / (outline.len() - 1) as f32,
                ));
                if row > 0 && side > 0 {
                    let below = own - SIDES - 1;
                    data.indices
                        .extend([below - 1, below, own].into_iter().filter(|_| outline[row - 1][0].x != 0.0));
                    data.indices.extend([below - 1, own, own - 1].into_iter().filter(|_| place.x != 0.0));
                }
            }
        }
    }
}

fn square(data: &mut GeometryData, centre: Vec3, [across, up]: [Vec3; 2]) {
    data.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| data.positions.len() as u32 + corner));
    for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
        data.positions.push(centre + across * x + up * y);
        data.normals.push(across.normalize_or_zero().cross(up.normalize_or_zero()));
        data.uvs[0].push(Vec2::new(x + 1.0, 1.0 - y) / 2.0);
    }
}
