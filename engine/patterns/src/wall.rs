//! What is spread or poured: plaster, render, concrete and asphalt.

use glam::Vec3;

use crate::canvas::Texel;
use crate::noise::{Spot, palette, ramp, rgb};
use crate::{Layout, Recipe};

pub const PLASTER: Recipe = Recipe {
    side: 1.2,
    size: [1024; 2],
    layout: Layout::SOFT,
    variation: 0.04,
    mean: [0.921, 0.921, 0.921],
    paint: |canvas| canvas.fill(plaster),
};

pub const STUCCO: Recipe = Recipe {
    side: 0.9,
    size: [1024; 2],
    layout: Layout::RAGGED,
    variation: 0.09,
    mean: [0.88, 0.88, 0.88],
    paint: |canvas| {
        canvas.fill(stucco);
        canvas.shade_hollows(0.005, 0.003);
    },
};

pub const CONCRETE: Recipe = Recipe {
    side: 1.5,
    size: [1024; 2],
    layout: Layout::SOFT,
    variation: 0.24,
    mean: [0.31, 0.297, 0.267],
    paint: |canvas| canvas.fill(concrete),
};

pub const ASPHALT: Recipe = Recipe {
    side: 1.2,
    size: [1024; 2],
    layout: Layout::RAGGED,
    variation: 0.25,
    mean: [0.075, 0.075, 0.075],
    paint: |canvas| {
        canvas.fill(asphalt);
        canvas.shade_hollows(0.006, 0.001);
    },
};

/// White, for the material's colour to tint.
fn plaster(spot: Spot) -> Texel {
    // Each pass of the trowel leaves a slope with a faint lip, and burnishes what it presses.
    let pass = spot.warped(1, 0.22, 4, 0.05).grain(2, [0.24, 0.15]);
    let lip = pass.offset.dot(pass.dice.direction(0)) * ramp(0.0, 0.07, pass.margin);
    let clouds = spot.mottle(3, 0.25, 6);
    let open = ramp(-0.4, 0.7, spot.mottle(4, 0.09, 4) - lip);
    let tooth = spot.mottle(5, 0.005, 2);
    let height = 0.0003 * lip + 0.0005 * spot.fractal(6, 0.13, 4) + (0.00003 + 0.0001 * open) * tooth;
    let tone = 0.92 + 0.032 * clouds + 0.03 * lip + 0.035 * open * tooth;
    Texel::new(Vec3::splat(tone), height, 0.72 + 0.16 * open)
}

fn stucco(spot: Spot) -> Texel {
    // Thrown on in lumps, whose tops are then knocked flat.
    let lumps = spot.warped(1, 0.02, 2, 0.005).octaves(2, [0.03, 0.022], 4, 0.62);
    let (top, sand) = (ramp(-0.35, 0.25, lumps), spot.mottle(3, 0.0035, 2));
    let height =
        0.0013 * top + 0.0003 * lumps + (0.0003 - 0.00018 * top) * sand + 0.0007 * spot.fractal(4, 0.15, 2);
    let tone = 0.9 + 0.03 * top + 0.025 * spot.mottle(5, 0.2, 5) + 0.05 * spot.speckle(6);
    Texel::new(Vec3::splat(tone), height, 0.95 - 0.1 * top)
}

fn concrete(spot: Spot) -> Texel {
    let flow = spot.warped(1, 0.2, 4, 0.035);
    let clouds = flow.octaves(2, 0.25, 8, 0.88);
    let laitance = ramp(0.15, 0.4, flow.mottle(3, 0.16, 6));
    let sandy = ramp(0.0, 0.9, spot.mottle(4, 0.2, 5));
    let torn = spot.warped(5, 0.006, 1, 0.0018);
    let holes =
        torn.dots(6, 0.03, 0.13).max(torn.dots(7, 0.011, 0.18) * ramp(-0.2, 0.4, spot.noise(8, 0.16)));
    let grit = spot.mottle(9, 0.005, 2);
    let mut color = palette(&[0x7a7873, 0x98958e, 0xb0aca2], 0.46 + 0.3 * clouds + 0.14 * laitance);
    color *= (1.0 + (0.05 + 0.13 * sandy) * grit + 0.09 * spot.speckle(10)) * (1.0 - 0.62 * holes);
    let height = 0.0003 * spot.fractal(11, 0.1, 4) + 0.00012 * laitance + (0.00006 + 0.0002 * sandy) * grit
        - 0.0014 * holes;
    Texel::new(color, height, 0.76 - 0.1 * laitance + 0.16 * sandy + 0.05 * clouds)
}

fn asphalt(spot: Spot) -> Texel {
    let wear = spot.mottle(1, 0.25, 4);
    let fines = spot.mottle(2, 0.004, 2);
    let tar = Texel::new(
        rgb(0x4a4a4b) * (1.0 + 0.3 * fines + 0.3 * spot.speckle(3) + 0.1 * wear),
        0.0005 * fines,
        0.88,
    );
    [(4, 0.0055, 0.55), (5, 0.011, 0.4)].into_iter().fold(tar, |under, (salt, size, share)| {
        let chip = spot.grain(salt, size);
        let cover = ramp(0.08, 0.3, chip.margin) * f32::from(chip.dice.unit(0) < share + 0.12 * wear);
        let color = palette(&[0x464648, 0x555556, 0x646361, 0x8b8781], chip.dice.unit(1).powi(2));
        let height = size * (0.12 + 0.12 * chip.offset.dot(chip.dice.pair() - 0.5));
        under.mix(Texel::new(color * (1.0 + 0.2 * spot.speckle(6)), height, 0.7), cover)
    })
}
