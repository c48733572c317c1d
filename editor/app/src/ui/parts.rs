//! What plugins add to the window: panels, dialogs, workspaces, and parts of the status bar and the viewports.

use imgui::Ui;
use longshot_session::{Command, Request, Session, ViewportId};

use super::icon::Icon;

/// Where the default layout puts a panel. Panels of one slot are tabs, in the order added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    Left,
    LowerLeft,
    Right,
    Bottom,
}

pub(crate) type Draw<R = ()> = Box<dyn FnMut(&Ui, &mut Session) -> R>;
pub(crate) type DrawInViewport = Box<dyn FnMut(&Ui, &mut Session, ViewportId)>;

/// A dockable window.
#[must_use]
pub struct Panel {
    pub(crate) title: &'static str,
    pub(crate) slot: Slot,
    pub(crate) workspace: Option<&'static str>,
    pub(crate) open_at_first: bool,
    pub(crate) draw: Draw,
}

impl Panel {
    /// `draw` runs inside the panel's window, in each frame that shows it.
    pub fn new(title: &'static str, slot: Slot, draw: impl FnMut(&Ui, &mut Session) + 'static) -> Self {
        Self { title, slot, workspace: None, open_at_first: true, draw: Box::new(draw) }
    }

    /// Shows it in this workspace alone.
    pub fn workspace(self, name: &'static str) -> Self {
        Self { workspace: Some(name), ..self }
    }

    /// Leaves it out of the default layout, until it is asked for.
    pub fn closed(self) -> Self {
        Self { open_at_first: false, ..self }
    }
}

/// A window over all the others, which `Request::Dialog(id)` opens and Escape closes.
#[must_use]
pub struct Dialog {
    pub(crate) id: &'static str,
    pub(crate) title: &'static str,
    pub(crate) size: [f32; 2],
    pub(crate) draw: Draw<bool>,
}

impl Dialog {
    /// `draw` returns whether the dialog stays open. With an empty title it has no heading.
    pub fn new(
        id: &'static str,
        title: &'static str,
        draw: impl FnMut(&Ui, &mut Session) -> bool + 'static,
    ) -> Self {
        Self { id, title, size: [460.0, 0.0], draw: Box::new(draw) }
    }

    /// In logical pixels. A height of zero fits the contents.
    pub fn size(self, width: f32, height: f32) -> Self {
        Self { size: [width, height], ..self }
    }
}

pub(crate) struct Workspace {
    pub(crate) name: &'static str,
    pub(crate) icon: Icon,
    /// The id of the command that switches to it.
    pub(crate) command: String,
}

/// Everything that plugins have added.
#[derive(Default)]
pub(crate) struct Parts {
    pub(crate) panels: Vec<Panel>,
    pub(crate) dialogs: Vec<Dialog>,
    pub(crate) workspaces: Vec<Workspace>,
    pub(crate) status: Vec<Draw>,
    pub(crate) in_viewports: Vec<DrawInViewport>,
    pub(crate) over_viewports: Vec<DrawInViewport>,
}

/// A function to draw with, which keeps a `S` from frame to frame.
pub(crate) fn keeping<S: Default + 'static, R: 'static>(
    draw: fn(&mut S, &Ui, &mut Session) -> R,
) -> impl FnMut(&Ui, &mut Session) -> R {
    let mut state = S::default();
    move |ui, session| draw(&mut state, ui, session)
}

/// A command that only hands a request to the window.
pub(crate) fn asking(id: impl Into<String>, label: &str, request: Request) -> Command {
    Command::new(id, label, move |session: &mut Session| {
        session.ask(request.clone());
        Ok(())
    })
}
