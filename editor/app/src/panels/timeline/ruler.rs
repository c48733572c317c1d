//! The ruler: which times are in sight, their timecodes, the in and out points, and scrubbing.

use imgui::{MouseButton, MouseCursor, Ui};
use longshot_scene::timeline::FilmFormat;
use longshot_session::Session;
use longshot_session::timeline::film;

use super::TimelinePanel;
use super::gesture::{Gesture, Held, Pointer};
use super::menu::Subject;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::Edited;
use crate::ui::{edits, probe, theme, widgets};

const LEAST_SECONDS: f64 = 10.0;
/// Room at either end of a lane, so that a key there is seen whole, with the grip that scales it.
const MARGIN: f64 = 18.0;
const LEAST_LABEL_PIXELS: f64 = 72.0;

/// The mapping between times and the window's x.
#[derive(Clone, Copy, Default)]
pub(super) struct Scale {
    /// The first time in sight and the seconds in sight, once the user has chosen them.
    zoomed: Option<(f64, f64)>,
    /// The end that a drag left. It is not fitted while it is in sight, so that the key stays where it was put.
    dragged_to: Option<f64>,
    was_dragged: bool,
    /// The playhead at the last look. The view follows it only when it moves.
    playhead: f64,
    format: FilmFormat,
    start: f64,
    seconds: f64,
    left: f64,
    width: f64,
}

impl Scale {
    pub(super) fn x(&self, time: f64) -> f32 {
        (self.left + (time - self.start) / self.seconds * self.width).clamp(-1e6, 1e6).round() as f32
    }

    pub(super) fn time(&self, x: f32) -> f64 {
        self.start + (f64::from(x) - self.left) / self.width * self.seconds
    }

    /// The frame nearest `time`; with Ctrl, that very time.
    pub(super) fn snapped(&self, ui: &Ui, time: f64) -> f64 {
        let time = time.clamp(0.0, 1e6);
        if ui.io().key_ctrl { time } else { self.format.snap(time) }
    }

    /// The frame under the pointer.
    pub(super) fn pointed(&self, ui: &Ui) -> f64 {
        self.snapped(ui, self.time(ui.io().mouse_pos[0]))
    }

    /// The fewest frames that are round in timecode, and take at least `pixels`.
    fn step(&self, pixels: f64) -> u32 {
        let (base, least) =
            (self.format.timecode_base(), self.seconds * pixels / self.width * self.format.rate());
        let frames = (1..base).filter(|frames| base.is_multiple_of(*frames));
        let seconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 18_000, 86_400, 864_000];
        let mut steps = frames.chain(seconds.map(|seconds| seconds * base));
        steps.find(|step| f64::from(*step) >= least).unwrap_or(u32::MAX)
    }

    fn every(&self, frames: u32) -> impl Iterator<Item = f64> + use<> {
        let (step, end) =
            (self.format.time_of(frames), self.start + self.seconds * (1.0 + MARGIN / self.width));
        ((self.start / step).ceil() as i64..=(end / step) as i64).map(move |index| index as f64 * step)
    }

    pub(super) fn keep_still(&mut self) {
        self.was_dragged = true;
    }

    pub(super) fn show_everything(&mut self) {
        (self.zoomed, self.dragged_to) = (None, None);
    }

    /// Shows everything up to `end` unless zoomed. It keeps still up to a drag's last frame, which would otherwise
    /// chase its own end.
    fn lay_out(&mut self, ui: &Ui, rect: Rect, end: f64, now: f64) {
        (self.left, self.width) =
            (f64::from(rect.min[0]) + MARGIN, (f64::from(rect.width()) - 2.0 * MARGIN).max(1.0));
        let kept = if std::mem::take(&mut self.was_dragged) { Some(end) } else { self.dragged_to };
        self.dragged_to = kept.filter(|left| *left == end && end <= self.seconds);
        let dragging = ui.is_mouse_down(MouseButton::Left) || ui.is_mouse_released(MouseButton::Left);
        let has_moved = std::mem::replace(&mut self.playhead, now) != now;
        if let Some((start, seconds)) = &mut self.zoomed
            && has_moved
            && !(*start..=*start + *seconds).contains(&now)
        {
            // Playing turns a page, and a drag pushes the edge along.
            *start = if dragging { start.clamp(now - *seconds, now) } else { now - *seconds * 0.1 }.max(0.0);
        }
        if self.zoomed.is_some() || self.seconds == 0.0 || !(dragging || self.dragged_to.is_some()) {
            let fitted = if end > 0.0 && end < 2.0 { end * 2.0 } else { (end * 1.1).max(LEAST_SECONDS) };
            let fitted = if now > fitted { (now * 1.1).max(LEAST_SECONDS) } else { fitted };
            (self.start, self.seconds) = self.zoomed.unwrap_or((0.0, fitted));
        } else if now > self.seconds && !dragging {
            self.dragged_to = None;
        }
    }

    /// The wheel zooms about the pointer if `zooms`, and pans with Shift or sideways. So does the middle button.
    pub(super) fn navigate(&mut self, ui: &Ui, zooms: bool) {
        let (io, pivot) = (ui.io(), self.time(ui.io().mouse_pos[0]));
        let wheel = f64::from(io.mouse_wheel);
        let zoom = if zooms && !io.key_shift { wheel } else { 0.0 };
        let dragged = if ui.is_mouse_down(MouseButton::Middle) { io.mouse_delta[0] } else { 0.0 };
        let notches = f64::from(io.mouse_wheel_h) + if io.key_shift { wheel } else { 0.0 };
        let pan = notches * 0.1 + f64::from(dragged) / self.width;
        if zoom != 0.0 || pan != 0.0 {
            let seconds = (self.seconds * 0.8_f64.powf(zoom)).clamp(self.format.time_of(4), 2e6);
            let start = pivot - (pivot - self.start) * seconds / self.seconds - pan * seconds;
            self.zoomed = Some((start.clamp(0.0, 1e6), seconds));
        }
    }

    /// Fills the part of `rect` from one time to another.
    pub(super) fn shade(&self, ui: &Ui, rect: Rect, [from, to]: [f64; 2], color: theme::Color) {
        let part = Rect { min: [self.x(from), rect.min[1]], max: [self.x(to) + 1.0, rect.max[1]] };
        part.intersection(rect).into_iter().for_each(|part| paint::fill_square(ui, part, color));
    }

    /// What lies behind lanes and curves: the film's length, and a line at each timecode of the ruler.
    pub(super) fn draw_behind(&self, ui: &Ui, session: &Session, rect: Rect) {
        self.shade(ui, rect, [0.0, film::length(session)], theme::faded(theme::BRIGHT, 0.03));
        let line = theme::faded(theme::LINE, 0.55);
        self.every(self.step(LEAST_LABEL_PIXELS)).for_each(|time| self.shade(ui, rect, [time; 2], line));
    }

    /// What lies over them: a veil outside the range, and the playhead.
    pub(super) fn draw_over(&self, ui: &Ui, session: &Session, rect: Rect) {
        let FilmFormat { in_point, out_point, .. } = self.format;
        for outside in in_point.map(|time| [-1e9, time]).into_iter().chain(out_point.map(|time| [time, 1e9]))
        {
            self.shade(ui, rect, outside, [0.0, 0.0, 0.0, 0.4]);
        }
        self.shade(ui, rect, [session.clock().time(); 2], theme::ACCENT);
    }
}

/// Draws the ruler over `rect`, with room for all up to `end`.
pub(super) fn draw(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session, rect: Rect, end: f64) {
    let (scale, format) = (&mut panel.scale, film::format(session));
    scale.format = format;
    scale.lay_out(ui, rect, end.max(format.out_point.unwrap_or_default()), session.clock().time());
    ui.set_cursor_screen_pos(rect.min);
    ui.invisible_button("ruler", rect.size().map(|side| side.max(1.0)));
    probe::item(ui, "timeline/ruler");
    let flags = [(false, format.in_point), (true, format.out_point)].map(|(is_out, time)| {
        let x = scale.x(time?) - if is_out { 0.0 } else { 8.0 };
        Some((is_out, Rect::new([x, rect.max[1] - 11.0], [9.0, 11.0])))
    });
    let pointed = flags.iter().flatten().find(|(_, flag)| flag.contains(ui.io().mouse_pos));
    if ui.is_item_activated() {
        panel.held = pointed.map(|&(is_out, _)| Held::new(ui, scale, Box::new(PointDrag { format, is_out })));
    }
    if ui.is_item_active() && panel.held.is_none() && ui.is_mouse_down(MouseButton::Left) {
        session.seek(scale.pointed(ui));
    } else if !ui.is_item_active() {
        widgets::tooltip(ui, "Drag to scrub. The wheel zooms, and Shift and the wheel pans.");
    }
    if ui.is_item_hovered() {
        scale.navigate(ui, true);
        if pointed.is_some() {
            ui.set_mouse_cursor(Some(MouseCursor::ResizeEW));
        }
        if ui.is_mouse_clicked(MouseButton::Right) {
            panel.menu.open(Subject::Ruler);
        }
    }

    let bottom = rect.max[1];
    if format.in_point.or(format.out_point).is_some() {
        let range = film::range(session).into_inner().into();
        scale.shade(ui, { rect }.cut_bottom(4.0), range, theme::faded(theme::GOOD, 0.5));
    }
    let tick = |time, height: f32, color| scale.shade(ui, { rect }.cut_bottom(height), [time; 2], color);
    let labelled = scale.step(LEAST_LABEL_PIXELS);
    let least = scale.step(7.0);
    let minor = (2..=10).rev().map(|parts| (parts, labelled / parts)).find(|(parts, step)| {
        labelled.is_multiple_of(*parts) && *step >= least && [2, 3, 4, 5, 6, 10].contains(parts)
    });
    minor.iter().flat_map(|(_, step)| scale.every(*step)).for_each(|time| tick(time, 3.0, theme::LINE));
    for time in scale.every(labelled) {
        tick(time, 8.0, theme::DIM);
        let label = Rect { min: [scale.x(time) + 4.0, rect.min[1]], max: [rect.max[0], bottom - 5.0] };
        let timecode = format.timecode(time);
        let text = timecode.strip_prefix("00:").unwrap_or(&timecode);
        if paint::text_width(ui, text) < label.width() {
            paint::text(ui, label, theme::DIM, text);
        }
    }
    for (is_out, flag) in flags.into_iter().flatten().filter(|(_, flag)| rect.contains(flag.min)) {
        let (pole, tip) = if is_out { (flag.min[0], flag.max[0]) } else { (flag.max[0], flag.min[0]) };
        let list = ui.get_window_draw_list();
        list.add_triangle([pole, flag.min[1]], [tip, bottom], [pole, bottom], theme::GOOD)
            .filled(true)
            .build();
        probe::area(ui, if is_out { "timeline/out" } else { "timeline/in" }, flag);
    }
    let x = scale.x(session.clock().time()) + 0.5;
    if (rect.min[0]..rect.max[0]).contains(&x) {
        let head = [[-5.5, -11.0], [5.5, -11.0], [5.5, -6.0], [0.0, 0.0], [-5.5, -6.0]]
            .map(|[dx, dy]| [x + dx, bottom + dy]);
        ui.get_window_draw_list().add_polyline(head.to_vec(), theme::ACCENT).filled(true).build();
        probe::area(ui, "timeline/playhead", Rect::new([x - 5.5, bottom - 11.0], [11.0, 11.0]));
    }
}

/// The drag of the in point or the out point.
struct PointDrag {
    format: FilmFormat,
    is_out: bool,
}

impl Gesture for PointDrag {
    fn drag(&mut self, pointer: &Pointer, session: &mut Session, edited: Edited) {
        let (mut format, film) = (self.format, film::current(session));
        let moved = |time: f64| time + pointer.moved(time);
        if self.is_out {
            format.out_point = format.out_point.map(|time| moved(time).max(format.in_point.unwrap_or(0.0)));
        } else {
            format.in_point =
                format.in_point.map(|time| moved(time).min(format.out_point.unwrap_or(f64::MAX)));
        }
        edits::apply(session, "Change film range", edited, |edit| film::set_format(edit, film, format));
    }
}
