//! The door to the world: components, observers and systems.

use std::any::Any;

use longshot_ecs::{
    Commands, Component, Edit, Entity, Event, Query, QueryData, Registry, Result, Schedule, Tick, World,
};
use longshot_scene::Stage;
use longshot_scene::play::System;

use super::App;

impl App {
    /// Makes `T` known to the editor and to every command.
    pub fn add_component<T: Component>(&mut self) -> &mut Self {
        self.add_to_registry(|registry| registry.register::<T>().map(drop))
    }

    /// Calls `observer` on each `event` of a `T`, in every scene: see [`World::observe`].
    pub fn add_observer<T: Component>(
        &mut self,
        event: Event,
        observer: impl Fn(&World, Entity, &mut Commands) + Send + Sync + 'static,
    ) -> &mut Self {
        self.engine.registry.observe::<T>(event, observer);
        self.add_component::<T>()
    }

    /// Calls `observer` when an entity starts or stops matching, or its match changes: see [`World::observe_query`].
    pub fn add_query_observer<D: QueryData>(
        &mut self,
        query: Query<D>,
        event: Event,
        observer: impl Fn(&World, Entity, &mut Commands) + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_to_registry(|registry| registry.observe_query(query, event, observer))
    }

    /// Calls `observer` with each `E` that is [emitted](Edit::emit) for an entity that matches, in every scene.
    pub fn add_event_observer<E: Any, D: QueryData>(
        &mut self,
        query: Query<D>,
        observer: impl Fn(&World, Entity, &E, &mut Commands) + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_to_registry(|registry| registry.observe_event(query, observer))
    }

    /// Adds a system that is a query, a function and a phase.
    pub fn add_query_system(&mut self, system: System) -> &mut Self {
        self.add_to_schedule(|systems| systems.add_system(system).map(drop))
    }

    /// Runs `system` alone on each tick of Play, in the phase [`Schedule::UPDATE`].
    pub fn add_system(
        &mut self,
        name: &'static str,
        system: impl Fn(&mut Edit<'_>, Tick) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_to_schedule(move |systems| systems.add(Schedule::UPDATE, name, system).map(drop))
    }

    /// As [`add_system`](Self::add_system), for one that casts rays or reads world transforms. It sees the stage as
    /// it was when the tick began.
    pub fn add_stage_system(
        &mut self,
        name: &'static str,
        system: impl Fn(&mut Edit<'_>, &Stage, Tick) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_to_schedule(move |systems| systems.add_reading(Schedule::UPDATE, name, system).map(drop))
    }

    /// Changes Play's schedule in any way: to add a phase, or a system in another phase.
    pub fn add_to_schedule(
        &mut self,
        add: impl FnOnce(&mut Schedule<Stage>) -> Result<()> + 'static,
    ) -> &mut Self {
        self.setups.push(Box::new(|session| Ok(add(session.systems_mut())?)));
        self
    }

    /// Changes the registry that every scene starts from. If `add` fails, so does the program.
    pub fn add_to_registry(&mut self, add: impl FnOnce(&mut Registry) -> Result<()>) -> &mut Self {
        if let Err(error) = add(&mut self.engine.registry) {
            self.failure.get_or_insert(error);
        }
        self
    }
}
