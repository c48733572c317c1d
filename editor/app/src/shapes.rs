//! Trees and turned shapes.

use longshot_scene::shapes::{self, Lathe, Tree};

use crate::App;
use crate::ui::hints::{Hints, Rank};
use crate::ui::icon::Icon;
use crate::ui::theme;

pub(crate) fn plugin(app: &mut App) {
    app.add_to_registry(shapes::register)
        .add_hints(Hints::<Lathe>::new(Icon::Mesh).marks_entities_as(Rank::Shape, theme::LABEL))
        .add_hints(Hints::<Tree>::new(Icon::Mesh).marks_entities_as(Rank::Shape, theme::GOOD));
}
