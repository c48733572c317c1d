//! The ruler: which times are in sight, their marks, and scrubbing.

use imgui::{MouseButton, Ui};
use longshot_session::Session;

use crate::ui::paint::{self, Rect};
use crate::ui::{probe, theme, widgets};

const LEAST_SECONDS: f64 = 10.0;
/// Room at either end of a lane, so that a key there is seen whole.
const MARGIN: f64 = 12.0;
const LEAST_LABEL_PIXELS: f64 = 64.0;

/// The mapping between times and the window's x.
#[derive(Clone, Copy, Default)]
pub(super) struct Scale {
    /// The first time in sight and the seconds in sight, once the user has chosen them.
    zoomed: Option<(f64, f64)>,
    /// The end that a drag left. It is not fitted while it is in sight, so that the key stays where it was put.
    dragged_to: Option<f64>,
    start: f64,
    seconds: f64,
    left: f64,
    width: f64,
}

impl Scale {
    pub(super) fn x(&self, time: f64) -> f32 {
        (self.left + (time - self.start) / self.seconds * self.width).clamp(-1e6, 1e6).round() as f32
    }

    fn time(&self, x: f32) -> f64 {
        self.start + (f64::from(x) - self.left) / self.width * self.seconds
    }

    /// The round time nearest the pointer; with Ctrl, the exact one.
    pub(super) fn pointed(&self, ui: &Ui) -> f64 {
        let (time, per_second) = (self.time(ui.io().mouse_pos[0]).clamp(0.0, 1e6), self.step(2.0).recip());
        if ui.io().key_ctrl { time } else { (time * per_second).round() / per_second }
    }

    /// The smallest round number of seconds that takes at least `pixels`.
    fn step(&self, pixels: f64) -> f64 {
        let least = self.seconds * pixels / self.width;
        let decade = 10_f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0]
            .map(|digit| digit * decade)
            .into_iter()
            .find(|step| *step >= least)
            .unwrap_or(10.0 * decade)
    }

    /// The labelled times in sight.
    pub(super) fn marks(&self) -> impl Iterator<Item = f64> + use<> {
        multiples(self.step(LEAST_LABEL_PIXELS), self.start, self.seconds)
    }

    pub(super) fn keep_for(&mut self, end: f64) {
        self.dragged_to = Some(end);
    }

    /// Shows everything unless zoomed. It keeps still up to a drag's last frame, which would otherwise chase its own
    /// end.
    fn lay_out(&mut self, ui: &Ui, rect: Rect, end: f64) {
        (self.left, self.width) =
            (f64::from(rect.min[0]) + MARGIN, (f64::from(rect.width()) - 2.0 * MARGIN).max(1.0));
        self.dragged_to = self.dragged_to.filter(|left| *left == end && end <= self.seconds);
        let dragging = ui.is_mouse_down(MouseButton::Left) || ui.is_mouse_released(MouseButton::Left);
        if self.zoomed.is_some() || self.seconds == 0.0 || !(dragging || self.dragged_to.is_some()) {
            let fitted = if end > 0.0 && end < 2.0 { end * 2.0 } else { (end * 1.1).max(LEAST_SECONDS) };
            (self.start, self.seconds) = self.zoomed.unwrap_or((0.0, fitted));
        }
    }
}

fn multiples(step: f64, start: f64, seconds: f64) -> impl Iterator<Item = f64> {
    ((start / step).ceil() as i64..=((start + seconds) / step) as i64).map(move |index| index as f64 * step)
}

/// Draws the ruler over `rect`, and lets it scrub, zoom and pan.
pub(super) fn draw(scale: &mut Scale, ui: &Ui, session: &mut Session, rect: Rect) {
    let (content, now) = (session.animator().duration(), session.clock().time());
    let beyond = if now > content.max(LEAST_SECONDS) { now } else { content };
    scale.lay_out(ui, rect, if session.clock().is_paused() { beyond } else { content });
    ui.set_cursor_screen_pos(rect.min);
    ui.invisible_button("ruler", rect.size().map(|side| side.max(1.0)));
    probe::item(ui, "timeline/ruler");
    if ui.is_item_active() {
        session.seek(scale.pointed(ui));
    } else {
        widgets::tooltip(
            ui,
            "Drag to scrub. The wheel zooms, Shift and the wheel pans, and a right click shows everything.",
        );
    }
    if ui.is_item_hovered() {
        let (io, pivot) = (ui.io(), scale.time(ui.io().mouse_pos[0]));
        let (zoom, pan) = if io.key_shift {
            (0.0, io.mouse_wheel + io.mouse_wheel_h)
        } else {
            (io.mouse_wheel, io.mouse_wheel_h)
        };
        if zoom != 0.0 || pan != 0.0 {
            let seconds = (scale.seconds * 0.8_f64.powf(zoom.into())).clamp(0.05, 2e6);
            let start =
                pivot - (pivot - scale.start) * seconds / scale.seconds - f64::from(pan) * seconds * 0.1;
            scale.zoomed = Some((start.clamp(0.0, 1e6), seconds));
        }
        if ui.is_mouse_clicked(MouseButton::Right) {
            (scale.zoomed, scale.dragged_to) = (None, None);
        }
    }

    let (step, bottom) = (scale.step(LEAST_LABEL_PIXELS), rect.max[1]);
    let tick = |time, height: f32, color| {
        paint::fill_square(ui, Rect::new([scale.x(time), bottom - height], [1.0, height]), color)
    };
    multiples(step / 5.0, scale.start, scale.seconds).for_each(|time| tick(time, 3.0, theme::LINE));
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    for time in scale.marks() {
        tick(time, 8.0, theme::DIM);
        let label = Rect { min: [scale.x(time) + 4.0, rect.min[1]], max: [rect.max[0], bottom - 3.0] };
        let text = format!("{time:.decimals$} s");
        if paint::text_width(ui, &text) < label.width() {
            paint::text(ui, label, theme::DIM, &text);
        }
    }
    let x = scale.x(session.clock().time()) + 0.5;
    if (rect.min[0]..rect.max[0]).contains(&x) {
        let head = [[-5.5, -13.0], [5.5, -13.0], [5.5, -6.0], [0.0, 0.0], [-5.5, -6.0]]
            .map(|[dx, dy]| [x + dx, bottom + dy]);
        ui.get_window_draw_list().add_polyline(head.to_vec(), theme::ACCENT).filled(true).build();
    }
}
