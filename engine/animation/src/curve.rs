//! Curves: dense imported keys, interpolated as glTF specifies.

use std::sync::Arc;

use glam::{DQuat, DVec4};

use crate::Blend;

/// How a [`Curve`] gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// Straight, or along the shortest arc for rotations.
    #[default]
    Linear,
    /// A Hermite spline. Each key holds an in-tangent, a value and an out-tangent, in that order.
    Cubic,
}

/// Why keys make no curve.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CurveError {
    /// There is nothing to sample.
    #[error("the curve has no keys")]
    Empty,
    /// A time is earlier than the one before it.
    #[error("the curve's times are not in order")]
    Unordered,
    /// A time or a value is NaN or infinite.
    #[error("the curve holds a number that is not finite")]
    NotFinite,
    /// The values cannot be shared out evenly among the keys.
    #[error("{values} values do not fit {keys} keys")]
    Count {
        /// How many times there are.
        keys: usize,
        /// How many values there are.
        values: usize,
    },
}

/// Several numbers keyed at the same times. A clone shares the keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    times: Arc<[f64]>,
    values: Arc<[f64]>,
    width: usize,
    interpolation: Interpolation,
}

impl Curve {
    /// `values` holds the numbers of each key in turn.
    pub fn new(
        interpolation: Interpolation,
        times: impl IntoIterator<Item = f64>,
        values: impl IntoIterator<Item = f64>,
    ) -> Result<Self, CurveError> {
        let (times, values): (Arc<[f64]>, Arc<[f64]>) =
            (times.into_iter().collect(), values.into_iter().collect());
        let rows = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        if rows == 0 {
            Err(CurveError::Empty)
        } else if values.is_empty() || values.len() % rows != 0 {
            Err(CurveError::Count { keys: times.len(), values: values.len() })
        } else if !times.iter().chain(&*values).all(|number| number.is_finite()) {
            Err(CurveError::NotFinite)
        } else if !times.is_sorted() {
            Err(CurveError::Unordered)
        } else {
            Ok(Self { width: values.len() / rows, times, values, interpolation })
        }
    }

    /// How many numbers a key has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The time of the last key.
    pub(crate) fn duration(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// Writes as many numbers as fit in `out`. The first and last keys hold beyond the ends.
    pub fn sample(&self, time: f64, out: &mut [f64]) {
        let (key, t) = self.locate(time);
        let from = self.value(key);
        for (index, out) in out.iter_mut().enumerate().take(self.width) {
            *out = match self.interpolation {
                _ if t == 0.0 => from[index],
                Interpolation::Step => from[index],
                Interpolation::Linear => from[index].blend(&self.value(key + 1)[index], t),
                Interpolation::Cubic => {
                    let span = self.times[key + 1] - self.times[key];
                    let (leaving, arriving) = (self.row(3 * key + 2)[index], self.row(3 * key + 3)[index]);
                    hermite(from[index], leaving * span, self.value(key + 1)[index], arriving * span, t)
                }
            };
        }
    }

    /// Samples keys of `[x, y, z, w]` as a unit quaternion.
    pub fn sample_rotation(&self, time: f64) -> DQuat {
        let (key, t) = self.locate(time);
        if self.interpolation == Interpolation::Linear && t > 0.0 && self.width == 4 {
            return unit(self.value(key)).blend(&unit(self.value(key + 1)), t);
        }
        let mut numbers = [0.0; 4];
        self.sample(time, &mut numbers);
        unit(&numbers)
    }

    /// The key at or before `time`, and how far it is from there to the next.
    fn locate(&self, time: f64) -> (usize, f64) {
        match self.times.partition_point(|&key| key <= time) {
            0 => (0, 0.0),
            next if next == self.times.len() => (next - 1, 0.0),
            next => (next - 1, (time - self.times[next - 1]) / (self.times[next] - self.times[next - 1])),
        }
    }

    fn value(&self, key: usize) -> &[f64] {
        self.row(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key })
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }
}

/// The cubic from `from` to `to` with the given slopes at its ends, at `t` in 0..1.
pub(crate) fn hermite(from: f64, leaving: f64, to: f64, arriving: f64, t: f64) -> f64 {
    let rest = 1.0 - t;
    from + (to - from) * t * t * (3.0 - 2.0 * t) + t * rest * (leaving * rest - arriving * t)
}

/// The rotation that four numbers stand for, whatever their length.
pub(crate) fn unit(numbers: &[f64]) -> DQuat {
    DVec4::from_slice(numbers).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(curve: &Curve, time: f64) -> f64 {
        let mut out = [0.0];
        curve.sample(time, &mut out);
        out[0]
    }

    #[test]
    fn step_and_linear_hold_beyond_their_ends() {
        let times = [0.0, 1.0, 2.0, 3.0, 4.0];
        let step = Curve::new(Interpolation::Step, [1.0, 3.0], [10.0, 20.0]).unwrap();
        let linear = Curve::new(Interpolation::Linear, [1.0, 3.0], [10.0, 20.0]).unwrap();
        assert_eq!(times.map(|t| at(&step, t)), [10.0, 10.0, 10.0, 20.0, 20.0]);
        assert_eq!(times.map(|t| at(&linear, t)), [10.0, 10.0, 15.0, 20.0, 20.0]);
    }

    #[test]
    fn cubic_tangents_are_per_second() {
        // t³ on 1..3 has the slopes 3 and 27. The outer tangents are never used.
        let curve = Curve::new(Interpolation::Cubic, [1.0, 3.0], [99.0, 1.0, 3.0, 27.0, 27.0, 99.0]).unwrap();
        assert_eq!([0.0, 1.5, 2.0, 5.0].map(|t| at(&curve, t)), [1.0, 3.375, 8.0, 27.0]);
    }

    #[test]
    fn rotations_take_the_short_arc_at_an_even_rate() {
        let far_side = -DQuat::from_rotation_y(2.0);
        let values = DQuat::IDENTITY.to_array().into_iter().chain(far_side.to_array());
        let curve = Curve::new(Interpolation::Linear, [0.0, 1.0], values).unwrap();
        assert!(curve.sample_rotation(0.25).dot(DQuat::from_rotation_y(0.5)).abs() > 1.0 - 1e-12);
    }

    #[test]
    fn broken_keys_are_refused() {
        let make = |times: &[f64], values: &[f64]| {
            Curve::new(Interpolation::Linear, times.iter().copied(), values.iter().copied()).unwrap_err()
        };
        assert_eq!(make(&[], &[]), CurveError::Empty);
        assert_eq!(make(&[1.0, 0.0], &[0.0; 2]), CurveError::Unordered);
        assert_eq!(make(&[0.0], &[f64::NAN]), CurveError::NotFinite);
        assert_eq!(make(&[0.0, 1.0], &[0.0; 3]), CurveError::Count { keys: 2, values: 3 });
    }
}
