//! The list of what the window is made of. Tabs and the Window menu go by this order.

use super::{Registry, character, dialogs, files, inspector, panels, terrain, timeline};

pub(super) fn register(registry: &mut Registry) {
    panels::outliner::register(registry);
    panels::assets::register(registry);
    panels::history::register(registry);
    inspector::register(registry);
    panels::environment::register(registry);
    panels::lights::register(registry);
    panels::rendering::register(registry);
    timeline::register(registry);
    terrain::register(registry);
    panels::output::register(registry);
    character::register(registry);
    panels::profiler::register(registry);
    dialogs::register(registry);
    files::register(registry);
}
