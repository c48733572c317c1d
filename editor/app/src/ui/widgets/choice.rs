//! Ways to choose one of several: drop-down lists, rows of chips, and menus.

use std::fmt::Display;

use imgui::{ComboBoxFlags, Key, StyleVar, Ui};

use super::{Button, form};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::{fonts, probe, theme};

/// A field that shows `current`, and opens a list that `items` fills.
pub(crate) fn dropdown(ui: &Ui, id: &str, current: &str, items: impl FnOnce()) {
    let mut rect = Rect::new(ui.cursor_screen_pos(), [ui.calc_item_width(), theme::FIELD_HEIGHT]);
    let flags = ComboBoxFlags::NO_ARROW_BUTTON | ComboBoxFlags::HEIGHT_LARGE;
    let padding = ui.push_style_var(StyleVar::WindowPadding([theme::PADDING; 2]));
    let list = ui.begin_combo_with_flags(format!("##{id}"), "", flags);
    padding.pop();
    if let Some(_list) = list {
        fill_popup(ui, items);
    }
    probe::area(ui, id, rect);
    paint::icon(ui, rect.cut_right(22.0), theme::DIM, Icon::Down);
    rect.cut_left(theme::PADDING);
    paint::text(ui, rect, theme::TEXT, current);
}

/// A drop-down list of `options`, whose entries have the ids `id/option`. Gives the index of the one chosen.
pub fn choice(ui: &Ui, id: &str, current: &str, options: &[impl AsRef<str>]) -> Option<usize> {
    let mut chosen = None;
    dropdown(ui, id, current, || {
        for (index, option) in options.iter().map(AsRef::as_ref).enumerate() {
            let _id = ui.push_id_usize(index);
            fonts::require(option);
            if ui.selectable_config(option).selected(option == current).build() {
                chosen = Some(index);
            }
            probe::item(ui, format_args!("{id}/{option}"));
        }
    });
    chosen
}

/// All `options` as buttons, in as many equal columns as fit. Gives the index of the one clicked.
pub(crate) fn chips(ui: &Ui, id: &str, current: Option<usize>, options: &[&str]) -> Option<usize> {
    let room = ui.content_region_avail()[0] + theme::GAP;
    let widest =
        options.iter().map(|option| paint::text_width(ui, option)).fold(0.0, f32::max) + 2.0 * theme::GAP;
    let fitting = ((room / (widest + theme::GAP)) as usize).max(1);
    let per_line = options.len().div_ceil(options.len().div_ceil(fitting).max(1));
    let mut chosen = None;
    for (index, option) in options.iter().enumerate() {
        if index % per_line > 0 {
            ui.same_line_with_spacing(0.0, theme::GAP);
        }
        let id = format!("{id}/{option}");
        let chip = Button::new(&id, option).width((room / per_line as f32).floor() - theme::GAP);
        chosen = chip.on(current == Some(index)).show(ui).then_some(index).or(chosen);
    }
    chosen
}

/// The menu that `Ui::open_popup(id)` opens.
pub(crate) fn popup(ui: &Ui, id: &str, items: impl FnOnce()) {
    let padding = ui.push_style_var(StyleVar::WindowPadding([10.0, theme::PADDING]));
    if let Some(_popup) = ui.begin_popup(id) {
        fill_popup(ui, items);
    }
    padding.pop();
}

fn fill_popup(ui: &Ui, items: impl FnOnce()) {
    let _spacing = ui.push_style_var(StyleVar::ItemSpacing([12.0, theme::PADDING]));
    items();
    if ui.is_key_pressed(Key::Escape) {
        ui.close_current_popup();
    }
}

pub(crate) fn menu_item(ui: &Ui, id: impl Display, label: &str, help: &str) -> bool {
    fonts::require(label);
    let clicked = ui.menu_item(label);
    probe::item(ui, id);
    form::tooltip(ui, help);
    clicked
}
