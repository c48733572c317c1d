//! Systems, run in named phases. Neighbours that declare their access, and do not clash, run side by side.

mod data;
mod each;
mod system;

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use smol_str::SmolStr;

pub use self::data::SystemData;
pub use self::each::Scope;
use self::system::Body;
pub use self::system::{System, SystemInfo};
use crate::{ChangeCursor, Edit, Error, Result, Undo, World};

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

/// What a schedule runs on: a world, and a `C` that follows from it.
pub trait Host<C> {
    fn parts(&mut self) -> (&mut World, &C);

    /// Brings the `C` up to date with the world.
    fn catch_up(&mut self) {}
}

impl Host<()> for World {
    fn parts(&mut self) -> (&mut World, &()) {
        (self, &())
    }
}

struct Phase<C> {
    name: SmolStr,
    systems: Vec<Arc<System<C>>>,
}

/// Systems in the order they run: phase by phase, and within a phase as they were added. Besides the world,
/// they may read a `C`.
pub struct Schedule<C = ()> {
    phases: Vec<Phase<C>>,
}

impl<C> Clone for Schedule<C> {
    fn clone(&self) -> Self {
        let copy = |phase: &Phase<C>| Phase { name: phase.name.clone(), systems: phase.systems.clone() };
        Self { phases: self.phases.iter().map(copy).collect() }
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
        Self { phases: [Schedule::PRE_UPDATE, Schedule::UPDATE, Schedule::POST_UPDATE].map(phase).into() }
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
}

impl<C: Sync + 'static> Schedule<C> {
    /// Adds a phase that runs right after the phase `after`.
    pub fn add_phase(&mut self, name: &str, after: &str) -> Result<&mut Self> {
        if self.position(name).is_ok() {
            return Err(Error::refused(format_args!("there already is a phase named '{name}'")));
        }
        self.phases.insert(self.position(after)? + 1, Phase { name: name.into(), systems: Vec::new() });
        Ok(self)
    }

    /// Adds a system at the end of its phase.
    pub fn add_system(&mut self, system: System<C>) -> Result<&mut Self> {
        system
            .check()
            .map_err(|error| Error::refused(format_args!("the system '{}': {error}", system.name)))?;
        let phase = self.position(&system.phase)?;
        self.phases[phase].systems.push(Arc::new(system));
        Ok(self)
    }

    /// Adds an [exclusive](System::exclusive) system at the end of `phase`.
    pub fn add(
        &mut self,
        phase: &str,
        name: &str,
        system: impl Fn(&mut Edit<'_>, Tick) -> Result<()> + Send + Sync + 'static,
    ) -> Result<&mut Self> {
        self.add_system(System::exclusive(name, move |edit, _, tick| system(edit, tick)).in_phase(phase))
    }

    /// As [`add`](Self::add), for a system that also reads the context.
    pub fn add_reading(
        &mut self,
        phase: &str,
        name: &str,
        system: impl Fn(&mut Edit<'_>, &C, Tick) -> Result<()> + Send + Sync + 'static,
    ) -> Result<&mut Self> {
        self.add_system(System::exclusive(name, system).in_phase(phase).reads_context())
    }

    /// Every system, in the order they run.
    pub fn systems(&self) -> impl Iterator<Item = SystemInfo<'_>> {
        let groups = self.groups(|_| true).into_iter().enumerate();
        groups.flat_map(|(number, group)| group.into_iter().map(move |system| system.info(number)))
    }

    /// Runs every system once, and stops at the first that fails. The values that declared systems write are the
    /// state of a simulation: on instances they do not become overrides.
    pub fn run(&self, host: &mut impl Host<C>, tick: Tick) -> Result<(), SystemError> {
        let groups = self.groups(|_| true);
        if groups.iter().flatten().any(|system| system.needs_first_context(host.parts().0)) {
            host.catch_up();
        }
        for group in groups {
            if group.iter().any(|system| system.needs_fresh_context(host.parts().0)) {
                host.catch_up();
            }
            let (world, context) = host.parts();
            run_group(&group, &mut world.edit(), context, tick)?;
        }
        Ok(())
    }

    /// Runs the systems for [editing](System::while_editing) that the changes `since` a cursor concern, and
    /// adds their writes to `step`. After a failure it holds those of the systems before.
    pub fn follow_edit(
        &self,
        host: &mut impl Host<C>,
        since: ChangeCursor,
        step: &mut Undo,
    ) -> Result<(), SystemError> {
        for mut group in self.groups(|system| system.while_editing) {
            let changes = host.parts().0.changes_since(since);
            group.retain(|system| {
                changes.is_none_or(|all| all.iter().any(|one| system.is_woken_by(one.kind)))
            });
            let Some(first) = group.first() else { continue };
            host.catch_up();
            let (world, context) = host.parts();
            let mut failure = None;
            let written = world.transaction(|edit| {
                run_group(&group, edit, context, Tick::default())
                    .map_err(|error| failure.insert(error).error.clone())
            });
            step.absorb(written.map_err(|error| failure.unwrap_or_else(|| first.failure(error)))?.1);
        }
        Ok(())
    }

    /// Whether any system runs while editing.
    pub fn follows_edits(&self) -> bool {
        self.phases.iter().flat_map(|phase| &phase.systems).any(|system| system.while_editing)
    }

    /// Runs of systems that give the same result side by side as one after the other.
    fn groups(&self, is_wanted: impl Fn(&System<C>) -> bool) -> Vec<Vec<&System<C>>> {
        let mut groups: Vec<Vec<&System<C>>> = Vec::new();
        for system in self.phases.iter().flat_map(|phase| &phase.systems).filter(|system| is_wanted(system)) {
            match groups.last_mut().filter(|group| group.iter().all(|earlier| system.can_join(earlier))) {
                Some(group) => group.push(system),
                None => groups.push(vec![&**system]),
            }
        }
        groups
    }

    fn position(&self, name: &str) -> Result<usize> {
        let position = self.phases.iter().position(|phase| phase.name == name);
        position.ok_or_else(|| Error::refused(format_args!("there is no phase named '{name}'")))
    }
}

fn run_group<C: Sync + 'static>(
    group: &[&System<C>],
    edit: &mut Edit<'_>,
    context: &C,
    tick: Tick,
) -> Result<(), SystemError> {
    let mut prepared = Vec::new();
    for &system in group {
        let start = Instant::now();
        match &system.body {
            _ if !system.is_needed(edit) => system.note_run(start.elapsed(), Some(0)),
            Body::Exclusive(run) => {
                let outcome = run(edit, context, tick);
                system.note_run(start.elapsed(), None);
                outcome.map_err(|error| system.failure(error))?;
            }
            Body::Declared(body) => {
                let filter = body.prepare(edit, &system.access).map_err(|error| system.failure(error))?;
                prepared.push((system, body, filter, start.elapsed()));
            }
        }
    }
    let (world, is_in_place) = (&**edit, !edit.is_recording());
    let outcomes: Vec<_> = (prepared.into_par_iter())
        .map(|(system, body, filter, time)| {
            let (start, scope) = (Instant::now(), || Scope::new(world, context, tick, &system.access));
            (system, body.run(&scope, filter.as_ref(), is_in_place), time + start.elapsed())
        })
        .collect();

    // Every write is in the change log before anything can fail.
    let mut queued = Vec::new();
    for (system, outputs, time) in outcomes {
        let start = Instant::now();
        outputs.iter().for_each(|output| edit.announce(&output.written, &output.passed_on));
        queued.push((system, outputs, time + start.elapsed()));
    }
    for (system, outputs, time) in queued {
        let (start, entities) = (Instant::now(), outputs.iter().map(|output| output.entities).sum());
        let outcome = outputs.into_iter().try_for_each(|output| output.finish(edit));
        system.note_run(time + start.elapsed(), Some(entities));
        outcome.map_err(|error| system.failure(error))?;
    }
    Ok(())
}
