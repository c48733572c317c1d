//! Noises that are measured in metres and repeat with the square.

use glam::{IVec2, Vec2, Vec3};

/// A seed, from which any number of independent values can be drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dice(pub u32);

impl Dice {
    pub(crate) fn with(self, salt: u32) -> Self {
        let mut bits = (self.0 ^ salt.wrapping_mul(0x9e37_79b9)).wrapping_add(0x7f4a_7c15);
        bits = (bits ^ bits >> 16).wrapping_mul(0x21f0_aaad);
        bits = (bits ^ bits >> 15).wrapping_mul(0x735a_2d97);
        Self(bits ^ bits >> 15)
    }

    pub(crate) fn at(self, cell: IVec2) -> Self {
        self.with((cell.x + (cell.y << 14)).cast_unsigned())
    }

    /// The `nth` value, from 0 to 1.
    pub(crate) fn unit(self, nth: u32) -> f32 {
        self.with(nth).pair().x
    }

    /// The `nth` value, from -1 to 1.
    pub(crate) fn signed(self, nth: u32) -> f32 {
        self.unit(nth) * 2.0 - 1.0
    }

    pub(crate) fn between(self, nth: u32, low: f32, high: f32) -> f32 {
        mix(low, high, self.unit(nth))
    }

    pub(crate) fn direction(self, nth: u32) -> Vec2 {
        Vec2::from_angle(self.unit(nth) * std::f32::consts::TAU)
    }

    pub(crate) fn pair(self) -> Vec2 {
        Vec2::new((self.0 >> 16) as f32, (self.0 & 0xffff) as f32) / 65536.0
    }
}

/// The metres across a noise's features: one number, or one for each axis.
pub(crate) trait Size: Copy {
    fn metres(self) -> Vec2;
}

impl Size for f32 {
    fn metres(self) -> Vec2 {
        Vec2::splat(self)
    }
}

impl Size for [f32; 2] {
    fn metres(self) -> Vec2 {
        self.into()
    }
}

/// A place on the square.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    /// In metres.
    pub at: Vec2,
    pub side: f32,
    pub dice: Dice,
}

/// The nearest of a scatter of points.
pub(crate) struct Grain {
    pub dice: Dice,
    /// From the point, in grains.
    pub offset: Vec2,
    /// About how far it is to the next grain's edge, in grains.
    pub margin: f32,
}

impl Spot {
    pub(crate) fn moved(self, by: Vec2) -> Self {
        Self { at: self.at + by, ..self }
    }

    /// Pushed about by up to `reach` metres.
    pub(crate) fn warped(self, salt: u32, size: impl Size, octaves: u32, reach: f32) -> Self {
        self.moved(
            Vec2::new(self.fractal(salt, size, octaves), self.fractal(salt + 64, size, octaves)) * reach,
        )
    }

    /// The cell of a lattice that fits the square, the place in that cell, and the cells along each side.
    fn lattice(self, dice: Dice, size: Vec2) -> (IVec2, Vec2, IVec2) {
        let count = (self.side / size + 0.5).as_ivec2().max(IVec2::ONE);
        // Each lattice starts somewhere else, so that their lines do not add up.
        let within = self.at / self.side + dice.pair() + 4.0;
        let place = (within - within.as_ivec2().as_vec2()) * count.as_vec2();
        let cell = place.as_ivec2().min(count - 1);
        (cell, place - cell.as_vec2(), count)
    }

    /// Gradient noise, mostly between -1 and 1.
    pub(crate) fn noise(self, salt: u32, size: impl Size) -> f32 {
        let dice = self.dice.with(salt);
        let (low, part, count) = self.lattice(dice, size.metres());
        let high = IVec2::select((low + 1).cmpeq(count), IVec2::ZERO, low + 1);
        let slope = |x, y, from: Vec2| (dice.at(IVec2::new(x, y)).pair() - 0.5).dot(part - from);
        let ease = part * part * part * (part * (part * 6.0 - 15.0) + 10.0);
        let above = mix(slope(low.x, low.y, Vec2::ZERO), slope(high.x, low.y, Vec2::X), ease.x);
        let below = mix(slope(low.x, high.y, Vec2::Y), slope(high.x, high.y, Vec2::ONE), ease.x);
        mix(above, below, ease.y) * 3.6
    }

    /// Octaves of noise, each `gain` times as strong as the last. About as wide in range as one.
    pub(crate) fn octaves(self, salt: u32, size: impl Size, octaves: u32, gain: f32) -> f32 {
        let (mut sum, mut power, mut weight, mut size) = (0.0, 0.0, 1.0, size.metres());
        for octave in 0..octaves {
            sum += weight * self.noise(salt + (octave << 8), size.to_array());
            power += weight * weight;
            weight *= gain;
            size *= 0.47;
        }
        sum / f32::sqrt(power)
    }

    /// Smooth, like hills.
    pub(crate) fn fractal(self, salt: u32, size: impl Size, octaves: u32) -> f32 {
        self.octaves(salt, size, octaves, 0.5)
    }

    /// With nearly as much fine detail as coarse, like stains.
    pub(crate) fn mottle(self, salt: u32, size: impl Size, octaves: u32) -> f32 {
        self.octaves(salt, size, octaves, 0.78)
    }

    /// From -1 to 1, and unrelated from one texel to the next.
    pub(crate) fn speckle(self, salt: u32) -> f32 {
        let pair = self.dice.with(self.at.x.to_bits()).with(self.at.y.to_bits() ^ salt).pair();
        pair.x - pair.y
    }

    /// Calls `visit` with the dice of each of the nine nearest of a scatter of points, and the way from it to here.
    fn among(self, salt: u32, size: impl Size, mut visit: impl FnMut(Dice, Vec2)) {
        let dice = self.dice.with(salt);
        let (cell, part, count) = self.lattice(dice, size.metres());
        let before = IVec2::select(cell.cmpeq(IVec2::ZERO), count, cell) - 1;
        let after = IVec2::select((cell + 1).cmpeq(count), IVec2::ZERO, cell + 1);
        for (y, down) in [(before.y, -1.0), (cell.y, 0.0), (after.y, 1.0)] {
            for (x, across) in [(before.x, -1.0), (cell.x, 0.0), (after.x, 1.0)] {
                let own = dice.at(IVec2::new(x, y));
                visit(own, part - Vec2::new(across, down) - own.pair());
            }
        }
    }

    /// Worley's cells.
    pub(crate) fn grain(self, salt: u32, size: impl Size) -> Grain {
        let (mut nearest, mut distances) = ((self.dice, Vec2::ZERO), [f32::MAX; 2]);
        self.among(salt, size, |own, offset| {
            let distance = offset.length_squared();
            if distance < distances[0] {
                nearest = (own, offset);
            }
            distances = [distances[0].min(distance), distances[1].min(distances[0].max(distance))];
        });
        Grain { dice: nearest.0, offset: nearest.1, margin: distances[1].sqrt() - distances[0].sqrt() }
    }

    /// The height, about -0.5 to 0.5, of a heap of lopsided pyramids: flat faces and sharp edges, as in broken stone.
    pub(crate) fn facets(self, salt: u32, size: impl Size) -> f32 {
        let mut height = -0.5f32;
        self.among(salt, size, |own, offset| {
            let (turn, lean) = (own.with(1).pair() - 0.5, own.with(2).pair() - 0.5);
            let local = turn.normalize_or(Vec2::X).rotate(offset);
            let down = (local.abs() * 1.25 + local * lean * 1.5).max_element();
            // It sinks away before it could reach a cell that does not visit it.
            let rim = 2.5 - 3.0 * offset.length();
            height = height.max((0.45 - down).min(rim).min(0.22 + 0.5 * lean.dot(offset) + 0.2 * turn.x));
        });
        height
    }

    /// From 1 in the middle of a dot to 0 outside it. `share` of the cells have one, most of them small.
    pub(crate) fn dots(self, salt: u32, size: impl Size, share: f32) -> f32 {
        let dice = self.dice.with(salt);
        let (cell, part, _) = self.lattice(dice, size.metres());
        let own = dice.at(cell);
        if own.unit(0) > share {
            return 0.0;
        }
        let radius = 0.06 + 0.24 * own.unit(1).powi(3);
        ramp(radius, radius * 0.4, part.distance(radius + own.pair() * (1.0 - 2.0 * radius)))
    }
}

pub(crate) fn mix(from: f32, to: f32, part: f32) -> f32 {
    from + (to - from) * part
}

/// Eases from 0 at `from` to 1 at `to`, which may be the lesser.
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

/// A colour written as sRGB's `0xRRGGBB`, in linear light.
pub(crate) fn rgb(code: u32) -> Vec3 {
    let coded = Vec3::new((code >> 16) as f32, (code >> 8 & 255) as f32, (code & 255) as f32) / 255.0;
    coded * (coded * (coded * 0.3053 + 0.6822) + 0.0125)
}

/// The colour `part` of the way along a list.
pub(crate) fn palette(codes: &[u32], part: f32) -> Vec3 {
    let place = part.clamp(0.0, 0.9999) * (codes.len() - 1) as f32;
    let first = place as usize;
    rgb(codes[first]).lerp(rgb(codes[first + 1]), place - first as f32)
}
