//! An observer: `cargo run --release -p longshot --example dimmer`.
//!
//! Add Dimmer to the parent of some point lights, and drag its level. One undo takes back the lights too.

use longshot::prelude::*;

/// Sets the brightness of every point light below it.
#[derive(Component, Clone, PartialEq)]
struct Dimmer {
    #[reflect(unit = "%", range = 0.0..=100.0)]
    level: f32,
    /// What each light gives at the full level.
    #[reflect(unit = "lm", min = 0.0)]
    full: f32,
}

impl Default for Dimmer {
    fn default() -> Self {
        Self { level: 100.0, full: 800.0 }
    }
}

fn dim(world: &World, entity: Entity, commands: &mut Commands) {
    let Some(dimmer) = world.get::<Dimmer>(entity) else { return };
    for lamp in world.subtree(entity) {
        if let Some(light) = world.get::<PointLight>(lamp) {
            commands.set(lamp, PointLight { lumens: dimmer.full * dimmer.level / 100.0, ..*light });
        }
    }
}

fn main() -> std::process::ExitCode {
    App::new().plugin(|app| _ = app.add_observer::<Dimmer>(Event::Set, dim)).run()
}
