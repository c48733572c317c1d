//! Drawing frames to files. A frame depends on its time alone, so any range can be drawn by itself.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::{Path, PathBuf};

use anyhow::Context;
use glam::UVec2;
use longshot_gpu::Gpu;
use longshot_render::{Pass, RenderOptions, Renderer, Still, Target};
use longshot_scene::components::Quality;

use super::sequence::Pattern;
use super::video::Video;
use super::{Set, Viewpoint};

/// The moments within a frame that motion blur averages.
const BLUR_MOMENTS: u32 = 12;

/// Where frames go.
#[derive(Clone, Debug)]
pub(crate) enum Destination {
    Still(PathBuf),
    Sequence(Pattern),
    Video(PathBuf),
}

impl Destination {
    pub(crate) fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mp4")) {
            Self::Video(path.into())
        } else {
            Pattern::parse(path).map_or_else(|| Self::Still(path.into()), Self::Sequence)
        }
    }
}

/// How each frame is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) viewpoint: Viewpoint,
    pub(crate) size: UVec2,
    pub(crate) quality: Quality,
    pub(crate) pass: Pass,
    pub(crate) fps: f64,
    /// For motion blur: the part of a frame's time over which it is exposed.
    pub(crate) shutter: Option<f64>,
}

/// A set and a renderer of its own.
pub(crate) struct Export<'g> {
    gpu: &'g Gpu,
    renderer: Renderer,
    set: Set,
    settings: Settings,
}

impl<'g> Export<'g> {
    pub(crate) fn new(gpu: &'g Gpu, set: Set, settings: Settings) -> anyhow::Result<Self> {
        Ok(Self { gpu, renderer: Renderer::new(gpu)?, set, settings })
    }

    /// Writes `frames`, and tells `progress` of each until that breaks off. With `resume`, the frames of a
    /// sequence that exist are kept; they are whole, since each is written under another name first.
    pub(crate) fn film(
        &mut self,
        destination: &Destination,
        frames: RangeInclusive<u32>,
        resume: bool,
        mut progress: impl FnMut() -> ControlFlow<()>,
    ) -> anyhow::Result<ControlFlow<()>> {
        let fps = self.settings.fps;
        let named = |path: &Path| path.display().to_string();
        let mut video = None;
        if let Destination::Video(path) = destination {
            let (asked, even) = (self.settings.size, self.settings.size.map(|side| side.next_multiple_of(2)));
            if asked != even {
                tracing::warn!(
                    "{}: players need even sides, so the video is {}x{}",
                    path.display(),
                    even.x,
                    even.y
                );
            }
            self.settings.size = even;
            video = Some((Video::start(path, even, fps).with_context(|| named(path))?, path));
        }
        for frame in frames {
            let time = f64::from(frame) / fps;
            match (destination, &mut video) {
                (_, Some((video, path))) => match self.draw(time)? {
                    Still::Color(rgba) => video.add(&rgba).with_context(|| named(path))?,
                    _ => anyhow::bail!("{}: only colour can go into a video", path.display()),
                },
                (Destination::Sequence(pattern), _) => {
                    let path = pattern.path(frame);
                    if !(resume && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)) {
                        self.still(time, &path)?;
                    }
                }
                (Destination::Still(path) | Destination::Video(path), None) => self.still(time, path)?,
            }
            if progress().is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        video
            .map_or(Ok(()), |(video, path)| video.finish().with_context(|| named(path)))
            .map(ControlFlow::Continue)
    }

    pub(crate) fn still(&mut self, time: f64, path: &Path) -> anyhow::Result<()> {
        save(&self.draw(time)?, self.settings.size, path)
    }

    /// The picture at `time`.
    pub(crate) fn draw(&mut self, time: f64) -> anyhow::Result<Still> {
        let Self { gpu, renderer, set, settings: Settings { viewpoint, size, quality, pass, fps, shutter } } =
            self;
        set.show(time, renderer);
        let shot = viewpoint.shot(&set.scene, &set.animator)?;
        let mut options =
            RenderOptions { pass: *pass, lens: (&shot).into(), ..RenderOptions::new(*size, *quality) };
        // A target remembers shadow maps, and with them something of the frames before.
        let target = &mut Target::new();
        let Some(shutter) = shutter.filter(|_| matches!(pass, Pass::Color | Pass::Radiance)) else {
            return Ok(renderer.render_still(gpu, target, &shot.view, &options)?);
        };
        options.moments = BLUR_MOMENTS;
        // Moments can only be averaged at one exposure.
        options.lens.ev100.get_or_insert(set.look().exposure.ev100);
        let exposure = set.open_shutter(*viewpoint, time, shutter / *fps);
        Ok(renderer.render_moving(gpu, target, &options, |renderer, fraction| {
            set.show(exposure.start + (exposure.end - exposure.start) * fraction, renderer);
            viewpoint.shot(&set.scene, &set.animator).unwrap_or(shot).view
        })?)
    }
}

impl Set {
    /// The `seconds` round `time`, less what lies before the start or across a cut.
    fn open_shutter(&self, viewpoint: Viewpoint, time: f64, seconds: f64) -> std::ops::Range<f64> {
        let mut open = (time - seconds / 2.0).max(0.0)..time + seconds / 2.0;
        let track = viewpoint
            .camera()
            .and_then(|camera| self.scene.world().get::<longshot_scene::timeline::CameraTrack>(camera));
        for cut in track.iter().flat_map(|track| track.cuts_near(time)) {
            if cut <= time { open.start = open.start.max(cut) } else { open.end = open.end.min(cut) }
        }
        open
    }
}

/// Writes a picture in the format that its pass and the extension of `path` call for.
pub(crate) fn save(still: &Still, UVec2 { x: width, y: height }: UVec2, path: &Path) -> anyhow::Result<()> {
    use longshot_formats::{save_exr, save_image};
    Ok(match still {
        Still::Color(rgba) => save_image(path, width, height, rgba),
        Still::Radiance(rgb) => save_exr(path, width, height, &["R", "G", "B"], rgb.as_flattened()),
        Still::Depth(metres) => save_exr(path, width, height, &["Z"], metres),
        Still::Id(ids) => {
            let colors = ids.iter().map(|id| id.map_or([0; 3], longshot_render::id_color));
            save_image(path, width, height, &colors.flat_map(|[r, g, b]| [r, g, b, 255]).collect::<Vec<_>>())
        }
    }?)
}
