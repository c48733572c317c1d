//! The viewport panel. It is drawn in two halves, since the camera must step between them: [`layout`] tells
//! the session where the view is and who has it, and [`draw`] shows the picture and overlays that follow.

mod axes;
mod bar;
mod menu;
mod shapes;
mod window;

use glam::{DVec2, Vec2};
use imgui::{ButtonFlags, ItemHoveredFlags, MouseButton, Ui, WindowFocusedFlags};
use longshot_session::timeline::film;
use longshot_session::{Presence, Rect, Session, ViewportId};

use crate::graphics::{OUTGOING_TEXTURE, viewport_texture};
use crate::ui::probe;
pub(crate) use window::draw_into;

fn to_ui(point: DVec2) -> [f32; 2] {
    point.as_vec2().into()
}

fn from_ui(point: [f32; 2]) -> DVec2 {
    Vec2::from(point).as_dvec2()
}

/// Fills the current window with a viewport's widgets, before the session's step.
pub(crate) fn layout(ui: &Ui, session: &mut Session, id: ViewportId) {
    let whole =
        Rect { origin: from_ui(ui.cursor_screen_pos()), size: from_ui(ui.content_region_avail()).floor() };
    if whole.size.min_element() < 1.0 {
        return;
    }
    let mut rect = whole;
    if session.shows_film(id) {
        let (min, max) = (to_ui(whole.origin), to_ui(whole.origin + whole.size));
        ui.get_window_draw_list().add_rect(min, max, [0.0, 0.0, 0.0]).filled(true).build();
        rect = whole.fit(film::format(session).aspect());
    }
    let has_widgets = session.viewports.get(id).is_some_and(|viewport| viewport.has_overlays());
    let over_axes = has_widgets && axes::take_clicks(ui, session, id, rect);

    // As a button, the picture takes the focus from any field with a click of any kind.
    ui.set_cursor_screen_pos(to_ui(rect.origin));
    let buttons =
        ButtonFlags::MOUSE_BUTTON_LEFT | ButtonFlags::MOUSE_BUTTON_RIGHT | ButtonFlags::MOUSE_BUTTON_MIDDLE;
    ui.invisible_button_flags("picture", to_ui(rect.size), buttons);
    probe::item(ui, format_args!("viewport{}", id.0));
    let dragging_elsewhere =
        ui.is_mouse_down(MouseButton::Left) && ui.is_any_item_active() && !ui.is_item_active();
    let is_hovered =
        |also| ui.is_item_hovered_with_flags(ItemHoveredFlags::ALLOW_WHEN_BLOCKED_BY_ACTIVE_ITEM | also);
    let [hovered, beside_menu] =
        [ItemHoveredFlags::empty(), ItemHoveredFlags::ALLOW_WHEN_BLOCKED_BY_POPUP].map(is_hovered);
    // The press that closes the view's own menu may be the start of a look.
    let hovered =
        hovered | (menu::show(ui, session, id) && beside_menu && ui.is_mouse_clicked(MouseButton::Right));
    let presence = Presence {
        hovered: hovered && !over_axes && !dragging_elsewhere,
        focused: ui.is_window_focused_with_flags(WindowFocusedFlags::CHILD_WINDOWS),
    };

    if has_widgets {
        bar::show(ui, session, id, rect);
    }
    if let Some(viewport) = session.viewports.get_mut(id) {
        viewport.lay_out(rect, presence);
    }
}

/// Adds each visible viewport's picture and overlays to its window, after the session's step.
pub(crate) fn draw(ui: &Ui, session: &Session) {
    for viewport in session.viewports.iter().filter(|viewport| viewport.visible) {
        window::draw_into(ui, &viewport.title(), || {
            let (list, rect) = (ui.get_window_draw_list(), viewport.rect);
            let (min, max) = (to_ui(rect.origin), to_ui(rect.origin + rect.size));
            list.with_clip_rect(min, max, || {
                list.add_image(viewport_texture(viewport.id), min, max).build();
                if let Some(mix) = session.mix_in(viewport.id) {
                    if let Some((_, share)) = mix.outgoing {
                        list.add_image(OUTGOING_TEXTURE, min, max).col([1.0, 1.0, 1.0, share as f32]).build();
                    }
                    list.add_rect(min, max, [0.0, 0.0, 0.0, 1.0 - mix.brightness as f32])
                        .filled(true)
                        .build();
                }
                session
                    .overlay(viewport)
                    .shapes()
                    .iter()
                    .for_each(|shape| shapes::draw(ui, &list, rect, shape));
                if viewport.has_overlays() {
                    axes::draw(
                        ui,
                        &list,
                        viewport,
                        ui.is_window_hovered() && session.mouse_owner().is_none(),
                    );
                }
            });
        });
    }
}
