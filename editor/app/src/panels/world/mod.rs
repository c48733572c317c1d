//! The World panel: a live query, the archetypes and the systems.

mod archetypes;
mod editor;
mod live;
mod results;
mod systems;
mod table;

use imgui::Ui;
use longshot_session::Session;

use self::archetypes::Archetypes;
use self::live::LiveQuery;
use self::results::Results;
use crate::App;
use crate::ui::parts::{Panel, Slot, keeping};
use crate::ui::theme;
use crate::ui::widgets::{Button, List};

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Query,
    Archetypes,
    Systems,
}

#[derive(Default)]
struct WorldPanel {
    page: Page,
    editor: editor::Editor,
    query: LiveQuery,
    results: Results,
    archetypes: Archetypes,
    systems: List,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_panel(Panel::new("World", Slot::Bottom, keeping(draw)));
}

fn draw(panel: &mut WorldPanel, ui: &Ui, session: &mut Session) {
    for (page, label) in
        [(Page::Query, "Query"), (Page::Archetypes, "Archetypes"), (Page::Systems, "Systems")]
    {
        if Button::new(&format!("world/{label}"), label).on(panel.page == page).show(ui) {
            panel.page = page;
        }
        ui.same_line_with_spacing(0.0, if page == Page::Systems { theme::PADDING } else { theme::GAP });
    }
    match panel.page {
        Page::Query => {
            panel.editor.draw(ui, session.active().world());
            panel.query.follow(session, &panel.editor.text);
            panel.results.draw(ui, session, &panel.query);
        }
        Page::Archetypes => {
            if let Some(query) = panel.archetypes.draw(ui, session.active().world()) {
                (panel.editor.text, panel.page) = (query, Page::Query);
            }
        }
        Page::Systems => systems::draw(ui, session, &mut panel.systems),
    }
}
