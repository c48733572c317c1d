//! The camera's state machine. Pan and Animating lie over Free or Orbit, and return to it.

use super::EditorCamera;
use super::pose::Pose;

/// What the camera does with the mouse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CameraState {
    /// Looks about and flies.
    #[default]
    Free,
    /// Turns about the pivot.
    Orbit,
    /// Slides with its pivot.
    Pan,
    /// Glides to a pose, and ignores input.
    Animating,
}

#[derive(Clone, Copy, Debug)]
struct Glide {
    from: Pose,
    to: Pose,
    elapsed: f64,
    seconds: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Machine {
    orbiting: bool,
    panning: bool,
    glide: Option<Glide>,
}

impl Machine {
    pub(super) fn state(&self) -> CameraState {
        match self {
            Self { glide: Some(_), .. } => CameraState::Animating,
            Self { panning: true, .. } => CameraState::Pan,
            Self { orbiting: true, .. } => CameraState::Orbit,
            _ => CameraState::Free,
        }
    }

    pub(super) fn glide(&mut self, from: Pose, to: Pose, seconds: f64) {
        self.glide = Some(Glide { from, to, elapsed: 0.0, seconds });
    }

    pub(super) fn stop_gliding(&mut self) {
        self.glide = None;
    }

    /// The pose `dt` further along the glide, if there is one.
    pub(super) fn advance(&mut self, dt: f64) -> Option<Pose> {
        let glide = self.glide.as_mut()?;
        glide.elapsed += dt;
        let part = glide.elapsed / glide.seconds;
        if part >= 1.0 - 1e-9 {
            return self.glide.take().map(|glide| glide.to);
        }
        Some(Pose::between(&glide.from, &glide.to, part * part * (3.0 - 2.0 * part)))
    }
}

impl EditorCamera {
    pub(crate) fn set_orbiting(&mut self, orbiting: bool) {
        self.machine.orbiting = orbiting;
    }

    pub(crate) fn set_panning(&mut self, panning: bool) {
        self.machine.panning = panning;
    }

    /// Ends every gesture and any coasting. A glide goes on, and ends in Free.
    pub(crate) fn let_go(&mut self) {
        (self.machine.orbiting, self.machine.panning) = (false, false);
        self.drift = Default::default();
    }
}
