//! A scrolling list of equal rows that draws only those in sight.
//!
//! It keeps its own position in binary64: ImGui's is an `f32`, which cannot name every pixel of a million rows.

use std::fmt::Display;

use imgui::{MouseButton, StyleColor, StyleVar, Ui};

use crate::ui::paint::{self, Rect};
use crate::ui::{probe, theme};

const ROW: f64 = theme::ROW_HEIGHT as f64;
const MARGIN: f64 = 3.0;
const BAR_WIDTH: f32 = 11.0;
const SHORTEST_THUMB: f64 = 24.0;

/// How far a list is scrolled.
#[derive(Default)]
pub(crate) struct List {
    offset: f64,
    /// The greatest offset, as of the last frame.
    end: f64,
    reveal: Option<usize>,
    /// Where the scroll bar's thumb was taken hold of.
    grip: f64,
}

impl List {
    /// Scrolls no further than it takes to show this row.
    pub(crate) fn reveal(&mut self, row: usize) {
        self.reveal = Some(row);
    }

    pub(crate) fn scroll_by(&mut self, rows: f64) {
        self.offset += rows * ROW;
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.offset >= self.end
    }

    /// Calls `row` with the index and rectangle of each visible row, with the cursor there.
    ///
    /// A `height` of zero takes the rest of the window, and a negative one leaves that much.
    pub(crate) fn show(
        &mut self,
        ui: &Ui,
        id: &str,
        height: f32,
        count: usize,
        mut row: impl FnMut(usize, Rect),
    ) {
        let background = ui.push_style_color(StyleColor::ChildBg, theme::FIELD);
        let child = ui.child_window(id).size([0.0, height]).scroll_bar(false).scrollable(false).begin();
        background.pop();
        let Some(_child) = child else { return };
        let mut area = Rect::new(ui.window_pos(), ui.window_size());
        probe::area(ui, id, area);
        let visible = f64::from(area.height()) - 2.0 * MARGIN;
        self.end = (count as f64 * ROW - visible).max(0.0);
        if ui.is_window_hovered_with_flags(imgui::WindowHoveredFlags::ALLOW_WHEN_BLOCKED_BY_ACTIVE_ITEM) {
            self.scroll_by(-3.0 * f64::from(ui.io().mouse_wheel));
        }
        if let Some(top) = self.reveal.take().map(|row| row as f64 * ROW) {
            self.offset = self.offset.max(top + ROW - visible).min(top);
        }
        self.offset = self.offset.clamp(0.0, self.end);
        if self.end > 0.0 {
            self.scroll_bar(ui, area.cut_right(BAR_WIDTH).inset(0.0, 2.0), visible);
        }

        let _spacing = ui.push_style_var(StyleVar::ItemSpacing([0.0; 2]));
        let first = ((self.offset - MARGIN) / ROW) as usize;
        for index in first..count.min(first + (visible / ROW) as usize + 3) {
            let top = area.min[1] + (index as f64 * ROW + MARGIN - self.offset).round() as f32;
            let rect =
                Rect::new([area.min[0], top], [area.width(), theme::ROW_HEIGHT]).inset(MARGIN as f32, 0.0);
            ui.set_cursor_screen_pos(rect.min);
            let _id = ui.push_id_usize(index);
            row(index, rect);
        }
        // Rows that hang over the edge must not make ImGui scroll the window itself.
        ui.set_scroll_y(0.0);
    }

    fn scroll_bar(&mut self, ui: &Ui, track: Rect, visible: f64) {
        ui.set_cursor_screen_pos(track.min);
        ui.invisible_button("scroll bar", track.size().map(|side| side.max(1.0)));
        let length = f64::from(track.height());
        let thumb = (length * visible / (visible + self.end)).max(SHORTEST_THUMB);
        let travel = (length - thumb).max(1.0);
        let pointer = f64::from(ui.io().mouse_pos[1] - track.min[1]);
        if ui.is_item_activated() {
            let within = pointer - self.offset / self.end * travel;
            self.grip = if (0.0..thumb).contains(&within) { within } else { thumb / 2.0 };
        }
        if ui.is_item_active() && ui.is_mouse_down(MouseButton::Left) {
            self.offset = ((pointer - self.grip) / travel).clamp(0.0, 1.0) * self.end;
        }
        let top = track.min[1] + (self.offset / self.end * travel) as f32;
        let color =
            if ui.is_item_hovered() || ui.is_item_active() { theme::DIM } else { theme::BUTTON_HOVERED };
        paint::fill(ui, Rect::new([track.min[0] + 2.0, top], [BAR_WIDTH - 5.0, thumb as f32]), color);
    }
}

/// The clickable background of a row. True when clicked.
pub(crate) fn list_row(ui: &Ui, id: impl Display, rect: Rect, selected: bool) -> bool {
    let clicked = ui.invisible_button("row", rect.size().map(|side| side.max(1.0)));
    probe::item(ui, id);
    if selected {
        paint::fill(ui, rect, theme::SELECTED);
    } else if ui.is_item_hovered() {
        paint::fill(ui, rect, theme::HOVER);
    }
    clicked
}
