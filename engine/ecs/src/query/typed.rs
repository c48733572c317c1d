//! Queries written in Rust.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use hecs::QueryShared;

use super::goals::THIS;
use super::order::sorted;
use super::shape::Fetched;
use super::terms::{Atom, Operand, Order, OrderKey, Predicate, Source, Term, Word};
use super::{CachedQuery, Expression, Result, Row, Rows};
use crate::{Component, Entity, World};

/// A query that gives a `D`, such as `(Entity, &Transform, Option<&Spin>)`, for each entity that meets its terms.
///
/// Where a method takes an entity as text, that is a variable (`"$room"`), a wildcard, a path or a UUID. A fault in a
/// term is reported when the query runs. Results come in no order unless one is asked for.
///
/// ```
/// # use longshot_ecs::{CHILD_OF, Component, Query, World};
/// # #[derive(Component, Clone, Default, PartialEq)]
/// # struct Bulb { lumens: f32 }
/// # #[derive(Component, Clone, Default, PartialEq)]
/// # struct Dimmer { level: f32 }
/// # let mut world = World::new();
/// # let room = world.edit().spawn("Room", None, (Dimmer { level: 0.5 },))?;
/// # world.edit().spawn("Lamp", Some(room), (Bulb { lumens: 800.0 },))?;
/// let dimmed = Query::<&Bulb>::new().pair(CHILD_OF, "$room").with_on::<Dimmer>("$room");
/// let mut lumens = 0.0;
/// dimmed.each_row(&world, |bulb, row| {
///     lumens += bulb.lumens * row.get::<Dimmer>("$room").map_or(1.0, |dimmer| dimmer.level);
/// })?;
/// assert_eq!(lumens, 400.0);
/// # Ok::<(), longshot_ecs::Error>(())
/// ```
pub struct Query<D = ()> {
    expression: Result<Expression>,
    data: PhantomData<fn() -> D>,
}

impl<D> Clone for Query<D> {
    fn clone(&self) -> Self {
        Self { expression: self.expression.clone(), data: PhantomData }
    }
}

impl<D> Default for Query<D> {
    fn default() -> Self {
        Self { expression: Ok(Expression::default()), data: PhantomData }
    }
}

fn operand(text: impl ToString) -> Operand {
    Operand::of(Word::new(text.to_string(), 1))
}

fn has<T: Component>(source: impl ToString, test: Option<Predicate>) -> Term {
    Term::Atom(Atom::Typed { component: T::ID, source: Source::at(operand(source)), test })
}

fn pair(source: impl ToString, relation: &str, target: impl ToString) -> Term {
    let (relation, source, target) = (operand(relation), Source::at(operand(source)), operand(target));
    Term::Atom(Atom::Pair { relation, source, target, is_direct: false, data: None })
}

impl<D: hecs::Query> Query<D> {
    /// Every entity that has a `D`, templates aside.
    pub fn new() -> Self {
        Self::default()
    }

    fn and(mut self, term: Term) -> Self {
        if let Ok(expression) = &mut self.expression {
            expression.terms.push(term);
        }
        self
    }

    /// Adds terms as text, which can say all that an [`Expression`] can. They share their variables with the rest.
    pub fn terms(self, text: &str) -> Self {
        let joined = self.expression.and_then(|Expression { mut terms, order }| {
            let more = Expression::parse(text)?;
            terms.extend(more.terms);
            Ok(Expression { terms, order: more.order.or(order) })
        });
        Self { expression: joined, data: PhantomData }
    }

    /// The entity has a `T`.
    pub fn with<T: Component>(self) -> Self {
        self.with_on::<T>("$this")
    }

    /// The entity has no `T`.
    pub fn without<T: Component>(self) -> Self {
        self.without_on::<T>("$this")
    }

    /// `source` has a `T`.
    pub fn with_on<T: Component>(self, source: impl ToString) -> Self {
        self.and(has::<T>(source, None))
    }

    /// `source` has no `T`.
    pub fn without_on<T: Component>(self, source: impl ToString) -> Self {
        self.and(has::<T>(source, None).negated())
    }

    /// The world has a singleton `T`.
    pub fn singleton<T: Component>(self) -> Self {
        self.with_on::<T>("$")
    }

    /// The entity has a `T` that passes the test. Caches and observers ask again only when the `T` is written.
    pub fn test<T: Component>(self, test: impl Fn(&T) -> bool + Send + Sync + 'static) -> Self {
        self.test_on("$this", test)
    }

    /// `source` has a `T` that passes the test. The source `"$"` is the singleton.
    pub fn test_on<T: Component>(
        self,
        source: impl ToString,
        test: impl Fn(&T) -> bool + Send + Sync + 'static,
    ) -> Self {
        let test = move |world: &World, entity: Option<Entity>| match entity {
            Some(entity) => world.get::<T>(entity).is_some_and(|value| test(&value)),
            None => world.singleton().is_some_and(&test),
        };
        self.and(has::<T>(source, Some(Arc::new(test))))
    }

    /// The entity has the pair, or reaches the target if the relation is transitive.
    pub fn pair(self, relation: &str, target: impl ToString) -> Self {
        self.pair_on("$this", relation, target)
    }

    /// As [`pair`](Self::pair), for `source`.
    pub fn pair_on(self, source: impl ToString, relation: &str, target: impl ToString) -> Self {
        self.and(pair(source, relation, target))
    }

    /// The entity may have the pair. If it has not, a new variable in it stays unset.
    pub fn optional_pair(self, relation: &str, target: impl ToString) -> Self {
        self.and(Term::Optional(Box::new(pair("$this", relation, target))))
    }

    /// The entity has no such pair.
    pub fn without_pair(self, relation: &str, target: impl ToString) -> Self {
        self.and(pair("$this", relation, target).negated())
    }

    /// The variable is this entity.
    pub fn given(self, variable: &str, entity: Entity) -> Self {
        let variable = operand(format_args!("${}", variable.trim_start_matches('$')));
        self.and(Term::Atom(Atom::Equal(variable, Operand::Entity(entity))))
    }

    /// Sorts the results by their `T`. Those without one come last.
    pub fn order_by<T: Component>(
        mut self,
        compare: impl Fn(&T, &T) -> Ordering + Send + Sync + 'static,
    ) -> Self {
        let sort = move |world: &World, entities: &[Entity]| {
            let view = world.view::<&T>();
            let values: Vec<_> = entities.iter().map(|&entity| view.get(entity)).collect();
            sorted(&values, |a, b| compare(a, b))
        };
        if let Ok(expression) = &mut self.expression {
            expression.order =
                Some(Order { key: OrderKey::Typed(T::ID, Arc::new(sort)), is_descending: false });
        }
        self
    }

    /// The terms, without what `D` itself asks.
    pub fn expression(&self) -> Result<&Expression> {
        self.expression.as_ref().map_err(Clone::clone)
    }

    /// The terms, with what `D` asks.
    pub(crate) fn whole(&self) -> Result<Expression> {
        let mut expression = self.expression.clone()?;
        expression.terms.insert(0, Term::Atom(Atom::Fetched(Fetched::of::<D>())));
        Ok(expression)
    }

    /// Each entity that matches, in the query's order or else the Outliner's.
    pub fn entities(&self, world: &World) -> Result<Vec<Entity>> {
        self.whole()?.evaluate(world)
    }

    /// A query that keeps its results, and tells how they change.
    pub fn cached(&self) -> CachedQuery<D> {
        CachedQuery::new(self.whole())
    }
}

impl<D: hecs::Query + QueryShared> Query<D> {
    /// Calls `visit` once for each entity that matches. Where the terms ask only which components it has, this is
    /// hecs's own loop.
    pub fn each(&self, world: &World, mut visit: impl FnMut(D::Item<'_>)) -> Result<()> {
        if self.expression()?.is_empty() {
            world.query::<D>().iter().for_each(visit);
            return Ok(());
        }
        let expression = self.whole()?;
        let program = expression.program(world)?;
        if let (Some(shape), None) = (program.only_shape(), &expression.order) {
            // A batch is one archetype, so its first entity answers for all.
            for mut batch in world.query_with_templates::<(Entity, D)>().iter_batched(u32::MAX) {
                if let Some((_, first)) = batch.next().filter(|first| shape.fits(world, first.0)) {
                    visit(first);
                    batch.for_each(|(_, item)| visit(item));
                }
            }
            return Ok(());
        }
        let (mut entities, view) = (program.entities(world, None)?, world.view::<D>());
        expression.order.iter().try_for_each(|order| order.sort(world, &mut entities))?;
        entities.into_iter().filter_map(|entity| view.get(entity)).for_each(visit);
        Ok(())
    }

    /// Calls `visit` once for each combination of the variables that matches.
    pub fn each_row(&self, world: &World, mut visit: impl FnMut(D::Item<'_>, Row<'_>)) -> Result<()> {
        let expression = self.whole()?;
        let (program, view) = (expression.program(world)?, world.view::<D>());
        let mut visit = |columns: &[_], slots: &[super::Binding]| {
            if let Some(entity) = slots[THIS].entity()
                && let Some(item) = view.get(entity)
            {
                visit(item, Row { world, entity, columns, slots });
            }
        };
        if expression.order.is_none() {
            return program.each_row(world, None, |slots| {
                visit(&program.columns, slots);
                Continue(())
            });
        }
        let mut rows = Rows::new(&program);
        program.add_rows(world, None, &mut rows, usize::MAX)?;
        rows.sort(world, expression.order.as_ref())?;
        rows.iter().for_each(|slots| visit(&rows.columns, slots));
        Ok(())
    }
}
