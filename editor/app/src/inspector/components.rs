//! The Inspector's section for each component, and the button that adds one.

use imgui::Ui;
use longshot_ecs::{ComponentInfo, Entity};
use longshot_session::Session;

use super::Fields;
use super::change::{Action, Change};
use crate::ui::hints::AnyHints;
use crate::ui::icon::Icon;
use crate::ui::owner::Owner;
use crate::ui::theme;
use crate::ui::widgets::{self, Button, sentence_case};

fn hints_of(session: &Session, info: &ComponentInfo) -> AnyHints {
    AnyHints::of(session.active().world().registry(), info.id)
}

/// The components that all of `shown` have.
pub(super) fn draw(ui: &Ui, session: &mut Session, shown: &[Entity]) {
    let world = session.active().world();
    let mut common = world.components(shown[0]);
    common.retain(|info| {
        !info.hidden && shown.iter().all(|entity| world.component(*entity, info.name).is_some())
    });
    common.sort_by_cached_key(|info| hints_of(session, info).place);
    let unknown: Vec<_> =
        world.unknown_components(shown[0]).into_iter().flat_map(|all| all.keys().cloned()).collect();

    for info in &common {
        let (_id, hints) = (ui.push_id(info.name), hints_of(session, info));
        let open =
            widgets::section(ui, &format!("inspector/{}", info.name), hints.icon, &sentence_case(info.name));
        widgets::tooltip(ui, info.schema.doc);
        draw_menu(ui, session, info, shown);
        match hints.editor {
            _ if !open => {}
            Some(editor) => editor(ui, session),
            None if info.schema.fields.is_empty() => widgets::note(ui, info.schema.doc),
            None => Fields::of_id(info.id, super::PREFIX, Owner::Selection).show(ui, session),
        }
    }
    super::material::draw(ui, session, shown);
    for name in unknown {
        if widgets::section(ui, &format!("inspector/{name}"), Icon::Warning, &name) {
            widgets::note(ui, "This editor does not know the component. It is kept, and saved as it was.");
        }
    }
}

fn draw_menu(ui: &Ui, session: &mut Session, info: &ComponentInfo, shown: &[Entity]) {
    ui.same_line_with_pos(ui.content_region_max()[0] - 20.0);
    if widgets::icon_button(ui, &format!("inspector/{}:menu", info.name), Icon::More, "") {
        ui.open_popup("component");
    }
    widgets::popup(ui, "component", || {
        let world = session.active().world();
        let overridden = shown.iter().any(|entity| world.is_overridden(*entity, info.name));
        let actions = [
            (overridden, "revert", "Revert to Prefab", Action::Revert),
            (overridden, "apply", "Apply to Prefab", Action::ApplyToBase),
            (true, "reset", "Reset to Defaults", Action::Set(info.default.to_value())),
            (true, "remove", "Remove Component", Action::Remove),
        ];
        for (offered, id, label, action) in actions {
            if offered && widgets::menu_item(ui, format_args!("component/{id}"), label, "") {
                Change::new(info.name, action).apply(session, Owner::Selection);
            }
        }
    });
}

pub(super) fn draw_adder(filter: &mut String, ui: &Ui, session: &mut Session, shown: &[Entity]) {
    ui.dummy([0.0, theme::GAP]);
    if Button::new("inspector/add", "Add Component")
        .icon(Icon::Add)
        .width(ui.content_region_avail()[0])
        .show(ui)
    {
        ui.open_popup("add component");
        filter.clear();
    }
    widgets::popup(ui, "add component", || {
        if ui.is_window_appearing() {
            ui.set_keyboard_focus_here();
        }
        ui.set_next_item_width(240.0);
        widgets::search(ui, "inspector/add/search", filter, "Search");
        let (world, wanted) = (session.active().world(), filter.to_lowercase().replace(' ', ""));
        let offered = world.registry().iter().filter(|info| {
            let all_have_it = shown.iter().all(|entity| world.component(*entity, info.name).is_some());
            !info.hidden
                && hints_of(session, info).can_be_added
                && !all_have_it
                && info.name.to_lowercase().contains(&wanted)
        });
        let mut chosen = None;
        for (index, info) in offered.enumerate() {
            let label = format!("{}  {}", hints_of(session, info).icon, sentence_case(info.name));
            let clicked =
                widgets::menu_item(ui, format_args!("inspector/add/{}", info.name), &label, info.schema.doc);
            if clicked || (index == 0 && widgets::enter_pressed(ui)) {
                chosen = Some(info.name);
            }
        }
        if let Some(component) = chosen {
            Owner::Selection.add_component(session, component);
            ui.close_current_popup();
        }
    });
}
