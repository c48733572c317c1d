//! Interpolation across one leg of a path that looks at the legs on either side.
//!
//! The slopes are Fritsch and Butland's: continuous at each key, and never past a key's value, so a camera
//! that stops turning does not swing beyond and back.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, EulerRot};

use crate::Blend;
use crate::curve::{hermite, unit};

/// A place on a leg. Values come in fours: the key before the leg, its two ends, and the key after.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    /// 0 at the start of the leg and 1 at its end; an overshoot leaves that range.
    pub(super) t: f64,
    /// The spans of the legs before and after, in spans of this one. 0 where the run has no such leg.
    pub(super) neighbours: [f64; 2],
}

impl Place {
    pub(super) fn number(&self, [before, from, to, after]: [f64; 4]) -> f64 {
        from + self.change([from - before, to - from, after - to])
    }

    /// How much of the middle one of three consecutive changes has happened.
    pub(super) fn change(&self, [before, own, after]: [f64; 3]) -> f64 {
        if !(0.0..=1.0).contains(&self.t) {
            return own * self.t;
        }
        let (leaving, arriving) =
            (slope(own, before, self.neighbours[0]), slope(own, after, self.neighbours[1]));
        hermite(0.0, leaving, own, arriving, self.t)
    }

    /// Turns the short way. Between level keys the horizon stays level, which a great arc would tilt.
    pub(super) fn orientation(&self, keys: [DQuat; 4]) -> DQuat {
        if self.t == 0.0 {
            return keys[1];
        }
        if let [Some(a), Some(b), Some(c), Some(d)] = keys.map(level_angles) {
            let turns = [b.0 - a.0, c.0 - b.0, d.0 - c.0].map(short_way);
            let (yaw, pitch) = (b.0 + self.change(turns), self.number([a.1, b.1, c.1, d.1]));
            return DQuat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0);
        }
        if self.neighbours == [0.0; 2] {
            return keys[1].blend(&keys[2], self.t);
        }
        let mut aligned = keys;
        for index in 1..4 {
            if aligned[index].dot(aligned[index - 1]) < 0.0 {
                aligned[index] = -aligned[index];
            }
        }
        unit(&[0, 1, 2, 3].map(|axis| self.number(aligned.map(|key| key.to_array()[axis]))))
    }
}

/// The slope at a key, between a leg of span 1 and a neighbour of span `span`.
fn slope(own: f64, neighbour: f64, span: f64) -> f64 {
    if span == 0.0 {
        return own;
    }
    let other = neighbour / span;
    if own * other <= 0.0 {
        return 0.0;
    }
    let (own_weight, other_weight) = (1.0 + 2.0 * span, 2.0 + span);
    (own_weight + other_weight) / (own_weight / own + other_weight / other)
}

/// An angle in radians, brought within half a turn of zero.
pub(super) fn short_way(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// Yaw and pitch, if those two describe the orientation.
fn level_angles(orientation: DQuat) -> Option<(f64, f64)> {
    let (yaw, pitch, roll) = orientation.to_euler(EulerRot::YXZ);
    (roll.abs() < 1e-6).then_some((yaw, pitch))
}
