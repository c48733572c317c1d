//! The triangles of a [`Block`].
//!
//! Blocks that abut meet at T-junctions, and their corners are rounded separately, so a rasteriser would
//! leave stray pixels between them. Each is therefore drawn a little larger than its nominal size.

mod bevel;
mod builder;
mod rectangles;
mod room;
mod round;

use glam::DVec3;

use crate::asset::{Geometry, GeometryError};
use crate::components::{Block, Shape};
use crate::materials::Face;
use builder::{Builder, Vertex};

/// How far each face is moved outward. It closes cracks; a hundred times more would spoil corners.
const GROWTH: f64 = 1e-4;
/// A tiny block grows by at most this part of its size.
const GREATEST_RELATIVE_GROWTH: f64 = 0.01;

/// What decides a block's triangles. Blocks with equal forms share one geometry, scaled to their sizes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    shape: Shape,
    detail: Detail,
    /// The bits of the parameters that this shape uses.
    parameters: Vec<u64>,
}

/// What a block's materials need of its geometry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Detail {
    /// Coordinates in metres.
    pub(crate) spans: bool,
    /// A geometry for each face of a room, in the order of [`Face::ALL`].
    pub(crate) faces: bool,
}

/// The size that a block is drawn at.
pub(crate) fn grown(size: DVec3) -> DVec3 {
    size + 2.0 * (size * GREATEST_RELATIVE_GROWTH).min(DVec3::splat(GROWTH))
}

impl Block {
    pub(crate) fn form(&self, detail: Detail) -> Form {
        let mut parameters = match self.shape {
            Shape::Stairs => vec![self.steps.into()],
            Shape::Room => {
                let openings = self.openings.iter().flat_map(|opening| {
                    let (offset, size) = (opening.offset, opening.size);
                    [f64::from(opening.wall as u8), offset.x, offset.y, size.x, size.y]
                });
                let numbers = self.size.to_array().into_iter().chain([self.wall_thickness]).chain(openings);
                numbers.map(f64::to_bits).collect()
            }
            _ => Vec::new(),
        };
        if self.bevel_width() > 0.0 {
            parameters.extend(self.size.extend(self.bevel_width()).to_array().map(f64::to_bits));
        }
        Form { shape: self.shape, detail, parameters }
    }

    /// Its triangles, filling the cube from −0.5 to 0.5: scale them by its size.
    pub(crate) fn unit_geometries(&self, detail: Detail) -> Result<Vec<Geometry>, GeometryError> {
        let mut builder = Builder::default();
        match self.shape {
            Shape::Box => rectangles::solid(&mut builder),
            Shape::Wedge => wedge(&mut builder),
            Shape::Cylinder => round::cylinder(&mut builder),
            Shape::Cone => round::cone(&mut builder),
            Shape::Sphere => round::sphere(&mut builder),
            Shape::Stairs => stairs(&mut builder, self.steps.max(1) as usize),
            Shape::Room => room::room(&mut builder, self),
        }
        if self.bevel_width() > 0.0 {
            builder = bevel::bevelled(&builder, self.size, self.bevel_width());
        }
        if !detail.faces {
            return Ok(vec![builder.finish(detail.spans)?]);
        }
        let face_of = |corners: [Vertex; 3]| {
            let [a, b, c] = corners.map(|corner| corner.position * self.size);
            self.face_at((a + b + c) / 3.0, (b - a).cross(c - a))
        };
        Face::ALL
            .iter()
            .map(|&face| builder.part(|corners| face_of(corners) == face).finish(detail.spans))
            .collect()
    }
}

fn stairs(builder: &mut Builder, steps: usize) {
    let edge = |step: usize| step as f64 / steps as f64 - 0.5;
    // The outline in (z, y), anticlockwise seen from +X, from the back bottom corner.
    let mut outline = vec![(-0.5, -0.5), (-0.5, 0.5)];
    for step in 1..=steps {
        outline.extend([(edge(step), edge(steps - step + 1)), (edge(step), edge(steps - step))]);
    }
    let at = |x: f64, (z, y): (f64, f64)| DVec3::new(x, y, z);
    for (index, &from) in outline.iter().enumerate() {
        let to = outline[(index + 1) % outline.len()];
        builder.polygon(&[at(0.5, to), at(0.5, from), at(-0.5, from), at(-0.5, to)]);
        // The whole outline can be seen from its first corner, so each side is a fan.
        if index > 0 && index + 1 < outline.len() {
            builder.polygon(&[outline[0], from, to].map(|point| at(0.5, point)));
            builder.polygon(&[outline[0], to, from].map(|point| at(-0.5, point)));
        }
    }
}

fn wedge(builder: &mut Builder) {
    let side = |x| [DVec3::new(x, -0.5, 0.5), DVec3::new(x, -0.5, -0.5), DVec3::new(x, 0.5, -0.5)];
    let (left, right) = (side(-0.5), side(0.5));
    builder.polygon(&right);
    builder.polygon(&[left[2], left[1], left[0]]);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        builder.polygon(&[right[to], right[from], left[from], left[to]]);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use glam::DVec2;

    use super::*;
    use crate::Bounds;
    use crate::components::{Opening, Wall};

    fn triangles(block: &Block) -> Vec<[DVec3; 3]> {
        let geometry = block.unit_geometries(Detail::default()).unwrap().remove(0);
        assert_eq!(geometry.bounds(), Bounds::around(DVec3::ZERO, DVec3::splat(0.5)), "{:?}", block.shape);
        let corners = geometry.indices.as_chunks().0.iter();
        corners
            .map(|triangle| triangle.map(|i| geometry.positions[i as usize].as_dvec3() * block.size))
            .collect()
    }

    fn volume(triangles: &[[DVec3; 3]]) -> f64 {
        triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
    }

    /// Whether each edge is matched, end to end, by one that runs the other way.
    fn is_closed(triangles: &[[DVec3; 3]]) -> bool {
        let mut edges = HashMap::<_, i32>::new();
        for corners in triangles.iter().map(|t| t.map(|p| (p + 0.0).to_array().map(f64::to_bits))) {
            for (from, to) in [0, 1, 2].map(|i| (corners[i], corners[(i + 1) % 3])) {
                *edges.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
            }
        }
        edges.values().all(|&balance| balance == 0)
    }

    #[test]
    fn every_shape_is_closed_faces_outward_and_has_its_volume() {
        use std::f64::consts::PI;
        let size = DVec3::new(4.0, 3.0, 5.0);
        let window = Opening { wall: Wall::Left, offset: DVec2::new(0.5, 1.0), size: DVec2::ONE };
        let room = Block { openings: vec![Opening::default(), window], ..Block::new(Shape::Room, size) };
        let cases = [
            (Block::new(Shape::Box, size), 60.0),
            (Block::new(Shape::Wedge, size), 30.0),
            (Block::new(Shape::Cylinder, size), 15.0 * PI),
            (Block::new(Shape::Cone, size), 5.0 * PI),
            (Block::new(Shape::Sphere, size), 10.0 * PI),
            (Block::new(Shape::Stairs, size), 60.0 * 36.0 / 64.0),
            (room, 60.0 - 3.6 * 2.6 * 4.6 - 0.2 * 3.1),
        ];
        for (block, expected) in cases {
            let triangles = triangles(&block);
            let volume = volume(&triangles);
            assert!((volume / expected - 1.0).abs() < 0.01, "{:?}: {volume}", block.shape);

            assert!(is_closed(&triangles), "{:?} has an open edge", block.shape);
        }
    }

    #[test]
    fn a_bevel_takes_a_little_off_every_shape_and_leaves_it_closed() {
        let size = DVec3::new(4.0, 3.0, 5.0);
        let window = Opening { wall: Wall::Left, offset: DVec2::new(0.5, 1.0), size: DVec2::ONE };
        for shape in [Shape::Box, Shape::Wedge, Shape::Cylinder, Shape::Cone, Shape::Stairs, Shape::Room] {
            let sharp = Block { openings: vec![Opening::default(), window], ..Block::new(shape, size) };
            let whole = triangles(&sharp);
            for bevel in [0.02, 1e3] {
                let cut = triangles(&Block { bevel, ..sharp.clone() });
                let kept = volume(&cut) / volume(&whole);
                assert!(is_closed(&cut) && cut.len() > whole.len(), "{shape:?} at {bevel}");
                assert!(
                    kept > 0.5 && (bevel > 1.0 || (kept - 1.0).abs() < 0.03),
                    "{shape:?} at {bevel}: {kept}"
                );
            }
        }
        let cut = triangles(&Block { bevel: 0.1, ..Block::new(Shape::Box, size) });
        let removed = 4.0 * size.element_sum() * 0.1 * 0.1 / 2.0 - 8.0 * 0.001 * 2.0 / 3.0;
        assert!((volume(&cut) - (60.0 - removed)).abs() < 1e-4, "{}", volume(&cut));
    }

    #[test]
    fn each_face_of_a_room_has_its_own_area() {
        let room = Block::new(Shape::Room, DVec3::new(4.4, 3.4, 5.4));
        let area = |geometry: &Geometry| {
            let corners = geometry.indices.as_chunks().0.iter();
            let corners =
                corners.map(|own| own.map(|i| geometry.positions[i as usize].as_dvec3() * room.size));
            corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f64>().round()
        };
        let faces = room.unit_geometries(Detail { faces: true, spans: false }).unwrap();
        assert_eq!(Vec::from_iter(faces.iter().map(area)), [44.0, 20.0, 12.0, 12.0, 15.0, 15.0, 67.0, 24.0]);
    }

    #[test]
    fn a_room_with_walls_thicker_than_itself_is_solid() {
        let block = Block { wall_thickness: 9.0, ..Block::new(Shape::Room, DVec3::ONE) };
        assert!((volume(&triangles(&block)) - 1.0).abs() < 1e-6);
    }

    /// On a grid of metres, openings often overlap, abut, and reach or pass the corners.
    #[test]
    fn a_room_is_closed_and_lacks_just_its_openings_however_they_lie() {
        const WALLS: [Wall; 6] =
            [Wall::Front, Wall::Back, Wall::Left, Wall::Right, Wall::Floor, Wall::Ceiling];
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..60 {
            let mut block = Block { wall_thickness: 1.0, ..Block::new(Shape::Room, DVec3::splat(10.0)) };
            let mut open = std::collections::HashSet::new();
            for _ in 0..count {
                let (wall, [x, y]) = (WALLS[random.usize(..6)], [(); 2].map(|()| random.i32(-5..4)));
                let [width, height] = [(); 2].map(|()| random.i32(0..6));
                let size = DVec2::new(width.into(), height.into());
                let above = if matches!(wall, Wall::Floor | Wall::Ceiling) { size.y / 2.0 } else { 4.0 };
                let offset = DVec2::new(f64::from(x) + size.x / 2.0, f64::from(y) + above);
                block.openings.push(Opening { wall, offset, size });
                let within = |first: i32, length: i32| first.max(-4)..(first + length).min(4);
                open.extend(within(x, width).flat_map(|x| within(y, height).map(move |y| (wall, x, y))));
            }
            let triangles = triangles(&block);
            assert!(is_closed(&triangles), "{block:?}");
            assert!((volume(&triangles) - (1000 - 512 - open.len()) as f64).abs() < 1e-3, "{block:?}");
            assert!(triangles.iter().all(|[a, b, c]| (b - a).cross(c - a).length() > 0.1), "{block:?}");
        }
    }

    #[test]
    fn a_room_has_a_few_triangles_for_each_opening() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut block = Block::new(Shape::Room, DVec3::splat(100.0));
        block.openings.resize_with(1000, || Opening {
            offset: DVec2::new(random.f64() - 0.5, random.f64()) * 90.0,
            ..Opening::default()
        });
        let triangles = triangles(&block);
        assert!(triangles.len() < 100 * 1000 && is_closed(&triangles), "{}", triangles.len());
    }
}
