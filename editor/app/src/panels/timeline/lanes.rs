//! The rows under the ruler: each one's name, and beside the names their lanes or the curves.

use imgui::{MouseButton, Ui};
use longshot_session::Session;
use longshot_session::timeline::film;
use longshot_session::timeline::selected::{self, PropertyFocus};

use super::bars::{self, KINDS};
use super::gesture::Held;
use super::keys::{self, BoxSelect, Picked};
use super::menu::Subject;
use super::rows::{Lane, Row};
use super::{TimelinePanel, curves, property_key, ruler};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::{probe, theme, widgets};

pub(super) fn draw(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session) {
    let fresh = panel.rows.refresh(session);
    let rows = panel.rows.all.clone();
    if rows.is_empty() {
        let [key, shot] = ["add_camera_key", "shot_from_view"].map(|id| session.keymap.label(id));
        let hint = format!(
            "Fly somewhere and press {key}. Do that again, and you have a shot. {shot} cuts to another."
        );
        return widgets::placeholder(ui, Icon::Camera, &["Nothing is animated yet", &hint]);
    }
    let [width, height] = ui.content_region_avail();
    let names = (width * 0.2).clamp(100.0, 200.0).round();
    let mut top = Rect::new(ui.cursor_screen_pos(), [width - 14.0, theme::ROW_HEIGHT]);
    draw_timecode(ui, session, top.cut_left(names + 3.0));
    let end = panel.rows.end(session);
    ruler::draw(panel, ui, session, top, end);

    let mut list = std::mem::take(&mut panel.list);
    fresh.into_iter().for_each(|row| list.reveal(row));
    let corner = ui.cursor_screen_pos();
    let area = Rect { min: [top.min[0], corner[1]], max: [top.max[0], top.min[1] + height] };
    if panel.curves.is_some() {
        ui.child_window("names").size([names, 0.0]).scroll_bar(false).scrollable(false).build(|| {
            list.show(ui, "timeline/lanes", 0.0, rows.len(), |index, rect| {
                draw_name(panel, ui, session, rect, &rows[index]);
            });
        });
        curves::draw(panel, ui, session, area);
        return panel.list = list;
    }
    let is_over = ui.is_window_hovered_with_flags(imgui::WindowHoveredFlags::CHILD_WINDOWS);
    if is_over && area.contains(ui.io().mouse_pos) {
        let io = ui.io();
        panel.scale.navigate(ui, io.key_ctrl);
        // With these the wheel is about time, and the list is to stay where it is.
        list.scroll_by(if io.key_ctrl || io.key_shift { 3.0 * f64::from(io.mouse_wheel) } else { 0.0 });
    }
    // Empty rows fill the rest, so that the playhead reaches the bottom and a box can begin there.
    let count = rows.len().max(((height - theme::ROW_HEIGHT - 10.0) / theme::ROW_HEIGHT) as usize);
    let picked = Picked::of(session);
    list.show(ui, "timeline/lanes", 0.0, count, |index, mut rect| {
        let (name, row) = (rect.cut_left(names), rows.get(index));
        rect.max[0] = top.max[0];
        row.into_iter().for_each(|row| draw_name(panel, ui, session, name, row));
        ui.set_cursor_screen_pos(rect.min);
        ui.invisible_button("lane", rect.size().map(|side| side.max(1.0)));
        if ui.is_item_activated() {
            let taken = row.and_then(|row| match row.bars(session) {
                Some(kind) => bars::press(&panel.scale, ui, session, rect, kind, row.entity),
                None => keys::press(&panel.scale, ui, session, &row.lane, &picked),
            });
            let first_top = rect.min[1] - index as f32 * theme::ROW_HEIGHT;
            let gesture =
                taken.unwrap_or_else(|| Box::new(BoxSelect::over_rows(session, rows.clone(), first_top)));
            panel.held = Some(Held::new(ui, &panel.scale, gesture));
        } else if ui.is_item_hovered() && ui.is_mouse_clicked(MouseButton::Right) {
            panel.menu.open(subject(panel, ui, session, rect, row, &picked));
        }
        panel.scale.draw_behind(ui, session, rect);
        match row.map(|row| (row, row.bars(session))) {
            Some((row, Some(kind))) => bars::draw(&panel.scale, ui, session, rect, kind, row.entity),
            Some((Row { lane: Lane::Clip(name, span), .. }, _)) => {
                bars::draw_fixed(&panel.scale, ui, rect, name, span)
            }
            _ => {}
        }
        panel.scale.draw_over(ui, session, rect);
        row.into_iter().for_each(|row| keys::draw(&panel.scale, ui, session, rect, row, &picked));
    });
    panel.list = list;
}

/// Picks what a right click is on, and says what its menu is about.
fn subject(
    panel: &TimelinePanel,
    ui: &Ui,
    session: &mut Session,
    rect: Rect,
    row: Option<&Row>,
    picked: &Picked,
) -> Subject {
    if let Some((kind, entity)) = row.and_then(|row| Some((row.bars(session)?, row.entity))) {
        let is_on_bar = bars::press(&panel.scale, ui, session, rect, kind, entity).is_some();
        return Subject::Bars { kind, is_on_bar };
    }
    match row {
        Some(row) if keys::point_at(&panel.scale, ui, session, &row.lane, picked) => Subject::Keys,
        _ => Subject::Lane(row.map_or_else(Vec::new, |row| row.lane.tracks().into())),
    }
}

fn draw_timecode(ui: &Ui, session: &Session, rect: Rect) {
    let (format, length) = (film::format(session), film::length(session));
    let timecode = format.timecode(session.clock().time());
    ui.invisible_button("timecode", rect.size());
    probe::item(ui, format_args!("timeline/timecode/{timecode}"));
    let frames = widgets::thousands(format.frame_at(length) as usize);
    widgets::tooltip(
        ui,
        &format!("Hours, minutes, seconds and frames. The film lasts {length:.2} s, or {frames} frames."),
    );
    let mut rect = rect.inset(6.0, 0.0);
    paint::text(ui, rect.cut_left(paint::text_width(ui, "00:00:00:00") + 6.0), theme::BRIGHT, &timecode);
    let of = format!("of {length:.1} s");
    if paint::text_width(ui, &of) <= rect.width() {
        paint::text(ui, rect, theme::DIM, &of);
    }
}

fn draw_name(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session, mut rect: Rect, row: &Row) {
    let (world, entity) = (session.active().world(), row.entity);
    if !world.contains(entity) {
        return;
    }
    let (id, mut name) = (world.id(entity), world.name(entity));
    let track = if let Lane::Track { track, .. } = &row.lane { Some(track) } else { None };
    let property = track.and_then(|track| track.property.clone());
    let detail = property.as_ref().map_or_else(String::new, |path| property_key::label(world, entity, path));
    let is_selected = match (&property, selected::property(session)) {
        (Some(own), Some(focus)) => id == focus.entity && *own == focus.property,
        (None, None) => session.selection.contains(id),
        _ => false,
    };
    let clicked = widgets::list_row(ui, format_args!("timeline/lane/{name}/{detail}"), rect, is_selected);
    let problem = session.animator().problem_of(entity);
    if ui.is_item_hovered() {
        widgets::tooltip(ui, problem.unwrap_or(&format!("{}  {detail}", world.path(entity))));
    }
    let is_member = matches!(row.lane, Lane::Track { is_member: true, .. });
    let icon = match row.lane {
        _ if problem.is_some() && !matches!(row.lane, Lane::Pose { .. }) => Icon::Warning,
        Lane::Bars(kind) => KINDS[kind].icon,
        Lane::Clip(..) => Icon::Character,
        Lane::Pose { is_open: true, .. } => Icon::Down,
        Lane::Pose { .. } => Icon::Right,
        Lane::Track { .. } if property.is_some() => Icon::Key,
        Lane::Track { .. } => Icon::Camera,
    };
    let corner = rect.cut_left(24.0);
    if !is_member || problem.is_some() {
        paint::icon(ui, corner, if problem.is_some() { theme::WARNING } else { theme::LABEL }, icon);
    }
    if matches!(row.lane, Lane::Pose { .. }) {
        probe::area(ui, format_args!("timeline/unfold/{name}"), corner);
    }
    if is_member && !world.is_part(entity) {
        name = "";
    }
    let room = if detail.is_empty() {
        rect.width()
    } else {
        (rect.width() - paint::text_width(ui, &detail) - 8.0).max(rect.width() * 0.35)
    };
    paint::text(ui, rect.cut_left(paint::text_width(ui, name).min(room)), theme::TEXT, name);
    rect.cut_left(6.0);
    paint::text(ui, rect, theme::LABEL, &detail);
    if !clicked {
        return;
    }
    if matches!(row.lane, Lane::Pose { .. }) && corner.contains(ui.io().mouse_pos) {
        return panel.rows.toggle(id);
    }
    session.selection.set([id]);
    match property {
        Some(property) => selected::pick_property(session, PropertyFocus { entity: id, property, key: None }),
        None => selected::show_property(session, None),
    }
    panel.curves.iter_mut().for_each(|curves| curves.show(session, row.lane.tracks()));
}
