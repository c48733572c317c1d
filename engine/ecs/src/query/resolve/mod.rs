//! Looks a query's names up in a world, and turns its terms into goals.

mod members;
mod slots;

use std::sync::Arc;

use smol_str::SmolStr;

use super::goals::{Column, Goal, Kind, Program, Slot, Slots, THIS, Way, bit, each_slot};
use super::member::Member;
use super::names::Names;
use super::scopes::{Node, Scoper, below};
use super::shape::Shape;
use super::terms::{self, Atom, MemberTest, Operand, OrderKey, Quantity, Source, Term, Word};
use super::watch::{Aspect, Link, Watch, Watches};
use super::{Binding, Expression, Result};
use crate::{Component, ComponentId, Prefab, Relation, World};

/// What to do about an entity or a relation that the world does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Missing {
    Refuse,
    /// For what runs in every scene: the term matches nothing.
    Allow,
}

struct Resolver<'a> {
    world: &'a World,
    names: &'a mut Names,
    missing: Missing,
    program: Program,
    watches: Watches,
    /// For each slot, the variable's name. Wildcards have theirs; constants and helpers have none.
    labels: Vec<SmolStr>,
    mentioned: Slots,
    /// The variables that may hold a template.
    with_templates: Slots,
    /// The variables that the term in hand is about.
    subjects: Slots,
    /// The goals that find the children which the term in hand names, as in `$this.Door`.
    lookups: Vec<Goal>,
    /// How many `!` are round the term in hand.
    negations: usize,
    /// The negations and alternatives round it, each by a number of its own.
    branches: Vec<usize>,
    branches_so_far: usize,
    /// For each slot with a link, the branch in which that holds.
    link_branches: Vec<Option<usize>>,
}

impl Expression {
    pub(super) fn resolve(
        &self,
        world: &World,
        names: &mut Names,
        missing: Missing,
    ) -> Result<(Program, Watches)> {
        let mut resolver = Resolver {
            world,
            names,
            missing,
            program: Program::default(),
            watches: Watches::default(),
            labels: Vec::new(),
            mentioned: 0,
            with_templates: 0,
            subjects: 0,
            lookups: Vec::new(),
            negations: 0,
            branches: Vec::new(),
            branches_so_far: 0,
            link_branches: Vec::new(),
        };
        resolver.slot(terms::THIS, Kind::Entity)?;
        resolver.declare_kinds(&self.terms)?;
        let nodes = resolver.terms(&self.terms)?;
        match self.order.as_ref().map(|order| &order.key) {
            Some(OrderKey::Member(path)) => {
                let component = Member::find(world.registry(), path)?.component.id;
                resolver.watch(THIS, Aspect::Component(component));
            }
            Some(OrderKey::Typed(component, _)) => resolver.watch(THIS, Aspect::Component(*component)),
            Some(OrderKey::Depth) | None => {}
        }
        Ok(resolver.finish(nodes))
    }
}

impl Resolver<'_> {
    fn finish(mut self, nodes: Vec<Node>) -> (Program, Watches) {
        let Program { kinds, constants, .. } = &self.program;
        let variables =
            (0..kinds.len()).filter(|&slot| kinds[slot] == Kind::Entity).map(bit).sum::<Slots>() & !constants;
        let this = if nodes.is_empty() { bit(THIS) } else { self.mentioned & bit(THIS) };
        let named =
            (0..kinds.len()).filter(|&slot| !matches!(&*self.labels[slot], "" | "*" | "_")).map(bit).sum();
        let scoper =
            Scoper { entities: variables, named, without_templates: variables & !self.with_templates };
        let (scope, required, conditional) = scoper.scope(nodes, *constants, this);
        let column = |slot: Slot| Column { name: self.labels[slot].clone(), slot };
        let is_shown = |column: &Column| !column.name.is_empty() && !column.name.starts_with('_');
        let columns = each_slot(required | conditional).map(column).filter(is_shown).collect();
        let existence = |slot| Watch { slot, aspect: Aspect::Existence, through: None, is_shown: false };
        // What is true of a wildcard or a helper is watched where it is found.
        let is_read = |slot: &Slot| {
            *slot == THIS
                || (self.with_templates & bit(*slot) == 0)
                || self.watches.all.iter().any(|watch| watch.slot == *slot)
        };
        let read: Vec<_> = each_slot(variables).filter(is_read).map(existence).collect();
        self.watches.all.extend(read);
        (Program { scope, required, columns, ..self.program }, self.watches)
    }

    /// Gives slots to the variables that stand for relations and components, so that `$r != ChildOf` may come first.
    fn declare_kinds(&mut self, terms: &[Term]) -> Result<()> {
        let mut found = Vec::new();
        for term in terms {
            term.visit_atoms(&mut |atom| match atom {
                Atom::Has { component: Operand::Variable { name, .. }, .. } => {
                    found.push((name, Kind::Component))
                }
                Atom::Pair { relation: Operand::Variable { name, .. }, .. } => {
                    found.push((name, Kind::Relation))
                }
                _ => {}
            });
        }
        found.into_iter().try_for_each(|(name, kind)| self.variable(name, kind).map(drop))
    }

    fn terms(&mut self, terms: &[Term]) -> Result<Vec<Node>> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    fn term(&mut self, term: &Term) -> Result<Node> {
        Ok(match term {
            Term::Atom(atom) => {
                self.subjects = 0;
                let mut goals = self.atom(atom)?;
                goals.append(&mut self.lookups);
                Node::Goals(goals)
            }
            Term::Not(term) => {
                let node = self.in_branch(1, |resolver| resolver.term(term))?;
                match node.as_shape().filter(|&(slot, _)| self.subjects & bit(slot) != 0) {
                    Some((slot, shape)) => Node::shape(slot, shape.clone().negated()),
                    None => Node::Not(vec![node], self.subjects),
                }
            }
            Term::Optional(term) => {
                let node = self.term(term)?;
                match node.as_shape().filter(|&(slot, _)| self.subjects & bit(slot) != 0) {
                    Some((slot, _)) => Node::shape(slot, Shape::ANYTHING),
                    None => Node::Optional(Box::new(node), self.subjects),
                }
            }
            Term::Never(terms) => Node::Not(self.in_branch(1, |resolver| resolver.terms(terms))?, 0),
            Term::Any(terms) => {
                let alternative = |term| self.in_branch(0, |resolver| resolver.term(term));
                let nodes = terms.iter().map(alternative).collect::<Result<Vec<_>>>()?;
                let shapes: Option<Vec<_>> = nodes.iter().map(Node::as_shape).collect();
                match shapes.filter(|shapes| shapes.iter().all(|shape| shape.0 == shapes[0].0)) {
                    Some(shapes) => Node::shape(
                        shapes[0].0,
                        Shape::Any(shapes.iter().map(|shape| shape.1.clone()).collect()),
                    ),
                    None => Node::Any(nodes),
                }
            }
        })
    }

    fn in_branch<R>(&mut self, negations: usize, body: impl FnOnce(&mut Self) -> R) -> R {
        self.branches_so_far += 1;
        self.branches.push(self.branches_so_far);
        self.negations += negations;
        let result = body(self);
        self.negations -= negations;
        self.branches.pop();
        result
    }

    fn atom(&mut self, atom: &Atom) -> Result<Vec<Goal>> {
        match atom {
            Atom::Has { component: Operand::Name(name), source } => {
                let info = self.world.registry().require(&name.text).map_err(|error| {
                    match self.world.relation(&name.text) {
                        Some(_) => name.error(format_args!(
                            "{0} is a relation; give it a target, as in ({0}, *)",
                            name.text
                        )),
                        None => name.error(error),
                    }
                })?;
                self.has(info.id, source, |_, _| Ok(Vec::new()))
            }
            Atom::Has { component, source } => self.on(source, |resolver, source| {
                resolver.watch(source, Aspect::AnyComponent);
                Ok(vec![Goal::Component { source, component: resolver.operand(component, Kind::Component)? }])
            }),
            Atom::Typed { component, source, test: Some(test) }
                if self.is_singleton(*component, &source.start) =>
            {
                self.watch(THIS, Aspect::Singleton(*component));
                let test = test.clone();
                Ok(vec![Goal::Test(0, Arc::new(move |world, _| test(world, None)))])
            }
            Atom::Typed { component, source, test } => self.has(*component, source, |_, slot| {
                let goal = |test: terms::Predicate| {
                    Goal::Test(bit(slot), Arc::new(move |world, slots| test(world, slots[slot].entity())))
                };
                Ok(Vec::from_iter(test.clone().map(goal)))
            }),
            Atom::Fetched(fetched) => {
                let this = self.subject(&Operand::this())?;
                self.watches.all.push(Watch {
                    slot: this,
                    aspect: Aspect::AnyComponent,
                    through: None,
                    is_shown: false,
                });
                for info in (fetched.types)().into_iter().filter_map(|own| self.world.registry().by_type(own))
                {
                    self.watch(this, Aspect::Component(info.id));
                }
                Ok(vec![Goal::Shape(this, Shape::Fetched(*fetched))])
            }
            Atom::Pair { relation, source, target, is_direct, data } => self
                .on(source, |resolver, source| {
                    resolver.pair(relation, source, target, *is_direct, data.as_ref())
                }),
            Atom::Member { source, test } => self.member(source, test),
            Atom::Equal(left, right) => {
                let kind = self.kind_of(left);
                let (left, right) = (self.operand(left, kind)?, self.operand(right, kind)?);
                self.subjects = self.root(left) | self.root(right);
                if self.negations == 0 {
                    self.with_templates |= (bit(left) | bit(right)) & !bit(THIS);
                }
                for slot in [left, right].into_iter().filter(|_| kind == Kind::Entity) {
                    self.watch(slot, Aspect::Existence);
                }
                Ok(vec![if self.is_missing(right) { never(left) } else { Goal::Equal(left, right) }])
            }
            Atom::Named { subject, text, is_whole } => {
                let (slot, text, is_whole) =
                    (self.operand(subject, self.kind_of(subject))?, text.clone(), *is_whole);
                self.subjects = self.root(slot);
                self.watch(slot, Aspect::Name);
                let test = move |world: &World, slots: &[Binding]| {
                    let name = slots[slot].name(world);
                    if is_whole { name == text } else { name.contains(&text) }
                };
                Ok(vec![Goal::Test(bit(slot), Arc::new(test))])
            }
            Atom::Like { entity, quantity } => self.like(entity, *quantity),
        }
    }

    fn like(&mut self, entity: &Word, quantity: Quantity) -> Result<Vec<Goal>> {
        let model = self.operand(&Operand::Name(entity.clone()), Kind::Entity)?;
        let this = self.subject(&Operand::this())?;
        self.watch(model, Aspect::AnyComponent);
        let Some(entity) = self.program.slots[model].entity() else { return Ok(vec![never(this)]) };
        let mut shapes = Vec::new();
        for info in self.world.components(entity).iter().filter(|info| info.inherited) {
            self.watch(this, Aspect::Component(info.id));
            shapes.push(Shape::Has(info.default.rust_type()));
        }
        let shape = match quantity {
            Quantity::All => Shape::All(shapes),
            Quantity::Any => Shape::Any(shapes),
            Quantity::None => Shape::Any(shapes).negated(),
        };
        Ok(vec![Goal::Shape(this, shape)])
    }

    /// The goals for having a component, and those that `more` gives for the slot that has it.
    fn has(
        &mut self,
        component: ComponentId,
        source: &Source,
        more: impl FnOnce(&mut Self, Slot) -> Result<Vec<Goal>>,
    ) -> Result<Vec<Goal>> {
        if self.is_singleton(component, &source.start) {
            self.watch(THIS, Aspect::Singleton(component));
            let exists =
                move |world: &World, _: &[Binding]| world.singletons().any(|own| own.id() == component);
            return Ok(vec![Goal::Test(0, Arc::new(exists))]);
        }
        let goals = self.on(source, |resolver, slot| {
            resolver.watch(slot, Aspect::Component(component));
            let info = resolver.world.registry().by_id(component);
            let shape = info.map_or(Shape::NOTHING, |info| Shape::Has(info.default.rust_type()));
            Ok([Goal::Shape(slot, shape)].into_iter().chain(more(resolver, slot)?).collect())
        })?;
        if component == Prefab::ID
            && (self.negations == 0 || matches!(source.start, Operand::Each | Operand::Some))
        {
            self.with_templates |= goals.iter().fold(0, |all, goal| all | goal.uses());
        }
        Ok(goals)
    }

    /// flecs keeps a singleton on the entity that stands for its component, and so takes `Clock(Clock)` too.
    fn is_singleton(&self, component: ComponentId, source: &Operand) -> bool {
        match source {
            Operand::Singleton(_) => true,
            Operand::Name(name) => {
                ComponentId::named(&name.text) == component
                    && self.world.singletons().any(|own| own.id() == component)
            }
            _ => false,
        }
    }

    /// The goals that `body` gives for the entity that a term is matched on.
    fn on(
        &mut self,
        source: &Source,
        body: impl FnOnce(&mut Self, Slot) -> Result<Vec<Goal>>,
    ) -> Result<Vec<Goal>> {
        let start = self.subject(&source.start)?;
        let goals = match &source.up {
            None => body(self, start)?,
            Some(relation) => {
                let relation = self.operand(&Operand::Name(relation.clone()), Kind::Relation)?;
                match self.program.slots[relation] {
                    Binding::Relation(relation) => {
                        let way = Way { relation, includes_self: source.includes_self };
                        let top = self.top(way, start)?;
                        let goals = body(self, top)?;
                        let wildcards = (top..self.labels.len()).filter(|&slot| self.labels[slot] == "_");
                        let private = self.program.constants | bit(top) | wildcards.map(bit).sum::<Slots>();
                        below(way, start, top, goals, private)
                    }
                    _ => {
                        let mut goals = body(self, start)?;
                        goals.extend((!source.includes_self).then(|| never(start)));
                        goals
                    }
                }
            }
        };
        Ok(self.unless_missing(goals))
    }

    /// A slot for what `start` reaches.
    fn top(&mut self, way: Way, start: Slot) -> Result<Slot> {
        let top = self.slot("", Kind::Entity)?;
        self.with_templates |= bit(top);
        self.link(top, Link { from: start, relation: way.relation, is_transitive: true });
        self.watch_way(start, way.relation);
        Ok(top)
    }

    fn pair(
        &mut self,
        relation: &Operand,
        source: Slot,
        target: &Operand,
        is_direct: bool,
        data: Option<&MemberTest>,
    ) -> Result<Vec<Goal>> {
        let is_direct = is_direct || data.is_some() || matches!(target, Operand::Some);
        let (relation, before) = (self.operand(relation, Kind::Relation)?, self.mentioned);
        let lookups = self.lookups.len();
        let target = self.target(target)?;
        let is_new =
            (before | self.program.constants | bit(THIS)) & bit(target) == 0 && lookups == self.lookups.len();
        let mut goals = vec![Goal::Pair { relation, source, target }];
        if let Binding::Relation(fixed) = self.program.slots[relation] {
            let is_transitive = !is_direct && self.world.relation_rules(fixed).transitive;
            if is_new {
                self.link(target, Link { from: source, relation: fixed, is_transitive });
            }
            self.watch(source, Aspect::Relation(fixed));
            if is_transitive {
                self.watch_way(source, fixed);
                let way = Way { relation: fixed, includes_self: false };
                goals[0] = Goal::Reach { way, source, target };
                if self.program.slots[target].entity().is_some() {
                    let top = self.slot("", Kind::Entity)?;
                    self.with_templates |= bit(top);
                    goals[0] = Goal::Below { way, source, top, scope: vec![Goal::Equal(top, target)] };
                }
            }
        } else {
            self.watch(source, Aspect::AnyRelation);
        }
        if let Some(test) = data {
            let member = Member::find(self.world.registry(), &test.path)?;
            let own = member.clone();
            let read = move |world: &World, slots: &[Binding]| {
                let Binding::Relation(relation) = slots[relation] else { return None };
                own.of_value(
                    world
                        .pair_data(slots[source].entity()?, relation, slots[target].entity()?)?
                        .component()?,
                )
            };
            goals.extend(self.compare(
                &member,
                test,
                bit(relation) | bit(source) | bit(target),
                Box::new(read),
            )?);
        }
        Ok(goals)
    }

    /// Goals that name what does not exist cannot be met, but their variables are still the query's.
    fn unless_missing(&self, goals: Vec<Goal>) -> Vec<Goal> {
        let uses = goals.iter().fold(0, |all, goal| all | goal.uses());
        if !each_slot(uses).any(|slot| self.is_missing(slot)) {
            return goals;
        }
        vec![Goal::Never(uses)]
    }

    fn watch(&mut self, slot: Slot, aspect: Aspect) {
        let is_shown = self.negations == 0 && aspect != Aspect::Existence;
        self.watches.all.push(Watch { slot, aspect, through: None, is_shown });
    }

    fn watch_way(&mut self, slot: Slot, relation: Relation) {
        let aspect = Aspect::Relation(relation);
        self.watches.all.push(Watch { slot, aspect, through: Some(relation), is_shown: false });
    }
}

fn never(slot: Slot) -> Goal {
    Goal::Never(bit(slot))
}
