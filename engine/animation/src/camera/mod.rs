//! Cameras: paths through keys, rigs that lay a clip over a moving pose, and handles to running cameras.

mod channel;
mod gaze;
mod handle;
mod path;
mod pose;
mod rig;
pub(crate) mod shape;
mod spline;
mod zoom;

pub use channel::CameraChannel;
pub use handle::{Camera, CameraFrame, CameraHandle, ViewId};
pub use path::{CameraPath, PathKey};
pub use pose::{CameraPose, LookAt, PoseProvider, SharedPose};
pub use rig::Rig;

/// Why a camera cannot do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CameraError {
    /// Its owner closed or dropped it.
    #[error("the camera is closed")]
    Closed,
    /// Its owner gave up on it, for this reason.
    #[error("the camera failed: {0}")]
    Failed(String),
    /// The clip has nothing for a camera of this name.
    #[error("the clip has no channel for a camera named \"{0}\"")]
    NoChannel(String),
}
