//! Planets and moons.

use longshot_scene::planet::Planet;

use crate::App;
use crate::ui::hints::{Hints, Rank};
use crate::ui::icon::Icon;
use crate::ui::theme;

pub(crate) fn plugin(app: &mut App) {
    app.add_to_registry(longshot_formats::planet::register)
        .add_to_renderers(longshot_render::planet::register)
        .add_setup(longshot_session::planet::register)
        .add_hints(Hints::<Planet>::new(Icon::Globe).marks_entities_as(Rank::Scenery, theme::GOOD));
}
