//! What covers the land.

use glam::{Vec2, Vec3};

use crate::canvas::{Canvas, Texel};
use crate::noise::{Dice, Spot, mix, palette, ramp, rgb};
use crate::{Layout, Recipe};

pub const GRASS: Recipe = Recipe {
    side: 1.6,
    size: [1024; 2],
    layout: Layout::RAGGED,
    variation: 0.32,
    mean: [0.112, 0.145, 0.046],
    paint: grass,
};
pub const EARTH: Recipe = Recipe {
    side: 2.0,
    size: [1024; 2],
    layout: Layout::RAGGED,
    variation: 0.28,
    mean: [0.155, 0.113, 0.074],
    paint: earth,
};
pub const GRAVEL: Recipe = Recipe {
    side: 1.2,
    size: [1024; 2],
    layout: Layout::RAGGED,
    variation: 0.15,
    mean: [0.267, 0.236, 0.193],
    paint: gravel,
};

pub const ROCK: Recipe = Recipe {
    side: 3.0,
    size: [1024; 2],
    layout: Layout::RAGGED,
    variation: 0.2,
    mean: [0.223, 0.205, 0.175],
    paint: |canvas| {
        canvas.fill(rock);
        canvas.shade_hollows(0.05, 0.025);
    },
};

pub const SAND: Recipe = Recipe {
    side: 2.0,
    size: [1024; 2],
    layout: Layout::SOFT,
    variation: 0.1,
    mean: [0.54, 0.42, 0.262],
    paint: |canvas| canvas.fill(sand),
};
pub const SNOW: Recipe = Recipe {
    side: 3.0,
    size: [1024; 2],
    layout: Layout::SOFT,
    variation: 0.02,
    mean: [0.831, 0.85, 0.883],
    paint: |canvas| canvas.fill(snow),
};

fn grass(canvas: &mut Canvas) {
    canvas.fill(|spot| Texel::new(rgb(0x353019) * (1.0 + 0.5 * spot.mottle(1, 0.01, 2)), 0.0, 1.0));
    // Last year's straw lies flat, and the tufts grow through it.
    for dice in (0..9000).map(|nth| Dice(1).with(nth)) {
        let color = palette(&[0x5d5230, 0x958456], dice.unit(0));
        let reach = dice.direction(1) * dice.between(2, 0.03, 0.08);
        blade(canvas, canvas.spot(dice).at, reach, dice.between(3, 0.002, 0.014), color, dice);
    }
    for tuft in (0..7500).map(|nth| Dice(2).with(nth)) {
        let root = canvas.spot(tuft);
        let (vigour, dryness) = (0.8 * root.mottle(2, 0.13, 3), root.mottle(3, 0.2, 3));
        let lean = Vec2::new(root.noise(4, 0.3), root.noise(5, 0.3));
        let size = (1.0 + 0.4 * vigour) * tuft.between(0, 0.7, 1.25);
        for dice in (0..(8.0 + 5.0 * vigour) as u32).map(|nth| tuft.with(10 + nth)) {
            let tone = 0.4 + 0.2 * dryness + 0.16 * tuft.signed(1) + 0.2 * dice.signed(0);
            let green = palette(&[0x4a6338, 0x5f7642, 0x78894e, 0x9a9b63], tone);
            let color = if dice.unit(1) < 0.06 + 0.08 * dryness { rgb(0xb3a571) } else { green };
            let reach = (dice.direction(2) + lean * 0.8) * dice.between(3, 0.02, 0.06) * size;
            let from = root.at + (dice.pair() - 0.5) * 0.018;
            blade(canvas, from, reach, dice.between(4, 0.025, 0.06) * size, color, dice);
        }
    }
    canvas.shade_hollows(0.012, 0.022);
    canvas.flatten(0.06);
}

/// A leaf of grass that arches from `root` to a height of `rise`, seen from above.
fn blade(canvas: &mut Canvas, root: Vec2, reach: Vec2, rise: f32, color: Vec3, dice: Dice) {
    let (half_width, curl) = (dice.between(20, 0.001, 0.0019), dice.signed(21) * 0.006);
    canvas.stroke([root, root + reach], half_width + curl.abs() + 0.001, |along, aside, texel| {
        let aside = aside - curl * 4.0 * along * (1.0 - along);
        let cover = ((half_width * (1.0 - along.powi(3)) - aside.abs()) / 0.0015 + 0.5).min(1.0);
        let height = rise * along * (2.0 - along);
        if cover > 0.0 && height > texel.height {
            *texel = texel.mix(Texel::new(color * mix(0.65, 1.15, along), height, 0.75), cover);
        }
    });
}

fn earth(canvas: &mut Canvas) {
    canvas.fill(|spot| {
        let crumbs = spot.warped(1, 0.02, 2, 0.006);
        let loose = ramp(-0.5, 0.6, spot.mottle(2, 0.3, 4));
        let clod = |salt, size: f32| size * (0.5 - crumbs.grain(salt, size).offset.length_squared());
        let (lumps, grit) = (0.14 * clod(3, 0.04) + 0.2 * clod(4, 0.013), spot.mottle(5, 0.008, 2));
        let tone = 0.55 + 0.24 * spot.mottle(6, 0.4, 7) - 0.15 * loose + 30.0 * lumps * loose;
        let color =
            palette(&[0x524538, 0x6e5e4c, 0x8a7963], tone) * (1.0 + 0.16 * grit + 0.2 * spot.speckle(7));
        Texel::new(color, 0.008 * spot.fractal(8, 0.22, 4) + lumps * (0.25 + loose) + 0.0006 * grit, 0.95)
    });
    for dice in (0..5200).map(|nth| Dice(3).with(nth)) {
        let spot = canvas.spot(dice);
        if dice.unit(0) < 0.5 + 0.7 * spot.fractal(9, 0.35, 2) {
            let color = palette(&[0x5f5345, 0x7f705b, 0x8b8376, 0xa69a86], dice.unit(1));
            let radius = 0.003 + 0.005 * dice.unit(2) + 0.022 * dice.unit(3).powi(24);
            pebble(canvas, spot, radius, canvas.under(spot.at).height - 0.1 * radius, color, dice);
        }
    }
    canvas.shade_hollows(0.012, 0.004);
}

fn gravel(canvas: &mut Canvas) {
    canvas.fill(|spot| Texel::new(rgb(0x776d5e) * (1.0 + 0.4 * spot.speckle(1)), 0.0, 1.0));
    for dice in (0..22_000).map(|nth| Dice(4).with(nth)) {
        let color = palette(&[0x737170, 0x8e8982, 0xa39b8e, 0xab9b83, 0xb3aa9c, 0xc2bbb0], dice.unit(0));
        let radius = 0.004 + 0.009 * dice.unit(1).powi(2);
        pebble(canvas, canvas.spot(dice), radius, 0.011 * dice.unit(2), color, dice);
    }
    canvas.shade_hollows(0.01, 0.0028);
    canvas.flatten(0.65);
}

/// A small stone with a few broken sides, whose widest part is at `level`.
fn pebble(canvas: &mut Canvas, spot: Spot, radius: f32, level: f32, color: Vec3, dice: Dice) {
    let (turn, squash) = (dice.direction(20), Vec2::new(1.0, dice.between(21, 1.0, 1.6)));
    let sides = [22, 23, 24, 25].map(|nth| dice.direction(nth) * 1.35);
    canvas.stamp(spot.at, Vec2::splat(radius), |offset, texel| {
        let local = turn.rotate(offset) * squash / radius;
        let out = sides.iter().fold(local.length(), |out, side| out.max(side.dot(local)));
        let height = level + 0.55 * radius * (1.0 - out * out).max(0.0).sqrt();
        if out < 1.0 && height > texel.height {
            let here = spot.moved(offset);
            let stone = Texel::new(
                color * (1.0 + 0.16 * here.noise(30, 0.006) + 0.12 * here.speckle(31)),
                height,
                0.8,
            );
            *texel = texel.mix(stone, ((1.0 - out) * radius / 0.001).min(1.0));
        }
    });
}

/// Its beds lie across the picture, so they are level on a cliff.
fn rock(spot: Spot) -> Texel {
    let folded =
        spot.moved(Vec2::new(spot.octaves(1, 0.4, 5, 0.6) * 0.025, spot.octaves(15, 1.3, 6, 0.5) * 0.08));
    let block = folded.grain(2, [0.9, 0.65]);
    let open = ramp(0.0, 0.8, spot.fractal(3, 0.6, 3));
    let crack = ramp(0.008 + 0.03 * open, 0.0, block.margin) * open;
    // Each block has broken in its own way.
    let own = folded.moved(block.dice.pair() * spot.side);
    let faces = 0.15 * folded.facets(4, [0.75, 0.55]) + 0.048 * folded.facets(5, [0.27, 0.19]);
    let flakes = 0.013 * own.facets(6, [0.09, 0.06]) + 0.004 * spot.facets(16, 0.028);
    let (beds, grit) = (own.mottle(7, [1.0, 0.09], 3), spot.mottle(8, 0.025, 2));
    // Rain streaks it from top to bottom, and edges weather pale.
    let tone = 0.5
        + 0.27 * spot.mottle(9, [0.35, 0.9], 6)
        + 0.1 * beds
        + 0.08 * block.dice.signed(0)
        + 2.0 * faces
        + 9.0 * flakes;
    let mut color = palette(&[0x64615d, 0x7d7972, 0x908b81, 0xa49e90], tone);
    color = color.lerp(rgb(0x8a7458), 0.45 * ramp(0.0, 1.0, folded.mottle(10, 0.6, 4)));
    let lichen = ramp(0.7, 0.9, spot.mottle(11, 0.07, 3) + 0.5 * spot.noise(12, 0.6));
    color = color.lerp(rgb(0xa9ad98), 0.6 * lichen)
        * (1.0 + 0.16 * grit + 0.14 * spot.speckle(13))
        * (1.0 - 0.6 * crack);
    Texel::new(color, faces + flakes + 0.003 * beds + 0.001 * grit - 0.02 * crack, 0.85)
}

fn sand(spot: Spot) -> Texel {
    // Two trains of ripples give way to one another, and so crests fork and end.
    let train = |salt, crests: f32| {
        let phase = (spot.at.y / spot.side * crests + 0.8 * spot.octaves(salt, [0.45, 0.6], 3, 0.4))
            * std::f32::consts::TAU;
        (phase + 0.5 * phase.cos()).sin()
    };
    let ripple = mix(train(1, 21.0), train(2, 24.0), ramp(-0.25, 0.25, spot.noise(3, [0.5, 0.3])));
    let ripple = ripple * (0.7 + 0.4 * spot.noise(4, 0.5));
    let tone = 0.5 + 0.14 * spot.mottle(5, 0.3, 6) + 0.09 * ripple;
    let color = palette(&[0xab9573, 0xc2ad8b, 0xd2c1a3], tone)
        * (1.0 + 0.2 * spot.speckle(6))
        * (1.0 - 0.45 * spot.dots(7, 0.012, 0.12));
    Texel::new(color, 0.0028 * ripple + 0.0009 * spot.fractal(8, 0.05, 3) + 0.0004 * spot.speckle(9), 0.92)
}

fn snow(spot: Spot) -> Texel {
    let blown = spot.warped(1, 0.4, 3, 0.06);
    // The wind cuts low terraces into the crust.
    let drift = blown.fractal(2, [0.75, 0.3], 4);
    let terraces = ramp(0.0, 0.3, drift) + ramp(-0.6, -0.35, drift);
    let crust = spot.mottle(3, 0.035, 4);
    let height = 0.012 * drift + 0.003 * terraces + 0.0012 * crust + 0.0005 * spot.speckle(4);
    let color = rgb(0xe6eaf0).lerp(rgb(0xf0f1f3), ramp(-1.0, 1.0, drift + 0.5 * crust))
        * (1.0 + 0.03 * spot.speckle(5));
    Texel::new(color, height, 0.68 - 0.4 * spot.dots(6, 0.02, 0.3))
}
