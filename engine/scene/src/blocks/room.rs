//! A hollow box with openings. Each wall is worked out in its own plane, in O(n log n) for n openings.

use std::collections::BTreeMap;

use glam::{DVec3, IVec2, IVec3};

use super::Builder;
use super::rectangles::{Faces, HALF, Rectangle, point};
use crate::components::{Block, Opening, Wall};
use crate::materials::Face;

/// Each wall, with the axis through it and its side of the middle.
const WALLS: [(Wall, usize, i32); 6] = [
    (Wall::Left, 0, -1),
    (Wall::Right, 0, 1),
    (Wall::Floor, 1, -1),
    (Wall::Ceiling, 1, 1),
    (Wall::Back, 2, -1),
    (Wall::Front, 2, 1),
];

pub(super) fn room(builder: &mut Builder, block: &Block) {
    let on_grid = |point: DVec3| (point / block.size * f64::from(2 * HALF)).round().as_ivec3();
    let inside = (block.size * 0.5 - block.wall_thickness).max(DVec3::ZERO);
    let (inner, outer) = (on_grid(inside).min(IVec3::splat(HALF - 1)), IVec3::splat(HALF));
    let mut faces = Faces::default();
    for (wall, axis, sign) in WALLS {
        let openings = block.openings.iter().filter(|opening| opening.wall == wall);
        let holes = openings.map(|opening| extent(opening, axis, inside.y).map(on_grid));
        let holes = holes.map(|[min, max]| Rectangle::across(axis, min, max));
        // An opening stops at the walls beside it.
        let within = Rectangle::across(axis, -inner, inner);
        let holes = clipped(holes, within);
        let levels = [inner[axis], HALF].map(|level| level * sign);

        let (solid, _) = divide(Rectangle::across(axis, -outer, outer), holes.clone());
        solid.into_iter().for_each(|part| faces.add(axis, levels[1], sign, part));
        let (solid, open) = divide(within, holes);
        solid.into_iter().for_each(|part| faces.add(axis, levels[0], -sign, part));
        for [from, to] in outline(&open) {
            let corners = [(0, from), (1, from), (1, to), (0, to)];
            faces.add_corners(corners.map(|(side, at)| point(axis, levels[side], at)), sign);
        }
    }
    faces.build(builder);
}

impl Block {
    /// The face of a room that has a point, in metres from the room's middle, and there this outward normal.
    pub fn face_at(&self, point: DVec3, normal: DVec3) -> Face {
        let (half, thickness) = (self.size * 0.5, self.wall_thickness.min(self.size.min_element() * 0.5));
        // How far into each pair of sides a point just under the surface is: from 0 on the inside to 1 on the outside.
        let under = point - normal.normalize_or_zero() * (0.01 * thickness);
        let depths = (under.abs() - half) / thickness + 1.0;
        let (axis, facing) = (depths.max_position(), normal.abs().max_position());
        let is_outer = depths[facing] > 0.5 && normal[facing] * point[facing] > 0.0;
        match (is_outer, facing, point.y > 0.0) {
            (true, 1, true) => return Face::Roof,
            (true, 1, false) => return Face::Floor,
            (true, ..) => return Face::Outside,
            _ => {}
        }
        // A floor runs on through its doors.
        let axis = if depths[facing] > 0.0 { facing } else { axis };
        [[Face::Left, Face::Right], [Face::Floor, Face::Ceiling], [Face::Back, Face::Front]][axis]
            [usize::from(point[axis] > 0.0)]
    }
}

/// The lowest and highest corner of an opening in a wall across `axis`, where the floor is at `-depth`.
fn extent(&Opening { offset, size, .. }: &Opening, axis: usize, depth: f64) -> [DVec3; 2] {
    let (along, up) = [(2, 1), (0, 2), (0, 1)][axis];
    let (mut min, mut max) = (DVec3::ZERO, DVec3::ZERO);
    min[along] = offset.x - size.x * 0.5;
    min[up] = offset.y - if up == 1 { depth } else { size.y * 0.5 };
    (max[along], max[up]) = (min[along] + size.x, min[up] + size.y);
    [min, max]
}

fn clipped(holes: impl Iterator<Item = Rectangle>, area: Rectangle) -> Vec<Rectangle> {
    let parts = holes.map(|hole| Rectangle { min: hole.min.max(area.min), max: hole.max.min(area.max) });
    parts.filter(Rectangle::has_area).collect()
}

/// Cuts `area` into rectangles that do not overlap: those outside every hole, and those inside one.
fn divide(area: Rectangle, holes: Vec<Rectangle>) -> (Vec<Rectangle>, Vec<Rectangle>) {
    let (mut solid, mut open, mut waiting) = (Vec::new(), Vec::new(), vec![(area, holes)]);
    while let Some((area, mut holes)) = waiting.pop() {
        if holes.is_empty() {
            solid.extend(area.has_area().then_some(area));
            continue;
        }
        // The middle hole along the longer side leaves four smaller areas round it, each with few of the others.
        let long = (area.max - area.min).max_position();
        let middle = holes.len() / 2;
        let place = |hole: &Rectangle| [long, 1 - long].map(|axis| hole.min[axis] + hole.max[axis]);
        let hole = *holes.select_nth_unstable_by_key(middle, place).1;
        open.push(hole);
        let mut rest = area;
        for axis in [long, 1 - long] {
            let (mut before, mut after) = (rest, rest);
            (before.max[axis], after.min[axis]) = (hole.min[axis], hole.max[axis]);
            (rest.min[axis], rest.max[axis]) = (hole.min[axis], hole.max[axis]);
            waiting.extend([before, after].map(|part| (part, clipped(holes.iter().copied(), part))));
        }
    }
    (solid, open)
}

/// The edges that run anticlockwise round the union of rectangles that do not overlap.
fn outline(parts: &[Rectangle]) -> Vec<[IVec2; 2]> {
    let mut edges = Vec::new();
    for (along, across) in [(0, 1), (1, 0)] {
        // How the count of edges changes along each line. Where two parts meet, their edges cancel.
        let mut changes = BTreeMap::<_, i32>::new();
        for Rectangle { min, max } in parts {
            for (corner, change) in [([min, min], 1), ([min, max], -1), ([max, min], -1), ([max, max], 1)] {
                *changes.entry((corner[0][across], corner[1][along])).or_default() += change;
            }
        }
        let (mut count, mut last) = (0, IVec2::ZERO);
        for ((line, position), change) in changes.into_iter().filter(|&(_, change)| change != 0) {
            let mut at = IVec2::splat(line);
            at[along] = position;
            if count != 0 {
                edges.push(if (count > 0) == (along == 0) { [last, at] } else { [at, last] });
            }
            (count, last) = (count + change, at);
        }
    }
    edges
}
