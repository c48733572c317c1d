//! Automatic exposure. It ends as the EV100 of the options' lens, so that no pass knows of it.
//!
//! A view that adapts meters the pictures that it draws anyway, a frame or two late, and eases toward the result.
//! Any other is first drawn small, as a trial, so its exposure depends on nothing before it, nor on its size or tiles.

mod reading;

use std::time::Instant;

use glam::UVec2;
use longshot_gpu::{Frame, Gpu, Relay, Result};
use longshot_scene::View;
use longshot_scene::components::{Exposure, Quality};

use crate::{DebugView, Lens, Pacing, Pass, RenderOptions, Renderer, Target};
pub(crate) use reading::SPOTS;
use reading::stops_darker;

/// A trial has about this many pixels, in the picture's shape.
const TRIAL_PIXELS: f64 = 128.0 * 72.0;
/// A trial that was more stops off than this may have left the range of half floats, and is drawn again.
const TRUSTED_STOPS: f32 = 8.0;
const MOST_TRIALS: usize = 4;
/// An adapting view covers two thirds of the way in this many seconds, and at least these stops in a second.
const ADAPTING_SECONDS: f32 = 0.3;
const LEAST_PACE: f32 = 1.5;
/// A view at rest ignores smaller differences, such as those between its jittered pictures.
const SLACK: f32 = 0.1;

/// One view's automatic exposure. Stops count from the scene's EV100 plus `daylight`, and more is darker.
#[derive(Default)]
pub(crate) struct Meter {
    pub is_trial: bool,
    /// The stops at which this picture is drawn, if it is to be metered.
    pub wanted: Option<f32>,
    pub spots: Relay<f32>,
    stops: f32,
    daylight: f32,
    /// `None` before the first reading.
    goal: Option<f32>,
    stepped: Option<Instant>,
    /// The stops of the view that it follows, when it last did.
    followed: f32,
    /// Of the latest picture, if that was metered.
    pub ev100: Option<f32>,
}

impl Meter {
    pub(crate) fn is_adapting(&self) -> bool {
        self.ev100.is_some() && self.goal.is_some_and(|goal| goal != self.stops)
    }

    pub(crate) fn receive(&mut self) {
        match (self.spots.receive(stops_darker), self.goal) {
            (None, _) => {}
            (Some(found), None) => self.jump_to(found),
            (Some(found), Some(goal)) => {
                if goal != self.stops || (found - goal).abs() > SLACK || found == 0.0 {
                    self.goal = Some(found);
                }
            }
        }
    }

    /// Moves as far as `other` has since the last call, if that is more than a reading's difference.
    pub(crate) fn follow(&mut self, other: &Self) {
        let change = other.stops - std::mem::replace(&mut self.followed, other.stops);
        if change.abs() > 1.0 {
            self.stops += change;
            self.goal = self.goal.map(|_| self.stops);
            self.spots.forget();
        }
    }

    fn exposed(&self, exposure: &Exposure) -> f32 {
        exposure.metered(self.daylight + self.stops)
    }

    pub(crate) fn forget(&mut self) {
        self.goal = None;
        self.spots.forget();
    }

    fn jump_to(&mut self, stops: f32) {
        (self.stops, self.goal) = (stops, Some(stops));
    }

    fn step(&mut self) {
        let seconds = self.stepped.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f32());
        self.stops = eased(self.stops, self.goal.unwrap_or(self.stops), seconds);
    }
}

fn eased(from: f32, to: f32, seconds: f32) -> f32 {
    let way = (to - from).abs();
    let step = (way * (1.0 - (-seconds / ADAPTING_SECONDS).exp())).max(LEAST_PACE * seconds);
    if step < way { from + step.copysign(to - from) } else { to }
}

impl Renderer {
    /// Whether a picture's exposure is automatic, and matters to it.
    pub fn is_metered(&self, options: &RenderOptions) -> bool {
        let look = &self.scene.look;
        let matters = match options.pass {
            Pass::Color => options.debug == DebugView::None,
            Pass::Radiance => options.quality == Quality::Ultra && look.rendering.clamp > 0.0,
            _ => false,
        };
        look.exposure.automatic && options.lens.ev100.is_none() && matters
    }

    /// The stops by which the scene's EV100 should rise for this view, for
    /// [`Exposure::metered`](longshot_scene::components::Exposure::metered). No frame may be open on `gpu`.
    pub fn meter(&mut self, gpu: &Gpu, view: &View, options: &RenderOptions) -> Result<f32> {
        let mut frame = gpu.begin_frame()?;
        let stops = self.draw_trials(&mut frame, view, options)?;
        frame.submit().map(|()| self.daylight(view) + stops)
    }

    /// Under an atmosphere the scene's EV100 is that of noon, and the meter starts so many stops from it.
    fn daylight(&self, view: &View) -> f32 {
        self.scene
            .look
            .air
            .as_ref()
            .map_or(0.0, |air| air.stops_from_noon(&air.place(view.position), view.forward().as_vec3()))
    }

    fn draw_trials(&mut self, frame: &mut Frame, view: &View, options: &RenderOptions) -> Result<f32> {
        let _span = tracing::info_span!("Meter").entered();
        let shape = options.size.max(UVec2::ONE).as_dvec2();
        let size = (shape * (TRIAL_PIXELS / shape.element_product()).sqrt()).round().as_uvec2();
        let size = size.clamp(UVec2::ONE, UVec2::splat(1024));
        let (mut target, mut stops) = (Target::new(), 0.0_f32);
        target.meter.is_trial = true;
        let start = self.scene.look.exposure.ev100 + self.daylight(view);
        for _ in 0..MOST_TRIALS {
            let drawn_at = stops.round();
            let trial = RenderOptions {
                lens: Lens { ev100: Some(start + drawn_at), ..options.lens },
                culling: options.culling,
                waits_for_detail: options.waits_for_detail,
                skips_broken_passes: options.skips_broken_passes,
                ..RenderOptions::new(size, options.quality.min(Quality::High))
            };
            target.meter.wanted = Some(drawn_at);
            frame.label("Trial for the exposure", |frame| self.render(frame, &mut target, view, &trial))?;
            stops = target.meter.spots.receive_now(frame, stops_darker)?.unwrap_or(stops);
            if (stops - drawn_at).abs() <= TRUSTED_STOPS {
                break;
            }
        }
        Ok(stops)
    }

    /// Brings the target's exposure up to date for its next picture, and returns `options` with it.
    pub(crate) fn expose(
        &mut self,
        frame: &mut Frame,
        target: &mut Target,
        view: &View,
        options: &RenderOptions,
    ) -> Result<RenderOptions> {
        let meter = &mut target.meter;
        if meter.is_trial {
            return Ok(*options);
        }
        (meter.wanted, meter.ev100) = (None, None);
        meter.receive();
        if !self.is_metered(options) {
            meter.forget();
            return Ok(*options);
        }
        // A complete picture at ultra has no cheaper one before it to meter, and the first of a run has none at all.
        let has_earlier =
            options.quality != Quality::Ultra && (meter.goal.is_some() || !options.waits_for_detail);
        let adapts = options.pacing == Pacing::Interactive || options.is_live && has_earlier;
        let exposure = self.scene.look.exposure;
        meter.daylight = self.daylight(view);
        if adapts {
            meter.step();
            meter.wanted = Some(meter.exposed(&exposure) - exposure.ev100 - meter.daylight);
        } else {
            meter.spots.forget();
            meter.jump_to(self.draw_trials(frame, view, options)?);
        }
        meter.ev100 = Some(meter.exposed(&exposure));
        Ok(self.exposed(target, options))
    }

    /// `options` with the exposure that the target has come to.
    pub(crate) fn exposed(&self, target: &Target, options: &RenderOptions) -> RenderOptions {
        match self.is_metered(options) {
            true => options.exposed_at(target.meter.exposed(&self.scene.look.exposure)),
            false => *options,
        }
    }

    /// `options` with the exposure of a still, which `pose` is asked to show only if it is metered.
    pub(crate) fn expose_still(
        &mut self,
        gpu: &Gpu,
        options: &RenderOptions,
        pose: impl FnOnce(&mut Self) -> View,
    ) -> Result<RenderOptions> {
        if !self.is_metered(options) {
            return Ok(*options);
        }
        let view = pose(self);
        let stops = self.meter(gpu, &view, options)?;
        Ok(options.exposed_at(self.scene.look.exposure.metered(stops)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adapting_is_gradual_and_ends_exactly_at_any_frame_rate() {
        for rate in [2, 30, 240] {
            let steps =
                std::iter::successors(Some(0.0), |&stops| Some(eased(stops, -10.0, 1.0 / rate as f32)));
            let steps: Vec<_> = steps.take(rate * 2 + 1).collect();
            assert!(steps.is_sorted_by(|a, b| a >= b) && steps.last() == Some(&-10.0));
            assert!((-8.5..-7.5).contains(&steps[rate / 2]), "{}", steps[rate / 2]);
        }
    }
}
