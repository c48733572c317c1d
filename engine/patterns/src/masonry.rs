//! Bricks and tiles, in mortar or grout.

use glam::{Vec2, Vec3};

use crate::canvas::Texel;
use crate::cells::Piece;
use crate::noise::{Spot, mix, palette, ramp, rgb};
use crate::{Layout, Recipe};

const RUNNING_BOND: Layout = Layout::Pieces { count: [4, 12], stagger: 0.5, is_loose: false };

pub const BRICK: Recipe = Recipe {
    side: 0.9,
    size: [1024; 2],
    layout: RUNNING_BOND,
    variation: 0.18,
    mean: [0.26, 0.137, 0.096],
    paint: |canvas| {
        canvas.lay(brick);
        canvas.shade_hollows(0.005, 0.0022);
    },
};

pub const PAINTED_BRICK: Recipe = Recipe {
    variation: 0.025,
    mean: [0.908, 0.908, 0.908],
    paint: |canvas| {
        canvas.lay(|piece| {
            let paint = 0.94 + 0.02 * piece.spot.mottle(30, 0.05, 3);
            Texel::new(Vec3::splat(paint), brick(piece).height * 0.8, 0.6)
        });
        canvas.shade_hollows(0.006, 0.004);
    },
    ..BRICK
};

pub const SQUARE_TILES: Recipe = Recipe {
    side: 0.6,
    size: [1024; 2],
    layout: Layout::Pieces { count: [4, 4], stagger: 0.0, is_loose: false },
    variation: 0.025,
    mean: [0.953, 0.953, 0.953],
    paint: |canvas| canvas.lay(|piece| glazed(piece, Vec3::splat(0.97), 0.0, Vec3::splat(0.42))),
};

pub const METRO_TILES: Recipe = Recipe {
    side: 0.6,
    size: [1024; 2],
    layout: Layout::Pieces { count: [4, 8], stagger: 0.5, is_loose: false },
    variation: 0.03,
    mean: [0.894, 0.894, 0.894],
    paint: |canvas| canvas.lay(|piece| glazed(piece, Vec3::splat(0.97), 0.35, Vec3::splat(0.25))),
};

pub const GREEN_TILES: Recipe = Recipe {
    variation: 0.22,
    mean: [0.065, 0.12, 0.089],
    paint: |canvas| {
        canvas.lay(|piece| glazed(piece, palette(&[0x3c5f52, 0x4d7563], piece.rank), 1.0, rgb(0xb9b4a6)))
    },
    ..METRO_TILES
};

pub const TERRACOTTA: Recipe = Recipe {
    side: 1.2,
    size: [1024; 2],
    layout: Layout::Pieces { count: [5, 5], stagger: 0.0, is_loose: false },
    variation: 0.12,
    mean: [0.347, 0.164, 0.097],
    paint: |canvas| {
        canvas.lay(terracotta);
        canvas.shade_hollows(0.005, 0.003);
    },
};

/// Sand and cement. It has no large features, since its two halves come from different pieces.
pub(crate) fn mortar(spot: Spot, color: u32, height: f32) -> Texel {
    let lumps = spot.mottle(40, 0.012, 3);
    let tone = 1.0 + 0.1 * lumps + 0.2 * spot.speckle(41);
    Texel::new(rgb(color) * tone, height + 0.0004 * lumps + 0.00018 * spot.speckle(42), 0.95)
}

fn brick(mut piece: Piece) -> Texel {
    let (spot, dice) = (piece.spot, piece.spot.dice);
    // No brick is laid quite true.
    piece.spot.at +=
        Vec2::new(dice.signed(0) * 0.0012, dice.signed(1) * 0.0006 + dice.signed(2) * 0.008 * spot.at.x);
    let chips = ramp(0.35, 1.1, spot.fractal(1, 0.022, 3));
    let inset = piece.inset(0.009) - 0.0046 + 0.0007 * spot.mottle(2, 0.03, 4) - 0.003 * chips;

    let clouds = spot.mottle(3, [0.11, 0.06], 6);
    let mut color = palette(
        &[0x64483f, 0x7b4f41, 0x885746, 0x905e4b, 0x976852, 0xa07860],
        0.05 + 0.9 * piece.rank + 0.13 * clouds,
    );
    // The kiln's flame darkens one end of some.
    let flash =
        ramp(0.2, 1.3, dice.signed(3) * spot.at.x / piece.half.x + 0.45 * clouds + 0.3 * dice.signed(4));
    color = color.lerp(rgb(0x4c3834), 0.6 * flash);
    let bloom =
        ramp(0.25, 1.2, spot.mottle(4, 0.05, 5) + 0.35 * dice.signed(5) + 0.35 * ramp(0.008, 0.0, inset));
    color = color.lerp(rgb(0xbfa996), 0.33 * bloom) * (1.0 + 0.2 * spot.mottle(13, 0.03, 3));
    let torn = spot.warped(5, 0.006, 1, 0.0016);
    let pits = torn.dots(6, [0.016, 0.009], 0.3);
    let creases =
        ramp(0.07, 0.0, torn.fractal(7, [0.08, 0.022], 2).abs()) * ramp(0.2, 0.7, spot.noise(8, 0.04));
    let sand = spot.mottle(9, 0.004, 2);
    color *= (1.0 + 0.13 * sand + 0.14 * spot.speckle(10)) * (1.0 - 0.35 * pits.max(creases));
    color = color.lerp(rgb(0xd2bb9c), 0.7 * spot.dots(11, 0.008, 0.1));

    let face =
        0.0007 * dice.signed(6) + 0.012 * dice.signed(7) * spot.at.x + 0.0006 * spot.fractal(12, 0.035, 4);
    let height =
        face + 0.00016 * sand - 0.0011 * pits - 0.0006 * creases - 0.0025 * ramp(0.004, -0.001, inset);
    let bed = mortar(spot, 0xaba293, -0.0042 + 0.001 * ramp(-0.005, 0.0, inset));
    bed.mix(Texel::new(color, height, 0.88 - 0.15 * flash), ramp(-0.0006, 0.0006, inset))
}

/// The glaze of a `handmade` tile ripples and pools.
fn glazed(piece: Piece, glaze: Vec3, handmade: f32, grout: Vec3) -> Texel {
    let (spot, dice) = (piece.spot, piece.spot.dice);
    let inset = piece.inset(0.004) - 0.0014 + handmade * 0.0003 * spot.noise(1, 0.04);
    let ripple = spot.fractal(2, 0.05, 2);
    let lean = spot.at.dot(Vec2::new(dice.signed(0), dice.signed(1))) * mix(0.005, 0.012, handmade);
    let rim = 1.0 - (inset / mix(0.004, 0.007, handmade)).clamp(0.0, 1.0);
    let height = lean + mix(0.00008, 0.0003, handmade) * ripple - 0.0011 * rim * rim;
    let pooled = handmade.powi(2)
        * (0.35 + 0.25 * spot.mottle(3, [0.08, 0.04], 4) - 0.15 * ripple)
        * (1.0 - rim * rim);
    let tile = Texel::new(glaze * (1.0 - pooled), height, 0.09 + 0.02 * spot.mottle(4, 0.05, 3));
    let joint = Texel::new(grout * (1.0 + 0.2 * spot.speckle(5)), -0.0013 + 0.00006 * spot.speckle(6), 0.9);
    joint.mix(tile, ramp(-0.0003, 0.0003, inset))
}

fn terracotta(piece: Piece) -> Texel {
    let (spot, dice) = (piece.spot, piece.spot.dice);
    let inset = piece.inset(0.012) - 0.0042 + 0.0009 * spot.fractal(1, 0.07, 4);
    let clouds = spot.warped(2, 0.15, 2, 0.03).mottle(3, [0.22, 0.12], 7);
    let edge = ramp(0.05, 0.0, inset);
    let tone = 0.22 + 0.56 * piece.rank + 0.27 * clouds - 0.13 * edge;
    let pits = spot.warped(4, 0.006, 1, 0.0015).dots(5, 0.014, 0.16);
    let color = palette(&[0x835543, 0x9b684f, 0xab785c, 0xba9274], tone)
        * (1.0 + 0.08 * spot.speckle(6))
        * (1.0 - 0.4 * pits);
    let color = color.lerp(rgb(0xdcc5a5), 0.6 * spot.dots(7, 0.011, 0.07));
    let lean = 0.006 * spot.at.dot(Vec2::new(dice.signed(0), dice.signed(1)));
    let height =
        lean + 0.0005 * spot.fractal(8, 0.08, 5) - 0.0005 * pits - 0.0018 * ramp(0.007, -0.002, inset);
    let tile = Texel::new(color, height, 0.52 + 0.08 * clouds + 0.14 * edge + 0.3 * pits);
    mortar(spot, 0xa39884, -0.0026).mix(tile, ramp(-0.0007, 0.0007, inset))
}
