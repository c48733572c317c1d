//! The Assets panel: the scene's models and prefabs and the project's files, ready to be dragged into a view.

mod dragging;
mod listing;
mod pictures;
mod prefabs;
mod project;
mod tiles;

use imgui::Ui;
use longshot_session::Session;

use crate::App;
use crate::ui::icon::Icon;
use crate::ui::parts::{Panel, Slot};
use crate::ui::theme;
use crate::ui::widgets::{self, Button};
use prefabs::Prefabs;
use project::Project;

struct Assets {
    filter: String,
    prefabs: Prefabs,
    project: Project,
}

pub(crate) fn plugin(app: &mut App) {
    let (pictures, picture) = (app.shared(), app.add_state(None));
    let mut assets = Assets {
        filter: String::new(),
        prefabs: Prefabs::new(pictures),
        project: Project::new(pictures, picture),
    };
    project::add_to(app);
    app.add_panel(Panel::new("Assets", Slot::LowerLeft, move |ui, session| assets.draw(ui, session)))
        .add_to_viewports(move |ui, session, viewport| dragging::follow(ui, session, viewport, picture));
}

impl Assets {
    fn draw(&mut self, ui: &Ui, session: &mut Session) {
        let buttons = [
            ("choose_project_folder", "assets:folder", Icon::Folder),
            ("import_models", "assets:import", Icon::Import),
        ];
        ui.set_next_item_width(-2.0 * (theme::FIELD_HEIGHT + theme::GAP));
        widgets::search(ui, "assets:filter", &mut self.filter, "Search");
        for (command, id, icon) in buttons {
            ui.same_line_with_spacing(0.0, theme::GAP);
            widgets::command_button(ui, session, command, Button::new(id, "").icon(icon).flat());
        }
        let (wanted, mut menu_of) = (self.filter.trim().to_lowercase(), None);
        let has_project = self.project.follow(session, !wanted.is_empty());
        let has_prefabs = self.prefabs.follow(session);
        if !has_project && !has_prefabs {
            let lines = ["No models or prefabs", "Choose a folder of them,", "or drop one on the window."];
            return widgets::placeholder(ui, Icon::Model, &lines);
        }
        ui.child_window("tiles").build(|| {
            // The project comes first, so that its tiles stay where they are as the scene gains models.
            if has_project {
                self.project.draw(ui, session, &wanted);
            }
            if has_prefabs
                && (!has_project || widgets::section(ui, "assets:scene", Icon::Prefab, "In the scene"))
            {
                menu_of = self.prefabs.draw(ui, session, &wanted);
            }
        });
        self.prefabs.draw_menu(ui, session, menu_of);
    }
}
