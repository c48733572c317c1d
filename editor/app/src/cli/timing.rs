//! The options of `render` that say which moments to draw, and the drawing of them.

use std::ops::{ControlFlow, RangeInclusive};

use clap::Args;
use longshot_gpu::Gpu;

use super::progress::Reporter;
use super::{WrongUsage, values};
use crate::context::Context;
use crate::film::{self, Destination, Export, Set, Settings, Sources};

#[derive(Args)]
#[command(next_help_heading = "Time")]
pub(super) struct Timing {
    /// The timeline's time for a still [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = values::number, allow_negative_numbers = true)]
    pub(super) time: Option<f64>,
    /// Frames a second; frame n shows the time n / fps
    #[arg(long, value_name = "N", default_value_t = film::DEFAULT_FPS, value_parser = values::positive)]
    pub(super) fps: f64,
    /// The frames of a sequence or video, counted from 0, LAST included [default: the camera's track]
    #[arg(long, value_name = "FIRST..LAST", value_parser = values::frame_range)]
    frames: Option<RangeInclusive<u32>>,
    /// Keep the whole frames that a sequence has; they must be of this film
    #[arg(long)]
    resume: bool,
    /// Blur what moves while the shutter is open, for this part of a frame [default when given: 0.5]
    #[arg(long, value_name = "SHUTTER", require_equals = true, value_parser = values::positive)]
    motion_blur: Option<Option<f64>>,
}

impl Timing {
    pub(super) fn shutter(&self) -> Option<f64> {
        self.motion_blur.map(|shutter| shutter.unwrap_or(film::DEFAULT_SHUTTER))
    }

    /// Refuses options that would do nothing for this kind of output.
    pub(super) fn check(&self, destination: &Destination) -> Result<(), WrongUsage> {
        let why = match destination {
            Destination::Still(_) if self.frames.is_some() => {
                "--frames needs a sequence such as shot/%04d.png, or an .mp4"
            }
            Destination::Still(_) | Destination::Video(_) if self.resume => {
                "--resume needs a sequence such as shot/%04d.png"
            }
            Destination::Sequence(_) | Destination::Video(_) if self.time.is_some() => {
                "--time is for a still; choose a film's part with --frames"
            }
            _ => return Ok(()),
        };
        Err(WrongUsage(why.into()))
    }

    pub(super) fn draw(
        &self,
        context: &mut Context,
        gpu: &Gpu,
        set: Set,
        settings: Settings,
        sources: Sources,
        destination: &Destination,
    ) -> anyhow::Result<()> {
        let frames = self
            .frames
            .clone()
            .unwrap_or_else(|| settings.viewpoint.frames(&set.scene, &set.animator, self.fps));
        let is_motionless = set.animator.duration() == 0.0;
        let mut reporter = Reporter::new()?;
        let listener = move |progress| {
            reporter.show(progress);
            ControlFlow::Continue(())
        };
        let mut export = Export::new(gpu, &context.device.engine, set, settings, sources, listener)?;
        if let Destination::Still(path) = destination {
            return context.captured(|| export.still(self.time.unwrap_or(0.0), path));
        }
        if is_motionless && self.frames.is_none() {
            tracing::warn!("Nothing in the scene is animated, so the film is one frame long");
        }
        if context.capture.is_some() {
            context.captured(|| export.draw(f64::from(*frames.start()) / self.fps))?;
        }
        export.film(destination, frames, self.resume).map(drop)
    }
}
