//! A rig decides a camera's pose: a provider underneath, a clip on top, or code in place of both.

use std::sync::Arc;

use super::{CameraError, CameraPose, PoseProvider};
use crate::Clip;

/// Lays a clip's camera channel over a provider.
pub struct Rig {
    base: Base,
    /// The clip, and the index of the channel in it.
    binding: Option<(Arc<Clip>, usize)>,
}

enum Base {
    Provider(Box<dyn PoseProvider + Send>),
    Steered(CameraPose),
}

impl Rig {
    /// A rig that follows `provider`.
    pub fn new(provider: impl PoseProvider + Send + 'static) -> Self {
        Self { base: Base::Provider(Box::new(provider)), binding: None }
    }

    /// Follows another provider, and keeps the clip.
    pub fn follow(&mut self, provider: impl PoseProvider + Send + 'static) {
        self.base = Base::Provider(Box::new(provider));
    }

    /// Plays the channel of `clip` for the camera named `camera`. Any number of rigs may share it.
    pub fn bind(&mut self, clip: Arc<Clip>, camera: &str) -> Result<(), CameraError> {
        let index = clip.cameras().iter().position(|channel| channel.name == camera);
        self.binding = Some((clip, index.ok_or_else(|| CameraError::NoChannel(camera.into()))?));
        Ok(())
    }

    /// Takes the rig over at the pose that it has at `time`, and lets go of the clip and the provider.
    /// Write to the result to steer; grabbing again returns the same pose.
    pub fn grab(&mut self, time: f64) -> &mut CameraPose {
        self.base = Base::Steered(self.sample(time));
        self.binding = None;
        match &mut self.base {
            Base::Steered(pose) => pose,
            Base::Provider(_) => unreachable!("the base was replaced just above"),
        }
    }

    /// The pose at `time`.
    pub fn sample(&self, time: f64) -> CameraPose {
        match &self.binding {
            Some((clip, channel)) => clip.cameras()[*channel].sample(time, self.provider()),
            None => self.unkeyed(),
        }
    }

    /// The pose without the clip.
    pub(super) fn unkeyed(&self) -> CameraPose {
        let mut pose = self.provider().pose();
        pose.keep_usable();
        pose
    }

    fn provider(&self) -> &dyn PoseProvider {
        match &self.base {
            Base::Provider(provider) => provider.as_ref(),
            Base::Steered(pose) => pose,
        }
    }
}
