//! What the commands that would ask a question do for a script, which cannot answer one.

use crate::{CommandResult, Session};

impl Session {
    /// As [`run`](Self::run), but the command does its work or fails.
    pub(crate) fn run_unasked(&mut self, command: &str) -> CommandResult {
        match command {
            "new" => self.new_scene(),
            "save" if self.save_path().is_none() => {
                return Err("the scene has no file yet: give the `save` method a path".into());
            }
            "recover" => match self.recoverable().first() {
                Some(_) if self.document.is_unsaved() => {
                    return Err("recovering would replace unsaved edits: save them, or run `new`".into());
                }
                Some(newest) => self.recover(newest)?,
                None => self.run(command)?,
            },
            _ => self.run(command)?,
        }
        Ok(())
    }
}
