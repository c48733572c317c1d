//! Runs a plan by backtracking: each step fills slots, or checks them, and hands on to the rest.

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::goals::{Branch, Operator, Program, Slot, Slots, Way, each_slot};
use super::member::Member;
use super::plan::{Below, Ends, Known, Memory, Plan, Step};
use super::shape::Shape;
use super::{Binding, EntitySet, QueryError, Result};
use crate::{Entity, Relation, World};

/// The steps that a run may take, so that it ends within a second or so. Work in proportion to the world is allowed.
const BASE_STEPS: isize = 20_000_000;
const STEPS_AN_ENTITY: isize = 40;
/// What a look-up in a hash table counts as.
const SLOW_STEP: isize = 4;
/// What the test of a value counts as. Each test may also be made once for each entity.
const TEST_STEPS: isize = 16;
/// The most rows that a run may remember in order to drop repeats.
const MAX_REMEMBERED: usize = 3_500_000;

pub(super) enum Halt {
    /// Whoever asked needs no more.
    Enough,
    TooSlow,
    TooLarge,
}

pub(super) type Flow<T = ()> = ControlFlow<Halt, T>;

/// What to do with each solution.
type Then<'a, 'w> = &'a mut dyn FnMut(&mut Run<'w>) -> Flow;

#[derive(Default)]
struct Remembered {
    /// The work done without the set, which is made once that would have paid for it.
    spent: usize,
    is_complete: bool,
    set: EntitySet,
    is_inverted: bool,
    answered: EntitySet,
    rows: FxHashSet<u128>,
    sources: FxHashMap<Entity, Vec<Entity>>,
}

pub(super) struct Run<'w> {
    world: &'w World,
    pub(super) slots: Vec<Binding>,
    steps_left: isize,
    rows_remembered: usize,
    memories: Vec<Remembered>,
}

impl Halt {
    pub(super) fn into_result(self) -> Result<()> {
        let fault = match self {
            Self::Enough => return Ok(()),
            Self::TooSlow => "has too many combinations to try",
            Self::TooLarge => "has too many results to hold in memory",
        };
        Err(QueryError::whole(format_args!(
            "the query {fault}; join its variables by a pair, or narrow them"
        )))
    }
}

impl<'w> Run<'w> {
    pub(super) fn new(world: &'w World, program: &Program, plan: &Plan<'_>) -> Self {
        let pairs: usize = world.relations().map(|(relation, _)| world.pair_count(relation)).sum();
        Self {
            world,
            slots: program.slots.clone(),
            steps_left: BASE_STEPS
                + (STEPS_AN_ENTITY + TEST_STEPS * plan.tests as isize)
                    * world.len_with_templates().max(pairs / 2) as isize,
            rows_remembered: 0,
            memories: std::iter::repeat_with(Remembered::default).take(plan.memories).collect(),
        }
    }

    pub(super) fn solve(&mut self, steps: &[Step<'_>], then: Then<'_, 'w>) -> Flow {
        let Some((step, rest)) = steps.split_first() else { return then(self) };
        let world = self.world;
        let passes = match *step {
            Step::Fail => false,
            Step::Scan(slot, shape) => return self.each(slot, shape.entities(world), rest, then),
            Step::EveryRelation(slot) => {
                return self.each(
                    slot,
                    world.relations().map(|relation| Binding::Relation(relation.0)),
                    rest,
                    then,
                );
            }
            Step::EveryComponent(slot) => {
                return self.each(
                    slot,
                    world.registry().iter().map(|info| Binding::Component(info.id)),
                    rest,
                    then,
                );
            }
            Step::Fits { slot, shape, count, memory } => self.fits(self.entity(slot), shape, count, memory),
            Step::Component(ends) => {
                self.spend(SLOW_STEP)?;
                let all = world.components(self.entity(ends.source));
                return self.end(ends, all.iter().map(|info| Binding::Component(info.id)), rest, then);
            }
            Step::Pair { relation, ends } => return self.pair(relation, ends, rest, then),
            Step::Reach { way, ends, memory } => return self.reach(way, ends, memory, rest, then),
            Step::Below(ref below) if below.is_known => self.is_below(below)?,
            Step::Below(ref below) => {
                self.find_all_below(below)?;
                let found = self.memories[below.memory].set.clone();
                return self.each(
                    below.source,
                    found.indices().filter_map(|index| world.entity_at(index)),
                    rest,
                    then,
                );
            }
            Step::Refers { member, ends, memory } => return self.refers(member, ends, memory, rest, then),
            Step::Child { name, ends } if ends.known == Known::Target => {
                let child = self.entity(ends.target);
                return self.each(
                    ends.source,
                    world.parent(child).filter(|_| world.name(child) == name),
                    rest,
                    then,
                );
            }
            Step::Child { name, ends } => {
                return self.end(ends, world.child_named(Some(self.entity(ends.source)), name), rest, then);
            }
            Step::Equal(Ends { source, target, known: Known::Target }) => {
                return self.each(source, [self.slots[target]], rest, then);
            }
            Step::Equal(ends) => return self.end(ends, [self.slots[ends.source]], rest, then),
            Step::Test(test) => {
                self.spend(TEST_STEPS)?;
                test(world, &self.slots)
            }
            Step::Exists { ref steps, negation: None, key } => self.exists_once(steps, key)?,
            Step::Exists { negation: Some(branch), .. } if self.is_any_unset(branch.guard) => true,
            Step::Exists { ref steps, negation: Some(branch), key } => {
                let outer: SmallVec<[_; 2]> =
                    each_slot(branch.own).map(|slot| (slot, self.slots[slot])).collect();
                let exists = self.exists_once(steps, key)?;
                outer.into_iter().for_each(|(slot, value)| self.slots[slot] = value);
                !exists
            }
            Step::Branch { branch, ref alternatives } => {
                return self.branch(branch, alternatives, rest, then);
            }
            Step::Distinct(ref slots, memory) => self.is_new(slots, memory)?,
        };
        if passes { self.next(rest, then) } else { Continue(()) }
    }

    #[inline(always)]
    fn next(&mut self, steps: &[Step<'_>], then: Then<'_, 'w>) -> Flow {
        if steps.is_empty() { then(self) } else { self.solve(steps, then) }
    }

    /// Goes on once for each value of a slot.
    #[inline]
    pub(super) fn each(
        &mut self,
        slot: Slot,
        values: impl IntoIterator<Item: Into<Binding>>,
        rest: &[Step<'_>],
        then: Then<'_, 'w>,
    ) -> Flow {
        // Most variables are checked for their components next, and that is worth doing in this loop.
        let (check, rest) = match rest {
            [Step::Fits { slot, shape, count, memory }, rest @ ..] => {
                (Some((*slot, *shape, *count, *memory)), rest)
            }
            _ => (None, rest),
        };
        values.into_iter().try_for_each(|value| {
            self.spend(1)?;
            self.slots[slot] = value.into();
            match check {
                Some((slot, shape, count, memory)) if !self.fits(self.entity(slot), shape, count, memory) => {
                    Continue(())
                }
                _ => self.next(rest, then),
            }
        })
    }

    /// Fills the target with each of the source's values, or checks that it is one of them.
    fn end(
        &mut self,
        ends: Ends,
        values: impl IntoIterator<Item: Into<Binding>>,
        rest: &[Step<'_>],
        then: Then<'_, 'w>,
    ) -> Flow {
        if ends.known != Known::Both {
            return self.each(ends.target, values, rest, then);
        }
        let is_among = values.into_iter().any(|value| value.into() == self.slots[ends.target]);
        if is_among { self.next(rest, then) } else { Continue(()) }
    }

    #[inline(always)]
    fn spend(&mut self, steps: isize) -> Flow {
        self.steps_left -= steps;
        if self.steps_left < 0 { Break(Halt::TooSlow) } else { Continue(()) }
    }

    #[inline(always)]
    fn entity(&self, slot: Slot) -> Entity {
        self.slots[slot].entity().unwrap_or(Entity::DANGLING)
    }

    fn is_any_unset(&self, slots: Slots) -> bool {
        each_slot(slots).any(|slot| self.slots[slot] == Binding::Unset)
    }

    /// The set holds those that fit or those that do not, whichever are fewer.
    #[inline(always)]
    fn fits(&mut self, entity: Entity, shape: &Shape, count: usize, memory: Memory) -> bool {
        let Remembered { is_complete, set, is_inverted, .. } = &self.memories[memory];
        if *is_complete {
            set.contains(entity) != *is_inverted
        } else {
            self.fits_slowly(entity, shape, count, memory)
        }
    }

    #[inline(never)]
    fn fits_slowly(&mut self, entity: Entity, shape: &Shape, count: usize, memory: Memory) -> bool {
        /// Asking one entity takes as long as putting this many in a set.
        const PRICE: usize = 32;
        let (world, memory) = (self.world, &mut self.memories[memory]);
        let others = world.len_with_templates() - count;
        memory.spent += PRICE;
        if memory.spent
            > count.min(others) + world.index_limit() / 64 + PRICE * world.storage.archetypes().len()
        {
            (memory.is_complete, memory.is_inverted) = (true, others < count);
            memory.set = shape.set(world, !memory.is_inverted);
        }
        shape.fits(world, entity)
    }

    fn pair(
        &mut self,
        relation: Slot,
        Ends { source, target, known }: Ends,
        rest: &[Step<'_>],
        then: Then<'_, 'w>,
    ) -> Flow {
        let (world, Binding::Relation(relation)) = (self.world, self.slots[relation]) else {
            return Continue(());
        };
        self.spend(1)?;
        match known {
            Known::Both if world.has_pair(self.entity(source), relation, self.entity(target)) => {
                self.next(rest, then)
            }
            Known::Both => Continue(()),
            Known::Source => self.each(target, world.each_target(self.entity(source), relation), rest, then),
            Known::Target if relation == Relation::CHILD_OF => {
                self.each(source, world.children(self.entity(target)).iter().copied(), rest, then)
            }
            Known::Target => self.each(source, world.each_source(relation, self.entity(target)), rest, then),
            Known::Neither => world.each_pair(relation).try_for_each(|pair| {
                self.spend(1)?;
                (self.slots[source], self.slots[target]) = (pair.0.into(), pair.1.into());
                if source != target || pair.0 == pair.1 { self.next(rest, then) } else { Continue(()) }
            }),
        }
    }

    fn reach(
        &mut self,
        way: Way,
        ends: Ends,
        memory: Option<Memory>,
        rest: &[Step<'_>],
        then: Then<'_, 'w>,
    ) -> Flow {
        let is_upward = ends.known != Known::Target;
        let (from, to) = if is_upward { (ends.source, ends.target) } else { (ends.target, ends.source) };
        let start = self.entity(from);
        if ends.known == Known::Both {
            let goal = self.entity(to);
            let search = self.walk(way, start, true, None, &mut |_, entity| stop_if(entity == goal));
            return if was_stopped(search)? { self.next(rest, then) } else { Continue(()) };
        }
        self.walk(way, start, is_upward, memory, &mut |run, entity| {
            run.slots[to] = entity.into();
            run.next(rest, then)
        })
    }

    /// Visits each entity on the way from `start` once. With a memory, it skips those of earlier walks.
    fn walk(
        &mut self,
        Way { relation, includes_self }: Way,
        start: Entity,
        is_upward: bool,
        memory: Option<Memory>,
        visit: &mut dyn FnMut(&mut Self, Entity) -> Flow,
    ) -> Flow {
        let (world, is_tree) = (self.world, [Relation::CHILD_OF, Relation::IS_A].contains(&relation));
        let mut seen = FxHashSet::default();
        let mut pending: SmallVec<[Entity; 8]> = SmallVec::new();
        let neighbours = |entity, pending: &mut SmallVec<_>| match is_upward {
            true => pending.extend(world.each_target(entity, relation)),
            false => pending.extend(world.each_source(relation, entity)),
        };
        if includes_self {
            pending.push(start)
        } else {
            neighbours(start, &mut pending)
        }
        self.spend(pending.len() as isize)?;
        while let Some(entity) = pending.pop() {
            let is_new = match memory {
                Some(memory) => self.memories[memory].set.insert(entity.id()),
                None => is_tree || seen.insert(entity),
            };
            if is_new {
                visit(self, entity)?;
                let before = pending.len();
                neighbours(entity, &mut pending);
                self.spend((pending.len() - before) as isize + if is_tree { 0 } else { SLOW_STEP })?;
            }
        }
        Continue(())
    }

    /// Walks up from the entity, until so much has been walked that it pays to find all answers from above.
    fn is_below(&mut self, below: &Below<'_>) -> Flow<bool> {
        let entity = self.entity(below.source);
        if self.memories[below.memory].spent > self.world.len_with_templates() / 4 {
            self.find_all_below(below)?;
        }
        if self.memories[below.memory].is_complete {
            return Continue(self.memories[below.memory].set.contains(entity));
        }
        was_stopped(self.walk(below.way, entity, true, None, &mut |run, top| {
            run.memories[below.memory].spent += 1;
            run.slots[below.top] = top.into();
            stop_if(run.exists(&below.check_top)?)
        }))
    }

    fn find_all_below(&mut self, below: &Below<'_>) -> Flow {
        if std::mem::replace(&mut self.memories[below.memory].is_complete, true) {
            return Continue(());
        }
        self.solve(&below.find_tops, &mut |run| {
            run.walk(below.way, run.entity(below.top), false, Some(below.memory), &mut |_, _| Continue(()))
        })
    }

    /// Members have no index from the target back, so the run makes one when it first needs it.
    fn refers(
        &mut self,
        member: &Member,
        ends: Ends,
        memory: Memory,
        rest: &[Step<'_>],
        then: Then<'_, 'w>,
    ) -> Flow {
        let world = self.world;
        self.spend(SLOW_STEP)?;
        if ends.known != Known::Target {
            return self.end(ends, member.target(world, self.entity(ends.source)), rest, then);
        }
        let target = self.entity(ends.target);
        let Remembered { is_complete, sources, .. } = &mut self.memories[memory];
        if !std::mem::replace(is_complete, true) {
            for source in Shape::Has(member.component.default.rust_type()).entities(world) {
                if let Some(target) = member.target(world, source) {
                    sources.entry(target).or_default().push(source);
                }
            }
        }
        let found = sources.get(&target).cloned().unwrap_or_default();
        self.spend(found.len() as isize / 16)?;
        self.each(ends.source, found, rest, then)
    }

    fn exists(&mut self, steps: &[Step<'_>]) -> Flow<bool> {
        self.spend(1)?;
        was_stopped(self.solve(steps, &mut |_| Break(Halt::Enough)))
    }

    fn exists_once(&mut self, steps: &[Step<'_>], key: Option<(Option<Slot>, Memory)>) -> Flow<bool> {
        // A branch within may read a variable that is unset.
        let index =
            |slot: Option<Slot>| slot.map_or(Some(0), |slot| self.slots[slot].entity().map(Entity::id));
        let Some((index, memory)) = key.and_then(|(slot, memory)| Some((index(slot)?, memory))) else {
            return self.exists(steps);
        };
        if self.memories[memory].answered.insert(index) && self.exists(steps)? {
            self.memories[memory].set.insert(index);
        }
        Continue(self.memories[memory].set.has(index))
    }

    fn branch(
        &mut self,
        branch: &Branch,
        alternatives: &[Vec<Step<'_>>],
        rest: &[Step<'_>],
        then: Then<'_, 'w>,
    ) -> Flow {
        let unset =
            |run: &mut Self| each_slot(branch.introduces).for_each(|slot| run.slots[slot] = Binding::Unset);
        let (is_skipped, mut has_matched) = (self.is_any_unset(branch.guard), false);
        for steps in alternatives.iter().filter(|_| !is_skipped) {
            self.spend(1)?;
            unset(self);
            self.solve(steps, &mut |run| {
                has_matched = true;
                run.next(rest, then)
            })?;
        }
        if is_skipped || (branch.operator == Operator::Optional && !has_matched) {
            unset(self);
            return self.next(rest, then);
        }
        Continue(())
    }

    fn is_new(&mut self, slots: &[Slot], memory: Memory) -> Flow<bool> {
        if let [slot] = *slots
            && let Some(entity) = self.slots[slot].entity()
        {
            return Continue(self.memories[memory].set.insert(entity.id()));
        }
        self.spend(SLOW_STEP)?;
        let mut hasher = RowHasher::default();
        slots.iter().for_each(|&slot| std::hash::Hash::hash(&self.slots[slot], &mut hasher));
        let is_new = self.memories[memory].rows.insert(xxhash_rust::xxh3::xxh3_128(&hasher.0));
        self.rows_remembered += usize::from(is_new);
        if self.rows_remembered > MAX_REMEMBERED { Break(Halt::TooLarge) } else { Continue(is_new) }
    }
}

/// Collects a row's bytes. Their 128-bit hash stands for the row, however wide it is.
#[derive(Default)]
struct RowHasher(SmallVec<[u8; 64]>);

impl std::hash::Hasher for RowHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0)
    }
}

pub(super) fn stop_if(is_enough: bool) -> Flow {
    if is_enough { Break(Halt::Enough) } else { Continue(()) }
}

fn was_stopped(flow: Flow) -> Flow<bool> {
    match flow {
        Continue(()) => Continue(false),
        Break(Halt::Enough) => Continue(true),
        Break(halt) => Break(halt),
    }
}
