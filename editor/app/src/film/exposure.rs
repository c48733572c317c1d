//! A film's automatic exposure, as a smooth function of time alone.
//!
//! The shot is metered at fixed times. A median of three readings leaves out a flash, and a cubic B-spline through
//! those gives the exposure between them, which so begins to move a little before the light does.

use std::ops::Range;

use rustc_hash::FxHashMap;

const SECONDS_APART: f64 = 0.5;

/// The meter's stops, by the bits of their time.
#[derive(Default)]
pub(super) struct Readings(FxHashMap<u64, f32>);

impl Readings {
    /// The stops at `time`. `meter` is asked only about times in `shot`, and about each once.
    pub(super) fn stops_at(
        &mut self,
        time: f64,
        shot: Range<f64>,
        mut meter: impl FnMut(f64) -> anyhow::Result<f32>,
    ) -> anyhow::Result<f32> {
        let (before, last) = ((time / SECONDS_APART).floor(), shot.start.max(shot.end - 1e-6));
        let mut read = |step: i32| {
            let time = ((before + f64::from(step)) * SECONDS_APART).clamp(shot.start, last);
            let stops = self.0.get(&time.to_bits()).map_or_else(|| meter(time), |&known| Ok(known))?;
            self.0.insert(time.to_bits(), stops);
            anyhow::Ok(stops)
        };
        let mut median = |step: i32| {
            // If two agree, the outer one need not be drawn.
            let outward = if step > 0 { 1 } else { -1 };
            let (own, inner) = (read(step)?, read(step - outward)?);
            let outer = if own == inner { own } else { read(step + outward)? };
            anyhow::Ok(outer.clamp(own.min(inner), own.max(inner)))
        };
        let [a, b, c, d] = [median(-1)?, median(0)?, median(1)?, median(2)?];
        let t = (time / SECONDS_APART - before) as f32;
        // As differences, so that steady light gives exactly the same exposure in every frame.
        let change =
            (a - b) * (1.0 - t).powi(3) + (c - b) * (1.0 + 3.0 * t * (1.0 + t - t * t)) + (d - b) * t.powi(3);
        Ok(b + change / 6.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four seconds at 30 frames each.
    fn film(light: fn(f64) -> f32, cut: f64) -> Vec<f32> {
        let mut readings = Readings::default();
        let stops = (0..120).map(|frame| f64::from(frame) / 30.0).map(|time| {
            let shot = if time < cut { 0.0..cut } else { cut..f64::INFINITY };
            readings.stops_at(time, shot, |time| Ok(light(time))).unwrap()
        });
        stops.collect()
    }

    #[test]
    fn a_change_of_light_is_eased_and_a_cut_or_a_flash_is_not_followed() {
        let step = |time| if time < 2.2 { 0.3 } else { 6.3 };
        let eased = film(step, 9.0);
        assert!(eased.windows(2).all(|pair| (0.0..0.31).contains(&(pair[1] - pair[0]))), "{eased:?}");
        assert_eq!((eased[45], eased[90]), (0.3, 6.3));
        assert_eq!(film(step, 2.2), [[0.3; 66].as_slice(), &[6.3; 54]].concat());
        assert_eq!(film(|time| if (1.9..2.1).contains(&time) { 9.0 } else { 0.3 }, 9.0), [0.3; 120]);
    }
}
