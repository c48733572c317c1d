//! A query with its names looked up: goals over numbered slots, in scopes. Variables and constants both have
//! slots; a constant's is filled from the start.

use std::sync::Arc;

use smol_str::SmolStr;

use super::Binding;
use super::member::Member;
use super::shape::Shape;
use crate::{Relation, World};

pub(super) type Slot = usize;
/// A set of slots, one bit each.
pub(super) type Slots = u128;

/// The slot of `$this`.
pub(super) const THIS: Slot = 0;

pub(super) const fn bit(slot: Slot) -> Slots {
    1 << slot
}

pub(super) fn each_slot(slots: Slots) -> impl Iterator<Item = Slot> {
    let rests = std::iter::successors(Some(slots), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as Slot)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Entity,
    Relation,
    Component,
}

/// Following a relation for one or more steps, or with `includes_self` for none too.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub(super) relation: Relation,
    pub(super) includes_self: bool,
}

pub(super) type Test = Arc<dyn Fn(&World, &[Binding]) -> bool + Send + Sync>;

#[derive(Clone)]
pub(super) enum Goal {
    Shape(Slot, Shape),
    /// `source` has the component that the variable stands for.
    Component {
        source: Slot,
        component: Slot,
    },
    Pair {
        relation: Slot,
        source: Slot,
        target: Slot,
    },
    Reach {
        way: Way,
        source: Slot,
        target: Slot,
    },
    /// `source` reaches a `top` that meets the goals. These have no other variable from outside, so the entities
    /// that do so can be found once, from above.
    Below {
        way: Way,
        source: Slot,
        top: Slot,
        scope: Scope,
    },
    Refers {
        member: Member,
        source: Slot,
        target: Slot,
    },
    Child {
        parent: Slot,
        name: String,
        child: Slot,
    },
    Equal(Slot, Slot),
    /// Reads these slots, and fills none.
    Test(Slots, Test),
    /// Cannot be met.
    Never(Slots),
    Branch(Branch),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Not,
    Optional,
    Any,
}

#[derive(Clone)]
pub(super) struct Branch {
    pub(super) operator: Operator,
    pub(super) scopes: Vec<Scope>,
    /// The variables of the scope round it that it reads or fills.
    pub(super) uses: Slots,
    /// Those that must be filled before it runs.
    pub(super) needs: Slots,
    /// Those that it brings in, and may leave unset.
    pub(super) introduces: Slots,
    /// Those that an earlier branch may have left unset. It is passed over if one is.
    pub(super) guard: Slots,
    /// The variables of a negation's own. Another alternative may have one of the same name, and so the same slot.
    pub(super) own: Slots,
}

/// Goals that must all be met.
pub(super) type Scope = Vec<Goal>;

impl Goal {
    pub(super) fn uses(&self) -> Slots {
        match *self {
            Self::Shape(slot, _) | Self::Below { source: slot, .. } => bit(slot),
            Self::Pair { relation, source, target } => bit(relation) | bit(source) | bit(target),
            Self::Component { source: a, component: b }
            | Self::Reach { source: a, target: b, .. }
            | Self::Refers { source: a, target: b, .. }
            | Self::Child { parent: a, child: b, .. }
            | Self::Equal(a, b) => bit(a) | bit(b),
            Self::Test(slots, _) | Self::Never(slots) => slots,
            Self::Branch(ref branch) => branch.uses,
        }
    }
}

/// A variable that results show.
#[derive(Debug, Clone)]
pub(super) struct Column {
    pub(super) name: SmolStr,
    pub(super) slot: Slot,
}

/// All that is needed to plan and run a query.
#[derive(Clone, Default)]
pub(super) struct Program {
    pub(super) scope: Scope,
    /// The constants, and `Unset` for each variable.
    pub(super) slots: Vec<Binding>,
    /// What each name in the text stands for, in order.
    pub(super) meanings: Vec<Binding>,
    pub(super) kinds: Vec<Kind>,
    pub(super) constants: Slots,
    /// The variables that every result has a value for.
    pub(super) required: Slots,
    /// `$this` comes first, if the query has it.
    pub(super) columns: Vec<Column>,
}

impl Program {
    pub(super) fn has_this(&self) -> bool {
        self.required & bit(THIS) != 0
    }

    /// The shape that `$this` must have, if nothing else is asked.
    pub(super) fn only_shape(&self) -> Option<&Shape> {
        match &self.scope[..] {
            [Goal::Shape(THIS, shape)] => Some(shape),
            _ => None,
        }
    }
}
