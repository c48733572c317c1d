//! The Render Queue dialog, and the export's progress in the status bar.

use std::path::PathBuf;

use imgui::Ui;
use longshot_session::{CommandResult, Request, Session};

use super::{States, form, still};
use crate::App;
use crate::film::Settings;
use crate::film::job::{Job, Snapshot};
use crate::film::queue::{self, Moments, Order, Queue};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::parts::{Dialog, asking};
use crate::ui::theme;
use crate::ui::widgets::{self, Button};

const DIALOG: &str = "render_queue";

pub(super) fn plugin(app: &mut App, states: States) {
    let open = asking(DIALOG, "Render Queue", Request::Dialog(DIALOG));
    app.add_command(open.help("The exports that are under way, waiting and done.").menu("Film").group(2))
        .add_dialog(
            Dialog::new(DIALOG, "Render Queue", move |ui, session| draw(ui, session, states))
                .size(560.0, 400.0),
        )
        .add_status(move |ui, session| status(ui, session, states));
}

/// Queues an export of the scene as it is now, and shows the queue.
pub(super) fn add(
    session: &mut Session,
    states: States,
    path: PathBuf,
    settings: Settings,
    moments: Moments,
) -> CommandResult {
    if let Some(why) = settings.conflict(&path) {
        return Err(format!("{}: {why}", path.display()).into());
    }
    let about =
        format!("{}, {}×{}", form::name(session, settings.viewpoint), settings.size.x, settings.size.y);
    let snapshot = Snapshot::of(session, &session[states.device], settings);
    queue::add(session, states.queue, Order { path, about, moments }, snapshot)?;
    session.ask(Request::Dialog(DIALOG));
    Ok(())
}

fn draw(ui: &Ui, session: &mut Session, states: States) -> bool {
    let queue = &mut session[states.queue];
    let footer = theme::FIELD_HEIGHT + 2.0 * theme::PADDING;
    ui.child_window("orders").size([0.0, -footer]).build(|| list(ui, queue));
    let buttons = [
        Button::new("export/clear", "Clear Ended").enabled(!queue.ended.is_empty()),
        Button::new("export/add_image", "Add Image…"),
        Button::new("export/add_film", "Add Film…"),
        Button::new("export/hide", "Keep Working").primary(),
    ];
    match widgets::button_row(ui, &buttons) {
        None => return true,
        Some(0) => {
            queue.ended.clear();
            return true;
        }
        Some(1) => session.ask(Request::Dialog(still::DIALOG)),
        Some(2) => session.invoke("export_film"),
        Some(_) => {}
    }
    false
}

/// What is under way comes first, then what waits, then what has ended, the latest first.
fn list(ui: &Ui, queue: &mut Queue) {
    if let Some((order, job)) = &queue.running {
        if heading(ui, order, Some(("export/cancel", "Cancel this export."))) {
            job.cancel();
        }
        bar(ui, job, ui.content_region_avail()[0]);
    }
    let mut index = 0;
    queue.waiting.retain(|(order, _)| {
        index += 1;
        let is_removed =
            heading(ui, order, Some((&format!("export/remove/{index}"), "Take it out of the queue.")));
        widgets::note(ui, "Waiting");
        !is_removed
    });
    for (order, outcome) in queue.ended.iter().rev() {
        heading(ui, order, None);
        match outcome {
            Ok(text) => form::message(ui, "export/ended", theme::GOOD, text),
            Err(text) => form::message(ui, "export/failed", theme::ERROR, text),
        }
    }
    if queue.running.is_none() && queue.ended.is_empty() {
        widgets::placeholder(
            ui,
            Icon::Camera,
            &["Nothing is being rendered", "Add films and images, and go on working"],
        );
    }
}

/// An order's first line, with the id and help of a button that ends it. True when that is clicked.
fn heading(ui: &Ui, order: &Order, button: Option<(&str, &str)>) -> bool {
    ui.spacing();
    ui.dummy([
        ui.content_region_avail()[0] - button.map_or(0.0, |_| theme::FIELD_HEIGHT),
        theme::FIELD_HEIGHT,
    ]);
    widgets::tooltip(ui, &order.path.display().to_string());
    let mut rect = Rect::of_item(ui);
    paint::text_right(
        ui,
        rect.cut_right(rect.width() * 0.45).inset(theme::GAP, 0.0),
        theme::DIM,
        &order.about,
    );
    paint::text(ui, rect, theme::BRIGHT, &order.path.file_name().unwrap_or_default().to_string_lossy());
    button.is_some_and(|(id, help)| {
        ui.same_line_with_spacing(0.0, 0.0);
        widgets::icon_button(ui, id, Icon::Close, help)
    })
}

pub(super) fn bar(ui: &Ui, job: &Job, width: f32) {
    ui.dummy([width, theme::FIELD_HEIGHT]);
    let rect = Rect::of_item(ui).inset(0.0, 2.0);
    paint::fill(ui, rect, theme::FIELD);
    let progress = job.progress();
    paint::fill(ui, { rect }.cut_left(width * progress.fraction() as f32), theme::SELECTED);
    let text = if job.is_cancelled() { "Stopping".into() } else { progress.to_string() };
    paint::text(ui, rect.inset(theme::PADDING, 0.0), theme::TEXT, &text);
}

fn status(ui: &Ui, session: &mut Session, states: States) {
    let Queue { running: Some((_, job)), waiting, .. } = &session[states.queue] else { return };
    bar(ui, job, 220.0);
    let mut is_asked_for = ui.is_item_clicked();
    ui.same_line_with_spacing(0.0, 2.0);
    if widgets::icon_button(ui, "status/cancel_export", Icon::Close, "Cancel the export.") {
        job.cancel();
    }
    if !waiting.is_empty() {
        ui.same_line_with_spacing(0.0, 2.0);
        is_asked_for |= Button::new("status/queue", &format!("{} waiting", waiting.len())).flat().show(ui);
    }
    if is_asked_for {
        session.ask(Request::Dialog(DIALOG));
    }
}
