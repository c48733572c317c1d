//! The part of a clip that moves one named camera.

use glam::{DQuat, DVec2, DVec3, EulerRot};
use smol_str::SmolStr;

use super::{CameraPath, CameraPose, PoseProvider};
use crate::Track;

/// Tracks for a camera. What has no keys follows the provider; a track lies over the path.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CameraChannel {
    /// The name by which a rig binds it.
    pub name: SmolStr,
    /// A flight through keys.
    pub path: CameraPath,
    /// Metres.
    pub position: Track<DVec3>,
    /// Degrees about +Y. Angles are not wrapped: 0 to 720 is two turns.
    pub yaw: Track<f64>,
    /// Degrees about the local +X.
    pub pitch: Track<f64>,
    /// Degrees about the local +Z.
    pub roll: Track<f64>,
    /// Degrees, before zoom.
    pub fov: Track<f64>,
    /// A factor on top of the field of view.
    pub zoom: Track<f64>,
    /// Metres.
    pub focus_distance: Track<f64>,
    /// EV100.
    pub exposure: Track<f64>,
    /// Pixels. A camera shown in a window ignores it.
    pub output_size: Track<DVec2>,
}

impl CameraChannel {
    /// A channel without keys.
    pub fn new(name: impl Into<SmolStr>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The time of its last key.
    pub(crate) fn duration(&self) -> f64 {
        [&self.yaw, &self.pitch, &self.roll, &self.fov, &self.zoom, &self.focus_distance, &self.exposure]
            .map(Track::duration)
            .into_iter()
            .chain([self.path.duration(), self.position.duration(), self.output_size.duration()])
            .fold(0.0, f64::max)
    }

    /// The provider's pose with whatever is keyed laid over it. Allocates nothing.
    pub(crate) fn sample(&self, time: f64, provider: &dyn PoseProvider) -> CameraPose {
        let mut pose = self.path.sample(time, provider);
        pose.position = self.position.sample(time).unwrap_or(pose.position);
        let angles =
            [&self.yaw, &self.pitch, &self.roll].map(|track| track.sample(time).map(f64::to_radians));
        if angles != [None; 3] {
            let (yaw, pitch, roll) = pose.orientation.to_euler(EulerRot::YXZ);
            pose.orientation = DQuat::from_euler(
                EulerRot::YXZ,
                angles[0].unwrap_or(yaw),
                angles[1].unwrap_or(pitch),
                angles[2].unwrap_or(roll),
            );
        }
        for (track, value) in [
            (&self.fov, &mut pose.fov),
            (&self.zoom, &mut pose.zoom),
            (&self.focus_distance, &mut pose.focus_distance),
            (&self.exposure, &mut pose.exposure),
        ] {
            *value = track.sample(time).unwrap_or(*value);
        }
        pose.output_size =
            self.output_size.sample(time).map_or(pose.output_size, |size| size.round().as_uvec2());
        pose.keep_usable();
        pose
    }
}
