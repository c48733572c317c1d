//! Finds the triangles that cannot change a picture: they face away, miss every pixel's centre, or are hidden there.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{Mat4, Vec3, Vec4, Vec4Swizzles};

use crate::visibility::SNAP;

/// Adding this and taking it off again rounds to a whole number.
const ROUNDER: f32 = 12_582_912.0;
/// The margin of a vertex before the near plane, which passes every test.
const UNBOUNDED: f32 = 1e15;
/// A triangle that spans more pixels a side is worth drawing unseen.
const WIDEST: f32 = 12.0;
/// Past the rounding of the device's depth and of this one.
const DEPTH_SLACK: f32 = 1e-4;

/// For each pixel's centre, a depth that the picture is sure to reach there. Cores share it without order: a
/// write that is lost only hides less.
#[derive(Default)]
pub(super) struct Depths {
    bits: Vec<AtomicU32>,
    width: usize,
}

impl Depths {
    /// For a picture of `size`, or without one, to hide nothing.
    pub(super) fn reset(&mut self, size: Option<[u32; 2]>) {
        let [width, height] = size.map_or([0; 2], |size| size.map(|side| side as usize + 2));
        self.width = width;
        self.bits.clear();
        self.bits.resize_with(width * height, AtomicU32::default);
    }
}

/// The tests for one instance.
pub(super) struct Sieve<'a> {
    pub to_pixels: Mat4,
    /// The picture's size; the last two lanes are zero.
    pub size: Vec4,
    /// How many pixels rounding may move a vertex at w = 1, and the w of the near plane.
    pub rounding: f32,
    pub near: f32,
    /// The sign of a back face's area, or zero if they are drawn.
    pub back: f32,
    pub tests_centres: bool,
    pub depths: &'a Depths,
    /// It hides what is behind it.
    pub is_solid: bool,
}

impl Sieve<'_> {
    /// To (x, y, depth), and how many pixels the device may move it.
    #[inline]
    pub(super) fn project(&self, position: Vec3) -> Vec4 {
        let point = self.to_pixels * position.extend(1.0);
        let projected = point.with_w(self.rounding) / point.wwww() + Vec4::W * SNAP;
        Vec4::select(point.wwww().cmpgt(Vec4::splat(self.near)), projected, Vec4::W * UNBOUNDED)
    }

    /// A quick test with no branch, since none could be predicted.
    #[inline]
    pub(super) fn may_show(&self, [a, b, c]: [Vec4; 3]) -> bool {
        let (min, max) = (a.min(b).min(c), a.max(b).max(c));
        let (low, high) = (min - max.wwww(), max + max.wwww());
        let rounded = |value: Vec4| (value.max(Vec4::ZERO).min(self.size) + ROUNDER) - ROUNDER;
        let spans_centre = rounded(low).cmplt(rounded(high)).bitmask() & 3 == 3;
        let (area, slack) = ((b - a) * (c - a).yxzw() * self.back, (high - low) * max.wwww() * 4.0);
        // The area is `area.x - area.y`.
        let faces_eye = (area - slack).cmple(area.yxzw() + slack.yxzw()).bitmask() & 1 == 1;
        faces_eye & (spans_centre | !self.tests_centres) & (min.w < UNBOUNDED)
    }

    /// For a triangle that [may show](Self::may_show): whether it covers a centre at which it may be nearest.
    #[inline]
    pub(super) fn shows(&self, [a, b, c]: [Vec4; 3]) -> bool {
        let (min, max) = (a.min(b).min(c), a.max(b).max(c));
        let margin = max.w;
        if !(max - min + margin).xy().cmplt(glam::Vec2::splat(WIDEST)).all() {
            return true;
        }
        let index = |value: Vec4| (value.max(Vec4::ZERO).min(self.size) + 0.5).xy().as_ivec2();
        let (first, end) = (index(min - margin), index(max + margin));
        let (u, v) = (b - a, c - a);
        let turn = 1_f32.copysign(u.x * v.y - u.y * v.x);
        let edges = [(a, u), (b, c - b), (c, -v)].map(|(from, edge)| {
            (from, edge * turn, Vec4::splat((edge.x.abs() + edge.y.abs() + 2.0 * margin) * margin))
        });
        let (nearest, farthest) = (max.z * (1.0 + DEPTH_SLACK), min.z * (1.0 - DEPTH_SLACK));
        let hides = self.is_solid && max.z < 1.0 && farthest > 0.0;
        let mut shows = false;
        // Two by two centres at a time.
        for top in (first.y..end.y).step_by(2) {
            for left in (first.x..end.x).step_by(2) {
                let x = Vec4::new(0.5, 1.5, 0.5, 1.5) + left as f32;
                let y = Vec4::new(0.5, 0.5, 1.5, 1.5) + top as f32;
                let (mut maybe, mut surely) = (Vec4::INFINITY, Vec4::INFINITY);
                for (from, edge, slack) in edges {
                    let inward = (y - from.y) * edge.x - (x - from.x) * edge.y;
                    (maybe, surely) = (maybe.min(inward + slack), surely.min(inward - slack));
                }
                let (mut maybe, surely) = (maybe.cmpge(Vec4::ZERO), surely.cmpgt(Vec4::ZERO));
                let at = top as usize * self.depths.width + left as usize;
                if let Some([upper_left, upper_right, .., lower_left, lower_right]) =
                    self.depths.bits.get(at..at + self.depths.width + 2)
                {
                    let cells = [upper_left, upper_right, lower_left, lower_right];
                    let known = Vec4::from_array(cells.map(|cell| f32::from_bits(cell.load(Relaxed))));
                    maybe &= known.cmple(Vec4::splat(nearest.max(0.0)));
                    if hides {
                        let known = Vec4::select(surely, known.max(Vec4::splat(farthest)), known);
                        cells
                            .into_iter()
                            .zip(known.to_array())
                            .for_each(|(cell, depth)| cell.store(depth.to_bits(), Relaxed));
                    }
                }
                shows |= maybe.any();
            }
        }
        shows
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn the_nearest_triangle_at_each_centre_is_kept_and_most_others_are_not() {
        let (mut rng, mut depths) = (fastrand::Rng::with_seed(1), Depths::default());
        depths.reset(Some([16, 16]));
        let sieve = Sieve {
            to_pixels: Mat4::IDENTITY,
            size: Vec4::new(16.0, 16.0, 0.0, 0.0),
            rounding: 0.0,
            near: 0.0,
            back: 0.0,
            tests_centres: true,
            depths: &depths,
            is_solid: true,
        };
        let (mut nearest, mut kept) = ([(0.0, true); 256], 0);
        for _ in 0..5000 {
            let (reach, depth) = (rng.f32() * 6.0, rng.f32());
            let origin = Vec2::new(rng.f32(), rng.f32()) * 24.0 - 6.0;
            let corners @ [a, b, c] = [(); 3].map(|()| origin + Vec2::new(rng.f32(), rng.f32()) * reach);
            let projected = corners.map(|corner| sieve.project(corner.extend(depth)));
            let stays = sieve.may_show(projected) && sieve.shows(projected);
            kept += u32::from(stays);
            for (pixel, nearest) in nearest.iter_mut().enumerate().filter(|(_, nearest)| nearest.0 < depth) {
                let centre = Vec2::new((pixel % 16) as f32, (pixel / 16) as f32) + 0.5;
                let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(centre - from));
                if sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0) {
                    *nearest = (depth, stays);
                }
            }
        }
        assert!(nearest.iter().all(|&(_, stays)| stays) && (100..800).contains(&kept), "{kept}");
    }
}
