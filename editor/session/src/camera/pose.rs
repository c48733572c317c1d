//! Where the editor camera is and what it turns about: what a bookmark holds.

use glam::{DQuat, DVec3};
use longshot_scene::{Projection, View};
use serde::{Deserialize, Serialize};

/// How far ahead the pivot is until a focus replaces it.
pub(super) const PIVOT_DISTANCE: f64 = 5.0;
/// An orthographic view reaches this many orbit distances before and behind the camera.
const ORTHOGRAPHIC_DEPTH: f64 = 1000.0;
/// No gesture takes the camera further out than this; the world ends at a tenth of it.
pub(super) const FARTHEST: f64 = 1e14;

/// A rigid frame that a pose is expressed in: the world's, or that of the entity being ridden.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Frame {
    pub origin: DVec3,
    pub rotation: DQuat,
}

impl Frame {
    pub(super) fn point_to_world(&self, point: DVec3) -> DVec3 {
        self.origin + self.rotation * point
    }

    pub(super) fn to_world(self, pose: Pose) -> Pose {
        pose.mapped(self.rotation, |point| self.point_to_world(point))
    }

    pub(super) fn to_local(self, pose: Pose) -> Pose {
        let inverse = self.rotation.inverse();
        pose.mapped(inverse, |point| inverse * (point - self.origin))
    }
}

/// What the camera orbits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Pivot {
    /// This far along the line of sight, wherever the camera goes.
    Ahead(f64),
    At(DVec3),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
    pub pivot: Pivot,
    /// The distance to what was last framed or approached. It sizes the near plane and blind dollying.
    pub reach: f64,
    pub fov: f64,
    pub orthographic: bool,
}

impl Default for Pose {
    fn default() -> Self {
        Self {
            position: DVec3::new(0.0, 2.0, 6.0),
            rotation: DQuat::from_rotation_x(-15.0_f64.to_radians()),
            pivot: Pivot::Ahead(PIVOT_DISTANCE),
            reach: PIVOT_DISTANCE,
            fov: View::DEFAULT_FOV,
            orthographic: false,
        }
    }
}

impl Pose {
    pub(super) fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    pub(super) fn pivot_point(&self) -> DVec3 {
        match self.pivot {
            Pivot::Ahead(distance) => self.position + self.forward() * distance,
            Pivot::At(point) => point,
        }
    }

    pub(super) fn orbit_distance(&self) -> f64 {
        match self.pivot {
            Pivot::Ahead(distance) => distance,
            Pivot::At(point) => point.distance(self.position),
        }
    }

    /// Whether a focus set the pivot, and the camera still faces it.
    pub(super) fn faces_fixed_pivot(&self) -> bool {
        let Pivot::At(point) = self.pivot else { return false };
        let offset = point - self.position;
        offset.dot(self.forward()) > offset.length() * self.fov.min(80.0).to_radians().cos()
    }

    /// Moves the camera and its pivot together.
    pub(super) fn shift(&mut self, by: DVec3) {
        self.position += by;
        if let Pivot::At(point) = &mut self.pivot {
            *point += by;
        }
    }

    /// This pose, looking along `rotation` at `centre` from `distance`.
    pub(super) fn aimed(self, rotation: DQuat, centre: DVec3, distance: f64) -> Self {
        let position = centre + rotation * DVec3::Z * distance;
        Self { position, rotation, pivot: Pivot::At(centre), reach: distance, ..self }
    }

    pub(super) fn view(&self) -> View {
        let projection = if self.orthographic {
            let (height, depth) =
                (2.0 * self.reach * (self.fov.to_radians() * 0.5).tan(), self.reach * ORTHOGRAPHIC_DEPTH);
            Projection::Orthographic { height, near: -depth, far: depth }
        } else {
            Projection::Perspective { fov: self.fov, near: View::near_for(self.reach) }
        };
        View::new(self.position, self.rotation, projection)
    }

    pub(super) fn between(from: &Self, to: &Self, part: f64) -> Self {
        let mix = |from: f64, to: f64| from + (to - from) * part;
        Self {
            position: from.position + (to.position - from.position) * part,
            rotation: from.rotation.slerp(to.rotation, part),
            reach: mix(from.reach, to.reach),
            fov: mix(from.fov, to.fov),
            ..*to
        }
    }

    /// Whether a pose from a file can be used.
    pub(super) fn is_sound(&self) -> bool {
        self.position.abs().max_element() <= FARTHEST
            && self.rotation.is_normalized()
            && self.orbit_distance().is_finite()
            && self.reach > 0.0
            && self.reach <= FARTHEST
            && super::FOV_RANGE.contains(&self.fov)
    }

    fn mapped(self, turn: DQuat, map: impl Fn(DVec3) -> DVec3) -> Self {
        let pivot = match self.pivot {
            Pivot::At(point) => Pivot::At(map(point)),
            ahead => ahead,
        };
        Self { position: map(self.position), rotation: turn * self.rotation, pivot, ..self }
    }
}
