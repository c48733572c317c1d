//! Films: a scene drawn along its timeline, to files or to the screen.

mod export;
mod exposure;
pub(crate) mod job;
mod playback;
mod progress;
mod recipe;
mod sequence;
mod video;

use std::ops::RangeInclusive;

use anyhow::Context;
use glam::Vec3;
use longshot_ecs::Entity;
use longshot_render::Renderer;
use longshot_scene::asset::Handle;
use longshot_scene::frame::{Delta, Look};
use longshot_scene::sky::Sky;
use longshot_scene::timeline::{Animator, CameraTrack, Shot, Wrap};
use longshot_scene::{Bounds, Projection, Scene, View};
use longshot_session::Session;
use longshot_session::timeline::track::current_camera;

pub(crate) use export::{Destination, Export, Settings, save};
pub(crate) use playback::{play, plugin};
pub(crate) use progress::Progress;
pub(crate) use recipe::Sources;
pub(crate) use video::stop_encoders;

pub(crate) const DEFAULT_FPS: f64 = 30.0;
/// The part of a frame's time for which a film camera's shutter is open.
pub(crate) const DEFAULT_SHUTTER: f64 = 0.5;

/// Where a picture is taken from.
#[derive(Clone, Copy)]
pub(crate) enum Viewpoint {
    Fixed(View),
    /// With a field of view in place of its own.
    Camera(Entity, Option<f64>),
}

impl Viewpoint {
    /// The camera that is being worked on, or failing that the editor's view.
    pub(crate) fn current(session: &Session) -> Self {
        let own_view = Self::Fixed(session.viewports.active().camera.view());
        current_camera(session).map_or(own_view, |camera| Self::Camera(camera, None))
    }

    /// What is seen in the scene's present pose.
    pub(crate) fn shot(self, scene: &Scene, animator: &Animator) -> anyhow::Result<Shot> {
        let (camera, new_fov) = match self {
            Self::Fixed(view) => return Ok(view.into()),
            Self::Camera(camera, fov) => (camera, fov),
        };
        let mut shot = animator.shot(scene, camera).context("the camera is gone")?;
        if let (Projection::Perspective { fov, .. }, Some(new_fov)) = (&mut shot.view.projection, new_fov) {
            *fov = new_fov;
        }
        Ok(shot)
    }

    pub(crate) fn camera(self) -> Option<Entity> {
        if let Self::Camera(camera, _) = self { Some(camera) } else { None }
    }

    /// The seconds that its film takes.
    pub(crate) fn duration(self, animator: &Animator) -> f64 {
        animator.film_duration(self.camera())
    }

    /// Every frame of its film. One that repeats leaves out the last, which would be the first again.
    pub(crate) fn frames(self, scene: &Scene, animator: &Animator, fps: f64) -> RangeInclusive<u32> {
        let track = self.camera().and_then(|camera| scene.world().get::<CameraTrack>(camera));
        let slack = if track.is_some_and(|track| track.wrap != Wrap::Once) { -1e-6 } else { 1e-6 };
        0..=(self.duration(animator) * fps + slack) as u32
    }
}

/// What takes the place of a scene's and its cameras' exposure.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ChosenExposure {
    Automatic,
    Ev100(f32),
}

/// A scene outside the editor, which can be posed at any time and handed to a renderer.
pub(crate) struct Set {
    pub(crate) scene: Scene,
    pub(crate) animator: Animator,
    /// Replaces the scene's environment, with the nits in each unit of its values.
    pub(crate) sky: Option<(Handle<Sky>, Vec3)>,
    pub(crate) exposure: Option<ChosenExposure>,
    delta: Delta,
}

impl Set {
    /// Poses `scene` at 0, and warns of what cannot be played.
    pub(crate) fn new(mut scene: Scene) -> Self {
        let mut animator = Animator::new();
        animator.pose(&mut scene, 0.0);
        for (entity, problem) in animator.problems() {
            tracing::warn!("{}: {problem}", scene.world().path(entity));
        }
        scene.resend();
        Self { scene, animator, sky: None, exposure: None, delta: Delta::default() }
    }

    /// Room for all that is drawn, at moments throughout the timeline.
    pub(crate) fn swept_bounds(&mut self) -> Bounds {
        const STEPS: u32 = 16;
        let duration = self.animator.duration();
        let steps = (0..=if duration > 0.0 { STEPS } else { 0 }).rev();
        steps
            .map(|step| {
                self.animator.pose(&mut self.scene, duration * f64::from(step) / f64::from(STEPS));
                self.scene.bounds()
            })
            .collect()
    }

    fn look(&self) -> Look {
        let own = self.scene.look();
        let mut look = self.sky.clone().map_or_else(|| own.clone(), |(sky, scale)| own.under(sky, scale));
        match self.exposure {
            Some(ChosenExposure::Automatic) => look.exposure.automatic = true,
            Some(ChosenExposure::Ev100(ev100)) => {
                (look.exposure.automatic, look.exposure.ev100) = (false, ev100)
            }
            None => {}
        }
        look
    }

    /// Poses the scene at `time`, and tells `renderer` what that changed.
    pub(crate) fn show(&mut self, time: f64, renderer: &mut Renderer) {
        self.animator.pose(&mut self.scene, time);
        self.scene.take_delta_into(&mut self.delta);
        if self.delta.look.is_some() && (self.sky.is_some() || self.exposure.is_some()) {
            self.delta.look = Some(self.look());
        }
        renderer.apply(&self.delta);
        // The lists of a whole scene are too large to keep for their room.
        if self.delta.reset { self.delta = Delta::default() } else { self.delta.clear() }
    }
}
