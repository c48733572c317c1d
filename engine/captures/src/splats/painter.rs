//! Draws splats on the processor, as the paper's rasteriser does on a GPU: a band of rows to a core, each band's
//! splats from near to far, and no further once a pixel is covered. A software driver takes several times as long
//! over a triangle for each.

use bytemuck::Zeroable;
use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::BLOCK;
use super::project::{Ellipse, InView, Rank, fade_of};

/// The rows of a band.
const ROWS: usize = 16;
/// A pixel through which less than this passes is covered.
const COVERED: f32 = 0.002;

/// It keeps its memory from one picture to the next.
#[derive(Default)]
pub struct Painter {
    ellipses: Vec<Ellipse>,
    ranks: Vec<Rank>,
    /// For each block: the rows that its splats span, and its capture's id.
    blocks: Vec<([u16; 2], u32)>,
}

/// A picture's pixels, row by row.
pub struct Painted {
    /// Times the coverage, and the coverage.
    pub colors: Vec<[f32; 4]>,
    /// The depth buffer's value times the coverage, and the coverage.
    pub depths: Vec<[f32; 2]>,
}

/// Four pixels side by side.
#[derive(Clone, Copy)]
struct Pixels {
    passing: Vec4,
    /// The depth of what is opaque.
    surface: Vec4,
    /// Red, green, blue and depth; or in the first and last, the bits of an id and its depth.
    sums: [Vec4; 4],
}

impl Painter {
    /// Makes ellipses of all the splats, for the two methods that follow.
    pub fn project(&mut self, all: &[InView<'_>]) {
        let blocks: Vec<_> =
            all.iter().flat_map(|own| own.blocks.iter().map(move |&block| (own, block))).collect();
        let count = blocks.len() * BLOCK;
        if self.ranks.len() < count {
            // Pages of zeroes cost nothing until they are written, and the old ones go first.
            *self = Self::default();
            (self.ellipses, self.ranks) =
                (bytemuck::zeroed_vec(count * 5 / 4), bytemuck::zeroed_vec(count * 5 / 4));
        }
        let places = self.ellipses.par_chunks_mut(BLOCK).zip(self.ranks.par_chunks_mut(BLOCK));
        let spans = places.zip(blocks).map(|((ellipses, ranks), (own, block))| {
            own.project(block, ellipses, ranks);
            let shown = ranks.iter().map(|rank| rank.rows).filter(|[first, end]| first < end);
            (shown.fold([u16::MAX, 0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]), own.projector.id)
        });
        spans.collect_into_vec(&mut self.blocks);
    }

    /// Blends them in front of `surfaces`, which is a depth buffer of `size`.
    pub fn paint(&self, size: UVec2, surfaces: &[f32]) -> Painted {
        let (width, mut colors, mut depths) =
            (size.x as usize, vec![[0.0; 4]; surfaces.len()], vec![[0.0; 2]; surfaces.len()]);
        let bands = colors.par_chunks_mut(width * ROWS).zip(depths.par_chunks_mut(width * ROWS));
        bands.zip(surfaces.par_chunks(width * ROWS)).enumerate().with_max_len(1).for_each(
            |(nth, ((colors, depths), surfaces))| {
                let band = self.band::<false>(nth * ROWS, width, surfaces);
                for ((color, depth), (passing, [red, green, blue, sum])) in
                    colors.iter_mut().zip(depths).zip(unpacked(&band, width))
                {
                    (*color, *depth) = ([red, green, blue, 1.0 - passing], [sum, 1.0 - passing]);
                }
            },
        );
        Painted { colors, depths }
    }

    /// For each pixel, the id and the bits of the depth at which half of it is covered; zeroes where it never is.
    pub fn identify(&self, size: UVec2, surfaces: &[f32]) -> Vec<[u32; 2]> {
        let width = size.x as usize;
        let found = |(nth, surfaces): (usize, &[f32])| -> Vec<_> {
            let band = self.band::<true>(nth * ROWS, width, surfaces);
            unpacked(&band, width).map(|(_, [id, .., depth])| [id, depth].map(f32::to_bits)).collect()
        };
        surfaces.par_chunks(width * ROWS).enumerate().with_max_len(1).flat_map_iter(found).collect()
    }

    fn band<const IDENTIFIES: bool>(&self, top: usize, width: usize, surfaces: &[f32]) -> Vec<Pixels> {
        let (across, rows) = (width.div_ceil(4), top..top + surfaces.len() / width);
        let mut band = Vec::with_capacity(across * ROWS);
        for four in surfaces.chunks(width).flat_map(|row| row.chunks(4)) {
            let mut pixels = Pixels { passing: Vec4::ZERO, surface: Vec4::ZERO, sums: Zeroable::zeroed() };
            pixels.surface.as_mut()[..four.len()].copy_from_slice(four);
            pixels.passing.as_mut()[..four.len()].fill(1.0);
            band.push(pixels);
        }
        let meets =
            |[first, end]: [u16; 2]| usize::from(first).max(rows.start) < usize::from(end).min(rows.end);
        let mut order = Vec::new();
        for (nth, _) in self.blocks.iter().enumerate().filter(|(_, block)| meets(block.0)) {
            let ranks = self.ranks[nth * BLOCK..][..BLOCK]
                .iter()
                .zip(nth * BLOCK..)
                .filter(|(rank, _)| meets(rank.rows));
            order.extend(ranks.map(|(rank, place)| u64::from(rank.key) << 32 | place as u64));
        }
        order.sort_unstable();

        // For each column of four pixels, its rows that are not covered yet.
        let mut open = vec![rows.len() as u8; across];
        let least = Vec4::splat(if IDENTIFIES { 0.5 } else { COVERED });
        let mut batch = Vec::new();
        for places in order.rchunks(256) {
            // Fetched together, they do not each wait for memory.
            batch.clear();
            batch.extend(
                places.iter().rev().map(|&own| (self.ellipses[own as u32 as usize], own as u32 as usize)),
            );
            for (ellipse, place) in &batch {
                let Ellipse { color, centre, firmness, shear, depth, slope } = *ellipse;
                let (fade, id) =
                    (fade_of(color.w), Vec4::splat(f32::from_bits(self.blocks[place / BLOCK].1)));
                let column = |x: f32| (x as i32).clamp(0, width as i32) as usize;
                let (high, wide) = ((fade / firmness.y).sqrt(), firmness.x.recip());
                let half = (fade * wide + (shear * high).powi(2)).sqrt();
                let columns = column(centre.x - half) / 4..column(centre.x + half + 1.0).div_ceil(4);
                if open.get(columns).is_none_or(|open| open.iter().all(|&rows| rows == 0)) {
                    continue;
                }
                let row = |y: f32| ((y + 0.5) as i32).clamp(rows.start as i32, rows.end as i32) as usize;
                for y in row(centre.y - high)..row(centre.y + high) {
                    let down = y as f32 + 0.5 - centre.y;
                    let (middle, of_row) = (centre.x + shear * down, firmness.y * down * down);
                    let half = ((fade - of_row).max(0.0) * wide).sqrt();
                    let (first, end) =
                        (column(middle - half + 0.5) / 4, column(middle + half + 0.5).div_ceil(4));
                    let line = &mut band[(y - top) * across..][..across];
                    for (x, pixels) in line.iter_mut().enumerate().take(end).skip(first) {
                        if !pixels.passing.cmpgt(least).any() {
                            continue;
                        }
                        let xs = Vec4::new(0.5, 1.5, 2.5, 3.5) + (x as i32 * 4) as f32;
                        let exponent = (xs - middle) * (xs - middle) * firmness.x + of_row;
                        let depth = (xs - centre.x) * slope.x + (depth + slope.y * down);
                        let shows = exponent.cmple(Vec4::splat(fade))
                            & depth.cmpge(pixels.surface)
                            & pixels.passing.cmpgt(least);
                        let alpha = (decay(exponent) * color.w).min(Vec4::splat(0.99));
                        let weight = Vec4::select(shows, alpha * pixels.passing, Vec4::ZERO);
                        pixels.passing -= weight;
                        let [red, green, blue, sum] = &mut pixels.sums;
                        if IDENTIFIES {
                            let covers = shows & pixels.passing.cmple(least);
                            (*red, *sum) =
                                (Vec4::select(covers, id, *red), Vec4::select(covers, depth, *sum));
                        } else {
                            *red += weight * color.x;
                            *green += weight * color.y;
                            *blue += weight * color.z;
                            *sum += weight * depth;
                        }
                        open[x] -= u8::from(!pixels.passing.cmpgt(least).any());
                    }
                }
            }
        }
        band
    }
}

/// `exp(-x)` from 0 to 6, to a thousandth: a series for an eighth of it, squared three times.
fn decay(x: Vec4) -> Vec4 {
    let x = x * -0.125;
    let root = (((x * (1.0 / 24.0) + 1.0 / 6.0) * x + 0.5) * x + 1.0) * x + 1.0;
    let square = root * root;
    (square * square) * (square * square)
}

/// What passes each pixel of a band, and its sums.
fn unpacked(band: &[Pixels], width: usize) -> impl Iterator<Item = (f32, [f32; 4])> {
    let pixel = |row: &[Pixels], x: usize| (row[x / 4].passing[x % 4], row[x / 4].sums.map(|sum| sum[x % 4]));
    band.chunks(width.div_ceil(4)).flat_map(move |row| (0..width).map(move |x| pixel(row, x)))
}
