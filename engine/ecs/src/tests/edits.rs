use std::sync::{Arc, Mutex};

use super::*;

fn relate(edit: &mut Edit, source: &str, relation: &str, target: &str) -> Result<()> {
    edit.relate(at(edit, source), relation, at(edit, target))
}

fn despawn(edit: &mut Edit, path: &str) -> Result<()> {
    edit.despawn(at(edit, path))
}

#[test]
fn undoing_a_delete_restores_ids_order_pairs_and_references() {
    let mut world = world_of(&["A", "B", "B/X", "B/Y", "C"]);
    let (y, c) = (world.id(at(&world, "B/Y")), at(&world, "C"));
    record(&mut world, |edit| {
        relate(edit, "A", "Likes", "B/X")?;
        relate(edit, "B/Y", "Likes", "C")?;
        edit.set(c, Aim { target: y.into() })
    });
    let undo = record(&mut world, |edit| despawn(edit, "B"));
    assert_eq!((world.len(), world.authored_pairs().count(), world.entity(y)), (2, 0, None));

    world.replay(undo).unwrap();
    assert_eq!(paths(&world, world.iter()), ["A", "B", "B/X", "B/Y", "C"]);
    assert_eq!(world.entity(world.get::<Aim>(c).unwrap().target), world.find("B/Y"));
    assert_eq!(paths(&world, world.targets(at(&world, "A"), "Likes")), ["B/X"]);
    assert_eq!(paths(&world, world.sources("Likes", c)), ["B/Y"]);
}

#[test]
fn relations_obey_their_rules() {
    let mut world = world_of(&["A", "B", "C", "D"]);
    let edit = &mut world.edit();
    let rules = RelationRules {
        exclusive: true,
        acyclic: true,
        on_target_deleted: OnTargetDeleted::Delete,
        ..<_>::default()
    };
    edit.define_relation("DockedTo", rules).unwrap();
    edit.define_relation(
        "Needs",
        RelationRules { on_target_deleted: OnTargetDeleted::Refuse, ..<_>::default() },
    )
    .unwrap();
    for (source, target) in [("A", "D"), ("A", "B"), ("B", "C")] {
        relate(edit, source, "DockedTo", target).unwrap();
    }
    assert_eq!(paths(edit, edit.targets(at(edit, "A"), "DockedTo")), ["B"]);
    assert!(matches!(relate(edit, "C", "DockedTo", "A"), Err(Error::Cycle { .. })));
    relate(edit, "D", "Likes", "D").unwrap();
    assert!(edit.define_relation("Likes", rules).is_err());
    assert!(relate(edit, "A", "two words", "B").is_err());

    relate(edit, "D", "Needs", "A").unwrap();
    assert!(matches!(despawn(edit, "C"), Err(Error::InUse { .. })));
    edit.unrelate(at(edit, "D"), "Needs", at(edit, "A")).unwrap();
    despawn(edit, "C").unwrap();
    assert_eq!(paths(edit, edit.iter()), ["D"]);
}

#[test]
fn a_failure_or_a_panic_rolls_the_whole_transaction_back() {
    let mut world = world_of(&["A", "B"]);
    let revision = world.revision();
    let vandalise = |edit: &mut Edit| {
        edit.spawn("C", None, ())?;
        edit.set(at(edit, "A"), lit(1.0))?;
        edit.set_singleton(lit(2.0))?;
        despawn(edit, "B")
    };
    assert!(world.transaction(|edit| vandalise(edit).and(Err::<(), _>(Error::refused("no")))).is_err());
    let panics = || {
        world.transaction(|edit| vandalise(edit).map(|()| std::panic::resume_unwind(Box::new(())))).is_ok()
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(panics)).is_err());
    assert_eq!(paths(&world, world.iter()), ["A", "B"]);
    assert_eq!((lumens(&world, "A"), world.singleton::<Light>(), world.revision()), (800.0, None, revision));
}

#[test]
fn a_drag_keeps_only_its_first_inverse() {
    let mut world = world_of(&["A"]);
    let mut drag = Undo::default();
    for step in 0..100 {
        drag.absorb(record(&mut world, |edit| edit.set(at(edit, "A"), lit(step as f32))));
    }
    let mut writes = 0;
    drag.touched(|_| writes += 1);
    let redo = world.replay(drag).unwrap();
    assert_eq!((writes, lumens(&world, "A")), (1, 800.0));
    world.replay(redo).unwrap();
    assert_eq!(lumens(&world, "A"), 99.0);
}

#[test]
fn no_write_escapes_the_observers() {
    let mut world = World::new();
    let heard = Arc::new(Mutex::new(Vec::new()));
    for event in [Event::Add, Event::Set, Event::Remove] {
        let heard = heard.clone();
        world.observe::<Light>(event, move |world, entity, _| {
            heard.lock().unwrap().push(format!(
                "{event:?} {} {}",
                world.name(entity),
                world.get::<Light>(entity).unwrap().lumens
            ));
        });
    }
    let expect = |expected: &[&str]| assert_eq!(std::mem::take(&mut *heard.lock().unwrap()), expected);

    let base = world.edit().spawn("Base", None, (Prefab, lit(1.0))).unwrap();
    let copy = world.edit().instantiate("Copy", None, base).unwrap();
    expect(&["Add Base 1", "Set Base 1", "Add Copy 1", "Set Copy 1"]);
    let undo = record(&mut world, |edit| edit.set_property(base, "Light.lumens", &2.into()));
    world.replay(undo).unwrap();
    expect(&["Set Base 2", "Set Copy 2", "Set Base 1", "Set Copy 1"]);
    world.edit().par_update::<Light, ()>(|light, ()| light.lumens = 3.0).unwrap();
    world.edit().despawn(copy).unwrap();
    world.edit().remove::<Light>(base).unwrap();
    expect(&["Set Copy 3", "Remove Copy 3", "Remove Base 1"]);
}

#[test]
fn an_observers_commands_join_the_transaction() {
    let mut world = World::new();
    world.observe::<Light>(Event::Add, |_, entity, commands| {
        commands.push(move |edit| edit.spawn("Glow", Some(entity), ()).map(drop));
    });
    let undo = record(&mut world, |edit| edit.spawn("Lamp", None, (lit(1.0),)).map(drop));
    assert_eq!(tree(&world, "Lamp"), ["Lamp", "Lamp/Glow"]);
    let redo = world.replay(undo).unwrap();
    assert!(world.is_empty());
    world.replay(redo).unwrap();
    assert_eq!(tree(&world, "Lamp"), ["Lamp", "Lamp/Glow"]);

    world.observe::<Light>(Event::Set, |world, entity, commands| {
        commands.set(entity, lit(lumens(world, "Lamp") + 1.0))
    });
    let lamp = at(&world, "Lamp");
    assert!(world.edit().set(lamp, lit(2.0)).is_err());
    assert_eq!(lumens(&world, "Lamp"), 1.0);
}

#[test]
fn systems_run_by_phase_and_may_defer_their_writes() {
    let mut world = world_of(&["A"]);
    let mut schedule = Schedule::new();
    schedule.add_phase("physics", Schedule::PRE_UPDATE).unwrap();
    let double = |edit: &mut Edit, _| edit.par_update::<Light, ()>(|light, ()| light.lumens *= 2.0);
    let add = |edit: &mut Edit, tick: Tick| {
        let mut commands = Commands::new();
        for (entity, light) in &mut edit.query::<(Entity, &Light)>() {
            commands.set(entity, lit(light.lumens + tick.delta as f32));
        }
        edit.apply(commands)
    };
    schedule.add(Schedule::UPDATE, "double", double).unwrap().add("physics", "add", add).unwrap();
    schedule.run(&mut world, Tick::new(1.0, 1.0)).unwrap();
    assert_eq!(lumens(&world, "A"), 1602.0);

    let error = schedule.run(&mut world, Tick::new(2.0, 9e5)).unwrap_err();
    assert_eq!((error.system.as_str(), lumens(&world, "A")), ("double", 901_602.0));
    assert!(schedule.add("never", "lost", double).is_err());
}

#[test]
fn the_change_log_serves_each_reader_and_stays_bounded() {
    let mut world = world_of(&["A"]);
    let (entity, early) = (at(&world, "A"), world.change_cursor());
    world.edit().set(entity, lit(1.0)).unwrap();
    assert_eq!(
        world.changes_since(early).unwrap(),
        [Change { entity, kind: ChangeKind::Component(Light::ID) }]
    );
    for _ in 0..140_000 {
        world.edit().set(entity, lit(2.0)).unwrap();
    }
    assert_eq!(
        (world.changes_since(early), world.changes_since(world.change_cursor())),
        (None, Some(&[][..]))
    );
}

#[test]
fn a_copy_keeps_handles_and_goes_its_own_way() {
    let mut world = world_of(&["Gone", "Base", "Base/Bulb", "Reused", "Kept"]);
    let gone = at(&world, "Gone");
    record(&mut world, |edit| {
        edit.despawn_all(&[gone, at(edit, "Reused")])?;
        edit.set(at(edit, "Base"), Prefab)?;
        edit.instantiate("Copy", None, at(edit, "Base"))?;
        despawn(edit, "Kept")
    });
    let mut copy = world.clone();
    assert!(world.iter().all(|entity| copy.path(entity) == world.path(entity) && copy.has::<Light>(entity)));
    assert_eq!((copy.len(), copy.query::<&Light>().iter().count(), copy.contains(gone)), (2, 2, false));
    record(&mut copy, |edit| {
        edit.spawn("New", None, ())?;
        edit.set(at(edit, "Base/Bulb"), lit(5.0))
    });
    assert_eq!((lumens(&copy, "Copy/Bulb"), lumens(&world, "Copy/Bulb")), (5.0, 800.0));
    assert_eq!((copy.changes_since(world.change_cursor()).unwrap().len(), world.find("New")), (3, None));
}
