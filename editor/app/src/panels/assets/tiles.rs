//! A grid of pictures with captions.

use imgui::{TextureId, Ui};

use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::{probe, theme};

const LEAST_TILE: f32 = 64.0;
const CAPTION: f32 = 22.0;

/// Lays out `count` buttons, and calls `draw` right after each that is in sight, or is being dragged.
pub(super) fn grid(ui: &Ui, id: &str, count: usize, mut draw: impl FnMut(usize)) {
    let (_id, room) = (ui.push_id(id), ui.content_region_avail()[0] + theme::GAP);
    let columns = ((room / (LEAST_TILE + theme::GAP)) as usize).max(1);
    let side = ((room / columns as f32).floor() - theme::GAP).max(8.0);
    for index in 0..count {
        if index % columns > 0 {
            ui.same_line_with_spacing(0.0, theme::GAP);
        }
        let _id = ui.push_id_usize(index);
        ui.invisible_button("tile", [side, side + CAPTION]);
        if ui.is_item_visible() || ui.is_item_active() {
            draw(index);
        }
    }
}

/// Paints the last button of a grid. `icon` stands in for the `picture`.
pub(super) fn paint(ui: &Ui, id: &str, name: &str, picture: Option<TextureId>, icon: Icon) {
    let mut area = Rect::of_item(ui);
    let (caption, is_faulty) = (area.cut_bottom(CAPTION), icon == Icon::Warning);
    probe::item(ui, format_args!("{id}/{name}"));
    paint::fill(ui, area, theme::FIELD);
    match picture {
        Some(texture) => {
            ui.get_window_draw_list().add_image_rounded(texture, area.min, area.max, theme::ROUNDING).build();
            probe::area(ui, format_args!("{id}:thumbnail/{name}"), area);
        }
        None if is_faulty => paint::icon(ui, area, theme::WARNING, icon),
        None => paint::icon(ui, area, if icon == Icon::Folder { theme::ACCENT } else { theme::DIM }, icon),
    }
    if ui.is_item_hovered() {
        paint::outline(ui, area, theme::ACCENT);
    }
    paint::text_centred(ui, caption, if is_faulty { theme::WARNING } else { theme::LABEL }, name);
}
