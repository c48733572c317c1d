//! Directions spread over a sky in proportion to the light that comes from them.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3};

use super::Sky;
use super::equirect::{luminance, row_top, solid_angle};

/// This part of the samples ignores brightness, so that dim directions are not missed.
const EVEN_SHARE: f64 = 0.25;

/// One direction that light comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkySample {
    pub direction: Vec3,
    pub radiance: Vec3,
    /// One over the probability density: the part of the sphere that it would stand for if it were alone.
    pub solid_angle: f32,
}

impl Sky {
    /// Directions toward `light`. The mean of radiance times solid angle estimates an integral over the sphere.
    /// Every aligned run of a power of two is well spread by itself.
    pub fn samples(&self, count: usize) -> Vec<SkySample> {
        let image = &self.light;
        let rows: Vec<_> = image.rgb.chunks(image.width as usize).collect();
        let brightness = |rgb: &[f32; 3]| f64::from(luminance((*rgb).into()));
        let angle = |row: usize| f64::from(solid_angle(image, row));
        let row_sums: Vec<f64> = rows.iter().map(|row| row.iter().map(brightness).sum()).collect();
        let mean = row_sums.iter().enumerate().map(|(y, sum)| sum * angle(y)).sum::<f64>() / (4.0 * PI);
        let floor = (mean * EVEN_SHARE / (1.0 - EVEN_SHARE)).max(1e-20);
        let width = f64::from(image.width);
        let by_row =
            running_sums(row_sums.iter().enumerate().map(|(y, sum)| (sum + floor * width) * angle(y)));
        let total = by_row[rows.len()];

        let sample = |index: u32| {
            let [down, across] = sobol(index);
            let (y, within_row) = locate(&by_row, down);
            let (x, within_texel) =
                locate(&running_sums(rows[y].iter().map(|t| brightness(t) + floor)), across);
            let up = row_top(image, y) + (row_top(image, y + 1) - row_top(image, y)) * within_row;
            let (sin, cos) = (((x as f64 + within_texel) / width - 0.5) * TAU).sin_cos();
            let level = (1.0 - up * up).max(0.0).sqrt();
            let density = (brightness(&rows[y][x]) + floor) / total;
            let direction = DVec3::new(cos * level, up, sin * level).as_vec3();
            SkySample { direction, radiance: rows[y][x].into(), solid_angle: density.recip() as f32 }
        };
        (0..count as u32).map(sample).collect()
    }
}

/// Starts with zero and ends with the total.
fn running_sums(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let sums = weights.scan(0.0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    std::iter::once(0.0).chain(sums).collect()
}

/// The bin that holds `part` of the total, and how far through that bin it is.
fn locate(sums: &[f64], part: f64) -> (usize, f64) {
    let target = part * sums[sums.len() - 1];
    let bin = sums.partition_point(|&sum| sum <= target).clamp(1, sums.len() - 1) - 1;
    (bin, (target - sums[bin]) / (sums[bin + 1] - sums[bin]))
}

/// The first two dimensions of Sobol's sequence, digitally shifted off the pole and the seam.
fn sobol(index: u32) -> [f64; 2] {
    let columns = std::iter::successors(Some(1_u32 << 31), |column| Some(column ^ (column >> 1))).take(32);
    let second = columns.enumerate().filter(|(bit, _)| index >> bit & 1 == 1).fold(0, |sum, (_, c)| sum ^ c);
    [index.reverse_bits() ^ 0x5555_5555, second ^ 0x9e37_79b9].map(|bits| f64::from(bits) / 2_f64.powi(32))
}
