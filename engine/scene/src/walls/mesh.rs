//! The triangles of walls. They are cut into columns at each corner and each side of an opening, and into rows at each
//! sill and lintel. A face lies wherever a solid cell meets one that is not, so the mesh is closed and has no T-junctions.

use glam::{DVec3, Vec3Swizzles};

use super::{Hole, Walls};
use crate::asset::{GeometryError, Material, Mesh};
use crate::components::Path;
use crate::sweep::{Faces, Line};

/// Enough to lie clear of the ground that the walls stand on.
const FLOOR_THICKNESS: f64 = 0.02;
/// In metres. Cuts that are closer are one.
const SLIVER: f64 = 1e-5;

/// The wall between two cuts.
struct Column {
    /// At its start and at its end: the foot of its left and of its right face.
    feet: [[DVec3; 2]; 2],
    /// The normal of its right face at each.
    right: [DVec3; 2],
    along: DVec3,
    /// For each row.
    solid: Vec<bool>,
}

pub(super) fn mesh(walls: &Walls, path: &Path) -> Result<Mesh, GeometryError> {
    let Some(line) = Line::of(path) else { return Ok(Mesh::default()) };
    let holes: Vec<_> = walls.openings.iter().map(|opening| walls.hole(&line, opening)).collect();
    let levels = cuts(0.0, walls.height, holes.iter().flat_map(|hole| hole.heights));
    let columns = (1..line.corners.len()).flat_map(|end| columns(walls, &line, end - 1, &holes, &levels));
    let mut parts = vec![("Walls", sides(&Vec::from_iter(columns), &levels, line.closed))];
    if line.closed {
        let corners = &line.corners[1..];
        let turn = line.corners.array_windows().map(|[from, to]| from.point.xz().perp_dot(to.point.xz()));
        let outward = -turn.sum::<f64>().signum() * walls.thickness / 2.0;
        let [middle, outer] =
            [0.0, outward].map(|out| Vec::from_iter(corners.iter().map(|own| own.point + own.mitre * out)));
        parts.extend(walls.floor.then(|| ("Floor", slab(&middle, [0.0, FLOOR_THICKNESS], outward))));
        parts.extend(
            walls
                .ceiling
                .then(|| ("Ceiling", slab(&outer, [walls.height, walls.height + walls.thickness], outward))),
        );
    }
    let primitives =
        parts.into_iter().filter_map(|(name, faces)| faces.finish(name, Material::clay()).transpose());
    Ok(Mesh { name: "Walls".into(), primitives: primitives.collect::<Result<_, _>>()?, ..Mesh::default() })
}

/// The two ends, and those of `others` that are between them, in order.
fn cuts(first: f64, last: f64, others: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut cuts = Vec::from_iter(
        others.filter(|cut| first + SLIVER < *cut && *cut < last - SLIVER).chain([first, last]),
    );
    cuts.sort_by(f64::total_cmp);
    cuts.dedup_by(|next, before| *next - *before < SLIVER);
    cuts
}

fn columns(walls: &Walls, line: &Line, side: usize, holes: &[Hole], levels: &[f64]) -> Vec<Column> {
    let (from, to) = (line.corners[side], line.corners[side + 1]);
    let along = (to.point - from.point).with_y(0.0).normalize_or(DVec3::X);
    let feet = |distance: f64| {
        [-0.5, 0.5].map(|side| {
            let [start, end] =
                [from, to].map(|corner| corner.point + corner.mitre * (side * walls.thickness));
            // Square to the wall, though the ends of its faces are mitred.
            let part =
                (distance - from.distance - (start - from.point).dot(along)) / (end - start).dot(along);
            match distance {
                _ if distance == to.distance || distance != from.distance && part >= 1.0 => end,
                _ if distance != from.distance && part > 0.0 => start.lerp(end, part),
                _ => start,
            }
        })
    };
    let right = |distance: f64| match line.smooth {
        true => from.mitre.lerp(to.mitre, (distance - from.distance) / (to.distance - from.distance)),
        false => along.cross(DVec3::Y),
    };
    let has = |[low, high]: [f64; 2], [first, last]: &[f64; 2]| (low..high).contains(&first.midpoint(*last));
    let column = |ends: &[f64; 2]| {
        let open: Vec<_> = holes.iter().filter(|hole| has(hole.span, ends)).collect();
        let solid = levels.array_windows().map(|row| !open.iter().any(|hole| has(hole.heights, row)));
        Column { feet: ends.map(feet), right: ends.map(right), along, solid: solid.collect() }
    };
    cuts(from.distance, to.distance, holes.iter().flat_map(|hole| hole.span))
        .array_windows()
        .map(column)
        .collect()
}

fn sides(columns: &[Column], levels: &[f64], closed: bool) -> Faces {
    let (mut faces, count) = (Faces::default(), columns.len());
    for (index, Column { feet: [start, end], right, along, solid }) in columns.iter().enumerate() {
        let before = columns.get((index + count - 1) % count).filter(|_| closed || index > 0);
        let after = columns.get((index + 1) % count).filter(|_| closed || index + 1 < count);
        for row in (0..solid.len()).filter(|row| solid[*row]) {
            let [low, high] = [row, row + 1].map(|level| DVec3::Y * levels[level]);
            let upright = |a: DVec3, b: DVec3| [a + low, b + low, b + high, a + high];
            for (side, sign) in [(0, -1.0), (1, 1.0)] {
                faces.add(upright(start[side], end[side]), [0, 1, 1, 0].map(|at| right[at] * sign));
            }
            for (neighbour, feet, normal) in [(before, start, -*along), (after, end, *along)] {
                if neighbour.is_none_or(|neighbour| !neighbour.solid[row]) {
                    faces.add(upright(feet[0], feet[1]), [normal; 4]);
                }
            }
            for (neighbour, level, normal) in
                [(row.wrapping_sub(1), low, DVec3::NEG_Y), (row + 1, high, DVec3::Y)]
            {
                if solid.get(neighbour) != Some(&true) {
                    faces.add([start[0], start[1], end[1], end[0]].map(|foot| foot + level), [normal; 4]);
                }
            }
        }
    }
    faces
}

/// `outward` is positive if the outside is to the right of the outline.
fn slab(outline: &[DVec3], heights: [f64; 2], outward: f64) -> Faces {
    let (mut faces, [low, high]) = (Faces::default(), heights.map(|height| DVec3::Y * height));
    let flat: Vec<_> = outline.iter().flat_map(|corner| [corner.x, corner.z]).collect();
    for triangle in earcutr::earcut(&flat, &[], 2).unwrap_or_default().as_chunks::<3>().0 {
        for (level, normal) in [(low, DVec3::NEG_Y), (high, DVec3::Y)] {
            faces.add(triangle.map(|corner| outline[corner] + level), [normal; 3]);
        }
    }
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        faces.add([from + low, to + low, to + high, from + high], [(to - from).cross(DVec3::Y) * outward; 4]);
    }
    faces
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use glam::DVec2;

    use super::*;
    use crate::walls::WallOpening;

    /// Of each part, which must be closed.
    fn volumes(walls: &Walls, path: &Path) -> Vec<f64> {
        let volume = |part: &crate::asset::Primitive| {
            let (mut edges, mut volume) = (HashMap::<_, i32>::new(), 0.0);
            for triangle in part.geometry.indices.as_chunks::<3>().0 {
                let corners = triangle.map(|vertex| part.geometry.positions[vertex as usize].as_dvec3());
                volume += corners[0].dot(corners[1].cross(corners[2])) / 6.0;
                let keys = corners.map(|corner| (corner * 1e4).round().as_i64vec3().to_array());
                for (from, to) in [0, 1, 2].map(|at| (keys[at], keys[(at + 1) % 3])) {
                    *edges.entry((from.min(to), from.max(to))).or_default() += to.cmp(&from) as i32;
                }
            }
            assert!(edges.values().all(|balance| *balance == 0), "{} is open: {walls:?}", part.material.name);
            (volume * 1e3).round() / 1e3
        };
        mesh(walls, path).unwrap().primitives.iter().map(volume).collect()
    }

    fn path(corners: &[[f64; 2]], closed: bool) -> Path {
        Path { smooth: false, closed, points: corners.iter().map(|&[x, z]| DVec3::new(x, 0.0, z)).collect() }
    }

    #[test]
    fn walls_are_closed_and_lack_just_their_openings_whichever_way_they_are_drawn() {
        let mut corners = [[0.0, 0.0], [6.0, 0.0], [6.0, 2.0], [3.0, 2.0], [3.0, 5.0], [0.0, 5.0]];
        let window = WallOpening { at: DVec2::new(-0.3, 9.0), sill: 1.0, size: DVec2::ONE };
        let door = WallOpening { at: DVec2::new(2.0, 0.1), sill: 0.0, size: DVec2::new(1.0, 2.0) };
        let walls = Walls { height: 3.0, thickness: 0.2, openings: vec![door, window], ..Walls::default() };
        for _ in 0..2 {
            assert_eq!(volumes(&walls, &path(&corners, true)), [12.6, 0.42, 4.648]);
            assert_eq!(volumes(&walls, &path(&corners, false)), [9.6]);
            corners.reverse();
        }
    }

    #[test]
    fn any_path_and_openings_give_a_mesh() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..200 {
            let mut point = || [(); 2].map(|()| f64::from(random.i32(0..4)));
            let corners: Vec<_> = (0..round % 7).map(|_| point()).collect();
            let opening = |_| WallOpening { at: point().into(), sill: point()[0], size: point().into() };
            let walls = Walls { openings: (0..round % 5).map(opening).collect(), ..Walls::default() };
            let made =
                mesh(&walls, &Path { smooth: round % 3 == 0, ..path(&corners, round % 2 == 0) }).unwrap();
            assert!(
                made.bounds().non_empty().is_none_or(|bounds| bounds.size().max_element() < 8.0),
                "{corners:?}"
            );
        }
    }
}
