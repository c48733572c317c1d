//! Terrain, and the Land workspace in which it is sculpted.

mod panel;

use longshot_session::terrain::{self, ScatterChoice};

use crate::App;

pub(crate) fn plugin(app: &mut App) {
    let choice = app.add_state(ScatterChoice::default());
    app.add_to_registry(terrain::register_components)
        .add_to_renderers(longshot_render::terrain::register)
        .add_setup(move |session| terrain::register(session, choice));
    panel::add_to(app, choice);
}
