//! The Character workspace: a model's skeleton, its clips and morphs, and its state machine.

mod clips;
mod graph;
mod machine;
mod settings;
mod skeleton;

use std::sync::Arc;

use imgui::Ui;
use longshot_session::Session;
use longshot_session::timeline::character::{self, Character, WORKSPACE};

use super::icon::Icon;
use super::registry::{Panel, Registry, Slot};
use super::widgets;

pub(super) fn register(registry: &mut Registry) {
    registry.workspace(WORKSPACE);
    registry.panel(
        Panel::new("Skeleton", Slot::LowerLeft, Default::default(), skeleton::draw).workspace(WORKSPACE),
    );
    registry.panel(Panel::new("Clips", Slot::Right, Default::default(), clips::draw).workspace(WORKSPACE));
    registry.panel(
        Panel::new("State Machine", Slot::Bottom, Default::default(), machine::draw).workspace(WORKSPACE),
    );
}

/// The character to show; without one, the panel says so.
fn current(ui: &Ui, session: &Session) -> Option<Arc<Character>> {
    let character = character::current(session);
    if character.is_none() {
        widgets::placeholder(ui, Icon::Character, &["No character", "Import or select an animated model."]);
    }
    character
}
