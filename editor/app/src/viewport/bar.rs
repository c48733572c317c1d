//! The strip over a viewport's top left corner: its view menu, and the options of the current tool.

use imgui::{StyleColor, StyleVar, Ui, WindowFlags};
use longshot_session::camera::navigation::{PROFILE, PROFILES};
use longshot_session::tools::{self, Tool};
use longshot_session::{Rect, Session, Setting, ViewportId};

use crate::menus;
use crate::ui::icon::Icon;
use crate::ui::theme;
use crate::ui::widgets::{self, Button};

const MARGIN: f32 = 8.0;
const PADDING: f32 = 3.0;
const STEP_WIDTH: f32 = 76.0;
const FIELD_WIDTH: f32 = 130.0;
/// Kept free for the axis widget.
const CORNER: f32 = 110.0;
/// More would cover a tiny viewport.
const MOST_ROWS: usize = 3;

enum Item {
    ViewMenu(String),
    /// A command's id, and how its button looks.
    Switch(&'static str, &'static str, Option<Icon>),
    Step(&'static Setting<f64>),
    /// Where the section is, along the axis that it faces most.
    Section,
}

impl Item {
    fn button<'a>(&'a self, id: &'a str) -> Option<Button<'a>> {
        match self {
            Item::ViewMenu(label) => Some(Button::new(id, label).flat()),
            Item::Switch(_, label, Some(icon)) => Some(Button::new(id, label).icon(*icon).flat()),
            Item::Switch(_, label, None) => Some(Button::new(id, label).flat()),
            Item::Step(_) | Item::Section => None,
        }
    }

    fn width(&self, ui: &Ui) -> f32 {
        self.button("").map_or(STEP_WIDTH, |button| button.outer_width(ui)) + PADDING
    }
}

fn items(session: &Session, id: ViewportId) -> Vec<Item> {
    let Some(viewport) = session.viewports.get(id) else { return Vec::new() };
    let mut items = vec![Item::ViewMenu(format!("{} {}", viewport.camera.name(), Icon::Down))];
    if viewport.camera.ridden().is_some() {
        items.push(Item::Switch("ride", "Riding", Some(Icon::Link)));
    }
    if session.commands.get("isolate").is_some_and(|isolate| isolate.is_checked(session) == Some(true)) {
        items.push(Item::Switch("isolate", "Isolated", Some(Icon::Eye)));
    }
    if viewport.camera.is_walking() {
        items.push(Item::Switch("walk", "Walking", Some(Icon::Character)));
    } else if viewport.section.is_some() {
        items.extend([Item::Switch("section", "Section", None), Item::Section]);
    }
    let offers = session.tool_offers();
    items.extend(offers.commands.iter().map(|(id, label)| Item::Switch(id, label, None)));
    items.extend(offers.settings.iter().map(Item::Step));
    let tool = session.tools.current;
    let step = match tool {
        Tool::Select => return items,
        Tool::Move => &tools::GRID_STEP,
        Tool::Rotate => &tools::ANGLE_STEP,
        Tool::Scale => &tools::SCALE_STEP,
    };
    items.extend((tool != Tool::Scale).then_some(Item::Switch("toggle_local_axes", "Local", None)));
    items.extend([Item::Switch("toggle_snap", "Snap", Some(Icon::Magnet)), Item::Step(step)]);
    items.push(match tool {
        Tool::Move => Item::Switch("toggle_surface_snap", "Surface", None),
        _ => Item::Switch("toggle_about_centre", "Centre", None),
    });
    items.extend((tool == Tool::Move).then_some(Item::Switch("toggle_geometry_snap", "Geometry", None)));
    items
}

/// The items, as many to a row as fit in `room`, and the width of the widest row.
fn rows(ui: &Ui, items: Vec<Item>, room: f32) -> (Vec<Vec<Item>>, f32) {
    let (mut rows, mut width, mut widest) = (Vec::<Vec<Item>>::new(), PADDING, PADDING);
    for item in items {
        let own = item.width(ui);
        match rows.last_mut().filter(|_| width + own <= room) {
            Some(row) => row.push(item),
            None => {
                rows.push(vec![item]);
                width = PADDING;
            }
        }
        width += own;
        widest = widest.max(width);
    }
    (rows, widest)
}

pub(super) fn show(ui: &Ui, session: &mut Session, id: ViewportId, rect: Rect) {
    let (mut rows, width) = rows(ui, items(session, id), rect.size.x as f32 - CORNER);
    rows.truncate(MOST_ROWS);
    let height = PADDING + rows.len() as f32 * (theme::FIELD_HEIGHT + PADDING);
    // A child window, so that it lies over the overlays that are added later.
    ui.set_cursor_screen_pos(super::to_ui(rect.origin + f64::from(MARGIN)));
    let background = ui.push_style_color(StyleColor::ChildBg, theme::faded(theme::CHROME, 0.82));
    let padding = ui.push_style_var(StyleVar::WindowPadding([PADDING; 2]));
    let flags = WindowFlags::NO_SCROLLBAR
        | WindowFlags::NO_SCROLL_WITH_MOUSE
        | WindowFlags::ALWAYS_USE_WINDOW_PADDING;
    let bar = ui.child_window("bar").size([width, height]).flags(flags).begin();
    drop((padding, background));
    let Some(_bar) = bar else { return };
    if ui.is_window_focused_with_flags(imgui::WindowFocusedFlags::CHILD_WINDOWS) {
        session.viewports.activate(id);
    }
    for (index, row) in rows.iter().enumerate() {
        ui.set_cursor_pos([PADDING, PADDING + index as f32 * (theme::FIELD_HEIGHT + PADDING)]);
        for (column, item) in row.iter().enumerate() {
            if column > 0 {
                ui.same_line_with_spacing(0.0, PADDING);
            }
            show_item(ui, session, id, item);
        }
    }
}

fn show_item(ui: &Ui, session: &mut Session, id: ViewportId, item: &Item) {
    let name = match item {
        Item::ViewMenu(_) => "menu",
        Item::Switch(name, ..) => name,
        Item::Step(setting) => setting.key,
        Item::Section => "section_place",
    };
    let widget_id = format!("viewport{}/{name}", id.0);
    match (item, item.button(&widget_id)) {
        (Item::ViewMenu(_), Some(button)) => {
            if button.show(ui) {
                ui.open_popup("view");
            }
            super::window::place_next(
                ui,
                [ui.item_rect_min()[0] - PADDING, ui.item_rect_max()[1] + 2.0 * PADDING],
            );
            widgets::popup(ui, "view", || view_menu(ui, session, id));
        }
        (_, Some(button)) => widgets::command_button(ui, session, name, button),
        (Item::ViewMenu(_) | Item::Switch(..), None) => {}
        (Item::Section, None) => {
            let Some(section) = session.viewports.get_mut(id).and_then(|own| own.section.as_mut()) else {
                return;
            };
            let place = &mut section.point[section.normal.abs().max_position()];
            ui.set_next_item_width(STEP_WIDTH);
            widgets::number(&widget_id).unit("m").range(-1e15, 1e15).step(0.01).show(ui, place);
            widgets::tooltip(ui, "Where the section is. Drag it, or use Page Up and Page Down.");
        }
        (&Item::Step(&setting), None) => {
            let (unit, label, mut step) = (setting.unit, setting.label, session.settings.number(setting));
            ui.set_next_item_width(STEP_WIDTH);
            if widgets::number(&widget_id)
                .unit(unit)
                .range(0.0, f64::MAX)
                .step(step * 0.02)
                .show(ui, &mut step)
                .changed()
            {
                let result = session.settings.set(setting, step);
                session.report(result.map_err(Into::into));
            }
            widgets::tooltip(ui, label);
        }
    }
}

fn view_menu(ui: &Ui, session: &mut Session, id: ViewportId) {
    session.viewports.activate(id);
    menus::submenu(ui, session, "View/Direction");
    for group in [
        &["focus", "frame_all", "reset_view", "ride", "walk"][..],
        &["section", "show_grid", "show_helpers", "show_labels"],
    ] {
        ui.separator();
        group.iter().for_each(|command| menus::command_item(ui, session, command));
    }
    ui.separator();
    let label = |text: &str| {
        ui.align_text_to_frame_padding();
        ui.text(text);
        ui.same_line_with_pos(FIELD_WIDTH);
        ui.set_next_item_width(FIELD_WIDTH);
    };
    let camera = &mut session.viewports.active_mut().camera;
    let (mut fov, mut speed) = (camera.fov(), camera.speed());
    label("Field of view");
    if widgets::number("view/fov").unit("°").range(1.0, 170.0).step(0.25).show(ui, &mut fov).changed() {
        camera.set_fov(fov);
    }
    let lens = longshot_scene::timeline::CameraLens::default();
    let mut millimetres = (lens.focal_length(camera.fov()) * 10.0).round() / 10.0;
    label("Focal length");
    if widgets::number("view/focal_length")
        .unit("mm")
        .range(1.0, 1400.0)
        .step(0.25)
        .show(ui, &mut millimetres)
        .changed()
    {
        camera.set_fov(lens.fov(millimetres));
    }
    widgets::tooltip(ui, "On a full-frame sensor.");
    label("Speed");
    if widgets::number("view/speed")
        .unit("m/s")
        .range(0.0, f64::MAX)
        .step(speed * 0.01)
        .show(ui, &mut speed)
        .changed()
    {
        camera.set_speed(speed);
    }
    label("Navigation");
    if let Some(chosen) = widgets::choice(ui, "view/profile", session.settings.text(PROFILE), &PROFILES) {
        let result = session.settings.set(PROFILE, PROFILES[chosen]);
        session.report(result.map_err(Into::into));
    }
    ui.separator();
    menus::command_item(ui, session, "new_viewport");
}
