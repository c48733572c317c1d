//! What the editor does when drawing fails. The document is CPU data, so editing and saving go on.

use std::collections::VecDeque;

use anyhow::Context;
use longshot_gpu::{Error, Fault, Gpu};
use longshot_session::{Notice, Session};

use super::{Display, Editor};
use crate::diagnostics::describe;
use crate::graphics::Graphics;

/// Failures in a row before a device is given up.
const MOST_ATTEMPTS: u32 = 3;

#[derive(Default)]
pub(super) struct Recovery {
    /// Since the last frame that was submitted.
    failures: u32,
    /// Since the device last finished every view. One that hangs accepts the frame, and may finish lighter ones.
    losses: u32,
    /// While the scene is not being drawn: what it was like when it failed.
    paused_at: Option<Circumstances>,
    /// To inject, one for each attempt at a frame.
    pub(super) faults: VecDeque<Fault>,
}

/// What could change to make drawing worth another try.
#[derive(PartialEq)]
struct Circumstances {
    revision: u64,
    viewport_area: f64,
}

impl Circumstances {
    fn of(session: &Session) -> Self {
        let areas = session.viewports.iter().map(|viewport| viewport.rect.size.element_product());
        Self { revision: session.active().world().revision(), viewport_area: areas.sum() }
    }
}

impl Recovery {
    /// Notes a frame that was submitted. After a loss, that waits to see the first whole picture finish.
    pub(super) fn note_success(&mut self, graphics: &Graphics) -> longshot_gpu::Result<()> {
        if self.losses > 0 && graphics.shows_whole_pictures() {
            graphics.gpu.wait_idle()?;
            self.losses = 0;
        }
        self.failures = 0;
        Ok(())
    }

    pub(super) fn allows_scene(&mut self, session: &Session) -> bool {
        self.paused_at.take_if(|paused_at| *paused_at != Circumstances::of(session));
        self.paused_at.is_none()
    }

    pub(super) fn arm_fault(&mut self, gpu: &Gpu) {
        if let Some(fault) = self.faults.pop_front() {
            gpu.inject(fault);
        }
    }
}

impl Editor {
    /// Deals with a failed frame, or fails if the editor cannot go on.
    pub(super) fn recover(&mut self, session: &mut Session, error: anyhow::Error) -> anyhow::Result<()> {
        self.recovery.failures += 1;
        let device_is_gone = matches!(error.downcast_ref(), Some(Error::DeviceLost | Error::SurfaceLost));
        self.recovery.losses += u32::from(matches!(error.downcast_ref(), Some(Error::DeviceLost)));
        if self.recovery.failures.max(self.recovery.losses) > MOST_ATTEMPTS {
            return Err(error.context("the editor cannot draw, and has to close"));
        }
        let cause = describe(&error);
        if !device_is_gone && let Some(graphics) = &mut self.graphics {
            // A renderer that starts afresh holds no more than the scene needs now, so that may be enough.
            let outcome = if self.recovery.failures == 1 {
                "trying again"
            } else {
                self.recovery.paused_at = Some(Circumstances::of(session));
                "it stays hidden until the scene or the viewport's size changes, and can still be edited and saved"
            };
            session
                .notices
                .post(Notice::warning(format!("The scene could not be drawn ({cause}); {outcome}")));
            return graphics.restart_renderer().or_else(|error| self.recover(session, error));
        }
        self.graphics = None;
        let graphics = match &mut self.display {
            Display::Windowed(screen) => {
                Graphics::windowed(&self.context.device, &screen.window, &mut screen.imgui)
            }
            Display::Headless { .. } => Graphics::headless(&self.context.device),
        };
        self.graphics = Some(graphics.with_context(|| format!("{cause}, and could not be opened again"))?);
        session[self.states.pictures].forget_thumbnails();
        session.notices.post(Notice::warning(format!("The renderer was restarted because {cause}")));
        Ok(())
    }
}
