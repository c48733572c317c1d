//! Stone that has been cut: polished, coursed or set in a street.

use glam::{Vec2, Vec3};

use crate::canvas::Texel;
use crate::cells::Piece;
use crate::masonry::mortar;
use crate::noise::{Spot, palette, ramp, rgb};
use crate::{Layout, Recipe};

pub const MARBLE: Recipe = Recipe {
    side: 2.4,
    size: [2048, 1024],
    layout: Layout::Pieces { count: [4, 4], stagger: 0.0, is_loose: false },
    variation: 0.03,
    mean: [0.725, 0.717, 0.701],
    paint: |canvas| canvas.lay(marble),
};

pub const GRANITE: Recipe = Recipe {
    side: 0.6,
    size: [1024; 2],
    layout: Layout::RAGGED,
    variation: 0.06,
    mean: [0.38, 0.35, 0.322],
    paint: |canvas| canvas.fill(granite),
};

pub const WALL: Recipe = Recipe {
    side: 2.1,
    size: [1024, 2048],
    layout: Layout::Pieces { count: [3, 8], stagger: 0.375, is_loose: true },
    variation: 0.08,
    mean: [0.299, 0.261, 0.199],
    paint: |canvas| {
        canvas.lay(rubble);
        canvas.shade_hollows(0.014, 0.006);
    },
};

pub const COBBLES: Recipe = Recipe {
    side: 1.3,
    size: [1024; 2],
    layout: Layout::Pieces { count: [4, 10], stagger: 0.4, is_loose: true },
    variation: 0.14,
    mean: [0.143, 0.135, 0.124],
    paint: |canvas| {
        canvas.lay(sett);
        canvas.shade_hollows(0.014, 0.005);
    },
};

fn marble(piece: Piece) -> Texel {
    let dice = piece.spot.dice;
    let turned = Vec2::from_angle(dice.between(0, 0.4, 1.1)).rotate(piece.spot.at);
    let spot = Spot { at: turned, ..piece.spot };
    // Veins are old cracks, folded and filled.
    let folded = spot.moved(Vec2::Y * 0.05 * spot.octaves(1, 0.35, 7, 0.56));
    let main = folded.grain(2, [1.2, 0.3]).margin;
    let width = ramp(-0.6, 1.0, spot.fractal(3, 0.3, 3));
    let vein = ramp(0.008 + 0.05 * width * width, 0.0, main) * (0.15 + 0.6 * width);
    let hairs = ramp(0.06, 0.0, folded.grain(4, [0.24, 0.09]).margin) * ramp(-0.2, 0.9, spot.noise(5, 0.2));
    let clouds = folded.mottle(6, [0.3, 0.13], 6);
    let bleed = ramp(0.35, 0.0, main) * width * ramp(-0.8, 0.8, clouds);
    let ground = palette(&[0xc9cacb, 0xe0dfdd, 0xe9e7e3], 0.55 + 0.2 * dice.signed(1) - 0.35 * clouds);
    let color =
        ground.lerp(rgb(0x6f7277), (vein * (1.0 + 0.4 * clouds) + 0.33 * hairs + 0.3 * bleed).min(0.9));
    let slab = Texel::new(color, 0.0012 * piece.spot.at.dot(dice.pair() - 0.5), 0.1 + 0.08 * vein);
    slab.mix(Texel::new(rgb(0x9a9791), -0.0003, 0.8), ramp(0.0018, 0.0006, piece.inset(0.0)))
}

fn granite(spot: Spot) -> Texel {
    let ragged = spot.warped(1, 0.004, 2, 0.0013);
    let (large, small) = (ragged.grain(2, 0.0065), ragged.grain(3, 0.0026));
    let feldspar = palette(&[0x77777a, 0x9c9a98, 0xc6c1ba, 0xd3ccc3, 0xbfa898], large.dice.unit(0));
    let is_mica = small.dice.unit(0) < 0.17 + 0.2 * spot.fractal(4, 0.02, 2);
    let color = if is_mica {
        rgb(0x232325) * small.dice.between(1, 0.7, 3.0)
    } else {
        feldspar * small.dice.between(1, 0.8, 1.1)
    };
    Texel::new(color * (1.0 + 0.12 * spot.speckle(5)), 0.0, if is_mica { 0.26 } else { 0.16 })
}

fn rubble(course: Piece) -> Texel {
    let dice = course.spot.dice;
    let mut piece = course;
    // The cuts inside a course may lean and wander; its outline may not.
    let free = ramp(0.0, 0.05, course.inset(0.0));
    piece.spot.at +=
        free * Vec2::new(0.16 * dice.signed(2) * course.spot.at.y, 0.012 * course.spot.noise(20, 0.3));
    if dice.unit(0) < 0.9 {
        piece = piece.cut(0, dice.between(1, 0.28, 0.72));
    }
    if piece.spot.dice.unit(3) < 0.6 {
        piece = piece.cut(1, piece.spot.dice.between(4, 0.33, 0.67));
    }
    if piece.half.x > piece.half.y * 2.6 && piece.spot.dice.unit(5) < 0.6 {
        piece = piece.cut(0, piece.spot.dice.between(6, 0.35, 0.65));
    }
    let (spot, dice) = (piece.spot, piece.spot.dice);
    let corner = dice.between(10 + spot.at.is_negative_bitmask(), 0.012, 0.045);
    let inset = piece.inset(corner) - 0.008 + 0.0045 * spot.octaves(1, 0.11, 4, 0.55).min(0.9);
    let rough = spot.warped(2, 0.03, 2, 0.003);
    let face = 0.013 * rough.facets(3, [0.13, 0.08]) + 0.0035 * rough.facets(4, [0.04, 0.028]);
    let grit = spot.mottle(5, 0.012, 3);
    let stains = spot.mottle(6, [0.16, 0.07], 6);
    let color = palette(&[0x77726a, 0x948c7e, 0xa59b88, 0xafa38b, 0x988871], piece.rank + 0.16 * stains);
    let color =
        color * (1.0 + 0.2 * spot.mottle(7, 0.06, 4) + 0.14 * grit + 0.12 * spot.speckle(8) + 14.0 * face);
    let height = face + 0.0006 * grit + 0.04 * spot.at.dot(dice.pair() - 0.5)
        - 0.011 * (1.0 - inset / 0.022).max(0.0).powi(2);
    mortar(spot, 0x9a9283, -0.013).mix(Texel::new(color, height, 0.88), ramp(-0.0012, 0.0012, inset))
}

fn sett(pair: Piece) -> Texel {
    let piece = pair.cut(0, pair.spot.dice.between(0, 0.36, 0.64));
    let (spot, dice) = (piece.spot, piece.spot.dice);
    let corner = dice.between(10 + spot.at.is_negative_bitmask(), 0.014, 0.034);
    let inset = piece.inset(corner) - 0.007 + 0.003 * spot.fractal(1, 0.07, 4).min(1.0);
    let worn = ramp(0.0, 0.03, inset);
    let grit = spot.mottle(2, 0.007, 3);
    let color =
        palette(&[0x5e5e5f, 0x706f6d, 0x85817b, 0x7a736b], piece.rank + 0.12 * spot.mottle(3, 0.07, 4));
    let color = color * (0.8 + 0.25 * worn) * (1.0 + 0.22 * grit + 0.25 * spot.speckle(4));
    let dome =
        -0.003 * (spot.at / piece.half).length_squared() - 0.007 * (1.0 - inset / 0.016).max(0.0).powi(2);
    let face = 0.003 * spot.facets(6, 0.04) + 0.001 * spot.fractal(7, 0.035, 3);
    let stone = Texel::new(
        color,
        dome + face + 0.0002 * grit + 0.08 * spot.at.dot(dice.pair() - 0.5),
        0.8 - 0.25 * worn,
    );
    let mut joint = mortar(spot, 0x5d5549, -0.013);
    joint.color *= Vec3::ONE.lerp(Vec3::new(0.6, 0.85, 0.4), ramp(0.1, 0.7, spot.mottle(8, 0.06, 3)));
    joint.mix(stone, ramp(-0.001, 0.001, inset))
}
