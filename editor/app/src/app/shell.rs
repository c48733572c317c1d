//! The door to the editor's window.

use imgui::Ui;
use longshot_ecs::Component;
use longshot_session::settings::WORKSPACE;
use longshot_session::{Command, Request, Session, ViewportId};

use super::App;
use crate::ui::hints::Hints;
use crate::ui::icon::Icon;
use crate::ui::parts::{Dialog, Panel, Workspace, asking};

impl App {
    /// Adds a panel, with its line in the Window menu and a command such as `show_outliner`. It takes the place of
    /// an earlier one of the same title.
    pub fn add_panel(&mut self, panel: Panel) -> &mut Self {
        let show = asking(command_id("show", panel.title), panel.title, Request::Dialog(panel.title));
        put(&mut self.parts.panels, panel, |panel| panel.title);
        self.add_command(
            show.menu("Window").group(1).help("Shows this panel. Right-click its tab to close it."),
        )
    }

    /// Adds a dialog, in the place of any earlier one of the same id.
    pub fn add_dialog(&mut self, dialog: Dialog) -> &mut Self {
        put(&mut self.parts.dialogs, dialog, |dialog| dialog.id);
        self
    }

    /// Adds a workspace for [`Panel::workspace`] to name, with its toolbar button and a command such as
    /// `workspace_level`. The setting `ui.workspace` has the current one.
    pub fn add_workspace(&mut self, name: &'static str, icon: Icon) -> &mut Self {
        let command = command_id("workspace", name);
        let switch = Command::new(&command, format!("{name} Workspace"), move |session| {
            Ok(session.settings.set(WORKSPACE, name)?)
        });
        icon.reserve();
        put(&mut self.parts.workspaces, Workspace { name, icon, command }, |workspace| workspace.name);
        self.add_command(
            switch.menu("Window").checked(move |session| session.settings.text(WORKSPACE) == name),
        )
    }

    /// `draw` adds one line of widgets, or nothing, to the status bar.
    pub fn add_status(&mut self, draw: impl FnMut(&Ui, &mut Session) + 'static) -> &mut Self {
        self.parts.status.push(Box::new(draw));
        self
    }

    /// `draw` runs inside each viewport's window, once its picture is laid out.
    pub(crate) fn add_to_viewports(
        &mut self,
        draw: impl FnMut(&Ui, &mut Session, ViewportId) + 'static,
    ) -> &mut Self {
        self.parts.in_viewports.push(Box::new(draw));
        self
    }

    /// `draw` may add shapes, but no widgets, over each viewport's picture. It runs after the session's step.
    pub(crate) fn add_over_viewports(
        &mut self,
        draw: impl FnMut(&Ui, &mut Session, ViewportId) + 'static,
    ) -> &mut Self {
        self.parts.over_viewports.push(Box::new(draw));
        self
    }

    /// Adds the component `T`, and says how the editor shows it. Later hints take the place of earlier ones.
    pub fn add_hints<T: Component>(&mut self, hints: Hints<T>) -> &mut Self {
        self.add_to_registry(|registry| hints.attach_to(registry))
    }
}

fn command_id(verb: &str, title: &str) -> String {
    format!("{verb}_{}", title.to_lowercase().replace(' ', "_"))
}

/// ImGui knows a window by its name, so two of one name cannot both be there.
fn put<T>(parts: &mut Vec<T>, part: T, name: fn(&T) -> &'static str) {
    match parts.iter_mut().find(|known| name(known) == name(&part)) {
        Some(known) => *known = part,
        None => parts.push(part),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::parts::Slot;

    #[test]
    fn a_panel_takes_the_place_of_one_with_its_title() {
        let mut app = App::bare();
        for (title, slot) in [("A", Slot::Left), ("B", Slot::Left), ("A", Slot::Right)] {
            app.add_panel(Panel::new(title, slot, |_, _| {}));
        }
        let panels: Vec<_> = app.parts.panels.iter().map(|panel| (panel.title, panel.slot)).collect();
        assert_eq!(panels, [("A", Slot::Right), ("B", Slot::Left)]);
    }
}
