//! The door to the editor's session.

use longshot_session::control::MethodResult;
use longshot_session::document::Document;
use longshot_session::overlay::Overlay;
use longshot_session::{Command, Session, Setting, State, ViewportTool};
use serde::de::DeserializeOwned;

use super::App;

impl App {
    /// Keeps `initial` in the session, for panels, tools and commands to share as `session[state]`.
    pub fn add_state<T: Default>(&mut self, initial: T) -> State<T> {
        let state = State::default();
        self.add_setup(move |session| session[state] = initial);
        state
    }

    /// Adds a command to its menu, the palette, the keymap and the control channel's `run`.
    pub fn add_command(&mut self, command: Command) -> &mut Self {
        self.add_setup(|session| session.commands.add(command))
    }

    /// Adds a method to the control channel. Its parameters are read into a `P`.
    pub fn add_method<P: DeserializeOwned>(
        &mut self,
        name: &'static str,
        method: impl Fn(&mut Session, P) -> MethodResult + 'static,
    ) -> &mut Self {
        self.add_setup(move |session| session.add_method(name, method))
    }

    /// Adds a setting to the user's file, the settings page and the control channel's `setting`.
    pub fn add_setting<T: 'static>(&mut self, setting: Setting<T>) -> &mut Self {
        self.add_setup(move |session| session.settings.declare(&setting))
    }

    /// Adds a tool, with the command that picks it up and puts it down.
    pub fn add_tool(&mut self, tool: ViewportTool) -> &mut Self {
        self.add_setup(|session| session.add_tool(tool))
    }

    /// Draws over each viewport that shows helpers, whichever tool is in hand.
    pub fn add_overlay(&mut self, draw: impl FnMut(&Session, &mut Overlay) + 'static) -> &mut Self {
        self.add_setup(|session| session.hooks.overlay.push(draw))
    }

    /// Calls `step` once a frame, with the seconds since the last. Slow work belongs in [`Session::start_job`].
    pub fn add_step(&mut self, step: impl FnMut(&mut Session, f64) + 'static) -> &mut Self {
        self.add_setup(|session| session.hooks.step.push(step))
    }

    /// Runs `setup` when the editor starts, before it opens a file. Commands that have no editor do not run it.
    pub fn add_setup(&mut self, setup: impl FnOnce(&mut Session) + 'static) -> &mut Self {
        self.setups.push(Box::new(|session| {
            setup(session);
            Ok(())
        }));
        self
    }

    /// Gives a new session what the plugins have added.
    pub(crate) fn prepare(&mut self, session: &mut Session) -> anyhow::Result<()> {
        session.document = Document::new(self.engine()?.scene());
        self.setups.drain(..).try_for_each(|setup| setup(session))
    }
}
