//! Where one layer is, how it moves on, and the pose that it gives.

use super::{Layer, Parameters, State, Transition};
use crate::pose::Influence;
use crate::{Clip, Pose};

/// The live state of a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LayerStatus {
    /// The state that it is in, or is fading into.
    pub state: usize,
    /// How many times that state has played through.
    pub phase: f64,
    /// The cross-fade under way.
    pub fade: Option<Fade>,
}

/// A cross-fade out of a state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fade {
    /// The transition being taken.
    pub transition: usize,
    /// The state being left.
    pub from: usize,
    /// How many times that state has played through.
    pub phase: f64,
    /// From 0 to 1.
    pub progress: f64,
}

impl LayerStatus {
    /// Plays on for `seconds` from `time`, taking no transition.
    pub(super) fn advance(&mut self, layer: &Layer, time: f64, seconds: f64, parameters: Parameters) {
        let played = |state: usize| {
            layer.states.get(state).map_or(0.0, |state| seconds * state.rate(time, parameters))
        };
        self.phase += played(self.state);
        if let Some(fade) = &mut self.fade {
            fade.phase += played(fade.from);
            fade.progress += seconds / layer.transitions[fade.transition].fade;
        }
        self.fade = self.fade.filter(|fade| fade.progress < 1.0);
    }

    pub(super) fn take_transition(&mut self, layer: &Layer, time: f64, parameters: Parameters) {
        if self.fade.is_some() {
            return;
        }
        let ready = |transition: &Transition| {
            transition.to < layer.states.len()
                && transition.from.map_or(transition.to != self.state, |from| from == self.state)
                // The phase is a sum of steps, and must not miss its mark by their rounding.
                && transition.exit_time.is_none_or(|exit| self.phase.abs() >= exit - 1e-9)
                && transition.conditions.iter().all(|condition| {
                    parameters(condition.parameter, time).partial_cmp(&condition.value) == Some(condition.ordering)
                })
        };
        if let Some(index) = layer.transitions.iter().position(ready) {
            let transition = &layer.transitions[index];
            let fade = Fade { transition: index, from: self.state, phase: self.phase, progress: 0.0 };
            *self = Self { state: transition.to, phase: 0.0, fade: (transition.fade > 0.0).then_some(fade) };
        }
    }
}

impl State {
    /// The two clips on either side of the parameter, and the share of the second.
    pub(super) fn mix(&self, time: f64, parameters: Parameters) -> Option<(&Clip, &Clip, f64)> {
        let Some(parameter) = self.parameter else {
            return self.clips.first().map(|(_, clip)| (&**clip, &**clip, 0.0));
        };
        let value = parameters(parameter, time);
        let below = self.clips.iter().filter(|(at, _)| *at <= value).max_by(|a, b| a.0.total_cmp(&b.0));
        let above = self.clips.iter().filter(|(at, _)| *at > value).min_by(|a, b| a.0.total_cmp(&b.0));
        match (below, above) {
            (Some(below), Some(above)) => Some((&below.1, &above.1, (value - below.0) / (above.0 - below.0))),
            _ => below.or(above).map(|(_, clip)| (&**clip, &**clip, 0.0)),
        }
    }

    /// Times through in a second. What has no length counts as a second long, so exit times still come.
    fn rate(&self, time: f64, parameters: Parameters) -> f64 {
        let duration = self.mix(time, parameters).map_or(0.0, |(first, second, share)| {
            first.duration() + (second.duration() - first.duration()) * share
        });
        if duration > 0.0 { self.speed / duration } else { self.speed }
    }

    /// How far into its clips the state is, from 0 to 1.
    pub(crate) fn fraction(&self, phase: f64) -> f64 {
        match (self.looping, self.speed < 0.0) {
            (true, _) => phase.rem_euclid(1.0),
            (false, true) => (1.0 + phase).max(0.0),
            (false, false) => phase.min(1.0),
        }
    }

    /// Writes the state over `pose`. `spare` is scratch space.
    pub(super) fn sample(
        &self,
        fraction: f64,
        time: f64,
        parameters: Parameters,
        pose: &mut Pose,
        spare: &mut Pose,
    ) {
        let Some((first, second, share)) = self.mix(time, parameters) else { return };
        spare.copy_from(pose);
        first.sample(fraction * first.duration(), pose);
        if share > 0.0 {
            second.sample(fraction * second.duration(), spare);
            pose.blend_toward(spare, Influence::everywhere(share));
        }
    }
}
