//! A layered state machine for characters.
//!
//! A [`Machine`] is a description that never changes; a [`MachinePlayer`] runs one. The player advances in
//! fixed steps counted from time 0, whatever times it is asked for, and reads each parameter at each step's
//! time. So where parameters are constant or keyed, seeking to a time gives the same pose as playing to it.

mod layer;
mod player;

use std::sync::Arc;

pub use layer::{Fade, LayerStatus};
pub use player::MachinePlayer;

use crate::Clip;

/// Layers, applied in order to the rest pose.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// The lowest first.
    pub layers: Vec<Layer>,
}

/// One state at a time, or a cross-fade between two, laid over the layers below.
#[derive(Clone, Debug)]
pub struct Layer {
    /// It starts in the first.
    pub states: Vec<State>,
    /// The first that is ready is taken. None is taken during a cross-fade.
    pub transitions: Vec<Transition>,
    /// From 0 to 1.
    pub weight: f64,
    /// A parameter that multiplies the weight.
    pub weight_parameter: Option<usize>,
    /// A factor on the weight for each bone; empty for all of them in full.
    pub mask: Vec<f64>,
    /// Whether it adds how its clips differ from their first frame, in place of overriding.
    pub additive: bool,
}

impl Layer {
    /// A layer that overrides everything its clips key.
    pub fn new(states: Vec<State>) -> Self {
        Self {
            states,
            transitions: Vec::new(),
            weight: 1.0,
            weight_parameter: None,
            mask: Vec::new(),
            additive: false,
        }
    }
}

/// Plays a clip, or a blend of clips.
#[derive(Clone, Debug)]
pub struct State {
    /// Each clip with the value of the parameter at which it plays alone. Blended clips keep in step, so
    /// that feet land together. With no clip the state leaves the pose alone.
    pub clips: Vec<(f64, Arc<Clip>)>,
    /// The parameter that chooses among the clips.
    pub parameter: Option<usize>,
    /// A factor on time.
    pub speed: f64,
    /// Whether it starts again at its end, or waits there.
    pub looping: bool,
}

impl State {
    /// Loops one clip.
    pub fn clip(clip: Arc<Clip>) -> Self {
        Self { clips: vec![(0.0, clip)], parameter: None, speed: 1.0, looping: true }
    }

    /// Loops a blend of the two clips on either side of the parameter's value.
    pub fn blend(parameter: usize, clips: Vec<(f64, Arc<Clip>)>) -> Self {
        Self { clips, parameter: Some(parameter), speed: 1.0, looping: true }
    }
}

/// A way from one state to another.
#[derive(Clone, Debug, Default)]
pub struct Transition {
    /// The state that it leaves, or `None` for any other.
    pub from: Option<usize>,
    /// The state that it enters.
    pub to: usize,
    /// All must hold.
    pub conditions: Vec<Condition>,
    /// How much of the state must have played first; 1 is once through.
    pub exit_time: Option<f64>,
    /// The seconds that the cross-fade takes.
    pub fade: f64,
}

/// A test of a parameter.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// The parameter.
    pub parameter: usize,
    /// How it must compare with `value`.
    pub ordering: std::cmp::Ordering,
    /// What it is compared with.
    pub value: f64,
}

/// The value of a parameter, by its number, at a time.
pub type Parameters<'a> = &'a dyn Fn(usize, f64) -> f64;
