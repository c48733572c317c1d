//! The table of a query's variables. A click selects the entity under it.

use imgui::{MouseButton, Ui};
use longshot_ecs::{Binding, World};
use longshot_session::Session;

use super::live::{Answer, LiveQuery};
use super::table::{Table, counted, remark};
use crate::ui::icon::Icon;
use crate::ui::kind::icon_of;
use crate::ui::widgets::{self, Button, List, thousands};
use crate::ui::{paint, probe, theme};

#[derive(Default)]
pub(super) struct Results {
    list: List,
}

impl Results {
    /// Begins on the line of the query's field.
    pub(super) fn draw(&mut self, ui: &Ui, session: &mut Session, query: &LiveQuery) {
        let answer = query.answer.as_ref().and_then(|answer| answer.as_ref().ok());
        let has_entities = answer.is_some_and(|answer| answer.entities.is_some_and(|count| count > 0));
        ui.same_line_with_spacing(0.0, theme::GAP);
        let button = Button::new("world/select_all", "Select All").width(ui.content_region_avail()[0]);
        if let (true, Some(answer)) = (button.enabled(has_entities).show(ui), answer) {
            let world = session.active().world();
            let all = answer.expression.evaluate(world).unwrap_or_default();
            let ids: Vec<_> = all.into_iter().map(|entity| world.id(entity)).collect();
            session.selection.set(ids);
        }
        match &query.answer {
            None => {
                let lines = ["Type a query, such as", "Block, (ChildOf, $room), Spin($room)"];
                widgets::placeholder(ui, Icon::Search, &lines);
            }
            Some(Err(error)) => remark(ui, "world/error", theme::WARNING, &error.to_string()),
            Some(Ok(answer)) => {
                remark(ui, "world/summary", theme::DIM, &summary(answer));
                if answer.rows.variables().len() > 0 && !answer.rows.is_empty() {
                    self.draw_table(ui, session, answer);
                }
            }
        }
    }

    fn draw_table(&mut self, ui: &Ui, session: &mut Session, Answer { rows, .. }: &Answer) {
        let title = |name| if name == "*" { "*".to_owned() } else { format!("${name}") };
        let titles: Vec<_> = rows.variables().map(title).collect();
        let columns: Vec<_> = titles.iter().map(|title| (title.as_str(), 1.0, false)).collect();
        let table = Table::begin(ui, "world/column", &columns);
        self.list.show(ui, "world/rows", 0.0, rows.len(), |index, rect| {
            let (world, row) = (session.active().world(), rows.row(index));
            let id_of = |cell: &Binding| {
                cell.entity().filter(|&entity| world.contains(entity)).map(|entity| world.id(entity))
            };
            let is_clicked = widgets::list_row(ui, format_args!("world/row/{index}"), rect, false);
            let mut pointed = row.iter().find_map(id_of);
            for (column, cell) in row.iter().enumerate() {
                let (mut area, text) = (table.cell(rect, column), text_of(world, *cell));
                probe::area(ui, format_args!("world/cell/{}/{text}", titles[column]), area);
                if area.contains(ui.io().mouse_pos) {
                    pointed = id_of(cell).or(pointed);
                }
                if id_of(cell).is_some_and(|id| session.selection.contains(id)) {
                    paint::fill(ui, area.inset(3.0, 0.0), theme::SELECTED);
                }
                area.cut_left(theme::PADDING);
                if let Some(entity) = cell.entity() {
                    let (icon, color) = icon_of(world, entity);
                    paint::icon(ui, area.cut_left(16.0), color, icon);
                    area.cut_left(theme::GAP);
                }
                paint::text(ui, area, if *cell == Binding::Unset { theme::DIM } else { theme::TEXT }, &text);
            }
            match pointed {
                Some(id) if is_clicked && ui.io().key_ctrl => session.selection.toggle(id),
                Some(id) if is_clicked => session.selection.set([id]),
                Some(_) if ui.is_item_hovered() && ui.is_mouse_double_clicked(MouseButton::Left) => {
                    session.invoke("focus")
                }
                _ => {}
            }
        });
    }
}

fn text_of(world: &World, cell: Binding) -> String {
    match cell {
        Binding::Unset => "unset".into(),
        Binding::Entity(entity) => world.path(entity),
        other => other.name(world).into(),
    }
}

fn summary(Answer { rows, entities, .. }: &Answer) -> String {
    let in_rows = match rows.is_partial() {
        true => format!("showing {} of the rows", thousands(rows.len())),
        false => counted(rows.len(), "row", "rows"),
    };
    match *entities {
        _ if rows.is_empty() => "Nothing matches".into(),
        _ if rows.variables().len() == 0 => "True".into(),
        Some(count) if count == rows.len() && !rows.is_partial() => counted(count, "entity", "entities"),
        Some(count) => format!("{}, {in_rows}", counted(count, "entity", "entities")),
        None => in_rows,
    }
}
