use super::*;

#[test]
fn paths_are_unique_and_find_their_entities() {
    let mut world = World::new();
    let room = world.edit().spawn("Room", None, ()).unwrap();
    for name in ["Lamp", "Lamp", "Lamp 2", "", "", "a/b", "a\\", "a\\/b"] {
        let entity = world.edit().spawn(name, Some(room), ()).unwrap();
        assert_eq!(world.find(&world.path(entity)), Some(entity));
        assert_eq!(world.find(&world.id(entity).to_string()), Some(entity));
    }
    let names: Vec<_> = world.children(room).iter().map(|&child| world.name(child)).collect();
    assert_eq!(names, ["Lamp", "Lamp 2", "Lamp 3", "Entity", "Entity 2", "a/b", "a\\", "a\\/b"]);
    assert_eq!(world.path(world.children(room)[5]), "Room/a\\/b");
    assert_eq!(world.find("Room/"), None);
}

#[test]
fn moving_and_renaming_keep_names_unique_and_undo_restores_them() {
    let mut world = world_of(&["A", "A/Lamp", "A/Rug", "B", "B/Lamp"]);
    let undo = record(&mut world, |edit| {
        edit.set_parent(at(edit, "A/Lamp"), Some(at(edit, "B")))?;
        edit.rename(at(edit, "A"), "B")
    });
    assert_eq!(paths(&world, world.iter()), ["B 2", "B 2/Rug", "B", "B/Lamp", "B/Lamp 2"]);
    world.replay(undo).unwrap();
    assert_eq!(paths(&world, world.iter()), ["A", "A/Lamp", "A/Rug", "B", "B/Lamp"]);
}

#[test]
fn any_number_of_moves_into_one_gap_keeps_the_order() {
    let mut world = world_of(&["First", "Last", "After"]);
    let mut expected = world.roots().to_vec();
    for _ in 0..200 {
        let entity = world.edit().spawn("", None, ()).unwrap();
        world.edit().move_before(entity, None, Some(expected[1])).unwrap();
        expected.insert(1, entity);
    }
    assert_eq!(world.roots(), expected);
    assert!(expected.iter().enumerate().all(|(index, &entity)| world.sibling_index(entity) == index));
}

#[test]
fn a_cycle_is_refused() {
    let mut world = world_of(&["A", "A/B", "A/B/C"]);
    for parent in ["A", "A/B/C"] {
        let (entity, parent) = (at(&world, "A"), at(&world, parent));
        assert!(matches!(world.edit().relate(entity, CHILD_OF, parent), Err(Error::Cycle { .. })));
    }
    let mut batch = Batch::new();
    batch.push(Uuid::new_v4(), "X", Some(1));
    batch.push(Uuid::new_v4(), "Y", Some(0));
    assert!(matches!(world.edit().spawn_batch(None, batch), Err(Error::Cycle { .. })));
}

fn chain(length: usize) -> Batch {
    let mut batch = Batch::new();
    (0..length as u32).for_each(|row| _ = batch.push(Uuid::new_v4(), "Link", row.checked_sub(1)));
    batch
}

#[test]
fn a_deep_chain_needs_no_stack() {
    let deep = || {
        let mut world = world_of(&["Holder"]);
        let links = world.edit().spawn_batch(None, chain(10_000)).unwrap();
        let undo = record(&mut world, |edit| {
            edit.set(links[0], Prefab)?;
            edit.instantiate("Copy", None, links[0])?;
            edit.set_parent(links[0], Some(at(edit, "Holder")))
        });
        assert_eq!((world.len(), world.depth(links[9_999])), (10_001, 10_000));
        assert_eq!(world.find(&world.path(links[9_999])), Some(links[9_999]));
        assert_eq!(world.select("!Light, !Light(up)").unwrap().len(), 10_000);
        world.replay(undo).unwrap();
        world.clone().edit().despawn(links[0]).unwrap();
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(deep).unwrap().join().unwrap();
}

#[test]
fn a_batch_is_spawned_whole_or_not_at_all() {
    let mut world = world_of(&["A"]);
    assert_eq!(world.edit().spawn_batch(None, chain(MAX_DEPTH + 2)), Err(Error::TooDeep));
    let (mut batch, taken) = (chain(3), world.id(at(&world, "A")));
    batch.push(taken, "Twin", None);
    assert_eq!(world.edit().spawn_batch(None, batch), Err(Error::DuplicateId(taken)));
    assert_eq!(paths(&world, world.iter()), ["A"]);
    assert_eq!((world.len(), world.entity(taken)), (1, world.find("A")));
}

#[test]
fn a_batch_numbers_namesakes_and_gives_each_row_its_components() {
    let mut world = world_of(&["Cube 3"]);
    let mut batch = Batch::new();
    for row in 0..100 {
        batch.push(Uuid::new_v4(), "Cube", None);
        if row % 3 != 0 {
            batch.set(row, lit(row as f32));
        }
        if row % 2 == 0 {
            batch.set(row, Pose::default());
        }
    }
    let cubes = world.edit().spawn_batch(None, batch).unwrap();
    assert_eq!(paths(&world, cubes[..4].to_vec()), ["Cube", "Cube 2", "Cube 4", "Cube 5"]);
    assert_eq!(world.roots()[1..], cubes);
    for (row, &cube) in cubes.iter().enumerate() {
        assert_eq!(world.cloned(cube), (row % 3 != 0).then(|| lit(row as f32)));
        assert_eq!(world.has::<Pose>(cube), row % 2 == 0);
    }
}

#[test]
fn grouping_siblings_changes_where_rows_lie_and_nothing_else() {
    let ids: Vec<_> = (0..5000).map(|_| Uuid::new_v4()).collect();
    let batch = || {
        let mut batch = Batch::new();
        for (row, &id) in (0..).zip(&ids) {
            batch.push(id, format!("Cube {}", row / 20), (row >= 7).then_some(row % 7));
            if row % 3 != 0 {
                batch.set(row, lit(row as f32));
            }
        }
        batch
    };
    let (mut plain, mut grouped, mut rows) = (world_of(&[]), world_of(&[]), batch());
    rows.group_siblings();
    plain.edit().spawn_batch(None, batch()).unwrap();
    let spawned = grouped.edit().spawn_batch(None, rows).unwrap();
    assert!(ids.iter().all(|&id| plain.record(id) == grouped.record(id)));
    assert!(spawned[7..].starts_with(grouped.children(spawned[0])));

    let mut repeats = batch();
    repeats.push(Uuid::new_v4(), "New", None);
    assert!(matches!(plain.edit().spawn_batch(None, repeats), Err(Error::DuplicateId(_))));
    assert_eq!((plain.len(), plain.find("New"), plain.find("Cube 0")), (5000, None, plain.entity(ids[0])));
}

#[test]
fn moving_many_to_one_place_rewrites_each_sibling_a_few_times_at_most() {
    let mut world = World::new();
    let all: Vec<_> = (0..2000).map(|_| world.edit().spawn("", None, ()).unwrap()).collect();
    let (stay, moved) = all.split_at(1000);
    let move_all =
        |edit: &mut crate::Edit| moved.iter().try_for_each(|&e| edit.move_before(e, None, Some(stay[1])));
    let mut writes = 0;
    world.transaction(move_all).unwrap().1.touched(|_| writes += 1);
    assert_eq!(world.roots(), [&stay[..1], moved, &stay[1..]].concat());
    assert!(writes < 3 * all.len(), "{writes}");
}
