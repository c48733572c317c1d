//! Systems, run in named phases.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::{Edit, Error, Result, World};

/// The step that systems are asked to take.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Tick {
    /// Seconds since the first tick began, at the end of this one.
    pub time: f64,
    /// The length of this tick in seconds.
    pub delta: f64,
}

impl Tick {
    /// A tick of `delta` seconds that ends at `time`.
    pub fn new(time: f64, delta: f64) -> Self {
        Self { time, delta }
    }
}

type System<C> = dyn Fn(&mut Edit<'_>, &C, Tick) -> Result<()> + Send + Sync;

struct Phase<C> {
    name: SmolStr,
    systems: Vec<(SmolStr, Arc<System<C>>)>,
}

/// Systems in the order they run: phase by phase, and within a phase as they were added. Besides the world,
/// they may read a `C`.
pub struct Schedule<C = ()> {
    phases: Vec<Phase<C>>,
    reads_context: bool,
}

impl<C> Clone for Schedule<C> {
    fn clone(&self) -> Self {
        let copy = |phase: &Phase<C>| Phase { name: phase.name.clone(), systems: phase.systems.clone() };
        Self { phases: self.phases.iter().map(copy).collect(), ..*self }
    }
}

/// A system returned an error.
#[derive(Debug, thiserror::Error)]
#[error("the system '{system}' failed: {error}")]
#[non_exhaustive]
pub struct SystemError {
    pub system: String,
    pub error: Error,
}

impl<C> Default for Schedule<C> {
    fn default() -> Self {
        let phase = |name| Phase { name: SmolStr::new_static(name), systems: Vec::new() };
        Self {
            phases: [Schedule::PRE_UPDATE, Schedule::UPDATE, Schedule::POST_UPDATE].map(phase).into(),
            reads_context: false,
        }
    }
}

impl Schedule {
    /// The phase for reading input.
    pub const PRE_UPDATE: &str = "pre_update";
    /// The phase for most behaviour.
    pub const UPDATE: &str = "update";
    /// The phase for what follows the results of `update`, such as a chase camera.
    pub const POST_UPDATE: &str = "post_update";

    /// The three built-in phases, with no systems.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs every system once, and stops at the first that fails.
    pub fn run(&self, world: &mut World, tick: Tick) -> Result<(), SystemError> {
        self.run_with(world, &(), tick)
    }
}

impl<C> Schedule<C> {
    /// Adds a phase that runs right after the phase `after`.
    pub fn add_phase(&mut self, name: &str, after: &str) -> Result<&mut Self> {
        if self.position(name).is_ok() {
            return Err(Error::refused(format_args!("there already is a phase named '{name}'")));
        }
        self.phases.insert(self.position(after)? + 1, Phase { name: name.into(), systems: Vec::new() });
        Ok(self)
    }

    /// Adds a system at the end of `phase`.
    pub fn add(
        &mut self,
        phase: &str,
        name: &str,
        system: impl Fn(&mut Edit<'_>, Tick) -> Result<()> + Send + Sync + 'static,
    ) -> Result<&mut Self> {
        self.push(phase, name, Arc::new(move |edit, _, tick| system(edit, tick)))
    }

    /// As [`add`](Self::add), for a system that also reads the context.
    pub fn add_reading(
        &mut self,
        phase: &str,
        name: &str,
        system: impl Fn(&mut Edit<'_>, &C, Tick) -> Result<()> + Send + Sync + 'static,
    ) -> Result<&mut Self> {
        self.reads_context = true;
        self.push(phase, name, Arc::new(system))
    }

    /// Whether any system does, so that the context is worth bringing up to date.
    pub fn reads_context(&self) -> bool {
        self.reads_context
    }

    /// Runs every system once, and stops at the first that fails.
    pub fn run_with(&self, world: &mut World, context: &C, tick: Tick) -> Result<(), SystemError> {
        for (name, system) in self.phases.iter().flat_map(|phase| &phase.systems) {
            system(&mut world.edit(), context, tick)
                .map_err(|error| SystemError { system: name.to_string(), error })?;
        }
        Ok(())
    }

    fn push(&mut self, phase: &str, name: &str, system: Arc<System<C>>) -> Result<&mut Self> {
        let phase = self.position(phase)?;
        self.phases[phase].systems.push((name.into(), system));
        Ok(self)
    }

    fn position(&self, name: &str) -> Result<usize> {
        let position = self.phases.iter().position(|phase| phase.name == name);
        position.ok_or_else(|| Error::refused(format_args!("there is no phase named '{name}'")))
    }
}
