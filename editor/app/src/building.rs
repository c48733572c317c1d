//! Walls, and the tools that build with them and with Blocks.

use longshot_scene::walls::{self, Walls};

use crate::App;
use crate::ui::hints::{Hints, Rank};
use crate::ui::icon::Icon;
use crate::ui::theme;

pub(crate) fn plugin(app: &mut App) {
    app.add_to_registry(walls::register)
        .add_setup(longshot_session::building::register)
        .add_hints(Hints::<Walls>::new(Icon::Home).marks_entities_as(Rank::Shape, theme::LABEL));
}
