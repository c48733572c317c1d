//! A texture's mip levels.
//!
//! Colours are averaged in linear light, and count by their alpha, so that what is cut out lends them nothing.
//!
//! The mean of a mask would thin its leaves or fatten them. So each texel of a smaller level takes the alpha of one
//! of those that it covers, at a rank that differs evenly among neighbours. Read unfiltered, as
//! `shaders/surface/material.glsl` does, each part of each level then passes any cutoff as often as the original.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::Role;

/// One channel of a texel.
pub(super) trait Channel: Copy + Default + Send + Sync {
    fn load(self, srgb: bool) -> f32;
    fn store(value: f32, srgb: bool) -> Self;
}

impl Channel for f32 {
    fn load(self, _: bool) -> f32 {
        self
    }

    fn store(value: f32, _: bool) -> Self {
        value
    }
}

/// Entries of the table from linear light to sRGB.
const STEPS: usize = 1 << 14;

static TO_LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let linear =
        |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    std::array::from_fn(|code| linear(code as f32 / 255.0))
});

static TO_SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let borders: Vec<f32> = TO_LINEAR.windows(2).map(|pair| (pair[0] + pair[1]) * 0.5).collect();
    (0..=STEPS)
        .map(|step| borders.partition_point(|&border| border * (STEPS as f32) < step as f32) as u8)
        .collect()
});

impl Channel for u8 {
    fn load(self, srgb: bool) -> f32 {
        if srgb { TO_LINEAR[usize::from(self)] } else { f32::from(self) / 255.0 }
    }

    fn store(value: f32, srgb: bool) -> Self {
        if srgb {
            TO_SRGB[((value * STEPS as f32 + 0.5) as usize).min(STEPS)]
        } else {
            (value * 255.0 + 0.5) as u8
        }
    }
}

pub(super) struct Level<T> {
    pub size: [usize; 2],
    pub texels: Vec<[T; 4]>,
}

/// Every level down to one texel, with the channels where the shaders read them.
pub(super) fn chain<T: Channel>(mut first: Level<T>, role: Role) -> Vec<Level<T>> {
    match role {
        Role::Normal => first.texels.iter_mut().for_each(normalize),
        Role::Pair => first.texels.iter_mut().for_each(|texel| texel.rotate_left(1)),
        Role::Single(channel) => {
            first.texels.iter_mut().for_each(|texel| texel[0] = texel[usize::from(channel)])
        }
        Role::Color | Role::Data => first.texels.iter_mut().for_each(|texel| texel[3] = T::store(1.0, false)),
        Role::Masked | Role::Blended => {}
    }
    let mut levels = vec![first];
    while let Some(last) = levels.last().filter(|last| last.size != [1, 1]) {
        levels.push(last.halved(role));
    }
    if role == Role::Masked {
        for index in (1..levels.len()).rev() {
            let (finer, coarser) = levels.split_at_mut(index);
            finer[index - 1].fill_holes(&coarser[0]);
        }
        let (first, rest) = levels.split_at_mut(1);
        rest.iter_mut().for_each(|level| level.pick_alphas(&first[0]));
    }
    levels
}

/// The shaders work the third number out from the others.
fn normalize<T: Channel>(texel: &mut [T; 4]) {
    let vector = Vec3::new(texel[0].load(false), texel[1].load(false), texel[2].load(false)) * 2.0 - 1.0;
    // A map of two channels has no third to go by.
    if vector.z > 0.0 {
        let unit = vector.normalize() * 0.5 + 0.5;
        [texel[0], texel[1]] = [T::store(unit.x, false), T::store(unit.y, false)];
    }
}

/// The texels of a side of `fine` that one of a side of `coarse` covers.
fn covered(at: usize, coarse: usize, fine: usize) -> Range<usize> {
    at * fine / coarse..(at + 1) * fine / coarse
}

impl<T: Channel> Level<T> {
    fn row(&self, y: usize) -> &[[T; 4]] {
        &self.texels[y * self.size[0]..][..self.size[0]]
    }

    fn halved(&self, role: Role) -> Self {
        let (size, srgb) = (self.size.map(|side| (side / 2).max(1)), role.is_color());
        let columns: Vec<_> = (0..size[0]).map(|x| covered(x, size[0], self.size[0])).collect();
        let mut texels = vec![[T::default(); 4]; size[0] * size[1]];
        texels.par_chunks_mut(size[0]).with_min_len(16).enumerate().for_each(|(y, row)| {
            let rows = covered(y, size[1], self.size[1]);
            for (texel, columns) in row.iter_mut().zip(&columns) {
                let (mut color, mut alphas) = (Vec4::ZERO, 0.0);
                for y in rows.clone() {
                    for &[r, g, b, alpha] in &self.row(y)[columns.clone()] {
                        let alpha = alpha.load(false);
                        let weight = match role {
                            Role::Masked => alpha * alpha + 1e-9,
                            Role::Blended => alpha + 1e-9,
                            _ => 1.0,
                        };
                        color += Vec4::new(r.load(srgb), g.load(srgb), b.load(srgb), 1.0) * weight;
                        alphas += alpha;
                    }
                }
                let (mean, alpha) = (color / color.w, alphas / (rows.len() * columns.len()) as f32);
                *texel = [
                    T::store(mean.x, srgb),
                    T::store(mean.y, srgb),
                    T::store(mean.z, srgb),
                    T::store(alpha, false),
                ];
            }
        });
        Self { size, texels }
    }

    /// Gives clear texels the colour of what is round them, since filtering mixes it into the edges.
    fn fill_holes(&mut self, coarser: &Self) {
        for (y, row) in self.texels.chunks_mut(self.size[0]).enumerate() {
            let above = coarser.row((y / 2).min(coarser.size[1] - 1));
            for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel[3].load(false) <= 0.0) {
                texel[..3].copy_from_slice(&above[(x / 2).min(above.len() - 1)][..3]);
            }
        }
    }

    fn pick_alphas(&mut self, first: &Self) {
        let size = self.size;
        self.texels.par_chunks_mut(size[0]).enumerate().for_each_init(Vec::new, |alphas, (y, row)| {
            for (x, texel) in row.iter_mut().enumerate() {
                alphas.clear();
                for source in covered(y, size[1], first.size[1]) {
                    let part = &first.row(source)[covered(x, size[0], first.size[0])];
                    alphas.extend(part.iter().map(|texel| texel[3].load(false)));
                }
                let index = ((rank(x, y) * alphas.len() as f64) as usize).min(alphas.len() - 1);
                texel[3] = T::store(*alphas.select_nth_unstable_by(index, f32::total_cmp).1, false);
            }
        });
    }
}

/// From 0 to 1. Each square of four texels has one in each quarter, and each of sixteen one in each sixteenth, in
/// an order that is shuffled from square to square so that it cannot beat with the pixels.
fn rank(x: usize, y: usize) -> f64 {
    let hash = |scale: usize| {
        let square = (x >> scale ^ (y >> scale) << 20 ^ scale << 40) as u64;
        xxhash_rust::xxh3::xxh3_64(&square.to_le_bytes()) as usize
    };
    // The two lowest of a square lie on a diagonal.
    let quarter = |scale: usize| {
        let [x, y] = [x >> scale & 1, y >> scale & 1];
        ((x ^ y) << 1 | y) ^ hash(scale + 1) & 3
    };
    ((quarter(0) * 4 + quarter(1)) as f64 + (hash(3) & 0xffff) as f64 / 65536.0) / 16.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn level(size: [usize; 2], texel: impl Fn(usize, usize) -> [u8; 4]) -> Level<u8> {
        Level { size, texels: (0..size[0] * size[1]).map(|at| texel(at % size[0], at / size[0])).collect() }
    }

    #[test]
    fn an_even_colour_stays_as_it_is_at_any_size() {
        for value in 0..=255 {
            let levels = chain(level([5, 3], |_, _| [value; 4]), Role::Blended);
            assert_eq!(levels.iter().map(|level| level.size).collect::<Vec<_>>(), [[5, 3], [2, 1], [1, 1]]);
            assert_eq!(levels[2].texels, [[value; 4]]);
        }
        let chequer = level([2, 2], |x, y| [255 * ((x + y) % 2) as u8; 4]);
        assert_eq!(chain(chequer, Role::Color)[1].texels, [[188, 188, 188, 255]]);
    }

    #[test]
    fn each_part_of_a_mask_keeps_its_coverage_and_colour_at_any_cutoff() {
        // A sparse fence above, and below a dense one whose bars are not quite solid.
        let fence = |x: usize, y: usize| match (y < 256, x % 8) {
            (true, 0) => [0, 200, 0, 255],
            (false, 0..6) => [0, 200, 0, 150],
            _ => [255, 0, 0, 0],
        };
        for level in &chain(level([512, 512], fence), Role::Masked)[..6] {
            let (above, below) = level.texels.split_at(level.texels.len() / 2);
            let share = |part: &[[u8; 4]], cutoff: u8| {
                part.iter().filter(|texel| texel[3] >= cutoff).count() as f32 / part.len() as f32
            };
            let found = [share(above, 128), share(below, 128), share(below, 200)];
            assert!(Vec3::from(found).abs_diff_eq(Vec3::new(0.125, 0.75, 0.0), 0.02), "{found:?}");
            assert!(level.texels.iter().all(|texel| texel[..3] == [0, 200, 0]));
        }
    }
}
