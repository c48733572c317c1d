//! The layout of a page of properties: sections, labelled rows, notes and tooltips.

use imgui::{ItemHoveredFlags, StyleColor, StyleVar, Ui};

use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::{fonts, native, probe, theme};

const TOOLTIP_WIDTH: f32 = 380.0;

/// Draws `label`, and leaves the cursor and the item width ready for its field.
pub fn row(ui: &Ui, label: &str, help: &str) {
    row_with_margin(ui, label, help, 0.0);
}

/// A [`row`] that leaves `margin` free on the right of its field. Gives the label's rectangle.
pub(crate) fn row_with_margin(ui: &Ui, label: &str, help: &str, margin: f32) -> Rect {
    ui.dummy([label_width(ui), theme::FIELD_HEIGHT]);
    let rect = Rect::of_item(ui);
    if paint::text(ui, rect, theme::LABEL, label) {
        tooltip(ui, format!("{label}\n{help}").trim_end());
    } else {
        tooltip(ui, help);
    }
    ui.same_line_with_spacing(0.0, theme::GAP);
    ui.set_next_item_width((ui.content_region_avail()[0] - margin).max(24.0));
    rect
}

/// A field that only shows `text`. It is known as `id/text`.
pub fn readout(ui: &Ui, id: &str, text: &str) {
    ui.dummy([ui.calc_item_width(), theme::FIELD_HEIGHT]);
    probe::item(ui, format_args!("{id}/{text}"));
    paint::text(ui, Rect::of_item(ui), theme::TEXT, text);
}

/// The room for a label that starts at the cursor.
pub(crate) fn label_width(ui: &Ui) -> f32 {
    // Measured from the window, so that indented rows keep their fields in line.
    let column = (ui.content_region_max()[0] * 0.385).clamp(70.0, 260.0).round();
    (column - ui.cursor_pos()[0]).max(16.0)
}

/// Shares the item width between `count` fields on one line.
pub(crate) fn columns(ui: &Ui, count: usize, mut field: impl FnMut(usize)) {
    let step = (ui.calc_item_width() + theme::GAP) / count as f32;
    for index in 0..count {
        if index > 0 {
            ui.same_line_with_spacing(0.0, theme::GAP);
        }
        ui.set_next_item_width(
            (step * (index + 1) as f32).round() - (step * index as f32).round() - theme::GAP,
        );
        field(index);
    }
}

/// Gives each of `count` fields the item width, one under another.
pub(crate) fn stack(ui: &Ui, count: usize, mut field: impl FnMut(usize)) {
    let width = ui.calc_item_width();
    let _group = ui.begin_group();
    for index in 0..count {
        ui.set_next_item_width(width);
        field(index);
    }
}

/// A bar that folds what follows it; true while unfolded. A button may be put over its right end.
pub fn section(ui: &Ui, id: &str, icon: Icon, title: &str) -> bool {
    ui.spacing();
    let open = {
        let _hidden = ui.push_style_color(StyleColor::Text, theme::CLEAR);
        let _colors = [
            (StyleColor::Header, theme::SECTION),
            (StyleColor::HeaderHovered, theme::BUTTON),
            (StyleColor::HeaderActive, theme::BUTTON),
        ]
        .map(|(role, color)| ui.push_style_color(role, color));
        ui.collapsing_header(
            id,
            imgui::TreeNodeFlags::DEFAULT_OPEN | imgui::TreeNodeFlags::ALLOW_ITEM_OVERLAP,
        )
    };
    probe::item(ui, id);
    let mut rect = Rect::of_item(ui);
    paint::icon(ui, rect.cut_left(22.0), theme::DIM, if open { Icon::Down } else { Icon::Right });
    paint::icon(ui, rect.cut_left(theme::TEXT_SIZE), theme::LABEL, icon);
    paint::text(ui, rect.inset(7.0, 0.0), theme::BRIGHT, title);
    open
}

/// A small title, with a rule after it.
pub(crate) fn heading(ui: &Ui, title: &str) {
    ui.dummy([ui.content_region_avail()[0], theme::FIELD_HEIGHT]);
    let mut rect = Rect::of_item(ui);
    paint::text(ui, rect, theme::TEXT, title);
    rect.cut_left(paint::text_width(ui, title) + theme::PADDING);
    paint::fill_square(ui, rect.inset(0.0, 11.0).cut_bottom(1.0), theme::LINE);
}

/// A quiet paragraph.
pub fn note(ui: &Ui, text: &str) {
    fonts::require(text);
    let _color = ui.push_style_color(StyleColor::Text, theme::DIM);
    ui.text_wrapped(text);
}

/// Says, in the middle of an empty panel, why it is empty and what to do.
pub fn placeholder(ui: &Ui, icon: Icon, lines: &[&str]) {
    let [width, height] = ui.content_region_avail();
    let needed = 34.0 + 20.0 * lines.len() as f32;
    ui.dummy([width, ((height - needed) * 0.4 - theme::PADDING).clamp(0.0, 90.0)]);
    ui.dummy([width, 26.0]);
    let large = fonts::title(ui);
    paint::icon(ui, Rect::of_item(ui), theme::DIM, icon);
    drop(large);
    for (index, line) in lines.iter().enumerate() {
        ui.dummy([width, theme::TEXT_SIZE]);
        paint::text_centred(ui, Rect::of_item(ui), if index == 0 { theme::LABEL } else { theme::DIM }, line);
    }
}

/// Gives the last widget a tooltip, unless `help` is empty.
pub fn tooltip(ui: &Ui, help: &str) {
    if !help.is_empty() && hovered_a_while(ui) {
        fonts::require(help);
        show_tooltip(ui, || ui.text_colored(theme::TEXT, help));
    }
}

pub(super) fn hovered_a_while(ui: &Ui) -> bool {
    ui.is_item_hovered_with_flags(ItemHoveredFlags::ALLOW_WHEN_DISABLED) && crate::ui::pointer::is_resting()
}

pub(super) fn show_tooltip(ui: &Ui, contents: impl FnOnce()) {
    let _style =
        [StyleVar::WindowPadding([10.0, 7.0]), StyleVar::Alpha(1.0), StyleVar::ItemSpacing([4.0; 2])]
            .map(|var| ui.push_style_var(var));
    let (item, screen) = (Rect::of_item(ui), ui.io().display_size);
    // Beside a menu and under or over anything else, so that it hides nothing that the pointer is heading for.
    if native::any_popup_open(ui) && item.max[0] + TOOLTIP_WIDTH < screen[0] && ui.window_size()[0] < 500.0 {
        native::place_next_window(ui, [item.max[0] + theme::PADDING, item.min[1]], [0.0; 2]);
    } else {
        let left = item.min[0].max(ui.io().mouse_pos[0] - TOOLTIP_WIDTH / 2.0);
        let (leftward, upward) = (left + TOOLTIP_WIDTH > screen[0], item.max[1] > screen[1] * 0.75);
        let x = if leftward { item.max[0].max(screen[0].min(left + TOOLTIP_WIDTH / 2.0)) } else { left };
        let y = if upward { item.min[1] - theme::GAP } else { item.max[1] + theme::GAP };
        native::place_next_window(ui, [x, y], [leftward.into(), upward.into()]);
    }
    ui.tooltip(|| {
        let _wrap = ui.push_text_wrap_pos_with_pos(TOOLTIP_WIDTH - 20.0);
        contents();
    });
}

/// A dialog's title and its close button. False when that is clicked.
pub(crate) fn dialog_heading(ui: &Ui, title: &str) -> bool {
    ui.dummy([ui.content_region_avail()[0] - theme::FIELD_HEIGHT, 30.0]);
    let large = fonts::title(ui);
    paint::text(
        ui,
        Rect::new(ui.item_rect_min(), [ui.item_rect_size()[0], theme::FIELD_HEIGHT]),
        theme::BRIGHT,
        title,
    );
    drop(large);
    ui.same_line_with_spacing(0.0, 0.0);
    !super::icon_button(ui, "dialog/close", Icon::Close, "")
}
