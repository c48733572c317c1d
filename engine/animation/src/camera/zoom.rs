//! A leg across orders of magnitude.
//!
//! The camera hangs behind a point in the middle of its view. Its distance from that point changes by one factor each
//! second, and the point moves in step with the distance, so the picture flows at one rate all the way.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3, EulerRot};

use super::spline::Place;
use super::{LookAt, PathKey};

/// The depth at the nearer key if it has none, in metres and at most in lengths of the leg.
const NEAR: (f64, f64) = (3.0, 1e-3);

#[derive(Clone, Debug)]
pub(super) struct Zoom {
    /// What is in the middle of the view at either end, from the start.
    subjects: [DVec3; 2],
    depths: [f64; 2],
    turns: [DQuat; 2],
}

impl Zoom {
    /// `None` unless the leg zooms, and leads somewhere.
    pub(super) fn between(from: &PathKey, to: &PathKey) -> Option<Self> {
        let chord = to.position - from.position;
        let length = Some(chord.length()).filter(|length| to.zoom && *length > 0.0)?;
        let point = match to.look_at {
            Some(LookAt::Point(point)) => Some(point),
            _ => to.pivot,
        };
        let sights = point.map(|point| [point - from.position, point - to.position]);
        let (depths, turns) = match sights.filter(|sights| !sights.contains(&DVec3::ZERO)) {
            Some(sights) => (sights.map(DVec3::length), facing(sights)),
            None => {
                let closes_in = match (from.depth, to.depth, from.orientation) {
                    (Some(first), Some(last), _) => last < first,
                    (.., Some(turn)) => (turn * DVec3::NEG_Z).dot(chord) > 0.0,
                    _ => true,
                };
                let keys = if closes_in { [to, from] } else { [from, to] };
                let near = keys[0].depth.unwrap_or(NEAR.0.min(NEAR.1 * length));
                let far = keys[1].depth.unwrap_or(length + near);
                let keyed = from.orientation.filter(|_| to.look_at.is_none());
                let turns = keyed.map(|turn| [turn, to.orientation.unwrap_or(turn)]);
                let along = || facing([if closes_in { chord } else { -chord }; 2]);
                (if closes_in { [far, near] } else { [near, far] }, turns.unwrap_or_else(along))
            }
        };
        let ahead = |end: usize| turns[end] * DVec3::NEG_Z * depths[end];
        Some(Self { subjects: [ahead(0), chord + ahead(1)], depths, turns })
    }

    /// The offset from the start, `t` of the way along.
    pub(super) fn offset(&self, t: f64) -> DVec3 {
        let ([first, last], [from, to]) = (self.depths, self.turns);
        let growth = (last / first).ln();
        let share = if growth.abs() < 1e-9 { t } else { (growth * t).exp_m1() / growth.exp_m1() };
        let turn = Place { t, neighbours: [0.0; 2] }.orientation([from, from, to, to]);
        self.subjects[0].lerp(self.subjects[1], share) - turn * DVec3::NEG_Z * first * (growth * t).exp()
    }
}

/// Level orientations along two lines of sight. A vertical one takes the other's heading.
fn facing(sights: [DVec3; 2]) -> [DQuat; 2] {
    let pitches = sights.map(|sight| sight.y.atan2(sight.x.hypot(sight.z)));
    [0, 1].map(|end| {
        let sight = sights[if pitches[end].abs() < FRAC_PI_2 - 1e-12 { end } else { 1 - end }];
        DQuat::from_euler(EulerRot::YXZ, (-sight.x).atan2(-sight.z), pitches[end], 0.0)
    })
}
