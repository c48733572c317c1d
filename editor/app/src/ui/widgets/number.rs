//! The number field: drag it sideways, or click it and type.

use std::cell::{Cell, RefCell};

use imgui::{InputTextCallback, InputTextCallbackHandler, Key, MouseButton, MouseCursor, StyleVar, Ui};
use longshot_session::units::{Units, evaluate};

use super::{Edited, digits, tooltip};
use crate::ui::paint::{self, Rect};
use crate::ui::{native, probe, theme};

/// The one field that the user is working in.
#[derive(Default)]
struct Focus {
    id: String,
    gesture: Gesture,
    /// The last frame that drew it.
    frame: i32,
    /// The field drawn before the current one, for Shift+Tab.
    previous: String,
}

#[derive(Default)]
enum Gesture {
    #[default]
    None,
    /// The button is down. `travel` is in steps, once the pointer has moved enough to mean a drag.
    Pressed {
        start: f64,
        travel: Option<f64>,
    },
    /// Tab was pressed: the field named by the focus starts typing, or the next one if none is named.
    Arriving,
    Typing {
        text: String,
        original: String,
        frames: u32,
    },
}

thread_local! {
    static FOCUS: RefCell<Focus> = RefCell::default();
    static UNITS: Cell<Units> = Cell::default();
}

/// Says what the fields that hold metres show.
pub(crate) fn show_lengths_in(units: Units) {
    UNITS.set(units);
}

/// Keeps Tab from ImGui's own order of fields, which knows only those that are being typed in.
struct KeepTab;
impl InputTextCallbackHandler for KeepTab {}

/// A number field, ready to be configured and shown.
#[derive(Clone, Copy)]
pub struct Number<'a> {
    id: &'a str,
    unit: &'a str,
    min: f64,
    max: f64,
    step: Option<f64>,
    whole: bool,
    mixed: bool,
    stripe: Option<theme::Color>,
}

pub fn number(id: &str) -> Number<'_> {
    let (min, max) = (f64::NEG_INFINITY, f64::INFINITY);
    Number { id, unit: "", min, max, step: None, whole: false, mixed: false, stripe: None }
}

impl<'a> Number<'a> {
    pub fn unit(self, unit: &'a str) -> Self {
        Self { unit, ..self }
    }

    /// Either end may be infinite. A short range is shown as a bar.
    pub fn range(self, min: f64, max: f64) -> Self {
        Self { min, max, ..self }
    }

    /// The change for a pixel of dragging. Without it, one is chosen to suit the range and the value.
    pub fn step(self, step: f64) -> Self {
        Self { step: Some(step), ..self }
    }

    pub fn whole(self, whole: bool) -> Self {
        Self { whole, ..self }
    }

    /// Shows that the selected things differ.
    pub(crate) fn mixed(self, mixed: bool) -> Self {
        Self { mixed, ..self }
    }

    /// Marks it with an axis's colour.
    pub(crate) fn stripe(self, color: theme::Color) -> Self {
        Self { stripe: Some(color), ..self }
    }

    /// One whose unit is `m` holds metres, and shows them in the user's units.
    pub fn show(self, ui: &Ui, value: &mut f64) -> Edited {
        let (unit, metres) = UNITS.get().base();
        if self.unit != "m" || unit == "m" {
            return self.show_as_it_is(ui, value);
        }
        // The last digit would show the rounding of the conversion.
        let tidy = |number: f64| format!("{number:.14e}").parse().unwrap_or(number);
        let [min, max] = [self.min, self.max].map(|end| end / metres);
        let mut shown = tidy(*value / metres);
        let step = self.step.map(|step| step / metres);
        let edited = Self { unit, min, max, step, ..self }.show_as_it_is(ui, &mut shown);
        if edited.changed() {
            *value = self.limited(tidy(shown * metres));
        }
        edited
    }

    fn show_as_it_is(self, ui: &Ui, value: &mut f64) -> Edited {
        FOCUS.with_borrow_mut(|focus| {
            if ui.frame_count() > focus.frame + 1 {
                focus.gesture = Gesture::None;
            }
            if matches!(focus.gesture, Gesture::Arriving) && (focus.id.is_empty() || focus.id == self.id) {
                self.take(ui, focus, self.typing(*value));
            }
            let edited = match focus.gesture {
                Gesture::Typing { .. } if focus.id == self.id => self.type_in(ui, focus, value),
                _ => self.drag(ui, focus, value),
            };
            self.id.clone_into(&mut focus.previous);
            edited
        })
    }

    fn take(&self, ui: &Ui, focus: &mut Focus, gesture: Gesture) {
        (focus.id, focus.gesture, focus.frame) = (self.id.into(), gesture, ui.frame_count());
    }

    fn typing(&self, value: f64) -> Gesture {
        let text = if self.mixed { String::new() } else { digits::in_full(value) };
        Gesture::Typing { original: text.clone(), text, frames: 0 }
    }

    fn type_in(&self, ui: &Ui, focus: &mut Focus, value: &mut f64) -> Edited {
        let Gesture::Typing { text, original, frames } = &mut focus.gesture else { return Edited::No };
        focus.frame = ui.frame_count();
        if *frames == 0 {
            ui.set_keyboard_focus_here();
        }
        *frames += 1;
        let padding = ui.push_style_var(StyleVar::FramePadding([5.0, 4.0]));
        let field = ui.input_text(format!("##{} text", self.id), text).auto_select_all(true);
        field.callback(InputTextCallback::COMPLETION, KeepTab).build();
        padding.pop();
        probe::item(ui, self.id);
        let typed = evaluate(text, self.unit);
        let understood = typed.is_some() || text.is_empty();
        paint::outline(ui, Rect::of_item(ui), if understood { theme::ACCENT } else { theme::ERROR });

        // ImGui takes two frames to hand over the keyboard.
        let arriving = *frames < 3 && !ui.is_item_deactivated();
        let tabbed = ui.is_item_active() && *frames > 2 && ui.is_key_pressed(Key::Tab);
        if ui.is_item_active() && !tabbed {
            probe::item(ui, "typing");
            return Edited::No;
        } else if arriving {
            return Edited::No;
        }
        if !understood {
            tracing::warn!("“{text}” is not a number, so the value was left as it was");
        }
        let typed = typed.filter(|_| text != original && !ui.is_key_pressed(Key::Escape));
        focus.gesture = if tabbed { Gesture::Arriving } else { Gesture::None };
        if tabbed {
            native::release_active_item(ui);
            focus.id = if ui.io().key_shift { focus.previous.clone() } else { String::new() };
        }
        typed.map(|typed| *value = self.limited(typed)).is_some().into()
    }

    fn drag(&self, ui: &Ui, focus: &mut Focus, value: &mut f64) -> Edited {
        ui.invisible_button(self.id, [ui.calc_item_width().max(1.0), theme::FIELD_HEIGHT]);
        probe::item(ui, self.id);
        // A field that is being typed in further down has yet to learn that it lost the keyboard.
        let free = !matches!(focus.gesture, Gesture::Typing { .. } | Gesture::Pressed { .. });
        if ui.is_item_active() && free {
            self.take(ui, focus, Gesture::Pressed { start: *value, travel: None });
        }
        let mut edited = Edited::No;
        if let Gesture::Pressed { start, travel } = &mut focus.gesture
            && focus.id == self.id
        {
            focus.frame = ui.frame_count();
            if ui.is_key_pressed(Key::Escape) {
                native::release_active_item(ui);
                (*value, edited) = (*start, if travel.is_some() { Edited::Cancelled } else { Edited::No });
                focus.gesture = Gesture::None;
            } else if !ui.is_item_active() {
                edited = travel.is_some().into();
                focus.gesture = if travel.is_some() { Gesture::None } else { self.typing(*value) };
            } else if ui.is_mouse_dragging_with_threshold(MouseButton::Left, 3.0)
                && ui.io().mouse_delta[0] != 0.0
            {
                let pace = if ui.io().key_shift {
                    0.1
                } else if ui.io().key_ctrl {
                    10.0
                } else {
                    1.0
                };
                let travel = travel.insert(travel.unwrap_or(0.0) + f64::from(ui.io().mouse_delta[0]) * pace);
                (*value, edited) = (self.dragged(*start, *travel), Edited::Dragging);
            }
        }
        self.paint(ui, *value);
        edited
    }

    fn bar(&self) -> Option<f64> {
        Some(self.max - self.min).filter(|span| *span > 0.0 && *span <= 200.0 && self.min >= 0.0)
    }

    /// The value after a drag of `travel` steps, with no more decimals than the drag can mean.
    fn dragged(&self, start: f64, travel: f64) -> f64 {
        let suited = match self.bar() {
            Some(span) => span / 200.0,
            None if self.unit == "°" => 0.5,
            None if start == 0.0 => 0.01,
            None => {
                10_f64.powf(start.abs().log10().floor() - 1.0).max(if self.min < 0.0 { 0.1 } else { 0.0 })
                    / 5.0
            }
        };
        let step = self.step.unwrap_or(suited).max(if self.whole { 0.1 } else { 0.0 });
        let decimals = (1.0 - step.log10().floor()).clamp(0.0, 15.0) as usize;
        let exact = start + travel * step;
        self.limited(format!("{exact:.decimals$}").parse().unwrap_or(exact))
    }

    fn limited(&self, value: f64) -> f64 {
        if self.whole { value.round() } else { value }.clamp(self.min, self.max)
    }

    fn paint(&self, ui: &Ui, value: f64) {
        let (mut rect, lit) = (Rect::of_item(ui), ui.is_item_hovered() || ui.is_item_active());
        if !ui.is_item_visible() {
            return;
        }
        paint::fill(ui, rect, theme::FIELD);
        if let Some(span) = self.bar().filter(|_| !self.mixed && value > self.min) {
            let part = ((value - self.min) / span).min(1.0) as f32;
            paint::fill(ui, { rect }.cut_left(rect.width() * part), theme::faded(theme::SELECTED, 0.65));
        }
        if lit {
            paint::outline(ui, rect, if ui.is_item_active() { theme::ACCENT } else { theme::BUTTON_HOVERED });
            ui.set_mouse_cursor(Some(MouseCursor::ResizeEW));
        }
        if let Some(color) = self.stripe {
            paint::fill_square(ui, rect.inset(1.0, 5.0).cut_left(2.0), color);
        }
        rect.cut_left(theme::PADDING);
        rect.cut_right(theme::GAP);
        if self.mixed {
            paint::text(ui, rect, theme::DIM, "Mixed");
            return;
        }
        // Feet seldom come out round, and must not be taken for metres.
        let kept = if self.unit == "ft" { paint::text_width(ui, self.unit) + theme::GAP } else { 0.0 };
        let shown = digits::to_fit(value, |text| paint::text_width(ui, text) + kept <= rect.width());
        paint::text(ui, rect, theme::TEXT, &shown);
        rect.cut_left(paint::text_width(ui, &shown) + if self.unit == "°" { 0.0 } else { theme::GAP });
        if paint::text_width(ui, self.unit) <= rect.width() {
            paint::text(ui, rect, theme::DIM, self.unit);
        }
        if lit && shown.parse() != Ok(value) {
            tooltip(ui, &format!("{} {}", digits::in_full(value), self.unit));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drag_gives_tidy_numbers_within_the_range() {
        assert_eq!(number("x").step(0.01).dragged(0.1, 20.0), 0.3);
        assert_eq!(number("x").step(0.01).dragged(1e9, 0.1), 1_000_000_000.001);
        assert_eq!(number("x").range(0.0, 1.0).dragged(0.5, 1000.0), 1.0);
        assert_eq!(number("x").range(0.0, f64::INFINITY).dragged(800.0, 10.0), 820.0);
        assert_eq!(number("x").whole(true).dragged(8.0, 14.0), 9.0);
    }
}
