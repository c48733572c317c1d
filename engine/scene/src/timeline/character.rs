//! The components that choose what an animated model plays.

use longshot_ecs::{Component, Reflect};

use super::{Keyframes, Wrap};

/// Plays one of a model's clips on the timeline. A model without it plays its first clip once.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Animation {
    /// Whether it plays at all, or stays in its rest pose.
    pub enabled: bool,
    /// The clip's name; empty for the first.
    pub clip: String,
    /// When the clip begins on the timeline.
    #[reflect(unit = "s", min = -1e6, max = 1e6)]
    pub start: f64,
    /// A factor on the clip's own pace.
    #[reflect(min = 0.0, max = 1000.0)]
    pub speed: f64,
    /// What happens at the clip's end.
    pub wrap: Wrap,
}

impl Default for Animation {
    fn default() -> Self {
        Self { enabled: true, clip: String::new(), start: 0.0, speed: 1.0, wrap: Wrap::Once }
    }
}

impl Animation {
    /// The time within a clip of `duration` seconds that is shown at `time` of the timeline.
    pub(super) fn clip_time(&self, time: f64, duration: f64) -> f64 {
        longshot_animation::Wrap::from(self.wrap).apply(((time - self.start) * self.speed).max(0.0), duration)
    }
}

/// Mixes a model's clips in layers of states. It overrules Animation.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct StateMachine {
    /// Where its time comes from.
    pub clock: MachineClock,
    /// Numbers that choose blends and trigger transitions. Their values can be keyed.
    pub parameters: Vec<Parameter>,
    /// The lowest first.
    pub layers: Vec<Layer>,
}

/// Where a state machine's time comes from.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MachineClock {
    /// During Play it runs on, whatever the timeline does. Otherwise it follows the playhead.
    #[default]
    Own,
    /// It pauses, seeks and loops with the timeline, during Play too.
    Timeline,
}

/// A named number.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Parameter {
    /// What states and conditions call it.
    pub name: String,
    /// Its value, unless that is keyed.
    pub value: f64,
}

/// One state at a time, laid over the layers below.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Layer {
    /// What it is called.
    pub name: String,
    /// How much say it has.
    #[reflect(min = 0.0, max = 1.0)]
    pub weight: f64,
    /// A parameter that multiplies the weight; empty for none.
    pub weight_parameter: String,
    /// How it combines with the layers below.
    pub mode: LayerMode,
    /// Names of the bones that it moves, each with all below it; empty for every bone.
    pub mask: Vec<String>,
    /// It starts in the first.
    pub states: Vec<State>,
    /// The first that is ready is taken.
    pub transitions: Vec<Transition>,
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            name: "Layer".into(),
            weight: 1.0,
            weight_parameter: String::new(),
            mode: LayerMode::Override,
            mask: Vec::new(),
            states: Vec::new(),
            transitions: Vec::new(),
        }
    }
}

/// How a layer combines with those below.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LayerMode {
    /// Replaces what its clips key.
    #[default]
    Override,
    /// Adds how its clips differ from their first frame.
    Additive,
}

/// Plays a clip, or blends several by a parameter.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct State {
    /// What transitions call it.
    pub name: String,
    /// One to play, several to blend, or none to leave the pose alone.
    pub clips: Vec<BlendClip>,
    /// The parameter that chooses among the clips.
    pub parameter: String,
    /// A factor on the clips' own pace.
    #[reflect(min = -1000.0, max = 1000.0)]
    pub speed: f64,
    /// Whether it starts again at its end, or waits there.
    pub looping: bool,
}

impl Default for State {
    fn default() -> Self {
        Self { name: "State".into(), clips: Vec::new(), parameter: String::new(), speed: 1.0, looping: true }
    }
}

/// A clip in a state.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct BlendClip {
    /// The clip's name; empty for the first.
    pub clip: String,
    /// The value of the parameter at which it plays alone.
    pub at: f64,
}

/// A way from one state to another.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Transition {
    /// The state that it leaves; empty for any other.
    pub from: String,
    /// The state that it enters.
    pub to: String,
    /// All must hold.
    pub conditions: Vec<Condition>,
    /// How much of the state must have played first; 1 is once through.
    #[reflect(min = 0.0)]
    pub exit_time: Option<f64>,
    /// How long the cross-fade takes.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade: f64,
}

impl Default for Transition {
    fn default() -> Self {
        Self { from: String::new(), to: String::new(), conditions: Vec::new(), exit_time: None, fade: 0.25 }
    }
}

/// A test of a parameter.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Condition {
    /// The parameter's name.
    pub parameter: String,
    /// How it must compare.
    pub is: Comparison,
    /// What it is compared with.
    pub value: f64,
}

/// How a parameter must compare with a value.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Comparison {
    /// More than the value.
    #[default]
    Above,
    /// Less than the value.
    Below,
    /// Exactly the value.
    Equal,
}

impl StateMachine {
    /// The property to key for the value of the parameter at `index`.
    pub fn parameter_property(index: usize) -> String {
        format!("StateMachine.parameters[{index}].value")
    }

    /// The value of the parameter named `name`, for a system to drive.
    pub fn parameter_mut(&mut self, name: &str) -> Option<&mut f64> {
        self.parameters
            .iter_mut()
            .find(|parameter| parameter.name == name)
            .map(|parameter| &mut parameter.value)
    }

    /// Renames a parameter, wherever it is used.
    pub fn rename_parameter(&mut self, index: usize, name: &str) {
        let Some(parameter) = self.parameters.get_mut(index) else { return };
        let old = std::mem::replace(&mut parameter.name, name.into());
        for layer in &mut self.layers {
            let blends = layer.states.iter_mut().map(|state| &mut state.parameter);
            let conditions = layer.transitions.iter_mut().flat_map(|transition| &mut transition.conditions);
            let uses = blends
                .chain(conditions.map(|condition| &mut condition.parameter))
                .chain([&mut layer.weight_parameter]);
            uses.filter(|used| **used == old && !old.is_empty()).for_each(|used| *used = name.into());
        }
    }

    /// Removes a parameter with its uses and its keys. The keys of the others stay theirs.
    pub fn remove_parameter(&mut self, index: usize, keyframes: &mut Keyframes) {
        if index >= self.parameters.len() {
            return;
        }
        self.rename_parameter(index, "");
        for transition in self.layers.iter_mut().flat_map(|layer| &mut layer.transitions) {
            transition.conditions.retain(|condition| !condition.parameter.is_empty());
        }
        keyframes.tracks.retain(|track| track.property != Self::parameter_property(index));
        for later in index + 1..self.parameters.len() {
            let tracks =
                keyframes.tracks.iter_mut().filter(|track| track.property == Self::parameter_property(later));
            tracks.for_each(|track| track.property = Self::parameter_property(later - 1));
        }
        self.parameters.remove(index);
    }
}

impl Layer {
    /// Renames a state, in the transitions too.
    pub fn rename_state(&mut self, index: usize, name: &str) {
        let Some(state) = self.states.get_mut(index) else { return };
        let old = std::mem::replace(&mut state.name, name.into());
        let ends =
            self.transitions.iter_mut().flat_map(|transition| [&mut transition.from, &mut transition.to]);
        ends.filter(|end| **end == old && !old.is_empty()).for_each(|end| *end = name.into());
    }
}
