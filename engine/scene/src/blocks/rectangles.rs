//! Surfaces whose faces all lie along the axes. Corners are whole numbers, so that those that meet are equal.

use glam::{DVec3, IVec2, IVec3};

use super::Builder;

/// Half the side of the unit cube. Every coordinate up to it is exact as an `f32`.
pub(super) const HALF: i32 = 1 << 24;

/// A rectangle in a plane across some axis. Its coordinates are along the two axes that follow that one.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    pub(super) min: IVec2,
    pub(super) max: IVec2,
}

impl Rectangle {
    /// Of the box from `min` to `max`, seen along `axis`.
    pub(super) fn across(axis: usize, min: IVec3, max: IVec3) -> Self {
        let [min, max] = [min, max].map(|point| IVec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3]));
        Self { min, max }
    }

    pub(super) fn has_area(&self) -> bool {
        self.min.cmplt(self.max).all()
    }
}

/// The point at `level` along `axis`, and at `at` across it.
pub(super) fn point(axis: usize, level: i32, at: IVec2) -> IVec3 {
    let mut point = IVec3::splat(level);
    (point[(axis + 1) % 3], point[(axis + 2) % 3]) = (at.x, at.y);
    point
}

/// Rectangles, each with its corners anticlockwise seen from outside.
#[derive(Default)]
pub(super) struct Faces(Vec<[IVec3; 4]>);

impl Faces {
    /// Adds one at `level` along `axis`, which faces up that axis if `sign` is positive.
    pub(super) fn add(&mut self, axis: usize, level: i32, sign: i32, Rectangle { min, max }: Rectangle) {
        let corners = [min, min.with_x(max.x), max, min.with_y(max.y)];
        self.add_corners(corners.map(|corner| point(axis, level, corner)), sign);
    }

    /// Adds one whose corners run clockwise if `sign` is negative.
    pub(super) fn add_corners(&mut self, mut corners: [IVec3; 4], sign: i32) {
        if sign < 0 {
            corners.reverse();
        }
        self.0.push(corners);
    }

    /// Each edge is cut at every corner that lies on it, so the surface has no T-junctions.
    pub(super) fn build(&self, builder: &mut Builder) {
        // Sorted by this, the points of a line along `axis` are next to each other and in order.
        let key = |axis: usize, point: IVec3| [1, 2, 0].map(|step| point[(axis + step) % 3]);
        let lines = [0, 1, 2].map(|axis| {
            let mut corners: Vec<_> = self.0.as_flattened().iter().map(|&corner| key(axis, corner)).collect();
            corners.sort_unstable();
            corners.dedup();
            corners
        });
        let unit = |point: IVec3| point.as_dvec3() / f64::from(2 * HALF);
        let mut outline: Vec<DVec3> = Vec::new();
        for corners in &self.0 {
            outline.clear();
            for (index, &from) in corners.iter().enumerate() {
                let to = corners[(index + 1) % 4];
                let axis = (to - from).abs().max_position();
                let [first, last] =
                    [from, to].map(|end| lines[axis].partition_point(|&other| other < key(axis, end)));
                outline.extend((0..first.abs_diff(last)).map(|step| {
                    let [x, y, level] = lines[axis][if first < last { first + step } else { first - step }];
                    unit(point(axis, level, IVec2::new(x, y)))
                }));
            }
            if outline.len() == 4 {
                builder.polygon(&outline);
            } else {
                builder.fan(unit(corners[0]).midpoint(unit(corners[2])), &outline);
            }
        }
    }
}

pub(super) fn solid(builder: &mut Builder) {
    let (mut faces, side) =
        (Faces::default(), Rectangle { min: IVec2::splat(-HALF), max: IVec2::splat(HALF) });
    for axis in 0..3 {
        [-1, 1].into_iter().for_each(|sign| faces.add(axis, sign * HALF, sign, side));
    }
    faces.build(builder);
}
