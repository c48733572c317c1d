//! One row of the Outliner: how it looks, and what the user does to it.

use imgui::{MouseButton, StyleVar, Ui};
use longshot_ecs::{Edit, Entity, World};
use longshot_scene::components::{Hidden, Locked};
use longshot_session::Session;

use super::Outliner;
use super::arrange::Place;
use crate::ui::icon::Icon;
use crate::ui::kind::icon_of;
use crate::ui::paint::{self, Rect};
use crate::ui::{native, probe, theme, widgets};

const INDENT: f32 = 14.0;
const CELL: f32 = 20.0;

pub(super) enum Gesture {
    Select(usize),
    Deselect,
    Focus,
    Unfold(Entity, bool),
    /// On a row, or below them all.
    Menu(Option<usize>),
    Rename(Entity, String),
    Switch(Entity, Switch),
    Drag,
    Drop(Entity, Place),
}

/// The two buttons at the end of a row.
#[derive(Clone, Copy)]
pub(super) enum Switch {
    Hide,
    Lock,
}

impl Switch {
    pub(super) fn is_on(self, world: &World, entity: Entity) -> bool {
        match self {
            Self::Hide => world.has::<Hidden>(entity),
            Self::Lock => world.has::<Locked>(entity),
        }
    }

    pub(super) fn set(self, edit: &mut Edit, entity: Entity, on: bool) -> longshot_ecs::Result<()> {
        match (self, on) {
            (Self::Hide, true) => edit.set(entity, Hidden),
            (Self::Hide, false) => edit.remove::<Hidden>(entity),
            (Self::Lock, true) => edit.set(entity, Locked),
            (Self::Lock, false) => edit.remove::<Locked>(entity),
        }
    }

    pub(super) fn step_name(self, world: &World, entity: Entity) -> String {
        let verbs = [["Hide", "Show"], ["Lock", "Unlock"]][self as usize];
        format!("{} {}", verbs[usize::from(self.is_on(world, entity))], world.name(entity))
    }
}

impl Outliner {
    pub(super) fn draw_row(
        &mut self,
        ui: &Ui,
        session: &Session,
        index: usize,
        whole: Rect,
    ) -> Option<Gesture> {
        let (row, world) = (self.row(index), session.active().world());
        let (entity, mut rect) = (row.entity, whole);
        // A deep tree gives up its indentation before its names.
        let indent = (row.depth as f32 * INDENT).min((whole.width() - 150.0).max(0.0));
        rect.cut_left(indent);
        let (arrow, symbol) =
            (rect.cut_left(if self.filter.is_active() { 2.0 } else { 18.0 }), rect.cut_left(CELL));
        let (icon, color) = icon_of(world, entity);
        if self.renaming.is_some_and(|(renamed, _)| renamed == entity) {
            paint::icon(ui, symbol, color, icon);
            return self.draw_name_field(ui, world, rect);
        }

        let path = world.path(entity);
        let clicked = widgets::list_row(
            ui,
            format_args!("outliner/{path}"),
            whole,
            session.selection.contains(world.id(entity)),
        );
        let hovered = ui.is_item_hovered();
        let under_pointer = |rect: Rect| hovered && rect.contains(ui.io().mouse_pos);
        let mut gesture = match clicked {
            true => Some(Gesture::Select(index)),
            false if hovered && ui.is_mouse_released(MouseButton::Right) => Some(Gesture::Menu(Some(index))),
            false
                if under_pointer(rect.inset(CELL, 0.0)) && ui.is_mouse_double_clicked(MouseButton::Left) =>
            {
                Some(Gesture::Focus)
            }
            false => None,
        };

        for level in 0..(indent / INDENT) as u32 {
            let guide =
                Rect::new([whole.min[0] + level as f32 * INDENT + 9.0, whole.min[1]], [1.0, whole.height()]);
            paint::fill_square(ui, guide, theme::HOVER);
        }
        if !self.filter.is_active() && !world.children(entity).is_empty() {
            let unfolded = self.rows.is_unfolded(entity);
            let ink = if under_pointer(arrow) { theme::BRIGHT } else { theme::DIM };
            paint::icon(ui, arrow, ink, if unfolded { Icon::Down } else { Icon::Right });
            probe::area(ui, format_args!("outliner:fold/{path}"), arrow);
            if clicked && under_pointer(arrow) {
                gesture = Some(Gesture::Unfold(entity, !unfolded));
            }
        }
        let switches = [
            (Switch::Hide, "hide", [Icon::Eye, Icon::EyeClosed]),
            (Switch::Lock, "lock", [Icon::Unlock, Icon::Lock]),
        ];
        let mut cells = rect;
        for (switch, name, icons) in switches {
            let (cell, on) = (cells.cut_right(CELL), switch.is_on(world, entity));
            probe::area(ui, format_args!("outliner:{name}/{path}"), cell);
            if on || hovered {
                paint::icon(
                    ui,
                    cell,
                    if under_pointer(cell) { theme::BRIGHT } else { theme::LABEL },
                    icons[usize::from(on)],
                );
                rect = cells;
            }
            if under_pointer(cell) {
                gesture = clicked.then_some(Gesture::Switch(entity, switch));
            }
        }

        let faint = session.active().scene().is_hidden(entity) && !world.is_template(entity);
        let opacity = if faint { 0.45 } else { 1.0 };
        paint::icon(ui, symbol, theme::faded(color, opacity), icon);
        rect.cut_left(3.0);
        let ink = if world.is_part(entity) { theme::LABEL } else { theme::TEXT };
        if paint::text(ui, rect, theme::faded(ink, opacity), world.name(entity)) {
            widgets::tooltip(ui, &path);
        } else if let Some(parent) = world.parent(entity).filter(|_| self.filter.is_active()) {
            rect.cut_left(paint::text_width(ui, world.name(entity)) + theme::PADDING);
            paint::text(ui, rect, theme::DIM, &world.path(parent));
        }
        drag_and_drop(ui, world, entity, whole).or(gesture)
    }

    fn draw_name_field(&mut self, ui: &Ui, world: &World, rect: Rect) -> Option<Gesture> {
        let (entity, frames) = self.renaming.as_mut()?;
        let entity = *entity;
        ui.set_cursor_screen_pos(rect.min);
        ui.set_next_item_width(rect.width());
        // Showing the panel takes the keyboard once more, a frame after the command.
        if *frames < 2 {
            ui.set_keyboard_focus_here();
        }
        *frames += 1;
        let _padding = ui.push_style_var(StyleVar::FramePadding([3.0; 2]));
        let name = widgets::text_field(ui, "outliner:name", world.name(entity), "");
        if *frames > 3 && !ui.is_item_active() {
            self.renaming = None;
        }
        name.map(|name| Gesture::Rename(entity, name))
    }
}

fn drag_and_drop(ui: &Ui, world: &World, entity: Entity, row: Rect) -> Option<Gesture> {
    if native::drag_source(ui, native::ENTITY, entity, || ui.text(world.name(entity))) {
        return Some(Gesture::Drag);
    }
    let pointer = ui.io().mouse_pos;
    if !native::is_dragging(ui, native::ENTITY) || !row.contains(pointer) {
        return None;
    }
    let place = Place::at(entity, (pointer[1] - row.min[1]) / row.height());
    let line_at =
        |y: f32| paint::fill_square(ui, Rect::new([row.min[0], y - 1.0], [row.width(), 2.0]), theme::ACCENT);
    match place {
        Place::Before(_) => line_at(row.min[1]),
        Place::After(_) | Place::End => line_at(row.max[1]),
        Place::Inside(_) => paint::outline(ui, row, theme::ACCENT),
    }
    native::drop_target(ui, row, native::ENTITY).map(|dragged| Gesture::Drop(dragged, place))
}
