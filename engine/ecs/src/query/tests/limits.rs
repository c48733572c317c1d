//! Large worlds. A run has a budget of steps, so a plan that took quadratic time would be refused.

use super::*;

const COUNT: usize = 20_000;

/// Siblings that all spin. Each likes the next, and is in the next.
fn crowd() -> World {
    let mut world = World::new();
    let mut edit = world.edit();
    let hall = edit.spawn("Hall", None, ()).unwrap();
    let all: Vec<_> = (0..COUNT)
        .map(|index| edit.spawn(&format!("N{index}"), Some(hall), (Spin::default(),)).unwrap())
        .collect();
    edit.define_relation("In", transitive()).unwrap();
    for pair in all.windows(2) {
        edit.relate(pair[0], "Likes", pair[1]).unwrap();
        edit.relate(pair[0], "In", pair[1]).unwrap();
        edit.set(pair[0], Aim { target: edit.id(pair[1]).into() }).unwrap();
    }
    edit.set(all[COUNT - 1], Block).unwrap();
    world
}

#[test]
fn joins_take_time_in_proportion_to_the_world_in_any_order_of_terms() {
    let world = crowd();
    for (query, count) in [
        ("Spin($a), Spin($b), Spin, Likes($a, $b), (Likes, $a)", COUNT - 2),
        ("Spin($a), Spin($b), Spin($c), Spin", COUNT),
        ("Spin($s), ChildOf($s, $p), (ChildOf, $p)", COUNT),
        ("(ChildOf, $p), !{ ChildOf($s, $p), Prefab($s) || Block($s) }", 0),
        ("(In, Hall/N19999)", COUNT - 1),
        ("Spin, (In, $x), Block($x)", COUNT - 1),
        ("(In, $x), Spin($x)", COUNT - 1),
        ("!Block(up In)", 2),
        ("Spin($x), (Aim.target, $x)", COUNT - 1),
    ] {
        assert_eq!(world.select(query).map(|found| found.len()), Ok(count), "{query}");
    }
}

#[test]
fn what_would_fill_the_memory_or_never_end_is_refused() {
    let world = crowd();
    let rows = |text| Expression::parse(text).unwrap().rows(&world, usize::MAX).unwrap_err().to_string();
    assert!(
        rows("Spin, Spin($a), Spin($b), Spin($c), Spin($d)").starts_with("the query has too many results")
    );
    assert!(
        rows("Spin($a), Spin($b), $a == Hall || $b == Hall || $a ~= \"x\"")
            .starts_with("the query has too many combinations")
    );
    assert_eq!(Expression::parse("Spin, Spin($a)").unwrap().rows(&world, 5).unwrap().len(), 5);

    for text in ["!{".repeat(10_000), ["Spin"; 10_000].join(","), ["(*, *)"; 100].join(",")] {
        assert!(world.select(&text).unwrap_err().message.contains("at most"));
    }
}
