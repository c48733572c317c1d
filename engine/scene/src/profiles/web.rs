//! Intensities as a goniophotometer measured them: at uneven angles, and only once where the lamp is symmetric.

use crate::asset::Profile;

/// The degrees between a profile's rows, and between its columns: the first that meets every measured angle.
const ROW_STEPS: [f64; 4] = [1.0, 0.5, 0.25, 0.1];
const COLUMN_STEPS: [f64; 3] = [5.0, 2.5, 1.0];
/// Files round their angles by up to this many degrees.
const ROUNDING: f64 = 0.01;

/// What the two angles mean. In each, a lamp that is aimed shines along −Z.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum System {
    /// Vehicle lamps: latitude, and longitude about +Y.
    A,
    /// Floodlights: the tilt of a plane about +X, and the angle within it.
    B,
    /// All else: the angle from straight down, which is −Z, and the angle round.
    C,
}

pub(super) struct Web {
    system: System,
    vertical: Vec<f64>,
    horizontal: Vec<f64>,
    /// For each horizontal angle, at each vertical one.
    candela: Vec<f64>,
}

impl Web {
    pub(super) fn new(
        system: System,
        vertical: Vec<f64>,
        mut horizontal: Vec<f64>,
        candela: Vec<f64>,
    ) -> Result<Self, String> {
        // The half from 270° to 90° goes through 0.
        if system == System::C && horizontal[0] == 270.0 {
            horizontal.iter_mut().filter(|angle| **angle <= 90.0).for_each(|angle| *angle += 360.0);
        }
        let (lowest, highest) = if system == System::C { (0.0, 180.0) } else { (-180.0, 180.0) };
        let lists = [("vertical", &vertical, lowest, highest), ("horizontal", &horizontal, -180.0, 450.0)];
        for (name, angles, least, most) in lists {
            if let Some(pair) = angles.windows(2).find(|pair| pair[1] < pair[0]) {
                return Err(format!("its {name} angles must rise, but {} follows {}", pair[1], pair[0]));
            }
            if let Some(angle) =
                angles.iter().find(|&angle| !(least - ROUNDING..=most + ROUNDING).contains(angle))
            {
                return Err(format!("the {name} angle {angle} is not within {least}° and {most}°"));
            }
        }
        Ok(Self { system, vertical, horizontal, candela })
    }

    /// With each intensity times `scale`. `None` if all is dark.
    pub(super) fn to_profile(&self, scale: f64) -> Option<Profile> {
        let row_step = step_for(&self.vertical, &ROW_STEPS);
        let (row_step, column_step) = match self.system {
            System::C if self.horizontal.len() == 1 => (row_step, 360.0),
            System::C => (row_step, step_for(&self.horizontal, &COLUMN_STEPS)),
            System::A | System::B => {
                (row_step.min(step_for(&self.horizontal, &ROW_STEPS)).clamp(0.25, 0.5), 2.0)
            }
        };
        let [rows, columns] =
            [180.0 / row_step + 1.0, 360.0 / column_step].map(|count: f64| count.round() as usize);
        Profile::new(rows, columns, |polar, round| self.toward(polar, round).unwrap_or(0.0) * scale)
    }

    /// `None` where nothing was measured.
    fn toward(&self, polar: f64, round: f64) -> Option<f64> {
        let (vertical, planes) = match self.system {
            System::C => (polar, self.planes_at(round)),
            System::A | System::B => {
                let ((aside, ahead), (sin, cos)) =
                    (polar.to_radians().sin_cos(), round.to_radians().sin_cos());
                let (right, up) = (aside * cos, aside * sin);
                let (vertical, horizontal) = match self.system {
                    System::A => (up.asin(), right.atan2(ahead)),
                    _ => (up.atan2(ahead), right.asin()),
                };
                // A list that starts at 0 stands for both sides.
                let folded = |angles: &[f64], angle: f64| if angles[0] == 0.0 { angle.abs() } else { angle };
                let planes = match self.horizontal.len() {
                    1 => (0, 0, 0.0),
                    _ => between(&self.horizontal, folded(&self.horizontal, horizontal.to_degrees()))?,
                };
                (folded(&self.vertical, vertical.to_degrees()), planes)
            }
        };
        let rows = between(&self.vertical, vertical)?;
        Some(blend(planes, |plane| {
            blend(rows, |row| self.candela[plane * self.vertical.len() + row].max(0.0))
        }))
    }

    /// In system C, how far the horizontal angles go says what symmetry the lamp has.
    fn planes_at(&self, round: f64) -> Between {
        let (last, first) = (self.horizontal.len() - 1, self.horizontal[0]);
        let (span, past) = (self.horizontal[last] - first, (round - first).rem_euclid(360.0));
        let mirrored = |period: f64| (past % period).min(period - past % period).min(span);
        let past = match span - ROUNDING {
            ..=90.0 => mirrored(180.0),
            ..=180.0 => mirrored(360.0),
            _ => past,
        };
        between(&self.horizontal, first + past).unwrap_or((last, 0, (past - span) / (360.0 - span)))
    }
}

/// Two places in a list, and how far from the first to the second.
type Between = (usize, usize, f64);

fn between(angles: &[f64], angle: f64) -> Option<Between> {
    let last = angles.len() - 1;
    let next = angles.partition_point(|&other| other < angle).min(last);
    let before = next.saturating_sub(1);
    let along = ((angle - angles[before]) / (angles[next] - angles[before]).max(1e-9)).clamp(0.0, 1.0);
    (angles[0] - ROUNDING..=angles[last] + ROUNDING).contains(&angle).then_some((before, next, along))
}

fn blend((first, second, along): Between, value: impl Fn(usize) -> f64) -> f64 {
    value(first) * (1.0 - along) + value(second) * along
}

fn step_for(angles: &[f64], steps: &[f64]) -> f64 {
    let meets =
        |step: &f64| angles.iter().all(|angle| (angle - (angle / step).round() * step).abs() <= ROUNDING);
    steps.iter().copied().find(meets).unwrap_or(steps[steps.len() - 1])
}
