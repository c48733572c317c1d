//! Observers, which hear of every write to a component, and commands, which are writes put off until
//! the world can be borrowed again.

use std::sync::Arc;

use crate::{Component, ComponentId, Edit, Entity, Registry, Result, World};

/// When an observer runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// After an entity gained the component, also by being spawned or by inheriting it.
    Add,
    /// After the component got a value, its first included.
    Set,
    /// Before an entity loses the component, also by being despawned.
    Remove,
}

pub(crate) type Callback = dyn Fn(&World, Entity, &mut Commands) + Send + Sync;

#[derive(Clone)]
pub(crate) struct Observer {
    pub(crate) component: ComponentId,
    event: Event,
    callback: Arc<Callback>,
}

impl std::fmt::Debug for Observer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Observer({:?}, {:?})", self.component, self.event)
    }
}

type Command = Box<dyn FnOnce(&mut Edit<'_>) -> Result<()> + Send + Sync>;

/// Writes that wait for [`Edit::apply`], for use while a query or an observer borrows the world.
#[derive(Default)]
pub struct Commands(pub(crate) Vec<Command>);

impl Commands {
    /// An empty queue.
    pub fn new() -> Self {
        Self::default()
    }

    /// Queues any write.
    pub fn push(&mut self, command: impl FnOnce(&mut Edit<'_>) -> Result<()> + Send + Sync + 'static) {
        self.0.push(Box::new(command));
    }

    /// Queues [`Edit::set`]. It is passed over if the entity is gone by then.
    pub fn set<T: Component>(&mut self, entity: Entity, component: T) {
        self.push_for(entity, move |edit| edit.set(entity, component));
    }

    /// Queues [`Edit::remove`]. It is passed over if the entity is gone by then.
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        self.push_for(entity, move |edit| edit.remove::<T>(entity));
    }

    /// Queues [`Edit::despawn`]. It is passed over if the entity is gone by then.
    pub fn despawn(&mut self, entity: Entity) {
        self.push_for(entity, move |edit| edit.despawn(entity));
    }

    pub(crate) fn push_for(
        &mut self,
        entity: Entity,
        command: impl FnOnce(&mut Edit<'_>) -> Result<()> + Send + Sync + 'static,
    ) {
        self.push(move |edit| if edit.contains(entity) { command(edit) } else { Ok(()) });
    }
}

impl Registry {
    /// As [`World::observe`], for every world that is made from this registry.
    pub fn observe<T: Component>(
        &mut self,
        event: Event,
        callback: impl Fn(&World, Entity, &mut Commands) + Send + Sync + 'static,
    ) {
        self.observers.push(Observer { component: T::ID, event, callback: Arc::new(callback) });
    }

    /// A copy for worlds that are only a means to reading a file, which nobody should hear of.
    pub fn unobserved(&self) -> Self {
        let mut copy = self.clone();
        copy.observers.clear();
        copy.query_observers = <_>::default();
        copy
    }
}

impl World {
    /// Calls `callback` on each `event` of a `T`, whatever caused it.
    ///
    /// Its commands run when the write that caused them is done, in the same transaction. Undo, redo and
    /// [loading](Self::load) call observers too but drop their commands, because they restore what those did.
    pub fn observe<T: Component>(
        &mut self,
        event: Event,
        callback: impl Fn(&World, Entity, &mut Commands) + Send + Sync + 'static,
    ) {
        self.registry.observe::<T>(event, callback);
    }

    #[inline]
    pub(crate) fn notify(&mut self, entity: Entity, component: ComponentId, event: Event) {
        if self.registry.observers.is_empty() {
            return;
        }
        let mut commands = std::mem::take(&mut self.deferred);
        for observer in
            self.registry.observers.iter().filter(|o| o.component == component && o.event == event)
        {
            (observer.callback)(self, entity, &mut commands);
        }
        self.deferred = commands;
    }

    /// Sends `events` for every component of entities that just appeared or are about to go.
    pub(crate) fn notify_all(&mut self, entities: &[Entity], events: &[Event]) {
        if events == [Event::Remove] {
            self.notify_of_leaving(entities);
        }
        if self.registry.observers.is_empty() {
            return;
        }
        for &entity in entities {
            for info in self.components(entity) {
                events.iter().for_each(|&event| self.notify(entity, info.id, event));
            }
        }
    }
}
