//! Carrying a material from the panel or the Outliner to a thing in a viewport.

use imgui::{TextureId, Ui};
use longshot_ecs::Entity;
use longshot_scene::materials::Surface;
use longshot_session::materials::{self, Part, Source};
use longshot_session::{Session, State, ViewportId};

use crate::ui::paint::Rect;
use crate::ui::{native, pointer};

/// Lets the last widget be dragged, and says whether it is. `dragged` then holds `source`.
pub(super) fn carry(
    ui: &Ui,
    session: &mut Session,
    (source, dragged): (&Source, State<Option<Source>>),
    name: &str,
    preview: Option<TextureId>,
) -> bool {
    let world = session.active().world();
    let entity = if let Source::Scene(id) = source { world.entity(*id) } else { None };
    let is_dragged = native::drag_source(ui, native::MATERIAL, entity.unwrap_or(Entity::DANGLING), || {
        if let Some(texture) = preview {
            imgui::Image::new(texture, [40.0; 2]).build(ui);
            ui.same_line();
        }
        ui.group(|| {
            let Some(spot) = pointer::spot(ui, session) else { return ui.text(name) };
            ui.text(format!("{name} on {}", spot.describe(world)));
            if spot.part != Part::Whole
                || world.entity(spot.entity).is_some_and(|entity| world.is_part(entity))
            {
                ui.text_disabled("Shift: on all of it");
            }
        });
    });
    if is_dragged {
        session[dragged] = Some(source.clone());
    }
    is_dragged
}

/// Lets the viewport of the current window take a material that is dropped on it.
pub(super) fn accept(ui: &Ui, session: &mut Session, viewport: ViewportId, dragged: State<Option<Source>>) {
    let Some(view) = session.viewports.get(viewport).map(|viewport| viewport.rect) else { return };
    let rect = Rect::new(view.origin.as_vec2().into(), view.size.as_vec2().into());
    let world = session.active().world();
    let listed = native::drop_target(ui, rect, native::ENTITY).filter(|&entity| world.has::<Surface>(entity));
    let listed = listed.map(|entity| Source::Scene(world.id(entity)));
    let tile = native::drop_target(ui, rect, native::MATERIAL).and_then(|_| session[dragged].take());
    let Some(source) = tile.or(listed) else { return };
    match pointer::spot(ui, session) {
        Some(spot) => {
            let done = materials::put_on(session, &source, &[spot]);
            session.report(done);
        }
        None => session.notify("Drop a material on a Block or a model."),
    }
}
