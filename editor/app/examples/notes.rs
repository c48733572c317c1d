//! A component with an icon and an Inspector editor, and a workspace, a dialog and a part of the status bar for it:
//! `cargo run --release -p longshot --example notes`.
//!
//! Add Note to an entity in the Inspector, and open the Review workspace.

use longshot::prelude::*;

/// Something to be done about the entity.
#[derive(Component, Clone, Default, PartialEq)]
struct Note {
    text: String,
    done: bool,
    /// What was done.
    answer: String,
}

fn edit_note(ui: &Ui, session: &mut Session) {
    Fields::of::<Note>("note", Owner::Selection).show(ui, session);
    if widgets::button(ui, "note/clear", "Clear…") {
        session.ask(Request::Dialog("clear_note"));
    }
}

fn confirm(ui: &Ui, session: &mut Session) -> bool {
    let buttons =
        [widgets::Button::new("clear/no", "Keep"), widgets::Button::new("clear/yes", "Clear").primary()];
    let clicked = widgets::button_row(ui, &buttons);
    let clear = Edited::from(clicked == Some(1));
    Owner::Selection.update(session, "Clear Note", clear, |note: &mut Note| *note = Note::default());
    clicked.is_none()
}

fn open_notes(session: &Session) -> Vec<String> {
    let world = session.active().world();
    world.query::<&Note>().iter().filter(|note| !note.done).map(|note| note.text.clone()).collect()
}

fn notes(app: &mut App) {
    let hints =
        Hints::<Note>::new(Icon::Info).marks_entities().shows(|note, field| field != "answer" || note.done);
    let list = Panel::new("Notes", Slot::Bottom, |ui, session| {
        open_notes(session).iter().for_each(|text| widgets::readout(ui, "notes", text));
        Fields::of::<Note>("review", Owner::Selection).show_only(ui, session, |field| field == "done");
    });
    app.add_hints(hints.editor(edit_note))
        .add_dialog(Dialog::new("clear_note", "Clear the note?", confirm))
        .add_workspace("Review", Icon::Check)
        .add_panel(list.workspace("Review"))
        .add_status(|ui, session| {
            ui.set_next_item_width(90.0);
            widgets::readout(ui, "status/notes", &format!("{} to do", open_notes(session).len()));
        });
}

fn main() -> std::process::ExitCode {
    App::new().plugin(notes).run()
}
