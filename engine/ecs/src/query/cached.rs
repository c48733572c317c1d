//! A typed query that keeps its results.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::OnceLock;

use hecs::{QueryShared, ViewBorrow};

use super::goals::THIS;
use super::resolve::Missing;
use super::tracker::{Changes, Concerned, Tracker};
use super::{Binding, EntitySet, Expression, Result, Row, Rows};
use crate::{Entity, World};

/// The results of a [`Query`](super::Query) in one world, kept between updates. An update costs what changed, and a
/// pass over the rows if any of them did. A variable that no pair leads to from `$this` makes a change that concerns
/// it cost the whole query.
///
/// ```
/// # use longshot_ecs::{Component, Query, World};
/// # #[derive(Component, Clone, Default, PartialEq)]
/// # struct Health { points: f32 }
/// let mut world = World::new();
/// let guard = world.edit().spawn("Guard", None, (Health { points: 10.0 },))?;
/// let mut hurt = Query::<&Health>::new().terms("Health.points < 5").cached();
/// assert!(hurt.update(&world)?.is_empty());
///
/// world.edit().set(guard, Health { points: 2.0 })?;
/// assert_eq!(hurt.update(&world)?.started, [guard]);
/// # Ok::<(), longshot_ecs::Error>(())
/// ```
pub struct CachedQuery<D = ()> {
    expression: Result<Expression>,
    tracker: Tracker,
    rows: Rows,
    /// The world's structure when the rows were last made or sorted. `None` if they must be made afresh.
    structure: Option<u64>,
    groups: OnceLock<Groups>,
    data: PhantomData<fn() -> D>,
}

/// Each row's `$this`, and the runs of rows that differ in nothing else.
struct Groups(Vec<Entity>, Vec<Range<usize>>);

impl Groups {
    fn of(rows: &Rows) -> Self {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for index in 0..rows.len() {
            match runs.last_mut().filter(|run| rows.row(run.start).get(1..) == rows.row(index).get(1..)) {
                Some(run) => run.end += 1,
                None => runs.push(index..index + 1),
            }
        }
        Self(rows.firsts(), runs)
    }
}

/// The `D` of each entity of a [group](CachedQuery::each_group).
pub struct Group<'a, D: hecs::Query> {
    view: &'a ViewBorrow<'a, D>,
    entities: std::slice::Iter<'a, Entity>,
}

impl<'a, D: hecs::Query + QueryShared> Iterator for Group<'a, D> {
    type Item = D::Item<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let view = self.view;
        self.entities.find_map(|&entity| view.get(entity))
    }
}

impl<D: hecs::Query> CachedQuery<D> {
    pub(super) fn new(expression: Result<Expression>) -> Self {
        Self {
            expression,
            tracker: Tracker::default(),
            rows: Rows::default(),
            structure: None,
            groups: OnceLock::new(),
            data: PhantomData,
        }
    }

    /// Brings the results up to date, and says how they differ. At the first update, every match has started.
    pub fn update(&mut self, world: &World) -> Result<Changes> {
        let expression = self.expression.as_ref().map_err(Clone::clone)?;
        let (structure, groups) = (self.structure.take(), std::mem::take(&mut self.groups));
        let (changes, concerned) = self.tracker.update(world, expression, Missing::Refuse)?;
        let (program, rows) = (&self.tracker.program, &mut self.rows);
        let is_stale = match concerned {
            Concerned::Some(_) if structure.is_some() && program.columns.len() == 1 => {
                remove_rows(rows, &changes.stopped);
                changes.started.iter().for_each(|&entity| rows.push([Binding::Entity(entity)]));
                !changes.is_empty()
            }
            Concerned::Some(mut asked) if structure.is_some() => {
                asked.retain(|entity| self.tracker.matched.contains(entity));
                remove_rows(rows, &[&changes.stopped[..], &asked].concat());
                if !asked.is_empty() {
                    program.add_rows(world, Some((THIS, &asked)), rows, usize::MAX)?;
                }
                !asked.is_empty()
            }
            _ => {
                *rows = Rows::new(program);
                program.add_rows(world, None, rows, usize::MAX)?;
                true
            }
        };
        if is_stale || (expression.order.is_some() && structure != Some(world.structure_revision())) {
            rows.sort(world, expression.order.as_ref())?;
        } else if changes.stopped.is_empty() {
            self.groups = groups;
        }
        self.structure = Some(world.structure_revision());
        Ok(changes)
    }

    /// The results at the last update.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// Whether the entity matched at the last update. O(1).
    pub fn contains(&self, entity: Entity) -> bool {
        self.tracker.matched.contains(&entity)
    }

    /// Calls `visit` with each row of the last update, and with today's `D` of its entity if that still has one.
    pub fn each_row(&self, world: &World, mut visit: impl FnMut(D::Item<'_>, Row<'_>))
    where
        D: QueryShared,
    {
        let (view, columns) = (world.view::<D>(), &self.rows.columns[..]);
        for slots in self.rows.iter() {
            if let Binding::Entity(entity) = slots[THIS]
                && let Some(item) = view.get(entity)
            {
                visit(item, Row { world, entity, columns, slots });
            }
        }
    }

    /// As [`each_row`](Self::each_row), a group at a time: neighbouring rows that differ only in `$this`, such as the
    /// lamps of one room. `visit` gets the first of them, so what they share is read once.
    pub fn each_group(&self, world: &World, mut visit: impl FnMut(Row<'_>, Group<'_, D>))
    where
        D: QueryShared,
    {
        let Groups(entities, runs) = self.groups.get_or_init(|| Groups::of(&self.rows));
        let (view, columns) = (world.view::<D>(), &self.rows.columns[..]);
        for run in runs {
            let row = Row { world, entity: entities[run.start], columns, slots: self.rows.row(run.start) };
            visit(row, Group { view: &view, entities: entities[run.clone()].iter() });
        }
    }
}

/// An index that is used again belongs to one of the entities as well, since its old owner has stopped matching.
fn remove_rows(rows: &mut Rows, entities: &[Entity]) {
    if !entities.is_empty() {
        let (gone, firsts) = (EntitySet::of(entities), rows.firsts());
        rows.arrange(&(0..rows.len()).filter(|&index| !gone.contains(firsts[index])).collect::<Vec<_>>());
    }
}
