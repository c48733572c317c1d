//! Cloth and hide. They are nearly white, for the material's colour to dye.

use glam::{Vec2, Vec3};

use crate::canvas::Texel;
use crate::noise::{Dice, Spot, mix, ramp};
use crate::{Layout, Recipe};

/// Threads along a side of the square, each way.
const THREADS: u32 = 128;

pub const LINEN: Recipe = Recipe {
    side: 0.2,
    size: [1024; 2],
    layout: Layout::Even { steps: THREADS / 2, dissolve: 0.4 },
    variation: 0.03,
    mean: [0.822, 0.822, 0.822],
    paint: |canvas| canvas.fill(linen),
};

pub const CARPET: Recipe = Recipe {
    side: 0.5,
    size: [1024; 2],
    layout: Layout::RAGGED,
    variation: 0.07,
    mean: [0.718, 0.718, 0.718],
    paint: |canvas| canvas.fill(carpet),
};

pub const LEATHER: Recipe = Recipe {
    side: 0.35,
    size: [1024; 2],
    layout: Layout::SOFT,
    variation: 0.14,
    mean: [0.767, 0.767, 0.767],
    paint: |canvas| canvas.fill(leather),
};

fn linen(spot: Spot) -> Texel {
    let pitch = spot.side / THREADS as f32;
    let place = spot.warped(1, 0.02, 2, pitch * 0.2).at / pitch + THREADS as f32;
    let cell = place.as_uvec2() % THREADS;
    let thread = |axis: usize| {
        // Flax is spun unevenly, so each thread thickens and pales along its length.
        let own = Spot { at: Vec2::X * spot.at[1 - axis], dice: Dice(axis as u32).with(cell[axis]), ..spot };
        let slub = own.fractal(2, 0.04, 3);
        let across = (place[axis].fract() - 0.5) / (0.42 + 0.09 * slub);
        let round = (1.0 - across * across).max(0.0).sqrt();
        let over = ((place[1 - axis] + (cell[axis] as usize + axis) as f32) * std::f32::consts::PI).sin();
        let fibres = spot.noise(3, if axis == 0 { [0.0003, 0.002] } else { [0.002, 0.0003] });
        let tone = (0.8 + 0.13 * slub + 0.05 * own.dice.signed(0) + 0.1 * fibres)
            * (0.68 + 0.24 * round + 0.12 * over);
        (round * (0.7 + 0.3 * over), tone)
    };
    let (warp, weft) = (thread(0), thread(1));
    let (height, tone) = if warp.0 > weft.0 { warp } else { weft };
    Texel::new(Vec3::splat(mix(0.3, tone * 1.12, ramp(0.0, 0.25, height))), height * pitch * 0.3, 0.9)
}

fn carpet(spot: Spot) -> Texel {
    let tuft = spot.warped(1, 0.003, 1, 0.001).grain(2, 0.0042);
    let top = (1.0 - tuft.offset.length_squared() * 1.5).max(0.0) * tuft.dice.between(0, 0.6, 1.0);
    let lie = spot.mottle(3, 0.05, 4);
    let tone =
        (0.45 + 0.5 * top) * tuft.dice.between(1, 0.85, 1.15) * (1.0 + 0.08 * lie + 0.2 * spot.speckle(4));
    Texel::new(Vec3::splat(tone), 0.0013 * top + 0.0005 * lie + 0.0002 * spot.speckle(5), 1.0)
}

fn leather(spot: Spot) -> Texel {
    let skin = spot.warped(1, 0.008, 2, 0.0009);
    let pebble = ramp(0.0, 0.4, skin.grain(2, [0.003, 0.0024]).margin);
    let crease =
        ramp(0.08, 0.0, skin.grain(3, [0.022, 0.008]).margin) * ramp(-0.4, 0.7, spot.noise(4, 0.035));
    let patina = spot.mottle(5, 0.07, 5);
    let tone = (0.66 + 0.2 * pebble + 0.14 * patina) * (1.0 - 0.25 * crease);
    let height = 0.00013 * pebble - 0.0002 * crease + 0.0002 * spot.fractal(6, 0.03, 2);
    Texel::new(Vec3::splat(tone), height, 0.56 - 0.12 * pebble - 0.04 * patina)
}
