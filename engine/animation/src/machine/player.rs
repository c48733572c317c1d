//! Runs a machine to any time, and mixes its layers.

use super::{Layer, LayerStatus, Machine, Parameters};
use crate::pose::Influence;
use crate::{Clip, Pose};

/// Transitions are looked for this often.
const STEPS_PER_SECOND: f64 = 120.0;
/// A seek replays every step, so time stops here rather than hanging the caller: a day.
const LONGEST_SECONDS: f64 = 86_400.0;

/// A [`Machine`] at work on one model. Its time may come from a lone [`Player`](crate::Player) or a timeline.
#[derive(Clone, Debug)]
pub struct MachinePlayer {
    machine: Machine,
    rest: Pose,
    /// The steps taken, and each layer after them. `None` before the start.
    step: Option<u64>,
    stepped: Vec<LayerStatus>,
    /// Each layer at the time last sampled, which lies between steps.
    shown: Vec<LayerStatus>,
    pose: Pose,
    scratch: [Pose; 4],
}

impl MachinePlayer {
    /// Whatever no clip keys keeps its value in `rest`.
    pub fn new(machine: Machine, rest: Pose) -> Self {
        let start = vec![LayerStatus::default(); machine.layers.len()];
        let scratch = std::array::from_fn(|_| rest.clone());
        Self { machine, step: None, stepped: start.clone(), shown: start, pose: rest.clone(), rest, scratch }
    }

    /// Each layer at the time last sampled.
    pub fn status(&self) -> &[LayerStatus] {
        &self.shown
    }

    /// Forgets what has happened, so that the next sample replays from 0 with the parameters as they are now.
    pub fn rewind(&mut self) {
        self.step = None;
    }

    /// The pose at `time`. Going forward costs the steps between; going back replays from 0. Allocates nothing.
    pub fn sample(&mut self, time: f64, parameters: Parameters) -> &Pose {
        let time = if time.is_nan() { 0.0 } else { time.clamp(0.0, LONGEST_SECONDS) };
        let step = (time * STEPS_PER_SECOND).floor();
        self.step_to(step as u64, parameters);
        let stepped_time = step / STEPS_PER_SECOND;
        self.shown.clone_from(&self.stepped);
        self.pose.copy_from(&self.rest);
        for (layer, status) in self.machine.layers.iter().zip(&mut self.shown) {
            status.advance(layer, stepped_time, time - stepped_time, parameters);
            apply(layer, status, time, parameters, &mut self.pose, &mut self.scratch);
        }
        &self.pose
    }

    /// Visits each clip that the lowest layer showed at `time`, the time last sampled, with the time within the
    /// clip and its share of the pose.
    pub fn visit_base_clips(
        &self,
        time: f64,
        parameters: Parameters,
        mut visit: impl FnMut(&Clip, f64, f64),
    ) {
        let Some((layer, status)) = self.machine.layers.first().zip(self.shown.first()) else { return };
        let entered = (status.state, status.phase, status.fade.map_or(1.0, |fade| fade.progress));
        let left = status.fade.map(|fade| (fade.from, fade.phase, 1.0 - fade.progress));
        for (state, phase, weight) in left.into_iter().chain([entered]) {
            let Some(state) = layer.states.get(state) else { continue };
            let Some((first, second, share)) = state.mix(time, parameters) else { continue };
            for (clip, share) in [(first, 1.0 - share), (second, share)] {
                visit(clip, state.fraction(phase) * clip.duration(), weight * share);
            }
        }
    }

    fn step_to(&mut self, target: u64, parameters: Parameters) {
        let taken = self.step.filter(|&taken| taken <= target);
        for (layer, status) in self.machine.layers.iter().zip(&mut self.stepped) {
            if taken.is_none() {
                *status = LayerStatus::default();
                status.take_transition(layer, 0.0, parameters);
            }
            for step in taken.unwrap_or(0)..target {
                status.advance(layer, step as f64 / STEPS_PER_SECOND, 1.0 / STEPS_PER_SECOND, parameters);
                status.take_transition(layer, (step + 1) as f64 / STEPS_PER_SECOND, parameters);
            }
        }
        self.step = Some(target);
    }
}

fn apply(
    layer: &Layer,
    status: &LayerStatus,
    time: f64,
    parameters: Parameters,
    pose: &mut Pose,
    scratch: &mut [Pose; 4],
) {
    let factor = layer.weight_parameter.map_or(1.0, |parameter| parameters(parameter, time));
    let weight = (layer.weight * factor).clamp(0.0, 1.0);
    if weight == 0.0 || weight.is_nan() {
        return;
    }
    let [current, reference, leaving, spare] = scratch;
    // Sampling over the layers below lets whatever this layer's clips do not key show through.
    let mut sample = |out: &mut Pose, first_frame: bool| {
        let mut play = |state: usize, phase: f64, out: &mut Pose| {
            out.copy_from(pose);
            if let Some(state) = layer.states.get(state) {
                state.sample(
                    if first_frame { 0.0 } else { state.fraction(phase) },
                    time,
                    parameters,
                    out,
                    spare,
                );
            }
        };
        play(status.state, status.phase, out);
        if let Some(fade) = status.fade {
            play(fade.from, fade.phase, leaving);
            out.blend_toward(leaving, Influence::everywhere(1.0 - fade.progress));
        }
    };
    sample(current, false);
    let influence = Influence { weight, mask: &layer.mask };
    if layer.additive {
        sample(reference, true);
        pose.add_difference(current, reference, influence);
    } else {
        pose.blend_toward(current, influence);
    }
}
