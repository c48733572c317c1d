//! Noises on a simplex lattice; mirrors `shaders/planet/noise.glsl`.
//!
//! Each octave halves the lattice. A place is an integer point of the finest and an offset from it, so binary32
//! serves from continents to pebbles. The four lanes of a vector are the corners of the simplex round the place.

use glam::{DVec3, IVec3, UVec4, Vec2, Vec3, Vec3Swizzles, Vec4};

/// A radius is two to this power of the finest lattice's steps.
const FINEST: i32 = 30;

/// A place on the unit sphere, in the lattice's skewed axes.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub cell: IVec3,
    /// From `cell`, in radii.
    pub offset: Vec3,
}

impl Anchor {
    pub fn new(direction: DVec3) -> Self {
        let steps = f64::from(1 << FINEST);
        let skewed = (direction + direction.element_sum() / 3.0) * steps;
        let cell = skewed.as_ivec3();
        Self { cell, offset: ((skewed - cell.as_dvec3()) / steps).as_vec3() }
    }
}

/// The corners round a place, in one octave.
pub(crate) struct Corners {
    /// From each to the place.
    x: Vec4,
    y: Vec4,
    z: Vec4,
    /// Falls to nothing before the corner is left behind.
    nearness: Vec4,
    /// Three random numbers from -1 to 1 for each.
    random: [Vec4; 3],
}

impl Corners {
    #[inline]
    pub(crate) fn new(Anchor { cell, offset }: Anchor, octave: i32, seed: u32) -> Self {
        let shift = FINEST - octave;
        let at = (cell & ((1 << shift) - 1)).as_vec3() / (1 << shift) as f32 + offset * (1 << octave) as f32;
        let low = at.floor();
        let (cell, part) = (((cell >> shift) + low.as_ivec3()).as_uvec3(), at - low);
        let leads = Vec3::from([part.x >= part.y, part.y >= part.z, part.z > part.x].map(f32::from));
        let (second, third) = (leads.min(1.0 - leads.zxy()), leads.max(1.0 - leads.zxy()));
        let steps = [0, 1, 2].map(|axis| Vec4::new(0.0, second[axis], third[axis], 1.0));
        let from_first = part - part.element_sum() / 6.0;
        let [x, y, z] =
            [0, 1, 2].map(|axis| from_first[axis] - steps[axis] + Vec4::new(0.0, 1.0, 2.0, 3.0) / 6.0);

        let mut hash = UVec4::splat(seed.wrapping_add((octave as u32).wrapping_mul(0x68e3_1da4)));
        for (axis, factor) in [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f].into_iter().enumerate() {
            let corners = steps[axis].as_uvec4().wrapping_add(UVec4::splat(cell[axis]));
            hash = hash.wrapping_add(corners.wrapping_mul(UVec4::splat(factor)));
        }
        hash = (hash ^ (hash >> 16u32)).wrapping_mul(UVec4::splat(0x7feb_352d));
        hash = (hash ^ (hash >> 15u32)).wrapping_mul(UVec4::splat(0x846c_a68b));
        hash ^= hash >> 16u32;
        let random = [2u32, 12, 22].map(|bits| ((hash >> bits) & 1023).as_ivec4().as_vec4() / 511.5 - 1.0);
        Self { x, y, z, nearness: (0.5 - x * x - y * y - z * z).max(Vec4::ZERO), random }
    }

    /// The sum of each corner's offset times its weight.
    #[inline]
    fn toward(&self, weights: Vec4) -> Vec3 {
        Vec3::new(self.x.dot(weights), self.y.dot(weights), self.z.dot(weights))
    }

    /// Gradient noise within about ±1 in `w`, with its slope before it; and two more such noises.
    #[inline]
    pub(crate) fn swell(&self) -> (Vec4, Vec2) {
        let Self { x, y, z, nearness, random: [a, b, c] } = *self;
        let (squared, ramp) = (nearness * nearness * 40.0, a * x + b * y + c * z);
        let cubed = squared * nearness;
        let slope = Vec3::new(cubed.dot(a), cubed.dot(b), cubed.dot(c)) - self.toward(6.0 * squared * ramp);
        let others = Vec2::new(cubed.dot(b * x - c * y + a * z), cubed.dot(c * x + a * y - b * z));
        (slope.extend(cubed.dot(ramp)), others)
    }

    /// Folds that are crossed by going `across`: their slope and height, and a slope that is smooth at their creases.
    /// Laid down a hillside, they are its gullies.
    #[inline]
    pub(crate) fn gullies(&self, across: Vec3) -> (Vec4, Vec3) {
        let phase = self.x * across.x + self.y * across.y + self.z * across.z + 0.15 * self.random[0];
        let saw = (phase - phase.floor()) * 2.0 - 1.0;
        let (stripes, weights) = (2.0 * saw.abs() - 1.0, self.nearness * self.nearness);
        let total = weights.element_sum();
        let value = weights.dot(stripes) / total;
        let between = self.toward(4.0 * self.nearness * (stripes - value));
        let slope = |rise: Vec4| (across * weights.dot(rise) - between) / total;
        (slope(4.0 * saw.signum()).extend(value), slope(20.0 * saw * (1.0 - saw.abs())))
    }

    /// Bowls with raised rims round about `share` of the corners, in steps of the lattice, and their slope.
    #[inline]
    pub(crate) fn craters(&self, share: f32) -> Vec4 {
        let [a, b, c] = self.random;
        let (x, y, z) = (self.x + 0.1 * b, self.y + 0.1 * c, self.z + 0.1 * b * c);
        let depth = ((2.0 * share - 1.0 - a) * 0.6).clamp(Vec4::ZERO, Vec4::ONE);
        let width = 0.4 + 0.14 * c;
        let out = (x * x + y * y + z * z) / (width * width);
        let (bowl, apron) = ((1.0 - out * 2.5).max(Vec4::ZERO), (1.0 - out).max(Vec4::ZERO));
        let height = apron * apron * apron - bowl * (1.9 - 0.35 * bowl);
        let wall = Vec4::select(bowl.cmpgt(Vec4::ZERO), 4.75 - 1.75 * bowl, Vec4::ZERO);
        let rise = (wall - 3.0 * apron * apron) * 2.0 * depth / width;
        Vec4::new(x.dot(rise), y.dot(rise), z.dot(rise), height.dot(depth * width))
    }
}
