//! Terrain, and the Land workspace in which it is sculpted.

use crate::App;

pub(crate) fn plugin(app: &mut App) {
    app.add_to_registry(longshot_session::terrain::register_components)
        .add_to_renderers(longshot_render::terrain::register)
        .add_setup(longshot_session::terrain::register);
}
