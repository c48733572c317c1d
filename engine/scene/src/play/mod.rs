//! What runs during Play: the built-in behaviours, and the input that systems can read.

mod behaviours;
mod running;

pub use behaviours::{Follow, Orbit, Spin, add_behaviours};

use longshot_ecs::{Component, Registry, Result};

/// A system of a scene. Its context is the [`Stage`](crate::Stage).
pub type System = longshot_ecs::System<crate::Stage>;

pub(crate) fn register(registry: &mut Registry) -> Result<()> {
    registry.register::<Spin>()?.register::<Orbit>()?.register::<Follow>().map(drop)
}

/// The input actions of this tick, by their ids in the keymap. It is a singleton of the running world.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[reflect(hidden)]
pub struct Actions {
    /// Those that are on.
    pub held: Vec<String>,
    /// Those that came on since the tick before.
    pub pressed: Vec<String>,
}

impl Actions {
    /// Whether `action` is on.
    pub fn is_held(&self, action: &str) -> bool {
        self.held.iter().any(|held| held == action)
    }

    /// Whether `action` came on since the tick before.
    pub fn was_pressed(&self, action: &str) -> bool {
        self.pressed.iter().any(|pressed| pressed == action)
    }

    /// −1, 0 or 1, from two actions.
    pub fn axis(&self, negative: &str, positive: &str) -> f64 {
        f64::from(self.is_held(positive)) - f64::from(self.is_held(negative))
    }
}
