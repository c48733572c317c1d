//! The editor camera. It is session state with no window: plain input goes in and a [`View`] comes out.
//!
//! This file holds the camera and the jumps that commands make; `state` has its state machine and `motion`
//! what the mouse and keys do each frame.

pub(crate) mod commands;
pub(crate) mod memory;
mod motion;
pub mod navigation;
mod orientation;
mod pose;
mod state;
#[cfg(test)]
mod tests;
mod walker;
pub(crate) mod walking;

use std::ops::RangeInclusive;

use glam::{DQuat, DVec2, DVec3};
use longshot_scene::{Projection, View};
use uuid::Uuid;

pub(crate) use motion::{Controls, Surroundings};
pub(crate) use navigation::Navigation;
pub(crate) use pose::Frame;
use pose::{FARTHEST, Pivot, Pose};
pub use state::CameraState;
use state::Machine;

const DEFAULT_SPEED: f64 = 5.0;
const SPEED_RANGE: RangeInclusive<f64> = 1e-4..=1e12;
const FOV_RANGE: RangeInclusive<f64> = 1.0..=170.0;
/// A framed sphere is taken to be this much larger.
const FRAMING_MARGIN: f64 = 1.25;
/// The near plane suits something this many seconds of flight away.
const NEAR_SECONDS: f64 = 1.0;
const BOOKMARKS: usize = 9;

/// A side to look at the scene from, orthographically.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Right,
    Left,
    Top,
    Bottom,
    Front,
    Back,
}

impl Side {
    pub const ALL: [Side; 6] = [Side::Right, Side::Left, Side::Top, Side::Bottom, Side::Front, Side::Back];

    /// From what is looked at toward the camera.
    pub fn direction(self) -> DVec3 {
        DVec3::AXES[self as usize / 2] * if (self as usize).is_multiple_of(2) { 1.0 } else { -1.0 }
    }

    pub fn name(self) -> &'static str {
        ["Right", "Left", "Top", "Bottom", "Front", "Back"][self as usize]
    }

    /// The id of the command that turns to this side.
    pub fn command(self) -> String {
        format!("view_{}", self.name().to_lowercase())
    }
}

/// The camera of one viewport.
#[derive(Clone, Debug)]
pub struct EditorCamera {
    /// In `frame`.
    pose: Pose,
    frame: Frame,
    ridden: Option<Uuid>,
    machine: Machine,
    drift: motion::Drift,
    walker: Option<walker::Walker>,
    speed: f64,
    /// The speed that the distance to the scene last gave.
    adapted_speed: Option<f64>,
    /// In the world.
    bookmarks: [Option<Pose>; BOOKMARKS],
}

impl Default for EditorCamera {
    fn default() -> Self {
        Self {
            pose: Pose::default(),
            frame: Frame::default(),
            ridden: None,
            machine: Machine::default(),
            drift: motion::Drift::default(),
            walker: None,
            speed: DEFAULT_SPEED,
            adapted_speed: None,
            bookmarks: [None; BOOKMARKS],
        }
    }
}

impl EditorCamera {
    /// In the world.
    pub fn view(&self) -> View {
        let mut view = self.frame.to_world(self.pose).view();
        // Whoever slows to a crawl is among tiny things.
        if let Projection::Perspective { near, .. } = &mut view.projection {
            *near = near.min(View::near_for(self.speed * NEAR_SECONDS));
        }
        view
    }

    pub fn pivot(&self) -> DVec3 {
        self.frame.point_to_world(self.pose.pivot_point())
    }

    /// Metres a second.
    pub fn speed(&self) -> f64 {
        self.adapted_speed.unwrap_or(self.speed)
    }

    pub fn set_speed(&mut self, speed: f64) {
        if speed.is_finite() {
            self.speed = speed.clamp(*SPEED_RANGE.start(), *SPEED_RANGE.end());
        }
    }

    /// Vertical, in degrees.
    pub fn fov(&self) -> f64 {
        self.pose.fov
    }

    pub fn set_fov(&mut self, fov: f64) {
        if fov.is_finite() {
            self.pose.fov = fov.clamp(*FOV_RANGE.start(), *FOV_RANGE.end());
        }
    }

    pub fn state(&self) -> CameraState {
        self.machine.state()
    }

    /// The entity whose frame the camera stays in.
    pub fn ridden(&self) -> Option<Uuid> {
        self.ridden
    }

    /// `Perspective`, or the side that an orthographic view is from.
    pub fn name(&self) -> &'static str {
        self.side().map_or(if self.pose.orthographic { "Orthographic" } else { "Perspective" }, Side::name)
    }

    pub fn side(&self) -> Option<Side> {
        let faces = |side: &Side| side.direction().dot(self.pose.forward()) < -0.999_999;
        Side::ALL.into_iter().find(faces).filter(|_| self.pose.orthographic)
    }

    /// Moves to `eye` at once, looking at `target`, which becomes the pivot. They must differ.
    pub fn look_at(&mut self, eye: DVec3, target: DVec3) {
        let aimed = self.pose.aimed(View::facing(target - eye), target, eye.distance(target));
        self.go_to(self.frame.to_local(Pose { position: eye, orthographic: false, ..aimed }), 0.0);
    }

    /// Takes the pose and field of view of `view` at once.
    pub(crate) fn set_view(&mut self, view: &View) {
        let pose = Pose { position: view.position, rotation: view.rotation, ..Pose::default() };
        let pose = Pose { fov: self.pose.fov, ..self.frame.to_local(pose) };
        self.go_to(pose, 0.0);
        if let Projection::Perspective { fov, .. } = view.projection {
            self.set_fov(fov);
        }
    }

    /// Backs up along the line of sight until the sphere, with a margin, fits the vertical field of view.
    pub(crate) fn frame_sphere(&mut self, centre: DVec3, radius: f64, glide_seconds: f64) {
        let half_fov = self.pose.fov.to_radians() * 0.5;
        let distance = (radius * FRAMING_MARGIN / half_fov.sin()).min(FARTHEST);
        let world = self.frame.to_world(self.pose);
        self.go_to(self.frame.to_local(world.aimed(world.rotation, centre, distance)), glide_seconds);
    }

    /// Makes `point` the pivot without moving, unless it is out of sight.
    fn turn_about(&mut self, point: DVec3) {
        let pivot = self.frame.to_local(Pose { pivot: Pivot::At(point), ..self.pose }).pivot;
        self.pose = Some(Pose { pivot, ..self.pose }).filter(Pose::faces_fixed_pivot).unwrap_or(self.pose);
    }

    /// Looks at the pivot orthographically from `side`.
    pub(crate) fn turn_to(&mut self, side: Side, glide_seconds: f64) {
        let rotation = View::facing(-side.direction());
        let distance = self.pose.orbit_distance().max(motion::least_distance(self.pose.position));
        let aimed = self.pose.aimed(rotation, self.pose.pivot_point(), distance);
        self.go_to(Pose { orthographic: true, ..aimed }, glide_seconds);
    }

    /// Leaves an orthographic view.
    pub(crate) fn turn_to_perspective(&mut self) {
        if self.pose.orthographic {
            let rotation = orientation::turn_upright(self.pose.rotation, DVec2::ZERO);
            let aimed = self.pose.aimed(rotation, self.pose.pivot_point(), self.pose.reach);
            self.go_to(Pose { orthographic: false, ..aimed }, 0.0);
        }
    }

    /// `slot` counts from zero.
    pub(crate) fn save_bookmark(&mut self, slot: usize) {
        if let Some(bookmark) = self.bookmarks.get_mut(slot) {
            *bookmark = Some(self.frame.to_world(self.pose));
        }
    }

    pub(crate) fn has_bookmark(&self, slot: usize) -> bool {
        matches!(self.bookmarks.get(slot), Some(Some(_)))
    }

    pub(crate) fn recall_bookmark(&mut self, slot: usize, glide_seconds: f64) {
        if let Some(Some(pose)) = self.bookmarks.get(slot) {
            self.go_to(self.frame.to_local(*pose), glide_seconds);
        }
    }

    /// Expresses the camera in an entity's frame, or the world's again, without moving it.
    pub(crate) fn ride(&mut self, entity: Option<(Uuid, Frame)>) {
        let world = self.frame.to_world(self.pose);
        (self.ridden, self.frame) = entity.map_or((None, Frame::default()), |(id, frame)| (Some(id), frame));
        self.go_to(self.frame.to_local(world), 0.0);
    }

    /// Follows the ridden entity.
    pub(crate) fn carry(&mut self, frame: Frame) {
        self.frame = frame;
    }

    fn go_to(&mut self, pose: Pose, glide_seconds: f64) {
        if !pose.is_sound() {
            return;
        }
        self.drift = motion::Drift::default();
        if glide_seconds > 0.0 {
            self.machine.glide(self.pose, pose, glide_seconds);
        } else {
            self.machine.stop_gliding();
            self.pose = pose;
        }
    }

    /// Rolls back to +Y up, if a change of profile or of frame left the camera tilted.
    fn right_itself(&mut self) {
        const SECONDS: f64 = 0.25;
        let tilt = |rotation: DQuat| ((rotation * DVec3::X).y.abs()).max(-(rotation * DVec3::Y).y);
        if tilt(self.pose.rotation) > 1e-6 {
            let rotation = orientation::turn_upright(self.pose.rotation, DVec2::ZERO);
            self.go_to(Pose { rotation, ..self.pose }, SECONDS);
        }
    }

    /// A pivot that is out of sight would swing the view away, so what is straight ahead replaces it.
    fn find_lost_pivot(&mut self, surroundings: &Surroundings) {
        if matches!(self.pose.pivot, Pivot::At(_)) && !self.pose.faces_fixed_pivot() {
            let ahead = self.cast(surroundings, self.pose.forward());
            self.pose.pivot = Pivot::Ahead(ahead.unwrap_or(pose::PIVOT_DISTANCE));
        }
    }
}
