//! A software depth buffer that only ever errs toward "visible".
//!
//! Each cell holds a depth that every sample of the device within it is known to reach or pass, where
//! greater is nearer. At its finest a cell is one pixel's centre; otherwise it is a square of pixels, written
//! only by a polygon that covers all of it, with the polygon's farthest depth there.

use std::ops::Range;

use glam::{DVec3, Vec4};
use smallvec::SmallVec;

use super::projector::Footprint;
use super::{CullView, Effort, Sampling};

const MAX_LIGHT_CELLS: f64 = 480.0 * 270.0;
const MAX_THOROUGH_CELLS: f64 = 2048.0 * 1152.0;
/// Pushes occluders away, past the rounding of the device's depth and of this buffer's.
const DEPTH_SHRINK: f64 = 1.0 - 1e-4;
const LANES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

#[derive(Default)]
pub(super) struct DepthBuffer {
    /// Rows of four cells at a time.
    quads: Vec<Vec4>,
    quads_per_row: usize,
    size: [usize; 2],
    /// Pixels along a cell's side.
    cell: f64,
    /// How far a sample may be from its cell's centre, in cells.
    spread: f64,
    /// The rows that are not all zero.
    written: Range<usize>,
}

impl DepthBuffer {
    pub(super) fn reset(&mut self, view: &CullView) {
        self.quads[self.written.start * self.quads_per_row..self.written.end * self.quads_per_row]
            .fill(Vec4::ZERO);
        self.written = 0..0;
        let most = if view.effort == Effort::Thorough { MAX_THOROUGH_CELLS } else { MAX_LIGHT_CELLS };
        self.cell = (f64::from(view.size[0]) * f64::from(view.size[1]) / most).sqrt().ceil().max(1.0);
        self.spread = if view.sampling == Sampling::PixelCentres {
            0.5 - 0.5 / self.cell
        } else {
            0.5 + 0.5 / self.cell
        };
        self.size = view.size.map(|pixels| (f64::from(pixels) / self.cell).ceil() as usize);
        self.quads_per_row = self.size[0].div_ceil(4);
    }

    /// The cells along `axis` whose centres are from `low` to `high`, measured in cells.
    #[inline]
    fn centres_within(&self, axis: usize, low: f64, high: f64) -> Range<usize> {
        // Casts round down and saturate, and are much cheaper than `floor`.
        let index = |at: f64| ((at + 0.5) as u32 as usize).min(self.size[axis]);
        index(low)..index(high)
    }

    /// Whether every sample that the box could cover already holds something nearer.
    #[inline]
    pub(super) fn hides(&self, footprint: &Footprint) -> bool {
        if self.written.is_empty() {
            return false;
        }
        let scale = self.cell.recip();
        let [columns, rows] = [0, 1].map(|axis| {
            let (low, high) =
                (f64::from(footprint.min[axis]) * scale, f64::from(footprint.max[axis]) * scale);
            self.centres_within(axis, low - self.spread, high + self.spread)
        });
        if columns.is_empty() || rows.is_empty() {
            return false;
        }
        let depth = Vec4::splat(footprint.depth);
        let (first, last) = (columns.start / 4, (columns.end - 1) / 4);
        let (first_lanes, last_lanes) =
            (0b1111 << (columns.start % 4), 0b1111 >> (3 - (columns.end - 1) % 4));
        rows.into_iter().all(|row| {
            let open = |quad: &Vec4| quad.cmple(depth).bitmask();
            match &self.quads[row * self.quads_per_row..][first..=last] {
                [only] => open(only) & first_lanes & last_lanes == 0,
                [left, middle @ .., right] => {
                    (open(left) & first_lanes) | (open(right) & last_lanes) == 0
                        && middle.iter().all(|quad| open(quad) == 0)
                }
                [] => true,
            }
        })
    }

    /// Draws the convex region where every line of `outline` is positive, at the farthest of `planes`. Each
    /// is a function of a pixel's (x, y, 1). The region lies within `rows`, and is pulled in by `margin` pixels.
    pub(super) fn fill(&mut self, outline: &[DVec3], planes: &[DVec3], rows: [f64; 2], margin: f64) {
        if outline.len() < 3 || !outline.iter().chain(planes).all(|function| function.is_finite()) {
            return;
        }
        // As a function of cells, at its least over where a cell's samples may be.
        let reach = self.spread + margin / self.cell;
        let least = |function: &DVec3| {
            let (x, y) = (function.x * self.cell, function.y * self.cell);
            DVec3::new(x, y, function.z - (x.abs() + y.abs()) * reach)
        };
        let [mut top, mut bottom] = rows.map(|y| y / self.cell);
        // Each side bounds x by `slope * y + offset`.
        let mut sides: [SmallVec<[(f64, f64); 8]>; 2] = Default::default();
        for line in outline.iter().map(least) {
            if line.x != 0.0 {
                let scale = -line.x.recip();
                sides[usize::from(line.x < 0.0)].push((line.y * scale, line.z * scale));
            } else if line.y > 0.0 {
                top = top.max(-line.z / line.y);
            } else if line.y < 0.0 {
                bottom = bottom.min(-line.z / line.y);
            } else if line.z <= 0.0 {
                return;
            }
        }
        let planes: SmallVec<[DVec3; 8]> = planes.iter().map(|plane| least(plane) * DEPTH_SHRINK).collect();
        for row in self.centres_within(1, top, bottom) {
            let y = row as f64 + 0.5;
            let left = sides[0].iter().fold(0.0, |x: f64, (slope, offset)| x.max(slope * y + offset));
            let right = sides[1].iter().fold(f64::MAX, |x, (slope, offset)| x.min(slope * y + offset));
            let columns = self.centres_within(0, left, right);
            if !columns.is_empty() {
                self.fill_span(row, columns, &planes);
            }
        }
    }

    fn fill_span(&mut self, row: usize, columns: Range<usize>, planes: &[DVec3]) {
        if self.written.is_empty() {
            self.quads.resize(self.quads_per_row * self.size[1], Vec4::ZERO);
            self.written = row..row;
        }
        self.written = self.written.start.min(row)..self.written.end.max(row + 1);
        let start = DVec3::new(columns.start as f64 + 0.5, row as f64 + 0.5, 1.0);
        let count = columns.len() as f32;
        // A step along a steep plane rounds by a part of the whole rise, which is taken off first.
        let ramp = |plane: &DVec3| {
            ((plane.dot(start) - plane.x.abs() * f64::from(count) * 1e-6) as f32, plane.x as f32)
        };
        let ramps: SmallVec<[(f32, f32); 8]> = planes.iter().map(ramp).collect();
        let mut steps = LANES - (columns.start % 4) as f32;
        for quad in &mut self.quads[row * self.quads_per_row..][columns.start / 4..columns.end.div_ceil(4)] {
            let depth = ramps.iter().fold(Vec4::ONE, |depth, &(first, rise)| depth.min(steps * rise + first));
            let inside = steps.cmpge(Vec4::ZERO) & steps.cmplt(Vec4::splat(count));
            *quad = Vec4::select(inside, quad.max(depth), *quad);
            steps += 4.0;
        }
    }
}
