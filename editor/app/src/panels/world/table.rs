//! What the panel's tables share.

use imgui::Ui;

use crate::ui::paint::{self, Rect};
use crate::ui::{probe, theme, widgets};

/// Room on the right of every table for the list's scroll bar, so that titles and cells line up with or without it.
const BAR: f32 = 14.0;

/// A column's title, its share of the width, and whether it holds numbers.
pub(super) type Column<'a> = (&'a str, f32, bool);

pub(super) struct Table<'a> {
    columns: &'a [Column<'a>],
    left: f32,
    width: f32,
}

impl<'a> Table<'a> {
    /// Draws the titles, which have the ids `id:title`.
    pub(super) fn begin(ui: &Ui, id: &str, columns: &'a [Column<'a>]) -> Self {
        let rect =
            Rect::new(ui.cursor_screen_pos(), [ui.content_region_avail()[0], theme::ROW_HEIGHT - theme::GAP]);
        let table = Self { columns, left: rect.min[0], width: rect.width() - BAR };
        for (index, (title, ..)) in columns.iter().enumerate() {
            table.text(ui, rect, index, theme::LABEL, title);
            probe::area(ui, format_args!("{id}:{title}"), table.cell(rect, index));
        }
        ui.dummy(rect.size());
        table
    }

    pub(super) fn cell(&self, row: Rect, column: usize) -> Rect {
        let share = |count: usize| self.columns[..count].iter().map(|column| column.1).sum::<f32>();
        let edge = |count| (self.left + self.width * share(count) / share(self.columns.len())).round();
        Rect::new([edge(column), row.min[1]], [edge(column + 1) - edge(column), row.height()])
    }

    pub(super) fn text(&self, ui: &Ui, row: Rect, column: usize, color: theme::Color, text: &str) {
        let rect = self.cell(row, column).inset(theme::PADDING, 0.0);
        let draw = if self.columns[column].2 { paint::text_right } else { paint::text };
        draw(ui, rect, color, text);
    }
}

/// Fills the rest of the line with a remark, which has the id `id/text`.
pub(super) fn remark(ui: &Ui, id: &str, color: theme::Color, text: &str) {
    let rect = Rect::new(ui.cursor_screen_pos(), [ui.content_region_avail()[0], theme::FIELD_HEIGHT]);
    paint::text(ui, rect, color, text);
    ui.dummy(rect.size());
    probe::item(ui, format_args!("{id}/{text}"));
    widgets::tooltip(ui, if paint::text_width(ui, text) > rect.width() { text } else { "" });
}

/// `1 entity` or `2,000 entities`.
pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", widgets::thousands(count), if count == 1 { one } else { many })
}
