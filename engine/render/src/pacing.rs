//! What one call of [`Renderer::render`] does toward a view's picture.
//!
//! A view that has changed is rasterised, at `high` if it asks for more. While it rests its probes settle, and then at
//! `ultra` it is traced, a band of pixels at a time, so that no frame keeps the next input waiting.

use std::ops::Range;

use glam::UVec2;
use longshot_gpu::{Frame, Gpu, Result, Tier};
use longshot_scene::View;
use longshot_scene::components::Quality;

use crate::background::{Lane, Task};
use crate::denoise::{Library, Noisy, replace};
use crate::passes::paths::DENOISING_STAGES;
use crate::passes::{PROBE_ROUNDS, Plan, Step, items_in};
use crate::{Pacing, RenderOptions, Renderer, Stats, Target};

/// Fewer samples than this look worse than `high` does.
const SAMPLES_WORTH_SHOWING: u32 = 8;
/// A view that keeps no pictures for anti-aliasing is drawn again at this round of its probes, and at their last.
const ROUND_WORTH_SHOWING: u32 = 8;

/// How far a resting view's tracing has come.
#[derive(Default)]
pub(crate) struct Refinement {
    pub samples: u32,
    next: Next,
    /// Once a traced picture is shown, whether it is the built-in denoiser's.
    shown: Option<bool>,
}

#[derive(Default)]
enum Next {
    #[default]
    Sample,
    Band(u32),
    Stage(usize),
    Reading(Noisy),
    Cleaning(Task<Result<Vec<[f32; 4]>>>),
    /// The tracer's pipeline or its scene is on its way.
    Stalled,
    Nothing,
}

impl Refinement {
    fn is_due(&self) -> bool {
        !matches!(self.next, Next::Stalled | Next::Nothing)
    }
}

/// Runs of a picture's pixels that are each traced in one submission, since a system resets a GPU that is busy with
/// one for seconds.
pub(crate) fn bands(gpu: &Gpu, size: UVec2, pacing: Pacing) -> impl Iterator<Item = Range<u32>> + use<> {
    let most = match (gpu.tier(), pacing) {
        (Tier::Hardware, _) => 1 << 19,
        (Tier::Software, Pacing::Complete) => 1 << 17,
        (Tier::Software, Pacing::Interactive) => 1 << 14,
    };
    let items = items_in(size);
    (0..items).step_by(most as usize).map(move |first| first..items.min(first + most))
}

/// One view in one frame.
struct Turn<'a> {
    renderer: &'a mut Renderer,
    frame: &'a mut Frame,
    target: &'a mut Target,
    view: &'a View,
    options: &'a RenderOptions,
    stats: Stats,
}

impl Renderer {
    /// Whether rendering would change the picture: something differs, uploads wait, or samples are missing.
    pub fn is_stale(&self, target: &Target, view: &View, options: &RenderOptions) -> bool {
        let is_unfinished = !target.history.is_settled() && target.refinement.shown.is_none()
            || Plan::has_probes(options) && !target.probes.is_settled() && target.refinement.shown.is_none()
            || Plan::is_traced(options) && target.refinement.is_due();
        self.has_news()
            || target.meter.is_adapting()
            || target.custom.wants_redraw
            || is_unfinished && !target.is_held
            || target.key != Some(self.key(view, &self.exposed(target, options)))
    }

    /// Records the drawing of `view` into `target`.
    pub fn render(
        &mut self,
        frame: &mut Frame,
        target: &mut Target,
        view: &View,
        options: &RenderOptions,
    ) -> Result<Stats> {
        let _span = tracing::info_span!("Render").entered();
        let options = &self.expose(frame, target, view, options)?;
        let last = target.key.take();
        self.scene.keeps_order = target.meter.is_trial;
        self.upload(frame, target, view, options)?;
        let key = self.key(view, options);
        let is_complete = options.pacing == Pacing::Complete;
        if last.is_none_or(|last| !last.has_same_light(&key)) || is_complete && !options.settles() {
            target.probes.restart(last.is_none_or(|last| last.scene_revision != key.scene_revision));
            target.refinement = Refinement::default();
        }
        let is_catching_up = Plan::has_probes(options) && target.probes.is_catching_up();
        target.history.expect(last == Some(key) && !target.custom.wants_redraw && !is_catching_up);
        let is_outdated = last != Some(key) || target.custom.wants_redraw || is_complete;

        let stats = if is_outdated { Stats::default() } else { target.stats };
        let mut turn = Turn { renderer: self, frame, target, view, options, stats };
        if is_complete { turn.complete() } else { turn.interactive(is_outdated) }?;
        (target.stats, target.key) = (turn.stats, Some(key));
        Ok(target.stats())
    }
}

impl Turn<'_> {
    fn take(&mut self, step: Step) -> Result<bool> {
        let is_raster = matches!(step, Step::Raster { .. } | Step::Probes(_));
        let quality = if is_raster { self.options.quality.min(Quality::High) } else { self.options.quality };
        if matches!(step, Step::Raster { .. } | Step::Show { .. }) {
            self.stats = Stats::default();
        }
        let options = &RenderOptions { quality, ..*self.options };
        self.renderer.draw(self.frame, self.target, self.view, options, step, &mut self.stats)
    }

    fn complete(&mut self) -> Result<()> {
        if Plan::is_traced(self.options) {
            self.target.refinement = Refinement::default();
            while self.target.refinement.is_due() {
                self.refine()?;
                self.frame.submit_so_far()?;
            }
            if self.target.refinement.shown.is_some() {
                return Ok(());
            }
        }
        let all = if self.target.meter.is_trial { ROUND_WORTH_SHOWING } else { PROBE_ROUNDS };
        let rounds = if self.options.settles() { all } else { 1 };
        self.take(Step::Raster { moment: 0, rounds, shows: true }).map(drop)
    }

    fn interactive(&mut self, is_outdated: bool) -> Result<()> {
        let has_rounds_left = Plan::has_probes(self.options) && !self.target.probes.is_settled();
        let was_settled = self.target.history.was_settled() && !has_rounds_left;
        // A software driver takes far longer over the picture than over a round.
        let rounds = if self.frame.gpu().tier() == Tier::Software && !self.options.temporal { 2 } else { 1 };
        let after = self.target.probes.rounds + rounds;
        match self.target.refinement.shown {
            Some(is_filtered) if is_outdated => _ = self.take(Step::Show { is_filtered })?,
            Some(_) => {}
            None if was_settled && !is_outdated && Plan::is_traced(self.options) => {}
            None if has_rounds_left
                && !is_outdated
                && !self.options.temporal
                && ![ROUND_WORTH_SHOWING, PROBE_ROUNDS].contains(&after) =>
            {
                self.take(Step::Probes(rounds))?;
            }
            None => _ = self.take(Step::Raster { moment: 0, rounds, shows: true })?,
        }
        let is_resting = was_settled || self.target.refinement.samples > 0;
        if Plan::is_traced(self.options) && is_resting { self.refine() } else { Ok(()) }
    }

    /// Takes the next step of tracing.
    fn refine(&mut self) -> Result<()> {
        let samples = self.target.refinement.samples;
        self.target.refinement.next = match std::mem::take(&mut self.target.refinement.next) {
            Next::Sample => self.trace(0)?,
            Next::Band(band) => self.trace(band)?,
            Next::Stage(first) => {
                let is_slow = self.frame.gpu().tier() == Tier::Software;
                let end = if is_slow { first + 1 } else { DENOISING_STAGES };
                (first..end).try_for_each(|stage| self.take(Step::Denoise { samples, stage }).map(drop))?;
                if end < DENOISING_STAGES { Next::Stage(end) } else { self.show(true)? }
            }
            Next::Reading(noisy) if noisy.has_arrived() => {
                Next::Cleaning(Task::start(Lane::Rays, noisy.work(None)?))
            }
            Next::Cleaning(task) if task.is_done() => {
                replace(self.frame, &self.target.images, &task.wait()?)?;
                self.take(Step::Show { is_filtered: false })?;
                self.target.refinement.shown = Some(false);
                Next::Nothing
            }
            waiting => waiting,
        };
        Ok(())
    }

    fn trace(&mut self, band: u32) -> Result<Next> {
        let (options, sample) = (self.options, self.target.refinement.samples);
        let mut bands =
            bands(self.frame.gpu(), options.size.max(UVec2::ONE), options.pacing).skip(band as usize);
        if !self.take(Step::Paths { sample, items: bands.next().unwrap_or_default() })? {
            return Ok(Next::Stalled);
        }
        if bands.next().is_some() {
            return Ok(Next::Band(band + 1));
        }
        let done = sample + 1;
        self.target.refinement.samples = done;
        let is_worth_showing = options.pacing == Pacing::Interactive
            && done >= SAMPLES_WORTH_SHOWING
            && (done.is_power_of_two() || done.is_multiple_of(4 * SAMPLES_WORTH_SHOWING));
        match is_worth_showing || done == Plan::sample_count(options) {
            true if options.denoise => Ok(Next::Stage(0)),
            true => self.show(false),
            false => Ok(Next::Sample),
        }
    }

    fn show(&mut self, is_filtered: bool) -> Result<Next> {
        self.take(Step::Show { is_filtered })?;
        self.target.refinement.shown = Some(is_filtered);
        if self.target.refinement.samples < Plan::sample_count(self.options) {
            return Ok(Next::Sample);
        }
        // The library takes the picture to the processor, which a frame that is being recorded cannot wait for.
        Ok(match Library::find().filter(|_| is_filtered && self.options.pacing == Pacing::Interactive) {
            Some(library) => Next::Reading(Noisy::read(library, self.frame, &self.target.images)?),
            None => Next::Nothing,
        })
    }
}
