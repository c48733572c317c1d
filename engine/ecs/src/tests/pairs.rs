use super::*;

const SYMMETRIC: RelationRules = RelationRules {
    exclusive: false,
    acyclic: false,
    transitive: false,
    symmetric: true,
    on_target_deleted: OnTargetDeleted::Remove,
};

fn related(names: &[&str], pairs: &[(&str, &str)]) -> World {
    let mut world = world_of(names);
    let edit = &mut world.edit();
    pairs.iter().for_each(|(source, target)| edit.relate(at(edit, source), "R", at(edit, target)).unwrap());
    world
}

/// Every pair of `R`, which each way of asking must agree on.
fn all(world: &World) -> Vec<String> {
    let relation = world.relation("R").unwrap();
    let sorted = |pairs: &mut dyn Iterator<Item = (Entity, Entity)>| {
        let mut pairs: Vec<_> = pairs.map(|(a, b)| format!("{}>{}", world.path(a), world.path(b))).collect();
        pairs.sort();
        pairs
    };
    let found = sorted(&mut world.each_pair(relation));
    let every = world.iter().flat_map(|a| world.iter().map(move |b| (a, b)));
    assert_eq!(sorted(&mut every.filter(|&(a, b)| world.has_pair(a, "R", b))), found);
    let by_source = |a| world.each_target(a, relation).map(move |b| (a, b));
    assert_eq!(sorted(&mut world.iter().flat_map(by_source)), found);
    let by_target = |b| world.each_source(relation, b).map(move |a| (a, b));
    assert_eq!(sorted(&mut world.iter().flat_map(by_target)), found);
    assert_eq!(sorted(&mut world.iter().flat_map(|a| world.each_pair_of(a).map(move |b| (a, b.1)))), found);
    found
}

#[test]
fn a_symmetric_relation_completes_its_pairs_and_keeps_them_whole() {
    let mut world = related(&["A", "B", "C"], &[("A", "B")]);
    let [a, b, c] = ["A", "B", "C"].map(|name| at(&world, name));
    world.edit().set_pair(a, "R", b, lit(1.0)).unwrap();
    let undo = record(&mut world, |edit| edit.define_relation("R", SYMMETRIC));
    assert_eq!(
        (all(&world), world.pair_value(b, "R", a)),
        (vec!["A>B".into(), "B>A".into()], Some(lit(1.0)))
    );
    let redo = world.replay(undo).unwrap();
    assert_eq!((all(&world), world.relation_rules("R").symmetric), (vec!["A>B".into()], false));
    world.replay(redo).unwrap();

    world.edit().set_pair(b, "R", a, lit(2.0)).unwrap();
    assert_eq!(world.pair_value(a, "R", b), Some(lit(2.0)));
    world.edit().define_relation("R", RelationRules { exclusive: true, ..SYMMETRIC }).unwrap();
    world.edit().relate(c, "R", b).unwrap();
    assert_eq!(all(&world), ["B>C", "C>B"]);
    world.edit().unrelate(b, "R", c).unwrap();
    assert!(all(&world).is_empty());
}

#[test]
fn rules_that_pairs_break_are_refused_with_the_reason() {
    let refusal = |pairs: &[(&str, &str)], rules| {
        let mut world = related(&["A", "B", "C"], pairs);
        let before = (all(&world), world.revision());
        let error = world.edit().define_relation("R", rules).unwrap_err().to_string();
        assert_eq!((all(&world), world.revision()), before);
        error
    };
    let exclusive = RelationRules { exclusive: true, ..<_>::default() };
    assert!(refusal(&[("A", "B"), ("A", "C")], exclusive).contains("'A' has both"));
    let both = RelationRules { symmetric: true, ..exclusive };
    assert!(refusal(&[("A", "C"), ("B", "C")], both).contains("'C' would have both"));
    let acyclic = RelationRules { acyclic: true, ..<_>::default() };
    assert!(refusal(&[("A", "B"), ("B", "B")], acyclic).contains("cycle through 'B'"));
    assert!(
        refusal(&[("A", "B")], RelationRules { acyclic: true, ..SYMMETRIC }).contains("both symmetric and")
    );

    let mut world = related(&["A", "B", "C"], &[("A", "B"), ("A", "C"), ("B", "C")]);
    let [a, b, c] = ["A", "B", "C"].map(|name| at(&world, name));
    let edit = &mut world.edit();
    edit.define_relation("R", acyclic).unwrap();
    assert!(matches!(edit.relate(c, "R", a), Err(Error::Cycle { .. })));
    edit.set_pair(a, "S", b, lit(1.0)).unwrap();
    edit.set_pair(b, "S", a, lit(2.0)).unwrap();
    assert!(edit.define_relation("S", SYMMETRIC).unwrap_err().to_string().contains("different data"));
    assert!(edit.set_pair(a, "S", c, lit(-1.0)).is_err() && !edit.has_pair(a, "S", c));
}

#[test]
fn a_transitive_relation_reaches_further_even_round_a_cycle() {
    let mut world = related(&["A", "B", "C"], &[("A", "B"), ("B", "C"), ("C", "B")]);
    let [a, b, c] = ["A", "B", "C"].map(|name| at(&world, name));
    assert!(!world.reaches(a, "R", c));
    world.edit().define_relation("R", RelationRules { transitive: true, ..<_>::default() }).unwrap();
    assert_eq!((world.reachable(a, "R"), world.has_pair(a, "R", c)), (vec![b, c], false));
}

#[test]
fn instances_inherit_pairs_and_their_data() {
    let mut world = related(&["P", "P/A", "P/B", "X"], &[("P", "X")]);
    let [p, a, b, x] = ["P", "P/A", "P/B", "X"].map(|name| at(&world, name));
    let copy = world.edit().instantiate("I", None, p).unwrap();
    world.edit().set_pair(a, "R", b, Aim::default()).unwrap();
    let cursor = world.change_cursor();
    let aim = Aim { target: world.id(b).into() };
    world.edit().set_pair(a, "R", b, aim).unwrap();
    let [own_a, own_b] = ["I/A", "I/B"].map(|name| at(&world, name));
    assert_eq!(all(&world), ["I/A>I/B", "I>X", "P/A>P/B", "P>X"]);
    assert_eq!(world.pair_value(own_a, "R", own_b), Some(Aim { target: world.id(own_b).into() }));
    let logged = world.changes_since(cursor).unwrap();
    assert!(logged.contains(&Change { entity: own_a, kind: ChangeKind::Pairs }));

    world.edit().set_pair(own_a, "R", own_b, lit(3.0)).unwrap();
    assert_eq!(
        (world.pair_value(own_a, "R", own_b), world.pair_value::<Light>(a, "R", b)),
        (Some(lit(3.0)), None)
    );
    world.edit().unrelate(own_a, "R", own_b).unwrap();
    assert!(world.pair_value::<Aim>(own_a, "R", own_b).is_some());

    let undo = record(&mut world, |edit| edit.despawn(own_b));
    assert_eq!(all(&world), ["I>X", "P/A>P/B", "P>X"]);
    world.replay(undo).unwrap();
    world.edit().define_relation("R", SYMMETRIC).unwrap();
    assert_eq!(all(&world), ["I/A>I/B", "I/B>I/A", "I>X", "P/A>P/B", "P/B>P/A", "P>X", "X>I", "X>P"]);
    world.edit().define_relation("R", RelationRules { exclusive: true, ..SYMMETRIC }).unwrap();
    world.edit().relate(own_a, "R", copy).unwrap();
    assert_eq!(all(&world), ["I/A>I", "I>I/A", "P/A>P/B", "P/B>P/A", "P>X", "X>P"]);
    assert!(!world.has_pair(copy, "R", x));
}

#[test]
fn a_hub_of_many_pairs_is_deleted_and_comes_back() {
    let mut world = related(&["Hub"], &[]);
    let (hub, edit) = (at(&world, "Hub"), &mut world.edit());
    for _ in 0..40 {
        let spoke = edit.spawn("Spoke", None, ()).unwrap();
        edit.relate(spoke, "R", hub).unwrap();
    }
    let before = all(&world);
    let undo = record(&mut world, |edit| edit.despawn(hub));
    assert!(all(&world).is_empty() && world.sources("R", hub).is_empty());
    world.replay(undo).unwrap();
    assert_eq!((before.len(), all(&world)), (40, before));
}
