//! The History panel: every step that can be undone or redone. A click goes to it.

use imgui::Ui;
use longshot_session::Session;

use crate::App;
use crate::ui::parts::{Panel, Slot, keeping};
use crate::ui::widgets::{self, List};
use crate::ui::{paint, theme};

#[derive(Default)]
struct History {
    list: List,
    /// How many steps were done in the last frame.
    done: usize,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_panel(Panel::new("History", Slot::LowerLeft, keeping(draw)));
}

fn draw(history: &mut History, ui: &Ui, session: &mut Session) {
    let document = session.active();
    let done = document.steps_done();
    if std::mem::replace(&mut history.done, done) != done {
        history.list.reveal(done);
    }
    let mut chosen = None;
    history.list.show(ui, "history", 0.0, document.steps().len() + 1, |index, rect| {
        let name = index.checked_sub(1).and_then(|step| document.step_name(step)).unwrap_or("Start");
        if widgets::list_row(ui, format_args!("history/{index}"), rect, index == done) {
            chosen = Some(index);
        }
        if paint::text(
            ui,
            rect.inset(theme::PADDING, 0.0),
            if index > done { theme::DIM } else { theme::TEXT },
            name,
        ) {
            widgets::tooltip(ui, name);
        }
    });
    if let Some(step) = chosen {
        let went = session.active_mut().go_to_step(step).map_err(Into::into);
        session.report(went);
        session.request_frame();
    }
}
