//! Writing a film's frames to files.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use glam::UVec2;
use longshot_formats::{About, BandedFrame, Frame, Pixels, SavedFrame};
use longshot_gpu::{Error, Gpu};
use longshot_render::Still;

use super::drawing::Drawing;
use super::pixels::{channels, with_frame};
use super::progress::Tally;
use super::recipe::{Recipe, Sources};
use super::sound::Mix;
use super::video::Video;
use super::{Codec, Pattern, Progress, Set, Settings, layers};
use crate::outputs;

/// Where frames go.
#[derive(Clone, Debug)]
pub(crate) enum Destination {
    Still(PathBuf),
    Sequence(Pattern),
    Video(PathBuf, Codec),
}

impl Destination {
    pub(crate) fn of(path: &Path) -> Self {
        match Codec::of(path) {
            Some(codec) => Self::Video(path.into(), codec),
            None => Pattern::parse(path).map_or_else(|| Self::Still(path.into()), Self::Sequence),
        }
    }
}

pub(crate) struct Export<'g> {
    drawing: Drawing<'g>,
    sources: Sources,
    /// A digest says nothing of custom passes' code, so with those one frame is drawn and compared first.
    trusts_digests: bool,
    has_compared: bool,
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
        let drawing =
            Drawing::new(gpu, engine.renderer(gpu)?, set, settings, Tally::new(Box::new(listener)))?;
        Ok(Self { drawing, sources, trusts_digests: !engine.extensions.has_passes(), has_compared: false })
    }

    /// Whether `error` says only that the listener broke off.
    pub(crate) fn was_cancelled(error: &anyhow::Error) -> bool {
        matches!(error.downcast_ref(), Some(Error::Cancelled))
    }

    /// Writes `frames`. With `resume`, the whole frames that a sequence has are kept, and it is refused if one of
    /// them is not this film's.
    pub(crate) fn film(
        &mut self,
        destination: &Destination,
        frames: RangeInclusive<u32>,
        resume: bool,
    ) -> anyhow::Result<()> {
        self.drawing.tally.begin((frames.end() - frames.start()).saturating_add(1));
        match destination {
            Destination::Still(path) => self.still(self.time(*frames.start()), path),
            Destination::Sequence(pattern) => self.sequence(pattern, frames, resume),
            Destination::Video(path, codec) => self.video(path, *codec, frames),
        }
    }

    pub(crate) fn still(&mut self, time: f64, path: &Path) -> anyhow::Result<()> {
        self.check(path)?;
        self.write(time, path, "")
    }

    /// The picture at `time`.
    pub(crate) fn draw(&mut self, time: f64) -> anyhow::Result<Still> {
        self.drawing.whole(time)
    }

    fn write(&mut self, time: f64, path: &Path, note: &str) -> anyhow::Result<()> {
        let (inputs, settings) = (self.sources.inputs.clone(), self.drawing.settings);
        let (to, [width, height], channels) = (inputs.guard(path), settings.size.into(), channels(&settings));
        if settings.is_layered || !self.drawing.is_banded() {
            return Ok(self.with_whole_frame(time, note, |frame, about| frame.save_with(to, about))??);
        }
        BandedFrame { width, height, channels, note }.save(to, |add| {
            self.drawing.bands(time, &mut |band| {
                Ok(with_frame(&band, (settings.size, channels), "", |rows| add(rows.pixels))?)
            })
        })
    }

    fn with_whole_frame<T>(
        &mut self,
        time: f64,
        note: &str,
        body: impl FnOnce(&Frame<'_>, About<'_>) -> T,
    ) -> anyhow::Result<T> {
        let settings = self.drawing.settings;
        let about = About { is_panorama: settings.is_panorama, ..About::default() };
        if !settings.is_layered {
            let layout = (settings.size, channels(&settings));
            return Ok(with_frame(&self.draw(time)?, layout, note, |frame| body(frame, about)));
        }
        let (layers, [width, height]) = (layers::draw(&mut self.drawing, time)?, settings.size.into());
        let pixels = Pixels::Floats(&layers::CHANNELS, layers.samples.as_flattened());
        Ok(body(&Frame { width, height, pixels, note }, About { attributes: &layers.attributes, ..about }))
    }

    fn video(&mut self, path: &Path, codec: Codec, frames: RangeInclusive<u32>) -> anyhow::Result<()> {
        let settings = self.drawing.settings.fitted_to(path);
        self.drawing.settings = settings;
        let scene = &self.drawing.set.scene;
        let sound =
            codec.has_sound().then(|| Mix::load(scene, settings.viewpoint.film())).transpose()?.flatten();
        if let Some(pattern) = &self.sources.frames {
            let (first, has_any) =
                (pattern.path(*frames.start()), pattern.existing().range(frames.clone()).next().is_some());
            ensure!(has_any, "{}: neither this nor any other frame of the film is there", first.display());
        }
        let seconds = self.time(*frames.start())..self.time(frames.end().saturating_add(1));
        let recipe = || Recipe::new(&self.drawing.set, &settings, &self.sources);
        let drawn = self
            .sources
            .frames
            .clone()
            .map(|pattern| recipe().map(|recipe| (pattern, recipe)))
            .transpose()?;
        let (inputs, named) = (self.sources.inputs.clone(), || path.display().to_string());
        let sound = sound.as_ref().map(|mix| (mix, seconds));
        let mut video = Video::start(inputs.guard(path), codec, &settings, sound).with_context(named)?;
        for frame in frames {
            match drawn.as_ref().map(|drawn| self.drawn_before(frame, drawn)).transpose()?.flatten() {
                Some(rgba) => video.add(&rgba).with_context(named)?,
                None => self.drawing.bands(self.time(frame), &mut |band| match band {
                    Still::Color(rgba) => video.add(&rgba).with_context(named),
                    _ => bail!("only colour can go into a video"),
                })?,
            }
            self.drawing.tally.count_frame()?;
        }
        video.finish().with_context(named)
    }

    /// The pixels that a sequence has of `frame`.
    fn drawn_before(
        &mut self,
        frame: u32,
        (pattern, recipe): &(Pattern, Recipe),
    ) -> anyhow::Result<Option<Vec<u8>>> {
        let path = pattern.path(frame);
        let rgba = self.saved(frame, &path, recipe)?.and_then(SavedFrame::into_rgba);
        if rgba.is_none() {
            tracing::warn!("{} is missing or cut short, so the frame is drawn", path.display());
        }
        Ok(rgba)
    }

    fn sequence(
        &mut self,
        pattern: &Pattern,
        frames: RangeInclusive<u32>,
        resume: bool,
    ) -> anyhow::Result<()> {
        let recipe = Recipe::new(&self.drawing.set, &self.drawing.settings, &self.sources)?;
        let mut kept = BTreeSet::new();
        let existing = pattern.existing();
        if resume {
            // A piece must fit those on either side of it too.
            let before = existing.range(..frames.start()).next_back();
            for &frame in before.into_iter().chain(existing.iter().find(|frame| *frame > frames.end())) {
                self.saved(frame, &pattern.path(frame), &recipe)?;
            }
        }
        for frame in existing.into_iter().filter(|frame| frames.contains(frame)) {
            let path = pattern.path(frame);
            if resume && self.saved(frame, &path, &recipe)?.is_some() {
                kept.insert(frame);
                self.drawing.tally.count_frame()?;
            } else {
                self.check(&path)?;
            }
        }
        for frame in frames.filter(|frame| !kept.contains(frame)) {
            let path = pattern.path(frame);
            // Another run may have made it since.
            if !(resume && self.saved(frame, &path, &recipe)?.is_some()) {
                self.write(self.time(frame), &path, &recipe.note(frame))?;
            }
            self.drawing.tally.count_frame()?;
        }
        Ok(())
    }

    /// What `path` holds, if that is `frame`, whole. Another whole picture may be hours of work, so that is an error.
    fn saved(&mut self, frame: u32, path: &Path, recipe: &Recipe) -> anyhow::Result<Option<SavedFrame>> {
        const ADVICE: &str = "so the sequence cannot be resumed or joined; give the options that it was drawn with, delete that frame, or choose another folder";
        let Ok(saved) = SavedFrame::read(path) else { return Ok(None) };
        let (name, size) = (path.display(), self.drawing.settings.size);
        let is_sized = UVec2::new(saved.width, saved.height) == size;
        if is_sized && self.trusts_digests && saved.note == recipe.note(frame) {
            return Ok(Some(saved));
        }
        if is_sized {
            if self.trusts_digests && !std::mem::replace(&mut self.has_compared, true) {
                tracing::warn!(
                    "{name} has another digest, or none, so each such frame is drawn again and compared"
                );
            }
            tracing::debug!("{name} is drawn, to compare");
            if self.with_whole_frame(self.time(frame), "", |frame, _| saved.shows(frame, path))?? {
                self.trusts_digests = true;
                return Ok(Some(saved));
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
        bail!("{name}: it shows another scene, frame, view, shader, quality or frame rate, {ADVICE}")
    }

    fn check(&self, path: &Path) -> anyhow::Result<()> {
        outputs::checked(&self.sources.inputs, path).map(drop)
    }

    fn time(&self, frame: u32) -> f64 {
        self.drawing.settings.time(frame)
    }
}
