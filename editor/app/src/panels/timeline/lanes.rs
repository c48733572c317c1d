//! A lane for each camera track, keyed property and playing clip. Keys are clicked and dragged here.

use std::ops::Range;
use std::rc::Rc;

use imgui::{Key, MouseButton, Ui};
use longshot_ecs::Entity;
use longshot_scene::timeline::{CameraTrack, Keyframes};
use longshot_session::Session;
use longshot_session::timeline::selected::{self, PropertyFocus};
use longshot_session::timeline::track;

use super::{TimelinePanel, property_key, ruler};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::{self, Edited, List};
use crate::ui::{probe, theme};

/// How many pixels a click may miss a key by.
const REACH: f32 = 8.0;

#[derive(Default)]
pub(super) struct Lanes {
    list: List,
    gesture: Option<Gesture>,
    all: Rc<[(Entity, Lane)]>,
    /// The animator's programme and the world's structure when those were gathered.
    gathered_at: Option<(u64, u64)>,
}

enum Gesture {
    Scrub,
    /// A key by its index, and its track as it was when the drag began.
    Camera(usize, CameraTrack),
    Property(usize, Keyframes),
}

enum Lane {
    Camera,
    /// By its index among the entity's tracks.
    Property(usize),
    Clip(String, Range<f64>),
}

fn gather(session: &Session) -> Vec<(Entity, Lane)> {
    let (animator, world) = (session.animator(), session.active().world());
    let tracks = |entity| 0..world.get::<Keyframes>(entity).map_or(0, |keyframes| keyframes.tracks.len());
    let mut lanes: Vec<_> = animator.tracked().map(|camera| (camera, Lane::Camera)).collect();
    lanes.extend(animator.clip_spans().map(|(root, name, span)| (root, Lane::Clip(name.into(), span))));
    lanes.extend(
        animator.keyed().flat_map(|entity| tracks(entity).map(move |index| (entity, Lane::Property(index)))),
    );
    lanes.retain(|(entity, _)| world.contains(*entity));
    lanes.sort_by_key(|(entity, lane)| (!matches!(lane, Lane::Camera), world.name(*entity), *entity));
    lanes
}

pub(super) fn draw(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session) {
    let now = Some((session.animator().programme(), session.active().world().structure_revision()));
    if std::mem::replace(&mut panel.lanes.gathered_at, now) != now {
        panel.lanes.all = gather(session).into();
    }
    let lanes = panel.lanes.all.clone();
    if lanes.is_empty() {
        let hint = format!(
            "Fly somewhere and press {}. Do that again, and you have a shot.",
            session.keymap.label("add_camera_key")
        );
        return widgets::placeholder(ui, Icon::Camera, &["Nothing is animated yet", &hint]);
    }
    let [width, height] = ui.content_region_avail();
    let names = (width * 0.46).clamp(90.0, 240.0).round();
    let mut top = Rect::new(ui.cursor_screen_pos(), [width - 14.0, theme::ROW_HEIGHT]);
    paint::text(
        ui,
        top.cut_left(names + 3.0).inset(6.0, 0.0),
        theme::DIM,
        &format!("Length {:.2} s", session.animator().duration()),
    );
    ruler::draw(&mut panel.scale, ui, session, top);

    // Empty rows fill the rest, so that the playhead reaches the bottom and can be dragged there.
    let rows = lanes.len().max(((height - theme::ROW_HEIGHT - 10.0) / theme::ROW_HEIGHT) as usize);
    let mut list = std::mem::take(&mut panel.lanes.list);
    list.show(ui, "timeline/lanes", 0.0, rows, |index, mut rect| {
        let (name, lane) = (rect.cut_left(names), lanes.get(index));
        rect.max[0] = top.max[0];
        if let Some((entity, lane)) = lane {
            draw_name(ui, session, name, *entity, lane);
        }
        ui.set_cursor_screen_pos(rect.min);
        ui.invisible_button("lane", rect.size().map(|side| side.max(1.0)));
        react(panel, ui, session, lane);
        draw_lane(panel, ui, session, rect, lane);
    });
    panel.lanes.list = list;
}

fn draw_name(ui: &Ui, session: &mut Session, mut rect: Rect, entity: Entity, lane: &Lane) {
    let world = session.active().world();
    let (id, property) = (world.id(entity), property_of(session, entity, lane));
    let (icon, detail) = match lane {
        Lane::Camera => (Icon::Camera, String::new()),
        Lane::Clip(..) => (Icon::Character, String::new()),
        Lane::Property(_) => {
            (Icon::Key, property_key::label(world, entity, property.as_deref().unwrap_or_default()))
        }
    };
    let focus = property.map(|property| PropertyFocus { entity: id, property, key: None });
    let selected = match (&focus, selected::property(session)) {
        (Some(own), Some(focus)) => own.entity == focus.entity && own.property == focus.property,
        (None, None) => session.selection.contains(id),
        _ => false,
    };
    let clicked =
        widgets::list_row(ui, format_args!("timeline/lane/{}/{detail}", world.name(entity)), rect, selected);
    let problem = session.animator().problem_of(entity);
    if ui.is_item_hovered() {
        widgets::tooltip(ui, problem.unwrap_or(&format!("{}  {detail}", world.path(entity))));
    }
    let (icon, ink) = if problem.is_some() { (Icon::Warning, theme::WARNING) } else { (icon, theme::LABEL) };
    paint::icon(ui, rect.cut_left(24.0), ink, icon);
    let room = if detail.is_empty() {
        rect.width()
    } else {
        (rect.width() - paint::text_width(ui, &detail) - 8.0).max(rect.width() * 0.35)
    };
    let name = rect.cut_left(paint::text_width(ui, world.name(entity)).min(room));
    paint::text(ui, name, theme::TEXT, world.name(entity));
    rect.cut_left(6.0);
    paint::text(ui, rect, theme::LABEL, &detail);
    if clicked {
        session.selection.set([id]);
        match focus {
            Some(focus) => selected::pick_property(session, focus),
            None => selected::show_property(session, None),
        }
    }
}

fn property_of(session: &Session, entity: Entity, lane: &Lane) -> Option<String> {
    let Lane::Property(index) = lane else { return None };
    Some(session.active().world().get::<Keyframes>(entity)?.tracks.get(*index)?.property.clone())
}

fn key_times(session: &Session, entity: Entity, lane: &Lane) -> Vec<f64> {
    let world = session.active().world();
    let times = match lane {
        Lane::Camera => world.get::<CameraTrack>(entity).map(|track| track.times().collect()),
        Lane::Property(index) => world.get::<Keyframes>(entity).and_then(|keyframes| {
            Some(keyframes.tracks.get(*index)?.keys.iter().map(|key| key.time).collect())
        }),
        Lane::Clip(..) => None,
    };
    times.unwrap_or_default()
}

/// Handles the lane's button, which was drawn last.
fn react(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session, lane: Option<&(Entity, Lane)>) {
    if ui.is_item_activated() {
        panel.lanes.gesture = Some(
            lane.and_then(|(entity, lane)| take_key(panel, ui, session, *entity, lane))
                .unwrap_or(Gesture::Scrub),
        );
    }
    let ended = ui.is_item_deactivated();
    let Some(gesture) = panel.lanes.gesture.as_ref().filter(|_| ended || ui.is_item_active()) else { return };
    let (time, editing) = (panel.scale.pointed(ui), &mut panel.editing);
    let cancelled = ui.is_key_pressed(Key::Escape);
    if ui.mouse_drag_delta_with_threshold(MouseButton::Left, 3.0) != [0.0; 2]
        && !matches!(gesture, Gesture::Scrub)
    {
        editing.note(if cancelled {
            Edited::Cancelled
        } else if ended {
            Edited::Done
        } else {
            Edited::Dragging
        });
    }
    match (gesture, lane) {
        (Gesture::Camera(key, before), Some((camera, _))) => {
            let mut moved = before.clone();
            track::retime(&mut moved, *key, time, ui.io().key_shift);
            editing.write(session, "Retime camera key", *camera, moved);
        }
        (Gesture::Property(key, before), Some((entity, Lane::Property(index)))) => {
            let mut moved = before.clone();
            moved.tracks[*index].keys[*key].time = time;
            editing.write(session, "Retime key", *entity, moved);
        }
        _ => session.seek(time),
    }
    // The playhead stays on the key, so that the view shows what is being moved.
    if let (Gesture::Camera(key, _) | Gesture::Property(key, _), Some((entity, lane))) = (gesture, lane)
        && let Some(time) = key_times(session, *entity, lane).get(*key)
    {
        session.seek(*time);
    }
    if ended || cancelled {
        panel.lanes.gesture = None;
        panel.scale.keep_for(session.animator().duration());
    }
}

/// Selects the key under the pointer, and moves the playhead to it.
fn take_key(
    panel: &TimelinePanel,
    ui: &Ui,
    session: &mut Session,
    entity: Entity,
    lane: &Lane,
) -> Option<Gesture> {
    let times = key_times(session, entity, lane);
    let miss = |key: &usize| (panel.scale.x(times[*key]) - ui.io().mouse_pos[0]).abs();
    let key =
        (0..times.len()).rev().filter(|key| miss(key) <= REACH).min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
    session.seek(times[key]);
    let id = session.active().world().id(entity);
    if let Some(property) = property_of(session, entity, lane) {
        selected::pick_property(session, PropertyFocus { entity: id, property, key: Some(key) });
        return Some(Gesture::Property(key, session.active().world().cloned(entity)?));
    }
    track::select_key(session, entity, key);
    if ui.is_mouse_double_clicked(MouseButton::Left) {
        session.invoke("go_to_key");
    }
    Some(Gesture::Camera(key, session.active().world().cloned(entity)?))
}

fn draw_lane(panel: &TimelinePanel, ui: &Ui, session: &Session, rect: Rect, lane: Option<&(Entity, Lane)>) {
    let (scale, world) = (&panel.scale, session.active().world());
    let shade = |part: Rect, color| {
        part.intersection(rect).into_iter().for_each(|part| paint::fill_square(ui, part, color))
    };
    let upright = |time, color| shade(Rect::new([scale.x(time), rect.min[1]], [1.0, rect.height()]), color);
    let between = |from, to, inset| {
        Rect { min: [scale.x(from), rect.min[1]], max: [scale.x(to) + 1.0, rect.max[1]] }.inset(0.0, inset)
    };
    shade(between(0.0, session.animator().duration(), 0.0), theme::faded(theme::BRIGHT, 0.03));
    scale.marks().for_each(|time| upright(time, theme::faded(theme::LINE, 0.55)));
    if let Some((_, Lane::Clip(name, span))) = lane
        && let Some(bar) = between(span.start, span.end, 2.0).intersection(rect)
    {
        paint::fill(ui, bar, theme::faded(theme::VIOLET, 0.3));
        paint::text(ui, bar.inset(6.0, 0.0), theme::TEXT, name);
    }
    upright(session.clock().time(), theme::ACCENT);
    let Some((entity, lane)) = lane else { return };

    let (times, middle) = (key_times(session, *entity, lane), rect.min[1] + rect.height() / 2.0);
    let track = world.get::<CameraTrack>(*entity).filter(|_| matches!(lane, Lane::Camera));
    let (property, is_current) =
        (property_of(session, *entity, lane), track::current_camera(session) == Some(*entity));
    let selected = match selected::property(session) {
        Some(focus) => focus
            .key
            .filter(|_| focus.entity == world.id(*entity) && Some(&focus.property) == property.as_ref()),
        None => track::selected_key(session).filter(|_| is_current && track.is_some()).map(|(_, key)| key),
    };
    let ink = if track.is_some() { theme::ACCENT } else { theme::LABEL };
    for (index, pair) in times.windows(2).enumerate() {
        let blocked = track.is_some()
            && is_current
            && session.blocked_path().iter().any(|blocked| blocked.key == index + 1);
        let color = if blocked { theme::faded(theme::ERROR, 0.8) } else { theme::faded(ink, 0.35) };
        shade(between(pair[0].min(pair[1]), pair[0].max(pair[1]), 9.0), color);
    }
    for (index, time) in times.iter().enumerate().filter(|(_, time)| rect.contains([scale.x(**time), middle]))
    {
        let centre = [scale.x(*time) + 0.5, middle];
        let looks = track.as_ref().is_some_and(|track| track.keys[index].look_at.is_some());
        diamond(ui, centre, 8.0, theme::FIELD);
        diamond(
            ui,
            centre,
            6.5,
            if selected == Some(index) {
                theme::WARNING
            } else if looks {
                theme::GOOD
            } else {
                ink
            },
        );
        let name = property.as_deref().unwrap_or(world.name(*entity));
        probe::area(
            ui,
            format_args!("timeline/key/{name}/{}", index + 1),
            Rect::new(centre, [0.0; 2]).inset(-6.0, -6.0),
        );
    }
}

pub(super) fn diamond(ui: &Ui, [x, y]: [f32; 2], radius: f32, color: theme::Color) {
    let corners = vec![[x, y - radius], [x + radius, y], [x, y + radius], [x - radius, y]];
    ui.get_window_draw_list().add_polyline(corners, color).filled(true).build();
}
