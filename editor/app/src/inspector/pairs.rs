//! An entity's pairs: its relations to other entities.

use imgui::Ui;
use longshot_ecs::Entity;
use longshot_session::Session;

use super::picker;
use crate::ui::icon::Icon;
use crate::ui::widgets::{self, Button};
use crate::ui::{edits, theme};

/// `relation` is the name typed so far for a new pair.
pub(super) fn draw(relation: &mut String, ui: &Ui, session: &mut Session, entity: Entity) {
    if !widgets::section(ui, "inspector/pairs", Icon::Link, "Relations") {
        return;
    }
    for (name, target) in session.active().world().pairs(entity) {
        let world = session.active().world();
        let (id, target_id) = (format!("inspector/pairs/{name}/{}", world.path(target)), world.id(target));
        widgets::row_with_margin(ui, &name, "", theme::FIELD_HEIGHT + theme::GAP);
        if Button::new(&id, world.name(target)).width(ui.calc_item_width()).show(ui) {
            session.selection.set([target_id]);
        }
        widgets::tooltip(ui, "Select it");
        ui.same_line_with_spacing(0.0, theme::GAP);
        if widgets::icon_button(ui, &format!("{id}:remove"), Icon::Close, "Remove this pair") {
            edits::once(session, &format!("Remove {name}"), |edit| edit.unrelate(entity, &name, target));
        }
    }

    ui.set_next_item_width(widgets::label_width(ui));
    widgets::live_text(ui, "inspector/pairs/relation", relation, "New relation");
    widgets::tooltip(ui, "Any name, such as Powers or Likes. Queries can ask for it: (Powers, *)");
    ui.same_line_with_spacing(0.0, theme::GAP);
    ui.set_next_item_width(ui.content_region_avail()[0]);
    let _disabled = ui.begin_disabled(relation.trim().is_empty());
    let chosen = picker::entity(ui, session, "inspector/pairs/target", None, "Target…").flatten();
    if let Some(target) = chosen.and_then(|id| session.active().world().entity(id)) {
        let name = std::mem::take(relation);
        edits::once(session, &format!("Add {}", name.trim()), |edit| {
            edit.relate(entity, name.trim(), target)
        });
    }
}
