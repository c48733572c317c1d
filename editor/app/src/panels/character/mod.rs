//! The Character workspace: a model's skeleton, its clips and morphs, and its state machine.

mod clips;
mod graph;
mod machine;
mod settings;
mod skeleton;

use std::sync::Arc;

use imgui::Ui;
use longshot_scene::timeline::{Animation, StateMachine};
use longshot_session::Session;
use longshot_session::timeline::character::{self, Character, WORKSPACE};

use crate::App;
use crate::ui::hints::{Hints, Place};
use crate::ui::icon::Icon;
use crate::ui::parts::{Panel, Slot, keeping};
use crate::ui::widgets;

pub(crate) fn plugin(app: &mut App) {
    app.add_workspace(WORKSPACE, Icon::Character)
        .add_hints(Hints::<Animation>::new(Icon::Key))
        .add_hints(Hints::<StateMachine>::new(Icon::Bone).place(Place::Last));
    app.add_panel(Panel::new("Skeleton", Slot::LowerLeft, keeping(skeleton::draw)).workspace(WORKSPACE));
    app.add_panel(Panel::new("Clips", Slot::Right, keeping(clips::draw)).workspace(WORKSPACE));
    app.add_panel(Panel::new("State Machine", Slot::Bottom, keeping(machine::draw)).workspace(WORKSPACE));
}

/// The character to show; without one, the panel says so.
fn current(ui: &Ui, session: &Session) -> Option<Arc<Character>> {
    let character = character::current(session);
    if character.is_none() {
        widgets::placeholder(ui, Icon::Character, &["No character", "Import or select an animated model."]);
    }
    character
}
