//! The Output panel: the log.

use imgui::Ui;
use longshot_session::Session;

use crate::App;
use crate::diagnostics::log::{Line, log};
use crate::ui::icon::Icon;
use crate::ui::parts::{Panel, Slot, keeping};
use crate::ui::widgets::{self, Button, List, thousands};
use crate::ui::{paint, theme};

/// How each of the log's levels is shown.
const LEVELS: [(&str, Icon, theme::Color); 3] = [
    ("errors", Icon::Error, theme::ERROR),
    ("warnings", Icon::Warning, theme::WARNING),
    ("messages", Icon::Info, theme::LABEL),
];

#[derive(Default)]
struct Output {
    filter: String,
    hidden: [bool; 3],
    shown: Vec<Line>,
    /// Of the log, when `shown` was made.
    revision: u64,
    list: List,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_panel(Panel::new("Output", Slot::Bottom, keeping(draw)));
}

fn draw(output: &mut Output, ui: &Ui, session: &mut Session) {
    let refilter = draw_bar(output, ui);
    if refilter || output.revision != log().revision {
        let (log, filter) = (log(), output.filter.to_lowercase());
        let passes = |line: &&Line| !output.hidden[line.level] && line.text.to_lowercase().contains(&filter);
        (output.shown, output.revision) = (log.lines.iter().filter(passes).cloned().collect(), log.revision);
        if output.list.is_at_end() {
            output.list.reveal(output.shown.len());
        }
    }
    output.list.show(ui, "output/list", 0.0, output.shown.len(), |index, mut rect| {
        let line = &output.shown[index];
        let (_, icon, color) = LEVELS[line.level];
        widgets::list_row(ui, format_args!("output/line/{}", line.text), rect, false);
        if ui.is_item_hovered() && ui.is_mouse_double_clicked(imgui::MouseButton::Left) {
            ui.set_clipboard_text(&line.text);
        }
        paint::icon(ui, rect.cut_left(28.0), color, icon);
        if line.repeats > 1 {
            paint::text_right(
                ui,
                rect.cut_right(64.0).inset(6.0, 0.0),
                theme::DIM,
                &format!("×{}", thousands(line.repeats)),
            );
        }
        if paint::text(ui, rect, color, &line.text) {
            widgets::tooltip(ui, &line.text);
        }
    });
    if output.revision != log().revision {
        session.request_frame();
    }
}

/// True when the filter changed.
fn draw_bar(output: &mut Output, ui: &Ui) -> bool {
    ui.set_next_item_width((ui.content_region_avail()[0] * 0.35).min(260.0));
    let mut changed = widgets::search(ui, "output/filter", &mut output.filter, "Filter");
    let counts = log().counts;
    for (level, (name, icon, _)) in LEVELS.into_iter().enumerate() {
        ui.same_line();
        let (id, count) = (format!("output/{name}"), thousands(counts[level]));
        let button = Button::new(&id, &count).icon(icon);
        if if output.hidden[level] { button.flat() } else { button }.show(ui) {
            output.hidden[level] ^= true;
            changed = true;
        }
        widgets::tooltip(ui, &format!("Show or hide {name}"));
    }
    ui.same_line_with_pos(
        (ui.content_region_max()[0] - 52.0).max(ui.item_rect_max()[0] - ui.window_pos()[0]),
    );
    if widgets::icon_button(
        ui,
        "output/copy",
        Icon::Copy,
        "Copy the lines shown. A double click on a line copies that one.",
    ) {
        ui.set_clipboard_text(
            output.shown.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"),
        );
    }
    ui.same_line_with_spacing(0.0, theme::GAP);
    if widgets::icon_button(ui, "output/clear", Icon::Trash, "Clear") {
        log().clear();
    }
    changed
}
