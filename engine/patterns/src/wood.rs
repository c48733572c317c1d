//! Boards, each sawn from a log of its own: the grain is where the cut crosses the log's rings.

use glam::{Vec2, Vec3};

use crate::canvas::Texel;
use crate::cells::Piece;
use crate::noise::{Spot, mix, palette, ramp, rgb};
use crate::{Layout, Recipe};

const BOARDS: Layout = Layout::Pieces { count: [1, 16], stagger: 0.375, is_loose: true };

pub const OAK_FLOOR: Recipe = Recipe {
    side: 2.2,
    size: [1024, 2048],
    layout: BOARDS,
    variation: 0.14,
    mean: [0.355, 0.225, 0.119],
    paint: |canvas| canvas.lay(oak),
};
pub const WALNUT: Recipe = Recipe {
    side: 1.8,
    size: [1024, 2048],
    layout: BOARDS,
    variation: 0.1,
    mean: [0.111, 0.062, 0.037],
    paint: |canvas| canvas.lay(walnut),
};
pub const PINE: Recipe = Recipe {
    side: 2.0,
    size: [1024, 2048],
    layout: BOARDS,
    variation: 0.08,
    mean: [0.582, 0.408, 0.225],
    paint: |canvas| canvas.lay(pine),
};
pub const WEATHERED: Recipe = Recipe {
    side: 2.3,
    size: [1024, 2048],
    layout: BOARDS,
    variation: 0.2,
    mean: [0.215, 0.184, 0.148],
    paint: |canvas| canvas.lay(weathered),
};

/// What the saw laid bare at one place.
struct Figure {
    /// How far through its year the ring is, from 0 to 1.
    season: f32,
    /// How plainly the ring shows: less where rings are finer than the texels.
    contrast: f32,
    /// The tone of the last few years' growth, about -1 to 1.
    years: f32,
    /// 1 in a knot, and the stain round it.
    knot: f32,
    halo: f32,
    /// Moved so that streaks bend with the grain.
    along: Spot,
}

impl Figure {
    /// `ring` is the metres that the tree grew in a year, and `knots` the chance of each of four knots.
    fn of(Piece { spot, half, .. }: Piece, ring: f32, knots: f32) -> Self {
        let dice = spot.dice;
        let (mut knot, mut halo, mut swell, mut bend) = (0.0f32, 0.0f32, 0.0, 0.0);
        for (nth, own) in (0..4).map(|nth| (nth, dice.with(20 + nth))).filter(|(_, own)| own.unit(0) < knots)
        {
            let centre = Vec2::new((nth as f32 + own.between(1, 0.2, 0.8)) / 2.0 - 1.0, own.signed(2) * 0.75);
            let (offset, radius) = (spot.at - centre * half, 0.003 + 0.009 * own.unit(3).powi(2));
            let near = 1.0 / (1.0 + (offset / Vec2::new(radius * 6.0, radius * 2.2)).length_squared());
            swell += radius * 1.6 * near;
            bend -= offset.y * near;
            halo = halo.max(near);
            if near > 0.5 {
                let out = (offset / Vec2::new(radius * 1.35, radius)).length() + 0.12 * spot.noise(1, radius);
                knot = ramp(1.1, 0.85, out) * (0.72 + 0.16 * (out * 14.0).cos() + 0.25 * ramp(0.6, 0.9, out));
            }
        }
        let along = spot.moved(Vec2::Y * (bend + 0.006 * spot.fractal(2, [0.6, 0.2], 2)));
        // The pith wanders beside and under the board.
        let aside = spot.at.y + dice.signed(0) * half.y * 1.3 + 0.012 * spot.fractal(3, [0.9, 0.4], 2);
        let under = dice.between(1, 0.035, 0.11)
            + dice.signed(2) * 0.028 * spot.at.x
            + 0.005 * spot.fractal(4, [0.7, 0.15], 3);
        let radius = aside.hypot(under) + swell + 0.0005 * along.mottle(5, [0.06, 0.005], 2);
        let growth = Spot { at: Vec2::new(radius, 0.0), ..spot };
        let ring = ring * dice.between(3, 0.75, 1.3);
        let age = radius / ring + 0.9 * growth.noise(6, ring * 4.5) + 64.0;
        let crowding = aside.abs() / radius / ring;
        let contrast = ramp(520.0, 160.0, crowding) * (0.8 + 0.35 * growth.noise(7, ring * 1.7));
        Self { season: age.fract(), contrast, years: growth.mottle(8, ring * 9.0, 2), knot, halo, along }
    }

    /// 1 in the dark wood that ends a year, which fades in and stops short.
    fn late(&self) -> f32 {
        mix(0.3, ramp(0.3, 0.85, self.season) * ramp(1.0, 0.86, self.season), self.contrast)
    }

    fn stained(&self, color: Vec3, knot: u32) -> Vec3 {
        (color * Vec3::ONE.lerp(Vec3::new(0.72, 0.58, 0.46), self.halo.powi(2)))
            .lerp(rgb(knot), self.knot.min(1.0))
    }
}

/// Eases a board's edges into a joint `gap` wide.
fn jointed(board: Texel, piece: Piece, gap: f32, depth: f32) -> Texel {
    // Texels are longer along the board, so its ends need a wider joint to show.
    let inside = piece.half - piece.spot.at.abs();
    let inset = (inside.x - 0.0005).min(inside.y);
    let joint = Texel::new(board.color * 0.1, -depth, 0.9);
    let eased = Texel { height: board.height - depth * 0.5 * ramp(gap + 0.002, 0.0, inset), ..board };
    eased.mix(joint, ramp(gap / 2.0 + 0.0008, gap / 2.0 - 0.0004, inset))
}

fn oak(piece: Piece) -> Texel {
    let figure = Figure::of(piece, 0.0042, 0.1);
    let (along, late) = (figure.along, figure.late());
    // Oak's pores are open, and crowd into one part of each ring.
    let pores = ramp(0.1, 0.9, along.noise(10, [0.022, 0.0016]) + 1.1 * late - 0.45);
    let streaks = along.mottle(11, [0.55, 0.03], 5);
    let tone =
        0.2 + 0.6 * piece.rank + 0.13 * figure.years + 0.16 * streaks + 0.12 * along.noise(12, [0.5, 0.12]);
    let mut color = palette(&[0x8b6c4d, 0xa0805d, 0xb0926f, 0xbda383], tone);
    color *= Vec3::ONE.lerp(Vec3::new(0.58, 0.49, 0.4), 0.4 * late + 0.55 * pores);
    color *= 1.0 + 0.06 * along.noise(13, [0.012, 0.002]);
    let height = -0.00005 * pores + 0.00025 * piece.spot.noise(14, [0.6, 0.14]);
    let roughness =
        0.4 + 0.14 * pores + 0.04 * piece.spot.mottle(15, [0.3, 0.1], 3) + 0.03 * piece.spot.dice.signed(9);
    jointed(Texel::new(figure.stained(color, 0x43301f), height, roughness), piece, 0.0008, 0.0008)
}

fn walnut(piece: Piece) -> Texel {
    let figure = Figure::of(piece, 0.005, 0.05);
    let along = figure.along;
    let pores = ramp(0.3, 0.9, along.noise(10, [0.012, 0.0013]));
    let tone = 0.35 + 0.3 * piece.rank + 0.24 * figure.years + 0.17 * along.mottle(11, [0.6, 0.035], 5);
    let mut color = palette(&[0x42322a, 0x5b4435, 0x6e5441, 0x84684f], tone);
    color *=
        (1.0 - 0.36 * figure.late()) * (1.0 - 0.25 * pores) * (1.0 + 0.06 * along.noise(12, [0.02, 0.08]));
    Texel::new(figure.stained(color, 0x24170f), -0.00002 * pores, 0.34 + 0.1 * pores + 0.03 * figure.years)
}

fn pine(piece: Piece) -> Texel {
    let figure = Figure::of(piece, 0.0055, 0.5);
    let (along, late) = (figure.along, figure.late());
    let tone = 0.3 + 0.4 * piece.rank + 0.2 * figure.years + 0.14 * along.mottle(11, [0.7, 0.04], 5);
    let early = palette(&[0xc6a578, 0xd5ba90, 0xdfcba6], tone);
    let color = early.lerp(rgb(0xa97c50), 0.75 * late) * (1.0 + 0.05 * along.noise(12, [0.04, 0.0016]));
    let board = Texel::new(figure.stained(color, 0x5e351b), 0.00005 * late, 0.56 - 0.1 * late);
    jointed(board, piece, 0.0012, 0.0016)
}

fn weathered(piece: Piece) -> Texel {
    let figure = Figure::of(piece, 0.0055, 0.3);
    let (spot, along, late) = (piece.spot, figure.along, figure.late());
    let fibres = along.mottle(10, [0.12, 0.005], 3);
    let ends = ramp(0.25, 0.0, piece.half.x - spot.at.x.abs());
    let checks = ramp(0.07, 0.01, along.fractal(11, [1.2, 0.018], 2).abs())
        * ramp(0.2, 0.6, along.noise(12, [0.3, 0.03]) + 0.5 * ends);
    let tone =
        0.3 + 0.4 * piece.rank + 0.1 * figure.years + 0.25 * along.mottle(13, [0.5, 0.07], 5) - 0.1 * ends;
    let color = palette(&[0x5c4e40, 0x7b6f61, 0x918a7f, 0xa6a39b], tone)
        * (1.1 - 0.42 * late)
        * (1.0 + 0.24 * fibres);
    let height = 0.0004 * late + 0.0002 * fibres - 0.0012 * checks + 0.3 * spot.at.y.powi(2);
    let board = Texel::new(figure.stained(color, 0x352c25) * (1.0 - 0.8 * checks), height, 0.85);
    let from_nail = (spot.at.abs() - Vec2::new(piece.half.x - 0.035, piece.half.y * 0.55)).length();
    let rusty = Texel { color: board.color * (1.0 - 0.5 * ramp(0.016, 0.003, from_nail)), ..board };
    let nailed = rusty.mix(Texel::new(rgb(0x30241e), -0.0005, 0.6), ramp(0.0045, 0.003, from_nail));
    jointed(nailed, piece, 0.005, 0.004)
}
