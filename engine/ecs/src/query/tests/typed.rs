use super::*;

#[test]
fn a_typed_query_gives_values_variables_pair_data_and_singletons() {
    let world = town();
    let names = |query: Query<Entity>| {
        let mut found = Vec::new();
        query.each(&world, |entity| found.push(world.name(entity))).unwrap();
        found.sort_unstable();
        found.join(", ")
    };
    assert_eq!(names(Query::new().with::<Light>()), "Desk lamp, Porch");
    assert_eq!(names(Query::new().with::<Block>().without::<Spin>()), "Bench, Shelf");
    assert_eq!(names(Query::new().pair("Likes", "*").without_pair("In", "Room")), "Bob, Cy");
    assert_eq!(names(Query::new().pair("Likes", "$x").given("x", at(&world, "Bob"))), "Ann");
    assert_eq!(
        names(Query::new().pair(CHILD_OF, "$p").test_on::<Spin>("$p", |spin| spin.speed == 3).terms("Block")),
        "Shelf"
    );
    assert_eq!(names(Query::new().with::<Aim>().test_on::<Spin>("$", |spin| spin.speed == 9)), "Bench");
    assert_eq!(names(Query::new().singleton::<Block>()), "");

    let mut seen = Vec::new();
    let liking =
        Query::<()>::new().pair("Likes", "$x").optional_pair("In", "$place").without_on::<Block>("$x");
    let visit = |(), row: Row<'_>| {
        let speed = row.pair::<Spin>("Likes", "$x").map_or(0, |spin| spin.speed);
        let place = row.get::<Spin>("place").map_or(0, |spin| spin.speed);
        seen.push((world.name(row.entity()), row.binding("x").name(&world), speed, place));
        assert_eq!(row.singleton(), Some(&Spin { speed: 9 }));
    };
    liking.each_row(&world, visit).unwrap();
    seen.sort_unstable();
    assert_eq!(seen, [("Ann", "Bob", 0, 0), ("Ann", "Bob", 0, 3), ("Bob", "Ann", 0, 0), ("Cy", "Ann", 7, 0)]);

    let mut speeds = Vec::new();
    Query::<&Spin>::new()
        .order_by::<Spin>(|a, b| a.speed.cmp(&b.speed))
        .each(&world, |spin| speeds.push(spin.speed))
        .unwrap();
    assert_eq!(speeds, [1, 3]);

    let unknown = Query::<&Spin>::new().pair("Hates", "*");
    assert!(unknown.each(&world, |_| {}).unwrap_err().message.contains("'Hates'"));
    assert!(unknown.expression().unwrap().filter(&world).unwrap().is_empty());
}

#[test]
fn a_cached_query_stays_sorted_and_tells_what_changed() {
    let mut world = town();
    let [room, shed, desk, porch] =
        ["Room", "Shed", "Room/Desk lamp", "Shed/Porch"].map(|path| at(&world, path));
    let query = Query::<&Light>::new().pair(CHILD_OF, "$room").with_on::<Spin>("$room");
    let mut cached = query.order_by::<Light>(|a, b| b.lumens.total_cmp(&a.lumens)).cached();
    let mut after = |change: &dyn Fn(&mut Edit) -> Result<()>| {
        change(&mut world.edit()).unwrap();
        let (Changes { started, stopped, changed }, mut lumens) =
            (cached.update(&world).unwrap(), Vec::new());
        cached.each_row(&world, |light, _| lumens.push(light.lumens));
        let mut grouped = Vec::new();
        cached.each_group(&world, |_, lights| grouped.extend(lights.map(|light| light.lumens)));
        assert_eq!(grouped, lumens);
        (started, stopped, changed, lumens)
    };
    assert_eq!(after(&|_| Ok(())), (vec![desk], vec![], vec![], vec![0.1]));
    assert_eq!(
        after(&|edit| edit.set(shed, Spin::default())),
        (vec![porch], vec![], vec![], vec![800.0, 0.1])
    );
    assert_eq!(after(&|edit| edit.set(desk, lit(900.0))), (vec![], vec![], vec![desk], vec![900.0, 800.0]));
    assert_eq!(
        after(&|edit| edit.set(room, Spin::default())),
        (vec![], vec![], vec![desk], vec![900.0, 800.0])
    );
    assert_eq!(after(&|edit| edit.set(desk, Block)), (vec![], vec![], vec![], vec![900.0, 800.0]));
    assert_eq!(after(&|edit| edit.despawn(room)), (vec![], vec![desk], vec![], vec![800.0]));
}

#[test]
fn an_update_asks_only_about_what_changed() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static ASKED: AtomicUsize = AtomicUsize::new(0);
    let mut world = World::new();
    let mut edit = world.edit();
    let rooms: Vec<_> = (0..100).map(|_| edit.spawn("Room", None, (Spin::default(),)).unwrap()).collect();
    let lamps: Vec<_> =
        (0..1000).map(|index| edit.spawn("Lamp", Some(rooms[index % 100]), (lit(1.0),)).unwrap()).collect();
    let counted = Query::<()>::new().test::<Light>(|_| ASKED.fetch_add(1, Relaxed) < usize::MAX);
    let mut cached = counted.pair(CHILD_OF, "$room").with_on::<Spin>("$room").cached();
    assert_eq!(cached.update(&world).unwrap().started.len(), 1000);

    ASKED.store(0, Relaxed);
    world.edit().set(lamps[5], lit(2.0)).unwrap();
    world.edit().despawn(lamps[6]).unwrap();
    world.edit().remove::<Spin>(rooms[7]).unwrap();
    world.edit().spawn("Lamp", Some(rooms[8]), (lit(1.0),)).unwrap();
    let changes = cached.update(&world).unwrap();
    assert_eq!([changes.started, changes.stopped, changes.changed].map(|all| all.len()), [1, 11, 1]);
    assert!(ASKED.load(Relaxed) < 50);
}

#[test]
fn a_group_holds_the_rows_that_share_their_other_variables() {
    let mut world = World::new();
    let edit = &mut world.edit();
    let rooms = ["Hall", "Shed"].map(|name| edit.spawn(name, None, (Spin::default(),)).unwrap());
    let lamps = [0, 0, 0, 1].map(|room| edit.spawn("Lamp", Some(rooms[room]), (lit(1.0),)).unwrap());
    let mut cached = Query::<&Light>::new().pair(CHILD_OF, "$room").with_on::<Spin>("$room").cached();
    let mut groups = |world: &World| {
        let mut groups = Vec::new();
        cached.update(world).unwrap();
        cached.each_group(world, |row, lights| groups.push((row.var("room").unwrap(), lights.count())));
        groups.sort();
        groups
    };
    assert_eq!(groups(edit), [(rooms[0], 3), (rooms[1], 1)]);
    edit.remove::<Light>(lamps[0]).unwrap();
    assert_eq!(groups(edit), [(rooms[0], 2), (rooms[1], 1)]);
}
