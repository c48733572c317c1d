//! Observers of a query, and events of one's own.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::goals::THIS;
use super::names::Names;
use super::resolve::Missing;
use super::tracker::Tracker;
use super::{Expression, Query};
use crate::observers::Callback;
use crate::{Commands, ComponentId, Edit, Entity, Event, Registry, Result, World};

type EventCallback = dyn Fn(&World, Entity, &dyn Any, &mut Commands) + Send + Sync;

/// What a registry keeps of them.
#[derive(Default)]
pub(crate) struct QueryObservers {
    of_matches: Vec<(Arc<Expression>, Event, Arc<Callback>)>,
    of_events: Vec<(Arc<Expression>, TypeId, Arc<EventCallback>)>,
    /// What matches in the registry's world, for each of `of_matches` from that world's first edit on.
    trackers: Vec<Tracker>,
}

impl Clone for QueryObservers {
    /// The copy is for another world.
    fn clone(&self) -> Self {
        Self { of_matches: self.of_matches.clone(), of_events: self.of_events.clone(), trackers: Vec::new() }
    }
}

impl QueryObservers {
    /// Whether no write can wake one.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.of_matches.is_empty()
    }

    /// Whether a new value for a component that an entity has already can wake one.
    #[inline]
    pub(crate) fn read(&self, component: ComponentId) -> bool {
        self.trackers.iter().any(|tracker| tracker.watches.read(component))
    }
}

impl std::fmt::Debug for QueryObservers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "QueryObservers({}, {})", self.of_matches.len(), self.of_events.len())
    }
}

impl Registry {
    /// As [`World::observe_query`], for every world that is made from this registry.
    pub fn observe_query<D: hecs::Query>(
        &mut self,
        query: Query<D>,
        event: Event,
        callback: impl Fn(&World, Entity, &mut Commands) + Send + Sync + 'static,
    ) -> Result<()> {
        let expression = self.checked(&query)?;
        self.query_observers.of_matches.push((expression, event, Arc::new(callback)));
        Ok(())
    }

    /// As [`World::observe_event`], for every world that is made from this registry.
    pub fn observe_event<E: Any, D: hecs::Query>(
        &mut self,
        query: Query<D>,
        callback: impl Fn(&World, Entity, &E, &mut Commands) + Send + Sync + 'static,
    ) -> Result<()> {
        let erased = move |world: &World, entity, event: &dyn Any, commands: &mut Commands| {
            event.downcast_ref().into_iter().for_each(|event| callback(world, entity, event, commands));
        };
        let expression = self.checked(&query)?;
        self.query_observers.of_events.push((expression, TypeId::of::<E>(), Arc::new(erased)));
        Ok(())
    }

    /// Finds the faults that do not depend on the scene, so that no edit meets them.
    fn checked<D: hecs::Query>(&self, query: &Query<D>) -> Result<Arc<Expression>> {
        let expression = query.whole()?;
        expression.resolve(
            &World::with_registry(self.unobserved()),
            &mut Names::default(),
            Missing::Allow,
        )?;
        Ok(Arc::new(expression))
    }
}

impl World {
    /// Calls `callback` when an entity starts to match the query ([`Event::Add`]), when it does so or a value that its
    /// match reads is written ([`Event::Set`]), or when it stops matching ([`Event::Remove`]). One that is despawned
    /// is still there during the call.
    ///
    /// It hears the net result of each transaction, or outside one of each write, and its commands join that. As with
    /// [`observe`](Self::observe), undo, redo and loading drop them. A term matches nothing while the world lacks the
    /// entity or relation that it names; a component that is named in text must be registered already.
    pub fn observe_query<D: hecs::Query>(
        &mut self,
        query: Query<D>,
        event: Event,
        callback: impl Fn(&World, Entity, &mut Commands) + Send + Sync + 'static,
    ) -> Result<()> {
        self.registry.observe_query(query, event, callback)
    }

    /// Calls `callback` with each `E` that is [emitted](Edit::emit) for an entity that matches the query.
    pub fn observe_event<E: Any, D: hecs::Query>(
        &mut self,
        query: Query<D>,
        callback: impl Fn(&World, Entity, &E, &mut Commands) + Send + Sync + 'static,
    ) -> Result<()> {
        self.registry.observe_event(query, callback)
    }

    /// Tells the observers of queries what has changed since they last heard.
    pub(crate) fn notify_query_observers(&mut self) -> Result<()> {
        let mut trackers = std::mem::take(&mut self.registry.query_observers.trackers);
        let (mut commands, mut outcome) = (Commands::new(), Ok(()));
        for (index, (expression, event, callback)) in
            self.registry.query_observers.of_matches.iter().enumerate()
        {
            // What matched before an observer came is no news to it.
            let is_new = index == trackers.len();
            trackers.extend(is_new.then(Tracker::default));
            let entities = match (trackers[index].update(self, expression, Missing::Allow), event) {
                (Err(error), _) => {
                    outcome = Err(error.into());
                    continue;
                }
                _ if is_new => continue,
                (Ok((changes, _)), Event::Add) => changes.started,
                (Ok((changes, _)), Event::Set) => [changes.started, changes.changed].concat(),
                (Ok((changes, _)), Event::Remove) => changes.stopped,
            };
            entities.into_iter().for_each(|entity| callback(self, entity, &mut commands));
        }
        self.registry.query_observers.trackers = trackers;
        self.deferred.0.append(&mut commands.0);
        outcome
    }

    /// The same after a write that takes no commands, such as a rollback.
    #[inline]
    pub(crate) fn catch_up_query_observers(&mut self) {
        if !self.registry.query_observers.is_empty() {
            let kept = self.deferred.0.len();
            // A query that is refused here is tried again at the next write, which can be refused in its turn.
            self.notify_query_observers().ok();
            self.deferred.0.truncate(kept);
        }
    }

    /// Tells the observers of queries of entities that are about to be despawned, while they can still be read.
    pub(crate) fn notify_of_leaving(&mut self, entities: &[Entity]) {
        for index in 0..self.registry.query_observers.trackers.len() {
            let QueryObservers { of_matches, trackers, .. } = &mut self.registry.query_observers;
            if let (_, Event::Remove, callback) = &of_matches[index] {
                let (callback, matched) = (callback.clone(), &mut trackers[index].matched);
                let leaving: Vec<_> = entities.iter().filter(|entity| matched.remove(entity)).collect();
                let mut commands = Commands::new();
                leaving.into_iter().for_each(|&entity| callback(self, entity, &mut commands));
                self.deferred.0.append(&mut commands.0);
            }
        }
    }

    pub(crate) fn notify_of_event(&mut self, entity: Entity, event: &dyn Any) -> Result<()> {
        let mut commands = Commands::new();
        for (expression, rust_type, callback) in &self.registry.query_observers.of_events {
            if *rust_type == event.type_id() {
                let (program, _) = expression.resolve(self, &mut Names::default(), Missing::Allow)?;
                if !program.entities(self, Some((THIS, &[entity])))?.is_empty() {
                    callback(self, entity, event, &mut commands);
                }
            }
        }
        self.deferred.0.append(&mut commands.0);
        Ok(())
    }
}

impl Commands {
    /// Queues [`Edit::emit`]. It is passed over if the entity is gone by then.
    pub fn emit(&mut self, entity: Entity, event: impl Any + Send + Sync) {
        self.push_for(entity, move |edit: &mut Edit<'_>| edit.emit(entity, event));
    }
}
