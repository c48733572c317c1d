//! Equirectangular pictures: where their texels point, and how much of the sphere each covers.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use rayon::prelude::*;

use crate::asset::HdrImage;

/// Brighter values are clipped to this, so that sums stay finite.
const BRIGHTEST: f32 = 1e12;

pub(super) struct Texel {
    pub(super) direction: Vec3,
    pub(super) solid_angle: f32,
    pub(super) radiance: Vec3,
}

/// The direction shown `u` of the way across a sky's picture and `v` of the way down.
pub fn direction_at(u: f32, v: f32) -> Vec3 {
    let ((sin, cos), (across, up)) = (((u - 0.5) * TAU).sin_cos(), (v * PI).sin_cos());
    Vec3::new(cos * across, up, sin * across)
}

/// How bright a linear Rec. 709 colour looks.
pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The +Y of the upper edge of a row.
pub(super) fn row_top(image: &HdrImage, row: usize) -> f64 {
    (row as f64 / f64::from(image.height) * std::f64::consts::PI).cos()
}

pub(super) fn solid_angle(image: &HdrImage, row: usize) -> f32 {
    (row_top(image, row) - row_top(image, row + 1)) as f32 * TAU / image.width as f32
}

pub(super) fn texels(image: &HdrImage) -> impl Iterator<Item = Texel> {
    let (width, height) = (image.width as f32, image.height as f32);
    image.rgb.chunks(image.width as usize).enumerate().flat_map(move |(y, row)| {
        let solid_angle = solid_angle(image, y);
        row.iter().enumerate().map(move |(x, &rgb)| {
            let direction = direction_at((x as f32 + 0.5) / width, (y as f32 + 0.5) / height);
            Texel { direction, solid_angle, radiance: rgb.into() }
        })
    })
}

pub(super) fn paint(width: u32, radiance: impl Fn(Vec3) -> Vec3) -> HdrImage {
    let mut image = HdrImage { width, height: width / 2, rgb: vec![[0.0; 3]; (width * width / 2) as usize] };
    image.rgb = texels(&image).map(|texel| radiance(texel.direction).to_array()).collect();
    image
}

/// At most `width` by half of that, with the same energy and only finite, positive values.
pub(super) fn shrink(image: &HdrImage, width: u32) -> HdrImage {
    let (old_width, old_height) = (image.width as usize, image.height as usize);
    if image.rgb.is_empty() || image.rgb.len() != old_width * old_height {
        return HdrImage { width: 1, height: 1, rgb: vec![[0.0; 3]] };
    }
    let (width, height) = (width.min(image.width), (width / 2).min(image.height));
    let columns: Vec<_> = (0..width as usize).map(|x| shares(x, old_width, width as usize)).collect();
    let mut rgb = vec![[0.0; 3]; width as usize * height as usize];
    rgb.par_chunks_mut(width as usize).enumerate().for_each(|(y, row)| {
        for (old_y, vertical) in shares(y, old_height, height as usize) {
            let old_row = &image.rgb[old_y * old_width..][..old_width];
            for (sum, column) in row.iter_mut().zip(&columns) {
                for &(old_x, horizontal) in column {
                    for (sum, &value) in sum.iter_mut().zip(&old_row[old_x]) {
                        *sum += if value > 0.0 { value.min(BRIGHTEST) * vertical * horizontal } else { 0.0 };
                    }
                }
            }
        }
    });
    HdrImage { width, height, rgb }
}

/// The old texels that a new one covers along one axis, each with its share of it.
fn shares(index: usize, old_count: usize, count: usize) -> Vec<(usize, f32)> {
    let (start, end) = (index * old_count, (index + 1) * old_count);
    let share = |old: usize| (end.min((old + 1) * count) - start.max(old * count)) as f32 / old_count as f32;
    (start / count..end.div_ceil(count)).map(|old| (old, share(old))).collect()
}
