//! The colour field: sRGB on screen, linear in the scene.

use imgui::{ColorEditFlags, StyleVar, Ui};

use super::{Edited, popup, tooltip};
use crate::ui::paint::{self, Rect};
use crate::ui::{native, probe, theme};

const PICKER_WIDTH: f32 = 230.0;
const PICKER_HEIGHT: f32 = 310.0;

/// A swatch that opens a picker. `linear` has three channels, or four with alpha.
pub(crate) fn color(ui: &Ui, id: &str, linear: &mut [f64], mixed: bool) -> Edited {
    // A colour brighter than white keeps its brightness, and the picker works on its hue.
    let brightness = linear.iter().take(3).fold(1.0, |most: f64, channel| most.max(*channel));
    let mut shown = [1.0; 4];
    for (index, channel) in linear.iter().enumerate().take(4) {
        shown[index] = if index < 3 { encode(channel / brightness) } else { *channel } as f32;
    }
    if ui.invisible_button(id, [ui.calc_item_width().max(1.0), theme::FIELD_HEIGHT]) {
        ui.open_popup(id);
    }
    probe::item(ui, id);
    let mut rect = Rect::of_item(ui);
    paint::fill(ui, rect, theme::FIELD);
    if ui.is_item_hovered() {
        paint::outline(ui, rect, theme::BUTTON_HOVERED);
        tooltip(ui, &format!("Linear {linear:.4?}"));
    }
    paint::fill(
        ui,
        rect.cut_left((rect.width() * 0.45).round()).inset(3.0, 3.0),
        [shown[0], shown[1], shown[2], 1.0],
    );
    let [r, g, b, _] = shown.map(|channel| (channel * 255.0).round() as u8);
    let code = if mixed { "Mixed".into() } else { format!("#{r:02X}{g:02X}{b:02X}") };
    paint::text(ui, rect.inset(theme::GAP, 0.0), theme::LABEL, &code);

    // Under the swatch where there is room, so that it can be watched.
    let (swatch, above) =
        (Rect::of_item(ui), ui.item_rect_max()[1] + PICKER_HEIGHT > ui.io().display_size[1]);
    let corner = [
        swatch.max[0].max(PICKER_WIDTH + 20.0),
        if above { swatch.min[1].max(PICKER_HEIGHT) } else { swatch.max[1] },
    ];
    native::place_next_window(ui, corner, [1.0, above.into()]);
    let mut edited = Edited::No;
    popup(ui, id, || {
        let _spacing = ui.push_style_var(StyleVar::ItemSpacing([theme::GAP; 2]));
        let mut flags =
            ColorEditFlags::NO_SIDE_PREVIEW | ColorEditFlags::NO_SMALL_PREVIEW | ColorEditFlags::NO_OPTIONS;
        flags |= if linear.len() > 3 { ColorEditFlags::ALPHA_BAR } else { ColorEditFlags::NO_ALPHA };
        ui.set_next_item_width(PICKER_WIDTH);
        if ui.color_picker4_config("##picker", &mut shown).flags(flags).build() {
            for (index, (channel, shown)) in linear.iter_mut().zip(shown.map(f64::from)).enumerate() {
                *channel = tidy(if index < 3 { decode(shown) * brightness } else { shown });
            }
            edited = Edited::Dragging;
        }
        probe::item(ui, format_args!("{id}/picker"));
        if ui.is_item_deactivated_after_edit() {
            edited = Edited::Done;
        }
    });
    edited
}

fn encode(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

fn decode(srgb: f64) -> f64 {
    if srgb <= 0.040_45 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

/// Keeps scene files readable, and is still finer than the darkest step of the picker.
fn tidy(channel: f64) -> f64 {
    (channel * 1e5).round() / 1e5
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_picked_level_is_shown_again_as_picked() {
        assert_eq!(tidy(decode(0.5)), 0.21404);
        for level in 0..=255 {
            assert_eq!((encode(tidy(decode(f64::from(level) / 255.0))) * 255.0).round(), f64::from(level));
        }
    }
}
