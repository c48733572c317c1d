//! Seeded random worlds, edits and queries, checked against the brute-force evaluator.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::brute_force::{Atom, End, Source, Term, VARIABLES, Values, solve, text};
use super::*;

const RELATIONS: [&str; 6] = ["Likes", "In", "Near", CHILD_OF, IS_A, "Likes"];
/// Always in the world, though not always at the top.
const LANDMARKS: [&str; 2] = ["Ann", "Bob"];

fn pick<T: Copy>(random: &mut Rng, all: &[T]) -> T {
    all[random.usize(..all.len())]
}

/// Any edit. The world refuses some, such as those that make a cycle.
pub(super) fn edit_at_random(edit: &mut Edit, random: &mut Rng) -> Result<()> {
    let all: Vec<_> = edit.iter().collect();
    let (entity, other) = (pick(random, &all), pick(random, &all));
    let holds_landmark = edit.subtree(entity).any(|below| LANDMARKS.contains(&edit.name(below)));
    let is_full = all.len() > 11;
    let relation = pick(random, &RELATIONS[..3]);
    match random.usize(..22) {
        0 | 1 if !is_full => {
            edit.spawn(pick(random, &["a", "ab", "b"]), random.bool().then_some(other), ()).map(drop)
        }
        2 if !is_full && !holds_landmark => edit.instantiate("b", None, entity).map(drop),
        0..=3 if !holds_landmark => edit.despawn(entity),
        4 | 5 if !LANDMARKS.contains(&edit.name(entity)) => {
            edit.set_parent(entity, (random.u8(..4) > 0).then_some(other))
        }
        6 if !holds_landmark => edit.rename(entity, pick(random, &["a", "ab", "b"])),
        7 | 8 => edit.set(entity, Spin { speed: random.i32(0..3) }),
        9 | 10 => edit.set(entity, Block),
        11 => edit.set(entity, Aim { target: edit.id(other).into() }),
        12 => edit.remove_component(entity, pick(random, &["Spin", "Block", "Aim", "Prefab"])),
        13 if random.bool() => edit.set(entity, Prefab),
        14 => match edit.targets(entity, relation).first() {
            Some(&target) => edit.unrelate(entity, relation, target),
            None => Ok(()),
        },
        15 if random.bool() => edit.set_singleton(Spin::default()),
        15 => edit.remove_singleton::<Spin>(),
        16 => edit.define_relation(
            "In",
            RelationRules { transitive: random.u8(..4) > 0, ..RelationRules::default() },
        ),
        17 => edit.set_pair(entity, "Likes", other, Spin { speed: random.i32(0..3) }),
        _ => edit.relate(entity, relation, other),
    }
}

pub(super) fn world_at_random(random: &mut Rng) -> World {
    let mut world = World::new();
    world.register::<Spin>().and(world.register::<Block>()).and(world.register::<Aim>()).unwrap();
    let mut edit = world.edit();
    LANDMARKS.into_iter().chain(["a", "ab", "b"]).for_each(|name| _ = edit.spawn(name, None, ()).unwrap());
    let symmetric = RelationRules { symmetric: true, transitive: random.bool(), ..RelationRules::default() };
    for (name, rules) in [("Likes", RelationRules::default()), ("In", transitive()), ("Near", symmetric)] {
        edit.define_relation(name, rules).unwrap();
    }
    (0..50).for_each(|_| _ = edit_at_random(&mut edit, random));
    world
}

fn end(random: &mut Rng, variables: &[usize]) -> End {
    match random.usize(..9) {
        0 => End::Named(pick(random, &LANDMARKS)),
        1 => End::Some,
        _ => End::Variable(pick(random, variables)),
    }
}

fn atom(random: &mut Rng) -> Atom {
    let up = (random.u8(..6) == 0).then(|| (pick(random, &RELATIONS), random.bool()));
    let (source, target) =
        (Source { start: end(random, &[0, 0, 0, 1, 1, 2]), up }, end(random, &[0, 1, 1, 1, 2, 2]));
    let variable = random.usize(..VARIABLES.len());
    match random.usize(..18) {
        0..=3 => Atom::Has(source, pick(random, &["Spin", "Block", "Aim", "Spin", "Block", "Prefab"])),
        4 => Atom::Speed(source, random.i32(0..2)),
        5 => Atom::Aims(source, target),
        6 if !matches!(target, End::Some) => Atom::Same(variable, target),
        7 => Atom::Called(variable, pick(random, &["a", "b"])),
        8 if random.bool() => Atom::Singleton,
        8 => Atom::PairSpeed(source, target),
        9 => Atom::Pair(source, None, target, true),
        _ => Atom::Pair(source, Some(pick(random, &RELATIONS)), target, random.u8(..5) == 0),
    }
}

pub(super) fn terms_at_random(random: &mut Rng, depth: usize) -> Vec<Term> {
    let simple = |random: &mut Rng| match random.usize(..8) {
        0 => Term::Not(atom(random)),
        1 => Term::Optional(atom(random)),
        _ => Term::Is(atom(random)),
    };
    let term = |random: &mut Rng| match random.usize(..9) {
        0 | 1 => Term::Any((0..random.usize(2..4)).map(|_| simple(random)).collect()),
        2 if depth > 0 => Term::Never(terms_at_random(random, depth - 1)),
        _ => simple(random),
    };
    (0..random.usize(1..4)).map(|_| term(random)).collect()
}

/// Panics at a row that comes twice.
fn as_set(rows: &Rows) -> BTreeSet<Values> {
    let columns = VARIABLES.map(|name| rows.variables().position(|own| own == name));
    let set: BTreeSet<_> = rows.iter().map(|row| columns.map(|column| row[column?].entity())).collect();
    assert_eq!(set.len(), rows.len());
    set
}

/// `LONGSHOT_SEEDS` asks for a longer run.
pub(super) fn seeds(usual: u64) -> impl Iterator<Item = (u64, Rng)> {
    let count = std::env::var("LONGSHOT_SEEDS").map_or(usual, |count| count.parse().unwrap());
    (0..count).map(|seed| (seed, Rng::with_seed(seed)))
}

#[test]
fn random_queries_give_what_brute_force_gives() {
    let mut with_results = 0;
    for (seed, mut random) in seeds(40) {
        let world = world_at_random(&mut random);
        for _ in 0..25 {
            let terms = terms_at_random(&mut random, 2);
            let (text, expected) = (text(&terms), solve(&world, &terms));
            let expression = Expression::parse(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
            assert_eq!(
                as_set(&expression.rows(&world, usize::MAX).unwrap()),
                expected,
                "seed {seed}: {text}"
            );
            let matches = |&entity: &Entity| expected.iter().any(|row| row[0] == Some(entity));
            let in_order: Vec<_> = world.iter().filter(matches).collect();
            assert_eq!(expression.evaluate(&world).unwrap(), in_order, "seed {seed}: {text}");
            with_results += usize::from(!in_order.is_empty());
        }
    }
    assert!(with_results > 250, "only {with_results} queries found anything");
}

#[test]
fn cached_queries_follow_edits_undo_and_redo() {
    let mut differences = 0;
    for (seed, mut random) in seeds(20) {
        let mut world = world_at_random(&mut random);
        let cache = |_| {
            // A typed query always has `$this`.
            let mut terms = terms_at_random(&mut random, 2);
            terms.insert(0, Term::Optional(Atom::Has(Source { start: End::Variable(0), up: None }, "Spin")));
            (Query::<()>::new().terms(&text(&terms)).cached(), terms, BTreeSet::new())
        };
        let mut all: Vec<_> = (0..12).map(cache).collect();
        let mut history = Vec::new();
        for step in 0..40 {
            match history.pop_if(|_| random.u8(..4) == 0) {
                Some(undo) => {
                    let redo = world.replay(undo).unwrap();
                    if random.bool() {
                        history.push(world.replay(redo).unwrap());
                    }
                }
                None => {
                    let edits = |edit: &mut Edit| {
                        (0..random.usize(1..3)).try_for_each(|_| edit_at_random(edit, &mut random))
                    };
                    history.extend(world.transaction(edits).ok().map(|((), undo)| undo));
                }
            }
            for (cached, terms, matched) in &mut all {
                let (changes, text) = (cached.update(&world).unwrap(), text(terms));
                let expected = match step % 10 {
                    9 => solve(&world, terms),
                    _ => as_set(&Expression::parse(&text).unwrap().rows(&world, usize::MAX).unwrap()),
                };
                assert_eq!(as_set(cached.rows()), expected, "seed {seed}, step {step}: {text}");
                assert!(changes.stopped.iter().all(|entity| matched.remove(entity)), "seed {seed}: {text}");
                assert!(changes.changed.iter().all(|entity| matched.contains(entity)), "seed {seed}: {text}");
                assert!(changes.started.iter().all(|&entity| matched.insert(entity)), "seed {seed}: {text}");
                assert_eq!(
                    *matched,
                    expected.iter().filter_map(|row| row[0]).collect(),
                    "seed {seed}: {text}"
                );
                differences += usize::from(step > 0 && !changes.stopped.is_empty());
            }
        }
    }
    assert!(differences > 200, "only {differences} updates lost a match");
}
