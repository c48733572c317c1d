//! The Arrange menu: laying out many things at once, measuring, and choosing what to work on.

mod align;
mod arrays;
mod dropping;
mod filling;
mod isolate;
mod measure;
mod pivot;
mod prefabs;
mod replace;
mod similar;
mod size;
#[cfg(test)]
mod tests;

use longshot_scene::components::Array;

use crate::actions::shared::on_selection;
use crate::{Command, CommandResult, Session};
pub use size::Resize;

/// Makes documents keep the copies of each array as it says.
pub fn register_components(registry: &mut longshot_ecs::Registry) -> longshot_ecs::Result<()> {
    registry.attach::<Array>(filling::FILL_ARRAYS).map(drop)
}

/// Adds the commands, tools and control methods.
pub fn register(session: &mut Session) {
    let features = [
        align::register,
        dropping::register,
        arrays::register,
        replace::register,
        pivot::register,
        measure::register,
        size::register,
        similar::register,
        isolate::register,
    ];
    features.iter().for_each(|register| register(session));
}

/// A command of the Arrange menu that needs something selected.
fn arranging(
    id: &str,
    label: &str,
    group: i32,
    run: impl Fn(&mut Session) -> CommandResult + 'static,
) -> Command {
    on_selection(id, label, group, run).menu("Arrange")
}
