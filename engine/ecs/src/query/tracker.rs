//! Keeps the set of a query's entities up to date from the change log, by asking again only about those that a
//! change can concern.

use rustc_hash::FxHashSet;

use super::goals::{Program, THIS, bit};
use super::names::Names;
use super::resolve::Missing;
use super::watch::{Aspect, Watch, Watches, with_all_below};
use super::{EntitySet, Expression, Result};
use crate::{Change, ChangeCursor, ChangeKind, Entity, World};

/// How the matches of a query differ from those at its last update.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// They match, and did not before.
    pub started: Vec<Entity>,
    /// They no longer match, and may be gone.
    pub stopped: Vec<Entity>,
    /// They still match, and a component or a pair that their match reads was written, on whichever entity.
    pub changed: Vec<Entity>,
}

impl Changes {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.started.is_empty() && self.stopped.is_empty() && self.changed.is_empty()
    }
}

/// The entities that changes concern.
pub(super) enum Concerned {
    Some(Vec<Entity>),
    All,
}

#[derive(Default)]
pub(super) struct Tracker {
    /// `None` until the first update.
    cursor: Option<ChangeCursor>,
    names: Names,
    pub(super) program: Program,
    pub(super) watches: Watches,
    pub(super) matched: FxHashSet<Entity>,
}

impl Tracker {
    /// Also gives the entities that were asked about. After a failure, the next update starts afresh.
    pub(super) fn update(
        &mut self,
        world: &World,
        expression: &Expression,
        missing: Missing,
    ) -> Result<(Changes, Concerned)> {
        let log = self.cursor.take().and_then(|cursor| world.changes_since(cursor));
        let outcome = match log {
            Some(log) if self.watches.ignore(log) => (Changes::default(), Concerned::Some(Vec::new())),
            _ => self.follow(world, expression, missing, log)?,
        };
        self.cursor = Some(world.change_cursor());
        Ok(outcome)
    }

    fn follow(
        &mut self,
        world: &World,
        expression: &Expression,
        missing: Missing,
        log: Option<&[Change]>,
    ) -> Result<(Changes, Concerned)> {
        match log {
            Some(log) => self.names.follow(world, log),
            None => self.names = Names::default(),
        }
        let (program, watches) = expression.resolve(world, &mut self.names, missing)?;
        let is_new_rule =
            |change: &Change| change.kind == ChangeKind::Pairs && change.entity == Entity::DANGLING;
        let is_same =
            program.meanings == self.program.meanings && !log.is_some_and(|log| log.iter().any(is_new_rule));
        (self.program, self.watches) = (program, watches);

        let concerned = match log.filter(|_| is_same) {
            Some(log) => {
                self.concerned(self.watches.all.iter(), |watch| Ok(self.trace(world, watch, log)))?
            }
            None => Concerned::All,
        };
        let (found, mut stopped) = match &concerned {
            Concerned::All => (self.program.entities(world, None)?, self.matched.iter().copied().collect()),
            Concerned::Some(asked) => {
                let living: Vec<_> = asked.iter().copied().filter(|&entity| world.contains(entity)).collect();
                let found = if living.is_empty() {
                    living
                } else {
                    self.program.entities(world, Some((THIS, &living)))?
                };
                (found, asked.clone())
            }
        };
        let written = match log {
            Some(log) => self.concerned(self.watches.all.iter().filter(|watch| watch.is_shown), |watch| {
                self.showing(world, watch, log)
            })?,
            None => Concerned::All,
        };

        let set = EntitySet::of(&found);
        stopped.retain(|&entity| {
            !(set.contains(entity) && world.contains(entity)) && self.matched.remove(&entity)
        });
        stopped.sort_unstable();
        let mut changed = match written {
            Concerned::Some(entities) => entities,
            Concerned::All => self.matched.iter().copied().collect(),
        };
        changed.retain(|entity| self.matched.contains(entity));
        changed.sort_unstable();
        let started = found.into_iter().filter(|&entity| self.matched.insert(entity)).collect();
        Ok((Changes { started, stopped, changed }, concerned))
    }

    /// Joins what `find` gives for each watch, where `None` stands for all.
    fn concerned<'a>(
        &self,
        watches: impl Iterator<Item = &'a Watch>,
        find: impl Fn(&Watch) -> Result<Option<Vec<Entity>>>,
    ) -> Result<Concerned> {
        let mut all = Vec::new();
        for watch in watches {
            match find(watch)? {
                Some(entities) => all.extend(entities),
                None => return Ok(Concerned::All),
            }
        }
        all.sort();
        all.dedup();
        Ok(Concerned::Some(all))
    }

    /// The entities whose match may depend on what the log holds for this watch.
    fn trace(&self, world: &World, watch: &Watch, log: &[Change]) -> Option<Vec<Entity>> {
        let mut entities = written(log, |kind| watch.aspect.is_changed_by(kind));
        if entities.is_empty() {
            return Some(entities);
        }
        if let Some(relation) = watch.through {
            entities = with_all_below(world, relation, entities);
        }
        match watch.aspect {
            Aspect::Singleton(_) => None,
            _ if self.program.constants & bit(watch.slot) != 0 => {
                let own = self.program.slots[watch.slot].entity();
                own.is_none_or(|own| !entities.contains(&own)).then(Vec::new)
            }
            _ => self.watches.trace(world, watch.slot, entities),
        }
    }

    /// The entities whose match shows a value that the log holds for this watch.
    fn showing(&self, world: &World, watch: &Watch, log: &[Change]) -> Result<Option<Vec<Entity>>> {
        let is_write = |change: &&Change| {
            !matches!(change.kind, ChangeKind::Spawned | ChangeKind::Despawned)
                && watch.aspect.is_changed_by(change.kind)
        };
        let writes: Vec<Change> = log.iter().filter(is_write).copied().collect();
        if watch.slot == THIS || self.program.required & bit(watch.slot) == 0 || writes.is_empty() {
            return Ok(self.trace(world, watch, &writes));
        }
        let mut entities = written(&writes, |_| true);
        entities.retain(|&entity| world.contains(entity));
        entities.sort_unstable();
        entities.dedup();
        self.program.entities(world, Some((watch.slot, &entities))).map(Some)
    }
}

fn written(log: &[Change], counts: impl Fn(ChangeKind) -> bool) -> Vec<Entity> {
    log.iter().filter(|change| counts(change.kind)).map(|change| change.entity).collect()
}
