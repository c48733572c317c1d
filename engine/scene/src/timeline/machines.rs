//! Turns the names in a [`StateMachine`] into the kernel's numbers.

use std::cmp::Ordering;

use longshot_animation::machine as kernel;

use super::skeleton::Skeleton;
use super::{Comparison, Layer, LayerMode, State, StateMachine, Transition};
use crate::asset::Model;

/// A name that leads nowhere makes its part do nothing, and is reported in `problems`.
pub(super) struct Builder<'a> {
    pub(super) machine: &'a StateMachine,
    pub(super) model: &'a Model,
    pub(super) skeleton: &'a Skeleton,
    pub(super) problems: &'a mut Vec<String>,
}

/// Stands for a state that is not there. Transitions keep their places, so that live ones can be shown.
const NOWHERE: usize = usize::MAX;

impl Builder<'_> {
    pub(super) fn build(mut self) -> kernel::Machine {
        kernel::Machine { layers: self.machine.layers.iter().map(|layer| self.layer(layer)).collect() }
    }

    fn layer(&mut self, layer: &Layer) -> kernel::Layer {
        kernel::Layer {
            states: layer.states.iter().map(|state| self.state(state)).collect(),
            transitions: layer
                .transitions
                .iter()
                .map(|transition| self.transition(layer, transition))
                .collect(),
            weight: layer.weight,
            weight_parameter: self.parameter(&layer.weight_parameter),
            mask: self.mask(&layer.mask),
            additive: layer.mode == LayerMode::Additive,
        }
    }

    fn state(&mut self, state: &State) -> kernel::State {
        let clips = state.clips.iter().filter_map(|clip| {
            let found = self.skeleton.clip(&clip.clip).map_err(|problem| self.problems.push(problem));
            Some((clip.at, found.ok()?))
        });
        let clips = clips.collect();
        kernel::State {
            clips,
            parameter: self.parameter(&state.parameter),
            speed: state.speed,
            looping: state.looping,
        }
    }

    fn transition(&mut self, layer: &Layer, transition: &Transition) -> kernel::Transition {
        let conditions = transition.conditions.iter().map(|condition| kernel::Condition {
            parameter: self.parameter(&condition.parameter).unwrap_or(NOWHERE),
            ordering: match condition.is {
                Comparison::Above => Ordering::Greater,
                Comparison::Below => Ordering::Less,
                Comparison::Equal => Ordering::Equal,
            },
            value: condition.value,
        });
        let conditions = conditions.collect();
        let mut state = |name: &str| {
            layer.states.iter().position(|state| state.name == name).unwrap_or_else(|| {
                self.problems.push(format!("the layer '{}' has no state named '{name}'", layer.name));
                NOWHERE
            })
        };
        kernel::Transition {
            from: (!transition.from.is_empty()).then(|| state(&transition.from)),
            to: state(&transition.to),
            conditions,
            exit_time: transition.exit_time,
            fade: transition.fade,
        }
    }

    fn parameter(&mut self, name: &str) -> Option<usize> {
        let found = self.machine.parameters.iter().position(|parameter| parameter.name == name);
        if found.is_none() && !name.is_empty() {
            self.problems.push(format!("the state machine has no parameter named '{name}'"));
        }
        found
    }

    fn mask(&mut self, names: &[String]) -> Vec<f64> {
        if names.is_empty() {
            return Vec::new();
        }
        let nodes = &self.model.nodes;
        let unknown = names.iter().filter(|name| !nodes.iter().any(|node| node.name == **name));
        self.problems.extend(unknown.map(|name| format!("the model has no bone named '{name}'")));
        let mut inside = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            inside[index] = names.iter().any(|name| node.name == *name)
                || node.parent.is_some_and(|parent| inside[parent as usize]);
        }
        self.skeleton.bones.iter().map(|&node| f64::from(inside.get(node as usize) == Some(&true))).collect()
    }
}
