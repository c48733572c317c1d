//! Looking at a target without a flip.
//!
//! A camera that keeps its horizon level must spin half a turn in an instant as it passes over its target.
//! Such passes are found along the path, and around each the heading turns gradually instead, while the line
//! of sight stays on the target. No frame depends on the one before.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use glam::{DQuat, DVec3};
use parking_lot::Mutex;

use super::spline::short_way;
use crate::Easing;

const CELLS_PER_LEG: usize = 32;
/// A pass is a turn of more than this within one cell, in radians...
const SUDDEN_TURN: f64 = 0.26;
/// ...while the line of sight is steeper than 45°.
const STEEP: f64 = 1.0;
/// The least time over which the heading is turned on each side of a pass.
const MARGIN_SECONDS: f64 = 1.0;

/// Finds the passes of one path, by looking only at the legs near a time.
#[derive(Debug, Default)]
pub(super) struct Passes {
    /// For each leg, the earliest time that a pass on it or a later leg can affect.
    earliest: Vec<f64>,
    /// The latest time that one on it or an earlier leg can.
    latest: Vec<f64>,
    /// The last one found. A camera that stays above its target makes one pass of the whole path, which
    /// would otherwise be walked for every frame.
    recent: Mutex<Option<Sighting>>,
}

/// A pass, the legs that were searched for it, and the lines of sight at its ends.
type Sighting = (Pass, Range<usize>, [DVec3; 2]);

impl Clone for Passes {
    fn clone(&self) -> Self {
        Self { earliest: self.earliest.clone(), latest: self.latest.clone(), recent: Mutex::default() }
    }
}

/// A stretch of a path along which one target is watched.
pub(super) struct Watch<'a> {
    /// Those of all the path's keys.
    pub(super) times: &'a [f64],
    pub(super) legs: Range<usize>,
    /// The vector from the camera to the target at any time.
    pub(super) sight: &'a dyn Fn(f64) -> DVec3,
}

/// The orientation at `time`. `None` if the camera and its target are never apart.
pub(super) fn orientation(watch: &Watch, passes: &Passes, time: f64) -> Option<DQuat> {
    let (first, last, sight) = (watch.times[watch.legs.start], watch.times[watch.legs.end], watch.sight);
    let direction = [time, (time - 1e-3).max(first), (time + 1e-3).min(last)]
        .into_iter()
        .find_map(|time| sight(time).try_normalize())?;
    let (yaw, upward) = match passes.around(watch, time) {
        Some(Pass { from, to, upward }) => {
            let (from, to) = (from.max(first), to.min(last));
            let (start, end) = (heading(sight(from)), heading(sight(to)));
            let (start, end) = (start.or(end).unwrap_or(0.0), end.or(start).unwrap_or(0.0));
            // The bias settles which way exactly half a turn goes, whatever the rounding.
            let turn = short_way(end - start - 1e-6) + 1e-6;
            (start + turn * Easing::Natural.apply((time - from) / (to - from)), upward)
        }
        None => (heading(direction).unwrap_or(0.0), direction.y > 0.0),
    };
    // Seen from the pole a heading is only a roll, and the tilt from there to the target is smooth.
    let (pole, pitch) = if upward { (DVec3::Y, FRAC_PI_2) } else { (DVec3::NEG_Y, -FRAC_PI_2) };
    let across = pole.cross(direction);
    let tilt =
        DQuat::from_axis_angle(across.normalize_or(DVec3::X), across.length().atan2(pole.dot(direction)));
    Some((tilt * DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch)).normalize())
}

fn heading(sight: DVec3) -> Option<f64> {
    (sight.x.hypot(sight.z) > 1e-9 * sight.y.abs()).then(|| (-sight.x).atan2(-sight.z))
}

#[derive(Clone, Copy, Debug)]
struct Pass {
    from: f64,
    to: f64,
    upward: bool,
}

impl Pass {
    fn holds(&self, time: f64) -> bool {
        (self.from..=self.to).contains(&time)
    }

    fn join(self, other: Self) -> Self {
        Self { to: self.to.max(other.to), ..if other.from < self.from { other } else { self } }
    }
}

impl Passes {
    pub(super) fn new(times: &[f64]) -> Self {
        let mut earliest: Vec<_> = times.windows(2).map(|leg| leg[0] - margin(leg)).collect();
        let mut latest: Vec<_> = times.windows(2).map(|leg| leg[1] + margin(leg)).collect();
        for leg in 1..latest.len() {
            let back = latest.len() - leg;
            latest[leg] = latest[leg].max(latest[leg - 1]);
            earliest[back - 1] = earliest[back - 1].min(earliest[back]);
        }
        Self { earliest, latest, recent: Mutex::default() }
    }

    /// The pass that `time` lies in. Passes that overlap count as one.
    fn around(&self, watch: &Watch, time: f64) -> Option<Pass> {
        let (first, last) = (watch.times[watch.legs.start], watch.times[watch.legs.end]);
        let ends = |pass: &Pass| [pass.from.max(first), pass.to.min(last)].map(watch.sight);
        let recent = self.recent.lock().clone();
        if let Some((pass, legs, seen)) = recent
            && pass.holds(time)
            && legs == watch.legs
            && ends(&pass) == seen
        {
            return Some(pass);
        }
        let mut pass = self.holding(watch, time)?;
        while let Some(later) = self.holding(watch, pass.to).filter(|later| later.to > pass.to) {
            pass = pass.join(later);
        }
        while let Some(earlier) = self.holding(watch, pass.from).filter(|earlier| earlier.from < pass.from) {
            pass = pass.join(earlier);
        }
        *self.recent.lock() = Some((pass, watch.legs.clone(), ends(&pass)));
        Some(pass)
    }

    /// The passes of single cells that `time` lies in, as one.
    fn holding(&self, watch: &Watch, time: f64) -> Option<Pass> {
        let first = self.latest.partition_point(|&latest| latest < time).max(watch.legs.start);
        let end = self.earliest.partition_point(|&earliest| earliest <= time).min(watch.legs.end);
        let mut found: Option<Pass> = None;
        for leg in (first..end).map(|leg| &watch.times[leg..leg + 2]) {
            let (step, margin) = ((leg[1] - leg[0]) / CELLS_PER_LEG as f64, margin(leg));
            if time < leg[0] - margin || time > leg[1] + margin || is_clear(leg, watch.sight) {
                continue;
            }
            let mut before = None;
            for start in (0..CELLS_PER_LEG).map(|cell| leg[0] + step * cell as f64) {
                let cell = Pass { from: start - margin, to: start + step + margin, upward: false };
                if !cell.holds(time) {
                    continue;
                }
                let after = (watch.sight)(start + step);
                let before = before.replace(after).unwrap_or_else(|| (watch.sight)(start));
                if is_pass(before, after) {
                    let pass = Pass { upward: before.y + after.y > 0.0, ..cell };
                    found = Some(found.map_or(pass, |found| found.join(pass)));
                }
            }
        }
        found
    }
}

fn margin(leg: &[f64]) -> f64 {
    MARGIN_SECONDS.max(0.25 * (leg[1] - leg[0]))
}

/// Whether the whole leg lies too far to the side of the target to pass over it.
fn is_clear(leg: &[f64], sight: &dyn Fn(f64) -> DVec3) -> bool {
    let [start, middle, end] = [leg[0], leg[0].midpoint(leg[1]), leg[1]].map(|time| sight(time).with_y(0.0));
    middle.length() > 2.0 * (middle.distance(start) + middle.distance(end))
}

fn is_pass(before: DVec3, after: DVec3) -> bool {
    let sudden = match (heading(before), heading(after)) {
        (Some(before), Some(after)) => short_way(after - before).abs() > SUDDEN_TURN,
        _ => true,
    };
    let travel = (after - before).with_y(0.0);
    let along = (-before.dot(travel) / travel.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    let nearest = before.lerp(after, along);
    sudden && nearest.y.abs() > STEEP * nearest.x.hypot(nearest.z)
}
