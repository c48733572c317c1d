//! The program as a library: the same command line and editor, with the caller's components and systems.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Instant;

use longshot_ecs::{Component, Edit, Registry, Schedule, Tick};
use longshot_scene::Scene;
use longshot_session::Session;
use longshot_session::document::Document;

type Setup = Box<dyn FnOnce(&mut Session) -> anyhow::Result<()>>;

/// The `longshot` program, to extend and run.
///
/// ```no_run
/// use longshot::ecs::Component;
///
/// /// Can be hurt.
/// #[derive(Component, Clone, Default, PartialEq)]
/// struct Health {
///     points: f32,
/// }
///
/// fn main() -> std::process::ExitCode {
///     longshot::App::new().component::<Health>().run()
/// }
/// ```
#[must_use]
pub struct App {
    components: Vec<fn(&mut Registry) -> longshot_ecs::Result<()>>,
    setups: Vec<Setup>,
    pub(crate) started: Instant,
}

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl App {
    /// Longshot as it ships.
    pub fn new() -> Self {
        Self { components: Vec::new(), setups: Vec::new(), started: Instant::now() }
    }

    /// Makes `T` known to the editor and to every command.
    pub fn component<T: Component>(mut self) -> Self {
        self.components.push(|registry| registry.register::<T>().map(drop));
        self
    }

    /// Runs `system` on each tick of Play, in the phase [`Schedule::UPDATE`].
    pub fn system(
        mut self,
        name: &'static str,
        system: impl Fn(&mut Edit<'_>, Tick) -> longshot_ecs::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.setups.push(Box::new(move |session| {
            Ok(session.systems_mut().add(Schedule::UPDATE, name, system).map(drop)?)
        }));
        self
    }

    /// Runs `setup` when the editor starts, before it opens a file: to add commands, settings, hooks or phases.
    pub fn setup(mut self, setup: impl FnOnce(&mut Session) + 'static) -> Self {
        self.setups.push(Box::new(|session| {
            setup(session);
            Ok(())
        }));
        self
    }

    /// Does what the process's arguments say, and returns the exit status. Call it on the main thread.
    pub fn run(self) -> ExitCode {
        self.run_with(std::env::args_os().skip(1))
    }

    /// As [`run`](Self::run), with other arguments. They do not include the program's name.
    pub fn run_with(self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        crate::cli::run(self, std::iter::once("longshot".into()).chain(arguments.into_iter().map(Into::into)))
    }

    pub(crate) fn registry(&self) -> longshot_ecs::Result<Registry> {
        let mut registry = longshot_scene::components::registry();
        self.components.iter().try_for_each(|register| register(&mut registry))?;
        Ok(registry)
    }

    /// Gives a new session the components, and runs the setups.
    pub(crate) fn prepare(&mut self, session: &mut Session) -> anyhow::Result<()> {
        session.document = Document::new(Scene::with_registry(self.registry()?));
        self.setups.drain(..).try_for_each(|setup| setup(session))
    }
}
