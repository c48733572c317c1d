//! The options of `render` that say which moments to draw, and the drawing of them.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::Path;

use clap::Args;
use longshot_gpu::Gpu;

use super::progress::Reporter;
use super::{WrongUsage, values};
use crate::context::Context;
use crate::film::{self, Destination, Export, Pattern, Set, Settings, Sources};

#[derive(Args)]
#[command(next_help_heading = "Time")]
pub(super) struct Timing {
    /// The timeline's time for a still [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = values::number, allow_negative_numbers = true)]
    pub(super) time: Option<f64>,
    /// Frames a second, such as 24 or 30000/1001; frame n shows the time n / fps [default: the film's, else 30]
    #[arg(long, value_name = "N", value_parser = values::frame_rate)]
    pub(super) fps: Option<f64>,
    /// The frames of a sequence or video, counted from 0, LAST included [default: the film's range]
    #[arg(long, value_name = "FIRST..LAST", value_parser = values::frame_range)]
    frames: Option<RangeInclusive<u32>>,
    /// Keep the whole frames that a sequence has; they must be of this film
    #[arg(long)]
    resume: bool,
    /// Make a video of the frames that this sequence has; they must be of this film
    #[arg(long, value_name = "SEQUENCE", value_parser = png_sequence)]
    pub(super) frames_from: Option<Pattern>,
    /// Blur what moves while the shutter is open, for this part of a frame [default when given: 0.5]
    #[arg(long, value_name = "SHUTTER", require_equals = true, value_parser = values::positive)]
    motion_blur: Option<Option<f64>>,
}

fn png_sequence(text: &str) -> Result<Pattern, String> {
    let pattern = Pattern::parse(Path::new(text)).filter(|_| text.to_lowercase().ends_with(".png"));
    pattern.ok_or_else(|| "expected a sequence of PNG files, such as shot/%04d.png".into())
}

impl Timing {
    pub(super) fn frames(&self, set: &Set, settings: &Settings) -> RangeInclusive<u32> {
        self.frames
            .clone()
            .unwrap_or_else(|| settings.viewpoint.frames(&set.scene, &set.animator, settings.fps))
    }

    pub(super) fn shutter(&self) -> Option<f64> {
        self.motion_blur.map(|shutter| shutter.unwrap_or(film::DEFAULT_SHUTTER))
    }

    /// Refuses options that would do nothing for this kind of output.
    pub(super) fn check(&self, destination: &Destination) -> Result<(), WrongUsage> {
        let why = match destination {
            Destination::Still(_) if self.frames.is_some() => {
                "--frames needs a sequence such as shot/%04d.png, or a video"
            }
            Destination::Still(_) | Destination::Sequence(_) if self.frames_from.is_some() => {
                "--frames-from is for making a video"
            }
            Destination::Still(_) | Destination::Video(..) if self.resume => {
                "--resume needs a sequence such as shot/%04d.png"
            }
            Destination::Sequence(_) | Destination::Video(..) if self.time.is_some() => {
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
        let frames = self.frames(&set, &settings);
        let is_motionless = settings.viewpoint.duration(&set.scene, &set.animator) == 0.0;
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
            context.captured(|| export.draw(f64::from(*frames.start()) / settings.fps))?;
        }
        export.film(destination, frames, self.resume)
    }
}
