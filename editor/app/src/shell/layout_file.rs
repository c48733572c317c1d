//! Keeps the arrangement of the panels in the user's folder.

use std::collections::BTreeMap;

use imgui::Context;
use longshot_session::{Notice, Session, SetAside, ViewportId};
use serde::{Deserialize, Serialize};

const FILE: &str = "layout.json";
const MOST_VIEWPORTS: usize = 64;

/// Panels that the user opened or closed, by title.
pub(super) type Choices = BTreeMap<String, bool>;

#[derive(Serialize, Deserialize)]
struct Layout {
    panels: Choices,
    viewports: Vec<u32>,
    /// ImGui's own description of its windows and dock.
    dock: String,
    /// ImGui trusts that text, and a damaged one can crash it.
    checksum: String,
}

fn checksum(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

/// Restores the stored layout, if there is a sound one.
pub(super) fn load(imgui: &mut Context, session: &mut Session) -> Choices {
    let path = session.folders.config.join(FILE);
    let layout = longshot_session::load_user_file(&path).and_then(|layout: Option<Layout>| match layout {
        Some(layout) if layout.checksum != checksum(&layout.dock) => {
            Err(SetAside::new(&path, "it is damaged"))
        }
        sound => Ok(sound),
    });
    let warn = |error: &SetAside| session.notices.post(Notice::warning(error.to_string()));
    let Ok(Some(layout)) = layout.inspect_err(warn) else { return Choices::new() };
    imgui.load_ini_settings(&layout.dock);

    // Ids are handed out from the lowest, so gaps are made by opening and closing.
    let highest = layout.viewports.iter().max().map_or(0, |id| *id as usize).min(MOST_VIEWPORTS);
    let camera = session.viewports.main().camera.clone();
    let opened: Vec<ViewportId> = (0..highest).map(|_| session.viewports.open(camera.clone())).collect();
    opened
        .into_iter()
        .filter(|id| !layout.viewports.contains(&id.0))
        .for_each(|id| session.viewports.close(id));
    layout.panels
}

pub(super) fn store(imgui: &mut Context, session: &Session, panels: &Choices) {
    let mut dock = String::new();
    imgui.save_ini_settings(&mut dock);
    let viewports = session.viewports.iter().map(|viewport| viewport.id.0).collect();
    let layout = Layout { panels: panels.clone(), viewports, checksum: checksum(&dock), dock };
    longshot_session::store_user_file(&session.folders.config.join(FILE), &layout);
}
