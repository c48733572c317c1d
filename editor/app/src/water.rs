//! Lakes and seas.

use longshot_scene::water::{self, Water};

use crate::App;
use crate::ui::hints::{Hints, Rank};
use crate::ui::icon::Icon;
use crate::ui::theme;

const ICON: Icon = Icon::Png(include_bytes!("../../../assets/editor/ui/panels/water.png"));

pub(crate) fn plugin(app: &mut App) {
    app.add_to_registry(water::register)
        .add_to_renderers(longshot_render::water::register)
        .add_setup(longshot_session::water::register)
        .add_hints(Hints::<Water>::new(ICON).marks_entities_as(Rank::Shape, theme::ACCENT));
}
