//! Puts goals in an order to run in.
//!
//! The goal that is expected to give the fewest rows fills the next variable, and whatever can then be checked is
//! checked at once. Goals that fill no variable of the result are asked only whether they can be met, in groups that
//! share no unfilled variable. Once a variable has served, rows that differ only in it are dropped. A chain of joins
//! therefore takes time in proportion to the pairs that it follows, and not to the ways through them.

use super::Binding;
use super::goals::{Branch, Goal, Kind, Operator, Program, Scope, Slot, Slots, Test, Way, bit, each_slot};
use super::member::Member;
use super::shape::Shape;
use crate::World;

/// The index of what a step remembers during a run.
pub(super) type Memory = usize;

/// Which ends of a pair, or of another link between two slots, are filled when its step begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    Both,
    Source,
    Target,
    Neither,
}

#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub(super) source: Slot,
    pub(super) target: Slot,
    pub(super) known: Known,
}

pub(super) enum Step<'p> {
    Fail,
    Scan(Slot, &'p Shape),
    EveryRelation(Slot),
    EveryComponent(Slot),
    /// `count` entities fit.
    Fits {
        slot: Slot,
        shape: &'p Shape,
        count: usize,
        memory: Memory,
    },
    /// The target is a component of the source.
    Component(Ends),
    Pair {
        relation: Slot,
        ends: Ends,
    },
    /// With a memory, it gives each entity once in the whole run.
    Reach {
        way: Way,
        ends: Ends,
        memory: Option<Memory>,
    },
    Below(Below<'p>),
    Refers {
        member: &'p Member,
        ends: Ends,
        memory: Memory,
    },
    /// The target is the source's child.
    Child {
        name: &'p str,
        ends: Ends,
    },
    Equal(Ends),
    Test(&'p Test),
    /// Remembers its answer for each value of `key`, which is one slot or none.
    Exists {
        steps: Vec<Step<'p>>,
        negation: Option<&'p Branch>,
        key: Option<(Option<Slot>, Memory)>,
    },
    Branch {
        branch: &'p Branch,
        alternatives: Vec<Vec<Step<'p>>>,
    },
    Distinct(Vec<Slot>, Memory),
}

pub(super) struct Below<'p> {
    pub(super) way: Way,
    pub(super) source: Slot,
    pub(super) is_known: bool,
    pub(super) top: Slot,
    pub(super) check_top: Vec<Step<'p>>,
    pub(super) find_tops: Vec<Step<'p>>,
    pub(super) memory: Memory,
}

pub(super) struct Plan<'p> {
    pub(super) steps: Vec<Step<'p>>,
    pub(super) memories: usize,
    pub(super) tests: usize,
}

/// Sources of one target are guessed to be this many, and an entity's targets a quarter of it.
const FAN: f64 = 8.0;
/// Counting a constant's sources stops here.
const MOST_COUNTED: usize = 1 << 12;

static ANYTHING: Shape = Shape::ANYTHING;

struct Planner<'p> {
    world: &'p World,
    program: &'p Program,
    memories: usize,
    tests: usize,
}

impl Program {
    /// Steps that give each combination of the `wanted` variables once, given the slots in `filled`.
    pub(super) fn plan<'p>(&'p self, world: &'p World, filled: Slots, wanted: Slots) -> Plan<'p> {
        let mut planner = Planner { world, program: self, memories: 0, tests: 0 };
        let steps = planner.all(self.scope.iter().collect(), self.constants | filled, wanted, true);
        Plan { steps, memories: planner.memories, tests: planner.tests }
    }
}

impl<'p> Planner<'p> {
    /// Only the outermost steps can drop repeats, since only they know all that later steps read.
    fn all(
        &mut self,
        mut goals: Vec<&'p Goal>,
        mut filled: Slots,
        wanted: Slots,
        is_outermost: bool,
    ) -> Vec<Step<'p>> {
        let mut steps = Vec::new();
        // Rows so far are known to differ in these.
        let mut distinct = Some(filled & !self.program.constants);
        loop {
            goals = self.check(goals, filled, wanted, &mut steps);
            let live = (wanted | uses(&goals)) & filled & !self.program.constants;
            if is_outermost && distinct.is_none_or(|slots| slots & !live != 0) {
                steps.push(Step::Distinct(each_slot(live).collect(), self.memory()));
            }
            if goals.is_empty() {
                return steps;
            }
            let before = filled;
            self.fill(&mut goals, &mut filled, wanted, &mut steps);
            distinct = Some(live | (filled & !before));
            let live = (wanted | uses(&goals)) & filled & !self.program.constants;
            match steps.last_mut() {
                Some(Step::Branch { .. }) => distinct = None,
                Some(Step::Reach { memory, .. }) if is_outermost && live == filled & !before => {
                    (*memory, distinct) = (Some(self.memory()), Some(live));
                }
                _ => {}
            }
        }
    }

    /// Adds the goals that fill no wanted variable as checks, cheapest first, and returns the others.
    fn check(
        &mut self,
        goals: Vec<&'p Goal>,
        filled: Slots,
        wanted: Slots,
        steps: &mut Vec<Step<'p>>,
    ) -> Vec<&'p Goal> {
        let (mut checks, others): (Vec<_>, Vec<_>) =
            groups(goals, filled).into_iter().partition(|group| uses(group) & wanted & !filled == 0);
        checks.sort_by_key(|group| match group[..] {
            [Goal::Never(_) | Goal::Equal(..) | Goal::Shape(..)] => 0,
            [Goal::Pair { .. } | Goal::Child { .. }] => 1,
            [_] => 2,
            _ => 3,
        });
        for mut group in checks {
            match group[..] {
                [Goal::Branch(Branch { operator: Operator::Optional, .. })] => {}
                [goal] if goal.uses() & !filled == 0 && !is_any(goal) => self.add(goal, filled, 0, steps),
                _ => {
                    let (reads, mut inner, mut inner_filled) = (uses(&group), Vec::new(), filled);
                    self.fill(&mut group, &mut inner_filled, 0, &mut inner);
                    inner.extend(self.all(group, inner_filled, 0, false));
                    steps.push(Step::Exists { steps: inner, negation: None, key: self.key(reads, filled) });
                }
            }
        }
        others.concat()
    }

    /// What to remember a check's answer by, if it reads at most one variable and can meet its value again.
    fn key(&mut self, reads: Slots, filled: Slots) -> Option<(Option<Slot>, Memory)> {
        let variables = filled & !self.program.constants;
        let key = reads & variables;
        let is_simple =
            key.count_ones() <= 1 && each_slot(key).all(|slot| self.program.kinds[slot] == Kind::Entity);
        (is_simple && key != variables).then(|| (each_slot(key).next(), self.memory()))
    }

    /// Adds the goal that is cheapest to fill variables with.
    fn fill(
        &mut self,
        goals: &mut Vec<&'p Goal>,
        filled: &mut Slots,
        wanted: Slots,
        steps: &mut Vec<Step<'p>>,
    ) {
        let costs =
            goals.iter().enumerate().filter_map(|(index, goal)| Some((index, self.rows(goal, *filled)?)));
        if let Some((index, _)) = costs.min_by(|a, b| a.1.total_cmp(&b.1)) {
            let goal = goals.remove(index);
            self.add(goal, *filled, wanted | uses(goals), steps);
            *filled |= goal.uses();
            return;
        }
        // No goal can begin, so a variable takes every value.
        let introduced = goals.iter().fold(0, |all, goal| match goal {
            Goal::Branch(branch) => all | branch.introduces,
            _ => all,
        });
        let slot = (uses(goals) & !*filled & !introduced).trailing_zeros() as Slot;
        steps.push(match self.program.kinds[slot] {
            Kind::Entity => Step::Scan(slot, &ANYTHING),
            Kind::Relation => Step::EveryRelation(slot),
            Kind::Component => Step::EveryComponent(slot),
        });
        *filled |= bit(slot);
    }

    /// How many rows the goal is expected to make of one, or `None` if it cannot run yet.
    fn rows(&self, goal: &Goal, filled: Slots) -> Option<f64> {
        let Self { world, program, .. } = *self;
        let known = |source, target| ends(source, target, filled).known;
        let entities = world.len_with_templates() as f64;
        Some(match *goal {
            Goal::Never(_) => 0.0,
            Goal::Branch(ref branch) if branch.needs & !filled != 0 => return None,
            Goal::Branch(ref branch) => {
                let rows = |scope: &Scope| {
                    let least = scope
                        .iter()
                        .filter(|goal| goal.uses() & !filled != 0)
                        .filter_map(|goal| self.rows(goal, filled));
                    let is_check = scope.iter().all(|goal| goal.uses() & !filled == 0);
                    least.reduce(f64::min).unwrap_or(if is_check { 1.0 } else { entities })
                };
                branch.scopes.iter().map(rows).sum::<f64>() + 1.0
            }
            _ if goal.uses() & !filled == 0 => 0.0,
            Goal::Test(..) => return None,
            Goal::Shape(_, ref shape) => shape.count(world) as f64,
            Goal::Component { source, .. } => (filled & bit(source) != 0).then_some(FAN)?,
            Goal::Pair { relation, source, target } => {
                let rows = |relation| match (known(source, target), program.slots[target]) {
                    (Known::Both, _) => 0.5,
                    (Known::Source, _) if world.relation_rules(relation).exclusive => 1.0,
                    (Known::Source, _) => FAN / 4.0,
                    (Known::Target, Binding::Entity(target)) => {
                        match world.each_source(relation, target).take(MOST_COUNTED).count() {
                            MOST_COUNTED => {
                                (world.pair_count(relation) as f64 / 2.0).max(MOST_COUNTED as f64)
                            }
                            count => count as f64,
                        }
                    }
                    (Known::Target, _) => FAN,
                    // It fills two variables for the price of one.
                    (Known::Neither, _) => world.pair_count(relation) as f64 * 0.75,
                };
                match program.slots[relation] {
                    Binding::Relation(relation) => rows(relation),
                    _ => world.relations().map(|(relation, _)| rows(relation)).sum(),
                }
            }
            Goal::Reach { source, target, .. } => match known(source, target) {
                Known::Neither => return None,
                Known::Target => FAN * 4.0,
                _ => FAN,
            },
            Goal::Below { way, .. } => (world.pair_count(way.relation) as f64).min(entities) / 2.0,
            Goal::Refers { source, target, .. } => match known(source, target) {
                Known::Neither => return None,
                Known::Target => FAN * 4.0,
                _ => 1.0,
            },
            Goal::Child { parent: a, child: b, .. } | Goal::Equal(a, b) => {
                (known(a, b) != Known::Neither).then_some(0.5)?
            }
        })
    }

    /// `wanted` are the slots that are read later.
    fn add(&mut self, goal: &'p Goal, filled: Slots, wanted: Slots, steps: &mut Vec<Step<'p>>) {
        let step = match *goal {
            Goal::Never(_) => Step::Fail,
            Goal::Shape(slot, ref shape) if filled & bit(slot) == 0 => Step::Scan(slot, shape),
            Goal::Shape(slot, ref shape) => match shape.count(self.world) {
                0 => Step::Fail,
                count if count == self.world.len_with_templates() => return,
                count => Step::Fits { slot, shape, count, memory: self.memory() },
            },
            Goal::Component { source, component } => Step::Component(ends(source, component, filled)),
            Goal::Pair { relation, source, target } => {
                steps.extend((filled & bit(relation) == 0).then_some(Step::EveryRelation(relation)));
                Step::Pair { relation, ends: ends(source, target, filled) }
            }
            Goal::Reach { way, source, target } => {
                Step::Reach { way, ends: ends(source, target, filled), memory: None }
            }
            Goal::Below { way, source, top, ref scope } => {
                let constants = self.program.constants;
                let find_tops = self.all(scope.iter().collect(), constants, bit(top), false);
                Step::Below(Below {
                    way,
                    source,
                    is_known: filled & bit(source) != 0,
                    top,
                    check_top: self.all(scope.iter().collect(), constants | bit(top), 0, false),
                    find_tops,
                    memory: self.memory(),
                })
            }
            Goal::Refers { ref member, source, target } => {
                Step::Refers { member, ends: ends(source, target, filled), memory: self.memory() }
            }
            Goal::Child { parent, ref name, child } => {
                Step::Child { name, ends: ends(parent, child, filled) }
            }
            Goal::Equal(left, right) => Step::Equal(ends(left, right, filled)),
            Goal::Test(_, ref test) => {
                self.tests += 1;
                Step::Test(test)
            }
            Goal::Branch(ref branch) => {
                let (wanted, filled) = (wanted & branch.uses, filled & !branch.own);
                let plan = |scope: &'p Scope| self.all(scope.iter().collect(), filled, wanted, false);
                let mut alternatives: Vec<_> = branch.scopes.iter().map(plan).collect();
                if branch.operator == Operator::Not {
                    let key = self.key(branch.uses, filled);
                    Step::Exists { steps: alternatives.remove(0), negation: Some(branch), key }
                } else {
                    Step::Branch { branch, alternatives }
                }
            }
        };
        steps.push(step);
    }

    fn memory(&mut self) -> Memory {
        self.memories += 1;
        self.memories - 1
    }
}

fn is_any(goal: &Goal) -> bool {
    matches!(goal, Goal::Branch(Branch { operator: Operator::Any, .. }))
}

fn ends(source: Slot, target: Slot, filled: Slots) -> Ends {
    let known = match (filled & bit(source) != 0, filled & bit(target) != 0) {
        (true, true) => Known::Both,
        (true, false) => Known::Source,
        (false, true) => Known::Target,
        (false, false) => Known::Neither,
    };
    Ends { source, target, known }
}

fn uses(goals: &[&Goal]) -> Slots {
    goals.iter().fold(0, |all, goal| all | goal.uses())
}

/// Splits goals into groups that share no unfilled variable.
fn groups(goals: Vec<&Goal>, filled: Slots) -> Vec<Vec<&Goal>> {
    let mut groups: Vec<(Slots, Vec<&Goal>)> = Vec::new();
    for goal in goals {
        let own = goal.uses() & !filled;
        let (mut slots, mut members) = (own, Vec::new());
        for (more, others) in groups.extract_if(.., |group| group.0 & own != 0) {
            slots |= more;
            members.extend(others);
        }
        members.push(goal);
        groups.push((slots, members));
    }
    groups.into_iter().map(|group| group.1).collect()
}
