//! The questions that can be put to a program: which entities match, and with which values of the variables.

use std::ops::ControlFlow::{Break, Continue};

use super::goals::{Program, Slot, Slots, THIS, bit};
use super::rows::Rows;
use super::run::{Flow, Halt, Run, stop_if};
use super::{Binding, EntitySet, Result};
use crate::{Entity, World};

/// The most values that a table of results holds: 120 MB.
const MAX_CELLS: usize = 10_000_000;

/// Limits a run to the results in which a variable is one of these living entities.
pub(super) type Seeds<'a> = Option<(Slot, &'a [Entity])>;

impl Program {
    /// Calls `visit` with the slots, once for each combination of the `wanted` ones.
    fn run(
        &self,
        world: &World,
        seeds: Seeds<'_>,
        wanted: Slots,
        mut visit: impl FnMut(&[Binding]) -> Flow,
    ) -> Flow {
        let plan = self.plan(world, seeds.map_or(0, |seeds| bit(seeds.0)), wanted);
        let mut run = Run::new(world, self, &plan);
        let then = &mut |run: &mut Run<'_>| visit(&run.slots);
        match seeds {
            Some((slot, entities)) => run.each(slot, entities.iter().copied(), &plan.steps, then),
            None => run.solve(&plan.steps, then),
        }
    }

    /// Each `$this` once, in no order.
    pub(super) fn entities(&self, world: &World, seeds: Seeds<'_>) -> Result<Vec<Entity>> {
        let mut found = Vec::new();
        if !self.has_this() {
            return Ok(found);
        }
        let flow = self.run(world, seeds, bit(THIS), |slots| {
            found.extend(slots[THIS].entity());
            Continue(())
        });
        match flow {
            // Coming from another variable can meet each entity very often. Asking each stops at its first answer.
            Break(Halt::TooSlow) if seeds.is_none() && self.required != bit(THIS) => {
                self.entities(world, Some((THIS, &world.iter().collect::<Vec<_>>())))
            }
            flow => finish(flow).map(|()| found),
        }
    }

    pub(super) fn set(&self, world: &World) -> Result<EntitySet> {
        if let Some(shape) = self.only_shape() {
            return Ok(shape.set(world, true));
        }
        Ok(EntitySet::of(&self.entities(world, None)?))
    }

    /// Calls `visit` with the slots, once for each combination of the columns.
    pub(super) fn each_row(
        &self,
        world: &World,
        seeds: Seeds<'_>,
        visit: impl FnMut(&[Binding]) -> Flow,
    ) -> Result<()> {
        finish(self.run(world, seeds, self.columns.iter().map(|column| bit(column.slot)).sum(), visit))
    }

    /// Adds rows to the table, until it has `limit`.
    pub(super) fn add_rows(
        &self,
        world: &World,
        seeds: Seeds<'_>,
        rows: &mut Rows,
        limit: usize,
    ) -> Result<()> {
        let most = (MAX_CELLS / self.columns.len().max(1)).max(world.len_with_templates());
        self.each_row(world, seeds, |slots| {
            if rows.len() == most {
                return Break(Halt::TooLarge);
            }
            rows.is_partial = rows.len() == limit;
            stop_if(rows.is_partial)?;
            rows.push(self.columns.iter().map(|column| slots[column.slot]));
            Continue(())
        })
    }
}

fn finish(flow: Flow) -> Result<()> {
    flow.break_value().map_or(Ok(()), Halt::into_result)
}
