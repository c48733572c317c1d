//! The Output panel, and the layer that gathers the log for it.

use std::collections::VecDeque;
use std::fmt::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use imgui::Ui;
use longshot_session::Session;
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

use crate::ui::icon::Icon;
use crate::ui::registry::{Panel, Slot};
use crate::ui::widgets::{self, Button, List, thousands};
use crate::ui::{Registry, paint, theme};

const MOST_LINES: usize = 10_000;
const LEVELS: [(Level, &str, Icon, theme::Color); 3] = [
    (Level::ERROR, "errors", Icon::Error, theme::ERROR),
    (Level::WARN, "warnings", Icon::Warning, theme::WARNING),
    (Level::INFO, "messages", Icon::Info, theme::LABEL),
];

#[derive(Clone, Debug, PartialEq)]
struct Line {
    /// An index into [`LEVELS`].
    level: usize,
    text: String,
    repeats: usize,
}

struct Log {
    lines: VecDeque<Line>,
    counts: [usize; 3],
    revision: u64,
}

static LOG: Mutex<Log> = Mutex::new(Log::new());

fn log() -> MutexGuard<'static, Log> {
    LOG.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Log {
    const fn new() -> Self {
        Self { lines: VecDeque::new(), counts: [0; 3], revision: 0 }
    }

    fn push(&mut self, level: usize, text: String) {
        self.revision += 1;
        if let Some(last) = self.lines.back_mut().filter(|last| last.level == level && last.text == text) {
            last.repeats += 1;
            return;
        }
        if self.lines.len() == MOST_LINES
            && let Some(oldest) = self.lines.pop_front()
        {
            self.counts[oldest.level] -= 1;
        }
        self.counts[level] += 1;
        self.lines.push_back(Line { level, text, repeats: 1 });
    }
}

/// Sends errors, warnings and messages from every thread to the Output panel.
pub(crate) struct OutputLayer;

impl<S: Subscriber> Layer<S> for OutputLayer {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if let Some(level) = LEVELS.iter().position(|(level, ..)| level == event.metadata().level()) {
            let mut message = Message(String::new());
            event.record(&mut message);
            log().push(level, message.0);
        }
    }
}

struct Message(String);

impl Visit for Message {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        // Writing to a string cannot fail.
        let _ = match field.name() {
            "message" => write!(self.0, "{value:?}"),
            name => write!(self.0, " {name}={value:?}"),
        };
    }
}

/// How many errors and warnings the panel holds.
pub(in crate::ui) fn problem_counts() -> [usize; 2] {
    let [errors, warnings, _] = log().counts;
    [errors, warnings]
}

#[derive(Default)]
struct Output {
    filter: String,
    hidden: [bool; 3],
    shown: Vec<Line>,
    /// Of the log, when `shown` was made.
    revision: u64,
    list: List,
}

pub(in crate::ui) fn register(registry: &mut Registry) {
    registry.panel(Panel::new("Output", Slot::Bottom, Output::default(), draw));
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
        let (_, _, icon, color) = LEVELS[line.level];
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
    for (level, (_, name, icon, _)) in LEVELS.into_iter().enumerate() {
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
        let mut log = log();
        *log = Log { revision: log.revision + 1, ..Log::new() };
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_share_a_line_and_the_log_is_bounded() {
        let mut log = Log::new();
        (0..3).for_each(|_| log.push(0, "lost".into()));
        assert_eq!((log.lines[0].repeats, log.counts), (3, [1, 0, 0]));
        (0..MOST_LINES).for_each(|n| log.push(2, n.to_string()));
        assert_eq!((log.lines.len(), log.counts), (MOST_LINES, [0, 0, MOST_LINES]));
    }
}
