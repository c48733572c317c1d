//! Drawing frames to files. A frame depends on its time alone, so any range can be drawn by itself.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range, RangeInclusive};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use glam::UVec2;
use longshot_files::Output;
use longshot_formats::{BandedFrame, Frame, Pixels, SavedFrame};
use longshot_gpu::{Error, Gpu};
use longshot_render::{Pass, RenderOptions, Renderer, Still, Target};
use longshot_scene::components::Quality;

use super::exposure::Readings;
use super::progress::Tally;
use super::recipe::{Recipe, Sources};
use super::sequence::Pattern;
use super::video::Video;
use super::{Progress, Set, Viewpoint};
use crate::outputs;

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
    pub(crate) samples: u32,
    pub(crate) denoise: bool,
    pub(crate) pass: Pass,
    pub(crate) false_color: bool,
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
    sources: Sources,
    /// A digest says nothing of custom passes' code, so with those one frame is drawn and compared first.
    trusts_digests: bool,
    readings: Readings,
    tally: Tally<'g>,
}

impl<'g> Export<'g> {
    /// `listener` is told of each sample and frame, and may break off the work.
    pub(crate) fn new(
        gpu: &'g Gpu,
        engine: &crate::Engine,
        set: Set,
        settings: Settings,
        sources: Sources,
        listener: impl FnMut(Progress) -> ControlFlow<()> + 'g,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            gpu,
            renderer: engine.renderer(gpu)?,
            set,
            settings,
            sources,
            trusts_digests: !engine.extensions.has_passes(),
            readings: Readings::default(),
            tally: Tally::new(Box::new(listener)),
        })
    }

    /// Writes `frames`, unless the listener breaks off. With `resume`, the whole frames that a sequence has are
    /// kept, and it is refused if one of them is not this film's.
    pub(crate) fn film(
        &mut self,
        destination: &Destination,
        frames: RangeInclusive<u32>,
        resume: bool,
    ) -> anyhow::Result<ControlFlow<()>> {
        self.tally.begin((frames.end() - frames.start()).saturating_add(1));
        let written = match destination {
            Destination::Still(path) => self.still(self.time(*frames.start()), path),
            Destination::Sequence(pattern) => self.sequence(pattern, frames, resume),
            Destination::Video(path) => self.video(path, frames).with_context(|| path.display().to_string()),
        };
        match written {
            Err(error) if matches!(error.downcast_ref(), Some(Error::Cancelled)) => {
                Ok(ControlFlow::Break(()))
            }
            written => written.map(ControlFlow::Continue),
        }
    }

    pub(crate) fn still(&mut self, time: f64, path: &Path) -> anyhow::Result<()> {
        self.check(path)?;
        self.write(time, path, "")
    }

    fn write(&mut self, time: f64, path: &Path, note: &str) -> anyhow::Result<()> {
        let (inputs, size) = (self.sources.inputs.clone(), self.settings.size);
        let (to, [width, height]) = (inputs.guard(path), size.into());
        if self.renderer.tile_side(self.gpu, &self.options()).is_none() {
            return Ok(with_frame(&self.draw(time)?, size, note, |frame| frame.save(to))?);
        }
        BandedFrame { width, height, channels: channels(self.settings.pass), note }.save(to, |add| {
            self.draw_bands(time, &mut |band| Ok(with_frame(&band, size, "", |rows| add(rows.pixels))?))
        })
    }

    fn video(&mut self, path: &Path, frames: RangeInclusive<u32>) -> anyhow::Result<()> {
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
        let mut video = Video::start(self.sources.inputs.guard(path), even, self.settings.fps)?;
        for frame in frames {
            self.draw_bands(self.time(frame), &mut |band| match band {
                Still::Color(rgba) => video.add(&rgba),
                _ => bail!("only colour can go into a video"),
            })?;
            self.tally.count_frame()?;
        }
        video.finish()
    }

    fn sequence(
        &mut self,
        pattern: &Pattern,
        frames: RangeInclusive<u32>,
        resume: bool,
    ) -> anyhow::Result<()> {
        let recipe = Recipe::new(&self.set, &self.settings, &self.sources)?;
        let mut kept = BTreeSet::new();
        let existing = pattern.existing();
        if resume {
            // A piece must fit those on either side of it too.
            let before = existing.range(..frames.start()).next_back();
            for &frame in before.into_iter().chain(existing.iter().find(|frame| *frame > frames.end())) {
                self.is_done(frame, &pattern.path(frame), &recipe)?;
            }
        }
        for frame in existing.into_iter().filter(|frame| frames.contains(frame)) {
            let path = pattern.path(frame);
            if resume && self.is_done(frame, &path, &recipe)? {
                kept.insert(frame);
                self.tally.count_frame()?;
            } else {
                self.check(&path)?;
            }
        }
        for frame in frames.filter(|frame| !kept.contains(frame)) {
            let path = pattern.path(frame);
            // Another run may have made it since.
            if !(resume && self.is_done(frame, &path, &recipe)?) {
                self.write(self.time(frame), &path, &recipe.note(frame))?;
            }
            self.tally.count_frame()?;
        }
        Ok(())
    }

    /// Whether `path` holds `frame`, whole. Another whole picture may be hours of work, so that is an error.
    fn is_done(&mut self, frame: u32, path: &Path, recipe: &Recipe) -> anyhow::Result<bool> {
        const ADVICE: &str =
            "so the sequence cannot be resumed; choose another folder, or render every frame afresh";
        let Ok(saved) = SavedFrame::read(path) else { return Ok(false) };
        let (name, size) = (path.display(), self.settings.size);
        let is_sized = UVec2::new(saved.width, saved.height) == size;
        if is_sized && self.trusts_digests && saved.note == recipe.note(frame) {
            return Ok(true);
        }
        if is_sized {
            tracing::debug!("{name} is drawn, to compare");
            if with_frame(&self.draw(self.time(frame))?, size, "", |frame| saved.shows(frame, path))? {
                self.trusts_digests = true;
                return Ok(true);
            }
        }
        // That it is an input would be the better reason.
        self.check(path)?;
        ensure!(
            is_sized,
            "{name}: it is {}x{} and not {}x{}, {ADVICE}",
            saved.width,
            saved.height,
            size.x,
            size.y
        );
        bail!("{name}: it shows another scene, view, quality or frame rate, {ADVICE}")
    }

    fn check(&self, path: &Path) -> anyhow::Result<()> {
        outputs::checked(&self.sources.inputs, path).map(drop)
    }

    fn time(&self, frame: u32) -> f64 {
        f64::from(frame) / self.settings.fps
    }

    fn options(&self) -> RenderOptions {
        let Settings { size, quality, samples, denoise, pass, false_color, .. } = self.settings;
        RenderOptions { pass, false_color, samples, denoise, ..RenderOptions::new(size, quality) }
    }

    /// The picture at `time`.
    pub(crate) fn draw(&mut self, time: f64) -> anyhow::Result<Still> {
        let mut whole = Still::empty(self.settings.pass);
        self.draw_bands(time, &mut |band| {
            whole.append(band);
            Ok(())
        })?;
        Ok(whole)
    }

    /// Hands over the picture at `time` from the top down.
    fn draw_bands(
        &mut self,
        time: f64,
        take: &mut dyn FnMut(Still) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut options = self.options();
        let Self { gpu, renderer, set, readings, tally, settings, .. } = self;
        let Settings { viewpoint, pass, fps, shutter, .. } = settings;
        let progress = |part| tally.drew(part);
        set.show(time, renderer);
        let shot = viewpoint.shot(&set.scene, &set.animator)?;
        options.lens = (&shot).into();
        options.lens.ev100.take_if(|_| set.exposure.is_some());
        if renderer.is_metered(&options) {
            let uncut =
                if set.animator.duration() > 0.0 { set.between_cuts(*viewpoint, time) } else { 0.0..0.0 };
            let stops = readings.stops_at(time, uncut, |time| {
                set.show(time, renderer);
                Ok(renderer.meter(gpu, &viewpoint.shot(&set.scene, &set.animator)?.view, &options)?)
            })?;
            set.show(time, renderer);
            let ev100 = set.look().exposure.metered(stops);
            tracing::debug!("The automatic exposure at {time:.3} s is EV100 {ev100:.2}");
            options = options.exposed_at(ev100);
        }
        let target = &mut Target::new();
        let Some(shutter) = shutter.filter(|_| matches!(pass, Pass::Color | Pass::Radiance)) else {
            return renderer.render_bands(gpu, target, &options, |_, _| shot.view, take, progress);
        };
        options.moments = BLUR_MOMENTS;
        // Moments can only be averaged at one exposure.
        options.lens.ev100.get_or_insert(set.look().exposure.ev100);
        let exposure = set.open_shutter(*viewpoint, time, shutter / *fps);
        let pose = |renderer: &mut Renderer, fraction: f64| {
            set.show(exposure.start + (exposure.end - exposure.start) * fraction, renderer);
            viewpoint.shot(&set.scene, &set.animator).unwrap_or(shot).view
        };
        renderer.render_bands(gpu, target, &options, pose, take, progress)
    }
}

impl Set {
    /// The `seconds` round `time`, less what lies before the start or across a cut.
    fn open_shutter(&self, viewpoint: Viewpoint, time: f64, seconds: f64) -> Range<f64> {
        let uncut = self.between_cuts(viewpoint, time);
        uncut.start.max(time - seconds / 2.0)..uncut.end.min(time + seconds / 2.0)
    }

    /// From the start or the cut before `time`, to the cut after it.
    fn between_cuts(&self, viewpoint: Viewpoint, time: f64) -> Range<f64> {
        let mut open = 0.0_f64..f64::INFINITY;
        let track = viewpoint
            .camera()
            .and_then(|camera| self.scene.world().get::<longshot_scene::timeline::CameraTrack>(camera));
        for cut in track.iter().flat_map(|track| track.cuts_near(time)) {
            if cut <= time { open.start = open.start.max(cut) } else { open.end = open.end.min(cut) }
        }
        open
    }
}

/// Writes a picture in the format that its pass and the extension of `to` call for.
pub(crate) fn save(still: &Still, size: UVec2, to: Output<'_>) -> anyhow::Result<()> {
    Ok(with_frame(still, size, "", |frame| frame.save(to))?)
}

/// Those of a pass that is written as floats.
fn channels(pass: Pass) -> &'static [&'static str] {
    match pass {
        Pass::Radiance => &["R", "G", "B"],
        Pass::Depth => &["Z"],
        Pass::Color | Pass::Id => &[],
    }
}

fn with_frame<T>(still: &Still, size: UVec2, note: &str, body: impl FnOnce(&Frame<'_>) -> T) -> T {
    let of = |pixels: Pixels<'_>| body(&Frame { width: size.x, height: size.y, pixels, note });
    match still {
        Still::Color(rgba) => of(Pixels::Rgba(rgba)),
        Still::Radiance(rgb) => of(Pixels::Floats(channels(Pass::Radiance), rgb.as_flattened())),
        Still::Depth(metres) => of(Pixels::Floats(channels(Pass::Depth), metres)),
        Still::Id(ids) => {
            let colors = ids.iter().map(|id| id.map_or([0; 3], longshot_render::id_color));
            of(Pixels::Rgba(&colors.flat_map(|[r, g, b]| [r, g, b, 255]).collect::<Vec<_>>()))
        }
    }
}
