//! The door to the editor's session.

use longshot_session::document::Document;
use longshot_session::{Command, Session};

use super::App;

impl App {
    /// Adds a command to its menu, the palette, the keymap and the control channel's `run`.
    pub fn add_command(&mut self, command: Command) -> &mut Self {
        self.add_setup(|session| session.commands.add(command))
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
