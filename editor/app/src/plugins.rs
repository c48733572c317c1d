//! The list of what Longshot is made of, besides its core. Menus, tabs and the toolbar go by this order.

use longshot_session::{actions, air, backdrop, import, play, timeline};

use crate::{App, demo, dialogs, editor, files, film, inspector, panels, planet, shell, terrain};

pub(crate) const PLUGINS: &[fn(&mut App)] = &[
    |app| _ = app.add_setup(backdrop::register),
    |app| _ = app.add_setup(import::register),
    |app| _ = app.add_setup(import::reload::register),
    |app| _ = app.add_setup(actions::register),
    |app| _ = app.add_setup(air::register),
    crate::building::plugin,
    |app| _ = app.add_setup(play::register),
    |app| _ = app.add_setup(timeline::register),
    |app| _ = app.add_setup(timeline::staging::register),
    editor::plugin,
    film::plugin,
    files::plugin,
    dialogs::plugin,
    shell::plugin,
    panels::outliner::plugin,
    panels::assets::plugin,
    panels::materials::plugin,
    panels::history::plugin,
    inspector::plugin,
    panels::exposure::plugin,
    panels::environment::plugin,
    panels::lights::plugin,
    panels::rendering::plugin,
    panels::readout::plugin,
    panels::timeline::plugin,
    panels::staging::plugin,
    panels::delivery::plugin,
    terrain::plugin,
    crate::water::plugin,
    planet::plugin,
    panels::output::plugin,
    panels::world::plugin,
    panels::character::plugin,
    panels::profiler::plugin,
    panels::frame::plugin,
    demo::plugin,
];
