//! Relief from noise; mirrors `shaders/planet/shape.glsl`. A `Vec4` is a slope and a height.
//!
//! Coarse octaves lay out regions: continents, the belts where mountains stand, and the courses of rivers. Finer ones
//! raise ridges, and each cuts gullies down the slope that those before it have made, so that valleys branch. Octaves
//! finer than the width that is asked for fade out, which leaves the ground's mean height about as it is.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::noise::{Anchor, Corners};
use crate::shape::CLEARING_REACH;
use crate::{HeightMap, Numbers, Shape, TO_CHART, map_coordinates};

pub(crate) const RELIEF_OCTAVES: i32 = 12;
/// How much each octave of regions counts after the one before: for land, and for belts.
const GAINS: Vec2 = Vec2::new(0.6, 0.55);
/// The part of the relief by which the ground rises for each unit of the land's noise.
const LOWLANDS: f32 = 0.12;
/// How far from zero their noises are at the edge of a belt, and half way up the side of a valley.
const BELT: f32 = 0.2;
const VALLEY: f32 = 0.9;
/// How steep each octave of the relief is after the one before.
const WEAR: f32 = 0.88;

#[derive(Default)]
pub(crate) struct Regions {
    pub land: f32,
    damp: f32,
    /// Mountains stand where the first is near zero, and rivers run where the second is.
    pub folds: Vec4,
    flow: Vec4,
}

/// Dry land at one place.
pub(crate) struct Relief {
    pub height: Vec4,
    pub flow: f32,
}

/// A place, and the octave that is as fine as what is asked of it.
#[derive(Clone, Copy)]
struct Place {
    anchor: Anchor,
    up: Vec3,
    finest: f32,
}

/// What the octaves of the relief are scaled by.
struct Country {
    belt: f32,
    /// The heights of mountains and of hills.
    tall: f32,
    low: f32,
    /// How deep rivers cut, and how ragged coasts are.
    carved: f32,
    ragged: f32,
}

impl Country {
    fn hill_size(&self, nth: i32) -> f32 {
        (self.tall + self.low * (1 << nth.min(3)) as f32) / (1 << nth) as f32
    }

    /// How much of the hills a river has left.
    fn uplands(&self, flow: Vec4) -> Vec4 {
        let valley = VALLEY * VALLEY / (flow.w * flow.w + VALLEY * VALLEY);
        through(flow, 1.0 - self.carved * valley, self.carved * 2.0 * flow.w * (valley / VALLEY).powi(2))
    }
}

/// From 0 at `from` to 1 at `to`, whichever is greater.
pub(crate) fn smooth_step(from: f32, to: f32, at: f32) -> f32 {
    let along = ((at - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

fn times(a: Vec4, b: Vec4) -> Vec4 {
    (a.xyz() * b.w + b.xyz() * a.w).extend(a.w * b.w)
}

/// A function of a height, whose value and derivative there are given.
fn through(a: Vec4, value: f32, derivative: f32) -> Vec4 {
    (a.xyz() * derivative).extend(value)
}

/// Never below zero, and the same as it is once it is well over `rounding`.
fn floored(a: Vec4, rounding: f32) -> Vec4 {
    let size = (a.w * a.w + rounding * rounding).sqrt().max(1e-30);
    through(a, 0.5 * (a.w + size), 0.5 + 0.5 * a.w / size)
}

/// Those of `octaves` that are coarser than `finest`, each with how much of it shows.
fn showing(octaves: std::ops::Range<i32>, finest: f32) -> impl Iterator<Item = (i32, f32)> {
    octaves.map(move |octave| (octave, (finest - octave as f32).min(1.0))).take_while(|(_, fade)| *fade > 0.0)
}

impl Shape {
    /// Takes an octave's slopes from steps of its lattice to metres.
    fn per_metre(&self, octave: i32) -> Vec4 {
        Vec3::splat((1 << octave) as f32 / self.numbers.radius).extend(1.0)
    }

    pub(crate) fn regions(&self, mut anchor: Anchor, finest: f32) -> Regions {
        let (mut sum, mut weights, offset) = (Regions::default(), Vec3::ONE, anchor.offset);
        for (octave, fade) in showing(0..self.numbers.first, finest) {
            let (swell, others) = Corners::new(anchor, octave, self.numbers.seed).swell();
            // Each octave bends the next.
            anchor.offset = offset + Vec3::new(others.y, swell.w, others.x) * (0.12 / (1 << octave) as f32);
            let (swell, before) = (swell * self.per_metre(octave) * fade, self.numbers.first - octave);
            sum.land += weights.x * fade * others.x;
            sum.damp += weights.z * fade * others.y;
            sum.folds += weights.y * swell;
            sum.flow += swell * if before <= 2 { 2.0 * before as f32 } else { 0.0 };
            weights *= GAINS.extend(0.74);
        }
        sum
    }

    fn mapped(&self, map: &HeightMap, direction: DVec3, width: f64) -> Vec4 {
        let Numbers { map_heights, map_width, .. } = self.numbers;
        let (at, width) = (map_coordinates(direction), width / (TAU * self.radius()));
        let step = width.max(f64::from(map_width).recip()) * 0.5;
        let rise = |step: DVec2| f64::from(map.sample(at + step, width) - map.sample(at - step, width));
        let east = TO_CHART.row(1).cross(direction);
        let girth = east.length_squared().max(step * step * 40.0);
        let slope = east * (rise(DVec2::X * step) / girth)
            + east.cross(direction) * (rise(DVec2::Y * 2.0 * step) / girth.sqrt());
        let slope = (slope / (2.0 * step * TAU * self.radius())).as_vec3();
        slope.extend(map.sample(at, width)) * map_heights.y + Vec4::W * map_heights.x
    }

    /// `None` at sea. Home is `away` of its clearing's radii from here.
    pub(crate) fn relief(&self, direction: DVec3, width: f64, away: f32) -> Option<Relief> {
        let Numbers { radius, relief, first, craters, lifts, has_sea, .. } = self.numbers;
        let finest = (radius / (1.5 * width as f32)).log2();
        let place = Place { anchor: Anchor::new(direction), up: direction.as_vec3(), finest };
        let (from_home, wear) = (direction.distance(self.recipe.home) as f32, 1.0 - craters);
        let (mut regions, near_home) = (self.regions(place.anchor, finest), smooth_step(0.5, 0.0, from_home));
        regions.land += lifts.x * near_home;
        regions.folds.w += lifts.y * near_home;
        regions.flow.w += lifts.z * smooth_step(6.0 / (1 << first) as f32, 0.0, from_home);

        let mapped = self.map().map(|map| self.mapped(map, direction, width));
        let (mut shore, belt, ragged, carved) = match mapped {
            Some(base) => {
                let belt = Vec4::W * smooth_step(0.02, 0.6, base.w / relief);
                ((base - Vec4::W * 0.5) / (LOWLANDS * relief), belt, 0.0, 0.0)
            }
            None => {
                let (shore, folds) = (regions.land - self.numbers.sea_level, regions.folds);
                let inner = (1.0 - (folds.w / BELT).powi(2)).max(0.0);
                let height = smooth_step(-0.03, 0.05, shore)
                    * (0.35 + 0.65 * smooth_step(-0.4, 0.4, regions.damp).max(near_home));
                let belt = through(folds, inner * inner, -4.0 * inner * folds.w / (BELT * BELT)) * height;
                let carved = wear * has_sea * (finest - (first - 1) as f32).clamp(0.0, 1.0);
                (Vec4::W * shore, belt, GAINS.x.powi(first), carved)
            }
        };
        let dry = smooth_step(3.0 * CLEARING_REACH, CLEARING_REACH, away);
        if shore.w * has_sea < -2.0 * ragged && dry == 0.0 {
            return None;
        }
        let low = relief * (0.005 + 0.02 * smooth_step(0.7, 0.1, regions.folds.w.abs())) * (0.4 + 0.6 * wear);
        let country =
            Country { belt: belt.w, tall: relief * belt.w * (0.08 + 0.34 * wear), low, carved, ragged };
        let mut hills = self.hills(place, &country, &mut regions, &mut shore);
        if mapped.is_none() {
            hills = times(hills + belt * (0.14 * relief * wear), country.uplands(regions.flow));
        }
        if craters > 0.0 {
            hills += self.craters(place, 1.0 - craters * smooth_step(-0.1, -0.3, regions.land));
        }
        let (base, flow) = (mapped.unwrap_or(shore * (LOWLANDS * relief)), regions.flow.w);
        if has_sea == 0.0 {
            return Some(Relief { height: base + hills, flow });
        }
        let inland = Some(shore.w + dry * (0.01 - shore.w).max(0.0)).filter(|inland| *inland > 0.0)?;
        let height =
            base + times(hills, through(shore, inland / (inland + 0.008), 0.008 / (inland + 0.008).powi(2)));
        Some(Relief { height: if height.w > 0.0 { height } else { Vec4::ZERO }, flow })
    }

    /// The same octaves make the rivers wind, and the `shore` ragged.
    fn hills(
        &self,
        Place { anchor, up, finest }: Place,
        country: &Country,
        regions: &mut Regions,
        shore: &mut Vec4,
    ) -> Vec4 {
        let Numbers { radius, seed, first, coarsest, craters, .. } = self.numbers;
        let skipped = coarsest - first;
        let broad = country.hill_size(skipped) + country.hill_size(skipped.max(3));
        // The first ridges run along the belt.
        let fold = regions.folds.xyz().reject_from_normalized(up) * f32::from(self.map().is_none());
        let mut fold = fold / (fold.length_squared() + (1.5 / radius).powi(2)).sqrt();
        let (mut hills, mut steering) = (Vec4::ZERO, Vec3::ZERO);
        let (mut worn, mut winding, mut ragged) = (1.5 * WEAR.powi(skipped), 1.0, country.ragged);
        for (octave, fade) in showing(coarsest..first + RELIEF_OCTAVES, finest) {
            let (nth, size) = ((octave - first) as f32, country.hill_size(octave - first) * worn);
            let (corners, per_metre) = (Corners::new(anchor, octave, seed), self.per_metre(octave));
            let (swell, _) = corners.swell();
            let crest = (swell.w * swell.w + 0.002).sqrt();
            let ridge = through(swell, 0.55 - 1.8 * crest, -1.8 * swell.w / crest);
            let own = swell.lerp(ridge, country.belt * (0.7 - nth * 0.1).max(0.0));

            let level = up.cross(steering + country.uplands(regions.flow).xyz() * (broad * nth.min(1.0)));
            let across =
                level / (level.length_squared() + (0.6 * size * per_metre.x).powi(2) + 1e-20).sqrt() + fold;
            let (gullies, rounded) = corners.gullies(across * (1.5 - 0.6 * fold.length_squared()));
            let cut = 0.9
                * across.length_squared()
                * (1.0 - craters)
                * (0.35 + 0.45 * nth).min(1.8 - 0.2 * nth).clamp(0.0, 1.0);
            steering += own.xyz().lerp(rounded * 0.42, cut) * (per_metre.x * size);
            hills += own.lerp(gullies * 0.42, cut) * per_metre * (size * fade);
            *shore += swell * per_metre * (ragged * fade);
            regions.flow += swell * per_metre * (winding * fade);
            (fold, ragged, worn) = (Vec3::ZERO, ragged * 0.56, worn * WEAR);
            winding *= if nth < 5.5 { 0.45 } else { 0.0 };
        }
        // Valleys are floored with what the heights have shed.
        floored(hills + Vec4::W * (0.6 * broad), 0.2 * broad)
    }

    /// Low ground has been flooded with lava since, and has fewer.
    fn craters(&self, place: Place, highland: f32) -> Vec4 {
        let Numbers { radius, relief, seed, first, coarsest, craters, .. } = self.numbers;
        let from = if self.map().is_some() { coarsest } else { 2 };
        let dig = |(octave, fade): (i32, f32)| {
            let depth = (0.13 * radius / (1 << octave) as f32).min(0.9 * relief) * fade;
            let bowls = Corners::new(place.anchor, octave, !seed).craters(craters * (0.3 + 0.55 * highland));
            bowls * self.per_metre(octave) * depth
        };
        showing(from..first + RELIEF_OCTAVES, place.finest - 1.0).map(dig).sum()
    }
}
