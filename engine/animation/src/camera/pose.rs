//! A camera's pose, and the providers that a rig can take it from.

use std::sync::Arc;

use glam::{DQuat, DVec3, UVec2};
use parking_lot::RwLock;

/// The zoom used in place of one that has reached zero or less.
const MIN_ZOOM: f64 = 1e-3;

/// Where a camera is, and how its lens is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraPose {
    /// Metres.
    pub position: DVec3,
    /// The camera looks along its local −Z.
    pub orientation: DQuat,
    /// The vertical field of view before zoom, in degrees.
    pub fov: f64,
    /// Divides the tangent of half the field of view.
    pub zoom: f64,
    /// Metres.
    pub focus_distance: f64,
    /// EV100.
    pub exposure: f64,
    /// The image's size in pixels.
    pub output_size: UVec2,
}

impl Default for CameraPose {
    fn default() -> Self {
        Self {
            position: DVec3::ZERO,
            orientation: DQuat::IDENTITY,
            fov: 60.0,
            zoom: 1.0,
            focus_distance: 10.0,
            exposure: 15.0,
            output_size: UVec2::new(1920, 1080),
        }
    }
}

impl CameraPose {
    /// The vertical field of view with zoom applied, in degrees.
    pub fn zoomed_fov(&self) -> f64 {
        if self.zoom == 1.0 {
            return self.fov;
        }
        2.0 * ((0.5 * self.fov).to_radians().tan() / self.zoom.max(MIN_ZOOM)).atan().to_degrees()
    }

    /// The direction in which it looks.
    pub fn forward(&self) -> DVec3 {
        self.orientation * DVec3::NEG_Z
    }

    /// The direction of the top of the image.
    pub fn up(&self) -> DVec3 {
        self.orientation * DVec3::Y
    }

    /// Brings back what an overshoot took out of range.
    pub(super) fn keep_usable(&mut self) {
        self.fov = self.fov.clamp(1e-3, 179.0);
        self.zoom = self.zoom.max(MIN_ZOOM);
        self.focus_distance = self.focus_distance.max(1e-6);
        self.output_size = self.output_size.max(UVec2::ONE);
    }
}

/// What a key looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookAt {
    /// A place that stays put.
    Point(DVec3),
    /// Something that may move, by a number that [`PoseProvider::locate`] understands.
    Target(usize),
}

/// Gives a rig everything that its clip does not key: a fixed pose, an entity, or an editor's camera.
pub trait PoseProvider {
    /// The pose as it is now.
    fn pose(&self) -> CameraPose;

    /// Where a [`LookAt::Target`] is at a time of the clip. A key whose target is nowhere looks as it was
    /// captured.
    fn locate(&self, _target: usize, _time: f64) -> Option<DVec3> {
        None
    }
}

impl PoseProvider for CameraPose {
    fn pose(&self) -> CameraPose {
        *self
    }
}

/// A pose that its owner keeps moving while rigs follow it, such as that of an entity or of an editor's
/// camera. Clones are the same pose.
#[derive(Clone, Debug, Default)]
pub struct SharedPose(Arc<RwLock<Shared>>);

#[derive(Debug, Default)]
struct Shared {
    pose: CameraPose,
    targets: Vec<Option<DVec3>>,
}

impl SharedPose {
    /// Moves every rig that follows it.
    pub fn set(&self, pose: CameraPose) {
        self.0.write().pose = pose;
    }

    /// Says where a [`LookAt::Target`] is now.
    pub fn set_target(&self, target: usize, position: Option<DVec3>) {
        let targets = &mut self.0.write().targets;
        targets.resize(targets.len().max(target + 1), None);
        targets[target] = position;
    }
}

impl PoseProvider for SharedPose {
    fn pose(&self) -> CameraPose {
        self.0.read().pose
    }

    fn locate(&self, target: usize, _time: f64) -> Option<DVec3> {
        *self.0.read().targets.get(target)?
    }
}
