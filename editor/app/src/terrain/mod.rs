//! Terrain, and the Land workspace in which it is sculpted.

use crate::App;

pub(crate) fn plugin(app: &mut App) {
    let choice = longshot_session::State::default();
    app.add_to_registry(longshot_session::terrain::register_components)
        .add_to_renderers(longshot_render::terrain::register)
        .add_setup(move |session| {
            longshot_session::terrain::register(session, choice);
            session.add_state(choice);
        });
}
