//! What a query means, by trying every entity for every variable. It shares no code with the engine.

use std::collections::BTreeSet;

use super::*;

pub(super) const VARIABLES: [&str; 3] = ["this", "x", "y"];

/// `None` for a variable that is unset.
pub(super) type Values = [Option<Entity>; 3];
type Variables = BTreeSet<usize>;

#[derive(Clone, Copy)]
pub(super) enum End {
    Variable(usize),
    Named(&'static str),
    Some,
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub(super) start: End,
    /// The relation, and whether the start counts too.
    pub(super) up: Option<(&'static str, bool)>,
}

#[derive(Clone, Copy)]
pub(super) enum Atom {
    Has(Source, &'static str),
    /// Any relation for `None`, and whether only one step counts.
    Pair(Source, Option<&'static str>, End, bool),
    Speed(Source, i32),
    PairSpeed(Source, End),
    Aims(Source, End),
    Same(usize, End),
    Called(usize, &'static str),
    Singleton,
}

pub(super) enum Term {
    Is(Atom),
    Not(Atom),
    Optional(Atom),
    Any(Vec<Term>),
    Never(Vec<Term>),
}

pub(super) fn text(terms: &[Term]) -> String {
    let term = |term: &Term| match term {
        Term::Is(atom) => atom.text(),
        Term::Not(atom) => format!("!{}", atom.text()),
        Term::Optional(atom) => format!("?{}", atom.text()),
        Term::Any(terms) => terms.chunks(1).map(text).collect::<Vec<_>>().join(" || "),
        Term::Never(terms) => format!("!{{ {} }}", text(terms)),
    };
    terms.iter().map(term).collect::<Vec<_>>().join(", ")
}

impl End {
    fn text(self) -> String {
        match self {
            Self::Variable(index) => format!("${}", VARIABLES[index]),
            Self::Named(name) => name.into(),
            Self::Some => "_".into(),
        }
    }

    fn variable(self) -> Option<usize> {
        if let Self::Variable(index) = self { Some(index) } else { None }
    }
}

impl Atom {
    fn text(self) -> String {
        let on = |Source { start, up }| match up {
            None => start.text(),
            Some((relation, true)) => format!("{}|self|up {relation}", start.text()),
            Some((relation, false)) => format!("{}|up {relation}", start.text()),
        };
        match self {
            Self::Has(source, component) => format!("{component}({})", on(source)),
            Self::Pair(source, relation, target, is_direct) => {
                let suffix = if is_direct { "|self" } else { "" };
                format!("{}({}, {}{suffix})", relation.unwrap_or("_"), on(source), target.text())
            }
            Self::Speed(source, least) => format!("Spin.speed({}) > {least}", on(source)),
            Self::PairSpeed(source, target) => {
                format!("Likes({}, {}).Spin.speed > 0", on(source), target.text())
            }
            Self::Aims(source, target) => format!("Aim.target({}, {})", on(source), target.text()),
            Self::Same(left, right) => format!("${} == {}", VARIABLES[left], right.text()),
            Self::Called(variable, part) => format!("${} ~= \"{part}\"", VARIABLES[variable]),
            Self::Singleton => "Spin($)".into(),
        }
    }

    /// The variables that it is about, and the one that is its target.
    fn variables(self) -> (Variables, Option<usize>) {
        match self {
            Self::Has(source, _) | Self::Speed(source, _) => {
                (source.start.variable().into_iter().collect(), None)
            }
            Self::Pair(source, _, target, _)
            | Self::PairSpeed(source, target)
            | Self::Aims(source, target) => {
                (source.start.variable().into_iter().collect(), target.variable())
            }
            Self::Same(left, right) => ([left].into_iter().chain(right.variable()).collect(), None),
            Self::Called(variable, _) => ([variable].into(), None),
            Self::Singleton => (Variables::new(), None),
        }
    }

    fn all_variables(self) -> Variables {
        let (subjects, target) = self.variables();
        subjects.into_iter().chain(target).collect()
    }
}

impl Term {
    /// Each atom, and whether it is under a `!`.
    fn atoms(&self) -> Vec<(Atom, bool)> {
        match self {
            Self::Is(atom) | Self::Optional(atom) => vec![(*atom, false)],
            Self::Not(atom) => vec![(*atom, true)],
            Self::Any(terms) => terms.iter().flat_map(Self::atoms).collect(),
            Self::Never(terms) => terms.iter().flat_map(Self::atoms).map(|(atom, _)| (atom, true)).collect(),
        }
    }

    fn mentions(&self) -> Variables {
        self.atoms().into_iter().flat_map(|(atom, _)| atom.all_variables()).collect()
    }

    /// The variables that it can give a value, and those that it always gives one.
    fn gives(&self) -> (Variables, Variables) {
        match self {
            Self::Is(atom) => (atom.all_variables(), atom.all_variables()),
            Self::Not(atom) => (atom.variables().0, atom.variables().0),
            Self::Optional(atom) => (atom.all_variables(), atom.variables().0),
            Self::Any(terms) => {
                terms.iter().map(Self::gives).reduce(|a, b| (&a.0 | &b.0, &a.1 & &b.1)).unwrap()
            }
            Self::Never(_) => Default::default(),
        }
    }
}

struct Solver<'w> {
    world: &'w World,
    all: Vec<Entity>,
    with_templates: Variables,
}

pub(super) fn solve(world: &World, terms: &[Term]) -> BTreeSet<Values> {
    let mut with_templates = Variables::new();
    for (atom, is_negated) in terms.iter().flat_map(Term::atoms) {
        let (subjects, target) = atom.variables();
        with_templates.extend(target.filter(|&variable| variable != 0));
        match atom {
            Atom::Has(_, "Prefab") if !is_negated => with_templates.extend(subjects),
            Atom::Same(..) if !is_negated => {
                with_templates.extend(subjects.into_iter().filter(|&variable| variable != 0))
            }
            _ => {}
        }
    }
    let this = terms.iter().flat_map(Term::mentions).filter(|&variable| variable == 0).collect();
    Solver { world, all: world.iter().collect(), with_templates }
        .scope(terms, [None; 3], this)
        .into_iter()
        .collect()
}

impl Solver<'_> {
    /// Every way to extend `outer` so that all terms hold.
    fn scope(&self, terms: &[Term], outer: Values, mut required: Variables) -> Vec<Values> {
        let mut known: Variables =
            (0..3).filter(|&variable| outer[variable].is_some()).chain(required.clone()).collect();
        let (mut conditional, mut giving, mut others) = (Variables::new(), Vec::new(), Vec::new());
        for term in terms {
            let (given, certain) = term.gives();
            let certain = if given.is_disjoint(&conditional) { certain } else { Variables::new() };
            let own = &(&given - &certain) - &known;
            required.extend(&certain - &known);
            known.extend(given);
            if own.is_empty() {
                others.push(term);
            } else {
                giving.push((term, conditional.clone()));
            }
            conditional.extend(own);
        }

        let mut rows = vec![outer];
        for variable in required {
            let with_templates = self.with_templates.contains(&variable);
            let domain = self.all.iter().filter(|&&entity| with_templates || !self.world.is_template(entity));
            let with = |mut row: Values, entity| {
                row[variable] = Some(entity);
                row
            };
            rows = domain.flat_map(|&entity| rows.iter().map(move |&row| with(row, entity))).collect();
        }
        for (term, conditional) in
            giving.into_iter().chain(others.into_iter().map(|term| (term, conditional.clone())))
        {
            let guard = &term.mentions() & &conditional;
            let is_skipped = |row: &Values| guard.iter().any(|&variable| row[variable].is_none());
            rows = rows
                .into_iter()
                .flat_map(|row| if is_skipped(&row) { vec![row] } else { self.term(term, row) })
                .collect();
            rows.sort_unstable();
            rows.dedup();
        }
        rows
    }

    fn term(&self, term: &Term, row: Values) -> Vec<Values> {
        let alone = |atom: &Atom| self.scope(&[Term::Is(*atom)], row, Variables::new());
        let unless = |found: Vec<Values>| Vec::from_iter(found.is_empty().then_some(row));
        match term {
            _ if term.gives().1.iter().any(|&variable| row[variable].is_none()) => {
                self.scope(std::slice::from_ref(term), row, Variables::new())
            }
            Term::Is(atom) => Vec::from_iter(self.holds(*atom, row).then_some(row)),
            Term::Not(atom) => unless(alone(atom)),
            Term::Optional(atom) => [unless(alone(atom)), alone(atom)].concat(),
            Term::Any(terms) => terms.iter().flat_map(|term| self.term(term, row)).collect(),
            Term::Never(terms) => unless(self.scope(terms, row, Variables::new())),
        }
    }

    fn holds(&self, atom: Atom, row: Values) -> bool {
        let world = self.world;
        let ends = |end: End| match end {
            End::Variable(variable) => vec![row[variable].unwrap()],
            End::Named(name) => vec![at(world, name)],
            End::Some => self.all.clone(),
        };
        let on = |Source { start, up }, test: &dyn Fn(Entity) -> bool| {
            let sees_templates = !matches!(start, End::Some) || matches!(atom, Atom::Has(_, "Prefab"));
            ends(start).into_iter().filter(|&start| sees_templates || !world.is_template(start)).any(
                |start| match up {
                    None => test(start),
                    Some((relation, includes_self)) => {
                        (includes_self && test(start)) || self.above(start, relation).into_iter().any(test)
                    }
                },
            )
        };
        let between = |source, target, test: &dyn Fn(Entity, Entity) -> bool| {
            on(source, &|source| ends(target).into_iter().any(|target| test(source, target)))
        };
        match atom {
            Atom::Has(source, name) => on(source, &|entity| world.component(entity, name).is_some()),
            Atom::Pair(source, relation, target, is_direct) => {
                between(source, target, &|source, target| match relation {
                    None => world.relations().any(|(relation, _)| world.has_pair(source, relation, target)),
                    Some(name) if is_direct || !world.relation_rules(name).transitive => {
                        world.has_pair(source, name, target)
                    }
                    Some(name) => self.above(source, name).contains(&target),
                })
            }
            Atom::Speed(source, least) => {
                on(source, &|entity| world.get::<Spin>(entity).is_some_and(|spin| spin.speed > least))
            }
            Atom::PairSpeed(source, target) => between(source, target, &|source, target| {
                world.pair_value::<Spin>(source, "Likes", target).is_some_and(|spin| spin.speed > 0)
            }),
            Atom::Aims(source, target) => between(source, target, &|source, target| {
                world.get::<Aim>(source).is_some_and(|aim| aim.target.0 == world.id(target))
            }),
            Atom::Same(left, right) => ends(End::Variable(left)) == ends(right),
            Atom::Called(variable, part) => world.name(row[variable].unwrap()).contains(part),
            Atom::Singleton => world.singleton::<Spin>().is_some(),
        }
    }

    /// All that one or more steps lead to.
    fn above(&self, start: Entity, relation: &str) -> Vec<Entity> {
        let (mut found, mut pending) = (Vec::new(), vec![start]);
        while let Some(from) = pending.pop() {
            for to in self.world.targets(from, relation) {
                if !found.contains(&to) {
                    found.push(to);
                    pending.push(to);
                }
            }
        }
        found
    }
}
