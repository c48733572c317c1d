//! How a lamp's intensity varies with direction.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3};

/// A table of intensities, as parts of the greatest, to be read with linear interpolation.
///
/// Rows go evenly from the lamp's −Z to its +Z, both included. Columns go evenly round, from +X through +Y.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    columns: usize,
    values: Vec<f32>,
    /// Of each row.
    means: Vec<f32>,
    peak: f32,
    solid_angle: f32,
}

impl Profile {
    /// Samples `candela`, which is given the degrees from −Z and the degrees round. `None` if all is dark.
    pub fn new(rows: usize, columns: usize, candela: impl Fn(f64, f64) -> f64) -> Option<Self> {
        let (rows, columns) = (rows.max(2), columns.max(1));
        let sample = |index: usize| {
            let (row, column) = ((index / columns) as f64, (index % columns) as f64);
            candela(row * 180.0 / (rows - 1) as f64, column * 360.0 / columns as f64).clamp(0.0, 1e30) as f32
        };
        let mut values: Vec<_> = (0..rows * columns).map(sample).collect();
        let peak = values.iter().copied().reduce(f32::max).filter(|&peak| peak > 0.0)?;
        values.iter_mut().for_each(|value| *value /= peak);
        let means = values.chunks(columns).map(|row| row.iter().sum::<f32>() / columns as f32).collect();
        let profile = Self { columns, values, means, peak, solid_angle: 0.0 };
        Some(Self { solid_angle: profile.solid_angle_within(180.0, |_| 1.0), ..profile })
    }

    /// Rows and columns.
    pub fn size(&self) -> [usize; 2] {
        [self.means.len(), self.columns]
    }

    /// Row after row.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The greatest intensity that was measured, in candela.
    pub fn peak(&self) -> f32 {
        self.peak
    }

    /// The greatest candela times this is lumens.
    pub fn solid_angle(&self) -> f32 {
        self.solid_angle
    }

    /// The same for the light within `degrees` of −Z, with a `weight` for each cosine of that angle.
    pub(crate) fn solid_angle_within(&self, degrees: f32, weight: impl Fn(f64) -> f64) -> f32 {
        let (widest, last) = (f64::from(degrees).to_radians(), self.means.len() - 1);
        let steps = ((widest / PI * last as f64) as usize * 2).max(64);
        let ring = |step: usize| {
            let angle = (step as f64 + 0.5) / steps as f64 * widest;
            let (row, along) = self.row_at(angle);
            let mean = self.means[row] + (self.means[row + 1] - self.means[row]) * along;
            f64::from(mean) * weight(angle.cos()) * angle.sin()
        };
        ((0..steps).map(ring).sum::<f64>() * TAU * widest / steps as f64) as f32
    }

    /// The part of the greatest intensity that goes in a direction of the lamp's own frame.
    pub fn toward(&self, direction: Vec3) -> f32 {
        let DVec3 { x, y, z } = direction.as_dvec3();
        let (row, down) = self.row_at(x.hypot(y).atan2(-z));
        let round = (y.atan2(x) / TAU).rem_euclid(1.0) * self.columns as f64;
        let in_row = |row: usize| {
            let [first, next] =
                [0, 1].map(|on| self.values[row * self.columns + (round as usize + on) % self.columns]);
            first + (next - first) * round.fract() as f32
        };
        in_row(row) + (in_row(row + 1) - in_row(row)) * down
    }

    /// The row before an angle from −Z, and how far it is to the next.
    fn row_at(&self, radians: f64) -> (usize, f32) {
        let place = radians / PI * (self.means.len() - 1) as f64;
        let row = (place as usize).min(self.means.len() - 2);
        (row, (place - row as f64) as f32)
    }
}
