//! Copy, cut, paste and duplicate. Entities travel as text, so they reach another editor too.

use longshot_scene::file;

use super::arrange;
use super::shared::{edit_selection, on_selection, select};
use crate::selected::{selected_tops, step_name};
use crate::{Command, CommandResult, Request, Session};

pub(super) fn register(session: &mut Session) {
    let paste = |session: &mut Session| {
        session.ask(Request::Paste);
        Ok(())
    };
    let commands = [
        on_selection("cut", "Cut", 10, |session| copy(session).and_then(|()| arrange::delete(session)))
            .keys(&["Ctrl+X"]),
        on_selection("copy", "Copy", 10, copy).keys(&["Ctrl+C"]),
        Command::new("paste", "Paste", paste).keys(&["Ctrl+V"]).menu("Edit").group(10),
        on_selection("duplicate", "Duplicate", 10, duplicate).keys(&["Ctrl+D"]),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command));
}

fn copy(session: &mut Session) -> CommandResult {
    let text = file::copy(session.active().world(), &selected_tops(session))?;
    session.ask(Request::SetClipboard(text));
    session.notify(step_name(session, "Copied", session.selection.ids()));
    Ok(())
}

fn duplicate(session: &mut Session) -> CommandResult {
    let tops = selected_tops(session);
    let copies = edit_selection(session, "Duplicate", |edit| file::duplicate(edit, &tops))?;
    select(session, copies);
    Ok(())
}

fn paste_entities(session: &mut Session, text: &str) -> CommandResult {
    let pasted = session.active_mut().edit("Paste", |edit| file::paste(edit, text, None))?;
    select(session, pasted);
    Ok(())
}

impl Session {
    /// Adds and selects what the Copy command put in `text`: entities where they were, or a key at the playhead.
    pub fn paste(&mut self, text: &str) {
        self.cancel_drag();
        let pasted = self.ask_hooks(|hooks| &hooks.paste, |hook, session| hook(session, text));
        let pasted = pasted.unwrap_or_else(|| paste_entities(self, text));
        self.report(pasted.map_err(|error| format!("Nothing was pasted: {error}").into()));
        self.request_frame();
    }
}
