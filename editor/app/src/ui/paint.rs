//! Rectangles, and the few shapes and texts that the widgets are drawn from.

use std::borrow::Cow;

use imgui::Ui;

use super::icon::Icon;
use super::theme::{self, Color};
use super::{fonts, native};

/// In logical pixels from the window's top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub(crate) min: [f32; 2],
    pub(crate) max: [f32; 2],
}

impl Rect {
    pub(crate) fn new(min: [f32; 2], size: [f32; 2]) -> Self {
        Self { min, max: [min[0] + size[0], min[1] + size[1]] }
    }

    /// Of the widget drawn last.
    pub(crate) fn of_item(ui: &Ui) -> Self {
        Self { min: ui.item_rect_min(), max: ui.item_rect_max() }
    }

    pub(crate) fn width(self) -> f32 {
        self.max[0] - self.min[0]
    }

    pub(crate) fn height(self) -> f32 {
        self.max[1] - self.min[1]
    }

    pub(crate) fn size(self) -> [f32; 2] {
        [self.width(), self.height()]
    }

    pub(crate) fn inset(self, x: f32, y: f32) -> Self {
        Self { min: [self.min[0] + x, self.min[1] + y], max: [self.max[0] - x, self.max[1] - y] }
    }

    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let min = [0, 1].map(|axis| self.min[axis].max(other.min[axis]));
        let max = [0, 1].map(|axis| self.max[axis].min(other.max[axis]));
        (min[0] < max[0] && min[1] < max[1]).then_some(Self { min, max })
    }

    pub(crate) fn contains(self, point: [f32; 2]) -> bool {
        (0..2).all(|axis| (self.min[axis]..self.max[axis]).contains(&point[axis]))
    }

    /// Takes a strip off the left side, and returns it.
    pub(crate) fn cut_left(&mut self, width: f32) -> Self {
        let strip = Self::new(self.min, [width, self.height()]);
        self.min[0] += width;
        strip
    }

    /// Takes a strip off the right side, and returns it.
    pub(crate) fn cut_right(&mut self, width: f32) -> Self {
        self.max[0] -= width;
        Self::new([self.max[0], self.min[1]], [width, self.height()])
    }

    /// Takes a strip off the bottom, and returns it.
    pub(crate) fn cut_bottom(&mut self, height: f32) -> Self {
        self.max[1] -= height;
        Self::new([self.min[0], self.max[1]], [self.width(), height])
    }
}

pub(crate) fn fill(ui: &Ui, rect: Rect, color: Color) {
    native::rectangle(ui, rect, color, theme::ROUNDING, None);
}

pub(crate) fn fill_square(ui: &Ui, rect: Rect, color: Color) {
    native::rectangle(ui, rect, color, 0.0, None);
}

pub(crate) fn outline(ui: &Ui, rect: Rect, color: Color) {
    native::rectangle(ui, rect, color, theme::ROUNDING, Some(1.0));
}

pub(crate) fn text_width(ui: &Ui, text: &str) -> f32 {
    ui.calc_text_size(text)[0]
}

/// One line from the left of `rect`. True if it had to be cut short.
pub(crate) fn text(ui: &Ui, rect: Rect, color: Color, text: &str) -> bool {
    aligned(ui, rect, 0.0, color, text)
}

pub(crate) fn text_centred(ui: &Ui, rect: Rect, color: Color, text: &str) -> bool {
    aligned(ui, rect, 0.5, color, text)
}

pub(crate) fn text_right(ui: &Ui, rect: Rect, color: Color, text: &str) -> bool {
    aligned(ui, rect, 1.0, color, text)
}

/// In the middle of `rect`.
pub(crate) fn icon(ui: &Ui, rect: Rect, color: Color, icon: Icon) {
    let side = ui.current_font_size();
    let at = [0, 1].map(|axis| ((rect.min[axis] + rect.max[axis] - side) / 2.0).round());
    native::text(ui, at, color, icon.glyph().encode_utf8(&mut [0; 4]));
}

fn aligned(ui: &Ui, rect: Rect, align: f32, color: Color, text: &str) -> bool {
    let shown = shortened(text, rect.width(), |text| text_width(ui, text));
    fonts::require(&shown);
    let spare = [rect.width() - text_width(ui, &shown), rect.height() - ui.current_font_size()];
    native::text(ui, [rect.min[0] + spare[0] * align, rect.min[1] + spare[1] / 2.0], color, &shown);
    shown.len() != text.len()
}

/// As much of the first line as fits, with an ellipsis for the rest.
fn shortened(text: &str, room: f32, measure: impl Fn(&str) -> f32) -> Cow<'_, str> {
    const LONGEST: usize = 1000;
    let line = text[..text.floor_char_boundary(LONGEST)].lines().next().unwrap_or_default();
    if line.len() == text.len() && measure(line) <= room + 0.5 {
        return text.into();
    }
    let room = room - measure("…");
    let ends: Vec<_> = line.char_indices().map(|(start, c)| start + c.len_utf8()).collect();
    match ends[..ends.partition_point(|end| measure(&line[..*end]) <= room)].last() {
        Some(end) => format!("{}…", line[..*end].trim_end()).into(),
        None => "".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters_and_at_the_first_line() {
        let cut = |text, room| shortened(text, room, |text| text.chars().count() as f32);
        assert_eq!(cut("Лампа", 5.0), "Лампа");
        assert_eq!(cut("Лампа", 4.0), "Лам…");
        assert_eq!(cut("one\ntwo", 40.0), "one…");
        assert_eq!(cut("wide", 0.0), "");
    }
}
