//! Looking at a target without a flip.
//!
//! A camera that keeps its horizon level must spin half a turn in an instant as it passes over its target.
//! Such passes are found along the path, and around each the heading turns gradually instead, while the line
//! of sight stays on the target. Nothing is remembered from frame to frame, so any frame stands alone.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};

use super::spline::short_way;
use crate::Easing;

const CELLS_PER_LEG: usize = 32;
/// A pass is a turn of more than this within one cell, in radians...
const SUDDEN_TURN: f64 = 0.26;
/// ...while the line of sight is steeper than 45°.
const STEEP: f64 = 1.0;
/// The least time over which the heading is turned on each side of a pass.
const MARGIN_SECONDS: f64 = 1.0;

/// The orientation at `time`. `times` are those of the keys between which one target is watched, and `sight`
/// gives the vector from the camera to the target at any time. `None` if they are never apart.
pub(super) fn orientation(times: &[f64], time: f64, sight: &dyn Fn(f64) -> DVec3) -> Option<DQuat> {
    let (first, last) = (*times.first()?, *times.last()?);
    let direction = [time, (time - 1e-3).max(first), (time + 1e-3).min(last)]
        .into_iter()
        .find_map(|time| sight(time).try_normalize())?;
    let (yaw, upward) = match pass_around(times, time, sight) {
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

#[derive(Clone, Copy)]
struct Pass {
    from: f64,
    to: f64,
    upward: bool,
}

/// The pass that `time` lies in. Passes that overlap count as one.
fn pass_around(times: &[f64], time: f64, sight: &dyn Fn(f64) -> DVec3) -> Option<Pass> {
    let mut current: Option<Pass> = None;
    for leg in times.windows(2) {
        let step = (leg[1] - leg[0]) / CELLS_PER_LEG as f64;
        let margin = MARGIN_SECONDS.max(0.25 * (leg[1] - leg[0]));
        let mut before = sight(leg[0]);
        for cell in 0..CELLS_PER_LEG {
            let start = leg[0] + step * cell as f64;
            let after = sight(start + step);
            if is_pass(before, after) {
                let found = Pass {
                    from: start - margin,
                    to: start + step + margin,
                    upward: before.y + after.y > 0.0,
                };
                match &mut current {
                    Some(pass) if found.from <= pass.to => {
                        (pass.from, pass.to) = (pass.from.min(found.from), pass.to.max(found.to));
                    }
                    Some(pass) if time <= pass.to => return current.filter(|pass| pass.from <= time),
                    _ => current = Some(found),
                }
            }
            before = after;
        }
    }
    current.filter(|pass| (pass.from..=pass.to).contains(&time))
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
