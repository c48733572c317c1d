//! The field that names another entity: choose it from a searchable list, or drop it from the Outliner.

use std::cell::RefCell;

use imgui::Ui;
use longshot_ecs::{Entity, Uuid};
use longshot_session::Session;

use crate::ui::kind::icon_of;
use crate::ui::paint::Rect;
use crate::ui::widgets::contains;
use crate::ui::{native, widgets};

const MOST_LISTED: usize = 12;

thread_local! {
    /// The search in the one list that can be open, and what it found.
    static SEARCH: RefCell<(String, Vec<Entity>)> = RefCell::default();
}

/// Gives the choice, which may be no entity. `unset` is shown while there is none.
pub(super) fn entity(
    ui: &Ui,
    session: &Session,
    id: &str,
    current: Option<Uuid>,
    unset: &str,
) -> Option<Option<Uuid>> {
    let world = session.active().world();
    let shown = current.map_or(unset, |id| world.entity(id).map_or("Missing", |entity| world.name(entity)));
    let mut chosen = None;
    widgets::dropdown(ui, id, shown, || {
        SEARCH.with_borrow_mut(|(text, found)| {
            if ui.is_window_appearing() {
                text.clear();
                ui.set_keyboard_focus_here();
            }
            ui.set_next_item_width(240.0);
            if widgets::search(ui, &format!("{id}/search"), text, "Name") || ui.is_window_appearing() {
                let wanted = text.trim().to_lowercase();
                let matches =
                    |entity: &Entity| !world.is_generated(*entity) && contains(world.name(*entity), &wanted);
                *found = world.iter().filter(matches).take(MOST_LISTED).collect();
            }
            if current.is_some() && widgets::menu_item(ui, format_args!("{id}/none"), "None", "") {
                chosen = Some(None);
            }
            for &entity in found.iter() {
                let path = world.path(entity);
                let label = format!("{}  {path}", icon_of(world, entity).0);
                if widgets::menu_item(ui, format_args!("{id}/{path}"), &label, "") {
                    chosen = Some(Some(world.id(entity)));
                }
            }
        });
    });
    let dropped =
        [native::ENTITY, native::MATERIAL].map(|kind| native::drop_target(ui, Rect::of_item(ui), kind));
    dropped
        .into_iter()
        .flatten()
        .find(|&entity| world.contains(entity))
        .map(|entity| Some(world.id(entity)))
        .or(chosen)
}
