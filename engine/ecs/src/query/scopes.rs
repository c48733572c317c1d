//! Decides which scope each variable belongs to, and which variables may stay unset.
//!
//! A variable that first appears in an optional term, or in only some alternatives of `||`, may stay unset, and a
//! later term that uses it counts only where it is set. One that appears only under `!` belongs to that term.

use super::goals::{Branch, Goal, Operator, Scope, Slot, Slots, Way, bit, each_slot};
use super::shape::Shape;

/// A term whose names have slots.
pub(super) enum Node {
    /// Goals that hold or fail together, such as having a component and the test of its member.
    Goals(Vec<Goal>),
    /// With the variables that it is about, which belong to the scope round it.
    Not(Vec<Node>, Slots),
    Optional(Box<Node>, Slots),
    Any(Vec<Node>),
}

impl Node {
    pub(super) fn shape(slot: Slot, shape: Shape) -> Self {
        Self::Goals(vec![Goal::Shape(slot, shape)])
    }

    /// The slot and the shape, if that is all it asks.
    pub(super) fn as_shape(&self) -> Option<(Slot, &Shape)> {
        match self {
            Self::Goals(goals) => match &goals[..] {
                [Goal::Shape(slot, shape)] => Some((*slot, shape)),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn mentions(&self) -> Slots {
        match self {
            Self::Goals(goals) => goals.iter().fold(0, |all, goal| all | goal.uses()),
            Self::Optional(node, _) => node.mentions(),
            Self::Not(nodes, _) | Self::Any(nodes) => nodes.iter().fold(0, |all, node| all | node.mentions()),
        }
    }

    /// The slots that it shows to the scope round it, and those of them that always have a value.
    fn shows(&self) -> (Slots, Slots) {
        match self {
            Self::Goals(_) => (self.mentions(), self.mentions()),
            Self::Not(_, subjects) => (*subjects, *subjects),
            Self::Optional(node, subjects) => (node.shows().0, *subjects),
            Self::Any(nodes) => {
                nodes.iter().map(Self::shows).fold((0, !0), |all, own| (all.0 | own.0, all.1 & own.1))
            }
        }
    }
}

/// What is known of the slots once every term has been read.
pub(super) struct Scoper {
    pub(super) entities: Slots,
    /// The variables that more than one term can have.
    pub(super) named: Slots,
    /// The entity variables that pass over templates.
    pub(super) without_templates: Slots,
}

impl Scoper {
    /// Also returns the scope's own variables: those that always have a value, and those that may not. `outer` are
    /// the slots of the scopes round it, and `required` are its own whatever the terms say.
    pub(super) fn scope(&self, nodes: Vec<Node>, outer: Slots, mut required: Slots) -> (Scope, Slots, Slots) {
        let mut conditional = 0;
        let mut introduced = Vec::new();
        for node in &nodes {
            let ((shown, certain), known) = (node.shows(), outer | required | conditional);
            let certain = if shown & conditional == 0 { certain } else { 0 };
            required |= certain & !known;
            introduced.push(shown & !certain & !known);
            conditional |= shown & !certain & !known;
        }

        let mut shapes: Vec<(Slot, Vec<Shape>)> = each_slot(required & self.entities)
            .map(|slot| {
                (slot, Vec::from_iter((self.without_templates & bit(slot) != 0).then(Shape::no_template)))
            })
            .collect();
        let mut scope = Vec::new();
        let mut earlier = 0;
        for (node, introduces) in nodes.into_iter().zip(introduced) {
            // A term that brings variables in cannot wait for a later one, which may be waiting for it.
            let visible = outer
                | required
                | if introduces & self.named == 0 { conditional & !introduces } else { earlier };
            earlier |= introduces;
            let (uses, certain) = (node.mentions() & visible, node.shows().1);
            let (guard, own) = (uses & conditional, node.mentions() & !visible);
            let (operator, alternatives) = match node {
                Node::Goals(goals) if guard == 0 => {
                    for goal in goals {
                        match goal {
                            Goal::Shape(slot, shape) => match shapes.iter_mut().find(|all| all.0 == slot) {
                                Some((_, all)) => all.push(shape),
                                None => shapes.push((slot, vec![shape])),
                            },
                            goal => scope.push(goal),
                        }
                    }
                    continue;
                }
                Node::Goals(_) => (Operator::Any, vec![vec![node]]),
                Node::Not(..) | Node::Optional(..) if certain & introduces != 0 => {
                    (Operator::Any, vec![vec![node]])
                }
                Node::Not(nodes, _) => (Operator::Not, vec![nodes]),
                Node::Optional(node, _) => (Operator::Optional, vec![vec![*node]]),
                Node::Any(nodes) => (Operator::Any, nodes.into_iter().map(|node| vec![node]).collect()),
            };
            let needs = if operator == Operator::Any && guard == 0 { uses & !certain } else { uses };
            let scopes = alternatives.into_iter().map(|nodes| self.scope(nodes, visible, 0).0).collect();
            let uses = uses | introduces;
            scope.push(Goal::Branch(Branch { operator, scopes, uses, needs, introduces, guard, own }));
        }
        scope.extend(shapes.into_iter().map(|(slot, all)| Goal::Shape(slot, Shape::All(all))));
        (scope, required, conditional)
    }
}

/// The goals for `source` reaching a `top` that meets `goals`. `private` are the slots that no other term can see.
pub(super) fn below(way: Way, source: Slot, top: Slot, mut goals: Vec<Goal>, private: Slots) -> Vec<Goal> {
    if goals.iter().all(|goal| goal.uses() & !private == 0) {
        return vec![Goal::Below { way, source, top, scope: goals }];
    }
    goals.extend([Goal::Reach { way, source, target: top }, Goal::Shape(top, Shape::ANYTHING)]);
    goals
}
