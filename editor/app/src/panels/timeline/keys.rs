//! Keys in their lanes: drawing them, and picking, moving and scaling any number of them.

use std::ops::RangeInclusive;
use std::rc::Rc;

use imgui::{MouseButton, MouseCursor, Ui};
use longshot_ecs::World;
use longshot_scene::timeline::{CameraTrack, KeyedProperty};
use longshot_session::Session;
use longshot_session::timeline::properties::SAME_TIME;
use longshot_session::timeline::selected::{self, PropertyFocus};
use longshot_session::timeline::sheet::{KeyRef, Sheet, TrackRef};
use longshot_session::timeline::track;

use super::gesture::{Gesture, Pointer};
use super::rows::{Lane, Row};
use super::ruler::Scale;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::Edited;
use crate::ui::{edits, probe, theme};

/// How many pixels a click may miss a key by.
pub(super) const REACH: f32 = 8.0;
/// How far outside the first and the last of the picked keys the grips that scale them are.
const GRIP_OFFSET: f32 = 13.0;

/// The keys that are picked, in order.
pub(super) struct Picked {
    pub(super) keys: Vec<KeyRef>,
    /// From the first to the last, unless they are all at one time.
    pub(super) span: Option<RangeInclusive<f64>>,
}

impl Picked {
    pub(super) fn of(session: &Session) -> Self {
        let keys = if selected::comes_first(session) { selected::keys(session) } else { Vec::new() };
        let span = (keys.len() > 1).then(|| Sheet::of(session.active().world(), &keys).span()).flatten();
        Self { keys, span: span.filter(|span| span.end() - span.start() > SAME_TIME) }
    }

    pub(super) fn has(&self, track: &TrackRef, index: usize) -> bool {
        self.keys.binary_search_by(|key| (&key.track, key.index).cmp(&(track, index))).is_ok()
    }

    /// The time and the x of each grip, in a lane that has some of the keys.
    fn grips(&self, scale: &Scale, lane: &Lane) -> Option<[(f64, f32); 2]> {
        let (first, last) = self.span.clone()?.into_inner();
        let is_own = |track: &TrackRef| self.keys.binary_search_by(|key| key.track.cmp(track)).is_ok();
        let grips = [(first, scale.x(first) - GRIP_OFFSET), (last, scale.x(last) + GRIP_OFFSET)];
        lane.tracks().iter().any(is_own).then_some(grips)
    }
}

/// One diamond: a key, or in a pose all those at one time. Each is given by its track's place in the lane.
struct Mark {
    time: f64,
    keys: Vec<(usize, usize)>,
}

impl Mark {
    /// In order of time.
    fn all(world: &World, lane: &Lane) -> Vec<Self> {
        let mut marks = Vec::new();
        for (place, track) in lane.tracks().iter().enumerate() {
            let times = track.times(world).into_iter().enumerate();
            marks.extend(times.map(|(index, time)| Self { time, keys: vec![(place, index)] }));
        }
        marks.sort_by(|a, b| a.time.total_cmp(&b.time));
        marks.dedup_by(|later, earlier| {
            let is_one = matches!(lane, Lane::Pose { .. }) && later.time - earlier.time < SAME_TIME;
            earlier.keys.extend(later.keys.iter().filter(|_| is_one));
            is_one
        });
        marks
    }

    fn under_pointer(scale: &Scale, ui: &Ui, world: &World, lane: &Lane) -> Option<Self> {
        let miss = |mark: &Self| (scale.x(mark.time) - ui.io().mouse_pos[0]).abs();
        let near = Self::all(world, lane).into_iter().rev().filter(|mark| miss(mark) <= REACH);
        near.min_by(|a, b| miss(a).total_cmp(&miss(b)))
    }

    fn key_refs(&self, lane: &Lane) -> Vec<KeyRef> {
        self.keys.iter().map(|&(place, index)| lane.tracks()[place].key(index)).collect()
    }
}

/// Picks these keys alone. The entity of a property is selected too, unless it is already.
fn pick_alone(session: &mut Session, keys: Vec<KeyRef>) {
    if let Some(KeyRef { track: TrackRef { entity, property: Some(property) }, .. }) = keys.first().cloned() {
        let is_of_one = keys.iter().all(|key| key.track.entity == entity);
        is_of_one.then(|| selected::pick_property(session, PropertyFocus { entity, property, key: None }));
    }
    selected::pick_keys(session, keys);
}

/// Makes sure that the key under the pointer is picked. False if there is none.
pub(super) fn point_at(scale: &Scale, ui: &Ui, session: &mut Session, lane: &Lane, picked: &Picked) -> bool {
    let Some(mark) = Mark::under_pointer(scale, ui, session.active().world(), lane) else { return false };
    let keys = mark.key_refs(lane);
    if !keys.iter().all(|key| picked.has(&key.track, key.index)) {
        pick_alone(session, keys);
    }
    true
}

/// What a press in a lane of keys takes hold of.
pub(super) fn press(
    scale: &Scale,
    ui: &Ui,
    session: &mut Session,
    lane: &Lane,
    picked: &Picked,
) -> Option<Box<dyn Gesture>> {
    let world = session.active().world();
    if let Some(mark) = Mark::under_pointer(scale, ui, world, lane) {
        let drag = KeyDrag::begin(ui, session, mark.key_refs(lane), mark.time, picked, pick_alone);
        if ui.is_mouse_double_clicked(MouseButton::Left) && track::key_in_hand(session).is_some() {
            session.invoke("go_to_key");
        }
        return Some(Box::new(drag));
    }
    let [first, last] = picked.grips(scale, lane)?;
    let is_held = |(_, x): (f64, f32)| (x - ui.io().mouse_pos[0]).abs() <= 5.0;
    let ((grabbed, _), (pivot, _)) =
        [(last, first), (first, last)].into_iter().find(|(own, _)| is_held(*own))?;
    Some(Box::new(Scaling {
        sheet: Sheet::of(world, &picked.keys),
        before: picked.keys.clone(),
        grabbed,
        pivot,
    }))
}

/// Writes a frame of a drag, and keeps its keys picked. After Escape those are the keys of `before`.
pub(super) fn write(session: &mut Session, name: &str, edited: Edited, sheet: Sheet, before: &[KeyRef]) {
    let mut keys = (edited == Edited::Cancelled).then(|| before.to_vec());
    edits::apply(session, name, edited, |edit| sheet.write(edit).map(|written| keys = Some(written)));
    keys.into_iter().for_each(|keys| selected::pick_keys(session, keys));
}

/// A press on keys: a click picks them, and a drag moves all that are picked.
pub(super) struct KeyDrag {
    pub(super) sheet: Sheet,
    pressed: Vec<KeyRef>,
    /// The keys that a drag moves, and those that were picked before the press.
    moved: Vec<KeyRef>,
    before: Vec<KeyRef>,
    time: f64,
    pick: fn(&mut Session, Vec<KeyRef>),
}

impl KeyDrag {
    /// `pressed` are at `time`, and `pick` picks keys in place of all others.
    pub(super) fn begin(
        ui: &Ui,
        session: &mut Session,
        pressed: Vec<KeyRef>,
        time: f64,
        picked: &Picked,
        pick: fn(&mut Session, Vec<KeyRef>),
    ) -> Self {
        let is_picked = pressed.iter().all(|key| picked.has(&key.track, key.index));
        let moved = if is_picked { picked.keys.clone() } else { pressed.clone() };
        if !(ui.io().key_shift || ui.io().key_ctrl) {
            (!is_picked).then(|| pick(session, pressed.clone()));
            session.seek(time);
        }
        let sheet = Sheet::of(session.active().world(), &moved);
        Self { sheet, pressed, moved, before: picked.keys.clone(), time, pick }
    }

    /// Writes `sheet` with its keys `seconds` later.
    pub(super) fn shift(&self, session: &mut Session, mut sheet: Sheet, seconds: f64, edited: Edited) {
        let seconds = sheet.span().map_or(0.0, |span| seconds.max(-span.start()));
        sheet.shift(seconds);
        write(
            session,
            if self.moved.len() > 1 { "Move keys" } else { "Move key" },
            edited,
            sheet,
            &self.moved,
        );
        // The playhead stays on the key, so that the view shows what is being moved.
        session.seek(if edited == Edited::Cancelled { self.time } else { self.time + seconds });
    }

    pub(super) fn time(&self) -> f64 {
        self.time
    }
}

impl Gesture for KeyDrag {
    fn drag(&mut self, pointer: &Pointer, session: &mut Session, edited: Edited) {
        let mut sheet = self.sheet.clone();
        if pointer.ui.io().key_shift {
            sheet.choose_later();
        }
        self.shift(session, sheet, pointer.moved(self.time), edited);
    }

    fn click(&mut self, pointer: &Pointer, session: &mut Session) {
        let (mut keys, pressed) = (std::mem::take(&mut self.before), std::mem::take(&mut self.pressed));
        if !pointer.adds() {
            return (self.pick)(session, pressed);
        } else if pressed.iter().all(|key| keys.contains(key)) {
            keys.retain(|key| !pressed.contains(key));
        } else {
            keys.extend(pressed);
        }
        selected::pick_keys(session, keys);
    }
}

/// The drag of a grip, which stretches the picked keys away from their other end.
struct Scaling {
    sheet: Sheet,
    before: Vec<KeyRef>,
    grabbed: f64,
    pivot: f64,
}

impl Gesture for Scaling {
    fn drag(&mut self, pointer: &Pointer, session: &mut Session, edited: Edited) {
        let (length, mut sheet) = (self.grabbed - self.pivot, self.sheet.clone());
        let one_frame = longshot_session::timeline::film::format(session).time_of(1) / length.abs();
        sheet.scale(self.pivot, ((length + pointer.moved(self.grabbed)) / length).max(one_frame.min(1.0)));
        pointer.ui.set_mouse_cursor(Some(MouseCursor::ResizeEW));
        write(session, "Scale keys", edited, sheet, &self.before);
    }
}

type KeysWithin = dyn Fn(&Scale, &World, Rect) -> Vec<KeyRef>;

/// A press on nothing: a drag picks the keys in a box, and a click moves the playhead and picks none.
pub(super) struct BoxSelect {
    before: Vec<KeyRef>,
    within: Box<KeysWithin>,
}

impl BoxSelect {
    pub(super) fn new(
        session: &Session,
        within: impl Fn(&Scale, &World, Rect) -> Vec<KeyRef> + 'static,
    ) -> Self {
        Self { before: Picked::of(session).keys, within: Box::new(within) }
    }

    /// `top` is the y of the first row.
    pub(super) fn over_rows(session: &Session, rows: Rc<[Row]>, top: f32) -> Self {
        Self::new(session, move |scale, world, rect| {
            let [first, last] = [rect.min[1], rect.max[1]].map(|y| ((y - top) / theme::ROW_HEIGHT) as usize);
            let tracks =
                rows.iter().take(last.saturating_add(1)).skip(first).flat_map(|row| row.lane.tracks());
            let keys = tracks.flat_map(|track| {
                let times = track.times(world).into_iter().enumerate();
                let inside = times.filter(|(_, time)| (rect.min[0]..=rect.max[0]).contains(&scale.x(*time)));
                inside.map(|(index, _)| track.key(index))
            });
            keys.collect()
        })
    }
}

impl Gesture for BoxSelect {
    fn drag(&mut self, pointer: &Pointer, session: &mut Session, edited: Edited) {
        let (from, to) = (pointer.from, pointer.at());
        let rect = Rect {
            min: [0, 1].map(|axis| from[axis].min(to[axis])),
            max: [0, 1].map(|axis| from[axis].max(to[axis])),
        };
        let is_cancelled = edited == Edited::Cancelled;
        let mut keys = if pointer.adds() || is_cancelled { self.before.clone() } else { Vec::new() };
        if !is_cancelled {
            keys.extend((self.within)(pointer.scale, session.active().world(), rect));
            let list = pointer.ui.get_foreground_draw_list();
            list.add_rect(rect.min, rect.max, theme::faded(theme::ACCENT, 0.12)).filled(true).build();
            list.add_rect(rect.min, rect.max, theme::faded(theme::ACCENT, 0.8)).build();
        }
        selected::pick_keys(session, keys);
    }

    fn click(&mut self, pointer: &Pointer, session: &mut Session) {
        if !pointer.adds() && !self.before.is_empty() {
            selected::pick_keys(session, Vec::new());
        }
        session.seek(pointer.scale.pointed(pointer.ui));
    }
}

pub(super) fn draw(scale: &Scale, ui: &Ui, session: &Session, rect: Rect, row: &Row, picked: &Picked) {
    let (world, tracks) = (session.active().world(), row.lane.tracks());
    let (marks, middle) = (Mark::all(world, &row.lane), rect.min[1] + rect.height() / 2.0);
    let property = if let [only] = tracks { only.property.as_deref() } else { None };
    let flown = world.get::<CameraTrack>(row.entity).filter(|_| tracks.len() == 1 && property.is_none());
    let ink = if flown.is_some() { theme::ACCENT } else { theme::LABEL };
    let is_current = flown.is_some() && track::current_camera(session) == Some(row.entity);
    let switches = tracks.first().filter(|_| property == Some(KeyedProperty::VISIBLE));
    if let Some(track) = switches.and_then(|track| track.property_track(world)) {
        for (index, mark) in marks.iter().enumerate() {
            let is_on = track.keys[mark.keys[0].1].value.first().is_some_and(|value| *value >= 0.5);
            let span = [
                if index == 0 { 0.0 } else { mark.time },
                marks.get(index + 1).map_or(1e9, |next| next.time),
            ];
            scale.shade(
                ui,
                rect.inset(0.0, 7.0),
                span,
                theme::faded(theme::GOOD, if is_on { 0.4 } else { 0.0 }),
            );
        }
    } else {
        for (index, pair) in marks.windows(2).enumerate() {
            let is_blocked =
                is_current && session.blocked_path().iter().any(|blocked| blocked.key == index + 1);
            let color = if is_blocked { theme::faded(theme::ERROR, 0.8) } else { theme::faded(ink, 0.35) };
            scale.shade(ui, rect.inset(0.0, 9.0), [pair[0].time, pair[1].time], color);
        }
    }
    for (name, (_, x)) in
        ["start", "end"].into_iter().zip(picked.grips(scale, &row.lane).into_iter().flatten())
    {
        let grip = Rect::new([x - 1.0, rect.min[1] + 3.0], [3.0, rect.height() - 6.0]);
        if rect.contains(grip.min) {
            paint::fill_square(ui, grip, theme::faded(theme::WARNING, 0.8));
            probe::area(ui, format_args!("timeline/scale/{name}"), grip);
            if ui.is_item_hovered() && grip.inset(-4.0, -3.0).contains(ui.io().mouse_pos) {
                ui.set_mouse_cursor(Some(MouseCursor::ResizeEW));
            }
        }
    }
    let mut last_drawn = None;
    for (number, mark) in (1..).zip(&marks).filter(|(_, mark)| rect.contains([scale.x(mark.time), middle])) {
        let centre = [scale.x(mark.time) + 0.5, middle];
        let taken = mark.keys.iter().filter(|&&(place, index)| picked.has(&tracks[place], index)).count();
        // Thousands of keys can share a pixel.
        if last_drawn.replace((centre[0], taken > 0)) == Some((centre[0], taken > 0)) {
            continue;
        }
        let looks = flown.as_ref().is_some_and(|track| track.keys[mark.keys[0].1].look_at.is_some());
        let own = if looks { theme::GOOD } else { ink };
        diamond(ui, centre, 8.0, theme::FIELD);
        diamond(ui, centre, 6.5, if taken > 0 { theme::WARNING } else { own });
        if (1..mark.keys.len()).contains(&taken) {
            diamond(ui, centre, 4.0, own);
        }
        let (kind, name) = match property {
            _ if tracks.len() > 1 => ("pose", world.name(row.entity)),
            name => ("key", name.unwrap_or(world.name(row.entity))),
        };
        probe::area(
            ui,
            format_args!("timeline/{kind}/{name}/{number}"),
            Rect::new(centre, [0.0; 2]).inset(-6.0, -6.0),
        );
    }
}

pub(super) fn diamond(ui: &Ui, [x, y]: [f32; 2], radius: f32, color: theme::Color) {
    let corners = vec![[x, y - radius], [x + radius, y], [x, y + radius], [x - radius, y]];
    ui.get_window_draw_list().add_polyline(corners, color).filled(true).build();
}
