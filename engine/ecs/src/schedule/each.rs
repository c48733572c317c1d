//! Calls a declared system's function with each match of its query.

use std::cell::OnceCell;

use hecs::{QueryShared, With, Without};
use rayon::prelude::*;

use super::Tick;
use super::data::{Access, SystemData};
use crate::{
    Commands, Component, ComponentId, DynComponent, Edit, Entity, EntitySet, Error, Query, Result, Row,
    Template, Uuid, World,
};

/// Entities that one thread takes at a time.
const CHUNK: u32 = 4096;

/// What a system's function has besides its entity's components.
#[non_exhaustive]
pub struct Scope<'a, C = ()> {
    pub tick: Tick,
    pub context: &'a C,
    /// Any other write. These are made once the systems that run beside this one are done.
    pub commands: Commands,
    world: &'a World,
    access: &'a Access,
    failure: OnceCell<Error>,
}

impl<'a, C> Scope<'a, C> {
    pub(super) fn new(world: &'a World, context: &'a C, tick: Tick, access: &'a Access) -> Self {
        Self { tick, context, commands: Commands::new(), world, access, failure: OnceCell::new() }
    }

    /// A copy of any entity's `T`. The system fails unless it [declares](super::System::reads) that.
    pub fn get<T: Component>(&self, entity: Entity) -> Option<T> {
        if !self.access.gotten.iter().any(|used| used.id == T::ID) {
            self.fail(Error::refused(format_args!("it gets {0} without declaring reads::<{0}>()", T::NAME)));
            return None;
        }
        self.world.cloned(entity)
    }

    pub fn singleton<T: Component>(&self) -> Option<&'a T> {
        self.world.singleton()
    }

    /// The entity with this UUID or [`EntityRef`](crate::EntityRef).
    pub fn entity(&self, id: impl Into<Uuid>) -> Option<Entity> {
        self.world.entity(id)
    }

    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.world.parent(entity)
    }

    /// Whether `entity` is `top` or under it.
    pub fn is_within(&self, entity: Entity, top: Entity) -> bool {
        self.world.is_within(entity, top)
    }

    /// Makes the system fail once it has been through its entities.
    pub fn fail(&self, error: impl Into<Error>) {
        _ = self.failure.set(error.into());
    }

    fn end(mut self, output: Output) -> Output {
        let is_base = |&(entity, _): &(Entity, _)| self.world.nodes.is_base(entity);
        let passed_on = output.written.iter().copied().filter(is_base).collect();
        Output { passed_on, failure: self.failure.take(), commands: self.commands, ..output }
    }
}

/// What one thread's share of a system has done, or leaves to be done.
#[derive(Default)]
pub struct Output {
    pub(super) is_in_place: bool,
    pub(super) entities: usize,
    /// What was stored in place, and of that what others inherit.
    pub(super) written: Vec<(Entity, ComponentId)>,
    pub(super) passed_on: Vec<(Entity, ComponentId)>,
    /// What is to be set as an edit would.
    pub(super) values: Vec<(Entity, DynComponent)>,
    commands: Commands,
    failure: Option<Error>,
}

impl Output {
    pub(super) fn finish(self, edit: &mut Edit<'_>) -> Result<()> {
        for (entity, value) in self.values {
            if edit.contains(entity) {
                edit.set_dynamic(entity, value)?;
            }
        }
        // This runs what observers have queued, too.
        edit.apply(self.commands)?;
        self.failure.map_or(Ok(()), Err)
    }
}

/// A query and a function, without their types.
pub(super) trait Declared<C>: Send + Sync {
    /// Does what needs the world to itself. Returns the entities that are left by the query's other terms.
    fn prepare(&self, edit: &mut Edit<'_>, access: &Access) -> Result<Option<EntitySet>>;

    fn run<'a>(
        &self,
        scope: &NewScope<'_, 'a, C>,
        filter: Option<&EntitySet>,
        is_in_place: bool,
    ) -> Vec<Output>;
}

type NewScope<'f, 'a, C> = dyn Fn() -> Scope<'a, C> + Sync + 'f;

pub(super) struct Each<D, F>(pub(super) Query<D>, pub(super) F);

impl<C, D: SystemData, F> Declared<C> for Each<D, F>
where
    F: Fn(D::Item<'_>, &mut Scope<'_, C>) + Send + Sync,
    for<'q> D::Item<'q>: Send,
{
    fn prepare(&self, edit: &mut Edit<'_>, access: &Access) -> Result<Option<EntitySet>> {
        let is_in_place = !edit.is_recording();
        let world = edit.world_unlogged();
        access.fetched.iter().try_for_each(|used| (used.register)(&mut world.registry))?;
        let expression = self.0.expression()?;
        let filter = (!expression.is_empty()).then(|| expression.filter(world)).transpose()?;
        if is_in_place && !world.pasts.is_empty() && access.written().next().is_some() {
            let all = world.storage.query_mut::<Without<With<Entity, D>, &Template>>().into_iter();
            let matched: Vec<_> =
                all.filter(|&one| filter.as_ref().is_none_or(|set| set.contains(one))).collect();
            access.written().for_each(|used| (used.keep)(world, &matched));
        }
        Ok(filter)
    }

    fn run<'a>(
        &self,
        scope: &NewScope<'_, 'a, C>,
        filter: Option<&EntitySet>,
        is_in_place: bool,
    ) -> Vec<Output> {
        let mut query = scope().world.storage.query::<Without<(Entity, D), &Template>>();
        let chunks: Vec<_> = query.iter_batched(CHUNK).collect();
        let outputs = chunks.into_par_iter().map(|chunk| {
            let (mut scope, mut output) = (scope(), Output { is_in_place, ..Output::default() });
            for (entity, item) in chunk.filter(|(entity, _)| filter.is_none_or(|set| set.contains(*entity))) {
                let mut draft = D::draft(&item);
                self.1(D::lend(&item, &mut draft), &mut scope);
                match D::check(&draft) {
                    Ok(()) => D::store(item, draft, entity, &mut output),
                    Err(refusal) => scope.fail(refusal),
                }
                output.entities += 1;
            }
            scope.end(output)
        });
        outputs.collect()
    }
}

pub(super) struct EachRow<D, F>(pub(super) Query<D>, pub(super) F);

impl<C, D: SystemData + QueryShared, F> Declared<C> for EachRow<D, F>
where
    F: Fn(D::Item<'_>, Row<'_>, &mut Scope<'_, C>) + Send + Sync,
{
    fn prepare(&self, _: &mut Edit<'_>, _: &Access) -> Result<Option<EntitySet>> {
        Ok(None)
    }

    fn run<'a>(&self, scope: &NewScope<'_, 'a, C>, _: Option<&EntitySet>, _: bool) -> Vec<Output> {
        let (mut scope, mut output) = (scope(), Output::default());
        let outcome = self.0.each_row(scope.world, |item, row| {
            output.entities += 1;
            self.1(item, row, &mut scope);
        });
        outcome.unwrap_or_else(|error| scope.fail(error));
        vec![scope.end(output)]
    }
}
