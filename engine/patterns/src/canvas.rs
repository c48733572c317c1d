//! The square that a recipe paints, and the maps that are made of it.

use glam::{IVec2, UVec2, Vec2, Vec3};

use crate::noise::{Dice, Spot, mix};
use crate::{Layout, Recipe};

/// One of a material's pictures. Channels are as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Map {
    /// In sRGB, with the shade of crevices in it.
    Color,
    Normal,
    /// Roughness in green, and metal in blue.
    Gloss,
}

/// The texels of each [`Map`] in turn, top row first.
pub type Maps = [Vec<[u8; 4]>; 3];

/// What a material is like at one place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Texel {
    pub color: Vec3,
    /// In metres.
    pub height: f32,
    pub roughness: f32,
    pub metallic: f32,
}

impl Texel {
    pub(crate) fn new(color: Vec3, height: f32, roughness: f32) -> Self {
        Self { color, height, roughness, metallic: 0.0 }
    }

    pub(crate) fn metal(color: Vec3, height: f32, roughness: f32) -> Self {
        Self { color, height, roughness, metallic: 1.0 }
    }

    pub(crate) fn mix(self, other: Self, part: f32) -> Self {
        Self {
            color: self.color.lerp(other.color, part),
            height: mix(self.height, other.height, part),
            roughness: mix(self.roughness, other.roughness, part),
            metallic: mix(self.metallic, other.metallic, part),
        }
    }
}

pub(crate) struct Canvas {
    pub side: f32,
    pub layout: Layout,
    size: UVec2,
    texels: Vec<Texel>,
}

impl Canvas {
    /// The steepest slope that a normal shows. At a step in height, a steeper one would only draw a black line.
    const STEEPEST: f32 = 1.3;

    pub(crate) fn new(recipe: &Recipe) -> Self {
        Self { side: recipe.side, layout: recipe.layout, size: recipe.size.into(), texels: Vec::new() }
    }

    /// Metres across a texel.
    fn pitch(&self) -> Vec2 {
        self.side / self.size.as_vec2()
    }

    /// Wraps round the edges, by up to one side.
    fn index(&self, at: IVec2) -> usize {
        let size = self.size.as_ivec2();
        let wrap = |at: i32, side: i32| at + side * (i32::from(at < 0) - i32::from(at >= side));
        (wrap(at.y, size.y) * size.x + wrap(at.x, size.x)) as usize
    }

    pub(crate) fn fill(&mut self, paint: impl Fn(Spot) -> Texel + Sync) {
        let (pitch, side) = (self.pitch(), self.side);
        self.texels =
            each(self.size, |at| paint(Spot { at: (at.as_vec2() + 0.5) * pitch, side, dice: Dice(0) }));
    }

    /// A place at random.
    pub(crate) fn spot(&self, dice: Dice) -> Spot {
        Spot { at: dice.with(u32::MAX).pair() * self.side, side: self.side, dice: Dice(0) }
    }

    pub(crate) fn under(&self, at: Vec2) -> Texel {
        self.texels[self.index((at / self.pitch()).as_ivec2())]
    }

    /// Calls `paint` for each texel within `reach` of `centre`, with its offset from there.
    pub(crate) fn stamp(&mut self, centre: Vec2, reach: Vec2, mut paint: impl FnMut(Vec2, &mut Texel)) {
        let pitch = self.pitch();
        let [low, high] = [centre - reach, centre + reach].map(|corner| (corner / pitch).floor().as_ivec2());
        for at in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y))) {
            let index = self.index(at);
            paint((at.as_vec2() + 0.5) * pitch - centre, &mut self.texels[index]);
        }
    }

    /// Calls `paint` for each texel near a line, with how far along it is from 0 to 1, and its metres to one side.
    pub(crate) fn stroke(
        &mut self,
        [from, to]: [Vec2; 2],
        reach: f32,
        mut paint: impl FnMut(f32, f32, &mut Texel),
    ) {
        let (direction, length) = (to - from).normalize_and_length();
        self.stamp((from + to) / 2.0, (to - from).abs() / 2.0 + reach, |offset, texel| {
            let (along, aside) = (offset.dot(direction) / length + 0.5, offset.perp_dot(direction));
            if (0.0..=1.0).contains(&along) && aside.abs() < reach {
                paint(along, aside, texel);
            }
        });
    }

    /// Darkens what lies lower than the ground within `reach` of it: by half, where it is `depth` lower.
    pub(crate) fn shade_hollows(&mut self, reach: f32, depth: f32) {
        let mut level: Vec<f32> = self.texels.iter().map(|texel| texel.height).collect();
        let steps = (reach / 3.0 / self.pitch()).max(Vec2::ONE);
        // Three taps at each of two spacings make a box of nine.
        for step in [steps.with_y(0.0), steps.with_x(0.0)].into_iter().flat_map(|step| [step, step * 3.0]) {
            let step = step.as_ivec2();
            level = each(self.size, |at| {
                [at - step, at, at + step].map(|at| level[self.index(at)] / 3.0).iter().sum()
            });
        }
        for (texel, level) in self.texels.iter_mut().zip(level) {
            texel.color /= 1.0 + (level - texel.height).max(0.0) / depth;
        }
    }

    /// Scales heights, for things that were piled up at their true size and would be too steep to shade.
    pub(crate) fn flatten(&mut self, scale: f32) {
        self.texels.iter_mut().for_each(|texel| texel.height *= scale);
    }

    pub(crate) fn into_maps(self) -> Maps {
        let texel = |at: IVec2| &self.texels[self.index(at)];
        let bytes = |values: Vec3| (values.extend(1.0) * 255.0 + 0.5).to_array().map(|value| value as u8);
        let to_srgb = |linear: f32| {
            if linear <= 0.003_13 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
        };
        let coded: Vec<f32> = (0..4096).map(|root| to_srgb((root as f32 / 4095.0).powi(2))).collect();
        let color = |at| {
            bytes(texel(at).color.map(|linear| coded[(linear.clamp(0.0, 1.0).sqrt() * 4095.0) as usize]))
        };
        let pitch = self.pitch();
        let normal = |at: IVec2| {
            let rise = |step: IVec2| texel(at + step).height - texel(at - step).height;
            // A normal map's +Y is up the picture.
            let slope = Vec2::new(-rise(IVec2::X), rise(IVec2::Y)) / (2.0 * pitch);
            bytes(slope.clamp_length_max(Self::STEEPEST).extend(1.0).normalize() * 0.5 + 0.5)
        };
        let gloss = |at: IVec2| {
            let four = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| texel(at * 2 + step));
            bytes(
                four.iter().map(|texel| Vec3::new(1.0, texel.roughness, texel.metallic)).sum::<Vec3>() / 4.0,
            )
        };
        [each(self.size, color), each(self.size, normal), each(self.size / 2, gloss)]
    }
}

/// A value for each texel. It has threads of its own, since a caller in a pool may hold a lock that the pool's other
/// work wants.
fn each<T: Clone + Default + Send>(size: UVec2, value: impl Fn(IVec2) -> T + Sync) -> Vec<T> {
    let mut values = vec![T::default(); size.element_product() as usize];
    let threads = std::thread::available_parallelism().map_or(1, |count| count.get().min(16));
    let (width, rows, value) = (size.x as usize, (size.y as usize).div_ceil(threads), &value);
    std::thread::scope(|scope| {
        for (band, values) in values.chunks_mut(width * rows).enumerate() {
            scope.spawn(move || {
                for (y, row) in (band as i32 * rows as i32..).zip(values.chunks_mut(width)) {
                    (0..).zip(row).for_each(|(x, texel)| *texel = value(IVec2::new(x, y)));
                }
            });
        }
    });
    values
}
