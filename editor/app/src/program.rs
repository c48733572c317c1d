//! The program: the core, the list of plugins, and the command line.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::App;
use crate::plugins::PLUGINS;

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl App {
    /// Longshot as it ships.
    #[must_use]
    pub fn new() -> Self {
        PLUGINS.iter().fold(Self::bare(), Self::plugin)
    }

    /// Does what the process's arguments say, and returns the exit status. Call it on the main thread.
    pub fn run(self) -> ExitCode {
        self.run_with(std::env::args_os().skip(1))
    }

    /// As [`run`](Self::run), with other arguments. They do not include the program's name.
    pub fn run_with(self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        crate::cli::run(
            self,
            std::iter::once(crate::context::program_name().into())
                .chain(arguments.into_iter().map(Into::into)),
        )
    }
}
