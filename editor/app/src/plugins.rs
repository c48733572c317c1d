//! The list of what Longshot is made of, besides its core. Menus and tabs go by this order.

use longshot_session::{actions, backdrop, import, play, timeline};

use crate::App;

pub(crate) const PLUGINS: &[fn(&mut App)] = &[
    |app| _ = app.add_setup(backdrop::register),
    |app| _ = app.add_setup(import::register),
    |app| _ = app.add_setup(import::reload::register),
    |app| _ = app.add_setup(actions::register),
    |app| _ = app.add_setup(play::register),
    |app| _ = app.add_setup(timeline::register),
    crate::terrain::plugin,
];
