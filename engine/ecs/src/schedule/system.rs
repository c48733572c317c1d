//! One system: a query, a function and a phase.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hecs::{QueryShared, With};
use smol_str::SmolStr;

use super::data::{Access, SystemData, Used};
use super::each::{Declared, Each, EachRow, Scope};
use super::{Schedule, SystemError, Tick};
use crate::{ChangeKind, Component, Edit, Error, Query, Result, Row, World};

type Exclusive<C> = dyn Fn(&mut Edit<'_>, &C, Tick) -> Result<()> + Send + Sync;

pub(super) enum Body<C> {
    Exclusive(Box<Exclusive<C>>),
    Declared(Box<dyn Declared<C>>),
}

/// How far the context has to have caught up.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Unread,
    First,
    Fresh,
}

/// A query, a function and a phase, for a [`Schedule`].
///
/// ```
/// use longshot_ecs::{Component, Query, Schedule, System, Tick, World};
///
/// #[derive(Component, Clone, Default, PartialEq)]
/// struct Fuse {
///     seconds: f64,
/// }
///
/// let mut world = World::new();
/// let fuse = world.edit().spawn("Fuse", None, (Fuse { seconds: 3.0 },))?;
/// let burn = System::new("burn", Query::<&mut Fuse>::new(), |fuse, scope| fuse.seconds -= scope.tick.delta);
/// Schedule::new().add_system(burn)?.run(&mut world, Tick::new(1.0, 1.0))?;
/// assert_eq!(world.property(fuse, "Fuse.seconds")?, 2.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct System<C = ()> {
    pub(super) name: SmolStr,
    pub(super) phase: SmolStr,
    pub(super) body: Body<C>,
    pub(super) access: Access,
    pub(super) while_editing: bool,
    context: Context,
    /// Whether there is anything for it to do.
    is_needed: fn(&World) -> bool,
    /// What is wrong with its query.
    fault: Option<Error>,
    /// How often it has run, and the time and the matches of the last run.
    runs: Mutex<(u64, Duration, Option<usize>)>,
}

/// A system as a panel shows it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SystemInfo<'a> {
    pub name: &'a str,
    pub phase: &'a str,
    /// Systems with one number run side by side.
    pub group: usize,
    pub reads: Vec<&'static str>,
    pub writes: Vec<&'static str>,
    /// Whether it takes the whole world, and so declares nothing.
    pub is_exclusive: bool,
    pub while_editing: bool,
    pub runs: u64,
    /// Of its last run.
    pub time: Duration,
    /// How many its query matched in its last run.
    pub entities: Option<usize>,
}

impl<C: Sync + 'static> System<C> {
    /// Calls `function`, on all cores, once for each entity that `query` matches. What the query fetches is its
    /// declared access. An entity whose new values are refused keeps its old ones, and the system fails.
    pub fn new<D: SystemData>(
        name: &str,
        query: Query<D>,
        function: impl Fn(D::Item<'_>, &mut Scope<'_, C>) + Send + Sync + 'static,
    ) -> Self
    where
        for<'q> D::Item<'q>: Send,
    {
        Self::declared(name, &query.clone(), Each(query, function))
    }

    /// Calls `function` once for each way that the query's variables can be bound. It writes through commands.
    pub fn for_each_row<D: SystemData + QueryShared>(
        name: &str,
        query: Query<D>,
        function: impl Fn(D::Item<'_>, Row<'_>, &mut Scope<'_, C>) + Send + Sync + 'static,
    ) -> Self {
        Self::declared(name, &query.clone(), EachRow(query, function))
    }

    /// A system that may read and write anything, and so runs alone.
    pub fn exclusive(
        name: &str,
        function: impl Fn(&mut Edit<'_>, &C, Tick) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::with_body(name, Body::Exclusive(Box::new(function)))
    }

    fn declared<D: SystemData>(name: &str, query: &Query<D>, body: impl Declared<C> + 'static) -> Self {
        let mut system = Self::with_body(name, Body::Declared(Box::new(body)));
        system.is_needed = has_any::<D>;
        D::declare(&mut system.access);
        match query.expression() {
            Ok(expression) => system.access.tested = expression.reads(),
            Err(fault) => system.fault = Some(fault.into()),
        }
        system
    }

    fn with_body(name: &str, body: Body<C>) -> Self {
        Self {
            name: name.into(),
            phase: Schedule::UPDATE.into(),
            body,
            access: Access::default(),
            while_editing: false,
            context: Context::Unread,
            is_needed: |_| true,
            fault: None,
            runs: Mutex::default(),
        }
    }

    /// In the place of [`Schedule::UPDATE`].
    pub fn in_phase(self, phase: &str) -> Self {
        Self { phase: phase.into(), ..self }
    }

    /// Lets it [get](Scope::get) the `T` of any entity. It cannot also write `T`.
    pub fn reads<T: Component>(mut self) -> Self {
        self.access.gotten.push(Used::of::<T>(false));
        self
    }

    /// Passes over an exclusive system, and what it asks of the context, while no entity has a `T`.
    pub fn only_with<T: Component>(self) -> Self {
        Self { is_needed: has_any::<&T>, ..self }
    }

    /// Has the context brought up to date when the tick begins.
    pub fn reads_context(self) -> Self {
        Self { context: Context::First, ..self }
    }

    /// Has the context brought up to date with the systems before this one, which later ones then see too.
    pub fn reads_fresh_context(self) -> Self {
        Self { context: Context::Fresh, ..self }
    }

    /// Also runs it after each edit that changes what it uses, as a part of that edit. No time passes in such a run.
    pub fn while_editing(self) -> Self {
        Self { while_editing: true, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Access { fetched, gotten, .. } = &self.access;
        let is_shared =
            |own: &&Used| fetched.iter().chain(gotten).filter(|used| used.id == own.id).count() > 1;
        match self.access.written().find(is_shared) {
            Some(used) => {
                Err(Error::refused(format_args!("it writes {}, and cannot also read it", used.name)))
            }
            None => self.fault.clone().map_or(Ok(()), Err),
        }
    }

    pub(super) fn can_join(&self, earlier: &Self) -> bool {
        let clashes = |a: &Self, b: &Self| a.access.written().any(|used| b.access.uses(used.id));
        self.phase == earlier.phase
            && self.context != Context::Fresh
            && !(self.is_exclusive()
                || earlier.is_exclusive()
                || clashes(self, earlier)
                || clashes(earlier, self))
    }

    pub(super) fn is_woken_by(&self, change: ChangeKind) -> bool {
        let ChangeKind::Component(component) = change else { return true };
        self.is_exclusive() || self.context != Context::Unread || self.access.uses(component)
    }

    pub(super) fn needs_first_context(&self, world: &World) -> bool {
        self.context == Context::First && self.is_needed(world)
    }

    pub(super) fn needs_fresh_context(&self, world: &World) -> bool {
        self.context == Context::Fresh && self.is_needed(world)
    }

    pub(super) fn is_needed(&self, world: &World) -> bool {
        (self.is_needed)(world)
    }

    fn is_exclusive(&self) -> bool {
        matches!(self.body, Body::Exclusive(_))
    }

    pub(super) fn failure(&self, error: Error) -> SystemError {
        SystemError { system: self.name.to_string(), error }
    }

    pub(super) fn note_run(&self, time: Duration, entities: Option<usize>) {
        let mut runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        *runs = (runs.0 + 1, time, entities);
    }

    pub(super) fn info(&self, group: usize) -> SystemInfo<'_> {
        let (runs, time, entities) = *self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        let read = self.access.fetched.iter().chain(&self.access.gotten).filter(|used| !used.is_written);
        SystemInfo {
            name: &self.name,
            phase: &self.phase,
            group,
            reads: read.map(|used| used.name).collect(),
            writes: self.access.written().map(|used| used.name).collect(),
            is_exclusive: self.is_exclusive(),
            while_editing: self.while_editing,
            runs,
            time,
            entities,
        }
    }
}

fn has_any<D: hecs::Query>(world: &World) -> bool {
    world.query::<With<(), D>>().iter().next().is_some()
}
