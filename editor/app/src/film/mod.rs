//! Films: a scene drawn along its timeline, to files or to the screen.

mod drawing;
mod export;
mod exposure;
pub(crate) mod farm;
pub(crate) mod job;
mod layers;
pub(crate) mod overlays;
mod panorama;
mod pixels;
mod playback;
mod progress;
pub(crate) mod queue;
mod recipe;
mod sequence;
mod settings;
pub(crate) mod sound;
mod video;
mod viewpoint;

use glam::Vec3;
use longshot_render::Renderer;
use longshot_scene::asset::Handle;
use longshot_scene::frame::{Delta, Look};
use longshot_scene::sky::Sky;
use longshot_scene::timeline::Animator;
use longshot_scene::{Bounds, Scene};

pub(crate) use export::{Destination, Export};
pub(crate) use pixels::save;
pub(crate) use playback::{Programme, play};
pub(crate) use progress::Progress;
pub(crate) use recipe::Sources;
pub(crate) use sequence::Pattern;
pub(crate) use settings::{DEFAULT_SHUTTER, Settings};
pub(crate) use video::{Codec, stop_encoders};
pub(crate) use viewpoint::Viewpoint;

pub(crate) fn plugin(app: &mut crate::App) {
    playback::plugin(app);
    sound::plugin(app);
}

/// Whether the editor's current film has any length.
pub(crate) fn is_anything_to_show(session: &longshot_session::Session) -> bool {
    Viewpoint::current(session).duration(session.active().scene(), session.animator()) > 0.0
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
                self.scene.subject_bounds()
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
