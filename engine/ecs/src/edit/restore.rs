//! Takes a world back to a [`Moment`]. It goes by states and not by what was done, so it costs what differs.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Op;
use crate::world::Past;
use crate::{Batch, DynComponent, Error, Moment, Record, Result, Uuid, World};

impl World {
    /// Makes all that is authored as it was at `moment`, the revision too, and drops the values that systems gave
    /// instances. Observers are called, and their commands dropped. An entity that comes back has none
    /// [generated](crate::Edit::generate) under it.
    pub fn restore(&mut self, moment: &Moment) -> Result<()> {
        self.load().as_one_write(|edit| {
            let world = &mut *edit.world;
            world.restore_entities(moment)?;
            world.restore_parts(moment)?;
            world.restore_the_rest(moment)?;
            world.settle()?;
            world.restore_values(moment)
        })?;
        self.revision = self.past(moment)?.revision;
        Ok(())
    }

    fn past(&self, moment: &Moment) -> Result<&Past> {
        self.pasts.get(moment).ok_or_else(|| Error::refused("that moment is of another world"))
    }

    /// Each record that differs, as it was and as it is.
    fn differences(&self, moment: &Moment) -> Result<Vec<(Arc<Record>, Record)>> {
        let differing = self.past(moment)?.records.iter().filter_map(|(&id, then)| {
            let then = then.clone().unwrap_or_else(|| Arc::new(Record::new(id)));
            let now = self.record(id).unwrap_or_else(|| Record::new(id));
            (*then != now).then_some((then, now))
        });
        Ok(differing.collect())
    }

    fn apply_all(&mut self, ops: Vec<Op>) -> Result<()> {
        ops.into_iter().try_for_each(|op| op.apply(self).map(drop))
    }

    /// Nothing is settled meanwhile, so a name that is taken for a moment goes to its owner in the end.
    fn restore_entities(&mut self, moment: &Moment) -> Result<()> {
        let is_surplus = |(then, now): &(Arc<Record>, Record)| {
            now.own.is_some() && (then.own.is_none() || then.is_a != now.is_a || then.unknown != now.unknown)
        };
        let surplus = self.differences(moment)?.into_iter().filter(is_surplus).map(|(_, now)| now.id);
        Op::Despawn(surplus.collect()).apply(self)?;

        let differences = self.differences(moment)?;
        let missing = differences.iter().filter(|(then, now)| then.own.is_some() && now.own.is_none());
        let missing: FxHashSet<Uuid> = missing.map(|(then, _)| then.id).collect();
        let (mut batch, mut ops) = (Batch::new(), Vec::new());
        for (then, now) in differences {
            if missing.contains(&then.overrides.as_ref().map_or(then.id, |overrides| overrides.instance)) {
                batch.push_record(Record::clone(&then));
            } else {
                own_changes(&then, &now, &mut ops);
            }
        }
        batch.group_siblings();
        Op::Spawn(Box::new(batch)).apply(self)?;
        self.apply_all(ops)
    }

    fn restore_parts(&mut self, moment: &Moment) -> Result<()> {
        let mut differences = self.differences(moment)?;
        // Deleted parts come back first, so that moved ones have somewhere to return to.
        differences.sort_by_key(|(_, now)| now.overrides.as_ref().is_none_or(|overrides| !overrides.deleted));
        for (then, now) in differences {
            // A cycle of prefabs may last until all parts are back in their places.
            _ = self.settle();
            // A part of what was in the prefab only meanwhile does not come back.
            let instance = now.overrides.and_then(|overrides| self.entity(overrides.instance));
            let is_mirrored = |&base: &Uuid| {
                let original = instance
                    .and_then(|instance| Some((self.original_in(instance, base)?, self.base(instance)?)));
                original.is_some_and(|(base, top)| base.line().any(|link| link.entity() == Some(top)))
            };
            let base =
                self.past(moment)?.bases.get(&then.id).copied().filter(is_mirrored).unwrap_or_default();
            Op::Overrides { id: then.id, base, overrides: then.overrides.clone() }.apply(self)?;
        }
        Ok(())
    }

    /// Pairs, rules and singletons.
    fn restore_the_rest(&mut self, moment: &Moment) -> Result<()> {
        let past = self.past(moment)?;
        let mut ops: Vec<_> = past
            .pairs
            .iter()
            .map(|(pair, state)| Op::Pair(Box::new((pair.clone(), state.clone()))))
            .collect();
        let present: Vec<_> = self.defined_relations().collect();
        for name in past.rules.keys().map(|name| name.as_str()).chain(present.iter().map(|rule| rule.0)) {
            let rules = past.rules.get(name).copied();
            if !rules.is_some_and(|rules| present.contains(&(name, rules))) {
                ops.push(Op::Rules { relation: name.into(), rules });
            }
        }
        for &name in past.singletons.keys().chain(self.singletons.keys()) {
            if past.singletons.get(name) != self.singletons.get(name) {
                ops.push(Op::Singleton { name, value: past.singletons.get(name).cloned() });
            }
        }
        self.apply_all(ops)
    }

    /// What was written in place.
    fn restore_values(&mut self, moment: &Moment) -> Result<()> {
        for index in 0..self.past(moment)?.columns.len() {
            let column = &self.past(moment)?.columns[index];
            let component = column.component();
            for entity in column.entities() {
                let Some(node) = self.nodes.get(entity) else { continue };
                let (id, past) = (self.id(entity), self.past(moment)?);
                if node.inherits() {
                    if self.refresh_component(entity, component) {
                        self.pass_on(entity, component);
                    }
                } else if !past.records.contains_key(&id) {
                    let value = past.columns[index].get(entity);
                    // Other moments must hear of it. This one need not: its columns hold all that is left to do.
                    self.keep_record_but_for(id, moment);
                    self.write_component(entity, component, value.as_ref());
                }
            }
        }
        Ok(())
    }
}

/// What makes an entity of its own that is `now` as it was `then`.
fn own_changes(then: &Record, now: &Record, ops: &mut Vec<Op>) {
    let (id, Some(((name, place), (its_name, its_place)))) =
        (then.id, then.own.as_ref().zip(now.own.as_ref()))
    else {
        return;
    };
    ops.extend((place != its_place).then(|| Op::Place { id, place: Box::new(*place) }));
    ops.extend((name != its_name).then(|| Op::Name { id, name: name.clone() }));
    let is_new = |value: &&DynComponent| then.components.iter().all(|old| old.id() != value.id());
    for new in now.components.iter().filter(is_new) {
        ops.push(Op::Component { id, component: new.id(), value: None });
    }
    for old in then.components.iter().filter(|old| !now.components.contains(old)) {
        ops.push(Op::Component { id, component: old.id(), value: Some(old.clone()) });
    }
}
