//! Dragging a tile into a viewport. A model or a prefab is shown there meanwhile, and a picture becomes a material.

use std::path::{Path, PathBuf};

use glam::{DVec2, Vec2};
use imgui::{MouseButton, TextureId, Ui};
use longshot_ecs::Entity;
use longshot_session::import::Asset;
use longshot_session::{Session, State, ViewportId, materials};

use crate::ui::paint::Rect;
use crate::ui::{native, pointer};

const MODEL: &str = "asset";
const PICTURE: &str = "picture";
/// For each notch of the wheel.
const TURN_DEGREES: f64 = 15.0;

/// The picture that is being dragged.
pub(super) type Picture = State<Option<PathBuf>>;

/// The viewport that the pointer is over, and the pixel of it.
fn pointed_at(ui: &Ui, session: &Session) -> Option<(ViewportId, DVec2)> {
    let at = Vec2::from(ui.io().mouse_pos).as_dvec2();
    let under = session.viewports.iter().find(|viewport| viewport.visible && viewport.rect.contains(at))?;
    Some((under.id, at - under.rect.origin))
}

fn show_tile(ui: &Ui, name: &str, thumbnail: Option<TextureId>) {
    thumbnail.inspect(|texture| imgui::Image::new(*texture, [64.0; 2]).build(ui));
    ui.text(name);
}

/// Lets the last widget be dragged into a view.
pub(super) fn carry(ui: &Ui, session: &mut Session, asset: Asset, name: &str, thumbnail: Option<TextureId>) {
    let tooltip = || match pointed_at(ui, session) {
        Some(_) => ui.text("The wheel turns it"),
        None => show_tile(ui, name, thumbnail),
    };
    let is_dragged = native::drag_source(ui, MODEL, Entity::DANGLING, tooltip);
    if is_dragged && ui.is_mouse_down(MouseButton::Left) && session.carried() != Some(&asset) {
        session.carry(asset);
    }
}

pub(super) fn carry_picture(
    ui: &Ui,
    session: &mut Session,
    (path, picture): (&Path, Picture),
    name: &str,
    thumbnail: Option<TextureId>,
) {
    let tooltip = || match pointer::spot(ui, session) {
        Some(spot) => ui.text(format!("{name} on {}", spot.describe(session.active().world()))),
        None => show_tile(ui, name, thumbnail),
    };
    if native::drag_source(ui, PICTURE, Entity::DANGLING, tooltip) {
        session[picture] = Some(path.into());
    }
}

/// Called in each viewport's window.
pub(super) fn follow(ui: &Ui, session: &mut Session, viewport: ViewportId, picture: Picture) {
    let Some(view) = session.viewports.get(viewport).map(|viewport| viewport.rect) else { return };
    let rect = Rect::new(view.origin.as_vec2().into(), view.size.as_vec2().into());
    if let Some(path) = native::drop_target(ui, rect, PICTURE).and_then(|_| session[picture].take()) {
        let imported = materials::import(session, vec![path], pointer::spot(ui, session));
        session.report(imported);
    }
    let place = session.carried().and_then(|_| pointed_at(ui, session));
    if session.carried().is_none() || place.is_some_and(|(pointed, _)| pointed != viewport) {
        return;
    }
    session.carry_to(place, place.map_or(0.0, |_| f64::from(ui.io().mouse_wheel) * TURN_DEGREES));
    let is_dropped = native::drop_target(ui, rect, MODEL).is_some();
    if is_dropped || !native::is_dragging(ui, MODEL) {
        session.let_go_of_carried(is_dropped);
    }
}
