//! Terrain, and the Land workspace in which it is sculpted.

mod panel;

use longshot_session::terrain;

use crate::App;

pub(crate) fn plugin(app: &mut App) {
    app.add_to_registry(terrain::register_components)
        .add_to_renderers(longshot_render::terrain::register)
        .add_setup(terrain::register);
    panel::add_to(app);
}
