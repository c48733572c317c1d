//! The status bar: the view and the selection, the latest notice, and what plugins add.

use imgui::Ui;
use longshot_session::Session;

use crate::diagnostics::log::log;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::parts::Draw;
use crate::ui::widgets::{self, Button, thousands};
use crate::ui::{probe, theme};

pub(super) const HEIGHT: f32 = 28.0;
const SPACE: f32 = 18.0;

pub(super) fn draw(ui: &Ui, session: &mut Session, extras: &mut [Draw]) {
    let mut room = Rect::new(ui.window_pos(), ui.window_size()).inset(12.0, 2.0);
    let count = session.active().world().len();
    let entities = format!("{} {}", thousands(count), if count == 1 { "entity" } else { "entities" });
    paint::text(ui, room.cut_right(paint::text_width(ui, &entities).ceil()), theme::DIM, &entities);
    room.cut_right(SPACE);
    problems(ui, session, &mut room);

    part(ui, &mut room, "view", theme::LABEL, &session.viewports.active().status(session.units()));
    paint::fill_square(
        ui,
        Rect::new([room.min[0] - SPACE / 2.0, room.min[1] + 5.0], [1.0, 14.0]),
        theme::LINE,
    );
    part(ui, &mut room, "selection", theme::LABEL, &selection(session));
    if session.document.is_running() {
        part(ui, &mut room, "play", theme::WARNING, "Playing: edits last until Stop");
    }
    for extra in extras {
        ui.set_cursor_screen_pos(room.min);
        ui.group(|| extra(ui, session));
        let width = ui.item_rect_size()[0];
        room.cut_left(if width > 0.0 { width + SPACE } else { 0.0 });
    }
    notice(ui, session, room);
}

fn part(ui: &Ui, room: &mut Rect, id: &str, color: theme::Color, text: &str) {
    let rect = room.cut_left(paint::text_width(ui, text).ceil().min(280.0));
    paint::text(ui, rect, color, text);
    probe::area(ui, format_args!("status/{id}"), rect);
    room.cut_left(SPACE);
}

fn selection(session: &Session) -> String {
    let world = session.active().world();
    match (session.selection.len(), session.selection.primary().and_then(|id| world.entity(id))) {
        (1, Some(entity)) => world.name(entity).into(),
        (0 | 1, _) => "Nothing selected".into(),
        (count, _) => format!("{} selected", thousands(count)),
    }
}

/// Counts what Output holds, which may be out of sight.
fn problems(ui: &Ui, session: &mut Session, room: &mut Rect) {
    let [errors, warnings, _] = log().counts;
    for (id, count, icon) in
        [("status/errors", errors, Icon::Error), ("status/warnings", warnings, Icon::Warning)]
    {
        let label = thousands(count);
        let button = Button::new(id, &label).icon(icon).flat();
        if count > 0 {
            ui.set_cursor_screen_pos(room.cut_right(button.outer_width(ui)).min);
            widgets::command_button(ui, session, "show_output", button);
        }
    }
}

fn notice(ui: &Ui, session: &mut Session, mut room: Rect) {
    let Some(notice) = session.notices.current().cloned() else { return };
    let (icon, color) =
        if notice.is_warning { (Icon::Warning, theme::WARNING) } else { (Icon::Info, theme::TEXT) };
    let action =
        notice.action.as_ref().map(|(label, command)| (Button::new("status/action", label), command));
    let reserved = action.map_or(0.0, |(button, _)| button.outer_width(ui) + theme::PADDING);
    paint::icon(ui, room.cut_left(theme::TEXT_SIZE), color, icon);
    room.cut_left(6.0);
    let rect =
        room.cut_left(paint::text_width(ui, &notice.text).ceil().min(room.width() - reserved).max(1.0));
    ui.set_cursor_screen_pos(rect.min);
    ui.dummy(rect.size());
    probe::item(ui, "status/notice");
    if paint::text(ui, rect, color, &notice.text) {
        widgets::tooltip(ui, &notice.text);
    }
    if let Some((button, command)) = action {
        ui.same_line_with_spacing(0.0, theme::PADDING);
        if button.show(ui) {
            session.notices.dismiss();
            session.invoke(command);
        }
    }
}
