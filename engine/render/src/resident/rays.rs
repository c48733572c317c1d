//! When the scene that rays meet is made, brought up to date, and dropped.

use longshot_gpu::{Error, Frame, Result};
use longshot_scene::components::Quality;
use longshot_scene::frame::Delta;

use super::Resident;
use crate::camera::Camera;
use crate::passes::Plan;
use crate::rays::{Demand, PROBED_SIDE, RayScene};
use crate::visibility::CullView;
use crate::{Culling, Pacing, RenderOptions};

/// Probes take drawables in the detail of a picture that is this many pixels high.
const PROBED_HEIGHT: u32 = 270;
/// Traced pictures take at least the detail of this height.
const TRACED_HEIGHT: u32 = 540;

impl Resident {
    pub(super) fn tell_rays(&mut self, delta: &Delta) {
        self.are_rays_refused &= !delta.reset && delta.removed.is_empty();
        if delta.reset {
            self.drop_rays();
        }
        let Some(rays) = &mut self.rays else { return };
        let changed = delta.removed.iter().copied().chain(delta.instances.iter().map(|(id, _)| id));
        changed.chain(delta.moved.iter().map(|(id, _)| *id)).for_each(|id| rays.note(self.slots.take(id)));
        if !delta.lights.is_empty() {
            rays.note_lights();
        }
    }

    fn drop_rays(&mut self) {
        self.rays.take().into_iter().for_each(|rays| rays.release(&mut self.assets));
    }

    /// Has rays ready for a picture that needs them, once all else is uploaded.
    pub(crate) fn follow_with_rays(
        &mut self,
        frame: &mut Frame,
        camera: &Camera,
        options: &RenderOptions,
    ) -> Result<()> {
        let is_traced = Plan::is_traced(options);
        let is_unused = !Plan::has_probes(options);
        if is_unused && self.look.rendering.quality < Quality::High {
            self.drop_rays();
        }
        // Whatever has been begun is finished, or it would be news for ever.
        if is_unused && !self.rays.as_ref().is_some_and(RayScene::has_news)
            || self.are_rays_refused && !is_traced
        {
            return Ok(());
        }
        let height = if is_traced { camera.whole.y.max(TRACED_HEIGHT) } else { PROBED_HEIGHT };
        let stages = Culling { frustum: false, ..Culling::ALL };
        let demand = Demand {
            view: CullView { stages, ..CullView::new(camera.view, [height; 2]) },
            texture_side: if is_traced { 1 << 15 } else { PROBED_SIDE },
            waits: options.pacing == Pacing::Complete && is_traced
                || options.waits_for_pipelines() && options.waits_for_detail,
        };
        let mut rays = self.rays.take().map_or_else(|| RayScene::new(frame.gpu(), self), Ok)?;
        let was_whole = rays.contents().is_some();
        let updated = rays.update(frame, self, &demand);
        let has_become_whole = !was_whole && rays.contents().is_some();
        self.rays = Some(rays);
        match updated.inspect_err(|_| self.drop_rays()) {
            Ok(has_caught_up) => self.revision += u64::from(has_caught_up || has_become_whole),
            Err(error @ (Error::OutOfMemory | Error::Unsupported(_))) if !is_traced => {
                tracing::warn!(
                    "The scene is drawn without indirect light, since rays cannot hold it: {error}"
                );
                self.are_rays_refused = true;
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
