//! Finishes of metal. The clean ones are white, for the material's colour to say which metal it is.

use glam::Vec3;

use crate::canvas::{Canvas, Texel};
use crate::noise::{Dice, Spot, palette, ramp, rgb};
use crate::{Layout, Recipe};

pub const BRUSHED: Recipe = Recipe {
    side: 0.4,
    size: [256, 1024],
    layout: Layout::WHOLE,
    variation: 0.02,
    mean: [0.92, 0.92, 0.92],
    paint: |canvas| canvas.fill(brushed),
};

pub const POLISHED: Recipe = Recipe {
    side: 0.5,
    size: [1024; 2],
    layout: Layout::SOFT,
    variation: 0.03,
    mean: [0.981, 0.981, 0.981],
    paint: polished,
};

pub const HAMMERED: Recipe = Recipe {
    side: 0.6,
    size: [1024; 2],
    layout: Layout::WHOLE,
    variation: 0.1,
    mean: [0.92, 0.9, 0.89],
    paint: |canvas| canvas.fill(hammered),
};

pub const RUSTY: Recipe = Recipe {
    side: 1.0,
    size: [1024; 2],
    layout: Layout::SOFT,
    variation: 0.35,
    mean: [0.132, 0.074, 0.049],
    paint: |canvas| canvas.fill(rusty),
};

fn brushed(spot: Spot) -> Texel {
    let lines = spot.octaves(1, [0.2, 0.003], 3, 1.1);
    let bands = spot.mottle(2, [0.4, 0.02], 2);
    Texel::metal(
        Vec3::splat(0.92 + 0.06 * lines + 0.012 * bands),
        0.000_014 * lines,
        0.33 + 0.05 * lines + 0.012 * bands,
    )
}

fn polished(canvas: &mut Canvas) {
    canvas.fill(|spot| {
        let smears = ramp(-0.3, 1.2, spot.warped(1, 0.06, 2, 0.015).mottle(2, 0.07, 6));
        Texel::metal(Vec3::splat(0.99 - 0.05 * smears), 0.0, 0.15 + 0.09 * smears)
    });
    for dice in (0..900).map(|nth| Dice(3).with(nth)) {
        let from = canvas.spot(dice).at;
        let to = from + dice.direction(0) * (0.006 + 0.07 * dice.unit(1).powi(3));
        canvas.stroke([from, to], 0.0005, |along, aside, texel| {
            let cut = dice.unit(2).powi(2) * (1.0 - aside.abs() / 0.0005) * 4.0 * along * (1.0 - along);
            texel.height -= 0.000_04 * cut;
            texel.roughness += 0.25 * cut;
        });
    }
}

fn hammered(spot: Spot) -> Texel {
    let dent = spot.warped(1, 0.02, 1, 0.0012).grain(2, 0.013);
    let bowl = dent.offset.length_squared();
    let tarnish = ramp(-0.6, 1.2, spot.mottle(3, 0.07, 5) + 0.5 - 1.5 * bowl);
    let color = Vec3::ONE.lerp(Vec3::new(0.68, 0.6, 0.56), 0.6 * tarnish);
    Texel::metal(color, 0.0009 * bowl, 0.22 + 0.14 * tarnish)
}

fn rusty(spot: Spot) -> Texel {
    let spread = spot.warped(1, 0.1, 3, 0.015).octaves(2, 0.12, 7, 0.85) + 0.25;
    let grit = spot.mottle(3, 0.005, 3);
    let scale = ramp(0.75, 0.85, spread + 0.15 * grit);
    let mill = rgb(0x77726e).lerp(rgb(0x58402f), ramp(-0.5, 0.1, spread));
    let steel = Texel::metal(mill * (1.0 + 0.1 * grit), 0.00002 * grit, 0.5 + 0.07 * grit);
    let tone =
        0.42 + 0.36 * spot.mottle(4, 0.09, 6) + 0.2 * grit + 0.25 * ramp(0.5, 0.0, spread) - 0.22 * scale;
    let color = palette(&[0x433631, 0x574136, 0x6f4e3b, 0x8d6647], tone) * (1.0 + 0.2 * spot.speckle(5));
    let rust =
        Texel::new(color, 0.0001 + 0.0002 * grit + 0.0005 * scale - 0.0005 * spot.dots(6, 0.009, 0.3), 0.9);
    steel.mix(rust, ramp(-0.15, 0.12, spread + 0.2 * grit))
}
