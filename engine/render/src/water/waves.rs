//! The waves of some water: sinusoids whose lengths go down by even steps, each at the speed of deep water.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2, Vec4, Vec4Swizzles};
use longshot_scene::water::Water;
use xxhash_rust::xxh3::xxh3_64;

/// These two mirror `shaders/water/water.glsl`.
const COUNT: usize = 64;
const CHOP: f32 = 1.6;
const TO_AN_OCTAVE: f64 = 6.0;
/// Shorter ripples are damped away, in metres.
const SHORTEST: f64 = 0.025;
/// The mean square of the slope of full ripples, for each factor of e in length; after Phillips (1958).
const SATURATION: f64 = 0.005;

#[derive(Clone, Copy, Default)]
struct Wave {
    /// Radians a metre, along its way.
    vector: DVec2,
    /// Radians a second, and at the origin at time 0.
    rate: f64,
    phase: f64,
    amplitude: f64,
}

/// From the longest to the shortest.
pub(super) struct Waves {
    all: [Wave; COUNT],
    /// How many are too long to feel gusts.
    long: usize,
}

impl Waves {
    pub(super) fn new(water: &Water) -> Self {
        let peak = f64::from(water.wave_length);
        // Lengths lie on one ladder for all water, so that keying the peak changes only their heights.
        let first = ((peak * 2.2).log2() * TO_AN_OCTAVE).floor() as i32;
        let mut swell = [0.0; COUNT];
        let mut all: [Wave; COUNT] = std::array::from_fn(|index| {
            let rung = first - index as i32;
            let random = |salt: i32| {
                xxh3_64(bytemuck::bytes_of(&[rung.to_le(), salt.to_le()])) as f64 / 2_f64.powi(64)
            };
            let length = ((f64::from(rung) + 0.8 * random(0) - 0.4) / TO_AN_OCTAVE).exp2();
            let (count, share) = (TAU / length, length / peak);
            // The golden ratio spreads any run of them evenly. Short waves stray further from the wind.
            let stray = (f64::from(rung) * 0.618_033_988_75).rem_euclid(1.0) * 2.0 - 1.0;
            let spread = 1.5 - 0.8 * share.min(1.0).sqrt();
            let heading =
                f64::from(water.direction).to_radians() + stray * (0.4 + 0.6 * stray.abs()) * spread;
            let damping = (-(SHORTEST / length).powi(2)).exp();
            // Pierson and Moskowitz's spectrum, with a tail that leaves the shortest to the ripples.
            swell[index] = share.powf(2.5) * (-1.25 * share * share).exp() * damping;
            let ripple = SATURATION * f64::from(water.ripples).powi(2) * 2_f64.ln() / TO_AN_OCTAVE
                * (-(length / peak.min(1.5)).powi(2)).exp()
                * damping;
            Wave {
                vector: DVec2::new(heading.sin(), -heading.cos()) * count,
                rate: (9.81 * count + 7.3e-5 * count.powi(3)).sqrt() * f64::from(water.speed),
                phase: random(1) * TAU,
                // For now, the variance of its height.
                amplitude: ripple / (count * count),
            }
        });
        let scale = (f64::from(water.unbroken_height()) / 4.0).powi(2) / swell.iter().sum::<f64>();
        for (wave, share) in all.iter_mut().zip(swell) {
            wave.amplitude = (2.0 * (wave.amplitude + share * scale)).sqrt();
        }
        let long = all.partition_point(|wave| TAU / wave.vector.length() > (peak * 0.5).min(2.0));
        Self { all, long }
    }

    /// No crest or trough is further than this from the level.
    pub(super) fn reach(&self) -> f64 {
        self.all.iter().map(|wave| wave.amplitude).sum()
    }

    pub(super) fn longest(&self) -> f64 {
        TAU / self.all[0].vector.length()
    }

    /// The mean square of the slopes of the long ones, that of the others, and how many are long.
    pub(super) fn slopes(&self, stretch: f64) -> [f32; 3] {
        let sum = |waves: &[Wave]| {
            waves
                .iter()
                .map(|wave| 0.5 * (wave.vector * wave.amplitude / stretch).length_squared())
                .sum::<f64>()
        };
        [sum(&self.all[..self.long]), sum(&self.all[self.long..]), self.long as f64]
            .map(|number| number as f32)
    }

    /// As they are round `anchor` on a chart of this `stretch`. Phases are reduced in binary64, so they are as exact
    /// far from the origin and late in a film as anywhere.
    pub(super) fn at(&self, anchor: DVec2, stretch: f64, time: f64) -> Sea {
        Sea(self.all.map(|wave| {
            let vector = wave.vector / stretch;
            let phase = (vector.dot(anchor) - wave.rate * time + wave.phase).rem_euclid(TAU);
            vector.extend(phase).extend(wave.amplitude).as_vec4()
        }))
    }
}

/// Each wave's vector, its phase at the anchor, and its amplitude.
pub(super) struct Sea(pub [Vec4; COUNT]);

impl Sea {
    /// Of the waves that a mesh holds at `distance` from the eye; mirrors `water_displace`.
    pub(super) fn height(&self, mut point: Vec2, distance: f32) -> f32 {
        let mut height = 0.0;
        for wave in &self.0 {
            let count = wave.xy().length();
            let share = 16.0 * std::f32::consts::PI / (count * distance) - 1.0;
            if share <= 0.0 {
                break;
            }
            let ((sin, cos), amplitude) =
                ((wave.xy().dot(point) + wave.z).sin_cos(), wave.w * share.min(1.0));
            height += amplitude * cos;
            point += wave.xy() * (CHOP * amplitude * sin / count);
        }
        height
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wave_height_is_four_deviations_of_the_surface() {
        let sea =
            Waves::new(&Water { wave_height: 2.0, ripples: 0.0, ..Water::sea() }).at(DVec2::ZERO, 1.0, 3.0);
        let points = (0..4000).map(|index| Vec2::new((index % 64) as f32, (index / 64) as f32) * 17.3);
        let variance = points.map(|point| sea.height(point, 1.0).powi(2)).sum::<f32>() / 4000.0;
        assert!((4.0 * variance.sqrt() - 2.0).abs() < 0.1, "{variance}");
    }

    #[test]
    fn a_place_has_one_height_from_any_anchor_however_far_and_late() {
        let (waves, place, time) = (Waves::new(&Water::sea()), DVec2::new(1e9, -3e8), 86_400.0);
        let [a, b] = [Vec2::ZERO, Vec2::new(48.0, -16.0)]
            .map(|offset| waves.at(place - offset.as_dvec2(), 1.0, time).height(offset, 1.0));
        assert!((a - b).abs() < 1e-3, "{a} {b}");
        assert!((a - waves.at(place, 1.0, time + 1.0).height(Vec2::ZERO, 1.0)).abs() > 0.01);
    }
}
