//! The systems in the order that they run, with what they touch and how long they took.

use std::time::Duration;

use imgui::Ui;
use longshot_session::Session;

use super::table::{Column, Table, counted, remark};
use crate::ui::theme;
use crate::ui::widgets::{self, List, thousands};

const COLUMNS: [Column<'static>; 7] = [
    ("Phase", 1.5, false),
    ("System", 1.9, false),
    ("Runs", 1.1, false),
    ("Writes", 2.0, false),
    ("Reads", 1.8, false),
    ("Entities", 1.4, true),
    ("Time", 1.6, true),
];

fn milliseconds(time: Duration) -> String {
    format!("{:.3} ms", time.as_secs_f64() * 1e3)
}

pub(super) fn draw(ui: &Ui, session: &Session, list: &mut List) {
    let all: Vec<_> = session.systems().systems().collect();
    let count = counted(all.len(), "system", "systems");
    let summary = match all.iter().any(|system| system.runs > 0) {
        true => format!(
            "{count}, {} at their last run.",
            milliseconds(all.iter().map(|system| system.time).sum())
        ),
        false => format!("{count}. Play to see their times."),
    };
    remark(ui, "world/summary", theme::DIM, &summary);
    let table = Table::begin(ui, "world/system", &COLUMNS);
    list.show(ui, "world/systems", 0.0, all.len(), |index, rect| {
        let (system, has_run) = (&all[index], all[index].runs > 0);
        let state = if has_run { "timed" } else { "idle" };
        widgets::list_row(
            ui,
            format_args!("world/system/{}/{}/{state}", system.phase, system.name),
            rect,
            false,
        );
        let beside = all.iter().filter(|other| other.group == system.group && !std::ptr::eq(*other, system));
        let beside: Vec<_> = beside.map(|other| other.name).collect();
        widgets::tooltip(
            ui,
            &if beside.is_empty() {
                "Runs alone.".into()
            } else {
                format!("Runs beside {}.", beside.join(", "))
            },
        );
        let access = |names: &[&str]| if system.is_exclusive { "anything".into() } else { names.join(", ") };
        let cells = [
            (theme::DIM, system.phase.to_owned()),
            (theme::TEXT, system.name.to_owned()),
            (theme::DIM, if system.while_editing { "always" } else { "in Play" }.to_owned()),
            (theme::DIM, access(&system.writes)),
            (theme::DIM, access(&system.reads)),
            (theme::TEXT, system.entities.filter(|_| has_run).map(thousands).unwrap_or_default()),
            (theme::TEXT, if has_run { milliseconds(system.time) } else { String::new() }),
        ];
        for (column, (color, text)) in cells.iter().enumerate() {
            table.text(ui, rect, column, *color, text);
        }
    });
}
