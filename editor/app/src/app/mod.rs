//! What plugins add to. Each file here is one of the doors.

mod assets;
mod device;
mod engine;
mod extraction;
mod frame;
mod parameters;
mod session;
mod shell;
mod world;

use std::any::Any;
use std::time::Instant;

use longshot_ecs::{Component, Edit, Tick};
use longshot_session::{Session, State};

pub(crate) use self::device::DeviceOptions;
pub use self::engine::Engine;
use crate::ui::parts::Parts;

type Setup = Box<dyn FnOnce(&mut Session) -> anyhow::Result<()>>;

/// The `longshot` program, to extend and run.
///
/// A plugin is a function of `&mut App` that calls its `add_` methods. What it adds to the world and the frame
/// holds in every command, and not only in the editor.
///
/// ```no_run
/// use longshot::prelude::*;
///
/// /// Can be hurt.
/// #[derive(Component, Clone, Default, PartialEq)]
/// struct Health {
///     points: f32,
/// }
///
/// fn health(app: &mut App) {
///     app.add_component::<Health>();
/// }
///
/// fn main() -> std::process::ExitCode {
///     App::new().plugin(health).run()
/// }
/// ```
pub struct App {
    engine: Engine,
    setups: Vec<Setup>,
    pub(crate) parts: Parts,
    /// The handles that [`shared`](Self::shared) has given out.
    shared: Vec<Box<dyn Any>>,
    /// The first thing that could not be added.
    failure: Option<longshot_ecs::Error>,
    pub(crate) started: Instant,
}

impl App {
    /// The core, without any plugin.
    pub(crate) fn bare() -> Self {
        Self {
            engine: Engine::core(),
            setups: Vec::new(),
            parts: Parts::default(),
            shared: Vec::new(),
            failure: None,
            started: Instant::now(),
        }
    }

    /// The handle of the one `T` that the frame loop shares with plugins. Whoever asks first makes it.
    pub(crate) fn shared<T: Default>(&mut self) -> State<T> {
        self.shared.iter().find_map(|state| state.downcast_ref().copied()).unwrap_or_else(|| {
            let state = State::default();
            self.shared.push(Box::new(state));
            state
        })
    }

    /// Calls `plugin` at once.
    #[must_use]
    pub fn plugin(mut self, plugin: impl FnOnce(&mut Self)) -> Self {
        plugin(&mut self);
        self
    }

    /// A plugin that only calls [`add_component`](Self::add_component).
    #[must_use]
    pub fn component<T: Component>(self) -> Self {
        self.plugin(|app| _ = app.add_component::<T>())
    }

    /// A plugin that only calls [`add_system`](Self::add_system).
    #[must_use]
    pub fn system(
        self,
        name: &'static str,
        system: impl Fn(&mut Edit<'_>, Tick) -> longshot_ecs::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.plugin(|app| _ = app.add_system(name, system))
    }

    /// A plugin that only calls [`add_setup`](Self::add_setup).
    #[must_use]
    pub fn setup(self, setup: impl FnOnce(&mut Session) + 'static) -> Self {
        self.plugin(|app| _ = app.add_setup(setup))
    }

    /// All that works without an editor. It fails if a plugin's addition did, as for two components of one name.
    pub fn engine(&self) -> longshot_ecs::Result<Engine> {
        self.failure.clone().map_or_else(|| Ok(self.engine.clone()), Err)
    }
}
