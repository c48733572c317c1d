//! From spots of a picture to the stops by which it should be darker.
//!
//! The scene's own exposure holds while it is about right. A picture is too bright by the light that comes from
//! its surfaces, and too dark by the light that falls on them, so that neither a glowing thing nor a black one
//! under an ordinary sky moves it. Each is the mean of a band of percentiles, which small things do not reach.

use glam::{UVec2, Vec2};

pub(crate) const SPOTS: UVec2 = UVec2::new(64, 36);

/// The parts of the picture, from the darkest, between which it is metered.
const BAND: [f32; 2] = [0.4, 0.85];
/// Levels are stops from white. Well exposed, a white surface in the band has this one.
const WELL_LIT: f32 = -0.3;
/// The most that the band's own light is brought down to, however dark its surfaces are.
const LEAST_SEEN: f32 = -2.3;
/// The exposure holds between these: of the light that falls on the band, and of the light that comes from it.
const DIMMEST_HELD: f32 = WELL_LIT - 2.0;
const BRIGHTEST_HELD: f32 = 1.0;
/// Beyond those it moves this much faster than the light, until it has caught up.
const CATCHING_UP: f32 = 2.0;
/// The most weight that the backdrop has against a bright subject, as a part of the picture's.
const BACKDROP_WEIGHT: f32 = 0.06;
/// Anything darker is black at any exposure.
const BLACK: f32 = -22.0;
const BINS_A_STOP: f32 = 4.0;

/// Weights and weighted sums of levels, by level.
#[derive(Clone, Copy)]
struct Levels([[f32; 2]; 256]);

impl Levels {
    const EMPTY: Self = Self([[0.0; 2]; _]);

    fn add(&mut self, level: f32, weight: f32) {
        let bin = (((level - BLACK) * BINS_A_STOP) as usize).min(self.0.len() - 1);
        self.0[bin] = [self.0[bin][0] + weight, self.0[bin][1] + weight * level];
    }

    fn with(mut self, level: f32, weight: f32) -> Self {
        self.add(level, weight);
        self
    }

    fn weight(&self) -> f32 {
        self.0.iter().map(|bin| bin[0]).sum()
    }

    fn band(&self) -> Option<f32> {
        let [from, to] = BAND.map(|part| part * self.weight());
        let (mut below, mut total) = (0.0_f32, 0.0);
        for &[weight, sum] in self.0.iter().filter(|bin| bin[0] > 0.0) {
            total += ((below + weight).min(to) - below.max(from)).max(0.0) * sum / weight;
            below += weight;
        }
        (to > from).then(|| total / (to - from))
    }
}

/// `spots` are as `shaders/post/meter.frag` writes them, from a picture drawn `drawn_at` stops darker than the
/// scene's exposure. The result counts from the scene's exposure too.
pub(super) fn stops_darker(spots: &[[f32; 4]], drawn_at: f32) -> f32 {
    let [mut seen, mut lit, mut rest] = [Levels::EMPTY; 3];
    for (index, &[luminance, albedo, is_surface, _]) in (0..).zip(spots) {
        let place = (UVec2::new(index % SPOTS.x, index / SPOTS.x).as_vec2() + 0.5) / SPOTS.as_vec2();
        let weight = (1.0 + 12.0 * place.distance_squared(Vec2::splat(0.5))).recip();
        let level = luminance.log2() + drawn_at;
        if !(albedo > 0.0 && level > BLACK && level.is_finite()) {
            rest.add(WELL_LIT, weight);
        } else if is_surface == 0.0 {
            rest.add(level.max(WELL_LIT), weight);
        } else {
            seen.add(level, weight);
            lit.add(level - albedo.log2(), weight);
        }
    }
    // What is no lit surface never asks for more light, and speaks for less only if it is far too bright itself.
    let backdrop = rest.band().unwrap_or(WELL_LIT);
    let backdrop_weight = rest.weight().min(BACKDROP_WEIGHT * (rest.weight() + lit.weight()));
    let band = |levels: Levels| levels.band().unwrap_or(WELL_LIT);
    let [bright_seen, bright_lit] = [seen, lit].map(|levels| band(levels.with(backdrop, backdrop_weight)));
    let dim_lit = band(lit.with(WELL_LIT, rest.weight()));

    let darker = (bright_lit - WELL_LIT).min(bright_seen - LEAST_SEEN);
    let darker = darker.min(CATCHING_UP * (bright_seen - BRIGHTEST_HELD));
    let brighter = (WELL_LIT - dim_lit).min(CATCHING_UP * (DIMMEST_HELD - dim_lit));
    darker.max(0.0) - brighter.max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A subject that covers a part of the picture in its middle.
    fn meter(subject: [f32; 4], part: f32, surround: [f32; 4]) -> f32 {
        let spots = (0..SPOTS.x * SPOTS.y).map(|index| {
            let place = (UVec2::new(index % SPOTS.x, index / SPOTS.x).as_vec2() + 0.5) / SPOTS.as_vec2();
            if (place - 0.5).abs().max_element() < part.sqrt() / 2.0 { subject } else { surround }
        });
        stops_darker(&spots.collect::<Vec<_>>(), 0.0)
    }

    fn surface(albedo: f32, white_shows_as: f32) -> [f32; 4] {
        [albedo * white_shows_as, albedo, 1.0, 0.0]
    }

    fn sky(luminance: f32) -> [f32; 4] {
        [luminance, 1.0, 0.0, 0.0]
    }

    #[test]
    fn the_scenes_exposure_holds_for_anything_under_an_ordinary_sky() {
        let (glowing, unlit) = ([1.5, 0.04, 1.0, 0.0], [0.001, 0.0, 1.0, 0.0]);
        for subject in [surface(0.04, 0.25), surface(1.0, 1.3), surface(0.5, 0.0), glowing, unlit] {
            for (part, backdrop) in [(0.0, 0.0), (0.2, 0.0), (0.2, 0.5), (0.0, 2.0), (1.0, 0.5)] {
                assert_eq!(meter(subject, part, sky(backdrop)), 0.0, "{subject:?} {part} {backdrop}");
            }
        }
        assert_eq!(meter(surface(0.5, 0.001), 0.15, sky(0.0)), 0.0);
    }

    #[test]
    fn it_follows_the_light_without_a_jump_and_leaves_a_far_one_well_exposed() {
        let read = |stops: f32| meter(surface(0.5, (WELL_LIT + stops).exp2()), 1.0, sky(0.0));
        let readings: Vec<_> = (-150..=150).map(|tenths| read(tenths as f32 / 10.0)).collect();
        assert!(readings.windows(2).all(|pair| (0.0..0.21).contains(&(pair[1] - pair[0]))));
        assert!([-15.0, -4.0, 5.0, 15.0].iter().all(|&stops| (read(stops) - stops).abs() < 1e-3));
    }

    #[test]
    fn a_bright_subject_moves_it_and_a_small_bright_thing_does_not() {
        let (room, lamp) = (surface(0.5, 0.01), surface(0.5, 1000.0));
        assert!((meter(lamp, 0.04, room) - meter(room, 1.0, room)).abs() < 1e-3);
        assert_eq!(meter(lamp, 0.003, sky(0.5)), 0.0);
        assert!((meter(lamp, 0.05, sky(0.5)) - meter(lamp, 1.0, lamp)).abs() < 0.01);
        // A glance at the sky of a bright day does not white it out.
        assert!((meter(lamp, 0.0, sky(1000.0)) - meter(lamp, 1.0, lamp)).abs() < 0.01);
    }
}
