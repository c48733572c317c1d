//! The Timeline's top line: playing, keying, and the ways to see the film.

use imgui::Ui;
use longshot_scene::timeline::{KeyedProperty, keyable_properties};
use longshot_session::Session;
use longshot_session::timeline::selected::{PropertyFocus, show_property};
use longshot_session::timeline::{film, properties};

use super::curves::Curves;
use super::format;
use crate::ui::icon::Icon;
use crate::ui::paint::Rect;
use crate::ui::theme;
use crate::ui::widgets::{self, Button, command_button};

const GROUP_GAP: f32 = 8.0;

pub(super) fn draw(curves: &mut Option<Curves>, ui: &Ui, session: &mut Session) {
    let (right, room) = (ui.content_region_max()[0], ui.content_region_avail()[0]);
    // As the panel narrows, buttons drop their labels: each is given with the width that it needs.
    let word = |label, needs: f32| if room >= needs { label } else { "" };
    let beside = |gap| ui.same_line_with_spacing(0.0, gap);

    let has_ends = room >= 545.0;
    if has_ends {
        skip_button(ui, session, "timeline_start", -1.0, false);
        beside(0.0);
    }
    skip_button(ui, session, "previous_key", -1.0, true);
    beside(2.0);
    play_button(ui, session, "timeline/play");
    beside(2.0);
    skip_button(ui, session, "next_key", 1.0, true);
    if has_ends {
        beside(0.0);
        skip_button(ui, session, "timeline_end", 1.0, false);
    }
    beside(2.0);
    command_button(ui, session, "timeline_loop", Button::new("timeline/loop", "").icon(Icon::Loop).flat());

    beside(theme::GAP);
    time_field(ui, session, "timeline/time");
    if room >= 600.0 {
        beside(theme::GAP);
        frame_field(ui, session);
    }
    if room >= 760.0 {
        beside(theme::GAP);
        speed_field(ui, session);
    }

    beside(GROUP_GAP);
    let add_key = Button::new("timeline/add_key", word("Key View", 960.0)).icon(Icon::Camera);
    command_button(ui, session, "add_camera_key", add_key);
    beside(theme::GAP);
    key_property(ui, session, word("Key Property", 1060.0));
    beside(theme::GAP);
    auto_key_button(ui, session);
    beside(theme::GAP);
    let new_shot = Button::new("timeline/new_shot", word("Shot", 840.0)).icon(Icon::Add);
    command_button(ui, session, "shot_from_view", new_shot);
    beside(theme::GAP);
    curves_button(curves, ui);

    let label = format::label(session, room >= 900.0);
    let format = Button::new("timeline/format", &label).flat();
    let outputs = [
        ("preview", Button::new("timeline/preview", word("Preview", 1200.0)).icon(Icon::Eye)),
        ("play_fullscreen", Button::new("timeline/fullscreen", word("Fullscreen", 1300.0)).icon(Icon::Focus)),
        ("export_film", Button::new("timeline/export", word("Export…", 1200.0)).icon(Icon::Image)),
    ];
    let width: f32 = outputs.iter().map(|(_, button)| button.outer_width(ui) + theme::GAP).sum();
    beside(GROUP_GAP);
    let [x, y] = ui.cursor_pos();
    ui.set_cursor_pos([x.max(right - width - format.outer_width(ui)), y]);
    format::draw(ui, session, format);
    for (command, button) in outputs {
        beside(theme::GAP);
        command_button(ui, session, command, button);
    }
}

fn frame_field(ui: &Ui, session: &mut Session) {
    let format = film::format(session);
    let mut frame = f64::from(format.frame_at(session.clock().time()));
    ui.set_next_item_width(52.0);
    let field = widgets::number("timeline/frame").unit("f").whole(true).range(0.0, 1e6 * format.rate());
    if field.step(0.25).show(ui, &mut frame).changed() {
        session.seek(format.time_of(frame as u32));
    }
    widgets::tooltip(ui, "The playhead's frame, counted from 0.");
}

fn speed_field(ui: &Ui, session: &mut Session) {
    let mut speed = session.clock().speed();
    ui.set_next_item_width(48.0);
    if widgets::number("timeline/speed")
        .unit("×")
        .range(-1000.0, 1000.0)
        .step(0.01)
        .show(ui, &mut speed)
        .changed()
    {
        session.update_clock(|clock| clock.set_speed(speed));
    }
    widgets::tooltip(ui, "How fast the timeline plays in the editor; below zero it runs backward.");
}

/// A dot, which is red while it records.
fn auto_key_button(ui: &Ui, session: &mut Session) {
    command_button(ui, session, "auto_key", Button::new("timeline/auto_key", ""));
    let is_on =
        session.commands.get("auto_key").and_then(|command| command.is_checked(session)) == Some(true);
    let centre = ui.item_rect_min().map(|corner| corner + theme::FIELD_HEIGHT / 2.0);
    let ink = if is_on { theme::ERROR } else { theme::TEXT };
    ui.get_window_draw_list().add_circle(centre, 5.5, ink).thickness(1.5).filled(is_on).build();
}

fn curves_button(curves: &mut Option<Curves>, ui: &Ui) {
    if Button::new("timeline/curves", "").on(curves.is_some()).show(ui) {
        *curves = curves.is_none().then(Curves::default);
    }
    let [x, y] = ui.item_rect_min();
    let [a, b, c, d] = [[5.0, 18.0], [15.0, 18.0], [9.0, 6.0], [19.0, 6.0]].map(|[dx, dy]| [x + dx, y + dy]);
    ui.get_window_draw_list().add_bezier_curve(a, b, c, d, theme::TEXT).thickness(1.5).build();
    widgets::tooltip(ui, "Curves: show the selection's keyed numbers over time, to shape them.");
}

pub(crate) fn play_button(ui: &Ui, session: &mut Session, id: &str) {
    let icon = if session.clock().is_paused() { Icon::Play } else { Icon::Pause };
    command_button(ui, session, "timeline_play", Button::new(id, "").icon(icon).width(36.0));
}

pub(crate) fn time_field(ui: &Ui, session: &mut Session, id: &str) {
    ui.set_next_item_width(64.0);
    let mut time = (session.clock().time() * 100.0).round() / 100.0;
    if widgets::number(id).unit("s").range(0.0, 1e6).step(0.02).show(ui, &mut time).changed() {
        session.seek(session.snap(time));
    }
    widgets::tooltip(ui, "The playhead's time.");
}

/// A triangle that points along `way` at a key's diamond, or at the bar of an end.
fn skip_button(ui: &Ui, session: &mut Session, command: &str, way: f32, to_key: bool) {
    command_button(ui, session, command, Button::new(&format!("timeline/{command}"), "").flat());
    let rect = Rect::of_item(ui);
    let at = |x: f32, y: f32| [rect.min[0] + 12.0 + x * way, rect.min[1] + 12.0 + y];
    let enabled = session.commands.get(command).is_some_and(|command| command.is_enabled(session));
    let ink = theme::faded(theme::LABEL, if enabled { 1.0 } else { 0.45 });
    if to_key {
        super::keys::diamond(ui, at(4.5, 0.0), 4.0, ink);
    }
    let list = ui.get_window_draw_list();
    if to_key {
        list.add_triangle(at(-7.0, -4.5 * way), at(-1.0, 0.0), at(-7.0, 4.5 * way), ink).filled(true).build();
    } else {
        list.add_triangle(at(-5.0, -5.0 * way), at(3.0, 0.0), at(-5.0, 5.0 * way), ink).filled(true).build();
        list.add_rect(at(3.0, -5.0), at(5.0, 5.0), ink).filled(true).build();
    }
}

fn key_property(ui: &Ui, session: &mut Session, label: &str) {
    const MENU: &str = "properties";
    let selected =
        session.selection.primary().and_then(|id| Some((id, session.active().world().entity(id)?)));
    if Button::new("timeline/key_property", label).icon(Icon::Key).enabled(selected.is_some()).show(ui) {
        ui.open_popup(MENU);
    }
    widgets::tooltip(ui, "Key a number, vector, colour or rotation of the selected entity at the playhead.");
    let Some((id, entity)) = selected else { return };
    widgets::popup(ui, MENU, || {
        let all = keyable_properties(session.active().world(), entity);
        let offer = |session: &mut Session, property: &str| {
            let label = super::property_key::label(session.active().world(), entity, property);
            if widgets::menu_item(ui, format_args!("timeline/key_property/{property}"), &label, "") {
                let keyed = properties::key_properties(session, &[(entity, property)]);
                session.report(keyed);
                show_property(
                    session,
                    Some(PropertyFocus { entity: id, property: property.into(), key: None }),
                );
            }
        };
        offer(session, KeyedProperty::VISIBLE);
        let component = |path: &String| path.split('.').next().map(str::to_owned);
        for group in all.chunk_by(|a, b| component(a) == component(b)) {
            let name = component(&group[0]).unwrap_or_default();
            let menu = ui.begin_menu(widgets::sentence_case(&name));
            if menu.is_none() {
                crate::ui::probe::item(ui, format_args!("timeline/key_property/{name}"));
                continue;
            }
            group.iter().for_each(|property| offer(session, property));
        }
    });
}
