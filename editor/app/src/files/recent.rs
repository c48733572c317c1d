//! The files that were opened or saved lately.

use std::path::{Path, PathBuf};

use imgui::Ui;
use longshot_session::{Request, Session, Setting, State};

use super::Files;
use crate::ui::{fonts, probe, widgets};

pub(crate) const RECENT: Setting<Vec<String>> = Setting::list("files.recent", "Recent files").hidden();
const MOST: usize = 10;

/// Puts the document's file first, however it came to be opened or saved.
pub(crate) fn follow(session: &mut Session, state: State<Files>) {
    let Some(path) = session.document.source().filter(|path| session[state].noted.as_deref() != Some(path))
    else {
        return;
    };
    let latest = path.to_string_lossy();
    let others = session.settings.list(RECENT).filter(|other| *other != latest);
    let files: Vec<_> = [&*latest].into_iter().chain(others).take(MOST).map(String::from).collect();
    session[state].noted = Some(path.into());
    super::report(session, |session| Ok(session.settings.set(RECENT, files)?));
}

pub(crate) fn menu(ui: &Ui, session: &mut Session) {
    let files: Vec<PathBuf> = session.settings.list(RECENT).map(Into::into).collect();
    if let Some(_menu) = ui.begin_menu_with_enabled("Open Recent", !files.is_empty()) {
        for (index, file) in files.iter().enumerate() {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let folder = file.parent().unwrap_or(Path::new("")).to_string_lossy();
            fonts::require(&file.to_string_lossy());
            if ui.menu_item_config(format!("{name}###{index}")).shortcut(folder).build() {
                session.ask(Request::Open(file.clone()));
            }
            probe::item(ui, format_args!("menu/recent/{name}"));
        }
        ui.separator();
        if widgets::menu_item(ui, "menu/recent:clear", "Clear the List", "") {
            session.settings.reset(&RECENT);
        }
    }
    probe::item(ui, "menu/recent");
}
