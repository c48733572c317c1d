//! The one dark theme: its colours, in sRGB, and its measures, in logical pixels.

use imgui::{Direction, Style, StyleColor};

pub(crate) type Color = [f32; 4];

const fn rgb(hex: u32) -> Color {
    let [_, r, g, b] = hex.to_be_bytes();
    [r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, 1.0]
}

pub(crate) const fn faded([r, g, b, a]: Color, opacity: f32) -> Color {
    [r, g, b, a * opacity]
}

/// Behind the menus, the toolbar, the tabs and the status bar.
pub(crate) const CHROME: Color = rgb(0x14161a);
/// Takes the place of [`CHROME`] while edits last only until Stop.
pub(crate) const PLAY_CHROME: Color = rgb(0x3a2a12);
pub(crate) const PANEL: Color = rgb(0x22252b);
pub(crate) const POPUP: Color = rgb(0x282c33);
/// Behind a list, and behind anything that takes a value.
pub(crate) const FIELD: Color = rgb(0x181a1f);
pub(crate) const FIELD_HOVERED: Color = rgb(0x121317);
pub(crate) const SECTION: Color = rgb(0x2d3139);
pub(crate) const BUTTON: Color = rgb(0x373c46);
pub(crate) const BUTTON_HOVERED: Color = rgb(0x444a56);
pub(crate) const LINE: Color = rgb(0x3a3f49);
pub(crate) const HOVER: Color = faded(BRIGHT, 0.07);
pub(crate) const CLEAR: Color = [0.0; 4];

pub(crate) const BRIGHT: Color = rgb(0xffffff);
pub(crate) const TEXT: Color = rgb(0xdfe2e8);
pub(crate) const LABEL: Color = rgb(0xb0b6c1);
pub(crate) const DIM: Color = rgb(0x858c99);

pub(crate) const ACCENT: Color = rgb(0x62a8ff);
pub(crate) const PRIMARY: Color = rgb(0x2f6fce);
pub(crate) const SELECTED: Color = rgb(0x2b4c7c);
pub(crate) const WARNING: Color = rgb(0xf0b650);
pub(crate) const ERROR: Color = rgb(0xff7670);
pub(crate) const GOOD: Color = rgb(0x78d08c);
pub(crate) const VIOLET: Color = rgb(0xbf9cff);
/// X, Y, Z and W.
pub(crate) const AXES: [Color; 4] = [rgb(0xf0626a), rgb(0x8ccf55), rgb(0x5a9cf8), DIM];

pub(crate) const TEXT_SIZE: f32 = 16.0;
pub(crate) const TITLE_SIZE: f32 = 22.0;
/// The height of a field or a button.
pub(crate) const FIELD_HEIGHT: f32 = 24.0;
/// The height of a line in a list.
pub(crate) const ROW_HEIGHT: f32 = 22.0;
pub(crate) const ROUNDING: f32 = 4.0;
pub(crate) const GAP: f32 = 4.0;
pub(crate) const PADDING: f32 = 8.0;

pub(crate) fn apply(style: &mut Style) {
    style.window_padding = [PADDING, PADDING];
    style.frame_padding = [PADDING, (FIELD_HEIGHT - TEXT_SIZE) / 2.0];
    style.item_spacing = [6.0, GAP];
    style.item_inner_spacing = [GAP, GAP];
    style.cell_padding = [6.0, 3.0];
    style.indent_spacing = 12.0;
    style.scrollbar_size = 11.0;
    style.grab_min_size = 18.0;
    style.window_min_size = [120.0, 60.0];
    style.window_border_size = 0.0;
    style.popup_border_size = 1.0;
    style.window_rounding = 6.0;
    style.popup_rounding = 6.0;
    style.scrollbar_rounding = 6.0;
    style.child_rounding = ROUNDING;
    style.frame_rounding = ROUNDING;
    style.grab_rounding = ROUNDING;
    style.tab_rounding = ROUNDING;
    style.disabled_alpha = 0.45;
    style.window_menu_button_position = Direction::None;

    use StyleColor::*;
    let colors: &[(Color, &[StyleColor])] = &[
        (TEXT, &[Text]),
        (DIM, &[TextDisabled, ScrollbarGrabActive]),
        (PANEL, &[WindowBg, TabActive, TabUnfocusedActive]),
        (POPUP, &[PopupBg]),
        (CHROME, &[TitleBg, TitleBgActive, TitleBgCollapsed, MenuBarBg, DockingEmptyBg]),
        (CLEAR, &[ChildBg, BorderShadow, ScrollbarBg, Tab, TabUnfocused, ResizeGrip, TableRowBg]),
        (LINE, &[Border, Separator, TableBorderStrong, TableBorderLight]),
        (FIELD, &[FrameBg]),
        (FIELD_HOVERED, &[FrameBgHovered, FrameBgActive]),
        (SECTION, &[TabHovered, TableHeaderBg]),
        (BUTTON, &[Button, ScrollbarGrab]),
        (BUTTON_HOVERED, &[ButtonHovered, ScrollbarGrabHovered, ResizeGripHovered]),
        (SELECTED, &[Header, HeaderHovered, TextSelectedBg, ButtonActive]),
        (PRIMARY, &[HeaderActive, SliderGrab, SeparatorHovered, PlotHistogram]),
        (ACCENT, &[CheckMark, SliderGrabActive, SeparatorActive, ResizeGripActive, DragDropTarget]),
        (ACCENT, &[PlotLines, PlotHistogramHovered, NavHighlight]),
        (faded(ACCENT, 0.45), &[DockingPreview]),
        (faded(BRIGHT, 0.025), &[TableRowBgAlt]),
        ([0.0, 0.0, 0.0, 0.45], &[ModalWindowDimBg]),
    ];
    for (color, roles) in colors {
        roles.iter().for_each(|role| style[*role] = *color);
    }
}
