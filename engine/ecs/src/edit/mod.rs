//! Writing to the world. Every write is an [`Op`], which yields its own inverse.

mod bulk;
mod components;
mod entities;
mod op;
mod prefabs;
mod references;
mod relations;
mod restore;

use std::any::Any;
use std::ops::Deref;

pub use op::{Touched, Undo};

use self::op::Op;
use crate::{Commands, ComponentId, Entity, Error, Result, World};

/// Observers whose commands wake observers, for more rounds than this, would never stop.
const MAX_OBSERVER_ROUNDS: usize = 1000;

/// Write access to a [`World`], which it also dereferences to. Each call either does all it says or
/// returns an error and changes nothing.
pub struct Edit<'w> {
    world: &'w mut World,
    /// The inverses of what has been done, oldest first.
    inverses: Vec<Op>,
    /// Whether inverses are being kept.
    is_recording: bool,
    /// Whether a write is under way, which observers' commands must not interrupt.
    is_busy: bool,
    /// Whether observers' commands are dropped.
    is_loading: bool,
    /// How many checkpoints are open. Observers of queries wait for the outermost.
    depth: usize,
}

impl Deref for Edit<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}

impl World {
    /// Write access without undo, for building a world and for systems.
    pub fn edit(&mut self) -> Edit<'_> {
        self.catch_up_query_observers();
        self.log.trim(self.storage.len() as usize);
        Edit {
            world: self,
            inverses: Vec::new(),
            is_recording: false,
            is_busy: false,
            is_loading: false,
            depth: 0,
        }
    }

    /// As [`edit`](Self::edit), for putting in what a file holds. Observers are called, but their commands are
    /// dropped: the file has the results already, and opening it must not change it.
    pub fn load(&mut self) -> Edit<'_> {
        Edit { is_loading: true, ..self.edit() }
    }

    /// Runs `body`, and returns with its result the way to undo it. If it fails or panics, all that it did
    /// is rolled back.
    pub fn transaction<R, E: From<Error>>(
        &mut self,
        body: impl FnOnce(&mut Edit<'_>) -> Result<R, E>,
    ) -> Result<(R, Undo), E> {
        let mut edit = self.edit();
        edit.is_recording = true;
        let result = edit.atomically(body)?;
        Ok((result, Undo(edit.inverses)))
    }

    /// Undoes a transaction, and returns the way to redo it, which is replayed the same way.
    pub fn replay(&mut self, undo: Undo) -> Result<Undo> {
        let replay = |edit: &mut Edit<'_>| {
            edit.is_loading = true;
            undo.0.into_iter().rev().try_for_each(|op| edit.perform(op))
        };
        self.transaction(replay).map(|((), redo)| redo)
    }
}

/// Rolls an [`Edit`] back when dropped, unless it was kept.
struct Checkpoint<'e, 'w> {
    edit: &'e mut Edit<'w>,
    inverses: usize,
    commands: usize,
    revision: u64,
    was_recording: bool,
    is_kept: bool,
}

impl Drop for Checkpoint<'_, '_> {
    fn drop(&mut self) {
        let Edit { world, inverses, is_recording, depth, .. } = self.edit;
        *depth -= 1;
        if !self.is_kept {
            for op in inverses.drain(self.inverses..).rev() {
                // The world was in each of these states a moment ago, so there is nothing to refuse.
                op.apply(world).and_then(|_| world.settle()).ok();
            }
            world.deferred.0.truncate(self.commands);
            world.revision = self.revision;
            if *depth == 0 && !std::thread::panicking() {
                world.catch_up_query_observers();
            }
        }
        *is_recording = self.was_recording;
        if !self.was_recording {
            inverses.clear();
        }
    }
}

impl<'w> Edit<'w> {
    /// Runs `body`. If it fails or panics, all that it did is rolled back.
    pub fn atomically<R, E: From<Error>>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Result<R, E>,
    ) -> Result<R, E> {
        let mut checkpoint = self.checkpoint();
        let result = body(checkpoint.edit)?;
        checkpoint.edit.wake_observers()?;
        checkpoint.is_kept = true;
        Ok(result)
    }

    /// Like `atomically`, for one write made of several: observers' commands wait until all are done.
    fn as_one_write<R>(&mut self, body: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.atomically(|edit| {
            let was_busy = std::mem::replace(&mut edit.is_busy, true);
            let result = body(edit);
            edit.is_busy = was_busy;
            result
        })
    }

    fn checkpoint(&mut self) -> Checkpoint<'_, 'w> {
        self.depth += 1;
        Checkpoint {
            inverses: self.inverses.len(),
            commands: self.world.deferred.0.len(),
            revision: self.world.revision,
            was_recording: std::mem::replace(&mut self.is_recording, true),
            is_kept: false,
            edit: self,
        }
    }

    /// Runs queued commands in order.
    pub fn apply(&mut self, commands: Commands) -> Result<()> {
        self.atomically(|edit| commands.0.into_iter().try_for_each(|command| command(edit)))
    }

    /// Calls the observers of the event's type whose queries the entity matches. Their commands join the transaction.
    pub fn emit(&mut self, entity: Entity, event: impl Any) -> Result<()> {
        if !self.contains(entity) {
            return Err(Error::Despawned);
        }
        self.atomically(|edit| edit.world.notify_of_event(entity, &event))
    }

    /// Ends a write that has no checkpoint of its own.
    fn run_deferred(&mut self) -> Result<()> {
        self.atomically(|_| Ok(()))
    }

    fn wake_observers(&mut self) -> Result<()> {
        let is_outermost = self.depth == 1 && !self.world.registry.query_observers.is_empty();
        if self.is_loading {
            if is_outermost {
                self.world.catch_up_query_observers();
            }
            self.world.deferred.0.clear();
        }
        for _ in 0..MAX_OBSERVER_ROUNDS {
            if is_outermost && !self.is_loading && self.world.deferred.0.is_empty() {
                self.world.notify_query_observers()?;
            }
            if self.is_busy || self.world.deferred.0.is_empty() {
                return Ok(());
            }
            let commands = std::mem::take(&mut self.world.deferred);
            self.is_busy = true;
            let result = commands.0.into_iter().try_for_each(|command| command(self));
            self.is_busy = false;
            result?;
        }
        Err(Error::refused("observers keep waking each other"))
    }

    /// Applies an operation, and brings what is derived up to date. Call it within `as_one_write`.
    fn perform(&mut self, op: Op) -> Result<()> {
        let inverse = op.apply(self.world)?;
        self.inverses.push(inverse);
        self.world.settle()
    }

    /// Refuses entities that cannot be written to.
    #[inline]
    fn check_writable(&self, entity: Entity) -> Result<()> {
        match self.world.nodes.get(entity) {
            None => Err(Error::Despawned),
            Some(node) if node.generated => Err(Error::Generated(self.path(entity))),
            Some(_) => Ok(()),
        }
    }

    /// Whether a write to `component` may skip its inverse: nobody asked for one, and no observer can make it fail.
    #[inline]
    fn is_unwatched(&self, component: ComponentId) -> bool {
        !self.is_recording
            && !self.world.registry.query_observers.read(component)
            && !self.world.registry.observers.iter().any(|observer| observer.component == component)
    }
}
