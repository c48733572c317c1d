//! What features add to the window: panels, dialogs, workspaces and parts of the status bar.

use imgui::Ui;
use longshot_session::Session;
pub(super) use longshot_session::settings::LEVEL;

/// Where the default layout puts a panel. Panels of one slot are tabs, in the order added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Left,
    LowerLeft,
    Right,
    Bottom,
}

type Draw<R> = Box<dyn FnMut(&Ui, &mut Session) -> R>;

/// A dockable window. It gets an entry in the Window menu, and a command such as `show_outliner`.
pub(crate) struct Panel {
    pub(super) title: &'static str,
    pub(super) slot: Slot,
    pub(super) workspace: Option<&'static str>,
    pub(super) open_at_first: bool,
    pub(super) draw: Draw<()>,
}

impl Panel {
    /// `draw` runs inside the panel's window, in each frame that shows it.
    pub(crate) fn new<S: 'static>(
        title: &'static str,
        slot: Slot,
        mut state: S,
        draw: fn(&mut S, &Ui, &mut Session),
    ) -> Self {
        let draw = Box::new(move |ui: &Ui, session: &mut Session| draw(&mut state, ui, session));
        Self { title, slot, workspace: None, open_at_first: true, draw }
    }

    /// Shows it in this workspace alone.
    pub(crate) fn workspace(self, name: &'static str) -> Self {
        Self { workspace: Some(name), ..self }
    }

    /// Leaves it out of the default layout, until it is asked for.
    pub(crate) fn closed(self) -> Self {
        Self { open_at_first: false, ..self }
    }
}

/// A window over all the others, which `Request::Dialog(id)` opens and Escape closes.
pub(crate) struct Dialog {
    pub(super) id: &'static str,
    pub(super) title: &'static str,
    pub(super) size: [f32; 2],
    pub(super) draw: Draw<bool>,
}

impl Dialog {
    /// A height of zero fits the contents.
    pub(crate) fn size(&mut self, width: f32, height: f32) {
        self.size = [width, height];
    }
}

/// Everything that features have added.
#[derive(Default)]
pub(crate) struct Registry {
    pub(super) panels: Vec<Panel>,
    pub(super) dialogs: Vec<Dialog>,
    pub(super) workspaces: Vec<&'static str>,
    pub(super) status: Vec<fn(&Ui, &mut Session)>,
}

impl Registry {
    pub(crate) fn panel(&mut self, panel: Panel) {
        self.panels.push(panel);
    }

    /// `draw` returns whether the dialog stays open. Without a title it has no heading.
    pub(crate) fn dialog<S: 'static>(
        &mut self,
        id: &'static str,
        title: &'static str,
        mut state: S,
        draw: fn(&mut S, &Ui, &mut Session) -> bool,
    ) -> &mut Dialog {
        let draw = Box::new(move |ui: &Ui, session: &mut Session| draw(&mut state, ui, session));
        self.dialogs.push_mut(Dialog { id, title, size: [460.0, 0.0], draw })
    }

    /// Adds a toolbar button and a command such as `workspace_land`. The setting `ui.workspace` has the current one.
    pub(crate) fn workspace(&mut self, name: &'static str) {
        self.workspaces.push(name);
    }

    /// `draw` adds one line of widgets, or nothing, to the status bar.
    pub(crate) fn status(&mut self, draw: fn(&Ui, &mut Session)) {
        self.status.push(draw);
    }
}
