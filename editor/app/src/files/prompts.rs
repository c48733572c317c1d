//! The questions that keep work from being lost.

use std::time::SystemTime;

use imgui::Ui;
use longshot_session::document::Recovery;
use longshot_session::{Session, State};

use super::{Files, Leaving, go_ahead, leave, report, save, save_as, save_to};
use crate::App;
use crate::ui::paint::{self, Rect};
use crate::ui::parts::Dialog;
use crate::ui::widgets::{self, Button};
use crate::ui::{fonts, theme};

pub(super) const UNSAVED: &str = "unsaved";
pub(super) const OVERWRITE: &str = "overwrite";
pub(super) const FAILED: &str = "save_failed";
pub(super) const NOT_OPENED: &str = "open_failed";
pub(super) const RECOVER: &str = "recover";

pub(super) fn add_to(app: &mut App, files: State<Files>) {
    let mut offer = Offer::default();
    app.add_dialog(Dialog::new(UNSAVED, "Save your changes?", move |ui, session| {
        unsaved(ui, session, files)
    }));
    app.add_dialog(
        Dialog::new(OVERWRITE, "The file has changed on disk", move |ui, session| {
            overwrite(ui, session, files)
        })
        .size(520.0, 0.0),
    );
    app.add_dialog(
        Dialog::new(FAILED, "The scene was not saved", move |ui, session| failed(ui, session, files))
            .size(520.0, 0.0),
    );
    app.add_dialog(
        Dialog::new(NOT_OPENED, "The file was not opened", move |ui, session| not_opened(ui, session, files))
            .size(520.0, 0.0),
    );
    app.add_dialog(
        Dialog::new(RECOVER, "Recover unsaved work", move |ui, session| {
            recover(&mut offer, ui, session, files)
        })
        .size(560.0, 0.0),
    );
}

fn paragraph(ui: &Ui, text: &str) {
    fonts::require(text);
    ui.text_wrapped(text);
    ui.spacing();
}

/// Enter presses the primary button. The Enter that ran the command must not answer its question too.
fn is_entered(ui: &Ui) -> bool {
    !ui.is_window_appearing() && widgets::enter_pressed(ui)
}

/// The button that was chosen, of which the last is primary.
fn answer(ui: &Ui, buttons: &[Button<'_>]) -> Option<usize> {
    widgets::button_row(ui, buttons).or(is_entered(ui).then(|| buttons.len() - 1))
}

fn cancel() -> Button<'static> {
    Button::new("dialog/cancel", "Cancel")
}

fn unsaved(ui: &Ui, session: &mut Session, files: State<Files>) -> bool {
    paragraph(
        ui,
        &format!("{} has changes that will be lost unless you save them.", session.document.title()),
    );
    let buttons =
        [Button::new("dialog/discard", "Don’t Save"), cancel(), Button::new("dialog/save", "Save").primary()];
    match answer(ui, &buttons) {
        Some(0) => report(session, |session| go_ahead(session, files)),
        Some(2) => report(session, |session| save(session, files)),
        Some(_) => {}
        None => return true,
    }
    false
}

fn overwrite(ui: &Ui, session: &mut Session, files: State<Files>) -> bool {
    let Some(path) = session.document.path().map(ToOwned::to_owned) else { return false };
    paragraph(ui, &format!("Something else has written {} since you opened it.", path.display()));
    widgets::note(ui, "Overwriting loses those changes. To keep both, save yours under another name.");
    let buttons = [
        Button::new("dialog/overwrite", "Overwrite"),
        cancel(),
        Button::new("dialog/save_as", "Save As…").primary(),
    ];
    match answer(ui, &buttons) {
        Some(0) => report(session, |session| save_to(session, files, &path, true)),
        Some(2) => save_as(session, files),
        Some(_) => {}
        None => return true,
    }
    false
}

fn failed(ui: &Ui, session: &mut Session, files: State<Files>) -> bool {
    let (cause, path) = session[files].failure.clone();
    paragraph(ui, &cause);
    widgets::note(ui, "Your work is still open, and the file is as it was.");
    let buttons = [
        Button::new("dialog/retry", "Try Again"),
        cancel(),
        Button::new("dialog/save_as", "Save As…").primary(),
    ];
    match answer(ui, &buttons) {
        Some(0) => report(session, |session| save_to(session, files, &path, false)),
        Some(2) => save_as(session, files),
        Some(_) => {}
        None => return true,
    }
    false
}

fn not_opened(ui: &Ui, session: &mut Session, files: State<Files>) -> bool {
    paragraph(ui, &session[files].failure.0);
    widgets::note(ui, "The scene that was open is as it was.");
    answer(ui, &[Button::new("dialog/ok", "OK").primary()]).is_none()
}

#[derive(Default)]
struct Offer {
    found: Vec<Recovery>,
    /// Discarding cannot be undone, so it takes a second click.
    discarding: Option<usize>,
}

fn recover(offer: &mut Offer, ui: &Ui, session: &mut Session, files: State<Files>) -> bool {
    const MOST_SHOWN: usize = 8;
    if ui.is_window_appearing() {
        *offer = Offer { found: session.recoverable(), discarding: None };
    }
    paragraph(ui, "Longshot ended before these edits were saved.");
    for (index, recovery) in offer.found.clone().into_iter().enumerate().take(MOST_SHOWN) {
        ui.dummy([ui.content_region_avail()[0] - 212.0, theme::FIELD_HEIGHT]);
        let mut rect = Rect::of_item(ui);
        paint::text_right(ui, rect.cut_right(120.0), theme::DIM, &age(recovery.modified));
        paint::text(ui, rect, theme::BRIGHT, &recovery.title);
        ui.same_line();
        let sure = offer.discarding == Some(index);
        if Button::new(&format!("dialog/discard/{index}"), if sure { "Are you sure?" } else { "Discard" })
            .width(110.0)
            .show(ui)
        {
            offer.discarding = (!sure).then_some(index);
            if sure {
                offer.found.remove(index).discard();
                return !offer.found.is_empty();
            }
        }
        ui.same_line();
        let entered = index == 0 && is_entered(ui);
        if Button::new(&format!("dialog/recover/{index}"), "Recover").primary().width(90.0).show(ui)
            || entered
        {
            report(session, |session| leave(session, files, Leaving::Recover(recovery)));
            return false;
        }
    }
    ui.spacing();
    widgets::note(ui, "What you leave stays under File › Recover Unsaved Work.");
    widgets::button_row(ui, &[Button::new("dialog/cancel", "Later")]).is_none()
}

fn age(time: SystemTime) -> String {
    match time.elapsed().unwrap_or_default().as_secs() / 60 {
        0..2 => "just now".into(),
        minutes @ 2..120 => format!("{minutes} minutes ago"),
        minutes @ 120..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
