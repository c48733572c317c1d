//! A running camera, and handles that stay safe after it is gone.

use std::sync::Arc;

use glam::UVec2;
use parking_lot::Mutex;

use super::{CameraError, CameraPose, Rig};
use crate::{Clip, Player, Timeline};

/// The host's name for a view. It has nothing to do with the camera names in clips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewId(pub u64);

/// What a view is to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraFrame {
    /// The view.
    pub view: ViewId,
    /// The time shown.
    pub time: f64,
    /// The pose, with the size to draw at.
    pub pose: CameraPose,
}

struct Running {
    view: ViewId,
    rig: Rig,
    player: Player,
    framebuffer: Option<UVec2>,
    output_paused: bool,
}

/// Owns a rig and a player on behalf of one view. Dropping it closes the camera.
pub struct Camera {
    handle: CameraHandle,
}

impl Camera {
    /// Opens a camera that draws offscreen, until it is given a framebuffer.
    pub fn new(view: ViewId, rig: Rig, player: Player) -> Self {
        let running = Running { view, rig, player, framebuffer: None, output_paused: false };
        Self { handle: CameraHandle(Arc::new(Mutex::new(Ok(running)))) }
    }

    /// The way to use the camera. Clone it freely, across threads too.
    pub fn handle(&self) -> &CameraHandle {
        &self.handle
    }

    /// Closes the camera, and tells every handle why.
    pub fn fail(self, reason: impl Into<String>) {
        *self.handle.0.lock() = Err(CameraError::Failed(reason.into()));
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        let mut state = self.handle.0.lock();
        if state.is_ok() {
            *state = Err(CameraError::Closed);
        }
    }
}

/// Access to a [`Camera`]. Once that is closed or has failed, every call returns an error.
#[derive(Clone)]
pub struct CameraHandle(Arc<Mutex<Result<Running, CameraError>>>);

impl CameraHandle {
    /// What to draw `fraction` of the way through the latest tick, or `None` while the output is paused.
    pub fn frame(&self, fraction: f64) -> Result<Option<CameraFrame>, CameraError> {
        self.with(|camera| {
            (!camera.output_paused).then(|| {
                let (time, mut pose) = match camera.player.clip_time(fraction) {
                    Some(time) => (time, camera.rig.sample(time)),
                    None => (camera.player.time(fraction), camera.rig.unkeyed()),
                };
                pose.output_size = camera.framebuffer.unwrap_or(pose.output_size);
                CameraFrame { view: camera.view, time, pose }
            })
        })
    }

    /// See [`Rig::bind`].
    pub fn bind(&self, clip: Arc<Clip>, camera: &str) -> Result<(), CameraError> {
        self.with(|running| running.rig.bind(clip, camera))?
    }

    /// Grabs the rig at the pose shown at `fraction` of the tick, and lets `steer` change it. `steer` must not
    /// call this camera's handles.
    pub fn steer(&self, fraction: f64, steer: impl FnOnce(&mut CameraPose)) -> Result<(), CameraError> {
        self.with(|camera| steer(camera.rig.grab(camera.player.time(fraction))))
    }

    /// See [`Player::tick`].
    pub fn tick(&self, seconds: f64) -> Result<(), CameraError> {
        self.with(|camera| camera.player.tick(seconds))
    }

    /// See [`Player::attach`].
    pub fn attach(&self, timeline: &Timeline) -> Result<(), CameraError> {
        self.with(|camera| camera.player.attach(timeline))
    }

    /// See [`Player::detach`].
    pub fn detach(&self) -> Result<(), CameraError> {
        self.with(|camera| camera.player.detach())
    }

    /// Stops or resumes its frames. Its time goes on either way.
    pub fn set_output_paused(&self, paused: bool) -> Result<(), CameraError> {
        self.with(|camera| camera.output_paused = paused)
    }

    /// The size of the window that shows it, which overrules a keyed size; `None` offscreen.
    pub fn set_framebuffer(&self, size: Option<UVec2>) -> Result<(), CameraError> {
        self.with(|camera| camera.framebuffer = size)
    }

    fn with<T>(&self, call: impl FnOnce(&mut Running) -> T) -> Result<T, CameraError> {
        self.0.lock().as_mut().map(call).map_err(|error| error.clone())
    }
}
